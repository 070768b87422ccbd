(** No entry of a projected operator of CRANE exceeds 1/α: M = (M K) K⁺, and M K holds chances. *)

From Pomcheck Require Import PsrNotation Sums.

Theorem crane_entry_bound_corrected_proved : crane_entry_bound_corrected_statement.
Proof.
  intros f Hf h Hh _. set (G := pinv (core_matrix f (h - 1))).
  assert (Hnonneg : 0 <= max_column_sum G) by (apply maximum_nonneg; intros; apply norm1_nonneg).
  apply (maximum_le_nonneg _ _ _ Hnonneg).
  intros (o & a & u) [Ho%in_observations [Ha%in_actions Hu]%in_pairs]%in_pairs.
  apply (maximum_le_nonneg _ _ _ Hnonneg). intros v Hv. cbn [row entry].
  rewrite (operator_is_projected f Hf h ltac:(ranges) o a u v Hv).
  apply Rle_trans with (norm1 (column G v)).
  - eapply Rle_trans; [apply abs_sum | apply sum_le]. intros i Hi.
    pose proof (operator_on_core_matrix f Hf h ltac:(ranges) o a u i ltac:(ranges) Ho Ha Hu Hi) as Hchance.
    rewrite Rabs_mult, Rabs_pos_eq by apply Hchance. rewrite <- Rmult_1_l.
    apply Rmult_le_compat_r; [apply Rabs_pos | apply Hchance].
  - apply (le_maximum _ (fun j => norm1 (column G j))). cbn [G pinv columns]. rewrite core_matrix_rows. exact Hv.
Qed.
