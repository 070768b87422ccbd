(** The quantities of a model, and of two. [NAME_at M h] is [M.NAME[h]]. *)

From Pomcheck Require Export Algebra Models.

Definition largest_whole (range : list Z) (f : Z -> Z) : Z := fold_right (fun h => Z.max (f h)) 0%Z range.

(** The history [past] with the test [u] in place of its last observation. *)
Definition with_test (past u : history) : history :=
  match past with first_seen _ => u | extend before a _ => join before a u end.

Section OneModel.
  Variable M : model.

  Definition optimal_value : R := if has_costs M then policy_minimum M (value M) else policy_maximum M (value M).
  Definition optimal_value_exists : Prop := is_valid M.

  (** * Ranks *)

  (** The sequences o₁ a₁ … o_h a_h, each with an observation 0 after it. *)
  Definition pasts (h : Z) : list history := filter (fun tau => (last_seen tau =? 0)%Z) (histories M (h + 1)).

  (** The tests that can follow them: all, and the m-step futures, which are cut at the horizon. *)
  Definition all_tests (h : Z) : list history := flat_map (histories M) (between 1 (horizon M - h)).
  Definition futures_after (h m : Z) : list history := histories M (Z.min m (horizon M - h)).

  (** The chance of each test jointly with each past. Dividing a column by the chance of its past keeps the rank. *)
  Definition joint_chances (tests : list history) (h : Z) : matrix history history :=
    Matrix tests (pasts h) (fun u past => likelihood M (with_test past u)).

  (** [rank(dynamics(M, h))] is the first of these, and [rank(dynamics(M, h, m))] the second. *)
  Definition psr_rank_at (h : Z) : Z := rank (joint_chances (all_tests h) h).
  Definition futures_rank (h m : Z) : Z := rank (joint_chances (futures_after h m) h).
  Definition psr_rank : Z := largest_whole (below (horizon M)) psr_rank_at.

  Definition psr_rank_at_exists (h : Z) : Prop := is_valid M /\ (0 <= h < horizon M)%Z.
  Definition futures_rank_exists (h m : Z) : Prop := psr_rank_at_exists h /\ (1 <= m)%Z.
  Definition psr_rank_exists : Prop := is_valid M.

  Definition is_latent_system : Prop := has_states M /\ is_valid M.

  (** A row for each action and state. *)
  Definition all_transitions (h : Z) : matrix (Z * Z) Z :=
    Matrix (list_prod (below (actions M)) (below (states M))) (below (states M))
      (fun from => moves M h (fst from) (snd from)).

  Definition transition_rank_at (h : Z) : Z := rank (all_transitions h).
  Definition transition_rank : Z := largest_whole (between 1 (horizon M - 1)) transition_rank_at.
  Definition action_rank_at (h : Z) : Z := largest_whole (below (actions M)) (fun a => rank (transition M h a)).
  Definition action_rank : Z := largest_whole (between 1 (horizon M - 1)) action_rank_at.

  Definition transition_rank_at_exists (h : Z) : Prop := is_latent_system /\ (1 <= h < horizon M)%Z.
  Definition transition_rank_exists : Prop := is_latent_system /\ (2 <= horizon M)%Z.
  Definition action_rank_at_exists := transition_rank_at_exists.
  Definition action_rank_exists := transition_rank_exists.

  (** * Observability *)

  Definition shown_steps : list Z := between (if is_silent M then 2 else 1) (horizon M).

  Definition gamma_at (h : Z) : R := minimum (below (actions M)) (fun a => observability (emission_after M h a)).
  Definition gamma_least : R := minimum shown_steps gamma_at.

  Definition gamma_at_exists (h : Z) : Prop := is_latent_system /\ shows M h.
  Definition gamma_least_exists : Prop := is_latent_system /\ is_inhabited shown_steps.

  (** * Windows *)

  Definition emissions_ignore_actions : Prop := every (between 1 (horizon M)) (ignores_the_action M).

  (** If its oldest observation depends on the action before it, a window holds that action too. *)
  Definition share_a_window (L : Z) (tau rho : history) : Prop :=
    window_of L tau = window_of L rho
    /\ (ignores_the_action M (Z.max 1 (steps tau - L + 1))
        \/ last_taken (prefix tau (steps tau - L + 1)) = last_taken (prefix rho (steps rho - L + 1))).

  (** [P] holds of any two possible histories of [h] steps that end with the same window. *)
  Definition window_settles (L h : Z) (P : history -> history -> Prop) : Prop :=
    every (histories M h) (fun tau => every (histories M h) (fun rho =>
      0 < likelihood M tau -> 0 < likelihood M rho -> share_a_window L tau rho -> P tau rho)).

  Definition window_decodes (L : Z) : Prop :=
    (1 <= L)%Z /\ every (between 1 (horizon M)) (fun h => window_settles L h (fun tau rho =>
      some (below (states M)) (fun s => entry (belief M tau) s = 1 /\ entry (belief M rho) s = 1))).

  Definition window_predicts (L : Z) : Prop :=
    (1 <= L)%Z /\ every (between 1 (horizon M - 1)) (fun h => window_settles L h (fun tau rho =>
      every (below (actions M)) (fun a =>
        vector_equal (row_times (belief M tau) (transition M h a)) (row_times (belief M rho) (transition M h a))))).

  Definition decodable_length : Z := least window_decodes.
  Definition predictive_length : Z := least window_predicts.

  Definition decodable_length_exists : Prop := is_latent_system /\ window_decodes (horizon M).
  Definition predictive_length_exists : Prop := is_latent_system.
End OneModel.

Section TwoModels.
  Variables M N : model.

  Definition have_one_interface : Prop :=
    actions M = actions N /\ observations M = observations N /\ horizon M = horizon N /\ is_silent M = is_silent N.

  Definition distance : R :=
    policy_maximum M (fun pi =>
      sum (histories M (horizon M)) (fun tau => weight pi tau * Rabs (likelihood M tau - likelihood N tau))).
  Definition distance_exists : Prop := have_one_interface.

  Definition value_difference : R := policy_maximum M (fun pi => Rabs (value M pi - value N pi)).
  Definition value_difference_exists : Prop := have_one_interface /\ is_valid M /\ is_valid N.

  (** The largest [norm] of the difference between two corresponding rows of their tables. *)
  Definition table_distance (norm : vector Z -> R) : R :=
    let over (steps : list Z) (table : model -> Z -> Z -> matrix Z Z) :=
      maximum steps (fun h => maximum (below (actions M)) (fun a => maximum (below (states M)) (fun s =>
        norm (vector_subtract (row (table M h a) s) (row (table N h a) s))))) in
    Rmax (norm (vector_subtract (initial M) (initial N)))
      (Rmax (over (between 1 (horizon M)) emission_after) (over (between 1 (horizon M - 1)) transition)).

  Definition initial_distance : R := norm1 (vector_subtract (initial M) (initial N)).
  Definition row_distance : R := table_distance norm1.
  Definition entry_distance : R := table_distance norm_inf.

  Definition row_distance_exists : Prop := have_one_interface /\ has_states M /\ has_states N /\ states M = states N.
  Definition initial_distance_exists := row_distance_exists.
  Definition entry_distance_exists := row_distance_exists.
End TwoModels.
