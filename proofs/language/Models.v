(** Models: their tables, and the chances, beliefs and values that follow from them. *)

From Pomcheck Require Export Histories.

(** What pomcheck chooses when it reads a model as a PSR. A statement is about every choice that [Psr.is_psr] allows.
    The lists of histories are by the number h of actions, and each history ends with an observation 0 after them. *)
Record choices : Type := Choices {
  (** The core tests of each step, and [Some m] if these are the m-step futures. *)
  listed_tests : Z -> list history;
  tests_are_futures : option Z;
  (** The histories of [core_matrix], and those of [core_history]. *)
  matrix_histories : Z -> list history;
  basis_histories : Z -> list history;
  (** The rows and the columns of [dynamics]. *)
  dynamics_tests : Z -> list history;
  dynamics_histories : Z -> list history }.

(** A model has latent states, or is known by its likelihood alone, or has been given operators that may describe no
    system. Those are q₀ by test, and M(o, a, h) by h, o, a, row and column. *)
Inductive source : Type :=
  | From_tables
  | From_likelihood (own : history -> R)
  | From_operators (own : history -> R) (start : Z -> R) (operator : Z -> Z -> Z -> Z -> Z -> R).

Record model : Type := Model {
  states : Z;
  actions : Z;
  observations : Z;
  horizon : Z;
  (** P(s₁ = s). *)
  starts_in : Z -> R;
  (** [emits h a s o] is P(o_h = o | s_h = s, a_{h-1} = a). At step 1, a is 0. *)
  emits : Z -> Z -> Z -> Z -> R;
  (** [moves h a s t] is P(s_{h+1} = t | s_h = s, a_h = a). *)
  moves : Z -> Z -> Z -> Z -> R;
  (** [pays h o a] and [pays_unseen h s a] are the two parts of the mean reward. *)
  pays : Z -> Z -> Z -> R;
  pays_unseen : Z -> Z -> Z -> R;
  discount : R;
  (** A silent first step always shows observation 0. *)
  is_silent : bool;
  has_costs : bool;
  source_of : source;
  choices_of : choices }.

Section Model.
  Variable M : model.

  Definition has_states : Prop := match source_of M with From_tables => True | _ => False end.
  Definition is_step (h : Z) : Prop := (1 <= h <= horizon M)%Z.
  Definition is_action (a : Z) : Prop := (0 <= a < actions M)%Z.
  Definition is_observation (o : Z) : Prop := (0 <= o < observations M)%Z.

  (** * Tables *)

  Definition initial : vector Z := Vector (below (states M)) (starts_in M).
  Definition emission_after (h a : Z) : matrix Z Z := Matrix (below (states M)) (below (observations M)) (emits M h a).
  Definition emission (h : Z) : matrix Z Z := emission_after h 0.
  Definition transition (h a : Z) : matrix Z Z := Matrix (below (states M)) (below (states M)) (moves M h a).
  Definition reward (h : Z) : matrix Z Z := Matrix (below (observations M)) (below (actions M)) (pays M h).
  Definition latent_reward (h : Z) : matrix Z Z := Matrix (below (states M)) (below (actions M)) (pays_unseen M h).

  Definition shows (h : Z) : Prop := is_step h /\ (h = 1%Z -> is_silent M = false).
  Definition ignores_the_action (h : Z) : Prop :=
    every (below (actions M)) (fun a => matrix_equal (emission_after h a) (emission h)).

  Definition states_exists : Prop := has_states.
  Definition initial_exists : Prop := has_states.
  Definition emission_after_exists (h a : Z) : Prop := has_states /\ shows h /\ is_action a.
  Definition emission_exists (h : Z) : Prop := has_states /\ shows h /\ ignores_the_action h.
  Definition transition_exists (h a : Z) : Prop := has_states /\ (1 <= h < horizon M)%Z /\ is_action a.
  Definition reward_exists (h : Z) : Prop := is_step h.
  Definition latent_reward_exists (h : Z) : Prop := has_states /\ is_step h.

  Definition has_valid_tables : Prop :=
    is_law initial
    /\ every (between 1 (horizon M)) (fun h => every (below (actions M)) (fun a => has_laws_as_rows (emission_after h a)))
    /\ every (between 1 (horizon M - 1)) (fun h => every (below (actions M)) (fun a => has_laws_as_rows (transition h a))).

  (** It is known to describe a system. One from [with_entries] or [with_parameters] need not. *)
  Definition is_valid : Prop :=
    match source_of M with From_tables => has_valid_tables | From_likelihood _ => True | From_operators _ _ _ => False end.

  (** * Chances *)

  Definition histories (h : Z) : list history := sequences_of (observations M) (actions M) (Z.to_nat (h - 1)).
  Definition histories_exists (h : Z) : Prop := is_step h.

  Fixpoint fits (tau : history) : Prop :=
    match tau with
    | first_seen o => is_observation o
    | extend before a o => fits before /\ is_action a /\ is_observation o
    end.
  Definition is_history (tau : history) : Prop := fits tau /\ (steps tau <= horizon M)%Z.

  (** The chance of the observations of [tau] jointly with the state [s] at its end, if its actions are taken. *)
  Fixpoint forward (tau : history) (s : Z) : R :=
    match tau with
    | first_seen o => starts_in M s * emits M 1 0 s o
    | extend before a o =>
        sum (below (states M)) (fun r => forward before r * moves M (steps before) a r s) * emits M (steps tau) a s o
    end.

  Definition likelihood (tau : history) : R :=
    match source_of M with
    | From_tables => sum (below (states M)) (forward tau)
    | From_likelihood own | From_operators own _ _ => own tau
    end.
  Definition likelihood_exists (tau : history) : Prop := is_history tau.

  Definition belief (tau : history) : vector Z := Vector (below (states M)) (fun s => forward tau s / likelihood tau).
  Definition belief_exists (tau : history) : Prop := has_states /\ is_history tau /\ likelihood tau <> 0.

  Definition is_for (pi : policy) : Prop := policy_actions pi = actions M /\ policy_horizon pi = horizon M.

  Definition chance (pi : policy) (tau : history) : R := likelihood tau * weight pi tau.
  Definition chance_exists (pi : policy) (tau : history) : Prop := is_for pi /\ is_history tau.

  Definition run (pi : policy) (h : Z) : vector history := Vector (histories h) (chance pi).
  Definition run_exists (pi : policy) (h : Z) : Prop := is_valid /\ is_for pi /\ is_step h.

  (** * Values *)

  (** The mean reward for taking [a] after [tau], times the likelihood of [tau]. *)
  Definition payment (tau : history) (a : Z) : R :=
    likelihood tau * pays M (steps tau) (last_seen tau) a
    + match source_of M with
      | From_tables => sum (below (states M)) (fun s => forward tau s * pays_unseen M (steps tau) s a)
      | _ => 0
      end.

  Definition value (pi : policy) : R :=
    sum (between 1 (horizon M)) (fun h => powerRZ (discount M) (h - 1)
      * sum (histories h) (fun tau => sum (below (actions M)) (fun a => weight_with pi tau a * payment tau a))).
  Definition value_exists (pi : policy) : Prop := is_valid /\ is_for pi.

  (** * All policies. They may read the whole history, and randomise. *)

  Definition is_policy (pi : policy) : Prop := is_for pi /\ forall tau, is_law (act pi tau).

  Definition every_policy (P : policy -> Prop) : Prop := forall pi, is_policy pi -> P pi.
  Definition some_policy (P : policy -> Prop) : Prop := exists pi, is_policy pi /\ P pi.

  Definition policy_maximum (f : policy -> R) : R := supremum (fun x => some_policy (fun pi => x = f pi)).
  Definition policy_minimum (f : policy -> R) : R := - policy_maximum (fun pi => - f pi).
End Model.
