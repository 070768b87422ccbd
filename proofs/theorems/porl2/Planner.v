(** Under Assumption 2, the window MDP of the planner moves as the POMDP does. *)

From Pomcheck Require Export Decoder Lookahead Statements.

Lemma steps_recent tau L : (1 <= L)%Z -> steps (recent tau L) = Z.min (steps tau) L.
Proof. intros HL. pose proof (steps_positive tau). unfold recent. rewrite steps_suffix; lia. Qed.

Lemma shift_recent L tau a o : (1 <= L)%Z -> shift L (recent tau L) a o = recent (extend tau a o) L.
Proof.
  intros HL. pose proof (steps_positive tau). unfold shift. unfold recent at 1. cbn [steps].
  rewrite steps_recent by exact HL. unfold recent. rewrite <- suffix_extend, suffix_suffix by lia.
  f_equal. cbn [steps]. lia.
Qed.

Lemma argmax_spec n f : (1 <= n)%Z ->
  exists i, In i (below n) /\ argmax (Vector (below n) f) = IZR i /\ f i = maximum (below n) f.
Proof.
  intros Hn. assert (Hsome : is_inhabited (below n)) by (apply (inhabited_by _ 0%Z); ranges).
  unfold argmax, vector_length, largest. cbn [indices entry]. rewrite count_below by lia.
  set (place i := If f i = maximum (below n) f then IZR i else IZR n).
  destruct (maximum_attained _ f Hsome) as (best & Hbest & E). pose proof (minimum_le _ place best Hbest) as Hleast.
  destruct (minimum_attained _ place Hsome) as (i & Hi & Hminimum). exists i. revert Hleast. rewrite Hminimum.
  unfold place. rewrite (If_true (f best = _)) by easy. case_If; [auto | intros Hless%le_IZR; ranges].
Qed.

Lemma filter_equation M b h z : filter M b h z = filter_step M b h (filter M b h) z.
Proof.
  apply (recursive_unfold _ (fun _ => True) steps); [| easy]. intros rho f g _ E. unfold filter_step.
  pose proof (steps_positive rho). case_If; [easy |]. now rewrite E by (rewrite ?steps_prefix; lia).
Qed.

Section Planner.
  Variable M : model.
  Hypotheses (HM : is_general_pomdp M) (Hplain : is_plain M).

  (** The filter on a window is the filter that starts where the window does. *)
  Lemma filter_on_suffix b j : (1 <= j)%Z -> indices b = below (states M) ->
    forall tau, (j <= steps tau)%Z -> is_history M tau ->
    every (below (states M)) (fun s => entry (filter M b j (suffix tau j)) s = entry (filter_from M b j tau) s).
  Proof.
    intros Hj Hindices. refine (induction_from_step j _ Hj _ _).
    - intros tau Hsteps [Hfits Hlast]. rewrite suffix_last, filter_equation, filter_from_equation by lia.
      unfold filter_step, filter_joint. rewrite If_true, filter_before_start by easy.
      assert (E : forall s, In s (below (states M)) ->
        cell (shown M j) s (last_seen tau) = cell (last_emission M tau) s (last_observation tau)).
      { intros s Hs. rewrite shown_cell, last_emission_cell by auto using fits_last_seen. unfold last_chance.
        rewrite Hsteps. symmetry. apply plain_emits; auto using fits_last_seen, Futures.fits_last_taken. lia. }
      intros s Hs. unfold bayes. rewrite !normalize_entry. f_equal; [| apply sum_ext; intros t Ht];
        apply (f_equal (Rmult _)), E; [exact Hs | now rewrite <- Hindices].
    - intros tau a o Hsteps IH (Htau & _)%shorter_history s _. pose proof (steps_suffix tau j ltac:(lia)) as Hwindow.
      rewrite suffix_extend, filter_equation, filter_from_equation by (cbn [steps]; lia).
      unfold filter_step, filter_joint. rewrite filter_before_extend, last_emission_extend by exact Hsteps. cbn [steps].
      rewrite If_false, Z.add_simpl_r, prefix_extend, prefix_whole, action_at_last, !last_observation_seen by lia.
      replace (j + _ - 2)%Z with (steps tau) by lia. replace (j + _ - 1)%Z with (steps tau + 1)%Z by lia.
      now rewrite (row_times_ext _ _ (transition M (steps tau) a) (IH Htau)).
  Qed.

  Lemma next_on_window L tau a : (1 <= L)%Z -> (predictive_length M <= L)%Z -> fits M tau ->
    (steps tau < horizon M)%Z -> 0 < likelihood M tau -> is_action M a ->
    next M (steps tau) (recent tau L) a = next_seen M tau a.
  Proof.
    intros HL Hpredictive Hfits Hsteps Hpossible Ha. assert (Htau : is_history M tau) by (split; [easy | lia]).
    pose proof (window_start_range tau L HL) as [Hfirst Hlast].
    rewrite next_seen_by_belief by (auto with real; lia). apply row_times_ext. intros t Ht.
    rewrite <- (decoded_predicts M HM Hplain L) by assumption. f_equal. apply row_times_ext. unfold window_belief.
    replace (steps tau - _ + 1)%Z with (window_start tau L) by (rewrite steps_recent; unfold window_start; lia).
    apply filter_on_suffix; auto. apply reach_spec; [easy | lia].
  Qed.
End Planner.
