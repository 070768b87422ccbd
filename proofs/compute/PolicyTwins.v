(** The twins of policies, and of statements about all of them. *)

From Coq Require Import QArith.
From Pomcheck Require Export ModelTwins Translation.
Open Scope R_scope.

(** * A policy that is given by its rules *)

Record rules : Type := Rules {
  rules_actions : Z;
  rules_horizon : Z;
  (** It reads this many observations. *)
  rules_window : Z;
  (** A step, a window and the law of the action. Any other has the usual law. *)
  listed_laws : list (Z * history * list Q);
  usual_law : list Q }.

#[export] Instance rules_flat : Flat rules := {}.

Definition chance_in (law : list Q) (a : Z) : Q := nth (Z.to_nat a) law 0%Q.

Definition law_at (own : rules) (h : Z) (window : history) : list Q :=
  match find (fun '(step, seen, _) => (step =? h)%Z && same_history seen window)%bool (listed_laws own) with
  | Some (_, law) => law
  | None => usual_law own
  end.

Definition chance_by (own : rules) (tau : history) : Z -> Q :=
  chance_in (law_at own (steps tau) (window_of (rules_window own) tau)).

Definition policy_of (own : rules) : policy :=
  Policy (rules_actions own) (rules_horizon own) (fun tau a => Q2R (chance_by own tau a)).

Definition uniform_rules (actions horizon : Z) : rules :=
  Rules actions horizon 1 [] (repeat (/ inject_Z actions)%Q (Z.to_nat actions)).

(** * Twins. That of a policy also has its rules, if it was given by some. *)

Definition policy_parts (pi : policy) := (policy_actions pi, policy_horizon pi, chance_to_take pi).

#[export, refine] Instance policy_twin : Twin policy := {|
  twin := twin (Z * Z * (history -> Z -> R)) * option rules;
  refines pi pi' := refines (policy_parts pi) (fst pi') /\ may_be pi (option_map policy_of (snd pi'));
  unknown := (unknown, None) |}.
Proof. split; [apply unknown_refines | easy]. Defined.

Lemma Policy_refines : refines Policy (fun actions horizon chances => (actions, horizon, chances, None)).
Proof. do 9 intro. now repeat split. Qed.

Lemma policy_actions_refines : refines policy_actions (fun pi => fst (fst (fst pi))). Proof. intros ? ? H. apply H. Qed.
Lemma policy_horizon_refines : refines policy_horizon (fun pi => snd (fst (fst pi))). Proof. intros ? ? H. apply H. Qed.
Lemma chance_to_take_refines : refines chance_to_take (fun pi => snd (fst pi)). Proof. intros ? ? H. apply H. Qed.

Definition parts_by (own : rules) := (rules_actions own, rules_horizon own, fun tau a => Q2R (chance_by own tau a)).

Lemma policy_of_refines : refines policy_of (fun own => ((twin_of parts_by) own, own)).
Proof.
  intros own own' Hown. split; [| destruct own'; cbn in *; congruence].
  revert own own' Hown. change (refines parts_by (twin_of parts_by)). derived.
Qed.

(** * What holds after every history *)

Definition always (pi : policy) (P : vector Z -> Prop) : Prop := forall tau, P (act pi tau).

Lemma is_policy_equation : is_policy = fun M pi => is_for M pi /\ always pi is_law. Proof. reflexivity. Qed.
Lemma all_choices_equation : all_choices = fun P pi => always pi (all_entries P). Proof. reflexivity. Qed.

Definition laws_in (own : rules) : list (Z -> Q) := map chance_in (usual_law own :: map snd (listed_laws own)).

Definition of_each_law (own : rules) (P : vector Z -> Prop) : Prop :=
  every (laws_in own) (fun law => P (Vector (below (rules_actions own)) (fun a => Q2R (law a)))).

Definition of_each_law_twin := twin_of of_each_law.
Lemma of_each_law_refines : refines of_each_law of_each_law_twin. Proof. derived. Qed.

Lemma always_refines :
  refines always (fun pi p => when_known Prop (snd pi) (fun own => when_true (of_each_law_twin (Some own) p))).
Proof.
  intros pi [parts [own |]] [_ Hpi] P p HP; [cbn in Hpi; subst pi | easy].
  apply (refines_if _ (of_each_law own P)); [| now apply of_each_law_refines].
  intros Hlaws tau. apply (Hlaws (chance_by own tau)). apply (in_map chance_in). unfold law_at.
  destruct find as [[key law] |] eqn:E; [right | now left]. apply find_some in E as [E _]. now apply (in_map snd) in E.
Qed.

Lemma shorter_window L K tau : (L <= K)%Z -> window_of L (window_of K tau) = window_of L tau.
Proof.
  assert (positive : forall rho, (1 <= steps rho)%Z) by (induction rho; cbn; lia).
  assert (unfold : forall K rho a o,
    window_of K (extend rho a o) = if (K <=? 1)%Z then first_seen o else extend (window_of (K - 1) rho) a o).
  { intros N rho a o. unfold window_of. cbn.
    destruct (Z.leb_spec N 1), (Z.leb_spec (steps rho + 1) (steps rho + 1 - N + 1));
      try lia; [easy | do 2 f_equal; lia]. }
  revert L K. induction tau as [| before IH a o]; intros L K Hle; [easy |]. rewrite !unfold.
  destruct (Z.leb_spec K 1); rewrite ?unfold; destruct (Z.leb_spec L 1); try easy; [lia | rewrite IH by lia; easy].
Qed.

Lemma reads_a_window_refines : refines reads_a_window (fun L pi =>
  when_known Prop L (fun L =>
    when_known Prop (snd pi) (fun own => if (rules_window own <=? L)%Z then Some true else None))).
Proof.
  intros L [L' |] HL pi [parts [own |]] [_ Hpi]; try easy. cbn in *. subst.
  destruct (Z.leb_spec (rules_window own) L') as [Hle |]; [| easy]. intros tau rho Hsteps Hwindow a _.
  cbn. unfold chance_by. now rewrite <- (shorter_window _ L' tau), <- (shorter_window _ L' rho), Hsteps, Hwindow.
Qed.

(** * All policies

    A statement holds of all if it does with the chances unknown. It fails if it does of one of the [suspects], or of
    the uniform policy. *)

Class Suspects : Type := suspects : list rules.

Definition whatever_the_chances (M : model) (P : policy -> Prop) : Prop :=
  forall chances, P (Policy (actions M) (horizon M) chances).

Definition of_some_rules (listed : list rules) (M : model) (P : policy -> Prop) : Prop :=
  every (listed ++ [uniform_rules (actions M) (horizon M)])
    (fun own => is_policy M (policy_of own) -> P (policy_of own)).

Definition whatever_the_chances_twin := twin_of whatever_the_chances.
Definition of_some_rules_twin := twin_of of_some_rules.

Definition every_policy_twin `{Suspects} M p : truth :=
  match whatever_the_chances_twin M p with
  | Some true => Some true
  | _ => not_twin (when_true (not_twin (of_some_rules_twin (lift (A := list rules) (Some suspects)) M p)))
  end.

Lemma every_policy_refines `{Suspects} : refines every_policy every_policy_twin.
Proof.
  intros M M' HM P p HP. unfold every_policy_twin.
  assert (sufficient : refines whatever_the_chances whatever_the_chances_twin) by derived.
  assert (necessary : refines of_some_rules of_some_rules_twin) by derived.
  specialize (sufficient M M' HM P p HP). specialize (necessary _ _ (lifted (list rules) suspects) M M' HM P p HP).
  destruct (whatever_the_chances_twin M' p) as [[|] |].
  { intros [A H0 chances] [[HA HH] _]. cbn in HA, HH. subst. apply sufficient. }
  all: destruct (of_some_rules_twin _ M' p) as [[|] |]; try easy; intros Hall; apply necessary; intros own _;
    apply Hall.
Qed.

Lemma some_policy_refines `{Suspects} :
  refines some_policy (fun M p => not_twin (every_policy_twin M (fun pi => not_twin (p pi)))).
Proof.
  intros M M' HM P p HP. apply (refines_iff _ (~ every_policy M (fun pi => ~ P pi))).
  - split; [intros (pi & Hpi & Hown) Hnone; exact (Hnone pi Hpi Hown) |].
    intros Hnot. apply NNPP. intros Hnone. apply Hnot. intros pi Hpi Hown. apply Hnone. now exists pi.
  - apply not_refines, every_policy_refines; [easy |]. intros pi pi' Hpi. now apply not_refines, HP.
Qed.
