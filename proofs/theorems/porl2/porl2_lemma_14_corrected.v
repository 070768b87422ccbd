(** PORL², Lemma 14, repaired: the traces of G_n M_{n-1}⁻¹ add up to at most twice the growth of ln det M. *)

From Pomcheck Require Import Potential SingularValues Sums.

(** The logarithm lies above its chord from 1 to 7/2, and ln(7/2) ≥ 512 ln(2048/2043) ≥ 5/4. *)
Lemma at_most_twice_ln x : 0 <= x <= 5 / 2 -> x <= 2 * ln (1 + x).
Proof.
  intros Hx. assert (Hend : 5 / 4 <= ln (1 + 5 / 2)).
  { assert (Hroot := ln_le_tangent (2048 / 2043) 1 ltac:(lra) Rlt_0_1). rewrite ln_1 in Hroot.
    apply Rle_trans with (ln (powerRZ (2048 / 2043) 512)); [rewrite ln_powerRZ; lra |].
    apply ln_le; [apply powerRZ_lt; lra |]. change ((2048 / 2043) ^ 512 <= 1 + 5 / 2). lra. }
  pose proof (chord_le_ln (5 / 2) (2 / 5 * x) ltac:(lra) ltac:(lra)) as H.
  replace (2 / 5 * x * (5 / 2)) with x in H by lra. nra.
Qed.

Theorem porl2_lemma_14_corrected_proved : porl2_lemma_14_corrected_statement.
Proof.
  intros d N lambda G (Hd & HN & Hlambda & HG & Hlargest & Hridge) _.
  pose (volume n := det (square d (regularised lambda G n))).
  (* The eigenvalues of G_n M_{n-1}⁻¹ lie between 0 and 1/λ₀. *)
  assert (Hstep : forall n, (0 <= n < N)%Z -> 0 < volume (n + 1)%Z /\
    trace (matrix_times (G (n + 1)%Z) (inverse (M d lambda G n))) <= 2 * (ln (volume (n + 1)%Z) - ln (volume n))).
  { intros n Hn. assert (Hnext : In (n + 1)%Z (between 1 N)) by ranges.
    destruct (HG _ Hnext) as ((_ & Erows & Ecolumns) & _). rewrite potential_matrix by lia.
    set (K := square d (regularised lambda G n)).
    assert (Hdefinite := regularised_definite d N lambda G Hlambda HG n ltac:(lia)).
    assert (Hregular : inverse_exists K) by now apply (positive_definite_regular K (below_distinct d)).
    destruct (relative_eigenvalues d (regularised lambda G n) (cell (G (n + 1)%Z)) (cell (inverse K)))
      as (mu & Hratio & Etrace & Hpositive & Edet).
    { apply (regularised_symmetric d N); [easy | lia]. }
    { now apply (increment_symmetric d N). }
    { exact Hdefinite. }
    { intros i j. apply (same_matrix_cell i j (times_inverse K Hregular)). }
    assert (Hmu : forall k, In k (below d) -> 0 <= mu k <= 5 / 2).
    { intros k (x & Hone & <-)%Hratio. split; [now apply (increment_nonneg d N) |].
      pose proof (form_le_largest_eigenvalue (G (n + 1)%Z) ltac:(congruence) x) as H. rewrite Erows in H.
      pose proof (regularised_form d N lambda G HG n x ltac:(lia)). pose proof (dot_nonneg (below d) x).
      pose proof (proj2 (Hlargest _ Hnext)). assert (dot (below d) x x <= 5 / 2) by nra. nra. }
    destruct (ln_product (below d) (fun k => 1 + mu k)) as [Hproduct Eln]; [intros k Hk%Hmu; lra |].
    unfold volume. rewrite regularised_next, Edet by lia. split; [now apply Rmult_lt_0_compat |].
    rewrite ln_mult, Eln, (trace_on _ (below d)) by easy. cbn [cell matrix_times]. rewrite Ecolumns, Etrace.
    pose proof (sum_le (below d) mu (fun k => 2 * ln (1 + mu k)) (fun k Hk => at_most_twice_ln _ (Hmu k Hk))) as H.
    rewrite sum_times_l in H. lra. }
  assert (Hsum : forall n, (0 <= n)%Z -> (n <= N)%Z -> traces d n lambda G <= 2 * (ln (volume n) - ln (volume 0%Z))).
  { refine (induction_up _ 0 _ _); [intros _; change (traces d 0 lambda G) with 0; lra |]. intros n Hn IH Hless.
    unfold traces in *. rewrite sum_last, Z.add_simpl_r by lia. specialize (IH ltac:(lia)).
    pose proof (Hstep n ltac:(lia)). lra. }
  assert (Efirst : volume 0%Z = powerRZ lambda d)
    by (unfold volume; rewrite regularised_first; apply det_scaled_unit; lia).
  destruct (Hstep (N - 1)%Z ltac:(lia)) as [Hlast _]. rewrite Z.sub_add in Hlast.
  unfold growth, Rdiv. rewrite potential_matrix, ln_mult, ln_Rinv, <- Efirst;
    auto using Rinv_0_lt_compat, powerRZ_lt; [apply Hsum |]; lia.
Qed.
