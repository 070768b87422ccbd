(** What a policy is worth in the learned model with the bonus exceeds its true value by at most a multiple of the
    mean norms of the true features that it meets. *)

From Pomcheck Require Export Optimism.
From Pomcheck Require Import Sums.

Section Regret.
  Context {spanner M L pi_data k lambda N} (Hsetting : is_decodable_pair spanner M L pi_data k lambda N).
  Variable pi : policy.
  Hypothesis Hpi : is_policy M pi.

  Notation alpha := (alpha spanner M L pi_data k lambda N).
  Notation least_bonus := (fun tau a => bonus spanner M L pi_data k lambda N tau a alpha (R' M)).
  Notation true_norm := (feature_norm spanner M pi_data k lambda M (belief M) 0).
  Notation learned_norm := (feature_norm spanner M pi_data k lambda N (decoder L N) L).
  Notation AL := (powerRZ (IZR (actions M)) L).
  Notation d := (d__porl2_lemma_13_corrected spanner M N).
  Notation zeta := (zeta M L pi_data N).
  Notation bonus_root := (sqrt (AL * d * alpha ^ 2 + R' M ^ 2 * lambda * d)).
  Notation error_root := (sqrt (IZR k * AL * Rmax (zeta L) (zeta (2 * L)) / 4 + lambda * d)).

  Let Hpair := decodable_models _ _ _ _ _ _ _ Hsetting.
  Let Hiteration := decodable_iteration _ _ _ _ _ _ _ Hsetting.
  Let HM := true_pomdp M N Hpair.
  Let HN := learned_pomdp M N Hpair.
  Let Htrue := pomdp_is_consistent M HM.
  Let Hlearned := pomdp_is_consistent N HN.
  Let Hinterface := pair_interface M N Hpair.
  Let Hhorizon := pair_horizon Hpair.
  Let HL := decodable_window _ _ _ _ _ _ _ Hsetting.
  Let Hk := iteration_count _ _ _ _ _ Hiteration.
  Let Hlambda := iteration_ridge _ _ _ _ _ Hiteration.
  Let Hpower : 1 <= AL.
  Proof. apply (powers_grow M L L HM). lia. Qed.

  (** The mean of ‖φ‖_γ at step [j]. *)
  Definition norm_met (j : Z) : R :=
    If (j < 1)%Z then / sqrt (IZR k + lambda) else mean_at M pi j (fun tau a => sqrt (true_norm tau a)).

  Lemma norm_met_nonneg j : (j <= horizon M)%Z -> 0 <= norm_met j.
  Proof.
    intros Hj. unfold norm_met. case_If; [left; apply Rinv_0_lt_compat, sqrt_lt_R0; lra |].
    apply mean_at_least; auto using sqrt_pos. lia.
  Qed.

  (** The repaired Lemma 12, without its cap. *)
  Lemma uncapped_step_back h B g x : is_window_test M L h B g -> (1 <= h <= horizon M)%Z ->
    AL * (IZR k * mean_at M (data pi_data h L) h (fun tau a => g tau a ^ 2)) + B ^ 2 * lambda * d <= x ->
    mean_at M pi h g <= sqrt x * norm_met (h - L).
  Proof.
    intros Htest Hh Hx. eapply Rle_trans.
    - apply (exact_step_back (L := L) (B := B) pi x Hiteration); auto; [| lia |].
      + apply pair_with_itself. split; [exact HM | apply Hsetting].
      + assert (Hscale : 0 <= B ^ 2 * lambda) by nra.
        pose proof (Rmult_le_compat_l _ _ _ Hscale (true_rank_le Hsetting (h - L) ltac:(lia))). lra.
    - unfold capped_norm, norm_met. case_If.
      + rewrite sqrt_div_alt by lra. apply Rmin_r.
      + rewrite <- mean_at_times. apply mean_at_le; [assumption | assumption | lia |]. intros tau a (_ & Hsteps & _) _.
        rewrite (Rmult_comm (sqrt x)), <- sqrt_mult_alt; [apply Rmin_r |].
        apply (feature_norm_nonneg Hiteration M (belief M) 0 (h - L)); (easy || lia).
  Qed.

  (** * The bonus *)

  Lemma bonus_is_test h : (h <= horizon M)%Z -> is_window_test M L h (R' M) least_bonus.
  Proof.
    intros Hh. split; [exact (total_reward_nonneg Hsetting) | |].
    - intros tau a _ _ _. pose proof (bonus_range Hsetting tau a _ (alpha_nonneg Hsetting)). lra.
    - intros tau other a Hfits%(pair_fits Hpair) Hother%(pair_fits Hpair) Hsteps Hlength Hwindow _.
      unfold bonus, norm_squared_N, phi_hat. rewrite Hsteps, Hlength.
      rewrite (decoder_reads_window N HN (decodable_plain _ _ _ _ _ _ _ Hsetting) L (proj1 HL) tau other);
        auto; try (split; [assumption |]); lia.
  Qed.

  Lemma mean_bonus_le h : (1 <= h < horizon M)%Z -> mean_at M pi h least_bonus <= bonus_root * norm_met (h - L).
  Proof.
    intros Hh. apply (uncapped_step_back h (R' M)); [apply bonus_is_test; lia | lia |].
    apply Rplus_le_compat_r. rewrite Rmult_assoc. apply Rmult_le_compat_l; [lra |].
    (** The square of the bonus is at most a²‖φ̂‖², and k E‖φ̂‖² is at most d. *)
    assert (Hnorms : IZR k * mean_at M (data pi_data h L) h learned_norm <= d).
    { eapply Rle_trans; [now apply mean_feature_norm_le |].
      eapply Rle_trans; [apply rank_at_le_largest; lia | apply Rmax_r]. }
    apply Rle_trans with (IZR k * (alpha ^ 2 * mean_at M (data pi_data h L) h learned_norm)).
    2: { apply (Rmult_le_compat_l _ _ _ (pow2_ge_0 alpha)) in Hnorms. lra. }
    apply Rmult_le_compat_l; [lra |]. rewrite <- mean_at_times.
    apply mean_at_le; [exact Htrue | apply data_is_policy, Hiteration | lia |]. intros tau a (_ & Hsteps & _) _.
    rewrite <- (pow2_sqrt (learned_norm tau a)), <- Rpow_mult_distr
      by now apply (feature_norm_nonneg Hiteration N _ L h).
    apply pow_incr. split; [apply (bonus_range Hsetting), (alpha_nonneg Hsetting) | apply Rmin_l].
  Qed.

  (** * The error of the model *)

  Lemma mean_gap_le h : (1 <= h < horizon M)%Z ->
    1 / 2 * mean_at M pi h (decoded_gap M L N) <= error_root * norm_met (h - L).
  Proof.
    intros Hh. rewrite <- mean_at_times.
    apply (uncapped_step_back h 1); [apply (gap_is_test Hsetting); [lra | lia] | lia |].
    pose proof (mean_square_gap Hsetting h L 1 Hh) as Hzeta. assert (Hscale : 0 <= IZR k * AL) by nra.
    pose proof (Rmult_le_compat_l _ _ _ Hscale (Rmax_l (zeta L) (zeta (2 * L)))).
    apply (Rmult_le_compat_l _ _ _ Hscale) in Hzeta. lra.
  Qed.

  (** The term of step H, which no transition needs, pays for the first observation. *)
  Lemma first_error_le : separation_at M N pi 1 / 2 <= error_root * norm_met (horizon M - L).
  Proof.
    set (x := IZR k * AL * zeta L / 4 + lambda * d). apply Rle_trans with (sqrt x * norm_met (horizon M - L)).
    2: { apply Rmult_le_compat_r, sqrt_le_1_alt; [apply norm_met_nonneg; lia |].
         assert (Hscale : 0 <= IZR k * AL) by nra.
         pose proof (Rmult_le_compat_l _ _ _ Hscale (Rmax_l (zeta L) (zeta (2 * L)))). unfold x. lra. }
    unfold norm_met. case_If.
    - fold (sqrt x / sqrt (IZR k + lambda)). rewrite <- sqrt_div_alt by lra.
      apply le_root, (Rmult_le_reg_r (IZR k + lambda)); [lra |]. replace (x / _ * _) with x by (field; lra).
      pose proof (first_error_is_covered Hsetting pi Hpi 0 L ltac:(lia)) as Hcovered. unfold rank_at in Hcovered.
      rewrite If_true in Hcovered by lia. unfold x. lra.
    - rewrite <- mean_at_times. apply mean_at_least; [assumption | assumption | lia |]. intros tau a Htau Ha.
      rewrite Rmult_comm, <- sqrt_mult_alt, Rmult_comm.
      + apply le_root, (feature_covers_first_error Hsetting pi Hpi (horizon M - L)); (assumption || lia).
      + apply (feature_norm_nonneg Hiteration M (belief M) 0 (horizon M - L)); try (easy || lia). apply Htau.
  Qed.

  Notation norms_met := (sum (between 1 (horizon M)) (fun h => norm_met (h - L))).

  Lemma separation_le : separation_at M N pi (horizon M) / 2 <= error_root * norms_met.
  Proof.
    assert (Hsteps : forall h, (1 <= h)%Z -> (h <= horizon M)%Z -> separation_at M N pi h / 2
      <= error_root * (sum (between 1 (h - 1)) (fun h => norm_met (h - L)) + norm_met (horizon M - L))).
    { refine (induction_up _ _ _ _).
      - intros _. rewrite sum_empty, Rplus_0_l by lia. exact first_error_le.
      - intros h Hh IH Hlast. rewrite Z.add_simpl_r, sum_last by lia. specialize (IH ltac:(lia)).
        pose proof (separation_by_true_gap Hsetting pi Hpi h ltac:(lia)). pose proof (mean_gap_le h ltac:(lia)). lra. }
    rewrite sum_last by lia. apply Hsteps; lia.
  Qed.

  Theorem optimism_costs :
    value N pi + bonus_value spanner M L pi_data k lambda N pi alpha (R' M) - value M pi
    <= factor__porl2_theorem_19_core spanner M L pi_data k lambda N * norms_met.
  Proof.
    pose proof (total_reward_nonneg Hsetting) as HR. set (distance := separation_at M N pi (horizon M)).
    assert (Hvalues : value N pi - value M pi <= R' M / 2 * distance).
    { eapply Rle_trans; [apply Rle_abs |]. rewrite Rabs_minus_sym. now apply (values_differ Hsetting). }
    assert (Hbonus : bonus_value spanner M L pi_data k lambda N pi alpha (R' M)
      <= sum (between 1 (horizon M - 1)) (fun h => bonus_root * norm_met (h - L) + R' M / 2 * distance)).
    { apply sum_le. intros h Hh%in_between. eapply Rle_trans.
      - apply (means_differ_by_separation M N pi Htrue Hlearned Hinterface Hpi h least_bonus (R' M)); [lia |].
        intros. apply (bonus_range Hsetting), (alpha_nonneg Hsetting).
      - apply Rplus_le_compat; [apply mean_bonus_le; lia |]. apply Rmult_le_compat_l; [lra |].
        apply separation_grows; auto. lia. }
    rewrite sum_plus, sum_times_l, sum_constant, count_between, Z.sub_add, minus_IZR in Hbonus by lia.
    assert (Hnorms : 0 <= sum (between 1 (horizon M - 1)) (fun h => norm_met (h - L)) <= norms_met).
    { split; [apply sum_nonneg; intros; apply norm_met_nonneg; ranges |]. rewrite (sum_last 1 (horizon M)) by lia.
      pose proof (norm_met_nonneg (horizon M - L) ltac:(lia)). lra. }
    pose proof separation_le as Hdistance. fold distance in Hdistance.
    assert (HH : 1 <= IZR (horizon M)) by (apply IZR_le; lia).
    unfold factor__porl2_theorem_19_core, rho, beta.
    assert (Hroots : 0 <= bonus_root /\ 0 <= error_root) by auto using sqrt_pos.
    revert Hvalues Hbonus Hnorms Hdistance Hroots HR HH. clearbody distance.
    generalize bonus_root, error_root, norms_met. clear. intros x y n ? ? Hnorms Hdistance [Hx Hy] HR HH.
    assert (Hscale : 0 <= R' M * IZR (horizon M)) by nra. assert (Hyn : 0 <= y * n) by (apply Rmult_le_pos; lra).
    pose proof (Rmult_le_compat_l _ _ _ Hscale Hdistance). pose proof (Rmult_le_compat_l _ _ _ Hx (proj2 Hnorms)).
    pose proof (Rmult_le_pos _ _ Hscale Hyn). pose proof (Rmult_le_pos _ _ HR Hyn).
    pose proof (Rmult_le_pos x n Hx ltac:(lra)). lra.
  Qed.
End Regret.
