(** CRANE, Appendix G.2, repaired: POMDPs whose rows are η apart have laws within 2Hη. *)

From Pomcheck Require Import Statements NearTables.

Theorem crane_bracket_linear_corrected_proved : crane_bracket_linear_corrected_statement.
Proof.
  intros M N (HM & HN & Hstates & (Hinterface & _) & _) _.
  change (distance M N <= 2 * IZR (horizon M) * row_distance M N).
  (* Each step adds η for its state and η for its observation. *)
  apply Rle_trans with (IZR (horizon M) * (row_distance M N + row_distance M N)); [| lra].
  apply (distance_of_near_pomdps M N HM (proj1 HN) Hstates Hinterface _ _ HN).
  - eapply Rle_trans; [| apply Rmax_l]. apply norm1_nonneg.
  - apply (rows_within_table_distance M N norm1).
Qed.
