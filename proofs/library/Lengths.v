(** Euclidean lengths, and how far a matrix stretches them. *)

From Pomcheck Require Export Forms.
From Pomcheck Require Import Sums.

Section Lengths.
  Context {I : Type}.
  Variable range : list I.
  Implicit Types x y : I -> R.

  Definition length_of x : R := norm2 (Vector range x).

  Lemma length_nonneg x : 0 <= length_of x.
  Proof. apply sqrt_pos. Qed.

  Lemma length_squared x : length_of x * length_of x = dot range x x.
  Proof. apply sqrt_sqrt, dot_nonneg. Qed.

  Lemma length_mono x y : (forall i, In i range -> Rabs (x i) <= Rabs (y i)) -> length_of x <= length_of y.
  Proof. intros H. apply sqrt_le_1_alt, sum_le. intros i Hi. now apply Rsqr_le_abs_1, H. Qed.

  Lemma length_ext x y : (forall i, In i range -> x i = y i) -> length_of x = length_of y.
  Proof. intros H. apply Rle_antisym; apply length_mono; intros i Hi; rewrite (H i Hi); lra. Qed.

  Lemma length_zero x : (forall i, In i range -> x i = 0) -> length_of x = 0.
  Proof. intros H. rewrite <- sqrt_0. apply (f_equal sqrt), sum_zero. intros i Hi. cbn. rewrite H by easy. ring. Qed.

  Lemma entry_le_length x i : In i range -> Rabs (x i) <= length_of x.
  Proof.
    intros Hi. rewrite <- sqrt_Rsqr_abs. apply sqrt_le_1_alt, (term_le_sum range (fun i => Rsqr (x i))), Hi.
    auto using Rle_0_sqr.
  Qed.

  Lemma length_vanishes x : length_of x <= 0 -> forall i, In i range -> x i = 0.
  Proof. intros H i Hi. pose proof (entry_le_length x i Hi) as Hentry. revert Hentry. split_Rabs; lra. Qed.

  Lemma dot_le_lengths x y : dot range x y <= length_of x * length_of y.
  Proof.
    apply Rsqr_incr_0_var; [| apply Rmult_le_pos; apply length_nonneg]. rewrite Rsqr_mult. unfold Rsqr at 2 3.
    pose proof (cauchy_schwarz_weighted range (fun _ => 1) x y ltac:(intros; lra)) as H. cbv beta in H.
    now rewrite !sum_times_l, !Rmult_1_l, <- !(length_squared _ : _ = sum _ _) in H.
  Qed.

  Lemma dot_le_norm1 x y : dot range x y <= norm1 (Vector range x) * length_of y.
  Proof.
    eapply Rle_trans; [apply Rle_abs |]. rewrite Rmult_comm. apply (holder (Vector range x)), entry_le_length.
  Qed.

  Lemma length_le_norm1 x : length_of x <= norm1 (Vector range x).
  Proof.
    pose proof (dot_le_norm1 x x) as H. rewrite <- length_squared in H. pose proof (norm1_nonneg (Vector range x)). nra.
  Qed.

  Lemma norm1_le_length x : norm1 (Vector range x) <= sqrt (IZR (count_of range)) * length_of x.
  Proof.
    apply Rle_trans with (dot range (fun _ => 1) (fun i => Rabs (x i))); [apply sum_le; intros; cbn; lra |].
    eapply Rle_trans; [apply dot_le_lengths |]. apply Rmult_le_compat; try apply length_nonneg.
    - apply sqrt_le_1_alt. unfold inner. cbn [indices entry]. rewrite sum_constant. lra.
    - apply length_mono. intros i _. now rewrite Rabs_Rabsolu; right.
  Qed.
End Lengths.

(** xK. *)
Definition image_by {I J} (K : matrix I J) (x : I -> R) (j : J) : R := sum (rows K) (fun i => x i * cell K i j).

Lemma image_adjoint {I J} (K : matrix I J) x y :
  dot (columns K) (image_by K x) y = dot (rows K) x (image_by (transpose K) y).
Proof. unfold dot, image_by. rewrite sum_assoc. apply sum_ext. intros i _. f_equal. apply sum_product_comm. Qed.

Lemma image_of_image {I J T} (A : matrix I J) (B : matrix J T) x t : columns A = rows B ->
  image_by B (image_by A x) t = image_by (matrix_times A B) x t.
Proof. intros E. exact (f_equal (fun v => entry v t) (row_times_assoc (Vector (rows A) x) A B E)). Qed.

(** a‖x‖₂ ≤ ‖xK‖₂ for every x. *)
Definition stretches {I J} (K : matrix I J) (a : R) : Prop :=
  forall x, a * length_of (rows K) x <= length_of (columns K) (image_by K x).

Lemma stretches_less {I J} (K : matrix I J) a b : a <= b -> stretches K b -> stretches K a.
Proof. intros Hab H x. eapply Rle_trans; [| apply H]. apply Rmult_le_compat_r; [apply length_nonneg | easy]. Qed.

Lemma stretches_full_rank {I J} (K : matrix I J) a : NoDup (rows K) -> 0 < a -> stretches K a ->
  rank K = count_of (rows K).
Proof.
  intros Hdistinct Ha H. apply (independent_rows_full_rank K Hdistinct). intros c Hc. apply length_vanishes.
  specialize (H c). rewrite (length_zero (columns K)) in H by exact Hc. nra.
Qed.

Lemma stretch_le_row {I J} (K : matrix I J) a i : NoDup (rows K) -> In i (rows K) -> stretches K a ->
  a <= norm1 (row K i).
Proof.
  intros Hdistinct Hi H. pose (e k := If i = k then 1 else 0).
  assert (Hone : 1 <= length_of (rows K) e).
  { eapply Rle_trans; [| apply entry_le_length, Hi]. unfold e. rewrite If_true, Rabs_R1 by easy. lra. }
  specialize (H e). rewrite (length_ext (columns K) _ (cell K i)) in H
    by (intros j _; now apply (sum_unit_l _ (fun k => cell K k j))).
  pose proof (length_le_norm1 (columns K) (cell K i)). pose proof (norm1_nonneg (row K i)). unfold row in *. nra.
Qed.

(** xK⁺K is the orthogonal projection of x, and so is no longer than x. *)
Lemma projection_le_norm1 {I J} (K : matrix I J) x :
  length_of (columns K) (image_by K (image_by (pinv K) x)) <= norm1 (Vector (columns K) x).
Proof.
  pose (P := matrix_times (pinv K) K). set (z := image_by K _).
  assert (E : dot (columns K) z z = dot (columns K) x z).
  { transitivity (dot (columns P) (image_by P x) z).
    { apply sum_ext. intros j _. f_equal. now apply image_of_image. }
    rewrite image_adjoint. apply sum_ext. intros j Hj. f_equal.
    transitivity (image_by P z j).
    - apply sum_ext. intros k Hk. f_equal. symmetry. now apply (same_matrix_cell k j (pinv_times_symmetric K)).
    - unfold P. rewrite <- image_of_image by easy. apply (pinv_on_row_space K (Vector (columns K) z)); [| easy].
      now exists (image_by (pinv K) x). }
  pose proof (dot_le_norm1 (columns K) x z) as H. rewrite <- E, <- length_squared in H.
  pose proof (norm1_nonneg (Vector (columns K) x)). nra.
Qed.

Theorem pinv_of_stretching {I J} (K : matrix I J) a x : 0 < a -> stretches K a ->
  norm1 (Vector (rows K) (image_by (pinv K) x)) <= sqrt (IZR (count_of (rows K))) / a * norm1 (Vector (columns K) x).
Proof.
  intros Ha H. eapply Rle_trans; [apply norm1_le_length |]. unfold Rdiv. rewrite Rmult_assoc.
  apply Rmult_le_compat_l; [apply sqrt_pos |]. apply Rmult_le_reg_l with a; [easy |].
  rewrite <- Rmult_assoc, Rinv_r, Rmult_1_l by lra. eapply Rle_trans; [apply H | apply projection_le_norm1].
Qed.
