(** Episodes that take the actions of the core tests reveal the errors in the products of a PSR. *)

From Pomcheck Require Export Perturbation.
From Pomcheck Require Import Sums.

(** From step [h] on, [tau] takes the actions of [u]. *)
Definition takes_actions_of (tau : history) (h : Z) (u : history) : Prop :=
  every (between 1 (steps u - 1)) (fun k => action_at tau (h + k - 1) = action_at u k).

Lemma takes_own_actions past rho u :
  actions_of rho = actions_of u -> takes_actions_of (with_test past rho) (steps past) u.
Proof.
  revert rho. induction u as [o | u IH a o]; intros rho E k Hk; [cbn [steps] in Hk; ranges |].
  destruct rho as [seen | rho c seen]; [now apply app_cons_not_nil in E |].
  cbn [actions_of] in E. apply app_inj_tail in E as [E ->].
  assert (steps rho = steps u) by now rewrite !steps_by_actions, E. cbn [steps] in Hk. rewrite with_test_extend.
  destruct (Z.eq_dec k (steps u)) as [-> | Hearlier].
  - rewrite !action_at_last; rewrite ?steps_with_test; lia.
  - rewrite !action_at_extend; rewrite ?steps_with_test; try apply (IH rho E); ranges.
Qed.

Lemma same_actions_taken rho u : steps rho = steps u -> takes_actions_of rho 1 u -> actions_of rho = actions_of u.
Proof.
  revert rho. induction u as [o | u IH a o]; intros [seen | rho c seen]; cbn [steps actions_of]; intros Hsteps Htakes;
    try pose proof (steps_positive u); try pose proof (steps_positive rho); [easy | lia | lia |].
  unfold takes_actions_of, every in Htakes. cbn [steps] in Htakes. f_equal.
  - apply IH; [lia |]. intros k Hk. specialize (Htakes k ltac:(ranges)).
    now rewrite !action_at_extend in Htakes by ranges.
  - specialize (Htakes (steps u) ltac:(ranges)). rewrite !action_at_last in Htakes by lia. congruence.
Qed.

Lemma variants_distinct M u : NoDup (variants M u).
Proof.
  induction u as [o | u IH a o]; [apply (histories_distinct M 1) |]. apply flat_map_distinct; [easy | |].
  - intros rho. apply FinFun.Injective_map_NoDup; [now intros ? ? [= ->] | apply below_distinct].
  - intros rho other tau (seen & <- & _)%in_map_iff (? & E & _)%in_map_iff. congruence.
Qed.

Section TestRuns.
  Variables (f g : model) (pi : policy) (h : Z).
  Hypotheses (Hf : is_psr f) (Hg : is_psr g) (Hinterface : have_one_interface f g) (Htests : has_tests_of f g).
  Hypotheses (Hpi : is_policy f pi) (Hh : (0 <= h < horizon f)%Z).

  (** The chance that π takes the first h − 1 actions of [tau]. *)
  Let lead_in (tau : history) : R := weight pi (prefix tau (Z.max h 1)).

  (** The errors in the products after [h] actions, of which π chooses all but the last. *)
  Definition product_gap_by_action : R :=
    sum (pasts f h) (fun past => lead_in past
      * size_at f (h + 1) (fun u => product_along f past u - product_along g past u)).

  (** The chance of the later actions of [tau], if those of [u] follow step [h], and then uniform ones. *)
  Definition test_run_chance (u tau : history) : R :=
    (If takes_actions_of tau (h + 1) u then 1 else 0) / powerRZ (IZR (actions f)) (horizon f - h - steps u).

  Let lead_in_nonneg tau : fits f tau -> 0 <= lead_in tau.
  Proof. intros Htau. now apply (weight_nonneg f), fits_prefix. Qed.

  Let lead_in_with_test past rho : steps past = (h + 1)%Z -> lead_in (with_test past rho) = lead_in past.
  Proof.
    unfold lead_in. destruct past as [o | before a o]; cbn [steps with_test]; intros Hsteps.
    - replace (Z.max h 1) with 1%Z by lia. now rewrite prefix_first.
    - pose proof (steps_positive before). now rewrite prefix_join, prefix_extend by lia.
  Qed.

  Lemma one_test_run u : fits f u -> (h + steps u <= horizon f)%Z ->
    sum (pasts f h) (fun past => lead_in past * sum (variants f u) (fun rho => likelihood_gap f g (with_test past rho)))
    <= sum (histories f (horizon f)) (fun tau => lead_in tau * (test_run_chance u tau * likelihood_gap f g tau)).
  Proof.
    intros Hu Hroom. pose proof (psr_sizes f Hf) as Hsizes. pose proof (steps_positive u).
    set (A := IZR (actions f)). assert (HA : 1 <= A) by (apply IZR_le; lia). set (k := (h + steps u)%Z).
    set (c tau := lead_in tau * If takes_actions_of tau (h + 1) u then 1 else 0).
    assert (Hc : forall tau, fits f tau -> 0 <= c tau) by (intros tau Htau%lead_in_nonneg; unfold c; case_If; lra).
    assert (Hpower : forall n, 0 < powerRZ A n) by (intros; apply powerRZ_lt; lra).
    apply Rle_trans with (sum (histories f k) (fun tau => c tau * likelihood_gap f g tau)).
    { unfold k. rewrite sum_after_pasts by lia. apply sum_le. intros past [Hpast Hsteps]%past_fits; [| lia].
      eapply Rle_trans; [| apply (sum_distinct_le _ _ _ (variants_distinct f u))].
      - rewrite <- sum_times_l. apply sum_le. intros rho [_ E]%in_variants; [| easy]. unfold c.
        rewrite lead_in_with_test, If_true by (rewrite <- ?Hsteps; auto using takes_own_actions). lra.
      - intros rho Hrho. apply in_histories; auto using variant_steps.
      - intros rho [Hrho _]%in_histories; [| easy].
        apply Rmult_le_pos; [now apply Hc, fits_with_test | apply Rabs_pos]. }
    (* Uniform actions to the end of the episode lose nothing. *)
    eapply Rle_trans; [| eapply Rle_trans; [apply (weighted_separation_grows f g (psr_is_consistent f Hf)
      (psr_is_consistent g Hg) Hinterface _ (uniform_is_policy f (proj1 Hsizes))
          (fun tau => c tau * powerRZ A (k - 1)) k
      (horizon f)) |]]; try lia.
    - apply sum_le. intros tau [_ Hsteps]%in_histories; [| lia]. rewrite uniform_weight, Hsteps by lia. fold A.
      right. field. apply Rgt_not_eq, Hpower.
    - intros tau Htau. apply Rmult_le_pos; auto using Rlt_le.
    - apply sum_le. intros tau [_ Hsteps]%in_histories; [| lia]. rewrite uniform_weight, Hsteps by lia.
      unfold c, test_run_chance, lead_in. fold A. rewrite prefix_prefix by lia.
      replace (horizon f - 1)%Z with (k - 1 + (horizon f - h - steps u))%Z by lia.
      rewrite (powerRZ_add A (k - 1)) by lra.
      assert (Hsame : takes_actions_of (prefix tau k) (h + 1) u <-> takes_actions_of tau (h + 1) u).
      { split; intros Htakes j Hj; rewrite <- (Htakes j Hj), action_at_prefix by ranges; easy. }
      right. case_If; case_If; try tauto; field; split; apply Rgt_not_eq, Hpower.
  Qed.

  (** [leads] marks some tests of step h + 1, among which is every sequence of actions of those tests. *)
  Theorem test_runs_bound_products (leads : Z -> Prop) :
    (forall v, In v (below (test_count f (h + 1))) -> exists u,
       In u (below (test_count f (h + 1))) /\ leads u
         /\ actions_of (test f (h + 1) v) = actions_of (test f (h + 1) u)) ->
    product_gap_by_action <= sum (histories f (horizon f)) (fun tau => lead_in tau *
      (sum (below (test_count f (h + 1))) (fun u => If leads u then test_run_chance (test f (h + 1) u) tau else 0)
       * likelihood_gap f g tau)).
  Proof.
    intros Hcover. set (range := below (test_count f (h + 1))) in *.
    set (leaders := flat_map (fun u => If leads u then [test f (h + 1) u] else []) range).
    assert (Hleaders : forall u, In u leaders -> fits f u /\ (h + 1 + steps u - 1 <= horizon f)%Z).
    { intros u (v & Hv & Hu)%in_flat_map. revert Hu. case_If; [intros [<- | []]; apply test_fits; auto; lia | easy]. }
    apply Rle_trans with (sum leaders (fun u => sum (pasts f h) (fun past =>
      lead_in past * sum (variants f u) (fun rho => likelihood_gap f g (with_test past rho))))).
    - rewrite sum_swap. apply sum_le. intros past [Hpast Hsteps]%past_fits; [| lia]. rewrite sum_times_l.
      apply Rmult_le_compat_l; [auto |]. eapply Rle_trans; [| apply (sum_by_actions f (tests_of f (h + 1)))].
      + rewrite (sum_history_at (tests_of _ _)). apply sum_le. intros v Hv. destruct Hinterface as (HA & HO & HH & _).
        rewrite !product_is_joint; eauto using same_fits; rewrite ?Hsteps, ?(same_test_count f g) by (auto; lia);
          try easy; try lia.
        unfold joint_state, test. rewrite Hsteps, Htests by lia. apply Rle_refl.
      + apply tests_distinct; auto; lia.
      + apply Hleaders.
      + intros rho Hrho. split; [apply (listed_test_fits f Hf (h + 1)); auto; lia |].
        apply (In_nth _ _ (first_seen 0)) in Hrho as (n & Hn & <-).
        destruct (Hcover (Z.of_nat n)) as (u & Hu & Hleads & E); [unfold range, test_count, count_of; ranges |].
        exists (test f (h + 1) u). rewrite <- E. split; [| unfold test, history_at; now rewrite Nat2Z.id].
        apply in_flat_map. exists u. rewrite If_true by easy. cbn. auto.
      + intros. apply Rabs_pos.
    - eapply Rle_trans; [apply sum_le; intros u []%Hleaders; apply one_test_run; [easy | lia] |]. cbv beta.
      rewrite sum_swap. apply sum_le. intros tau _. rewrite sum_times_l, sum_times_r. right. do 2 f_equal.
      unfold leaders. rewrite sum_flat_map. apply sum_ext. intros u _. case_If; cbn; lra.
  Qed.
End TestRuns.
