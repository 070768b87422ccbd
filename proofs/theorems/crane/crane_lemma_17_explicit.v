(** CRANE, Lemma 17, with its constant: an eluder bound in the 1-norm. Each round multiplies the volume of a body, which
    in the end lies within k + 1 times the first. *)

From Pomcheck Require Import Statements Eluder Logarithms Sums.

Section Rounds.
  Variables (d n_w n_x k : Z) (W X : Z -> matrix Z Z) (r w gamma : R).
  Hypotheses (Hd : (1 <= d)%Z) (Hk : (1 <= k)%Z).
  Let cost (s t : Z) : R := sum (below n_x) (fun j => load d (below n_w) (cell (W s)) (cell (X t) j)).
  Hypothesis Hr : forall t, (1 <= t <= k)%Z -> sum (below n_x) (fun j => norm1 (Vector (below d) (cell (X t) j))) <= r.
  Hypothesis Hw : forall t l, (1 <= t <= k)%Z -> In l (below d) ->
    sum (below n_w) (fun i => Rabs (cell (W t) i l)) <= w.
  Hypothesis Hgamma : forall t, (1 <= t <= k)%Z -> sum (between 1 (t - 1)) (cost t) <= gamma.

  Let cost_nonneg s t : 0 <= cost s t.
  Proof. apply sum_nonneg. intros; apply load_nonneg. Qed.

  Let bounds_nonneg : 0 <= r /\ 0 <= w /\ 0 <= gamma.
  Proof.
    repeat split; [eapply Rle_trans; [| apply (Hr 1)] | eapply Rle_trans; [| apply (Hw 1 0)]
      | eapply Rle_trans; [| apply (Hgamma 1)]]; try ranges; apply sum_nonneg; auto using Rabs_pos, norm1_nonneg.
  Qed.

  Let own_cost t : (1 <= t <= k)%Z -> cost t t <= w * r.
  Proof.
    intros Ht. eapply Rle_trans; [| apply Rmult_le_compat_l, (Hr t Ht); apply bounds_nonneg].
    rewrite <- sum_times_l. apply sum_le. intros j _. rewrite Rmult_comm.
    apply (load_of_combination d _ _ _ (cell (X t) j) (fun l i => If l = i then 1 else 0)).
    - intros l Hl. now rewrite sum_unit_r by auto using below_distinct.
    - intros l Hl. eapply Rle_trans; [| apply (Hw t l Ht Hl)]. apply sum_le. intros i _. rewrite dot_comm. unfold dot.
      rewrite sum_unit_l by auto using below_distinct. lra.
  Qed.

  Let width (t : Z) (u : Z -> R) : R :=
    sum (between 1 t) (fun s => sum (below n_x) (fun j => Rabs (dot (below d) u (cell (X s) j)))).
  Let b := w * r + gamma.

  (** A round whose own cost is y times [b] multiplies the volume by 1 + y, which is at least 2^y. *)
  Let volume_grows : 0 < r -> 0 < b -> forall t, (0 <= t)%Z -> (t <= k)%Z ->
    spans_volume d r (width t) (exp (IZR d * ln r + sum (between 1 t) (fun s => cost s s) / b * ln 2)).
  Proof.
    intros Hpositive Hb. refine (induction_up _ 0 _ _).
    { intros _. apply (spans_volume_mono _ _ _ _ _ _ (ball_volume d r Hd Hpositive)); [| intros; apply Rle_refl].
      rewrite powerRZ_Rpower, sum_empty by (easy || lia). right. unfold Rpower. f_equal. lra. }
    intros t Ht IH Hless. specialize (IH ltac:(lia)). set (volume := exp _) in IH.
    replace volume with (volume / b * b) in IH by (field; lra).
    apply (add_segments d r (below n_w) (cell (W (t + 1)%Z)) _ _ _ (below n_x) (cell (X (t + 1)%Z))) in IH.
    - apply (spans_volume_mono _ _ _ _ _ _ IH);
        [| intros u; unfold width; rewrite (sum_last 1 (t + 1)), Z.add_simpl_r by lia; lra].
      fold (cost (t + 1) (t + 1)). pose (y := cost (t + 1) (t + 1) / b).
      assert (Ey : cost (t + 1) (t + 1) = y * b) by (unfold y; field; lra).
      assert (Hy : 0 <= y <= 1).
      { pose proof (own_cost (t + 1) ltac:(lia)). pose proof (cost_nonneg (t + 1) (t + 1)).
        assert (w * r <= b) by (unfold b; lra). nra. }
      rewrite sum_last, Z.add_simpl_r, Ey by lia. replace (volume / b * _) with (volume * (1 + y * 1)) by (field; lra).
      apply Rnot_lt_le. intros H%ln_increasing; [| apply Rmult_lt_0_compat; [apply exp_pos | lra]].
      unfold volume in H. rewrite ln_mult, !ln_exp, Rdiv_plus_distr in H by (apply exp_pos || lra).
      replace (y * b / b) with y in H by (field; lra). pose proof (chord_le_ln 1 y Rle_0_1 Hy) as Hchord.
      replace (1 + 1) with 2 in Hchord by lra. lra.
    - apply Rdiv_lt_0_compat; [apply exp_pos | easy].
    - easy.
    - intros l Hl. rewrite sum_plus, sum_times_l, Rmult_comm. apply Rplus_le_compat.
      + apply Rmult_le_compat_r, Hw; [lra | lia | easy].
      + eapply Rle_trans; [| apply (Hgamma (t + 1)); lia]. unfold width. rewrite Z.add_simpl_r, sum_swap.
        apply sum_le. intros s _. rewrite sum_swap. apply Rle_refl.
  Qed.

  Theorem own_costs_le : sum (between 1 k) (fun t => cost t t) <= IZR d * (w * r + gamma) * log2 (IZR k + 1).
  Proof.
    destruct bounds_nonneg as (Hr0 & Hw0 & Hgamma0). pose proof (IZR_le _ _ Hk). pose proof (IZR_le _ _ Hd).
    pose proof ln_lt_2. fold b. destruct (Rle_lt_dec (w * r) 0) as [Hzero | Hpositive].
    { rewrite sum_zero by (intros t Ht; pose proof (own_cost t ltac:(ranges)); pose proof (cost_nonneg t t); lra).
      apply Rmult_le_pos; [apply Rmult_le_pos; unfold b; nra |].
      apply Rle_mult_inv_pos; [rewrite <- ln_1; apply ln_le |]; lra. }
    assert (Hradius : 0 < r) by nra. assert (Hb : 0 < b) by (unfold b; lra).
    assert (Hvolume := volume_grows Hradius Hb k ltac:(lia) ltac:(lia)).
    apply (volume_le d r Hd Hradius _ _ (IZR k * r)) in Hvolume; [| nra |].
    - apply ln_le in Hvolume; [| apply exp_pos]. replace (r + IZR k * r) with (r * (IZR k + 1)) in Hvolume by ring.
      rewrite ln_exp, ln_powerRZ, ln_mult in Hvolume by nra.
      apply Rmult_le_reg_r with (/ b * ln 2); [apply Rmult_lt_0_compat; [now apply Rinv_0_lt_compat | lra] |].
      apply Rle_trans with (IZR d * ln (IZR k + 1)); [lra |]. right. unfold log2. field. lra.
    - replace (IZR k) with (IZR (count_of (between 1 k))) by (rewrite count_between; [f_equal |]; lia).
      unfold width. rewrite sum_swap, <- sum_constant. apply sum_le. intros t Ht.
      eapply Rle_trans; [| apply (Hr t); ranges]. rewrite sum_swap. apply sum_le. intros j _. apply sum_le. intros l Hl.
      unfold dot. rewrite sum_unit_l by auto using below_distinct. apply Rle_refl.
  Qed.
End Rounds.

Theorem crane_lemma_17_explicit_proved : crane_lemma_17_explicit_statement.
Proof.
  intros d T n_w n_x W X (Hd & _ & _ & _ & HW & HX) k Hk _.
  assert (Ecost : forall s t, (1 <= t <= k)%Z ->
    c n_w W X s t = sum (below n_x) (fun j => load d (below n_w) (cell (W s)) (cell (X t) j))).
  { intros s t Ht. destruct (HX t ltac:(ranges)) as (_ & Erows & Ecolumns). unfold c, load, norm1. cbn -[sum below].
    rewrite Erows, Ecolumns, sum_swap. do 2 (apply sum_ext; intros ? _). now rewrite dot_comm. }
  erewrite sum_ext by (intros t Ht; apply Ecost; ranges). apply own_costs_le; [easy | ranges | ..].
  - intros t Ht. eapply Rle_trans; [| apply (le_maximum _ _ t); ranges].
    destruct (HX t ltac:(ranges)) as (_ & _ & <-). apply Rle_refl.
  - intros t l Ht Hl. destruct (HW t ltac:(ranges)) as (_ & <- & Ecolumns).
    eapply Rle_trans; [| apply (le_maximum _ _ t); ranges].
    eapply Rle_trans; [| apply (le_maximum _ _ l); now rewrite Ecolumns]. apply Rle_refl.
  - intros t Ht. eapply Rle_trans; [| apply (le_maximum _ _ t); ranges]. apply sum_le. intros s Hs.
    rewrite Ecost by ranges. apply Rle_refl.
Qed.
