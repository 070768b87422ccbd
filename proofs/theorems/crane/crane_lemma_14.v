(** CRANE, Lemma 14: errors of the operators add up. *)

From Pomcheck Require Import PsrNotation Sums.

Theorem crane_lemma_14_proved : crane_lemma_14_statement.
Proof.
  intros f g (Hf & _ & _ & Htests%same_tests & _) h Hh pi Hpi _. apply (product_error_bound f g pi h Hf Htests Hpi).
  ranges.
Qed.
