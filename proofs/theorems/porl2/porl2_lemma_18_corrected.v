(** PORL², Lemma 18, repaired: almost optimism, with the least bonus. *)

From Pomcheck Require Import Optimism.

Theorem porl2_lemma_18_corrected_proved : porl2_lemma_18_corrected_statement.
Proof.
  intros spanner M L pi_data k lambda N Hgiven pi Hpi _.
  exact (almost_optimism (decodable_pair_of Hgiven) pi _ Hpi (Rle_refl _)).
Qed.
