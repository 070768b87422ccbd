(** The triangular discrimination Σ(p − q)²/(p + q) between two models, and the error η of a window. *)

From Pomcheck Require Export Statements Restart Windows.
From Pomcheck Require Import Emissions Sums.

(** Two POMDPs with one interface, whose emissions ignore the last action. *)
Record is_pair (M N : model) : Prop := {
  true_pomdp : is_general_pomdp M;
  true_emissions : emissions_ignore_actions M;
  learned_pomdp : is_general_pomdp N;
  learned_emissions : emissions_ignore_actions N;
  pair_interface : have_one_interface M N }.

Lemma like_is_plain M N : has_papers_form M -> is_paid_like M N -> emits_like M N -> is_plain N.
Proof.
  intros [(Hsilent & Hcosts & Hdiscount & Hemissions) _] ((_ & _ & _ & Hs) & Hd & Hc & _) Hemits.
  split; [congruence |]. split; [congruence |]. split; [congruence | auto].
Qed.

Lemma pair_of M N : is_general_pomdp M /\ has_papers_form M ->
  is_general_pomdp N /\ states N = states M /\ is_paid_like M N /\ emits_like M N -> is_pair M N.
Proof.
  intros [HM Hform] (HN & _ & Hpaid & Hemits). pose proof (like_is_plain M N Hform Hpaid Hemits).
  split; auto using plain_ignores_actions; [apply plain_ignores_actions, Hform; exact HM | apply Hpaid].
Qed.

Lemma pair_with_itself M : is_general_pomdp M /\ has_papers_form M -> is_pair M M.
Proof. intros [HM [Hplain _]]. split; auto using plain_ignores_actions. easy. Qed.

Lemma pair_swapped M N : is_pair M N -> is_pair N M.
Proof. intros [? ? ? ? (? & ? & ? & ?)]. now split. Qed.

Section Interface.
  Context {M N} (Hpair : is_pair M N).

  Lemma pair_horizon : horizon N = horizon M.
  Proof. symmetry. apply Hpair. Qed.

  Lemma pair_action a : is_action M a -> is_action N a.
  Proof. unfold is_action. now rewrite (proj1 (pair_interface M N Hpair)). Qed.

  Lemma pair_fits tau : fits M tau -> fits N tau.
  Proof. apply same_fits; apply Hpair. Qed.

  Lemma pair_policy pi : is_policy M pi -> is_policy N pi.
  Proof. apply same_policies; apply Hpair. Qed.

  Lemma restarted_interface j p q : have_one_interface (restarted M j p) (restarted N j q).
  Proof. destruct (pair_interface M N Hpair) as (? & ? & ? & _). repeat split; cbn; lia. Qed.
End Interface.

Lemma powers_grow M m n : is_general_pomdp M -> (0 <= m <= n)%Z ->
  1 <= powerRZ (IZR (actions M)) m <= powerRZ (IZR (actions M)) n.
Proof.
  intros HM H. assert (1 <= IZR (actions M)) by apply IZR_le, (pomdp_sizes M HM).
  rewrite <- (Z2Nat.id m), <- (Z2Nat.id n), <- !pow_powerRZ by lia. split; [now apply pow_R1_Rle |].
  apply Rle_pow; [assumption | lia].
Qed.

(** * One term *)

Lemma triangular_spec p q : 0 <= p -> 0 <= q -> 0 <= triangular p q /\ triangular p q * (p + q) = (p - q) ^ 2.
Proof.
  intros Hp Hq. unfold triangular. case_If; [subst; lra |]. split; [| field; lra].
  apply Rle_mult_inv_pos; [apply pow2_ge_0 | lra].
Qed.

Lemma triangular_covers p q : 0 <= p -> 0 <= q -> q <= 2 * (p + triangular p q).
Proof.
  intros Hp Hq. destruct (triangular_spec p q Hp Hq) as [Hnonneg E]. destruct (Req_dec q 0); [lra |].
  apply (Rmult_le_reg_r (p + q)); [lra |]. pose proof (pow2_ge_0 (2 * p - q)). nra.
Qed.

(** * Two models *)

Definition discrimination_at (M N : model) (h : Z) : R :=
  sum (histories M h) (fun z => triangular (likelihood M z) (likelihood N z)).

Section TwoSystems.
  Variables (M N : model) (h : Z).
  Hypotheses (HM : is_consistent M) (HN : is_consistent N) (Hinterface : have_one_interface M N).
  Hypothesis Hh : (1 <= h <= horizon M)%Z.

  Lemma both_nonneg z : In z (histories M h) -> 0 <= likelihood M z /\ 0 <= likelihood N z.
  Proof.
    destruct Hinterface as (HA & HO & HH & _). intros [Hz Hsteps]%in_histories; [| lia].
    split; [apply HM | apply HN]; eauto using same_fits; lia.
  Qed.

  Lemma discrimination_at_nonneg : 0 <= discrimination_at M N h.
  Proof. apply sum_nonneg. intros z [Hp Hq]%both_nonneg. now apply triangular_spec. Qed.

  Lemma change_of_model f b :
    (forall z a, fits M z -> steps z = h -> is_action M a -> 0 <= f z a <= b) ->
    over_all_actions N h f <= 2 * (over_all_actions M h f + b * (IZR (actions M) * discrimination_at M N h)).
  Proof.
    intros Hf. pose proof Hinterface as (HA & HO & _). unfold over_all_actions, discrimination_at.
    rewrite <- (same_histories M N h HA HO), <- HA, <- !sum_times_l, <- sum_plus, <- sum_times_l. apply sum_le.
    intros z Hz. destruct (both_nonneg z Hz) as [Hp Hq]. apply in_histories in Hz as [Hz Hsteps]; [| lia].
    assert (0 <= sum (below (actions M)) (f z) <= IZR (actions M) * b).
    { rewrite <- sum_below_constant by (pose proof (has_an_action M HM); lia).
      split; [apply sum_nonneg | apply sum_le]; intros a Ha%in_actions; now apply Hf. }
    pose proof (triangular_covers _ _ Hp Hq). destruct (triangular_spec _ _ Hp Hq) as [? _]. nra.
  Qed.
End TwoSystems.

(** * The error of a window *)

(** η, where the learned model believes [c tau] after [tau]. *)
Definition window_error (M : model) (L : Z) (pi_data : policy) (N : model) (c : history -> vector Z) (h : Z) : R :=
  If (h <= L)%Z then discrimination M (initial M) N (initial N) 1 h
  else mean_at M (data pi_data (h - L) L) (h - L) (fun tau a =>
    discrimination M (row_times (belief M tau) (transition M (h - L) a)) N (row_times (c tau) (transition N (h - L) a))
      (h - L + 1) h).

Lemma inner_future M j p z : is_general_pomdp M -> indices p = below (states M) -> fits M z ->
  inner p (future M j z) = likelihood (restarted M j p) z.
Proof.
  intros HM Hp Hz. rewrite restarted_likelihood. unfold inner. rewrite Hp. apply sum_ext. intros s Hs.
  now rewrite future_entry.
Qed.

Lemma restarted_at_first M z : is_general_pomdp M -> likelihood (restarted M 1 (initial M)) z = likelihood M z.
Proof.
  intros HM. pose proof (forward_with_test M (first_seen 0) z (fun _ => 1)) as E. cbv beta in E.
  rewrite (sum_times_r _ 1 (forward _ _)), Rmult_1_r in E. rewrite restarted_likelihood, likelihood_forward by exact HM.
  etransitivity; [| symmetry; exact E]. apply sum_ext. intros s _. symmetry. apply Rmult_assoc.
Qed.

Section WindowError.
  Context {M N} (Hpair : is_pair M N).
  Variables (L : Z) (pi_data : policy) (c : history -> vector Z).

  Notation A := (IZR (actions M)).

  Lemma discrimination_restarted p q j h : (j <= h)%Z -> indices p = below (states M) -> indices q = below (states N) ->
    powerRZ A (h - j + 1) * discrimination M p N q j h
    = A * discrimination_at (restarted M j p) (restarted N j q) (h - j + 1).
  Proof.
    intros Hj Hp Hq. pose proof Hpair as [HM _ HN _ _]. assert (1 <= A) by apply IZR_le, (pomdp_sizes M HM).
    replace (discrimination_at _ _ _)
      with (sum (histories M (h - j + 1)) (fun z => triangular (inner p (future M j z)) (inner q (future N j z)))).
    - unfold discrimination. rewrite powerRZ_add by lra. simpl (powerRZ A 1). field. apply powerRZ_NOR. lra.
    - apply sum_ext. intros z [Hz _]%in_histories; [| lia]. now rewrite !inner_future by auto using (pair_fits Hpair).
  Qed.

  Lemma early_window_error h : (1 <= h <= L)%Z ->
    powerRZ A h * window_error M L pi_data N c h = A * discrimination_at M N h.
  Proof.
    intros Hh. pose proof Hpair as [HM _ HN _ _]. unfold window_error. rewrite If_true by lia.
    pose proof (discrimination_restarted (initial M) (initial N) 1 h (proj1 Hh) eq_refl eq_refl) as E.
    rewrite Z.sub_add in E. rewrite E. f_equal. apply sum_ext. intros z _. now rewrite !restarted_at_first.
  Qed.

  Lemma late_window_error j : is_policy M pi_data -> (1 <= j <= horizon M)%Z -> (1 <= L)%Z ->
    powerRZ A L * window_error M L pi_data N c (j + L) = mean_at M (data pi_data j L) j (fun tau a =>
      A * discrimination_at (restarted M (j + 1) (moved M (belief M) tau a)) (restarted N (j + 1) (moved N c tau a)) L).
  Proof.
    intros Hdata Hj HL. unfold window_error. rewrite If_false, Z.add_simpl_r, <- mean_at_times by lia.
    apply mean_at_equal; [apply pomdp_is_consistent, Hpair | now apply then_uniform_is_policy | exact Hj |].
    intros tau a (_ & Hsteps & _) _.
    pose proof (discrimination_restarted (moved M (belief M) tau a) (moved N c tau a) (j + 1) (j + L)) as E.
    replace (j + L - (j + 1) + 1)%Z with L in E by lia. rewrite <- E by (easy || lia). unfold moved.
    now rewrite Hsteps.
  Qed.
End WindowError.
