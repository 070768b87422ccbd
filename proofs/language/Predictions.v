(** A model as a PSR: its tests, its predictions and its operators, and the type [psr].

    A past is a sequence o₁ a₁ … o_h a_h with an observation 0 after it that is no part of it. It is followed by the
    tests of step h + 1. *)

From Pomcheck Require Export Types.

Definition history_at (range : list history) (i : Z) : history := nth (Z.to_nat i) range (first_seen 0).

Fixpoint actions_of (tau : history) : list Z :=
  match tau with first_seen _ => [] | extend before a _ => actions_of before ++ [a] end.

Section Model.
  Variable f : model.

  Definition is_level (h : Z) : Prop := (0 <= h < horizon f)%Z.
  Definition is_given_by_operators : Prop := match source_of f with From_operators _ _ _ => True | _ => False end.

  (** * Tests *)

  Definition tests_of (h : Z) : list history := listed_tests (choices_of f) h.
  Definition test_count (h : Z) : Z := count_of (tests_of h).
  Definition test (h u : Z) : history := history_at (tests_of h) u.

  Definition action_sequences_at (h : Z) : Z := count_of (nodup (list_eq_dec Z.eq_dec) (map actions_of (tests_of h))).
  Definition action_sequences : Z := largest_whole (between 1 (horizon f)) action_sequences_at.

  (** [f.m]. *)
  Definition futures_length : Z := match tests_are_futures (choices_of f) with Some m => m | None => 0%Z end.

  Definition action_sequences_exists : Prop := is_valid f \/ is_given_by_operators.
  Definition test_count_exists (h : Z) : Prop := action_sequences_exists /\ is_step f h.
  Definition test_exists (h u : Z) : Prop := test_count_exists h /\ (0 <= u < test_count h)%Z.
  Definition futures_length_exists : Prop := is_valid f /\ tests_are_futures (choices_of f) <> None.

  (** The tests keep the rank of the system-dynamics matrix at each step. *)
  Definition has_core_tests : Prop :=
    every (below (horizon f)) (fun h => rank (joint_chances f (tests_of (h + 1)) h) = psr_rank_at f h).

  (** * Predictions *)

  Definition chance_of_past (past : history) : R :=
    match past with first_seen _ => 1 | extend before _ _ => likelihood f before end.

  (** The chance of the test [u], given the past. *)
  Definition prediction (past u : history) : R := likelihood f (with_test past u) / chance_of_past past.

  Definition predictions_on (some_tests some_pasts : list history) : matrix Z Z :=
    Matrix (below (count_of some_tests)) (below (count_of some_pasts))
      (fun u j => prediction (history_at some_pasts j) (history_at some_tests u)).

  Definition core_matrix (h : Z) : matrix Z Z := predictions_on (tests_of (h + 1)) (matrix_histories (choices_of f) h).
  Definition core_history (h i : Z) : history := history_at (basis_histories (choices_of f) h) i.

  Definition dynamics (h : Z) : matrix Z Z :=
    predictions_on (dynamics_tests (choices_of f) h) (dynamics_histories (choices_of f) h).

  Definition predictions (h : Z) (tau : history) : vector Z :=
    let some_pasts := dynamics_histories (choices_of f) h in
    Vector (below (count_of some_pasts)) (fun j => prediction (history_at some_pasts j) tau).

  Definition dynamics_exists (h : Z) : Prop := is_valid f /\ is_level h.
  Definition core_matrix_exists (h : Z) : Prop :=
    dynamics_exists h /\ rank (joint_chances f (tests_of (h + 1)) h) = psr_rank_at f h.
  Definition core_history_exists (h i : Z) : Prop := dynamics_exists h /\ (0 <= i < psr_rank_at f h)%Z.
  Definition predictions_exists (h : Z) (tau : history) : Prop :=
    dynamics_exists h /\ fits f tau /\ (h + steps tau <= horizon f)%Z.

  (** * Operators *)

  (** The chance of each test of step [h], jointly with each past. *)
  Definition joint_with_tests (h : Z) : matrix Z history :=
    Matrix (below (test_count h)) (pasts f (h - 1)) (fun u past => likelihood f (with_test past (test h u))).

  (** The least weights on the tests of step [h] that give the chance of [rho] after every past. They lie in the span
      of the predictive states. *)
  Definition test_weights (h : Z) (rho : history) : vector Z :=
    row_times (Vector (pasts f (h - 1)) (fun past => likelihood f (with_test past rho))) (pinv (joint_with_tests h)).

  Definition start : vector Z :=
    Vector (below (test_count 1))
      (fun u => match source_of f with From_operators _ given _ => given u | _ => likelihood f (test 1 u) end).

  (** Row [u] has the weights of o, a and then test [u] of the next step. *)
  Definition operator (h o a : Z) : matrix Z Z :=
    Matrix (below (test_count (h + 1))) (below (test_count h)) (fun u v =>
      match source_of f with
      | From_operators _ _ given => given h o a u v
      | _ => entry (test_weights h (join (first_seen o) a (test (h + 1) u))) v
      end).

  (** The weights of a last observation. A model that is given by operators holds them as row 0 of M(o, 0, H). *)
  Definition last_weights (o v : Z) : R :=
    match source_of f with
    | From_operators _ _ given => given (horizon f) o 0%Z 0%Z v
    | _ => entry (test_weights (horizon f) (first_seen o)) v
    end.

  Definition start_exists : Prop := is_valid f /\ has_core_tests \/ is_given_by_operators.
  Definition operator_exists (h o a : Z) : Prop :=
    start_exists /\ (1 <= h < horizon f)%Z /\ is_observation f o /\ is_action f a.

  (** * The type [general psr] *)

  (** Whatever the actions, the likelihood is a law of the observations, and each depends on earlier actions alone. *)
  Definition is_controlled_process : Prop :=
    every (between 1 (horizon f)) (fun h => every (histories f h) (fun tau => 0 <= likelihood f tau))
    /\ sum (below (observations f)) (fun o => likelihood f (first_seen o)) = 1
    /\ every (between 1 (horizon f - 1)) (fun h => every (histories f h) (fun tau =>
         every (below (actions f)) (fun a =>
           sum (below (observations f)) (fun o => likelihood f (extend tau a o)) = likelihood f tau))).

  (** What a [psr/1] file holds. It counts as having one state. *)
  Definition is_system_without_states : Prop :=
    match source_of f with From_likelihood _ => True | _ => False end
    /\ (states f = 1 /\ 1 <= actions f /\ 1 <= observations f /\ 1 <= horizon f)%Z
    /\ is_controlled_process
    /\ is_plain f /\ rewards_are f latent_reward (fun r => r = 0).

  (** The m-step futures of step [h]. Those of a silent step begin with observation 0. *)
  Definition listed_futures (h m : Z) : list history :=
    let all := futures_after f (h - 1) m in
    if (is_silent f && (h =? 1)%Z)%bool then filter (fun u => (observation_at u 1 =? 0)%Z) all else all.

  Definition lists_its_tests : Prop :=
    every (between 1 (horizon f)) (fun h =>
      NoDup (tests_of h) /\ every (tests_of h) (fun u => In u (all_tests f (h - 1)))
      /\ match tests_are_futures (choices_of f) with
         | Some m => (1 <= m)%Z /\ tests_of h = listed_futures h m
         | None => True
         end).

  Definition are_possible_pasts (h : Z) (some_pasts : list history) : Prop :=
    every some_pasts (fun past => In past (pasts f h) /\ 0 < chance_of_past past).

  (** Their columns are a basis of those of the whole system-dynamics matrix. *)
  Definition are_core_histories (h : Z) (some_pasts : list history) : Prop :=
    are_possible_pasts h some_pasts /\ count_of some_pasts = psr_rank_at f h
    /\ rank (predictions_on (all_tests f h) some_pasts) = psr_rank_at f h.

  Definition is_block_of_full_rank (h : Z) : Prop :=
    every (dynamics_tests (choices_of f) h) (fun u => In u (all_tests f h))
    /\ are_possible_pasts h (dynamics_histories (choices_of f) h)
    /\ rank (dynamics h) = psr_rank_at f h.

  (** The histories of [core_matrix] may be any core histories, and so may be the best that pomcheck finds. *)
  Definition is_psr : Prop :=
    (is_general_pomdp f \/ is_system_without_states)
    /\ lists_its_tests /\ has_core_tests
    /\ every (below (horizon f)) (fun h =>
         are_core_histories h (matrix_histories (choices_of f) h)
         /\ are_core_histories h (basis_histories (choices_of f) h)
         /\ is_block_of_full_rank h).
End Model.

Definition has_same_tests (f g : model) : Prop :=
  tests_are_futures (choices_of f) = tests_are_futures (choices_of g)
  /\ every (between 1 (horizon f)) (fun h => tests_of f h = tests_of g h).
