(** Lemma A.2: I + E shrinks no vector by more than the factor 1 - ‖E‖. *)

From Pomcheck Require Import Determinant Statements NearIdentity.

Lemma scaled_columns X t j : 0 <= t -> In j (columns X) -> sum (rows X) (fun i => Rabs (cell (scaled X t) i j)) <= t.
Proof.
  intros Ht Hj. assert (Hcolumn : 0 <= sum (rows X) (fun i => Rabs (cell X i j)) <= max_column_sum X).
  { split; [apply sum_nonneg; auto using Rabs_pos | apply (le_maximum _ (fun j => norm1 (column X j)) j Hj)]. }
  unfold scaled. case_If; [lra |]. cbn [cell matrix_scale]. pose (factor := t / max_column_sum X).
  assert (0 <= factor) by (apply Rle_mult_inv_pos; lra).
  assert (factor * max_column_sum X = t) by (unfold factor; now field).
  rewrite (sum_ext _ _ (fun i => factor * Rabs (cell X i j))), sum_times_l; [nra |]. intros i _.
  rewrite <- (Rabs_pos_eq factor), <- Rabs_mult by easy. f_equal. unfold factor. now field.
Qed.

Theorem multi_observation_lemma_a_2_proved : multi_observation_lemma_a_2_statement.
Proof.
  intros n X t (Hn & (_ & Hrows & Hcolumns) & Ht) _. apply (det_regular n).
  apply (near_identity_regular _ t); [apply below_distinct | easy | | easy]. intros j Hj.
  eapply Rle_trans; [| apply (scaled_columns X t j); [easy | now rewrite Hcolumns]]. rewrite Hrows.
  apply Req_le, sum_ext. intros i _. f_equal.
  unfold D__multi_observation_lemma_a_2. cbn [cell square matrix_add identity]. ring.
Qed.
