(** Lemma 23: go from one window MDP to the other through the two models. *)

From Pomcheck Require Import LearnedFilter.

(** Two of the three distances are at most 2, so their squares are at most twice themselves. *)
Lemma square_by_three_steps (p q u v : vector Z) : is_law p -> is_law q -> is_law u -> is_law v ->
  indices p = indices q -> indices p = indices u -> indices p = indices v ->
  norm1 (vector_subtract v u) ^ 2
  <= 3 * (norm1 (vector_subtract p q) ^ 2 + 2 * norm1 (vector_subtract p u) + 2 * norm1 (vector_subtract q v)).
Proof.
  intros Hp Hq Hu Hv Eq Eu Ev.
  pose proof (norm1_triangle v q u ltac:(congruence)) as Hfirst.
  pose proof (norm1_triangle q p u (eq_sym Eq)) as Hsecond.
  rewrite (norm1_symmetric v q) in Hfirst by congruence. rewrite (norm1_symmetric q p) in Hsecond by congruence.
  pose proof (laws_within_2 p u Hp Hu Eu). pose proof (laws_within_2 q v Hq Hv ltac:(congruence)).
  pose proof (norm1_nonneg (vector_subtract p u)). pose proof (norm1_nonneg (vector_subtract q v)).
  set (x := norm1 (vector_subtract p q)) in *. set (y := norm1 (vector_subtract p u)) in *.
  set (z := norm1 (vector_subtract q v)) in *.
  apply Rle_trans with ((x + y + z) ^ 2); [apply pow_incr; split; [apply norm1_nonneg | lra] |].
  assert (y * y <= 2 * y /\ z * z <= 2 * z) by (split; now apply Rmult_le_compat_r).
  pose proof (pow2_ge_0 (x - y)). pose proof (pow2_ge_0 (y - z)). pose proof (pow2_ge_0 (x - z)). lra.
Qed.

Theorem porl2_lemma_23_core_proved : porl2_lemma_23_core_statement.
Proof.
  intros M L pi_data b N b_N ([HM Hform] & HL & Hdata & Hlaws & Hdominated & Hlike & Hlaws_N & Hdominated_N) h Hh _.
  apply in_between in Hh. pose proof (pair_of M N (conj HM Hform) Hlike) as Hpair.
  pose proof (window_filter_of M L b _ HM HL Hlaws Hdominated) as Hfilter.
  pose proof (learned_window_filter Hpair L b_N _ HL Hlaws_N Hdominated_N) as Hfilter_N.
  destruct Hpair as [_ _ HN _ (HA & HO & HH & _)].
  unfold apart, one_step_error, e, e_hat. rewrite If_false by lia. set (pi := data _ _ _).
  assert (Hpi : is_policy M pi) by now apply then_uniform_is_policy.
  rewrite <- !expectation_times_l, <- !expectation_plus, <- expectation_times_l.
  apply run_le; [now apply pomdp_is_consistent | exact Hpi | lia |]. intros tau Hfits <- Hpossible.
  rewrite <- !expectation_times_l, <- !expectation_plus, <- expectation_times_l.
  apply expectation_le; [apply Hpi |]. rewrite (act_indices M pi Hpi). intros a Ha%in_actions _.
  assert (Htau : is_history N tau) by (split; [now apply (same_fits M) | lia]).
  assert (Ha_N : is_action N a) by (unfold is_action; now rewrite <- HA).
  apply square_by_three_steps; try (cbn; congruence).
  - apply (next_law_is_law M (steps tau) a); auto; [lia |]. apply belief_is_law; auto with real. lia.
  - apply next_law_is_law; auto; [lia | ..]; now apply (belief_or_gives_laws N HN _ Hfilter_N).
  - apply window_predict_is_law; auto. lia.
  - apply next_law_is_law; auto; [lia | ..]; now apply Hfilter_N.
Qed.
