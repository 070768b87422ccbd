(** Eigenvalues, by bisection. Written as a sum of signed squares, xᵀ(K - tI)x shows on which side of [t] one lies. *)

From Pomcheck Require Export Elementary Elimination Translation.
Import MatrixNotations.

(** The fraction with the least denominator from [low] to [high], by continued fractions. *)
Definition simplest_fraction (depth : nat) : R -> R -> R :=
  repeatedly depth (fun deeper low high => let n := IZR (ceil low) in
    If n <= high then n else n - 1 + / deeper (/ (high - n + 1)) (/ (low - n + 1))) (fun low _ => low).

Section Squares.
  Context {I : Type}.
  Implicit Types (K : matrix I I) (x : I -> R).

  (** Pairs (d, u), each of which stands for d (u · x)². *)
  Definition signed_squares K : list (R * (I -> R)) :=
    repeatedly (length (rows K)) (fun later S =>
      let along := fun '(i, j) => cell S i i + 2 * cell S i j + cell S j j in
      first_with (list_prod (rows K) (rows K)) (fun place => along place <> 0) (fun '(i, j) =>
        let '(d, u) := (/ along (i, j), entry (vector_add (row S i) (row S j))) in
        (d, u) :: later (Matrix (rows K) (rows K) (fun r c => cell S r c - d * u r * u c))) (fun _ => []))
      (fun _ => []) K.

  Definition is_sum_of K (squares : list (R * (I -> R))) : Prop := rows K = columns K /\
    every_cell K (fun i j => cell K i j = sum squares (fun own => fst own * snd own i * snd own j)).

  Definition quadratic K x : R := inner (row_times (Vector (rows K) x) K) (Vector (rows K) x).
  Definition across K (u : I -> R) x : R := sum (rows K) (fun i => x i * u i).

  Lemma quadratic_by_squares K squares x : is_sum_of K squares ->
    quadratic K x = sum squares (fun own => fst own * (across K (snd own) x * across K (snd own) x)).
  Proof.
    intros [Hsquare Hcells]. unfold quadratic, inner, across. cbn -[sum]. rewrite <- Hsquare.
    transitivity (sum (rows K) (fun j => sum (rows K) (fun i =>
      sum squares (fun own => fst own * (x i * snd own i * (x j * snd own j)))))).
    - apply sum_ext. intros j Hj. rewrite <- sum_times_r. apply sum_ext. intros i Hi.
      rewrite (Hcells i Hi j) by now rewrite <- Hsquare. rewrite <- sum_times_l, <- sum_times_r. apply sum_ext. intros.
      ring.
    - rewrite (sum_ext _ _ _ (fun j _ => sum_swap _ _ _)), sum_swap. apply sum_ext. intros own _.
      rewrite <- (sum_times_l _ (sum _ _)), <- sum_times_l. apply sum_ext. intros j _.
      now rewrite sum_times_l, sum_times_r.
  Qed.

  Definition shifted K (t : R) : matrix I I := matrix_subtract K (matrix_scale t (unit_matrix (rows K))).

  Lemma quadratic_shifted K t x : NoDup (rows K) -> rows K = columns K ->
    quadratic (shifted K t) x = quadratic K x - t * across K x x.
  Proof.
    intros Hdistinct Hsquare. unfold quadratic, inner, across. cbn -[sum].
    rewrite <- Hsquare, <- sum_times_l, <- sum_minus.
    apply sum_ext. intros j Hj. rewrite (sum_ext _ _ (fun i => x i * cell K i j - t * (x i * If i = j then 1 else 0)))
      by (intros; ring).
    rewrite sum_minus, sum_times_l, sum_unit_r by easy. ring.
  Qed.

  Definition those_with (P : R -> Prop) (squares : list (R * (I -> R))) : list (I -> R) :=
    flat_map (fun own => If P (fst own) then [snd own] else []) squares.

  Lemma in_those_with (P : R -> Prop) squares own :
    In own squares -> P (fst own) -> In (snd own) (those_with P squares).
  Proof. intros Hown HP. apply in_flat_map. exists own. rewrite If_true by easy. now split; [| left]. Qed.

  Definition combination K (k : Z) (B : Z -> I -> R) (c : Z -> R) : I -> R :=
    entry (row_times (Vector (below k) c) (Matrix (below k) (rows K) B)).

  Lemma across_combination K k B c u :
    across K u (combination K k B c) = sum (below k) (fun r => c r * across K u (B r)).
  Proof. apply sum_assoc. Qed.

  (** * Bounds *)

  (** With fewer than [k] positive squares, every space of [k] dimensions has a direction in which they vanish. *)
  Definition shows_at_most K (k : Z) (t : R) : Prop :=
    let squares := signed_squares (shifted K t) in
    (count_of (those_with (Rlt 0) squares) < k)%Z /\ is_sum_of (shifted K t) squares.

  Lemma shown_at_most K k t s : NoDup (rows K) -> shows_at_most K k t -> is_at_least_on_a_space K k s -> s <= t.
  Proof.
    intros Hdistinct [Hfew Hsum] (B & Hrank & Hspace). set (squares := signed_squares _) in *.
    assert (Hcount : count_of (below k) = k) by (apply count_below; unfold count_of in Hfew; lia).
    pose (W := Matrix (below k) (those_with (Rlt 0) squares) (fun r u => across K u (B r))).
    apply Rnot_lt_le. intros Hts. enough (rank W = k) by (pose proof (rank_le_columns W); cbn [W columns] in *; lia).
    rewrite <- Hcount. apply (independent_rows_full_rank W (below_distinct k)). intros c Hc.
    apply (full_row_rank_independent (Matrix (below k) (rows K) B)); [now rewrite Hrank |].
    set (x := combination K k B c). pose proof (Hspace c : s * across K x x <= quadratic K x) as Hlarge.
    assert (Hsmall : quadratic (shifted K t) x <= sum squares (fun _ => 0)).
    { rewrite (quadratic_by_squares _ _ _ Hsum). apply sum_le. intros own Hown. destruct (Rlt_dec 0 (fst own)); [| nra].
      change (across (shifted K t)) with (across K). unfold x.
      rewrite across_combination. cbn [W rows columns cell] in Hc. rewrite Hc; [lra |].
      now apply in_those_with. }
    rewrite quadratic_shifted, sum_constant in Hsmall by (easy || apply Hsum).
    assert (0 <= across K x x) by (apply sum_nonneg; intros; nra).
    apply (squares_vanish (rows K) x). fold (across K x x). nra.
  Qed.

  (** [k] independent rows of the projection on the space where the negative squares vanish. *)
  Definition space_without K (k : Z) (lines : list (I -> R)) : Z -> I -> R :=
    let U := Matrix (below (count_of lines)) (rows K) (fun p => nth (Z.to_nat p) lines (fun _ => 0)) in
    let P := matrix_subtract (unit_matrix (rows K)) (guessed_pinv U ** U) in
    let independent := map (fun place => cell P (fst place)) (pivots P) in
    fun r => nth (Z.to_nat r) independent (fun _ => 0).

  Definition shows_at_least K (k : Z) (t : R) : Prop :=
    let squares := signed_squares (shifted K t) in
    let negative := those_with (fun d => d < 0) squares in
    let B := space_without K k negative in
    rank (Matrix (below k) (rows K) B) = k /\ every negative (fun u => every (below k) (fun r => across K u (B r) = 0))
    /\ is_sum_of (shifted K t) squares.

  Lemma shown_at_least K k t : NoDup (rows K) -> shows_at_least K k t -> is_at_least_on_a_space K k t.
  Proof.
    intros Hdistinct (Hrank & Hvanish & Hsum). set (B := space_without _ _ _) in *. exists B. split; [easy |]. intros c.
    set (x := combination K k B c). change (t * across K x x <= quadratic K x).
    enough (Hsign : 0 <= quadratic (shifted K t) x)
      by (rewrite quadratic_shifted in Hsign by (easy || apply Hsum); lra).
    rewrite (quadratic_by_squares _ _ _ Hsum). apply sum_nonneg. intros own Hown.
    destruct (Rlt_dec (fst own) 0); [| nra].
    change (across (shifted K t)) with (across K). unfold x. rewrite across_combination, sum_zero; [lra |].
    intros q Hq. rewrite (Hvanish (snd own)); [ring | now apply in_those_with | easy].
  Qed.

  Definition shows_between K k (low high : R) : Prop :=
    shows_at_most K k high /\ shows_at_least K k low /\ NoDup (rows K).

  Lemma shown_between K k low high : shows_between K k low high -> low <= eigenvalue K k <= high.
  Proof.
    intros (Hhigh & Hlow & Hdistinct). apply shown_at_least in Hlow; [| easy].
    pose proof (fun s => shown_at_most K k high s Hdistinct Hhigh).
    split; [now apply (le_supremum _ high) | apply supremum_le; eauto].
  Qed.

  (** Two ranges to try. The first is one simple fraction. *)
  Definition bisected (times : nat) K (k : Z) : list (R * R) :=
    let far := IZR (ceil (sum (rows K) (fun i => norm1 (row K i)))) in
    let '(low, high) := repeatedly times (fun '(low, high) => let t := (low + high) / 2 in
      If (count_of (those_with (Rlt 0) (signed_squares (shifted K t))) < k)%Z then (low, t) else (t, high))
      (- far, far) in
    let simple := simplest_fraction times low high in [(simple, simple); (low, high)].

  Definition shows_semidefinite K : Prop :=
    let squares := signed_squares K in is_symmetric K /\ is_sum_of K squares /\ every squares (fun own => 0 <= fst own).
End Squares.

Lemma eigenvalue_equation I `{Precision} : @eigenvalue I = fun K k =>
  first_with (bisected (literal (digits + 4)%nat) K k) (fun range => shows_between K k (fst range) (snd range))
    (fun range => clamped (fst range) (snd range) (left_open (eigenvalue K k))) (fun _ => left_open (eigenvalue K k)).
Proof.
  extensionality K. extensionality k. apply (first_with_spec (eq (eigenvalue K k))); [| easy].
  intros range _ Hrange. symmetry. now apply clamped_id, shown_between.
Qed.

Definition eigenvalue_derived (I : Set) `{Equality I, Precision} := derivation_of (@eigenvalue I).

Definition shows_semidefinite_twin := twin_of (@shows_semidefinite Z).

Lemma is_semidefinite_matrix_refines : refines is_semidefinite_matrix (fun K => when_true (shows_semidefinite_twin K)).
Proof.
  assert (Hshows : refines (@shows_semidefinite Z) shows_semidefinite_twin) by derived.
  intros K K' HK. apply (refines_if _ (shows_semidefinite K)); [| now apply Hshows].
  intros (Hsymmetric & Hsum & Hsigns). split; [easy |]. intros x. change (0 <= quadratic K x).
  rewrite (quadratic_by_squares _ _ _ Hsum). apply sum_nonneg. intros own Hown. specialize (Hsigns own Hown).
  cbn in Hsigns. nra.
Qed.
