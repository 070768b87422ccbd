(** CRANE's notation for PSRs, in the terms of the library. *)

From Pomcheck Require Export Unfolding Perturbation Bayes.
From Pomcheck Require Import Sums.

Lemma followed_by_is_with_test tau u : followed_by tau u = with_test tau u.
Proof.
  assert (Hunfold : forall u, followed_by tau u = followed_by_step tau (followed_by tau) u).
  { intros rho. apply (recursive_unfold _ (fun _ => True) steps); [| easy]. intros x F G _ E. unfold followed_by_step.
    case_If; [| easy]. rewrite E; rewrite ?steps_prefix; easy || lia. }
  induction u as [o | u IH a o]; rewrite Hunfold; unfold followed_by_step; cbn [steps].
  - rewrite If_false by lia. destruct tau as [seen | before a seen]; cbn [steps]; [now rewrite If_true |].
    pose proof (steps_positive before). now rewrite If_false, prefix_extend, prefix_whole, action_at_last by lia.
  - pose proof (steps_positive u). rewrite If_true, prefix_extend, prefix_whole, action_at_last by lia.
    now rewrite IH, last_observation_seen, with_test_extend.
Qed.

Lemma past_chance_is_chance_of_past f tau : past_chance f tau = chance_of_past f tau.
Proof.
  unfold past_chance. destruct tau as [o | before a o]; cbn [steps]; [now rewrite If_true |].
  pose proof (steps_positive before). now rewrite If_false, prefix_extend, prefix_whole by lia.
Qed.

Lemma b_is_product f tau : b f tau = Vector (below (test_count f (steps tau))) (product_along f tau).
Proof.
  assert (Hunfold : forall tau, b f tau = b_step f (b f) tau).
  { intros rho. apply (recursive_unfold _ (fun _ => True) steps); [| easy]. intros x F G _ E. unfold b_step.
    pose proof (steps_positive x). case_If; [easy |]. rewrite E; rewrite ?steps_prefix; easy || lia. }
  induction tau as [o | tau IH a o]; rewrite Hunfold; unfold b_step; cbn [steps]; [now rewrite If_true |].
  pose proof (steps_positive tau). rewrite If_false, Z.add_simpl_r, prefix_extend, prefix_whole, IH by lia.
  now rewrite action_at_last, observation_at_extend, observation_at_last by lia.
Qed.

Lemma b_after_is_product f tau a :
  b_after f tau a = Vector (below (test_count f (steps tau + 1))) (product_along f (extend tau a 0)).
Proof. unfold b_after. now rewrite b_is_product, last_observation_seen. Qed.

(** * Regularity *)

Lemma regular_by_regularity f : is_regular f (/ regularity f).
Proof.
  intros h v Hh Hv. unfold regularity, Rdiv. rewrite Rmult_1_l, Rinv_inv.
  eapply Rle_trans; [| apply (le_maximum _ _ h); ranges].
  exact (le_maximum _ (fun j => norm1 (column (pinv (core_matrix f h)) j)) v Hv).
Qed.

Lemma regularity_positive f : is_psr f -> 0 < regularity f.
Proof. intros Hf. rewrite <- Rinv_inv. apply Rinv_0_lt_compat, (gamma_positive f Hf), regular_by_regularity. Qed.

Lemma regular_below_regularity f alpha : 0 < alpha <= regularity f -> is_regular f (/ alpha).
Proof.
  intros Halpha h v Hh Hv. eapply Rle_trans; [now apply regular_by_regularity | apply Rinv_le_contravar; tauto].
Qed.

Lemma le_most_tests f h : (1 <= h <= horizon f)%Z -> IZR (test_count f h) <= most_tests f.
Proof. intros Hh. apply (le_maximum _ (fun h => IZR (test_count f h))). ranges. Qed.

(** * Errors *)

Lemma product_error_is_gap f g pi h :
  (1 <= observations f)%Z -> (0 <= h)%Z -> product_error f g pi h = product_gap f g pi h.
Proof.
  intros HO Hh. unfold product_error, product_gap. case_If.
  - subst. rewrite sum_pasts_first by easy. symmetry. apply Rmult_1_l.
  - rewrite sum_pasts by lia. apply sum_ext. intros tau [_ Hsteps]%in_histories; [| lia].
    apply sum_ext. intros a _. now rewrite !b_after_is_product, Hsteps.
Qed.

Lemma operator_error_is_size f g tau o a : test_count g (steps tau) = test_count f (steps tau) ->
  operator_error f g tau o a = size_at f (steps tau + 1) (fun u =>
    applied f (steps tau) o a (product_along g tau) u - applied g (steps tau) o a (product_along g tau) u).
Proof.
  intros Hcount. unfold operator_error, applied. rewrite b_is_product, Hcount. apply sum_ext. intros u _. f_equal.
  rewrite <- sum_minus. apply sum_ext. intros v _. apply Rmult_minus_distr_r.
Qed.

(** Lemma 14, for any second set of parameters on the same tests. *)
Theorem product_error_bound f g pi h : is_psr f -> has_tests_of f g -> is_policy f pi -> (0 <= h < horizon f)%Z ->
  product_error f g pi h <= IZR (action_sequences f) / regularity f * errors_up_to f g pi h.
Proof.
  intros Hf Htests Hpi Hh. pose proof (psr_sizes f Hf). rewrite product_error_is_gap by lia.
  eapply Rle_trans; [exact (errors_add_up f Hf _ (regular_by_regularity f) g pi Hpi h Hh) |].
  right. unfold errors_up_to, Rdiv. do 2 f_equal.
  - rewrite <- product_error_is_gap by lia. now apply If_true.
  - apply sum_ext. intros l Hl. apply sum_ext. intros tau [_ Hsteps]%in_histories; [| ranges].
    apply sum_ext. intros a _. rewrite operator_error_is_size, last_observation_seen, Hsteps; [easy |].
    apply same_test_count; [easy | ranges].
Qed.

Lemma episode_gaps_are_separation f g pi :
  sum (histories f (horizon f)) (fun tau => weight pi tau * episode_gap g f tau) = separation_at f g pi (horizon f).
Proof. apply sum_ext. intros tau _. f_equal. apply Rabs_minus_sym. Qed.

(** Under Assumption 2, the laws differ by at most the errors in the last products. *)
Lemma separation_by_last_products f g pi : is_psr f -> tests_last_observations_surely f -> is_policy f pi ->
  products_give_episodes f g 1 -> separation_at f g pi (horizon f) <= product_gap f g pi (horizon f - 1).
Proof.
  intros Hf Hlast Hpi Hg. pose proof (psr_sizes f Hf). apply separation_le_product_gap; auto; [lia |].
  intros u (o & <- & Ho)%in_map_iff. destruct (Hlast o Ho) as (_ & v & Hv & _ & <-).
  rewrite Z.sub_add. apply history_at_in, Hv.
Qed.
