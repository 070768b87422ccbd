(** The determinant of the lemma language is that of the Mathematical Components library, and has its properties. *)

From Pomcheck Require Import RankInMathComp.
From Pomcheck Require Export PseudoInverse.
From mathcomp Require Import all_ssreflect ssralg zmodp matrix Rstruct.
Import GRing.Theory.
Delimit Scope R_scope with real.
Local Open Scope ring_scope.
#[global] Set Bullet Behavior "Strict Subproofs".

Lemma expansion_is_sum {J} (j0 : J) minor f before after :
  expansion minor f before after
  = \sum_(k < size after) (-1) ^+ k * (f (nth j0 after k) * minor (before ++ take k after ++ drop k.+1 after)).
Proof.
  elim: after before => [| j rest IH] before /=; first by rewrite big_ord0.
  rewrite big_ord_recl IH RminusE -sumrN /= drop0 mul1r. congr (_ + _). apply: eq_bigr => k _.
  by rewrite exprS mulN1r mulNr -[(before ++ _)%list]/(before ++ [:: j]) -catA.
Qed.

Theorem determinant_is_det {I J} (i0 : I) (j0 : J) f n range other : size range = n -> size other = n ->
  determinant_on f range other = \det (\matrix_(i < n, j < n) f (nth i0 range i) (nth j0 other j)).
Proof.
  elim: n range other => [| n IH] [| i range] other //=; first by rewrite det_mx00.
  move=> [Hrange] Hother. rewrite (expansion_is_sum j0) Hother (expand_det_row _ ord0). apply: eq_bigr => k _.
  rewrite mulrCA mxE /cofactor IH //=; last first.
  { by rewrite size_cat size_take size_drop Hother ltn_ord subSS subnKC // -ltnS. }
  congr (_ * (_ * \det _)). apply/matrixP => a b. rewrite !mxE /= nth_cat size_take Hother ltn_ord /bump.
  case: ltnP => Hb; first by rewrite nth_take.
  by rewrite nth_drop addSn subnKC.
Qed.

(** * Matrices on the indices from 0 to d - 1 *)

Definition square (d : Z) (f : Z -> Z -> R) : Arrays.matrix Z Z := Arrays.Matrix (below d) (below d) f.

Definition tabulated (d : Z) (f : Z -> Z -> R) : 'M[R]_(Z.to_nat d) := \matrix_(i, j) f (Z.of_nat i) (Z.of_nat j).
Definition tabulated_row (d : Z) (x : Z -> R) : 'rV[R]_(Z.to_nat d) := \row_j x (Z.of_nat j).

Lemma below_is_iota d : below d = map Z.of_nat (iota 0 (Z.to_nat d)).
Proof. by rewrite /below /between Z.sub_0_r Z.sub_add. Qed.

Lemma ordinal_is_below d (i : 'I_(Z.to_nat d)) : In (Z.of_nat i) (below d).
Proof. move/ltP: (ltn_ord i) => Hi. apply/in_below. lia. Qed.

Lemma below_is_ordinal d i : In i (below d) -> exists k : 'I_(Z.to_nat d), i = Z.of_nat k.
Proof.
  move/in_below => Hi. have Hless : (Z.to_nat i < Z.to_nat d)%N by apply/ltP; lia.
  exists (Ordinal Hless) => /=. lia.
Qed.

Lemma sum_below_is_big d f : Numbers.sum (below d) f = \sum_(i < Z.to_nat d) f (Z.of_nat i).
Proof. by rewrite sum_is_big below_is_iota big_map -(big_mkord xpredT (f \o Z.of_nat)) /index_iota subn0. Qed.

Lemma row_is_tabulated d (z : 'rV[R]_(Z.to_nat d)) : exists x, z = tabulated_row d x.
Proof.
  exists (fun j => oapp (z 0) 0 (insub (Z.to_nat j))). apply/rowP => j. by rewrite mxE Nat2Z.id valK.
Qed.

Lemma det_tabulated d f : det (square d f) = \det (tabulated d f).
Proof.
  rewrite /det /= below_is_iota (determinant_is_det Z0 Z0 f (Z.to_nat d)) ?size_map ?size_iota //.
  congr (\det _). apply/matrixP => i j. by rewrite !mxE !(nth_map 0%N) ?nth_iota ?size_iota.
Qed.

Lemma tabulated_ext d f g : (forall i j, In i (below d) -> In j (below d) -> f i j = g i j) ->
  tabulated d f = tabulated d g.
Proof. move=> H. apply/matrixP => i j. rewrite !mxE. by apply: H; apply: ordinal_is_below. Qed.

Lemma tabulated_times d f g :
  tabulated d (fun i k => Numbers.sum (below d) (fun j => f i j * g j k)%real) = tabulated d f *m tabulated d g.
Proof. apply/matrixP => i k. rewrite !mxE sum_below_is_big. apply: eq_bigr => j _. by rewrite !mxE. Qed.

Lemma tabulated_plus d f g : tabulated d (fun i j => f i j + g i j)%real = tabulated d f + tabulated d g.
Proof. apply/matrixP => i j. by rewrite !mxE. Qed.

Lemma tabulated_scaled_unit d c : tabulated d (fun i j => c * If i = j then 1 else 0)%real = c%:M.
Proof.
  apply/matrixP => i j. rewrite !mxE. case: eqP => [-> | Hne]; first by rewrite If_true // Rmult_1_r.
  rewrite If_false ?Rmult_0_r //. by move/Nat2Z.inj/val_inj.
Qed.

Lemma tabulated_unit d : tabulated d (fun i j => If i = j then 1 else 0)%real = 1%:M.
Proof. rewrite -tabulated_scaled_unit. apply: tabulated_ext => i j _ _. by rewrite Rmult_1_l. Qed.

(** * Properties *)

Lemma det_ext d f g : (forall i j, In i (below d) -> In j (below d) -> f i j = g i j) ->
  det (square d f) = det (square d g).
Proof. move=> H. by rewrite !det_tabulated (tabulated_ext d f g H). Qed.

Theorem det_times d f g :
  det (square d (fun i k => Numbers.sum (below d) (fun j => f i j * g j k)))%real
  = (det (square d f) * det (square d g))%real.
Proof. by rewrite !det_tabulated tabulated_times det_mulmx. Qed.

Theorem det_scaled_unit d c : Z.le 0 d -> det (square d (fun i j => c * If i = j then 1 else 0)%real) = powerRZ c d.
Proof. move=> Hd. by rewrite det_tabulated tabulated_scaled_unit det_scalar -RpowE pow_powerRZ Z2Nat.id. Qed.

(** The determinant of I + xyᵀ, from two factorisations of one block matrix. *)
Theorem det_rank_one d (x y : Z -> R) :
  det (square d (fun i j => (If i = j then 1 else 0) + x i * y j)%real)
  = (1 + Numbers.sum (below d) (fun i => y i * x i))%real.
Proof.
  pose u := (tabulated_row d x)^T. pose v := tabulated_row d y.
  have Eblocks : block_mx 1%:M 0 v 1%:M *m block_mx (1%:M + u *m v) u 0 1%:M
    = block_mx 1%:M u 0 (1%:M + v *m u) *m block_mx 1%:M 0 v 1%:M.
  { rewrite !mulmx_block !mul1mx !mulmx1 ?mul0mx ?mulmx0 ?addr0 ?add0r mulmxDr mulmxDl mulmx1 mul1mx mulmxA.
    by rewrite [v *m u + _]addrC. }
  move/(congr1 determinant): Eblocks. rewrite !det_mulmx det_lblock !det_ublock !det1 !mul1r !mulr1 det_mx11 => E.
  rewrite det_tabulated tabulated_plus tabulated_unit sum_below_is_big.
  have -> : tabulated d (fun i j => x i * y j)%real = u *m v by apply/matrixP => i j; rewrite !mxE big_ord1 !mxE.
  rewrite E !mxE. congr (_ + _). apply: eq_bigr => i _. by rewrite !mxE.
Qed.

Theorem det_spans d f x : det (square d f) <> R0 -> in_row_space (square d f) x.
Proof.
  rewrite det_tabulated => /eqP Hdet. have Hunit : tabulated d f \in unitmx by rewrite unitmxE unitfE.
  have [c Ec] := row_is_tabulated d (tabulated_row d x *m invmx (tabulated d f)).
  exists c => j Hj. have [k ->] := below_is_ordinal d j Hj.
  move/rowP/(_ k): (mulmxKV Hunit (tabulated_row d x)). rewrite Ec !mxE /= sum_below_is_big => <-.
  apply: eq_bigr => i _. by rewrite !mxE.
Qed.

Theorem det_regular d f : inverse_exists (square d f) -> det (square d f) <> R0.
Proof.
  move=> /times_inverse [_ H].
  have : tabulated d f *m tabulated d (cell (inverse (square d f))) = 1%:M.
  { rewrite -tabulated_times -tabulated_unit. apply: tabulated_ext => i j Hi Hj. exact: H. }
  move=> /mulmx1_unit [Hunit _]. apply/eqP. by rewrite det_tabulated -unitfE -unitmxE.
Qed.
