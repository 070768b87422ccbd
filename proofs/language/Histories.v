(** Histories o₁ a₁ … o_h, and policies. Steps count from 1. *)

From Pomcheck Require Export Arrays.

Inductive history : Type := first_seen (o : Z) | extend (tau : history) (a o : Z).

Definition first_seen_exists (o : Z) : Prop := (0 <= o)%Z.
Definition extend_exists (tau : history) (a o : Z) : Prop := (0 <= a /\ 0 <= o)%Z.

Fixpoint steps (tau : history) : Z := match tau with first_seen _ => 1 | extend before _ _ => steps before + 1 end%Z.

Definition last_seen (tau : history) : Z := match tau with first_seen o | extend _ _ o => o end.

(** The action before the last observation. There is none before the first, and 0 stands for it. *)
Definition last_taken (tau : history) : Z := match tau with first_seen _ => 0%Z | extend _ a _ => a end.

Fixpoint join (tau : history) (a : Z) (rho : history) : history :=
  match rho with first_seen o => extend tau a o | extend before c o => extend (join tau a before) c o end.
Definition join_exists (tau : history) (a : Z) (rho : history) : Prop := (0 <= a)%Z.

(** o₁ a₁ … o_k. *)
Fixpoint prefix (tau : history) (k : Z) : history :=
  match tau with
  | first_seen _ => tau
  | extend before _ _ => if (steps tau <=? k)%Z then tau else prefix before k
  end.

(** o_k a_k … o_h. *)
Fixpoint suffix (tau : history) (k : Z) : history :=
  match tau with
  | first_seen _ => tau
  | extend before a o => if (steps tau <=? k)%Z then first_seen o else extend (suffix before k) a o
  end.

Definition observation_at (tau : history) (k : Z) : Z := last_seen (prefix tau k).
Definition action_at (tau : history) (k : Z) : Z := last_taken (prefix tau (k + 1)).

Definition prefix_exists (tau : history) (k : Z) : Prop := (1 <= k <= steps tau)%Z.
Definition suffix_exists := prefix_exists.
Definition observation_at_exists := prefix_exists.
Definition action_at_exists (tau : history) (k : Z) : Prop := (1 <= k < steps tau)%Z.

(** All histories with [n] actions, in lexicographic order. *)
Fixpoint sequences_of (observations actions : Z) (n : nat) : list history :=
  match n with
  | O => map first_seen (below observations)
  | S m => flat_map (fun tau => flat_map (fun a => map (extend tau a) (below observations)) (below actions))
             (sequences_of observations actions m)
  end.

Fixpoint takes_actions_below (actions : Z) (tau : history) : Prop :=
  match tau with first_seen _ => True | extend before a _ => takes_actions_below actions before /\ (0 <= a < actions)%Z end.

(** * Policies *)

(** [chance_to_take pi tau a] is π(a | τ). *)
Record policy : Type := Policy { policy_actions : Z; policy_horizon : Z; chance_to_take : history -> Z -> R }.

Definition act (pi : policy) (tau : history) : vector Z := Vector (below (policy_actions pi)) (chance_to_take pi tau).

Fixpoint weight (pi : policy) (tau : history) : R :=
  match tau with first_seen _ => 1 | extend before a _ => weight pi before * chance_to_take pi before a end.

Definition weight_with (pi : policy) (tau : history) (a : Z) : R := weight pi tau * chance_to_take pi tau a.

Definition act_exists (pi : policy) (tau : history) : Prop :=
  (steps tau <= policy_horizon pi)%Z /\ takes_actions_below (policy_actions pi) tau.
Definition weight_exists := act_exists.
Definition weight_with_exists (pi : policy) (tau : history) (a : Z) : Prop :=
  act_exists pi tau /\ (0 <= a < policy_actions pi)%Z.

Definition then_uniform (pi : policy) (h : Z) : policy :=
  Policy (policy_actions pi) (policy_horizon pi)
    (fun tau a => if (steps tau <? h)%Z then chance_to_take pi tau a else / IZR (policy_actions pi)).

(** The last [L] observations, and the actions between them. *)
Definition window_of (L : Z) (tau : history) : history := suffix tau (steps tau - L + 1).
