(** CRANE, Appendix G.2, repaired: covers of bounded features give a cover of the transitions. *)

From Pomcheck Require Import Statements Sums.

Lemma entry_le_norm_inf (x : vector Z) i : In i (indices x) -> Rabs (entry x i) <= norm_inf x.
Proof. apply (le_maximum _ (fun i => Rabs (entry x i))). Qed.

Lemma half_gap_nonneg K L : 0 <= half_gap K L.
Proof.
  apply Rmult_le_pos; [| lra]. apply maximum_nonneg. intros r _. apply maximum_nonneg. auto using Rabs_pos.
Qed.

Lemma le_half_gap K L r j : In r (rows K) -> In j (columns K) -> Rabs (cell K r j - cell L r j) <= 2 * half_gap K L.
Proof.
  intros Hr Hj. pose proof (entry_le_norm_inf (vector_subtract (row K r) (row L r)) j Hj) as Hentry.
  pose proof (le_maximum _ (fun r => norm_inf (vector_subtract (row K r) (row L r))) r Hr).
  eapply Rle_trans; [exact Hentry |]. unfold half_gap. lra.
Qed.

(** φψ - φ'ψ' = (φ - φ')ψ + φ'(ψ - ψ'). *)
Lemma half_gap_of_products d (A B A' B' : matrix Z Z) eta : (0 <= d)%Z ->
  columns A = below d -> columns A' = below d -> rows B = below d ->
  (forall r k, In r (rows A) -> In k (below d) -> Rabs (cell A' r k) <= 1) ->
  (forall k s, In k (below d) -> In s (columns B) -> Rabs (cell B k s) <= 1) ->
  half_gap A A' <= eta -> half_gap B B' <= eta ->
  half_gap (matrix_times A B) (matrix_times A' B') <= 2 * IZR d * eta.
Proof.
  intros Hd EA EA' EB HA' HB Hleft Hright. pose proof (half_gap_nonneg A A').
  assert (0 <= IZR d * (4 * eta)) by (apply Rmult_le_pos; [now apply IZR_le | lra]).
  apply Rle_trans with (IZR d * (4 * eta) / 2); [| lra]. apply Rmult_le_compat_r; [lra |].
  apply maximum_le_nonneg; [easy |]. intros r Hr. apply maximum_le_nonneg; [easy |]. intros s Hs.
  cbn -[sum] in Hr, Hs |- *. rewrite EA, EA', <- sum_minus, <- sum_below_constant by easy.
  eapply Rle_trans; [apply abs_sum |]. apply sum_le. intros k Hk.
  assert (Hfirst := le_half_gap A A' r k Hr ltac:(congruence)).
  assert (Hsecond := le_half_gap B B' k s ltac:(congruence) Hs).
  replace (_ - _) with ((cell A r k - cell A' r k) * cell B k s + (cell B k s - cell B' k s) * cell A' r k) by ring.
  replace (4 * eta) with (2 * eta * 1 + 2 * eta * 1) by ring. eapply Rle_trans; [apply Rabs_triang |].
  rewrite !Rabs_mult. apply Rplus_le_compat; apply Rmult_le_compat; auto using Rabs_pos; lra.
Qed.

Theorem crane_bracket_low_rank_corrected_proved : crane_bracket_low_rank_corrected_statement.
Proof.
  intros n N d S P Q c X Y (_ & _ & Hd & _ & HP & HQ & _ & _ & _ & _ & Hphi & Hpsi) _.
  set (eta := feature_radius n P Q c X Y).
  assert (Heta : 0 <= IZR d * eta).
  { apply Rmult_le_pos; [apply IZR_le; lia |]. apply maximum_nonneg. intros [i j] _.
    eapply Rle_trans; [apply half_gap_nonneg | apply Rmax_l]. }
  apply Rle_trans with (2 * IZR d * eta); [| lra]. apply maximum_le_nonneg; [lra |]. intros [i j] Hpair.
  pose proof (proj1 (in_pairs _ _ _ _) Hpair) as [Hi Hj].
  destruct (HP i Hi) as ((_ & Erows & Ei) & _), (HP j Hj) as ((_ & _ & Ej) & _), (HQ i Hi) as ((_ & EQ & _) & _).
  apply half_gap_of_products; try assumption; [lia | ..].
  - intros r k Hr Hk. eapply Rle_trans; [| apply (Hphi j Hj r); now rewrite <- Erows].
    apply (entry_le_norm_inf (row _ r)). now rewrite <- Ej in Hk.
  - intros k s Hk Hs. eapply Rle_trans; [| apply (Hpsi i Hi k Hk)]. now apply (entry_le_norm_inf (row _ k)).
  - eapply Rle_trans; [| apply (le_maximum _ _ _ Hpair)]. apply Rmax_l.
  - eapply Rle_trans; [| apply (le_maximum _ _ _ Hpair)]. apply Rmax_r.
Qed.
