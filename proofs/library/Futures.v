(** The chance of a test from a latent state, and the system-dynamics matrix of a POMDP as a product. *)

From Pomcheck Require Export Chances Rank.
Import MatrixNotations.

(** * Pasts and tests *)

Lemma steps_with_test past u : steps (with_test past u) = (steps past + steps u - 1)%Z.
Proof. destruct past; cbn [with_test steps]; rewrite ?steps_join; lia. Qed.

Lemma with_test_extend past u a o : with_test past (extend u a o) = extend (with_test past u) a o.
Proof. now destruct past. Qed.

Lemma fits_with_test M past u : fits M past -> fits M u -> fits M (with_test past u).
Proof. destruct past; cbn [with_test fits]; rewrite ?fits_join; tauto. Qed.

Lemma past_fits M h past : (0 <= h)%Z -> In past (pasts M h) -> fits M past /\ steps past = (h + 1)%Z.
Proof. intros Hh [H _]%filter_In. apply in_histories in H; [easy | lia]. Qed.

Lemma in_all_tests M h u : In u (all_tests M h) <-> fits M u /\ (steps u <= horizon M - h)%Z.
Proof.
  unfold all_tests. rewrite in_flat_map. pose proof (steps_positive u). split.
  - intros (k & Hk%in_between & Hu%in_histories); [split; [easy |] |]; lia.
  - intros [Hu Hsteps]. exists (steps u). split; [ranges | now apply in_histories].
Qed.

Lemma futures_rank_le M h m : (1 <= m)%Z -> (h < horizon M)%Z -> (futures_rank M h m <= psr_rank_at M h)%Z.
Proof.
  intros Hm Hh. apply rank_submatrix; [| easy | easy]. intros u Hu. apply in_histories in Hu; [| lia].
  apply in_all_tests. split; [easy | lia].
Qed.

Lemma le_largest_whole range f h : In h range -> (f h <= largest_whole range f)%Z.
Proof. unfold largest_whole. induction range; cbn; [easy |]. intros [-> | H%IHrange]; lia. Qed.

Lemma largest_whole_le range f b : (0 <= b)%Z -> (forall h, In h range -> (f h <= b)%Z) ->
  (largest_whole range f <= b)%Z.
Proof. unfold largest_whole. induction range; cbn; auto using Z.max_lub. Qed.

(** * Backward chances *)

Section Futures.
  Variable M : model.
  Notation all_states := (below (states M)).

  (** From each state at step [h]: the chance of the observations of [u] after its first, with the state at its end
      weighted by [g]. *)
  Fixpoint backward (h : Z) (u : history) (g : Z -> R) : Z -> R :=
    match u with
    | first_seen _ => g
    | extend before a o => backward h before (fun r =>
        sum all_states (fun t => moves M (h + steps before - 1) a r t * (emits M (h + steps before) a t o * g t)))
    end.

  Definition onward_chance (h : Z) (u : history) : Z -> R := backward h u (fun _ => 1).
  Definition future_chance (h : Z) (u : history)
    (s : Z) : R := emits M h 0 s (observation_at u 1) * onward_chance h u s.

  (** The chance of a past, jointly with each state after its last action. *)
  Definition arrival (past : history) (s : Z) : R :=
    match past with
    | first_seen _ => starts_in M s
    | extend before a _ => sum all_states (fun r => forward M before r * moves M (steps before) a r s)
    end.

  Lemma forward_arrival tau s : forward M tau s = arrival tau s * emits M (steps tau)
    (last_taken tau) s (last_seen tau).
  Proof. now destruct tau. Qed.

  Lemma backward_join h tau a rho g :
    backward h (join tau a rho) g = backward h tau (fun r => sum all_states (fun t => moves M (h + steps tau - 1) a r t
      * (emits M (h + steps tau) a t (observation_at rho 1) * backward (h + steps tau) rho g t))).
  Proof.
    revert g. induction rho as [o | rho IH c o]; intros g; [easy |]. cbn [join backward].
    now rewrite IH, steps_join, Z.add_assoc, observation_at_extend by apply steps_positive.
  Qed.

  Lemma onward_chance_first h u s : (1 < steps u)%Z ->
    onward_chance h u s = sum all_states (fun t => moves M h (action_at u 1) s t
      * (emits M (h + 1) (action_at u 1) t (observation_at u 2) * onward_chance (h + 1) (suffix u 2) t)).
  Proof.
    intros Hu. unfold onward_chance. rewrite <- (join_of_parts u 1) at 1 by lia.
    rewrite backward_join, prefix_first, observation_at_suffix by lia. cbn [backward steps]. now rewrite Z.add_simpl_r.
  Qed.

  Lemma forward_with_test past u g :
    sum all_states (fun t => forward M (with_test past u) t * g t) = sum all_states (fun s =>
      arrival past s * emits M (steps past) (last_taken past) s (observation_at u 1) * backward (steps past) u g s).
  Proof.
    revert g. induction u as [o | u IH a o]; intros g; [now destruct past |].
    rewrite with_test_extend, observation_at_extend by apply steps_positive. cbn [backward forward steps].
    rewrite <- IH, <- sum_assoc, steps_with_test, Z.sub_add. apply sum_ext. intros; ring.
  Qed.

  Hypothesis HM : is_general_pomdp M.

  (** The state at any step of a history is all that the rest depends on. *)
  Lemma likelihood_split tau k : (1 <= k <= steps tau)%Z ->
    likelihood M tau = sum all_states (fun s => forward M (prefix tau k) s * onward_chance k (suffix tau k) s).
  Proof.
    intros Hk. rewrite likelihood_forward by easy.
    rewrite (sum_ext _ _ (fun s => forward M tau s * 1)) by (intros; ring).
    unfold onward_chance. change (fun s => forward M tau s * 1) with (fun s => forward M tau s * (fun _ => 1) s).
    generalize (fun _ : Z => 1). induction tau as [o | tau IH a o]; intros g; [easy |].
    destruct (Z.eq_dec k (steps (extend tau a o))) as [-> | Hless]; [now rewrite prefix_whole, suffix_last |].
    cbn [steps] in *. rewrite prefix_extend, suffix_extend by lia. cbn [backward forward steps].
    rewrite <- IH, <- sum_assoc, steps_suffix by lia. replace (k + (steps tau - k + 1))%Z with (steps tau + 1)%Z by lia.
    rewrite Z.add_simpl_r. apply sum_ext. intros; ring.
  Qed.

  Lemma fits_last_taken tau : fits M tau -> is_action M (last_taken tau).
  Proof. destruct tau; cbn; [intros _; now apply action_0 | tauto]. Qed.

  Lemma emits_by_state_alone h a s o : ignores_the_action M h -> is_action M a -> In s all_states ->
    is_observation M o ->
    emits M h a s o = emits M h 0 s o.
  Proof. intros H Ha Hs Ho. apply (H a); [now apply in_actions | easy | now apply in_observations]. Qed.

  Theorem likelihood_with_test past u : ignores_the_action M (steps past) -> fits M past -> fits M u ->
    likelihood M (with_test past u) = sum all_states (fun s => future_chance (steps past) u s * arrival past s).
  Proof.
    intros Hignores Hpast Hu. rewrite likelihood_forward by easy.
    rewrite (sum_ext _ _ (fun s => forward M (with_test past u) s * 1)), forward_with_test by (intros; ring).
    apply sum_ext. intros s Hs. rewrite emits_by_state_alone by auto using fits_last_taken, fits_observation_at.
    unfold future_chance, onward_chance. ring.
  Qed.

  (** * Ranks *)

  Definition future_chances (tests : list history)
    (h : Z) : matrix history Z := Matrix tests all_states (future_chance h).
  Definition arrivals (h : Z) : matrix Z history := Matrix all_states (pasts M h) (fun s past => arrival past s).

  Section Step.
    Variable h : Z.
    Hypotheses (Hh : (0 <= h < horizon M)%Z) (Hignores : ignores_the_action M (h + 1)).

    Lemma joint_chances_factor tests : (forall u, In u tests -> fits M u) ->
      joint_chances M tests h === future_chances tests (h + 1) ** arrivals h.
    Proof.
      intros Htests. apply same_matrix_intro; [easy | easy |]. intros u past Hu [Hpast E]%past_fits; [| lia].
      cbn [cell joint_chances]. rewrite likelihood_with_test, E; rewrite ?E; auto.
    Qed.

    Lemma psr_rank_le_arrivals : (psr_rank_at M h <= rank (arrivals h))%Z.
    Proof.
      unfold psr_rank_at. rewrite joint_chances_factor by now intros u Hu%in_all_tests. now apply rank_times_r.
    Qed.

    Theorem psr_rank_le_states : (psr_rank_at M h <= states M)%Z.
    Proof.
      rewrite psr_rank_le_arrivals, rank_le_rows. cbn [rows arrivals]. pose proof (pomdp_sizes M HM).
      rewrite count_below; lia.
    Qed.

    (** Futures whose chances determine the law of the state are core tests. *)
    Theorem revealing_futures_are_core m : (1 <= m <= horizon M - h)%Z ->
      rank (future_chances (histories M m) (h + 1)) = states M -> futures_rank M h m = psr_rank_at M h.
    Proof.
      intros Hm Hfull. apply Z.le_antisymm; [apply futures_rank_le; lia |]. rewrite psr_rank_le_arrivals.
      unfold futures_rank, futures_after. rewrite Z.min_l, joint_chances_factor by (try intros u Hu%in_histories; easy).
      set (F := future_chances _ _) in *. apply rank_spanned_rows; [easy |]. intros s Hs.
      apply orthogonal_in_row_space. intros y Hy. revert s Hs. apply (full_column_rank_kernel F).
      - pose proof (pomdp_sizes M HM). cbn [columns F future_chances]. rewrite count_below; lia.
      - intros u Hu. rewrite <- sum_assoc. now apply Hy.
    Qed.
  End Step.
End Futures.
