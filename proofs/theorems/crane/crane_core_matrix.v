(** CRANE, equation (2): the core matrix has full column rank, and spans the predictive states. *)

From Pomcheck Require Import PsrNotation Sums.

Theorem crane_core_matrix_proved : crane_core_matrix_statement.
Proof.
  intros f Hf. split; intros h Hlisted; assert (Hh : (0 <= h < horizon f)%Z) by ranges.
  - assert (Hwidth : width (core_matrix f h) = psr_rank_at f h).
    { unfold width. rewrite core_matrix_columns by assumption. apply count_below, rank_nonneg. }
    split; intros _; [| exact Hwidth]. etransitivity; [now apply core_matrix_rank | now symmetry].
  - intros _. rewrite matrix_times_assoc. apply (pinv_on_columns (core_matrix f h)); [reflexivity |]. intros j Hj.
    destruct (dynamics_has_full_rank f Hf h Hh) as (_ & Hpasts & _).
    destruct (possible_past f h _ j (proj1 Hh) Hpasts Hj) as (Hpast & Hsteps & _).
    exact (prediction_in_span f Hf h Hh _ Hpast Hsteps).
Qed.
