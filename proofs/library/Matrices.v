(** The algebra of vectors and matrices. *)

From Coq Require Export Setoid Morphisms.
From Pomcheck Require Export Algebra Sums.

(** * Equality

    [vector_equal] and [matrix_equal] look only at the indices of their first argument. Together with equality of the
    indices, they are equivalences. *)

Definition same_vector {I} (x y : vector I) : Prop := same_indices x y /\ vector_equal x y.
Definition same_matrix {I J} (K L : matrix I J) : Prop := same_shape K L /\ matrix_equal K L.

Module MatrixNotations.
  Infix "**" := matrix_times (at level 40, left associativity).
  Infix "===" := same_matrix (at level 70).
End MatrixNotations.
Import MatrixNotations.

(** Proves that two ranges of indices are equal. *)
Ltac shapes :=
  cbn [rows columns indices matrix_times transpose unit_matrix pinv inverse row row_times times_column] in *;
    congruence.

#[export] Instance same_vector_equivalence I : Equivalence (@same_vector I).
Proof.
  split.
  - now intros x.
  - intros x y [E H]. split; [easy |]. intros i Hi. symmetry. apply H. now rewrite E.
  - intros x y z [E H] [E' H']. split; [unfold same_indices in *; congruence |]. intros i Hi.
    rewrite H by easy. apply H'. now rewrite <- E.
Qed.

#[export] Instance same_matrix_equivalence I J : Equivalence (@same_matrix I J).
Proof.
  split.
  - now intros K.
  - intros K L [[Er Ec] H]. split; [easy |]. intros i Hi j Hj. symmetry. apply H; congruence.
  - intros K L N [[Er Ec] H] [[Er' Ec'] H']. split; [split; congruence |]. intros i Hi j Hj.
    rewrite H by easy. apply H'; congruence.
Qed.

Lemma same_matrix_intro {I J} (K L : matrix I J) : rows K = rows L -> columns K = columns L ->
  (forall i j, In i (rows K) -> In j (columns K) -> cell K i j = cell L i j) -> K === L.
Proof. intros Er Ec H. split; [easy |]. intros i Hi j Hj. auto. Qed.

Lemma same_matrix_cell {I J} {K L : matrix I J} i j :
  K === L -> In i (rows K) -> In j (columns K) -> cell K i j = cell L i j.
Proof. intros [_ H] Hi Hj. now apply H. Qed.

#[export] Instance transpose_proper I J : Proper (same_matrix ==> same_matrix) (@transpose I J).
Proof. intros K L [[Er Ec] H]. apply same_matrix_intro; auto. intros j i Hj Hi. now apply H. Qed.

(** [rewrite] works in the left factor of a product. For the right factor there is [same_right_factor]. *)
#[export] Instance matrix_times_proper I J K : Proper (same_matrix ==> eq ==> same_matrix) (@matrix_times I J K).
Proof.
  intros A A' [[Er Ec] H] B _ <-. apply same_matrix_intro; auto. intros i k Hi _. cbn. rewrite <- Ec.
  apply sum_ext. intros j Hj. now rewrite H.
Qed.

Lemma same_right_factor {I J K} {B B' : matrix J K} : B === B' ->
  forall A : matrix I J, columns A = rows B -> A ** B === A ** B'.
Proof.
  intros [[Er Ec] H] A E. apply same_matrix_intro; auto. intros i k _ Hk. apply sum_ext. intros j Hj.
  rewrite H; [easy | congruence | easy].
Qed.

Lemma row_times_ext {I J} (x x' : vector I) (K : matrix I J) :
  (forall i, In i (rows K) -> entry x i = entry x' i) -> row_times x K = row_times x' K.
Proof. intros H. unfold row_times. f_equal. extensionality j. apply sum_ext. intros i Hi. now rewrite H. Qed.

Lemma times_column_ext {I J} (K : matrix I J) (y y' : vector J) :
  (forall j, In j (columns K) -> entry y j = entry y' j) -> times_column K y = times_column K y'.
Proof. intros H. unfold times_column. f_equal. extensionality i. apply sum_ext. intros j Hj. now rewrite H. Qed.

#[export] Instance row_times_proper I J : Proper (eq ==> same_matrix ==> same_vector) (@row_times I J).
Proof.
  intros x _ <- K L [[Er Ec] H]. split; [easy |]. intros j Hj. cbn. rewrite <- Er. apply sum_ext. intros i Hi.
  now rewrite H.
Qed.

#[export] Instance times_column_proper I J : Proper (same_matrix ==> eq ==> same_vector) (@times_column I J).
Proof.
  intros K L [[Er Ec] H] y _ <-. split; [easy |]. intros i Hi. cbn. rewrite <- Ec. apply sum_ext. intros j Hj.
  now rewrite H.
Qed.

#[export] Instance norm1_proper I : Proper (same_vector ==> eq) (@norm1 I).
Proof. intros x y [E H]. unfold norm1. rewrite <- E. apply sum_ext. intros i Hi. now rewrite H. Qed.

(** * Associativity *)

(** (xK)y = x(Ky), on the entries. *)
Lemma sum_assoc {I J} (range : list I) (other : list J) (x : I -> R) (K : I -> J -> R) (y : J -> R) :
  sum other (fun j => sum range (fun i => x i * K i j) * y j)
  = sum range (fun i => x i * sum other (fun j => K i j * y j)).
Proof.
  rewrite (sum_ext other _ (fun j => sum range (fun i => x i * K i j * y j))) by (intros; now rewrite sum_times_r).
  rewrite sum_swap. apply sum_ext. intros i _. rewrite <- sum_times_l. apply sum_ext. intros; ring.
Qed.

Lemma matrix_times_assoc {I J K L} (A : matrix I J) (B : matrix J K) (C : matrix K L) : A ** (B ** C) = A ** B ** C.
Proof. unfold matrix_times. cbn. f_equal. extensionality i. extensionality l. symmetry. apply sum_assoc. Qed.

Lemma row_times_assoc {I J K} (x : vector I) (A : matrix I J) (B : matrix J K) :
  columns A = rows B -> row_times (row_times x A) B = row_times x (A ** B).
Proof. intros E. unfold row_times. cbn. rewrite E. f_equal. extensionality k. apply sum_assoc. Qed.

Lemma times_column_assoc {I J K} (A : matrix I J) (B : matrix J K) (y : vector K) :
  times_column A (times_column B y) = times_column (A ** B) y.
Proof. unfold times_column. cbn. f_equal. extensionality i. symmetry. apply sum_assoc. Qed.

Lemma inner_assoc {I J} (x : vector I) (K : matrix I J) (y : vector J) :
  indices x = rows K -> inner (row_times x K) y = inner x (times_column K y).
Proof. intros E. unfold inner. cbn. rewrite E. apply sum_assoc. Qed.

(** * Transposes *)

Lemma sum_product_comm {I} (range : list I) (f g : I -> R) :
  sum range (fun i => f i * g i) = sum range (fun i => g i * f i).
Proof. apply sum_ext. intros; ring. Qed.

Lemma transpose_involutive {I J} (K : matrix I J) : transpose (transpose K) = K.
Proof. now destruct K. Qed.

Lemma transpose_times {I J K} (A : matrix I J) (B : matrix J K) :
  columns A = rows B -> transpose (A ** B) = transpose B ** transpose A.
Proof.
  intros E. unfold transpose, matrix_times. cbn. rewrite E. f_equal. extensionality k. extensionality i.
  apply sum_product_comm.
Qed.

Lemma row_times_transpose {I J} (K : matrix I J) (y : vector J) : row_times y (transpose K) = times_column K y.
Proof. unfold row_times, times_column. cbn. f_equal. extensionality i. apply sum_product_comm. Qed.

Lemma is_symmetric_iff {I} (A : matrix I I) : is_symmetric A <-> A === transpose A.
Proof. split; [intros [E H] | intros [[E _] H]]; now repeat split. Qed.

(** * The unit matrix *)

Lemma sum_unit_r {I} (range : list I) (f : I -> R) j :
  NoDup range -> In j range -> sum range (fun i => f i * If i = j then 1 else 0) = f j.
Proof.
  intros Hdistinct Hj. rewrite (sum_single _ _ j Hdistinct Hj); [rewrite If_true by easy; ring |].
  intros i _ Hi. rewrite If_false by easy. ring.
Qed.

Lemma sum_unit_l {I} (range : list I) (f : I -> R) i :
  NoDup range -> In i range -> sum range (fun j => (If i = j then 1 else 0) * f j) = f i.
Proof.
  intros Hdistinct Hi. rewrite <- (sum_unit_r range f i) by easy. apply sum_ext. intros j _.
  case_If; case_If; solve [ring | congruence].
Qed.

Lemma unit_times {I J} (K : matrix I J) : NoDup (rows K) -> unit_matrix (rows K) ** K === K.
Proof. intros H. apply same_matrix_intro; auto. intros i j Hi _. now apply (sum_unit_l _ (fun i => cell K i j)). Qed.

Lemma times_unit {I J} (K : matrix I J) : NoDup (columns K) -> K ** unit_matrix (columns K) === K.
Proof. intros H. apply same_matrix_intro; auto. intros i j _ Hj. now apply sum_unit_r. Qed.

Lemma transpose_unit {I} (range : list I) : transpose (unit_matrix range) = unit_matrix range.
Proof.
  unfold transpose, unit_matrix. cbn. f_equal. extensionality i. extensionality j. case_If; case_If; congruence.
Qed.

Lemma squares_vanish {I} (range : list I) (f : I -> R) :
  sum range (fun i => f i * f i) = 0 -> forall i, In i range -> f i = 0.
Proof.
  intros H i Hi. apply Rsqr_0_uniq. apply (terms_vanish range (fun i => f i * f i)); auto. intros j _. apply Rle_0_sqr.
Qed.
