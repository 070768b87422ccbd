(** What a tactic needs to take terms apart and to build them. A bound variable is given a name of its own. *)

From Pomcheck Require Import Language.
From Ltac2 Require Import Ltac2.
Import Constr.Unsafe.

(** * Terms *)

Ltac2 call head arguments := match arguments with [] => head | _ => make (App head (Array.of_list arguments)) end.

Ltac2 spine term := match kind term with App head arguments => head, Array.to_list arguments | _ => term, [] end.

(** A name of its own for each letter and number. *)
Ltac2 numbered letter number :=
  let text := String.make 7 (String.get letter 0) in
  let rec spell place rest :=
    if Int.equal place 0 then () else
    let digit := Char.of_int (Int.add (Char.to_int (String.get "0" 0)) (Int.mod rest 10)) in
    String.set text place digit; spell (Int.sub place 1) (Int.div rest 10) in
  spell 6 number; Option.get (Ident.of_string text).

Ltac2 variable name := make (Var name).
Ltac2 lambda name type body := make (Lambda (Constr.Binder.make (Some name) type) (closenl [name] 1 body)).
Ltac2 delayed term := make (Lambda (Constr.Binder.make None 'unit) term).
Ltac2 is_free_of name term := Constr.equal (closenl [name] 1 term) term.

Ltac2 rec beta term arguments :=
  match kind term with
  | Lambda _ body => match arguments with [] => term | one :: rest => beta (substnl [one] 0 body) rest end
  | _ => call term arguments
  end.

Ltac2 refuse text := Control.zero (Tactic_failure (Some text)).
Ltac2 has_no_twin term := refuse (Message.concat (Message.of_string "there is no twin of ") (Message.of_constr term)).

Ltac2 reference head :=
  match kind head with
  | Constant constant _ => Std.ConstRef constant
  | Ind inductive _ => Std.IndRef inductive
  | Constructor own _ => Std.ConstructRef own
  | Var name => Std.VarRef name
  | _ => has_no_twin head
  end.

Ltac2 unfolded head :=
  let flags := { Std.rBeta := false; Std.rMatch := false; Std.rFix := false; Std.rCofix := false;
                 Std.rZeta := false; Std.rDelta := false; Std.rConst := [reference head] } in
  let body := Std.eval_cbv flags head in
  if Constr.equal body head then has_no_twin head else body.

Ltac2 or_else one other := Control.once (fun () => Control.plus one (fun _ => other ())).

Ltac2 is_generated head := Ident.equal (List.nth (List.rev (Env.path (reference head))) 1) @Statements.

(** What has the name of [head] with this ending. *)
Ltac2 companion head ending :=
  let own := Ident.to_string (List.last (Env.path (reference head))) in
  let length := String.length own in
  let text := String.make (Int.add length (String.length ending)) (Char.of_int 0) in
  let letter i := if Int.lt i length then String.get own i else String.get ending (Int.sub i length) in
  List.iter (fun i => String.set text i (letter i)) (List.seq 0 1 (String.length text));
  let is_ours found :=
    if Ident.equal (List.hd (Env.path found)) @Pomcheck then Bool.neg (is_generated (Env.instantiate found))
      else false in
  match List.find_opt is_ours (Env.expand [Option.get (Ident.of_string text)]) with
  | Some found => Env.instantiate found
  | None => has_no_twin head
  end.

(** Splits the arguments of a constant of this type into the types that it starts with, and the values. *)
Ltac2 rec split_types type arguments :=
  match kind type with
  | Prod binder rest =>
    let is_type := lazy_match! Constr.Binder.type binder with
      | Prop => false | Result _ => true | ?own => match kind own with Sort _ => true | _ => false end end in
    match arguments with
    | one :: later =>
      if is_type then let (types, values) := split_types (substnl [one] 0 rest) later in one :: types, values
      else [], arguments
    | [] => [], []
    end
  | _ => [], arguments
  end.

Ltac2 instance_of class :=
  let found := constr:(_ : $class) in match kind found with Cast own _ _ => own | _ => found end.

(** A lemma applied to instances of the classes that it asks for, and the arguments of its conclusion. *)
Ltac2 rec with_instances lemma :=
  let type := Constr.type lemma in
  match kind type with
  | Prod binder _ => with_instances (call lemma [instance_of (Constr.Binder.type binder)])
  | _ => let (_, arguments) := spine type in lemma, arguments
  end.

(** * Tables, whose keys are terms *)

Ltac2 new_table () := Array.make 61 [].

(** A number that is the same for equal terms, from the names at their heads. *)
Ltac2 rec hash term :=
  match kind term with
  | App head arguments => Int.add (hash head) (Int.mul 3 (hash (Array.get arguments 0)))
  | Prod binder body => Int.add 7 (Int.add (hash (Constr.Binder.type binder)) (hash body))
  | Sort _ => 1
  | _ =>
    let name :=
      Ident.to_string (match kind term with Var name => name | _ => List.last (Env.path (reference term)) end) in
    Int.add (String.length name) (Char.to_int (String.get name (Int.div (String.length name) 2)))
  end.

(** The entry for [key], which [compute] makes if there is none. *)
Ltac2 entry_for table key compute :=
  let place := Int.mod (hash key) (Array.length table) in
  match List.assoc_opt Constr.equal key (Array.get table place) with
  | Some found => found
  | None => let found := compute () in Array.set table place ((key, found) :: Array.get table place); found
  end.
