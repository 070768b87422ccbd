(** What the vector of parameters of a PSR says about its operators. *)

From Pomcheck Require Export Perturbation.
From Pomcheck Require Import Sums.

Lemma listed_at_position {I} (places : list I) number place : In place places ->
  In (position_in places place) (indices (listed_at places number))
  /\ entry (listed_at places number) (position_in places place) = number place.
Proof.
  cbn [listed_at indices entry]. rewrite in_below. unfold count_of.
  induction places as [| first rest IH]; [easy |]. intros Hplace. cbn [position_in length map]. case_If as E.
  - subst. split; [lia | easy].
  - destruct Hplace as [| [Hrange Hentry]%IH]; [easy |]. split; [lia |].
    now replace (Z.to_nat _) with (S (Z.to_nat (position_in rest place))) by lia.
Qed.

Lemma start_is_listed f u : In u (below (test_count f 1)) -> In (In_start u) (parameter_places f).
Proof. intros Hu. apply in_or_app. left. now apply in_map. Qed.

Lemma operator_is_listed f h o a u v : (1 <= h < horizon f)%Z -> is_observation f o -> is_action f a ->
  In u (below (test_count f (h + 1))) -> In v (below (test_count f h)) ->
  ~ In (In_operator h o a u v) (parameter_places f) -> is_silent f = true /\ h = 1%Z /\ o <> 0%Z.
Proof.
  intros Hh Ho Ha Hu Hv Hmissing. apply NNPP. intros Hshown. apply Hmissing, in_or_app. right.
  apply in_flat_map. exists h. split; [ranges |]. apply in_flat_map. exists o. split.
  - unfold listed_observations. destruct (is_silent f), (Z.eqb_spec h 1); try now apply in_observations.
    left. apply NNPP. auto.
  - apply in_flat_map. exists a. split; [now apply in_actions |]. apply in_flat_map. exists v.
    split; [easy | now apply (in_map (fun u => In_operator h o a u v))].
Qed.

Lemma unlisted_operator f h o a u v : is_psr f -> (1 <= h < horizon f)%Z -> is_observation f o -> is_action f a ->
  In u (below (test_count f (h + 1))) -> In v (below (test_count f h)) ->
  ~ In (In_operator h o a u v) (parameter_places f) -> cell (operator f h o a) u v = 0.
Proof.
  intros Hf Hh Ho Ha Hu Hv (Hsilent & -> & Hother)%operator_is_listed; [| easy..].
  apply silent_operator; auto; unfold is_observation in Ho; lia.
Qed.

Lemma same_parameter_places f g : (1 <= horizon f)%Z -> have_one_interface f g -> has_tests_of f g ->
  parameter_places g = parameter_places f.
Proof.
  intros Hhorizon (HA & HO & HH & Hsilent) Htests. unfold parameter_places, listed_observations.
  rewrite <- HA, <- HO, <- HH, <- Hsilent, (same_test_count f g 1) by (auto; lia). f_equal.
  rewrite !(flat_map_concat_map _ (between _ _)). f_equal. apply map_ext_in. intros h Hh.
  now rewrite !(same_test_count f g) by (auto; ranges).
Qed.

Theorem near_parameters f g eta : is_psr f -> is_psr g -> have_one_interface f g -> has_tests_of f g -> 0 <= eta ->
  (forall i, In i (indices (parameters f)) -> Rabs (entry (parameters f) i - entry (parameters g) i) <= eta) ->
  operators_within f g eta.
Proof.
  intros Hf Hg Hinterface Htests Heta Hnear.
  assert (Hplaces : parameter_places g = parameter_places f)
    by (apply same_parameter_places; auto; now apply psr_sizes).
  assert (Hlisted : forall p, In p (parameter_places f) -> Rabs (parameter_at f p - parameter_at g p) <= eta).
  { intros p Hp. destruct (listed_at_position _ (parameter_at f) p Hp) as [Hi <-].
    destruct (listed_at_position _ (parameter_at g) p Hp) as [_ <-].
    specialize (Hnear _ Hi). unfold parameters in Hnear. rewrite Hplaces in Hnear. exact Hnear. }
  split; [intros u Hu%start_is_listed; apply (Hlisted _ Hu) |]. intros h o a u v Hh Ho Ha Hu Hv.
  destruct (classic (In (In_operator h o a u v) (parameter_places f))) as [Hp | Hp]; [apply (Hlisted _ Hp) |].
  destruct Hinterface as (HA & HO & HH & _).
  rewrite (unlisted_operator f), (unlisted_operator g), Rminus_0_r, Rabs_R0; auto; unfold is_observation, is_action;
    now rewrite ?Hplaces, ?(same_test_count f g), <- ?HA, <- ?HO, <- ?HH by (auto; lia).
Qed.

Section WithParameters.
  Variables (f : model) (x : vector Z).
  Hypothesis Hf : is_psr f.

  Theorem near_with_parameters eta : 0 <= eta ->
    (forall i, In i (indices (parameters f)) -> Rabs (entry (parameters f) i - entry x i) <= eta) ->
    operators_within f (with_parameters f x) eta.
  Proof.
    intros Heta Hnear.
    assert (Hlisted : forall p, In p (parameter_places f) ->
      Rabs (parameter_at f p - entry_for (parameter_places f) x p 0) <= eta).
    { intros p Hp. destruct (listed_at_position _ (parameter_at f) p Hp) as [Hi <-]. unfold entry_for.
      rewrite (If_true _ _ _ Hp). exact (Hnear _ Hi). }
    split; [intros u Hu%start_is_listed; apply (Hlisted _ Hu) |]. intros h o a u v Hh Ho Ha Hu Hv.
    change (cell (operator (with_parameters f x) h o a) u v) with
      (if (h =? horizon f)%Z then new_last_weights f o v
          else entry_for (parameter_places f) x (In_operator h o a u v) 0).
    destruct (Z.eqb_spec h (horizon f)); [lia |].
    destruct (classic (In (In_operator h o a u v) (parameter_places f))) as [Hp | Hp]; [apply (Hlisted _ Hp) |].
    unfold entry_for. now rewrite If_false, unlisted_operator, Rminus_0_r, Rabs_R0.
  Qed.

  (** A last observation that is a test has the weight of that test. *)
  Theorem parameters_give_episodes : products_give_episodes f (with_parameters f x) 1.
  Proof.
    intros past v Hpast Hsteps Hv Hsingle. pose proof (psr_sizes f Hf). rewrite Z.sub_add in Hsteps.
    rewrite Hsteps in *.
    destruct (test f (horizon f) v) as [o | u a o] eqn:Htest; [| pose proof (steps_positive u); cbn in Hsingle; lia].
    fold (seeing past o). rewrite <- (product_along_seeing _ past o).
    unfold likelihood. cbn [source_of with_parameters]. unfold likelihood_by_operators.
    rewrite steps_seeing, last_seen_seeing, Hsteps, Z.sub_diag. cbn [Z.to_nat observation_weights].
    assert (Hlisted : In (first_seen o) (tests_of f (horizon f))) by (rewrite <- Htest; now apply history_at_in).
    unfold new_last_weights at 1. rewrite (sum_single _ _ v); [| apply below_distinct | easy |].
    - rewrite (If_true _ _ _ Hlisted), (If_true _ _ _ Htest). apply Rmult_1_l.
    - intros w Hw Hother. rewrite (If_true _ _ _ Hlisted), If_false; [lra |]. rewrite <- Htest. intros E.
      unfold test_count, count_of in *. apply NoDup_nth in E; [| apply (tests_distinct f Hf) | |]; ranges.
  Qed.
End WithParameters.
