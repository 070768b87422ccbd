(** Lemma 26: the window feature misses the law of the next state by at most the belief error. *)

From Pomcheck Require Import WindowFilter.

Theorem porl2_lemma_26_proved : porl2_lemma_26_statement.
Proof.
  intros M L b g (HM & HL & Hlaws & Hdominated & _ & Hg).
  pose proof (window_filter_of M L b _ HM HL Hlaws Hdominated) as Hfilter.
  split; intros h Hh%in_between _; (apply policy_maximum_le; [apply HM |]); intros pi Hpi;
    (apply mean_le_eps_b; [easy | lia | easy |]); intros tau a _ Hsteps _ Ha;
    assert (Hkernel : has_laws_as_rows (transition M (steps tau) a)) by (apply transition_is_kernel; auto; lia).
  - apply Rle_trans with (1 * norm1 (missed M L b tau a)); [| rewrite Rmult_1_l; now apply kernel_contracts].
    eapply Rle_trans; [apply Rle_abs |]. apply (holder (missed M L b tau a) g). intros s Hs. now apply Rabs_le, Hg.
  - now apply kernel_contracts.
Qed.
