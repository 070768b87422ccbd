(** The step back in a learned model that satisfies Assumption 2. Its decoder makes no error. *)

From Pomcheck Require Export GivenTest LearnedFilter.
From Pomcheck Require Import Sums.

Lemma decoded_step_back {spanner M pi_data k lambda L h B g N} pi x :
  is_iteration spanner M pi_data k lambda -> is_pair M N -> is_plain N -> (predictive_length N <= L)%Z ->
  is_window_test M L h B g -> (1 <= L)%Z -> (1 <= h <= horizon M)%Z -> is_policy N pi ->
  2 * IZR k * powerRZ (IZR (actions M)) L
    * (mean_at M (data pi_data h (2 * L)) h (fun tau a => g tau a ^ 2)
       + B ^ 2 * window_error M L pi_data N (belief_or N (decoder L N)) h)
    + lambda * B ^ 2 * IZR (rank_at spanner N (h - L)) <= x ->
  mean_at N pi h g <= capped_norm N pi k lambda B (feature_norm spanner M pi_data k lambda N (decoder L N) L) (h - L) x.
Proof.
  intros Hiteration Hpair Hplain Hpredictive Htest HL Hh Hpi Hx. pose proof Hpair as [HM _ HN _ _].
  pose proof (pair_horizon Hpair) as Hhorizon. pose proof (decoder_gives_laws N HN L HL) as Hlaws.
  pose proof (decoder_has_no_drift N HN Hplain L HL Hpredictive) as Hexact.
  eapply Rle_trans;
    [apply (learned_step_back Hiteration Htest HL Hh N (decoder L N) (belief_or N (decoder L N)) 0 0 pi x Hpair Hpi) |];
    try lra.
  - intros tau Htau. split; [auto | now apply belief_or_gives_laws].
  - intros Hlate. split; apply mean_at_most; auto using pomdp_is_consistent; try lia.
    + intros tau a (Hfits & Hsteps & Hpossible) Ha. rewrite <- (Hexact tau a) by (assumption || lia).
      unfold drift, moved, belief_or. rewrite If_true by exact Hpossible. apply Rle_refl.
    + apply data_is_policy, Hiteration.
    + intros tau a (Hfits%(pair_fits Hpair) & Hsteps & _) Ha%(pair_action Hpair). right.
      apply Hexact; (assumption || lia).
Qed.
