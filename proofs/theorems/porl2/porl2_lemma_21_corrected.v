(** PORL², Lemma 21, repaired: L steps back in the learned model. *)

From Pomcheck Require Import DecodedStepBack.

Theorem porl2_lemma_21_corrected_proved : porl2_lemma_21_corrected_statement.
Proof.
  intros spanner M L pi_data k lambda N g.
  intros (Hspanner & HM & [HL _]%in_between & Hdata & Hk & Hlambda & _ & HN & [_ Hpredictive] & Hg).
  intros h Hh%in_between pi Hpi _. assert (Hplain : is_plain N) by (apply (like_is_plain M); tauto).
  exact (decoded_step_back pi _ (iteration_of Hspanner HM Hdata Hk Hlambda) (pair_of M N HM HN) Hplain Hpredictive
    (given_test HL Hh Hg) HL Hh Hpi (Rle_refl _)).
Qed.
