(** The filter that starts at a step from a prior, and reads no earlier observation. *)

From Pomcheck Require Export Bayes.

(** The chance of the last observation of [tau] in the state [s]. *)
Definition last_chance (M : model) (tau : history) (s : Z) : R :=
  emits M (steps tau) (last_taken tau) s (last_seen tau).

Lemma last_emission_extend M tau a o : last_emission M (extend tau a o) = emission_after M (steps tau + 1) a.
Proof.
  pose proof (steps_positive tau). unfold last_emission. cbn [steps]. now rewrite If_false, action_at_last by lia.
Qed.

Lemma last_emission_cell M tau s : is_general_pomdp M -> fits M tau -> In s (below (states M)) ->
  cell (last_emission M tau) s (last_observation tau) = last_chance M tau s.
Proof.
  intros HM Hfits Hs. rewrite last_observation_seen. destruct tau; [| now rewrite last_emission_extend].
  unfold last_emission. rewrite If_true by easy. now apply shown_cell.
Qed.

Lemma last_chance_nonneg M tau s : is_general_pomdp M -> is_history M tau -> In s (below (states M)) ->
  0 <= last_chance M tau s.
Proof.
  intros HM [Hfits Hsteps] Hs. pose proof (steps_positive tau). apply emits_nonneg; auto using fits_last_seen.
  destruct tau; [now apply action_0 | apply Hfits].
Qed.

Lemma shorter_history M tau a o : is_history M (extend tau a o) ->
  is_history M tau /\ (1 <= steps tau < horizon M)%Z /\ is_action M a.
Proof. pose proof (steps_positive tau). unfold is_history. cbn [fits steps]. intuition lia. Qed.

Lemma induction_from_step j (P : history -> Prop) : (1 <= j)%Z ->
  (forall tau, steps tau = j -> P tau) -> (forall tau a o, (j <= steps tau)%Z -> P tau -> P (extend tau a o)) ->
  forall tau, (j <= steps tau)%Z -> P tau.
Proof.
  intros Hj Hstart Hstep tau. induction tau as [o | tau IH a o]; cbn [steps]; intros H; [apply Hstart; cbn; lia |].
  destruct (Z_le_gt_dec j (steps tau)); [auto | apply Hstart; cbn [steps]; lia].
Qed.

(** [x] gives a chance to each state that is possible after a history of [j] steps. *)
Definition covers (M : model) (j : Z) (x : vector Z) : Prop :=
  forall tau s, fits M tau -> steps tau = j -> In s (below (states M)) -> forward M tau s <> 0 -> 0 < entry x s.

Lemma initial_covers M : is_general_pomdp M -> covers M 1 (initial M).
Proof.
  intros HM [o | tau a o] s _ Hsteps Hs Hforward; [| pose proof (steps_positive tau); cbn [steps] in Hsteps; lia].
  destruct (law_nonneg _ s (initial_is_law M HM) Hs) as [| E]; [easy |].
  cbn in E, Hforward. rewrite <- E in Hforward. lra.
Qed.

Lemma moved_covers M x tau a o s : is_general_pomdp M -> is_history M (extend tau a o) -> In s (below (states M)) ->
  every (below (states M)) (fun r => 0 <= entry x r) ->
  every (below (states M)) (fun r => forward M tau r <> 0 -> 0 < entry x r) ->
  forward M (extend tau a o) s <> 0 -> 0 < entry (row_times x (transition M (steps tau) a)) s.
Proof.
  intros HM (_ & Hsteps & Ha)%shorter_history Hs Hx Hcover Hforward.
  assert (Hterms : forall r, In r (below (states M)) -> 0 <= entry x r * moves M (steps tau) a r s).
  { intros r Hr. apply Rmult_le_pos; [now apply Hx | now apply moves_nonneg]. }
  destruct (sum_nonneg _ _ Hterms) as [| E]; [easy |]. destruct Hforward. cbn [forward]. rewrite sum_zero; [lra |].
  intros r Hr. destruct (Req_dec (forward M tau r) 0) as [-> | Hpositive%(Hcover r Hr)]; [lra |].
  destruct (Rmult_integral _ _ (terms_vanish _ _ Hterms (eq_sym E) r Hr)) as [| ->]; lra.
Qed.

Section Filter.
  Variables (M : model) (b : vector Z) (j : Z).
  Hypothesis Hj : (1 <= j)%Z.

  (** What the filter believes before it reads the last observation, and that times the chance of the observation. *)
  Definition filter_before (tau : history) : vector Z :=
    If steps tau = j then b
    else row_times (filter_from M b j (prefix tau (steps tau - 1)))
           (transition M (steps tau - 1) (action_at tau (steps tau - 1))).
  Definition filter_joint (tau : history) : vector Z :=
    hadamard (filter_before tau) (column (last_emission M tau) (last_observation tau)).

  Lemma filter_from_equation tau : (j <= steps tau)%Z -> filter_from M b j tau = normalize (filter_joint tau).
  Proof.
    intros H. unfold filter_from at 1. rewrite (recursive_unfold _ (fun tau => j <= steps tau)%Z steps); [| | exact H].
    - unfold filter_from_step at 1, filter_joint, filter_before. now case_If.
    - intros rho f g Hrho E. unfold filter_from_step. case_If; [easy |]. now rewrite E by (rewrite steps_prefix; lia).
  Qed.

  Lemma filter_before_start tau : steps tau = j -> filter_before tau = b.
  Proof. apply If_true. Qed.

  Lemma filter_before_extend tau a o : (j <= steps tau)%Z ->
    filter_before (extend tau a o) = row_times (filter_from M b j tau) (transition M (steps tau) a).
  Proof.
    intros H. unfold filter_before. cbn [steps].
    now rewrite If_false, Z.add_simpl_r, prefix_extend, prefix_whole, action_at_last by lia.
  Qed.

  Hypothesis Hindices : indices b = below (states M).

  Lemma filter_before_indices tau : indices (filter_before tau) = below (states M).
  Proof. unfold filter_before. now case_If. Qed.

  Lemma filter_from_indices tau : (j <= steps tau)%Z -> indices (filter_from M b j tau) = below (states M).
  Proof. intros H. rewrite filter_from_equation by exact H. apply filter_before_indices. Qed.

  Hypotheses (HM : is_general_pomdp M) (Hb : is_law b).

  Lemma filter_joint_entry tau s : fits M tau -> In s (below (states M)) ->
    entry (filter_joint tau) s = entry (filter_before tau) s * last_chance M tau s.
  Proof. intros Hfits Hs. now rewrite <- last_emission_cell. Qed.

  Lemma filter_joint_nonneg tau : (j <= steps tau)%Z -> is_history M tau ->
    every (indices (filter_joint tau)) (fun s => 0 <= entry (filter_joint tau) s).
  Proof.
    assert (H : forall tau, is_history M tau -> is_sublaw (filter_before tau) ->
      every (indices (filter_joint tau)) (fun s => 0 <= entry (filter_joint tau) s)).
    { intros rho Hrho [Hbefore _] s Hs. specialize (Hbefore s Hs). change (In s (indices (filter_before rho))) in Hs.
      rewrite filter_before_indices in Hs. rewrite filter_joint_entry by (apply Hrho || exact Hs).
      apply Rmult_le_pos; auto using last_chance_nonneg. }
    revert tau. refine (induction_from_step j _ Hj _ _).
    - intros tau Hsteps Htau. apply (H _ Htau). rewrite filter_before_start; auto using law_is_sublaw.
    - intros tau a o Hsteps IH Hlonger. apply (H _ Hlonger). apply shorter_history in Hlonger as (Htau & Hlast & Ha).
      rewrite filter_before_extend by exact Hsteps.
      apply sublaw_times_kernel; [| now apply transition_is_kernel | now apply filter_from_indices].
      rewrite filter_from_equation by exact Hsteps. now apply normalize_is_sublaw, IH.
  Qed.

  Lemma filter_from_is_sublaw tau : (j <= steps tau)%Z -> is_history M tau -> is_sublaw (filter_from M b j tau).
  Proof.
    intros H Htau. rewrite filter_from_equation by exact H. now apply normalize_is_sublaw, filter_joint_nonneg.
  Qed.

  (** Where pomcheck can evaluate the filter, it is a law. *)
  Lemma existing_filter_is_law tau : (j <= steps tau)%Z -> is_history M tau -> filter_from_exists M b j tau ->
    is_law (filter_from M b j tau).
  Proof.
    intros H Htau [[| depth] Hexists]; [easy |]. destruct Hexists as [Hstart Hlater].
    rewrite filter_from_equation by exact H. apply normalize_is_law; [now apply filter_joint_nonneg |].
    unfold filter_joint, filter_before. case_If as Hcase; [apply (Hstart Hcase) | apply (Hlater Hcase)].
  Qed.

  (** * From a prior that covers its step, the filter never rules out what is possible *)

  Hypothesis Hcovers : covers M j b.

  Lemma filter_joint_covers tau : (j <= steps tau)%Z -> is_history M tau ->
    every (below (states M)) (fun s => forward M tau s <> 0 -> 0 < entry (filter_joint tau) s).
  Proof.
    assert (H : forall tau s, is_history M tau -> In s (below (states M)) -> forward M tau s <> 0 ->
      0 < entry (filter_before tau) s -> 0 < entry (filter_joint tau) s).
    { intros rho s Hrho Hs Hforward Hbefore. rewrite filter_joint_entry by (apply Hrho || exact Hs).
      apply Rmult_lt_0_compat; [exact Hbefore |]. destruct (last_chance_nonneg M rho s HM Hrho Hs) as [| E]; [easy |].
      destruct Hforward. destruct rho; apply Rmult_eq_0_compat_l; now symmetry. }
    revert tau. refine (induction_from_step j _ Hj _ _).
    - intros tau Hsteps Htau s Hs Hforward. apply H; auto. rewrite filter_before_start by exact Hsteps.
      apply (Hcovers tau); auto. apply Htau.
    - intros tau a o Hsteps IH Hlonger s Hs Hforward. apply H; auto. rewrite filter_before_extend by exact Hsteps.
      pose proof (proj1 (shorter_history _ _ _ _ Hlonger)) as Htau. apply (moved_covers M _ tau a o); auto.
      + rewrite <- (filter_from_indices tau Hsteps). now apply filter_from_is_sublaw.
      + intros r Hr Hpositive%(IH Htau r Hr). rewrite filter_from_equation, normalize_entry by exact Hsteps.
        apply Rdiv_lt_0_compat; [exact Hpositive |]. apply (Rlt_le_trans _ _ _ Hpositive).
        apply term_le_sum; [now apply filter_joint_nonneg | now rewrite <- (filter_before_indices tau) in Hr].
  Qed.

  Lemma filter_joint_total tau : (j <= steps tau)%Z -> is_history M tau -> 0 < likelihood M tau ->
    total (filter_joint tau) <> 0.
  Proof.
    intros H Htau Hpossible E. rewrite likelihood_forward, sum_zero in Hpossible; [lra | | exact HM].
    intros s Hs. apply NNPP. intros Hpositive%(filter_joint_covers tau H Htau s Hs).
    rewrite <- (filter_before_indices tau) in Hs.
    rewrite (terms_vanish _ _ (filter_joint_nonneg tau H Htau) E s Hs) in Hpositive. lra.
  Qed.

  Lemma filter_from_is_law tau : (j <= steps tau)%Z -> is_history M tau -> 0 < likelihood M tau ->
    is_law (filter_from M b j tau).
  Proof.
    intros H Htau Hpossible. rewrite filter_from_equation by exact H.
    apply normalize_is_law; [now apply filter_joint_nonneg | now apply filter_joint_total].
  Qed.

  Lemma last_emission_of_history tau : is_history M tau -> last_emission_exists M tau.
  Proof.
    intros [Hfits Hsteps]. pose proof (steps_positive tau). pose proof (pomdp_has_states M HM) as Hstates.
    pose proof (pomdp_sizes M HM). split; intros Hcase.
    - split; [intros _; split; [exact Hstates | apply (inhabited_by _ 0%Z); ranges] |].
      rewrite first_shown_by_silence by exact HM. intros Hshown. split; [exact Hstates |]. split; [| apply HM].
      split; [red; lia |]. destruct (is_silent M); tauto.
    - split; [red; lia |]. split; [exact Hstates |]. split; [split; [red |]; lia | apply fits_action_at; auto; lia].
  Qed.

  Lemma possible_filter_exists tau : (j <= steps tau)%Z -> is_history M tau -> 0 < likelihood M tau ->
    filter_from_exists M b j tau.
  Proof.
    assert (H : forall tau, (j <= steps tau)%Z -> is_history M tau -> 0 < likelihood M tau ->
      last_emission_exists M tau /\ last_observation_exists tau
      /\ bayes_exists (filter_before tau) (last_emission M tau) (last_observation tau)).
    { intros rho Hsteps Hrho Hpossible. split; [now apply last_emission_of_history |]. split; [do 3 red; lia |].
      assert (rows (last_emission M rho) = below (states M) /\ columns (last_emission M rho) = below (observations M))
        as [Hrows Hcolumns] by (unfold last_emission; case_If; auto using shown_rows, shown_columns).
      split; [| split; [| now apply filter_joint_total]].
      - intros s Hs. rewrite Hcolumns, in_observations. split; [exact Hs | apply fits_observation_at, Hrho].
      - unfold hadamard_exists, same_indices. cbn [indices column vector_subtract].
        rewrite Hrows, filter_before_indices. now split. }
    revert tau. refine (induction_from_step j _ Hj _ _).
    - intros tau Hsteps Htau Hpossible. exists 1%nat. split; [intros _ | easy].
      rewrite <- (filter_before_start tau Hsteps). apply H; auto. lia.
    - intros tau a o Hsteps IH Hlonger Hpossible. destruct (shorter_history _ _ _ _ Hlonger) as (Htau & Hlast & Ha).
      pose proof (likelihood_falls M (pomdp_is_consistent M HM) tau a o (proj1 Hlonger) (proj2 Hlast)).
      destruct IH as [depth IH]; [exact Htau | lra |]. exists (S depth). split; cbn [steps]; [lia | intros _].
      specialize (H (extend tau a o) ltac:(cbn [steps]; lia) Hlonger Hpossible).
      rewrite filter_before_extend in H by exact Hsteps.
      rewrite Z.add_simpl_r, prefix_extend, prefix_whole, action_at_last by lia.
      split; [red; cbn [steps]; lia |]. split; [exact IH |]. split; [red; cbn [steps]; lia |].
      split; [split; auto using pomdp_has_states |]. split; [now apply filter_from_indices | exact H].
  Qed.
End Filter.
