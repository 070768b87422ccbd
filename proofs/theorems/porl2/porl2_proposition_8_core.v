(** Proposition 8: moving and emitting are kernels, so the prediction error is at most the belief error. *)

From Pomcheck Require Import WindowFilter.

Theorem porl2_proposition_8_core_proved : porl2_proposition_8_core_statement.
Proof.
  intros M L b (HM & HL & Hlaws & Hdominated) h Hh%in_between _.
  pose proof (window_filter_of M L b _ HM HL Hlaws Hdominated) as Hfilter.
  apply policy_maximum_le; [apply HM |]. intros pi Hpi. apply mean_le_eps_b; [easy | lia | easy |].
  intros tau a _ Hsteps _ Ha. apply (next_law_contracts M (steps tau) a); auto. lia.
Qed.
