(** OMLE, Lemma 31: the error of a product of operators. The true operators are exchanged for the estimates one at a
    time, and Lemma 32 bounds what the later estimates make of each error. *)

From Pomcheck Require Import FutureOperators Sums.

Lemma before_unfold M m tau : before M m tau = before_step M m (before M m) tau.
Proof.
  apply (recursive_unfold (before_step M m) (fun _ => True) steps); [| easy]. intros rho f g _ H. unfold before_step.
  case_If; [easy |]. pose proof (steps_positive rho). rewrite H; [easy .. | rewrite steps_prefix; lia].
Qed.

Lemma before_first M m o : before M m (first_seen o) = row_times (initial M) (emission_matrix M 1 m).
Proof. rewrite before_unfold. now apply If_true. Qed.

Lemma before_extend M m tau a o : before M m (extend tau a o) = after M m tau a.
Proof.
  rewrite before_unfold. unfold before_step. cbn [steps]. pose proof (steps_positive tau).
  now rewrite If_false, Z.add_simpl_r, observation_at_extend, action_at_last, prefix_extend, prefix_whole by lia.
Qed.

Section Exchange.
  Variables (M N : model) (m h : Z) (pi : policy) (factor : R).
  Hypotheses (HN : is_general_pomdp N) (Hinterface : have_one_interface M N) (Hpi : is_policy M pi).
  Hypothesis Hspread : forall k x, (1 <= k <= h + 1)%Z -> indices x = histories N m ->
    spread N m k h x <= factor * norm1 x.

  Let weighted (j : Z) (f : history -> Z -> R) : R :=
    sum (histories M j) (fun tau => sum (below (actions M)) (fun a => weight_with pi tau a * f tau a)).

  (** What the estimates of the steps up to [h] make of the error after step [j], and of the error before it. *)
  Let error_after (j : Z) : R :=
    weighted j (fun tau a => spread N m (j + 1) h (vector_subtract (after N m tau a) (after M m tau a))).
  Let error_before (j : Z) : R :=
    weighted j (fun tau a =>
      spread N m (j + 1) h (apply N m j (last_seen tau) a (vector_subtract (before N m tau) (before M m tau)))).

  Let exchange j : (1 <= j <= h)%Z -> error_after j <= error_before j + factor * step_error M N m pi j.
  Proof.
    intros Hj. unfold error_before, weighted, step_error. rewrite <- sum_times_l, <- sum_plus. apply sum_le.
    intros tau [Hfits Hsteps]%in_histories; [| lia]. rewrite <- sum_times_l, <- sum_plus. apply sum_le.
    intros a Ha%in_actions. rewrite (Rmult_comm factor), Rmult_assoc, <- Rmult_plus_distr_l.
    apply Rmult_le_compat_l;
      [apply Rmult_le_pos; [now apply (weight_nonneg M) | now apply (chance_to_take_nonneg M)] |].
    rewrite apply_subtract, Rmult_comm. unfold after at 1. rewrite Hsteps, last_observation_seen.
    eapply Rle_trans; [| apply Rplus_le_compat_l, (Hspread (j + 1)); [lia | easy]].
    apply spread_triangle; [easy | lia | easy].
  Qed.

  Let policy_le_spread k (seeing : Z -> history) x : (k <= h)%Z ->
    sum (below (observations M)) (fun o => sum (below (actions M)) (fun a =>
      chance_to_take pi (seeing o) a * spread N m (k + 1) h (apply N m k o a x))) <= spread N m k h x.
  Proof.
    intros Hk. destruct Hinterface as (EA & EO & _). rewrite (spread_unfold N m HN k), If_false, <- EA, <- EO by lia.
    apply sum_le. intros o _. rewrite <- (act_indices M pi Hpi (seeing o)).
    apply (expectation_at_most (act pi (seeing o))); [now apply (act_is_law M) |]. intros a Ha _.
    now apply (le_maximum _ (fun a => spread N m (k + 1) h (apply N m k o a x))).
  Qed.

  Let first_error : (1 <= h)%Z -> error_before 1 <= factor * start_error M N m.
  Proof.
    intros Hh. eapply Rle_trans; [| apply (Hspread 1); [lia | easy]].
    eapply Rle_trans; [| now apply (policy_le_spread 1 first_seen)]. unfold error_before, weighted.
    rewrite sum_histories_first. apply sum_le. intros o _. apply sum_le. intros a _. unfold weight_with.
    cbn [weight last_seen]. rewrite !before_first, Rmult_1_l. apply Rle_refl.
  Qed.

  Let next_error j : (1 <= j < h)%Z -> error_before (j + 1) <= error_after j.
  Proof.
    intros Hj. unfold error_before, weighted. rewrite sum_histories_next by lia. apply sum_le.
    intros tau [Hfits _]%in_histories; [| lia]. apply sum_le. intros a Ha%in_actions.
    eapply Rle_trans; [| apply Rmult_le_compat_l, (policy_le_spread (j + 1) (extend tau a)); [| lia]].
    - rewrite <- sum_times_l. apply sum_le. intros o _. rewrite <- sum_times_l. apply sum_le. intros c _.
      rewrite !before_extend. unfold weight_with. cbn [weight last_seen]. lra.
    - apply Rmult_le_pos; [now apply (weight_nonneg M) | now apply (chance_to_take_nonneg M)].
  Qed.

  Theorem errors_of_steps_add_up : (1 <= h)%Z ->
    weighted h (fun tau a => norm1 (vector_subtract (after N m tau a) (after M m tau a)))
    <= factor * (sum (between 1 h) (step_error M N m pi) + start_error M N m).
  Proof.
    intros Hh. assert (H : forall j, (1 <= j)%Z -> (j <= h)%Z ->
      error_after j <= factor * (sum (between 1 j) (step_error M N m pi) + start_error M N m)).
    { refine (induction_up _ 1 _ _).
      - intros _. change (between 1 1) with [1%Z]. rewrite sum_cons, sum_nil.
        pose proof (exchange 1 ltac:(lia)). pose proof (first_error Hh). lra.
      - intros j Hj IH Hless. rewrite sum_last, Z.add_simpl_r by lia. specialize (IH ltac:(lia)).
        pose proof (exchange (j + 1) ltac:(lia)). pose proof (next_error j ltac:(lia)). lra. }
    eapply Rle_trans; [| apply H; lia]. apply sum_le. intros tau _. apply sum_le. intros a _.
    rewrite spread_unfold, If_true by (easy || lia). apply Rle_refl.
  Qed.
End Exchange.

Theorem omle_lemma_31_proved : omle_lemma_31_statement.
Proof.
  intros M N m h pi ((HM & (Hshown & _ & _ & Hignores) & _) & _ & (HN & ES & (Hinterface & _) & Hemits) & Hm & Hh
    & (_ & Halpha) & Hpi) _.
  apply errors_of_steps_add_up; try assumption; [| ranges]. intros k x Hk Ex.
  destruct Hinterface as (EA & _ & EH & Esilent). eapply Rle_trans.
  - apply (spread_le N m) with (alpha := Rmin (revealing_sigma M m) (revealing_sigma N m));
      auto using pomdp_has_states, Rmin_r; [ranges | congruence | ranges].
  - rewrite ES, <- EA. apply Rle_refl.
Qed.
