(** Vectors and matrices. The indices are whole numbers from 0, or histories.
    Nothing depends on what an array holds outside its indices. *)

From Pomcheck Require Export Numbers.

Record vector (I : Type) : Type := Vector { indices : list I; entry : I -> R }.
Record matrix (I J : Type) : Type := Matrix { rows : list I; columns : list J; cell : I -> J -> R }.
Arguments Vector {I}.
Arguments indices {I}.
Arguments entry {I}.
Arguments Matrix {I J}.
Arguments rows {I J}.
Arguments columns {I J}.
Arguments cell {I J}.

Section Vectors.
  Context {I : Type}.
  Implicit Types x y : vector I.

  Definition same_indices x y : Prop := indices x = indices y.
  Definition vector_equal x y : Prop := every (indices x) (fun i => entry x i = entry y i).

  Definition vector_add x y := Vector (indices x) (fun i => entry x i + entry y i).
  Definition vector_subtract x y := Vector (indices x) (fun i => entry x i - entry y i).
  Definition vector_scale (c : R) x := Vector (indices x) (fun i => c * entry x i).
  Definition inner x y : R := sum (indices x) (fun i => entry x i * entry y i).

  Definition vector_length x : Z := count_of (indices x).
  Definition total x : R := sum (indices x) (entry x).
  Definition largest x : R := maximum (indices x) (entry x).
  Definition smallest x : R := minimum (indices x) (entry x).
  Definition largest_exists x : Prop := is_inhabited (indices x).
  Definition smallest_exists x : Prop := is_inhabited (indices x).
  Definition norm1 x : R := sum (indices x) (fun i => Rabs (entry x i)).
  Definition norm2 x : R := sqrt (inner x x).
  Definition norm_inf x : R := maximum (indices x) (fun i => Rabs (entry x i)).

  (** Its entries are not negative, and sum to 1. *)
  Definition is_law x : Prop := every (indices x) (fun i => 0 <= entry x i) /\ total x = 1.

  (** [E(i ~ x: f(i))], which reads [f] only on the support of the law. *)
  Definition expectation x (f : I -> R) : R := sum (indices x) (fun i => entry x i * f i).
  Definition on_support x (P : I -> Prop) : Prop := every (indices x) (fun i => entry x i <> 0 -> P i).
End Vectors.

Section Matrices.
  Context {I J : Type}.
  Implicit Types K L : matrix I J.

  Definition same_shape K L : Prop := rows K = rows L /\ columns K = columns L.
  Definition every_cell K (P : I -> J -> Prop) : Prop := every (rows K) (fun i => every (columns K) (P i)).
  Definition matrix_equal K L : Prop := every_cell K (fun i j => cell K i j = cell L i j).

  Definition row K (i : I) : vector J := Vector (columns K) (cell K i).
  Definition transpose K : matrix J I := Matrix (columns K) (rows K) (fun j i => cell K i j).

  Definition matrix_add K L := Matrix (rows K) (columns K) (fun i j => cell K i j + cell L i j).
  Definition matrix_subtract K L := Matrix (rows K) (columns K) (fun i j => cell K i j - cell L i j).
  Definition matrix_scale (c : R) K := Matrix (rows K) (columns K) (fun i j => c * cell K i j).

  (** [x * K] and [K * y]. *)
  Definition row_times (x : vector I) K : vector J :=
    Vector (columns K) (fun j => sum (rows K) (fun i => entry x i * cell K i j)).
  Definition times_column K (y : vector J) : vector I :=
    Vector (rows K) (fun i => sum (columns K) (fun j => cell K i j * entry y j)).
  Definition row_times_exists (x : vector I) K : Prop := indices x = rows K.
  Definition times_column_exists K (y : vector J) : Prop := columns K = indices y.

  Definition has_laws_as_rows K : Prop := every (rows K) (fun i => is_law (row K i)).
End Matrices.

Definition matrix_times {I J K : Type} (A : matrix I J) (B : matrix J K) : matrix I K :=
  Matrix (rows A) (columns B) (fun i k => sum (columns A) (fun j => cell A i j * cell B j k)).
Definition matrix_times_exists {I J K : Type} (A : matrix I J) (B : matrix J K) : Prop := columns A = rows B.

(** * Sums of arrays *)

Section Sums.
  Context {T I J : Type}.

  (** The sum has the indices of its first term. That of no terms has the indices [none], which the types give. *)
  Definition sum_of_vectors (none : list I) (range : list T) (f : T -> vector I) : vector I :=
    Vector (match range with [] => none | t :: _ => indices (f t) end) (fun i => sum range (fun t => entry (f t) i)).

  Definition sum_of_matrices (no_rows : list I) (no_columns : list J) (range : list T) (f : T -> matrix I J) :=
    Matrix (match range with [] => no_rows | t :: _ => rows (f t) end)
      (match range with [] => no_columns | t :: _ => columns (f t) end)
      (fun i j => sum range (fun t => cell (f t) i j)).

  (** An outcome of a law that has a chance, if there is one. Its term gives the indices of a mean. *)
  Definition support (law : vector T) : list T :=
    flat_map (fun t => If entry law t = 0 then [] else [t]) (indices law).

  Definition mean_of_vectors (law : vector T) (f : T -> vector I) : vector I :=
    Vector (match support law with [] => [] | t :: _ => indices (f t) end)
      (fun i => expectation law (fun t => entry (f t) i)).

  Definition mean_of_matrices (law : vector T) (f : T -> matrix I J) : matrix I J :=
    Matrix (match support law with [] => [] | t :: _ => rows (f t) end)
      (match support law with [] => [] | t :: _ => columns (f t) end)
      (fun i j => expectation law (fun t => cell (f t) i j)).

  (** The terms of a sum must have one shape. *)
  Definition vectors_agree (range : list T) (f : T -> vector I) : Prop :=
    match range with [] => True | first :: rest => every rest (fun t => same_indices (f first) (f t)) end.
  Definition matrices_agree (range : list T) (f : T -> matrix I J) : Prop :=
    match range with [] => True | first :: rest => every rest (fun t => same_shape (f first) (f t)) end.
End Sums.
