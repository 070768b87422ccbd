(** CRANE, Appendix I: from exploration to the errors of the operators, with constants. *)

From Pomcheck Require Import TestRuns PsrNotation Sums.

(** The first test with some actions stands for all that have them. *)
Lemma first_test_with_actions f h v : (0 <= v)%Z ->
  exists u, (0 <= u <= v)%Z /\ has_new_actions f h u /\ actions_of (test f h v) = actions_of (test f h u).
Proof.
  intros Hv. destruct (least_spec (fun u => (0 <= u)%Z /\ actions_of (test f h v) = actions_of (test f h u)) 0 v)
    as [[Hu E] Hleast]; [tauto | auto |].
  eexists. split; [split; [exact Hu | auto] | split; [| exact E]]. intros w Hw Hsteps Htakes.
  apply same_actions_taken in Htakes; [| exact Hsteps]. specialize (Hleast w). rewrite Htakes in Hleast.
  apply in_below in Hw. specialize (Hleast (conj (proj1 Hw) E)). lia.
Qed.

(** Lemma 16 for one step, with a sum over the actions in place of a policy. *)
Lemma sum_of_operators f g gamma h x : is_psr g -> have_one_interface f g -> has_tests_of f g -> is_regular g gamma ->
  (1 <= h < horizon f)%Z ->
  sum (below (observations f)) (fun o => sum (below (actions f)) (fun a => size_at f (h + 1) (applied g h o a x)))
  <= IZR (actions f) * (IZR (action_sequences f) * gamma * size_at f h x).
Proof.
  intros Hg Hinterface Htests Hgamma Hh. pose proof (psr_sizes g Hg). unfold size_at.
  rewrite <- (same_action_sequences f g), <- !(same_test_count f g) by (auto; lia).
  destruct Hinterface as (-> & -> & HH & _).
  eapply Rle_trans; [| apply Rmult_le_compat_l, (blowup_bound g Hg gamma Hgamma 1 h x); try apply IZR_le; lia].
  cbn [blowup]. rewrite <- sum_times_l. apply sum_le. intros o _. rewrite <- sum_below_constant by lia.
  apply sum_le. intros a. apply (le_maximum _ (fun a => size_at g (h + 1) (applied g h o a x))).
Qed.

Section Exploration.
  Variables f g : model.
  Hypotheses (Hf : is_psr f) (Hg : is_psr g) (Hinterface : have_one_interface f g) (Htests : has_tests_of f g).
  Let Hsizes := psr_sizes f Hf.
  Let A := IZR (actions f).
  Let stability := IZR (action_sequences f) * / alpha__crane_step_3 f g.

  Lemma both_are_regular : is_regular f (/ alpha__crane_step_3 f g) /\ is_regular g (/ alpha__crane_step_3 f g).
  Proof.
    split; apply regular_below_regularity; (split; [apply Rmin_pos; now apply regularity_positive |]);
      [apply Rmin_l | apply Rmin_r].
  Qed.

  Lemma operator_error_of_truth tau o a : (steps tau < horizon f)%Z ->
    operator_error g f tau o a = size_at f (steps tau + 1) (fun u =>
      applied g (steps tau) o a (product_along f tau) u - applied f (steps tau) o a (product_along f tau) u).
  Proof.
    intros Hsteps. pose proof (steps_positive tau). rewrite operator_error_is_size; unfold size_at;
      now rewrite (same_test_count f g) by (auto; lia).
  Qed.

  Lemma errors_on_a_state tau : fits f tau -> (steps tau < horizon f)%Z ->
    sum (below (observations f)) (fun o => sum (below (actions f)) (fun a => operator_error g f tau o a))
    <= 2 * A * stability * (IZR (action_sequences f) * chance_of_past f tau).
  Proof.
    intros Htau Hsteps. pose proof (steps_positive tau). destruct both_are_regular as [Hregular Hother].
    pose proof (sum_of_operators f g _ (steps tau) (product_along f tau) Hg Hinterface Htests Hother ltac:(lia))
      as Hg_sum.
    pose proof (sum_of_operators f f _ (steps tau) (product_along f tau) Hf (own_interface f) (fun _ _ => eq_refl)
      Hregular ltac:(lia)) as Hf_sum.
    eapply Rle_trans; [| eapply Rle_trans; [apply (Rplus_le_compat _ _ _ _ Hg_sum Hf_sum) |]].
    - rewrite <- sum_plus. apply sum_le; intros o _. rewrite <- sum_plus. apply sum_le; intros a _.
      rewrite operator_error_of_truth by easy. unfold size_at. rewrite <- sum_plus. apply sum_le; intros u _.
      split_Rabs; lra.
    - assert (size_at f (steps tau) (product_along f tau) <= IZR (action_sequences f) * chance_of_past f tau).
      { eapply Rle_trans; [apply sum_le | apply (sum_joint_state f Hf tau Htau); lia]. intros u Hu.
        rewrite product_is_joint by (auto; lia). apply Rle_refl. }
      pose proof (stability_at_least_1 f Hf _ Hregular) as Hstable. fold stability A in Hstable |- *.
      assert (1 <= A) by (apply IZR_le; lia). assert (0 <= A * stability) by nra. nra.
  Qed.

  Variable pi : policy.
  Hypothesis Hpi : is_policy f pi.

  (** After step 0 the exploration policies also draw a_h, which costs a factor A. *)
  Lemma exploration_bounds_products h : (0 <= h < horizon f)%Z ->
    product_gap_by_action f g pi h <= powerRZ A (Z.min h 1) * e__crane_step_3 f g pi h.
  Proof.
    intros Hh. assert (HA : 1 <= A) by (apply IZR_le; lia).
    eapply Rle_trans; [apply (test_runs_bound_products f g pi h) with (leads := has_new_actions f (h + 1)); auto |].
    { intros v Hv. destruct (first_test_with_actions f (h + 1) v) as (u & Hu & Hfirst); [ranges |].
      exists u. split; [ranges | exact Hfirst]. }
    unfold e__crane_step_3. rewrite <- sum_times_l. apply sum_le. intros tau _.
    unfold episode_gap. rewrite Rabs_minus_sym. fold (likelihood_gap f g tau). set (runs := sum _ _).
    replace runs with (powerRZ A (Z.min h 1) * explored f h tau); [lra |].
    unfold explored. rewrite <- sum_times_l. apply sum_ext. intros u _. cbn [sequences entry]. unfold indicator.
    destruct (classic (has_new_actions f (h + 1) u)) as [Hnew | Hold].
    - rewrite !(If_true _ _ _ Hnew), If_false by lra. unfold test_run_chance. fold A. set (s := steps _).
      replace (horizon f - Z.max (h - 1) 0 - s)%Z with (Z.min h 1 + (horizon f - h - s))%Z by lia.
      rewrite powerRZ_add by lra. change takes with takes_actions_of. case_If; field; split; apply powerRZ_NOR; lra.
    - rewrite !(If_false _ _ _ Hold), If_true by reflexivity. lra.
  Qed.

  Lemma errors_in_b_are_gap h : (1 <= h < horizon f)%Z -> errors_in_b f g pi h = product_gap_by_action f g pi h.
  Proof.
    intros Hh. unfold product_gap_by_action. rewrite sum_pasts by lia.
    apply sum_ext. intros tau [_ Hsteps]%in_histories; [| lia]. apply sum_ext. intros a _.
    rewrite prefix_extend, prefix_whole, !b_after_is_product, Hsteps, (same_test_count f g) by (auto; lia). f_equal.
    apply sum_ext. intros u _. apply Rabs_minus_sym.
  Qed.

  (** ΔM b is the error in the next product, less the operator of g applied to the error in this one. *)
  Lemma errors_in_M_by_products h : (0 <= h)%Z -> (h + 1 < horizon f)%Z ->
    errors_in_M f g pi (h + 1) <= errors_in_b f g pi (h + 1) + A * stability * product_gap_by_action f g pi h.
  Proof.
    intros Hh Hroom. destruct both_are_regular as [Hregular Hother].
    unfold errors_in_M, errors_in_b, product_gap_by_action.
    rewrite !sum_seeing, <- sum_times_l, <- sum_plus by lia. apply sum_le.
    intros past [Hpast Hsteps]%past_fits; [| easy].
    set (error := fun u => product_along f past u - product_along g past u).
    pose proof (weight_nonneg f pi Hpi past Hpast) as Hweight.
    assert (Hshorter : weight pi past <= weight pi (prefix past (Z.max h 1))).
    { destruct past as [o | before a o]; [apply Rle_refl |]. destruct Hpast as (Hbefore & Ha & _).
      cbn [steps] in Hsteps. rewrite prefix_extend, prefix_whole by (pose proof (steps_positive before); lia).
      cbn [weight].
      pose proof (weight_nonneg f pi Hpi before Hbefore). pose proof (chance_to_take_le_1 f pi Hpi before a Ha). nra. }
    pose proof (sum_of_operators f g _ (h + 1) error Hg Hinterface Htests Hother ltac:(lia)) as Hsum.
    apply (Rmult_le_compat_l _ _ _ Hweight) in Hsum. fold stability A in Hsum.
    eapply Rle_trans; [| apply Rplus_le_compat_l; eapply Rle_trans; [exact Hsum |]].
    - rewrite <- sum_times_l, <- sum_plus. apply sum_le; intros o _. rewrite <- sum_times_l, <- sum_plus.
      apply sum_le; intros a _.
      rewrite weight_seeing, <- Rmult_plus_distr_l. apply (Rmult_le_compat_l _ _ _ Hweight).
      rewrite operator_error_of_truth, !b_after_is_product, !product_along_extend by (rewrite steps_seeing; lia).
      rewrite last_observation_seen, last_seen_seeing, !product_along_seeing, steps_seeing, Hsteps.
      rewrite (same_test_count f g) by (auto; lia). unfold size_at, norm1. cbn [indices entry vector_subtract].
      rewrite <- sum_plus. apply sum_le; intros u _. unfold error. rewrite applied_minus. split_Rabs; lra.
    - pose proof (stability_at_least_1 f Hf _ Hregular) as Hstable. fold stability in Hstable.
      assert (1 <= A) by (apply IZR_le; lia).
      assert (0 <= A * stability * size_at f (h + 1) error) by (apply Rmult_le_pos; [nra | apply size_at_nonneg]). nra.
  Qed.

  Lemma products_by_exploration h : (0 <= h < horizon f)%Z ->
    product_gap_by_action f g pi h <= A * e__crane_step_3 f g pi h.
  Proof.
    intros Hh. pose proof (exploration_bounds_products h Hh) as Hbound. assert (HA : 1 <= A) by (apply IZR_le; lia).
    destruct (Z.eq_dec h 0) as [-> | Hlater]; [| now rewrite Z.min_r, powerRZ_1 in Hbound by lia].
    enough (0 <= product_gap_by_action f g pi 0) by (cbn [Z.min Z.compare powerRZ] in Hbound; nra).
    unfold product_gap_by_action. rewrite sum_pasts_first by lia. apply Rmult_le_pos; [cbn; lra | apply size_at_nonneg].
  Qed.
End Exploration.

Lemma values_by_reward_range f g pi : is_psr f -> is_psr g -> has_papers_form f -> is_paid_like f g -> is_policy f pi ->
  Rabs (value f pi - value g pi)
  <= sum (between 1 (horizon f)) (reward_range f) / 2 * separation_at f g pi (horizon f).
Proof.
  intros Hf Hg Hform Hpaid Hpi. apply values_differ_by_separation; auto using psr_is_consistent; [apply Hpaid |].
  intros h o a _ Ho%in_observations Ha%in_actions. split.
  - eapply Rle_trans; [apply (minimum_le _ _ o Ho) | exact (minimum_le _ (pays f h o) a Ha)].
  - eapply Rle_trans; [| apply (le_maximum _ _ o Ho)]. exact (le_maximum _ (pays f h o) a Ha).
Qed.

Theorem crane_step_3_proved : crane_step_3_statement.
Proof.
  intros f g ([Hf Hform] & Hg & Htests%same_tests & Hpaid & _).
  pose proof (psr_sizes f Hf) as Hsizes. pose proof (proj1 Hpaid) as Hinterface.
  pose proof (products_by_exploration f g Hf Hg Hinterface Htests) as Hproducts.
  unfold crane_step_3_claims. change (A f) with (actions f). change (U_A f) with (action_sequences f).
  split; [| split; [| split; [| split]]].
  - intros pi Hpi _. rewrite <- Rmult_1_l.
    eapply Rle_trans; [| apply (exploration_bounds_products f g Hf Hg Hinterface Htests pi Hpi 0); lia].
    unfold product_gap_by_action. rewrite sum_pasts_first, norm1_symmetric
      by (cbn [start indices]; rewrite ?(same_test_count f g); auto; lia).
    right. symmetry. apply Rmult_1_l.
  - intros h Hh pi Hpi _. rewrite errors_in_b_are_gap by (auto; ranges). apply Hproducts; [easy | ranges].
  - intros h Hh pi Hpi _.
    pose proof (errors_in_M_by_products f g Hf Hg Hinterface Htests pi Hpi (h - 1) ltac:(ranges) ltac:(ranges))
      as Hsplit.
    rewrite Z.sub_add, errors_in_b_are_gap in Hsplit by (auto; ranges).
    pose proof (Hproducts pi Hpi h ltac:(ranges)). pose proof (Hproducts pi Hpi (h - 1)%Z ltac:(ranges)) as Hearlier.
    apply (Rmult_le_compat_l (IZR (actions f) * (IZR (action_sequences f) * / alpha__crane_step_3 f g))) in Hearlier;
      [lra |].
    pose proof (stability_at_least_1 f Hf _ (proj1 (both_are_regular f g Hf Hg))).
    apply Rmult_le_pos; [apply IZR_le; lia | lra].
  - intros h Hh _ tau [Htau Hsteps]%in_histories; [| ranges]. rewrite past_chance_is_chance_of_past.
    intros [_ Hpossible] _.
    pose proof (errors_on_a_state f g Hf Hg Hinterface Htests tau Htau ltac:(ranges)).
    apply (Rmult_le_reg_r _ _ _ Hpossible). unfold Rdiv at 1. rewrite Rmult_assoc, Rinv_l by lra. lra.
  - intros pi Hpi. pose proof (values_by_reward_range f g pi Hf Hg Hform Hpaid Hpi) as Hvalues.
    rewrite <- episode_gaps_are_separation in Hvalues.
    split; intros _; (eapply Rle_trans; [| exact Hvalues]); [rewrite Rabs_minus_sym |]; apply Rle_abs.
Qed.
