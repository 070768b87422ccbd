(** PORL², Lemma 15, repaired: the elliptical potential. *)

From Pomcheck Require Import Potential Sums.

Theorem porl2_lemma_15_corrected_proved : porl2_lemma_15_corrected_statement.
Proof.
  intros d N lambda G (Hd & HN & Hlambda & HG & _) (_ & _ & _ & Hargument).
  assert (Hd' : 1 <= IZR d) by now apply IZR_le.
  (* The [mu] are the eigenvalues of (G_1 + … + G_N)/λ₀. *)
  destruct (relative_eigenvalues d (regularised lambda G 0) (accumulated G N)
    (fun i j => / lambda * If i = j then 1 else 0)) as (mu & Hratio & Etrace & _ & Edet).
  { apply (regularised_symmetric d N); [easy | lia]. }
  { now apply (accumulated_symmetric d N). }
  { apply (regularised_definite d N); [easy .. | lia]. }
  { intros i j _ Hj. erewrite sum_ext by (intros; symmetry; apply Rmult_assoc).
    rewrite sum_unit_r, regularised_first by auto using below_distinct. field. lra. }
  assert (Hmu : forall k, In k (below d) -> 0 < 1 + mu k).
  { intros k (x & _ & <-)%Hratio. pose proof (accumulated_nonneg d N G HG N x ltac:(lia)). lra. }
  assert (Hsum : sum (below d) mu <= IZR N * B2 N G / lambda).
  { rewrite <- Etrace, (sum_ext _ _ (fun i => accumulated G N i i / lambda)).
    - rewrite sum_div. apply Rmult_le_compat_r; [left; now apply Rinv_0_lt_compat |]. unfold accumulated.
      replace (IZR N) with (IZR (count_of (between 1 N))) by (rewrite count_between; [f_equal |]; lia).
      rewrite sum_swap, <- sum_constant. apply sum_le. intros n Hn.
      rewrite <- trace_on by apply (HG n Hn). now apply (le_maximum _ (fun n => trace (G n))).
    - intros i Hi. erewrite sum_ext by (intros; symmetry; apply Rmult_assoc).
      now rewrite sum_unit_r by auto using below_distinct. }
  assert (Egrowth : growth d N lambda G = sum (below d) (fun k => ln (1 + mu k))).
  { rewrite regularised_first, det_scaled_unit in Edet by lia. unfold growth.
    rewrite potential_matrix, <- (proj2 (ln_product _ _ Hmu)) by lia. f_equal. unfold regularised. rewrite Edet.
    field. apply powerRZ_NOR. lra. }
  (* The geometric mean is at most the arithmetic mean. *)
  rewrite Egrowth. replace (IZR d) with (IZR (count_of (below d))) at 1 by (rewrite count_below; [easy | lia]).
  apply sum_ln_le; [exact Hargument | exact Hmu |]. rewrite sum_plus, sum_constant, count_below by lia.
  eapply Rle_trans; [apply Rplus_le_compat_l, Hsum |]. right. field. lra.
Qed.
