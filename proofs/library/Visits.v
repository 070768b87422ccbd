(** Means over the history and the action of one step. *)

From Pomcheck Require Export Policies.
From Pomcheck Require Import Sums.

Definition mean_at (M : model) (pi : policy) (h : Z) (f : history -> Z -> R) : R :=
  expectation (run M pi h) (fun tau => expectation (act pi tau) (f tau)).

Definition can_occur (M : model) (h : Z) (tau : history) : Prop := fits M tau /\ steps tau = h /\ 0 < likelihood M tau.

(** The sum of the means of [f] under every fixed sequence of [h] actions. *)
Definition over_all_actions (M : model) (h : Z) (f : history -> Z -> R) : R :=
  sum (histories M h) (fun tau => likelihood M tau * sum (below (actions M)) (f tau)).

Section Linearity.
  Variables (M : model) (pi : policy) (h : Z).

  Lemma mean_at_plus f g : mean_at M pi h (fun tau a => f tau a + g tau a) = mean_at M pi h f + mean_at M pi h g.
  Proof. unfold mean_at. rewrite <- expectation_plus. apply expectation_ext. intros. apply expectation_plus. Qed.

  Lemma mean_at_times c f : mean_at M pi h (fun tau a => c * f tau a) = c * mean_at M pi h f.
  Proof. unfold mean_at. rewrite <- expectation_times_l. apply expectation_ext. intros. apply expectation_times_l. Qed.

  Lemma mean_at_sum {I} (range : list I) f :
    mean_at M pi h (fun tau a => sum range (f tau a)) = sum range (fun i => mean_at M pi h (fun tau a => f tau a i)).
  Proof. unfold mean_at. rewrite <- expectation_sum. apply expectation_ext. intros. apply expectation_sum. Qed.
End Linearity.

Section Means.
  Variables (M : model) (pi : policy) (h : Z).
  Hypotheses (HM : is_consistent M) (Hpi : is_policy M pi) (Hh : (1 <= h <= horizon M)%Z).

  Lemma mean_at_le f g : (forall tau a, can_occur M h tau -> is_action M a -> f tau a <= g tau a) ->
    mean_at M pi h f <= mean_at M pi h g.
  Proof.
    intros H. apply run_le; try assumption. intros tau Hfits Hsteps Hpossible. apply expectation_le; [apply Hpi |].
    rewrite (act_indices M pi Hpi). intros a Ha%in_actions _. now apply H.
  Qed.

  Lemma mean_at_equal f g : (forall tau a, can_occur M h tau -> is_action M a -> f tau a = g tau a) ->
    mean_at M pi h f = mean_at M pi h g.
  Proof. intros H. apply Rle_antisym; apply mean_at_le; intros tau a Htau Ha; rewrite (H tau a Htau Ha); lra. Qed.

  Lemma mean_at_of_history f : mean_at M pi h (fun tau _ => f tau) = expectation (run M pi h) f.
  Proof. apply expectation_ext. intros. apply expectation_constant, Hpi. Qed.

  Lemma mean_at_constant c : mean_at M pi h (fun _ _ => c) = c.
  Proof. rewrite mean_at_of_history. now apply expectation_constant, run_is_law. Qed.

  Lemma mean_at_most f b : (forall tau a, can_occur M h tau -> is_action M a -> f tau a <= b) -> mean_at M pi h f <= b.
  Proof. intros H. rewrite <- (mean_at_constant b). now apply mean_at_le. Qed.

  Lemma mean_at_least f b : (forall tau a, can_occur M h tau -> is_action M a -> b <= f tau a) -> b <= mean_at M pi h f.
  Proof. intros H. rewrite <- (mean_at_constant b). now apply mean_at_le. Qed.

  Lemma mean_at_within f b : (forall tau a, can_occur M h tau -> is_action M a -> - b <= f tau a <= b) ->
    - b <= mean_at M pi h f <= b.
  Proof. intros H. split; [apply mean_at_least | apply mean_at_most]; apply H. Qed.

  Lemma mean_at_square f : mean_at M pi h f ^ 2 <= mean_at M pi h (fun tau a => f tau a ^ 2).
  Proof.
    assert (Hjensen : forall T (p : vector T) g, is_law p -> expectation p g ^ 2 <= expectation p (fun t => g t ^ 2)).
    { intros T p g Hp. rewrite (expectation_ext p (fun t => g t ^ 2) (fun t => g t * g t)) by (intros; lra).
      pose proof (jensen_square p g Hp). lra. }
    eapply Rle_trans; [now apply Hjensen, run_is_law |]. apply run_le; try assumption. intros. apply Hjensen, Hpi.
  Qed.

  (** * Any policy against uniform actions *)

  Lemma mean_at_le_all_actions f : (forall tau a, 0 <= f tau a) -> mean_at M pi h f <= over_all_actions M h f.
  Proof.
    intros Hf. apply sum_le. intros tau [Hfits Hsteps]%in_histories; [| lia]. cbn [entry run]. unfold chance.
    rewrite Rmult_assoc. apply Rmult_le_compat_l; [apply HM; [exact Hfits | lia] |].
    unfold expectation. rewrite (act_indices M pi Hpi), <- sum_times_l. apply sum_le. intros a Ha%in_actions.
    pose proof (weight_le_1 M pi Hpi (extend tau a (last_seen tau))) as Hweight. cbn in Hweight |- *.
    specialize (Hweight (conj Hfits (conj Ha (fits_last_seen M tau Hfits)))). specialize (Hf tau a). nra.
  Qed.

  Lemma uniform_mean_at f : (forall tau a, chance_to_take pi tau a = / IZR (actions M)) ->
    powerRZ (IZR (actions M)) h * mean_at M pi h f = over_all_actions M h f.
  Proof.
    intros Huniform. pose proof (IZR_le _ _ (has_an_action M HM)) as HA.
    assert (Hweight : forall tau, powerRZ (IZR (actions M)) (steps tau) * weight pi tau = IZR (actions M)).
    { induction tau as [| tau IH a o]; cbn [steps weight]; [simpl; lra |].
      rewrite powerRZ_add, Huniform, powerRZ_1 by lra. etransitivity; [| exact IH]. field. lra. }
    unfold mean_at, expectation at 1. rewrite <- sum_times_l. apply sum_ext.
    intros tau [_ Hsteps]%in_histories; [| lia].
    unfold expectation. rewrite (act_indices M pi Hpi), <- !sum_times_l. apply sum_ext. intros a _.
    cbn [entry run act]. rewrite Huniform, <- Hsteps. unfold chance.
    transitivity (powerRZ (IZR (actions M)) (steps tau) * weight pi tau / IZR (actions M) * likelihood M tau * f tau a);
      [| rewrite Hweight]; field; lra.
  Qed.
End Means.

Lemma over_all_actions_ext M h f g : (1 <= h)%Z ->
  (forall tau a, fits M tau -> steps tau = h -> is_action M a -> f tau a = g tau a) ->
  over_all_actions M h f = over_all_actions M h g.
Proof.
  intros Hh H. apply sum_ext. intros tau [Hfits Hsteps]%in_histories; [| exact Hh]. f_equal. apply sum_ext.
  intros a Ha%in_actions. now apply H.
Qed.
