(** CRANE, Remark 1: the norm of the pseudo-inverse of a core matrix, against its least singular value. *)

From Pomcheck Require Import Statements SingularValues CoreTests Sums.

Lemma pinv_by_singular_value (K : matrix Z Z) d : (1 <= d)%Z -> NoDup (rows K) -> columns K = below d ->
  singular_value K d <> 0 -> max_column_sum (pinv K) <= sqrt (IZR d) / singular_value K d.
Proof.
  intros Hd Hdistinct Ecolumns Hnonzero.
  assert (Hpositive : 0 < singular_value K d) by (pose proof (singular_value_nonneg K d); lra).
  apply maximum_le_nonneg; [apply Rle_mult_inv_pos; [apply sqrt_pos | easy] |]. intros j Hj.
  (* A column of K⁺ is the image of a unit vector. *)
  pose proof (pinv_of_stretching (transpose K) _ (fun i => If j = i then 1 else 0) Hpositive
    (least_singular_value_of_columns K d Hd Ecolumns)) as H.
  replace (norm1 (Vector (columns _) _)) with 1 in H.
  2: { unfold norm1. cbn [indices entry columns transpose].
       rewrite (sum_single _ _ j Hdistinct Hj); [now rewrite If_true, Rabs_R1 |].
       intros. now rewrite If_false, Rabs_R0 by auto. }
  replace (count_of _) with d in H by (cbn [rows transpose]; rewrite Ecolumns, count_below; lia).
  rewrite Rmult_1_r in H. eapply Rle_trans; [| exact H]. right. apply norm1_ext; [easy |]. intros i Hi.
  cbn [entry column]. unfold image_by. rewrite (sum_unit_l _ (fun k => cell (pinv (transpose K)) k i)) by easy.
  now apply (same_matrix_cell j i (pinv_transpose K)).
Qed.

Theorem crane_remark_1_proved : crane_remark_1_statement.
Proof.
  intros f Hf h Hh (_ & _ & _ & _ & Hd & Hnonzero).
  apply pinv_by_singular_value; [exact Hd | apply below_distinct | | exact Hnonzero].
  apply core_matrix_columns; [exact Hf | ranges].
Qed.
