(** A model as a PSR, and as a vector of parameters. *)

From Pomcheck Require Export Predictions Parameters.
