(** Lemma 29, sharp form: each step adds at most half its prediction error to the total variation. *)

From Pomcheck Require Import WindowFilter Sums.

(** What [p] has beyond [ratio] times [q] is at most their total variation, plus what the ratio lacks of 1. *)
Lemma shortfall_grows (p q : vector Z) ratio : is_law p -> is_law q -> indices p = indices q ->
  expectation p (fun o => Rmax 0 (1 - ratio * entry q o / entry p o))
  <= Rmax 0 (1 - ratio) + norm1 (vector_subtract p q) / 2.
Proof.
  intros Hp Hq E. set (before := Rmax 0 (1 - ratio)).
  apply Rle_trans with (sum (indices p) (fun o =>
    entry q o * before + (Rabs (entry p o - entry q o) + (entry p o - entry q o)) / 2)).
  - apply sum_le. intros o Ho. pose proof (law_nonneg p o Hp Ho) as Hchance. rewrite E in Ho.
    pose proof (Rmult_le_compat_l _ _ before (law_nonneg q o Hq Ho) (Rmax_l _ _)).
    pose proof (Rmult_le_compat_l _ _ before (law_nonneg q o Hq Ho) (Rmax_r _ _)).
    pose proof (Rle_abs (entry p o - entry q o)). pose proof (Rle_abs (- (entry p o - entry q o))) as Hopposite.
    rewrite Rabs_Ropp in Hopposite. apply Rmax_case; [lra |].
    destruct Hchance as [| Hzero]; [| rewrite <- Hzero at 1; lra].
    replace (entry p o * _) with (entry p o - ratio * entry q o) by (field; lra). lra.
  - rewrite sum_plus, sum_times_r, sum_div, sum_plus, sum_minus, (law_total p Hp).
    change (sum _ (fun o => Rabs _)) with (norm1 (vector_subtract p q)). rewrite E, (law_total q Hq). lra.
Qed.

Lemma window_likelihood_equation M L b tau :
  window_likelihood M L b tau = window_likelihood_step M L b (window_likelihood M L b) tau.
Proof.
  apply (recursive_unfold _ (fun _ => True) steps); [| easy]. intros rho f g _ E. unfold window_likelihood_step.
  pose proof (steps_positive rho). case_If; [easy |]. now rewrite E by (rewrite ?steps_prefix; lia).
Qed.

Lemma window_likelihood_extend M L b tau a o :
  window_likelihood M L b (extend tau a o) = window_likelihood M L b tau * entry (window_predict M L b tau a) o.
Proof.
  rewrite window_likelihood_equation. unfold window_likelihood_step. cbn [steps]. pose proof (steps_positive tau).
  now rewrite If_false, Z.add_simpl_r, prefix_extend, prefix_whole, action_at_last, last_observation_seen by lia.
Qed.

Lemma variation_by_errors M L b h : is_window_filter M L b -> (1 <= h <= horizon M)%Z ->
  variation M L b h <= sum (between 1 (h - 1)) (eps_p M L b) / 2.
Proof.
  intros Hfilter [Hfirst Hlast]. pose proof (filter_pomdp M L b Hfilter) as HM.
  pose proof (pomdp_is_consistent M HM) as Hconsistent. apply policy_maximum_le; [apply HM |]. intros pi Hpi.
  set (shortfall tau := Rmax 0 (1 - window_likelihood M L b tau / likelihood M tau)).
  revert h Hfirst Hlast. refine (induction_up _ 1 _ _).
  - (* The two models start alike. *)
    intros Hlast. rewrite sum_empty by lia. rewrite (run_equal M Hconsistent pi Hpi 1 _ (fun _ => 0)); [| lia |].
    + rewrite expectation_constant; [lra | apply run_is_law; auto; lia].
    + intros tau _ Hsteps Hpossible. apply Rmax_left. rewrite window_likelihood_equation.
      unfold window_likelihood_step. rewrite If_true by exact Hsteps. right. field. lra.
  - intros h Hh IH Hlast. specialize (IH ltac:(lia)). rewrite Z.add_simpl_r, sum_last, run_next by (auto; lia).
    pose proof (le_eps_p M L b Hfilter pi h ltac:(lia) Hpi) as Herror.
    apply Rle_trans with (expectation (run M pi h) (fun tau =>
      shortfall tau + expectation (act pi tau) (prediction_gap M L b tau) * / 2));
      [| rewrite expectation_plus, expectation_times_r; lra].
    apply run_le; auto; [lia |]. intros tau Hfits <- Hpossible.
    rewrite <- (expectation_constant _ (shortfall tau) (act_is_law M pi Hpi tau)), <- expectation_times_r.
    rewrite <- expectation_plus. apply expectation_le; [apply Hpi |]. rewrite (act_indices M pi Hpi).
    intros a Ha%in_actions _. unfold prediction_gap. rewrite predict_next_seen by (auto; lia).
    eapply Rle_trans; [right | apply shortfall_grows].
    + apply expectation_ext. intros o Ho%in_observations Hchance. unfold shortfall.
      rewrite window_likelihood_extend, likelihood_chain by (easy || lia). do 2 f_equal. field. split; lra.
    + apply next_seen_is_law; auto with real. lia.
    + apply window_predict_is_law; auto. lia.
    + reflexivity.
Qed.

Theorem porl2_lemma_29_explicit_proved : porl2_lemma_29_explicit_statement.
Proof.
  intros M L b (HM & HL & Hlaws & Hdominated) h Hh _.
  apply variation_by_errors; [exact (window_filter_of M L b _ HM HL Hlaws Hdominated) | ranges].
Qed.
