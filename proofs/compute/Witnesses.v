(** Values as pomcheck writes them, and the tactic that decides a statement about them. *)

From Coq Require Import QArith.
From Pomcheck Require Export Elementary PolicyTwins.
Open Scope R_scope.

(** * Arrays *)

Definition vector_of (entries : list Q) : vector Z :=
  Vector (below (count_of entries)) (fun i => Q2R (nth (Z.to_nat i) entries (inject_Z 0))).

Definition matrix_of (lines : list (list Q)) : matrix Z Z :=
  Matrix (below (count_of lines)) (below (count_of (nth 0 lines [])))
    (fun i => entry (vector_of (nth (Z.to_nat i) lines []))).

(** * Models *)

(** Each list runs over the steps, actions, states or observations, in the order of the arguments in Models.v. Its
    last item also stands for all later ones. *)
Record tables : Type := Tables {
  state_count : Z;
  action_count : Z;
  observation_count : Z;
  step_count : Z;
  initial_table : list Q;
  emission_tables : list (list (list (list Q)));
  transition_tables : list (list (list (list Q)));
  reward_tables : list (list (list Q));
  latent_reward_tables : list (list (list Q));
  discount_factor : Q;
  starts_silently : bool;
  counts_costs : bool }.

(** What pomcheck chose when it read the model as a PSR, by step or by the number of actions. *)
Record chosen_lists : Type := Chosen_lists {
  chosen_tests : list (list history);
  chosen_futures : option Z;
  chosen_matrix_histories : list (list history);
  chosen_basis_histories : list (list history);
  chosen_dynamics_tests : list (list history);
  chosen_dynamics_histories : list (list history) }.

Definition nothing_chosen : chosen_lists := Chosen_lists [] None [] [] [] [].

#[export] Instance tables_flat : Flat tables := {}.
#[export] Instance chosen_lists_flat : Flat chosen_lists := {}.

Fixpoint item_or_last {A} (none : A) (items : list A) (i : Z) : A :=
  match items with [] => none | item :: rest => if (i <=? 0)%Z then item else item_or_last item rest (i - 1) end.

Definition number_at (table : list Q) (i : Z) : Q := item_or_last 0%Q table i.
Definition part_at {A} (table : list (list A)) (i : Z) : list A := item_or_last [] table i.

Definition initial_in t s := number_at (initial_table t) s.
Definition emission_in t h a s o := number_at (part_at (part_at (part_at (emission_tables t) (h - 1)) a) s) o.
Definition transition_in t h a s u := number_at (part_at (part_at (part_at (transition_tables t) (h - 1)) a) s) u.
Definition reward_in t h o a := number_at (part_at (part_at (reward_tables t) (h - 1)) o) a.
Definition latent_reward_in t h s a := number_at (part_at (part_at (latent_reward_tables t) (h - 1)) s) a.

Definition choices_in (own : chosen_lists) : choices :=
  let at_level lists h := nth (Z.to_nat h) lists [] in
  Choices (fun h => at_level (chosen_tests own) (h - 1)%Z) (chosen_futures own) (at_level (chosen_matrix_histories own))
    (at_level (chosen_basis_histories own)) (at_level (chosen_dynamics_tests own))
      (at_level (chosen_dynamics_histories own)).

Definition model_of (t : tables) (own : chosen_lists) : model := {|
  states := state_count t;
  actions := action_count t;
  observations := observation_count t;
  horizon := step_count t;
  starts_in s := Q2R (initial_in t s);
  emits h a s o := Q2R (emission_in t h a s o);
  moves h a s u := Q2R (transition_in t h a s u);
  pays h o a := Q2R (reward_in t h o a);
  pays_unseen h s a := Q2R (latent_reward_in t h s a);
  discount := Q2R (discount_factor t);
  is_silent := starts_silently t;
  has_costs := counts_costs t;
  source_of := From_tables;
  choices_of := choices_in own |}.

(** The history o₁ a₁ … o_h. *)
Definition history_of (items : list Z) : history :=
  (fix after tau items := match items with a :: o :: rest => after (extend tau a o) rest | _ => tau end)
    (first_seen (hd 0%Z items)) (tl items).

(** * Deciding *)

#[export] Instance no_suspects : Suspects | 100 := [].

Ltac with_digits count := let precision := fresh in pose (precision := count : Precision); by_its_twin.

(** Proves a statement about such values by computing its twin, with ever more digits. *)
Ltac by_computation := with_digits 24%nat || with_digits 64%nat || with_digits 128%nat.

(** Makes [name] a theorem if the proof succeeds in time, and else says so. The goal must be [True], and end with
    [Defined]. *)
Tactic Notation "attempt" ident(name) constr(claim) "by" tactic3(proof) :=
  first [assert claim by (timeout 120 (abstract proof using name)) | idtac "Coq did not prove" name]; exact I.
