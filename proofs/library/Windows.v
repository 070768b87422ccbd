(** What a window says of the next state, once it is as long as the predictive length. *)

From Pomcheck Require Export Chances.

Lemma suffix_from_first tau k : suffix tau (Z.max 1 k) = suffix tau k.
Proof. destruct (Z_le_gt_dec k 1); [now rewrite !suffix_whole by lia | f_equal; lia]. Qed.

Lemma window_of_window L longer tau : (1 <= L <= longer)%Z -> window_of L (window_of longer tau) = window_of L tau.
Proof.
  intros HL. pose proof (steps_positive tau). unfold window_of.
  destruct (Z_le_gt_dec (steps tau) longer); [now rewrite (suffix_whole tau (steps tau - longer + 1)) by lia |].
  rewrite steps_suffix, suffix_suffix by lia. f_equal. lia.
Qed.

Lemma plain_ignores_actions M : is_general_pomdp M -> is_plain M -> emissions_ignore_actions M.
Proof. intros [Hsource _] (_ & _ & _ & H). apply H. unfold has_states. now rewrite Hsource. Qed.

Section Windows.
  Variable M : model.
  Hypothesis HM : is_general_pomdp M.

  Lemma predictive_length_predicts : window_predicts M (predictive_length M).
  Proof.
    refine (proj1 (least_spec (window_predicts M) 1 (horizon M) _ _)); [now intros L [HL _] |].
    split; [apply HM |]. intros h Hh tau Htau rho Hrho _ _ [E _]. apply in_between in Hh.
    apply in_histories in Htau as [_ Htau], Hrho as [_ Hrho]; try lia.
    unfold window_of in E. rewrite !suffix_whole in E by lia. now rewrite E.
  Qed.

  Hypothesis Hplain : is_plain M.
  Variable L : Z.
  Hypothesis HL : (predictive_length M <= L)%Z.

  Lemma window_fixes_next_state tau rho a t :
    fits M tau -> fits M rho -> steps rho = steps tau -> (steps tau < horizon M)%Z ->
    0 < likelihood M tau -> 0 < likelihood M rho -> window_of L rho = window_of L tau ->
    is_action M a -> In t (below (states M)) ->
    entry (row_times (belief M rho) (transition M (steps tau) a)) t
    = entry (row_times (belief M tau) (transition M (steps tau) a)) t.
  Proof.
    intros Htau Hrho Hsteps Hlast Htau_possible Hrho_possible Hwindow Ha%in_actions Ht.
    destruct predictive_length_predicts as [Hpositive Hpredicts]. pose proof (steps_positive tau).
    apply (Hpredicts (steps tau)); try assumption; [ranges | now apply in_histories | now apply in_histories |]. split.
    - now rewrite <- (window_of_window _ L rho), Hwindow, window_of_window.
    - left. apply (plain_ignores_actions M HM Hplain); ranges.
  Qed.
End Windows.
