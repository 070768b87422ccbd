(** The step back in the true model and in the learned model, at every step. *)

From Pomcheck Require Export StepBack.
From Pomcheck Require Import Sums.

Lemma all_actions_le_data M pi_data h nu L f : is_general_pomdp M -> is_policy M pi_data -> (1 <= h <= horizon M)%Z ->
  (h <= L <= nu)%Z -> (forall tau a, 0 <= f tau a) ->
  over_all_actions M h f <= powerRZ (IZR (actions M)) L * mean_at M (data pi_data h nu) h f.
Proof.
  intros HM Hdata Hh HL Hf. pose proof (pomdp_is_consistent M HM). pose proof (data_is_policy M pi_data h nu Hdata).
  rewrite <- (uniform_mean_at M (data pi_data h nu)); try assumption.
  - apply Rmult_le_compat_r; [now apply mean_at_least | apply powers_grow; [exact HM | lia]].
  - intros tau a. pose proof (steps_positive tau). unfold data. rewrite then_uniform_after by lia.
    now rewrite (proj1 (proj1 Hdata)).
Qed.

(** A data law whose last [nu + L] actions are uniform goes on uniformly from one whose last [nu] are. *)
Lemma data_splits {M N} pi_data j L nu f : is_pair M N -> is_policy M pi_data -> (1 <= j)%Z ->
  (1 <= L <= horizon M - j)%Z -> (0 <= nu)%Z ->
  powerRZ (IZR (actions M)) L * mean_at M (data pi_data (j + L) (nu + L)) (j + L) f
  = mean_at M (data pi_data j nu) j (fun tau a =>
      over_all_actions (restarted M (j + 1) (moved M (belief M) tau a)) L (fun z => f (join tau a z))).
Proof.
  intros [HM Hignores _ _ _] Hdata Hj HL Hnu. unfold data. replace (j + L - (nu + L))%Z with (j - nu)%Z by lia.
  apply uniform_mean_at_join; (assumption || lia).
Qed.

Lemma early_window_error_le {M N} (Hpair : is_pair M N) L pi_data c h : (1 <= h <= L)%Z -> (h <= horizon M)%Z ->
  IZR (actions M) * discrimination_at M N h <= powerRZ (IZR (actions M)) L * window_error M L pi_data N c h.
Proof.
  intros Hh HH. pose proof (early_window_error Hpair L pi_data c h Hh) as E. destruct Hpair as [HM _ HN _ Hinterface].
  assert (0 <= discrimination_at M N h) by (apply discrimination_at_nonneg; auto using pomdp_is_consistent; lia).
  assert (1 <= IZR (actions M)) by apply IZR_le, (pomdp_sizes M HM). pose proof (powers_grow M h L HM ltac:(lia)).
  assert (0 <= window_error M L pi_data N c h); nra.
Qed.

Section Bounds.
  Context {spanner M pi_data k lambda} (Hiteration : is_iteration spanner M pi_data k lambda).
  Context {L h B g} (Htest : is_window_test M L h B g).
  Hypotheses (HL : (1 <= L)%Z) (Hh : (1 <= h <= horizon M)%Z).

  Notation AL := (powerRZ (IZR (actions M)) L).
  Notation second_moment_under nu := (mean_at M (data pi_data h nu) h (fun tau a => g tau a ^ 2)).

  (** [eps] bounds the error of the filter [b] at step [h - L], under every policy. *)
  Theorem true_step_back b eps pi x : is_pair M M -> is_policy M pi -> 0 <= eps ->
    ((L < h)%Z -> (forall tau, can_occur M (h - L) tau -> is_state_law M (b tau))
       /\ forall sigma, is_policy M sigma -> mean_at M sigma (h - L) (drift M (belief M) b) <= eps) ->
    IZR k * AL * second_moment_under L + lambda * B ^ 2 * IZR (rank_at spanner M (h - L))
      + IZR k * B ^ 2 * eps / 2 <= x ->
    mean_at M pi h g
    <= capped_norm M pi k lambda B (feature_norm spanner M pi_data k lambda M b 0) (h - L) x + B * eps.
  Proof.
    intros Hpair Hpi Heps Hfilter Hx. pose proof Hiteration as [_ HM Hdata Hk _].
    pose proof (test_bound_nonneg _ _ _ _ _ Htest) as HB. assert (HkB : 0 <= IZR k * B ^ 2) by nra.
    unfold capped_norm. case_If as Hearly.
    - eapply Rle_trans; [apply (step_back_to_the_start Hiteration Hpair Htest pi Hpi Hh x) | nra].
      unfold rank_at in Hx. rewrite If_true in Hx by exact Hearly.
      pose proof (all_actions_le_data M pi_data h L L (fun tau a => g tau a ^ 2) HM Hdata Hh ltac:(lia)
        (fun _ _ => pow2_ge_0 _)) as Hall%(Rmult_le_compat_l (IZR k)); [| lra].
      pose proof (Rmult_le_pos _ _ HkB Heps). lra.
    - destruct Hfilter as [Hb Hdrift]; [lia |]. eapply Rle_trans.
      + apply (step_back Hiteration Hpair Htest pi Hpi Hh (h - L) HL ltac:(lia) ltac:(lia) b (belief M) 0 Hb)
          with (x := x).
        * intros tau Htau. split; [auto | apply (belief_is_state_law M HM (h - L)); [lia | exact Htau]].
        * rewrite <- (data_splits pi_data (h - L) L 0 (fun tau a => g tau a ^ 2) Hpair Hdata), Z.sub_add by lia.
          pose proof (Rmult_le_compat_l _ _ _ HkB (Hdrift _ (data_is_policy M pi_data (h - L) 0 Hdata))).
          change (0 + L)%Z with L. lra.
      + apply Rplus_le_compat_l, Rmult_le_compat_l; auto.
  Qed.

  (** The learned model believes [c] on the data. The filter [b] errs at step [h - L] by [eps] under [pi] in that
      model, and by [e_hat] on the data. *)
  Theorem learned_step_back N b c eps e_hat pi x : is_pair M N -> is_policy N pi -> 0 <= eps -> 0 <= e_hat ->
    (forall tau, is_history N tau -> is_state_law N (b tau) /\ is_state_law N (c tau)) ->
    ((L < h)%Z -> mean_at N pi (h - L) (drift N (belief N) b) <= eps
       /\ mean_at M (data pi_data (h - L) L) (h - L) (drift N c b) <= e_hat) ->
    2 * IZR k * AL * (second_moment_under (2 * L) + B ^ 2 * window_error M L pi_data N c h)
      + lambda * B ^ 2 * IZR (rank_at spanner N (h - L)) + IZR k * B ^ 2 * e_hat / 2 <= x ->
    mean_at N pi h g
    <= capped_norm N pi k lambda B (feature_norm spanner M pi_data k lambda N b L) (h - L) x + B * eps.
  Proof.
    intros Hpair Hpi Heps He_hat Hlaws Hfilter Hx. pose proof Hiteration as [_ HM Hdata Hk _].
    pose proof Hpair as [_ HM_ignores HN HN_ignores Hinterface]. pose proof (pair_horizon Hpair) as Hhorizon.
    pose proof (test_bound_nonneg _ _ _ _ _ Htest) as HB. assert (HkB : 0 <= IZR k * B ^ 2) by nra.
    assert (Hsquare : forall tau a, fits M tau -> steps tau = h -> is_action M a -> 0 <= g tau a ^ 2 <= B ^ 2).
    { intros tau a Hfits Hsteps Ha. pose proof (test_is_bounded _ _ _ _ _ Htest tau a Hfits Hsteps Ha). nra. }
    set (bound := 2 * (AL * second_moment_under (2 * L) + B ^ 2 * (AL * window_error M L pi_data N c h))).
    unfold capped_norm. case_If as Hearly.
    - eapply Rle_trans; [apply (step_back_to_the_start Hiteration Hpair Htest pi Hpi Hh x) | nra].
      unfold rank_at in Hx. rewrite If_true in Hx by exact Hearly.
      enough (over_all_actions N h (fun tau a => g tau a ^ 2) <= bound) as Hall%(Rmult_le_compat_l (IZR k));
        [pose proof (Rmult_le_pos _ _ HkB He_hat); unfold bound in Hall; lra | lra |].
      eapply Rle_trans; [apply (change_of_model M N h); eauto using pomdp_is_consistent |].
      apply Rmult_le_compat_l, Rplus_le_compat; [lra | apply all_actions_le_data; auto using pow2_ge_0; lia |].
      apply Rmult_le_compat_l; [apply pow2_ge_0 |]. apply (early_window_error_le Hpair); lia.
    - destruct Hfilter as [Hdrift Hdrift_on_data]; [lia |]. set (j := (h - L)%Z) in *.
      assert (Hon_data : forall tau, can_occur M j tau -> is_state_law N (b tau) /\ is_state_law N (c tau)).
      { intros tau (Hfits%(pair_fits Hpair) & Hsteps & _). apply Hlaws. split; [exact Hfits | lia]. }
      eapply Rle_trans; [| apply Rplus_le_compat_l, Rmult_le_compat_l; eassumption].
      apply (step_back Hiteration Hpair Htest pi Hpi Hh j HL ltac:(lia) ltac:(lia) b c L); [| exact Hon_data |].
      { intros tau (Hfits & Hsteps & _). apply Hlaws. split; [exact Hfits | lia]. }
      set (learned := mean_at M _ j _). enough (learned <= bound) as Hall%(Rmult_le_compat_l (IZR k));
        [pose proof (Rmult_le_compat_l _ _ _ HkB Hdrift_on_data); unfold bound in Hall; lra | lra |].
      (** Exchange the learned model's window for the true one's, after each history of the data. *)
      unfold bound. replace (2 * L)%Z with (L + L)%Z by lia. replace h with (j + L)%Z by lia.
      rewrite (data_splits pi_data j L L _ Hpair), (late_window_error Hpair) by (assumption || lia).
      rewrite <- mean_at_times, <- mean_at_plus, <- mean_at_times.
      apply mean_at_le; [now apply pomdp_is_consistent | now apply data_is_policy | lia |]. intros tau a Htau Ha.
      pose proof Htau as (Hfits & Hsteps & _). apply (change_of_model (restarted M (j + 1) _) (restarted N (j + 1) _)).
      + apply restarted_is_consistent, moved_is_state_law, (belief_is_state_law M HM j); (assumption || lia).
      + apply restarted_is_consistent, moved_is_state_law, Hon_data; auto using (pair_action Hpair); lia.
      + apply (restarted_interface Hpair).
      + cbn. lia.
      + intros z u Hz Hlength Hu. apply Hsquare; [now apply fits_join | rewrite steps_join; lia | exact Hu].
  Qed.
End Bounds.
