(** Proposition 8: two states with one law of observations give two equal rows, which lowers the rank. *)

From Pomcheck Require Import Laws Repeated.

Theorem multi_observation_proposition_8_proved : multi_observation_proposition_8_statement.
Proof.
  intros k S O K (Hk & _ & _ & [(Hsizes & Hrows & Hcolumns) _] & _ & Hrank) s Hs t Ht _.
  apply Rnot_le_lt. intros Hclose. rewrite (repeated_digits K O), Hrows in Hrank by (easy || lia).
  assert (Hsame : forall o, In o (below O) -> cell K s o = cell K t o).
  { rewrite <- Hcolumns. intros o Ho. pose proof (entry_le_norm1 (vector_subtract (row K s) (row K t)) o Ho) as H.
    cbn [entry vector_subtract row] in H. revert H. split_Rabs; lra. }
  pose (difference r := (If s = r then 1 else 0) - If t = r then 1 else 0).
  enough (E : difference s = 0) by (unfold difference in E; rewrite If_true, If_false in E by ranges; lra).
  rewrite <- (count_below S) in Hrank at 2 by lia. apply (full_row_rank_independent _ difference Hrank); [| easy].
  intros w _. cbn [rows cell]. unfold difference. erewrite sum_ext by (intros; apply Rmult_minus_distr_r).
  rewrite sum_minus, !sum_unit_l by (apply below_distinct || ranges).
  apply Rminus_diag_eq, chance_of_digits_ext; [lia | easy].
Qed.
