(** Futures that leave only one state possible are core tests. *)

From Pomcheck Require Export Futures.

Lemma prefix_with_test past u k : (1 <= k)%Z ->
  prefix (with_test past u) (steps past + k - 1) = with_test past (prefix u k).
Proof.
  intros Hk. destruct past as [o | before a o]; cbn [with_test steps]; [f_equal; lia |].
  rewrite prefix_join_later by lia. do 2 f_equal. lia.
Qed.

Lemma suffix_with_test past u k : (1 <= k)%Z -> suffix (with_test past u) (steps past + k - 1) = suffix u k.
Proof.
  intros Hk.
  destruct past as [o | before a o]; cbn [with_test steps]; [| rewrite suffix_join_later by lia]; f_equal; lia.
Qed.

Section Step.
  Variables (M : model) (h m : Z).
  Hypotheses (HM : is_general_pomdp M) (Hh : (0 <= h)%Z) (Hm : (1 <= m <= horizon M - h)%Z).

  Let is_spanned u := in_row_space (joint_chances M (histories M m) h) (fun past => likelihood M (with_test past u)).

  (** The chance of a short test is a sum of chances of futures. *)
  Lemma short_tests_are_spanned k : (k <= m)%Z -> forall u, fits M u -> steps u = k -> is_spanned u.
  Proof.
    revert k. refine (induction_down _ m _ _).
    - intros u Hu E. apply (row_in_row_space (joint_chances M (histories M m) h)), in_histories; easy.
    - intros k Hk IH u Hu E. pose proof (action_0 M HM). eapply row_space_ext.
      + apply (row_space_sum _ (below (observations M)) (fun o past => likelihood M (with_test past (extend u 0 o)))).
        intros o Ho%in_observations. apply IH; cbn; [easy | lia].
      + intros past [Hpast Esteps]%past_fits; [| easy]. erewrite sum_ext by (intros; now rewrite with_test_extend).
        symmetry. apply sum_next_likelihoods; auto using pomdp_is_consistent, fits_with_test. rewrite steps_with_test.
        lia.
  Qed.

  Theorem decoding_futures_are_core :
    (forall w, In w (histories M m) -> exists t, In t (below (states M)) /\ forall past s,
       In past (pasts M h) -> In s (below (states M)) -> s <> t -> forward M (with_test past w) s = 0) ->
    futures_rank M h m = psr_rank_at M h.
  Proof.
    intros Hdecodes. apply Z.le_antisymm; [apply futures_rank_le; lia |]. unfold futures_rank, futures_after.
    rewrite Z.min_l by easy. apply rank_spanned_rows; [easy |]. intros u [Hu _]%in_all_tests.
    destruct (Z_le_gt_dec (steps u) m) as [Hshort | Hlong]; [now apply (short_tests_are_spanned (steps u)) |].
    (* A long test is its first m steps, and then a rest whose chance is that from the decoded state. *)
    assert (Hw : In (prefix u m) (histories M m)) by (apply in_histories;
      auto using fits_prefix, steps_prefix with zarith).
    destruct (Hdecodes _ Hw) as (t & Ht & Hothers). eapply row_space_ext.
    - apply (row_space_scale _ (onward_chance M (h + m) (suffix u m) t)), row_in_row_space, Hw.
    - intros past Hpast. destruct (past_fits M h past Hh Hpast) as [_ E]. cbn [cell joint_chances].
      rewrite (likelihood_split M HM (with_test past u) (steps past + m - 1)) by (rewrite steps_with_test; lia).
      rewrite prefix_with_test, suffix_with_test, likelihood_forward by easy.
      replace (steps past + m - 1)%Z with (h + m)%Z by lia.
      rewrite !(sum_single _ _ t); auto using below_distinct; [ring |]. intros s Hs Hne. rewrite Hothers by easy. ring.
  Qed.
End Step.
