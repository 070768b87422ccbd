(** Numbers, ranges and binders of the lemma language.

    A number that the text shows to be whole is in [Z], and any other is in [R]. Every function here is total.
    Where pomcheck says that [f x] does not exist, [f_exists x] is false, and a statement asks nothing of [f x]. *)

From Coq Require Export Reals List ZArith.
From Coq Require Import ClassicalEpsilon.
Export ListNotations.
Open Scope R_scope.

(** * Choice *)

Definition branch {A : Type} (P : Prop) (yes no : A) : A := if excluded_middle_informative P then yes else no.

Notation "'If' P 'then' yes 'else' no" := (branch P yes no) (at level 200, right associativity).

(** Something that has the property [P], if anything has. *)
Definition chosen {A : Type} (fallback : A) (P : A -> Prop) : A := epsilon (inhabits fallback) P.

(** The least whole number that has a property. *)
Definition least (P : Z -> Prop) : Z := chosen 0%Z (fun n => P n /\ forall m, P m -> (n <= m)%Z).

(** The least upper bound, and the greatest lower bound, of a set of numbers. *)
Definition supremum (P : R -> Prop) : R := chosen 0 (is_lub P).
Definition infimum (P : R -> Prop) : R := - supremum (fun x => P (- x)).

(** * Functions of numbers *)

Definition floor (x : R) : Z := Int_part x.
Definition ceil (x : R) : Z := (- floor (- x)%R)%Z.
Definition is_whole (x : R) : Prop := IZR (floor x) = x.
Definition modulo (x n : R) : R := x - n * IZR (floor (x / n)).
Definition log2 (x : R) : R := ln x / ln 2.

(** [x ^ y] for any exponent. A whole exponent is written with [powerRZ]. *)
Definition power (x y : R) : R := If is_whole y then powerRZ x (floor y) else If x = 0 then 0 else Rpower x y.
Definition power_exists (x y : R) : Prop := (y < 0 -> x <> 0) /\ (x < 0 -> is_whole y).

(** * Ranges *)

(** The whole numbers from [a] to [b], and those from 0 to [n - 1]. *)
Definition between (a b : Z) : list Z := map (fun k => (a + Z.of_nat k)%Z) (seq 0 (Z.to_nat (b - a + 1))).
Definition below (n : Z) : list Z := between 0 (n - 1).

Definition count_of {I : Type} (range : list I) : Z := Z.of_nat (length range).
Definition is_inhabited {I : Type} (range : list I) : Prop := range <> [].

(** * Binders *)

Section Binders.
  Context {I : Type}.

  Definition every (range : list I) (P : I -> Prop) : Prop := forall i, In i range -> P i.
  Definition some (range : list I) (P : I -> Prop) : Prop := exists i, In i range /\ P i.

  Definition sum (range : list I) (f : I -> R) : R := fold_right (fun i total => f i + total) 0 range.
  Definition product (range : list I) (f : I -> R) : R := fold_right (fun i total => f i * total) 1 range.

  Definition maximum (range : list I) (f : I -> R) : R :=
    match range with [] => 0 | first :: rest => fold_right (fun i most => Rmax (f i) most) (f first) rest end.
  Definition minimum (range : list I) (f : I -> R) : R := - maximum range (fun i => - f i).
End Binders.

(** The range of a [min] or [max] over two variables, of which the second may depend on the first. *)
Definition pairs {I J : Type} (range : list I) (inner : I -> list J) : list (I * J) :=
  flat_map (fun i => map (pair i) (inner i)) range.
