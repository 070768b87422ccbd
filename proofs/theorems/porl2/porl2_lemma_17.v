(** Lemma 17, first display: the simulation lemma, with the occupancies of the second MDP. *)

From Pomcheck Require Import TwoMdps.

Theorem porl2_lemma_17_proved : porl2_lemma_17_statement.
Proof.
  intros S A H mu P K D r b pi (_ & HA & HH & [[_ Hmu] _] & _ & HK & _) _.
  apply (difference_by_occupancies S A H mu (P' S K D) pi HA HH Hmu).
  - intros h a Hh Ha. apply (HK h Hh a Ha).
  - intros h s Hh. rewrite values_differ by exact Hh. change (P_pi A (P' S K D)) with (P_pi' S A K D).
    cbn [entry gain vector_add vector_subtract]. ring.
  - apply last_values_differ.
Qed.
