(** PORL², Theorem 19: an error in the law of the first observation adds no term. *)

From Pomcheck Require Import ModelErrors Sums.

(** The worst policy's total variation meets any bound that every policy's does. *)
Lemma variation_at_most {M N} h x : is_pair M N -> (1 <= h <= horizon M)%Z ->
  (forall pi, is_policy M pi -> (separation_at M N pi h / 2) ^ 2 <= x) ->
  variation__porl2_theorem_19_start M N h ^ 2 <= x.
Proof.
  intros [HM%pomdp_is_consistent _ HN%pomdp_is_consistent _ Hinterface] Hh Hx.
  pose proof (uniform_is_policy M (has_an_action M HM)) as Huniform.
  rewrite <- (pow2_sqrt x) by (eapply Rle_trans; [apply pow2_ge_0 | apply (Hx _ Huniform)]). apply pow_incr. split.
  - eapply Rle_trans; [| apply (run_le_policy_maximum M h _ _ (proj1 Hh) Huniform)].
    apply expectation_at_least; [now apply run_is_law | intros; apply Rmax_l].
  - apply policy_maximum_le; [apply HM |]. intros pi Hpi. eapply Rle_trans; [now apply mean_shortfall |].
    now apply le_root, Hx.
Qed.

Theorem porl2_theorem_19_start_proved : porl2_theorem_19_start_statement.
Proof.
  intros spanner M L pi_data k lambda N Hgiven. pose proof (decodable_pair_of Hgiven) as Hsetting.
  pose proof Hsetting as [[_ _ _ Hk Hlambda] Hpair _ _ _ HL _ _]. split; intros _.
  - apply (variation_at_most _ _ Hpair); [lia | apply (early_separation Hsetting)].
  - unfold is_covered_possibly. case_If.
    + (** Before step 1 the feature is a unit vector. *)
      intros _. apply (variation_at_most _ _ Hpair); [lia |]. intros pi Hpi.
      pose proof (first_error_is_covered Hsetting pi Hpi 0 (beta L) ltac:(lia)) as H. unfold rank_at in H.
      rewrite If_true in H by lia. apply (Rmult_le_reg_r (IZR k + lambda)); [lra |].
      unfold Rdiv at 2. rewrite (Rmult_assoc _ (/ _)), Rinv_l; lra.
    + intros _ tau [Hfits Hsteps]%in_histories [_ Hpossible] a Ha%in_actions _; [| lia].
      apply (variation_at_most _ _ Hpair); [lia |]. intros pi Hpi.
      exact (feature_covers_first_error Hsetting pi Hpi (horizon M - L) (beta L) tau a ltac:(lia)
        (conj Hfits (conj Hsteps Hpossible)) Ha).
Qed.
