(** Lemma 6: the first observation of a future gives the state and the reward, and the rest is a run of one MDP. So
    the emission matrix has a block L(s) for each observation. *)

From Pomcheck Require Import Statements Unfolding Digits Rank.

Section LatentMdp.
  Variables (K S A : Z) (T : Z -> Z -> matrix Z Z).
  Hypotheses (HS : (1 <= S)%Z) (HA : (1 <= A)%Z).
  Notation O := (O' S).

  Let HO : (0 < O)%Z.
  Proof. unfold O'. lia. Qed.

  Lemma chance_of_unfold k s j run : (0 <= j)%Z -> chance_of S A T k s j run = If j = 0%Z then 1 else
    cell (T k (action S A run)) s (run mod O)%Z * chance_of S A T k (run mod O / 2)%Z (j - 1)%Z (rest S A run).
  Proof.
    intros Hj. unfold chance_of.
    rewrite (recursive_unfold _ (fun x => 0 <= snd (fst x))%Z (fun x => snd (fst x))); [| | easy].
    - unfold chance_of_step at 1. now rewrite modulo_of_wholes, floor_quotient.
    - intros [[t i] r] f g Hi H. unfold chance_of_step. case_If; [easy |]. cbn [fst snd] in *.
      now rewrite H by (cbn; lia).
  Qed.

  Lemma future_of_unfold x m u : (1 <= m)%Z -> future_of K S A T x m u =
    If (x mod O <> u mod O)%Z then 0 else If m = 1%Z then 1 else sum (below K) (fun k =>
      moves_to S T (action S A u) x (showing S k (rest S A u))
      * future_of K S A T (showing S k (rest S A u)) (m - 1)%Z (rest S A u)).
  Proof.
    intros Hm.
    apply (recursive_unfold (future_of_step K S A T)
      (fun x => 1 <= snd (fst x))%Z (fun x => snd (fst x))) with (x := (x, m, u)); [| easy].
    intros [[y i] r] f g Hi H. unfold future_of_step. case_If; [easy |]. case_If; [easy |]. apply sum_ext. intros k _.
    cbn [fst snd] in *. now rewrite H by (cbn; lia).
  Qed.

  Lemma moves_between a k o k' o' : (0 <= o < O)%Z -> (0 <= o' < O)%Z ->
    moves_to S T a (k * O + o) (k' * O + o') = (If k = k' then 1 else 0) * cell (T k a) (o / 2)%Z o'.
  Proof.
    intros Ho Ho'. unfold moves_to. rewrite modulo_of_wholes, !floor_quotient by easy.
    destruct (lowest_digit k O o Ho) as [-> ->], (lowest_digit k' O o' Ho') as [-> ->]. case_If; ring.
  Qed.

  (** Each run of [j] moves is, after any first observation [o], a future of j + 1 observations. *)
  Lemma run_as_future j : (0 <= j)%Z -> forall run, exists v, (0 <= v < (A * O) ^ j)%Z /\ forall k o shown,
    In k (below K) -> (0 <= o < O)%Z -> (0 <= shown < O)%Z ->
    future_of K S A T (k * O + shown) (j + 1)
      (v * O + o) = (If o = shown then 1 else 0) * chance_of S A T k (o / 2) j run.
  Proof.
    revert j. refine (induction_up _ 0 _ _).
    - intros run. exists 0%Z. split; [easy |]. intros k o shown _ Ho Hshown.
      rewrite future_of_unfold, chance_of_unfold by easy.
      rewrite !(fun q r H => proj2 (lowest_digit q O r H)) by easy. repeat case_If; lia || ring.
    - intros j Hj IH run. destruct (IH (rest S A run)) as (v & Hv & E).
      pose (a := action S A run). pose (next := (run mod O)%Z).
      assert (Ha : (0 <= a < A)%Z) by (apply Z.mod_pos_bound; lia).
      assert (Hnext : (0 <= next < O)%Z) by now apply Z.mod_pos_bound.
      exists ((v * O + next) * A + a)%Z. split.
      { rewrite Z.pow_add_r, Z.pow_1_r by lia. assert (0 <= v * O + next < (A * O) ^ j * O)%Z by nia. nia. }
      intros k o shown Hk Ho Hshown. rewrite future_of_unfold, chance_of_unfold by lia. fold a next.
      rewrite !(fun q r H => proj2 (lowest_digit q O r H)) by easy. destruct (Z.eq_dec o shown) as [<- | Hne].
      2: { rewrite If_true, (If_false (o = shown)) by congruence. ring. }
      rewrite (If_true (o = o)), !If_false, !Z.add_simpl_r, Rmult_1_l by lia. set (u := (_ * O + o)%Z).
      assert (action S A u = a /\ rest S A u = v * O + next)%Z as [-> ->].
      { unfold action at 1, rest, u. rewrite <- mult_IZR, !floor_quotient, (Z.mul_comm A O), <- Z.div_div by nia.
        rewrite (proj1 (lowest_digit _ O o Ho)). now destruct (lowest_digit (v * O + next) A a Ha). }
      unfold showing. rewrite (proj2 (lowest_digit v O next Hnext)).
      rewrite (sum_single _ _ k (below_distinct K) Hk).
      + rewrite moves_between, E, !If_true by easy. ring.
      + intros k' _ Hne. rewrite moves_between, If_false by auto. ring.
  Qed.
End LatentMdp.

Theorem crane_lemma_6_proved : crane_lemma_6_statement.
Proof.
  intros K S A l T (HK & HS & HA & Hl & _ & Hrank) _. assert (HO : O' S = (2 * S)%Z) by easy.
  replace (2 * K * S)%Z with (count_of (below (K * O' S))) by (rewrite count_below; nia).
  apply (independent_columns_full_rank (Obs K S A T (l + 1)) (below_distinct _)). intros y Hy x Hx%in_below.
  pose (o := (x mod O' S)%Z). assert (Ho : (0 <= o < O' S)%Z) by (apply Z.mod_pos_bound; lia).
  replace x with (x / O' S * O' S + o)%Z by (rewrite Z.mul_comm; symmetry; apply Z.div_mod; lia).
  apply (full_column_rank_kernel (L K S A l T (o / 2)) (fun k => y (k * O' S + o)%Z)).
  - cbn [columns L]. rewrite count_below by lia. apply Hrank, in_below.
    split; [apply Z.div_pos | apply Z.div_lt_upper_bound]; lia.
  - intros run _. destruct (run_as_future K S A T HS HA l ltac:(lia) run) as (v & Hv & E).
    rewrite <- (Hy (v * O' S + o)%Z); cbn [rows columns cell Obs L].
    + rewrite sum_by_digit by lia. apply sum_ext. intros k Hk.
      rewrite (sum_single _ _ o); [rewrite E, If_true by easy; ring | apply below_distinct | ranges |].
      intros shown Hshown%in_below Hne. rewrite E, If_false by auto. ring.
    + rewrite Z.add_simpl_r, <- mult_IZR, power_of_whole, <- mult_IZR, floor_IZR, in_below by lia. nia.
  - apply in_below. split; [apply Z.div_pos | apply Z.div_lt_upper_bound]; lia.
Qed.
