(** The logarithm is concave. *)

From Pomcheck Require Export Sums.

Lemma ln_le x y : 0 < x -> x <= y -> ln x <= ln y.
Proof. intros Hx [Hless | ->]; [left; now apply ln_increasing | lra]. Qed.

Lemma ln_le_tangent c x : 0 < c -> 0 < x -> ln x <= ln c + (x - c) / c.
Proof.
  intros Hc Hx. pose proof (exp_ineq1_le (ln (x / c))) as H. rewrite exp_ln in H by now apply Rdiv_lt_0_compat.
  unfold Rdiv in *. rewrite ln_mult, ln_Rinv in H by auto using Rinv_0_lt_compat.
  rewrite Rmult_minus_distr_r, Rinv_r; lra.
Qed.

Lemma chord_le_ln c t : 0 <= c -> 0 <= t <= 1 -> t * ln (1 + c) <= ln (1 + t * c).
Proof.
  intros Hc Ht. assert (Hmiddle : 0 < 1 + t * c) by nra.
  pose proof (Rmult_le_compat_l (1 - t) _ _ ltac:(lra) (ln_le_tangent _ 1 Hmiddle Rlt_0_1)) as Hleft.
  pose proof (Rmult_le_compat_l t _ _ ltac:(lra) (ln_le_tangent _ (1 + c) Hmiddle ltac:(lra))) as Hright.
  rewrite ln_1 in Hleft. lra.
Qed.

Lemma ln_product {I} (range : list I) f : (forall i, In i range -> 0 < f i) ->
  0 < product range f /\ ln (product range f) = sum range (fun i => ln (f i)).
Proof.
  induction range as [| i range IH]; intros H; [split; [apply Rlt_0_1 | apply ln_1] |].
  destruct IH as [Hpositive E]; [auto with datatypes |]. change (product (i :: range) f) with (f i * product range f).
  rewrite sum_cons, <- E. split; [apply Rmult_lt_0_compat | apply ln_mult]; auto with datatypes.
Qed.

(** Jensen's inequality, for any [c] that is at least the mean. *)
Lemma sum_ln_le {I} (range : list I) f c : 0 < c -> (forall i, In i range -> 0 < f i) ->
  sum range f <= IZR (count_of range) * c -> sum range (fun i => ln (f i)) <= IZR (count_of range) * ln c.
Proof.
  intros Hc Hf Hmean. eapply Rle_trans; [apply sum_le; intros i Hi; apply (ln_le_tangent c); auto |].
  rewrite sum_plus, sum_div, sum_minus, !sum_constant. pose proof (Rinv_0_lt_compat c Hc). nra.
Qed.

Lemma ln_powerRZ x n : 0 < x -> ln (powerRZ x n) = IZR n * ln x.
Proof. intros Hx. rewrite powerRZ_Rpower by easy. apply ln_exp. Qed.
