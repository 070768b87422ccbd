(** The window filter of a POMDP, and its errors. *)

From Pomcheck Require Export FilterFrom.

(** The setting [true_filter]: each prior is a law, and covers what the one before leads to. *)
Record is_window_filter (M : model) (L : Z) (b : Z -> vector Z) : Prop := {
  filter_pomdp : is_general_pomdp M;
  filter_length : (1 <= L <= horizon M)%Z;
  prior_spec h : (1 <= h <= horizon M - L + 1)%Z ->
    indices (prior M b h) = below (states M) /\ is_law (prior M b h) /\ covers M h (prior M b h) }.

(** From the hypotheses as a statement has them, whatever their side conditions. *)
Lemma window_filter_of M L b (side : Z -> Z -> Prop) : is_general_pomdp M -> In L (between 1 (horizon M)) ->
  every (between 2 (horizon M - L + 1)) (fun h => states_exists M /\ is_distribution_on (states M) (b h)) ->
  every (between 1 (horizon M - L)) (fun h => every (below (actions M)) (fun a =>
    side h a /\ is_dominated_surely (row_times (prior M b h) (transition M h a)) (prior M b (h + 1)))) ->
  is_window_filter M L b.
Proof.
  intros HM HL%in_between Hlaws Hdominated. split; [exact HM | exact HL |]. intros h [Hfirst Hlast].
  revert h Hfirst Hlast. refine (induction_up _ 1 _ _).
  - unfold prior. rewrite If_true by easy. auto using initial_is_law, initial_covers.
  - intros h Hh IH Hlast. destruct IH as (Hindices & [Hnonneg _] & Hcovers); [lia |]. rewrite Hindices in Hnonneg.
    destruct (Hlaws (h + 1)%Z) as (_ & [_ Hnext] & Hlaw); [ranges |].
    split; [| split]; [unfold prior; now rewrite If_false by lia .. |].
    intros [o | tau a o] s Hfits Hsteps Hs Hforward; cbn [steps] in Hsteps; [lia |].
    assert (steps tau = h) as <- by lia. assert (Ha : In a (below (actions M))) by apply in_actions, Hfits.
    destruct (Hdominated (steps tau) ltac:(ranges) a Ha) as (_ & _ & H). destruct (H s Hs) as [[_ ?] | [_ E]]; [easy |].
    apply (moved_covers M (prior M b (steps tau))) in Hforward; auto; [lra | split; [exact Hfits | cbn [steps]; lia] |].
    intros r Hr. apply Hcovers; auto. apply Hfits.
Qed.

Lemma window_start_range tau L : (1 <= L)%Z -> (1 <= window_start tau L <= steps tau)%Z.
Proof. pose proof (steps_positive tau). unfold window_start. lia. Qed.

Section NextLaw.
  Variables (M : model) (h a : Z).
  Hypotheses (HM : is_general_pomdp M) (Hh : (1 <= h < horizon M)%Z) (Ha : is_action M a).

  Let moving := transition_is_kernel M HM h a Hh Ha.
  Let emitting : has_laws_as_rows (emission_after M (h + 1) a).
  Proof. apply emission_after_is_kernel; auto. lia. Qed.

  Lemma next_law_is_law x : is_law x -> indices x = below (states M) -> is_law (next_law M h x a).
  Proof. intros Hx E. now repeat apply law_times_kernel. Qed.

  Lemma next_law_is_sublaw x : is_sublaw x -> indices x = below (states M) -> is_sublaw (next_law M h x a).
  Proof. intros Hx E. now repeat apply sublaw_times_kernel. Qed.

  Lemma next_law_contracts x y : indices x = below (states M) ->
    norm1 (vector_subtract (next_law M h x a) (next_law M h y a)) <= norm1 (vector_subtract x y).
  Proof. intros E. eapply Rle_trans; now apply kernel_brings_closer. Qed.
End NextLaw.

Lemma first_law_entry M o : is_general_pomdp M -> is_observation M o ->
  entry (first_law M) o = likelihood M (first_seen o).
Proof.
  intros HM Ho. rewrite likelihood_forward by exact HM. cbn [first_law row_times entry]. rewrite shown_rows.
  apply sum_ext. intros s Hs. now rewrite shown_cell.
Qed.

Lemma first_law_indices M : indices (first_law M) = below (observations M).
Proof. apply shown_columns. Qed.

Lemma first_law_is_law M : is_general_pomdp M -> is_law (first_law M).
Proof.
  intros HM. pose proof (pomdp_sizes M HM). apply (law_ext (row_times (initial M) (emission M 1))).
  - now rewrite first_law_indices.
  - intros o Ho%in_observations. now rewrite first_law_entry, likelihood_first.
  - apply law_times_kernel; [now apply initial_is_law | apply emission_is_kernel; auto; lia | easy].
Qed.

Lemma run_first M pi f : is_general_pomdp M ->
  expectation (run M pi 1) f = expectation (first_law M) (fun o => f (first_seen o)).
Proof.
  intros HM. unfold expectation. rewrite first_law_indices. cbn [indices run]. rewrite sum_histories_first.
  apply sum_ext. intros o Ho%in_observations. rewrite first_law_entry by assumption. cbn [entry run].
  unfold chance. cbn [weight]. ring.
Qed.

Section WindowFilter.
  Variables (M : model) (L : Z) (b : Z -> vector Z).
  Hypothesis Hfilter : is_window_filter M L b.

  Let HM := filter_pomdp M L b Hfilter.

  Lemma window_prior tau : (steps tau <= horizon M)%Z -> let j := window_start tau L in
    (1 <= j <= steps tau)%Z /\ indices (prior M b j) = below (states M) /\ is_law (prior M b j)
    /\ covers M j (prior M b j).
  Proof.
    intros Hsteps j. pose proof (filter_length M L b Hfilter). split; [now apply window_start_range |].
    apply (prior_spec M L b Hfilter). unfold j, window_start. lia.
  Qed.

  Lemma b_tilde_indices tau : (steps tau <= horizon M)%Z -> indices (b_tilde M L b tau) = below (states M).
  Proof. intros H%window_prior. apply filter_from_indices; apply H. Qed.

  Lemma b_tilde_is_sublaw tau : is_history M tau -> is_sublaw (b_tilde M L b tau).
  Proof. intros Htau. apply filter_from_is_sublaw; auto; apply (window_prior tau), Htau. Qed.

  Lemma b_tilde_is_law tau : is_history M tau -> 0 < likelihood M tau -> is_law (b_tilde M L b tau).
  Proof. intros Htau Hpossible. apply filter_from_is_law; auto; apply (window_prior tau), Htau. Qed.

  Lemma window_predict_is_sublaw tau a : fits M tau -> (steps tau < horizon M)%Z -> is_action M a ->
    is_sublaw (window_predict M L b tau a).
  Proof.
    intros Hfits Hsteps Ha. pose proof (steps_positive tau).
    apply next_law_is_sublaw; auto; [apply b_tilde_is_sublaw; split | apply b_tilde_indices]; auto; lia.
  Qed.

  Lemma window_predict_is_law tau a : fits M tau -> (steps tau < horizon M)%Z -> is_action M a ->
    0 < likelihood M tau -> is_law (window_predict M L b tau a).
  Proof.
    intros Hfits Hsteps Ha Hpossible. pose proof (steps_positive tau).
    apply next_law_is_law; auto; [apply b_tilde_is_law; [split |] | apply b_tilde_indices]; auto; lia.
  Qed.

  (** * The errors bound their means under each policy *)

  Lemma le_eps_b pi h : (1 <= h)%Z -> is_policy M pi ->
    expectation (run M pi h) (fun tau => norm1 (vector_subtract (belief M tau) (b_tilde M L b tau))) <= eps_b M L b h.
  Proof. apply run_le_policy_maximum. Qed.

  Lemma mean_le_eps_b h (f : history -> Z -> R) pi : (1 <= h <= horizon M)%Z -> is_policy M pi ->
    (forall tau a, fits M tau -> steps tau = h -> 0 < likelihood M tau -> is_action M a ->
      f tau a <= norm1 (vector_subtract (belief M tau) (b_tilde M L b tau))) ->
    expectation (run M pi h) (fun tau => expectation (act pi tau) (f tau)) <= eps_b M L b h.
  Proof.
    intros Hh Hpi H. eapply Rle_trans; [| now apply (le_eps_b pi h)]. apply run_le; auto using pomdp_is_consistent.
    intros tau Hfits Hsteps Hpossible. apply expectation_at_most; [apply Hpi |]. rewrite (act_indices M pi Hpi).
    intros a Ha%in_actions _. now apply H.
  Qed.

  Lemma le_eps_p pi h : (1 <= h <= horizon M)%Z -> is_policy M pi ->
    expectation (run M pi h) (fun tau => expectation (act pi tau) (prediction_gap M L b tau)) <= eps_p M L b h.
  Proof.
    intros Hh. apply (le_policy_maximum M (fun pi => expectation (run M pi h) (fun tau => expectation (act pi tau) _))).
    destruct (run_is_bounded M h (fun tau => maximum (below (actions M)) (prediction_gap M L b tau))) as [c H]; [lia |].
    exists c. intros other Hother. eapply Rle_trans; [| exact (H other Hother)].
    apply run_le; auto using pomdp_is_consistent. intros tau _ _ _. apply expectation_at_most; [apply Hother |].
    rewrite (act_indices M other Hother). intros a Ha _. now apply le_maximum.
  Qed.

  Lemma eps_p_nonneg h : (1 <= h <= horizon M)%Z -> 0 <= eps_p M L b h.
  Proof.
    intros Hh. assert (Hpi : is_policy M (uniform_policy M)) by apply uniform_is_policy, HM.
    eapply Rle_trans; [| exact (le_eps_p _ h Hh Hpi)].
    apply expectation_at_least; [apply run_is_law; auto using pomdp_is_consistent |]. intros tau _ _.
    apply expectation_at_least; [apply Hpi |]. intros. apply norm1_nonneg.
  Qed.
End WindowFilter.
