(** The chances and beliefs of a POMDP. *)

From Pomcheck Require Export Runs Types.

Section Pomdp.
  Variable M : model.
  Hypothesis HM : is_general_pomdp M.

  (** * Tables *)

  Lemma pomdp_sizes : (1 <= states M /\ 1 <= actions M /\ 1 <= observations M /\ 1 <= horizon M)%Z.
  Proof. apply HM. Qed.

  Lemma action_0 : is_action M 0.
  Proof. pose proof pomdp_sizes. unfold is_action. lia. Qed.

  Lemma initial_is_law : is_law (initial M).
  Proof. apply HM. Qed.

  Lemma emission_after_is_kernel h a : (1 <= h <= horizon M)%Z -> is_action M a ->
    has_laws_as_rows (emission_after M h a).
  Proof. intros Hh Ha. destruct HM as (_ & _ & (_ & H & _) & _). apply H; [ranges | now apply in_actions]. Qed.

  Lemma emission_is_kernel h : (1 <= h <= horizon M)%Z -> has_laws_as_rows (emission M h).
  Proof. intros Hh. apply emission_after_is_kernel; [exact Hh | apply action_0]. Qed.

  Lemma transition_is_kernel h a : (1 <= h < horizon M)%Z -> is_action M a -> has_laws_as_rows (transition M h a).
  Proof. intros Hh Ha. destruct HM as (_ & _ & (_ & _ & H) & _). apply H; [ranges | now apply in_actions]. Qed.

  Lemma emits_nonneg h a s o : (1 <= h <= horizon M)%Z -> is_action M a -> In s (below (states M)) ->
    is_observation M o -> 0 <= emits M h a s o.
  Proof. intros Hh Ha Hs Ho%in_observations. now apply (kernel_nonneg _ s o (emission_after_is_kernel h a Hh Ha)). Qed.

  Lemma sum_emits h a s : (1 <= h <= horizon M)%Z -> is_action M a -> In s (below (states M)) ->
    sum (below (observations M)) (emits M h a s) = 1.
  Proof. intros Hh Ha. apply (kernel_total _ s (emission_after_is_kernel h a Hh Ha)). Qed.

  Lemma moves_nonneg h a s t : (1 <= h < horizon M)%Z -> is_action M a -> In s (below (states M)) ->
    In t (below (states M)) -> 0 <= moves M h a s t.
  Proof. intros Hh Ha. apply (kernel_nonneg _ s t (transition_is_kernel h a Hh Ha)). Qed.

  Lemma sum_moves h a s : (1 <= h < horizon M)%Z -> is_action M a -> In s (below (states M)) ->
    sum (below (states M)) (moves M h a s) = 1.
  Proof. intros Hh Ha. apply (kernel_total _ s (transition_is_kernel h a Hh Ha)). Qed.

  (** * Likelihoods *)

  Lemma likelihood_forward tau : likelihood M tau = sum (below (states M)) (forward M tau).
  Proof. unfold likelihood. now destruct HM as [-> _]. Qed.

  Lemma forward_nonneg tau s : fits M tau -> (steps tau <= horizon M)%Z -> In s (below (states M)) ->
    0 <= forward M tau s.
  Proof.
    revert s. induction tau as [o | tau IH a o]; cbn [fits steps forward]; intros s Hfits Hsteps Hs; apply Rmult_le_pos.
    - now apply initial_is_law.
    - apply emits_nonneg; auto using action_0. lia.
    - pose proof (steps_positive tau). apply sum_nonneg. intros r Hr.
      apply Rmult_le_pos; [apply IH | apply moves_nonneg]; tauto || lia.
    - pose proof (steps_positive tau). apply emits_nonneg; tauto || lia.
  Qed.

  Lemma likelihood_first o : likelihood M (first_seen o) = entry (row_times (initial M) (emission M 1)) o.
  Proof. apply likelihood_forward. Qed.

  Lemma pomdp_is_consistent : is_consistent M.
  Proof.
    pose proof pomdp_sizes as Hsizes. split.
    - lia.
    - intros tau Hfits Hsteps. rewrite likelihood_forward. apply sum_nonneg. intros. now apply forward_nonneg.
    - rewrite (sum_ext _ _ _ (fun o _ => likelihood_first o)).
      apply (law_times_kernel _ (emission M 1) initial_is_law); [apply emission_is_kernel; lia | easy].
    - intros tau a Hfits Hsteps Ha. pose proof (steps_positive tau).
      rewrite (sum_ext _ _ _ (fun o _ => likelihood_forward (extend tau a o))), likelihood_forward.
      set (joint := Vector (below (states M)) (forward M tau)).
      change (total (row_times (row_times joint (transition M (steps tau) a)) (emission_after M (steps tau + 1) a))
        = total joint).
      rewrite !total_row_times; try easy; [apply transition_is_kernel | apply emission_after_is_kernel]; auto; lia.
  Qed.

  (** * Beliefs *)

  Lemma belief_is_law tau : fits M tau -> (steps tau <= horizon M)%Z -> likelihood M tau <> 0 -> is_law (belief M tau).
  Proof.
    intros Hfits Hsteps. unfold belief. rewrite likelihood_forward. apply normalised_is_law. intros.
    now apply forward_nonneg.
  Qed.

  Lemma forward_belief tau s : fits M tau -> (steps tau <= horizon M)%Z -> In s (below (states M)) ->
    forward M tau s = likelihood M tau * entry (belief M tau) s.
  Proof.
    intros Hfits Hsteps Hs. cbn [entry belief]. destruct (Req_dec (likelihood M tau) 0) as [E |]; [| now field].
    rewrite E, Rmult_0_l. rewrite likelihood_forward in E. revert E s Hs. apply terms_vanish. intros.
    now apply forward_nonneg.
  Qed.

  Lemma forward_extend tau a o s : fits M tau -> (steps tau <= horizon M)%Z ->
    forward M (extend tau a o) s
    = likelihood M tau
      * (entry (row_times (belief M tau) (transition M (steps tau) a)) s * emits M (steps tau + 1) a s o).
  Proof.
    intros Hfits Hsteps. cbn [forward steps entry row_times rows cell transition]. rewrite <- Rmult_assoc. f_equal.
    rewrite <- sum_times_l. apply sum_ext. intros r Hr. rewrite forward_belief by assumption. ring.
  Qed.

  (** The next observation is predicted by the belief, moved and then emitted. *)
  Lemma likelihood_extend tau a o : fits M tau -> (steps tau <= horizon M)%Z ->
    likelihood M (extend tau a o)
    = likelihood M tau * entry
        (row_times (row_times (belief M tau) (transition M (steps tau) a)) (emission_after M (steps tau + 1) a)) o.
  Proof.
    intros Hfits Hsteps. rewrite likelihood_forward. unfold row_times at 1. cbn [entry]. rewrite <- sum_times_l.
    apply sum_ext. intros s _. now apply forward_extend.
  Qed.

  Lemma next_seen_by_belief tau a : fits M tau -> (steps tau <= horizon M)%Z -> likelihood M tau <> 0 ->
    next_seen M tau a
    = row_times (row_times (belief M tau) (transition M (steps tau) a)) (emission_after M (steps tau + 1) a).
  Proof.
    intros Hfits Hsteps Hpossible. apply (f_equal (Vector _)). extensionality o.
    rewrite likelihood_extend by assumption. unfold row_times at 1. cbn [entry]. now field.
  Qed.

  (** Bayes' rule. *)
  Lemma belief_extend tau a o s : fits M tau -> (steps tau <= horizon M)%Z -> likelihood M (extend tau a o) <> 0 ->
    let moved := row_times (belief M tau) (transition M (steps tau) a) in
    entry (belief M (extend tau a o)) s
    = entry moved s * emits M (steps tau + 1) a s o / entry (row_times moved (emission_after M (steps tau + 1) a)) o.
  Proof.
    intros Hfits Hsteps Hpossible moved. cbn [entry belief].
    rewrite likelihood_extend, forward_extend in * by assumption.
    fold moved in Hpossible |- *. apply Rmult_neq_0_reg in Hpossible. field. tauto.
  Qed.
End Pomdp.

(** In the papers' form, what is emitted does not depend on the last action. *)
Lemma plain_emits M h a s o : is_general_pomdp M -> is_plain M -> (1 <= h <= horizon M)%Z -> is_action M a ->
  In s (below (states M)) -> is_observation M o -> emits M h a s o = emits M h 0 s o.
Proof.
  intros [Hsource _] (_ & _ & _ & Hplain) Hh Ha%in_actions Hs Ho%in_observations.
  unfold has_states in Hplain. rewrite Hsource in Hplain. apply (Hplain I h); auto. ranges.
Qed.
