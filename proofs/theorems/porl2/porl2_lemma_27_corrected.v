(** PORL², Lemma 27, repaired: L steps back with the features of the window filter. *)

From Pomcheck Require Import WindowFilter GivenTest.

Theorem porl2_lemma_27_corrected_proved : porl2_lemma_27_corrected_statement.
Proof.
  intros spanner M L pi_data k lambda g b (Hspanner & HM & HL & Hdata & Hk & Hlambda & Hg & Hpriors & Hcovers).
  intros h Hh%in_between pi Hpi _. pose proof (proj1 HM) as Hpomdp.
  pose proof (window_filter_of M L b _ Hpomdp HL Hpriors Hcovers) as Hfilter. apply in_between in HL as [HL _].
  (** A transition brings the filter no further from the belief. *)
  assert (Hdrift : (L < h)%Z -> forall sigma, is_policy M sigma ->
    mean_at M sigma (h - L) (drift M (belief M) (b_tilde M L b)) <= eps M L b h).
  { intros Hlate sigma Hsigma. unfold eps. rewrite If_false by lia. apply mean_le_eps_b; auto; [lia |].
    intros tau a _ Hsteps _ Ha. apply drift_le; auto. lia. }
  apply (true_step_back (iteration_of Hspanner HM Hdata Hk Hlambda) (given_test HL Hh Hg) HL Hh (b_tilde M L b)
    (eps M L b h) pi _ (pair_with_itself M HM) Hpi); [| | apply Rle_refl].
  - destruct (Z.lt_ge_cases L h) as [Hlate | Hearly]; [| unfold eps; rewrite If_true by exact Hearly; lra].
    eapply Rle_trans; [| apply (Hdrift Hlate pi Hpi)].
    apply mean_at_least; auto using pomdp_is_consistent; [lia | intros; apply norm1_nonneg].
  - intros Hlate. split; [| auto]. intros tau (Hfits & Hsteps & Hpossible).
    split; [apply b_tilde_indices | apply b_tilde_is_law]; auto; [| split; [exact Hfits |]]; lia.
Qed.
