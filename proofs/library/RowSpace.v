(** The row space of a matrix, and its kernel. A range of indices may hold an index more than once. *)

From Pomcheck Require Export Matrices.
Import MatrixNotations.

(** [x] is cK for some c. *)
Definition in_row_space {I J} (K : matrix I J) (x : J -> R) : Prop :=
  exists c : I -> R, forall j, In j (columns K) -> x j = sum (rows K) (fun i => c i * cell K i j).
Definition in_column_space {I J} (K : matrix I J) (y : I -> R) : Prop := in_row_space (transpose K) y.

(** Ky = 0. *)
Definition in_kernel {I J} (K : matrix I J) (y : J -> R) : Prop :=
  forall i, In i (rows K) -> sum (columns K) (fun j => cell K i j * y j) = 0.

(** Each row of [B] is a combination of the rows of [A], and the same of columns. *)
Definition spans_rows {I T J} (A : matrix I J) (B : matrix T J) : Prop :=
  forall t, In t (rows B) -> in_row_space A (cell B t).
Definition spans_columns {I J T} (A : matrix I J) (B : matrix I T) : Prop :=
  forall t, In t (columns B) -> in_column_space A (fun i => cell B i t).

Definition with_rows {I J} (K : matrix I J) (some_rows : list I) := Matrix some_rows (columns K) (cell K).
Definition with_columns {I J} (K : matrix I J) (some_columns : list J) := Matrix (rows K) some_columns (cell K).

(** A witness for each index of a range can be read as a function. *)
Lemma choice_on {I A} (fallback : A) (range : list I) (P : I -> A -> Prop) :
  (forall i, In i range -> exists a, P i a) -> exists f, forall i, In i range -> P i (f i).
Proof. intros H. exists (fun i => chosen fallback (P i)). intros i Hi. apply chosen_spec. auto. Qed.

Section RowSpace.
  Context {I J : Type}.
  Implicit Types (K : matrix I J) (x y : J -> R).

  Lemma row_space_ext K x x' : in_row_space K x -> (forall j, In j (columns K) -> x' j = x j) -> in_row_space K x'.
  Proof. intros [c Hc] H. exists c. intros j Hj. rewrite H; auto. Qed.

  Lemma row_space_zero K x : (forall j, In j (columns K) -> x j = 0) -> in_row_space K x.
  Proof. intros H. exists (fun _ => 0). intros j Hj. rewrite sum_zero; [auto | intros; ring]. Qed.

  Lemma row_space_plus K x x' : in_row_space K x -> in_row_space K x' -> in_row_space K (fun j => x j + x' j).
  Proof.
    intros [c Hc] [d Hd]. exists (fun i => c i + d i). intros j Hj. rewrite Hc, Hd, <- sum_plus by easy.
    apply sum_ext. intros; ring.
  Qed.

  Lemma row_space_scale K a x : in_row_space K x -> in_row_space K (fun j => a * x j).
  Proof.
    intros [c Hc]. exists (fun i => a * c i). intros j Hj. rewrite Hc, <- sum_times_l by easy. apply sum_ext.
    intros; ring.
  Qed.

  Lemma row_space_sum {T} K (range : list T) (x : T -> J -> R) :
    (forall t, In t range -> in_row_space K (x t)) -> in_row_space K (fun j => sum range (fun t => x t j)).
  Proof.
    induction range as [| t range IH]; intros H; [now apply row_space_zero |].
    apply (row_space_plus K (x t)); auto with datatypes.
  Qed.

  Lemma row_in_row_space K i : In i (rows K) -> in_row_space K (cell K i).
  Proof.
    intros Hi. pose (here k := If k = i then 1 else 0). pose (copies := sum (rows K) here).
    assert (Hcopies : here i <= copies) by (apply term_le_sum; [intros; unfold here; case_If; lra | easy]).
    unfold here in Hcopies. rewrite If_true in Hcopies by easy. exists (fun k => here k / copies). intros j _.
    rewrite (sum_ext _ _ (fun k => here k * (cell K i j / copies))).
    - rewrite sum_times_r. fold copies. field. lra.
    - intros k _. unfold here. case_If; subst; field; lra.
  Qed.

  (** The row space is all that is orthogonal to the kernel. *)
  Lemma row_space_orthogonal K x y : in_row_space K x -> in_kernel K y -> sum (columns K) (fun j => x j * y j) = 0.
  Proof.
    intros [c Hc] Hy. erewrite sum_ext by (intros j Hj; now rewrite (Hc j Hj)). rewrite sum_assoc.
    apply sum_zero. intros i Hi. rewrite Hy by easy. ring.
  Qed.
End RowSpace.

Lemma row_space_trans {I T J} (A : matrix I J) (B : matrix T J) x :
  incl (columns A) (columns B) -> spans_rows A B -> in_row_space B x -> in_row_space A x.
Proof.
  intros Hcolumns Hspans [c Hc]. eapply row_space_ext; [| intros j Hj; apply Hc; auto].
  apply (row_space_sum A (rows B) (fun t j => c t * cell B t j)). intros t Ht. apply row_space_scale. auto.
Qed.

Lemma row_space_incl {I J} (K : matrix I J) some_rows x :
  incl some_rows (rows K) -> in_row_space (with_rows K some_rows) x -> in_row_space K x.
Proof. intros H. apply row_space_trans; [easy |]. intros i Hi. apply (row_in_row_space K). auto. Qed.

Theorem orthogonal_in_row_space {I J} (K : matrix I J) x :
  (forall y, in_kernel K y -> sum (columns K) (fun j => x j * y j) = 0) -> in_row_space K x.
Proof.
  destruct K as [range other f]. cbn [columns]. revert x. induction range as [| i range IH]; intros x H.
  { apply row_space_zero, squares_vanish, H. intros i []. }
  pose (dot (u y : J -> R) := sum other (fun j => u j * y j)).
  assert (Hleft : forall u a v y, dot (fun j => u j - a * v j) y = dot u y - a * dot v y).
  { intros. unfold dot. rewrite <- sum_times_l, <- sum_minus. apply sum_ext. intros; ring. }
  assert (Hright : forall u y a z, dot u (fun j => y j - a * z j) = dot u y - a * dot u z).
  { intros. unfold dot. rewrite <- sum_times_l, <- sum_minus. apply sum_ext. intros; ring. }
  (* Some multiple of the first row leaves a remainder that is orthogonal to the kernel of the other rows. *)
  assert (exists a, forall y, in_kernel (Matrix range other f) y -> dot x y = a * dot (f i) y) as [a Ha].
  { destruct (classic (exists z, in_kernel (Matrix range other f) z /\ dot (f i) z <> 0)) as [(z & Hz & Hiz) | Hnone].
    - exists (dot x z / dot (f i) z). intros y Hy. pose (b := dot (f i) y / dot (f i) z).
      enough (E : dot x (fun j => y j - b * z j) = 0) by (rewrite Hright in E; unfold b in E; lra).
      apply H. intros k Hk. change (dot (f k) (fun j => y j - b * z j) = 0). rewrite Hright. destruct Hk as [<- | Hk].
      + unfold b. now field.
      + rewrite (Hy k Hk : dot (f k) y = 0), (Hz k Hk : dot (f k) z = 0). ring.
    - exists 0. intros y Hy. rewrite Rmult_0_l. apply H. intros k [<- | Hk]; [apply NNPP; eauto | now apply Hy]. }
  apply (row_space_ext _ (fun j => a * f i j + (x j - a * f i j))); [| intros; ring]. apply row_space_plus.
  - apply row_space_scale, (row_in_row_space (Matrix (i :: range) other f)). now left.
  - apply (row_space_incl _ range); [now apply incl_tl |]. apply IH. intros y Hy.
    change (dot (fun j => x j - a * f i j) y = 0). rewrite Hleft, Ha by easy. ring.
Qed.

Lemma spans_rows_factor {I T J} (A : matrix I J) (B : matrix T J) : columns A = columns B -> spans_rows A B ->
  exists C, Matrix (rows B) (rows A) C ** A === B.
Proof.
  intros E H. apply (choice_on (fun _ => 0)) in H as [C HC]. exists C. apply same_matrix_intro; auto.
  intros t j Ht Hj. symmetry. now apply HC.
Qed.

Lemma spans_rows_times {T I J} (C : matrix T I) (A : matrix I J) : columns C = rows A -> spans_rows A (C ** A).
Proof. intros E t _. exists (cell C t). intros j _. now rewrite <- E. Qed.

Lemma spans_columns_times {I J T} (A : matrix I J) (C : matrix J T) : spans_columns A (A ** C).
Proof. intros t _. exists (fun j => cell C j t). intros i _. apply sum_product_comm. Qed.

(** KᵀK has the kernel of K, and so its row space. *)
Lemma gram_spans_rows {I J} (K : matrix I J) : spans_rows (transpose K ** K) K.
Proof.
  intros i Hi. apply orthogonal_in_row_space. intros y Hy. revert i Hi. cbn [columns matrix_times].
  apply (squares_vanish (rows K) (fun i => sum (columns K) (fun j => cell K i j * y j))).
  rewrite <- sum_assoc. apply sum_zero. intros j Hj. rewrite sum_product_comm, <- sum_assoc.
  apply Rmult_eq_0_compat_r, (Hy j Hj).
Qed.
