(** A model as a vector: of the entries of its tables, or of the parameters of its PSR. *)

From Pomcheck Require Export Predictions.

Section Places.
  Context {I : Type}.

  (** The numbers at some places, in the order of the places. *)
  Definition listed_at (places : list I) (number : I -> R) : vector Z :=
    Vector (below (count_of places)) (fun i => nth (Z.to_nat i) (map number places) 0).

  Fixpoint position_in (places : list I) (place : I) : Z :=
    match places with [] => 0%Z | first :: rest => If first = place then 0%Z else (position_in rest place + 1)%Z end.

  (** The entry of [v] that stands for a place, if the place is listed. *)
  Definition entry_for (places : list I) (v : vector Z) (place : I) (otherwise : R) : R :=
    If In place places then entry v (position_in places place) else otherwise.
End Places.

(** * Tables *)

Inductive table_place : Type := In_initial (s : Z) | In_emission (h a s o : Z) | In_transition (h a s t : Z).

Section Tables.
  Variable M : model.

  (** Emissions that do not depend on the action count once, as those after action 0. *)
  Definition listed_actions (h : Z) : list Z := If ignores_the_action M h then [0%Z] else below (actions M).
  Definition listed_action (h a : Z) : Z := If ignores_the_action M h then 0%Z else a.

  Definition table_places : list table_place :=
    map In_initial (below (states M))
    ++ flat_map (fun h => flat_map (fun a => flat_map (fun s =>
         map (In_emission h a s) (below (observations M))) (below (states M))) (listed_actions h)) (shown_steps M)
    ++ flat_map (fun h => flat_map (fun a => flat_map (fun s =>
         map (In_transition h a s) (below (states M))) (below (states M))) (below (actions M)))
         (between 1 (horizon M - 1)).

  Definition table_entry (place : table_place) : R :=
    match place with
    | In_initial s => starts_in M s
    | In_emission h a s o => emits M h a s o
    | In_transition h a s t => moves M h a s t
    end.

  Definition entries : vector Z := listed_at table_places table_entry.

  Definition with_entries (v : vector Z) : model :=
    let new place := entry_for table_places v place (table_entry place) in
    {| states := states M; actions := actions M; observations := observations M; horizon := horizon M;
       starts_in s := new (In_initial s);
       emits h a s o := new (In_emission h (listed_action h a) s o);
       moves h a s t := new (In_transition h a s t);
       pays := pays M; pays_unseen := pays_unseen M; discount := discount M;
       is_silent := is_silent M; has_costs := has_costs M; source_of := From_tables; choices_of := choices_of M |}.

  Definition entries_exists : Prop := has_states M.
  Definition with_entries_exists (v : vector Z) : Prop := has_states M /\ same_indices v entries.
End Tables.

(** * Operators *)

Inductive parameter_place : Type := In_start (u : Z) | In_operator (h o a u v : Z).

Section Operators.
  Variable f : model.

  Definition listed_observations (h : Z) : list Z :=
    if (is_silent f && (h =? 1)%Z)%bool then [0%Z] else below (observations f).

  (** Each operator comes column by column. *)
  Definition parameter_places : list parameter_place :=
    map In_start (below (test_count f 1))
    ++ flat_map (fun h => flat_map (fun o => flat_map (fun a => flat_map (fun v =>
         map (fun u => In_operator h o a u v) (below (test_count f (h + 1)))) (below (test_count f h)))
         (below (actions f))) (listed_observations h)) (between 1 (horizon f - 1)).

  Definition parameter_at (place : parameter_place) : R :=
    match place with In_start u => entry (start f) u | In_operator h o a u v => cell (operator f h o a) u v end.

  Definition parameters : vector Z := listed_at parameter_places parameter_at.

  (** A last observation that is itself a test has the weight of that test. Any other keeps its weights. *)
  Definition new_last_weights (o v : Z) : R :=
    If In (first_seen o) (tests_of f (horizon f)) then (If test f (horizon f) v = first_seen o then 1 else 0)
    else last_weights f o v.

  Section Given.
    Variables (given_start : Z -> R) (given_operator : Z -> Z -> Z -> Z -> Z -> R).

    (** The product of the operators along [tau], applied to q₀. *)
    Fixpoint operator_product (tau : history) (u : Z) : R :=
      match tau with
      | first_seen _ => given_start u
      | extend before a _ =>
          sum (below (test_count f (steps before))) (fun v =>
            given_operator (steps before) (last_seen before) a u v * operator_product before v)
      end.

    (** The weights of observation [o] at step [h], which [later] steps follow: those of all its futures under
        action 0. *)
    Fixpoint observation_weights (later : nat) (h o v : Z) : R :=
      match later with
      | O => new_last_weights o v
      | S fewer =>
          sum (below (test_count f (h + 1))) (fun u =>
            sum (below (observations f)) (fun next => observation_weights fewer (h + 1) next u)
            * given_operator h o 0%Z u v)
      end.

    Definition likelihood_by_operators (tau : history) : R :=
      sum (below (test_count f (steps tau))) (fun v =>
        observation_weights (Z.to_nat (horizon f - steps tau)) (steps tau) (last_seen tau) v * operator_product tau v).
  End Given.

  Definition with_parameters (x : vector Z) : model :=
    let new_start u := entry_for parameter_places x (In_start u) 0 in
    let new_operator h o a u v :=
      if (h =? horizon f)%Z then new_last_weights o v else entry_for parameter_places x (In_operator h o a u v) 0 in
    {| states := 1; actions := actions f; observations := observations f; horizon := horizon f;
       starts_in _ := 0; emits _ _ _ _ := 0; moves _ _ _ _ := 0;
       pays := pays f; pays_unseen _ _ _ := 0; discount := 1; is_silent := is_silent f; has_costs := false;
       source_of := From_operators (likelihood_by_operators new_start new_operator) new_start new_operator;
       choices_of := choices_of f |}.

  Definition parameters_exists : Prop := start_exists f.
  Definition with_parameters_exists (x : vector Z) : Prop := start_exists f /\ same_indices x parameters.
End Operators.
