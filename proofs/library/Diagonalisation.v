(** A positive definite form and a symmetric form are diagonal in one basis. *)

From Pomcheck Require Import RankInMathComp.
From Pomcheck Require Export Forms Determinant.
From mathcomp Require Import all_ssreflect ssralg zmodp matrix mxalgebra Rstruct.
Import GRing.Theory.
Delimit Scope R_scope with real.
Local Open Scope ring_scope.
#[global] Set Bullet Behavior "Strict Subproofs".

Section Eigenvector.
  Context {n : nat}.
  Implicit Types (A M G : 'M[R]_n) (x y z : 'rV[R]_n).

  Definition form_of A x y : R := (x *m A *m y^T) 0 0.
  Definition is_definite M : Prop := M^T = M /\ forall x, x != 0 -> (0 < form_of M x x)%real.

  Lemma form_of_combination A a x b y z :
    form_of A (a *: x - b *: y) z = (a * form_of A x z - b * form_of A y z)%real.
  Proof. by rewrite /form_of !mulmxBl -!scalemxAl !mxE. Qed.

  Lemma form_of_symmetric A x y : A^T = A -> form_of A x y = form_of A y x.
  Proof. move=> HA. by rewrite /form_of -[in LHS](trmxK (x *m A *m y^T)) [LHS]mxE !trmx_mul trmxK HA mulmxA. Qed.

  Lemma form_of_zero A y : form_of A 0 y = 0%real.
  Proof. by rewrite /form_of !mul0mx mxE. Qed.

  Lemma form_of_cauchy_schwarz A x y : A^T = A -> (forall z, 0 <= form_of A z z)%real ->
    (form_of A x y * form_of A x y <= form_of A x x * form_of A y y)%real.
  Proof.
    move=> HA Hnonneg. apply: discriminant => s t. have := Hnonneg (s *: x - t *: y).
    rewrite form_of_combination !(form_of_symmetric A _ (s *: x - t *: y)) // !form_of_combination.
    rewrite (form_of_symmetric A y x) //. lra.
  Qed.

  Variable M : 'M[R]_n.
  Hypothesis HM : is_definite M.

  Lemma definite_nonneg x : (0 <= form_of M x x)%real.
  Proof. case: (eqVneq x 0) => [-> | /(proj2 HM)]; rewrite ?form_of_zero; lra. Qed.

  Lemma definite_is_unit : M \in unitmx.
  Proof.
    rewrite unitmxE unitfE. apply/det0P => - [x /(proj2 HM) Hx E]. move: Hx. rewrite /form_of E mul0mx mxE.
    exact: Rlt_irrefl.
  Qed.

  (** Any form is a sum of products of two linear forms, each of which [M] bounds. *)
  Lemma form_of_is_bounded A : exists c, forall x, (form_of A x x <= c * form_of M x x)%real.
  Proof.
    pose dual (B : 'M[R]_n) j := row j (invmx M *m B)^T.
    have Hdual B j x : (x *m B) 0 j = form_of M x (dual B j).
    { by rewrite /form_of tr_row trmxK colE !mulmxA (mulmxK definite_is_unit) -colE [RHS]mxE. }
    exists (\sum_j (form_of M (dual A j) (dual A j) + form_of M (dual 1%:M j) (dual 1%:M j))%real) => x.
    rewrite RmultE mulr_suml {1}/form_of mxE. apply: (big_ind2 Rle) => [| * | j _].
    - exact: Rle_refl.
    - exact: Rplus_le_compat.
    - rewrite [x^T _ _]mxE -[X in _ * fun_of_matrix X 0 j](mulmx1 x) !Hdual -!RmultE.
      have := form_of_cauchy_schwarz M x (dual A j) (proj1 HM) definite_nonneg.
      have := form_of_cauchy_schwarz M x (dual 1%:M j) (proj1 HM) definite_nonneg.
      move: (form_of M x (dual A j)) (form_of M x (dual 1%:M j)) => a b.
      have := Rle_0_sqr (a - b)%real. have := Rle_0_sqr a. have := Rle_0_sqr b. rewrite /Rsqr. lra.
  Qed.

  (** Let μ be the supremum of the ratios of the two forms. If μM - G were regular, a smaller μ would bound them. *)
  Theorem relative_eigenvector G : G^T = G -> (exists x : 'rV[R]_n, x != 0) ->
    exists mu z, z != 0 /\ z *m G = mu *: (z *m M).
  Proof.
    move=> HG [x0 Hx0]. pose ratio t := exists2 x, x != 0 & (t * form_of M x x = form_of G x x)%real.
    have Hratio x : x != 0 -> exists2 t, ratio t & (t * form_of M x x = form_of G x x)%real.
    { move=> Hx. have Hpositive := proj2 HM x Hx.
      have E : (form_of G x x / form_of M x x * form_of M x x = form_of G x x)%real by field; lra.
      by exists (form_of G x x / form_of M x x)%real; [exists x |]. }
    have [mu [Hupper Hleast]] : {mu | is_lub ratio mu}.
    { apply: completeness; last by have [t Ht _] := Hratio x0 Hx0; exists t.
      have [c Hc] := form_of_is_bounded G. exists c => t [x /(proj2 HM) Hx E]. have := Hc x. nra. }
    pose N := mu *: M - G. have HN : N^T = N by rewrite linearB linearZ /= HG (proj1 HM).
    have EN x : form_of N x x = (mu * form_of M x x - form_of G x x)%real.
    { by rewrite /form_of mulmxBr mulmxBl -scalemxAr -scalemxAl !mxE. }
    have Hnonneg x : (0 <= form_of N x x)%real.
    { case: (eqVneq x 0) => [-> | /Hratio [t /Hupper Ht E]]; first by rewrite form_of_zero; lra.
      have := definite_nonneg x. rewrite EN. nra. }
    case: (@det0P _ _ N) => [[z Hz] | /det0P].
    { rewrite mulmxBr -scalemxAr => /subr0_eq E. by exists mu, z. }
    rewrite -unitfE -unitmxE => Hunit. pose B := M *m invmx N. have [c Hc] := form_of_is_bounded (B *m N *m B^T).
    have Hgap x : x != 0 -> (form_of M x x <= c * form_of N x x)%real.
    { move=> /(proj2 HM) Hx. have := form_of_cauchy_schwarz N (x *m B) x HN Hnonneg.
      have -> : form_of N (x *m B) x = form_of M x x by rewrite /form_of mulmxA mulmxKV.
      have -> : form_of N (x *m B) (x *m B) = form_of (B *m N *m B^T) x x by rewrite /form_of trmx_mul !mulmxA.
      have := Rmult_le_compat_r _ _ _ (Hnonneg x) (Hc x). move=> H1 H2. apply: (Rmult_le_reg_l _ _ _ Hx). lra. }
    have Hpositive : (0 < c)%real by have := Hgap x0 Hx0; have := proj2 HM x0 Hx0; have := Hnonneg x0; nra.
    suff : (mu <= mu - / c)%real by have := Rinv_0_lt_compat c Hpositive; lra.
    apply: Hleast => t [x Hx E]. have := Hgap x Hx. have := proj2 HM x Hx. rewrite EN -E => H1 H2.
    suff : (/ c <= mu - t)%real by lra.
    apply: (Rmult_le_reg_l c) => //. rewrite Rinv_r; [apply: (Rmult_le_reg_l _ _ _ H1) |]; lra.
  Qed.
End Eigenvector.

Lemma orthogonal_complement n (v : 'cV[R]_(1 + n)) : v != 0 -> exists2 Q : 'M[R]_(n, 1 + n), row_free Q & Q *m v = 0.
Proof.
  move=> Hv. have : (row_base (kermx v) <= kermx v)%MS by rewrite eq_row_base.
  move: (row_base _) (row_base_free (kermx v)). rewrite mxrank_ker -mxrank_tr rank_rV trmx_eq0 Hv addKn.
  move=> Q Hfree /sub_kermxP E. by exists Q.
Qed.

Theorem diagonal_together n (M G : 'M[R]_n) : is_definite M -> G^T = G ->
  exists (P : 'M[R]_n) mu, P *m M *m P^T = 1%:M /\ P *m G *m P^T = diag_mx mu.
Proof.
  elim: n M G => [| n IH] M G HM HG; first by exists 0, 0; split; apply/matrixP => - [].
  have [mu [z [Hz Ez]]] : exists mu (z : 'rV[R]_(1 + n)), z *m M *m z^T = 1%:M /\ z *m G = mu *: (z *m M).
  { have [| mu [z [/(proj2 HM) Hz Ez]]] := relative_eigenvector M HM G HG.
    { exists (const_mx 1). apply/eqP => /rowP/(_ 0). rewrite !mxE. exact: R1_neq_R0. }
    exists mu, (sqrt (/ form_of M z z)%real *: z). split; last by rewrite -!scalemxAl Ez !scalerA mulrC.
    rewrite linearZ /= -scalemxAr -!scalemxAl scalerA (mx11_scalar (z *m M *m z^T)) scale_scalar_mx -!RmultE.
    rewrite sqrt_sqrt -/(form_of M z z) ?Rinv_l //; [lra | exact/Rlt_le/Rinv_0_lt_compat]. }
  have [| Q Hfree HQ] := orthogonal_complement n (M *m z^T).
  { apply/eqP => E. move/rowP/(_ 0): Hz. rewrite -mulmxA E mulmx0 !mxE => /esym. exact: R1_neq_R0. }
  have [| | P [rest [EM EG]]] := IH (Q *m M *m Q^T) (Q *m G *m Q^T).
  { split; first by rewrite !trmx_mul trmxK (proj1 HM) mulmxA.
    move=> x Hx. have := proj2 HM (x *m Q). rewrite mulmx_free_eq0 // /form_of trmx_mul !mulmxA. by apply. }
  { by rewrite !trmx_mul trmxK HG mulmxA. }
  have Hblocks (A : 'M[R]_(1 + n)) : A^T = A -> z *m A *m Q^T = 0 ->
    col_mx z (P *m Q) *m A *m (col_mx z (P *m Q))^T = block_mx (z *m A *m z^T) 0 0 (P *m (Q *m A *m Q^T) *m P^T).
  { move=> HA E. rewrite tr_col_mx mul_col_mx mul_col_row trmx_mul !mulmxA E mul0mx. congr block_mx.
    move/(congr1 trmx): E. rewrite !trmx_mul trmxK HA trmx0 -!mulmxA => ->. exact: mulmx0. }
  have Horthogonal : z *m M *m Q^T = 0 by move/(congr1 trmx): HQ; rewrite !trmx_mul trmxK (proj1 HM) trmx0.
  exists (col_mx z (P *m Q)), (row_mx (const_mx mu : 'rV_1) rest). split.
  - by rewrite (Hblocks M (proj1 HM) Horthogonal) Hz EM -scalar_mx_block.
  - rewrite (Hblocks G HG) Ez -!scalemxAl ?Horthogonal ?scaler0 //.
    by rewrite Hz EG scalemx1 -diag_const_mx -diag_mx_row.
Qed.

Lemma bilinear_tabulated d K x y :
  bilinear (below d) K x y = form_of (tabulated d K) (tabulated_row d x) (tabulated_row d y).
Proof.
  rewrite /bilinear /dot /form_of sum_below_is_big mxE. apply: eq_bigr => j _. rewrite !mxE sum_below_is_big.
  congr (_ * _). apply: eq_bigr => i _. by rewrite !mxE.
Qed.

Lemma product_below_is_big d f : product (below d) f = \prod_(i < Z.to_nat d) f (Z.of_nat i).
Proof.
  rewrite -(big_mkord xpredT (f \o Z.of_nat)) /index_iota subn0 below_is_iota.
  by elim: (iota _ _) => [| i range IH]; rewrite ?big_nil // big_cons -IH.
Qed.

Local Close Scope ring_scope.
Local Open Scope R_scope.

Definition is_symmetric_on (d : Z) (K : Z -> Z -> R) : Prop :=
  forall i j, In i (below d) -> In j (below d) -> K i j = K j i.

(** The eigenvalues [mu] of GM⁻¹, where [X] is M⁻¹: each is a ratio of the two forms, they sum to the trace of
    GM⁻¹, and adding G to M multiplies the determinant by the product of the 1 + μ. *)
Theorem relative_eigenvalues d (M G X : Z -> Z -> R) : is_symmetric_on d M -> is_symmetric_on d G ->
  (forall x, bilinear (below d) M x x <= 0 -> forall i, In i (below d) -> x i = 0) ->
  (forall i j, In i (below d) -> In j (below d) ->
     Numbers.sum (below d) (fun k => M i k * X k j) = If i = j then 1 else 0) ->
  exists mu : Z -> R,
    (forall k, In k (below d) -> exists x, bilinear (below d) M x x = 1 /\ bilinear (below d) G x x = mu k)
    /\ Numbers.sum (below d) (fun i => Numbers.sum (below d) (fun k => G i k * X k i)) = Numbers.sum (below d) mu
    /\ 0 < det (square d M)
    /\ det (square d (fun i j => M i j + G i j)) = det (square d M) * product (below d) (fun k => 1 + mu k).
Proof.
  move=> HM HG Hdefinite /tabulated_ext. rewrite tabulated_times tabulated_unit => HX.
  have Hsymmetric K : is_symmetric_on d K -> trmx (tabulated d K) = tabulated d K.
  { move=> /tabulated_ext {2}->. apply/matrixP => i j. by rewrite !mxE. }
  have [| P [diagonal [EM EG]]] := diagonal_together _ (tabulated d M) (tabulated d G) _ (Hsymmetric G HG).
  { split; first exact: Hsymmetric. move=> z. have [x ->] := row_is_tabulated d z. move=> /eqP Hx.
    rewrite -bilinear_tabulated. apply: Rnot_le_lt => /Hdefinite Hzero. apply/Hx/rowP => j.
    rewrite !mxE. exact/Hzero/ordinal_is_below. }
  have [mu Emu] := row_is_tabulated d diagonal. exists mu.
  have Edet : determinant P * determinant (tabulated d M) * determinant P = 1 :> R.
  { have := congr1 determinant EM. by rewrite !det_mulmx det_tr det1. }
  split; [| split; [| split]].
  - move=> _ /below_is_ordinal [k ->]. have [x Ex] := row_is_tabulated d (row k P). exists x.
    rewrite !bilinear_tabulated -Ex /form_of -!row_mul tr_row colE !mulmxA -!colE.
    by rewrite EM EG Emu !mxE eqxx.
  - have EX : tabulated d X = mulmx (trmx P) P by rewrite -[LHS]mul1mx -(mulmx1C EM) -!mulmxA HX mulmx1.
    transitivity (mxtrace (mulmx (tabulated d G) (tabulated d X))).
    + rewrite -tabulated_times sum_below_is_big. apply: eq_bigr => i _. by rewrite mxE.
    + rewrite EX mulmxA mxtrace_mulC mulmxA EG mxtrace_diag Emu sum_below_is_big.
      apply: eq_bigr => i _. by rewrite mxE.
  - rewrite det_tabulated. move: (determinant P) (determinant _) Edet => p m E.
    have := Rle_0_sqr p. rewrite /Rsqr. nra.
  - have : mulmx (mulmx P (tabulated d (fun i j => M i j + G i j))) (trmx P)
      = diag_mx (tabulated_row d (fun k => 1 + mu k)).
    { rewrite tabulated_plus mulmxDr mulmxDl EM EG Emu. apply/matrixP => i j. by rewrite !mxE -mulrnDl. }
    move/(congr1 determinant). rewrite !det_mulmx det_tr det_diag -!RmultE !det_tabulated product_below_is_big.
    under eq_bigr do rewrite mxE. move=> <-. rewrite -[LHS]Rmult_1_l -{1}Edet.
    move: (determinant P) (determinant (tabulated d M)) => p m. move: (determinant _) => s. ring.
Qed.
