(** A range for the least norm of a left inverse, from the pseudo-inverse. For a square matrix it is exact. *)

From Pomcheck Require Export Elimination.
Import MatrixNotations.

Section LeftInverses.
  Context {I J : Type}.
  Variable K : matrix I J.

  Definition has_left_inverse_within (t : R) : Prop := 0 <= t /\ exists G : J -> I -> R,
    matrix_equal (Matrix (columns K) (rows K) G ** K) (unit_matrix (columns K))
    /\ every (rows K) (fun i => sum (columns K) (fun j => Rabs (G j i)) <= t).

  Definition length_of (x : J -> R) : R := sum (columns K) (fun j => Rabs (x j)).
  Definition length_after (x : J -> R) : R :=
    sum (rows K) (fun i => Rabs (sum (columns K) (fun j => cell K i j * x j))).

  Lemma shrinks_at_most t x : NoDup (columns K) -> has_left_inverse_within t -> length_of x <= t * length_after x.
  Proof.
    intros Hdistinct (_ & G & Hinverse & Hsums). unfold length_after. rewrite <- sum_times_l.
    set (y := fun i => sum (columns K) (fun j => cell K i j * x j)).
    apply Rle_trans with (sum (columns K) (fun j => sum (rows K) (fun i => Rabs (G j i) * Rabs (y i)))).
    - apply sum_le. intros j Hj. replace (x j) with (sum (rows K) (fun i => G j i * y i)).
      + eapply Rle_trans; [apply abs_sum |]. apply sum_le. intros. now rewrite Rabs_mult; right.
      + unfold y. rewrite <- sum_assoc, <- (sum_unit_l (columns K) x j) by easy. apply sum_ext. intros k Hk.
        f_equal. exact (Hinverse j Hj k Hk).
    - rewrite sum_swap. apply sum_le. intros i Hi. rewrite sum_times_r.
      apply Rmult_le_compat_r; [apply Rabs_pos | now apply Hsums].
  Qed.

  Definition shows_range (G : J -> I -> R) (low high : R) : Prop :=
    NoDup (columns K) /\ 0 <= high
    /\ matrix_equal (Matrix (columns K) (rows K) G ** K) (unit_matrix (columns K))
    /\ every (rows K) (fun i => length_of (fun j => G j i) <= high)
    /\ some (rows K) (fun i => let x j := G j i in 0 < length_after x /\ low * length_after x <= length_of x).

  Lemma shown_range G low high : shows_range G low high -> low <= left_inverse_norm K <= high.
  Proof.
    intros (Hdistinct & Hsign & Hinverse & Hsums & i & _ & Hpositive & Hlow).
    change (low <= - supremum (fun t => has_left_inverse_within (- t)) <= high).
    assert (Hhigh : has_left_inverse_within (- - high)) by (rewrite Ropp_involutive; split; [easy | now exists G]).
    assert (Hbound : forall t, has_left_inverse_within (- t) -> t <= - low).
    { intros t Ht. pose proof (shrinks_at_most _ (fun j => G j i) Hdistinct Ht). nra. }
    pose proof (le_supremum _ _ _ Hbound Hhigh).
    pose proof (supremum_le _ _ (ex_intro (fun t => has_left_inverse_within (- t)) _ Hhigh) Hbound). lra.
  Qed.
End LeftInverses.

Lemma left_inverse_norm_equation I J : @left_inverse_norm I J = fun K =>
  let G := cell (guessed_pinv K) in
  let low := maximum (rows K) (fun i => length_of K (fun j => G j i) / length_after K (fun j => G j i)) in
  let high := maximum (rows K) (fun i => length_of K (fun j => G j i)) in
  If shows_range K G low high then clamped low high (left_open (left_inverse_norm K))
    else left_open (left_inverse_norm K).
Proof.
  extensionality K. cbv zeta. generalize (cell (guessed_pinv K)). intros G.
  set (low := maximum _ (fun i => _ / _)). set (high := maximum _ _).
  destruct (classic (shows_range K G low high)); [rewrite If_true by easy | now rewrite If_false].
  symmetry. now apply clamped_id, (shown_range K G).
Qed.
