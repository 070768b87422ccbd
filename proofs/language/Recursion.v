(** Recursive definitions.

    [recursive step x] is what the call on [x] settles on as the recursion is allowed to go ever deeper. Where
    pomcheck's evaluation ends, that is its result. So no argument for termination is needed to state a lemma. *)

From Pomcheck Require Export Histories.

Definition settles_at {A : Type} (sequence : nat -> A) (n : nat) : Prop :=
  forall m, (n <= m)%nat -> sequence m = sequence n.

Definition eventually {A : Type} (sequence : nat -> A) : A := sequence (chosen O (settles_at sequence)).

(** What a recursion may return. An array settles entry by entry, since it may hold anything outside its indices. *)
Class Result (A : Type) : Type := { unfinished : A; limit_of : (nat -> A) -> A }.

#[export] Instance real_result : Result R := { unfinished := 0; limit_of := eventually }.
#[export] Instance whole_result : Result Z := { unfinished := 0%Z; limit_of := eventually }.
#[export] Instance history_result : Result history := { unfinished := first_seen 0; limit_of := eventually }.

#[export] Instance vector_result (I : Type) : Result (vector I) := {
  unfinished := Vector [] (fun _ => 0);
  limit_of x := Vector (eventually (fun n => indices (x n))) (fun i => eventually (fun n => entry (x n) i)) }.

#[export] Instance matrix_result (I J : Type) : Result (matrix I J) := {
  unfinished := Matrix [] [] (fun _ _ => 0);
  limit_of K := Matrix (eventually (fun n => rows (K n))) (eventually (fun n => columns (K n)))
    (fun i j => eventually (fun n => cell (K n) i j)) }.

Definition recursive {X A : Type} `{Result A} (step : (X -> A) -> X -> A) (x : X) : A :=
  limit_of (fun depth => Nat.iter depth step (fun _ => unfinished) x).

(** The call on [x] ends, and all that it reads exists. *)
Definition recursive_exists {X : Type} (step : (X -> Prop) -> X -> Prop) (x : X) : Prop :=
  exists depth, Nat.iter depth step (fun _ => False) x.
