(** PORL², Lemma 11: from the laws of whole episodes to conditional laws. Conditioning costs a factor of 2. *)

From Pomcheck Require Import LearnedFilter Hellinger Separation Sums.

Lemma discrimination_le_hellinger M N pi h : is_consistent M -> is_consistent N -> have_one_interface M N ->
  (1 <= h <= horizon M)%Z -> (forall tau a, chance_to_take pi tau a = / IZR (actions M)) ->
  IZR (actions M) * discrimination_at M N h <= powerRZ (IZR (actions M)) h * 2 * hellinger (run M pi h) (run N pi h).
Proof.
  intros HM HN Hinterface Hh Huniform. pose proof (IZR_le _ _ (has_an_action M HM)) as HA.
  unfold discrimination_at, hellinger. rewrite <- !sum_times_l. apply sum_le. intros z Hz.
  destruct (both_nonneg M N h HM HN Hinterface Hh z Hz) as [Hp Hq]. apply in_histories in Hz as [_ Hsteps]; [| lia].
  pose proof (powerRZ_lt (IZR (actions M)) (h - 1) ltac:(lra)) as Hpower. cbn [entry run]. unfold chance.
  rewrite (weight_ext pi (uniform_policy M)), uniform_weight, Hsteps by (intros; apply Huniform || apply HM).
  rewrite root_gap_scale by now left; apply Rinv_0_lt_compat. rewrite <- (Z.sub_add 1 h) at 1.
  rewrite powerRZ_add by lra. simpl (powerRZ _ 1).
  apply Rle_trans with (IZR (actions M) * (2 * root_gap (likelihood M z) (likelihood N z))); [| right; field; lra].
  apply Rmult_le_compat_l; [lra |]. destruct (triangular_spec _ _ Hp Hq), (root_gap_bounds _ _ Hp Hq).
  destruct (Req_dec (likelihood M z) (likelihood N z)); [unfold triangular; rewrite If_true by assumption; lra |].
  apply (Rmult_le_reg_r (likelihood M z + likelihood N z)); lra.
Qed.

Section Conditioning.
  Context {M N} (Hpair : is_pair M N).
  Variable b : history -> vector Z.
  Hypothesis Hb : gives_laws N b.

  Notation c := (belief_or N b).
  Notation true_rest j tau a := (restarted M (j + 1) (moved M (belief M) tau a)).
  Notation learned_rest j tau a := (restarted N (j + 1) (moved N c tau a)).

  Let HM := true_pomdp M N Hpair.
  Let HN := learned_pomdp M N Hpair.
  Let Hhorizon := pair_horizon Hpair.

  Lemma both_move_to_laws j tau a : (j < horizon M)%Z -> can_occur M j tau -> is_action M a ->
    is_state_law M (moved M (belief M) tau a) /\ is_state_law N (moved N c tau a).
  Proof.
    intros Hj Htau Ha. pose proof Htau as (Hfits & Hsteps & _).
    split; apply moved_is_state_law; auto using (pair_action Hpair); try lia.
    - apply (belief_is_state_law M HM j); [lia | exact Htau].
    - apply belief_or_gives_laws; auto. split; [now apply (pair_fits Hpair) | lia].
  Qed.

  Lemma both_go_on j tau a : (1 <= j < horizon M)%Z -> can_occur M j tau -> is_action M a ->
    is_consistent (true_rest j tau a) /\ is_consistent (learned_rest j tau a).
  Proof.
    intros Hj Htau Ha. destruct (both_move_to_laws j tau a (proj2 Hj) Htau Ha).
    split; apply restarted_is_consistent; auto; try apply Hpair; lia.
  Qed.

  (** The laws of the next [n] observations, given the history and the action of step [j]. *)
  Theorem conditioning_costs_2 pi j n : is_policy M pi -> (1 <= j)%Z -> (1 <= n <= horizon M - j)%Z ->
    mean_at M pi j (fun tau a =>
      hellinger (run (true_rest j tau a) (continued pi tau a) n) (run (learned_rest j tau a) (continued pi tau a) n))
    <= 2 * hellinger (run M pi (j + n)) (run N pi (j + n)).
  Proof.
    intros Hpi Hj Hn. unfold hellinger at 2. cbn [indices entry run].
    rewrite sum_histories_join, <- sum_times_l by lia. apply sum_le. intros tau Htau.
    destruct (both_nonneg M N j) with (z := tau) as [Hp Hq]; auto using pomdp_is_consistent; [apply Hpair | lia |].
    apply in_histories in Htau as [Hfits Hsteps]; [| lia]. unfold expectation.
    rewrite (act_indices M pi Hpi), <- !sum_times_l. apply sum_le. intros a Ha%in_actions. cbn [entry run act].
    assert (Hweight : 0 <= weight_with pi tau a)
      by (apply Rmult_le_pos; eauto using weight_nonneg, chance_to_take_nonneg).
    destruct Hp as [Hpossible | Himpossible].
    2: { unfold chance at 1. rewrite <- Himpossible, !Rmult_0_l. apply Rmult_le_pos, sum_nonneg; [lra |].
         intros z [Hz Hlength]%in_histories; [| lia]. assert (fits M (join tau a z)) by now apply fits_join.
         apply root_gap_bounds; apply chance_nonneg; rewrite ?steps_join;
           auto using pomdp_is_consistent, (pair_policy Hpair), (pair_fits Hpair); lia. }
    destruct (both_go_on j tau a ltac:(lia) (conj Hfits (conj Hsteps Hpossible)) Ha) as [Htrue Hlearned].
    eapply Rle_trans; [| eapply Rle_trans; [apply (conditional_hellinger
      (run (true_rest j tau a) (continued pi tau a) n) (run (learned_rest j tau a) (continued pi tau a) n)
      (likelihood M tau * weight_with pi tau a) (likelihood N tau * weight_with pi tau a)) |]]; try nra.
    - unfold chance, weight_with. lra.
    - apply run_is_law; [exact Htrue | now apply continued_is_policy | cbn; lia].
    - apply run_is_law; [exact Hlearned | apply continued_is_policy; auto using (pair_policy Hpair) | cbn; lia].
    - apply (same_histories M N); apply Hpair.
    - right. f_equal. apply sum_ext. intros z [Hz _]%(in_histories M); [| lia]. cbn [entry run]. unfold chance.
      rewrite weight_join, !likelihood_join, Hsteps;
        auto using (pair_fits Hpair), (pair_action Hpair); try apply Hpair; try lia.
      f_equal; [ring |]. destruct Hq as [Hq | <-]; [| ring]. unfold moved, belief_or. rewrite If_true by exact Hq. ring.
  Qed.

  Lemma first_of_rest P j p a o : emissions_ignore_actions P -> (1 <= j <= horizon P)%Z -> is_action P a ->
    is_observation P o -> likelihood (restarted P j p) (first_seen o) = entry (row_times p (emission_after P j a)) o.
  Proof.
    intros Hignores Hj Ha Ho. apply sum_ext. intros s Hs. cbn [forward starts_in emits restarted cell emission_after].
    rewrite Z.add_simpl_r, (emits_by_state_alone P j a); auto. apply Hignores. ranges.
  Qed.

  Lemma next_observation_costs pi h : is_policy M pi -> (1 <= h < horizon M)%Z ->
    let joint := hellinger (run M pi (h + 1)) (run N pi (h + 1)) in
    let learned tau a := next_law N (steps tau) (c tau) a in
    0 <= joint /\ mean_at M pi h (fun tau a => hellinger (predict M tau a) (learned tau a)) <= 2 * joint
    /\ mean_at M pi h (fun tau a => norm1 (vector_subtract (predict M tau a) (learned tau a)) ^ 2) <= 8 * joint.
  Proof.
    intros Hpi Hh joint learned. pose proof (pomdp_is_consistent M HM) as Hconsistent.
    pose proof (pair_interface M N Hpair) as (_ & HO & _).
    set (conditional := mean_at _ _ _ _). set (error := mean_at _ _ _ _).
    assert (conditional <= 2 * joint).
    { eapply Rle_trans; [right | apply (conditioning_costs_2 pi h 1 Hpi); lia].
      apply mean_at_equal; [assumption | assumption | lia |]. intros tau a (_ & Hsteps & _) Ha. unfold hellinger.
      cbn [indices entry run]. rewrite sum_histories_first. apply sum_ext. intros o Ho%(in_observations M).
      unfold chance. cbn [weight]. rewrite !Rmult_1_r, !(first_of_rest _ _ _ a), <- Hsteps;
        auto using (pair_action Hpair); try apply Hpair; try lia. now apply (pair_fits Hpair (first_seen o)). }
    assert (0 <= error) by (apply mean_at_least; auto using pow2_ge_0; lia).
    assert (error <= 4 * conditional); [| lra].
    unfold conditional. rewrite <- mean_at_times. apply mean_at_le; [assumption | assumption | lia |].
    intros tau a Htau Ha. destruct (both_move_to_laws h tau a (proj2 Hh) Htau Ha) as [[_ Htrue] [_ Hlearned]].
    destruct Htau as (_ & Hsteps & _). apply squared_distance_le_hellinger; [| | cbn; now rewrite HO];
      (apply law_times_kernel; [assumption | | reflexivity]);
      apply emission_after_is_kernel; auto using (pair_action Hpair); lia.
  Qed.

  Lemma window_costs L pi_data h : is_policy M pi_data -> (1 <= L)%Z -> (1 <= h < horizon M)%Z ->
    let pi := data pi_data h (2 * L) in
    window_error M L pi_data N c h <= 4 * hellinger (run M pi (h + 1)) (run N pi (h + 1)).
  Proof.
    intros Hdata HL Hh pi. pose proof (data_is_policy M pi_data h (2 * L) Hdata : is_policy M pi) as Hpi.
    pose proof (pomdp_is_consistent M HM) as Htrue. pose proof (pomdp_is_consistent N HN) as Hlearned.
    pose proof (pair_interface M N Hpair) as Hinterface. destruct (next_observation_costs pi h Hpi Hh) as [Hnonneg _].
    pose proof (hellinger_grows M N pi h Htrue Hlearned Hinterface Hpi Hh) as Hgrows.
    assert (Huniform : forall tau a, (h - L < steps tau)%Z -> chance_to_take pi tau a = / IZR (actions M)).
    { intros tau a Hlate. unfold pi, data. rewrite then_uniform_after by lia. now rewrite (proj1 (proj1 Hdata)). }
    destruct (Z.le_gt_cases h L) as [Hearly | Hlate].
    - pose proof (powers_grow M h h HM ltac:(lia)) as [Hpower _].
      pose proof (discrimination_le_hellinger M N pi h Htrue Hlearned Hinterface ltac:(lia)) as Hle.
      rewrite <- (early_window_error Hpair L pi_data c h), Rmult_assoc in Hle by lia.
      apply Rmult_le_reg_l in Hle; [lra | lra |]. intros tau a. pose proof (steps_positive tau). apply Huniform. lia.
    - pose proof (powers_grow M L L HM ltac:(lia)) as [Hpower _]. set (j := (h - L)%Z) in *.
      pose proof (conditioning_costs_2 pi j L Hpi ltac:(lia) ltac:(lia)) as Hconditional.
      set (conditional := mean_at _ _ _ _) in Hconditional. replace (j + L)%Z with h in Hconditional by lia.
      enough (window_error M L pi_data N c h <= 2 * conditional) by lra.
      apply (Rmult_le_reg_l (powerRZ (IZR (actions M)) L)); [lra |]. replace h with (j + L)%Z by lia.
      rewrite (late_window_error Hpair), <- Rmult_assoc by (assumption || lia).
      replace (data pi_data j L) with pi by (unfold pi, data; f_equal; lia).
      unfold conditional. rewrite <- mean_at_times. apply mean_at_le; [assumption | assumption | lia |].
      intros tau a Htau Ha. destruct (both_go_on j tau a ltac:(lia) Htau Ha). destruct Htau as (_ & Hsteps & _).
      apply (discrimination_le_hellinger (true_rest j tau a)); auto using (restarted_interface Hpair); [cbn; lia |].
      intros z u. apply Huniform. pose proof (steps_positive z). rewrite steps_join. lia.
  Qed.
End Conditioning.

Theorem porl2_lemma_11_conditional_proved : porl2_lemma_11_conditional_statement.
Proof.
  intros M L pi_data N b_N (HM & HL & Hdata & HN & Hpriors & Hcovers) h Hstep%in_between.
  pose proof (pair_of M N HM HN) as Hpair. pose proof (learned_window_filter Hpair L b_N _ HL Hpriors Hcovers) as Hb.
  assert (Hh : (1 <= h < horizon M)%Z) by lia. apply in_between in HL as [HL _].
  assert (Hcosts : forall nu, 0 <= joint M pi_data N h nu /\ costs_at_most_possibly M L pi_data N b_N 4 h nu).
  { intros nu. assert (0 <= joint M pi_data N h nu /\ conditional M L pi_data N b_N h nu <= 2 * joint M pi_data N h nu
      /\ one_step_error M L pi_data N b_N h nu <= 8 * joint M pi_data N h nu); [| repeat split; intros; lra].
    unfold one_step_error. rewrite If_false by lia.
    exact (next_observation_costs Hpair _ Hb _ h (data_is_policy M pi_data h nu Hdata) Hh). }
  split; [apply Hcosts |]. split; [apply Hcosts | intros _]. destruct (Hcosts (beta L)) as [Hnonneg _].
  assert (eta M L pi_data N b_N h <= 4 * joint M pi_data N h (beta L)); [| lra].
  exact (window_costs Hpair _ Hb L pi_data h Hdata HL Hh).
Qed.
