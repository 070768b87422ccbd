(** Lemma 9, on average over the first observation and after each. *)

From Pomcheck Require Import TwoValues.

Lemma error_unfold M L b pi h tau : (steps tau <= h)%Z ->
  error M L b pi h tau = error_step M L b pi h (error M L b pi h) tau.
Proof.
  apply (recursive_unfold _ (fun tau => steps tau <= h)%Z (fun tau => h - steps tau)%Z).
  intros rho f g Hrho E. apply sum_ext. intros a _. case_If; [easy |].
  apply expectation_ext. intros. apply E; cbn [steps]; lia.
Qed.

Section Errors.
  Variables (M : model) (L : Z) (b : Z -> vector Z).
  Hypothesis Hfilter : is_window_filter M L b.

  Let HM := filter_pomdp M L b Hfilter.
  Let Hconsistent := pomdp_is_consistent M HM.

  Lemma error_is_weighted pi h : is_policy M pi -> (h <= horizon M)%Z ->
    forall tau, (steps tau <= h)%Z -> fits M tau -> 0 < likelihood M tau ->
    error M L b pi h tau = weight pi tau * error_ahead M L b pi h tau.
  Proof.
    intros Hpi Hh. refine (backward_induction _ _ _). intros tau Hsteps IH Hfits Hpossible.
    rewrite error_unfold by exact Hsteps. unfold error_ahead. destruct (Z.eq_dec (steps tau) h) as [Hlast | Hlast].
    - rewrite ahead_now, <- (sum_weights_with M) by assumption. apply sum_ext. intros. now apply If_true.
    - rewrite ahead_later by lia. unfold step_mean. rewrite <- (sum_weights_with M) by exact Hpi. apply sum_ext.
      intros a Ha%in_actions. rewrite If_false, predict_next_seen, <- expectation_times_l by (auto; lia).
      apply next_seen_equal; auto; [lia |]. apply IH. lia.
  Qed.

  Lemma error_ahead_range pi h o : is_policy M pi -> (1 <= h < horizon M)%Z -> is_observation M o ->
    0 < likelihood M (first_seen o) -> 0 <= error_ahead M L b pi h (first_seen o) <= 2.
  Proof.
    intros Hpi Hh Ho Hfirst. unfold error_ahead. apply ahead_range; try easy; [lia |]. intros tau Hfits <- Hpossible.
    apply sublaw_mean_range; [apply law_is_sublaw, Hpi | lra |]. rewrite (act_indices M pi Hpi).
    intros a Ha%in_actions. split; [apply norm1_nonneg |]. unfold prediction_gap.
    rewrite predict_next_seen by (auto; lia).
    apply laws_within_2; [apply next_seen_is_law | apply window_predict_is_law |]; auto with real; lia.
  Qed.

  Lemma le_eps_given pi h o : is_policy M pi -> In h (between 1 (horizon M - 1)) -> is_observation M o ->
    0 < likelihood M (first_seen o) -> 0 <= error_ahead M L b pi h (first_seen o) <= eps_given M L b o.
  Proof.
    intros Hpi Hh Ho Hpossible. apply in_between in Hh as Hrange. split; [apply error_ahead_range; auto; lia |].
    assert (E : forall pi, is_policy M pi -> error M L b pi h (first_seen o) = error_ahead M L b pi h (first_seen o)).
    { intros other Hother. rewrite error_is_weighted; auto; cbn [steps weight]; lia || lra. }
    eapply Rle_trans; [| exact (le_maximum _ _ h Hh)]. rewrite <- E by exact Hpi.
    apply (le_policy_maximum M (fun pi => error M L b pi h (first_seen o))); [| exact Hpi].
    exists 2. intros other Hother. rewrite E by exact Hother. apply error_ahead_range; auto. lia.
  Qed.
End Errors.

Theorem porl2_lemma_9_proved : porl2_lemma_9_statement.
Proof.
  intros M L b ([HM Hform] & HL & Hlaws & Hdominated & Hhorizon).
  pose proof (window_filter_of M L b _ HM HL Hlaws Hdominated) as Hfilter.
  assert (Hloose : forall c, 0 <= c -> IZR (horizon M) * (IZR (horizon M) - 1) * c / 4 <= IZR (horizon M) ^ 2 * c / 2).
  { intros c Hc. pose proof (IZR_ge _ _ Hhorizon). assert (0 <= IZR (horizon M) * c) by nra. nra. }
  split.
  - intros _. eapply Rle_trans; [| apply Hloose]; [apply Rmax_lub; apply mean_excess_by_worst_error; auto |].
    apply maximum_nonneg. intros h Hh. apply eps_p_nonneg; [exact Hfilter | ranges].
  - intros o Ho%in_observations [_ Hchance] _.
    assert (Hpossible : 0 < likelihood M (first_seen o)) by now rewrite <- first_law_entry.
    enough (H : forall sign, (sign = 1 \/ sign = -1)%Z ->
      excess__porl2_lemma_9_explicit M L b sign o <= IZR (horizon M) ^ 2 * eps_given M L b o / 2)
      by (apply Rmax_lub; auto).
    intros sign Hsign. apply policy_maximum_le; [apply HM |]. intros pi Hpi.
    pose proof (fun h Hh => le_eps_given M L b Hfilter pi h o Hpi Hh Ho Hpossible) as Herrors.
    pose proof (signed_gap_within_drift M L b Hfilter Hform sign pi o Hsign Hpi Ho Hchance) as Hgap.
    assert (Hdrift : drift M L b pi (first_seen o) <= IZR (horizon M) * (IZR (horizon M) - 1) * eps_given M L b o / 2).
    { apply weighted_errors_le; [lia |]. intros h Hh. now apply Herrors. }
    specialize (Herrors 1%Z ltac:(ranges)). specialize (Hloose (eps_given M L b o)). lra.
Qed.
