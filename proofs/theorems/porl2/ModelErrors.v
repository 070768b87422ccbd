(** The errors ζ and η of a learned model, where it and the true model satisfy Assumption 2, and what they say of the
    distance between their runs. *)

From Pomcheck Require Export DecodedStepBack SeparationSteps.
From Pomcheck Require Import Hellinger Sums.

(** The setting [decodable_pair]. *)
Record is_decodable_pair spanner (M : model) (L : Z) (pi_data : policy) (k : Z) (lambda : R) (N : model) : Prop := {
  decodable_iteration : is_iteration spanner M pi_data k lambda;
  decodable_models : is_pair M N;
  decodable_form : has_papers_form M;
  decodable_rewards : is_paid_like M N;
  decodable_plain : is_plain N;
  decodable_window : (1 <= L <= horizon M)%Z;
  true_predicts : (predictive_length M <= L)%Z;
  learned_predicts : (predictive_length N <= L)%Z }.

Lemma decodable_pair_of {spanner M L pi_data k lambda N} :
  porl2_lemma_18_corrected_hypotheses spanner M L pi_data k lambda N ->
  is_decodable_pair spanner M L pi_data k lambda N.
Proof.
  intros (Hspanner & HM & HL%in_between & Hdata & Hk & Hlambda & Htrue & HN & Hlearned).
  split; try tauto; [now apply iteration_of | now apply pair_of | apply (like_is_plain M); tauto].
Qed.

(** The law of the next observation, as the window alone gives it. *)
Definition decoded_law (L : Z) (P : model) (tau : history) (a : Z) : vector Z :=
  next_law P (steps tau) (decoder L P tau) a.

Definition decoded_gap (M : model) (L : Z) (N : model) (tau : history) (a : Z) : R :=
  norm1 (vector_subtract (decoded_law L M tau a) (decoded_law L N tau a)).

Section OneModel.
  Variables (P : model) (L : Z) (tau : history) (a : Z).
  Hypotheses (HP : is_general_pomdp P) (Hplain : is_plain P) (HL : (1 <= L)%Z).
  Hypotheses (Hfits : fits P tau) (Hsteps : (steps tau < horizon P)%Z) (Ha : is_action P a).

  Lemma decoded_law_is_law : is_law (decoded_law L P tau a).
  Proof.
    pose proof (steps_positive tau). destruct (decoder_gives_laws P HP L HL tau); [split; [exact Hfits | lia] |].
    now apply next_law_is_law.
  Qed.

  Lemma decoded_law_reads_window other : fits P other -> steps other = steps tau ->
    window_of L tau = window_of L other -> decoded_law L P tau a = decoded_law L P other a.
  Proof.
    intros Hother Hlength Hwindow. unfold decoded_law, next_law. rewrite Hlength. f_equal.
    apply decoder_reads_window; auto; (split; [assumption | lia]).
  Qed.

  Hypothesis Hpredictive : (predictive_length P <= L)%Z.

  Lemma decoded_law_is_believed : next_law P (steps tau) (belief_or P (decoder L P) tau) a = decoded_law L P tau a.
  Proof. apply row_times_ext. intros t Ht. now apply decoder_moves_alike. Qed.

  Lemma decoded_law_predicts : 0 < likelihood P tau -> predict P tau a = decoded_law L P tau a.
  Proof. intros Hpossible. rewrite <- decoded_law_is_believed. unfold belief_or. now rewrite If_true. Qed.
End OneModel.

Section Errors.
  Context {spanner M L pi_data k lambda N} (Hsetting : is_decodable_pair spanner M L pi_data k lambda N).

  Notation gap := (decoded_gap M L N).
  Notation zeta := (zeta M L pi_data N).
  Notation eta_max := (eta_max M L pi_data N).
  Notation AL := (powerRZ (IZR (actions M)) L).

  Let Hpair := decodable_models _ _ _ _ _ _ _ Hsetting.
  Let HM := true_pomdp M N Hpair.
  Let HN := learned_pomdp M N Hpair.
  Let Htrue := pomdp_is_consistent M HM.
  Let Hlearned := pomdp_is_consistent N HN.
  Let Hinterface := pair_interface M N Hpair.
  Let Hhorizon := pair_horizon Hpair.
  Let HL := decodable_window _ _ _ _ _ _ _ Hsetting.
  Let Hdata := iteration_policy _ _ _ _ _ (decodable_iteration _ _ _ _ _ _ _ Hsetting).

  (** Settles the hypotheses of a fact about either model. *)
  Ltac either_model := auto using (pair_fits Hpair), (pair_action Hpair); try apply Hsetting; try lia.

  Lemma gap_is_test h B : 0 <= B -> (h < horizon M)%Z -> is_window_test M L h B (fun tau a => B / 2 * gap tau a).
  Proof.
    intros HB Hh. split; [exact HB | |].
    - intros tau a Hfits Hsteps Ha. assert (0 <= gap tau a <= 2); [| nra]. split; [apply norm1_nonneg |].
      apply laws_within_2; [apply decoded_law_is_law; either_model .. |]. cbn. now rewrite (proj1 (proj2 Hinterface)).
    - intros tau other a Hfits Hother Hsteps Hlength Hwindow Ha. unfold decoded_gap.
      rewrite (decoded_law_reads_window M L tau a) with (other := other),
        (decoded_law_reads_window N L tau a) with (other := other); either_model.
  Qed.

  Lemma gap_of_possible h tau a : (h < horizon M)%Z -> can_occur M h tau -> 0 < likelihood N tau -> is_action M a ->
    norm1 (vector_subtract (next_seen M tau a) (next_seen N tau a)) = gap tau a.
  Proof.
    intros Hh (Hfits & Hsteps & Hpossible) Hlearned_possible Ha.
    rewrite <- !predict_next_seen, !(decoded_law_predicts _ L); either_model.
  Qed.

  (** * What ζ and η bound *)

  Lemma mean_square_gap h nu B : (1 <= h < horizon M)%Z ->
    mean_at M (data pi_data h nu) h (fun tau a => (B / 2 * gap tau a) ^ 2) <= B ^ 2 / 4 * zeta nu.
  Proof.
    intros Hh. eapply Rle_trans; [right | apply Rmult_le_compat_l, (le_maximum _ _ h); [nra | ranges]].
    unfold one_step_error__porl2_lemma_13_corrected. rewrite If_false by lia. etransitivity; [| apply mean_at_times].
    apply mean_at_equal; [exact Htrue | now apply data_is_policy | lia |]. intros tau a (Hfits & Hsteps & Hpossible) Ha.
    replace (predict_N__porl2_lemma_13_corrected L N tau a) with (decoded_law L N tau a)
      by (symmetry; apply decoded_law_is_believed; either_model).
    rewrite (decoded_law_predicts M L) by either_model. unfold decoded_gap. lra.
  Qed.

  Lemma first_separation pi nu : separation_at M N pi 1 ^ 2 <= zeta nu.
  Proof.
    eapply Rle_trans; [right | apply (le_maximum _ _ 0%Z); ranges]. unfold one_step_error__porl2_lemma_13_corrected.
    rewrite If_true by reflexivity. f_equal. unfold separation_at, norm1. cbn [indices entry vector_subtract].
    rewrite sum_histories_first, first_law_indices. apply sum_ext. intros o Ho%in_observations.
    rewrite !first_law_entry; auto; [apply Rmult_1_l | now apply (pair_fits Hpair (first_seen o))].
  Qed.

  Lemma zeta_nonneg nu : 0 <= zeta nu.
  Proof. eapply Rle_trans; [apply pow2_ge_0 | apply (first_separation pi_data)]. Qed.

  Lemma eta_max_nonneg : 0 <= eta_max.
  Proof. eapply Rle_trans; [| apply (le_maximum _ _ (horizon M)); ranges]. cbv beta. rewrite If_false by lia. lra. Qed.

  Lemma le_eta_max h : (1 <= h < horizon M)%Z -> window_error M L pi_data N (belief_or N (decoder L N)) h <= eta_max.
  Proof.
    intros Hh. eapply Rle_trans; [| apply (le_maximum _ _ h); ranges]. cbv beta. rewrite If_true by lia. apply Rle_refl.
  Qed.

  (** * The distance between the runs *)

  Variable pi : policy.
  Hypothesis Hpi : is_policy M pi.

  Lemma separation_by_true_gap h : (1 <= h < horizon M)%Z ->
    separation_at M N pi (h + 1) <= separation_at M N pi h + mean_at M pi h gap.
  Proof.
    intros Hh. apply separation_next; auto; [intros; apply norm1_nonneg |]. intros tau a Htau Hpossible Ha. right.
    now apply (gap_of_possible h).
  Qed.

  Lemma separation_by_learned_gap h : (1 <= h < horizon M)%Z ->
    separation_at M N pi (h + 1) <= separation_at M N pi h + mean_at N pi h gap.
  Proof.
    intros Hh. pose proof (pair_swapped M N Hpair) as Hback. rewrite !(separation_symmetric M N) by exact Hinterface.
    apply separation_next; auto using (pair_policy Hpair); [apply Hback | lia | intros; apply norm1_nonneg |].
    intros tau a (Hfits%(pair_fits Hback) & Hsteps & Hlearned_possible) Hpossible Ha%(pair_action Hback). right.
    rewrite norm1_symmetric by (cbn; now rewrite (proj1 (proj2 Hinterface))). now apply (gap_of_possible h).
  Qed.

  (** η bounds the error in the first window, and ζ that in the observation after it. *)
  Lemma separation_after_a_window h : (1 <= h <= L)%Z -> (h < horizon M)%Z ->
    (separation_at M N pi (h + 1) / 2) ^ 2 <= AL * (zeta (2 * L) / 2 + eta_max).
  Proof.
    intros Hh HH. pose proof (powers_grow M L L HM ltac:(lia)) as [Hpower _].
    assert (Hwindow : separation_at M N pi h ^ 2 <= 2 * (AL * eta_max)).
    { rewrite separation_is_norm1 by (assumption || lia). eapply Rle_trans.
      - destruct (both_runs_are_laws M N pi Htrue Hlearned Hinterface Hpi h) as (Hone & Hother & Hindices); [lia |].
        apply (squared_distance_le _ _ (fun z => triangular (likelihood M z) (likelihood N z)) Hone Hother Hindices).
        intros z Hz. destruct (both_nonneg M N h Htrue Hlearned Hinterface ltac:(lia) z Hz) as [Hp Hq].
        destruct (triangular_spec _ _ Hp Hq) as [Hterm E]. split; [exact Hterm |].
        apply in_histories in Hz as [Hz _]; [| lia]. cbn [entry run]. unfold chance.
        rewrite <- Rmult_plus_distr_r, <- Rmult_assoc, E, <- Rmult_minus_distr_r, Rpow_mult_distr.
        apply Rmult_le_compat_l; [apply pow2_ge_0 |].
        pose proof (weight_nonneg M pi Hpi z Hz). pose proof (weight_le_1 M pi Hpi z Hz). nra.
      - change (sum _ _) with (discrimination_at M N h).
        pose proof (discrimination_at_nonneg M N h Htrue Hlearned Hinterface ltac:(lia)).
        pose proof (early_window_error_le Hpair L pi_data (belief_or N (decoder L N)) h Hh ltac:(lia)).
        pose proof (le_eta_max h ltac:(lia)). pose proof (IZR_le _ _ (has_an_action M Htrue)). nra. }
    assert (Hnext : mean_at M pi h gap ^ 2 <= AL * zeta (2 * L)).
    { eapply Rle_trans; [apply mean_at_square; auto; lia |].
      eapply Rle_trans; [apply mean_at_le_all_actions; auto using pow2_ge_0; lia |].
      eapply Rle_trans; [apply (all_actions_le_data M pi_data h (2 * L) L); auto using pow2_ge_0; lia |].
      apply Rmult_le_compat_l; [lra |]. eapply Rle_trans; [| eapply Rle_trans; [apply (mean_square_gap h (2 * L) 2) |]];
        [| lia | lra].
      apply mean_at_le; [exact Htrue | now apply data_is_policy | lia | intros; lra]. }
    pose proof (separation_by_true_gap h ltac:(lia)) as Hstep.
    destruct (separation_range M N pi Htrue Hlearned Hinterface Hpi (h + 1)) as [Hnonneg _]; [lia |].
    pose proof (pow_incr _ _ 2 (conj Hnonneg Hstep)).
    pose proof (pow2_ge_0 (separation_at M N pi h - mean_at M pi h gap)). lra.
  Qed.

  Theorem early_separation :
    (separation_at M N pi (Z.min (L + 1) (horizon M)) / 2) ^ 2 <= AL * (zeta (2 * L) / 2 + eta_max).
  Proof.
    destruct (Z.eq_dec (horizon M) 1) as [Hone | Hmore].
    - replace (Z.min _ _) with 1%Z by lia. pose proof (first_separation pi (2 * L)). pose proof (zeta_nonneg (2 * L)).
      pose proof eta_max_nonneg. pose proof (powers_grow M L L HM ltac:(lia)). nra.
    - rewrite <- (Z.sub_add 1 (Z.min _ _)). apply separation_after_a_window; lia.
  Qed.

  (** * The first observation *)

  Notation d := (d__porl2_lemma_13_corrected spanner M N).

  Lemma true_rank_le h : (h < horizon M)%Z -> IZR (rank_at spanner M h) <= d.
  Proof. intros Hh. eapply Rle_trans; [apply rank_at_le_largest; lia | apply Rmax_l]. Qed.

  Lemma first_error_is_covered j nu : (j < horizon M)%Z ->
    (separation_at M N pi 1 / 2) ^ 2 * (IZR k + lambda * IZR (rank_at spanner M j))
    <= IZR k * AL * zeta nu / 4 + lambda * d.
  Proof.
    intros Hj. pose proof (decodable_iteration _ _ _ _ _ _ _ Hsetting) as [_ _ _ Hk Hlambda].
    pose proof (separation_range M N pi Htrue Hlearned Hinterface Hpi 1 ltac:(lia)).
    pose proof (first_separation pi nu). pose proof (zeta_nonneg nu). pose proof (powers_grow M L L HM ltac:(lia)).
    pose proof (true_rank_le j Hj) as Hd. pose proof (rank_at_nonneg spanner M j) as Hnonneg.
    assert (Hzeta : (separation_at M N pi 1 / 2) ^ 2 <= AL * zeta nu / 4) by nra.
    assert (Hone : (separation_at M N pi 1 / 2) ^ 2 <= 1) by nra.
    pose proof (Rmult_le_compat _ _ _ _ (pow2_ge_0 _) Hnonneg Hone Hd) as Hrank.
    apply (Rmult_le_compat_l (IZR k)) in Hzeta; [| lra]. apply (Rmult_le_compat_l lambda) in Hrank; lra.
  Qed.

  (** The feature predicts a law, whose total is 1. So ‖φ‖² ≥ 1/(k + λd). *)
  Theorem feature_covers_first_error j nu tau a : (1 <= j < horizon M)%Z -> can_occur M j tau -> is_action M a ->
    (separation_at M N pi 1 / 2) ^ 2
    <= (IZR k * AL * zeta nu / 4 + lambda * d) * feature_norm spanner M pi_data k lambda M (belief M) 0 tau a.
  Proof.
    intros Hj Htau Ha. pose proof (decodable_iteration _ _ _ _ _ _ _ Hsetting) as Hiteration.
    assert (Hself : have_one_interface M M) by easy. pose proof (proj1 (proj2 Htau)) as Hsteps.
    assert (Htotal : forall tau a, can_occur M j tau -> is_action M a ->
      expectation (moved M (belief M) tau a) (fun _ => 1) ^ 2 = 1).
    { intros other c Hother Hc. pose proof (proj1 (proj2 Hother)). rewrite expectation_constant; [lra |].
      apply moved_is_state_law, (belief_is_state_law M HM j); (assumption || lia). }
    pose proof (feature_bound Hiteration M (belief M) 0 j HM Hself Hj (fun _ => 1) 1 tau a ltac:(intros; lra) Hsteps Ha)
      as Hbound.
    rewrite Htotal, (mean_at_equal M _ j) with (g := fun _ _ => 1), mean_at_constant in Hbound;
      auto using data_is_policy; try lia.
    pose proof (feature_norm_nonneg Hiteration M (belief M) 0 j HM Hself Hj tau a Hsteps) as Hnorm.
    pose proof (Rmult_le_compat_l _ _ _ Hnorm (first_error_is_covered j nu (proj2 Hj))).
    pose proof (Rmult_le_compat_l _ _ _ (pow2_ge_0 (separation_at M N pi 1 / 2)) Hbound). lra.
  Qed.
End Errors.
