(** CRANE, Appendix A.1: on m-step futures, the last m steps need no operators. *)

From Pomcheck Require Import PsrNotation Sums.

Section Futures.
  Variables (f g : model) (pi : policy).
  Hypotheses (Hf : is_psr f) (Hg : is_psr g) (Htests : has_tests_of f g) (Hinterface : have_one_interface f g).
  Hypotheses (Hpi : is_policy f pi) (Hshown : is_silent f = false).

  Lemma separation_by_futures m : tests_are_futures (choices_of f) = Some m -> (1 <= m <= horizon f)%Z ->
    separation_at f g pi (horizon f) <= product_error g f pi (horizon f - m).
  Proof.
    intros Hfutures Hm. eapply Rle_trans; [apply (separation_le_product_gap f g pi m Hf Hpi Hm) |].
    - destruct Hf as (_ & Hlists & _), (Hlists (horizon f - m + 1)%Z ltac:(ranges)) as (_ & _ & Hlisted).
      rewrite Hfutures in Hlisted. rewrite (proj2 Hlisted). unfold listed_futures, futures_after. rewrite Hshown.
      replace (Z.min _ _) with m by lia. apply incl_refl.
    - apply psr_products_give_episodes; auto; lia.
    - rewrite product_error_is_gap by (now apply psr_sizes) || lia. unfold product_gap, size_at.
      rewrite (same_pasts f g), (same_test_count f g) by (auto; lia). apply sum_le. intros past _. right. f_equal.
      apply sum_ext. intros u _. apply Rabs_minus_sym.
  Qed.
End Futures.

Theorem crane_last_futures_proved : crane_last_futures_statement.
Proof.
  intros f g ([Hf Hform] & [_ Hlisted] & [_ Hm] & Hg & Htests%same_tests & Hpaid & _).
  pose proof (psr_sizes f Hf). pose proof (proj1 Hpaid) as Hinterface. change (futures_length f <= horizon f)%Z in Hm.
  assert (Hfutures : tests_are_futures (choices_of f) = Some (futures_length f) /\ (1 <= futures_length f)%Z).
  { destruct Hf as (_ & Hlists & _), (Hlists 1%Z ltac:(ranges)) as (_ & _ & Hlength). unfold futures_length.
    destruct (tests_are_futures _); tauto. }
  assert (Hlaws : forall pi, is_policy f pi ->
    separation_at f g pi (horizon f) <= product_error g f pi (horizon f - futures_length f)).
  { intros pi Hpi. apply separation_by_futures; auto; [apply Hform | apply Hfutures | lia]. }
  unfold crane_last_futures_claims. change (h f) with (horizon f - futures_length f)%Z. split; [| split].
  - intros _ tau [Htau <-]%in_histories; [| lia]. intros [_ [_ [_ Hsteps]]] u Hu _.
    rewrite b_is_product, followed_by_is_with_test. now apply product_is_joint.
  - intros pi Hpi _. eapply Rle_trans; [right; apply episode_gaps_are_separation | auto].
  - intros pi Hpi _. eapply Rle_trans; [apply Rle_abs |]. rewrite Rabs_minus_sym.
    eapply Rle_trans; [apply (values_differ_by_separation f g) with (low := fun _ => -1) (high := fun _ => 1);
      auto using psr_is_consistent |].
    + intros k o a Hk Ho%in_observations Ha%in_actions. destruct Hform as (_ & Hrewards & _).
      specialize (Hrewards k ltac:(ranges) o Ho a Ha). cbn in Hrewards. lra.
    + rewrite sum_constant, count_between, Z.sub_add by lia. specialize (Hlaws pi Hpi).
      assert (0 <= IZR (horizon f)) by (apply IZR_le; lia). nra.
Qed.
