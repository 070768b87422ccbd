(** The function g of the setting [test_function] is a test of the window. *)

From Pomcheck Require Export StepBackBounds.
From Pomcheck Require Import Sums.

Lemma iteration_of {spanner M pi_data k lambda} : is_spanner_rule spanner -> is_general_pomdp M /\ has_papers_form M ->
  is_policy M pi_data -> (k > 0)%Z -> lambda > 0 -> is_iteration spanner M pi_data k lambda.
Proof. intros Hspanner [HM _] Hdata Hk Hlambda. split; auto. apply IZR_lt. lia. Qed.

Lemma given_test {M L g h} : (1 <= L)%Z -> (1 <= h <= horizon M)%Z ->
  every (between 1 (horizon M)) (fun h => histories_exists M (Z.min h L)
    /\ every (histories M (Z.min h L)) (fun z => is_vector (actions M) (g h z))) ->
  is_window_test M L h (B__porl2_lemma_12_corrected M L g) (fun tau => entry (g_after L g tau)).
Proof.
  intros HL Hh Hg. split.
  - apply maximum_nonneg. intros [step z] _. apply maximum_nonneg. intros. apply Rabs_pos.
  - intros tau a Hfits <- Ha. assert (Hstep : In (steps tau) (between 1 (horizon M))) by ranges.
    assert (Hwindow : In (recent tau L) (histories M (Z.min (steps tau) L))).
    { apply in_histories; [lia |]. split; [now apply fits_suffix | unfold recent; rewrite steps_suffix; lia]. }
    enough (Rabs (entry (g_after L g tau) a) <= B__porl2_lemma_12_corrected M L g) as H
      by (revert H; unfold Rabs; destruct Rcase_abs; lra).
    apply Rle_trans with (norm_inf (g_after L g tau)).
    + apply (le_maximum _ (fun a => Rabs (entry (g_after L g tau) a))). unfold g_after.
      rewrite (proj2 (proj2 (Hg _ Hstep) _ Hwindow)). now apply in_actions.
    + apply (le_maximum _ (fun '(h, z) => norm_inf (g h z)) (steps tau, recent tau L)). now apply in_pairs.
  - intros tau other a _ _ Hsteps Hother Hwindow _. unfold g_after, recent. rewrite !suffix_from_first.
    unfold window_of in Hwindow. congruence.
Qed.

(** The step back with the features of the belief itself. *)
Lemma exact_step_back {spanner M pi_data k lambda L h B g} pi x :
  is_iteration spanner M pi_data k lambda -> is_pair M M -> is_window_test M L h B g -> (1 <= L)%Z ->
  (1 <= h <= horizon M)%Z -> is_policy M pi ->
  IZR k * powerRZ (IZR (actions M)) L * mean_at M (data pi_data h L) h (fun tau a => g tau a ^ 2)
    + lambda * B ^ 2 * IZR (rank_at spanner M (h - L)) <= x ->
  mean_at M pi h g <= capped_norm M pi k lambda B (feature_norm spanner M pi_data k lambda M (belief M) 0) (h - L) x.
Proof.
  intros Hiteration Hpair Htest HL Hh Hpi Hx. pose proof (true_pomdp M M Hpair) as HM.
  eapply Rle_trans; [apply (true_step_back Hiteration Htest HL Hh (belief M) 0 pi x Hpair Hpi) |]; try lra.
  intros Hlate. split; [intros tau; apply (belief_is_state_law M HM); lia |]. intros sigma Hsigma.
  apply mean_at_most; [now apply pomdp_is_consistent | exact Hsigma | lia |]. intros. right. now apply norm1_equal.
Qed.
