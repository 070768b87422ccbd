(** Products of the projected operators of a regular PSR do not blow up, so errors in the operators only add up. *)

From Pomcheck Require Export Operators.
From Pomcheck Require Import Sums.

(** The 1-norm of a vector over the tests of step [h]. *)
Definition size_at (f : model) (h : Z) (x : Z -> R) : R := sum (below (test_count f h)) (fun u => Rabs (x u)).

Lemma size_at_nonneg f h x : 0 <= size_at f h x.
Proof. apply sum_nonneg. intros. apply Rabs_pos. Qed.

(** No column of any K⁺ has a 1-norm above [gamma], which is the papers' 1/α. *)
Definition is_regular (f : model) (gamma : R) : Prop :=
  forall h v, (0 <= h < horizon f)%Z -> In v (rows (core_matrix f h)) ->
    sum (columns (core_matrix f h)) (fun i => Rabs (cell (pinv (core_matrix f h)) i v)) <= gamma.

Lemma column_sums_bound {I J} (K : matrix I J) (x : J -> R) b :
  (forall j, In j (columns K) -> sum (rows K) (fun i => Rabs (cell K i j)) <= b) ->
  sum (rows K) (fun i => Rabs (sum (columns K) (fun j => cell K i j * x j)))
    <= b * sum (columns K) (fun j => Rabs (x j)).
Proof.
  intros Hb. eapply Rle_trans; [apply sum_le; intros i _; apply abs_sum |]. cbv beta.
  rewrite sum_swap, <- sum_times_l. apply sum_le. intros j Hj.
  rewrite (sum_ext _ _ _ (fun i _ => Rabs_mult _ _)), sum_times_r. apply Rmult_le_compat_r; auto using Rabs_pos.
Qed.

(** The largest sum that a policy can make of the norms of [n] operators, from step [h] on, applied to [x]. *)
Fixpoint blowup (f : model) (n : nat) (h : Z) (x : Z -> R) : R :=
  match n with
  | O => size_at f h x
  | S fewer => sum (below (observations f)) (fun o => maximum (below (actions f)) (fun a =>
      blowup f fewer (h + 1) (applied f h o a x)))
  end.

Lemma blowup_nonneg f n h x : 0 <= blowup f n h x.
Proof.
  revert h x. induction n as [| n IH]; intros h x; [apply size_at_nonneg |].
  apply sum_nonneg. intros o _. apply maximum_nonneg. auto.
Qed.

(** It is a seminorm. *)
Lemma blowup_combination {I} f (range : list I) (c : I -> R) n h x (y : I -> Z -> R) :
  (forall u, In u (below (test_count f h)) -> x u = sum range (fun i => c i * y i u)) ->
  blowup f n h x <= sum range (fun i => Rabs (c i) * blowup f n h (y i)).
Proof.
  revert h x y. induction n as [| n IH]; intros h x y E; cbn [blowup]; unfold size_at;
    rewrite <- (sum_ext range _ _ (fun i _ => sum_times_l _ _ _)), sum_swap; apply sum_le.
  - intros u Hu. rewrite (E u Hu), <- (sum_ext range _ _ (fun i _ => Rabs_mult _ _)). apply abs_sum.
  - intros o _. apply maximum_le_nonneg.
    { apply sum_nonneg. intros i _. apply Rmult_le_pos; auto using Rabs_pos, maximum_nonneg, blowup_nonneg. }
    intros a Ha. eapply Rle_trans; [apply (IH _ _ (fun i => applied f h o a (y i))) |].
    + intros u _. rewrite (applied_ext _ _ _ _ _ _ E). unfold applied. rewrite sum_product_comm, sum_assoc.
      apply sum_ext. intros i _. now rewrite sum_product_comm.
    + apply sum_le. intros i _. apply Rmult_le_compat_l; [apply Rabs_pos |].
      now apply (le_maximum _ (fun a => blowup f n (h + 1) (applied f h o a (y i)))).
Qed.

Lemma blowup_scale f c n h x y : (forall u, In u (below (test_count f h)) -> x u = c * y u) ->
  blowup f n h x <= Rabs c * blowup f n h y.
Proof.
  intros E. eapply Rle_trans; [apply (blowup_combination f [tt] (fun _ => c) n h x (fun _ => y)) | cbn; lra].
  intros u Hu. rewrite (E u Hu). cbn. lra.
Qed.

Lemma blowup_ext f n h x y : (forall u, In u (below (test_count f h)) -> x u = y u) -> blowup f n h x = blowup f n h y.
Proof.
  intros E. destruct n; [apply sum_ext; intros u Hu; now rewrite E |].
  apply sum_ext; intros o _. apply maximum_ext; intros a _. now rewrite (applied_ext _ _ _ _ _ _ E).
Qed.

Lemma blowup_plus f n h x y z : (forall u, x u = y u + z u) -> blowup f n h x <= blowup f n h y + blowup f n h z.
Proof.
  intros E. eapply Rle_trans.
  - apply (blowup_combination f [y; z] (fun _ => 1) n h x (fun w => w)). intros u _. rewrite E. cbn. lra.
  - cbn. rewrite Rabs_R1. lra.
Qed.

Section Stability.
  Variable f : model.
  Hypothesis Hf : is_psr f.
  Let U_A := IZR (action_sequences f).

  Lemma blowup_of_joint n tau : fits f tau -> (steps tau + Z.of_nat n <= horizon f)%Z ->
    blowup f n (steps tau) (joint_state f tau) <= U_A * chance_of_past f tau.
  Proof.
    revert tau. induction n as [| n IH]; intros tau Htau Hsteps; [apply sum_joint_state; auto; lia |].
    rewrite <- sum_seeing_chances, <- sum_times_l by (auto using psr_is_consistent; lia).
    apply sum_le. intros o Ho%in_observations. apply maximum_le.
    { apply (inhabited_by _ 0%Z). pose proof (psr_sizes f Hf). ranges. }
    intros a Ha%in_actions. rewrite (blowup_ext _ _ _ _ (joint_state f (extend (seeing tau o) a o))).
    - rewrite <- (steps_seeing tau o). apply (IH (extend (seeing tau o) a o)); cbn [fits steps].
      + auto using fits_seeing.
      + rewrite steps_seeing. lia.
    - intros u Hu. apply operator_on_joint; auto; lia.
  Qed.

  Lemma blowup_of_prediction n past x : fits f past -> (steps past + Z.of_nat n <= horizon f)%Z ->
    0 < chance_of_past f past -> (forall u, x u = / chance_of_past f past * joint_state f past u) ->
    blowup f n (steps past) x <= U_A.
  Proof.
    intros Hpast Hsteps Hpositive E. eapply Rle_trans; [apply (blowup_scale f _ n _ x _ (fun u _ => E u)) |].
    pose proof (blowup_of_joint n past Hpast Hsteps). pose proof (Rinv_0_lt_compat _ Hpositive).
    rewrite Rabs_pos_eq by lra. apply (Rmult_le_reg_l (chance_of_past f past)); [easy |].
    rewrite <- Rmult_assoc, Rinv_r; lra.
  Qed.

  Lemma start_is_nonzero : 0 < size_at f 1 (joint_state f (first_seen 0)).
  Proof.
    destruct (size_at_nonneg f 1 (joint_state f (first_seen 0))) as [| Hzero]; [easy |]. pose proof (psr_sizes f Hf).
    pose proof (sum_first_likelihoods f (psr_is_consistent f Hf)) as Htotal. rewrite sum_zero in Htotal; [lra |].
    intros o Ho%in_observations. etransitivity; [apply (test_weights_predict f Hf (first_seen 0) (first_seen o)) |];
      cbn [fits steps]; auto; try (unfold is_observation; lia).
    apply sum_zero. intros v Hv. apply Rmult_eq_0_compat_l, NNPP. intros Hnonzero%Rabs_no_R0.
    now apply Hnonzero, (terms_vanish _ _ (fun _ _ => Rabs_pos _) (eq_sym Hzero)).
  Qed.

  Lemma action_sequences_positive : 1 <= U_A.
  Proof.
    pose proof (psr_sizes f Hf). pose proof start_is_nonzero as Hpositive.
    assert (Hbound := blowup_of_joint 0 (first_seen 0)). cbn [blowup steps fits chance_of_past] in Hbound.
    specialize (Hbound ltac:(unfold is_observation; lia) ltac:(lia)).
    assert (Hless : 0 < U_A) by lra. apply lt_IZR in Hless. apply IZR_le. lia.
  Qed.

  Variable gamma : R.
  Hypothesis Hgamma : is_regular f gamma.

  (** K K⁺ x is a combination of predictive states, with weights of size at most γ ‖x‖₁. *)
  Lemma blowup_of_projection n h x y : (1 <= h)%Z -> (h + Z.of_nat n <= horizon f)%Z ->
    let K := core_matrix f (h - 1) in
    (forall u, In u (below (test_count f h)) ->
       y u = sum (columns K) (fun i => sum (rows K) (fun v => cell (pinv K) i v * x v) * cell K u i)) ->
    blowup f n h y <= U_A * gamma * size_at f h x.
  Proof.
    intros Hh Hn K E. eapply Rle_trans; [apply (blowup_combination f _ _ n h y _ E) |]. cbv beta.
    eapply Rle_trans; [apply sum_le; intros i Hi; apply (Rmult_le_compat_l _ _ U_A (Rabs_pos _)) |].
    - destruct (core_matrix_column f Hf h ltac:(lia) i Hi) as (past & Hpast & <- & Hpositive & Hcolumn).
      now apply blowup_of_prediction.
    - cbv beta. rewrite sum_times_r, Rmult_assoc, Rmult_comm. pose proof action_sequences_positive.
      apply Rmult_le_compat_l; [lra |]. unfold size_at. rewrite <- core_matrix_rows.
      apply (column_sums_bound (pinv K)). intros v. apply Hgamma. lia.
  Qed.

  Lemma stability_at_least_1 : 1 <= U_A * gamma.
  Proof.
    pose proof (psr_sizes f Hf). pose proof start_is_nonzero. set (x := joint_state f (first_seen 0)) in *.
    enough (size_at f 1 x <= U_A * gamma * size_at f 1 x) by nra.
    apply (blowup_of_projection 0); [lia.. |]. intros u Hu. rewrite sum_product_comm. symmetry.
    apply (pinv_on_column_space (core_matrix f 0) (Vector [] x)); [| exact Hu].
    apply joint_state_in_span; cbn; auto; unfold is_observation; lia.
  Qed.

  Lemma gamma_positive : 0 < gamma.
  Proof. pose proof stability_at_least_1. pose proof action_sequences_positive. nra. Qed.

  Theorem blowup_bound n h x : (1 <= h)%Z -> (h + Z.of_nat n <= horizon f)%Z ->
    blowup f n h x <= U_A * gamma * size_at f h x.
  Proof.
    intros Hh Hn. destruct n as [| n].
    { cbn [blowup]. pose proof stability_at_least_1. pose proof (size_at_nonneg f h x). nra. }
    eapply Rle_trans; [right | eapply (blowup_of_projection (S n) h x); [easy.. | intros u _; reflexivity]].
    (* The first operator reads only K K⁺ x. *)
    apply sum_ext; intros o _. apply maximum_ext; intros a _. f_equal. extensionality u. unfold applied.
    rewrite (sum_ext _ _ _
      (fun v Hv => f_equal (fun m => m * x v) (operator_is_projected f Hf h ltac:(lia) o a u v Hv))).
    unfold applied. rewrite core_matrix_rows, sum_assoc, sum_assoc. apply sum_ext. intros v _.
    now rewrite (sum_product_comm (columns _)).
  Qed.

  (** * Errors add up *)

  Variables (g : model) (pi : policy).
  Hypothesis Hpi : is_policy f pi.

  Definition product_gap (h : Z) : R :=
    sum (pasts f h) (fun past => weight pi past
      * size_at f (h + 1) (fun u => product_along f past u - product_along g past u)).

  Definition operator_gap (h : Z) : R :=
    sum (histories f h) (fun tau => sum (below (actions f)) (fun a => weight_with pi tau a * size_at f (h + 1) (fun u =>
      applied f h (last_seen tau) a (product_along g tau) u - applied g h (last_seen tau) a (product_along g tau) u))).

  Let later_gap (n : nat) (h : Z) : R :=
    sum (pasts f h) (fun past => weight pi past
      * blowup f n (h + 1) (fun u => product_along f past u - product_along g past u)).

  Let later_gap_step n h : (0 <= h)%Z -> (h + 2 + Z.of_nat n <= horizon f)%Z ->
    later_gap n (h + 1) <= later_gap (S n) h + U_A * gamma * operator_gap (h + 1).
  Proof.
    intros Hh Hn. pose proof (psr_sizes f Hf). unfold later_gap, operator_gap.
    rewrite (sum_pasts f), !(sum_seeing f), <- sum_times_l, <- sum_plus by lia.
    apply sum_le. intros past [Hpast Hsteps]%past_fits; [| easy]. cbn [blowup]. rewrite <- !sum_times_l, <- sum_plus.
    apply sum_le. intros o _. set (most := maximum _ _).
    rewrite <- (Rmult_1_l most), <- (sum_chances_to_take f pi Hpi (seeing past o)).
    rewrite <- sum_times_r, <- !sum_times_l, <- sum_plus. apply sum_le. intros a Ha.
    unfold weight_with. cbn [weight]. rewrite !product_along_extend, weight_seeing, steps_seeing, Hsteps.
    rewrite last_seen_seeing, !product_along_seeing. set (error := size_at _ _ _). set (whole := blowup _ _ _ _).
    enough (whole <= most + U_A * gamma * error).
    { pose proof (Rmult_le_pos _ _ (weight_nonneg f pi Hpi past Hpast)
        (chance_to_take_nonneg f pi Hpi (seeing past o) a (proj1 (in_actions f a) Ha))). nra. }
    eapply Rle_trans; [| apply Rplus_le_compat; [apply (le_maximum _ _ a Ha) | apply (blowup_bound n); lia]].
    apply blowup_plus. intros u. rewrite applied_minus. lra.
  Qed.

  Theorem errors_add_up h : (0 <= h < horizon f)%Z ->
    product_gap h <= U_A * gamma * (product_gap 0 + sum (between 1 h) operator_gap).
  Proof.
    intros [Hh Hhorizon]. pose proof (psr_sizes f Hf). change (product_gap h) with (later_gap 0 h).
    assert (Hroom : (h + Z.of_nat 0 < horizon f)%Z) by lia. clear Hhorizon. revert Hroom. generalize O.
    pattern h. revert h Hh. apply induction_up.
    - intros n Hn. unfold later_gap, product_gap. rewrite sum_empty, !(sum_pasts_first f) by lia. cbn [weight].
      rewrite !Rmult_1_l, Rplus_0_r. apply blowup_bound; lia.
    - intros h Hh IH n Hn. rewrite sum_last, Z.add_simpl_r by lia.
      specialize (IH (S n) ltac:(lia)). pose proof (later_gap_step n h Hh ltac:(lia)). lra.
  Qed.
End Stability.
