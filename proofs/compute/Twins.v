(** Twins: what can be computed of a value that is defined over the reals.

    Each type has a type of twins. [refines x x'] says that the twin [x'] tells no lie about [x], so a twin may always
    be [unknown]. The twin of a proposition is its truth value, and that of a function takes twins to twins.

    Translation.v finds the twin of a constant [f] by the name of a lemma: [f_refines] gives it, and [f_equation]
    gives another term to translate in its place. Any other constant is unfolded. A [match] on a type [t] is read as a
    call of [t_case]. *)

From Pomcheck Require Export Sums Language.

Class Twin (A : Type) : Type := {
  twin : Type;
  refines : A -> twin -> Prop;
  unknown : twin;
  unknown_refines : forall x, refines x unknown }.
Arguments twin A {_}.

#[export, refine] Instance function_twin A B `{Twin A, Twin B} : Twin (A -> B) := {|
  twin := twin A -> twin B;
  refines f f' := forall x x', refines x x' -> refines (f x) (f' x');
  unknown _ := unknown |}.
Proof. intros. apply unknown_refines. Defined.

#[export, refine] Instance pair_twin A B `{Twin A, Twin B} : Twin (A * B) := {|
  twin := twin A * twin B;
  refines x x' := refines (fst x) (fst x') /\ refines (snd x) (snd x');
  unknown := (unknown, unknown) |}.
Proof. split; apply unknown_refines. Defined.

(** The twin of a value is that of its [parts]. *)
Definition twin_by {A B} `{Twin B} (parts : A -> B) : Twin A :=
  {| twin := twin B; refines x := refines (parts x); unknown := unknown; unknown_refines x := unknown_refines _ |}.

Lemma refines_by_equation A `{Twin A} (x y : A) x' : x = y -> refines y x' -> refines x x'.
Proof. now intros ->. Qed.

(** Marks a value that is not to be computed, and one that is computed as it stands. *)
Definition left_open {A} (x : A) : A := x.
Definition literal {A} (x : A) : A := x.

(** * Types that hold no real number *)

Class Flat (A : Type) : Prop := {}.

Definition may_be {A} (x : A) (x' : option A) : Prop := match x' with Some y => x = y | None => True end.

#[export] Instance flat_twin A `{Flat A} : Twin A :=
  {| twin := option A; refines := may_be; unknown := None; unknown_refines _ := I |}.

#[export] Instance unit_flat : Flat unit := {}.
#[export] Instance bool_flat : Flat bool := {}.
#[export] Instance nat_flat : Flat nat := {}.
#[export] Instance whole_flat : Flat Z := {}.
#[export] Instance option_flat : Flat (option Z) := {}.
#[export] Instance history_flat : Flat history := {}.
#[export] Instance table_place_flat : Flat table_place := {}.
#[export] Instance parameter_place_flat : Flat parameter_place := {}.

(** Such a value is its own twin, and so is a function of such values. *)
Class Lift (A : Type) `{Twin A} : Type := {
  lift : option A -> twin A;
  lift_sound : forall x x', may_be x x' -> refines x (lift x') }.

#[export] Instance flat_lift A `{Flat A} : Lift A := Build_Lift A _ (fun x => x) (fun _ _ own => own).

Definition applied {A B} (f : option (A -> B)) (x : option A) : option B :=
  match f, x with Some f, Some x => Some (f x) | _, _ => None end.

#[export, refine] Instance function_lift A B `{Flat A, Lift B} : Lift (A -> B) :=
  Build_Lift (A -> B) _ (fun f x => lift (applied f x)) _.
Proof. intros f [f' |] Hf x [x' |] Hx; apply lift_sound; cbn in *; now subst. Defined.

#[export, refine] Instance pair_lift A B `{Lift A, Lift B} : Lift (A * B) :=
  Build_Lift (A * B) _ (fun x => (lift (option_map fst x), lift (option_map snd x))) _.
Proof. intros x [x' |] Hx; split; apply lift_sound; cbn in *; now subst. Defined.

Lemma lifted A `{Lift A} (x : A) : refines x (lift (Some x)).
Proof. now apply lift_sound. Qed.

Definition when_known {A} B `{Twin B} (x : option A) (next : A -> twin B) : twin B :=
  match x with Some x => next x | None => unknown end.

(** Settles the case in which the twin [x'] is unknown. *)
Ltac known x' Hx := destruct x' as [x' |]; [cbn in Hx; try subst x' | first [exact I | apply unknown_refines]].

(** * Propositions *)

Definition truth : Type := option bool.

#[export] Instance proposition_twin : Twin Prop := {|
  twin := truth;
  refines P p := match p with Some true => P | Some false => ~ P | None => True end;
  unknown := None;
  unknown_refines _ := I |}.

Lemma by_twin (P : Prop) (p : truth) : refines P p -> p = Some true -> P.
Proof. now intros H ->. Qed.

Lemma refines_iff (P Q : Prop) (p : truth) : (P <-> Q) -> refines Q p -> refines P p.
Proof. destruct p as [[|] |]; cbn; tauto. Qed.

(** A condition that is sufficient, and may not be necessary. *)
Definition when_true (p : truth) : truth := match p with Some true => p | _ => None end.

Lemma refines_if (P Q : Prop) (p : truth) : (Q -> P) -> refines Q p -> refines P (when_true p).
Proof. destruct p as [[|] |]; cbn; tauto. Qed.

Lemma True_refines : refines True (Some true). Proof. easy. Qed.
Lemma False_refines : refines False (Some false). Proof. now cbn. Qed.

Definition not_twin (p : truth) : truth := option_map negb p.

Lemma not_refines : refines not not_twin.
Proof. intros P [[|] |]; cbn; tauto. Qed.

(** Coq computes an argument before the call. So what may not be needed is passed as a function of [unit]. *)
Definition both (P : Prop) (Q : unit -> Prop) : Prop := P /\ Q tt.
Definition either (P : Prop) (Q : unit -> Prop) : Prop := P \/ Q tt.
Definition only_if (P : Prop) (Q : unit -> Prop) : Prop := P -> Q tt.
Definition choose {A} (P : Prop) (yes no : unit -> A) : A := If P then yes tt else no tt.

Definition both_twin (p : truth) (q : option unit -> truth) : truth :=
  match p with
  | Some true => q None
  | Some false => p
  | None => match q None with Some false => Some false | _ => None end
  end.

Definition either_twin (p : truth) (q : option unit -> truth) : truth :=
  match p with Some true => p | Some false => q None | None => when_true (q None) end.

Lemma both_sound (P Q : Prop) p q : refines P p -> refines Q (q None) -> refines (P /\ Q) (both_twin p q).
Proof. unfold both_twin. destruct p as [[|] |], (q None) as [[|] |]; cbn; tauto. Qed.

Lemma either_sound (P Q : Prop) p q : refines P p -> refines Q (q None) -> refines (P \/ Q) (either_twin p q).
Proof. unfold either_twin. destruct p as [[|] |], (q None) as [[|] |]; cbn; tauto. Qed.

Lemma both_refines : refines both both_twin.
Proof. intros P p HP Q q HQ. apply both_sound; [easy | now apply HQ]. Qed.

Lemma either_refines : refines either either_twin.
Proof. intros P p HP Q q HQ. apply either_sound; [easy | now apply HQ]. Qed.

Lemma only_if_refines : refines only_if (fun p => either_twin (not_twin p)).
Proof.
  intros P p HP Q q HQ. specialize (HQ tt None I). unfold only_if, either_twin.
  destruct p as [[|] |], (q None) as [[|] |]; cbn in *; tauto.
Qed.

Lemma choose_refines A `{Twin A} :
  refines (@choose A) (fun p yes no => when_known A p (fun p : bool => if p then yes None else no None)).
Proof.
  intros P p HP x x' Hx y y' Hy. known p HP. unfold choose.
  destruct p; [rewrite If_true by easy; now apply Hx | rewrite If_false by easy; now apply Hy].
Qed.

(** What holds of an unknown value holds of all. *)
Definition for_all {A} (P : A -> Prop) : Prop := forall x, P x.

Lemma for_all_refines A `{Twin A} : refines (@for_all A) (fun p => when_true (p unknown)).
Proof.
  intros P p HP. specialize (fun x => HP x _ (unknown_refines x)). now destruct (p unknown) as [[|] |].
Qed.

(** * Comparisons *)

Class Equality (A : Type) `{Twin A} : Type := {
  equal : twin A -> twin A -> truth;
  equal_sound : refines (@eq A) equal }.
Arguments equal A {_ _}.

Lemma eq_refines A `{Equality A} : refines (@eq A) (equal A).
Proof. apply equal_sound. Qed.

Definition tested {A} (test : A -> A -> bool) (x y : option A) : truth :=
  match x, y with Some x, Some y => Some (test x y) | _, _ => None end.

Lemma tested_sound {A} `{Flat A} (P : A -> A -> Prop) test :
  (forall x y, test x y = true <-> P x y) -> refines P (tested test).
Proof.
  intros E x [x' |] Hx y [y' |] Hy; try easy. cbn in *. subst. specialize (E x' y').
  destruct (test x' y'); intuition easy.
Qed.

Lemma le_refines : refines Z.le (tested Z.leb). Proof. apply tested_sound. lia. Qed.
Lemma lt_refines : refines Z.lt (tested Z.ltb). Proof. apply tested_sound. lia. Qed.
Lemma ge_refines : refines Z.ge (tested (fun x y => y <=? x)%Z). Proof. apply tested_sound. lia. Qed.
Lemma gt_refines : refines Z.gt (tested (fun x y => y <? x)%Z). Proof. apply tested_sound. lia. Qed.

Fixpoint same_history (tau rho : history) : bool :=
  match tau, rho with
  | first_seen o, first_seen p => (o =? p)%Z
  | extend before a o, extend other b p => if ((o =? p) && (a =? b))%Z%bool then same_history before other else false
  | _, _ => false
  end.

Lemma same_history_iff tau rho : same_history tau rho = true <-> tau = rho.
Proof.
  revert rho. induction tau as [o | before IH a o]; intros [p | other b p]; cbn; try easy.
  - rewrite Z.eqb_eq. split; congruence.
  - destruct (Z.eqb_spec o p), (Z.eqb_spec a b); cbn; rewrite ?IH; split; congruence.
Qed.

Definition equality_by {A} `{Flat A} test (E : forall x y : A, test x y = true <-> x = y) : Equality A :=
  Build_Equality A _ (tested test) (tested_sound _ _ E).

Definition decided_equality {A} `{Flat A} (decide : forall x y : A, {x = y} + {x <> y}) : Equality A.
Proof. apply (equality_by (fun x y => if decide x y then true else false)). intros. now destruct decide. Defined.

#[export] Instance whole_equality : Equality Z := equality_by _ Z.eqb_eq.
#[export] Instance nat_equality : Equality nat := equality_by _ Nat.eqb_eq.
#[export] Instance bool_equality : Equality bool := equality_by _ Bool.eqb_true_iff.
#[export] Instance history_equality : Equality history := equality_by _ same_history_iff.

#[export] Instance option_equality : Equality (option Z).
Proof. apply decided_equality. decide equality; apply Z.eq_dec. Defined.
#[export] Instance table_place_equality : Equality table_place.
Proof. apply decided_equality. decide equality; apply Z.eq_dec. Defined.
#[export] Instance parameter_place_equality : Equality parameter_place.
Proof. apply decided_equality. decide equality; apply Z.eq_dec. Defined.

#[export, refine] Instance pair_equality A B `{Equality A, Equality B} : Equality (A * B) :=
  Build_Equality (A * B) _ (fun x y => both_twin (equal A (fst x) (fst y)) (fun _ => equal B (snd x) (snd y))) _.
Proof.
  intros [a b] x [Ha Hb] [c d] y [Hc Hd]. apply (refines_iff _ _ _ (pair_equal_spec _ _ _ _)).
  apply both_sound; now apply equal_sound.
Defined.

(** * Cases and repetition *)

Definition prod_case {A B C} (x : A * B) (next : A -> B -> C) : C := let (a, b) := x in next a b.
Definition bool_case {A} (b : bool) (yes no : unit -> A) : A := if b then yes tt else no tt.
Definition option_case {A B} (x : option A) (some : A -> B) (none : unit -> B) : B :=
  match x with Some a => some a | None => none tt end.

Lemma pair_refines A B `{Twin A, Twin B} : refines (@pair A B) pair.
Proof. now split. Qed.

Lemma prod_case_refines A B C `{Twin A, Twin B, Twin C} : refines (@prod_case A B C) prod_case.
Proof. intros [a b] [a' b'] [Ha Hb] f f' Hf. now apply Hf. Qed.

Lemma bool_case_equation A : @bool_case A = fun b yes no => If b = true then yes tt else no tt.
Proof.
  extensionality b. extensionality x. extensionality y. destruct b; [now rewrite If_true | now rewrite If_false].
Qed.

Lemma option_case_refines A B `{Flat A, Flat (option A), Twin B} : refines (@option_case A B)
  (fun x some none => when_known B x (fun x => match x with Some a => some (Some a) | None => none None end)).
Proof. intros x x' Hx f f' Hf g g' Hg. known x' Hx. destruct x; [now apply Hf | now apply Hg]. Qed.

Definition repeatedly {A} (n : nat) (next : A -> A) (first : A) : A := Nat.iter n next first.

Lemma repeatedly_refines A `{Twin A} :
  refines (@repeatedly A) (fun n next first => when_known A n (fun n => Nat.iter n next first)).
Proof. intros n n' Hn f f' Hf x x' Hx. known n' Hn. induction n; [easy | now apply Hf]. Qed.

(** Reduces an equation of functions to one of their values. *)
Ltac pointwise := repeat (apply functional_extensionality; intro).
