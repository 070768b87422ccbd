(** PORL², Lemma 12, repaired: L steps back in the true model. *)

From Pomcheck Require Import GivenTest.

Theorem porl2_lemma_12_corrected_proved : porl2_lemma_12_corrected_statement.
Proof.
  intros spanner M L pi_data k lambda g (Hspanner & HM & [HL _]%in_between & Hdata & Hk & Hlambda & Hg & _).
  intros h Hh%in_between pi Hpi _.
  exact (exact_step_back pi _ (iteration_of Hspanner HM Hdata Hk Hlambda) (pair_with_itself M HM) (given_test HL Hh Hg)
    HL Hh Hpi (Rle_refl _)).
Qed.
