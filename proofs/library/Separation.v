(** How far apart two consistent systems are under one policy. It grows with the histories, and bounds the values. *)

From Pomcheck Require Export Policies.
From Pomcheck Require Import Sums.

Definition likelihood_gap (M N : model) (tau : history) : R := Rabs (likelihood M tau - likelihood N tau).

(** The 1-norm of the difference between the laws of the first [h] steps. *)
Definition separation_at (M N : model) (pi : policy) (h : Z) : R :=
  sum (histories M h) (fun tau => weight pi tau * likelihood_gap M N tau).

Lemma uniform_weight M tau : (1 <= actions M)%Z ->
  weight (uniform_policy M) tau = / powerRZ (IZR (actions M)) (steps tau - 1).
Proof.
  intros HA%IZR_le. induction tau as [o | tau IH a o]; [cbn; lra |]. cbn [weight steps]. rewrite IH.
  replace (steps tau + 1 - 1)%Z with (steps tau - 1 + 1)%Z by lia.
  now rewrite powerRZ_add, Rinv_mult, powerRZ_1 by lra.
Qed.

(** In the papers' form, the value is the sum of the mean rewards. *)
Lemma value_by_observed_rewards M pi :
  is_policy M pi -> discount M = 1 -> rewards_are M latent_reward (fun r => r = 0) ->
  value M pi = sum (between 1 (horizon M)) (fun h =>
    expectation (run M pi h) (fun tau => expectation (act pi tau) (pays M h (last_seen tau)))).
Proof.
  intros Hpi Hdiscount Hlatent. apply sum_ext. intros h Hh. rewrite Hdiscount, powerRZ_R1, Rmult_1_l.
  apply sum_ext. intros tau [_ Hsteps]%in_histories; [| ranges]. unfold expectation.
  rewrite (act_indices M pi Hpi), <- sum_times_l. apply sum_ext. intros a Ha. unfold payment, weight_with.
  rewrite Hsteps, sum_zero; [cbn [run act entry]; unfold chance; destruct (source_of M); lra |].
  intros s Hs. apply Rmult_eq_0_compat_l, (Hlatent h Hh s Hs a Ha).
Qed.

Section TwoSystems.
  Variables M N : model.
  Hypotheses (HM : is_consistent M) (HN : is_consistent N) (Hinterface : have_one_interface M N).

  Lemma likelihood_gap_splits tau a : fits M tau -> (steps tau < horizon M)%Z -> is_action M a ->
    likelihood_gap M N tau <= sum (below (observations M)) (fun o => likelihood_gap M N (extend tau a o)).
  Proof.
    intros Htau Hsteps Ha. destruct Hinterface as (HA & HO & HH & _). unfold likelihood_gap.
    rewrite <- (sum_next_likelihoods M HM tau a), <- (sum_next_likelihoods N HN tau a), <- HO, <- sum_minus;
      eauto using same_fits, abs_sum; unfold is_action in *; lia.
  Qed.

  Variable pi : policy.
  Hypothesis Hpi : is_policy M pi.

  (** Longer histories tell the systems apart no less, whatever weights [c] their first [k] steps are given. *)
  Theorem weighted_separation_grows (c : history -> R) k n : (1 <= k <= n)%Z -> (n <= horizon M)%Z ->
    (forall tau, fits M tau -> 0 <= c tau) ->
    sum (histories M k) (fun tau => c tau * (weight pi tau * likelihood_gap M N tau))
    <= sum (histories M n) (fun tau => c (prefix tau k) * (weight pi tau * likelihood_gap M N tau)).
  Proof.
    intros [Hk Hn] Hhorizon Hc. revert Hhorizon. pattern n. revert n Hn. apply induction_up.
    { intros _. apply sum_le. intros tau [_ Hsteps]%in_histories; [| easy]. rewrite prefix_whole by lia. lra. }
    intros n Hn IH Hhorizon. eapply Rle_trans; [apply IH; lia |]. rewrite sum_histories_next by lia.
    apply sum_le. intros tau [Htau Hsteps]%in_histories; [| lia].
    rewrite <- (Rmult_1_l (c _ * _)), <- (sum_chances_to_take M pi Hpi tau), <- sum_times_r.
    apply sum_le. intros a Ha%in_actions. set (factor := c (prefix tau k) * weight pi tau * chance_to_take pi tau a).
    rewrite (sum_ext _ _ (fun o => factor * likelihood_gap M N (extend tau a o))), sum_times_l
      by (intros o _; rewrite prefix_extend by lia; cbn [weight]; unfold factor; ring).
    eapply Rle_trans; [| apply Rmult_le_compat_l, likelihood_gap_splits; auto; try lia]; unfold factor; [lra |].
    repeat apply Rmult_le_pos; eauto using fits_prefix, weight_nonneg, chance_to_take_nonneg.
  Qed.

  Lemma separation_grows h : (1 <= h <= horizon M)%Z -> separation_at M N pi h <= separation_at M N pi (horizon M).
  Proof.
    intros Hh. pose proof (weighted_separation_grows (fun _ => 1) h _ Hh (Z.le_refl _) (fun _ _ => Rle_0_1)) as H.
    cbv beta in H. now rewrite !sum_times_l, !Rmult_1_l in H.
  Qed.

  Hypotheses (Hform : has_papers_form M) (Hpaid : is_paid_like M N).

  Theorem values_differ_by_separation (low high : Z -> R) :
    (forall h o a, (1 <= h <= horizon M)%Z -> is_observation M o -> is_action M a -> low h <= pays M h o a <= high h) ->
    Rabs (value M pi - value N pi)
    <= sum (between 1 (horizon M)) (fun h => high h - low h) / 2 * separation_at M N pi (horizon M).
  Proof.
    intros Hrange. destruct Hinterface as (HA & HO & HH & _), Hform as ((_ & _ & Hdiscount & _) & _ & Hlatent).
    destruct Hpaid as (_ & Hdiscounts & _ & Hrewards). assert (Hother := same_policies M N pi HA HH Hpi).
    assert (Hunseen : rewards_are N latent_reward (fun r => r = 0)).
    { intros h Hh. pose proof Hh as Hown. rewrite <- HH in Hown.
      destruct (Hrewards h Hown) as [_ [[_ H] | [HS E]]]; [now apply H |].
      intros s Hs a Ha. cbn in Hs, Ha. rewrite HS in Hs. rewrite <- HA in Ha. rewrite <- E by easy. now apply Hlatent. }
    rewrite !value_by_observed_rewards, <- HH, <- sum_minus, <- sum_div, <- sum_times_r by (auto; congruence).
    eapply Rle_trans; [apply abs_sum | apply sum_le]. intros h Hlisted. assert (Hh : (1 <= h <= horizon M)%Z) by ranges.
    set (mean := fun tau => expectation (act pi tau) (pays M h (last_seen tau))).
    assert (Hhistories : histories N h = histories M h) by (symmetry; now apply same_histories).
    assert (Hmean : forall tau, In tau (histories M h) -> low h <= mean tau <= high h).
    { intros tau [Htau%fits_last_seen _]%in_histories; [| lia].
      split; [apply expectation_at_least | apply expectation_at_most]; try apply Hpi;
        rewrite (act_indices M pi Hpi); intros a Ha%in_actions _; now apply Hrange. }
    rewrite (expectation_ext (run N pi h) _ mean).
    - eapply Rle_trans; [apply (expectations_differ_by_spread _ _ mean (low h) (high h)); auto;
        apply run_is_law; auto; lia |].
      apply Rmult_le_compat_l.
      + destruct (law_has_an_outcome _ (run_is_law M HM pi Hpi h Hh)) as (tau & Htau%Hmean & _). lra.
      + eapply Rle_trans; [apply sum_le | apply (separation_grows h Hh)]. intros tau [Htau _]%in_histories; [| lia].
        cbn [entry vector_subtract run]. unfold chance, likelihood_gap. rewrite <- Rmult_minus_distr_r, Rabs_mult.
        rewrite (Rabs_pos_eq (weight _ _)) by now apply (weight_nonneg M). lra.
    - cbn [indices run]. rewrite Hhistories. intros tau [Htau%fits_last_seen%in_observations _]%in_histories _; [| lia].
      apply expectation_ext. rewrite (act_indices M pi Hpi). intros a Ha _. symmetry.
      apply (proj1 (Hrewards h Hlisted) _ Htau a Ha).
  Qed.
End TwoSystems.
