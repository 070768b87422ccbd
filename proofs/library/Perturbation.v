(** Operators that are close in every entry give close products, and so close laws. *)

From Pomcheck Require Export Stability Separation.
From Pomcheck Require Import Sums.

Definition has_tests_of (f g : model) : Prop := forall h, (1 <= h <= horizon f)%Z -> tests_of g h = tests_of f h.

Lemma same_test_count f g h : has_tests_of f g -> (1 <= h <= horizon f)%Z -> test_count g h = test_count f h.
Proof. intros Htests Hh. unfold test_count. now rewrite Htests. Qed.

Lemma same_tests f g : has_same_tests f g -> has_tests_of f g.
Proof. intros [_ Htests] h Hh. symmetry. apply Htests. ranges. Qed.

Lemma same_pasts f g h : have_one_interface f g -> pasts g h = pasts f h.
Proof. intros (HA & HO & _). unfold pasts. now rewrite (same_histories f g). Qed.

Lemma same_action_sequences f g : have_one_interface f g -> has_tests_of f g -> action_sequences g = action_sequences f.
Proof.
  intros (_ & _ & HH & _) Htests. unfold action_sequences. rewrite <- HH.
  assert (E : forall h, In h (between 1 (horizon f)) -> action_sequences_at g h = action_sequences_at f h).
  { intros h Hh. unfold action_sequences_at. now rewrite Htests by ranges. }
  induction (between 1 (horizon f)) as [| h rest IH]; [easy |]. cbn. f_equal; auto with datatypes.
Qed.

(** * From products to laws *)

(** The chance of an episode that ends with a test of [m] observations is an entry of the product before that test. *)
Definition products_give_episodes (f g : model) (m : Z) : Prop :=
  forall past v, fits f past -> steps past = (horizon f - m + 1)%Z -> In v (below (test_count f (steps past))) ->
    steps (test f (steps past) v) = m -> likelihood g (with_test past (test f (steps past) v)) = product_along g past v.

Lemma psr_products_give_episodes f g m : is_psr g -> have_one_interface f g -> has_tests_of f g -> (1 <= m)%Z ->
  products_give_episodes f g m.
Proof.
  intros Hg (HA & HO & HH & _) Htests Hm past v Hpast Hsteps Hv _. pose proof (steps_positive past).
  rewrite <- (same_test_count f g) in Hv by (auto; lia). rewrite product_is_joint by (eauto using same_fits; lia).
  unfold joint_state, test. now rewrite Htests by lia.
Qed.

Lemma own_interface f : have_one_interface f f.
Proof. easy. Qed.

Theorem separation_le_product_gap f g pi m : is_psr f -> is_policy f pi -> (1 <= m <= horizon f)%Z ->
  incl (histories f m) (tests_of f (horizon f - m + 1)) -> products_give_episodes f g m ->
  separation_at f g pi (horizon f) <= product_gap f g pi (horizon f - m).
Proof.
  intros Hf Hpi Hm Hfutures Hg. pose proof (psr_sizes f Hf). unfold separation_at.
  rewrite <- (Z.sub_add m (horizon f)) at 1. rewrite sum_after_pasts by lia.
  apply sum_le. intros past [Hpast Hsteps]%past_fits; [| lia]. rewrite <- Hsteps in *.
  pose proof (weight_nonneg f pi Hpi past Hpast).
  set (gap u := If steps u = m then likelihood_gap f g (with_test past u) else 0).
  apply Rle_trans with (weight pi past * sum (histories f m) gap).
  { rewrite <- sum_times_l. apply sum_le. intros u [Hu Hlength]%in_histories; [| lia]. unfold gap.
    rewrite If_true by easy.
    apply Rmult_le_compat_r; [apply Rabs_pos | now apply (weight_with_test_le f)]. }
  apply Rmult_le_compat_l; [easy |].
  eapply Rle_trans; [apply (sum_distinct_le _ _ gap (histories_distinct f m) Hfutures) |].
  { intros u _. unfold gap. case_If; [apply Rabs_pos | lra]. }
  rewrite sum_history_at. apply sum_le. intros v Hv. unfold gap. case_If; [| apply Rabs_pos].
  rewrite <- Hg, product_is_joint by (auto; lia). apply Rle_refl.
Qed.

(** * From entries to products *)

Definition operators_within (f g : model) (eta : R) : Prop :=
  (forall u, In u (below (test_count f 1)) -> Rabs (entry (start f) u - entry (start g) u) <= eta)
  /\ forall h o a u v, (1 <= h < horizon f)%Z -> is_observation f o -> is_action f a ->
       In u (below (test_count f (h + 1))) -> In v (below (test_count f h)) ->
       Rabs (cell (operator f h o a) u v - cell (operator g h o a) u v) <= eta.

(** Σ π(τ_h) ‖b(τ_h)‖₁, for the products of [g]. *)
Definition product_mass (f g : model) (pi : policy) (h : Z) : R :=
  sum (pasts f h) (fun past => weight pi past * size_at f (h + 1) (product_along g past)).

Lemma product_mass_of_psr f g pi h : is_psr g -> have_one_interface f g -> has_tests_of f g -> is_policy f pi ->
  (0 <= h < horizon f)%Z -> product_mass f g pi h <= IZR (action_sequences f).
Proof.
  intros Hg Hinterface Htests Hpi Hh. unfold product_mass, size_at.
  rewrite <- (same_action_sequences f g), <- (same_pasts f g), <- (same_test_count f g) by (auto; lia).
  destruct Hinterface as (HA & _ & HH & _). apply (same_policies f g pi HA HH) in Hpi.
  rewrite <- (Rmult_1_r (IZR _)), <- (sum_past_chances g (psr_is_consistent g Hg) pi h), <- sum_times_l by (auto; lia).
  apply sum_le. intros past [Hpast Hsteps]%past_fits; [| lia]. rewrite <- Hsteps.
  rewrite (sum_ext _ _ (fun u => Rabs (joint_state g past u))) by (intros; now rewrite product_is_joint by (auto; lia)).
  pose proof (sum_joint_state g Hg past Hpast ltac:(lia)). pose proof (weight_nonneg g pi Hpi past Hpast). nra.
Qed.

Section Near.
  Variables (f g : model) (pi : policy) (gamma eta most : R).
  Hypotheses (Hf : is_psr f) (Htests : has_tests_of f g) (Hpi : is_policy f pi) (Hgamma : is_regular f gamma).
  Hypotheses (Heta : 0 <= eta) (Hnear : operators_within f g eta).
  Hypothesis Hmost : forall h, (1 <= h <= horizon f)%Z -> IZR (test_count f h) <= most.
  Let U_A := IZR (action_sequences f).
  Let O := IZR (observations f).

  Let size_le h x b : (1 <= h <= horizon f)%Z -> 0 <= b -> (forall u, In u (below (test_count f h)) ->
    Rabs (x u) <= b) ->
    size_at f h x <= most * b.
  Proof.
    intros Hh Hb Hx. eapply Rle_trans; [apply sum_le, Hx |]. rewrite sum_below_constant by apply Zle_0_nat.
    apply Rmult_le_compat_r; auto.
  Qed.

  Lemma most_tests_nonneg : 0 <= most.
  Proof. pose proof (psr_sizes f Hf). eapply Rle_trans; [| apply (Hmost 1); lia]. apply IZR_le, Zle_0_nat. Qed.

  Lemma operator_gap_le h : (0 <= h)%Z -> (h + 1 < horizon f)%Z ->
    operator_gap f g pi (h + 1) <= O * (most * eta) * product_mass f g pi h.
  Proof.
    intros Hh Hhorizon. pose proof (psr_sizes f Hf). unfold operator_gap, product_mass.
    rewrite sum_seeing, <- sum_times_l by lia. apply sum_le. intros past [Hpast Hsteps]%past_fits; [| easy].
    rewrite Rmult_assoc. unfold O. rewrite <- sum_below_constant by lia. apply sum_le. intros o Ho%in_observations.
    rewrite <- (Rmult_1_l (most * eta * _)), <- (sum_chances_to_take f pi Hpi (seeing past o)), <- sum_times_r.
    apply sum_le. intros a Ha%in_actions. unfold weight_with.
    rewrite weight_seeing, last_seen_seeing, product_along_seeing.
    set (x := product_along g past). set (error := size_at _ _ _).
    enough (error <= most * (eta * size_at f (h + 1) x)).
    { pose proof (Rmult_le_pos _ _ (weight_nonneg f pi Hpi past Hpast)
        (chance_to_take_nonneg f pi Hpi (seeing past o) a Ha)). nra. }
    apply size_le; [lia | auto using Rmult_le_pos, size_at_nonneg |]. intros u Hu. unfold applied, size_at.
    rewrite (same_test_count f g), <- sum_minus, <- sum_times_l by (auto; lia).
    eapply Rle_trans; [apply abs_sum | apply sum_le]. intros v Hv. rewrite <- Rmult_minus_distr_r, Rabs_mult.
    apply Rmult_le_compat_r; [apply Rabs_pos | apply Hnear; auto; lia].
  Qed.

  (** If the products of [g] have had a mass of at most 2 U_A so far, their error is at most this. *)
  Lemma product_gap_by_mass h :
    (0 <= h < horizon f)%Z -> (forall l, (0 <= l < h)%Z -> product_mass f g pi l <= 2 * U_A) ->
    product_gap f g pi h <= 2 * IZR (horizon f) * U_A * U_A * O * most * gamma * eta.
  Proof.
    intros Hh Hmass. pose proof (psr_sizes f Hf). pose proof (Rmult_le_pos _ _ most_tests_nonneg Heta) as Hunit.
    assert (1 <= U_A /\ 1 <= O) as [HU HO] by (split; [now apply action_sequences_positive | apply IZR_le; lia]).
    assert (Hstart : product_gap f g pi 0 <= most * eta).
    { unfold product_gap. rewrite sum_pasts_first by lia. cbn [weight]. rewrite Rmult_1_l.
      apply size_le; [lia | easy | apply Hnear]. }
    assert (Hsteps : sum (between 1 h) (operator_gap f g pi) <= IZR h * (O * (most * eta) * (2 * U_A))).
    { replace (IZR h) with (IZR (count_of (between 1 h))) by (rewrite count_between; f_equal; lia).
      rewrite <- sum_constant. apply sum_le. intros l Hl. rewrite <- (Z.sub_add 1 l).
      eapply Rle_trans; [apply operator_gap_le; ranges | apply Rmult_le_compat_l; [nra | apply Hmass; ranges]]. }
    eapply Rle_trans; [now apply (errors_add_up f Hf gamma) |]. fold U_A.
    replace (2 * _ * _ * _ * _ * _ * _ * _) with (U_A * gamma * (IZR (horizon f) * (O * (most * eta) * (2 * U_A))))
      by ring.
    apply Rmult_le_compat_l; [pose proof (stability_at_least_1 f Hf gamma Hgamma); unfold U_A; lra |].
    assert (IZR h + 1 <= IZR (horizon f)) by (rewrite <- plus_IZR; apply IZR_le; lia).
    assert (1 <= O * U_A) by nra. assert (most * eta <= O * (most * eta) * (2 * U_A)) by nra. nra.
  Qed.

  (** While that error is at most U_A, it keeps the mass below 2 U_A. *)
  Theorem product_gap_of_near h : (0 <= h < horizon f)%Z ->
    2 * IZR (horizon f) * U_A * U_A * O * most * gamma * eta <= U_A ->
    product_gap f g pi h <= 2 * IZR (horizon f) * U_A * U_A * O * most * gamma * eta.
  Proof.
    intros Hh Hsmall. induction h as [h IH] using (well_founded_ind (Z.lt_wf 0)).
    apply product_gap_by_mass; [easy |]. intros l Hl. specialize (IH l Hl ltac:(lia)).
    pose proof (product_mass_of_psr f f pi l Hf (own_interface f) (fun _ _ => eq_refl) Hpi ltac:(lia)) as Hown.
    fold U_A in Hown. enough (product_mass f g pi l <= product_mass f f pi l + product_gap f g pi l) by lra.
    unfold product_mass, product_gap. rewrite <- sum_plus. apply sum_le. intros past [Hpast _]%past_fits; [| lia].
    rewrite <- Rmult_plus_distr_l. apply Rmult_le_compat_l; [now apply (weight_nonneg f) |].
    unfold size_at. rewrite <- sum_plus. apply sum_le. intros u _. split_Rabs; lra.
  Qed.
End Near.
