(** Lemma 7: a state that a window leaves possible after some past is possible after uniform actions. So the window
    decodes one state whatever the past. *)

From Pomcheck Require Import Decoder Emissions DecodingFutures.

Lemma window_law_unfold M h w : window_law M h w = window_law_step M h (window_law M h) w.
Proof.
  apply (recursive_unfold (window_law_step M h) (fun _ => True) steps); [| easy]. intros u f g _ H.
  unfold window_law_step.
  case_If; [easy |]. pose proof (steps_positive u). now rewrite H by (rewrite ?steps_prefix; easy || lia).
Qed.

Lemma window_law_first M h o : window_law M h (first_seen o) = hadamard (reach M h) (column (shown M h) o).
Proof. rewrite window_law_unfold. now apply If_true. Qed.

Lemma window_law_next M h w a o : window_law M h (extend w a o)
  = hadamard (row_times (window_law M h w) (transition M (h + steps w - 1) a)) (column (shown M (h + steps w)) o).
Proof.
  pose proof (steps_positive w). rewrite window_law_unfold. unfold window_law_step. rewrite last_observation_seen.
  cbn [steps last_seen]. rewrite If_false, Z.add_simpl_r, prefix_extend, prefix_whole, action_at_last by lia.
  do 3 f_equal; lia.
Qed.

(** Numbers that are not negative, and of which the largest is their sum. *)
Lemma only_the_largest (x : vector Z) : is_inhabited (indices x) -> (forall s, In s (indices x) -> 0 <= entry x s) ->
  largest x = total x -> exists t, In t (indices x) /\ forall s, In s (indices x) -> s <> t -> entry x s = 0.
Proof.
  intros Hsome Hnonneg. unfold largest, total. destruct (maximum_attained _ (entry x) Hsome) as (t & Ht & ->). intros E.
  exists t. split; [easy |]. apply in_split in Ht as (before & after & Hsplit). rewrite Hsplit in *.
  intros s [-> | Hs]%in_elt_inv Hne; [easy |]. apply (terms_vanish (before ++ after)); [| | easy].
  - intros j [Hj | Hj]%in_app_iff; auto with datatypes.
  - rewrite sum_app, ?sum_cons in *. lra.
Qed.

Section Window.
  Variables (M : model) (h : Z).
  Hypotheses (HM : is_general_pomdp M) (Hemits : emits_by_state M) (Hh : (1 <= h)%Z).
  Notation all_states := (below (states M)).

  Lemma window_law_indices w : (h <= horizon M)%Z -> indices (window_law M h w) = all_states.
  Proof.
    intros Hlast. destruct w; [rewrite window_law_first; now apply (reach_spec M HM h) | now rewrite window_law_next].
  Qed.

  Lemma window_law_nonneg w : fits M w -> (h + steps w - 1 <= horizon M)%Z ->
    forall s, In s all_states -> 0 <= entry (window_law M h w) s.
  Proof.
    induction w as [o | w IH a o]; cbn [fits steps]; intros Hw Hlast s Hs.
    - rewrite window_law_first. apply Rmult_le_pos.
      + destruct (reach_spec M HM h) as (E & Hlaw & _); [lia |]. apply law_nonneg; [easy | now rewrite E].
      + cbn [entry column]. rewrite shown_cell by easy. apply emits_nonneg; auto using action_0. lia.
    - destruct Hw as (Hw & Ha & Ho). pose proof (steps_positive w). rewrite window_law_next. apply Rmult_le_pos.
      + apply sum_nonneg. intros r Hr. apply Rmult_le_pos; [apply IH | apply moves_nonneg]; auto; lia.
      + cbn [entry column]. rewrite shown_cell by easy. apply emits_nonneg; auto using action_0. lia.
  Qed.

  Lemma window_law_covers past w : fits M past -> steps past = h -> fits M w -> (h + steps w - 1 <= horizon M)%Z ->
    forall s, In s all_states -> entry (window_law M h w) s = 0 -> forward M (with_test past w) s = 0.
  Proof.
    intros Hpast E. assert (Hignores : forall k, (1 <= k <= horizon M)%Z -> ignores_the_action M k).
    { intros k Hk. apply shown_ignores_the_action, Hemits; [easy | ranges]. }
    induction w as [o | w IH a o]; intros Hw Hlast s Hs; cbn [steps] in Hlast.
    - pose proof (fits_with_test M past _ Hpast Hw) as Hfits.
      assert (Hsteps : steps (with_test past (first_seen o)) = h) by (rewrite steps_with_test; cbn [steps]; lia).
      rewrite window_law_first. intros [Hzero | Hzero]%Rmult_integral.
      + destruct (reach_spec M HM h) as (_ & _ & Hcovers); [lia |]. apply NNPP. intros Hpossible%Hcovers; auto. lra.
      + cbn [entry column] in Hzero. rewrite shown_cell in Hzero by easy. rewrite forward_arrival, Hsteps.
        replace (last_seen _) with o by now destruct past.
        rewrite emits_by_state_alone, Hzero by (auto using fits_last_taken; apply Hignores; lia). ring.
    - destruct Hw as (Hw & Ha & Ho). pose proof (steps_positive w). rewrite window_law_next, with_test_extend.
      cbn [forward steps]. rewrite steps_with_test, E, Z.sub_add. intros [Hzero | Hzero]%Rmult_integral.
      + apply Rmult_eq_0_compat_r, sum_zero. intros r Hr. eapply terms_vanish in Hzero; [| | exact Hr].
        * apply Rmult_integral in Hzero as [Hzero | Hzero]; [| now apply Rmult_eq_0_compat_l].
          apply Rmult_eq_0_compat_r, IH; auto. lia.
        * intros j Hj. apply Rmult_le_pos; [apply window_law_nonneg | apply moves_nonneg]; auto; lia.
      + cbn [entry column] in Hzero. rewrite shown_cell in Hzero by easy.
        rewrite emits_by_state_alone, Hzero by (auto; apply Hignores; lia). ring.
  Qed.
End Window.

Theorem crane_lemma_7_proved : crane_lemma_7_statement.
Proof.
  intros M m (HM & Hemits & Hm%in_between & Hdecodes) h Hh _. destruct (Hdecodes h Hh) as [_ Hwindows].
  apply in_between in Hh. apply decoding_futures_are_core; [easy | lia | lia |]. intros w Hw.
  destruct (Hwindows w Hw) as [[_ Hsome] Hlargest]. apply in_histories in Hw as [Hw E]; [| lia].
  assert (Hindices : indices (window_law M h w) = below (states M)) by (apply window_law_indices; auto; lia).
  apply only_the_largest in Hlargest as (t & Ht & Hothers); [| easy |]; rewrite Hindices in *.
  - exists t. split; [easy |]. intros past s [Hpast Esteps]%past_fits Hs Hne; [| lia].
    apply (window_law_covers M h); auto; lia.
  - apply window_law_nonneg; auto; lia.
Qed.
