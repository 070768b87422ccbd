(** Lemma 9, sharp form: a prediction error costs at most half of what can still be earned. *)

From Pomcheck Require Import TwoValues.

Theorem porl2_lemma_9_explicit_proved : porl2_lemma_9_explicit_statement.
Proof.
  intros M L b ([HM Hform] & HL & Hlaws & Hdominated & _) _.
  pose proof (window_filter_of M L b _ HM HL Hlaws Hdominated) as Hfilter.
  apply Rmax_lub; apply mean_excess_by_errors; auto.
Qed.
