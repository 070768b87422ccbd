(** The filters of the learned model, which fall back on the uniform law where the model rules out a window. *)

From Pomcheck Require Export Decoder StepBack.
From Pomcheck Require Import Sums.

Definition gives_laws (N : model) (b : history -> vector Z) : Prop :=
  forall tau, is_history N tau -> is_state_law N (b tau).

(** The belief, and what [b] gives after a history that [N] rules out. *)
Definition belief_or (N : model) (b : history -> vector Z) (tau : history) : vector Z :=
  If likelihood N tau > 0 then belief N tau else b tau.

(** The filter of the setting [learned_decoder]. *)
Notation decoder := b_tilde_N__porl2_lemma_13_corrected.

Section Learned.
  Variable N : model.
  Hypothesis HN : is_general_pomdp N.

  Lemma belief_or_gives_laws b : gives_laws N b -> gives_laws N (belief_or N b).
  Proof.
    intros Hb tau Htau. unfold belief_or. case_If; [| auto]. destruct Htau.
    now apply (belief_is_state_law N HN (steps tau)).
  Qed.

  Lemma guarded_filter_is_law p j tau (guard : Prop) : (1 <= j <= steps tau)%Z -> is_history N tau ->
    is_state_law N p -> (guard -> filter_from_exists N p j tau) ->
    is_state_law N (If guard then filter_from N p j tau else uniform (states N)).
  Proof.
    intros [Hj Hsteps] Htau [Hindices Hlaw] Hguard. case_If.
    - split; [now apply filter_from_indices | apply existing_filter_is_law; auto].
    - split; [reflexivity |]. eapply law_ext, (uniform_is_law (states N)), (pomdp_sizes N HN); [reflexivity |].
      intros. cbn. lra.
  Qed.

  Lemma decoder_gives_laws L : (1 <= L)%Z -> gives_laws N (decoder L N).
  Proof.
    intros HL tau Htau. pose proof (window_start_range tau L HL) as Hj. pose proof (proj2 Htau).
    destruct (reach_spec N HN (window_start tau L)) as (Hindices & Hlaw & _); [lia |].
    apply guarded_filter_is_law; [exact Hj | exact Htau | now split | now intros [_ Hexists]].
  Qed.

  Hypothesis Hplain : is_plain N.

  (** * A filter reads nothing before the step at which it starts *)

  Lemma filter_reads_window p j : (1 <= j)%Z -> is_state_law N p -> forall tau, (j <= steps tau)%Z -> forall other,
    is_history N tau -> is_history N other -> steps other = steps tau -> suffix other j = suffix tau j ->
    every (below (states N)) (fun s => entry (filter_from N p j tau) s = entry (filter_from N p j other) s)
    /\ (filter_from_exists N p j tau -> filter_from_exists N p j other).
  Proof.
    intros Hj [Hindices Hlaw]. refine (induction_from_step j _ Hj _ _).
    - intros tau Hstart other Htau Hother Hsteps Hwindow. rewrite !suffix_last in Hwindow by lia.
      injection Hwindow as Hseen. pose proof (plain_ignores_actions N HN Hplain j) as Hignores.
      pose proof (proj2 Htau). specialize (Hignores ltac:(ranges)).
      assert (Hjoint : forall u, is_history N u -> steps u = j -> forall s, In s (below (states N)) ->
        entry (filter_joint N p j u) s = entry p s * emits N j 0 s (last_seen u)).
      { intros u [Hu _] Hu_steps s Hs. rewrite filter_joint_entry, filter_before_start by assumption.
        unfold last_chance. rewrite Hu_steps, emits_by_state_alone; auto using fits_last_taken, fits_last_seen. }
      assert (Htotal : total (filter_joint N p j tau) = total (filter_joint N p j other)).
      { unfold total. cbn [indices filter_joint hadamard vector_subtract]. rewrite !filter_before_indices by assumption.
        apply sum_ext. intros s Hs. rewrite !Hjoint; congruence. }
      split.
      + intros s Hs. rewrite !filter_from_equation, !normalize_entry, Htotal, !Hjoint by (assumption || lia).
        congruence.
      + intros [[| depth] Hexists]; [easy |]. destruct (proj1 Hexists Hstart) as (_ & _ & _ & _ & Hnonzero).
        unfold filter_joint in Htotal. rewrite !filter_before_start in Htotal by lia.
        assert (rows (last_emission N other) = below (states N)
          /\ columns (last_emission N other) = below (observations N)) as [Hrows Hcolumns]
          by (unfold last_emission; case_If; auto using shown_rows, shown_columns).
        exists 1%nat. split; [intros _ | lia]. split; [now apply last_emission_of_history |]. split; [do 3 red; lia |].
        split; [| split; [| unfold normalize_exists; now rewrite <- Htotal]].
        * intros s Hs. rewrite Hcolumns, in_observations. split; [exact Hs | apply fits_observation_at, Hother].
        * unfold hadamard_exists, same_indices. cbn [indices column vector_subtract]. now rewrite Hrows, Hindices.
    - intros tau a o Hlater IH [| other c u] Htau Hother; cbn [steps]; intros Hsteps Hwindow; [lia |].
      apply Z.add_cancel_r in Hsteps. rewrite !suffix_extend in Hwindow by lia. injection Hwindow as Hwindow -> ->.
      destruct (IH other) as [Hentries Hexists]; try assumption; try (eapply shorter_history; eassumption).
      assert (Hmoved := row_times_ext _ _ (transition N (steps tau) a) Hentries). split.
      + intros s _. rewrite !filter_from_equation by (cbn [steps]; lia). unfold filter_joint.
        now rewrite !filter_before_extend, !last_emission_extend, !last_observation_seen, Hsteps, Hmoved by lia.
      + intros [[| depth] H]; [easy |]. destruct H as [_ H]. specialize (H ltac:(cbn [steps]; lia)). cbn [steps] in H.
        rewrite Z.add_simpl_r, prefix_extend, prefix_whole, action_at_last in H by lia.
        destruct H as (_ & Hbefore & _ & Htransition & _ & _ & _ & Hbayes).
        destruct Hexists as [other_depth Hexists]; [now exists depth |].
        exists (S other_depth). split; cbn [steps]; [lia | intros _].
        rewrite Z.add_simpl_r, prefix_extend, prefix_whole, action_at_last, Hsteps by lia.
        split; [red; cbn [steps]; lia |]. split; [exact Hexists |]. split; [red; cbn [steps]; lia |].
        split; [exact Htransition |]. split; [apply filter_from_indices; (assumption || lia) |].
        split; [now apply last_emission_of_history |]. split; [do 3 red; cbn [steps]; lia |].
        rewrite last_emission_extend, last_observation_seen in Hbayes |- *. rewrite Hsteps.
        fold (filter_from N p j other). now rewrite <- Hmoved.
  Qed.

  Variable L : Z.
  Hypothesis HL : (1 <= L)%Z.

  Lemma decoder_reads_window tau other (K : matrix Z Z) : is_history N tau -> is_history N other ->
    steps other = steps tau -> window_of L other = window_of L tau -> rows K = below (states N) ->
    row_times (decoder L N tau) K = row_times (decoder L N other) K.
  Proof.
    intros Htau Hother Hsteps Hwindow HK. pose proof (window_start_range tau L HL) as [Hj Hstart].
    pose proof (proj2 Htau). destruct (reach_spec N HN (window_start tau L)) as (Hindices & Hlaw & _); [lia |].
    unfold window_of in Hwindow. rewrite Hsteps, <- !(suffix_from_first _ (_ + 1)) in Hwindow.
    pose proof (filter_reads_window _ _ Hj (conj Hindices Hlaw)) as Hreads.
    destruct (Hreads tau Hstart other) as [Hentries Hforth]; auto.
    destruct (Hreads other ltac:(lia) tau) as [_ Hback]; auto.
    unfold decoder, decoded_exists, decoded. replace (window_start other L) with (window_start tau L)
      by (unfold window_start; now rewrite Hsteps).
    do 2 case_If; try tauto. apply row_times_ext. now rewrite HK.
  Qed.

  (** * Under Assumption 2 the decoder moves as the belief does *)

  Hypothesis Hpredictive : (predictive_length N <= L)%Z.

  Lemma decoder_moves_alike tau a t : fits N tau -> (steps tau < horizon N)%Z -> is_action N a ->
    In t (below (states N)) ->
    entry (moved N (belief_or N (decoder L N)) tau a) t = entry (moved N (decoder L N) tau a) t.
  Proof.
    intros Hfits Hsteps Ha Ht. assert (Htau : is_history N tau) by (split; [exact Hfits | lia]).
    unfold moved, belief_or. case_If; [| reflexivity]. unfold decoder.
    rewrite If_true by now apply possible_decoded_exists. symmetry. now apply decoded_predicts.
  Qed.

  Lemma decoder_has_no_drift tau a : fits N tau -> (steps tau < horizon N)%Z -> is_action N a ->
    drift N (belief_or N (decoder L N)) (decoder L N) tau a = 0.
  Proof. intros Hfits Hsteps Ha. apply norm1_equal. intros t Ht. now apply decoder_moves_alike. Qed.
End Learned.

(** The filter of the setting [learned_filter], from the hypotheses as a statement has them. *)
Lemma learned_window_filter {M N} (Hpair : is_pair M N) L b_N (side : Z -> Z -> Prop) : In L (between 1 (horizon M)) ->
  every (between 2 (horizon M - L + 1)) (fun h => states_exists N /\ is_distribution_on (states N) (b_N h)) ->
  every (between 1 (horizon M - L)) (fun h => every (below (actions M)) (fun a =>
    side h a /\ is_dominated_surely (row_times (prior_N N b_N h) (transition N h a)) (prior_N N b_N (h + 1)))) ->
  gives_laws N (b_tilde_N M L N b_N).
Proof.
  destruct Hpair as [_ _ HN _ (-> & _ & -> & _)]. intros HL Hpriors Hcovers tau Htau.
  pose proof (window_filter_of N L b_N side HN HL Hpriors Hcovers) as Hfilter.
  destruct (window_prior N L b_N Hfilter tau (proj2 Htau)) as (Hj & Hindices & Hlaw & _).
  apply guarded_filter_is_law; [exact HN | exact Hj | exact Htau | now split | now intros [_ H]].
Qed.
