(** CRANE, Lemma 11: any parameters near those of a regular PSR give nearly its laws. *)

From Pomcheck Require Import ParameterVectors PsrNotation Sums.

Theorem crane_lemma_11_proved : crane_lemma_11_statement.
Proof.
  intros f epsilon x (Hf & Hlast & (Hpositive & _ & Hsmall) & _) _. pose proof (psr_sizes f Hf) as Hsizes.
  set (eta := eta__crane_lemma_11 f epsilon). set (moved := vector_add _ _).
  pose proof (regularity_positive f Hf) as Halpha. pose proof (action_sequences_positive f Hf) as HU.
  assert (HH : 1 <= IZR (horizon f)) by (apply IZR_le; lia).
  assert (HO : 1 <= IZR (observations f)) by (apply IZR_le; lia).
  assert (Hmost : 0 < most_tests f).
  { destruct (Hlast 0%Z ltac:(ranges)) as (_ & v & Hv & _).
    eapply Rlt_le_trans; [| apply (le_most_tests f (horizon f)); lia]. apply IZR_lt. ranges. }
  change (U_A f) with (action_sequences f) in Hsmall.
  assert (Heta : eta = regularity f * epsilon
    / (4 * IZR (horizon f) * IZR (action_sequences f) ^ 2 * most_tests f * IZR (observations f))) by reflexivity.
  assert (Hradius : 0 <= eta).
  { rewrite Heta. apply Rlt_le, Rdiv_lt_0_compat; [nra |]. do 3 (apply Rmult_lt_0_compat; [| nra]). lra. }
  assert (Hnear : operators_within f (with_parameters f moved) eta).
  { apply (near_with_parameters f moved Hf eta Hradius). intros i _. cbn [moved vector_add vector_scale clipped entry].
    assert (-1 <= Rmax (-1) (Rmin 1 (entry x i)) <= 1) by (split; [apply Rmax_l | apply Rmax_lub, Rmin_l; lra]).
    apply Rabs_le. nra. }
  apply policy_maximum_le; [lia |]. intros pi Hpi.
  eapply Rle_trans; [exact (separation_by_last_products f _ pi Hf Hlast Hpi (parameters_give_episodes f moved Hf)) |].
  pose proof (product_gap_of_near f (with_parameters f moved) pi _ eta _ Hf (fun _ _ => eq_refl) Hpi
    (regular_by_regularity f) Hradius Hnear (le_most_tests f) (horizon f - 1)%Z ltac:(lia)) as Hgap.
  (* The paper's radius has a factor of 2 to spare. *)
  replace (_ * eta) with (epsilon / 2) in Hgap by (rewrite Heta; field; lra). lra.
Qed.
