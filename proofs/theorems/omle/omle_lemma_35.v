(** OMLE, Lemma 35: α/√S ≤ γ ≤ 4√O α, for the least singular value α and the observability γ. *)

From Pomcheck Require Import Statements SingularValues Sums.

Section Kernel.
  Variable K : matrix Z Z.
  Hypotheses (Hdistinct : NoDup (rows K)) (Hlaws : has_laws_as_rows K).
  Notation size x := (norm1 (Vector (rows K) x)).
  Notation seen x := (norm1 (Vector (columns K) (image_by K x))).

  Definition separates_laws (gamma : R) : Prop :=
    forall p q, is_law (Vector (rows K) p) -> is_law (Vector (rows K) q) ->
    gamma * size (fun s => p s - q s) <= seen (fun s => p s - q s).

  (** A vector that sums to 0 is a multiple of the difference between its two parts, each normalised. *)
  Lemma separates_balanced gamma x : separates_laws gamma -> sum (rows K) x = 0 -> gamma * size x <= seen x.
  Proof.
    intros H Htotal. destruct (norm1_nonneg (Vector (rows K) x)) as [Hsize | <-];
      [| rewrite Rmult_0_r; apply norm1_nonneg].
    pose (half sign s := (Rabs (x s) + sign * x s) / size x).
    assert (Hhalf : forall sign, sign = 1 \/ sign = -1 -> is_law (Vector (rows K) (half sign))).
    { intros sign Hsign. split; unfold total, half; cbn [indices entry].
      - intros s _. apply Rle_mult_inv_pos; [destruct Hsign as [-> | ->]; split_Rabs; lra | easy].
      - rewrite sum_div, sum_plus, sum_times_l, Htotal. change (sum _ _) with (size x). field. lra. }
    specialize (H (half 1) (half (-1)) ltac:(auto) ltac:(auto)). pose (c := 2 / size x).
    replace (fun s => half 1 s - half (-1) s) with (fun s => c * x s) in H
      by (extensionality s; unfold half, c; field; lra).
    rewrite (norm1_ext (Vector (columns K) _) (vector_scale c (Vector (columns K) (image_by K x)))) in H;
      [| easy | intros o _; cbn -[sum]; unfold image_by; rewrite <- sum_times_l; apply sum_ext; intros; ring].
    rewrite (norm1_scale c (Vector (rows K) x) : size (fun s => c * x s) = _), norm1_scale in H.
    assert (Hc : 0 < c) by (apply Rdiv_lt_0_compat; lra). rewrite Rabs_pos_eq in H by lra. nra.
  Qed.

  (** Any vector becomes balanced when its total is taken from one entry, and K keeps that total. *)
  Lemma separates_all gamma x first : In first (rows K) -> 0 <= gamma <= 1 -> separates_laws gamma ->
    gamma * size x <= 3 * seen x.
  Proof.
    intros Hfirst Hgamma H. pose (mass := sum (rows K) x). pose (extra s := mass * If s = first then 1 else 0).
    assert (Hmass : Rabs mass <= seen x).
    { rewrite <- (total_row_times (Vector (rows K) x) K Hlaws eq_refl : _ = mass). apply abs_sum. }
    assert (Eextra : size extra = Rabs mass).
    { rewrite <- (sum_unit_r (rows K) (fun _ => Rabs mass) first) by easy. apply sum_ext. intros s _. cbn. unfold extra.
      case_If; now rewrite ?Rmult_1_r, ?Rmult_0_r, ?Rabs_R0. }
    assert (Hbalanced : gamma * size (fun s => x s - extra s) <= seen (fun s => x s - extra s)).
    { apply (separates_balanced _ _ H). rewrite sum_minus. unfold extra.
      rewrite (sum_unit_r _ (fun _ => mass)) by easy. now apply Rminus_diag_eq. }
    assert (Hsize : size x <= size (fun s => x s - extra s) + size extra).
    { unfold norm1. cbn [indices entry]. rewrite <- sum_plus. apply sum_le. intros s _. split_Rabs; lra. }
    assert (Hseen : seen (fun s => x s - extra s) <= seen x + size extra).
    { change (norm1 (row_times (vector_subtract (Vector (rows K) x) (Vector (rows K) extra)) K) <= seen x + size extra).
      rewrite row_times_subtract. eapply Rle_trans; [now apply norm1_subtract |].
      now apply Rplus_le_compat_l, kernel_contracts. }
    pose proof (Rabs_pos mass). nra.
  Qed.
End Kernel.

Theorem omle_lemma_35_proved : omle_lemma_35_statement.
Proof.
  intros S O K (HS & HO & _ & (_ & Erows & Ecolumns) & Hlaws).
  assert (Hdistinct : NoDup (rows K)) by (rewrite Erows; apply below_distinct).
  assert (Hfirst : In 0%Z (rows K)) by (rewrite Erows; ranges).
  assert (Hroots : 1 <= sqrt (IZR S) /\ 1 <= sqrt (IZR O))
    by (rewrite <- sqrt_1; split; now apply sqrt_le_1_alt, IZR_le).
  pose proof (singular_value_nonneg K S) as Halpha. split; intros _.
  - change (singular_value K S / sqrt (IZR S) <= observability K). set (gamma := _ / _).
    assert (Egamma : singular_value K S = gamma * sqrt (IZR S)) by (unfold gamma; field; lra).
    assert (H : stretches K (singular_value K S)).
    { apply least_singular_value_of_rows; [easy .. |]. rewrite Ecolumns. apply below_distinct. }
    apply le_supremum with 1; [easy |]. split.
    + pose proof (stretch_le_row K _ 0%Z Hdistinct Hfirst H) as Hrow. rewrite norm1_law in Hrow by auto. nra.
    + intros p q _ _. pose (x s := p s - q s).
      change (gamma * norm1 (Vector (rows K) x) <= norm1 (Vector (columns K) (image_by K x))).
      eapply Rle_trans; [| apply length_le_norm1]. eapply Rle_trans; [| apply H]. rewrite Egamma, Rmult_assoc.
      apply Rmult_le_compat_l; [nra |]. rewrite <- (count_below S), <- Erows by lia. apply norm1_le_length.
  - change (observability K <= 4 * sqrt (IZR O) * singular_value K S). apply supremum_le.
    { exists 0. split; [lra |]. intros p q _ _. cbv zeta. rewrite Rmult_0_l. apply norm1_nonneg. }
    intros gamma [Hone H]. destruct (Rle_lt_dec gamma 0) as [| Hgamma]; [nra |].
    pose (a := gamma / (4 * sqrt (IZR O))). assert (Ea : gamma = 4 * sqrt (IZR O) * a) by (unfold a; field; lra).
    rewrite Ea. apply Rmult_le_compat_l; [lra |]. apply le_least_singular_value; [easy .. |]. intros x.
    pose proof (separates_all K Hdistinct Hlaws gamma x 0%Z Hfirst ltac:(lra) H) as Hall.
    pose proof (norm1_le_length (columns K) (image_by K x)) as Hseen.
    replace (count_of (columns K)) with O in Hseen by (rewrite Ecolumns, count_below; lia).
    pose proof (Rmult_le_compat_l gamma _ _ ltac:(lra) (length_le_norm1 (rows K) x)) as Hsize.
    pose proof (norm1_nonneg (Vector (columns K) (image_by K x))).
    apply Rmult_le_reg_l with (4 * sqrt (IZR O)); [lra |]. rewrite <- Rmult_assoc, <- Ea. lra.
Qed.
