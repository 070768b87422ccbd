(** The values of a policy in a POMDP and in its window MDP differ by its prediction errors. *)

From Pomcheck Require Export WindowFilter Lookahead.

Local Notation V := V__porl2_lemma_9_explicit.

Lemma V_unfold M pi tau : (steps tau <= horizon M)%Z -> V M pi tau = V__porl2_lemma_9_explicit_step M pi (V M pi) tau.
Proof.
  apply (recursive_unfold _ (fun tau => steps tau <= horizon M)%Z (fun tau => horizon M - steps tau)%Z).
  intros rho f g Hrho E. apply sum_ext. intros a _. f_equal. case_If; [easy |].
  apply expectation_ext. intros. apply E; cbn [steps]; lia.
Qed.

Lemma V_window_unfold M L b pi tau : (steps tau <= horizon M)%Z ->
  V_window M L b pi tau = V_window_step M L b pi (V_window M L b pi) tau.
Proof.
  apply (recursive_unfold _ (fun tau => steps tau <= horizon M)%Z (fun tau => horizon M - steps tau)%Z).
  intros rho f g Hrho E. apply sum_ext. intros a _. f_equal. case_If; [easy |].
  apply expectation_ext. intros. apply E; cbn [steps]; lia.
Qed.

Lemma sum_weights_with M pi tau f : is_policy M pi ->
  sum (below (actions M)) (fun a => weight_with pi tau a * f a) = weight pi tau * expectation (act pi tau) f.
Proof.
  intros Hpi. unfold expectation. rewrite (act_indices M pi Hpi), <- sum_times_l. apply sum_ext. intros.
  apply Rmult_assoc.
Qed.

Lemma sublaw_mean_range (x : vector Z) f c : is_sublaw x -> 0 <= c -> every (indices x) (fun i => 0 <= f i <= c) ->
  0 <= expectation x f <= c.
Proof.
  intros [Hx Htotal] Hc Hf. split; [apply sum_nonneg; intros i Hi; apply Rmult_le_pos; [now apply Hx | now apply Hf] |].
  apply Rle_trans with (total x * c); [| nra]. unfold total. rewrite <- sum_times_r. apply sum_le. intros i Hi.
  apply Rmult_le_compat_l; [now apply Hx | now apply Hf].
Qed.

Lemma sum_steps_left H c : (1 <= H)%Z ->
  sum (between 1 (H - 1)) (fun h => (IZR H - IZR h) * c) = IZR H * (IZR H - 1) * c / 2.
Proof.
  intros HH. set (remaining h := (IZR H - IZR h) * (IZR H - IZR h + 1) * c / 2).
  rewrite (sum_ext _ _ (fun h => remaining h - remaining (h + 1)%Z)), telescope; unfold remaining; [lra | exact HH |].
  intros. rewrite plus_IZR. lra.
Qed.

(** Errors of at most [c], each weighted by the steps that are left. *)
Lemma weighted_errors_le H f c : (1 <= H)%Z -> every (between 1 (H - 1)) (fun h => f h <= c) ->
  sum (between 1 (H - 1)) (fun h => (IZR H - IZR h) * f h) <= IZR H * (IZR H - 1) * c / 2.
Proof.
  intros HH Hf. rewrite <- sum_steps_left by exact HH. apply sum_le. intros h Hh.
  apply Rmult_le_compat_l; [rewrite <- minus_IZR; apply IZR_le; ranges | now apply Hf].
Qed.

Section TwoValues.
  Variables (M : model) (L : Z) (b : Z -> vector Z).
  Hypotheses (Hfilter : is_window_filter M L b) (Hform : has_papers_form M).

  Let HM := filter_pomdp M L b Hfilter.
  Let Hconsistent := pomdp_is_consistent M HM.

  (** The mean prediction error at step [h] given [tau], and the sum of those to come, weighted by the steps left. *)
  Definition error_ahead (pi : policy) (h : Z) : history -> R :=
    ahead M pi h (fun rho => expectation (act pi rho) (prediction_gap M L b rho)).
  Definition drift (pi : policy) (tau : history) : R :=
    sum (between (steps tau) (horizon M - 1)) (fun h => (IZR (horizon M) - IZR h) * error_ahead pi h tau).

  Lemma drift_later pi tau : (steps tau < horizon M)%Z ->
    drift pi tau = expectation (act pi tau) (fun a => (IZR (horizon M) - IZR (steps tau)) * prediction_gap M L b tau a
      + expectation (next_seen M tau a) (fun o => drift pi (extend tau a o))).
  Proof.
    intros Hsteps. unfold drift, error_ahead. cbn [steps].
    rewrite sum_first, ahead_now, expectation_plus, expectation_times_l by lia. f_equal.
    rewrite (expectation_ext _ _ _ (fun a _ _ => expectation_sum (next_seen M tau a) _ _)), expectation_sum.
    apply sum_ext. intros h Hh. rewrite ahead_later by ranges. unfold step_mean. rewrite <- expectation_times_l.
    apply expectation_ext. intros. now rewrite expectation_times_l.
  Qed.

  Lemma V_window_range pi : is_policy M pi -> forall tau, (steps tau <= horizon M)%Z -> fits M tau ->
    0 <= V_window M L b pi tau <= weight pi tau * (IZR (horizon M) - IZR (steps tau) + 1).
  Proof.
    intros Hpi. refine (backward_induction _ _ _). intros tau Hsteps IH Hfits. pose proof (steps_positive tau).
    rewrite V_window_unfold by exact Hsteps. unfold V_window_step.
    rewrite <- (expectation_constant _ (_ + 1) (act_is_law M pi Hpi tau)), <- (sum_weights_with M) by exact Hpi.
    match goal with |- 0 <= sum ?range ?f <= sum _ ?g => enough (Hterms : every range (fun a => 0 <= f a <= g a)) end.
    { split; [apply sum_nonneg | apply sum_le]; intros a Ha; apply (Hterms a Ha). }
    intros a Ha. cbv beta.
    assert (Hreward : 0 <= cell (reward M (steps tau)) (last_observation tau) a <= 1).
    { apply (proj1 (proj2 Hform)); [ranges | now apply in_observations, fits_observation_at | exact Ha]. }
    apply in_actions in Ha. assert (Hweight : 0 <= weight_with pi tau a).
    { apply Rmult_le_pos; [now apply (weight_nonneg M) | now apply (chance_to_take_nonneg M)]. }
    case_If as Hlast; [rewrite Hlast at 3; nra |]. apply IZR_le in Hsteps as Hleft. set (later := expectation _ _).
    enough (0 <= later <= weight_with pi tau a * (IZR (horizon M) - IZR (steps tau))) by nra.
    apply sublaw_mean_range; [apply window_predict_is_sublaw; auto; lia | nra |]. intros o Ho%in_observations.
    specialize (IH ltac:(lia) a o ltac:(easy)). cbn [weight steps] in IH. rewrite plus_IZR in IH.
    unfold weight_with. lra.
  Qed.

  Lemma values_within_drift pi : is_policy M pi -> forall tau, (steps tau <= horizon M)%Z -> fits M tau ->
    0 < likelihood M tau -> Rabs (V M pi tau - V_window M L b pi tau) <= weight pi tau / 2 * drift pi tau.
  Proof.
    intros Hpi. refine (backward_induction _ _ _). intros tau Hsteps IH Hfits Hpossible.
    rewrite V_unfold, V_window_unfold by exact Hsteps. unfold V__porl2_lemma_9_explicit_step, V_window_step.
    destruct (Z.eq_dec (steps tau) (horizon M)) as [Hlast | Hlast].
    { rewrite <- sum_minus, sum_zero by (intros; rewrite !If_true by exact Hlast; lra).
      unfold drift. rewrite Rabs_R0, sum_empty by lia. lra. }
    assert (Hearlier : (steps tau < horizon M)%Z) by lia.
    rewrite drift_later by exact Hearlier. unfold Rdiv.
    rewrite Rmult_assoc, <- expectation_times_l, <- (sum_weights_with M), <- sum_minus by exact Hpi.
    eapply Rle_trans; [apply abs_sum |]. apply sum_le. intros a Ha%in_actions. unfold prediction_gap.
    rewrite !If_false, predict_next_seen by assumption.
    set (true_law := next_seen M tau a). set (window_law := window_predict M L b tau a).
    set (later o := V M pi (extend tau a o)). set (window_later o := V_window M L b pi (extend tau a o)).
    assert (Hlaw : is_law true_law) by (apply next_seen_is_law; auto with real).
    (* The later values differ by the later errors, and the two laws of the next observation by this one. *)
    assert (Hlater : Rabs (expectation true_law later - expectation true_law window_later)
      <= weight_with pi tau a / 2 * expectation true_law (fun o => drift pi (extend tau a o))).
    { rewrite <- expectation_minus, <- expectation_times_l. eapply Rle_trans; [now apply abs_expectation |].
      apply next_seen_le; auto. intros o. now apply IH. }
    assert (Hnow : Rabs (expectation true_law window_later - expectation window_law window_later)
      <= (weight_with pi tau a * (IZR (horizon M) - IZR (steps tau)) - 0) / 2
         * norm1 (vector_subtract true_law window_law)).
    { apply expectations_differ_by_spread; [exact Hlaw | now apply window_predict_is_law | easy |].
      intros o Ho%in_observations.
      pose proof (V_window_range pi Hpi (extend tau a o) ltac:(cbn [steps]; lia) ltac:(easy)) as Hrange.
      cbn [weight steps] in Hrange. rewrite plus_IZR in Hrange. unfold window_later, weight_with. lra. }
    revert Hlater Hnow. clear. unfold Rabs. repeat destruct Rcase_abs; lra.
  Qed.

  Lemma signed_gap_within_drift sign pi o : (sign = 1 \/ sign = -1)%Z -> is_policy M pi -> is_observation M o ->
    0 < entry (first_law M) o ->
    IZR sign * (V M pi (first_seen o) - V_window M L b pi (first_seen o)) <= drift pi (first_seen o) * / 2.
  Proof.
    intros Hsign Hpi Ho Hpossible. rewrite first_law_entry in Hpossible by assumption.
    pose proof (values_within_drift pi Hpi (first_seen o) ltac:(apply HM) Ho Hpossible) as H. cbn [weight] in H.
    unfold Rabs in H. destruct Rcase_abs, Hsign as [-> | ->]; lra.
  Qed.

  Lemma mean_excess_by_errors sign : (sign = 1 \/ sign = -1)%Z ->
    mean_excess M L b sign
    <= sum (between 1 (horizon M - 1)) (fun h => (IZR (horizon M) - IZR h) * eps_p M L b h) / 2.
  Proof.
    intros Hsign. pose proof (first_law_is_law M HM) as Hlaw. apply mean_of_maxima_le; [apply HM | exact Hlaw |].
    intros choice Hchoice. pose proof (glued_is_policy M choice Hchoice) as Hglued.
    eapply Rle_trans.
    { apply (expectation_le _ _ (fun o => drift (choice o) (first_seen o) * / 2) Hlaw). rewrite first_law_indices.
      intros o Ho%in_observations. now apply signed_gap_within_drift. }
    rewrite expectation_times_r. apply Rmult_le_compat_r; [lra |]. unfold drift. cbn [steps]. rewrite expectation_sum.
    apply sum_le. intros h Hh%in_between. rewrite expectation_times_l.
    apply Rmult_le_compat_l; [rewrite <- minus_IZR; apply IZR_le; lia |].
    (* The policies chosen after the first observations are together one policy. *)
    eapply Rle_trans; [right | apply (le_eps_p M L b Hfilter _ h ltac:(lia) Hglued)].
    rewrite <- (run_ahead M _ h 1), run_first by (auto; lia). apply expectation_ext. intros o _ _.
    symmetry. now apply (ahead_glued M choice Hchoice h (prediction_gap M L b) (first_seen o)).
  Qed.

  Lemma mean_excess_by_worst_error sign : (sign = 1 \/ sign = -1)%Z ->
    mean_excess M L b sign <= IZR (horizon M) * (IZR (horizon M) - 1) * eps_1 M L b / 4.
  Proof.
    intros Hsign%mean_excess_by_errors.
    pose proof (weighted_errors_le (horizon M) (eps_p M L b) (eps_1 M L b) ltac:(apply HM) (le_maximum _ _)). lra.
  Qed.
End TwoValues.
