(** Algorithm 2, repaired. Its Q meets the Bellman equation of the POMDP, so no policy earns more than the greedy. *)

From Pomcheck Require Import Planner Separation Statements.

Lemma Q_unfold M L h z a : (h <= horizon M)%Z ->
  Q M L h z a = r M h z a + (If h = horizon M then 0
    else expectation (next M h z a) (fun o => maximum (below (actions M)) (Q M L (h + 1) (shift L z a o)))).
Proof.
  refine (recursive_unfold (Q_step M L) (fun x => fst (fst x) <= horizon M)%Z (fun x => horizon M - fst (fst x))%Z _
    (h, z, a)).
  intros [[k y] c] f g Hk E. cbn [fst] in Hk. unfold Q_step. f_equal. case_If; [easy |].
  apply expectation_ext. intros. apply maximum_ext. intros. apply E; cbn [fst]; lia.
Qed.

Lemma earned_unfold M L tau : (steps tau <= horizon M)%Z -> earned M L tau = earned_step M L (earned M L) tau.
Proof.
  apply (recursive_unfold _ (fun tau => steps tau <= horizon M)%Z (fun tau => horizon M - steps tau)%Z).
  intros rho f g Hrho E. unfold earned_step. f_equal. case_If; [easy |].
  apply expectation_ext. intros. apply E; cbn [steps]; lia.
Qed.

Section Planning.
  Variables (M : model) (L : Z).
  Hypotheses (HM : is_general_pomdp M) (Hform : has_papers_form M).
  Hypotheses (HL : (1 <= L)%Z) (Hpredictive : (predictive_length M <= L)%Z).

  Let Hconsistent := pomdp_is_consistent M HM.

  Let action_value (tau : history) : Z -> R := Q M L (steps tau) (recent tau L).
  Let best_value (tau : history) : R := maximum (below (actions M)) (action_value tau).
  Let best_action (tau : history) : Z := floor (greedy M L tau).

  Lemma bellman_equation tau a : fits M tau -> (steps tau <= horizon M)%Z -> 0 < likelihood M tau -> is_action M a ->
    action_value tau a = pays M (steps tau) (last_seen tau) a
      + (If steps tau = horizon M then 0 else expectation (next_seen M tau a) (fun o => best_value (extend tau a o))).
  Proof.
    intros Hfits Hsteps Hpossible Ha. unfold action_value at 1. rewrite Q_unfold by exact Hsteps. f_equal.
    - unfold r, recent. now rewrite last_observation_seen, last_seen_suffix.
    - case_If; [easy |]. rewrite next_on_window by (auto; apply Hform || lia). apply expectation_ext. intros o _ _.
      now rewrite shift_recent.
  Qed.

  Lemma greedy_is_best tau : is_action M (best_action tau) /\ action_value tau (best_action tau) = best_value tau.
  Proof.
    destruct (argmax_spec (actions M) (action_value tau) ltac:(apply HM)) as (a & Ha%in_actions & E & Hbest).
    change (greedy M L tau = IZR a) in E. unfold best_action. now rewrite E, floor_IZR.
  Qed.

  Lemma greedy_earns_best_value tau : (steps tau <= horizon M)%Z -> fits M tau -> 0 < likelihood M tau ->
    earned M L tau = best_value tau.
  Proof.
    revert tau. refine (backward_induction _ _ _). intros tau Hsteps IH Hfits Hpossible.
    destruct (greedy_is_best tau) as [Ha <-]. rewrite earned_unfold, bellman_equation by assumption.
    unfold earned_step. rewrite last_observation_seen. f_equal. case_If; [easy |].
    change (predict__porl2_algorithm_2_corrected M tau _) with (predict M tau (best_action tau)).
    rewrite predict_next_seen by assumption. apply next_seen_equal; auto; [lia |]. apply IH. lia.
  Qed.

  Let shortfall (pi : policy) (h : Z) : R :=
    expectation (run M pi h) (fun tau => best_value tau - expectation (act pi tau) (action_value tau)).

  (** A policy loses what its actions lack of the best, at each step. *)
  Lemma value_by_shortfalls pi : is_policy M pi ->
    value M pi = greedy_value M L - sum (between 1 (horizon M)) (shortfall pi).
  Proof.
    intros Hpi. pose proof (pomdp_sizes M HM). rewrite value_by_observed_rewards by (exact Hpi || apply Hform).
    set (remaining h := If (h <= horizon M)%Z then expectation (run M pi h) best_value else 0).
    rewrite (sum_ext _ _ (fun h => remaining h - remaining (h + 1)%Z - shortfall pi h)), sum_minus.
    - f_equal. rewrite <- (Z.add_simpl_r (horizon M) 1), telescope by lia. unfold remaining.
      rewrite If_true, If_false, Rminus_0_r by lia. unfold greedy_value. rewrite <- (run_first M pi) by exact HM.
      apply run_equal; auto; [lia |]. intros. symmetry. apply greedy_earns_best_value; auto. lia.
    - intros h Hh%in_between. unfold remaining, shortfall. rewrite If_true, expectation_minus by lia.
      enough (expectation (run M pi h) (fun tau => expectation (act pi tau) (action_value tau))
        = expectation (run M pi h) (fun tau => expectation (act pi tau) (pays M h (last_seen tau)))
          + (If (h + 1 <= horizon M)%Z then expectation (run M pi (h + 1)) best_value else 0)) by lra.
      case_If; [rewrite run_next, <- expectation_plus by (auto; lia) | rewrite Rplus_0_r]; apply run_equal; auto;
        intros tau Hfits <- Hpossible; rewrite <- ?expectation_plus; apply expectation_ext;
        rewrite (act_indices M pi Hpi); intros a Ha%in_actions _; rewrite bellman_equation by (auto; lia).
      + now rewrite If_false by lia.
      + rewrite If_true by lia. lra.
  Qed.

  Lemma none_earns_more pi : is_policy M pi -> value M pi <= greedy_value M L.
  Proof.
    intros Hpi. rewrite value_by_shortfalls by exact Hpi.
    enough (0 <= sum (between 1 (horizon M)) (shortfall pi)) by lra. apply sum_nonneg. intros h Hh%in_between.
    apply expectation_at_least; [now apply run_is_law |]. intros tau _ _.
    enough (expectation (act pi tau) (action_value tau) <= best_value tau) by lra.
    apply expectation_at_most; [apply Hpi |]. rewrite (act_indices M pi Hpi). intros a Ha _. now apply le_maximum.
  Qed.

  Lemma greedy_value_is_attained : exists pi, is_policy M pi /\ value M pi = greedy_value M L.
  Proof.
    set (pi := Policy (actions M) (horizon M) (fun tau a => If a = best_action tau then 1 else 0)).
    assert (Hmean : forall tau f, expectation (act pi tau) f = f (best_action tau)).
    { intros tau f. unfold expectation. cbn [indices entry act pi policy_actions chance_to_take].
      rewrite (sum_single _ _ (best_action tau)), If_true; [lra | easy | apply below_distinct | |].
      - apply in_actions, greedy_is_best.
      - intros a _ Hother. rewrite If_false by exact Hother. lra. }
    assert (Hpi : is_policy M pi).
    { split; [easy |]. intros tau. split; [intros a _; cbn; case_If; lra |].
      rewrite <- (Hmean tau (fun _ => 1)). apply sum_ext. intros. lra. }
    exists pi. split; [exact Hpi |]. rewrite value_by_shortfalls, sum_zero; [lra | | exact Hpi].
    intros h _. apply sum_zero. intros tau _. rewrite Hmean, (proj2 (greedy_is_best tau)). lra.
  Qed.
End Planning.

Theorem porl2_algorithm_2_corrected_proved : porl2_algorithm_2_corrected_statement.
Proof.
  intros M L ([HM Hform] & [HL _]%in_between & _ & Hpredictive) _.
  pose proof (none_earns_more M L HM Hform HL Hpredictive) as Hbound.
  apply Rle_antisym; [| apply policy_maximum_le; [apply HM | exact Hbound]].
  destruct (greedy_value_is_attained M L HM Hform HL Hpredictive) as (pi & Hpi & E). rewrite <- E.
  apply (le_policy_maximum M (value M)); [now exists (greedy_value M L) | exact Hpi].
Qed.
