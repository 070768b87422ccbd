(** Core tests span all tests, and core histories span all histories. *)

From Pomcheck Require Export Pasts PseudoInverse.
From Pomcheck Require Import Sums.
Import MatrixNotations.

Lemma history_at_in range i : In i (below (count_of range)) -> In (history_at range i) range.
Proof. intros Hi. apply nth_In. unfold count_of in Hi. ranges. Qed.

Lemma sum_history_at range F : sum range F = sum (below (count_of range)) (fun i => F (history_at range i)).
Proof. apply sum_by_place. Qed.

(** The chance of [tau] without its last observation, jointly with core test [u]. *)
Definition joint_state (f : model) (tau : history) (u : Z) : R := likelihood f (with_test tau (test f (steps tau) u)).

(** The predictions of every test, after some pasts. *)
Definition all_predictions (f : model) (h : Z) (some_pasts : list history) : matrix history Z :=
  Matrix (all_tests f h) (below (count_of some_pasts)) (fun u j => prediction f (history_at some_pasts j) u).

Lemma possible_past f h some_pasts j : (0 <= h)%Z -> are_possible_pasts f h some_pasts ->
  In j (below (count_of some_pasts)) ->
  let past := history_at some_pasts j in fits f past /\ steps past = (h + 1)%Z /\ 0 < chance_of_past f past.
Proof. intros Hh Hpasts [Hin Hpositive]%history_at_in%Hpasts. apply past_fits in Hin; tauto. Qed.

Lemma rank_all_predictions f h some_pasts : are_possible_pasts f h some_pasts ->
  (rank (all_predictions f h some_pasts) <= psr_rank_at f h)%Z.
Proof.
  intros Hpasts. unfold psr_rank_at.
  apply (rank_rescaled _ _ (fun u => u) (history_at some_pasts) (fun _ => 1)
    (fun j => / chance_of_past f (history_at some_pasts j))).
  intros u j Hu [Hj _]%history_at_in%Hpasts. repeat split; [easy.. |]. cbn. unfold prediction. lra.
Qed.

Lemma rank_predictions_on f h tests some_pasts : incl tests (all_tests f h) ->
  (rank (predictions_on f tests some_pasts) <= rank (all_predictions f h some_pasts))%Z.
Proof.
  intros Htests. apply (rank_rescaled _ _ (history_at tests) (fun j => j) (fun _ => 1) (fun _ => 1)).
  intros u j Hu%history_at_in%Htests Hj. repeat split; [easy.. |]. cbn. lra.
Qed.

(** Possible pasts that give some tests the full rank span all pasts. *)
Lemma pasts_of_full_rank_span f h tests some_pasts : incl tests (all_tests f h) -> are_possible_pasts f h some_pasts ->
  rank (predictions_on f tests some_pasts) = psr_rank_at f h ->
  spans_columns (all_predictions f h some_pasts) (joint_chances f (all_tests f h) h).
Proof.
  intros Htests Hpasts Hrank. apply spans_columns_conversely; [easy | |].
  - intros j [Hj _]%history_at_in%Hpasts.
    eapply row_space_ext; [apply (row_space_scale _ (/ chance_of_past f (history_at some_pasts j))) |].
    + apply (row_in_row_space (transpose (joint_chances f (all_tests f h) h)) _ Hj).
    + intros u _. apply Rmult_comm.
  - fold (psr_rank_at f h). rewrite <- Hrank. now apply rank_predictions_on.
Qed.

Section Psr.
  Variable f : model.
  Hypothesis Hf : is_psr f.

  Lemma psr_sizes : (1 <= actions f /\ 1 <= observations f /\ 1 <= horizon f)%Z.
  Proof. destruct Hf as [[(_ & H & _) | (_ & H & _)] _]; tauto. Qed.

  Lemma psr_is_consistent : is_consistent f.
  Proof.
    destruct Hf as [[Hpomdp | (_ & Hsizes & (Hnonneg & Hfirst & Hnext) & _)] _]; [now apply pomdp_is_consistent |].
    split; [tauto | | easy |]; intros tau; pose proof (steps_positive tau).
    - intros Htau Hsteps. apply (Hnonneg (steps tau)); [ranges | now apply in_histories].
    - intros a Htau Hsteps Ha. apply (Hnext (steps tau)); [ranges | now apply in_histories | now apply in_actions].
  Qed.

  Lemma psr_source : source_of f = From_tables \/ exists own, source_of f = From_likelihood own.
  Proof. destruct Hf as [[[H _] | [H _]] _]; [auto |]. destruct (source_of f); eauto; easy. Qed.

  (** * Tests *)

  Lemma tests_distinct h : (1 <= h <= horizon f)%Z -> NoDup (tests_of f h).
  Proof. intros Hh. apply Hf. ranges. Qed.

  Lemma tests_are_tests h : (1 <= h <= horizon f)%Z -> incl (tests_of f h) (all_tests f (h - 1)).
  Proof. intros Hh. destruct Hf as (_ & Hlists & _). apply (Hlists h). ranges. Qed.

  Lemma listed_test_fits h u : (1 <= h <= horizon f)%Z -> In u (tests_of f h) ->
    fits f u /\ (h + steps u - 1 <= horizon f)%Z.
  Proof. intros Hh [Hu Hsteps]%tests_are_tests%in_all_tests; [split; [easy | lia] | easy]. Qed.

  Lemma test_fits h u : (1 <= h <= horizon f)%Z -> In u (below (test_count f h)) ->
    fits f (test f h u) /\ (h + steps (test f h u) - 1 <= horizon f)%Z.
  Proof. intros Hh Hu. now apply listed_test_fits, history_at_in. Qed.

  Lemma core_tests_span h : (1 <= h <= horizon f)%Z ->
    spans_rows (joint_with_tests f h) (joint_chances f (all_tests f (h - 1)) (h - 1)).
  Proof.
    intros Hh rho Hrho. destruct Hf as (_ & _ & Hcore & _). specialize (Hcore (h - 1)%Z ltac:(ranges)).
    cbv beta in Hcore. rewrite Z.sub_add in Hcore.
    destruct (rows_of_full_rank_span (joint_chances f (all_tests f (h - 1)) (h - 1)) (tests_of f h)
      (tests_are_tests h Hh) (Z.eq_le_incl _ _ (eq_sym Hcore)) rho Hrho) as [c Hc].
    exists (fun u => c (test f h u)). intros past Hpast. rewrite (Hc past Hpast). apply sum_history_at.
  Qed.

  (** One vector of weights gives the chance of a test after every past. *)
  Theorem test_weights_predict tau rho : fits f tau -> fits f rho -> (steps tau + steps rho - 1 <= horizon f)%Z ->
    likelihood f (with_test tau rho)
    = sum (below (test_count f (steps tau))) (fun v => entry (test_weights f (steps tau) rho) v * joint_state f tau v).
  Proof.
    intros Htau Hrho Hsteps. pose proof (steps_positive tau). pose proof (steps_positive rho).
    rewrite <- (with_test_seeing tau 0). symmetry. etransitivity;
      [| apply (pinv_on_row_space (joint_with_tests f (steps tau))
           (Vector (pasts f (steps tau - 1)) (fun past => likelihood f (with_test past rho))))].
    - apply sum_ext. intros v _. f_equal. cbn. now rewrite with_test_seeing.
    - apply (core_tests_span (steps tau)); [lia |]. apply in_all_tests. split; [easy | lia].
    - apply past_of_history; [easy | lia].
  Qed.

  (** * Histories *)

  Section Level.
    Variable h : Z.
    Hypothesis Hh : (0 <= h < horizon f)%Z.

    Lemma matrix_histories_are_core : are_core_histories f h (matrix_histories (choices_of f) h).
    Proof. apply Hf. ranges. Qed.

    Lemma basis_histories_are_core : are_core_histories f h (basis_histories (choices_of f) h).
    Proof. apply Hf. ranges. Qed.

    Lemma dynamics_has_full_rank : is_block_of_full_rank f h.
    Proof. apply Hf. ranges. Qed.

    Lemma core_history_fits i : In i (below (psr_rank_at f h)) ->
      fits f (core_history f h i) /\ steps (core_history f h i) = (h + 1)%Z.
    Proof.
      destruct basis_histories_are_core as (Hpasts & <- & _). intros Hi.
      destruct (possible_past f h _ i (proj1 Hh) Hpasts Hi) as (? & ? & _). easy.
    Qed.

    (** The predictions of the core tests after possible pasts that span all pasts. *)
    Lemma predictive_states_span some_pasts :
      spans_columns (all_predictions f h some_pasts) (joint_chances f (all_tests f h) h) ->
      spans_columns (predictions_on f (tests_of f (h + 1)) some_pasts) (joint_with_tests f (h + 1)).
    Proof.
      intros Hspan past Hpast. cbn in Hpast. rewrite Z.add_simpl_r in Hpast. destruct (Hspan past Hpast) as [c Hc].
      exists c. intros u Hu%history_at_in%tests_are_tests; [| lia]. rewrite Z.add_simpl_r in Hu. apply (Hc _ Hu).
    Qed.

    Lemma core_matrix_spans : spans_columns (core_matrix f h) (joint_with_tests f (h + 1)).
    Proof.
      destruct matrix_histories_are_core as (Hpasts & _ & Hrank). apply predictive_states_span.
      now apply (pasts_of_full_rank_span f h (all_tests f h)).
    Qed.

    Lemma joint_state_in_span tau : fits f tau -> steps tau = (h + 1)%Z ->
      in_column_space (core_matrix f h) (joint_state f tau).
    Proof.
      intros Htau Hsteps. eapply row_space_ext; [apply (core_matrix_spans (seeing tau 0)) |].
      - apply past_of_history; [easy | lia].
      - intros u _. unfold joint_state. cbn. now rewrite with_test_seeing, Hsteps.
    Qed.

    Lemma prediction_in_span past : fits f past -> steps past = (h + 1)%Z ->
      in_column_space (core_matrix f h) (fun u => prediction f past (test f (h + 1) u)).
    Proof.
      intros Hpast Hsteps. eapply row_space_ext.
      - apply (row_space_scale _ (/ chance_of_past f past)), (joint_state_in_span past); easy.
      - intros u _. unfold joint_state. rewrite Hsteps. apply Rmult_comm.
    Qed.

    Lemma core_matrix_columns : columns (core_matrix f h) = below (psr_rank_at f h).
    Proof. now destruct matrix_histories_are_core as (_ & <- & _). Qed.

    Theorem core_matrix_rank : rank (core_matrix f h) = psr_rank_at f h.
    Proof.
      apply Z.le_antisymm.
      - rewrite <- (count_below (psr_rank_at f h)), <- core_matrix_columns by apply rank_nonneg. apply rank_le_columns.
      - transitivity (rank (joint_with_tests f (h + 1))).
        + pose proof (core_tests_span (h + 1) ltac:(lia)) as Hspan. rewrite Z.add_simpl_r in Hspan.
          apply rank_spanned_rows; [cbn; now rewrite Z.add_simpl_r | exact Hspan].
        + apply rank_spanned_columns; [easy | exact core_matrix_spans].
    Qed.
  End Level.

  (** * Sequences of actions *)

  (** Tests with the same actions exclude each other, so the chances of all come to at most U_A. *)
  Theorem sum_joint_state tau : fits f tau -> (steps tau <= horizon f)%Z ->
    sum (below (test_count f (steps tau))) (fun u => Rabs (joint_state f tau u))
    <= IZR (action_sequences f) * chance_of_past f tau.
  Proof.
    intros Htau Hsteps. pose proof (steps_positive tau). pose proof psr_is_consistent as Hconsistent.
    set (tests := tests_of f (steps tau)). set (sequences := nodup (list_eq_dec Z.eq_dec) (map actions_of tests)).
    assert (Htests := fun u => listed_test_fits (steps tau) u ltac:(lia)). fold tests in Htests.
    destruct (choice_on tau sequences (fun taken u => actions_of u = taken /\ In u tests)) as [leader Hleader].
    { now intros taken Htaken%nodup_In%in_map_iff. }
    assert (Hleaders : forall u, In u (map leader sequences) -> fits f u /\ (steps tau + steps u - 1 <= horizon f)%Z).
    { intros u (taken & <- & Htaken)%in_map_iff. now apply Htests, Hleader. }
    apply Rle_trans with (sum tests (fun u => likelihood f (with_test tau u))).
    { rewrite (sum_history_at tests). apply sum_le. intros u [Hu Hlength]%history_at_in%Htests.
      right. now apply Rabs_pos_eq, joint_chance_nonneg. }
    eapply Rle_trans; [apply (sum_by_actions f tests (map leader sequences)) |].
    - apply tests_distinct. lia.
    - apply Hleaders.
    - intros rho Hrho. split; [now apply Htests |].
      assert (In (actions_of rho) sequences) by now apply nodup_In, in_map.
      exists (leader (actions_of rho)). split; [now apply in_map | symmetry; now apply Hleader].
    - intros u rho [Hu Hlength]%Hleaders [Hrho E]%variant_steps; [| easy]. apply joint_chance_nonneg; auto; lia.
    - rewrite (sum_ext _ _ (fun _ => chance_of_past f tau)) by (intros u []%Hleaders; now apply sum_variant_chances).
      rewrite sum_map, sum_constant. apply Rmult_le_compat_r; [now apply chance_of_past_nonneg |].
      apply IZR_le, (le_largest_whole _ (action_sequences_at f)). ranges.
  Qed.
End Psr.
