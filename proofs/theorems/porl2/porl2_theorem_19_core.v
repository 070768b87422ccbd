(** PORL², Theorem 19: the regret of one iteration. *)

From Pomcheck Require Import Planned Sums.

Theorem porl2_theorem_19_core_proved : porl2_theorem_19_core_statement.
Proof.
  intros spanner M L pi_data k lambda N Hgiven. pose proof (decodable_pair_of Hgiven) as Hsetting.
  pose proof Hsetting as [Hiteration [HM _ HN _ Hinterface] _ _ _ _ _ _]. split; intros _.
  - unfold lost. rewrite (earned_is_value Hsetting), (norms_are_met Hsetting).
    (** The planned policy loses no more than its optimistic value exceeds its true one, and the allowance. *)
    pose proof (optimism_costs Hsetting _ (planned_is_policy Hsetting)) as Hcost.
    apply (Rplus_le_reg_r (value M (@planned spanner M L pi_data k lambda N))). unfold Rminus at 1.
    rewrite Rplus_assoc, Rplus_opp_l, Rplus_0_r. apply policy_maximum_le; [apply (pomdp_sizes M HM) |].
    intros sigma Hsigma. pose proof (almost_optimism Hsetting sigma _ Hsigma (Rle_refl _)).
    pose proof (planned_is_optimal Hsetting sigma Hsigma). lra.
  - rewrite sum_zero; [lra |]. intros h Hh%in_between. unfold indicator. rewrite If_false; [reflexivity |].
    intros Hdiffers. apply Hdiffers. apply (mean_feature_norm Hiteration N (decoder L N) L h HN Hinterface). lia.
Qed.
