(** Means over the rest of an episode, given a history. *)

From Pomcheck Require Export Policies.

(** The mean of [f] one step after [tau]. *)
Definition step_mean (M : model) (pi : policy) (f : history -> R) (tau : history) : R :=
  expectation (act pi tau) (fun a => expectation (next_seen M tau a) (fun o => f (extend tau a o))).

(** The mean of [f] at step [h], given [tau]. *)
Definition ahead (M : model) (pi : policy) (h : Z) (f : history -> R) (tau : history) : R :=
  Nat.iter (Z.to_nat (h - steps tau)) (step_mean M pi) f tau.

Lemma ahead_now M pi h f tau : steps tau = h -> ahead M pi h f tau = f tau.
Proof. intros <-. unfold ahead. now rewrite Z.sub_diag. Qed.

Lemma ahead_later M pi h f tau : (steps tau < h)%Z -> ahead M pi h f tau = step_mean M pi (ahead M pi h f) tau.
Proof.
  intros H. unfold ahead. now replace (Z.to_nat (h - steps tau)) with (S (Z.to_nat (h - (steps tau + 1)))) by lia.
Qed.

Lemma run_ahead M pi h k f : is_consistent M -> is_policy M pi -> (1 <= k <= h)%Z -> (h <= horizon M)%Z ->
  expectation (run M pi k) (ahead M pi h f) = expectation (run M pi h) f.
Proof.
  intros HM Hpi [Hfirst Hk] Hh. revert k Hk Hfirst. refine (induction_down _ h _ _).
  - intros Hfirst. apply run_equal; auto using ahead_now.
  - intros k Hk IH Hfirst. rewrite <- IH, run_next by (auto; lia). apply run_equal; [easy | easy | lia |].
    intros tau _ Hsteps _. apply ahead_later. lia.
Qed.

(** Induction from step [h] back to the first. *)
Lemma backward_induction (P : history -> Prop) h :
  (forall tau, (steps tau <= h)%Z -> ((steps tau < h)%Z -> forall a o, P (extend tau a o)) -> P tau) ->
  forall tau, (steps tau <= h)%Z -> P tau.
Proof.
  intros Hstep tau Htau. remember (steps tau) as k eqn:E. revert k Htau tau E. refine (induction_down _ h _ _).
  - intros tau E. apply Hstep; lia.
  - intros k Hk IH tau E. apply Hstep; [lia |]. intros _ a o. apply IH. cbn [steps]. lia.
Qed.

Section Possible.
  Variable M : model.
  Hypothesis HM : is_consistent M.

  (** Two means over the next observation are compared on the possible ones alone. *)
  Lemma next_seen_le tau a f g : fits M tau -> (steps tau < horizon M)%Z -> is_action M a -> 0 < likelihood M tau ->
    (forall o, fits M (extend tau a o) -> 0 < likelihood M (extend tau a o) -> f o <= g o) ->
    expectation (next_seen M tau a) f <= expectation (next_seen M tau a) g.
  Proof.
    intros Hfits Hsteps Ha Hpossible H. apply expectation_le; [apply next_seen_is_law; auto with real |].
    intros o Ho%in_observations Hchance. apply H; [easy |]. rewrite likelihood_chain by easy.
    now apply Rmult_lt_0_compat.
  Qed.

  Lemma next_seen_equal tau a f g : fits M tau -> (steps tau < horizon M)%Z -> is_action M a -> 0 < likelihood M tau ->
    (forall o, fits M (extend tau a o) -> 0 < likelihood M (extend tau a o) -> f o = g o) ->
    expectation (next_seen M tau a) f = expectation (next_seen M tau a) g.
  Proof.
    intros Hfits Hsteps Ha Hpossible H. apply Rle_antisym; apply next_seen_le; auto; intros; rewrite H by easy; lra.
  Qed.

  Lemma ahead_range pi h f low high : is_policy M pi -> (h <= horizon M)%Z ->
    (forall tau, fits M tau -> steps tau = h -> 0 < likelihood M tau -> low <= f tau <= high) ->
    forall tau, (steps tau <= h)%Z -> fits M tau -> 0 < likelihood M tau -> low <= ahead M pi h f tau <= high.
  Proof.
    intros Hpi Hh Hf. refine (backward_induction _ h _). intros tau Hsteps IH Hfits Hpossible.
    destruct (Z.eq_dec (steps tau) h); [rewrite ahead_now; auto |]. rewrite ahead_later by lia.
    assert (Hnext : forall a, In a (indices (act pi tau)) ->
      low <= expectation (next_seen M tau a) (fun o => ahead M pi h f (extend tau a o)) <= high).
    { rewrite (act_indices M pi Hpi). intros a Ha%in_actions.
      assert (Hlaw : is_law (next_seen M tau a)) by (apply next_seen_is_law; auto with real; lia).
      split; [rewrite <- (expectation_constant _ low Hlaw) | rewrite <- (expectation_constant _ high Hlaw)];
        (apply next_seen_le; auto; [lia | intros; apply IH; auto; lia]). }
    split; [apply expectation_at_least | apply expectation_at_most]; try apply Hpi; intros a Ha _; now apply Hnext.
  Qed.
End Possible.

(** * A policy may be chosen anew after each first observation *)

Definition glued (M : model) (choice : Z -> policy) : policy :=
  Policy (actions M) (horizon M) (fun tau => chance_to_take (choice (observation_at tau 1)) tau).

Section Gluing.
  Variables (M : model) (choice : Z -> policy).
  Hypothesis Hchoice : forall o, is_policy M (choice o).

  Lemma act_glued tau : act (glued M choice) tau = act (choice (observation_at tau 1)) tau.
  Proof. unfold act. now destruct (Hchoice (observation_at tau 1)) as [[-> _] _]. Qed.

  Lemma glued_is_policy : is_policy M (glued M choice).
  Proof. split; [easy |]. intros tau. rewrite act_glued. apply Hchoice. Qed.

  Lemma ahead_glued h (cost : history -> Z -> R) tau : (steps tau <= h)%Z ->
    let mean pi := ahead M pi h (fun rho => expectation (act pi rho) (cost rho)) tau in
    mean (glued M choice) = mean (choice (observation_at tau 1)).
  Proof.
    revert tau. refine (backward_induction _ h _). cbv zeta. intros tau Hsteps IH.
    destruct (Z.eq_dec (steps tau) h); [now rewrite !ahead_now, act_glued |].
    rewrite !ahead_later by lia. unfold step_mean. rewrite act_glued. do 2 (apply expectation_ext; intros ? _ _).
    now rewrite IH, observation_at_extend by (apply steps_positive || lia).
  Qed.
End Gluing.

Lemma mean_of_maxima_le M (p : vector Z) (f : Z -> policy -> R) b : (1 <= actions M)%Z -> is_law p ->
  (forall choice, (forall o, is_policy M (choice o)) -> expectation p (fun o => f o (choice o)) <= b) ->
  expectation p (fun o => policy_maximum M (f o)) <= b.
Proof.
  intros Hactions Hp H. apply le_epsilon. intros e He.
  set (near o pi := is_policy M pi /\ policy_maximum M (f o) <= f o pi + e).
  assert (Hnear : forall o, near o (chosen (uniform_policy M) (near o))).
  { intros o. apply chosen_spec, NNPP. intros Hnone.
    enough (policy_maximum M (f o) <= policy_maximum M (f o) - e) by lra.
    apply policy_maximum_le; [exact Hactions |]. intros pi Hpi. apply Rnot_lt_le. intros Hless.
    apply Hnone. exists pi. split; [exact Hpi | lra]. }
  eapply Rle_trans; [apply (expectation_le p _ _ Hp (fun o _ _ => proj2 (Hnear o))) |].
  rewrite expectation_plus, expectation_constant by exact Hp. apply Rplus_le_compat_r.
  apply (H (fun o => chosen (uniform_policy M) (near o))). intros o. apply Hnear.
Qed.
