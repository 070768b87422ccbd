(** Finite sums. *)

From Pomcheck Require Export Basics.

Section Sums.
  Context {I : Type}.
  Implicit Types (range : list I) (f g : I -> R).

  Lemma sum_nil f : sum [] f = 0.
  Proof. reflexivity. Qed.

  Lemma sum_cons i range f : sum (i :: range) f = f i + sum range f.
  Proof. reflexivity. Qed.

  Lemma sum_app range more f : sum (range ++ more) f = sum range f + sum more f.
  Proof. induction range; cbn [app]; rewrite ?sum_cons, ?sum_nil; lra. Qed.

  Lemma sum_le range f g : (forall i, In i range -> f i <= g i) -> sum range f <= sum range g.
  Proof. induction range; intros H; rewrite ?sum_cons, ?sum_nil; [lra | apply Rplus_le_compat; auto with datatypes]. Qed.

  Lemma sum_ext range f g : (forall i, In i range -> f i = g i) -> sum range f = sum range g.
  Proof. intros H. apply Rle_antisym; apply sum_le; intros i Hi; rewrite (H i Hi); lra. Qed.

  Lemma sum_constant range c : sum range (fun _ => c) = IZR (count_of range) * c.
  Proof.
    unfold count_of. rewrite <- INR_IZR_INZ. induction range; [cbn; lra |]. cbn [length]. rewrite sum_cons, S_INR. lra.
  Qed.

  Lemma sum_zero range f : (forall i, In i range -> f i = 0) -> sum range f = 0.
  Proof. intros H. rewrite (sum_ext range f _ H), sum_constant. lra. Qed.

  Lemma sum_nonneg range f : (forall i, In i range -> 0 <= f i) -> 0 <= sum range f.
  Proof. intros H. rewrite <- (sum_zero range (fun _ => 0)) by easy. now apply sum_le. Qed.

  Lemma sum_plus range f g : sum range (fun i => f i + g i) = sum range f + sum range g.
  Proof. induction range; rewrite ?sum_cons, ?sum_nil; lra. Qed.

  Lemma sum_minus range f g : sum range (fun i => f i - g i) = sum range f - sum range g.
  Proof. induction range; rewrite ?sum_cons, ?sum_nil; lra. Qed.

  Lemma sum_opp range f : sum range (fun i => - f i) = - sum range f.
  Proof. induction range; rewrite ?sum_cons, ?sum_nil; lra. Qed.

  Lemma sum_times_l range c f : sum range (fun i => c * f i) = c * sum range f.
  Proof. induction range; rewrite ?sum_cons, ?sum_nil; lra. Qed.

  Lemma sum_times_r range c f : sum range (fun i => f i * c) = sum range f * c.
  Proof. induction range; rewrite ?sum_cons, ?sum_nil; lra. Qed.

  Lemma sum_div range c f : sum range (fun i => f i / c) = sum range f / c.
  Proof. apply sum_times_r. Qed.

  Lemma abs_sum range f : Rabs (sum range f) <= sum range (fun i => Rabs (f i)).
  Proof.
    induction range as [| i range IH]; rewrite ?sum_cons, ?sum_nil; [rewrite Rabs_R0; lra |].
    pose proof (Rabs_triang (f i) (sum range f)). lra.
  Qed.

  Lemma term_le_sum range f i : (forall j, In j range -> 0 <= f j) -> In i range -> f i <= sum range f.
  Proof.
    intros H Hi. apply in_split in Hi as (before & after & ->). rewrite sum_app, sum_cons.
    assert (0 <= sum before f /\ 0 <= sum after f) by (split; apply sum_nonneg; auto with datatypes). lra.
  Qed.

  Lemma terms_vanish range f : (forall j, In j range -> 0 <= f j) -> sum range f = 0 -> forall i, In i range -> f i = 0.
  Proof. intros H E i Hi. pose proof (term_le_sum range f i H Hi). pose proof (H i Hi). lra. Qed.

  Lemma sum_single range f i : NoDup range -> In i range -> (forall j, In j range -> j <> i -> f j = 0) -> sum range f = f i.
  Proof.
    intros Hdistinct Hi H. apply in_split in Hi as (before & after & ->). apply NoDup_remove_2 in Hdistinct.
    rewrite sum_app, sum_cons, !sum_zero; [lra | |]; intros j Hj; apply H; auto with datatypes;
      intros ->; auto with datatypes.
  Qed.

  Lemma cauchy_schwarz_weighted range (w : I -> R) f g : (forall i, In i range -> 0 <= w i) ->
    Rsqr (sum range (fun i => w i * (f i * g i)))
    <= sum range (fun i => w i * (f i * f i)) * sum range (fun i => w i * (g i * g i)).
  Proof.
    intros Hw. set (c := sum _ _). set (a := sum _ _). set (b := sum _ _).
    assert (Hform : forall s t, 0 <= s * s * a - 2 * s * t * c + t * t * b).
    { intros s t. unfold a, b, c. rewrite <- !sum_times_l, <- sum_minus, <- sum_plus. apply sum_nonneg. intros i Hi.
      pose proof (Rmult_le_pos _ _ (Hw i Hi) (Rle_0_sqr (s * f i - t * g i))). unfold Rsqr in *. lra. }
    unfold Rsqr. pose proof (Hform 1 0). pose proof (Hform 0 1). pose proof (Hform c a). pose proof (Hform b c).
    pose proof (Hform 1 c). destruct (Rlt_dec 0 a); [nra |]. destruct (Rlt_dec 0 b); [nra |].
    replace a with 0 in * by lra. replace b with 0 in * by lra. lra.
  Qed.
End Sums.

Lemma sum_swap {I J} (range : list I) (other : list J) (f : I -> J -> R) :
  sum range (fun i => sum other (fun j => f i j)) = sum other (fun j => sum range (fun i => f i j)).
Proof.
  induction range as [| i range IH]; [symmetry; now apply sum_zero |]. now rewrite sum_cons, IH, <- sum_plus.
Qed.

Lemma sum_map {I J} (range : list I) (g : I -> J) (f : J -> R) : sum (map g range) f = sum range (fun i => f (g i)).
Proof. induction range; cbn [map]; rewrite ?sum_cons, ?sum_nil; lra. Qed.

Lemma sum_flat_map {I J} (range : list I) (g : I -> list J) (f : J -> R) :
  sum (flat_map g range) f = sum range (fun i => sum (g i) f).
Proof. induction range; cbn [flat_map]; rewrite ?sum_app, ?sum_cons, ?sum_nil; lra. Qed.

Lemma sum_empty a b f : (b < a)%Z -> sum (between a b) f = 0.
Proof. intros H. now rewrite between_empty. Qed.

Lemma sum_first a b f : (a <= b)%Z -> sum (between a b) f = f a + sum (between (a + 1) b) f.
Proof. intros H. now rewrite (between_first a b). Qed.

Lemma sum_last a b f : (a <= b)%Z -> sum (between a b) f = sum (between a (b - 1)) f + f b.
Proof. intros H. rewrite (between_last a b), sum_app, sum_cons, sum_nil by exact H. lra. Qed.

Lemma sum_below_constant n c : (0 <= n)%Z -> sum (below n) (fun _ => c) = IZR n * c.
Proof. intros H. now rewrite sum_constant, count_below. Qed.

Lemma telescope a b (f : Z -> R) : (a <= b)%Z -> sum (between a (b - 1)) (fun i => f i - f (i + 1)%Z) = f a - f b.
Proof.
  revert b. apply induction_up; [rewrite sum_empty by lia; lra |]. intros n Hn IH.
  rewrite Z.add_simpl_r, sum_last, IH by lia. lra.
Qed.
