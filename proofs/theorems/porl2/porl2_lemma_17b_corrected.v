(** Lemma 17, second display, repaired: the simulation lemma, with the occupancies of the first MDP. *)

From Pomcheck Require Import TwoMdps.

Theorem porl2_lemma_17b_corrected_proved : porl2_lemma_17b_corrected_statement.
Proof.
  intros S A H mu P K D r b pi (_ & HA & HH & [[_ Hmu] _] & HP & _) _.
  apply (difference_by_occupancies S A H mu P pi HA HH Hmu).
  - intros h a Hh Ha. apply (HP h Hh a Ha).
  - intros h s Hh. rewrite values_differ by exact Hh. cbn [entry gain vector_add vector_subtract]. ring.
  - apply last_values_differ.
Qed.
