(** Ranks and pseudo-inverses. Elimination gives a guess, which counts only if it passes a test. *)

From Pomcheck Require Export PseudoInverse ArrayTwins Translation.
Import MatrixNotations.

(** The inverse of a regular matrix, by the recursion of Faddeev and LeVerrier. *)
Definition guessed_inverse {T} (A : matrix T T) : matrix T T :=
  let size := count_of (rows A) in
  let unit := unit_matrix (rows A) in
  let next k B := let C := A ** B in matrix_subtract C (matrix_scale (trace C / IZR (size - k)) unit) in
  let B := fold_right next unit (between 1 (size - 1)) in
  matrix_scale (IZR size / trace (A ** B)) B.

Section Elimination.
  Context {I J : Type}.
  Implicit Types (K : matrix I J) (places : list (I * J)).

  Definition eliminated K (i : I) (j : J) : matrix I J :=
    Matrix (rows K) (columns K)
      (fun r => let factor := cell K r j / cell K i j in fun c => cell K r c - factor * cell K i c).

  Definition pivots K : list (I * J) :=
    repeatedly (length (rows K)) (fun later rest =>
      first_with (list_prod (rows K) (columns K)) (fun '(i, j) => cell rest i j <> 0)
        (fun '(i, j) => (i, j) :: later (eliminated rest i j)) (fun _ => [])) (fun _ => []) K.

  Definition pivot_rows K places := Matrix places (columns K) (fun p => cell K (fst p)).
  Definition pivot_columns K places := Matrix (rows K) places (fun i q => cell K i (snd q)).
  Definition pivot_block K places := Matrix places places (fun p q => cell K (fst p) (snd q)).

  (** The block at these places is regular, and [K] factors through it. *)
  Definition shows_rank K places : Prop :=
    let X := guessed_inverse (pivot_block K places) in
    NoDup places /\ every places (fun p => In (fst p) (rows K) /\ In (snd p) (columns K))
    /\ pivot_block K places ** X === unit_matrix places
    /\ matrix_equal K (pivot_columns K places ** (X ** pivot_rows K places)).

  Lemma shown_rank K places : shows_rank K places -> rank K = count_of places.
  Proof.
    intros (Hdistinct & Hwithin & Hregular & Hfactors). apply Z.le_antisymm.
    - apply (rank_le K places (cell (pivot_columns K places))
        (cell (guessed_inverse (pivot_block K places) ** pivot_rows K places))). intros i j Hi Hj. now apply Hfactors.
    - rewrite <- (rank_unit places Hdistinct), <- Hregular, rank_times_l.
      destruct (rank_factors K) as (u & v & Huv).
      apply (rank_le_below _ _ (fun p => u (fst p)) (fun k q => v k (snd q))); [apply rank_nonneg |].
      intros p q Hp Hq. apply Huv; now apply Hwithin.
  Qed.

  Definition guessed_pinv K : matrix J I :=
    let places := pivots K in
    let left := transpose (pivot_columns K places) in
    let right := transpose (pivot_rows K places) in
    right ** (guessed_inverse (left ** K ** right) ** left).
End Elimination.

Lemma rank_equation I J : @rank I J = fun K =>
  let places := pivots K in If shows_rank K places then count_of places else left_open (rank K).
Proof.
  extensionality K. cbv zeta.
  destruct (classic (shows_rank K (pivots K))); [rewrite If_true by easy; now apply shown_rank | now rewrite If_false].
Qed.

Lemma pinv_equation I J : @pinv I J = fun K =>
  let G := guessed_pinv K in
  If is_pseudo_inverse K G
  then Matrix (columns K) (rows K) (fun j i =>
    If In j (columns K) /\ In i (rows K) then cell G j i else left_open (cell (pinv K) j i))
  else left_open (pinv K).
Proof.
  extensionality K. cbv zeta.
  destruct (classic (is_pseudo_inverse K (guessed_pinv K))) as [HG |]; [rewrite If_true by easy | now rewrite If_false].
  apply pinv_unique in HG as [_ HG]; [| reflexivity ..]. unfold pinv at 1. f_equal. extensionality j. extensionality i.
  destruct (classic (In j (columns K) /\ In i (rows K))) as [[Hj Hi] |];
    [rewrite If_true by easy | now rewrite If_false].
  symmetry. now apply HG.
Qed.

(** * Twins that are derived once and for all *)

Definition pivots_derived (I J : Set) `{Equality I, Equality J} := derivation_of (@pivots I J).
Definition guessed_pinv_derived (I J : Set) `{Equality I, Equality J} := derivation_of (@guessed_pinv I J).
Definition rank_derived (I J : Set) `{Equality I, Equality J} := derivation_of (@rank I J).
Definition pinv_derived (I J : Set) `{Equality I, Equality J} := derivation_of (@pinv I J).
