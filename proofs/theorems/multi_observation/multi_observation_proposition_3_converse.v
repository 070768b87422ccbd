(** Proposition 3, second part: k tosses of a coin span the polynomials of degree k in its bias. *)

From Pomcheck Require Import Coins Repeated.

Lemma partial_sums_increase (f : Z -> R) r s : (0 <= r < s)%Z -> (forall i, (0 <= i <= s)%Z -> 0 < f i) ->
  sum (between 0 r) f < sum (between 0 s) f.
Proof.
  intros [Hr Hs]. assert (Hnext : (r + 1 <= s)%Z) by lia. clear Hs. revert s Hnext.
  refine (induction_up _ (r + 1) _ _); [intros Hf | intros s Hs IH Hf];
    rewrite (sum_last 0 (_ + 1)), Z.add_simpl_r by lia.
  - pose proof (Hf (r + 1)%Z ltac:(lia)). lra.
  - pose proof (Hf (s + 1)%Z ltac:(lia)). specialize (IH ltac:(intros; apply Hf; lia)). lra.
Qed.

Theorem multi_observation_proposition_3_converse_proved : multi_observation_proposition_3_converse_statement.
Proof.
  intros k gaps (_ & Hk & [[_ Hindices] _] & Hpositive). pose (K := coins (k + 2) gaps).
  assert (Hcoin : forall s, cell K s 0%Z = 1 - cell K s 1%Z) by (intros; cbn [K coins cell];
    now rewrite If_false, If_true).
  assert (Hheight : height K = (k + 2)%Z) by (apply count_below; lia).
  assert (Hbiases : forall r s, (0 <= r < s)%Z -> (s < k + 2)%Z -> cell K r 1%Z < cell K s 1%Z).
  { intros r s Hr Hs. cbn [K coins cell]. rewrite !If_true by easy. apply partial_sums_increase; [easy |].
    intros i Hi. apply Hpositive. rewrite Hindices. ranges. }
  split.
  - intros _ _. change (rank (repeated K (k + 1)) = height K). rewrite (repeated_digits K 2) by (easy || lia).
    replace (height K) with (k + 1 + 1)%Z by lia. apply (rank_tosses _ _ Hcoin); [apply below_distinct | |].
    + cbn [rows K coins]. rewrite count_below; lia.
    + intros r s Hr%in_below Hs%in_below Hne. apply Rlt_dichotomy_converse.
      destruct (Z_lt_le_dec r s); [left | right]; apply Hbiases; lia.
  - intros (_ & _ & Hrank). change (rank (repeated K k) = height K) in Hrank.
    rewrite (repeated_digits K 2) in Hrank by (easy || lia).
    pose proof (rank_tosses_le (rows K) (cell K) k ltac:(lia)) as H. unfold tosses in H. lia.
Qed.
