(** CRANE, Lemma 1: tests are core exactly if each test has one vector of weights for all histories. *)

From Pomcheck Require Import PsrNotation Sums.

Theorem crane_lemma_1_proved : crane_lemma_1_statement.
Proof.
  intros f n l u (Hf & _ & Hl & Hu) h Hh _.
  destruct (dynamics_has_full_rank f Hf h ltac:(ranges)) as (Htests & Hpasts & Hrank).
  unfold are_core. change (D f h) with (dynamics f h). set (Q := q__crane_lemma_1 f n u h).
  (* Both matrices consist of rows of this one, whose rank is at most the PSR rank. *)
  set (whole := all_predictions f h (dynamics_histories (choices_of f) h)).
  assert (Hwhole : (rank whole <= psr_rank_at f h)%Z) by now apply rank_all_predictions.
  assert (Hrows : spans_rows whole Q).
  { intros i Hi. apply (row_in_row_space whole (u h i)), in_flat_map. exists (l h i).
    split; [apply (proj2 (Hl h Hh) i Hi) | apply (proj2 (Hu h Hh) i Hi)]. }
  enough (Hsame : rank Q = psr_rank_at f h <->
    matrix_equal (matrix_times (matrix_times (dynamics f h) (pinv Q)) Q) (dynamics f h)).
  { unfold indicator. case_If; case_If; tauto. }
  split.
  - intros Hcore. apply pinv_on_rows; [reflexivity |]. intros t Ht.
    apply (spans_rows_conversely whole Q eq_refl Hrows ltac:(lia)), Htests, history_at_in, Ht.
  - intros E. pose proof (rank_spanned_rows whole Q (incl_refl _) Hrows).
    pose proof (rank_times_r (matrix_times (dynamics f h) (pinv Q)) Q eq_refl) as Hproduct.
    rewrite (rank_proper _ _ _ (dynamics f h)) in Hproduct; [lia | repeat split; exact E].
Qed.
