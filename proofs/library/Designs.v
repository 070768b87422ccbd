(** Every matrix has a design within any factor of the optimum, as Kiefer and Wolfowitz show: a law whose second
    moment has nearly the largest determinant. So there are rules that pick one. *)

From Pomcheck Require Export Spanners.
From Pomcheck Require Import Determinant Sums.

Lemma determinant_is_bounded {T I J} (family : T -> Prop) (f : T -> I -> J -> R) :
  (forall i j, exists b, forall t, family t -> Rabs (f t i j) <= b) ->
  forall some_rows some_columns,
  exists b, forall t, family t -> Rabs (determinant_on (f t) some_rows some_columns) <= b.
Proof.
  intros Hcells. induction some_rows as [| i rest IH]; intros after; cbn [determinant_on].
  { exists (Rabs 1). intros. lra. }
  generalize (@nil J). induction after as [| j after IH_after]; intros before; cbn [expansion].
  { exists (Rabs 0). intros. lra. }
  destruct (Hcells i j) as [a Ha], (IH (before ++ after)) as [b Hb], (IH_after (before ++ [j])) as [c Hc].
  exists (a * b + c). intros t Ht. eapply Rle_trans; [apply Rabs_triang |]. rewrite Rabs_Ropp, Rabs_mult.
  apply Rplus_le_compat; [apply Rmult_le_compat |]; auto using Rabs_pos.
Qed.

Lemma bernoulli s d : s <= 1 -> (0 <= d)%Z -> 1 - IZR d * s <= powerRZ (1 - s) d.
Proof.
  intros Hs Hd. rewrite <- (Z2Nat.id d Hd), <- pow_powerRZ, <- INR_IZR_INZ. induction (Z.to_nat d) as [| n IH].
  - cbn. lra.
  - rewrite S_INR. cbn [pow]. pose proof (Rmult_le_pos _ _ (pos_INR n) (Rle_0_sqr s)). unfold Rsqr in *. nra.
Qed.

Section FullRank.
  Variables (range : list Z) (d : Z) (U : Z -> Z -> R).
  Hypotheses (Hdistinct : NoDup range) (Hrange : is_inhabited range).
  Hypotheses (Hd : (1 <= d)%Z) (Hrank : rank (Matrix range (below d) U) = d).

  Let is_weighting (w : Z -> R) := is_law (Vector range w).
  Let moment_of (w : Z -> R) := second_moment (Vector range w) U.
  Let volume w := Rabs (det (square d (moment_of w))).

  Lemma some_volume_is_positive : exists w, is_weighting w /\ 0 < volume w.
  Proof.
    assert (Hcount : 0 < IZR (count_of range)) by (apply IZR_lt; destruct range; [easy | unfold count_of; cbn; lia]).
    pose proof (Rinv_0_lt_compat _ Hcount) as Hshare. exists (fun _ => / IZR (count_of range)). split.
    { split; [now left |]. unfold total. cbn [indices entry]. rewrite sum_constant. field. lra. }
    apply Rabs_pos_lt, det_regular, positive_definite_regular; [apply below_distinct | reflexivity |]. intros y Hy.
    change (bilinear (below d) (moment_of (fun _ => / IZR (count_of range))) y y <= 0) in Hy.
    unfold moment_of in Hy. rewrite second_moment_form in Hy.
    apply (full_column_rank_kernel (Matrix range (below d) U)); [cbn [columns]; rewrite count_below; lia |].
    intros i Hi. change (dot (below d) (U i) y = 0).
    eapply Rle_trans in Hy; [| apply term_le_sum; [intros; cbn [entry]; nra | exact Hi]]. cbn [entry] in Hy.
    assert (dot (below d) (U i) y ^ 2 <= 0); nra.
  Qed.

  Lemma volume_is_bounded : exists b, forall w, is_weighting w -> volume w <= b.
  Proof.
    refine (determinant_is_bounded is_weighting moment_of _ (below d) (below d)). intros i j.
    exists (maximum range (fun t => Rabs (U t i * U t j))). intros w Hw.
    eapply Rle_trans; [now apply abs_expectation |]. apply expectation_at_most; [exact Hw |]. intros t Ht _.
    now apply (le_maximum range (fun t => Rabs (U t i * U t j))).
  Qed.

  (** To move a share [s] of the weight to row [i] multiplies the volume by (1 − s)^d (1 + ℓs/(1 − s)), where ℓ is the
      leverage of the row. *)
  Lemma shift_weight w i s : is_weighting w -> 0 < volume w -> In i range -> 0 < s < 1 ->
    exists other, is_weighting other
      /\ volume other
         = Rabs (powerRZ (1 - s) d * (1 + s / (1 - s) * dual_form (below d) (moment_of w) (U i))) * volume w.
  Proof.
    intros Hw Hvolume Hi Hs. pose (other t := (1 - s) * w t + s * If t = i then 1 else 0). exists other.
    assert (Hmean : forall f, expectation (Vector range other) f = (1 - s) * expectation (Vector range w) f + s * f i).
    { intros f. rewrite <- (sum_unit_r range f i Hdistinct Hi). unfold expectation. cbn [indices entry].
      rewrite <- !sum_times_l, <- sum_plus. apply sum_ext. intros. unfold other. lra. }
    split.
    - split; [intros t Ht%(proj1 Hw); cbn [entry] in *; unfold other; case_If; nra |].
      specialize (Hmean (fun _ => 1)). rewrite (expectation_constant _ 1 Hw) in Hmean. unfold expectation in Hmean.
      rewrite sum_times_r in Hmean. unfold total. cbn [indices entry] in *. fold other in Hmean. lra.
    - destruct (dual_form_attained (below d) (moment_of w) (U i)) as (c & -> & Hc).
      { now apply det_spans, nonzero_by_size. }
      unfold volume. rewrite <- Rabs_mult, Rmult_assoc. f_equal.
      replace (s / (1 - s) * _) with (dot (below d) c (fun j => s / (1 - s) * U i j))
        by (unfold dot; rewrite <- sum_times_l; apply sum_ext; intros; lra).
      rewrite <- det_of_update, <- det_scaled_unit, <- det_times by lia. apply det_ext. intros j k Hj Hk.
      erewrite sum_ext by (intros; apply Rmult_assoc). rewrite sum_times_l, sum_unit_l by auto using below_distinct.
      rewrite (Hc k Hk). unfold moment_of, second_moment. rewrite Hmean. field. lra.
  Qed.

  Theorem nearly_optimal_weighting u : 0 < u -> exists w, is_weighting w /\ forall i y, In i range ->
    dot (below d) (U i) y ^ 2 <= (1 + u) * IZR d * expectation (Vector range w) (fun t => dot (below d) (U t) y ^ 2).
  Proof.
    intros Hu. pose proof (IZR_le _ _ Hd) as Hd_real. pose (z := u / (2 * (1 + u))). pose (s := z / IZR d).
    assert (Hz : z * (2 * (1 + u)) = u) by (unfold z; field; lra).
    assert (Hs : IZR d * s = z) by (unfold s; field; lra).
    clearbody s z. assert (0 < z < 1) by nra. assert (Hshare : 0 < s < 1) by nra.
    (** A row of too much leverage would let the volume grow by this factor. *)
    pose (growth := (1 - z) * (1 + (1 + u) * z)). assert (Hgrowth : 1 < growth) by (unfold growth; nra).
    destruct some_volume_is_positive as (start & Hstart & Hpositive), volume_is_bounded as [b Hb].
    pose (volumes x := exists w, is_weighting w /\ x = volume w).
    assert (Hbelow : forall w, is_weighting w -> volume w <= supremum volumes).
    { intros w Hw. apply (le_supremum _ b); [intros x (v & Hv & ->); auto | now exists w]. }
    pose proof (Hbelow start Hstart). assert (exists w, is_weighting w /\ supremum volumes < growth * volume w)
      as (w & Hw & Hnear).
    { apply NNPP. intros Hnone. assert (Hle : supremum volumes <= supremum volumes / growth).
      - apply supremum_le; [now exists (volume start), start |]. intros x (w & Hw & ->).
        apply (Rmult_le_reg_l growth); [lra |]. replace (growth * (_ / _)) with (supremum volumes) by (field; lra).
        apply Rnot_lt_le. eauto.
      - assert (supremum volumes / growth * growth = supremum volumes) by (field; lra). nra. }
    assert (Hvolume : 0 < volume w) by nra. exists w. split; [exact Hw |]. intros i y Hi.
    destruct (shift_weight w i s Hw Hvolume Hi Hshare) as (other & Hother%Hbelow & E).
    pose proof (second_moment_is_semidefinite (below d) _ U Hw) as Hsemidefinite.
    destruct (dual_form_bounds (below d) (moment_of w) (U i) Hsemidefinite) as [Hnonneg Hbound].
    { now apply det_spans, nonzero_by_size. }
    rewrite <- second_moment_form. eapply Rle_trans; [apply Hbound |]. apply Rmult_le_compat_r; [apply Hsemidefinite |].
    set (l := dual_form _ _ _) in *. apply Rnot_lt_le. intros Hlarge.
    enough (growth * volume w <= volume other) by lra. rewrite E. apply Rmult_le_compat_r; [lra |].
    eapply Rle_trans; [| apply Rle_abs].
    apply Rmult_le_compat; [lra | nra | rewrite <- Hs; apply bernoulli; [lra | lia] |].
    assert (s / (1 - s) * (1 - s) = s) by (field; lra). assert (s <= s / (1 - s)) by nra.
    rewrite <- Hs. assert (s * ((1 + u) * IZR d) <= s * l); nra.
  Qed.
End FullRank.

Lemma rows_span_second_moment (K : matrix Z Z) w : indices w = rows K ->
  spans_rows K (Matrix (columns K) (columns K) (second_moment w (cell K))).
Proof.
  intros Hw j _. exists (fun i => entry w i * cell K i j). intros k _. rewrite <- Hw. apply sum_ext. intros. lra.
Qed.

Theorem design_exists K u : NoDup (rows K) -> is_nonzero K -> 0 < u -> exists w, is_design K u w.
Proof.
  intros Hdistinct HK Hu. destruct (row_coordinates K) as (U & V & Hrank & Hfactors).
  assert (Hd : (1 <= rank K)%Z).
  { pose proof (rank_nonneg K). enough (rank K <> 0%Z) by lia. now rewrite rank_zero_iff. }
  destruct (nearly_optimal_weighting (rows K) _ U Hdistinct (nonzero_has_rows K HK) Hd Hrank u Hu) as (w & Hw & Hbound).
  set (moment := second_moment (Vector (rows K) w) (cell K)).
  assert (Hrows : forall i, In i (rows K) -> in_row_space (Matrix (columns K) (columns K) moment) (cell K i)
    /\ dual_form (columns K) moment (cell K i) <= (1 + u) * IZR (rank K)).
  { intros i Hi. apply dual_form_least; [apply IZR_le in Hd; nra |]. intros y.
    assert (E : forall t, In t (rows K) ->
      dot (columns K) (cell K t) y = dot (below (rank K)) (U t) (fun k => dot (columns K) (V k) y)).
    { intros t Ht. unfold dot. rewrite <- sum_assoc. apply sum_ext. intros j Hj. now rewrite (Hfactors t Ht j Hj). }
    unfold moment. rewrite second_moment_form, (E i Hi). erewrite expectation_ext; [now apply Hbound |].
    intros t Ht _. cbv beta. now rewrite (E t Ht). }
  exists (Vector (rows K) w). split; [reflexivity |]. split; [exact Hw |].
  split; [| exact (fun i Hi => proj2 (Hrows i Hi))].
  apply Z.le_antisymm; (apply rank_spanned_rows; [easy |]); [now apply rows_span_second_moment |].
  exact (fun i Hi => proj1 (Hrows i Hi)).
Qed.

(** Each row of a matrix lies in the span of the second moment of its design. *)
Lemma design_spans K u w : is_design K u w -> spans_rows (Matrix (columns K) (columns K) (second_moment w (cell K))) K.
Proof.
  intros (Hw & _ & Hrank & _). apply spans_rows_conversely; [reflexivity | now apply rows_span_second_moment |].
  rewrite <- Hrank. apply Z.le_refl.
Qed.

(** Some rule agrees with [preferred] wherever that gives a design. *)
Theorem design_rule_extends (preferred : matrix Z Z -> R -> vector Z) :
  exists design, is_design_rule design /\ forall K u, is_design K u (preferred K u) -> design K u = preferred K u.
Proof.
  destruct (rule_by_choice (fun '(K, u) => NoDup (rows K) /\ is_nonzero K /\ 0 < u) (fun '(K, u) => is_design K u)
    (fun '(K, u) => preferred K u)) as (rule & Hrule & Hagrees).
  - intros [K u] (Hdistinct & HK & Hu). now apply design_exists.
  - exists (fun K u => rule (K, u)). split; intros K u; [intros; now apply (Hrule (K, u)) | apply (Hagrees (K, u))].
Qed.

Corollary design_rule_exists : exists design, is_design_rule design.
Proof. destruct (design_rule_extends (fun K _ => row K 0%Z)) as (design & H & _). eauto. Qed.
