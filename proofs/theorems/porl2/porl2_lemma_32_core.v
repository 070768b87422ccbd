(** Lemma 32: a regret is the difference of two values, to each of which Lemma 9 applies. *)

From Pomcheck Require Import TwoValues.

Theorem porl2_lemma_32_core_proved : porl2_lemma_32_core_statement.
Proof.
  intros M L b ([HM Hform] & HL & Hlaws & Hdominated & _) _.
  pose proof (window_filter_of M L b _ HM HL Hlaws Hdominated) as Hfilter.
  pose proof (mean_excess_by_worst_error M L b Hfilter Hform 1 ltac:(auto)).
  pose proof (mean_excess_by_worst_error M L b Hfilter Hform (-1) ltac:(auto)). lra.
Qed.
