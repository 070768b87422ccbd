(** The largest value, over all policies, of a function that is linear in the weights of histories. *)

From Pomcheck Require Export PolicyForms Twins.

Section Planning.
  Variable M : model.

  (** The choices in the [n] steps that start at [tau]. *)
  Definition choices_from (n : nat) : history -> list (history * Z) :=
    repeatedly n (fun later tau => flat_map (fun a =>
      (tau, a) :: flat_map (fun o => later (extend tau a o)) (below (observations M))) (below (actions M)))
      (fun _ => []).

  Definition all_steps : nat := Z.to_nat (horizon M).
  Definition every_choice := flat_map (fun o => choices_from all_steps (first_seen o)) (below (observations M)).

  Section Gains.
    Variable gain : history -> Z -> R.

    Definition worth (later : history -> R) (tau : history) (a : Z) : R :=
      gain tau a + sum (below (observations M)) (fun o => later (extend tau a o)).
    Definition best_from (n : nat) : history -> R :=
      repeatedly n (fun later tau => maximum (below (actions M)) (worth later tau)) (fun _ => 0).

    Definition earned (pi : policy) (choices : list (history * Z)) : R :=
      sum choices (fun choice => weight_with pi (fst choice) (snd choice) * gain (fst choice) (snd choice)).

    Lemma earned_next pi n tau : earned pi (choices_from (S n) tau) = sum (below (actions M)) (fun a =>
      weight_with pi tau a * gain tau a
      + sum (below (observations M)) (fun o => earned pi (choices_from n (extend tau a o)))).
    Proof.
      unfold earned at 1. cbn [choices_from repeatedly Nat.iter nat_rect]. rewrite sum_flat_map. apply sum_ext.
      intros a _. now rewrite sum_cons, sum_flat_map.
    Qed.

    Lemma earned_le_best pi n tau : is_policy M pi -> 0 <= weight pi tau ->
      earned pi (choices_from n tau) <= weight pi tau * best_from n tau.
    Proof.
      intros [[HA _] Hlaws]. revert tau. induction n as [| n IH]; intros tau Hweight; [cbn; lra |].
      destruct (Hlaws tau) as [Hchances Htotal]. unfold total in Htotal. cbn [act indices entry] in *. rewrite HA in *.
      rewrite earned_next, <- (Rmult_1_l (weight pi tau * _)), <- Htotal, <- sum_times_r. apply sum_le. intros a Ha.
      assert (0 <= weight_with pi tau a) by now apply Rmult_le_pos, Hchances.
      apply Rle_trans with (weight_with pi tau a * worth (best_from n) tau a).
      - unfold worth. rewrite Rmult_plus_distr_l, <- sum_times_l. apply Rplus_le_compat_l, sum_le. intros o _.
        now apply (IH (extend tau a o)).
      - pose proof (le_maximum _ (worth (best_from n) tau) a Ha : _ <= best_from (S n) tau). unfold weight_with in *.
        nra.
    Qed.

    Hypothesis has_actions : (1 <= actions M)%Z.

    Definition is_best (tau : history) (a : Z) : Prop :=
      let n := Z.to_nat (horizon M - steps tau) in
      In a (below (actions M)) /\ best_from (S n) tau = worth (best_from n) tau a.
    Definition greedy : policy :=
      Policy (actions M) (horizon M) (fun tau a => If a = chosen 0%Z (is_best tau) then 1 else 0).

    Lemma greedy_is_best tau : is_best tau (chosen 0%Z (is_best tau)).
    Proof. apply chosen_spec, maximum_attained, (inhabited_by _ 0%Z), in_below. lia. Qed.

    Lemma greedy_mean tau f :
      sum (below (actions M)) (fun a => chance_to_take greedy tau a * f a) = f (chosen 0%Z (is_best tau)).
    Proof.
      rewrite (sum_single _ _ _ (below_distinct _) (proj1 (greedy_is_best tau))); cbn.
      - rewrite If_true by easy. ring.
      - intros a _ Ha. rewrite If_false by easy. ring.
    Qed.

    Lemma greedy_is_policy : is_policy M greedy.
    Proof.
      split; [easy |]. intros tau. split.
      - intros a _. cbn.
        destruct (classic (a = chosen 0%Z (is_best tau))); [rewrite If_true by easy | rewrite If_false by easy]; lra.
      - etransitivity; [| exact (greedy_mean tau (fun _ => 1))]. apply sum_ext. intros. cbn. ring.
    Qed.

    Lemma greedy_earns_best n tau : n = Z.to_nat (horizon M - steps tau + 1) ->
      earned greedy (choices_from n tau) = weight greedy tau * best_from n tau.
    Proof.
      revert tau. induction n as [| n IH]; intros tau Hn; [cbn; lra |].
      destruct (greedy_is_best tau) as [_ Hbest]. replace (Z.to_nat (horizon M - steps tau)) with n in Hbest by lia.
      rewrite earned_next, Hbest, <- (greedy_mean tau (worth (best_from n) tau)), <- sum_times_l. apply sum_ext.
      intros a _. rewrite <- Rmult_assoc. unfold worth. rewrite Rmult_plus_distr_l, <- sum_times_l. f_equal.
      apply sum_ext. intros o _. apply (IH (extend tau a o)). cbn. lia.
    Qed.
  End Gains.

  (** * Polynomials that are linear in the weights *)

  Definition coefficient (p : polynomial) (m : monomial) : R :=
    sum p (fun term => If snd term = m then fst term else 0).
  Definition gain_in (p : polynomial) (tau : history) (a : Z) : R := coefficient p ((tau, a) :: path_to tau).

  (** Each monomial is 1, or the weight of exactly one choice. *)
  Definition is_linear_in_weights (p : polynomial) : Prop :=
    let weights := [] :: map (fun choice => choice :: path_to (fst choice)) every_choice in
    (1 <= actions M)%Z /\ every p (fun term => sum weights (fun m => If snd term = m then 1 else 0) = 1).

  Definition best_of (p : polynomial) : R :=
    coefficient p [] + sum (below (observations M)) (fun o => best_from (gain_in p) all_steps (first_seen o)).

  Lemma polynomial_as_gains pi p : is_linear_in_weights p -> polynomial_at pi p =
    coefficient p []
    + sum (below (observations M)) (fun o => earned (gain_in p) pi (choices_from all_steps (first_seen o))).
  Proof.
    intros [_ Honce]. set (weights := [] :: map _ _) in Honce.
    transitivity (sum weights (fun m => coefficient p m * monomial_at pi m)).
    - unfold coefficient. rewrite (sum_ext weights _ _ (fun m _ => eq_sym (sum_times_r _ _ _))), sum_swap.
      apply sum_ext. intros term Hterm. rewrite <- (Rmult_1_l (fst term * _)), <- (Honce term Hterm) at 1.
      rewrite <- sum_times_r. apply sum_ext. intros m _.
      destruct (classic (snd term = m)) as [-> |]; [rewrite !If_true by easy | rewrite !If_false by easy]; ring.
    - unfold weights, every_choice. rewrite sum_cons, sum_map, sum_flat_map. f_equal; [apply Rmult_1_r |].
      apply sum_ext. intros o _. apply sum_ext. intros [tau a] _. unfold weight_with, gain_in. rewrite weight_by_path.
      unfold monomial_at, product. cbn [fold_right fst snd]. ring.
  Qed.

  Lemma le_best_of pi p : is_linear_in_weights p -> is_policy M pi -> polynomial_at pi p <= best_of p.
  Proof.
    intros Hp Hpi. rewrite polynomial_as_gains by easy. apply Rplus_le_compat_l, sum_le. intros o _.
    rewrite <- Rmult_1_l. apply (earned_le_best _ pi _ (first_seen o) Hpi Rle_0_1).
  Qed.

  Lemma best_of_attained p : is_linear_in_weights p -> some_policy M (fun pi => polynomial_at pi p = best_of p).
  Proof.
    intros Hp. exists (greedy (gain_in p)). split; [apply greedy_is_policy, Hp |].
    rewrite polynomial_as_gains by easy. apply Rplus_eq_compat_l, sum_ext. intros o _.
    rewrite greedy_earns_best; [apply Rmult_1_l | apply Hp | unfold all_steps; cbn; lia].
  Qed.

  Lemma maximum_if_attained f most :
    every_policy M (fun pi => f pi <= most) -> some_policy M (fun pi => most <= f pi) ->
    policy_maximum M f = most.
  Proof.
    intros Hle (pi & Hpi & Hge). assert (Hbound : forall x, some_policy M (fun pi => x = f pi) -> x <= most).
    { intros x (other & Hother & ->). now apply Hle. }
    apply Rle_antisym; [apply supremum_le; [now exists (f pi), pi | easy] |].
    apply (Rle_trans _ _ _ Hge), (le_supremum _ most); [easy | now exists pi].
  Qed.
End Planning.
