(** The probability clock. After any past, the chance of a test is a combination of ρⁿ, ρⁿ cos nθ and ρⁿ sin nθ over
    the chance of n ticks, where n is the number of ticks since the last reset. *)

From Pomcheck Require Import Statements Unfolding Digits Rank.

(** * The recursions *)

Lemma cosine_is_cos c n : -1 <= c <= 1 -> (0 <= n)%Z -> cosine c n = cos (IZR n * acos c).
Proof.
  intros Hc. induction n as [n IH] using (well_founded_ind (Z.lt_wf 0)). intros Hn. unfold cosine in *.
  rewrite (recursive_unfold _ (fun n => 0 <= n)%Z (fun n => n)); [| | easy].
  - unfold cosine_step at 1. case_If as H0; [subst; now rewrite Rmult_0_l, cos_0 |].
    case_If as H1; [subst; now rewrite Rmult_1_l, cos_acos |]. rewrite !IH by lia. set (x := IZR (n - 1) * acos c).
    replace (IZR n * acos c) with (x + acos c) by (unfold x; rewrite minus_IZR; ring).
    replace (IZR (n - 2) * acos c) with (x - acos c) by (unfold x; rewrite !minus_IZR; ring).
    rewrite cos_plus, cos_minus, cos_acos by easy. ring.
  - intros k f g Hk H. unfold cosine_step. case_If; [easy |]. case_If; [easy |]. now rewrite !H by lia.
Qed.

Lemma age_unfold h e : (0 <= h)%Z ->
  age h e = If h = 0%Z \/ modulo e 2 = 1 then 0%Z else (1 + age (h - 1) (e / 2))%Z.
Proof.
  intros Hh. apply (recursive_unfold age_step (fun x => 0 <= fst x)%Z fst) with (x := (h, e)); [| easy].
  intros [k x] f g Hk H. unfold age_step. case_If; [easy |]. cbn [fst] in *.
  now rewrite H by (cbn [fst]; intuition lia).
Qed.

Lemma age_nonneg h : (0 <= h)%Z -> forall e, (0 <= age h e)%Z.
Proof.
  revert h.
  refine (induction_up _ 0 _ _); [intros e | intros h Hh IH e]; rewrite age_unfold by lia; case_If; try tauto; try lia.
  rewrite Z.add_simpl_r. specialize (IH (e / 2)). lia.
Qed.

Lemma law_unfold c rho h e : (0 <= h)%Z -> law c rho h e = law_step c rho (fun '(k, x) => law c rho k x) (h, e).
Proof.
  intros Hh. apply (recursive_unfold (law_step c rho) (fun x => 0 <= fst x)%Z fst) with (x := (h, e)); [| easy].
  intros [k x] f g Hk H. unfold law_step. case_If; [easy |]. cbn [fst] in *. now rewrite !H by (cbn [fst]; lia).
Qed.

Lemma last_bit e bit : (0 <= bit < 2)%Z -> modulo (IZR (e * 2 + bit)) 2 = IZR bit.
Proof. intros H. now rewrite modulo_of_wholes, (proj2 (lowest_digit e 2 bit H)). Qed.

Section Clock.
  Variables c rho : R.
  Hypotheses (Hc : -1 <= c <= 1) (Hrho : 0 < rho <= 1 / 2).

  Notation chance h e := (law c rho h (IZR e)).
  Notation ticked h e := (age h (IZR e)).

  Lemma after_tick h e : (0 <= h)%Z ->
    chance (h + 1) (e * 2 + 0) = chance h e * next_tick c rho (ticked h e) /\ ticked (h + 1)
      (e * 2 + 0) = (ticked h e + 1)%Z.
  Proof.
    intros Hh. rewrite (law_unfold _ _ (h + 1)), (age_unfold (h + 1)) by lia. cbn [law_step].
    rewrite last_bit, Z.add_simpl_r, (If_true (0 = 0)), !If_false by (easy || intuition (lia || lra)).
    replace (IZR (e * 2 + 0) / 2) with (IZR e) by (rewrite plus_IZR, mult_IZR; field). split; [easy | lia].
  Qed.

  Lemma after_reset h e : (0 <= h)%Z ->
    chance (h + 1) (e * 2 + 1) = chance h e * (1 - next_tick c rho (ticked h e)) /\ ticked (h + 1) (e * 2 + 1) = 0%Z.
  Proof.
    intros Hh. rewrite (law_unfold _ _ (h + 1)), (age_unfold (h + 1)) by lia. cbn [law_step].
    rewrite last_bit, Z.add_simpl_r, (If_true (_ \/ _)), !If_false by (tauto || lia || lra).
    now replace ((IZR (e * 2 + 1) - 1) / 2) with (IZR e) by (rewrite plus_IZR, mult_IZR; field).
  Qed.

  (** * It is a valid system *)

  Lemma ticks_bounds n : (0 <= n)%Z -> 0 < powerRZ rho n / 2 <= ticks c rho n /\ ticks c rho n <= powerRZ rho n.
  Proof.
    intros Hn. unfold ticks. rewrite cosine_is_cos by easy. pose proof (COS_bound (IZR n * acos c)).
    pose proof (powerRZ_lt rho n (proj1 Hrho)). nra.
  Qed.

  Lemma ticks_positive n : (0 <= n)%Z -> 0 < ticks c rho n.
  Proof. intros Hn%ticks_bounds. lra. Qed.

  Lemma next_tick_is_a_chance n : (0 <= n)%Z -> 0 <= next_tick c rho n <= 1.
  Proof.
    intros Hn. pose proof (ticks_bounds n Hn). pose proof (ticks_bounds (n + 1) ltac:(lia)) as Hnext.
    rewrite powerRZ_add, (powerRZ_1 rho : powerRZ rho 1 = rho) in Hnext by lra.
    assert (ticks c rho (n + 1) <= ticks c rho n) by nra.
    assert (next_tick c rho n * ticks c rho n = ticks c rho (n + 1)) by (unfold next_tick; field; lra). split; nra.
  Qed.

  Lemma clock_is_valid h : (0 <= h)%Z -> sum (below (2 ^ h)) (fun e => Rabs (chance h e)) = 1.
  Proof.
    revert h. refine (induction_up _ 0 _ _).
    - change (Rabs (chance 0 0) + 0 = 1). rewrite law_unfold by easy. cbn [law_step]. rewrite If_true, Rabs_R1 by easy.
      ring.
    - intros h Hh IH. rewrite Z.pow_add_r, Z.pow_1_r, sum_by_digit, <- IH by lia. apply sum_ext. intros e _.
      change (below 2) with [0; 1]%Z.
      rewrite !sum_cons, sum_nil, (proj1 (after_tick h e Hh)), (proj1 (after_reset h e Hh)).
      pose proof (next_tick_is_a_chance _ (age_nonneg h Hh (IZR e))).
      rewrite !Rabs_mult, (Rabs_pos_eq (next_tick _ _ _)), (Rabs_pos_eq (1 - _)) by lra. ring.
  Qed.

  (** * Its rank is at most 3 *)

  Definition mode (k n : Z) : R :=
    powerRZ rho n * match k with 0%Z => 1 | 1%Z => cos (IZR n * acos c) | _ => sin (IZR n * acos c) end.

  Definition is_wave (f : Z -> R) : Prop :=
    exists x y z, forall n, (0 <= n)%Z -> f n = x * mode 0 n + y * mode 1 n + z * mode 2 n.

  Lemma ticks_wave : is_wave (ticks c rho).
  Proof. exists (3 / 4), (1 / 4), 0. intros n Hn. unfold ticks, mode. rewrite cosine_is_cos by easy. field. Qed.

  Lemma shifted_wave f : is_wave f -> is_wave (fun n => f (n + 1)%Z).
  Proof.
    intros (x & y & z & H). pose (theta := acos c).
    exists (rho * x), (rho * (y * cos theta + z * sin theta)), (rho * (z * cos theta - y * sin theta)). intros n Hn.
    rewrite H by lia. unfold mode, theta. rewrite powerRZ_add, plus_IZR, (Rmult_plus_distr_r _ 1), Rmult_1_l by lra.
    rewrite cos_plus, sin_plus. change (powerRZ rho 1) with (rho * 1). ring.
  Qed.

  Lemma test_is_a_wave j : (0 <= j)%Z -> forall test, In test (below (2 ^ j)) -> exists f, is_wave f /\ forall h past,
    (0 <= h)%Z -> chance (h + j) (past * 2 ^ j + test) = chance h past / ticks c rho (ticked h past) * f (ticked h
      past).
  Proof.
    assert (Hticks : forall h e, (0 <= h)%Z -> 0 < ticks c rho (ticked h e) /\ 0 < ticks c rho (ticked h e + 1)).
    { intros h e Hh. pose proof (age_nonneg h Hh (IZR e)). split; apply ticks_positive; lia. }
    revert j. refine (induction_up _ 0 _ _).
    - intros test [<- | []]. exists (ticks c rho). split; [apply ticks_wave |]. intros h past Hh.
      rewrite Z.mul_1_r, !Z.add_0_r. destruct (Hticks h past Hh). field. lra.
    - intros j Hj IH test Htest%in_below. rewrite Z.pow_add_r, Z.pow_1_r in * by lia.
      destruct (Z_lt_le_dec test (2 ^ j)) as [Htick | Hreset].
      + destruct (IH test) as (f & Hf & E); [ranges |]. exists (fun n => f (n + 1)%Z).
        split; [now apply shifted_wave |].
        intros h past Hh. replace (h + (j + 1))%Z with (h + 1 + j)%Z by ring.
        replace (past * (2 ^ j * 2))%Z with ((past * 2 + 0) * 2 ^ j)%Z by ring. rewrite E by lia.
        destruct (after_tick h past Hh) as [-> ->], (Hticks h past Hh). unfold next_tick. field. lra.
      + destruct (IH (test - 2 ^ j)%Z) as (f & _ & E); [ranges |]. pose (afresh := f 0%Z / ticks c rho 0).
        exists (fun n => (ticks c rho n - ticks c rho (n + 1)) * afresh). split.
        * destruct ticks_wave as (x & y & z & Hnow), (shifted_wave _ ticks_wave) as (x' & y' & z' & Hnext).
          exists ((x - x') * afresh), ((y - y') * afresh), ((z - z') * afresh). intros n Hn.
          rewrite Hnext, Hnow by easy. ring.
        * intros h past Hh. replace (h + (j + 1))%Z with (h + 1 + j)%Z by ring.
          replace (past * (2 ^ j * 2) + test)%Z with ((past * 2 + 1) * 2 ^ j + (test - 2 ^ j))%Z by ring.
          rewrite E by lia.
          destruct (after_reset h past Hh) as [-> ->], (Hticks h past Hh). pose proof (ticks_positive 0 (Z.le_refl 0)).
          unfold next_tick, afresh. field. lra.
  Qed.

  Lemma clock_rank H h : (0 <= h <= H)%Z -> (rank (D__crane_probability_clock_core c rho H h) <= 3)%Z.
  Proof.
    intros Hh. unfold D__crane_probability_clock_core. rewrite !power_of_whole, !floor_IZR by lia.
    pose (modes := Matrix [0; 1; 2]%Z (below (2 ^ h))
      (fun k past => chance h past / ticks c rho (ticked h past) * mode k (ticked h past))).
    rewrite (rank_spanned_rows modes); [apply (rank_le_rows modes) | easy |]. intros test Htest.
    destruct (test_is_a_wave (H - h) ltac:(lia) test Htest) as (f & (x & y & z & Hf) & E).
    exists (fun k => match k with 0%Z => x | 1%Z => y | _ => z end). intros past _. cbn [cell rows modes].
    specialize (E h past (proj1 Hh)). rewrite Zplus_minus, plus_IZR, mult_IZR, Hf in E by now apply age_nonneg.
    rewrite E, !sum_cons, sum_nil. ring.
  Qed.
End Clock.

Theorem crane_probability_clock_core_proved : crane_probability_clock_core_statement.
Proof.
  intros c rho H (Hc & Hrho & HH). split.
  - intros _. rewrite power_of_whole, floor_IZR by lia. apply clock_is_valid; [lra | easy | lia].
  - intros h Hh _. apply clock_rank; [lra | easy | ranges].
Qed.
