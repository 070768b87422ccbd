(** The distance between the laws of two runs grows by at most the mean error of each prediction. *)

From Pomcheck Require Export Separation Visits.
From Pomcheck Require Import Sums.

Lemma separation_symmetric M N pi h : have_one_interface M N -> separation_at M N pi h = separation_at N M pi h.
Proof.
  intros (HA & HO & _). unfold separation_at. rewrite (same_histories M N h HA HO). apply sum_ext. intros tau _.
  f_equal. apply Rabs_minus_sym.
Qed.

Section TwoSystems.
  Variables (M N : model) (pi : policy).
  Hypotheses (HM : is_consistent M) (HN : is_consistent N) (Hinterface : have_one_interface M N).
  Hypothesis Hpi : is_policy M pi.

  Lemma separation_is_norm1 h : (1 <= h)%Z ->
    separation_at M N pi h = norm1 (vector_subtract (run M pi h) (run N pi h)).
  Proof.
    intros Hh. apply sum_ext. intros tau [Hfits _]%in_histories; [| exact Hh]. cbn [entry vector_subtract run].
    unfold chance. rewrite <- Rmult_minus_distr_r, Rabs_mult, (Rabs_pos_eq (weight _ _)) by now apply (weight_nonneg M).
    apply Rmult_comm.
  Qed.

  Lemma both_runs_are_laws h : (1 <= h <= horizon M)%Z ->
    is_law (run M pi h) /\ is_law (run N pi h) /\ indices (run M pi h) = indices (run N pi h).
  Proof.
    intros Hh. destruct Hinterface as (HA & HO & HH & _). split; [now apply run_is_law |].
    split; [apply run_is_law; [exact HN | now apply (same_policies M) | lia] | now apply same_histories].
  Qed.

  Lemma separation_range h : (1 <= h <= horizon M)%Z -> 0 <= separation_at M N pi h <= 2.
  Proof.
    intros Hh. rewrite separation_is_norm1 by lia. split; [apply norm1_nonneg |].
    apply laws_within_2; now apply both_runs_are_laws.
  Qed.

  Lemma means_differ_by_separation h f b : (1 <= h <= horizon M)%Z ->
    (forall tau a, fits M tau -> steps tau = h -> is_action M a -> 0 <= f tau a <= b) ->
    mean_at N pi h f <= mean_at M pi h f + b / 2 * separation_at M N pi h.
  Proof.
    intros Hh Hf. rewrite separation_is_norm1 by lia. destruct (both_runs_are_laws h Hh) as (Hp & Hq & E).
    pose proof (expectations_differ_by_spread _ _ (fun tau => expectation (act pi tau) (f tau)) 0 b Hp Hq E) as H.
    lapply H; [rewrite Rabs_minus_sym; intros Hle%(Rle_trans _ _ _ (Rle_abs _)); unfold mean_at; lra |].
    intros tau [Hfits Hsteps]%in_histories; [| lia].
    split; [apply expectation_at_least | apply expectation_at_most]; try apply Hpi; rewrite (act_indices M pi Hpi);
      intros a Ha%in_actions _; now apply Hf.
  Qed.

  (** The total variation, as a mean in the first system. *)
  Lemma mean_shortfall h : (1 <= h <= horizon M)%Z ->
    expectation (run M pi h) (fun tau => Rmax 0 (1 - likelihood N tau / likelihood M tau))
    <= separation_at M N pi h / 2.
  Proof.
    intros Hh. destruct (both_runs_are_laws h Hh) as ([Hp Hp_total] & [Hq Hq_total] & E). unfold total in *.
    rewrite <- E in *. apply Rle_trans with (sum (indices (run M pi h)) (fun tau =>
      (weight pi tau * likelihood_gap M N tau + (entry (run M pi h) tau - entry (run N pi h) tau)) / 2)).
    2: { rewrite sum_div, sum_plus, sum_minus, Hp_total, Hq_total. unfold separation_at. cbn [indices run]. lra. }
    apply sum_le. intros tau [Hfits _]%in_histories; [| lia]. pose proof (weight_nonneg M pi Hpi tau Hfits).
    cbn [entry run]. unfold chance, likelihood_gap. set (p := likelihood M tau). set (q := likelihood N tau).
    enough (p * Rmax 0 (1 - q / p) <= (Rabs (p - q) + (p - q)) / 2) by nra.
    assert (p = 0 \/ p * (1 - q / p) = p - q) by (destruct (Req_dec p 0); [now left | right; now field]).
    unfold Rabs. destruct Rcase_abs; apply Rmax_case; nra.
  Qed.

  (** [error] need bound the distance between the two predictions only after a history that both systems allow. *)
  Theorem separation_next h (error : history -> Z -> R) : (1 <= h < horizon M)%Z ->
    (forall tau a, 0 <= error tau a) ->
    (forall tau a, can_occur M h tau -> 0 < likelihood N tau -> is_action M a ->
      norm1 (vector_subtract (next_seen M tau a) (next_seen N tau a)) <= error tau a) ->
    separation_at M N pi (h + 1) <= separation_at M N pi h + mean_at M pi h error.
  Proof.
    intros Hh Hnonneg Herror. destruct Hinterface as (HA & HO & HH & _).
    unfold separation_at, mean_at, expectation at 1. rewrite sum_histories_next by lia. cbn [indices entry run].
    rewrite <- sum_plus. apply sum_le. intros tau [Hfits Hsteps]%in_histories; [| lia].
    rewrite <- (expectation_constant (act pi tau) (weight pi tau * _)), <- expectation_times_l, <- expectation_plus
      by apply Hpi.
    unfold expectation. rewrite (act_indices M pi Hpi). apply sum_le. intros a Ha%in_actions. cbn [weight entry act].
    rewrite sum_times_l. unfold chance.
    pose proof (Rmult_le_pos _ _ (weight_nonneg M pi Hpi tau Hfits) (chance_to_take_nonneg M pi Hpi tau a Ha))
      as Hweight.
    enough (sum (below (observations M)) (fun o => likelihood_gap M N (extend tau a o))
      <= likelihood_gap M N tau + likelihood M tau * error tau a) as H%(Rmult_le_compat_l _ _ _ Hweight) by lra.
    pose proof (same_fits M N tau HA HO Hfits) as Hfits_N. assert (Ha_N : is_action N a) by (red; now rewrite <- HA).
    assert (Hfalls : forall o, In o (below (observations M)) -> 0 <= likelihood M (extend tau a o) <= likelihood M tau
      /\ 0 <= likelihood N (extend tau a o) <= likelihood N tau).
    { intros o Ho%in_observations. assert (fits M (extend tau a o)) by easy.
      split; apply likelihood_falls; eauto using same_fits; lia. }
    pose proof (sum_next_likelihoods M HM tau a Hfits ltac:(lia) Ha) as Hsum_M.
    pose proof (sum_next_likelihoods N HN tau a Hfits_N ltac:(lia) Ha_N) as Hsum_N. rewrite <- HO in Hsum_N.
    pose proof (likelihood_nonneg M HM tau Hfits ltac:(lia)) as Hp.
    pose proof (likelihood_nonneg N HN tau Hfits_N ltac:(lia)) as Hq. unfold likelihood_gap.
    set (p := likelihood M tau) in *. set (q := likelihood N tau) in *.
    destruct (classic (0 < p /\ 0 < q)) as [[Hp_positive Hq_positive] | Himpossible].
    - (** |px − qy| ≤ |p − q| y + p |x − y|. *)
      eapply Rle_trans; [| apply Rplus_le_compat_l, Rmult_le_compat_l, Herror; easy].
      replace (Rabs (p - q)) with (Rabs (p - q) / q * q) by (field; lra). rewrite <- Hsum_N at 3.
      unfold norm1. cbn [indices entry vector_subtract next_seen]. rewrite <- !sum_times_l, <- sum_plus. apply sum_le.
      intros o [_ [Hy _]]%Hfalls. fold p q.
      set (x := likelihood M (extend tau a o)). set (y := likelihood N (extend tau a o)) in *.
      replace (x - y) with ((p - q) * (y / q) + p * (x / p - y / q)) by (field; lra).
      eapply Rle_trans; [apply Rabs_triang |].
      rewrite !Rabs_mult, (Rabs_pos_eq p), (Rabs_pos_eq (y / q)) by (assumption || now apply Rle_mult_inv_pos). lra.
    - apply Rle_trans with (p + q).
      + rewrite <- Hsum_M, <- Hsum_N, <- sum_plus. apply sum_le. intros o H%Hfalls. apply Rabs_le. lra.
      + pose proof (Rmult_le_pos _ _ Hp (Hnonneg tau a)). unfold Rabs. destruct Rcase_abs; lra.
  Qed.
End TwoSystems.
