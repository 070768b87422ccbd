(** Lemma 3 is Lemma 5 for futures of one step. *)

From Pomcheck Require Import Emissions crane_lemma_5.

Theorem crane_lemma_3_proved : crane_lemma_3_statement.
Proof. intros M HM h Hh. apply crane_lemma_5_proved; [split; [exact HM |] |]; ranges. Qed.
