(** OMLE, Lemma 32: products of operators do not grow with their length. *)

From Pomcheck Require Import FutureOperators.

Theorem omle_lemma_32_proved : omle_lemma_32_statement.
Proof.
  intros M m h j x ((HM & (Hshown & _ & _ & Hignores) & _) & _ & Hm & Hh & Hj & (_ & Halpha) & _) _.
  apply spread_le; auto using pomdp_has_states, Rle_refl; ranges.
Qed.
