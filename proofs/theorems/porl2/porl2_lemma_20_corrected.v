(** PORL², Lemma 20, repaired: the repaired Lemma 12, summed over the steps. *)

From Pomcheck Require Import Statements Sums porl2_lemma_12_corrected.

Theorem porl2_lemma_20_corrected_proved : porl2_lemma_20_corrected_statement.
Proof.
  intros spanner M L pi_data k lambda g Hgiven pi Hpi [Hleft Hright]. apply sum_le. intros h Hh.
  apply (porl2_lemma_12_corrected_proved spanner M L pi_data k lambda g Hgiven h Hh pi Hpi).
  exact (conj (Hleft h Hh) (Hright h Hh)).
Qed.
