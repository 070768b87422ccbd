(** OMLE, Appendix A: block MDPs are weakly revealing. *)

From Pomcheck Require Import Statements SingularValues Chances Sums.

(** Each observation comes from one state, so nothing cancels. *)
Lemma block_keeps_norm (K : matrix Z Z) x : NoDup (rows K) -> has_laws_as_rows K -> is_block K ->
  norm1 (Vector (rows K) x) <= norm1 (Vector (columns K) (image_by K x)).
Proof.
  intros Hdistinct Hlaws Hblock. apply Rle_trans with (sum (columns K) (image_by K (fun s => Rabs (x s)))).
  { right. symmetry. now apply (total_row_times (Vector (rows K) (fun s => Rabs (x s))) K). }
  apply sum_le. intros o Ho. cbn [entry]. unfold image_by.
  destruct (classic (exists s, In s (rows K) /\ cell K s o <> 0)) as [(s & Hs & Hshows) | Hnone].
  - assert (Hothers : forall t, In t (rows K) -> t <> s -> cell K t o = 0).
    { intros t Ht Hne. apply NNPP. intros H. now apply Hne, (Hblock t Ht o Ho s Hs). }
    rewrite !(sum_single _ _ s Hdistinct Hs) by (intros; rewrite Hothers by easy; ring).
    rewrite Rabs_mult, (Rabs_pos_eq (cell K s o)) by now apply kernel_nonneg. lra.
  - rewrite sum_zero; [apply Rabs_pos |]. intros s Hs. apply Rmult_eq_0_compat_l, NNPP. eauto.
Qed.

Theorem omle_block_mdp_proved : omle_block_mdp_statement.
Proof.
  intros M (HM & ((Hshown & _) & _) & Hblock) h Hh _. pose proof (pomdp_sizes M HM) as Hsizes.
  assert (Hroot : 0 < sqrt (IZR (observations M))) by (apply sqrt_lt_R0, IZR_lt; lia).
  apply Rle_ge, le_least_singular_value; [lia | easy |]. intros x. apply (Rmult_le_reg_l _ _ _ Hroot).
  rewrite <- Rmult_assoc. replace (_ * (1 / _)) with 1 by (field; lra). rewrite Rmult_1_l.
  (* ‖x‖₂ ≤ ‖x‖₁ ≤ ‖xK‖₁ ≤ √O ‖xK‖₂. *)
  eapply Rle_trans; [apply length_le_norm1 |]. eapply Rle_trans; [apply block_keeps_norm |].
  - apply below_distinct.
  - apply emission_is_kernel; [easy | ranges].
  - apply Hblock; [unfold shown_steps; now rewrite Hshown | ranges].
  - rewrite <- (count_below (observations M)) by lia. apply norm1_le_length.
Qed.
