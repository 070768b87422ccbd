(** The rank of the lemma language is the rank of the Mathematical Components library. *)

From Pomcheck Require Import Rank.
From mathcomp Require Import all_ssreflect ssralg matrix mxalgebra Rstruct.

Definition to_mathcomp {I J} (K : Arrays.matrix I J) : 'M[R]_(size (rows K), size (columns K)) :=
  (\matrix_(i, j) cell K (tnth (in_tuple (rows K)) i) (tnth (in_tuple (columns K)) j))%R.

Lemma sum_is_big {T} (range : list T) (f : T -> R) : Numbers.sum range f = (\sum_(t <- range) f t)%R.
Proof. by elim: range => [| t range IH]; rewrite ?big_nil // big_cons -IH. Qed.

Lemma tnth_In {T} (range : list T) i : In (tnth (in_tuple range) i) range.
Proof.
  rewrite /tnth; move: (tnth_default _ _) => t; case: i => i /=.
  by elim: range i => [| s range IH] [| i] //= Hi; [left | right; apply: IH].
Qed.

Lemma In_tnth {T} (range : list T) t : In t range -> exists i, tnth (in_tuple range) i = t.
Proof.
  elim: range => [| s range IH] //= [-> | /IH [i Hi]]; first by exists ord0.
  by exists (lift ord0 i); rewrite -Hi !(tnth_nth t).
Qed.

Theorem rank_is_mxrank {I J} (K : Arrays.matrix I J) : rank K = Z.of_nat (\rank (to_mathcomp K)).
Proof.
  set A := to_mathcomp K; apply: Z.le_antisymm.
  - have place T (range : list T) : exists f : T -> option 'I_(size range),
      forall t, In t range -> exists2 i, f t = Some i & tnth (in_tuple range) i = t.
    { apply: (choice_on None range (fun t o => exists2 i, o = Some i & tnth (in_tuple range) i = t)).
      by move=> t Ht; have [i Hi] := In_tnth range t Ht; exists (Some i), i. }
    have [[f Hf] [g Hg]] := (place _ (rows K), place _ (columns K)).
    rewrite -[X in Z.of_nat X]size_enum_ord.
    apply: (rank_le K _ (fun i k => oapp (col_base A ^~ k) R0 (f i)) (fun k j => oapp (row_base A k) R0 (g j))).
    move=> i j /Hf [a -> <-] /Hg [b -> <-]; rewrite sum_is_big big_enum /=.
    by move/matrixP/(_ a b): (mulmx_base A); rewrite [LHS]mxE => ->; rewrite mxE.
  - have [u [v H]] := rank_factors K; rewrite -(count_below _ (rank_nonneg K)); apply/inj_le/leP.
    move: (below _) H => range H; pose middle := tnth (in_tuple range).
    suff -> : A = (\matrix_(i, k) u (tnth (in_tuple (rows K)) i) (middle k)
      *m \matrix_(k, j) v (middle k) (tnth (in_tuple (columns K)) j))%R by apply: mulmx_max_rank.
    apply/matrixP => i j; rewrite !mxE (H _ _ (tnth_In _ i) (tnth_In _ j)) sum_is_big big_tnth.
    by apply: eq_bigr => k _; rewrite !mxE.
Qed.
