(** Proposition 3, first part: a left inverse for k observations gives one for k + 1 that ignores an observation. *)

From Pomcheck Require Import Laws Repeated.
Import MatrixNotations.

Definition has_left_inverse_within {I J} (K : matrix I J) (t : R) : Prop :=
  0 <= t /\ exists G, matrix_equal (Matrix (columns K) (rows K) G ** K) (unit_matrix (columns K))
    /\ every (rows K) (fun i => sum (columns K) (fun j => Rabs (G j i)) <= t).

Lemma left_inverse_norm_mono {I I' J} (K : matrix I J) (L : matrix I' J) : rank K = count_of (columns K) ->
  (forall t, has_left_inverse_within K t -> has_left_inverse_within L t) ->
    0 <= left_inverse_norm L <= left_inverse_norm K.
Proof.
  intros Hfull H. pose (norm i := sum (columns K) (fun j => Rabs (cell (pinv K) j i))).
  assert (Hsome : has_left_inverse_within K (- - maximum (rows K) norm)).
  { rewrite Ropp_involutive. split; [apply maximum_nonneg; intros; apply sum_nonneg; auto using Rabs_pos |].
    exists (cell (pinv K)). split; [apply (pinv_left_inverse K Hfull) | exact (le_maximum _ norm)]. }
  change (0 <= - supremum (fun x => has_left_inverse_within L (- x)) <= - supremum (fun x => has_left_inverse_within K
    (- x))).
  assert (Hnegative : forall x, has_left_inverse_within L (- x) -> x <= 0) by (intros x [Hx _]; lra). split.
  - rewrite <- Ropp_0. apply Ropp_le_contravar, supremum_le; eauto.
  - apply Ropp_le_contravar, supremum_le; [eauto |]. intros x Hx. apply (le_supremum _ 0); auto.
Qed.

Section OneMore.
  Variables (S O k : Z) (K : matrix Z Z).
  Hypotheses (HK : is_kernel_on S O K) (Hk : (0 <= k)%Z).

  (** Summing over the observation that is ignored leaves the chance of the others. *)
  Lemma ignoring_one (g : Z -> R) s : In s (rows K) ->
    sum (columns (repeated K (k + 1))) (fun w => g (w / O)%Z * cell (repeated K (k + 1)) s w)
    = sum (columns (repeated K k)) (fun w => g w * cell (repeated K k) s w).
  Proof.
    intros Hs. destruct HK as [(Hsizes & _ & Hcolumns) Hlaws]. rewrite !(repeated_digits K O) by (easy || lia).
    cbn [columns cell]. rewrite Z.pow_add_r, Z.pow_1_r, sum_by_digit by lia. apply sum_ext. intros w _.
    rewrite <- Rmult_1_r, <- (kernel_total K s), Hcolumns, <- sum_times_l by easy. apply sum_ext. intros o Ho%in_below.
    rewrite chance_of_digits_next, (proj1 (lowest_digit w O o Ho)) by easy. ring.
  Qed.

  Lemma rank_grows : (rank (repeated K k) <= rank (repeated K (k + 1)))%Z.
  Proof.
    apply rank_spanned_columns; [easy |]. intros v Hv. exists (fun w => If v = (w / O)%Z then 1 else 0). intros s Hs.
    symmetry. etransitivity; [apply (ignoring_one (fun w => If v = w then 1 else 0) s Hs) |].
    apply sum_unit_l; [apply below_distinct | easy].
  Qed.

  Lemma left_inverse_carries_over t : has_left_inverse_within (transpose (repeated K k)) t ->
    has_left_inverse_within (transpose (repeated K (k + 1))) t.
  Proof.
    intros (Ht & G & Hinverse & Hnorm). split; [easy |]. exists (fun s w => G s (w / O)%Z). split.
    - intros r Hr s Hs. etransitivity; [apply (ignoring_one (G r) s Hs) | apply (Hinverse r Hr s Hs)].
    - intros w Hw. apply (Hnorm (w / O)%Z). destruct HK as [(Hsizes & _ & Hcolumns) _].
      rewrite (repeated_digits K O) in * by (easy || lia). apply in_below in Hw. apply in_below.
      rewrite Z.pow_add_r, Z.pow_1_r in Hw by lia. split; [apply Z.div_pos | apply Z.div_lt_upper_bound]; lia.
  Qed.
End OneMore.

Theorem multi_observation_proposition_3_proved : multi_observation_proposition_3_statement.
Proof.
  intros k S O K (Hk & _ & _ & HK & _ & Halpha) [[_ Hdivisor] _]. assert (Hk0 : (0 <= k)%Z) by lia.
  revert Halpha. unfold alpha__multi_observation_proposition_3, revealing. case_If as Hfull; [lra |]. intros _.
  pose proof (rank_grows S O k K HK Hk0). rewrite If_false by lia. destruct Hdivisor as (_ & _ & Hnonzero); [lia |].
  destruct (left_inverse_norm_mono (transpose (repeated K k)) (transpose (repeated K (k + 1)))) as [Hnonneg Hle].
  - rewrite rank_transpose. apply Z.le_antisymm; [apply (rank_le_rows (repeated K k)) | now apply Z.nlt_ge].
  - now apply (left_inverse_carries_over S O).
  - unfold Rdiv. rewrite !Rmult_1_l. apply Rle_ge, Rinv_le_contravar; lra.
Qed.
