(** Under Assumption 2, the filter from the states that can be reached predicts the next state as the belief does. *)

From Pomcheck Require Export WindowFilter Windows.
From Pomcheck Require Import Futures.

(** * The law of the state under uniform actions *)

Lemma reach_equation M h : (1 <= h)%Z -> reach M h = reach_step M (reach M) h.
Proof.
  apply (recursive_unfold _ (fun h => 1 <= h)%Z (fun h => h)). intros k f g Hk E. unfold reach_step.
  case_If; [easy |]. now rewrite E by lia.
Qed.

Lemma reach_first M : reach M 1 = initial M.
Proof. rewrite reach_equation by lia. now apply If_true. Qed.

Section Reach.
  Variable M : model.
  Hypothesis HM : is_general_pomdp M.

  Lemma reach_next h : (1 <= h)%Z ->
    reach M (h + 1) = Vector (below (states M)) (fun s =>
      1 / IZR (actions M) * sum (below (actions M)) (fun a => entry (row_times (reach M h) (transition M h a)) s)).
  Proof.
    intros Hh. rewrite reach_equation by lia. unfold reach_step. rewrite If_false, Z.add_simpl_r by lia.
    unfold vector_scale. f_equal. pose proof (pomdp_sizes M HM). cbn [indices sum_of_vectors]. unfold below at 1.
    now rewrite between_first by lia.
  Qed.

  Lemma reach_spec h : (1 <= h <= horizon M)%Z ->
    indices (reach M h) = below (states M) /\ is_law (reach M h) /\ covers M h (reach M h).
  Proof.
    intros [Hfirst Hlast]. revert h Hfirst Hlast. refine (induction_up _ 1 _ _).
    - rewrite reach_first. auto using initial_is_law, initial_covers.
    - intros h Hh IH Hlast. destruct IH as (Hindices & Hlaw & Hcovers); [lia |]. rewrite reach_next by exact Hh.
      pose proof (pomdp_sizes M HM) as (_ & Hactions & _). pose proof (IZR_le _ _ Hactions).
      assert (Hshare : 0 < 1 / IZR (actions M)) by (apply Rdiv_lt_0_compat; lra).
      assert (Hmoved : forall a, In a (below (actions M)) -> is_law (row_times (reach M h) (transition M h a))).
      { intros a Ha%in_actions. apply law_times_kernel; auto. apply transition_is_kernel; auto. lia. }
      split; [easy | split; [split |]].
      + intros s Hs. apply Rmult_le_pos; [lra |]. apply sum_nonneg. intros a Ha. now apply (Hmoved a Ha).
      + unfold total. cbn [indices entry]. rewrite sum_times_l, sum_swap, (sum_ext _ _ (fun _ => 1)).
        * rewrite sum_below_constant by lia. field. lra.
        * intros a Ha. apply (Hmoved a Ha).
      + intros [o | tau a o] s Hfits Hsteps Hs Hforward; cbn [steps] in Hsteps; [lia |].
        assert (steps tau = h) as <- by lia. apply Rmult_lt_0_compat; [exact Hshare |].
        eapply Rlt_le_trans; [| apply (term_le_sum _ _ a); [intros c Hc; now apply (Hmoved c Hc) |]].
        * apply (moved_covers M _ tau a o); auto; [now split | rewrite <- Hindices; apply Hlaw |].
          intros r Hr. apply Hcovers; auto. apply Hfits.
        * apply in_actions, Hfits.
  Qed.

  Lemma reach_can_be_evaluated h : (1 <= h <= horizon M)%Z -> reach_exists M h.
  Proof.
    pose proof (pomdp_has_states M HM) as Hstates. pose proof (pomdp_sizes M HM).
    intros [Hfirst Hlast]. revert h Hfirst Hlast. refine (induction_up _ 1 _ _); [now exists 1%nat |].
    intros h Hh IH Hlast. destruct IH as [depth IH]; [lia |]. exists (S depth). split; [easy | intros _].
    rewrite Z.add_simpl_r. split; [| split; [now destruct (below (actions M)) | lia]].
    intros a Ha%in_actions. split; [exact IH |]. split; [split; auto; split; auto; lia | apply reach_spec; lia].
  Qed.

  (** * A linear equation that holds of each history with a window holds of the filter on that window *)

  Let all_states := below (states M).

  Lemma pull_back (x : Z -> R) (move : Z -> Z -> R) (e g : Z -> R) :
    sum all_states (fun s => sum all_states (fun r => x r * move r s) * e s * g s)
    = sum all_states (fun r => x r * sum all_states (fun s => move r s * (e s * g s))).
  Proof.
    rewrite (sum_ext _ _ (fun s => sum all_states (fun r => x r * (move r s * (e s * g s))))), sum_swap.
    - apply sum_ext. intros. apply sum_times_l.
    - intros s _. rewrite <- !sum_times_r. apply sum_ext. intros. ring.
  Qed.

  Hypothesis Hplain : is_plain M.

  Lemma reach_is_a_mixture h : (1 <= h)%Z -> (h <= horizon M)%Z -> forall o g, is_observation M o ->
    (forall rho, fits M rho -> steps rho = h -> last_seen rho = o ->
      sum all_states (fun s => forward M rho s * g s) = 0) ->
    sum all_states (fun s => entry (reach M h) s * emits M h 0 s o * g s) = 0.
  Proof.
    revert h. refine (induction_up _ 1 _ _).
    - intros _ o g Ho H. rewrite reach_first. now apply (H (first_seen o)).
    - intros h Hh IH Hlast o g Ho H. rewrite reach_next by exact Hh. cbn [entry].
      rewrite (sum_ext _ _ (fun s => sum (below (actions M)) (fun a =>
        entry (row_times (reach M h) (transition M h a)) s * emits M (h + 1) 0 s o * g s) / IZR (actions M)))
        by (intros; rewrite !sum_times_r; lra).
      rewrite sum_div, sum_swap, sum_zero; [lra |]. intros a Ha%in_actions. cbn [entry row_times rows transition cell].
      rewrite pull_back. set (earlier r := sum all_states (fun s => moves M h a r s * (emits M (h + 1) 0 s o * g s))).
      transitivity (sum (below (observations M)) (fun z =>
        sum all_states (fun r => entry (reach M h) r * emits M h 0 r z * earlier r))).
      + rewrite sum_swap. apply sum_ext. intros r Hr.
        rewrite sum_times_r, sum_times_l, sum_emits, Rmult_1_r; auto using action_0. lia.
      + apply sum_zero. intros z Hz%in_observations. apply IH; [lia | exact Hz |]. intros rho Hfits <- _.
        unfold earlier. rewrite <- pull_back, <- (H (extend rho a o)) by easy. apply sum_ext. intros s Hs.
        cbn [forward steps]. now rewrite (plain_emits M _ a) by (auto; lia).
  Qed.

  Lemma filter_is_a_mixture j : (1 <= j)%Z -> forall tau, (j <= steps tau)%Z -> is_history M tau -> forall g,
    (forall rho, fits M rho -> steps rho = steps tau -> suffix rho j = suffix tau j ->
      sum all_states (fun s => forward M rho s * g s) = 0) ->
    sum all_states (fun s => entry (filter_from M (reach M j) j tau) s * g s) = 0.
  Proof.
    intros Hj.
    assert (Hread : forall tau g, (j <= steps tau)%Z -> fits M tau ->
      sum all_states (fun s => entry (filter_before M (reach M j) j tau) s * last_chance M tau s * g s) = 0 ->
      sum all_states (fun s => entry (filter_from M (reach M j) j tau) s * g s) = 0).
    { intros tau g Hsteps Hfits E. rewrite filter_from_equation by assumption.
      rewrite <- (Rmult_0_l (/ total (filter_joint M (reach M j) j tau))), <- E, <- sum_times_r. apply sum_ext.
      intros s Hs. rewrite normalize_entry, filter_joint_entry by assumption. lra. }
    refine (induction_from_step j _ Hj _ _).
    - intros tau Hsteps [Hfits Hlast] g H. apply Hread; [lia | exact Hfits |]. rewrite filter_before_start by easy.
      rewrite <- (reach_is_a_mixture j Hj ltac:(lia) (last_seen tau) g (fits_last_seen M tau Hfits)).
      + apply sum_ext. intros s Hs. unfold last_chance.
        rewrite Hsteps, plain_emits; auto using fits_last_seen, fits_last_taken. lia.
      + intros rho Hrho E Hseen. apply H; [easy | lia |]. now rewrite !suffix_last, Hseen by lia.
    - intros tau a o Hsteps IH Hlonger g H. apply Hread; [cbn [steps]; lia | apply Hlonger |].
      rewrite filter_before_extend by exact Hsteps. cbn [entry row_times rows transition cell]. rewrite pull_back.
      apply IH; [now apply shorter_history in Hlonger |]. intros rho Hrho E Hsuffix.
      rewrite <- pull_back, <- (H (extend rho a o)).
      + unfold last_chance. cbn [forward steps]. now rewrite E.
      + split; [exact Hrho | apply Hlonger].
      + cbn [steps]. lia.
      + now rewrite !suffix_extend, Hsuffix by lia.
  Qed.

  (** * The decoder *)

  Variables (L : Z) (tau : history).
  Hypotheses (HL : (1 <= L)%Z) (Htau : is_history M tau) (Hpossible : 0 < likelihood M tau).

  Let Hstart := window_start_range tau L HL.
  Let Hreach := reach_spec (window_start tau L) (conj (proj1 Hstart) (Z.le_trans _ _ _ (proj2 Hstart) (proj2 Htau))).

  Lemma decoded_indices : indices (decoded L M tau) = below (states M).
  Proof. apply filter_from_indices; tauto. Qed.

  Lemma decoded_is_law : is_law (decoded L M tau).
  Proof. apply filter_from_is_law; tauto. Qed.

  Lemma possible_decoded_exists : decoded_exists L M tau.
  Proof. split; [apply reach_can_be_evaluated; destruct Htau; lia | apply possible_filter_exists; tauto]. Qed.

  Lemma decoded_predicts a t : (predictive_length M <= L)%Z -> (steps tau < horizon M)%Z -> is_action M a ->
    In t (below (states M)) ->
    entry (row_times (decoded L M tau) (transition M (steps tau) a)) t
    = entry (row_times (belief M tau) (transition M (steps tau) a)) t.
  Proof.
    intros Hpredictive Hlast Ha Ht. set (target := entry (row_times (belief M tau) _) t).
    assert (Hmiss : forall x, is_law x -> indices x = all_states ->
      sum all_states (fun s => entry x s * (moves M (steps tau) a s t - target))
      = entry (row_times x (transition M (steps tau) a)) t - target).
    { intros x Hx E. rewrite <- E. fold (expectation x (fun s => moves M (steps tau) a s t - target)).
      rewrite expectation_minus, expectation_constant by exact Hx. unfold expectation. now rewrite E. }
    apply Rminus_diag_uniq. rewrite <- (Hmiss _ decoded_is_law decoded_indices).
    apply filter_is_a_mixture; try tauto. intros rho Hrho Hsteps Hsuffix.
    rewrite (sum_ext _ _ (fun s => likelihood M rho * (entry (belief M rho) s * (moves M (steps tau) a s t - target))))
      by (intros; rewrite forward_belief by (auto; lia); ring).
    rewrite sum_times_l. destruct (likelihood_nonneg M (pomdp_is_consistent M HM) rho Hrho) as [| <-]; [lia | | lra].
    rewrite Hmiss; [| apply belief_is_law; auto with real; lia | easy].
    rewrite (window_fixes_next_state M HM Hplain L Hpredictive tau rho); auto; [fold target; lra | apply Htau |].
    unfold window_of. rewrite Hsteps, <- (suffix_from_first rho), <- (suffix_from_first tau). exact Hsuffix.
  Qed.
End Reach.
