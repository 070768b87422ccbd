(** PORL², Lemma 28, repaired: L steps back in the learned model, with the features of its window filter. *)

From Pomcheck Require Import LearnedFilter GivenTest.

Theorem porl2_lemma_28_corrected_proved : porl2_lemma_28_corrected_statement.
Proof.
  intros spanner M L pi_data k lambda g N b_N (Hspanner & HM & HL & Hdata & Hk & Hlambda & Hg & HN & Hpriors & Hcovers).
  intros h Hh%in_between pi Hpi _. pose proof (pair_of M N HM HN) as Hpair. pose proof Hpair as [Htrue _ Hlearned _ _].
  pose proof (pair_horizon Hpair) as Hhorizon.
  pose proof (learned_window_filter Hpair L b_N _ HL Hpriors Hcovers) as Hb.
  apply in_between in HL as [HL _]. set (b := b_tilde_N M L N b_N) in *.
  pose proof (belief_or_gives_laws N Hlearned b Hb) as Hc. pose proof (data_is_policy M pi_data (h - L) L Hdata).
  (** A transition brings the filter no further from the belief, in the learned model or on the data. *)
  assert (Hdrift : (L < h)%Z ->
    0 <= mean_at N pi (h - L) (drift N (belief N) b) <= eps__porl2_lemma_28_corrected M L N b_N h
    /\ 0 <= mean_at M (data pi_data (h - L) L) (h - L) (drift N (belief_or N b) b)
       <= e_hat__porl2_lemma_28_corrected M L pi_data N b_N h).
  { intros Hlate. unfold eps__porl2_lemma_28_corrected, e_hat__porl2_lemma_28_corrected. rewrite !If_false by lia.
    repeat split; try (apply mean_at_least; auto using pomdp_is_consistent; [lia | intros; apply norm1_nonneg]).
    - eapply Rle_trans; [| apply (run_le_policy_maximum N (h - L) _ pi); [lia | exact Hpi]].
      rewrite <- mean_at_of_history by exact Hpi. apply mean_at_le; auto using pomdp_is_consistent; [lia |].
      intros tau a (_ & Hsteps & _) Ha. apply drift_le; auto. lia.
    - rewrite <- mean_at_of_history by assumption. apply mean_at_le; auto using pomdp_is_consistent; [lia |].
      intros tau a (Hfits%(pair_fits Hpair) & Hsteps & _) Ha%(pair_action Hpair).
      apply (drift_le N (belief_or N b) b); auto; [| apply Hc; split; [exact Hfits |]]; lia. }
  assert (0 <= eps__porl2_lemma_28_corrected M L N b_N h /\ 0 <= e_hat__porl2_lemma_28_corrected M L pi_data N b_N h)
    as [Heps He_hat].
  { destruct (Z.lt_ge_cases L h) as [Hlate%Hdrift | Hearly]; [lra |].
    unfold eps__porl2_lemma_28_corrected, e_hat__porl2_lemma_28_corrected. rewrite !If_true by exact Hearly. lra. }
  apply (learned_step_back (iteration_of Hspanner HM Hdata Hk Hlambda) (given_test HL Hh Hg) HL Hh N b (belief_or N b)
    _ _ pi _ Hpair Hpi Heps He_hat); [auto | tauto | apply Rle_refl].
Qed.
