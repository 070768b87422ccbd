(** The rest of an episode is an episode of a POMDP that starts from the predicted state. *)

From Pomcheck Require Export Visits Futures.
From Pomcheck Require Import Sums.

(** The steps of [M] from [j] on, where the state at step [j] has the law [p]. *)
Definition restarted (M : model) (j : Z) (p : vector Z) : model :=
  {| states := states M; actions := actions M; observations := observations M; horizon := horizon M - j + 1;
     starts_in := entry p; emits h := emits M (j + h - 1); moves h := moves M (j + h - 1);
     pays h := pays M (j + h - 1); pays_unseen h := pays_unseen M (j + h - 1); discount := discount M;
     is_silent := false; has_costs := has_costs M; source_of := From_tables; choices_of := choices_of M |}.

(** How [pi] goes on after [tau] and [a]. *)
Definition continued (pi : policy) (tau : history) (a : Z) : policy :=
  Policy (policy_actions pi) (policy_horizon pi - steps tau) (fun z => chance_to_take pi (join tau a z)).

Definition is_state_law (M : model) (p : vector Z) : Prop := indices p = below (states M) /\ is_law p.

(** The law of the state after [tau] and [a], if that after [tau] is [b tau]. *)
Definition moved (M : model) (b : history -> vector Z) (tau : history) (a : Z) : vector Z :=
  row_times (b tau) (transition M (steps tau) a).

Definition surely_in (M : model) (s : Z) : vector Z := Vector (below (states M)) (fun t => If s = t then 1 else 0).

Lemma surely_in_is_law M s : In s (below (states M)) -> is_state_law M (surely_in M s).
Proof.
  intros Hs. repeat split; [intros t _; cbn; case_If; lra |].
  etransitivity; [| apply (sum_unit_l _ (fun _ => 1) s (below_distinct _) Hs)]. apply sum_ext. intros. cbn. lra.
Qed.

Lemma weight_join pi tau a z : weight pi (join tau a z) = weight_with pi tau a * weight (continued pi tau a) z.
Proof. unfold weight_with. induction z as [| z IH c o]; cbn; rewrite ?IH; lra. Qed.

Lemma continued_is_policy M pi tau a j p : is_policy M pi -> steps tau = j ->
  is_policy (restarted M (j + 1) p) (continued pi tau a).
Proof.
  intros [[Hactions Hhorizon] Hlaw] Hj. split; [split; cbn; lia |]. intros z. apply (Hlaw (join tau a z)).
Qed.

Lemma restarted_likelihood M j p z :
  likelihood (restarted M j p) z = sum (below (states M)) (fun s => entry p s * future_chance M j z s).
Proof.
  assert (Hbackward : forall u g, backward (restarted M j p) 1 u g = backward M j u g).
  { induction u as [| u IH a o]; intros g; [reflexivity |]. cbn [backward states moves emits restarted]. rewrite IH.
    replace (j + (1 + steps u - 1) - 1)%Z with (j + steps u - 1)%Z by lia.
    now replace (j + (1 + steps u) - 1)%Z with (j + steps u)%Z by lia. }
  pose proof (forward_with_test (restarted M j p) (first_seen 0) z (fun _ => 1)) as H.
  cbv beta in H. rewrite (sum_times_r _ 1 (forward _ _)), Rmult_1_r in H.
  etransitivity; [exact H |]. apply sum_ext. intros s _.
  cbn [arrival steps last_taken starts_in emits restarted]. rewrite Hbackward, Z.add_simpl_r. apply Rmult_assoc.
Qed.

(** A mean is linear in the law of the first state. *)
Lemma mean_by_first_state M j p pi n f : indices p = below (states M) ->
  mean_at (restarted M j p) pi n f = expectation p (fun s => mean_at (restarted M j (surely_in M s)) pi n f).
Proof.
  intros Hp. unfold mean_at, expectation at 1 4. cbn [indices entry run]. unfold histories.
  cbn [observations actions restarted]. rewrite expectation_sum. apply sum_ext. intros z _. unfold chance.
  rewrite !expectation_times_r, restarted_likelihood. do 2 f_equal. unfold expectation. rewrite Hp. apply sum_ext.
  intros s Hs. rewrite restarted_likelihood. cbn [entry surely_in]. now rewrite sum_unit_l by auto using below_distinct.
Qed.

Section Pomdp.
  Variable M : model.
  Hypothesis HM : is_general_pomdp M.

  Lemma belief_is_state_law h tau : (h <= horizon M)%Z -> can_occur M h tau -> is_state_law M (belief M tau).
  Proof. intros Hh (Hfits & Hsteps & Hpossible). split; [reflexivity |]. apply belief_is_law; auto; [lia | lra]. Qed.

  Lemma moved_is_state_law b tau a : (steps tau < horizon M)%Z -> is_action M a -> is_state_law M (b tau) ->
    is_state_law M (moved M b tau a).
  Proof.
    intros Hsteps Ha [Hindices Hlaw]. split; [reflexivity |]. apply law_times_kernel; auto.
    pose proof (steps_positive tau). now apply transition_is_kernel.
  Qed.

  Hypothesis Hignores : emissions_ignore_actions M.

  Lemma restarted_is_consistent j p : (1 <= j <= horizon M)%Z -> is_state_law M p -> is_consistent (restarted M j p).
  Proof.
    intros Hj [Hindices Hlaw]. apply pomdp_is_consistent. pose proof (pomdp_sizes M HM).
    split; [reflexivity |]. split; [cbn; lia |]. split; [| split; [| split; [easy | apply HM]]].
    - split; [now apply (law_ext p) |]. split; intros h Hh a Ha%in_actions; cbn [horizon restarted] in Hh.
      + apply (emission_after_is_kernel M HM (j + h - 1) a); [ranges | exact Ha].
      + apply (transition_is_kernel M HM (j + h - 1) a); [ranges | exact Ha].
    - apply (Hignores (j + 1 - 1)%Z). ranges.
  Qed.

  Lemma likelihood_join tau a z : fits M tau -> (steps tau < horizon M)%Z -> is_action M a -> fits M z ->
    likelihood M (join tau a z)
    = likelihood M tau * likelihood (restarted M (steps tau + 1) (moved M (belief M) tau a)) z.
  Proof.
    intros Hfits Hsteps Ha Hz. pose proof (steps_positive tau).
    change (join tau a z) with (with_test (extend tau a (last_seen tau)) z).
    rewrite likelihood_with_test;
      [| exact HM | apply Hignores; cbn [steps]; ranges | cbn; auto using fits_last_seen | easy].
    rewrite restarted_likelihood, <- sum_times_l. apply sum_ext. intros s _.
    cbn [steps arrival moved entry row_times rows cell transition]. rewrite <- Rmult_assoc, Rmult_comm, <- sum_times_l.
    f_equal. apply sum_ext. intros r Hr. rewrite forward_belief by (assumption || lia). lra.
  Qed.

  (** The tower rule over [n] steps. *)
  Theorem mean_at_join pi j n f : is_policy M pi -> (1 <= j < horizon M)%Z -> (1 <= n)%Z ->
    mean_at M pi (j + n) f = mean_at M pi j (fun tau a =>
      mean_at (restarted M (j + 1) (moved M (belief M) tau a)) (continued pi tau a) n (fun z => f (join tau a z))).
  Proof.
    intros Hpi Hj Hn. unfold mean_at, expectation at 1 3. cbn [indices entry run].
    rewrite sum_histories_join by lia. apply sum_ext. intros tau [Hfits <-]%in_histories; [| lia].
    unfold expectation at 2 3. rewrite (act_indices M pi Hpi), <- sum_times_l. apply sum_ext. intros a Ha%in_actions.
    rewrite <- !sum_times_l. apply sum_ext. intros z [Hz _]%in_histories; [| lia]. cbn [entry run act]. unfold chance.
    rewrite weight_join, likelihood_join by (assumption || lia). unfold weight_with.
    change (act (continued pi tau a) z) with (act pi (join tau a z)). ring.
  Qed.

  (** The same for a policy that is uniform after step [j]. *)
  Lemma uniform_mean_at_join pi m j n f : is_policy M pi -> (1 <= j)%Z -> (1 <= n <= horizon M - j)%Z ->
    (m <= j + 1)%Z ->
    powerRZ (IZR (actions M)) n * mean_at M (then_uniform pi m) (j + n) f
    = mean_at M (then_uniform pi m) j (fun tau a =>
      over_all_actions (restarted M (j + 1) (moved M (belief M) tau a)) n (fun z => f (join tau a z))).
  Proof.
    intros Hpi Hj Hn Hm. pose proof (then_uniform_is_policy M pi m Hpi) as Hdata.
    rewrite mean_at_join, <- mean_at_times by (assumption || lia).
    apply mean_at_equal; [now apply pomdp_is_consistent | exact Hdata | lia |]. intros tau a Htau Ha.
    pose proof Htau as (_ & Hsteps & _). apply (uniform_mean_at (restarted M (j + 1) _)).
    - apply restarted_is_consistent, moved_is_state_law, (belief_is_state_law j); (assumption || lia).
    - now apply continued_is_policy.
    - cbn. lia.
    - intros z c. cbn [chance_to_take continued actions restarted]. pose proof (steps_positive z).
      rewrite then_uniform_after by (rewrite steps_join; lia). now rewrite (proj1 (proj1 Hpi)).
  Qed.
End Pomdp.
