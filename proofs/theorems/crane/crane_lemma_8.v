(** Lemma 8: after any past, the chances of the states are a combination of the rows of the last transitions. *)

From Pomcheck Require Import Emissions.

Lemma arrivals_by_transitions M h : (1 <= h)%Z -> (rank (arrivals M h) <= transition_rank_at M h)%Z.
Proof.
  intros Hh. rewrite <- rank_transpose. apply rank_spanned_rows; [easy |]. intros past [Hpast E]%past_fits; [| lia].
  destruct past as [o | tau a o]; cbn [steps fits] in *; [lia |]. replace h with (steps tau) by lia.
  apply (row_space_sum _ (below (states M)) (fun r s => forward M tau r * moves M (steps tau) a r s)). intros r Hr.
  apply row_space_scale, (row_in_row_space (all_transitions M (steps tau)) (a, r)), in_prod;
    [now apply in_actions | easy].
Qed.

Lemma first_arrivals M : (rank (arrivals M 0) <= 1)%Z.
Proof.
  apply (rank_le _ [tt] (fun s _ => starts_in M s) (fun _ _ => 1)). intros s past _ [_ E]%past_fits; [| easy].
  destruct past as [o | tau a o]; [cbn; ring |]. pose proof (steps_positive tau). cbn [steps] in E. lia.
Qed.

Lemma first_transitions M : is_general_pomdp M -> (2 <= horizon M)%Z -> (1 <= transition_rank_at M 1)%Z.
Proof.
  intros HM Hhorizon. pose proof (pomdp_sizes M HM) as Hsizes. pose proof (rank_nonneg (all_transitions M 1)).
  enough (rank (all_transitions M 1) <> 0%Z) by (unfold transition_rank_at; lia). intros Hzero%rank_zero_iff.
  apply R1_neq_R0. rewrite <- (sum_moves M HM 1 0 0) by (auto using action_0; ranges).
  apply sum_zero, (Hzero (0, 0)%Z), in_prod; ranges.
Qed.

Theorem crane_lemma_8_proved : crane_lemma_8_statement.
Proof.
  intros M (HM & Hhorizon & Hemits) _.
  assert (Hlargest : forall h, (1 <= h < horizon M)%Z -> (transition_rank_at M h <= d_trans M)%Z).
  { intros h Hh. apply (le_largest_whole _ (transition_rank_at M)). ranges. }
  assert (Hone : (1 <= d_trans M)%Z) by (rewrite <- (Hlargest 1%Z); [apply first_transitions; auto |]; lia).
  assert (Hstep : forall h, In h (below (horizon M)) -> (psr_rank_at M h <= d_trans M)%Z).
  { intros h Hh%in_below.
    rewrite psr_rank_le_arrivals; auto; [| apply shown_ignores_the_action, Hemits; [easy | ranges]].
    destruct (Z.eq_dec h 0) as [-> | Hlater]; [now rewrite first_arrivals |].
    rewrite arrivals_by_transitions by lia. apply Hlargest. lia. }
  unfold rank_against.
  case_If; [apply IZR_le, largest_whole_le | apply maximum_le_nonneg]; auto using IZR_le with zarith.
Qed.
