(** Quadratic forms, and the norm xᵀK⁺x that is dual to that of a semidefinite matrix K. *)

From Pomcheck Require Export Laws PseudoInverse.
From Pomcheck Require Import Sums.

Section Forms.
  Context {I : Type}.
  Variable range : list I.
  Implicit Types (K : I -> I -> R) (x y : I -> R).

  Definition dot x y : R := sum range (fun i => x i * y i).

  (** xᵀKy, and xᵀK⁺x. *)
  Definition bilinear K x y : R := dot (fun j => sum range (fun i => x i * K i j)) y.
  Definition dual_form K x : R := bilinear (cell (pinv (Matrix range range K))) x x.

  Definition is_semidefinite_form K : Prop := (forall i j, K i j = K j i) /\ forall x, 0 <= bilinear K x x.

  Lemma dot_comm x y : dot x y = dot y x.
  Proof. apply sum_product_comm. Qed.

  Lemma dot_nonneg x : 0 <= dot x x.
  Proof. apply sum_nonneg. intros. apply Rle_0_sqr. Qed.

  (** * The form of a sum of matrices *)

  Lemma bilinear_cells K x y : bilinear K x y = sum range (fun j => sum range (fun i => x i * y j * K i j)).
  Proof. apply sum_ext. intros j _. rewrite <- sum_times_r. apply sum_ext. intros. lra. Qed.

  Lemma bilinear_outer u x y : bilinear (fun i j => u i * u j) x y = dot u x * dot u y.
  Proof.
    rewrite bilinear_cells. unfold dot. rewrite <- sum_times_l. apply sum_ext. intros j _. rewrite <- sum_times_r.
    apply sum_ext. intros. lra.
  Qed.

  Lemma bilinear_combination a K b K' x y :
    bilinear (fun i j => a * K i j + b * K' i j) x y = a * bilinear K x y + b * bilinear K' x y.
  Proof.
    rewrite !bilinear_cells, <- !sum_times_l, <- sum_plus. apply sum_ext. intros j _.
    rewrite <- !sum_times_l, <- sum_plus. apply sum_ext. intros. lra.
  Qed.

  Lemma bilinear_expectation {T} (p : vector T) (K : T -> I -> I -> R) x y :
    bilinear (fun i j => expectation p (fun t => K t i j)) x y = expectation p (fun t => bilinear (K t) x y).
  Proof.
    rewrite (expectation_ext p _ _ (fun t _ _ => bilinear_cells (K t) x y)), bilinear_cells, expectation_sum.
    apply sum_ext. intros j _. rewrite expectation_sum. apply sum_ext. intros. now rewrite expectation_times_l.
  Qed.

  Lemma bilinear_unit x y : NoDup range -> bilinear (fun i j => If i = j then 1 else 0) x y = dot x y.
  Proof. intros Hdistinct. apply sum_ext. intros j Hj. now rewrite sum_unit_r. Qed.

  (** * The inequality of Cauchy and Schwarz *)

  Lemma discriminant a b c : (forall s t, 0 <= s * s * a - 2 * s * t * c + t * t * b) -> c * c <= a * b.
  Proof.
    intros H. pose proof (H 1 0). pose proof (H 0 1). pose proof (H c a). pose proof (H b c). pose proof (H 1 c).
    destruct (Rlt_dec 0 a); [nra |]. destruct (Rlt_dec 0 b); [nra |].
    replace a with 0 in * by lra. replace b with 0 in * by lra. lra.
  Qed.

  Lemma bilinear_cauchy_schwarz K x y : is_semidefinite_form K ->
    bilinear K x y * bilinear K x y <= bilinear K x x * bilinear K y y.
  Proof.
    intros [Hsymmetric Hnonneg]. apply discriminant. intros s t.
    assert (Hswap : bilinear K y x = bilinear K x y).
    { rewrite !bilinear_cells, sum_swap. apply sum_ext. intros j _. apply sum_ext. intros i _.
      rewrite (Hsymmetric i j). lra. }
    replace (2 * s * t * bilinear K x y) with (s * t * bilinear K x y + s * t * bilinear K y x) by (rewrite Hswap; lra).
    eapply Rle_trans; [apply (Hnonneg (fun i => s * x i - t * y i)) | right].
    rewrite !bilinear_cells, <- !sum_times_l, <- sum_plus, <- sum_minus, <- sum_plus. apply sum_ext. intros j _.
    rewrite <- !sum_times_l, <- sum_plus, <- sum_minus, <- sum_plus. apply sum_ext. intros. lra.
  Qed.

  (** * The dual form *)

  Lemma dual_form_attained K x : in_row_space (Matrix range range K) x ->
    exists c, dual_form K x = dot x c /\ forall j, In j range -> sum range (fun i => c i * K i j) = x j.
  Proof.
    intros Hx. exists (entry (row_times (Vector range x) (pinv (Matrix range range K)))). split; [apply dot_comm |].
    exact (pinv_on_row_space (Matrix range range K) (Vector range x) Hx).
  Qed.

  Lemma dual_form_is_form K x : in_row_space (Matrix range range K) x ->
    exists c, dual_form K x = bilinear K c c /\ forall y, dot x y = bilinear K c y.
  Proof.
    intros (c & Hdual & Hc)%dual_form_attained. exists c.
    assert (E : forall y, dot x y = bilinear K c y) by (intros y; apply sum_ext; intros j Hj; now rewrite Hc).
    now rewrite <- E.
  Qed.

  Theorem dual_form_bounds K x : is_semidefinite_form K -> in_row_space (Matrix range range K) x ->
    0 <= dual_form K x /\ forall y, dot x y ^ 2 <= dual_form K x * bilinear K y y.
  Proof.
    intros HK (c & -> & E)%dual_form_is_form. split; [apply HK |]. intros y. rewrite E.
    pose proof (bilinear_cauchy_schwarz K c y HK). lra.
  Qed.

  (** The dual form is the least such bound. *)
  Theorem dual_form_least K x b : 0 <= b -> (forall y, dot x y ^ 2 <= b * bilinear K y y) ->
    in_row_space (Matrix range range K) x /\ dual_form K x <= b.
  Proof.
    intros Hb Hbound. assert (Hx : in_row_space (Matrix range range K) x).
    { apply orthogonal_in_row_space. intros y Hy. specialize (Hbound y). unfold bilinear, dot at 2 in Hbound.
      rewrite sum_assoc, (sum_zero range (fun i => y i * _)) in Hbound.
      - change (dot x y = 0). nra.
      - intros i Hi. apply Rmult_eq_0_compat_l, (Hy i Hi). }
    split; [exact Hx |]. destruct (dual_form_is_form K x Hx) as (c & -> & E). specialize (Hbound c).
    rewrite E in Hbound. nra.
  Qed.

  (** * Second moments *)

  Definition second_moment {T} (p : vector T) (f : T -> I -> R) (i j : I) : R :=
    expectation p (fun t => f t i * f t j).

  Lemma second_moment_form {T} (p : vector T) f y :
    bilinear (second_moment p f) y y = expectation p (fun t => dot (f t) y ^ 2).
  Proof.
    unfold second_moment. rewrite bilinear_expectation. apply expectation_ext. intros. rewrite bilinear_outer. lra.
  Qed.

  Lemma second_moment_is_semidefinite {T} (p : vector T) f : is_law p -> is_semidefinite_form (second_moment p f).
  Proof.
    intros Hp. split; [intros i j; apply expectation_ext; intros; lra |]. intros y. rewrite second_moment_form.
    apply expectation_at_least; auto using pow2_ge_0.
  Qed.
End Forms.
