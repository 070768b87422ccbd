(** OMLE, Proposition 3: one revealing sequence of actions is enough. *)

From Pomcheck Require Import Bayes SingularValues Sums.

(** Setting some columns to 0 shortens the image of every vector. *)
Lemma part_is_less_revealing M h m sequence : (1 <= states M)%Z ->
  singular_value (part M h m sequence) (states M) <= singular_value (emission_matrix M h m) (states M).
Proof.
  intros HS. apply le_least_singular_value; [easy .. |]. intros x. eapply Rle_trans.
  - apply (least_singular_value_of_rows (part M h m sequence)); [easy .. | apply histories_distinct].
  - apply length_mono. intros tau _. unfold image_by. cbn [part rows cell]. unfold branch.
    destruct ClassicalEpsilon.excluded_middle_informative; [apply Rle_refl |].
    rewrite sum_zero, Rabs_R0 by (intros; ring). apply Rabs_pos.
Qed.

Theorem omle_proposition_3_proved : omle_proposition_3_statement.
Proof.
  intros M m ((HM & (Hshown & _) & _) & Hm & _) _. unfold revealing_sigma.
  rewrite first_shown_by_silence, Hshown by easy.
  apply Rle_ge, le_minimum; [apply (inhabited_by _ 1%Z); ranges |]. intros h Hh.
  eapply Rle_trans; [apply minimum_le, Hh |]. apply maximum_le_nonneg; [apply singular_value_nonneg |].
  intros sequence _. apply part_is_less_revealing, HM.
Qed.
