(** CRANE, Remark 3: Lemma 14 needs only one valid system. *)

From Pomcheck Require Import PsrNotation Sums.

Theorem crane_remark_3_proved : crane_remark_3_statement.
Proof. intros f x [Hf _] h Hh pi Hpi _. apply (product_error_bound f); [exact Hf | easy | exact Hpi | ranges]. Qed.
