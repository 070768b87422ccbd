(** The matrix Σ = k E[φφᵀ] + λI of a data law, and the squared norm φᵀΣ⁻¹φ of a feature. *)

From Pomcheck Require Export Factors.
From Pomcheck Require Import Sums.

Lemma support_first {T} (p : vector T) : is_law p -> exists t rest, support p = t :: rest /\ In t (indices p).
Proof.
  intros (t & Ht & Hpositive)%law_has_an_outcome. unfold support. set (found := flat_map _ _).
  assert (Hfound : forall u, In u found <-> In u (indices p) /\ entry p u <> 0).
  { intros u. unfold found. rewrite in_flat_map. split.
    - intros (v & Hv & H). revert H. case_If; [easy | now intros [<- | []]].
    - intros [Hu H]. exists u. rewrite If_false by exact H. auto with datatypes. }
  destruct found as [| u rest]; [exfalso; apply (Hfound t); split; [exact Ht | lra] |].
  exists u, rest. split; [reflexivity | apply Hfound; now left].
Qed.

Lemma trace_on_diagonal {I} (K : matrix I I) : columns K = rows K -> trace K = sum (rows K) (fun i => cell K i i).
Proof. unfold trace. intros ->. induction (rows K) as [| i rest IH]; cbn [combine]; now rewrite ?sum_cons, ?IH. Qed.

Section Definitions.
  Variables (spanner : matrix Z Z -> matrix Z Z) (M : model) (pi_data : policy) (k : Z) (lambda : R).
  (** The data are drawn in [M], and the features are those of [P] with the filter [b]. *)
  Variables (P : model) (b : history -> vector Z) (nu : Z).

  Notation phi := (feature spanner P b).

  Definition ridge (h : Z) : matrix Z Z :=
    matrix_add
      (matrix_scale (IZR k) (mean_of_matrices (run M (data pi_data h nu) h) (fun tau =>
         mean_of_matrices (act (data pi_data h nu) tau) (fun a => outer (phi tau a) (phi tau a)))))
      (matrix_scale lambda (identity (rank_at spanner P h))).

  Definition feature_norm (tau : history) (a : Z) : R :=
    inner (row_times (phi tau a) (inverse (ridge (steps tau)))) (phi tau a).
End Definitions.

(** What is given in one iteration of the learner. *)
Record is_iteration spanner (M : model) (pi_data : policy) (k : Z) (lambda : R) : Prop := {
  iteration_spanner : is_spanner_rule spanner;
  iteration_pomdp : is_general_pomdp M;
  iteration_policy : is_policy M pi_data;
  iteration_count : 0 < IZR k;
  iteration_ridge : 0 < lambda }.

Lemma data_is_policy M pi_data h nu : is_policy M pi_data -> is_policy M (data pi_data h nu).
Proof. apply then_uniform_is_policy. Qed.

Section Ridge.
  Context {spanner M pi_data k lambda} (Hiteration : is_iteration spanner M pi_data k lambda).
  Variables (P : model) (b : history -> vector Z) (nu h : Z).
  Hypotheses (HP : is_general_pomdp P) (Hinterface : have_one_interface M P) (Hh : (1 <= h < horizon M)%Z).

  Notation phi := (feature spanner P b).
  Notation coordinates := (below (rank_at spanner P h)).
  Notation data_mean := (mean_at M (data pi_data h nu) h).
  Notation Sigma := (ridge spanner M pi_data k lambda P b nu h).
  Notation norm := (feature_norm spanner M pi_data k lambda P b nu).

  Let Hspanner := iteration_spanner _ _ _ _ _ Hiteration.
  Let HM := pomdp_is_consistent M (iteration_pomdp _ _ _ _ _ Hiteration).
  Let Hdata := data_is_policy M pi_data h nu (iteration_policy _ _ _ _ _ Hiteration).
  Let Hk := iteration_count _ _ _ _ _ Hiteration.
  Let Hlambda := iteration_ridge _ _ _ _ _ Hiteration.
  Let Hstep : (1 <= h < horizon P)%Z.
  Proof. destruct Hinterface as (_ & _ & <- & _). exact Hh. Qed.

  Lemma ridge_shape : Sigma = Matrix coordinates coordinates (cell Sigma).
  Proof.
    destruct (support_first _ (run_is_law M HM _ Hdata h ltac:(lia))) as (tau & others & Hrun & Htau).
    destruct (support_first _ (act_is_law M _ Hdata tau)) as (a & more & Hact & _).
    apply in_histories in Htau as [_ Hsteps]; [| lia]. rewrite <- omega_rows by assumption.
    unfold ridge, matrix_add. f_equal; cbn [rows columns matrix_scale mean_of_matrices]; rewrite Hrun, Hact;
      now rewrite <- Hsteps.
  Qed.

  Lemma ridge_cell : cell Sigma = fun i j =>
    IZR k * data_mean (fun tau a => entry (phi tau a) i * entry (phi tau a) j) + lambda * (If i = j then 1 else 0).
  Proof. reflexivity. Qed.

  Lemma ridge_form y : bilinear coordinates (cell Sigma) y y
    = IZR k * data_mean (fun tau a => dot coordinates (entry (phi tau a)) y ^ 2) + lambda * dot coordinates y y.
  Proof.
    rewrite ridge_cell, bilinear_combination, bilinear_unit by apply below_distinct. do 2 f_equal. unfold mean_at.
    rewrite bilinear_expectation. apply expectation_ext. intros tau _ _.
    apply (second_moment_form coordinates _ (fun a => entry (phi tau a))).
  Qed.

  Lemma ridge_at_least y : lambda * dot coordinates y y <= bilinear coordinates (cell Sigma) y y.
  Proof.
    rewrite ridge_form. assert (0 <= data_mean (fun tau a => dot coordinates (entry (phi tau a)) y ^ 2)); [| nra].
    apply mean_at_least; auto using pow2_ge_0. lia.
  Qed.

  Lemma ridge_is_regular : inverse_exists (Matrix coordinates coordinates (cell Sigma)).
  Proof.
    apply positive_definite_regular; [apply below_distinct | reflexivity |]. intros y Hy. apply squares_vanish.
    change (bilinear coordinates (cell Sigma) y y <= 0) in Hy. change (dot coordinates y y = 0).
    pose proof (ridge_at_least y). pose proof (dot_nonneg coordinates y). nra.
  Qed.

  Lemma ridge_dual_bounds x : 0 <= dual_form coordinates (cell Sigma) x
    /\ forall y,
       dot coordinates x y ^ 2 <= dual_form coordinates (cell Sigma) x * bilinear coordinates (cell Sigma) y y.
  Proof.
    apply dual_form_bounds; [split | apply full_column_rank_row_space, ridge_is_regular].
    - intros i j. rewrite ridge_cell. f_equal; f_equal; [| do 2 case_If; congruence].
      apply mean_at_equal; auto using Rmult_comm. lia.
    - intros y. pose proof (ridge_at_least y). pose proof (dot_nonneg coordinates y). nra.
  Qed.

  Lemma feature_norm_is_dual tau a : steps tau = h ->
    norm tau a = dual_form coordinates (cell Sigma) (entry (phi tau a)).
  Proof. intros Hsteps. unfold feature_norm. rewrite Hsteps, ridge_shape at 1. reflexivity. Qed.

  Lemma feature_norm_nonneg tau a : steps tau = h -> 0 <= norm tau a.
  Proof. intros Hsteps. rewrite feature_norm_is_dual by exact Hsteps. apply ridge_dual_bounds. Qed.

  (** The mean of a function of the next state is linear in the feature, so Cauchy and Schwarz bound it by its second
      moment on the data. *)
  Theorem feature_bound (G : Z -> R) bound tau a : (forall s, In s (below (states P)) -> - bound <= G s <= bound) ->
    steps tau = h -> is_action M a ->
    expectation (moved P b tau a) G ^ 2 <= norm tau a
      * (IZR k * data_mean (fun tau a => expectation (moved P b tau a) G ^ 2)
         + lambda * bound ^ 2 * IZR (rank_at spanner P h)).
  Proof.
    intros HG Hsteps Ha. pose proof (omega_is_bounded spanner P h Hspanner HP Hstep G bound HG) as Hy.
    cbv zeta in Hy. set (y := fun i => expectation _ G) in Hy.
    assert (Hlinear : forall tau a, steps tau = h -> is_action M a ->
      dot coordinates (entry (phi tau a)) y = expectation (moved P b tau a) G).
    { intros other c Hother Hc. unfold feature, moved. rewrite Hother. apply feature_is_linear; try assumption.
      unfold is_action. now rewrite <- (proj1 Hinterface). }
    rewrite <- Hlinear, feature_norm_is_dual by assumption.
    destruct (ridge_dual_bounds (entry (phi tau a))) as [Hnonneg Hbound]. eapply Rle_trans; [apply Hbound |].
    apply Rmult_le_compat_l; [exact Hnonneg |]. rewrite ridge_form. apply Rplus_le_compat; [right; f_equal | nra].
    apply mean_at_equal; [assumption | assumption | lia |]. intros other c (_ & Hother & _) Hc. now rewrite Hlinear.
  Qed.

  (** k E‖φ‖² = tr Σ⁻¹(Σ − λI). *)
  Theorem mean_feature_norm : IZR k * data_mean norm = IZR (rank_at spanner P h) - lambda * trace (inverse Sigma).
  Proof.
    pose proof (times_inverse _ ridge_is_regular) as Hinverse. rewrite ridge_shape.
    set (G := inverse _) in *.
    rewrite (mean_at_equal M _ h HM Hdata ltac:(lia) norm (fun tau a => sum coordinates (fun j =>
      sum coordinates (fun i => cell G i j * (entry (phi tau a) j * entry (phi tau a) i))))).
    2: { intros tau a (_ & Hsteps & _) _. rewrite feature_norm_is_dual by exact Hsteps. unfold dual_form.
         rewrite bilinear_cells. apply sum_ext. intros j _. apply sum_ext. intros i _. unfold G, inverse. ring. }
    rewrite trace_on_diagonal by reflexivity. change (rows G) with coordinates.
    rewrite <- (Rmult_1_r (IZR (rank_at _ _ _))), <- (sum_below_constant _ 1) by apply le_IZR, rank_at_nonneg.
    rewrite mean_at_sum, <- !sum_times_l, <- sum_minus. apply sum_ext. intros j Hj.
    pose proof (same_matrix_cell j j Hinverse Hj Hj) as Hone. cbn [cell columns matrix_times unit_matrix] in Hone.
    rewrite If_true in Hone by reflexivity. rewrite <- Hone at 1.
    rewrite <- (sum_unit_l coordinates (fun i => cell G i j) j (below_distinct _) Hj).
    rewrite mean_at_sum, <- !sum_times_l, <- sum_minus. apply sum_ext. intros i _.
    rewrite mean_at_times, ridge_cell. ring.
  Qed.

  Corollary mean_feature_norm_le : IZR k * data_mean norm <= IZR (rank_at spanner P h).
  Proof.
    rewrite mean_feature_norm, ridge_shape. set (G := inverse _). assert (0 <= trace G); [| nra].
    assert (Hdiagonal : forall j, In j coordinates -> 0 <= cell G j j).
    { intros j Hj. eapply Rle_trans; [apply (ridge_dual_bounds (fun i => If j = i then 1 else 0)) | right].
      unfold dual_form, bilinear. rewrite dot_comm. unfold dot. now rewrite !sum_unit_l by auto using below_distinct. }
    rewrite trace_on_diagonal by reflexivity. now apply sum_nonneg.
  Qed.
End Ridge.
