(** OMLE's m-step operators B_k(o, a). Each pulls a vector back to the states, moves it one step, and emits it again. *)

From Pomcheck Require Export Emissions SingularValues.
From Pomcheck Require Import Restart Separation Sums.

Lemma apply_subtract M m k o a x y :
  apply M m k o a (vector_subtract x y) = vector_subtract (apply M m k o a x) (apply M m k o a y).
Proof.
  unfold apply. rewrite row_times_subtract, <- !(row_times_subtract _ _ (emission_matrix _ _ _)).
  rewrite <- (row_times_subtract _ _ (transition _ _ _)). f_equal. apply row_times_ext. intros s _.
  cbn [entry hadamard vector_subtract]. ring.
Qed.

Section Operators.
  Variables (M : model) (m : Z).
  Hypotheses (HM : is_general_pomdp M) (Hm : (1 <= m)%Z).
  Notation all_states := (below (states M)).
  Notation futures k := (emission_matrix M k m).

  Lemma future_operator_applies k o a x : is_observation M o ->
    times_column (future_operator M m k o a) x = apply M m k o a x.
  Proof.
    intros Ho. unfold future_operator, apply.
    rewrite <- !times_column_assoc, (row_times_assoc _ (transition M k a)) by easy.
    rewrite <- row_times_transpose, transpose_involutive. apply row_times_ext. intros s Hs.
    cbn [entry times_column diag hadamard column columns cell indices]. rewrite shown_rows.
    rewrite (sum_single _ _ s (below_distinct _) Hs) by (intros; rewrite If_false by auto; ring).
    rewrite If_true, shown_cell by easy. f_equal. apply sum_ext. intros u Hu. rewrite Rmult_comm. f_equal.
    symmetry. now apply (same_matrix_cell s u (pinv_transpose (futures k))).
  Qed.

  Lemma spread_unfold k h x : spread M m k h x = If (k > h)%Z then norm1 x else
    sum (below (observations M)) (fun o => maximum (below (actions M)) (fun a =>
      spread M m (k + 1) h (apply M m k o a x))).
  Proof.
    unfold spread. rewrite (recursive_unfold _ (fun _ => True) (fun '(k, _) => h + 1 - k)%Z); [| | easy].
    - unfold spread_step at 1. case_If; [easy |]. apply sum_ext. intros o Ho%in_observations. apply maximum_ext.
      intros a _. now rewrite future_operator_applies.
    - intros [l y] f g _ H. unfold spread_step. case_If; [easy |]. apply sum_ext. intros o _. apply maximum_ext.
      intros a _. apply H; [easy | lia].
  Qed.

  Lemma spread_triangle h : forall k, (k <= h + 1)%Z -> forall x y z, indices x = indices y ->
    spread M m k h (vector_subtract x z) <= spread M m k h (vector_subtract x y) + spread M m k h (vector_subtract y z).
  Proof.
    refine (induction_down _ _ _ _).
    { intros x y z E. rewrite !spread_unfold, !If_true by lia. now apply norm1_triangle. }
    intros k Hk IH x y z _. rewrite !(spread_unfold k), !If_false, <- sum_plus by lia. apply sum_le. intros o _.
    apply maximum_le; [apply (inhabited_by _ 0%Z); now apply in_actions, action_0 |]. intros a Ha.
    eapply Rle_trans; [| apply Rplus_le_compat; apply le_maximum, Ha]. cbv beta. rewrite !apply_subtract. now apply IH.
  Qed.

  Hypotheses (Hshown : is_silent M = false) (Hignores : emissions_ignore_actions M).
  Let sequences := powerRZ (IZR (actions M)) (m - 1).

  Let sequences_positive : 0 < sequences.
  Proof. apply powerRZ_lt, IZR_lt. pose proof (pomdp_sizes M HM). lia. Qed.

  (** A row holds one law for each sequence of actions. *)
  Lemma futures_row_norm k s : (1 <= k <= horizon M - m + 1)%Z -> In s all_states ->
    norm1 (row (futures k) s) = sequences.
  Proof.
    intros Hk Hs. pose (N := restarted M k (surely_in M s)). assert (HA : (1 <= actions N)%Z) by apply HM.
    assert (HN : is_consistent N) by (apply restarted_is_consistent; auto using surely_in_is_law; lia).
    assert (Hlaw := run_is_law N HN _ (uniform_is_policy N HA) m ltac:(cbn; lia)).
    rewrite <- (Rmult_1_l sequences), <- (law_total _ Hlaw), <- sum_times_r. apply sum_ext.
    intros u [Hfits Hsteps]%in_histories; [| easy]. cbn [entry run row cell emission_matrix]. unfold chance.
    rewrite uniform_weight, Hsteps, Rmult_assoc, Rinv_l, Rmult_1_r by (easy || now apply Rgt_not_eq).
    rewrite <- (Rabs_pos_eq (likelihood N u)) by (apply HN; [now apply (same_fits M) | cbn; lia]). f_equal.
    unfold N. rewrite restarted_likelihood, future_entry by easy. symmetry.
    apply (sum_unit_l _ (future_chance M k u)); auto using below_distinct.
  Qed.

  Lemma futures_norm k y : (1 <= k <= horizon M - m + 1)%Z ->
    norm1 (row_times y (futures k)) <= sequences * norm1 (Vector all_states (entry y)).
  Proof.
    intros Hk. eapply Rle_trans; [apply sum_le; intros u _; apply abs_sum |]. rewrite sum_swap. unfold norm1.
    rewrite <- sum_times_l. apply sum_le. intros s Hs. erewrite sum_ext by (intros; apply Rabs_mult).
    rewrite sum_times_l, <- (futures_row_norm k s Hk Hs), Rmult_comm. apply Rle_refl.
  Qed.

  Variables (h : Z) (alpha : R).
  Hypotheses (Hh : (h <= horizon M - m)%Z) (Halpha : 0 < alpha <= revealing_sigma M m).

  Lemma futures_stretch k : (1 <= k <= horizon M - m + 1)%Z -> stretches (futures k) alpha.
  Proof.
    intros Hk. apply stretches_less with (singular_value (futures k) (states M)).
    - eapply Rle_trans; [apply Halpha |]. apply (minimum_le _ (fun k => singular_value (futures k) (states M))).
      rewrite first_shown_by_silence, Hshown by easy. ranges.
    - apply least_singular_value_of_rows; [apply HM | easy | apply histories_distinct].
  Qed.

  Let bounded_from (k : Z) : Prop :=
    forall y, spread M m k h (row_times y (futures k)) <= sequences * norm1 (Vector all_states (entry y)).

  (** The observations split the norm of the vector on the states, and no transition adds to it. *)
  Let spread_by_states k x : (1 <= k <= h)%Z -> bounded_from (k + 1) ->
    spread M m k h x <= sequences * norm1 (row_times x (pinv (futures k))).
  Proof.
    intros Hk Hnext. rewrite spread_unfold, If_false by lia. set (y := row_times x _).
    assert (Hlaws := emission_is_kernel M HM k ltac:(lia)).
    pose (size := Vector all_states (fun s => Rabs (entry y s))).
    rewrite <- (total_row_times size _ Hlaws eq_refl : _ = norm1 y). unfold total. rewrite <- sum_times_l.
    apply sum_le. intros o Ho. apply maximum_le; [apply (inhabited_by _ 0%Z); now apply in_actions, action_0 |].
    intros a Ha%in_actions. eapply Rle_trans; [apply Hnext |]. apply Rmult_le_compat_l; [lra |]. fold y.
    eapply Rle_trans; [apply (kernel_contracts (hadamard (column (emission M k) o) y) (transition M k a)) |].
    - apply transition_is_kernel; auto; lia.
    - easy.
    - apply sum_le. intros s Hs. cbn [entry hadamard column size].
      rewrite Rabs_mult, (Rabs_pos_eq (cell _ s o)) by now apply kernel_nonneg. lra.
  Qed.

  Let spread_of_futures : forall k, (k <= h + 1)%Z -> (1 <= k)%Z -> bounded_from k.
  Proof.
    refine (induction_down _ _ _ _); [intros Hk y; rewrite spread_unfold, If_true by lia; apply futures_norm; lia |].
    intros k Hless IH Hk y. eapply Rle_trans; [apply spread_by_states; [| apply IH]; lia |].
    right. f_equal. rewrite row_times_assoc, pinv_right_inverse; [| | easy].
    - apply norm1_ext; [easy |]. intros s Hs. apply sum_unit_r; [apply below_distinct | easy].
    - apply (stretches_full_rank _ alpha); [apply below_distinct | easy | apply futures_stretch; lia].
  Qed.

  Theorem spread_le k x : (1 <= k <= h + 1)%Z -> indices x = histories M m ->
    spread M m k h x <= powerRZ (IZR (actions M)) (m - 1) * sqrt (IZR (states M)) / alpha * norm1 x.
  Proof.
    intros Hk Ex. fold sequences. pose proof (pomdp_sizes M HM) as Hsizes.
    pose proof (futures_stretch k ltac:(lia)) as H. destruct (Z.eq_dec k (h + 1)) as [Elast | Hless].
    - rewrite spread_unfold, If_true by lia. rewrite <- (Rmult_1_l (norm1 x)) at 1.
      apply Rmult_le_compat_r; [apply norm1_nonneg |].
      apply (stretch_le_row (futures k) alpha 0%Z (below_distinct _)) in H; [| cbn [rows emission_matrix]; ranges].
      rewrite futures_row_norm in H by ranges.
      assert (1 <= sqrt (IZR (states M))) by (rewrite <- sqrt_1; now apply sqrt_le_1_alt, IZR_le).
      apply Rmult_le_reg_r with alpha; [easy |]. unfold Rdiv. rewrite Rmult_assoc, Rinv_l; nra.
    - eapply Rle_trans; [apply spread_by_states; [| apply spread_of_futures]; lia |].
      apply (pinv_of_stretching _ _ (entry x)) in H; [| easy].
      change (rows (futures k)) with all_states in H at 2. rewrite count_below in H by lia.
      eapply Rle_trans; [apply Rmult_le_compat_l; [lra | exact H] |]. unfold norm1. rewrite Ex.
      cbn [indices entry columns emission_matrix]. lra.
  Qed.
End Operators.
