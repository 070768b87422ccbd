(** The rank of a matrix. *)

From Pomcheck Require Export RowSpace.
Import MatrixNotations.

(** * The definition *)

Lemma sum_by_place {T} (t : T) (range : list T) (f : T -> R) :
  sum range f = sum (below (count_of range)) (fun k => f (nth (Z.to_nat k) range t)).
Proof.
  unfold below, between, count_of. replace (Z.to_nat (_ - 0 + 1)) with (length range) by lia. rewrite sum_map.
  rewrite (sum_ext (seq _ _) _ (fun k => f (nth k range t))) by (intros; do 2 f_equal; lia).
  induction range as [| s range IH]; [easy |]. cbn [length seq]. now rewrite <- seq_shift, !sum_cons, sum_map, IH.
Qed.

Section Definition_of_rank.
  Context {I J : Type}.
  Implicit Type K : matrix I J.

  Lemma factors_through_range {T} K (range : list T) (u : I -> T -> R) (v : T -> J -> R) :
    (forall i j, In i (rows K) -> In j (columns K) -> cell K i j = sum range (fun t => u i t * v t j)) ->
    factors_through K (count_of range).
  Proof.
    intros H. split; [unfold count_of; lia |]. destruct range as [| t rest] eqn:E.
    - exists (fun _ _ => 0), (fun _ _ => 0). intros i Hi j Hj. now apply H.
    - rewrite <- E in *. exists (fun i k => u i (nth (Z.to_nat k) range t)), (fun k => v (nth (Z.to_nat k) range t)).
      intros i Hi j Hj. now rewrite H, (sum_by_place t).
  Qed.

  Lemma rank_spec K : factors_through K (rank K) /\ forall r, factors_through K r -> (rank K <= r)%Z.
  Proof.
    apply (least_spec _ 0 (count_of (rows K))); [now intros r [H _] |].
    destruct (choice_on (fun _ => 0) _ _ (row_in_row_space K)) as [u Hu]. apply (factors_through_range K _ u (cell K)).
    auto.
  Qed.

  Lemma rank_nonneg K : (0 <= rank K)%Z.
  Proof. apply rank_spec. Qed.

  Lemma rank_factors K : exists (u : I -> Z -> R) (v : Z -> J -> R),
    forall i j, In i (rows K) -> In j (columns K) -> cell K i j = sum (below (rank K)) (fun k => u i k * v k j).
  Proof. destruct (rank_spec K) as [(_ & u & v & H) _]. exists u, v. intros i j Hi Hj. now apply H. Qed.

  Theorem rank_le {T} K (range : list T) (u : I -> T -> R) (v : T -> J -> R) :
    (forall i j, In i (rows K) -> In j (columns K) -> cell K i j = sum range (fun t => u i t * v t j)) ->
    (rank K <= count_of range)%Z.
  Proof. intros H. apply rank_spec. revert H. apply factors_through_range. Qed.

  Lemma rank_le_below K r (u : I -> Z -> R) (v : Z -> J -> R) : (0 <= r)%Z ->
    (forall i j, In i (rows K) -> In j (columns K) -> cell K i j = sum (below r) (fun k => u i k * v k j)) ->
    (rank K <= r)%Z.
  Proof. intros Hr H. rewrite <- (count_below r Hr). revert H. apply rank_le. Qed.
End Definition_of_rank.

(** * Upper bounds *)

Lemma rank_transpose {I J} (K : matrix I J) : rank (transpose K) = rank K.
Proof.
  assert (Hle : forall I J (K : matrix I J), (rank (transpose K) <= rank K)%Z).
  { clear. intros I J K. destruct (rank_factors K) as (u & v & H).
    apply (rank_le_below _ _ (fun j k => v k j) (fun k i => u i k)); [apply rank_nonneg |]. intros j i Hj Hi.
    rewrite sum_product_comm. now apply H. }
  apply Z.le_antisymm; [apply Hle |]. rewrite <- (transpose_involutive K) at 1. apply Hle.
Qed.

Theorem rank_spanned_rows {I T J} (A : matrix I J) (B : matrix T J) :
  incl (columns B) (columns A) -> spans_rows A B -> (rank B <= rank A)%Z.
Proof.
  intros Hcolumns Hspans. apply (choice_on (fun _ => 0)) in Hspans as [c Hc]. destruct (rank_factors A) as (u & v & H).
  apply (rank_le_below _ _ (fun t k => sum (rows A) (fun i => c t i * u i k)) v); [apply rank_nonneg |].
  intros t j Ht Hj.
  rewrite Hc, sum_assoc by auto. apply sum_ext. intros i Hi. rewrite H; auto.
Qed.

Theorem rank_spanned_columns {I J T} (A : matrix I J) (B : matrix I T) :
  incl (rows B) (rows A) -> spans_columns A B -> (rank B <= rank A)%Z.
Proof. rewrite <- (rank_transpose A), <- (rank_transpose B). apply (rank_spanned_rows (transpose A) (transpose B)). Qed.

Lemma rank_le_rows {I J} (K : matrix I J) : (rank K <= count_of (rows K))%Z.
Proof.
  destruct (choice_on (fun _ => 0) _ _ (row_in_row_space K)) as [u Hu]. apply (rank_le K _ u (cell K)). auto.
Qed.

Lemma rank_le_columns {I J} (K : matrix I J) : (rank K <= count_of (columns K))%Z.
Proof. rewrite <- rank_transpose. apply (rank_le_rows (transpose K)). Qed.

Lemma rank_times_l {I J T} (A : matrix I J) (B : matrix J T) : (rank (A ** B) <= rank A)%Z.
Proof. apply rank_spanned_columns; [easy | apply spans_columns_times]. Qed.

Lemma rank_times_r {I J T} (A : matrix I J) (B : matrix J T) : columns A = rows B -> (rank (A ** B) <= rank B)%Z.
Proof. intros E. apply rank_spanned_rows; [easy | now apply spans_rows_times]. Qed.

(** [B] is made of rows and columns of [A], each times a number. *)
Lemma rank_rescaled {I J I' J'} (A : matrix I J) (B : matrix I' J') (f : I' -> I) (g : J' -> J) (a : I' ->
  R) (b : J' -> R) :
  (forall i j, In i (rows B) -> In j (columns B) ->
     In (f i) (rows A) /\ In (g j) (columns A) /\ cell B i j = a i * cell A (f i) (g j) * b j) ->
  (rank B <= rank A)%Z.
Proof.
  intros Hcells. destruct (rank_factors A) as (u & v & H).
  apply (rank_le_below _ _ (fun i k => a i * u (f i) k) (fun k j => v k (g j) * b j)); [apply rank_nonneg |].
  intros i j Hi Hj. destruct (Hcells i j Hi Hj) as (Hf & Hg & ->). rewrite H, <- sum_times_l, <- sum_times_r by easy.
  apply sum_ext. intros; ring.
Qed.

Lemma rank_submatrix {I J} (A B : matrix I J) :
  incl (rows B) (rows A) -> incl (columns B) (columns A) -> matrix_equal B A -> (rank B <= rank A)%Z.
Proof.
  intros Hrows Hcolumns H. apply (rank_rescaled A B (fun i => i) (fun j => j) (fun _ => 1) (fun _ => 1)).
  intros i j Hi Hj. rewrite H by easy. repeat split; auto. ring.
Qed.

#[export] Instance rank_proper I J : Proper (same_matrix ==> eq) (@rank I J).
Proof.
  intros A B H. pose proof (symmetry H) as [[Er' Ec'] H']. destruct H as [[Er Ec] H].
  apply Z.le_antisymm; apply rank_submatrix; auto; intros i; congruence.
Qed.

Lemma rank_gram {I J} (K : matrix I J) : rank (transpose K ** K) = rank K.
Proof. apply Z.le_antisymm; [now apply rank_times_r | apply rank_spanned_rows; [easy | apply gram_spans_rows]]. Qed.

Lemma rank_zero_iff {I J} (K : matrix I J) : rank K = 0%Z <-> every_cell K (fun i j => cell K i j = 0).
Proof.
  split.
  - intros E i Hi j Hj. destruct (rank_factors K) as (u & v & H). now rewrite H, E.
  - intros H. apply Z.le_antisymm; [| apply rank_nonneg].
    apply (rank_le_below K 0 (fun _ _ => 0) (fun _ _ => 0)); [easy |].
    intros i j Hi Hj. now apply H.
Qed.

(** * Independence *)

(** The columns of a matrix of full column rank are independent. *)
Theorem full_column_rank_kernel {I J} (K : matrix I J) y :
  rank K = count_of (columns K) -> in_kernel K y -> forall j, In j (columns K) -> y j = 0.
Proof.
  intros Hfull Hy k Hk. apply NNPP. intros Hyk. apply in_split in Hk as (before & after & E).
  pose (others := with_columns K (before ++ after)).
  enough (rank K <= rank others)%Z.
  { pose proof (rank_le_columns others) as Hle. cbn in Hle. unfold count_of in *. rewrite E, app_length in *.
    cbn in Hfull. lia. }
  apply rank_spanned_columns; [easy |]. intros j Hj. rewrite E in Hj. apply in_elt_inv in Hj as [-> | Hj].
  - exists (fun j => - / y k * y j). intros i Hi. specialize (Hy i Hi). rewrite E, sum_app, sum_cons in Hy. cbn -[sum].
    rewrite (sum_ext _ _ (fun j => - / y k * (cell K i j * y j))), sum_times_l, sum_app by (intros; ring).
    apply (Rmult_eq_reg_l (y k)); [field_simplify; [lra |] |]; easy.
  - now apply (row_in_row_space (transpose others)).
Qed.

Theorem full_row_rank_independent {I J} (K : matrix I J) (c : I -> R) : rank K = count_of (rows K) ->
  (forall j, In j (columns K) -> sum (rows K) (fun i => c i * cell K i j) = 0) -> forall i, In i (rows K) -> c i = 0.
Proof.
  intros Hfull Hc. apply (full_column_rank_kernel (transpose K)); [now rewrite rank_transpose |].
  intros j Hj. rewrite sum_product_comm. now apply Hc.
Qed.

Lemma full_column_rank_row_space {I J} (K : matrix I J) x : rank K = count_of (columns K) -> in_row_space K x.
Proof.
  intros Hfull. apply orthogonal_in_row_space. intros y Hy. apply sum_zero. intros j Hj.
  rewrite (full_column_rank_kernel K y) by easy. ring.
Qed.

Lemma full_row_rank_column_space {I J} (K : matrix I J) y : rank K = count_of (rows K) -> in_column_space K y.
Proof. intros Hfull. apply full_column_rank_row_space. now rewrite rank_transpose. Qed.

(** A space has no proper subspace of its own dimension. *)
Theorem spans_rows_conversely {I T J} (A : matrix I J) (B : matrix T J) :
  columns A = columns B -> spans_rows A B -> (rank A <= rank B)%Z -> spans_rows B A.
Proof.
  intros E Hspans Hrank i Hi. apply orthogonal_in_row_space. intros y Hy.
  (* With A = UV and B = CA, the matrix CU has full column rank. So By = 0 gives Vy = 0, and Ay = 0. *)
  apply (choice_on (fun _ => 0)) in Hspans as [c Hc]. destruct (rank_factors A) as (u & v & HA). rewrite E in *.
  pose (CU := Matrix (rows B) (below (rank A)) (fun t k => sum (rows A) (fun i => c t i * u i k))).
  assert (HB : forall t j, In t (rows B) -> In j (columns B) ->
    cell B t j = sum (below (rank A)) (fun k => cell CU t k * v k j)).
  { intros t j Ht Hj. cbn. rewrite Hc, sum_assoc by easy. apply sum_ext. intros l Hl. now rewrite HA. }
  erewrite sum_ext by (intros j Hj; now rewrite (HA i j Hi Hj)). rewrite sum_assoc. apply sum_zero. intros k Hk.
  apply Rmult_eq_0_compat_l. revert k Hk. apply (full_column_rank_kernel CU).
  - apply Z.le_antisymm; [apply rank_le_columns |]. cbn [columns CU]. rewrite count_below by apply rank_nonneg.
    apply (Z.le_trans _ _ _ Hrank), rank_spanned_columns; [easy |]. intros j Hj. exists (fun k => v k j). intros t Ht.
    rewrite sum_product_comm. now apply HB.
  - intros t Ht. rewrite <- sum_assoc, <- (Hy t Ht). apply sum_ext. intros j Hj. now rewrite HB.
Qed.

Theorem spans_columns_conversely {I J T} (A : matrix I J) (B : matrix I T) :
  rows A = rows B -> spans_columns A B -> (rank A <= rank B)%Z -> spans_columns B A.
Proof.
  rewrite <- (rank_transpose A), <- (rank_transpose B). apply (spans_rows_conversely (transpose A) (transpose B)).
Qed.

(** Rows that attain the rank span all rows. *)
Lemma rows_of_full_rank_span {I J} (K : matrix I J) some_rows :
  incl some_rows (rows K) -> (rank K <= rank (with_rows K some_rows))%Z -> spans_rows (with_rows K some_rows) K.
Proof. intros H. apply spans_rows_conversely; [easy |]. intros i Hi. apply (row_in_row_space K). auto. Qed.

Lemma columns_of_full_rank_span {I J} (K : matrix I J) some_columns : incl some_columns (columns K) ->
  (rank K <= rank (with_columns K some_columns))%Z -> spans_columns (with_columns K some_columns) K.
Proof.
  intros H. apply spans_columns_conversely; [easy |]. intros j Hj. apply (row_in_row_space (transpose K)). auto.
Qed.

(** * Bases *)

Theorem row_basis {I J} (K : matrix I J) : exists basis,
  NoDup basis /\ incl basis (rows K) /\ count_of basis = rank K /\ rank (with_rows K basis) = rank K
  /\ spans_rows (with_rows K basis) K.
Proof.
  assert (exists basis, NoDup basis /\ incl basis (rows K) /\ rank (with_rows K basis) = count_of basis
    /\ forall i, In i (rows K) -> in_row_space (with_rows K basis) (cell K i)) as (basis & Hd & Hin & Hfull & Hspans).
  { induction (rows K) as [| i rest (basis & Hd & Hin & Hfull & Hspans)].
    { exists []. repeat split; [constructor | easy | now apply rank_zero_iff | easy]. }
    destruct (classic (in_row_space (with_rows K basis) (cell K i))) as [Hi | Hi].
    { exists basis. repeat split; auto using incl_tl. intros k [<- | Hk]; auto. }
    exists (i :: basis). pose (more := with_rows K (i :: basis)). repeat split.
    - constructor; [| easy]. contradict Hi. now apply (row_in_row_space (with_rows K basis)).
    - auto with datatypes.
    - apply Z.le_antisymm; [apply (rank_le_rows more) |]. apply Z.nlt_ge. contradict Hi.
      apply (rows_of_full_rank_span more basis); [now apply incl_tl | | now left].
      change (rank (with_rows K (i :: basis)) <= rank (with_rows K basis))%Z. unfold count_of in *. cbn [length] in Hi.
      lia.
    - intros k [<- | Hk]; [apply (row_in_row_space more); now left |].
      apply (row_space_incl more basis); [now apply incl_tl | now apply Hspans]. }
  assert (rank (with_rows K basis) = rank K).
  { apply Z.le_antisymm; [now apply rank_submatrix | now apply rank_spanned_rows]. }
  exists basis. repeat split; auto. congruence.
Qed.

Theorem column_basis {I J} (K : matrix I J) : exists basis,
  NoDup basis /\ incl basis (columns K) /\ count_of basis = rank K /\ rank (with_columns K basis) = rank K
  /\ spans_columns (with_columns K basis) K.
Proof.
  destruct (row_basis (transpose K)) as [basis H]. exists basis.
  now rewrite <- (rank_transpose K), <- (rank_transpose (with_columns K basis)).
Qed.

Lemma full_column_rank_distinct {I J} (K : matrix I J) : rank K = count_of (columns K) -> NoDup (columns K).
Proof.
  intros Hfull. destruct (column_basis K) as (basis & Hd & Hin & Hcount & _). apply (NoDup_incl_NoDup Hd); [| easy].
  unfold count_of in *. lia.
Qed.

Theorem independent_columns_full_rank {I J} (K : matrix I J) : NoDup (columns K) ->
  (forall y, in_kernel K y -> forall j, In j (columns K) -> y j = 0) -> rank K = count_of (columns K).
Proof.
  intros Hd Hkernel. apply Z.le_antisymm; [apply rank_le_columns |].
  destruct (column_basis K) as (basis & Hb & Hin & <- & _ & Hspans). apply inj_le, (NoDup_incl_length Hd).
  (* A column outside the basis, less its expansion in the basis, would be a vector of the kernel. *)
  intros k Hk. apply NNPP. intros Hout. destruct (Hspans k Hk) as [c Hc]. cbn in Hc.
  pose (y j := (If j = k then 1 else 0) - sum basis (fun b => (If j = b then 1 else 0) * c b)).
  assert (Hy : y k = 0).
  { apply Hkernel; [| easy]. intros i Hi. unfold y. erewrite sum_ext by (intros; apply Rmult_minus_distr_l).
    rewrite sum_minus, <- sum_assoc, sum_unit_r, Hc by easy. apply Rminus_diag_eq, sum_ext. intros b Hbasis.
    rewrite sum_unit_r by auto. ring. }
  unfold y in Hy. rewrite If_true, sum_zero in Hy; [lra | | easy]. intros b Hbasis. rewrite If_false by congruence.
  ring.
Qed.

Theorem independent_rows_full_rank {I J} (K : matrix I J) : NoDup (rows K) ->
  (forall c, (forall j, In j (columns K) -> sum (rows K) (fun i => c i * cell K i j) = 0) ->
     forall i, In i (rows K) -> c i = 0) ->
  rank K = count_of (rows K).
Proof.
  intros Hd H. rewrite <- rank_transpose. apply (independent_columns_full_rank (transpose K) Hd). intros c Hc.
  apply H. intros j Hj. rewrite sum_product_comm. now apply Hc.
Qed.

Lemma rank_unit {I} (range : list I) : NoDup range -> rank (unit_matrix range) = count_of range.
Proof.
  intros Hd. apply (independent_columns_full_rank (unit_matrix range) Hd). intros y Hy i Hi.
  rewrite <- (Hy i Hi). symmetry. now apply sum_unit_l.
Qed.
