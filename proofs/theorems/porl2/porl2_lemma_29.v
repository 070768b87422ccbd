(** Lemma 29, from its sharp form. *)

From Pomcheck Require Import WindowFilter porl2_lemma_29_explicit.

Theorem porl2_lemma_29_proved : porl2_lemma_29_statement.
Proof.
  intros M L b (HM & HL & Hlaws & Hdominated) h Hh%in_between _.
  pose proof (window_filter_of M L b _ HM HL Hlaws Hdominated) as Hfilter.
  eapply Rle_trans; [apply variation_by_errors; [exact Hfilter | lia] |]. set (worst := maximum _ _).
  assert (Hworst : 0 <= worst) by (apply maximum_nonneg; intros j Hj; apply eps_p_nonneg; [exact Hfilter | ranges]).
  assert (Hsum : sum (between 1 (h - 1)) (eps_p M L b) <= sum (between 1 (h - 1)) (fun _ => worst)).
  { apply sum_le. intros j. apply le_maximum. }
  rewrite sum_constant, count_between, Z.sub_add, minus_IZR in Hsum by lia.
  pose proof (IZR_le _ _ (proj1 Hh)). nra.
Qed.
