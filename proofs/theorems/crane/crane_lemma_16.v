(** CRANE, Lemma 16: products of projected operators do not blow up. *)

From Pomcheck Require Import PsrNotation Sums.

Lemma growth_equation f j k x :
  growth__crane_lemma_16 f j k x = growth__crane_lemma_16_step f k (recursive (growth__crane_lemma_16_step f k)) (j, x).
Proof.
  apply (recursive_unfold (growth__crane_lemma_16_step f k) (fun _ => True) (fun '(j, _) => k + 1 - j)%Z); [| easy].
  intros [h y] F G _ E. unfold growth__crane_lemma_16_step. case_If; [easy |]. f_equal.
  apply sum_ext; intros o _. apply maximum_ext; intros a _. apply E; [easy | lia].
Qed.

(** Dividing by the norm at each step changes nothing, since [blowup] is homogeneous. *)
Lemma growth_le_blowup f n j k x : (j + Z.of_nat n = k + 1)%Z -> indices x = below (test_count f j) ->
  growth__crane_lemma_16 f j k x <= blowup f n j (entry x).
Proof.
  revert j x. induction n as [| n IH]; intros j x Hn Hx; rewrite growth_equation; unfold growth__crane_lemma_16_step.
  { rewrite If_true by lia. unfold norm1. rewrite Hx. apply Rle_refl. }
  case_If as Hstop; [destruct Hstop as [| ->]; [lia | apply blowup_nonneg] |].
  assert (Hnorm : 0 < norm1 x) by (pose proof (norm1_nonneg x); lra). set (unit := vector_scale (1 / norm1 x) x).
  apply Rle_trans with (norm1 x * blowup f (S n) j (entry unit)).
  - apply Rmult_le_compat_l; [lra |]. apply sum_le; intros o _. apply maximum_mono; intros a _.
    unfold transposed. rewrite row_times_transpose. now apply IH; [lia |].
  - eapply Rle_trans; [apply Rmult_le_compat_l, (blowup_scale f (1 / norm1 x) _ _ _ (entry x)); [lra | easy] |].
    rewrite Rabs_pos_eq by (apply Rlt_le, Rdiv_lt_0_compat; lra). right. field. lra.
Qed.

Theorem crane_lemma_16_proved : crane_lemma_16_statement.
Proof.
  intros f Hf j Hj k Hk _. pose proof (stability_at_least_1 f Hf _ (regular_by_regularity f)) as Hstable.
  change (most_growth f j k <= IZR (action_sequences f) * / regularity f). apply maximum_le_nonneg; [lra |].
  intros u Hu. eapply Rle_trans; [apply (growth_le_blowup f (Z.to_nat (k + 1 - j))); [ranges | reflexivity] |].
  eapply Rle_trans; [apply (blowup_bound f Hf _ (regular_by_regularity f)); ranges |].
  unfold size_at. cbn [point entry]. rewrite (sum_single _ _ u (below_distinct _) Hu).
  - rewrite If_true, Rabs_R1 by reflexivity. lra.
  - intros v _ Hother. rewrite (If_false _ _ _ Hother). apply Rabs_R0.
Qed.
