(** Almost optimism: the bonus covers the error of each step after the first window, and the allowance the rest. *)

From Pomcheck Require Export ModelErrors.
From Pomcheck Require Import Pasts Sums.

Lemma root_of_product x y : 0 <= x -> sqrt (y * x ^ 2) = x * sqrt y.
Proof. intros Hx. now rewrite Rmult_comm, sqrt_mult_alt, sqrt_pow2 by auto using pow2_ge_0. Qed.

Section Optimism.
  Context {spanner M L pi_data k lambda N} (Hsetting : is_decodable_pair spanner M L pi_data k lambda N).

  Notation alpha := (alpha spanner M L pi_data k lambda N).
  Notation mean_bonus pi factor h :=
    (mean_at N pi h (fun tau a => bonus spanner M L pi_data k lambda N tau a factor (R' M))).
  Notation AL := (powerRZ (IZR (actions M)) L).
  Notation error := (zeta M L pi_data N (2 * L) / 2 + 2 * eta_max M L pi_data N).

  Let Hpair := decodable_models _ _ _ _ _ _ _ Hsetting.
  Let Hiteration := decodable_iteration _ _ _ _ _ _ _ Hsetting.
  Let HM := true_pomdp M N Hpair.
  Let Hlearned := pomdp_is_consistent N (learned_pomdp M N Hpair).
  Let Hhorizon := pair_horizon Hpair.
  Let HL := decodable_window _ _ _ _ _ _ _ Hsetting.
  Let Hk := iteration_count _ _ _ _ _ Hiteration.
  Let Hlambda := iteration_ridge _ _ _ _ _ Hiteration.

  Lemma reward_nonneg h o a : (1 <= h <= horizon M)%Z -> is_observation M o -> is_action M a -> 0 <= pays M h o a.
  Proof.
    intros Hh%in_between Ho%in_observations Ha%in_actions.
    apply (proj1 (proj2 (decodable_form _ _ _ _ _ _ _ Hsetting)) h Hh o Ho a Ha).
  Qed.

  Lemma total_reward_nonneg : 0 <= R' M.
  Proof.
    apply sum_nonneg. intros h Hh%in_between. apply maximum_nonneg.
    intros [o a] [Ho%in_observations Ha%in_actions]%in_pairs. now apply reward_nonneg.
  Qed.

  Lemma values_differ pi : is_policy M pi ->
    Rabs (value M pi - value N pi) <= R' M / 2 * separation_at M N pi (horizon M).
  Proof.
    intros Hpi. replace (R' M) with (sum (between 1 (horizon M)) (fun h =>
      maximum (pairs (below (observations M)) (fun _ => below (actions M))) (fun '(o, a) => pays M h o a) - 0))
      by (apply sum_ext; intros; apply Rminus_0_r).
    apply values_differ_by_separation with (low := fun _ => 0); auto using pomdp_is_consistent; try apply Hsetting.
    intros h o a Hh Ho Ha. split; [now apply reward_nonneg |].
    apply (le_maximum _ (fun '(o, a) => pays M h o a) (o, a)), in_pairs. now rewrite in_observations, in_actions.
  Qed.

  Lemma alpha_nonneg : 0 <= alpha.
  Proof. apply Rmult_le_pos; [exact total_reward_nonneg | apply sqrt_pos]. Qed.

  Lemma bonus_range tau a factor : 0 <= factor ->
    0 <= bonus spanner M L pi_data k lambda N tau a factor (R' M) <= R' M.
  Proof.
    intros Hfactor. split; [| apply Rmin_r]. apply Rmin_glb; [| exact total_reward_nonneg].
    apply Rmult_le_pos; [exact Hfactor | apply sqrt_pos].
  Qed.

  Variables (pi : policy) (factor : R).
  Hypotheses (Hpi : is_policy M pi) (Hfactor : alpha <= factor).

  Let Hfactor_nonneg : 0 <= factor := Rle_trans _ _ _ alpha_nonneg Hfactor.

  Lemma factor_squared j : (j < horizon M)%Z ->
    R' M ^ 2 * (IZR k * AL * error + lambda * IZR (rank_at spanner N j)) <= factor ^ 2.
  Proof.
    intros Hj. eapply Rle_trans; [| apply (pow_incr _ _ 2 (conj alpha_nonneg Hfactor))].
    pose proof (rank_at_le_largest spanner N j ltac:(lia) ltac:(lia)). pose proof (rank_at_nonneg spanner N j).
    assert (0 <= IZR k * AL * error).
    { pose proof (zeta_nonneg Hsetting (2 * L)). pose proof (eta_max_nonneg Hsetting).
      pose proof (powers_grow M L L HM ltac:(lia)). repeat apply Rmult_le_pos; lra. }
    unfold Statements.alpha, beta. rewrite Rpow_mult_distr, pow2_sqrt by nra.
    apply Rmult_le_compat_l; [apply pow2_ge_0 | nra].
  Qed.

  Lemma allowance_covers_the_start :
    R' M / 2 * separation_at M N pi (Z.min (L + 1) (horizon M)) <= factor / sqrt (IZR k).
  Proof.
    rewrite <- (sqrt_pow2 factor), <- sqrt_div_alt by assumption. apply le_root, (Rmult_le_reg_r (IZR k) _ _ Hk).
    replace (_ / IZR k * IZR k) with (factor ^ 2) by (field; lra). eapply Rle_trans; [| apply (factor_squared 0); lia].
    pose proof (early_separation Hsetting pi Hpi) as Hearly. set (distance := separation_at _ _ _ _) in *.
    replace (_ * IZR k) with (R' M ^ 2 * (IZR k * (distance / 2) ^ 2)) by lra.
    apply Rmult_le_compat_l; [apply pow2_ge_0 |].
    pose proof (eta_max_nonneg Hsetting). pose proof (powers_grow M L L HM ltac:(lia)).
    pose proof (rank_at_nonneg spanner N 0). assert ((distance / 2) ^ 2 <= AL * error); nra.
  Qed.

  (** The repaired Lemma 21, for R times the total variation between the two predictions. *)
  Lemma bonus_covers_the_gap h : (L < h < horizon M)%Z ->
    R' M / 2 * mean_at N pi h (decoded_gap M L N) <= mean_bonus pi factor (h - L).
  Proof.
    intros Hh. rewrite <- mean_at_times. eapply Rle_trans.
    - apply (decoded_step_back (L := L) (B := R' M) pi (factor ^ 2) Hiteration Hpair); try apply Hsetting;
        [apply (gap_is_test Hsetting); [exact total_reward_nonneg | lia] | lia | now apply (pair_policy Hpair) |].
      eapply Rle_trans; [| apply (factor_squared (h - L)); lia].
      pose proof (mean_square_gap Hsetting h (2 * L) (R' M) ltac:(lia)) as Hzeta.
      pose proof (@le_eta_max M L pi_data N h ltac:(lia)) as Heta%(Rmult_le_compat_l _ _ _ (pow2_ge_0 (R' M))).
      assert (Hscale : 0 <= IZR k * AL) by (pose proof (powers_grow M L L HM ltac:(lia)); nra).
      apply (Rmult_le_compat_l _ _ _ Hscale) in Hzeta, Heta. lra.
    - unfold capped_norm. rewrite If_false by lia.
      apply mean_at_le; [exact Hlearned | now apply (pair_policy Hpair) | lia |]. intros tau a _ _.
      rewrite root_of_product, Rmin_comm by exact Hfactor_nonneg. apply Rle_refl.
  Qed.

  Theorem almost_optimism :
    value M pi - value N pi
    <= bonus_value spanner M L pi_data k lambda N pi factor (R' M) + IZR L * factor / sqrt (IZR k).
  Proof.
    pose proof total_reward_nonneg as HR.
    assert (Hsteps : forall h, (Z.min (L + 1) (horizon M) <= h)%Z -> (h <= horizon M)%Z ->
      R' M / 2 * separation_at M N pi h
      <= factor / sqrt (IZR k) + sum (between 1 (h - L - 1)) (fun j => mean_bonus pi factor j)).
    { refine (induction_up _ _ _ _).
      - intros _. rewrite sum_empty by lia. pose proof allowance_covers_the_start. lra.
      - intros h Hlate IH Hh. replace (h + 1 - L - 1)%Z with (h - L)%Z by lia. rewrite sum_last by lia.
        pose proof (separation_by_learned_gap Hsetting pi Hpi h ltac:(lia)) as Hstep.
        apply (Rmult_le_compat_l _ _ _ HR) in Hstep.
        pose proof (bonus_covers_the_gap h ltac:(lia)). specialize (IH ltac:(lia)). lra. }
    eapply Rle_trans; [apply Rle_abs |]. eapply Rle_trans; [now apply values_differ |].
    eapply Rle_trans; [apply Hsteps; lia |]. rewrite Rplus_comm. apply Rplus_le_compat.
    - apply sum_distinct_le; [apply between_distinct | intros j Hj; ranges |]. intros j Hj%in_between.
      apply mean_at_least; [exact Hlearned | now apply (pair_policy Hpair) | lia |]. intros. now apply bonus_range.
    - pose proof (Rle_mult_inv_pos _ _ Hfactor_nonneg (sqrt_lt_R0 _ Hk)). pose proof (IZR_le _ _ (proj1 HL)).
      unfold Rdiv. nra.
  Qed.
End Optimism.
