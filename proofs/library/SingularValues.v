(** The largest eigenvalue bounds the form, and the least singular value is the least stretch. *)

From Pomcheck Require Export Lengths.
From Pomcheck Require Import Sums.
Import MatrixNotations.

Lemma form_is_bounded {I} (range : list I) K : exists c, forall x, bilinear range K x x <= c * dot range x x.
Proof.
  exists (sum range (fun j => sum range (fun i => Rabs (K i j)))). intros x. rewrite bilinear_cells, <- sum_times_r.
  apply sum_le. intros j Hj. rewrite <- sum_times_r. apply sum_le. intros i Hi. eapply Rle_trans; [apply Rle_abs |].
  rewrite Rmult_comm, !Rabs_mult, <- length_squared. apply Rmult_le_compat_l; [apply Rabs_pos |].
  apply Rmult_le_compat; auto using Rabs_pos, entry_le_length.
Qed.

Lemma spanning_rows_exist {I} (range : list I) k : NoDup range -> (1 <= k <= count_of range)%Z ->
  exists B, rank (Matrix (below k) range B) = k.
Proof.
  intros Hdistinct Hk. destruct range as [| first rest]; [cbn in Hk; lia |]. set (range := first :: rest) in *.
  pose (place l := nth (Z.to_nat l) range first). unfold count_of in Hk.
  exists (fun l i => If i = place l then 1 else 0).
  rewrite independent_rows_full_rank; [apply count_below; lia | apply below_distinct |]. cbn [rows columns cell].
  intros c Hc l Hl. rewrite <- (Hc (place l)) by (apply nth_In; ranges).
  rewrite (sum_single _ _ l (below_distinct k) Hl); [rewrite If_true by easy; ring |].
  intros j Hj Hne. rewrite If_false; [ring |]. intros E. apply (proj1 (NoDup_nth range first) Hdistinct) in E; ranges.
Qed.

(** * Eigenvalues *)

Section Eigenvalues.
  Context {I : Type}.
  Variable K : matrix I I.
  Hypothesis Hsquare : columns K = rows K.

  Lemma at_least_on_a_space_iff k t : is_at_least_on_a_space K k t <->
    exists B, rank (Matrix (below k) (rows K) B) = k /\ forall c,
      let x := image_by (Matrix (below k) (rows K) B) c in t * dot (rows K) x x <= bilinear (rows K) (cell K) x x.
  Proof. unfold is_at_least_on_a_space, inner. cbn [indices row_times]. now rewrite Hsquare. Qed.

  Lemma le_eigenvalue k t : (1 <= k)%Z -> is_at_least_on_a_space K k t -> t <= eigenvalue K k.
  Proof.
    intros Hk. destruct (form_is_bounded (rows K) (cell K)) as [b Hb]. apply le_supremum with b.
    intros s (B & Hrank & H)%at_least_on_a_space_iff. specialize (H (fun _ => 1)). cbv zeta in H.
    set (x := image_by _ _) in H. specialize (Hb x). apply Rnot_lt_le. intros Hless. apply R1_neq_R0.
    apply (full_row_rank_independent (Matrix (below k) (rows K) B) (fun _ => 1)) with (i := 0%Z); cbn [rows columns].
    - rewrite count_below; lia.
    - apply (squares_vanish (rows K) x). change (dot (rows K) x x = 0). pose proof (dot_nonneg (rows K) x). nra.
    - ranges.
  Qed.

  Theorem form_le_largest_eigenvalue x : bilinear (rows K) (cell K) x x <= eigenvalue K 1 * dot (rows K) x x.
  Proof.
    destruct (dot_nonneg (rows K) x) as [Hpositive | Hzero].
    2: { destruct (form_is_bounded (rows K) (cell K)) as [b Hb]. specialize (Hb x). rewrite <- Hzero in *. lra. }
    pose (t := bilinear (rows K) (cell K) x x / dot (rows K) x x).
    assert (Et : bilinear (rows K) (cell K) x x = t * dot (rows K) x x) by (unfold t; field; lra).
    rewrite Et. apply Rmult_le_compat_r; [lra |]. apply le_eigenvalue, at_least_on_a_space_iff; [lia |].
    exists (fun _ => x). change (below 1) with [0%Z]. split.
    - apply (independent_rows_full_rank (Matrix [0%Z] _ _)); [apply (below_distinct 1) |]. cbn. intros c Hc l [<- | []].
      enough (c 0%Z * dot (rows K) x x = 0) by nra. unfold dot. rewrite <- sum_times_l. apply sum_zero.
      intros i Hi. rewrite <- (Rmult_0_l (x i)), <- (Hc i Hi). ring.
    - intros c y. assert (Ey : forall i, y i = c 0%Z * x i) by (intros; cbn; ring). clearbody y. right.
      transitivity (c 0%Z * c 0%Z * (t * dot (rows K) x x)).
      + unfold dot. rewrite <- !sum_times_l. apply sum_ext. intros i _. rewrite Ey. ring.
      + rewrite <- Et, !bilinear_cells, <- sum_times_l. apply sum_ext. intros j _. rewrite <- sum_times_l.
        apply sum_ext. intros i _. rewrite !Ey. ring.
  Qed.
End Eigenvalues.

(** * Singular values *)

Section SingularValues.
  Context {I J : Type}.
  Variable K : matrix I J.
  Let back := image_by (transpose K).

  Lemma singular_value_nonneg k : 0 <= singular_value K k.
  Proof. unfold singular_value. destruct (_ <=? _)%Z; [apply sqrt_pos | lra]. Qed.

  Lemma gram_form y : bilinear (columns K) (cell (transpose K ** K)) y y = dot (rows K) (back y) (back y).
  Proof.
    unfold back. rewrite <- image_adjoint. apply sum_ext. intros j _. f_equal. symmetry.
    now apply (image_of_image (transpose K) K).
  Qed.

  (** To bound the k-th singular value, bound each a with a‖y‖₂ ≤ ‖Ky‖₂ on a space of k dimensions. *)
  Lemma singular_value_le k p q : NoDup (columns K) -> (1 <= k)%Z -> 0 <= p -> 0 <= q ->
    (forall a B, 0 < a -> rank (Matrix (below k) (columns K) B) = k ->
       (forall c, let y := image_by (Matrix (below k) (columns K) B) c in
          a * length_of (columns K) y <= length_of (rows K) (back y)) -> a * p <= q) ->
    singular_value K k * p <= q.
  Proof.
    intros Hdistinct Hk [Hp | <-] Hq H; [| lra]. unfold singular_value.
    destruct (Z.leb_spec k (Z.min (count_of (rows K)) (count_of (columns K)))) as [Hsmall |]; [| lra].
    pose (b := q / p). assert (Hb : 0 <= b) by now apply Rle_mult_inv_pos.
    assert (Eq : q = b * p) by (unfold b; field; lra). rewrite Eq. apply Rmult_le_compat_r; [lra |].
    rewrite <- (sqrt_square b Hb). apply sqrt_le_1_alt, supremum_le.
    - destruct (spanning_rows_exist (columns K) k Hdistinct ltac:(lia)) as [B HB]. exists 0.
      apply at_least_on_a_space_iff; [easy |]. exists B. split; [exact HB |]. intros c y.
      change (rows (transpose K ** K)) with (columns K). rewrite Rmult_0_l, gram_form. apply dot_nonneg.
    - intros t (B & HB & Hspace)%at_least_on_a_space_iff; [| easy]. destruct (Rle_lt_dec t 0) as [| Ht]; [nra |].
      rewrite <- (sqrt_sqrt t) by lra. pose proof (sqrt_lt_R0 t Ht) as Hroot.
      enough (sqrt t <= b) by nra. apply Rmult_le_reg_r with p; [easy |]. rewrite <- Eq. apply (H _ B Hroot HB).
      intros c y. unfold length_of, norm2. rewrite <- sqrt_mult_alt by lra. apply sqrt_le_1_alt.
      eapply Rle_trans; [apply (Hspace c) | right; apply (gram_form y)].
  Qed.
End SingularValues.

Theorem least_singular_value_of_columns {I} (K : matrix I Z) d : (1 <= d)%Z -> columns K = below d ->
  stretches (transpose K) (singular_value K d).
Proof.
  intros Hd E y. apply singular_value_le; try apply length_nonneg; [rewrite E; apply below_distinct | easy |].
  intros a B _ HB H. destruct (full_column_rank_row_space (Matrix (below d) (columns K) B) y) as [c Hc].
  { rewrite HB. cbn [columns]. rewrite E, count_below; lia. }
  cbn [rows columns transpose]. rewrite (length_ext (columns K) y _ Hc). eapply Rle_trans; [apply (H c) |].
  right. apply length_ext. intros i _. apply sum_ext. intros j Hj. now rewrite (Hc j Hj).
Qed.

Section LeastOfRows.
  Context {J : Type}.
  Variables (K : matrix Z J) (d : Z).
  Let back := image_by (transpose K).
  Hypotheses (Hd : (1 <= d)%Z) (Erows : rows K = below d).

  (** K maps such a space onto all vectors. If x = Ky, then ‖x‖² = xK·y. *)
  Theorem least_singular_value_of_rows : NoDup (columns K) -> stretches K (singular_value K d).
  Proof.
    intros Hdistinct x. apply singular_value_le; try apply length_nonneg; try easy. intros a B Ha HB H.
    set (basis := Matrix (below d) (columns K) B) in *. cbv zeta in H. fold back in H.
    assert (Hrank : rank (basis ** transpose K) = count_of (below d)).
    { apply (independent_rows_full_rank (basis ** transpose K)); [apply below_distinct |]. intros c Hc.
      apply (full_row_rank_independent basis); [cbn [rows basis]; rewrite count_below; lia |].
      apply (length_vanishes (columns K) (image_by basis c)). specialize (H c).
      rewrite (length_zero (rows K)) in H; [nra |]. intros i Hi. unfold back. rewrite image_of_image by easy.
      now apply Hc. }
    rewrite <- Erows in Hrank. destruct (full_column_rank_row_space _ x Hrank) as [c Hc]. specialize (H c).
    set (y := image_by basis c) in *.
    assert (Ex : forall i, In i (rows K) -> back y i = x i).
    { intros i Hi. unfold back, y. rewrite image_of_image by easy. symmetry. now apply Hc. }
    rewrite (length_ext _ _ _ Ex) in H. pose proof (dot_le_lengths (columns K) (image_by K x) y) as Hdot.
    replace (dot _ _ y) with (dot (rows K) x x) in Hdot
      by (rewrite image_adjoint; apply sum_ext; intros i Hi; f_equal; symmetry; now apply Ex).
    rewrite <- length_squared in Hdot. pose proof (length_nonneg (columns K) (image_by K x)) as Himage.
    destruct (length_nonneg (rows K) x) as [Hx | <-]; [| lra]. apply (Rmult_le_reg_r _ _ _ Hx). nra.
  Qed.

  (** The space is that of the rows. If y = cK, then ‖y‖² = c·Ky. *)
  Theorem le_least_singular_value a : stretches K a -> a <= singular_value K d.
  Proof.
    intros H. destruct (Rle_lt_dec a 0) as [| Ha]; [pose proof (singular_value_nonneg K d); lra |].
    assert (Hcount : count_of (rows K) = d) by (rewrite Erows; apply count_below; lia).
    assert (Hrank : rank K = d).
    { rewrite <- Hcount. apply (stretches_full_rank K a); auto. rewrite Erows. apply below_distinct. }
    unfold singular_value. rewrite (proj2 (Z.leb_le _ _)) by (pose proof (rank_le_columns K); lia).
    rewrite <- (sqrt_square a) by lra. apply sqrt_le_1_alt, le_eigenvalue, at_least_on_a_space_iff; try easy.
    exists (cell K). change (rows (transpose K ** K)) with (columns K).
    replace (Matrix _ _ _) with K by (rewrite <- Erows; now destruct K). split; [easy |].
    intros c y. rewrite gram_form, <- !length_squared. fold back.
    pose proof (dot_le_lengths (rows K) c (back y)) as Hdot. unfold back at 1 in Hdot.
    rewrite <- image_adjoint, <- length_squared in Hdot. specialize (H c). fold y in H, Hdot.
    pose proof (length_nonneg (rows K) (back y)). destruct (length_nonneg (columns K) y) as [Hy | <-]; [| nra].
    assert (a * length_of (columns K) y <= length_of (rows K) (back y)) by (apply (Rmult_le_reg_r _ _ _ Hy); nra).
    assert (0 <= a * length_of (columns K) y) by nra. nra.
  Qed.
End LeastOfRows.
