(** PORL², Lemma 13, repaired: almost optimism, with a bonus that is stated in ι. *)

From Pomcheck Require Import Optimism.

Theorem porl2_lemma_13_corrected_proved : porl2_lemma_13_corrected_statement.
Proof.
  intros spanner M L pi_data k lambda N Hgiven pi Hpi _. pose proof (decodable_pair_of Hgiven) as Hsetting.
  pose proof Hsetting as [[_ HM _ Hk Hlambda] _ _ _ _ HL _ _]. apply (almost_optimism Hsetting pi _ Hpi).
  (** kζ ≤ 32ι and kη ≤ 16ι, so k(ζ/2 + 2η) ≤ 48ι. *)
  apply Rmult_le_compat_l, sqrt_le_1_alt, Rplus_le_compat; [exact (total_reward_nonneg Hsetting) | |].
  - unfold iota. set (most := Rmax _ _). pose proof (powers_grow M L L HM ltac:(lia)).
    assert (zeta M L pi_data N (beta L) / 32 <= most) by (eapply Rle_trans; [apply Rmax_r | apply Rmax_l]).
    assert (eta_max M L pi_data N / 16 <= most) by apply Rmax_r.
    apply Rle_trans with (IZR k * powerRZ (IZR (actions M)) L * (48 * most)); [apply Rmult_le_compat_l; [nra |] |]; lra.
  - apply Rmult_le_compat_l; [lra | apply Rmax_r].
Qed.
