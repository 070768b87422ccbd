(** The meaning of the lemma language: all that a generated statement rests on. *)

From Pomcheck Require Export Numbers Arrays Algebra Histories Models Recursion Quantities Types Psr.
