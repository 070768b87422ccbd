(** A rule for spanners and one for designs that can be computed. A statement is about all rules, so any may
    refute it. *)

From Pomcheck Require Import Designs.
From Pomcheck Require Export Elimination Translation Sums.
Import MatrixNotations.

Definition rows_at (K : matrix Z Z) (places : list Z) : matrix Z Z :=
  Matrix (below (count_of places)) (columns K) (fun k => cell K (nth (Z.to_nat k) places 0%Z)).

(** From the first independent rows, it brings in the row with the largest coefficient until none is above 1. *)
Definition spanning_rows (K : matrix Z Z) : list Z :=
  repeatedly 100 (fun later places =>
    let C := K ** guessed_pinv (rows_at K places) in
    let cells := list_prod (rows C) (columns C) in
    let most := maximum cells (fun '(i, k) => Rabs (cell C i k)) in
    If most <= 1 then places else first_with cells (fun '(i, k) => Rabs (cell C i k) = most)
      (fun '(i, k) => later (map (fun own => If own = k then i else nth (Z.to_nat own) places 0%Z) (columns C)))
      (fun _ => places)) (fun places => places) (map fst (pivots K)).

Definition shows_spanner (K B : matrix Z Z) : Prop :=
  let C := K ** guessed_pinv B in
  rows B = below (rank K) /\ columns B = columns K
  /\ every (rows B) (fun k => some (rows K) (fun i => vector_equal (row B k) (row K i)))
  /\ every (rows K) (fun i =>
       every (rows B) (fun k => -1 <= cell C i k <= 1)
       /\ vector_equal (row K i) (row_times (Vector (rows B) (cell C i)) B)).

Definition computed_spanner (K : matrix Z Z) : matrix Z Z :=
  let B := rows_at K (spanning_rows K) in
  If shows_spanner K B then B else left_open (chosen (fun K => K) is_spanner_rule K).

(** From even weights on a spanner, it adds to the row of the largest leverage until that is small enough. *)
Definition guessed_design (K : matrix Z Z) (u : R) : vector Z :=
  let places := spanning_rows K in
  repeatedly 400 (fun later counts =>
    let w := vector_scale (/ total counts) counts in
    let undo := guessed_pinv (Matrix (columns K) (columns K) (fun j k =>
      expectation w (fun i => cell K i j * cell K i k))) in
    let leverages := Vector (rows K) (fun i => inner (row_times (row K i) undo) (row K i)) in
    let most := largest leverages in
    If most <= (1 + u) * IZR (count_of places) then w else first_with (rows K) (fun i => entry leverages i = most)
      (fun i => later (vector_add counts (row (unit_matrix (rows K)) i))) (fun _ => w))
    (fun counts => counts) (Vector (rows K) (fun i => If In i places then 1 else 0)).

Definition computed_design (K : matrix Z Z) (u : R) : vector Z :=
  let w := guessed_design K u in
  If is_design K u w then w else left_open (chosen (fun K _ => row K 0%Z) is_design_rule K u).

Definition computed_spanner_derived := derivation_of computed_spanner.

(** The translation puts these for the hypotheses on the rules. The kernel checks that those are about ours. *)
Definition is_spanner_rule_of_ours : Prop := is_spanner_rule computed_spanner.
Definition is_design_rule_of_ours : Prop := is_design_rule computed_design.

Lemma is_spanner_rule_of_ours_refines : refines is_spanner_rule_of_ours (Some true).
Proof.
  intros K Hrows Hcolumns HK. unfold computed_spanner. generalize (rows_at K (spanning_rows K)). intros B. cbv zeta.
  destruct (classic (shows_spanner K B)) as [HB |]; [rewrite If_true by easy | rewrite If_false by easy].
  - destruct HB as (Hheight & Hwidth & Hamong & Hspans). do 3 (split; [easy |]). intros i Hi. eexists.
    exact (Hspans i Hi).
  - now apply (chosen_spec (fun K => K) _ spanner_rule_exists).
Qed.

Lemma is_design_rule_of_ours_refines : refines is_design_rule_of_ours (Some true).
Proof.
  intros K u Hrows Hcolumns HK Hu. unfold computed_design. generalize (guessed_design K u). intros w. cbv zeta.
  destruct (classic (is_design K u w)); [now rewrite If_true | rewrite If_false by easy].
  now apply (chosen_spec (fun K _ => row K 0%Z) _ design_rule_exists).
Qed.
