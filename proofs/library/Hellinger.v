(** The squared Hellinger distance D² = Σ(√p − √q)², and how it behaves under conditioning. *)

From Pomcheck Require Export Restart.
From Pomcheck Require Import Forms Sums.

Definition root_gap (a b : R) : R := a + b - 2 * sqrt (a * b).

Definition hellinger {I} (p q : vector I) : R := sum (indices p) (fun i => root_gap (entry p i) (entry q i)).

Lemma by_roots (P : R -> R -> R -> Prop) a b : 0 <= a -> 0 <= b ->
  (forall x y, 0 <= x -> 0 <= y -> P (x * x) (y * y) (x * y)) -> P a b (sqrt (a * b)).
Proof.
  intros Ha Hb H. specialize (H _ _ (sqrt_pos a) (sqrt_pos b)). now rewrite !sqrt_sqrt, <- sqrt_mult in H.
Qed.

Lemma root_gap_bounds a b : 0 <= a -> 0 <= b -> 0 <= root_gap a b /\ (a - b) ^ 2 <= 2 * root_gap a b * (a + b).
Proof.
  intros Ha Hb.
  apply (by_roots (fun a b r => 0 <= a + b - 2 * r /\ (a - b) ^ 2 <= 2 * (a + b - 2 * r) * (a + b))); auto.
  intros x y _ _. pose proof (pow2_ge_0 (x - y)). pose proof (pow2_ge_0 ((x - y) ^ 2)). lra.
Qed.

Lemma root_gap_scale a b c : 0 <= c -> root_gap (a * c) (b * c) = root_gap a b * c.
Proof.
  intros Hc. unfold root_gap. replace (a * c * (b * c)) with (c * c * (a * b)) by ring.
  rewrite sqrt_mult_alt, sqrt_square by nra. ring.
Qed.

Section Vectors.
  Context {I : Type}.
  Implicit Types p q : vector I.

  Lemma root_gap_of_sums (range : list I) f g : (forall i, In i range -> 0 <= f i /\ 0 <= g i) ->
    root_gap (sum range f) (sum range g) <= sum range (fun i => root_gap (f i) (g i)).
  Proof.
    intros H. unfold root_gap. rewrite sum_minus, sum_plus, sum_times_l.
    enough (sum range (fun i => sqrt (f i * g i)) <= sqrt (sum range f * sum range g)) by lra.
    eapply Rle_trans; [apply Rle_abs |]. rewrite <- sqrt_Rsqr_abs. apply sqrt_le_1_alt, discriminant. intros s t.
    rewrite <- !sum_times_l, <- sum_minus, <- sum_plus. apply sum_nonneg. intros i [Hf Hg]%H.
    apply (by_roots (fun a b r => 0 <= s * s * a - 2 * s * t * r + t * t * b)); auto. intros x y _ _.
    pose proof (pow2_ge_0 (s * x - t * y)). lra.
  Qed.

  (** Cauchy and Schwarz bound the 1-norm by any sum whose terms are at least (p − q)²/(p + q). *)
  Lemma squared_distance_le p q (term : I -> R) : is_law p -> is_law q -> indices p = indices q ->
    (forall i, In i (indices p) -> 0 <= term i /\ (entry p i - entry q i) ^ 2 <= term i * (entry p i + entry q i)) ->
    norm1 (vector_subtract p q) ^ 2 <= 2 * sum (indices p) term.
  Proof.
    intros [Hp Hp_total] [Hq Hq_total] E H. unfold total in *. rewrite <- E in *.
    replace 2 with (sum (indices p) (fun i => entry p i + entry q i)) by (rewrite sum_plus; lra).
    rewrite <- Rsqr_pow2. apply discriminant. intros s t. unfold norm1. cbn [indices entry vector_subtract].
    rewrite <- !sum_times_l, <- sum_minus, <- sum_plus. apply sum_nonneg. intros i Hi.
    destruct (H i Hi) as [Hterm Hle]. rewrite <- pow2_abs in Hle. specialize (Hp i Hi). specialize (Hq i Hi).
    set (gap := Rabs _) in *. set (mass := entry p i + entry q i) in *.
    assert (0 <= mass) as [Hmass | <-] by (unfold mass; lra).
    - apply (Rmult_le_reg_l mass _ _ Hmass). pose proof (pow2_ge_0 (s * mass - t * gap)).
      pose proof (Rmult_le_compat_l _ _ _ (pow2_ge_0 t) Hle). lra.
    - replace gap with 0 by nra. nra.
  Qed.

  Lemma squared_distance_le_hellinger p q : is_law p -> is_law q -> indices p = indices q ->
    norm1 (vector_subtract p q) ^ 2 <= 4 * hellinger p q.
  Proof.
    intros Hp Hq E. eapply Rle_trans.
    - apply (squared_distance_le p q (fun i => 2 * root_gap (entry p i) (entry q i)) Hp Hq E). intros i Hi.
      destruct (root_gap_bounds (entry p i) (entry q i)); [now apply Hp | apply Hq; now rewrite <- E | lra].
    - rewrite sum_times_l. unfold hellinger. lra.
  Qed.

  (** Two conditional laws, after events of the chances [a] and [b]. Both sides are linear in Σ√(pq), which lies
      between 0 and 1. *)
  Lemma conditional_hellinger p q a b : is_law p -> is_law q -> indices p = indices q -> 0 <= a -> 0 <= b ->
    a * hellinger p q <= 2 * sum (indices p) (fun i => root_gap (a * entry p i) (b * entry q i)).
  Proof.
    intros [Hp Hp_total] [Hq Hq_total] E Ha Hb. unfold total in *. rewrite <- E in *.
    assert (Hnonneg : 0 <= hellinger p q) by (apply sum_nonneg; intros i Hi; apply root_gap_bounds; auto).
    destruct (root_gap_bounds a b Ha Hb) as [Hgap _]. unfold hellinger, root_gap in *.
    rewrite (sum_ext _ (fun i => _ - 2 * sqrt (a * _ * _))
      (fun i => a * entry p i + b * entry q i - 2 * sqrt (a * b) * sqrt (entry p i * entry q i))).
    2: { intros i _. rewrite (Rmult_assoc 2), <- sqrt_mult_alt by nra. do 3 f_equal. ring. }
    rewrite !sum_minus, !sum_plus, !sum_times_l, Hp_total, Hq_total in *.
    assert (0 <= sum (indices p) (fun i => sqrt (entry p i * entry q i))) by (apply sum_nonneg; auto using sqrt_pos).
    nra.
  Qed.
End Vectors.

(** Longer histories tell two systems apart no less. *)
Lemma hellinger_grows M N pi h : is_consistent M -> is_consistent N -> have_one_interface M N -> is_policy M pi ->
  (1 <= h < horizon M)%Z -> hellinger (run M pi h) (run N pi h) <= hellinger (run M pi (h + 1)) (run N pi (h + 1)).
Proof.
  intros HM HN (HA & HO & HH & _) Hpi Hh. unfold hellinger. cbn [indices entry run]. rewrite sum_histories_next by lia.
  apply sum_le. intros tau [Hfits Hsteps]%in_histories; [| lia].
  rewrite <- (Rmult_1_r (root_gap _ _)), <- (sum_chances_to_take M pi Hpi tau), <- sum_times_l. apply sum_le.
  intros a Ha%in_actions. unfold chance. cbn [weight]. pose proof (weight_nonneg M pi Hpi tau Hfits).
  pose proof (chance_to_take_nonneg M pi Hpi tau a Ha). erewrite sum_ext by (intros; apply root_gap_scale; nra).
  rewrite root_gap_scale, sum_times_r, Rmult_assoc by assumption. apply Rmult_le_compat_r; [nra |].
  rewrite <- (sum_next_likelihoods M HM tau a), <- (sum_next_likelihoods N HN tau a), <- HO;
    try (assumption || lia); [| now apply (same_fits M) | unfold is_action; now rewrite <- HA].
  apply root_gap_of_sums. intros o Ho%in_observations. assert (fits M (extend tau a o)) by easy.
  split; [apply HM | apply HN]; eauto using same_fits; cbn [steps]; lia.
Qed.
