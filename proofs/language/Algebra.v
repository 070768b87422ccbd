(** Ranks, inverses and spectra, each by the property that defines it. *)

From Pomcheck Require Export Arrays.

Section AnyShape.
  Context {I J : Type}.
  Implicit Type K : matrix I J.

  (** [K] is a sum of [r] matrices of the form u vᵀ. The rank is the least such [r]. *)
  Definition factors_through K (r : Z) : Prop :=
    (0 <= r)%Z /\ exists (u : I -> Z -> R) (v : Z -> J -> R),
      every_cell K (fun i j => cell K i j = sum (below r) (fun k => u i k * v k j)).
  Definition rank K : Z := least (factors_through K).

  Definition is_symmetric {T : Type} (A : matrix T T) : Prop := rows A = columns A /\ matrix_equal A (transpose A).

  (** The four conditions of Moore and Penrose. *)
  Definition is_pseudo_inverse K (G : matrix J I) : Prop :=
    matrix_equal (matrix_times (matrix_times K G) K) K /\ matrix_equal (matrix_times (matrix_times G K) G) G
    /\ is_symmetric (matrix_times K G) /\ is_symmetric (matrix_times G K).

  Definition pinv K : matrix J I :=
    Matrix (columns K) (rows K)
      (chosen (fun _ _ => 0) (fun G => is_pseudo_inverse K (Matrix (columns K) (rows K) G))).

  Definition is_square_matrix K : Prop := length (rows K) = length (columns K).

  (** The pseudo-inverse of a regular matrix is its inverse. *)
  Definition inverse K : matrix J I := pinv K.
  Definition inverse_exists K : Prop := is_square_matrix K /\ rank K = count_of (rows K).

  (** Laplace's expansion along the first row. The columns [before] have been passed over. *)
  Fixpoint expansion (minor : list J -> R) (f : J -> R) (before after : list J) : R :=
    match after with
    | [] => 0
    | j :: rest => f j * minor (before ++ rest) - expansion minor f (before ++ [j]) rest
    end.
  Fixpoint determinant_on (f : I -> J -> R) (some_rows : list I) (some_columns : list J) : R :=
    match some_rows with [] => 1 | i :: rest => expansion (determinant_on f rest) (f i) [] some_columns end.

  Definition det K : R := determinant_on (cell K) (rows K) (columns K).
  Definition det_exists K : Prop := is_square_matrix K.

  Definition trace K : R := sum (combine (rows K) (columns K)) (fun place => cell K (fst place) (snd place)).
  Definition trace_exists K : Prop := is_square_matrix K.
End AnyShape.

Definition unit_matrix {I : Type} (range : list I) : matrix I I := Matrix range range (fun i j => If i = j then 1 else 0).

Definition matrix_power {I : Type} (K : matrix I I) (n : Z) : matrix I I :=
  Nat.iter (Z.abs_nat n) (matrix_times (if (n <? 0)%Z then inverse K else K)) (unit_matrix (rows K)).
Definition matrix_power_exists {I : Type} (K : matrix I I) (n : Z) : Prop :=
  is_square_matrix K /\ ((n < 0)%Z -> inverse_exists K).

(** * Spectra *)

(** The theorem of Courant and Fischer: the k-th largest eigenvalue is the largest [t] for which xᵀKx ≥ t xᵀx on some
    space of [k] dimensions. That space is spanned by the rows of [B]. *)
Definition is_at_least_on_a_space {I : Type} (K : matrix I I) (k : Z) (t : R) : Prop :=
  exists B : Z -> I -> R, rank (Matrix (below k) (rows K) B) = k /\ forall c : Z -> R,
    let x := row_times (Vector (below k) c) (Matrix (below k) (rows K) B) in t * inner x x <= inner (row_times x K) x.

Definition eigenvalue {I : Type} (K : matrix I I) (k : Z) : R := supremum (is_at_least_on_a_space K k).
Definition eigenvalue_exists {I : Type} (K : matrix I I) (k : Z) : Prop :=
  is_symmetric K /\ (1 <= k <= count_of (rows K))%Z.

Section Kernels.
  Context {I J : Type}.
  Implicit Type K : matrix I J.

  Definition singular_value K (k : Z) : R :=
    if (k <=? Z.min (count_of (rows K)) (count_of (columns K)))%Z
    then sqrt (eigenvalue (matrix_times (transpose K) K) k) else 0.
  Definition singular_value_exists K (k : Z) : Prop := (1 <= k)%Z.

  (** The largest γ ≤ 1 with γ ‖p − q‖₁ ≤ ‖pK − qK‖₁ for all laws p and q. *)
  Definition observability K : R :=
    supremum (fun gamma => gamma <= 1 /\ forall p q : I -> R,
      is_law (Vector (rows K) p) -> is_law (Vector (rows K) q) ->
      let difference := vector_subtract (Vector (rows K) p) (Vector (rows K) q) in
      gamma * norm1 difference <= norm1 (row_times difference K)).
  Definition observability_exists K : Prop := is_inhabited (rows K) /\ has_laws_as_rows K.

  Definition left_inverse_norm K : R :=
    infimum (fun t => 0 <= t /\ exists G : J -> I -> R,
      matrix_equal (matrix_times (Matrix (columns K) (rows K) G) K) (unit_matrix (columns K))
      /\ every (rows K) (fun i => sum (columns K) (fun j => Rabs (G j i)) <= t)).
  Definition left_inverse_norm_exists K : Prop := rank K = count_of (columns K).
End Kernels.

(** * Spanners and designs

    These are not unique. A statement that uses one is about every rule that picks one, and so about pomcheck's. *)

Definition is_nonzero (K : matrix Z Z) : Prop := ~ every_cell K (fun i j => cell K i j = 0).

(** [B] holds [rank K] rows of [K], of which each row is a combination with coefficients from -1 to 1. *)
Definition is_spanner (K B : matrix Z Z) : Prop :=
  rows B = below (rank K) /\ columns B = columns K
  /\ every (rows B) (fun k => some (rows K) (fun i => vector_equal (row B k) (row K i)))
  /\ every (rows K) (fun i => exists c : Z -> R,
       every (rows B) (fun k => -1 <= c k <= 1) /\ vector_equal (row K i) (row_times (Vector (rows B) c) B)).

Definition is_spanner_rule (spanner : matrix Z Z -> matrix Z Z) : Prop :=
  forall K, NoDup (rows K) -> NoDup (columns K) -> is_nonzero K -> is_spanner K (spanner K).

(** [w] is a law on the rows of [K]. Each row lies in the span of its support, with a leverage of at most
    [(1 + u) * rank K]. *)
Definition is_design (K : matrix Z Z) (u : R) (w : vector Z) : Prop :=
  let moment := Matrix (columns K) (columns K) (fun j k => expectation w (fun i => cell K i j * cell K i k)) in
  indices w = rows K /\ is_law w /\ rank moment = rank K
  /\ every (rows K) (fun i => inner (row_times (row K i) (pinv moment)) (row K i) <= (1 + u) * IZR (rank K)).

Definition is_design_rule (design : matrix Z Z -> R -> vector Z) : Prop :=
  forall K u, NoDup (rows K) -> NoDup (columns K) -> is_nonzero K -> 0 < u -> is_design K u (design K u).
