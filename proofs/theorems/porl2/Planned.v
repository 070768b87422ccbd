(** The policy that is planned in the learned model with the bonus: it is optimal there, and its recursions in the true
    model are means over its runs. *)

From Pomcheck Require Export Regret Bellman.
From Pomcheck Require Import Planner Sums.

Section Planned.
  Context {spanner M L pi_data k lambda N} (Hsetting : is_decodable_pair spanner M L pi_data k lambda N).

  Notation alpha := (alpha spanner M L pi_data k lambda N).
  Notation least_bonus tau a := (bonus spanner M L pi_data k lambda N tau a alpha (R' M)).
  Notation Q := (Q__porl2_theorem_19_core spanner M L pi_data k lambda N 1).
  Notation earned := (earned__porl2_theorem_19_core spanner M L pi_data k lambda N 1).
  Notation met := (met spanner M L pi_data k lambda N 1).
  Notation H := (horizon M).
  Notation paid h := (fun tau => pays M h (last_seen tau)).

  Let Hpair := decodable_models _ _ _ _ _ _ _ Hsetting.
  Let HM := true_pomdp M N Hpair.
  Let HN := learned_pomdp M N Hpair.
  Let Htrue := pomdp_is_consistent M HM.
  Let Hlearned := pomdp_is_consistent N HN.
  Let Hhorizon := pair_horizon Hpair.
  Let HL := decodable_window _ _ _ _ _ _ _ Hsetting.

  Definition planned_action (tau : history) : Z := floor (pi spanner M L pi_data k lambda N 1 tau).
  Definition planned : policy := following M planned_action.

  Let best (tau : history) : R := maximum (below (actions M)) (Q tau).

  Lemma planned_action_spec tau :
    is_action M (planned_action tau) /\ (0 < likelihood N tau -> Q tau (planned_action tau) = best tau).
  Proof.
    unfold planned_action, pi. case_If.
    - destruct (argmax_spec (actions M) (fun a => Q tau a) (has_an_action M Htrue)) as (a & Ha%in_actions & -> & Hbest).
      now rewrite floor_IZR.
    - rewrite floor_IZR. split; [now apply action_0 | lra].
  Qed.

  Let Hactions tau := proj1 (planned_action_spec tau).

  Lemma planned_is_policy : is_policy M planned.
  Proof. now apply following_is_policy. Qed.

  (** * The three recursions *)

  Lemma planned_Q_equation tau a : (steps tau <= H)%Z ->
    Q tau a = pays M (steps tau) (last_seen tau) a + (If steps tau = H then 0
      else 1 * least_bonus tau a + expectation (predict N tau a) (fun o => best (extend tau a o))).
  Proof.
    intros Hsteps. rewrite <- last_observation_seen. unfold Q__porl2_theorem_19_core at 1.
    rewrite (recursive_unfold _ (fun x => (steps (fst x) <= H)%Z) (fun x => (H - steps (fst x))%Z));
      [reflexivity | | exact Hsteps].
    intros [other c] f g Hother E. cbn [fst] in Hother. unfold Q__porl2_theorem_19_core_step. apply Rplus_eq_compat_l.
    case_If; [reflexivity |]. apply Rplus_eq_compat_l, expectation_ext. intros o _ _. apply maximum_ext. intros u _.
    apply E; cbn [fst steps]; lia.
  Qed.

  Lemma planned_earned_equation tau : (steps tau <= H)%Z -> let a := planned_action tau in
    earned tau = pays M (steps tau) (last_seen tau) a
      + (If steps tau = H then 0 else expectation (predict M tau a) (fun o => earned (extend tau a o))).
  Proof.
    intros Hsteps a. rewrite <- last_observation_seen. unfold earned__porl2_theorem_19_core at 1.
    rewrite (recursive_unfold _ (fun x => (steps x <= H)%Z) (fun x => (H - steps x)%Z)); [reflexivity | | exact Hsteps].
    intros other f g Hother E. apply Rplus_eq_compat_l. case_If; [reflexivity |]. apply expectation_ext. intros o _ _.
    apply E; cbn [steps]; lia.
  Qed.

  Lemma met_equation tau : let a := planned_action tau in
    met tau = If (steps tau > H - L)%Z then 0
      else sqrt (feature_norm spanner M pi_data k lambda M (belief M) 0 tau a)
           + expectation (predict M tau a) (fun o => met (extend tau a o)).
  Proof.
    intros a. unfold Statements.met at 1.
    rewrite (recursive_unfold _ (fun _ => True) (fun x => (H - steps x)%Z)); [reflexivity | | exact I].
    intros other f g _ E. unfold met_step. case_If; [reflexivity |]. apply Rplus_eq_compat_l, expectation_ext.
    intros o _ _. apply E; [exact I | cbn [steps]; lia].
  Qed.

  (** * In the true model *)

  Lemma true_value sigma : is_policy M sigma -> value M sigma = sum (between 1 H) (fun h => mean_at M sigma h (paid h)).
  Proof. intros Hsigma. apply value_by_observed_rewards; [exact Hsigma | apply Hsetting | apply Hsetting]. Qed.

  Lemma earned_is_value : expectation (first_law M) (fun o => earned (first_seen o)) = value M planned.
  Proof.
    rewrite <- (run_first M planned), (true_value _ planned_is_policy), sum_last by (exact HM || lia). unfold planned.
    rewrite (total_of_rule M earned (fun h => paid h) (H - 1) Htrue ltac:(lia) _ Hactions).
    - apply Rplus_eq_compat_l. rewrite Z.sub_add, following_mean_at by exact Hactions.
      apply run_equal; [exact Htrue | exact planned_is_policy | lia |]. intros tau _ Hsteps _.
      rewrite planned_earned_equation, If_true, Hsteps by lia. apply Rplus_0_r.
    - intros h tau Hh (Hfits & <- & Hpossible).
      now rewrite planned_earned_equation, If_false, predict_next_seen by (assumption || lia).
  Qed.

  Lemma norms_are_met :
    norms spanner M L pi_data k lambda N 1
    = sum (between 1 H) (fun h => @norm_met spanner M pi_data k lambda planned (h - L)).
  Proof.
    unfold norms. rewrite <- (run_first M planned) by exact HM. unfold planned at 1.
    rewrite (total_of_rule M met (fun _ tau a => sqrt (feature_norm spanner M pi_data k lambda M (belief M) 0 tau a))
      (H - L) Htrue ltac:(lia) _ Hactions).
    2: { intros h tau Hh (Hfits & <- & Hpossible).
         now rewrite met_equation, If_false, predict_next_seen by (assumption || lia). }
    fold planned. rewrite (run_equal M Htrue _ planned_is_policy _ met (fun _ => 0)), expectation_constant, Rplus_0_r.
    - generalize (proj2 HL). generalize H. refine (induction_up _ _ _ _).
      + rewrite sum_empty, (sum_ext _ _ (fun _ => / sqrt (IZR k + lambda))), sum_constant, count_between, Z.sub_add;
          [lra | lia | intros h Hh; apply If_true; ranges | lia].
      + intros n Hn IH. rewrite (sum_last 1 (n + 1)), Z.add_simpl_r, <- IH, sum_last by lia.
        unfold norm_met. rewrite If_false by lia. replace (n + 1 - L - 1)%Z with (n - L)%Z by lia. lra.
    - apply run_is_law; [exact Htrue | exact planned_is_policy | lia].
    - lia.
    - intros tau _ Hsteps _. rewrite met_equation. apply If_true. lia.
  Qed.

  (** * In the learned model *)

  Let gain (h : Z) (tau : history) (a : Z) : R := pays M h (last_seen tau) a + least_bonus tau a.
  Notation optimistic sigma := (value N sigma + bonus_value spanner M L pi_data k lambda N sigma alpha (R' M)).

  Lemma learned_value sigma : is_policy N sigma ->
    value N sigma = sum (between 1 H) (fun h => mean_at N sigma h (paid h)).
  Proof.
    intros Hsigma. destruct (decodable_rewards _ _ _ _ _ _ _ Hsetting) as (_ & _ & _ & Hrewards).
    pose proof (pair_swapped M N Hpair) as Hback.
    rewrite value_by_observed_rewards, Hhorizon; [| exact Hsigma | apply (decodable_plain _ _ _ _ _ _ _ Hsetting) |].
    - apply sum_ext. intros h Hh. apply mean_at_equal; [assumption | assumption | ranges |].
      intros tau a (Hfits%(pair_fits Hback) & _) Ha%(pair_action Hback). symmetry.
      apply (proj1 (Hrewards h Hh)); [now apply in_observations, fits_last_seen | now apply in_actions].
    - intros h Hh. pose proof Hh as Hstep. rewrite Hhorizon in Hstep.
      destruct (proj2 (Hrewards h Hstep)) as [[_ Hnone] | [Hstates E]]; [now apply Hnone |].
      intros s Hs a Ha%(in_actions N)%(pair_action Hback)%in_actions. cbn [rows latent_reward] in Hs.
      rewrite Hstates in Hs. rewrite <- (E s Hs a Ha).
      now apply (proj2 (proj2 (decodable_form _ _ _ _ _ _ _ Hsetting))).
  Qed.

  Lemma optimistic_by_steps sigma : is_policy N sigma ->
    optimistic sigma = sum (between 1 (H - 1)) (fun h => mean_at N sigma h (gain h)) + mean_at N sigma H Q.
  Proof.
    intros Hsigma. rewrite learned_value, sum_last by (assumption || lia).
    rewrite (sum_ext _ (fun h => mean_at N sigma h (gain h)) _ (fun h _ => mean_at_plus N sigma h _ _)), sum_plus.
    rewrite (mean_at_equal N sigma H Hlearned Hsigma ltac:(lia) Q (paid H)).
    { rewrite !Rplus_assoc. apply Rplus_eq_compat_l, Rplus_comm. }
    intros tau a (_ & Hsteps & _) _. rewrite planned_Q_equation, If_true, Hsteps by lia. apply Rplus_0_r.
  Qed.

  Lemma learned_backup h tau a : (h < H)%Z -> can_occur N h tau -> Q tau a = gain h tau a + next_mean N best tau a.
  Proof.
    intros Hh (Hfits & <- & Hpossible). rewrite planned_Q_equation, If_false, predict_next_seen by (assumption || lia).
    unfold gain, next_mean. lra.
  Qed.

  Theorem planned_is_optimal sigma : is_policy M sigma -> optimistic sigma <= optimistic planned.
  Proof.
    intros Hsigma%(pair_policy Hpair). pose proof (pair_policy Hpair _ planned_is_policy) as Hplanned.
    assert (Hbest : forall tau a, is_action N a -> Q tau a <= best tau).
    { intros tau a Ha%(pair_action (pair_swapped M N Hpair)). now apply le_maximum, in_actions. }
    assert (Hlearned_actions : forall tau, is_action N (planned_action tau)) by auto using (pair_action Hpair).
    rewrite !optimistic_by_steps by assumption. apply Rle_trans with (expectation (run N sigma 1) best).
    - eapply Rle_trans; [| apply (total_at_most N best gain (H - 1) Hlearned ltac:(lia) sigma Hsigma)].
      + apply Rplus_le_compat_l. rewrite Z.sub_add, <- mean_at_of_history by exact Hsigma. apply mean_at_le; auto. lia.
      + intros h tau a Hh Htau Ha. rewrite <- learned_backup by (assumption || lia). auto.
    - right. rewrite (run_first N sigma), <- (run_first N planned) by exact HN.
      assert (E : planned = following N planned_action)
        by (unfold planned, following; now rewrite Hhorizon, (proj1 (pair_interface M N Hpair))).
      rewrite E in Hplanned |- *. rewrite (total_of_rule N best gain (H - 1) Hlearned ltac:(lia) _ Hlearned_actions).
      + apply Rplus_eq_compat_l. rewrite Z.sub_add, following_mean_at by exact Hlearned_actions.
        apply run_equal; [assumption | assumption | lia |]. intros tau _ _ Hpossible. symmetry.
        now apply planned_action_spec.
      + intros h tau Hh Htau. rewrite <- learned_backup by (assumption || lia). symmetry.
        apply planned_action_spec, Htau.
  Qed.
End Planned.
