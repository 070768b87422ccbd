(** CRANE, Lemma 9: PSRs with close parameters fit in one bracket. *)

From Pomcheck Require Import ParameterVectors PsrNotation Sums.

Lemma sum_of_weights M pi h : is_policy M pi -> (1 <= observations M)%Z -> (1 <= h)%Z ->
  sum (histories M h) (weight pi) = powerRZ (IZR (observations M)) h.
Proof.
  intros Hpi HO. revert h. apply induction_up.
  - rewrite sum_histories_first, powerRZ_1. cbn [weight]. rewrite sum_below_constant by lia. lra.
  - intros h Hh IH.
    rewrite sum_histories_next, powerRZ_add, powerRZ_1, <- IH, <- sum_times_r by (try apply not_0_IZR; lia).
    apply sum_ext. intros tau _. cbn [weight].
    rewrite (sum_ext _ _ (fun a => weight pi tau * IZR (observations M) * chance_to_take pi tau a)).
    + rewrite sum_times_l, (sum_chances_to_take M pi Hpi). lra.
    + intros a _. rewrite sum_below_constant by lia. lra.
Qed.

(** The uniform policy meets every episode, so Lemma 11's bound on its law bounds each likelihood. *)
Lemma likelihoods_of_near_psrs f g gamma eta tau : is_psr f -> is_psr g -> have_one_interface f g -> has_tests_of f g ->
  tests_last_observations_surely f -> is_regular f gamma -> 0 <= eta -> operators_within f g eta ->
  In tau (histories f (horizon f)) ->
  likelihood_gap f g tau <= powerRZ (IZR (actions f)) (horizon f) * (2 * IZR (horizon f) * IZR (action_sequences f)
    * IZR (action_sequences f) * IZR (observations f) * most_tests f * gamma * eta).
Proof.
  intros Hf Hg Hinterface Htests Hlast Hgamma Heta Hnear Htau. pose proof (psr_sizes f Hf) as Hsizes.
  pose proof (uniform_is_policy f (proj1 Hsizes)) as Hpi. set (A := IZR (actions f)).
  assert (HA : 1 <= A) by (apply IZR_le; lia). pose proof (powerRZ_lt A (horizon f - 1) ltac:(lra)) as Hpower.
  apply Rle_trans with (powerRZ A (horizon f) * (weight (uniform_policy f) tau * likelihood_gap f g tau)).
  { apply in_histories in Htau as [_ Hsteps]; [| lia]. rewrite uniform_weight, Hsteps by lia. fold A.
    rewrite <- (Z.sub_add 1 (horizon f)) at 1. rewrite (powerRZ_add A (horizon f - 1)), powerRZ_1 by lra.
    assert (0 <= likelihood_gap f g tau) by apply Rabs_pos.
    replace (_ * _ * _) with (A * likelihood_gap f g tau) by (field; lra). nra. }
  apply Rmult_le_compat_l; [apply powerRZ_le; lra |].
  apply Rle_trans with (separation_at f g (uniform_policy f) (horizon f)).
  { apply (term_le_sum _ (fun tau => weight _ tau * likelihood_gap f g tau)); [| exact Htau].
    intros rho [Hrho _]%in_histories; [| lia]. apply Rmult_le_pos; [now apply (weight_nonneg f) | apply Rabs_pos]. }
  eapply Rle_trans; [apply separation_by_last_products; auto; now apply psr_products_give_episodes |].
  apply product_gap_by_mass; auto using le_most_tests; [lia |]. intros l Hl.
  pose proof (product_mass_of_psr f g _ l Hg Hinterface Htests Hpi ltac:(lia)).
  pose proof (action_sequences_positive f Hf). lra.
Qed.

Theorem crane_lemma_9_proved : crane_lemma_9_statement.
Proof.
  intros f n F (Hf & Hn & HF & Hlast) _. pose proof (psr_sizes f Hf) as Hsizes. unfold epsilon__crane_lemma_9.
  set (member := member__crane_lemma_9 f n F). set (radius := radius__crane_lemma_9 f n F).
  set (alpha := alpha__crane_lemma_9 f n F). assert (Hcentre : member n = f) by now apply If_true.
  assert (Hclass : is_inhabited (below (n + 1))) by (apply (inhabited_by _ n); ranges).
  assert (Hmembers : forall i, In i (below (n + 1)) ->
    is_psr (member i) /\ have_one_interface f (member i) /\ has_tests_of f (member i)).
  { intros i Hi. unfold member, member__crane_lemma_9. case_If; [split; [exact Hf | repeat split] |].
    destruct (HF i ltac:(ranges)) as (? & ?%same_tests & [? _] & _). auto. }
  assert (Halpha : 0 < alpha <= regularity f).
  { split; [| rewrite <- Hcentre; apply (minimum_le _ (fun i => regularity (member i))); ranges].
    destruct (minimum_attained _ (fun i => regularity (member i)) Hclass)
      as (i & [Hi%regularity_positive _]%Hmembers & E).
    now rewrite <- E in Hi. }
  assert (Hradius : 0 <= 2 * radius).
  { unfold radius, radius__crane_lemma_9. set (widest := maximum _ _). enough (0 <= widest) by lra.
    apply maximum_nonneg. intros [i j] _. apply maximum_nonneg. intros. apply Rabs_pos. }
  (* Every member is within twice the radius of f. *)
  assert (Hnear : forall i, In i (below (n + 1)) -> operators_within f (member i) (2 * radius)).
  { intros i Hi. destruct (Hmembers i Hi) as (Hpsr & Hinterface & Htests).
    apply (near_parameters _ _ _ Hf Hpsr Hinterface Htests Hradius). intros k Hk.
    destruct (Z.eq_dec i n) as [-> | Hother]; [rewrite Hcentre, (Rminus_diag_eq _ _ eq_refl), Rabs_R0; exact Hradius |].
    unfold radius, radius__crane_lemma_9. set (widest := maximum _ _). replace (2 * (widest / 2)) with widest by lra.
    eapply Rle_trans; [| apply (le_maximum _ _ (n, i)), in_pairs; ranges]. cbv beta iota. fold member. rewrite Hcentre.
    exact (le_maximum _ (fun k => Rabs (entry (parameters f) k - entry (parameters (member i)) k)) k Hk). }
  set (delta := powerRZ (IZR (actions f)) (horizon f) * (2 * IZR (horizon f) * IZR (action_sequences f)
    * IZR (action_sequences f) * IZR (observations f) * most_tests f * / alpha * (2 * radius))).
  apply policy_maximum_le; [lia |]. intros pi Hpi. fold member.
  apply Rle_trans with (sum (histories f (horizon f)) (fun tau => weight pi tau * (2 * delta))).
  - apply sum_le. intros tau Htau.
    apply Rmult_le_compat_l; [apply (weight_nonneg f pi Hpi); now apply in_histories in Htau |].
    assert (Hgap : forall i, In i (below (n + 1)) -> Rabs (likelihood f tau - likelihood (member i) tau) <= delta).
    { intros i Hi. destruct (Hmembers i Hi) as (Hpsr & Hinterface & Htests).
      apply likelihoods_of_near_psrs; auto using regular_below_regularity. }
    unfold span, largest, smallest. cbn [indices entry].
    destruct (maximum_attained _ (fun i => likelihood (member i) tau) Hclass) as (i & Hi%Hgap & ->).
    destruct (minimum_attained _ (fun i => likelihood (member i) tau) Hclass) as (j & Hj%Hgap & ->).
    revert Hi Hj. split_Rabs; lra.
  - rewrite sum_times_r, sum_of_weights, powerRZ_add, powerRZ_1 by (try apply not_0_IZR; auto; lia).
    right. unfold delta. field. lra.
Qed.
