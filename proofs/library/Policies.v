(** Policies that exist, and the maximum over all policies. *)

From Pomcheck Require Export Chances.

Definition uniform_policy (M : model) : policy := Policy (actions M) (horizon M) (fun _ _ => / IZR (actions M)).

Lemma uniform_is_policy M : (1 <= actions M)%Z -> is_policy M (uniform_policy M).
Proof. intros H. split; [easy |]. intros tau. now apply uniform_is_law. Qed.

Lemma policy_has_an_action M pi : is_policy M pi -> (1 <= actions M)%Z.
Proof.
  intros Hpi. destruct (law_has_an_outcome _ (act_is_law M pi Hpi (first_seen 0))) as (a & Ha & _).
  rewrite (act_indices M pi Hpi) in Ha. ranges.
Qed.

Lemma same_policies M N pi : actions M = actions N -> horizon M = horizon N -> is_policy M pi -> is_policy N pi.
Proof. unfold is_policy, is_for. now intros -> ->. Qed.

(** * A policy that turns uniform *)

Lemma then_uniform_before pi h tau a : (steps tau < h)%Z ->
  chance_to_take (then_uniform pi h) tau a = chance_to_take pi tau a.
Proof. intros H%Z.ltb_lt. cbn. now rewrite H. Qed.

Lemma then_uniform_after pi h tau a : (h <= steps tau)%Z ->
  chance_to_take (then_uniform pi h) tau a = / IZR (policy_actions pi).
Proof. intros H%Z.ltb_ge. cbn. now rewrite H. Qed.

Lemma then_uniform_is_policy M pi h : is_policy M pi -> is_policy M (then_uniform pi h).
Proof.
  intros Hpi. split; [apply Hpi |]. intros tau. unfold act. cbn [then_uniform policy_actions chance_to_take].
  destruct (steps tau <? h)%Z; [apply Hpi |]. apply uniform_is_law. pose proof (policy_has_an_action M pi Hpi).
  now destruct Hpi as [[-> _] _].
Qed.

Lemma weight_then_uniform pi h tau : (steps tau <= h)%Z -> weight (then_uniform pi h) tau = weight pi tau.
Proof. intros H. apply weight_ext. intros. apply then_uniform_before. lia. Qed.

Lemma run_then_uniform M pi h k f : (1 <= k <= h)%Z ->
  expectation (run M (then_uniform pi h) k) f = expectation (run M pi k) f.
Proof. intros H. apply run_ext; [lia |]. intros. apply then_uniform_before. lia. Qed.

(** * The maximum over all policies *)

Section Maximum.
  Variable M : model.
  Implicit Types f g : policy -> R.

  Definition is_bounded f : Prop := exists b, forall pi, is_policy M pi -> f pi <= b.

  Lemma policy_maximum_le f b : (1 <= actions M)%Z -> (forall pi, is_policy M pi -> f pi <= b) ->
    policy_maximum M f <= b.
  Proof.
    intros Hactions H. apply supremum_le; [| intros x (pi & Hpi & ->); auto].
    exists (f (uniform_policy M)), (uniform_policy M). auto using uniform_is_policy.
  Qed.

  Lemma le_policy_maximum f pi : is_bounded f -> is_policy M pi -> f pi <= policy_maximum M f.
  Proof. intros [b H] Hpi. apply (le_supremum _ b); [intros x (other & Hother & ->); auto | now exists pi]. Qed.

  Lemma policy_maximum_mono f g : (1 <= actions M)%Z -> is_bounded g -> (forall pi, is_policy M pi -> f pi <= g pi) ->
    policy_maximum M f <= policy_maximum M g.
  Proof. intros Hactions Hg H. apply policy_maximum_le; eauto using Rle_trans, le_policy_maximum. Qed.

  Lemma weighted_sum_is_bounded h (cost : history -> R) : (1 <= h)%Z ->
    is_bounded (fun pi => sum (histories M h) (fun tau => weight pi tau * cost tau)).
  Proof.
    intros Hh. exists (sum (histories M h) (fun tau => Rabs (cost tau))). intros pi Hpi. apply sum_le.
    intros tau [Hfits _]%in_histories; [| exact Hh].
    pose proof (weight_nonneg M pi Hpi tau Hfits). pose proof (weight_le_1 M pi Hpi tau Hfits).
    pose proof (Rle_abs (cost tau)). pose proof (Rabs_pos (cost tau)). nra.
  Qed.

  Lemma run_is_bounded h (cost : history -> R) : (1 <= h)%Z -> is_bounded (fun pi => expectation (run M pi h) cost).
  Proof.
    intros Hh. destruct (weighted_sum_is_bounded h (fun tau => likelihood M tau * cost tau) Hh) as [b H].
    exists b. intros pi Hpi. eapply Rle_trans; [right | apply (H pi Hpi)].
    apply sum_ext. intros. cbn. unfold chance. ring.
  Qed.

  Lemma run_le_policy_maximum h (cost : history -> R) pi : (1 <= h)%Z -> is_policy M pi ->
    expectation (run M pi h) cost <= policy_maximum M (fun pi => expectation (run M pi h) cost).
  Proof. intros Hh. now apply (le_policy_maximum (fun pi => expectation (run M pi h) cost)), run_is_bounded. Qed.
End Maximum.
