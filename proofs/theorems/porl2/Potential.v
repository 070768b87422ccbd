(** The matrices M_n = λ₀I + G_1 + … + G_n of PORL²'s Lemmas 14 and 15. *)

From Pomcheck Require Export Statements Diagonalisation Logarithms.
From Pomcheck Require Import Unfolding Sums.

Definition accumulated (G : Z -> matrix Z Z) (n i j : Z) : R := sum (between 1 n) (fun t => cell (G t) i j).
Definition regularised (lambda : R) (G : Z -> matrix Z Z) (n i j : Z) : R :=
  lambda * (If i = j then 1 else 0) + accumulated G n i j.

Lemma regularised_next lambda G n : (0 <= n)%Z ->
  regularised lambda G (n + 1) = fun i j => regularised lambda G n i j + cell (G (n + 1)%Z) i j.
Proof.
  intros Hn. extensionality i. extensionality j. unfold regularised, accumulated.
  rewrite sum_last, Z.add_simpl_r by lia. ring.
Qed.

Lemma regularised_first lambda G : regularised lambda G 0 = fun i j => lambda * If i = j then 1 else 0.
Proof. extensionality i. extensionality j. apply Rplus_0_r. Qed.

Lemma potential_matrix d lambda G : forall n, (0 <= n)%Z -> M d lambda G n = square d (regularised lambda G n).
Proof.
  assert (Hunfold : forall n, (0 <= n)%Z -> M d lambda G n = M_step d lambda G (M d lambda G) n).
  { apply (recursive_unfold (M_step d lambda G) (fun n => 0 <= n)%Z (fun n => n)). intros n f g Hn H.
    unfold M_step. case_If; [easy | rewrite H by lia; easy]. }
  refine (induction_up _ 0 _ _); [| intros n Hn IH]; rewrite Hunfold by lia; unfold M_step.
  - now rewrite If_true, regularised_first.
  - now rewrite If_false, Z.add_simpl_r, IH, regularised_next by lia.
Qed.

Section Potential.
  Variables (d N : Z) (lambda : R) (G : Z -> matrix Z Z).
  Hypothesis Hlambda : 0 < lambda.
  Hypothesis HG : every (between 1 N) (fun n => is_matrix d d (G n) /\ is_semidefinite_matrix (G n)).

  Lemma increment_symmetric n : In n (between 1 N) -> is_symmetric_on d (cell (G n)).
  Proof. intros Hn i j Hi Hj. destruct (HG n Hn) as ((_ & Er & Ec) & (_ & H) & _). apply H; congruence. Qed.

  Lemma increment_nonneg n x : In n (between 1 N) -> 0 <= bilinear (below d) (cell (G n)) x x.
  Proof.
    intros Hn. destruct (HG n Hn) as ((_ & Er & Ec) & _ & H). specialize (H x). unfold inner in H.
    cbn [indices entry row_times] in H. now rewrite Er, Ec in H.
  Qed.

  Lemma accumulated_symmetric n : (n <= N)%Z -> is_symmetric_on d (accumulated G n).
  Proof. intros Hn i j Hi Hj. apply sum_ext. intros t Ht. apply increment_symmetric; auto. ranges. Qed.

  Lemma accumulated_nonneg n x : (n <= N)%Z -> 0 <= bilinear (below d) (accumulated G n) x x.
  Proof.
    intros Hn. replace (accumulated G n) with (fun i j => expectation (Vector (between 1 n) (fun _ => 1)) (fun t =>
      cell (G t) i j)) by (extensionality i; extensionality j; apply sum_ext; intros; apply Rmult_1_l).
    rewrite bilinear_expectation. apply sum_nonneg. cbn [indices entry]. intros t Ht. rewrite Rmult_1_l.
    apply increment_nonneg. ranges.
  Qed.

  Lemma regularised_symmetric n : (n <= N)%Z -> is_symmetric_on d (regularised lambda G n).
  Proof.
    intros Hn i j Hi Hj. unfold regularised. rewrite (accumulated_symmetric n Hn i j) by easy.
    case_If; case_If; congruence.
  Qed.

  Lemma regularised_form n x : (n <= N)%Z ->
    lambda * dot (below d) x x <= bilinear (below d) (regularised lambda G n) x x.
  Proof.
    intros Hn. pose proof (accumulated_nonneg n x Hn).
    replace (regularised lambda G n) with (fun i j => lambda * (If i = j then 1 else 0) + 1 * accumulated G n i j)
      by (extensionality i; extensionality j; now rewrite Rmult_1_l).
    rewrite bilinear_combination, bilinear_unit by apply below_distinct. lra.
  Qed.

  Lemma regularised_definite n : (n <= N)%Z ->
    forall x, bilinear (below d) (regularised lambda G n) x x <= 0 -> forall i, In i (below d) -> x i = 0.
  Proof.
    intros Hn x H. apply squares_vanish. change (dot (below d) x x = 0).
    pose proof (regularised_form n x Hn). pose proof (dot_nonneg (below d) x). nra.
  Qed.
End Potential.

Lemma trace_on (K : matrix Z Z) range : rows K = range -> columns K = range ->
  trace K = sum range (fun i => cell K i i).
Proof.
  intros Er Ec. unfold trace. rewrite Er, Ec. clear Er Ec. induction range; [easy |]. cbn [combine].
  now rewrite !sum_cons, IHrange.
Qed.
