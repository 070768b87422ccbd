(** Every matrix has a barycentric spanner: rows that span the largest volume. So there are rules that pick one. *)

From Pomcheck Require Export Forms.
From Pomcheck Require Import Determinant Sums.

(** A function of finitely many choices, each from finitely many options, has a largest value. *)
Lemma best_choices {A} (places : list Z) (options : list A) (start : Z -> A) : is_inhabited options ->
  forall gain : (Z -> A) -> R, (forall f g, every places (fun k => f k = g k) -> gain f = gain g) ->
  exists best, every places (fun k => In (best k) options)
    /\ forall f, every places (fun k => In (f k) options) -> gain f <= gain best.
Proof.
  intros Hoptions. induction places as [| k places IH]; intros gain Hgain.
  { exists start. split; [easy |]. intros f _. right. now apply Hgain. }
  pose (put (a : A) (f : Z -> A) l := If l = k then a else f l).
  destruct (choice_on start options (fun a best => every places (fun l => In (best l) options)
    /\ forall f, every places (fun l => In (f l) options) -> gain (put a f) <= gain (put a best))) as [best Hbest].
  { intros a _. apply (IH (fun f => gain (put a f))). intros f g E. apply Hgain. intros l Hl. unfold put.
    case_If; [reflexivity |]. destruct Hl; [congruence | auto]. }
  destruct (maximum_attained options (fun a => gain (put a (best a))) Hoptions) as (a & Ha & Hlargest).
  exists (put a (best a)). split.
  - intros l Hl. unfold put. case_If; [exact Ha |]. destruct Hl; [congruence | now apply Hbest].
  - intros f Hf. assert (Hfirst : In (f k) options) by (apply Hf; now left).
    rewrite <- Hlargest, (Hgain f (put (f k) f)) by (intros l _; unfold put; case_If; congruence).
    eapply Rle_trans; [| apply (le_maximum _ _ (f k) Hfirst)]. apply (Hbest _ Hfirst). intros l Hl. apply Hf. now right.
Qed.

(** A rule may keep all the valid choices of any other function. *)
Lemma rule_by_choice {X Y} (domain : X -> Prop) (valid : X -> Y -> Prop) (preferred : X -> Y) :
  (forall x, domain x -> exists y, valid x y) ->
  exists rule, (forall x, domain x -> valid x (rule x)) /\ forall x, valid x (preferred x) -> rule x = preferred x.
Proof.
  intros Hexists. exists (fun x => If valid x (preferred x) then preferred x else chosen (preferred x) (valid x)).
  split; intros x Hx; [| now apply If_true]. case_If; [assumption |]. now apply chosen_spec, Hexists.
Qed.

(** Coordinates for the rows of [K], in as many dimensions as its rank. *)
Lemma row_coordinates (K : matrix Z Z) : exists U V,
  rank (Matrix (rows K) (below (rank K)) U) = rank K
  /\ every_cell K (fun i j => cell K i j = sum (below (rank K)) (fun k => U i k * V k j)).
Proof.
  destruct (rank_factors K) as (U & V & E). exists U, V. split; [| intros i Hi j Hj; auto].
  set (C := Matrix _ _ U). apply Z.le_antisymm.
  - rewrite <- (count_below _ (rank_nonneg K)). apply (rank_le_columns C).
  - apply rank_spanned_columns; [easy |]. intros j Hj. exists (fun k => V k j). intros i Hi.
    rewrite (E i j Hi Hj). apply sum_product_comm.
Qed.

Lemma some_rows_are_regular range d (U : Z -> Z -> R) : rank (Matrix range (below d) U) = d ->
  exists f, every (below d) (fun k => In (f k) range) /\ det (square d (fun k => U (f k))) <> 0.
Proof.
  set (C := Matrix _ _ U). intros Hrank. destruct (row_basis C) as (basis & _ & Hrows & Hcount & Hbasis & _).
  rewrite Hrank in Hcount, Hbasis. unfold count_of in Hcount. exists (fun k => nth (Z.to_nat k) basis 0%Z). split.
  { intros k Hk. apply Hrows, nth_In. ranges. }
  apply det_regular. split; [reflexivity |]. apply Z.le_antisymm; [apply rank_le_rows |].
  cbn [rows square]. rewrite count_below by lia. rewrite <- Hbasis at 1. apply rank_spanned_rows; [easy |].
  intros i (n & Hn & <-)%(In_nth _ _ 0%Z). rewrite <- (Nat2Z.id n).
  apply (row_in_row_space (square d (fun k => U (nth (Z.to_nat k) basis 0%Z))) (Z.of_nat n)).
  cbn [rows square with_rows] in *. ranges.
Qed.

(** The determinant of A + xyᵀ, where y = cA. *)
Lemma det_of_update d (A : Z -> Z -> R) (x c : Z -> R) :
  det (square d (fun i j => A i j + x i * sum (below d) (fun k => c k * A k j)))
  = (1 + dot (below d) c x) * det (square d A).
Proof.
  unfold dot. rewrite <- det_rank_one, <- det_times. apply det_ext. intros i j Hi _.
  rewrite <- (sum_unit_l (below d) (fun k => A k j) i (below_distinct d) Hi), <- sum_times_l, <- sum_plus.
  apply sum_ext. intros. lra.
Qed.

Lemma nonzero_by_size x : 0 < Rabs x -> x <> 0.
Proof. intros H ->. rewrite Rabs_R0 in H. lra. Qed.

Theorem spanner_exists K : is_inhabited (rows K) -> exists B, is_spanner K B.
Proof.
  intros Hrows. destruct (row_coordinates K) as (U & V & Hrank & HK). set (d := rank K) in *.
  destruct (some_rows_are_regular _ d U Hrank) as (start & Hstart & Hregular).
  destruct (best_choices (below d) (rows K) start Hrows (fun f => Rabs (det (square d (fun k => U (f k))))))
    as (f & Hf & Hlargest).
  { intros f g E. f_equal. apply det_ext. intros k j Hk _. now rewrite E. }
  set (A := fun k => U (f k)) in *.
  assert (Hvolume : 0 < Rabs (det (square d A))).
  { eapply Rlt_le_trans; [apply Rabs_pos_lt, Hregular | now apply Hlargest]. }
  exists (Matrix (below d) (columns K) (fun k => cell K (f k))). split; [easy |]. split; [easy |]. split.
  { intros k Hk. exists (f k). split; [now apply Hf | easy]. }
  intros i Hi. destruct (det_spans d A (U i)) as [c Hc]; [now apply nonzero_by_size |].
  cbn [rows columns cell square] in Hc. exists c. split.
  - (** To put row [i] in the place of row [k] multiplies the volume by the coefficient. *)
    intros k Hk. pose (e l := If l = k then 1 else 0).
    assert (E : det (square d (fun l => U (If l = k then i else f l))) = c k * det (square d A)).
    { replace (c k) with (1 + dot (below d) (fun l => c l - e l) e).
      2: { unfold dot, e. rewrite sum_unit_r, If_true by auto using below_distinct. lra. }
      rewrite <- det_of_update. apply det_ext. intros l j _ Hj.
      rewrite (sum_ext _ _ (fun m => c m * A m j - A m j * e m)), sum_minus, <- Hc by (assumption || intros; lra).
      unfold e. rewrite sum_unit_r by auto using below_distinct. unfold A. case_If; subst; lra. }
    specialize (Hlargest (fun l => If l = k then i else f l)). cbv beta in Hlargest. rewrite E, Rabs_mult in Hlargest.
    lapply Hlargest; [| intros l Hl; case_If; auto]. unfold Rabs at 1. destruct Rcase_abs; nra.
  - intros j Hj. cbn [entry row row_times rows cell]. rewrite (HK i Hi j Hj).
    rewrite (sum_ext _ _ _ (fun l Hl => f_equal (fun x => x * V l j) (Hc l Hl))), sum_assoc.
    apply sum_ext. intros k Hk. now rewrite (HK (f k) (Hf k Hk) j Hj).
Qed.

Lemma nonzero_has_rows K : is_nonzero K -> is_inhabited (rows K).
Proof. intros HK E. apply HK. intros i. now rewrite E. Qed.

(** Some rule agrees with [preferred] on every matrix of which that gives a spanner. *)
Theorem spanner_rule_extends (preferred : matrix Z Z -> matrix Z Z) :
  exists spanner, is_spanner_rule spanner /\ forall K, is_spanner K (preferred K) -> spanner K = preferred K.
Proof.
  destruct (rule_by_choice is_nonzero is_spanner preferred) as (rule & Hrule & Hagrees).
  - intros K HK. now apply spanner_exists, nonzero_has_rows.
  - exists rule. split; [intros K _ _; apply Hrule | exact Hagrees].
Qed.

Corollary spanner_rule_exists : exists spanner, is_spanner_rule spanner.
Proof. destruct (spanner_rule_extends (fun K => K)) as (spanner & H & _). eauto. Qed.
