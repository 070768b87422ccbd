(** A matrix I + E, where E has a norm of at most t from ℓ₁ to ℓ₁. *)

From Pomcheck Require Export PseudoInverse.

Section NearIdentity.
  Context {I : Type}.
  Variables (K : matrix I I) (t : R).
  Hypotheses (Hdistinct : NoDup (rows K)) (Hsquare : columns K = rows K).
  Hypothesis Hnear : forall j, In j (rows K) -> sum (rows K) (fun i => Rabs (cell K i j - If i = j then 1 else 0)) <= t.

  Lemma near_identity_keeps_norm (x : I -> R) :
    (1 - t) * sum (rows K) (fun j => Rabs (x j))
    <= sum (rows K) (fun i => Rabs (sum (rows K) (fun j => cell K i j * x j))).
  Proof.
    pose (E i j := cell K i j - If i = j then 1 else 0).
    assert (Herror : sum (rows K) (fun i => sum (rows K) (fun j => Rabs (E i j * x j)))
      <= t * sum (rows K) (fun j => Rabs (x j))).
    { rewrite sum_swap, <- sum_times_l. apply sum_le. intros j Hj. erewrite sum_ext by (intros; apply Rabs_mult).
      rewrite sum_times_r. apply Rmult_le_compat_r; [apply Rabs_pos | now apply Hnear]. }
    enough (sum (rows K) (fun i => Rabs (x i)) <= sum (rows K) (fun i =>
      Rabs (sum (rows K) (fun j => cell K i j * x j)) + sum (rows K) (fun j => Rabs (E i j * x j)))) as H
      by (rewrite sum_plus in H; lra).
    apply sum_le. intros i Hi. pose proof (abs_sum (rows K) (fun j => E i j * x j)) as H. cbv beta in H.
    erewrite (sum_ext _ (fun j => E i j * x j)) in H by (intros; apply Rmult_minus_distr_r).
    rewrite sum_minus, sum_unit_l in H by easy. revert H. split_Rabs; lra.
  Qed.

  Theorem near_identity_regular : t < 1 -> inverse_exists K.
  Proof.
    intros Ht. split; [unfold is_square_matrix; now rewrite Hsquare |]. rewrite <- Hsquare.
    apply independent_columns_full_rank; [now rewrite Hsquare |]. unfold in_kernel. rewrite Hsquare. intros x Hx j Hj.
    pose proof (near_identity_keeps_norm x) as H.
    rewrite (sum_zero _ (fun i => Rabs (sum _ _))) in H by (intros i Hi; rewrite Hx by easy; apply Rabs_R0).
    assert (Rabs (x j) <= sum (rows K) (fun j => Rabs (x j))).
    { apply (term_le_sum _ (fun j => Rabs (x j))); auto using Rabs_pos. }
    assert (Habs : Rabs (x j) <= 0) by nra. revert Habs. split_Rabs; lra.
  Qed.
End NearIdentity.
