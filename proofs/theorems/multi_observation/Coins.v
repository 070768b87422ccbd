(** What k tosses reveal of a coin: the polynomials of degree k in its bias. *)

From Pomcheck Require Export Rank Digits.

Section Coins.
  Variables (range : list Z) (coin : Z -> Z -> R).
  Hypothesis Hcoin : forall s, coin s 0 = 1 - coin s 1.

  Definition tosses (k : Z) : matrix Z Z := Matrix range (below (2 ^ k)) (fun s => chance_of_digits 2 (coin s) k).

  (** The chance of a sequence depends only on the number of its heads. *)
  Lemma chance_by_heads k : (0 <= k)%Z -> forall w, exists j, In j (below (k + 1)) /\ forall s,
    chance_of_digits 2 (coin s) k w = coin s 1 ^ Z.to_nat j * coin s 0 ^ Z.to_nat (k - j).
  Proof.
    revert k. refine (induction_up _ 0 _ _).
    - intros w. exists 0%Z. split; [ranges | intros; cbn; ring].
    - intros k Hk IH w. destruct (IH (w / 2)%Z) as (j & Hj%in_below & E). pose proof (Z.mod_pos_bound w 2 eq_refl).
      exists (j + w mod 2)%Z. split; [ranges |]. intros s.
      rewrite (Z.div_mod w 2), (Z.mul_comm 2), chance_of_digits_next, E at 1 by lia.
      assert (w mod 2 = 0 \/ w mod 2 = 1)%Z as [-> | ->] by lia.
      + rewrite Z.add_0_r. replace (Z.to_nat (k + 1 - j)) with (S (Z.to_nat (k - j))) by lia. cbn [pow]. ring.
      + replace (k + 1 - (j + 1))%Z with (k - j)%Z by ring. replace (Z.to_nat (j + 1)) with (S (Z.to_nat j)) by lia.
        cbn [pow]. ring.
  Qed.

  Theorem rank_tosses_le k : (0 <= k)%Z -> (rank (tosses k) <= k + 1)%Z.
  Proof.
    intros Hk.
    pose (by_heads := Matrix range (below (k + 1)) (fun s j => coin s 1 ^ Z.to_nat j * coin s 0 ^ Z.to_nat (k - j))).
    rewrite (rank_spanned_columns by_heads), rank_le_columns; [cbn [columns by_heads]; rewrite count_below;
      lia | easy |].
    intros w _. destruct (chance_by_heads k Hk w) as (j & Hj & E).
    eapply row_space_ext; [apply (row_in_row_space (transpose by_heads) j Hj) | intros s _; apply E].
  Qed.

  (** Weights that cancel all sequences of k tosses cancel any product of k linear functions of the bias. *)
  Lemma cancelling_weights (roots : list Z) : forall c : Z -> R,
    (forall w, In w (below (2 ^ count_of roots)) ->
       sum range (fun s => c s * chance_of_digits 2 (coin s) (count_of roots) w) = 0) ->
    sum range (fun s => c s * product roots (fun r => coin s 1 - coin r 1)) = 0.
  Proof.
    induction roots as [| r roots IH]; intros c H; [apply (H 0%Z); now left |].
    assert (Hk : (0 <= count_of roots)%Z) by (unfold count_of; lia).
    replace (count_of (r :: roots)) with (count_of roots + 1)%Z in H by (unfold count_of; cbn [length]; lia).
    rewrite <- (IH (fun s => c s * (coin s 1 - coin r 1))); [apply sum_ext; intros; cbn; unfold product; ring |].
    intros w Hw. rewrite Z.pow_add_r in H by easy. transitivity (coin r 0 * 0 - coin r 1 * 0); [| ring].
    rewrite <- (H (w * 2 + 1)%Z) at 1 by ranges. rewrite <- (H (w * 2 + 0)%Z) by ranges.
    rewrite <- !sum_times_l, <- sum_minus. apply sum_ext. intros s _. rewrite !chance_of_digits_next, !Hcoin by easy.
    ring.
  Qed.

  (** So k tosses reveal k + 1 coins of distinct biases. *)
  Theorem rank_tosses k : NoDup range -> count_of range = (k + 1)%Z ->
    (forall s r, In s range -> In r range -> s <> r -> coin s 1 <> coin r 1) -> rank (tosses k) = (k + 1)%Z.
  Proof.
    intros Hdistinct Hcount Hbiases. rewrite <- Hcount. apply (independent_rows_full_rank (tosses k) Hdistinct).
    intros c Hc s Hs. cbn [rows columns cell tosses] in *. destruct (in_split _ _ Hs) as (before & after & E).
    assert (Hothers : forall r, In r (before ++ after) <-> In r range /\ r <> s).
    { rewrite E in *. apply NoDup_remove_2 in Hdistinct. intros r. rewrite !in_app_iff in *. cbn. intuition
        congruence. }
    replace k with (count_of (before ++ after)) in Hc by (unfold count_of in *; rewrite E, app_length in *;
      cbn in Hcount; lia).
    apply cancelling_weights in Hc.
    assert (Hzero : forall roots t, product roots (fun r => coin t 1 - coin r 1) = 0 <-> exists r,
      In r roots /\ coin t 1 = coin r 1).
    { intros roots t. rewrite <- Exists_exists.
      induction roots as [| r roots IH]; [rewrite Exists_nil; cbn; split; [lra | easy] |].
      rewrite Exists_cons, <- IH. unfold product. cbn.
      split; [intros [|]%Rmult_integral; [left; lra | now right] | intros [-> | ->]; ring]. }
    rewrite (sum_single _ _ s Hdistinct Hs) in Hc.
    - apply Rmult_integral in Hc as [| (r & [Hr Hne]%Hothers & Esame)%Hzero]; [easy |]. now destruct (Hbiases r s).
    - intros t Ht Hne. apply Rmult_eq_0_compat_l, Hzero. exists t. now rewrite Hothers.
  Qed.
End Coins.
