(** Parts of a history, and sums over all histories. *)

From Coq Require Import FinFun.
From Pomcheck Require Export Sums Models.

(** * Prefixes, suffixes and joins *)

Section Parts.
  Local Open Scope Z_scope.
  Implicit Types tau rho : history.

  Lemma steps_positive tau : 1 <= steps tau.
  Proof. induction tau; cbn [steps]; lia. Qed.

  Lemma steps_join tau a rho : steps (join tau a rho) = steps tau + steps rho.
  Proof. induction rho; cbn [steps join]; lia. Qed.

  Lemma prefix_whole tau k : steps tau <= k -> prefix tau k = tau.
  Proof. destruct tau; [easy |]. intros H. cbn [prefix]. now rewrite (proj2 (Z.leb_le _ _) H). Qed.

  Lemma prefix_extend tau a o k : k <= steps tau -> prefix (extend tau a o) k = prefix tau k.
  Proof. intros H. cbn [prefix steps]. now rewrite (proj2 (Z.leb_gt _ _)) by lia. Qed.

  Lemma suffix_last tau k : steps tau <= k -> suffix tau k = first_seen (last_seen tau).
  Proof. destruct tau; [easy |]. intros H. cbn [suffix]. now rewrite (proj2 (Z.leb_le _ _) H). Qed.

  Lemma suffix_extend tau a o k : k <= steps tau -> suffix (extend tau a o) k = extend (suffix tau k) a o.
  Proof. intros H. cbn [suffix steps]. now rewrite (proj2 (Z.leb_gt _ _)) by lia. Qed.

  Lemma suffix_whole tau k : k <= 1 -> suffix tau k = tau.
  Proof.
    intros H. induction tau as [| tau IH a o]; [easy |]. pose proof (steps_positive tau).
    now rewrite suffix_extend, IH by lia.
  Qed.

  Lemma steps_prefix tau k : 1 <= k <= steps tau -> steps (prefix tau k) = k.
  Proof.
    induction tau as [| tau IH a o]; cbn [steps]; intros H; [cbn; lia |]. destruct (Z_le_gt_dec k (steps tau)).
    - rewrite prefix_extend, IH; lia.
    - rewrite prefix_whole; cbn [steps]; lia.
  Qed.

  Lemma steps_suffix tau k : 1 <= k <= steps tau -> steps (suffix tau k) = steps tau - k + 1.
  Proof.
    induction tau as [| tau IH a o]; cbn [steps]; intros H; [cbn [steps suffix]; lia |].
    destruct (Z_le_gt_dec k (steps tau)); [rewrite suffix_extend | rewrite suffix_last]; cbn [steps]; lia.
  Qed.

  Lemma last_seen_suffix tau k : last_seen (suffix tau k) = last_seen tau.
  Proof. destruct tau; [easy |]. cbn [suffix]. now destruct (_ <=? _). Qed.

  Lemma last_seen_join tau a rho : last_seen (join tau a rho) = last_seen rho.
  Proof. now destruct rho. Qed.

  Lemma prefix_prefix tau j k : 1 <= j <= k -> prefix (prefix tau k) j = prefix tau j.
  Proof.
    intros H. induction tau as [| tau IH a o]; [easy |]. destruct (Z_le_gt_dec k (steps tau)).
    - now rewrite !prefix_extend by lia.
    - now rewrite (prefix_whole _ k) by (cbn [steps]; lia).
  Qed.

  Lemma suffix_suffix tau j k : 1 <= j -> 1 <= k -> suffix (suffix tau k) j = suffix tau (k + j - 1).
  Proof.
    intros Hj Hk. induction tau as [| tau IH a o]; [easy |]. destruct (Z_le_gt_dec k (steps tau)).
    - rewrite (suffix_extend _ _ _ k) by lia. pose proof (steps_suffix tau k).
      destruct (Z_le_gt_dec (k + j - 1) (steps tau)).
      + now rewrite !suffix_extend, IH by lia.
      + now rewrite (suffix_last _ j), (suffix_last _ (k + j - 1)) by (cbn [steps]; lia).
    - now rewrite (suffix_last _ k), (suffix_last _ (k + j - 1)) by (cbn [steps]; lia).
  Qed.

  Lemma prefix_suffix tau j k : 1 <= j -> 1 <= k -> prefix (suffix tau k) j = suffix (prefix tau (k + j - 1)) k.
  Proof.
    intros Hj Hk. induction tau as [| tau IH a o]; [easy |]. pose proof (steps_suffix tau k).
    destruct (Z_le_gt_dec (k + j - 1) (steps tau)); [now rewrite suffix_extend, !prefix_extend by lia |].
    rewrite (prefix_whole (extend _ _ _)) by (cbn [steps]; lia). apply prefix_whole.
    destruct (Z_le_gt_dec k (steps tau)); [rewrite suffix_extend | rewrite suffix_last]; cbn [steps]; lia.
  Qed.

  Lemma prefix_join tau a rho k : k <= steps tau -> prefix (join tau a rho) k = prefix tau k.
  Proof.
    intros H. induction rho as [| rho IH c o]; cbn [join]; [now apply prefix_extend |].
    pose proof (steps_positive rho). now rewrite prefix_extend by (rewrite steps_join; lia).
  Qed.

  Lemma prefix_join_later tau a rho k : steps tau < k ->
    prefix (join tau a rho) k = join tau a (prefix rho (k - steps tau)).
  Proof.
    intros H. induction rho as [| rho IH c o]; [apply prefix_whole; cbn [steps join prefix]; lia |].
    destruct (Z_le_gt_dec k (steps tau + steps rho)).
    - cbn [join]. now rewrite !prefix_extend, IH by (rewrite ?steps_join; lia).
    - now rewrite !prefix_whole by (rewrite ?steps_join; cbn [steps]; lia).
  Qed.

  Lemma suffix_join tau a rho k : k <= steps tau -> suffix (join tau a rho) k = join (suffix tau k) a rho.
  Proof.
    intros H. induction rho as [| rho IH c o]; cbn [join]; [now apply suffix_extend |].
    pose proof (steps_positive rho). now rewrite suffix_extend, IH by (rewrite steps_join; lia).
  Qed.

  Lemma suffix_join_later tau a rho k : steps tau < k -> suffix (join tau a rho) k = suffix rho (k - steps tau).
  Proof.
    intros H. induction rho as [| rho IH c o]; [apply suffix_last; cbn [steps join]; lia |].
    destruct (Z_le_gt_dec k (steps tau + steps rho)).
    - cbn [join]. now rewrite !suffix_extend, IH by (rewrite ?steps_join; lia).
    - now rewrite !suffix_last by (rewrite ?steps_join; cbn [steps]; lia).
  Qed.

  Lemma join_assoc tau a rho c rest : join (join tau a rho) c rest = join tau a (join rho c rest).
  Proof. induction rest; cbn [join]; congruence. Qed.

  (** * The observation and the action of a step *)

  Lemma observation_at_last tau k : steps tau <= k -> observation_at tau k = last_seen tau.
  Proof. intros H. unfold observation_at. now rewrite prefix_whole. Qed.

  Lemma observation_at_extend tau a o k : k <= steps tau -> observation_at (extend tau a o) k = observation_at tau k.
  Proof. intros H. unfold observation_at. now rewrite prefix_extend. Qed.

  Lemma action_at_last tau a o k : steps tau <= k -> action_at (extend tau a o) k = a.
  Proof. intros H. unfold action_at. now rewrite prefix_whole by (cbn [steps]; lia). Qed.

  Lemma action_at_extend tau a o k : k < steps tau -> action_at (extend tau a o) k = action_at tau k.
  Proof. intros H. unfold action_at. now rewrite prefix_extend by lia. Qed.

  Lemma observation_at_prefix tau j k : 1 <= j <= k -> observation_at (prefix tau k) j = observation_at tau j.
  Proof. intros H. unfold observation_at. now rewrite prefix_prefix. Qed.

  Lemma action_at_prefix tau j k : 1 <= j < k -> action_at (prefix tau k) j = action_at tau j.
  Proof. intros H. unfold action_at. now rewrite prefix_prefix by lia. Qed.

  Lemma prefix_first tau : prefix tau 1 = first_seen (observation_at tau 1).
  Proof.
    induction tau as [| tau IH a o]; [easy |].
    now rewrite prefix_extend, observation_at_extend by apply steps_positive.
  Qed.

  Lemma prefix_next tau k : 1 <= k < steps tau ->
    prefix tau (k + 1) = extend (prefix tau k) (action_at tau k) (observation_at tau (k + 1)).
  Proof.
    unfold action_at, observation_at. induction tau as [| tau IH a o]; cbn [steps]; intros H; [lia |].
    destruct (Z_lt_ge_dec k (steps tau)); [rewrite !prefix_extend by lia; apply IH; lia |].
    now rewrite (prefix_extend _ _ _ k), !prefix_whole by (cbn [steps]; lia).
  Qed.

  Lemma observation_at_suffix tau j k : 1 <= j -> 1 <= k ->
    observation_at (suffix tau k) j = observation_at tau (k + j - 1).
  Proof. intros Hj Hk. unfold observation_at. now rewrite prefix_suffix, last_seen_suffix. Qed.

  Lemma action_at_suffix tau j k : 1 <= j -> 1 <= k -> k + j <= steps tau ->
    action_at (suffix tau k) j = action_at tau (k + j - 1).
  Proof.
    intros Hj Hk H. unfold action_at at 1. rewrite prefix_suffix by lia.
    replace (k + (j + 1) - 1) with (k + j - 1 + 1) by lia.
    now rewrite prefix_next, suffix_extend by (rewrite ?steps_prefix; lia).
  Qed.

  Lemma join_of_parts tau k : 1 <= k < steps tau -> join (prefix tau k) (action_at tau k) (suffix tau (k + 1)) = tau.
  Proof.
    induction tau as [| tau IH a o]; cbn [steps]; intros H; [lia |]. rewrite prefix_extend by lia.
    destruct (Z_lt_ge_dec k (steps tau)).
    - rewrite action_at_extend, suffix_extend by lia. cbn [join]. now rewrite IH by lia.
    - now rewrite action_at_last, suffix_last, prefix_whole by (cbn [steps]; lia).
  Qed.
End Parts.

Lemma flat_map_distinct {I J} (range : list I) (g : I -> list J) : NoDup range -> (forall i, NoDup (g i)) ->
  (forall i k j, In j (g i) -> In j (g k) -> i = k) -> NoDup (flat_map g range).
Proof.
  intros Hrange Hg Hapart. induction Hrange as [| i range Hi _ IH]; cbn [flat_map]; [constructor |].
  assert (Hnew : forall j, In j (g i) -> ~ In j (flat_map g range)).
  { intros j Hj (k & Hk & Hjk)%in_flat_map. now rewrite (Hapart i k j) in Hi. }
  induction (Hg i) as [| j rest Hj _ IHrest]; [exact IH |].
  constructor; [| apply IHrest; intros k Hk; apply Hnew; now right].
  intros [H | H]%in_app_or; [easy | apply (Hnew j); auto with datatypes].
Qed.

Section Model.
  Variable M : model.

  (** * Histories that fit a model *)

  Lemma in_actions a : In a (below (actions M)) <-> is_action M a.
  Proof. apply in_below. Qed.

  Lemma in_observations o : In o (below (observations M)) <-> is_observation M o.
  Proof. apply in_below. Qed.

  Lemma fits_last_seen tau : fits M tau -> is_observation M (last_seen tau).
  Proof. destruct tau; cbn; tauto. Qed.

  Lemma fits_prefix tau k : fits M tau -> fits M (prefix tau k).
  Proof. induction tau; [easy |]. cbn [prefix]. destruct (_ <=? _)%Z; cbn [fits]; tauto. Qed.

  Lemma fits_suffix tau k : fits M tau -> fits M (suffix tau k).
  Proof. induction tau; [easy |]. cbn [suffix]. destruct (_ <=? _)%Z; cbn [fits]; tauto. Qed.

  Lemma fits_join tau a rho : fits M (join tau a rho) <-> fits M tau /\ is_action M a /\ fits M rho.
  Proof. induction rho; cbn [fits join]; tauto. Qed.

  Lemma fits_observation_at tau k : fits M tau -> is_observation M (observation_at tau k).
  Proof. intros H. now apply fits_last_seen, fits_prefix. Qed.

  Lemma fits_action_at tau k : fits M tau -> (1 <= k < steps tau)%Z -> is_action M (action_at tau k).
  Proof. intros H%(fits_prefix _ (k + 1)) Hk. rewrite prefix_next in H by exact Hk. apply H. Qed.

  (** * All histories of a length *)

  Lemma histories_next h : (1 <= h)%Z ->
    histories M (h + 1)
    = flat_map (fun tau => flat_map (fun a => map (extend tau a) (below (observations M))) (below (actions M)))
        (histories M h).
  Proof. intros H. unfold histories. now replace (Z.to_nat (h + 1 - 1)) with (S (Z.to_nat (h - 1))) by lia. Qed.

  Lemma in_histories h tau : (1 <= h)%Z -> In tau (histories M h) <-> fits M tau /\ steps tau = h.
  Proof.
    intros Hh. revert h Hh tau. refine (induction_up _ 1 _ _).
    - intros tau. change (histories M 1) with (map first_seen (below (observations M))). rewrite in_map_iff. split.
      + now intros (o & <- & Ho%in_observations).
      + destruct tau as [o | tau a o]; cbn [fits steps]; intros [Hfits Hsteps].
        * exists o. now rewrite in_observations.
        * pose proof (steps_positive tau). lia.
    - intros h Hh IH tau. rewrite histories_next, in_flat_map by exact Hh. split.
      + intros (rho & [Hfits <-]%IH & (a & Ha%in_actions & (o & <- & Ho%in_observations)%in_map_iff)%in_flat_map).
        cbn [fits steps]. auto.
      + destruct tau as [o | tau a o]; cbn [fits steps]; [lia |]. intros [(Hfits & Ha & Ho) Hsteps].
        exists tau. split; [apply IH; split; [exact Hfits | lia] |].
        apply in_flat_map. exists a. split; [now apply in_actions | now apply in_map, in_observations].
  Qed.

  Lemma histories_distinct h : NoDup (histories M h).
  Proof.
    unfold histories. induction (Z.to_nat (h - 1)) as [| n IH]; cbn [sequences_of].
    - apply Injective_map_NoDup; [now intros x y [=] | apply below_distinct].
    - apply flat_map_distinct; [exact IH | intros tau; apply flat_map_distinct; [apply below_distinct | |] |].
      + intros a. apply Injective_map_NoDup; [now intros x y [=] | apply below_distinct].
      + now intros a c rho (o & <- & _)%in_map_iff (z & [=] & _)%in_map_iff.
      + now intros tau rho longer (a & _ & (o & <- & _)%in_map_iff)%in_flat_map
          (c & _ & (z & [=] & _)%in_map_iff)%in_flat_map.
  Qed.

  Lemma sum_histories_first f : sum (histories M 1) f = sum (below (observations M)) (fun o => f (first_seen o)).
  Proof. apply (sum_map (below (observations M)) first_seen). Qed.

  Lemma sum_histories_next h f : (1 <= h)%Z ->
    sum (histories M (h + 1)) f
    = sum (histories M h) (fun tau => sum (below (actions M)) (fun a =>
        sum (below (observations M)) (fun o => f (extend tau a o)))).
  Proof.
    intros H. rewrite histories_next, sum_flat_map by exact H. apply sum_ext. intros tau _.
    rewrite sum_flat_map. apply sum_ext. intros a _. apply sum_map.
  Qed.

  Lemma sum_histories_join h k f : (1 <= h)%Z -> (1 <= k)%Z ->
    sum (histories M (h + k)) f
    = sum (histories M h) (fun tau => sum (below (actions M)) (fun a =>
        sum (histories M k) (fun rho => f (join tau a rho)))).
  Proof.
    intros Hh Hk. revert k Hk f. refine (induction_up _ 1 _ _).
    - intros f. rewrite sum_histories_next by exact Hh. do 2 (apply sum_ext; intros ? _).
      now rewrite sum_histories_first.
    - intros k Hk IH f. rewrite Z.add_assoc, sum_histories_next, IH by lia. do 2 (apply sum_ext; intros ? _).
      now rewrite sum_histories_next.
  Qed.
End Model.

Lemma same_histories M N h : actions M = actions N -> observations M = observations N -> histories M h = histories N h.
Proof. unfold histories. now intros -> ->. Qed.

Lemma same_fits M N tau : actions M = actions N -> observations M = observations N -> fits M tau -> fits N tau.
Proof. intros Ea Eo. induction tau; cbn [fits]; unfold is_action, is_observation; rewrite <- ?Ea, <- Eo; tauto. Qed.
