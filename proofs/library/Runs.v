(** The law of the history that a policy draws. Nothing here needs latent states. *)

From Pomcheck Require Export Laws Sequences.

(** Whatever actions are taken, the likelihood is the law of a process of observations. *)
Record is_consistent (M : model) : Prop := {
  has_an_action : (1 <= actions M)%Z;
  likelihood_nonneg tau : fits M tau -> (steps tau <= horizon M)%Z -> 0 <= likelihood M tau;
  sum_first_likelihoods : sum (below (observations M)) (fun o => likelihood M (first_seen o)) = 1;
  sum_next_likelihoods tau a : fits M tau -> (steps tau < horizon M)%Z -> is_action M a ->
    sum (below (observations M)) (fun o => likelihood M (extend tau a o)) = likelihood M tau }.

(** The law of the observation that follows [tau] and [a]. *)
Definition next_seen (M : model) (tau : history) (a : Z) : vector Z :=
  Vector (below (observations M)) (fun o => likelihood M (extend tau a o) / likelihood M tau).

(** * The weights of a policy *)

Lemma weight_ext pi other tau :
  (forall rho a, (steps rho < steps tau)%Z -> chance_to_take pi rho a = chance_to_take other rho a) ->
  weight pi tau = weight other tau.
Proof.
  induction tau as [| tau IH a o]; [easy |]. cbn [weight steps]. intros H. rewrite IH, H; [easy | lia |].
  intros. apply H. lia.
Qed.

Section Weights.
  Variables (M : model) (pi : policy).
  Hypothesis Hpi : is_policy M pi.

  Lemma act_indices tau : indices (act pi tau) = below (actions M).
  Proof. cbn. now destruct Hpi as [[-> _] _]. Qed.

  Lemma act_is_law tau : is_law (act pi tau).
  Proof. apply Hpi. Qed.

  Lemma chance_to_take_nonneg tau a : is_action M a -> 0 <= chance_to_take pi tau a.
  Proof. intros Ha. apply (act_is_law tau). now rewrite act_indices, in_actions. Qed.

  Lemma chance_to_take_le_1 tau a : is_action M a -> chance_to_take pi tau a <= 1.
  Proof. intros Ha. apply (law_le_1 _ _ (act_is_law tau)). now rewrite act_indices, in_actions. Qed.

  Lemma sum_chances_to_take tau : sum (below (actions M)) (chance_to_take pi tau) = 1.
  Proof. rewrite <- (act_indices tau). apply (act_is_law tau). Qed.

  Lemma weight_nonneg tau : fits M tau -> 0 <= weight pi tau.
  Proof.
    induction tau as [| tau IH a o]; cbn [weight fits]; [lra |]. intros (Hfits & Ha & _).
    apply Rmult_le_pos; auto using chance_to_take_nonneg.
  Qed.

  Lemma weight_le_1 tau : fits M tau -> weight pi tau <= 1.
  Proof.
    induction tau as [| tau IH a o]; cbn [weight fits]; [lra |]. intros (Hfits & Ha & _). rewrite <- (Rmult_1_r 1).
    apply Rmult_le_compat; auto using weight_nonneg, chance_to_take_nonneg, chance_to_take_le_1.
  Qed.
End Weights.

(** * Runs *)

Lemma run_ext M pi other h f : (1 <= h)%Z ->
  (forall rho a, (steps rho < h)%Z -> chance_to_take pi rho a = chance_to_take other rho a) ->
  expectation (run M pi h) f = expectation (run M other h) f.
Proof.
  intros Hh H. apply sum_ext. intros tau [_ <-]%in_histories; [| exact Hh]. cbn [entry run]. unfold chance.
  now rewrite (weight_ext pi other).
Qed.

Section Runs.
  Variable M : model.
  Hypothesis HM : is_consistent M.

  Lemma likelihood_falls tau a o : fits M (extend tau a o) -> (steps tau < horizon M)%Z ->
    0 <= likelihood M (extend tau a o) <= likelihood M tau.
  Proof.
    intros (Hfits & Ha & Ho) Hsteps. rewrite <- (sum_next_likelihoods M HM tau a) by assumption.
    assert (H : forall z, In z (below (observations M)) -> 0 <= likelihood M (extend tau a z)).
    { intros z Hz%in_observations. apply HM; cbn [fits steps]; [auto | lia]. }
    apply in_observations in Ho. split; [auto | now apply (term_le_sum _ _ o H)].
  Qed.

  Lemma likelihood_le_prefix tau k : fits M tau -> (steps tau <= horizon M)%Z ->
    likelihood M tau <= likelihood M (prefix tau k).
  Proof.
    induction tau as [| tau IH a o]; intros Hfits Hsteps; [apply Rle_refl |]. cbn [prefix].
    destruct (_ <=? _)%Z; [apply Rle_refl |]. cbn [steps] in Hsteps.
    apply Rle_trans with (likelihood M tau); [apply likelihood_falls | apply IH]; try apply Hfits; lia.
  Qed.

  Lemma likelihood_le_1 tau : fits M tau -> (steps tau <= horizon M)%Z -> likelihood M tau <= 1.
  Proof.
    intros Hfits Hsteps. eapply Rle_trans; [now apply (likelihood_le_prefix tau 1) |].
    rewrite prefix_first, <- (sum_first_likelihoods M HM). pose proof (steps_positive tau).
    apply (term_le_sum _ (fun o => likelihood M (first_seen o))); [| now apply in_observations, fits_observation_at].
    intros o Ho%in_observations. apply HM; [exact Ho | cbn [steps]; lia].
  Qed.

  Lemma next_seen_is_law tau a : fits M tau -> (steps tau < horizon M)%Z -> is_action M a -> likelihood M tau <> 0 ->
    is_law (next_seen M tau a).
  Proof.
    intros Hfits Hsteps Ha. unfold next_seen. rewrite <- (sum_next_likelihoods M HM tau a) by assumption.
    apply normalised_is_law. intros o Ho%in_observations. now apply likelihood_falls.
  Qed.

  (** The chain rule, which holds after an impossible history too. *)
  Lemma likelihood_chain tau a o : fits M (extend tau a o) -> (steps tau < horizon M)%Z ->
    likelihood M (extend tau a o) = likelihood M tau * entry (next_seen M tau a) o.
  Proof.
    intros Hfits Hsteps. pose proof (likelihood_falls tau a o Hfits Hsteps). cbn [entry next_seen].
    destruct (Req_dec (likelihood M tau) 0) as [E |]; [rewrite E in *; lra | now field].
  Qed.

  Variable pi : policy.
  Hypothesis Hpi : is_policy M pi.

  Lemma chance_nonneg tau : fits M tau -> (steps tau <= horizon M)%Z -> 0 <= chance M pi tau.
  Proof. intros Hfits Hsteps. apply Rmult_le_pos; [now apply HM | now apply (weight_nonneg M)]. Qed.

  (** What is known of a history that a run can draw. *)
  Lemma drawn h tau : (1 <= h <= horizon M)%Z -> In tau (histories M h) -> chance M pi tau <> 0 ->
    fits M tau /\ steps tau = h /\ 0 < likelihood M tau.
  Proof.
    intros Hh [Hfits <-]%in_histories Hchance; [| lia]. repeat split; [exact Hfits |].
    destruct (likelihood_nonneg M HM tau Hfits) as [| E]; [lia | easy |]. unfold chance in Hchance.
    rewrite <- E in Hchance. lra.
  Qed.

  (** The tower rule: draw the history, then the action, then the observation. *)
  Lemma run_next h f : (1 <= h < horizon M)%Z ->
    expectation (run M pi (h + 1)) f
    = expectation (run M pi h) (fun tau => expectation (act pi tau) (fun a =>
        expectation (next_seen M tau a) (fun o => f (extend tau a o)))).
  Proof.
    intros Hh. unfold expectation. cbn [indices run]. rewrite sum_histories_next by lia. apply sum_ext.
    intros tau [Hfits <-]%in_histories; [| lia]. rewrite (act_indices M pi Hpi), <- sum_times_l. apply sum_ext.
    intros a Ha%in_actions. rewrite <- !sum_times_l. apply sum_ext. intros o Ho%in_observations.
    cbn [entry run act]. unfold chance. rewrite likelihood_chain by (cbn [fits]; auto; lia). cbn [weight]. ring.
  Qed.

  (** An earlier part of a run is a run. *)
  Lemma run_prefix h k f : (1 <= h <= k)%Z -> (k <= horizon M)%Z ->
    expectation (run M pi k) (fun tau => f (prefix tau h)) = expectation (run M pi h) f.
  Proof.
    intros [Hh Hk]. revert k Hk. refine (induction_up _ h _ _).
    - intros _. apply expectation_ext. intros tau [_ E]%in_histories _; [| lia]. now rewrite prefix_whole by lia.
    - intros k Hk IH Hlast. rewrite run_next, <- IH by lia. apply expectation_ext. intros tau Hin Hchance.
      destruct (drawn k tau) as (Hfits & <- & Hpossible); [lia | easy | easy |].
      rewrite <- (expectation_constant _ (f (prefix tau h)) (act_is_law M pi Hpi tau)). apply expectation_ext.
      rewrite (act_indices M pi Hpi). intros a Ha%in_actions _.
      rewrite <- (expectation_constant (next_seen M tau a) (f (prefix tau h)))
        by (apply next_seen_is_law; auto; lia || lra).
      apply expectation_ext. intros. now rewrite prefix_extend.
  Qed.

  Lemma run_is_law h : (1 <= h <= horizon M)%Z -> is_law (run M pi h).
  Proof.
    intros Hh. split; [intros tau [Hfits <-]%in_histories; [now apply chance_nonneg | lia] |].
    pose proof (run_prefix 1 h (fun _ => 1) ltac:(lia) ltac:(lia)) as H. unfold expectation in H.
    rewrite !sum_times_r, !Rmult_1_r in H. unfold total. rewrite H. cbn [indices entry run].
    rewrite sum_histories_first, <- (sum_first_likelihoods M HM). apply sum_ext. intros. apply Rmult_1_r.
  Qed.

  (** Two means over a run are compared on the possible histories alone. *)
  Lemma run_le h f g : (1 <= h <= horizon M)%Z ->
    (forall tau, fits M tau -> steps tau = h -> 0 < likelihood M tau -> f tau <= g tau) ->
    expectation (run M pi h) f <= expectation (run M pi h) g.
  Proof.
    intros Hh H. apply expectation_le; [now apply run_is_law |]. intros tau Hin Hchance.
    destruct (drawn h tau Hh Hin) as (? & ? & ?); [cbn in Hchance; lra | auto].
  Qed.

  Lemma run_equal h f g : (1 <= h <= horizon M)%Z ->
    (forall tau, fits M tau -> steps tau = h -> 0 < likelihood M tau -> f tau = g tau) ->
    expectation (run M pi h) f = expectation (run M pi h) g.
  Proof. intros Hh H. apply Rle_antisym; apply run_le; auto; intros; rewrite H by assumption; lra. Qed.
End Runs.
