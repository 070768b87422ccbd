(** A function of a policy, beside the polynomial that it is. With these, a maximum over all policies has a twin. *)

From Pomcheck Require Export Sums Language.
From Pomcheck Require Import Twins Terms.

(** A product of chances π(a | τ), from the last, and a sum of multiples of such products. *)
Notation monomial := (list (history * Z)).
Notation polynomial := (list (R * monomial)).

Definition monomial_at (pi : policy) (m : monomial) : R :=
  product m (fun choice => chance_to_take pi (fst choice) (snd choice)).
Definition polynomial_at (pi : policy) (p : polynomial) : R := sum p (fun term => fst term * monomial_at pi (snd term)).

(** The choices that lead to a history. *)
Fixpoint path_to (tau : history) : monomial :=
  match tau with first_seen _ => [] | extend before a _ => (before, a) :: path_to before end.

Lemma weight_by_path pi tau : weight pi tau = monomial_at pi (path_to tau).
Proof. induction tau as [| before IH a o]; cbn; [easy | rewrite IH; apply Rmult_comm]. Qed.

Record form : Type := Form {
  at_policy : policy -> R;
  terms_of : polynomial;
  form_is_polynomial : forall pi, at_policy pi = polynomial_at pi terms_of }.

Definition constant_terms (c : R) : polynomial := [(c, [])].
Definition weight_terms (tau : history) : polynomial := [(1, path_to tau)].
Definition chance_terms (tau : history) (a : Z) : polynomial := [(1, [(tau, a)])].
Definition opposite_terms (p : polynomial) : polynomial := map (fun term => (- fst term, snd term)) p.
Definition product_terms (p q : polynomial) : polynomial :=
  flat_map (fun x => map (fun y => (fst x * fst y, snd y ++ snd x)) q) p.
Definition terms_if (P : Prop) (p q : polynomial) : polynomial := If P then p else q.
Definition sum_terms {I} (range : list I) (p : I -> polynomial) : polynomial := flat_map p range.

Lemma opposite_terms_at pi p : polynomial_at pi (opposite_terms p) = - polynomial_at pi p.
Proof.
  unfold polynomial_at, opposite_terms. rewrite sum_map, <- sum_opp. apply sum_ext. intros. cbn [fst snd]. ring.
Qed.

Definition constant_form (c : R) : form.
Proof. apply (Form (fun _ => c) (constant_terms c)). intros. cbn. ring. Defined.

Definition weight_form (tau : history) : form.
Proof.
  apply (Form (fun pi => weight pi tau) (weight_terms tau)). intros. rewrite weight_by_path. cbn -[monomial_at]. ring.
Defined.

Definition chance_form (tau : history) (a : Z) : form.
Proof. apply (Form (fun pi => chance_to_take pi tau a) (chance_terms tau a)). intros. cbn. ring. Defined.

Definition opposite_form (f : form) : form.
Proof.
  apply (Form (fun pi => - at_policy f pi) (opposite_terms (terms_of f))). intros.
  now rewrite opposite_terms_at, form_is_polynomial.
Defined.

Definition plus_form (f g : form) : form.
Proof.
  apply (Form (fun pi => at_policy f pi + at_policy g pi) (terms_of f ++ terms_of g)). intros.
  rewrite !form_is_polynomial. symmetry. apply sum_app.
Defined.

Definition times_form (f g : form) : form.
Proof.
  apply (Form (fun pi => at_policy f pi * at_policy g pi) (product_terms (terms_of f) (terms_of g))). intros.
  rewrite !form_is_polynomial. unfold polynomial_at, product_terms. rewrite sum_flat_map, <- sum_times_r.
  apply sum_ext. intros [c m] _. rewrite sum_map, <- sum_times_l. apply sum_ext. intros [d n] _. cbn [fst snd].
  replace (monomial_at pi (n ++ m)) with (monomial_at pi n * monomial_at pi m); [ring |].
  unfold monomial_at, product. induction n as [| choice n IH]; cbn; rewrite <- ?IH; ring.
Defined.

Definition form_if (P : Prop) (f g : form) : form.
Proof.
  apply (Form (fun pi => If P then at_policy f pi else at_policy g pi) (terms_if P (terms_of f) (terms_of g))). intros.
  unfold terms_if.
  destruct (classic P); [rewrite !If_true by easy | rewrite !If_false by easy]; apply form_is_polynomial.
Defined.

Definition sum_form {I} (range : list I) (f : I -> form) : form.
Proof.
  apply (Form (fun pi => sum range (fun i => at_policy (f i) pi)) (sum_terms range (fun i => terms_of (f i)))). intros.
  unfold polynomial_at, sum_terms. rewrite sum_flat_map. apply sum_ext. intros. apply form_is_polynomial.
Defined.

(** A policy with the sizes of [M] written in. A sum over its actions is then plainly one over those of [M]. *)
Definition refitted (M : model) (pi : policy) : policy := Policy (actions M) (horizon M) (chance_to_take pi).

(** * Reading a function of a policy as a form *)

From Ltac2 Require Import Ltac2.
Import Constr.Unsafe.

(** Unfolds the head of a term, or takes a field of the array that it reads. *)
Ltac2 rec opened term :=
  let (head, arguments) := spine term in
  match kind head with
  | Lambda _ _ => beta head arguments
  | LetIn _ value body => beta (substnl [value] 0 body) arguments
  | Case _ _ _ scrutinee branches => beta (Array.get branches 0) (List.append (fields scrutinee) arguments)
  | _ => beta (unfolded head) arguments
  end
with fields array :=
  let (head, arguments) := spine array in
  lazy_match! head with
  | @Vector => List.skipn 1 arguments
  | @Matrix => List.skipn 2 arguments
  | _ => fields (opened array)
  end.

(** A range that does not name [pi], which is a policy of the [model]. *)
Ltac2 rec without model pi range :=
  if is_free_of pi range then range
  else if Constr.equal range (call 'below [call 'policy_actions [variable pi]]) then call 'below [call 'actions [model]]
  else without model pi (opened range).

(** The form that gives [term] at the policy [pi]. A bound variable is named after its [depth]. *)
Ltac2 rec as_form model pi depth term :=
  if is_free_of pi term then call 'constant_form [term] else
  let (head, arguments) := spine term in
  let argument := List.nth arguments in
  let part place := as_form model pi depth (argument place) in
  lazy_match! head with
  | Rplus => call 'plus_form [part 0; part 1]
  | Rmult => call 'times_form [part 0; part 1]
  | Ropp => call 'opposite_form [part 0]
  | weight => call 'weight_form [argument 1]
  | chance_to_take => call 'chance_form [argument 1; argument 2]
  | @branch => call 'form_if [argument 1; part 2; part 3]
  | @sum =>
    let name := numbered "i" depth in
    let each := as_form model pi (Int.add depth 1) (beta (argument 2) [variable name]) in
    call '@sum_form [argument 0; without model pi (argument 1); lambda name (argument 0) each]
  | _ => as_form model pi depth (opened term)
  end.

(** A term that computes the maximum of a [function] of a policy, with a proof that it does. FormTwins.v has both. *)
Ltac2 as_maximum model function :=
  let pi := numbered "p" 0 in
  let term := beta function [variable pi] in
  let (head, arguments) := spine term in
  let is_size := Constr.equal head 'Rabs in
  let form := as_form model pi 0 (if is_size then List.hd arguments else term) in
  let (planned, lemma) := if is_size then ("_of_size", "_by_size") else ("_of_form", "_by_form") in
  let otherwise := call '@left_open ['R; call 'policy_maximum [model; function]] in
  let agrees := lambda pi 'policy (call '@eq_refl ['R; call function [call 'refitted [model; variable pi]]]) in
  if is_free_of pi form
  then (call (companion 'policy_maximum planned) [model; form; otherwise],
        call (companion 'policy_maximum lemma) [model; function; form; agrees])
  else has_no_twin function.
