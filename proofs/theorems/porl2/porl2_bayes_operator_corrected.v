(** Appendix D.1, repaired: the operator B turns the law of the state before an observation into the belief. *)

From Pomcheck Require Import FilterFrom.

Lemma forward_by_last_step M tau : is_general_pomdp M -> is_history M tau -> exists c,
  every (below (states M)) (fun s => forward M tau s = c * (last_chance M tau s * entry (before_seeing M tau) s)).
Proof.
  intros HM Htau. unfold before_seeing, last_chance. destruct tau as [o | tau a o].
  - exists 1. intros s _. rewrite If_true by easy. cbn [forward steps last_taken last_seen entry initial]. ring.
  - apply shorter_history in Htau as ([Hfits Hsteps] & Hlast & _). exists (likelihood M tau). intros s _.
    cbn [steps last_taken last_seen].
    rewrite If_false, Z.add_simpl_r, prefix_extend, prefix_whole, action_at_last, forward_extend by (auto; lia). ring.
Qed.

Theorem porl2_bayes_operator_corrected_proved : porl2_bayes_operator_corrected_statement.
Proof.
  intros M HM h _ _ tau _ [Htau Hpossible] _. destruct (forward_by_last_step M tau HM Htau) as [c Hforward].
  assert (Hindices : indices (last_chances M tau) = below (states M)).
  { unfold last_chances, last_emission. case_If; [apply shown_rows | easy]. }
  assert (Hchances : every (below (states M)) (fun s => entry (last_chances M tau) s = last_chance M tau s)).
  { intros s. apply last_emission_cell; [exact HM | apply Htau]. }
  assert (Hlikelihood : likelihood M tau = c * inner (last_chances M tau) (before_seeing M tau)).
  { unfold inner. rewrite likelihood_forward, Hindices, <- sum_times_l by exact HM. apply sum_ext. intros s Hs.
    now rewrite Hforward, Hchances. }
  intros s Hs. change (In s (indices (last_chances M tau))) in Hs. rewrite Hindices in Hs.
  cbn [entry B vector_scale hadamard belief]. rewrite Hforward, Hchances, Hlikelihood by exact Hs.
  field. apply and_comm, Rmult_neq_0_reg. lra.
Qed.
