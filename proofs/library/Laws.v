(** Laws, expectations, kernels and the 1-norm. *)

From Pomcheck Require Export Sums.

Section Vectors.
  Context {I : Type}.
  Implicit Types (x y z p q : vector I) (f g : I -> R).

  (** * Laws *)

  Lemma law_nonneg p i : is_law p -> In i (indices p) -> 0 <= entry p i.
  Proof. intros [H _]. apply H. Qed.

  Lemma law_total p : is_law p -> sum (indices p) (entry p) = 1.
  Proof. now intros [_ H]. Qed.

  Lemma law_le_1 p i : is_law p -> In i (indices p) -> entry p i <= 1.
  Proof. intros [H <-]. now apply term_le_sum. Qed.

  Lemma law_has_an_outcome p : is_law p -> exists i, In i (indices p) /\ 0 < entry p i.
  Proof.
    intros [Hnonneg Htotal]. apply NNPP. intros Hnone. unfold total in Htotal. rewrite sum_zero in Htotal; [lra |].
    intros i Hi. destruct (Hnonneg i Hi); [exfalso |]; eauto.
  Qed.

  Lemma law_ext p q : indices p = indices q -> (forall i, In i (indices p) -> entry p i = entry q i) ->
    is_law p -> is_law q.
  Proof.
    unfold is_law, total. intros <- E [Hnonneg Htotal]. split; [| now rewrite <- (sum_ext _ _ _ E)].
    intros i Hi. rewrite <- E; auto.
  Qed.

  Lemma normalised_is_law (range : list I) f : (forall i, In i range -> 0 <= f i) -> sum range f <> 0 ->
    is_law (Vector range (fun i => f i / sum range f)).
  Proof.
    intros Hf Hsum. pose proof (sum_nonneg range f Hf). split.
    - intros i Hi. apply Rle_mult_inv_pos; [auto | lra].
    - unfold total. cbn [indices entry]. rewrite sum_div. now field.
  Qed.

  (** * The 1-norm *)

  Lemma norm1_nonneg x : 0 <= norm1 x.
  Proof. apply sum_nonneg. intros. apply Rabs_pos. Qed.

  Lemma norm1_ext x y : indices x = indices y -> (forall i, In i (indices x) -> entry x i = entry y i) ->
    norm1 x = norm1 y.
  Proof. unfold norm1. intros <- E. apply sum_ext. intros i Hi. now rewrite E. Qed.

  Lemma norm1_law p : is_law p -> norm1 p = 1.
  Proof. intros [H <-]. apply sum_ext. intros i Hi. now apply Rabs_pos_eq, H. Qed.

  Lemma norm1_scale c x : norm1 (vector_scale c x) = Rabs c * norm1 x.
  Proof. unfold norm1. rewrite <- sum_times_l. apply sum_ext. intros. apply Rabs_mult. Qed.

  Lemma entry_le_norm1 x i : In i (indices x) -> Rabs (entry x i) <= norm1 x.
  Proof. apply (term_le_sum _ (fun i => Rabs (entry x i))). intros. apply Rabs_pos. Qed.

  Lemma norm1_add x y : indices x = indices y -> norm1 (vector_add x y) <= norm1 x + norm1 y.
  Proof. unfold norm1. intros <-. rewrite <- sum_plus. apply sum_le. intros. apply Rabs_triang. Qed.

  Lemma norm1_subtract x y : indices x = indices y -> norm1 (vector_subtract x y) <= norm1 x + norm1 y.
  Proof.
    unfold norm1. intros <-. rewrite <- sum_plus. apply sum_le. intros i _. rewrite <- (Rabs_Ropp (entry y i)).
    apply Rabs_triang.
  Qed.

  Lemma norm1_symmetric x y : indices x = indices y -> norm1 (vector_subtract x y) = norm1 (vector_subtract y x).
  Proof. unfold norm1. cbn [indices vector_subtract]. intros <-. apply sum_ext. intros. apply Rabs_minus_sym. Qed.

  Lemma norm1_triangle x y z : indices x = indices y ->
    norm1 (vector_subtract x z) <= norm1 (vector_subtract x y) + norm1 (vector_subtract y z).
  Proof.
    unfold norm1. cbn [indices entry vector_subtract]. intros <-. rewrite <- sum_plus. apply sum_le. intros i _.
    eapply Rle_trans; [right | apply Rabs_triang]. f_equal. lra.
  Qed.

  Lemma norm1_equal x y : (forall i, In i (indices x) -> entry x i = entry y i) -> norm1 (vector_subtract x y) = 0.
  Proof. intros E. apply sum_zero. intros i Hi. cbn. rewrite (E i Hi), Rminus_eq_0. apply Rabs_R0. Qed.

  Lemma laws_within_2 p q : is_law p -> is_law q -> indices p = indices q -> norm1 (vector_subtract p q) <= 2.
  Proof. intros Hp Hq E. pose proof (norm1_subtract p q E) as H. rewrite (norm1_law p), (norm1_law q) in H; auto. Qed.

  (** * Expectations. Linearity holds for any weights. *)

  Lemma expectation_ext x f g : (forall i, In i (indices x) -> entry x i <> 0 -> f i = g i) ->
    expectation x f = expectation x g.
  Proof. intros H. apply sum_ext. intros i Hi. destruct (Req_dec (entry x i) 0) as [-> |]; [lra | now rewrite H]. Qed.

  Lemma expectation_plus x f g : expectation x (fun i => f i + g i) = expectation x f + expectation x g.
  Proof. unfold expectation. rewrite <- sum_plus. apply sum_ext. intros. lra. Qed.

  Lemma expectation_minus x f g : expectation x (fun i => f i - g i) = expectation x f - expectation x g.
  Proof. unfold expectation. rewrite <- sum_minus. apply sum_ext. intros. lra. Qed.

  Lemma expectation_times_l x c f : expectation x (fun i => c * f i) = c * expectation x f.
  Proof. unfold expectation. rewrite <- sum_times_l. apply sum_ext. intros. lra. Qed.

  Lemma expectation_times_r x c f : expectation x (fun i => f i * c) = expectation x f * c.
  Proof. unfold expectation. rewrite <- sum_times_r. apply sum_ext. intros. lra. Qed.

  Lemma expectation_sum {J} x (range : list J) (f : I -> J -> R) :
    expectation x (fun i => sum range (fun j => f i j)) = sum range (fun j => expectation x (fun i => f i j)).
  Proof. unfold expectation. rewrite <- sum_swap. apply sum_ext. intros. now rewrite sum_times_l. Qed.

  Lemma expectation_constant p c : is_law p -> expectation p (fun _ => c) = c.
  Proof. intros Hp. unfold expectation. rewrite sum_times_r, law_total by exact Hp. lra. Qed.

  Lemma expectation_le p f g : is_law p -> (forall i, In i (indices p) -> 0 < entry p i -> f i <= g i) ->
    expectation p f <= expectation p g.
  Proof.
    intros [Hp _] H. apply sum_le. intros i Hi. destruct (Hp i Hi) as [Hpos | <-]; [| lra].
    apply Rmult_le_compat_l; auto with real.
  Qed.

  Lemma expectation_at_most p f b : is_law p -> (forall i, In i (indices p) -> 0 < entry p i -> f i <= b) ->
    expectation p f <= b.
  Proof. intros Hp H. rewrite <- (expectation_constant p b Hp). now apply expectation_le. Qed.

  Lemma expectation_at_least p f b : is_law p -> (forall i, In i (indices p) -> 0 < entry p i -> b <= f i) ->
    b <= expectation p f.
  Proof. intros Hp H. rewrite <- (expectation_constant p b Hp). now apply expectation_le. Qed.

  Lemma abs_expectation p f : is_law p -> Rabs (expectation p f) <= expectation p (fun i => Rabs (f i)).
  Proof.
    intros [Hp _]. eapply Rle_trans; [apply abs_sum |]. apply sum_le. intros i Hi.
    rewrite Rabs_mult, (Rabs_pos_eq _ (Hp i Hi)). lra.
  Qed.

  Lemma jensen_square p f : is_law p -> expectation p f * expectation p f <= expectation p (fun i => f i * f i).
  Proof.
    intros Hp. pose proof (cauchy_schwarz_weighted (indices p) (entry p) f (fun _ => 1) (proj1 Hp)) as H.
    change (Rsqr (expectation p (fun i => f i * 1))
      <= expectation p (fun i => f i * f i) * expectation p (fun _ => 1 * 1)) in H.
    rewrite expectation_times_r, expectation_constant in H by exact Hp. unfold Rsqr in H. lra.
  Qed.

  Lemma expectation_le_root p f : is_law p -> expectation p f <= sqrt (expectation p (fun i => f i * f i)).
  Proof.
    intros Hp. eapply Rle_trans; [apply Rle_abs |]. rewrite <- sqrt_Rsqr_abs. now apply sqrt_le_1_alt, jensen_square.
  Qed.

  (** * One function under two laws *)

  Lemma holder x f b : (forall i, In i (indices x) -> Rabs (f i) <= b) -> Rabs (expectation x f) <= b * norm1 x.
  Proof.
    intros H. eapply Rle_trans; [apply abs_sum |]. unfold norm1. rewrite <- sum_times_l. apply sum_le. intros i Hi.
    rewrite Rabs_mult, Rmult_comm. apply Rmult_le_compat_r; auto using Rabs_pos.
  Qed.

  Lemma expectation_subtract x y f : indices x = indices y ->
    expectation (vector_subtract x y) f = expectation x f - expectation y f.
  Proof. unfold expectation. intros <-. rewrite <- sum_minus. apply sum_ext. intros. cbn. lra. Qed.

  Lemma expectations_differ x y f b : indices x = indices y -> (forall i, In i (indices x) -> Rabs (f i) <= b) ->
    Rabs (expectation x f - expectation y f) <= b * norm1 (vector_subtract x y).
  Proof. intros E H. rewrite <- expectation_subtract by exact E. now apply holder. Qed.

  Lemma expectations_differ_by_spread p q f low high : is_law p -> is_law q -> indices p = indices q ->
    (forall i, In i (indices p) -> low <= f i <= high) ->
    Rabs (expectation p f - expectation q f) <= (high - low) / 2 * norm1 (vector_subtract p q).
  Proof.
    intros Hp Hq E H. eapply Rle_trans; [right | apply (expectations_differ p q (fun i => f i - (low + high) / 2) _ E)].
    - rewrite !expectation_minus, !expectation_constant by assumption. f_equal. lra.
    - intros i Hi. apply Rabs_le. specialize (H i Hi). lra.
  Qed.
End Vectors.

Lemma expectation_swap {I J} (x : vector I) (y : vector J) (f : I -> J -> R) :
  expectation x (fun i => expectation y (fun j => f i j)) = expectation y (fun j => expectation x (fun i => f i j)).
Proof. unfold expectation at 2. rewrite expectation_sum. apply sum_ext. intros. apply expectation_times_l. Qed.

Lemma uniform_is_law n : (1 <= n)%Z -> is_law (Vector (below n) (fun _ => / IZR n)).
Proof.
  intros Hn. pose proof (IZR_le _ _ Hn). split; [intros i _; left; apply Rinv_0_lt_compat; lra |].
  unfold total. cbn [indices entry]. rewrite sum_below_constant by lia. field. lra.
Qed.

(** * Kernels *)

Section Kernels.
  Context {I J : Type}.
  Implicit Types (K : matrix I J) (x y p : vector I).

  Lemma kernel_nonneg K i j : has_laws_as_rows K -> In i (rows K) -> In j (columns K) -> 0 <= cell K i j.
  Proof. intros HK Hi. apply (HK i Hi). Qed.

  Lemma kernel_total K i : has_laws_as_rows K -> In i (rows K) -> sum (columns K) (cell K i) = 1.
  Proof. intros HK Hi. apply (HK i Hi). Qed.

  Lemma expectation_row_times x K f : indices x = rows K ->
    expectation (row_times x K) f = expectation x (fun i => expectation (row K i) f).
  Proof.
    intros E. unfold expectation at 3. cbn [indices entry row]. rewrite expectation_sum. apply sum_ext. intros j _.
    unfold expectation. cbn [entry row_times]. rewrite E, <- sum_times_r. apply sum_ext. intros. lra.
  Qed.

  Lemma total_row_times x K : has_laws_as_rows K -> indices x = rows K -> total (row_times x K) = total x.
  Proof.
    intros HK E. unfold total. cbn [indices entry row_times]. rewrite sum_swap, E. apply sum_ext. intros i Hi.
    rewrite sum_times_l, kernel_total by assumption. lra.
  Qed.

  Lemma law_times_kernel p K : is_law p -> has_laws_as_rows K -> indices p = rows K -> is_law (row_times p K).
  Proof.
    intros [Hp Htotal] HK E. split; [| now rewrite total_row_times]. intros j Hj. apply sum_nonneg. intros i Hi.
    apply Rmult_le_pos; [apply Hp; now rewrite E | now apply kernel_nonneg].
  Qed.

  Lemma row_times_subtract x y K :
    row_times (vector_subtract x y) K = vector_subtract (row_times x K) (row_times y K).
  Proof.
    unfold row_times, vector_subtract. cbn [indices entry]. f_equal. extensionality j. rewrite <- sum_minus.
    apply sum_ext. intros. lra.
  Qed.

  Lemma row_times_ext x y K : (forall i, In i (rows K) -> entry x i = entry y i) -> row_times x K = row_times y K.
  Proof. intros E. unfold row_times. f_equal. extensionality j. apply sum_ext. intros i Hi. now rewrite E. Qed.

  Lemma kernel_contracts x K : has_laws_as_rows K -> indices x = rows K -> norm1 (row_times x K) <= norm1 x.
  Proof.
    intros HK E. change (norm1 x) with (total (Vector (indices x) (fun i => Rabs (entry x i)))).
    rewrite <- (total_row_times _ K) by assumption. apply sum_le. intros j Hj.
    eapply Rle_trans; [apply abs_sum |]. apply sum_le. intros i Hi.
    rewrite Rabs_mult, (Rabs_pos_eq (cell K i j)) by now apply kernel_nonneg. apply Rle_refl.
  Qed.

  Lemma kernel_brings_closer x y K : has_laws_as_rows K -> indices x = rows K ->
    norm1 (vector_subtract (row_times x K) (row_times y K)) <= norm1 (vector_subtract x y).
  Proof. intros HK E. rewrite <- row_times_subtract. now apply kernel_contracts. Qed.
End Kernels.
