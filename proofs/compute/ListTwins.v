(** The twins of lists and of the binders over them. *)

From Pomcheck Require Export Twins.

#[export] Instance list_twin A `{Twin A} : Twin (list A) := {|
  twin := option (list (twin A));
  refines l l' := match l' with Some l' => Forall2 refines l l' | None => True end;
  unknown := None;
  unknown_refines _ := I |}.

#[export, refine] Instance list_lift A `{Lift A} : Lift (list A) :=
  Build_Lift (list A) _ (option_map (map (fun x => lift (Some x)))) _.
Proof. intros l [l' |] Hl; [cbn in *; subst l' | easy]. induction l; constructor; auto using lifted. Defined.

Lemma between_refines : refines between (lift (Some between)).
Proof. apply lifted. Qed.

Definition list_case {A B} (l : list A) (none : unit -> B) (next : A -> list A -> B) : B :=
  match l with [] => none tt | x :: rest => next x rest end.

(** A fold that also sees the rest of the list. *)
Definition fold_with_rest {A B} (next : A -> list A -> B -> B) (none : B) : list A -> B :=
  fix fold l := match l with [] => none | x :: rest => next x rest (fold rest) end.

Section Lists.
  Variables (A B : Type).
  Context `{Twin A, Twin B}.

  Lemma nil_refines : refines (@nil A) (Some []).
  Proof. constructor. Qed.

  Lemma cons_refines : refines (@cons A) (fun x => option_map (cons x)).
  Proof. intros x x' Hx l [l' |] Hl; now constructor. Qed.

  Lemma list_case_refines : refines (@list_case A B)
    (fun l none next => when_known B l (fun l => list_case l (fun _ => none None) (fun x rest => next x (Some rest)))).
  Proof. intros l l' Hl x x' Hx f f' Hf. known l' Hl. destruct Hl; [now apply Hx | now apply Hf]. Qed.

  Lemma fold_right_refines : refines (@fold_right A B) (fun next none l => when_known A l (fold_right next none)).
  Proof. intros f f' Hf x x' Hx l l' Hl. known l' Hl. induction Hl; [easy | now apply Hf]. Qed.

  Lemma fold_with_rest_refines : refines (@fold_with_rest A B)
    (fun next none l => when_known B l (fold_with_rest (fun x rest => next x (Some rest)) none)).
  Proof. intros f f' Hf x x' Hx l l' Hl. known l' Hl. induction Hl; [easy | now apply Hf]. Qed.

  Lemma length_refines : refines (@length A) (option_map (@length _)).
  Proof. intros l l' Hl. known l' Hl. induction Hl; cbn in *; congruence. Qed.

  Lemma nth_refines :
    refines (@nth A) (fun n l other => when_known A n (fun n => when_known A l (fun l => nth n l other))).
  Proof.
    intros n n' Hn l l' Hl x x' Hx. known n' Hn. known l' Hl. revert n. induction Hl; intros [| n]; cbn in *; auto.
  Qed.

  Lemma combine_refines : refines (@combine A B)
    (fun l m => match l, m with Some l, Some m => Some (combine l m) | _, _ => None end).
  Proof.
    intros l [l' |] Hl m [m' |] Hm; try easy. cbn in *. revert m m' Hm.
    induction Hl; intros m m' []; cbn; constructor; auto.
  Qed.

  Definition every_twin (l : twin (list A)) (p : twin A -> truth) : truth :=
    when_known Prop l
      (fix all l := match l with [] => Some true | x :: rest => both_twin (p x) (fun _ => all rest) end).

  Lemma every_refines : refines (@every A) every_twin.
  Proof.
    intros l l' Hl P p HP. known l' Hl. induction Hl as [| x x' l l' Hx _ IH]; [easy |].
    apply (refines_iff _ (P x /\ every l P)); [| apply both_sound; [now apply HP | exact IH]].
    unfold every. rewrite <- !Forall_forall. apply Forall_cons_iff.
  Qed.

  Definition some_twin l p : truth := not_twin (every_twin l (fun x => not_twin (p x))).

  Lemma some_refines : refines (@some A) some_twin.
  Proof.
    intros l l' Hl P p HP. apply (refines_iff _ (~ every l (fun x => ~ P x))).
    - split; [firstorder |]. intros Hnot. apply NNPP. firstorder.
    - apply not_refines, every_refines; [easy |]. intros x x' Hx. now apply not_refines, HP.
  Qed.

  Context `{!Equality A}.

  Definition In_twin (x : twin A) l : truth := some_twin l (equal A x).

  Lemma In_refines : refines (@In A) In_twin.
  Proof.
    intros x x' Hx l l' Hl. apply (refines_iff _ (some l (eq x))); [| now apply some_refines, equal_sound].
    split; [now exists x | now intros (y & Hy & ->)].
  Qed.

  Fixpoint distinct_twin (l : list (twin A)) : truth :=
    match l with
    | [] => Some true
    | x :: rest => both_twin (not_twin (In_twin x (Some rest))) (fun _ => distinct_twin rest)
    end.

  Lemma NoDup_refines : refines (@NoDup A) (fun l => when_known Prop l distinct_twin).
  Proof.
    intros l l' Hl. known l' Hl. induction Hl; [constructor |].
    apply (refines_iff _ _ _ (NoDup_cons_iff _ _)), both_sound; [now apply not_refines, In_refines | easy].
  Qed.

  Fixpoint lists_equal (l m : list (twin A)) : truth :=
    match l, m with
    | [], [] => Some true
    | x :: l, y :: m => both_twin (equal A x y) (fun _ => lists_equal l m)
    | _, _ => Some false
    end.

  #[export, refine] Instance list_equality : Equality (list A) :=
    Build_Equality (list A) _ (fun l m => match l, m with Some l, Some m => lists_equal l m | _, _ => None end) _.
  Proof.
    intros l [l' |] Hl m [m' |] Hm; try easy. cbn in Hl, Hm. revert m m' Hm.
    induction Hl as [| x x' l l' Hx _ IH]; intros ? ? [| y y' m m' Hy Hm]; try easy.
    apply (refines_iff _ (x = y /\ l = m)); [intuition congruence |].
    apply both_sound; [now apply equal_sound | now apply IH].
  Defined.
End Lists.

Lemma app_equation A : @app A = fun l m => fold_right cons m l.
Proof. extensionality l. extensionality m. induction l; cbn; congruence. Qed.

Lemma map_equation A B : @map A B = fun f => fold_right (fun x rest => f x :: rest) [].
Proof. reflexivity. Qed.

Lemma flat_map_equation A B : @flat_map A B = fun f => fold_right (fun x rest => f x ++ rest) [].
Proof. reflexivity. Qed.

Lemma filter_equation A : @filter A = fun f => fold_right (fun x rest => if f x then x :: rest else rest) [].
Proof. reflexivity. Qed.

Lemma list_prod_equation A B : @list_prod A B = fun l m => pairs l (fun _ => m).
Proof. extensionality l. extensionality m. unfold pairs. induction l as [| x l IH]; cbn; now rewrite ?IH. Qed.

Lemma position_in_equation A :
  @position_in A = fun l x => fold_right (fun y later => If y = x then 0%Z else (later + 1)%Z) 0%Z l.
Proof. extensionality l. extensionality x. induction l; cbn; congruence. Qed.

(** [found] of the first in the list that has the property, and else [none]. *)
Definition first_with {A B} (l : list A) (P : A -> Prop) (found : A -> B) (none : unit -> B) : B :=
  fold_right (fun x later _ => If P x then found x else later tt) none l tt.

Lemma first_with_spec {A B} (Q : B -> Prop) (l : list A) (P : A -> Prop) found none :
  (forall x, In x l -> P x -> Q (found x)) -> Q (none tt) -> Q (first_with l P found none).
Proof.
  intros Hfound Hnone. unfold first_with. induction l as [| x l IH]; cbn in *; [easy |].
  destruct (classic (P x)); [rewrite If_true | rewrite If_false]; auto.
Qed.
