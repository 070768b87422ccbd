(** The twins of arrays and of recursions. *)

From Pomcheck Require Export NumberTwins ListTwins Memory Unfolding.

(** * Tables. An entry is computed when it is first read, and then kept. *)

Section Tables.
  Context {I A : Type} `{Equality I, Twin A}.

  Fixpoint looked_up (f : twin I -> twin A) (table : list (twin I * promise (twin A))) (i : twin I) : twin A :=
    match table with
    | [] => f i
    | (key, value) :: rest => match equal I i key with Some true => forced value | _ => looked_up f rest i end
    end.

  Definition tabulated (range : twin (list I)) (f : twin I -> twin A) : twin I -> twin A :=
    match range with Some keys => looked_up f (map (fun i => (i, promised (fun _ => f i))) keys) | None => f end.

  Lemma tabulated_sound (range : list I) range' (f : I -> A) f' :
    refines range range' -> refines f f' -> refines f (tabulated range' f').
  Proof.
    destruct range' as [keys |]; [| easy]. intros Hrange Hf i i' Hi.
    induction Hrange as [| j j' ? ? Hj]; cbn; [now apply Hf |].
    pose proof (equal_sound i i' Hi j j' Hj) as E. destruct (equal I i' j') as [[|] |]; try easy.
    rewrite E. now apply Hf.
  Qed.
End Tables.

#[export] Instance vector_twin I `{Twin I} : Twin (vector I) := twin_by (fun x => (indices x, entry x)).
#[export] Instance matrix_twin I J `{Twin I, Twin J} : Twin (matrix I J) :=
  twin_by (fun K => (rows K, columns K, cell K)).

Lemma Vector_refines I `{Equality I} : refines (@Vector I) (fun range f => (range, tabulated (A := R) range f)).
Proof. intros range range' Hrange f f' Hf. split; [easy | now apply (tabulated_sound range)]. Qed.

Lemma Matrix_refines I J `{Equality I, Equality J} : refines (@Matrix I J)
  (fun these those f =>
    (these, those, tabulated (I := I) (A := J -> R) these (fun i => tabulated (A := R) those (f i)))).
Proof.
  intros these these' Hthese those those' Hthose f f' Hf. split; [easy |].
  apply (tabulated_sound these); [easy |]. intros i i' Hi. apply (tabulated_sound those); [easy | now apply Hf].
Qed.

Lemma indices_refines I `{Twin I} : refines (@indices I) fst. Proof. intros x x' Hx. apply Hx. Qed.
Lemma entry_refines I `{Twin I} : refines (@entry I) snd. Proof. intros x x' Hx. apply Hx. Qed.

Section Matrices.
  Variables I J : Type.
  Context `{Twin I, Twin J}.

  Lemma rows_refines : refines (@rows I J) (fun K => fst (fst K)). Proof. intros K K' HK. apply HK. Qed.
  Lemma columns_refines : refines (@columns I J) (fun K => snd (fst K)). Proof. intros K K' HK. apply HK. Qed.
  Lemma cell_refines : refines (@cell I J) snd. Proof. intros K K' HK. apply HK. Qed.
End Matrices.

(** * Recursion

    The twin follows the calls to some depth, below which all is unknown. It then fits every deeper recursion too. If
    it also fixes the value, that is the value on which the recursion settles. *)

Definition fits_from {A} `{Twin A} (n : nat) (sequence : nat -> A) (x' : twin A) : Prop :=
  forall m, (n <= m)%nat -> refines (sequence m) x'.

Lemma eventually_fixed {A} `{Twin A} n (sequence : nat -> A) x' : fits_from n sequence x' ->
  (forall x y : A, refines x x' -> refines y x' -> x = y) -> refines (eventually sequence) x'.
Proof. intros Hfits Hfixes. rewrite (eventually_constant _ n (sequence n)); auto. Qed.

Definition if_fixed A `{Equality A} (x : twin A) : twin A := match equal A x x with Some true => x | _ => unknown end.

Lemma if_fixed_sound {A} `{Equality A} n (sequence : nat -> A) x' :
  fits_from n sequence x' -> refines (eventually sequence) (if_fixed A x').
Proof.
  intros Hfits. unfold if_fixed. destruct (equal A x' x') as [[|] |] eqn:E; try apply unknown_refines.
  apply (eventually_fixed n); [easy |]. intros x y Hx Hy. exact (by_twin _ _ (equal_sound x x' Hx y x' Hy) E).
Qed.

Definition if_held (x : number) : number := match x with Within _ _ None => Anything | _ => x end.

Lemma if_held_sound n (sequence : nat -> R) x' : fits_from n sequence x' -> refines (eventually sequence) (if_held x').
Proof.
  destruct x' as [| ? ? [|] |]; try easy; intros Hfits; apply (eventually_fixed n _ _ Hfits); cbn; intuition congruence.
Qed.

Class Limit (A : Type) `{Result A, Twin A} : Type := {
  settled : twin A -> twin A;
  settled_sound : forall n sequence x', fits_from n sequence x' -> refines (limit_of sequence) (settled x') }.

#[export] Instance real_limit : Limit R := Build_Limit R _ _ if_held if_held_sound.
#[export] Instance whole_limit : Limit Z := Build_Limit Z whole_result _ (if_fixed Z) if_fixed_sound.
#[export] Instance history_limit : Limit history :=
  Build_Limit history history_result _ (if_fixed history) if_fixed_sound.

#[export, refine] Instance vector_limit I `{Equality I} : Limit (vector I) :=
  Build_Limit (vector I) _ _ (fun x => (if_fixed (list I) (fst x), fun i => if_held (snd x i))) _.
Proof.
  intros n sequence x' Hfits. split; [apply (if_fixed_sound n) | intros i i' Hi; apply (if_held_sound n)];
    intros m Hm; now apply (Hfits m Hm).
Defined.

#[export, refine] Instance matrix_limit I J `{Equality I, Equality J} : Limit (matrix I J) :=
  Build_Limit (matrix I J) _ _
    (fun K => (if_fixed (list I) (fst (fst K)), if_fixed (list J) (snd (fst K)), fun i j => if_held (snd K i j))) _.
Proof.
  intros n sequence K' Hfits.
  split; [split; apply (if_fixed_sound n) | intros i i' Hi j j' Hj; apply (if_held_sound n)];
    intros m Hm; now apply (Hfits m Hm).
Defined.

Section Recursion.
  Context {X A : Type} `{Twin X, Twin A} `{!Keep (X -> A)}.

  Fixpoint to_depth (depth : nat) (step : twin ((X -> A) -> X -> A)) (base : twin (X -> A)) : twin (X -> A) :=
    match depth with
    | O => base
    | S less =>
      let deeper := promised (fun _ => to_depth less step base) in keep (X -> A) (step (fun x => forced deeper x))
    end.

  Lemma to_depth_sound depth (step : (X -> A) -> X -> A) step' base base' :
    refines step step' -> refines base base' -> refines (Nat.iter depth step base) (to_depth depth step' base').
  Proof. intros Hstep Hbase. induction depth as [| less IH]; [easy | apply keep_sound, Hstep, IH]. Qed.

  Lemma deeper_sound depth (step : (X -> A) -> X -> A) step' base m :
    refines step step' -> (depth <= m)%nat -> refines (Nat.iter m step base) (to_depth depth step' unknown).
  Proof.
    intros Hstep Hm. replace m with (depth + (m - depth))%nat by lia. unfold Nat.iter. rewrite nat_rect_plus.
    apply to_depth_sound; [easy | apply unknown_refines].
  Qed.
End Recursion.

Definition most_depth : nat := Z.to_nat 5000.

Lemma recursive_refines X A (result : Result A) {twins : Twin A} {limit : Limit A} `{Twin X} `{!Keep (X -> A)} :
  refines (@recursive X A result)
    (fun step => let calls := to_depth (X := X) (A := A) most_depth step unknown in fun x => settled (calls x)).
Proof.
  intros step step' Hstep x x' Hx. refine (@settled_sound A result twins limit most_depth _ _ _). intros m Hm.
  exact (deeper_sound _ _ _ _ m Hstep Hm x x' Hx).
Qed.

Section Existence.
  Context {X : Type} `{Twin X} `{!Keep (X -> Prop)}.

  (** The call fails at this [depth], and at each later one up to where it fails whatever lies deeper. *)
  Fixpoint fails_from (tries depth : nat) (step : twin ((X -> Prop) -> X -> Prop)) (x : twin X) : bool :=
    match tries, to_depth (A := Prop) depth step unknown x, to_depth (A := Prop) depth step (fun _ => Some false) x with
    | _, Some false, _ => true
    | S fewer, _, Some false => fails_from fewer (S depth) step x
    | _, _, _ => false
    end.

  Lemma fails_from_sound (step : (X -> Prop) -> X -> Prop) step' x x' tries : refines step step' -> refines x x' ->
    forall depth m, fails_from tries depth step' x' = true -> (depth <= m)%nat -> ~ Nat.iter m step (fun _ => False) x.
  Proof.
    intros Hstep Hx. induction tries as [| fewer IH]; intros depth m Hfails Hm; cbn [fails_from] in Hfails.
    all: pose proof (deeper_sound (A := Prop) depth _ _ (fun _ => False) m Hstep Hm x x' Hx) as Hdeeper.
    all: destruct (to_depth depth step' unknown x') as [[|] |]; try easy.
    all: pose proof (to_depth_sound (A := Prop) depth _ _ (fun _ => False) (fun _ => Some false) Hstep
      (fun _ _ _ => False_refines) x x' Hx) as Hown.
    all: destruct (to_depth depth step' _ x') as [[|] |]; try easy.
    all: destruct (Nat.eq_dec depth m) as [<- |]; [easy | apply (IH (S depth)); [easy | lia]].
  Qed.
End Existence.

Lemma recursive_exists_refines X `{Twin X} `{!Keep (X -> Prop)} : refines (@recursive_exists X) (fun step =>
  let calls := to_depth (X := X) (A := Prop) most_depth step unknown in
  fun x => match calls x with
           | Some false => if fails_from most_depth 0 step x then Some false else None
           | other => other
           end).
Proof.
  generalize most_depth. intros most step step' Hstep x x' Hx. cbv beta zeta.
  pose proof (deeper_sound (A := Prop) most _ _ (fun _ => False) _ Hstep (le_n _) x x' Hx) as Hdeep.
  destruct (to_depth most step' unknown x') as [[|] |]; [now exists most | | easy].
  destruct (fails_from most 0 step' x') eqn:Hfails; [| easy].
  intros (depth & Hends). revert Hends. apply (fails_from_sound _ _ _ _ _ Hstep Hx _ _ Hfails). lia.
Qed.

(** * Determinants *)

Lemma expansion_equation J : @expansion J = fun minor f before after =>
  fold_with_rest (fun j rest others before => f j * minor (before ++ rest) - others (before ++ [j]))
    (fun _ => 0) after before.
Proof.
  extensionality minor. extensionality f. extensionality before. extensionality after.
  revert before. induction after as [| j rest IH]; intros; cbn; now rewrite ?IH.
Qed.

Lemma determinant_on_equation I J :
  @determinant_on I J = fun f => fold_right (fun i minor => expansion minor (f i) []) (fun _ => 1).
Proof. extensionality f. extensionality these. induction these as [| i rest IH]; cbn; now rewrite <- ?IH. Qed.
