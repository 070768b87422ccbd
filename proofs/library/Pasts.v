(** Pasts, and the tests that follow them, in any consistent system. *)

From Pomcheck Require Export Psr Policies Futures.
From Pomcheck Require Import Sums.

(** The past with [o] as the observation that follows it. *)
Definition seeing (past : history) (o : Z) : history := with_test past (first_seen o).

Lemma steps_seeing past o : steps (seeing past o) = steps past.
Proof. now destruct past. Qed.

Lemma last_seen_seeing past o : last_seen (seeing past o) = o.
Proof. now destruct past. Qed.

Lemma seeing_last tau : seeing tau (last_seen tau) = tau.
Proof. now destruct tau. Qed.

Lemma with_test_seeing past o u : with_test (seeing past o) u = with_test past u.
Proof. now destruct past. Qed.

Lemma with_test_join past o a u : with_test past (join (first_seen o) a u) = join (seeing past o) a u.
Proof. destruct past; [reflexivity | symmetry; apply (join_assoc _ _ (first_seen o))]. Qed.

Lemma weight_seeing pi past o : weight pi (seeing past o) = weight pi past.
Proof. now destruct past. Qed.

Lemma sum_filter_where {I} (range : list I) (keep : I -> bool) F :
  sum (filter keep range) F = sum range (fun i => if keep i then F i else 0).
Proof.
  induction range as [| i range IH]; [easy |]. cbn [filter]. rewrite sum_cons, <- IH. destruct (keep i); rewrite ?sum_cons; lra.
Qed.

Section Lists.
  Variable M : model.

  Lemma fits_seeing past o : fits M past -> is_observation M o -> fits M (seeing past o).
  Proof. intros Hpast Ho. now apply fits_with_test. Qed.

  Lemma in_pasts h past : (0 <= h)%Z ->
    In past (pasts M h) <-> fits M past /\ steps past = (h + 1)%Z /\ last_seen past = 0%Z.
  Proof. intros Hh. unfold pasts. rewrite filter_In, in_histories, Z.eqb_eq by lia. tauto. Qed.

  Lemma past_of_history h tau : fits M tau -> steps tau = (h + 1)%Z -> In (seeing tau 0) (pasts M h).
  Proof.
    intros Htau Hsteps. pose proof (steps_positive tau). pose proof (fits_last_seen M tau Htau).
    rewrite in_pasts, steps_seeing, last_seen_seeing by lia. repeat split; [| easy].
    apply fits_seeing; [easy | unfold is_observation in *; lia].
  Qed.

  Hypothesis HO : (1 <= observations M)%Z.

  Let only_zero (F : Z -> R) : sum (below (observations M)) (fun o => if (o =? 0)%Z then F o else 0) = F 0%Z.
  Proof.
    rewrite (sum_single _ _ 0%Z); [easy | apply below_distinct | ranges |]. intros o _ Ho.
    now destruct (Z.eqb_spec o 0).
  Qed.

  Lemma sum_pasts_first F : sum (pasts M 0) F = F (first_seen 0).
  Proof.
    unfold pasts. rewrite sum_filter_where, sum_histories_first. apply (only_zero (fun o => F (first_seen o))).
  Qed.

  Lemma sum_pasts h F : (1 <= h)%Z ->
    sum (pasts M h) F = sum (histories M h) (fun tau => sum (below (actions M)) (fun a => F (extend tau a 0))).
  Proof.
    intros Hh. unfold pasts. rewrite sum_filter_where, sum_histories_next by easy.
    apply sum_ext; intros tau _. apply sum_ext; intros a _. apply (only_zero (fun o => F (extend tau a o))).
  Qed.

  Lemma sum_after_pasts h k F : (0 <= h)%Z -> (1 <= k)%Z ->
    sum (histories M (h + k)) F = sum (pasts M h) (fun past => sum (histories M k) (fun u => F (with_test past u))).
  Proof.
    intros Hh Hk. destruct (Z.eq_dec h 0) as [-> | Hlater]; [now rewrite sum_pasts_first |].
    now rewrite sum_pasts, sum_histories_join by lia.
  Qed.

  Lemma sum_seeing h F : (0 <= h)%Z ->
    sum (histories M (h + 1)) F
      = sum (pasts M h) (fun past => sum (below (observations M)) (fun o => F (seeing past o))).
  Proof. intros Hh. rewrite sum_after_pasts by lia. apply sum_ext; intros past _. apply sum_histories_first. Qed.
End Lists.

Lemma weight_with_test_le M pi past u : is_policy M pi -> fits M past -> fits M u ->
  weight pi (with_test past u) <= weight pi past.
Proof.
  intros Hpi Hpast. induction u as [o | u IH a o]; [intros _; right; apply weight_seeing |].
  intros (Hu & Ha & _). rewrite with_test_extend. cbn [weight]. specialize (IH Hu).
  pose proof (weight_nonneg M pi Hpi _ (fits_with_test M past u Hpast Hu)).
  pose proof (chance_to_take_le_1 M pi Hpi (with_test past u) a Ha). nra.
Qed.

(** * Tests that take the same actions *)

Fixpoint variants (M : model) (u : history) : list history :=
  match u with
  | first_seen _ => map first_seen (below (observations M))
  | extend before a _ => flat_map (fun rho => map (extend rho a) (below (observations M))) (variants M before)
  end.

Lemma in_variants M u rho : fits M u -> In rho (variants M u) <-> fits M rho /\ actions_of rho = actions_of u.
Proof.
  revert rho. induction u as [o | u IH a o]; intros rho Hu; cbn [variants].
  - rewrite in_map_iff. split.
    + intros (seen & <- & Hseen). now apply in_observations in Hseen.
    + destruct rho as [seen | rho c seen]; intros [Hrho E]; [exists seen; now rewrite in_observations |].
      now apply app_eq_nil in E.
  - destruct Hu as (Hu & Ha & _). rewrite in_flat_map. split.
    + intros (before & [Hbefore E]%IH & (seen & <- & Hseen%in_observations)%in_map_iff); [| easy]. cbn. now rewrite E.
    + destruct rho as [seen | rho c seen]; intros [Hrho E]; [now apply app_cons_not_nil in E |].
      apply app_inj_tail in E as [E ->]. destruct Hrho as (Hrho & _ & Hseen).
      exists rho. split; [now apply IH | now apply in_map, in_observations].
Qed.

Lemma steps_by_actions u : steps u = (count_of (actions_of u) + 1)%Z.
Proof. unfold count_of. induction u; cbn [steps actions_of]; rewrite ?app_length; cbn [length]; lia. Qed.

Lemma variant_steps M u rho : fits M u -> In rho (variants M u) -> fits M rho /\ steps rho = steps u.
Proof. intros Hu [Hrho E]%in_variants; [| easy]. now rewrite !steps_by_actions, E. Qed.

Lemma sum_variants_extend M u a o F :
  sum (variants M (extend u a o)) F
  = sum (variants M u) (fun rho => sum (below (observations M)) (fun seen => F (extend rho a seen))).
Proof. cbn [variants]. rewrite sum_flat_map. apply sum_ext; intros rho _. apply sum_map. Qed.

Lemma sum_distinct_le {I} (some_of range : list I) F : NoDup some_of -> incl some_of range ->
  (forall i, In i range -> 0 <= F i) -> sum some_of F <= sum range F.
Proof.
  intros Hdistinct. revert range. induction Hdistinct as [| i rest Hnew _ IH]; intros range Hincl HF.
  - now apply sum_nonneg.
  - destruct (in_split i range) as (before & after & ->); [auto with datatypes |].
    enough (sum rest F <= sum (before ++ after) F) by (rewrite !sum_app, !sum_cons in *; lra). apply IH.
    + intros j Hj. assert (H := Hincl j (or_intror Hj)). rewrite in_app_iff in *. cbn in H. intuition congruence.
    + intros j Hj. apply HF. rewrite in_app_iff in *. cbn. tauto.
Qed.

(** Distinct tests, grouped by their actions: [leaders] has a test for each sequence of actions among them. *)
Lemma sum_by_actions M tests leaders F : NoDup tests -> (forall u, In u leaders -> fits M u) ->
  (forall rho, In rho tests -> fits M rho /\ exists u, In u leaders /\ actions_of rho = actions_of u) ->
  (forall u rho, In u leaders -> In rho (variants M u) -> 0 <= F rho) ->
  sum tests F <= sum leaders (fun u => sum (variants M u) F).
Proof.
  intros Hdistinct Hleaders Htests HF. rewrite <- sum_flat_map. apply sum_distinct_le; [easy | |].
  - intros rho (Hrho & u & Hu & E)%Htests. apply in_flat_map. exists u. rewrite in_variants; auto.
  - intros rho (u & Hu & Hrho)%in_flat_map. eauto.
Qed.

(** * Chances *)

Section Chances.
  Variable M : model.
  Hypothesis HM : is_consistent M.

  Lemma has_an_observation : (1 <= observations M)%Z.
  Proof.
    apply Z.nlt_ge. intros H. pose proof (sum_first_likelihoods M HM) as E. unfold below in E.
    rewrite sum_empty in E by lia. lra.
  Qed.

  Lemma sum_seeing_chances past : fits M past -> (steps past <= horizon M)%Z ->
    sum (below (observations M)) (fun o => likelihood M (seeing past o)) = chance_of_past M past.
  Proof.
    destruct past as [o | before a o]; [intros _ _; apply HM |]. intros (Hbefore & Ha & _) Hsteps. cbn in Hsteps.
    apply (sum_next_likelihoods M HM); auto; lia.
  Qed.

  Lemma chance_of_past_nonneg past : fits M past -> (steps past <= horizon M)%Z -> 0 <= chance_of_past M past.
  Proof. destruct past; cbn [chance_of_past fits steps]; intros; [lra | apply HM; [tauto | lia]]. Qed.

  Lemma joint_chance_nonneg past u : fits M past -> fits M u -> (steps past + steps u - 1 <= horizon M)%Z ->
    0 <= likelihood M (with_test past u).
  Proof. intros Hpast Hu Hsteps. apply HM; [now apply fits_with_test | now rewrite steps_with_test]. Qed.

  (** Under fixed actions, the outcomes of a test share out the chance of the past. *)
  Lemma sum_variant_chances past u : fits M past -> fits M u -> (steps past + steps u - 1 <= horizon M)%Z ->
    sum (variants M u) (fun rho => likelihood M (with_test past rho)) = chance_of_past M past.
  Proof.
    intros Hpast. induction u as [o | u IH a o]; cbn [steps]; intros Hu Hsteps.
    - cbn [variants]. rewrite sum_map. apply sum_seeing_chances; [easy | lia].
    - destruct Hu as (Hu & Ha & _). rewrite sum_variants_extend, <- IH by (auto; lia).
      apply sum_ext. intros rho [Hrho E]%variant_steps; [| easy].
      rewrite <- (sum_next_likelihoods M HM _ a); [| now apply fits_with_test | rewrite steps_with_test; lia | easy].
      apply sum_ext. intros seen _. now rewrite with_test_extend.
  Qed.

  Lemma joint_chance_le past u : fits M past -> fits M u -> (steps past + steps u - 1 <= horizon M)%Z ->
    likelihood M (with_test past u) <= chance_of_past M past.
  Proof.
    intros Hpast Hu Hsteps. rewrite <- (sum_variant_chances past u) by easy.
    apply (term_le_sum _ (fun rho => likelihood M (with_test past rho))); [| now apply in_variants].
    intros rho [Hrho E]%variant_steps; [| easy]. apply joint_chance_nonneg; auto; lia.
  Qed.

  Lemma sum_past_chances pi h : is_policy M pi -> (0 <= h < horizon M)%Z ->
    sum (pasts M h) (fun past => weight pi past * chance_of_past M past) = 1.
  Proof.
    intros Hpi Hh. rewrite <- (law_total _ (run_is_law M HM pi Hpi (h + 1) ltac:(lia))). cbn [run indices entry].
    rewrite sum_seeing by (apply has_an_observation || lia).
    apply sum_ext. intros past (Hpast & Hsteps & _)%in_pasts; [| lia].
    rewrite <- sum_seeing_chances, <- sum_times_l by (auto; lia). apply sum_ext. intros o _.
    unfold chance. rewrite weight_seeing. lra.
  Qed.
End Chances.
