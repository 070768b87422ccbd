(** The twin of the type [psr], derived once and for all. *)

From Pomcheck Require Export Elimination ModelTwins.

Definition is_psr_derived := derivation_of is_psr.
