(** Lemma 2: the system-dynamics matrix is a product through the states. *)

From Pomcheck Require Import Emissions.

Theorem crane_lemma_2_proved : crane_lemma_2_statement.
Proof.
  intros M [HM Hemits] (_ & Hsteps & _). apply maximum_le; [easy |]. intros h Hh.
  apply IZR_le, psr_rank_le_states; [easy | ranges |]. apply shown_ignores_the_action, Hemits; [easy | ranges].
Qed.
