(** L steps back: the mean of a function of the window is at most the mean norm of the feature before the window,
    times a root that the data control. This holds for the features of any filter. *)

From Pomcheck Require Export Ridge Discrimination.
From Pomcheck Require Import Sums.

(** At step [h], [g] is a function of the last [L] observations and actions, and is at most [B] in size. *)
Record is_window_test (M : model) (L h : Z) (B : R) (g : history -> Z -> R) : Prop := {
  test_bound_nonneg : 0 <= B;
  test_is_bounded tau a : fits M tau -> steps tau = h -> is_action M a -> - B <= g tau a <= B;
  test_reads_window tau rho a : fits M tau -> fits M rho -> steps tau = h -> steps rho = h ->
    window_of L tau = window_of L rho -> is_action M a -> g tau a = g rho a }.

(** The distance between the laws of the next state under two filters. *)
Definition drift (P : model) (c b : history -> vector Z) (tau : history) (a : Z) : R :=
  norm1 (vector_subtract (moved P c tau a) (moved P b tau a)).

(** The mean of min(B, ‖φ‖√x) at step [h]. Before step 1 the feature is a unit vector. *)
Definition capped_norm (P : model) (pi : policy) (k : Z) (lambda B : R) (norm : history -> Z -> R) (h : Z) (x : R) :=
  If (h < 1)%Z then Rmin B (sqrt (x / (IZR k + lambda)))
  else mean_at P pi h (fun tau a => Rmin B (sqrt (norm tau a * x))).

Lemma le_root x y : x ^ 2 <= y -> x <= sqrt y.
Proof.
  intros H. eapply Rle_trans; [apply Rle_abs |]. rewrite <- sqrt_Rsqr_abs. apply sqrt_le_1_alt. unfold Rsqr. lra.
Qed.

Lemma mean_square_of_near_law {I} (p q : vector I) G B : is_law p -> is_law q -> indices p = indices q ->
  (forall i, In i (indices p) -> - B <= G i <= B) ->
  expectation q G ^ 2 <= expectation p (fun i => G i * G i) + B ^ 2 / 2 * norm1 (vector_subtract p q).
Proof.
  intros Hp Hq E HG. pose proof (jensen_square q G Hq).
  pose proof (expectations_differ_by_spread p q (fun i => G i * G i) 0 (B ^ 2) Hp Hq E) as Hnear.
  lapply Hnear; [| intros i Hi%HG; nra]. rewrite Rabs_minus_sym. intros Hle%(Rle_trans _ _ _ (Rle_abs _)). lra.
Qed.

Lemma drift_le P c b tau a : is_general_pomdp P -> (steps tau < horizon P)%Z -> is_action P a ->
  indices (c tau) = below (states P) -> drift P c b tau a <= norm1 (vector_subtract (c tau) (b tau)).
Proof.
  intros HP Hsteps Ha Hc. pose proof (steps_positive tau). apply kernel_brings_closer; [| exact Hc].
  now apply transition_is_kernel.
Qed.

Section AnyFilter.
  Context {spanner M pi_data k lambda} (Hiteration : is_iteration spanner M pi_data k lambda).
  Context {P} (Hpair : is_pair M P).
  Context {L h B g} (Htest : is_window_test M L h B g).
  Variable pi : policy.
  Hypotheses (Hpi : is_policy P pi) (Hh : (1 <= h <= horizon M)%Z).

  Let HP := learned_pomdp M P Hpair.
  Let Hhorizon := pair_horizon Hpair.
  Let Hback := pair_swapped M P Hpair.

  (** If the window holds the whole history, the feature is the unit vector. *)
  Lemma step_back_to_the_start x :
    IZR k * over_all_actions P h (fun tau a => g tau a ^ 2) + lambda * B ^ 2 <= x ->
    mean_at P pi h g <= Rmin B (sqrt (x / (IZR k + lambda))).
  Proof.
    intros Hx. destruct Hiteration as [_ _ _ Hk Hlambda]. pose proof (pomdp_is_consistent P HP) as Hconsistent.
    assert (Hrange : - B <= mean_at P pi h g <= B).
    { apply mean_at_within; [assumption | assumption | lia |]. intros tau a (Hfits & Hsteps & _) Ha.
      apply Htest; auto using (pair_fits Hback), (pair_action Hback). }
    assert (Hsquare : mean_at P pi h g ^ 2 <= over_all_actions P h (fun tau a => g tau a ^ 2)).
    { eapply Rle_trans; [apply mean_at_square | apply mean_at_le_all_actions]; auto using pow2_ge_0; lia. }
    apply Rmin_glb; [apply Hrange | apply le_root]. apply (Rmult_le_reg_r (IZR k + lambda)); [lra |].
    replace (x / _ * _) with x by (field; lra). assert (mean_at P pi h g ^ 2 <= B ^ 2) by nra. nra.
  Qed.

  Variable j : Z.
  Hypotheses (HL : (1 <= L)%Z) (Hj : (1 <= j)%Z) (Hsum : h = (j + L)%Z).

  (** The mean of [g] from each state at step [j + 1], if the policy goes on as it does after [tau] and [a]. *)
  Let onward_mean tau a s :=
    mean_at (restarted P (j + 1) (surely_in P s)) (continued pi tau a) L (fun z => g (join tau a z)).

  Let restarts p : is_state_law P p -> is_consistent (restarted P (j + 1) p).
  Proof. apply restarted_is_consistent; [exact HP | apply Hpair | lia]. Qed.

  Lemma joined_history tau a p z : fits M tau -> steps tau = j -> is_action M a -> fits (restarted P (j + 1) p) z ->
    steps z = L -> fits M (join tau a z) /\ steps (join tau a z) = h /\ window_of L (join tau a z) = z.
  Proof.
    intros Hfits Hsteps Ha Hz Hlength. unfold window_of. rewrite fits_join, suffix_join_later, suffix_whole;
      rewrite ?steps_join; try lia. apply (pair_fits Hback z) in Hz. intuition lia.
  Qed.

  Lemma onward_mean_is_bounded tau a s : fits M tau -> steps tau = j -> is_action M a -> In s (below (states P)) ->
    - B <= onward_mean tau a s <= B.
  Proof.
    intros Hfits Hsteps Ha Hs%surely_in_is_law.
    apply mean_at_within; [now apply restarts | now apply continued_is_policy | cbn; lia |].
    intros z c (Hz & Hlength & _) Hc. destruct (joined_history tau a _ z Hfits Hsteps Ha Hz Hlength) as (? & ? & _).
    apply Htest; auto using (pair_action Hback).
  Qed.

  (** [g] reads nothing before the window, so any other history may stand in the place of [tau]. *)
  Lemma onward_mean_square tau a other c p : fits M tau -> steps tau = j -> is_action M a ->
    fits M other -> steps other = j -> is_action M c -> is_state_law P p ->
    expectation p (fun s => onward_mean tau a s * onward_mean tau a s)
    <= over_all_actions (restarted P (j + 1) p) L (fun z u => g (join other c z) u ^ 2).
  Proof.
    intros Hfits Hsteps Ha Hother Hother_steps Hc Hp. pose proof Hp as [Hindices Hlaw].
    assert (Hcontinued : forall q, is_policy (restarted P (j + 1) q) (continued pi tau a))
      by (intros; now apply continued_is_policy).
    apply Rle_trans with (mean_at (restarted P (j + 1) p) (continued pi tau a) L (fun z u => g (join tau a z) u ^ 2)).
    - rewrite mean_by_first_state by exact Hindices. apply expectation_le; [exact Hlaw |]. rewrite Hindices.
      intros s Hs%surely_in_is_law _. apply Rle_trans with (onward_mean tau a s ^ 2); [lra |].
      apply mean_at_square; auto. cbn. lia.
    - eapply Rle_trans; [apply mean_at_le_all_actions; auto using pow2_ge_0; cbn; lia | right].
      apply over_all_actions_ext; [exact HL |]. intros z u Hz Hlength Hu. f_equal.
      destruct (joined_history tau a _ z Hfits Hsteps Ha Hz Hlength) as (? & ? & ?).
      destruct (joined_history other c _ z Hother Hother_steps Hc Hz Hlength) as (? & ? & ?).
      apply Htest; auto using (pair_action Hback). congruence.
  Qed.

  (** The features are those of the filter [b]. On the data, [P] believes [c]. *)
  Variables (b c : history -> vector Z) (nu : Z).
  Hypothesis Hb : forall tau, can_occur P j tau -> is_state_law P (b tau).
  Hypothesis Hon_data : forall tau, can_occur M j tau -> is_state_law P (b tau) /\ is_state_law P (c tau).

  Notation data_mean := (mean_at M (data pi_data j nu) j).
  Notation norm := (feature_norm spanner M pi_data k lambda P b nu).

  Theorem step_back x :
    IZR k * (data_mean (fun tau a => over_all_actions (restarted P (j + 1) (moved P c tau a)) L
                                       (fun z u => g (join tau a z) u ^ 2))
             + B ^ 2 / 2 * data_mean (drift P c b))
      + lambda * B ^ 2 * IZR (rank_at spanner P j) <= x ->
    mean_at P pi h g
    <= mean_at P pi j (fun tau a => Rmin B (sqrt (norm tau a * x))) + B * mean_at P pi j (drift P (belief P) b).
  Proof.
    intros Hx. pose proof Hiteration as [_ HM Hdata Hk _]. pose proof (pair_interface M P Hpair) as Hinterface.
    rewrite Hsum, mean_at_join, <- mean_at_times, <- mean_at_plus by (try apply Hpair; assumption || lia).
    apply mean_at_le; [now apply pomdp_is_consistent | exact Hpi | lia |]. intros tau a Htau Ha.
    pose proof Htau as (Hfits%(pair_fits Hback) & Hsteps & _). pose proof (pair_action Hback a Ha) as Ha'.
    rewrite mean_by_first_state by reflexivity. fold (onward_mean tau a). set (G := onward_mean tau a).
    assert (HG : forall s, In s (below (states P)) -> - B <= G s <= B) by (intros; now apply onward_mean_is_bounded).
    (** Exchange the belief for the filter. *)
    pose proof (expectations_differ (moved P (belief P) tau a) (moved P b tau a) G B eq_refl
      (fun s Hs => Rabs_le _ _ (HG s Hs))) as Hexchange%(Rle_trans _ _ _ (Rle_abs _)).
    enough (expectation (moved P b tau a) G <= Rmin B (sqrt (norm tau a * x))) by (unfold drift; lra).
    apply Rmin_glb.
    { apply expectation_at_most; [apply moved_is_state_law; auto; lia | intros s Hs _; apply (HG s Hs)]. }
    (** Cauchy and Schwarz, and then the second moment on the data. *)
    apply le_root. eapply Rle_trans; [apply (feature_bound Hiteration P b nu j HP Hinterface); eauto; lia |].
    apply Rmult_le_compat_l; [apply (feature_norm_nonneg Hiteration P b nu j); auto; lia |].
    eapply Rle_trans; [| exact Hx]. apply Rplus_le_compat_r, Rmult_le_compat_l; [lra |].
    rewrite <- mean_at_times, <- mean_at_plus.
    apply mean_at_le; [now apply pomdp_is_consistent | now apply data_is_policy | lia |]. intros other u Hother Hu.
    destruct (Hon_data other Hother) as [Hb_law Hc_law]. destruct Hother as (Hother & Hother_steps & _).
    apply (moved_is_state_law P HP _ other u) in Hb_law, Hc_law; try lia; try now apply (pair_action Hpair).
    eapply Rle_trans; [apply (mean_square_of_near_law _ _ G B (proj2 Hc_law) (proj2 Hb_law) eq_refl HG) |].
    now apply Rplus_le_compat_r, onward_mean_square.
  Qed.
End AnyFilter.
