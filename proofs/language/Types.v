(** The types of a [given], and their properties. *)

From Pomcheck Require Export Quantities.

(** * Arrays *)

Definition is_vector (n : Z) (x : vector Z) : Prop := (0 <= n)%Z /\ indices x = below n.
Definition is_distribution_on (n : Z) (x : vector Z) : Prop := is_vector n x /\ is_law x.

Definition is_matrix (n m : Z) (K : matrix Z Z) : Prop := (1 <= n /\ 1 <= m)%Z /\ rows K = below n /\ columns K = below m.
Definition is_kernel_on (n m : Z) (K : matrix Z Z) : Prop := is_matrix n m K /\ has_laws_as_rows K.

Definition all_entries (P : R -> Prop) (x : vector Z) : Prop := every (indices x) (fun i => P (entry x i)).
Definition all_cells (P : R -> Prop) (K : matrix Z Z) : Prop := every_cell K (fun i j => P (cell K i j)).

Definition is_positive (x : R) : Prop := 0 < x.
Definition is_nonnegative (x : R) : Prop := 0 <= x.
Definition is_certain (x : R) : Prop := x = 0 \/ x = 1.

Definition is_semidefinite_matrix (K : matrix Z Z) : Prop :=
  is_symmetric K /\ forall x : Z -> R, 0 <= inner (row_times (Vector (rows K) x) K) (Vector (rows K) x).

Definition is_block (K : matrix Z Z) : Prop :=
  every_cell K (fun i j => every (rows K) (fun k => cell K i j <> 0 -> cell K k j <> 0 -> i = k)).

(** * Models *)

Definition has_sizes (S A O H : Z) (M : model) : Prop :=
  states M = S /\ actions M = A /\ observations M = O /\ horizon M = H.

Section Model.
  Variable M : model.

  (** [general pomdp]. *)
  Definition is_general_pomdp : Prop :=
    source_of M = From_tables
    /\ (1 <= states M /\ 1 <= actions M /\ 1 <= observations M /\ 1 <= horizon M)%Z
    /\ has_valid_tables M
    /\ ignores_the_action M 1
    /\ (is_silent M = true -> every (below (states M)) (fun s => emits M 1 0 s 0 = 1))
    /\ 0 <= discount M <= 1.

  Definition rewards_are (table : model -> Z -> matrix Z Z) (P : R -> Prop) : Prop :=
    every (between 1 (horizon M)) (fun h => all_cells P (table M h)).

  Definition is_plain : Prop :=
    is_silent M = false /\ has_costs M = false /\ discount M = 1 /\ (has_states M -> emissions_ignore_actions M).

  (** What a model has unless it is [general], and what it has in place of that if it is [latent]. *)
  Definition has_papers_form : Prop :=
    is_plain /\ rewards_are reward (fun r => 0 <= r <= 1) /\ rewards_are latent_reward (fun r => r = 0).
  Definition has_latent_form : Prop :=
    is_plain /\ rewards_are latent_reward (fun r => 0 <= r <= 1) /\ rewards_are reward (fun r => r = 0).

  Definition all_emissions (P : matrix Z Z -> Prop) : Prop :=
    every (shown_steps M) (fun h => every (below (actions M)) (fun a => P (emission_after M h a))).
  Definition all_transition_kernels (P : matrix Z Z -> Prop) : Prop :=
    every (between 1 (horizon M - 1)) (fun h => every (below (actions M)) (fun a => P (transition M h a))).

  Definition is_positive_model : Prop :=
    all_entries is_positive (initial M) /\ all_emissions (all_cells is_positive)
    /\ all_transition_kernels (all_cells is_positive).

  Definition has_rank_at_most (d : R) : Prop :=
    every (between 1 (horizon M - 1)) (fun h => IZR (transition_rank_at M h) <= d).

  Definition is_constant_on (range : list Z) (table : Z -> matrix Z Z) : Prop :=
    every range (fun h => every range (fun k => matrix_equal (table h) (table k))).

  Definition is_stationary : Prop :=
    every (below (actions M)) (fun a =>
      is_constant_on (shown_steps M) (fun h => emission_after M h a)
      /\ is_constant_on (between 1 (horizon M - 1)) (fun h => transition M h a))
    /\ is_constant_on (between 1 (horizon M)) (reward M) /\ is_constant_on (between 1 (horizon M)) (latent_reward M).
End Model.

(** [N] has the interface and the rewards of [M]. *)
Definition is_paid_like (M N : model) : Prop :=
  have_one_interface M N /\ discount N = discount M /\ has_costs N = has_costs M
  /\ every (between 1 (horizon M)) (fun h =>
       matrix_equal (reward M h) (reward N h)
       /\ (rewards_are M latent_reward (fun r => r = 0) /\ rewards_are N latent_reward (fun r => r = 0)
           \/ states N = states M /\ matrix_equal (latent_reward M h) (latent_reward N h))).

(** Unless it is [general], a model that is like [M] heeds the last action only if [M] does, or starts silently. *)
Definition emits_like (M N : model) : Prop :=
  is_silent M = false -> (has_states M -> emissions_ignore_actions M) -> has_states N -> emissions_ignore_actions N.

(** * Policies and histories *)

Definition all_choices (P : R -> Prop) (pi : policy) : Prop := forall tau, all_entries P (act pi tau).

Definition reads_a_window (L : Z) (pi : policy) : Prop :=
  forall tau rho, steps tau = steps rho -> window_of L tau = window_of L rho -> vector_equal (act pi tau) (act pi rho).

Definition is_history_of (M : model) (h : Z) (tau : history) : Prop := is_step M h /\ In tau (histories M h).
