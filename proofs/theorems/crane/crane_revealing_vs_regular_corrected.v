(** CRANE, Appendix A.1: where the PSR rank is S, the emissions of futures are no worse conditioned than K.

    K is the emission matrix times a matrix B of laws on the states. So the pseudo-inverse of the former is B K⁺. *)

From Pomcheck Require Import Emissions PsrNotation Sums.
Import MatrixNotations.

Lemma arrival_is_law M past : is_general_pomdp M -> fits M past -> (steps past <= horizon M)%Z ->
  0 < chance_of_past M past -> is_law (Vector (below (states M)) (fun s => arrival M past s / chance_of_past M past)).
Proof.
  intros HM Hpast Hsteps Hpossible.
  enough (Hlaw : (forall s, In s (below (states M)) -> 0 <= arrival M past s)
    /\ sum (below (states M)) (arrival M past) = chance_of_past M past).
  { destruct Hlaw as [Hnonneg Htotal]. rewrite <- Htotal. apply normalised_is_law; [exact Hnonneg | lra]. }
  destruct past as [o | before a o]; [exact (initial_is_law M HM) |]. destruct Hpast as (Hbefore & Ha & _).
  cbn [steps] in Hsteps. pose proof (steps_positive before). unfold arrival, chance_of_past. split.
  - intros s Hs. apply sum_nonneg. intros r Hr.
    apply Rmult_le_pos; [apply forward_nonneg | apply moves_nonneg]; auto; lia.
  - rewrite sum_swap, (likelihood_forward M HM). apply sum_ext. intros r Hr.
    rewrite sum_times_l, (sum_moves M HM) by (auto; lia). lra.
Qed.

Section Revealing.
  Variables (f : model) (h m : Z) (E : matrix history Z).
  Hypotheses (Hf : is_psr f) (Hpomdp : is_general_pomdp f) (Hignores : ignores_the_action f h).
  Hypotheses (Hm : (1 <= m)%Z) (Hh : (1 <= h <= horizon f - m + 1)%Z) (Hlisted : tests_of f h = listed_futures f h m).
  Hypotheses (HE : E === future_chances f (histories f m) h) (Hreveals : rank E = states f).
  Hypothesis Hrank : psr_rank_at f (h - 1) = states f.

  Let K := core_matrix f (h - 1).
  Let past := history_at (matrix_histories (choices_of f) (h - 1)).
  Let B := Matrix (columns E) (columns K) (fun s i => arrival f (past i) s / chance_of_past f (past i)).
  Let Hrows : rows E = histories f m := proj1 (proj1 HE).
  Let Hcolumns : columns E = below (states f) := proj2 (proj1 HE).

  Lemma core_past i : In i (columns K) -> fits f (past i) /\ steps (past i) = h /\ 0 < chance_of_past f (past i).
  Proof.
    intros Hi. rewrite <- (Z.sub_add 1 h) at 1. apply (possible_past f (h - 1)); [lia | | exact Hi].
    apply matrix_histories_are_core; [exact Hf | lia].
  Qed.

  (** The tests are the futures, less those that a silent step rules out. *)
  Lemma tests_among_futures : exists keep, tests_of f h = List.filter keep (rows E)
    /\ forall u s, In u (rows E) -> In s (columns E) -> keep u = false -> cell E u s = 0.
  Proof.
    rewrite Hlisted. unfold listed_futures, futures_after. rewrite Z.min_l, <- Hrows by lia.
    destruct (is_silent f && (h =? 1)%Z)%bool eqn:Hcase.
    - apply Bool.andb_true_iff in Hcase as [Hsilent Hfirst%Z.eqb_eq]. eexists. split; [reflexivity |].
      intros u s Hu Hs Hother%Z.eqb_neq. rewrite (same_matrix_cell u s HE Hu Hs), Hfirst. rewrite Hcolumns in Hs.
      rewrite Hrows in Hu. apply in_histories in Hu as [Hu _]; [| exact Hm]. destruct (fits_observation_at f u 1 Hu).
      apply Rmult_eq_0_compat_r, (silent_emission f s _ Hpomdp Hsilent Hs). lia.
    - exists (fun _ => true). split; [| discriminate]. clear. induction (rows E); cbn; congruence.
  Qed.

  Lemma test_is_future v : In v (rows K) -> In (test f h v) (rows E).
  Proof.
    unfold K. rewrite core_matrix_rows. intros Hv%history_at_in. fold (test f h v) in Hv.
    destruct tests_among_futures as (keep & Hkept & _). rewrite Hkept in Hv. apply filter_In in Hv. apply Hv.
  Qed.

  Lemma core_matrix_factors v i : In v (rows K) -> In i (columns K) -> cell K v i = cell (E ** B) (test f h v) i.
  Proof.
    intros Hv%test_is_future (Hpast & Hsteps & _)%core_past. cbn [K core_matrix predictions_on cell matrix_times B].
    rewrite Z.sub_add. fold past (test f h v). unfold prediction.
    assert (Hfits : fits f (test f h v)) by (rewrite Hrows in Hv; apply in_histories in Hv; tauto).
    rewrite (likelihood_with_test f Hpomdp), Hsteps, <- sum_div, <- Hcolumns by (rewrite ?Hsteps; assumption).
    apply sum_ext. intros s Hs. rewrite (same_matrix_cell _ s HE Hv Hs). apply Rmult_assoc.
  Qed.

  (** K has rank S, so its columns span those of the emission matrix. *)
  Lemma weights_in_span s : In s (columns E) -> in_column_space (E ** B) (cell (pinv E) s).
  Proof.
    intros Hs. apply (row_space_trans _ (transpose E)); [apply incl_refl | |].
    - apply (spans_columns_conversely E (E ** B) eq_refl (spans_columns_times E B)).
      rewrite Hreveals, <- Hrank, <- (core_matrix_rank f Hf) by lia.
      apply (rank_rescaled _ _ (test f h) (fun i => i) (fun _ => 1) (fun _ => 1)). intros v i Hv Hi.
      split; [exact (test_is_future v Hv) | split; [exact Hi |]]. fold K. rewrite (core_matrix_factors v i Hv Hi). lra.
    - eapply row_space_ext; [apply (least_weights_in_span E (Vector (columns E) (fun t => If s = t then 1 else 0))) |].
      intros u _. symmetry. apply (sum_unit_l (columns E) (fun t => cell (pinv E) t u)); [| exact Hs].
      rewrite Hcolumns. apply below_distinct.
  Qed.

  Lemma inverse_factors s v : In s (columns E) -> In v (rows K) ->
    cell (pinv E) s (test f h v) = sum (columns K) (fun i => cell B s i * cell (pinv K) i v).
  Proof.
    intros Hs Hv. rewrite (projection_keeps_row K (fun v => cell (pinv E) s (test f h v)) v); [| | exact Hv].
    - apply sum_ext. intros i Hi. f_equal. destruct tests_among_futures as (keep & Hkept & Hzero).
      assert (Hleft : pinv E ** (E ** B) === B).
      { rewrite matrix_times_assoc, (pinv_left_inverse E).
        - apply (unit_times B). cbn [B rows]. rewrite Hcolumns. apply below_distinct.
        - pose proof (pomdp_sizes f Hpomdp). rewrite Hcolumns, count_below; lia. }
      rewrite <- (same_matrix_cell s i Hleft Hs Hi).
      transitivity (sum (tests_of f h) (fun u => cell (pinv E) s u * cell (E ** B) u i)).
      + rewrite sum_history_at. fold (test_count f h). rewrite <- core_matrix_rows.
        apply sum_ext. intros w Hw. f_equal. exact (core_matrix_factors w i Hw Hi).
      + rewrite Hkept, sum_filter_where. apply sum_ext. intros u Hu. destruct (keep u) eqn:Hcase; [reflexivity |].
        symmetry. apply Rmult_eq_0_compat_l, sum_zero. intros t Ht. apply Rmult_eq_0_compat_r. auto.
    - destruct (weights_in_span s Hs) as [c Hc]. exists c. intros w Hw. rewrite (Hc _ (test_is_future w Hw)).
      apply sum_ext. intros i Hi. f_equal. symmetry. exact (core_matrix_factors w i Hw Hi).
  Qed.

  Theorem inverse_column_sums u : In u (rows E) ->
    sum (columns E) (fun s => Rabs (cell (pinv E) s u)) <= max_column_sum (pinv K).
  Proof.
    intros Hu. destruct tests_among_futures as (keep & Hkept & Hzero). destruct (keep u) eqn:Hcase.
    - destruct (In_nth (tests_of f h) u (first_seen 0)) as (n & Hn & Htest); [rewrite Hkept, filter_In; auto |].
      rewrite <- (Nat2Z.id n) in Htest. change (test f h (Z.of_nat n) = u) in Htest. set (v := Z.of_nat n) in Htest.
      assert (Hv : In v (rows K)) by (unfold K; rewrite core_matrix_rows; unfold test_count, count_of; ranges).
      rewrite <- Htest, (sum_ext _ _ _ (fun s Hs => f_equal Rabs (inverse_factors s v Hs Hv))).
      eapply Rle_trans; [apply (column_sums_bound B _ 1) |].
      + intros i (Hpast & Hsteps & Hpossible)%core_past. right. cbn [B rows]. rewrite Hcolumns.
        exact (norm1_law _ (arrival_is_law f _ Hpomdp Hpast ltac:(lia) Hpossible)).
      + rewrite Rmult_1_l. exact (le_maximum _ (fun j => norm1 (column (pinv K) j)) v Hv).
    - rewrite sum_zero; [apply maximum_nonneg; intros; apply norm1_nonneg |]. intros s Hs.
      destruct (weights_in_span s Hs) as [c Hc]. rewrite (Hc u Hu), sum_zero; [apply Rabs_R0 |].
      intros i _. apply Rmult_eq_0_compat_l, sum_zero. intros t Ht. apply Rmult_eq_0_compat_r. auto.
  Qed.
End Revealing.

Theorem crane_revealing_vs_regular_corrected_proved : crane_revealing_vs_regular_corrected_statement.
Proof.
  intros f (Hf & Hstates & _ & Hfutures) _ h Hh ((_ & Hshown & _ & Hreveals) & _ & Hrank) _.
  assert (Hpomdp : is_general_pomdp f).
  { destruct Hf as [[Hpomdp | [Hsource _]] _]; [exact Hpomdp |]. unfold states_exists, has_states in Hstates.
    destruct (source_of f); contradiction. }
  assert (Hlisted : forall k, (1 <= k <= horizon f)%Z -> (1 <= m f)%Z /\ tests_of f k = listed_futures f k (m f)).
  { intros k Hk. destruct Hf as (_ & Hlists & _), (Hlists k ltac:(ranges)) as (_ & _ & Hlength).
    unfold m, futures_length. destruct (tests_are_futures _); tauto. }
  pose proof (psr_sizes f Hf). destruct (Hlisted 1%Z ltac:(lia)) as [Hm _]. apply in_between in Hh.
  apply maximum_le_nonneg; [apply maximum_nonneg; intros; apply norm1_nonneg |].
  apply (inverse_column_sums f h (m f) (transpose (emission_matrix f h (m f))) Hf Hpomdp
    (shown_ignores_the_action f Hpomdp h Hshown) Hm Hh (proj2 (Hlisted h ltac:(lia)))); [| | exact Hrank].
  - rewrite (emission_matrix_futures f Hpomdp h _ Hm), transpose_involutive. reflexivity.
  - rewrite rank_transpose. exact Hreveals.
Qed.
