(** Twins that keep their results. Coq's machine unfolds a cofixpoint only when it is read, and only once. *)

From Pomcheck Require Export Twins.

CoInductive promise (A : Type) : Type := Ready (value : A).

Definition promised {A} (compute : unit -> A) : promise A := cofix own := Ready A (compute tt).
Definition forced {A} (x : promise A) : A := let (value) := x in value.

(** * Functions with a table that grows as it is read *)

CoInductive tree (A : Type) : Type := Node (value : promise A) (even odd : tree A).

CoFixpoint tree_of {A} (f : positive -> A) : tree A :=
  Node A (promised (fun _ => f xH)) (tree_of (fun p => f (xO p))) (tree_of (fun p => f (xI p))).

Fixpoint in_tree {A} (t : tree A) (p : positive) : A :=
  let (value, even, odd) := t in match p with xH => forced value | xO p => in_tree even p | xI p => in_tree odd p end.

Definition by_number {A} (f : Z -> A) : Z -> A :=
  let table := tree_of (fun p => f (Zpos p - 1)%Z) in
  fun n => match (n + 1)%Z with Zpos p => in_tree table p | _ => f n end.

Lemma by_number_eq {A} (f : Z -> A) n : by_number f n = f n.
Proof.
  assert (E : forall p (g : positive -> A), in_tree (tree_of g) p = g p)
    by (induction p; intros; cbn; now rewrite ?IHp).
  unfold by_number. destruct (n + 1)%Z eqn:Hn; try easy. rewrite E. f_equal. lia.
Qed.

(** Histories of up to this many [steps] are kept. *)
Fixpoint by_history (steps : nat) {A} (f : history -> A) : history -> A :=
  match steps with
  | O => f
  | S fewer =>
    let first := by_number (fun o => f (first_seen o)) in
    let later :=
      promised (fun _ => by_history fewer (fun tau => by_number (fun a => by_number (fun o => f (extend tau a o))))) in
    fun tau => match tau with first_seen o => first o | extend before a o => forced later before a o end
  end.

Lemma by_history_eq steps {A} (f : history -> A) tau : by_history steps f tau = f tau.
Proof.
  revert A f tau. induction steps as [| fewer IH]; intros A f [o | before a o]; cbn -[by_number];
    now rewrite ?IH, ?by_number_eq.
Qed.

(** * Twins *)

Class Keep (A : Type) `{Twin A} : Type := {
  keep : twin A -> twin A;
  keep_sound : forall x x', refines x x' -> refines x (keep x') }.
Arguments keep A {_ _}.

#[export] Instance keep_nothing A `{Twin A} : Keep A | 10 := Build_Keep A _ (fun x => x) (fun _ _ own => own).

Definition kept_by {X A} `{Keep A} (by_key : (X -> twin A) -> X -> twin A) (f : option X -> twin A) :
  option X -> twin A :=
  let table := by_key (fun x => keep A (f (Some x))) in fun x => match x with Some x => table x | None => f None end.

Lemma kept_by_sound {X A} `{Flat X, Keep A} by_key : (forall f x, by_key f x = f x) ->
  forall (f : X -> A) f', refines f f' -> refines f (kept_by by_key f').
Proof. intros E f f' Hf x [x' |] Hx; unfold kept_by; [rewrite E; apply keep_sound |]; now apply Hf. Qed.

#[export] Instance keep_by_number A `{Keep A} : Keep (Z -> A) :=
  Build_Keep (Z -> A) _ (kept_by by_number) (kept_by_sound _ by_number_eq).
#[export] Instance keep_by_history A `{Keep A} : Keep (history -> A) :=
  Build_Keep (history -> A) _ (kept_by (@by_history 64 _)) (kept_by_sound _ (@by_history_eq 64 _)).

#[export, refine] Instance keep_by_pair X Y A `{Twin X, Twin Y, Twin A} {curried : Keep (X -> Y -> A)} :
  Keep (X * Y -> A) :=
  Build_Keep (X * Y -> A) _
    (fun f => let table := keep (X -> Y -> A) (fun x y => f (x, y)) in fun both => table (fst both) (snd both)) _.
Proof.
  intros f f' Hf [x y] [x' y'] [Hx Hy].
  refine (@keep_sound _ _ curried (fun x y => f (x, y)) (fun x y => f' (x, y)) _ x x' Hx y y' Hy).
  intros u u' Hu v v' Hv. now apply Hf.
Defined.

(** A twin that is computed when it is first needed, and keeps its results. *)
Definition shared A `{Keep A} (compute : unit -> twin A) : promise (twin A) := promised (fun _ => keep A (compute tt)).

Lemma shared_sound A `{Keep A} (x : A) compute : refines x (compute tt) -> refines x (forced (shared A compute)).
Proof. apply keep_sound. Qed.
