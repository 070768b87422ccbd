(** Two models with near tables have near laws of an episode. The second need not describe a system. *)

From Pomcheck Require Export Separation.
From Pomcheck Require Import Sums.

(** The row [y] is within [gap] of the row [x], and has a norm of at most [size]. *)
Definition is_near (gap size : R) (x y : vector Z) : Prop := norm1 (vector_subtract x y) <= gap /\ norm1 y <= size.

(** uK - vL = (u - v)L + u(K - L), with the absolute value taken of each term. *)
Lemma joint_gap (range other : list Z) (K L : Z -> Z -> R) (u v : Z -> R) gap size :
  (forall i, In i range -> is_near gap size (Vector other (K i)) (Vector other (L i))) ->
  sum other (fun j => sum range (fun i => Rabs (u i * K i j - v i * L i j)))
  <= size * sum range (fun i => Rabs (u i - v i)) + gap * sum range (fun i => Rabs (u i)).
Proof.
  intros Hnear. rewrite sum_swap, <- !sum_times_l, <- sum_plus. apply sum_le. intros i Hi.
  destruct (Hnear i Hi) as [Hgap Hsize]. unfold norm1 in *. cbn -[sum] in *.
  apply Rle_trans with (sum other (fun j => Rabs (L i j) * Rabs (u i - v i) + Rabs (K i j - L i j) * Rabs (u i))).
  - apply sum_le. intros j _. rewrite <- !Rabs_mult. eapply Rle_trans; [| apply Rabs_triang]. right. f_equal. ring.
  - rewrite sum_plus, !sum_times_r. apply Rplus_le_compat; apply Rmult_le_compat_r; auto using Rabs_pos.
Qed.

(** [P] holds of each two corresponding rows of the start law and the transitions, and [Q] of those of the emissions. *)
Definition rows_are (M N : model) (P Q : vector Z -> vector Z -> Prop) : Prop :=
  P (initial M) (initial N)
  /\ (forall h a s, (1 <= h < horizon M)%Z -> is_action M a -> In s (below (states M)) ->
        P (row (transition M h a) s) (row (transition N h a) s))
  /\ (forall h a s, (1 <= h <= horizon M)%Z -> is_action M a -> In s (below (states M)) ->
        Q (row (emission_after M h a) s) (row (emission_after N h a) s)).

Lemma rows_within_table_distance M N norm :
  let P x y := norm (vector_subtract x y) <= table_distance M N norm in rows_are M N P P.
Proof.
  split; [apply Rmax_l |]. split; intros h a s Hh Ha Hs; (eapply Rle_trans; [| apply Rmax_r]);
    [eapply Rle_trans; [| apply Rmax_r] | eapply Rle_trans; [| apply Rmax_l]];
    (eapply Rle_trans; [| apply (le_maximum _ _ h); ranges]);
    (eapply Rle_trans; [| now apply (le_maximum _ _ a), in_actions]);
    (eapply Rle_trans; [| now apply (le_maximum _ _ s)]); apply Rle_refl.
Qed.

Lemma entry_distance_nonneg M N : 0 <= entry_distance M N.
Proof. eapply Rle_trans; [| apply Rmax_l]. apply maximum_nonneg. auto using Rabs_pos. Qed.

Lemma norm1_le_entries (x : vector Z) n eta : (0 <= n)%Z -> indices x = below n -> norm_inf x <= eta ->
  norm1 x <= IZR n * eta.
Proof.
  intros Hn E H. rewrite <- sum_below_constant, <- E by easy. apply sum_le. intros i Hi.
  eapply Rle_trans; [| exact H]. now apply (le_maximum _ (fun i => Rabs (entry x i))).
Qed.

Section NearTables.
  Variables M N : model.
  Hypotheses (HM : is_general_pomdp M) (Htables : source_of N = From_tables).
  Hypotheses (Hstates : states N = states M) (Hinterface : have_one_interface M N).
  Notation all_states := (below (states M)).
  Notation all_observations := (below (observations M)).

  Definition forward_gap (tau : history) : R := sum all_states (fun s => Rabs (forward M tau s - forward N tau s)).

  Lemma likelihood_gap_le_forward tau : likelihood_gap M N tau <= forward_gap tau.
  Proof.
    unfold likelihood_gap. rewrite likelihood_forward by easy. unfold likelihood.
    rewrite Htables, Hstates, <- sum_minus. apply abs_sum.
  Qed.

  Section Recurrence.
    Variables x p y q : R.
    Hypotheses (Hp : 0 <= p) (Hq : 0 <= q) (Hy : 0 <= y) (Hrows : rows_are M N (is_near x p) (is_near y q)).

    Lemma emission_gap h a u v : (1 <= h <= horizon M)%Z -> is_action M a ->
      sum all_observations (fun o => sum all_states (fun s => Rabs (u s * emits M h a s o - v s * emits N h a s o)))
      <= q * sum all_states (fun s => Rabs (u s - v s)) + y * sum all_states (fun s => Rabs (u s)).
    Proof.
      intros Hh Ha. apply joint_gap. intros s Hs. destruct Hrows as (_ & _ & H), Hinterface as (_ & E & _).
      specialize (H h a s Hh Ha Hs). unfold row, emission_after in H. now rewrite <- E in H.
    Qed.

    Lemma first_gap : sum all_observations (fun o => forward_gap (first_seen o)) <= q * x + y.
    Proof.
      pose proof (pomdp_sizes M HM). eapply Rle_trans; [apply (emission_gap 1 0); [lia | now apply action_0] |].
      rewrite (norm1_law _ (initial_is_law M HM) : sum all_states (fun s => Rabs (starts_in M s)) = 1), Rmult_1_r.
      apply Rplus_le_compat_r, Rmult_le_compat_l, Hrows. exact Hq.
    Qed.

    Lemma next_gap tau a : fits M tau -> (steps tau < horizon M)%Z -> is_action M a ->
      sum all_observations (fun o => forward_gap (extend tau a o))
      <= q * p * forward_gap tau + (q * x + y) * likelihood M tau.
    Proof.
      intros Hfits Hsteps Ha. pose proof (steps_positive tau).
      assert (Emass : sum all_states (fun r => Rabs (forward M tau r)) = likelihood M tau).
      { rewrite likelihood_forward by easy. apply sum_ext. intros r Hr. apply Rabs_pos_eq, forward_nonneg; auto; lia. }
      unfold forward_gap at 1. cbn [forward steps]. rewrite Hstates.
      eapply Rle_trans; [apply emission_gap; [lia | exact Ha] |].
      apply Rle_trans with (q * (p * forward_gap tau + x * likelihood M tau) + y * likelihood M tau); [| lra].
      rewrite <- Emass. apply Rplus_le_compat; apply Rmult_le_compat_l; try assumption.
      - eapply Rle_trans; [| apply (joint_gap all_states all_states (moves M (steps tau) a) (moves N (steps tau) a))].
        + apply sum_le. intros t _. rewrite <- sum_minus. apply abs_sum.
        + intros s Hs. destruct Hrows as (_ & Hmoves & _). specialize (Hmoves (steps tau) a s ltac:(lia) Ha Hs).
          unfold row, transition in Hmoves. now rewrite Hstates in Hmoves.
      - apply (kernel_contracts (Vector all_states (forward M tau)) (transition M (steps tau) a)); [| easy].
        apply transition_is_kernel; auto; lia.
    Qed.

    Theorem distance_by_recurrence (bound : Z -> R) : bound 0%Z = 0 ->
      (forall h, (0 <= h)%Z -> q * p * bound h + (q * x + y) <= bound (h + 1)%Z) -> distance M N <= bound (horizon M).
    Proof.
      intros Hstart Hstep. pose proof (pomdp_sizes M HM) as Hsizes. apply policy_maximum_le; [lia |]. intros pi Hpi.
      assert (Hgap : forall h, (1 <= h)%Z -> (h <= horizon M)%Z ->
        sum (histories M h) (fun tau => weight pi tau * forward_gap tau) <= bound h).
      { refine (induction_up _ 1 _ _).
        - intros _. rewrite sum_histories_first. cbn [weight]. rewrite sum_times_l.
          pose proof first_gap. pose proof (Hstep 0%Z ltac:(lia)) as Hone. rewrite Hstart in Hone. cbn in Hone. lra.
        - intros h Hh IH Hlast. eapply Rle_trans; [| apply Hstep; lia]. rewrite sum_histories_next by easy.
          apply Rle_trans with (sum (histories M h) (fun tau =>
            q * p * (weight pi tau * forward_gap tau) + (q * x + y) * chance M pi tau)).
          + apply sum_le. intros tau [Hfits Hsteps]%in_histories; [| easy].
            apply Rle_trans with (weight pi tau * (q * p * forward_gap tau + (q * x + y) * likelihood M tau));
              [| unfold chance; lra].
            cbn [weight]. erewrite sum_ext by (intros; rewrite sum_times_l; apply Rmult_assoc).
            rewrite sum_times_l, <- (act_indices M pi Hpi tau).
            apply Rmult_le_compat_l; [now apply (weight_nonneg M) |].
            apply (expectation_at_most (act pi tau)); [now apply (act_is_law M) |]. intros a Ha _.
            rewrite (act_indices M pi Hpi) in Ha. apply next_gap; [easy | lia | now apply in_actions].
          + rewrite sum_plus, !sum_times_l.
            rewrite (law_total _ (run_is_law M (pomdp_is_consistent M HM) pi Hpi h ltac:(lia))
              : sum (histories M h) (chance M pi) = 1), Rmult_1_r.
            apply Rplus_le_compat_r, Rmult_le_compat_l, IH; [now apply Rmult_le_pos | lia]. }
      eapply Rle_trans; [| apply Hgap; lia]. apply sum_le. intros tau [Hfits _]%in_histories; [| lia].
      apply Rmult_le_compat_l; [now apply (weight_nonneg M) | apply likelihood_gap_le_forward].
    Qed.
  End Recurrence.

  Definition is_within (gap : R) (x y : vector Z) : Prop := norm1 (vector_subtract x y) <= gap.

  (** If [N] is a POMDP too, the errors of the steps add up. *)
  Theorem distance_of_near_pomdps x y : is_general_pomdp N -> 0 <= y -> rows_are M N (is_within x) (is_within y) ->
    distance M N <= IZR (horizon M) * (x + y).
  Proof.
    intros HN Hy (Hstart & Hmoves & Hemits). destruct Hinterface as (EA & _ & EH & _).
    apply (distance_by_recurrence x 1 y 1) with (bound := fun h => IZR h * (x + y)); try lra;
      [| intros; rewrite plus_IZR; lra].
    split; [| split; intros h a s Hh Ha Hs]; (split; [unfold is_within in *; auto | right; apply norm1_law]).
    - now apply initial_is_law.
    - apply transition_is_kernel; unfold is_action in *; cbn [rows transition]; congruence.
    - apply emission_after_is_kernel; unfold is_action in *; cbn [rows emission_after]; congruence.
  Qed.

  (** If not, they compound. *)
  Theorem distance_of_near_tables x y : 0 <= x -> 0 <= y -> rows_are M N (is_within x) (is_within y) ->
    distance M N <= powerRZ ((1 + x) * (1 + y)) (horizon M) - 1.
  Proof.
    intros Hx Hy (Hstart & Hmoves & Hemits). destruct Hinterface as (_ & EO & _).
    assert (Hnear : forall gap u v, is_law u -> indices v = indices u -> is_within gap u v ->
      is_near gap (1 + gap) u v).
    { intros gap u v Hu E H. split; [exact H |]. rewrite <- (norm1_law u Hu).
      eapply Rle_trans; [| apply Rplus_le_compat_l, H]. unfold norm1. cbn -[sum]. rewrite E, <- sum_plus.
      apply sum_le. intros i _. split_Rabs; lra. }
    apply (distance_by_recurrence x (1 + x) y (1 + y)) with (bound := fun h => powerRZ ((1 + x) * (1 + y)) h - 1);
      try (cbn; lra); [| intros; rewrite powerRZ_add, (powerRZ_1 _ : powerRZ _ 1 = _) by nra; lra].
    split; [| split; intros h a s Hh Ha Hs]; apply Hnear; auto; try (cbn -[below]; congruence).
    - now apply initial_is_law.
    - now apply transition_is_kernel.
    - now apply emission_after_is_kernel.
  Qed.

  Lemma rows_within_entry_distance eta : entry_distance M N <= eta ->
    rows_are M N (is_within (IZR (states M) * eta)) (is_within (IZR (observations M) * eta)).
  Proof.
    intros Heta. pose proof (pomdp_sizes M HM). destruct (rows_within_table_distance M N norm_inf) as (H1 & H2 & H3).
    split; [| split; intros h a s Hh Ha Hs]; (apply norm1_le_entries; [lia | easy |]);
      (eapply Rle_trans; [| exact Heta]); [apply H1 | now apply H2 | now apply H3].
  Qed.

  Theorem distance_le_entry_distance : is_general_pomdp N ->
    distance M N <= IZR (horizon M) * (IZR (states M) + IZR (observations M)) * entry_distance M N.
  Proof.
    intros HN. pose proof (pomdp_sizes M HM). eapply Rle_trans.
    - apply distance_of_near_pomdps, rows_within_entry_distance, Rle_refl; [easy |].
      apply Rmult_le_pos; [apply IZR_le; lia | apply entry_distance_nonneg].
    - lra.
  Qed.

  Theorem distance_of_near_entries eta : entry_distance M N <= eta ->
    distance M N <= powerRZ ((1 + IZR (states M) * eta) * (1 + IZR (observations M) * eta)) (horizon M) - 1.
  Proof.
    intros Heta. pose proof (pomdp_sizes M HM). pose proof (entry_distance_nonneg M N).
    apply distance_of_near_tables, rows_within_entry_distance, Heta; (apply Rmult_le_pos; [apply IZR_le; lia | lra]).
  Qed.
End NearTables.
