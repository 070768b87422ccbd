(** A kernel of positive observability has independent rows. *)

From Pomcheck Require Export Laws Rank.

Theorem observable_full_rank {I J} (K : matrix I J) : NoDup (rows K) -> has_laws_as_rows K -> 0 < observability K ->
  rank K = count_of (rows K).
Proof.
  intros Hdistinct Hlaws Hpositive. apply (independent_rows_full_rank K Hdistinct). intros c Hc i Hi. apply NNPP.
  intros Hci.
  apply (Rlt_not_le _ _ Hpositive), supremum_le.
  { exists 0. split; [lra |]. intros p q _ _. cbv zeta. rewrite Rmult_0_l. apply norm1_nonneg. }
  (* The positive and the negative part of c, each normalised, are two laws that K does not tell apart. *)
  intros gamma [_ Hgamma]. pose (size := norm1 (Vector (rows K) c)).
  assert (Hsize : 0 < size) by (eapply Rlt_le_trans;
    [apply Rabs_pos_lt, Hci | now apply (entry_le_norm1 (Vector _ c))]).
  assert (Htotal : sum (rows K) c = 0).
  { etransitivity; [symmetry; now apply (total_row_times (Vector (rows K) c) K) | now apply sum_zero]. }
  pose (part sign k := (Rabs (c k) + sign * c k) / size).
  assert (Hpart : forall sign, sign = 1 \/ sign = -1 -> is_law (Vector (rows K) (part sign))).
  { intros sign Hsign. split; unfold total, part; cbn [indices entry].
    - intros k _. apply Rle_mult_inv_pos; [destruct Hsign as [-> | ->]; split_Rabs; lra | easy].
    - rewrite sum_div, sum_plus, sum_times_l, Htotal. change (sum _ _) with size. field. lra. }
  specialize (Hgamma (part 1) (part (-1)) ltac:(auto) ltac:(auto)). cbv zeta in Hgamma.
  replace (vector_subtract _ _) with (vector_scale (2 / size) (Vector (rows K) c)) in Hgamma.
  2: { unfold vector_scale, vector_subtract, part. cbn [indices entry]. f_equal. extensionality k. field. lra. }
  rewrite norm1_scale, Rabs_pos_eq in Hgamma by (apply Rle_mult_inv_pos; lra). fold size in Hgamma.
  unfold norm1 in Hgamma. rewrite sum_zero in Hgamma.
  - replace (2 / size * size) with 2 in Hgamma by (field; lra). lra.
  - intros j Hj. cbn [entry row_times vector_scale]. erewrite sum_ext by (intros; apply Rmult_assoc).
    now rewrite sum_times_l, Hc, Rmult_0_r, Rabs_R0.
Qed.
