(** The pseudo-inverse of Moore and Penrose exists and is unique. Inverses. *)

From Pomcheck Require Export Rank.
Import MatrixNotations.

Lemma is_pseudo_inverse_iff {I J} (K : matrix I J) G : is_pseudo_inverse K G <->
  K ** G ** K === K /\ G ** K ** G === G /\ K ** G === transpose (K ** G) /\ G ** K === transpose (G ** K).
Proof. unfold is_pseudo_inverse. rewrite !is_symmetric_iff. unfold same_matrix at 3 4, same_shape. cbn. tauto. Qed.

(** * Existence *)

(** The normal equations KᵀKG = Kᵀ have a solution, and KG is then the projection on the column space. *)
Lemma least_squares_inverse {I J} (K : matrix I J) : exists G,
  rows G = columns K /\ columns G = rows K /\ K ** G ** K === K /\ K ** G === transpose (K ** G).
Proof.
  destruct (spans_rows_factor (transpose K ** K) K eq_refl (gram_spans_rows K)) as [C H].
  set (X := Matrix _ _ C) in H. rewrite matrix_times_assoc in H. exists (transpose X).
  assert (Hsquare : K ** transpose X === X ** transpose K ** K ** transpose X) by now rewrite H.
  assert (Hsymmetric : K ** transpose X === transpose (K ** transpose X)).
  { rewrite Hsquare. now rewrite !transpose_times, !transpose_involutive, !matrix_times_assoc. }
  do 2 (split; [easy |]). split; [| easy]. now rewrite Hsymmetric, transpose_times, transpose_involutive.
Qed.

Theorem pinv_spec {I J} (K : matrix I J) : is_pseudo_inverse K (pinv K).
Proof.
  apply (chosen_spec _ (fun G => is_pseudo_inverse K (Matrix (columns K) (rows K) G))).
  destruct (least_squares_inverse K) as (X & Xrows & Xcolumns & KXK & KX).
  destruct (least_squares_inverse (transpose K)) as (Z & Yrows & Ycolumns & KYK & YK).
  apply transpose_proper in KYK, YK. rewrite !transpose_times, transpose_involutive in KYK by shapes.
  rewrite (transpose_times (transpose K) Z), transpose_involutive in YK by shapes. rewrite matrix_times_assoc in KYK.
  set (Y := transpose Z) in *. exists (cell (Y ** K ** X)).
  replace (Matrix _ _ _) with (Y ** K ** X) by (unfold matrix_times at 1; f_equal; easy).
  assert (KG : K ** (Y ** K ** X) === K ** X) by now rewrite !matrix_times_assoc, KYK.
  assert (GK : Y ** K ** X ** K === Y ** K).
  { transitivity (Y ** (K ** X ** K)); [now rewrite !matrix_times_assoc | now apply same_right_factor]. }
  apply is_pseudo_inverse_iff. split; [now rewrite KG |]. split; [| now rewrite KG, GK].
  rewrite GK, <- (matrix_times_assoc Y K), (same_right_factor KG), matrix_times_assoc by easy. reflexivity.
Qed.

Section Properties.
  Context {I J : Type}.
  Variable K : matrix I J.

  Let Hconditions := proj1 (is_pseudo_inverse_iff K (pinv K)) (pinv_spec K).

  Lemma pinv_inner : K ** pinv K ** K === K.
  Proof. now destruct Hconditions as (? & ? & ? & ?). Qed.

  Lemma pinv_outer : pinv K ** K ** pinv K === pinv K.
  Proof. now destruct Hconditions as (? & ? & ? & ?). Qed.

  Lemma times_pinv_symmetric : K ** pinv K === transpose (K ** pinv K).
  Proof. now destruct Hconditions as (? & ? & ? & ?). Qed.

  Lemma pinv_times_symmetric : pinv K ** K === transpose (pinv K ** K).
  Proof. now destruct Hconditions as (? & ? & ? & ?). Qed.
End Properties.

(** * Uniqueness *)

Lemma pseudo_inverse_transpose {I J} (K : matrix I J) G : rows G = columns K -> columns G = rows K ->
  is_pseudo_inverse K G -> is_pseudo_inverse (transpose K) (transpose G).
Proof.
  intros Hrows Hcolumns (KGK & GKG & KG & GK)%is_pseudo_inverse_iff. apply is_pseudo_inverse_iff.
  rewrite <- !transpose_times, !matrix_times_assoc by shapes. now split; [| split; [| split]]; apply transpose_proper.
Qed.

Lemma projection_unique {I J} (K : matrix I J) G G' : rows G = columns K -> columns G = rows K ->
  columns G' = rows K -> is_pseudo_inverse K G -> is_pseudo_inverse K G' -> K ** G === K ** G'.
Proof.
  intros Hrows E E' (KGK & _ & KG & _)%is_pseudo_inverse_iff (KGK' & _ & KG' & _)%is_pseudo_inverse_iff.
  transitivity (transpose (K ** G' ** (K ** G))); [now rewrite matrix_times_assoc, KGK' |].
  rewrite transpose_times, <- KG, <- (same_right_factor KG') by easy. now rewrite matrix_times_assoc, KGK.
Qed.

Theorem pinv_unique {I J} (K : matrix I J) G :
  rows G = columns K -> columns G = rows K -> is_pseudo_inverse K G -> G === pinv K.
Proof.
  intros Hrows Hcolumns HG. pose proof (pinv_spec K) as Hpinv.
  assert (KG : K ** G === K ** pinv K) by now apply projection_unique.
  assert (GK : transpose (transpose K ** transpose G) === transpose (transpose K ** transpose (pinv K))).
  { apply transpose_proper, projection_unique; auto using pseudo_inverse_transpose. }
  rewrite !transpose_times, !transpose_involutive in GK by easy. apply is_pseudo_inverse_iff in HG as (_ & GKG & _).
  rewrite <- GKG, GK, <- matrix_times_assoc, (same_right_factor KG), matrix_times_assoc by easy. apply pinv_outer.
Qed.

Lemma pinv_transpose {I J} (K : matrix I J) : transpose (pinv K) === pinv (transpose K).
Proof. apply pinv_unique; auto using pseudo_inverse_transpose, pinv_spec. Qed.

#[export] Instance pinv_proper I J : Proper (same_matrix ==> same_matrix) (@pinv I J).
Proof.
  intros K L H. pose proof H as [[Er Ec] _]. apply pinv_unique; auto. apply is_pseudo_inverse_iff. symmetry in H.
  assert (GL : pinv K ** L === pinv K ** K) by (apply same_right_factor; easy).
  assert (LG : L ** pinv K === K ** pinv K) by now rewrite H.
  rewrite GL, LG, (same_right_factor H), H by easy.
  auto using pinv_inner, pinv_outer, times_pinv_symmetric, pinv_times_symmetric.
Qed.

(** * What the pseudo-inverse inverts *)

Section Inverting.
  Context {I J : Type}.
  Variable K : matrix I J.

  (** x K⁺ K = x in the row space. *)
  Lemma pinv_on_row_space (x : vector J) : in_row_space K (entry x) ->
    forall j, In j (columns K) -> entry (row_times (row_times x (pinv K)) K) j = entry x j.
  Proof.
    intros [c Hc] j Hj. rewrite (row_times_ext x (row_times (Vector (rows K) c) K)), !row_times_assoc, Hc by easy.
    rewrite matrix_times_assoc. now apply (row_times_proper _ _ (Vector (rows K) c) _ eq_refl _ _ (pinv_inner K)).
  Qed.

  (** K K⁺ y = y in the column space. *)
  Lemma pinv_on_column_space (y : vector I) : in_column_space K (entry y) ->
    forall i, In i (rows K) -> entry (times_column K (times_column (pinv K) y)) i = entry y i.
  Proof.
    intros [c Hc] i Hi. pose (x := Vector (columns K) c).
    assert (Hy : forall i, In i (rows K) -> entry y i = entry (times_column K x) i).
    { intros k Hk. rewrite Hc by easy. apply sum_product_comm. }
    rewrite (times_column_ext (pinv K) y _ Hy), !times_column_assoc, Hy by easy.
    now apply (times_column_proper _ _ _ _ (pinv_inner K) x _ eq_refl).
  Qed.

  Lemma pinv_on_rows {T} (B : matrix T J) : columns B = columns K -> spans_rows K B -> B ** pinv K ** K === B.
  Proof.
    intros E H. apply same_matrix_intro; auto. intros t j Ht Hj. cbn [cell columns matrix_times]. rewrite E.
    now apply (pinv_on_row_space (row B t) (H t Ht)).
  Qed.

  Lemma pinv_on_columns {T} (B : matrix I T) : rows B = rows K -> spans_columns K B -> K ** pinv K ** B === B.
  Proof.
    intros E H. rewrite <- matrix_times_assoc. apply same_matrix_intro; auto. intros i t Hi Ht.
    now apply (pinv_on_column_space (row (transpose B) t) (H t Ht)).
  Qed.

  Theorem pinv_left_inverse : rank K = count_of (columns K) -> pinv K ** K === unit_matrix (columns K).
  Proof.
    intros Hfull. rewrite <- (pinv_on_rows (unit_matrix (columns K))); [| easy |].
    - now rewrite (unit_times (pinv K)) by now apply full_column_rank_distinct.
    - intros j _. now apply full_column_rank_row_space.
  Qed.
End Inverting.

Theorem pinv_right_inverse {I J} (K : matrix I J) : rank K = count_of (rows K) -> K ** pinv K === unit_matrix (rows K).
Proof.
  intros Hfull. rewrite times_pinv_symmetric, transpose_times, pinv_transpose by easy.
  apply pinv_left_inverse. now rewrite rank_transpose.
Qed.

Lemma rank_pinv {I J} (K : matrix I J) : rank (pinv K) = rank K.
Proof.
  apply Z.le_antisymm; [rewrite <- pinv_outer at 1 | rewrite <- (pinv_inner K) at 1];
    (eapply Z.le_trans; [apply rank_times_l | now apply rank_times_r]).
Qed.

(** * Regular matrices *)

Section Regular.
  Context {I J : Type}.
  Variable K : matrix I J.
  Hypothesis Hregular : inverse_exists K.

  Lemma regular_column_rank : rank K = count_of (columns K).
  Proof. destruct Hregular as [Hsquare ->]. unfold count_of. now rewrite Hsquare. Qed.

  Lemma inverse_times : inverse K ** K === unit_matrix (columns K).
  Proof. apply pinv_left_inverse, regular_column_rank. Qed.

  Lemma times_inverse : K ** inverse K === unit_matrix (rows K).
  Proof. apply pinv_right_inverse, Hregular. Qed.
End Regular.

Theorem positive_definite_regular {I} (K : matrix I I) : NoDup (rows K) -> columns K = rows K ->
  (forall x, inner (row_times (Vector (rows K) x) K) (Vector (rows K) x) <= 0 -> forall i, In i (rows K) -> x i = 0) ->
  inverse_exists K.
Proof.
  intros Hdistinct E Hdefinite. split; [unfold is_square_matrix; now rewrite E |].
  apply (independent_rows_full_rank K Hdistinct). intros x Hx. apply Hdefinite, Req_le, sum_zero. intros j Hj.
  apply Rmult_eq_0_compat_r, (Hx j Hj).
Qed.
