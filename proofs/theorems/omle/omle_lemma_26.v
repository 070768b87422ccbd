(** OMLE, Lemma 26: values differ by at most H times the distance between the laws of a trajectory. *)

From Pomcheck Require Import Statements Separation Sums.

Theorem omle_lemma_26_proved : omle_lemma_26_statement.
Proof.
  intros M N pi ((HM & Hform) & (HN & _ & Hpaid & _) & Hpi) _. pose proof (pomdp_sizes M HM) as Hsizes.
  assert (Hgap : Rabs (value M pi - value N pi)
    <= sum (between 1 (horizon M)) (fun _ => 1 - 0) / 2 * separation_at M N pi (horizon M)).
  { apply (values_differ_by_separation M N) with (low := fun _ => 0) (high := fun _ => 1);
      auto using pomdp_is_consistent; [apply Hpaid |].
    intros h o a Hh Ho Ha. apply (proj1 (proj2 Hform) h); [ranges | now apply in_observations | now apply in_actions]. }
  assert (E : separation_at M N pi (horizon M) = policy_distance M N pi).
  { apply sum_ext. intros tau [Hfits _]%in_histories; [| lia]. cbn. unfold chance, likelihood_gap.
    rewrite <- Rmult_minus_distr_r, Rabs_mult, (Rabs_pos_eq (weight pi tau)) by now apply (weight_nonneg M). ring. }
  rewrite E, sum_constant, count_between, Z.sub_add in Hgap by lia.
  assert (0 <= IZR (horizon M) * policy_distance M N pi)
    by (apply Rmult_le_pos; [apply IZR_le; lia | apply norm1_nonneg]).
  revert Hgap. split_Rabs; lra.
Qed.
