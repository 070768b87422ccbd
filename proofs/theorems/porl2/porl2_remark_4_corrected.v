(** Remark 4, repaired: a window that needs a value shows only observations that are in the data. *)

From Pomcheck Require Import Planner.

Lemma indicator_range P : 0 <= IZR (indicator P) <= 1.
Proof. unfold indicator. case_If; lra. Qed.

Section Episodes.
  Variables (K O A H L : Z) (observed taken : Z -> Z -> Z).
  Hypotheses (HK : (1 <= K)%Z) (HA : (1 <= A)%Z) (HL : (1 <= L)%Z).

  Local Notation seen := (seen K observed).
  Local Notation needed := (needed K O A L observed taken).
  Local Notation count_from := (count_from K O A L observed taken).
  Local Notation n := (n K O H observed).

  (** 1 if the data hold the observation at some step, and else 0. *)
  Let ever (o : Z) : R := maximum (between 1 H) (fun h => seen h o).

  Fixpoint is_marked (z : history) : Prop :=
    match z with first_seen o => 1 <= ever o | extend before _ o => is_marked before /\ 1 <= ever o end.

  Lemma ever_nonneg o : 0 <= ever o.
  Proof. do 2 (apply maximum_nonneg; intros ? _). apply indicator_range. Qed.

  Lemma observed_ever i h : In i (below K) -> (1 <= h <= H)%Z -> 1 <= ever (observed i h).
  Proof.
    intros Hi Hh%in_between. eapply Rle_trans; [| exact (le_maximum _ _ h Hh)].
    eapply Rle_trans; [| exact (le_maximum _ _ i Hi)]. unfold indicator. rewrite If_true by easy. lra.
  Qed.

  Lemma seen_ever h o : (1 <= h <= H)%Z -> seen h o <> 0 -> 1 <= ever o.
  Proof.
    intros Hh. unfold Statements.seen.
    edestruct (maximum_attained (below K)) as (i & Hi & ->); [apply (inhabited_by _ 0%Z); ranges |].
    unfold indicator. case_If as E; [intros _; rewrite <- E; now apply observed_ever | easy].
  Qed.

  Lemma marked_suffix z k : is_marked z -> is_marked (suffix z k).
  Proof. induction z; [easy |]. cbn [suffix]. destruct (_ <=? _)%Z; cbn [is_marked]; tauto. Qed.

  Lemma marked_join tau a z : is_marked (join tau a z) -> is_marked z.
  Proof. induction z; cbn [join is_marked]; tauto. Qed.

  Lemma episode_is_marked i h : In i (below K) -> (1 <= h)%Z -> (h <= H)%Z -> is_marked (up_to observed taken i h).
  Proof.
    intros Hi. assert (Hunfold : forall k, (1 <= k)%Z ->
      up_to observed taken i k = up_to_step observed taken i (up_to observed taken i) k).
    { apply (recursive_unfold _ (fun k => 1 <= k)%Z (fun k => k)). intros k f g Hk E. unfold up_to_step.
      case_If; [easy |]. now rewrite E by lia. }
    revert h. refine (induction_up _ 1 _ _); [intros Hlast | intros h Hh IH Hlast]; rewrite Hunfold by lia;
      unfold up_to_step.
    - rewrite If_true by easy. apply observed_ever; [easy | lia].
    - rewrite If_false, Z.add_simpl_r by lia. split; [apply IH | apply observed_ever]; auto; lia.
  Qed.

  Let mark (z : history) : R := If is_marked z then 1 else 0.

  Lemma mark_nonneg z : 0 <= mark z.
  Proof. unfold mark. case_If; lra. Qed.

  Lemma mark_mono y z : (is_marked y -> is_marked z) -> mark y <= mark z.
  Proof. intros Himplies. unfold mark. do 2 case_If; lra || tauto. Qed.

  Lemma held_is_marked h z : (1 <= h <= H)%Z -> held K L observed taken h z <= mark z.
  Proof.
    intros Hh. apply maximum_le_nonneg; [apply mark_nonneg |]. intros i Hi. unfold indicator.
    case_If as E; [| apply mark_nonneg]. unfold mark. rewrite If_true; [lra |]. rewrite <- E.
    now apply marked_suffix, episode_is_marked.
  Qed.

  Lemma needed_unfold h z : (1 <= h)%Z ->
    needed h z = needed_step K O A L observed taken (recursive (needed_step K O A L observed taken)) (h, z).
  Proof.
    intros Hh.
    apply (recursive_unfold _ (fun x => 1 <= fst x)%Z fst); [| exact Hh]. intros [k y] f g Hk E. cbn [fst] in Hk.
    unfold needed_step. case_If as Hstop; [easy |]. assert (k <> 1)%Z by tauto. case_If; [easy |].
    case_If; f_equal; [| apply maximum_ext; intros [o a] _]; apply E; cbn [fst]; lia.
  Qed.

  Lemma needed_is_marked h : (1 <= h)%Z -> (h <= H)%Z -> forall z, steps z = Z.min h L -> needed h z <= mark z.
  Proof.
    revert h. refine (induction_up _ 1 _ _); [intros Hlast | intros h Hh IH Hlast]; intros z Hsteps;
      rewrite needed_unfold by lia; unfold needed_step at 1.
    { rewrite If_true by auto. apply held_is_marked. lia. }
    pose proof (held_is_marked (h + 1) z ltac:(lia)) as Hheld. case_If as Hstop; [exact Hheld |].
    assert (Hever : 1 <= ever (last_seen z)).
    { rewrite <- last_observation_seen. apply (seen_ever (h + 1)); [lia | tauto]. }
    destruct z as [o | z a o]; cbn [steps last_seen] in Hsteps, Hever.
    { unfold mark. rewrite !If_true by (exact Hever || lia). lra. }
    pose proof (steps_positive z). rewrite If_false, Z.add_simpl_r by lia.
    case_If; (apply Rmax_lub; [exact Hheld |]); rewrite prefix_extend, prefix_whole by lia.
    - eapply Rle_trans; [apply IH; lia | now apply mark_mono].
    - apply maximum_le_nonneg; [apply mark_nonneg |]. intros [first c] _.
      eapply Rle_trans; [apply IH; rewrite ?steps_join; cbn [steps]; lia | apply mark_mono].
      now intros Hmarked%marked_join.
  Qed.

  (** Each further step of a window has A actions and n observations to choose from. *)
  Lemma count_from_bound h : (1 <= h <= H)%Z -> forall z, (steps z <= Z.min h L)%Z ->
    count_from h z <= mark z * (n * IZR A) ^ Z.to_nat (Z.min h L - steps z).
  Proof.
    intros Hh. refine (backward_induction _ _ _). intros z Hsteps IH. unfold Statements.count_from at 1.
    rewrite (recursive_unfold _ (fun z => steps z <= Z.min h L)%Z (fun z => Z.min h L - steps z)%Z); [| | exact Hsteps].
    2: { intros y f g Hy E. unfold count_from_step. case_If; [easy |]. do 2 (apply sum_ext; intros ? _).
         apply E; cbn [steps]; lia. }
    unfold count_from_step at 1. case_If as Hwhole.
    { rewrite Hwhole, Z.sub_diag, Rmult_1_r. now apply needed_is_marked. }
    replace (Z.to_nat _) with (S (Z.to_nat (Z.min h L - (steps z + 1)))) by lia. cbn [pow]. set (rest := _ ^ _).
    assert (Hrest : 0 <= rest).
    { apply pow_le, Rmult_le_pos; [apply sum_nonneg; intros; apply ever_nonneg | apply IZR_le; lia]. }
    apply Rle_trans with (sum (below A) (fun _ => sum (below O) (fun o => mark z * ever o * rest))).
    - apply sum_le. intros a _. apply sum_le. intros o _. eapply Rle_trans; [apply IH; lia |].
      apply Rmult_le_compat_r; [exact Hrest |]. pose proof (ever_nonneg o). unfold mark. cbn [is_marked].
      do 2 case_If; tauto || lra.
    - rewrite sum_below_constant, sum_times_r, sum_times_l by lia. change (sum (below O) ever) with n. lra.
  Qed.

  Lemma count_bound h : (1 <= h <= H)%Z -> In (observed 0 1)%Z (below O) ->
    count K O A L observed taken h <= n * (n * IZR A) ^ Z.to_nat (L - 1).
  Proof.
    intros Hh Hfirst. assert (Hn : 1 <= n).
    { eapply Rle_trans; [apply (observed_ever 0 1); ranges | apply (term_le_sum _ ever); auto using ever_nonneg]. }
    assert (Hbase : 1 <= n * IZR A) by (pose proof (IZR_le _ _ HA); nra).
    change (n * ?x ^ ?k) with (sum (below O) ever * x ^ k). rewrite <- sum_times_r. apply sum_le. intros o _.
    eapply Rle_trans; [apply count_from_bound; cbn [steps]; lia |].
    apply Rmult_le_compat; [apply mark_nonneg | apply pow_le; lra | | apply Rle_pow; cbn [steps]; [lra | lia]].
    unfold mark. case_If; [easy | apply ever_nonneg].
  Qed.
End Episodes.

Theorem porl2_remark_4_corrected_proved : porl2_remark_4_corrected_statement.
Proof.
  intros K O A H L observed taken (HK & _ & HA & HH & HL & Hobserved & _) h Hh%in_between _.
  eapply Rle_trans; [apply (count_bound K O A H); auto; apply Hobserved; ranges | right].
  rewrite Rpow_mult_distr, <- Rmult_assoc, tech_pow_Rmult, !pow_powerRZ. do 2 f_equal; lia.
Qed.
