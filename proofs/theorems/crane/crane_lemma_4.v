(** CRANE, Lemma 4: products of the operators give the chances of histories and tests. *)

From Pomcheck Require Import PsrNotation Sums.

Lemma b_is_joint f tau : is_psr f -> fits f tau -> (steps tau <= horizon f)%Z ->
  vector_equal (b f tau) (joint__crane_lemma_4 f tau).
Proof.
  intros Hf Htau Hsteps. rewrite b_is_product. intros u Hu. cbn [entry joint__crane_lemma_4].
  rewrite followed_by_is_with_test. exact (product_is_joint f Hf tau u Htau Hsteps Hu).
Qed.

(** Weights that predict [rho] after the histories of [dynamics] predict it after every history. *)
Lemma weights_by_predictions f h tau rho : is_psr f -> fits f tau -> steps tau = (h + 1)%Z -> In rho (all_tests f h) ->
  inner (row_times (predictions f h rho) (pinv (predictive_states f h))) (b f tau) = likelihood f (with_test tau rho).
Proof.
  intros Hf Htau Hsteps Hrho. pose proof (steps_positive tau). pose proof (steps_positive rho).
  pose proof (proj1 (in_all_tests f h rho) Hrho) as [Hfits Hroom].
  destruct (dynamics_has_full_rank f Hf h) as (Htests & Hpasts & Hrank); [lia |].
  destruct (pasts_of_full_rank_span f h _ _ Htests Hpasts Hrank _ (past_of_history f h tau Htau Hsteps)) as [c Hc].
  set (Q := predictive_states f h). set (weights := row_times _ _).
  assert (Hcombination : forall u, In u (all_tests f h) ->
    likelihood f (with_test tau u) = sum (columns Q) (fun j => entry (predictions f h u) j * c j)).
  { intros u Hu. rewrite <- (with_test_seeing tau 0), sum_product_comm. exact (Hc u Hu). }
  assert (Hspan : in_row_space Q (entry (predictions f h rho))).
  { exists (entry (test_weights f (h + 1) rho)). intros j Hj.
    destruct (possible_past f h _ j ltac:(lia) Hpasts Hj) as (Hpast & Hlength & _).
    cbn [predictions entry Q predictive_states rows cell]. unfold prediction.
    rewrite (test_weights_predict f Hf), <- sum_div by (auto; lia). unfold joint_state. rewrite Hlength.
    apply sum_ext. intros u _. apply Rmult_assoc. }
  rewrite (Hcombination rho Hrho), b_is_product.
  transitivity (sum (columns Q) (fun j => sum (rows Q) (fun u => entry weights u * cell Q u j) * c j)).
  - rewrite sum_assoc. apply sum_ext. intros u Hu. f_equal. cbn [entry].
    rewrite product_is_joint; rewrite ?Hsteps; auto; [| lia]. unfold joint_state. rewrite Hsteps. apply Hcombination.
    rewrite <- (Z.add_simpl_r h 1) at 2. apply (tests_are_tests f Hf); [lia | apply history_at_in, Hu].
  - apply sum_ext. intros j Hj. f_equal. exact (pinv_on_row_space Q _ Hspan j Hj).
Qed.

Theorem crane_lemma_4_proved : crane_lemma_4_statement.
Proof.
  intros f Hf. pose proof (psr_sizes f Hf). split; [| split].
  - intros _ u _. rewrite (start_is_joint f Hf 0). cbn [entry joint__crane_lemma_4].
    now rewrite followed_by_is_with_test.
  - intros h Hh _ i Hi o Ho%in_observations a Ha%in_actions _.
    destruct (core_history_fits f Hf (h - 1) ltac:(ranges) i Hi) as [Hfits Hsteps].
    unfold longer. rewrite followed_by_is_with_test. apply b_is_joint; [easy | |].
    + split; [now apply fits_seeing | split; [easy | unfold is_observation; lia]].
    + cbn [steps]. rewrite steps_with_test. cbn [steps]. ranges.
  - intros _ i Hi o Ho%in_observations _.
    destruct (core_history_fits f Hf (horizon f - 1) ltac:(lia) i Hi) as [Hfits Hsteps].
    rewrite followed_by_is_with_test. apply weights_by_predictions; auto. apply in_all_tests. split; [easy | cbn; lia].
Qed.
