(** The difference between the values of a policy in two MDPs, as a sum over the steps. *)

From Pomcheck Require Export Statements Unfolding Sums.

Lemma V_equation S A H P r pi h : (h <= H)%Z -> V S A H P r pi h = V_step S A H P r pi (V S A H P r pi) h.
Proof.
  apply (recursive_unfold _ (fun h => h <= H)%Z (fun h => H - h)%Z). intros k f g Hk E. unfold V_step.
  case_If; [easy |]. now rewrite E by lia.
Qed.

Lemma V'_equation S A H K D r b pi h : (h <= H)%Z ->
  V' S A H K D r b pi h = V'_step S A H K D r b pi (V' S A H K D r b pi) h.
Proof.
  apply (recursive_unfold _ (fun h => h <= H)%Z (fun h => H - h)%Z). intros k f g Hk E. unfold V'_step.
  case_If; [easy |]. now rewrite E by lia.
Qed.

Lemma d_equation A mu P pi h : (1 <= h)%Z -> d A mu P pi h = d_step A mu P pi (d A mu P pi) h.
Proof.
  apply (recursive_unfold _ (fun h => 1 <= h)%Z (fun h => h)). intros k f g Hk E. unfold d_step.
  case_If; [easy |]. now rewrite E by lia.
Qed.

Section Occupancies.
  Variables (S A H : Z) (mu : vector Z) (X : Z -> Z -> matrix Z Z) (pi : Z -> matrix Z Z).
  Hypotheses (HA : (1 <= A)%Z) (HH : (1 <= H)%Z) (Hmu : indices mu = below S).
  Hypothesis HX : forall h a, In h (between 1 (H - 1)) -> In a (below A) -> is_matrix S S (X h a).

  Lemma d_indices h : (1 <= h <= H)%Z -> indices (d A mu X pi h) = below S.
  Proof.
    intros Hh. rewrite d_equation by lia. unfold d_step. case_If; [exact Hmu |]. cbn [indices sum_of_vectors].
    unfold below at 1. rewrite between_first by lia. apply HX; ranges.
  Qed.

  (** The mean of [v] at the next step is the mean of its backup at this one. *)
  Lemma mean_of_backup h v : (1 <= h < H)%Z -> inner (d A mu X pi (h + 1)) v = inner (d A mu X pi h) (P_pi A X pi h v).
  Proof.
    intros Hh. unfold inner. rewrite !d_indices, (d_equation _ _ _ _ (h + 1)) by lia. unfold d_step.
    rewrite If_false, Z.add_simpl_r by lia. cbn [entry P_pi sum_of_vectors hadamard column row_times times_column].
    rewrite (sum_ext _ _ _ (fun t _ => eq_sym (sum_times_r _ _ _))), sum_swap. symmetry.
    rewrite (sum_ext _ _ _ (fun s _ => eq_sym (sum_times_l _ _ _))), sum_swap. apply sum_ext. intros a Ha.
    destruct (HX h a ltac:(ranges) Ha) as (_ & -> & ->).
    rewrite (sum_ext _ _ _ (fun t _ => eq_sym (sum_times_r _ (entry v t) _))), sum_swap. apply sum_ext. intros s _.
    rewrite <- !sum_times_l. apply sum_ext. intros. ring.
  Qed.

  (** If [u - v] is the value of the rewards [g], and [last] at the end, then its mean is the sum of theirs. *)
  Lemma difference_by_occupancies (u v g : Z -> vector Z) (last : vector Z) :
    (forall h s, (h < H)%Z -> entry (u h) s - entry (v h) s
      = entry (g h) s + (entry (P_pi A X pi h (u (h + 1)%Z)) s - entry (P_pi A X pi h (v (h + 1)%Z)) s)) ->
    (forall s, entry (u H) s - entry (v H) s = entry last s) ->
    inner mu (u 1%Z) - inner mu (v 1%Z)
    = sum (between 1 (H - 1)) (fun h => inner (d A mu X pi h) (g h)) + inner (d A mu X pi H) last.
  Proof.
    intros Hstep Hlast. set (gap h := inner (d A mu X pi h) (u h) - inner (d A mu X pi h) (v h)).
    rewrite (sum_ext _ _ (fun h => gap h - gap (h + 1)%Z)), telescope; [| exact HH |].
    - replace (inner (d A mu X pi H) last) with (gap H).
      + unfold gap at 1. rewrite (d_equation _ _ _ _ 1) by lia. unfold d_step. rewrite If_true by easy. lra.
      + unfold gap, inner. rewrite <- sum_minus. apply sum_ext. intros s _. rewrite <- Hlast. ring.
    - intros h Hh. unfold gap. rewrite !mean_of_backup by ranges. unfold inner. rewrite <- !sum_minus.
      apply sum_ext. intros s _. rewrite <- !Rmult_minus_distr_l, Hstep by ranges. ring.
  Qed.
End Occupancies.

Lemma last_values_differ S A H P K D r b pi s :
  entry (V' S A H K D r b pi H) s - entry (V S A H P r pi H) s = entry (b_pi S b pi H) s.
Proof.
  rewrite V'_equation, V_equation by lia. unfold V'_step, V_step. rewrite !If_true by easy.
  cbn [entry vector_add]. ring.
Qed.

Lemma values_differ S A H P K D r b pi h s : (h < H)%Z ->
  entry (V' S A H K D r b pi h) s - entry (V S A H P r pi h) s
  = entry (b_pi S b pi h) s + entry (P_pi' S A K D pi h (V' S A H K D r b pi (h + 1))) s
    - entry (P_pi A P pi h (V S A H P r pi (h + 1))) s.
Proof.
  intros Hh. rewrite (V'_equation _ _ _ _ _ _ _ _ h), (V_equation _ _ _ _ _ _ h) by lia. unfold V'_step, V_step.
  rewrite !If_false by lia. cbn [entry vector_add]. ring.
Qed.
