(** Derives the twin of a term from the twins of its parts, with a proof that it is one. Coq checks that proof, so
    nothing here is trusted. Each constant is translated once, and named by a [let]. One that is applied to values of
    the goal's context is translated once for those, and keeps its results. *)

From Pomcheck Require Export ListTwins Memory.
From Pomcheck Require Import Terms PolicyForms.

(** A twin beside its proof, which is never run. One that is named [f_derived] spares later translations of [f]. *)
Record derivation {A} `{Twin A} (x : A) : Type :=
  Derivation { its_twin : twin A; its_proof : unit -> refines x its_twin }.

From Ltac2 Require Import Ltac2.
Import Constr.Unsafe.

(** * Forms that are read as calls *)

Ltac2 rec is_numeral term :=
  let (head, arguments) := spine term in
  match kind head with Constructor _ _ => List.for_all is_numeral arguments | _ => false end.

Ltac2 rec with_branches function type branches :=
  match branches with
  | [] => function
  | one :: later =>
    match kind type with
    | Prod binder rest =>
      let is_bare := match kind (Constr.Binder.type binder) with
        | Prod own _ => Constr.equal (Constr.Binder.type own) 'unit | _ => false end in
      with_branches (call function [if is_bare then delayed one else one]) rest later
    | _ => Control.zero Not_found
    end
  end.

Ltac2 case_as_call result scrutinee branches :=
  match kind result with
  | Lambda binder type =>
    let (inductive, parameters) := spine (Constr.Binder.type binder) in
    let eliminator := call (companion inductive "_case") (List.append parameters [type]) in
    with_branches eliminator (Constr.type eliminator) (scrutinee :: Array.to_list branches)
  | _ => Control.zero Not_found
  end.

(** A term that is the same by definition and easier to translate. *)
Ltac2 rewritten (head : constr) (arguments : constr list) : constr option :=
  let argument place := List.nth arguments place in
  let with_count count make_call := if Int.lt (List.length arguments) count then None
    else Some (call (make_call ()) (List.skipn count arguments)) in
  lazy_match! head with
  | and => with_count 2 (fun () => call 'both [argument 0; delayed (argument 1)])
  | or => with_count 2 (fun () => call 'either [argument 0; delayed (argument 1)])
  | @branch =>
    with_count 4 (fun () => call '@choose [argument 0; argument 1; delayed (argument 2); delayed (argument 3)])
  | @Nat.iter => with_count 2 (fun () => call '@repeatedly [argument 1; argument 0])
  | policy_minimum => Some (opened (call head arguments))
  | is_spanner_rule => Some (companion head "_of_ours")
  | is_design_rule => Some (companion head "_of_ours")
  | _ => None
  end.

(** * The translation *)

Ltac2 Type derived := { twin_term : constr; proof_term : constr }.

Ltac2 Type state := {
  mutable count : int;
  (** The [Twin] of each type, and what was derived for each constant and variable. *)
  instances : (constr * constr) list array;
  direct : (constr * derived option) list array;
  constants : (constr * derived) list array;
  (** The name, type and value of each [let], from the last. *)
  mutable twins : (ident * constr * constr) list;
  mutable proofs : (ident * constr * constr) list }.

Ltac2 fresh_name state := state.(count) := Int.add (state.(count)) 1; numbered "x" (state.(count)).

Ltac2 twin_instance state type :=
  entry_for (state.(instances)) type (fun () => instance_of (call 'Twin [type])).

Ltac2 at_type state head type arguments := call head (type :: twin_instance state type :: arguments).

Ltac2 as_unknown state type term :=
  { twin_term := at_type state '@unknown type []; proof_term := at_type state '@unknown_refines type [term] }.

(** The companion of [head] at these types and the arguments of its conclusion, of which that at [place] must be about
    [head]. Another constant may have the same name, as [Z.pow] and [pow] do. *)
Ltac2 about head types ending place :=
  let (own, conclusion) := with_instances (call (companion head ending) types) in
  if Constr.equal (List.nth conclusion place) (call head types) then own, conclusion else has_no_twin head.

Ltac2 by_lemma head types :=
  let (proof, conclusion) := about head types "_refines" 2 in
  { twin_term := List.last conclusion; proof_term := proof }.

Ltac2 by_derivation head types :=
  let (own, conclusion) := about head types "_derived" 2 in
  let arguments := List.append conclusion [own] in
  { twin_term := call '@its_twin arguments; proof_term := call '@its_proof (List.append arguments ['tt]) }.

Ltac2 as_itself state type term :=
  let own := instance_of (at_type state '@Lift type []) in
  { twin_term := at_type state '@lift type [own; call '@Some [type; term]];
    proof_term := at_type state '@lifted type [own; term] }.

(** Gives names to the twin of [term] and to its proof. [used] says how the first is read. *)
Ltac2 named state type term twin_type twin_value used proof_value :=
  let twin := fresh_name state in
  let proof := fresh_name state in
  state.(twins) := (twin, twin_type, twin_value) :: state.(twins);
  state.(proofs) := (proof, at_type state '@refines type [term; used (variable twin)], proof_value) :: state.(proofs);
  { twin_term := used (variable twin); proof_term := variable proof }.

Ltac2 named_at_once state term own :=
  let type := Constr.type term in
  named state type term (at_type state '@twin type []) (own.(twin_term)) (fun twin => twin) (own.(proof_term)).

Ltac2 named_when_needed state term own :=
  let type := Constr.type term in
  let twin_type := at_type state '@twin type [] in
  let keep := instance_of (at_type state '@Keep type []) in
  let compute := delayed (own.(twin_term)) in
  named state type term (call 'promise [twin_type]) (at_type state '@shared type [keep; compute])
    (fun twin => call '@forced [twin_type; twin])
    (at_type state '@shared_sound type [keep; term; compute; own.(proof_term)]).

(** Splits arguments into the values of the goal's context that they start with, and the rest. *)
Ltac2 rec split_fixed scope arguments :=
  match arguments with
  | [] => [], []
  | one :: later =>
    let is_fixed := match kind one with Var name => Bool.neg (List.mem_assoc Ident.equal name scope) | _ => false end in
    if is_fixed then let (fixed, rest) := split_fixed scope later in one :: fixed, rest else [], arguments
  end.

(** The twin that a constant has without any translation. *)
Ltac2 direct state head types :=
  let term := call head types in
  entry_for (state.(direct)) term (fun () => if is_generated head then None else
    let own () :=
      or_else (fun () => by_lemma head types) (fun () =>
      or_else (fun () => by_derivation head types) (fun () =>
      as_itself state (Constr.type term) term)) in
    or_else (fun () => Some (named_at_once state term (own ()))) (fun () => None)).

(** [scope] has what was derived for each bound variable. *)
Ltac2 rec translate state scope term :=
  let applied_to function values :=
    let step function value :=
      let own := translate state scope value in
      { twin_term := call (function.(twin_term)) [own.(twin_term)];
        proof_term := call (function.(proof_term)) [value; own.(twin_term); own.(proof_term)] } in
    List.fold_left step values function in
  let (head, arguments) := spine term in
  match kind head with
  | Var name =>
    let own () := or_else (fun () => Some (unfolded head)) (fun () => None) in
    let of_context () := entry_for (state.(constants)) head (fun () => match own () with
      | Some value => named_when_needed state head (translate state [] value)
      | None => as_unknown state (Constr.type head) head
      end) in
    applied_to (match List.assoc_opt Ident.equal name scope with Some own => own | None => of_context () end) arguments
  | Lambda binder body =>
    let type := Constr.Binder.type binder in
    let name := fresh_name state in
    let twin := fresh_name state in
    let proof := fresh_name state in
    let own := { twin_term := variable twin; proof_term := variable proof } in
    let body := translate state ((name, own) :: scope) (substnl [variable name] 0 body) in
    let instance := twin_instance state type in
    let twin_type := call '@twin [type; instance] in
    let claim := call '@refines [type; instance; variable name; variable twin] in
    applied_to { twin_term := lambda twin twin_type (body.(twin_term));
            proof_term := lambda name type (lambda twin twin_type (lambda proof claim (body.(proof_term)))) } arguments
  | LetIn binder value body => translate state scope (call (make (Lambda binder body)) (value :: arguments))
  | Cast inner _ _ => translate state scope (call inner arguments)
  | Case _ result _ scrutinee branches =>
    translate state scope (call (case_as_call result scrutinee branches) arguments)
  | Prod binder body =>
    let type := Constr.Binder.type binder in
    let is_implication := Constr.equal (substnl ['tt] 0 body) body in
    translate state scope
      (if is_implication then call 'only_if [type; delayed body] else call '@for_all [type; make (Lambda binder body)])
  | _ =>
    match rewritten head arguments with
    | Some other => translate state scope other
    | None =>
      let value () := List.nth arguments 1 in
      let flat type := { twin_term := call '@Some [type; term]; proof_term := call '@eq_refl [type; term] } in
      let in_parts () :=
        let (types, values) := split_types (Constr.type head) arguments in
        match direct state head types with
        | Some own => applied_to own values
        | None => let (fixed, rest) := split_fixed scope values in applied_to (of_constant state head types fixed) rest
        end in
      lazy_match! head with
      | @left_open => as_unknown state (List.hd arguments) term
      | @literal => as_itself state (List.hd arguments) (value ())
      | policy_maximum =>
        match or_else (fun () => Some (as_maximum (List.hd arguments) (value ()))) (fun () => None) with
        | Some found => let (other, equation) := found in by_equation state scope 'R term other equation
        | None => as_unknown state 'R term
        end
      | Zpos => flat 'Z
      | Zneg => flat 'Z
      | S => if is_numeral term then flat 'nat else in_parts ()
      | _ => in_parts ()
      end
    end
  end
with by_equation state scope type term other equation :=
  let own := translate state scope other in
  { twin_term := own.(twin_term);
    proof_term := at_type state '@refines_by_equation type [term; other; own.(twin_term); equation; own.(proof_term)] }
with of_constant state head types fixed :=
  let general := call head types in
  let term := call general fixed in
  entry_for (state.(constants)) term (fun () =>
    let equation := if is_generated head then None
      else or_else (fun () => Some (about head types "_equation" 1)) (fun () => None) in
    let own := match equation with
      | None => translate state [] (beta (unfolded head) (List.append types fixed))
      | Some found =>
        let (equation, sides) := found in
        let type := Constr.type term in
        let other := beta (List.last sides) fixed in
        let at_fixed := make (Lambda (Constr.Binder.make None (List.hd sides)) (call (make (Rel 1)) fixed)) in
        let equation := call '@f_equal [List.hd sides; type; at_fixed; general; List.last sides; equation] in
        by_equation state [] type term other equation
      end in
    match fixed with [] => named_at_once state term own | _ => named_when_needed state term own end).

(** [body] under these [let]s, of which the last comes first. *)
Ltac2 rec under lets body :=
  let names := List.map (fun (name, _, _) => name) lets in
  let rec wrap lets names body :=
    match lets with
    | [] => body
    | own :: earlier =>
      let (name, type, value) := own in
      let names := List.tl names in
      wrap earlier names
        (make (LetIn (Constr.Binder.make (Some name) (closenl names 1 type)) (closenl names 1 value) body))
    end in
  wrap lets names (closenl names 1 body).

Ltac2 derive term :=
  let state := { count := 0; instances := new_table (); direct := new_table (); constants := new_table ();
                 twins := []; proofs := [] } in
  state, translate state [] term.

Ltac2 exact_twin term :=
  let (state, own) := derive term in Control.refine (fun () => under (state.(twins)) (own.(twin_term))).

Ltac2 prove_refines () :=
  let (_, sides) := spine (Control.goal ()) in
  let (state, own) := derive (List.nth sides 2) in
  Std.exact_no_check (under (List.append (state.(proofs)) (state.(twins))) (own.(proof_term))).

Ltac2 exact_derivation term :=
  let (state, own) := derive term in
  let proof := delayed (under (state.(proofs)) (own.(proof_term))) in
  let both := at_type state '@Derivation (Constr.type term) [term; own.(twin_term); proof] in
  Std.exact_no_check (under (state.(twins)) both).

(** Proves the goal if its twin is true. The kernel computes that twin once more. *)
Ltac2 prove_by_twin () :=
  let goal := Control.goal () in
  let (state, own) := derive goal in
  let found := Std.eval_vm None (under (state.(twins)) (own.(twin_term))) in
  lazy_match! found with
  | Some true =>
    let is_true := call '@eq ['truth; own.(twin_term); found] in
    let computed := make (Cast (call '@eq_refl ['truth; found])
      (match kind constr:(tt <: unit) with Cast _ by_vm _ => by_vm | _ => Control.throw Assertion_failure end)
      is_true) in
    Std.exact_no_check (under (List.append (state.(proofs)) (state.(twins)))
      (call 'by_twin [goal; own.(twin_term); own.(proof_term); computed]))
  | Some false => refuse (Message.of_string "it is false")
  | _ => refuse (Message.of_string "the computation does not decide it")
  end.

(** [twin_of x] is the twin of [x], and [derived] proves that [x] refines it. *)
Ltac exact_twin := ltac2:(term |- exact_twin (Option.get (Ltac1.to_constr term))).
Notation "'twin_of' x" := (ltac:(let term := constr:(x) in exact_twin term)) (at level 10, x at level 9, only parsing).
Ltac exact_derivation := ltac2:(term |- exact_derivation (Option.get (Ltac1.to_constr term))).
Notation "'derivation_of' x" := (ltac:(let term := constr:(x) in exact_derivation term) : derivation x)
  (at level 10, x at level 9, only parsing).
Ltac derived := ltac2:(prove_refines ()).
Ltac by_its_twin := ltac2:(prove_by_twin ()).
