(** Equation (24): each operator recovers the weights y of the states from y𝕆, and moves them on by one step. *)

From Pomcheck Require Import Emissions Observable PseudoInverse.
Import MatrixNotations.

Lemma operators_unfold M h tau x : operators M h tau x = If steps tau = 1%Z then x else
  operators M (h + 1) (suffix tau 2) (times_column (operator' M h (observation_at tau 1) (action_at tau 1)) x).
Proof.
  apply (recursive_unfold (operators_step M) (fun _ => True) (fun x => steps (snd (fst x)))) with (x := (h, tau, x));
    [| easy].
  intros [[k u] y] f g _ H. unfold operators_step. case_If; [easy |]. pose proof (steps_positive u).
  apply H; [easy |]. cbn [fst snd]. rewrite steps_suffix; lia.
Qed.

Section Observable.
  Variable M : model.
  Hypotheses (HM : is_general_pomdp M) (Hplain : is_plain M) (Hgamma : 0 < gamma_least M).
  Notation all_states := (below (states M)).

  Lemma shown_is_emission h : shown M h = emission M h.
  Proof. apply If_false. rewrite first_shown_by_silence, (proj1 Hplain) by easy. lia. Qed.

  Lemma emission_has_full_rank h : (1 <= h <= horizon M)%Z -> rank (emission M h) = count_of all_states.
  Proof.
    intros Hh. apply (observable_full_rank (emission M h)); [apply below_distinct | now apply emission_is_kernel |].
    apply (Rlt_le_trans _ _ _ Hgamma), Rle_trans with (gamma_at M h).
    - apply minimum_le. unfold shown_steps. rewrite (proj1 Hplain). ranges.
    - apply (minimum_le _ (fun a => observability (emission_after M h a))), in_actions, action_0, HM.
  Qed.

  (** [x] is y𝕆 at step [h]. *)
  Definition is_emitted (h : Z) (y : Z -> R) (x : vector Z) : Prop :=
    forall o, is_observation M o -> entry x o = sum all_states (fun s => y s * emits M h 0 s o).

  Lemma pinv_recovers h y x s : (1 <= h <= horizon M)%Z -> is_emitted h y x -> In s all_states ->
    entry (times_column (pinv (transpose (emission M h))) x) s = y s.
  Proof.
    intros Hh Hx Hs. set (E := transpose _). rewrite (times_column_ext _ x (times_column E (Vector all_states y))).
    - rewrite times_column_assoc, <- (sum_unit_l all_states y s (below_distinct _) Hs). apply sum_ext. intros t Ht.
      f_equal. apply (pinv_left_inverse E); [| easy | easy]. unfold E. rewrite rank_transpose.
      now apply emission_has_full_rank.
    - intros o Ho%in_observations. rewrite Hx by easy. apply sum_product_comm.
  Qed.

  Lemma operator_moves_on h o a y x : (1 <= h < horizon M)%Z -> is_action M a -> is_emitted h y x ->
    is_emitted (h + 1) (fun t => sum all_states (fun s => y s * emits M h 0 s o * moves M h a s t))
      (times_column (operator' M h o a) x).
  Proof.
    intros Hh Ha Hx next Hnext. unfold operator'. rewrite shown_is_emission, <- !times_column_assoc, sum_assoc.
    apply sum_ext. intros s Hs. rewrite Rmult_comm. f_equal.
    - pose proof (fun s => pinv_recovers h y x s ltac:(lia) Hx) as Hy. set (z := times_column (pinv _) x) in *.
      clearbody z.
      cbn [entry times_column diag cell columns indices column rows emission emission_after].
      rewrite (sum_single _ _ s (below_distinct _) Hs); [rewrite If_true, Hy by easy; ring |].
      intros t _ Hne. rewrite If_false by auto. ring.
    - apply sum_ext. intros t Ht. f_equal. apply plain_emits; auto. lia.
  Qed.

  Lemma operators_give_chances n : (1 <= n)%Z -> forall h tau y x, steps tau = n -> fits M tau ->
    (1 <= h <= horizon M - n + 1)%Z -> is_emitted h y x ->
    entry (operators M h tau x) (last_seen tau) = sum all_states (fun s => y s * future_chance M h tau s).
  Proof.
    revert n.
    refine (induction_up _ 1 _ _); [| intros n Hn IH]; intros h tau y x E Htau Hh Hx; rewrite operators_unfold.
    - rewrite If_true, Hx by auto using fits_last_seen.
      destruct tau as [o | tau a o]; [| pose proof (steps_positive tau); cbn [steps] in E; lia].
      apply sum_ext. intros s _. unfold future_chance. cbn. ring.
    - assert (Ha : is_action M (action_at tau 1)) by (apply fits_action_at; [easy | lia]).
      rewrite If_false, <- (last_seen_suffix tau 2) by lia.
      erewrite IH; [| rewrite steps_suffix; lia | now apply fits_suffix | lia | apply operator_moves_on; eauto; lia].
      cbv beta. rewrite sum_assoc. apply sum_ext. intros s _. unfold future_chance.
      rewrite Rmult_assoc, (onward_chance_first M h) by lia.
      do 2 f_equal. apply sum_ext. intros t Ht.
      rewrite observation_at_suffix, (plain_emits M (h + 1) (action_at tau 1)); auto using fits_observation_at; lia.
  Qed.

  Lemma entry_is_likelihood tau : fits M tau -> (steps tau <= horizon M)%Z -> entry' M tau = likelihood M tau.
  Proof.
    intros Htau Hsteps. pose proof (steps_positive tau). unfold entry', last_observation.
    rewrite observation_at_last by lia.
    rewrite (operators_give_chances (steps tau)) with (y := starts_in M) by (easy || lia).
    rewrite (likelihood_split M HM tau 1), prefix_first, suffix_whole by lia. apply sum_ext. intros s _.
    symmetry. apply Rmult_assoc.
  Qed.
End Observable.

Theorem omle_eq_24_proved : omle_eq_24_statement.
Proof.
  intros M pi h a ((HM & [Hplain _] & _ & Hgamma) & _ & Hh%in_between & _).
  split; intros _ tau [Htau E]%in_histories; try lia; intros _; rewrite entry_is_likelihood by (easy || lia);
    unfold chance, weight_with; cbn [entry act]; ring.
Qed.
