(** Lemma 5: the futures' chances are those of the states, times a matrix of full column rank. *)

From Pomcheck Require Import Emissions.

Theorem crane_lemma_5_proved : crane_lemma_5_statement.
Proof.
  intros M m [HM Hm%in_between] h Hh%in_between (Hshown & _ & Hrank) _.
  rewrite emission_matrix_futures, rank_transpose in Hrank by easy.
  apply revealing_futures_are_core; rewrite ?Z.sub_add; auto using shown_ignores_the_action; lia.
Qed.
