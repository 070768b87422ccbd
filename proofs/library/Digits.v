(** Sequences of outcomes, written as the digits of a number. *)

From Pomcheck Require Export Sums.

(** * Whole numbers among the reals *)

Lemma floor_quotient a b : (0 < b)%Z -> floor (IZR a / IZR b) = (a / b)%Z.
Proof.
  intros Hb. destruct (floor_spec (IZR a / IZR b)) as [Hlow Hhigh]. set (q := floor _) in *.
  pose proof (IZR_lt _ _ Hb). assert (IZR a / IZR b * IZR b = IZR a) by (field; lra).
  assert (q * b <= a)%Z by (apply le_IZR; rewrite mult_IZR; nra).
  assert (a < q * b + b)%Z by (apply lt_IZR; rewrite plus_IZR, mult_IZR; nra).
  apply Z.div_unique with (a - q * b)%Z; lia.
Qed.

Lemma modulo_of_wholes a b : (0 < b)%Z -> modulo (IZR a) (IZR b) = IZR (a mod b).
Proof. intros Hb. unfold modulo. now rewrite floor_quotient, Z.mod_eq, minus_IZR, mult_IZR by lia. Qed.

Lemma power_of_whole a n : (0 <= n)%Z -> powerRZ (IZR a) n = IZR (a ^ n).
Proof. intros Hn. now rewrite <- (Z2Nat.id n Hn), <- pow_powerRZ, pow_IZR. Qed.

(** * Digits *)

Lemma between_shift a b c : between (a + c) (b + c) = map (fun i => (i + c)%Z) (between a b).
Proof. unfold between. rewrite map_map. replace (b + c - (a + c))%Z with (b - a)%Z by ring. apply map_ext. lia. Qed.

Lemma below_next n : (0 <= n)%Z -> below (n + 1) = below n ++ [n].
Proof. intros Hn. unfold below. now rewrite Z.add_simpl_r, between_last. Qed.

Lemma sum_below_plus n m f : (0 <= n)%Z -> (0 <= m)%Z ->
  sum (below (n + m)) f = sum (below n) f + sum (below m) (fun i => f (n + i)%Z).
Proof.
  intros Hn. revert m. apply induction_up; [rewrite Z.add_0_r; cbn; lra |]. intros m Hm IH.
  rewrite Z.add_assoc, !below_next, !sum_app, IH by lia. cbn -[below]. lra.
Qed.

(** A sum over numbers, by their lowest digit and the rest. *)
Lemma sum_by_digit n base f : (0 <= n)%Z -> (0 <= base)%Z ->
  sum (below (n * base)) f = sum (below n) (fun rest => sum (below base) (fun digit => f (rest * base + digit)%Z)).
Proof.
  intros Hn Hbase. revert n Hn. apply induction_up; [easy |]. intros n Hn IH.
  rewrite Z.mul_add_distr_r, Z.mul_1_l, sum_below_plus, IH, below_next, sum_app, sum_cons, sum_nil by nia. lra.
Qed.

Lemma lowest_digit rest base digit : (0 <= digit < base)%Z ->
  ((rest * base + digit) / base = rest /\ (rest * base + digit) mod base = digit)%Z.
Proof. intros H. split; symmetry; [apply Z.div_unique with digit | apply Z.mod_unique with rest]; lia. Qed.

(** The chance that [k] independent draws from [p] are the digits of [w]. *)
Definition chance_of_digits (base : Z) (p : Z -> R) (k w : Z) : R :=
  product (below k) (fun i => p ((w / base ^ i) mod base)%Z).

Lemma chance_of_digits_ext base p q k w : (0 < base)%Z -> (forall o, In o (below base) -> p o = q o) ->
  chance_of_digits base p k w = chance_of_digits base q k w.
Proof.
  intros Hbase H. unfold chance_of_digits. f_equal. extensionality i. now apply H, in_below, Z.mod_pos_bound.
Qed.

Lemma chance_of_digits_next base p k rest digit : (0 <= k)%Z -> (0 <= digit < base)%Z ->
  chance_of_digits base p (k + 1) (rest * base + digit) = p digit * chance_of_digits base p k rest.
Proof.
  intros Hk Hdigit. destruct (lowest_digit rest base digit Hdigit) as [Ediv Emod]. unfold chance_of_digits, below.
  replace (k + 1 - 1)%Z with (k - 1 + 1)%Z by ring. rewrite between_first, between_shift by lia.
  unfold product. cbn [fold_right]. rewrite Z.pow_0_r, Z.div_1_r, Emod. f_equal.
  assert (Hall : forall i, In i (between 0 (k - 1)) -> (0 <= i)%Z) by (intros; ranges).
  induction (between 0 (k - 1)) as [| i range IH]; [easy |]. cbn [map fold_right]. rewrite IH by auto with datatypes.
  assert (0 <= i)%Z by auto with datatypes. now rewrite Z.add_1_r, Z.pow_succ_r, <- Z.div_div, Ediv by lia.
Qed.
