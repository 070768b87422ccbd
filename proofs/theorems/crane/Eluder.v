(** Volumes spanned within a ball that is widened by segments. The ball is that of the 1-norm.

    The body is known by a bound on its support function. A parallelepiped whose edges lie in it stands for its
    volume. *)

From Pomcheck Require Export Forms Determinant.
From Pomcheck Require Import Sums.

Lemma expansion_le {J} (minor : list J -> R) f b after : forall before,
  (forall first j rest, before ++ after = first ++ j :: rest -> Rabs (minor (first ++ rest)) <= b) ->
  Rabs (expansion minor f before after) <= sum after (fun j => Rabs (f j)) * b.
Proof.
  induction after as [| j rest IH]; intros before H; [cbn; rewrite Rabs_R0; lra |]. cbn [expansion]. rewrite sum_cons.
  eapply Rle_trans; [apply Rabs_triang |]. rewrite Rabs_Ropp, Rabs_mult, Rmult_plus_distr_r. apply Rplus_le_compat.
  - apply Rmult_le_compat_l; [apply Rabs_pos | now apply (H _ j)].
  - apply IH. now rewrite <- app_assoc.
Qed.

Lemma determinant_le_row_norms {I J} (f : I -> J -> R) b range : 0 <= b -> forall other,
  (forall i, In i range -> sum other (fun j => Rabs (f i j)) <= b) ->
  Rabs (determinant_on f range other) <= b ^ length range.
Proof.
  intros Hb. induction range as [| i range IH]; intros other H; [cbn; rewrite Rabs_R1; lra |]. cbn [determinant_on].
  eapply Rle_trans; [apply expansion_le with (b := b ^ length range) |].
  - cbn [app]. intros first j rest ->. apply IH. intros k Hk. specialize (H k (or_intror Hk)).
    rewrite sum_app, ?sum_cons in *. pose proof (Rabs_pos (f k j)). lra.
  - apply Rmult_le_compat_r; [now apply pow_le | apply H; now left].
Qed.

Section Volumes.
  Variables (d : Z) (radius : R).
  Hypotheses (Hd : (1 <= d)%Z) (Hradius : 0 < radius).
  Notation axes := (below d).
  Implicit Types (width : (Z -> R) -> R) (u x : Z -> R).

  (** Edge l lies within [width] of the segment of the ball along axis l. *)
  Definition spans_volume width (volume : R) : Prop := exists edges : Z -> Z -> R,
    volume <= det (square d edges)
    /\ forall l u, In l axes -> Rabs (dot axes u (edges l)) <= radius * Rabs (u l) + width u.

  Lemma spans_volume_mono width wider volume less : spans_volume width volume -> less <= volume ->
    (forall u, width u <= wider u) -> spans_volume wider less.
  Proof.
    intros (edges & Hvolume & H) Hless Hwider. exists edges. split; [lra |]. intros l u Hl.
    specialize (H l u Hl). specialize (Hwider u). lra.
  Qed.

  Lemma ball_volume : spans_volume (fun _ => 0) (powerRZ radius d).
  Proof.
    exists (fun l j => radius * If l = j then 1 else 0). split; [rewrite det_scaled_unit by lia; lra |]. intros l u Hl.
    unfold dot. rewrite (sum_single _ _ l (below_distinct d) Hl); [| intros; rewrite If_false by auto; ring].
    rewrite If_true, Rmult_1_r, Rabs_mult, (Rabs_pos_eq radius) by (easy || lra). lra.
  Qed.

  Lemma volume_le width volume b : 0 <= b -> spans_volume width volume ->
    sum axes (fun j => width (fun i => If j = i then 1 else 0)) <= b -> volume <= powerRZ (radius + b) d.
  Proof.
    intros Hb (edges & Hvolume & H) Hwidth. eapply Rle_trans; [exact Hvolume |]. eapply Rle_trans; [apply Rle_abs |].
    rewrite <- (count_below d) at 2 by lia. unfold count_of. rewrite <- pow_powerRZ.
    apply determinant_le_row_norms; [lra |]. cbn [rows columns cell square]. intros l Hl.
    apply Rle_trans with (sum axes (fun j =>
      radius * (If j = l then 1 else 0) + width (fun i => If j = i then 1 else 0))).
    - apply sum_le. intros j Hj. specialize (H l (fun i => If j = i then 1 else 0) Hl). unfold dot in H.
      rewrite sum_unit_l, (Rabs_pos_eq (branch _ _ _)) in H; auto using below_distinct. case_If; lra.
    - rewrite sum_plus, (sum_unit_r _ (fun _ => radius)) by auto using below_distinct. lra.
  Qed.

  Context {T : Type}.
  Variables (tests : list T) (w : T -> Z -> R).

  Definition load x : R := sum tests (fun i => Rabs (dot axes (w i) x)).

  Lemma load_nonneg x : 0 <= load x.
  Proof. apply sum_nonneg. auto using Rabs_pos. Qed.

  Lemma load_of_combination x (c : Z -> R) (edges : Z -> Z -> R) b :
    (forall j, In j axes -> x j = sum axes (fun l => c l * edges l j)) ->
    (forall l, In l axes -> load (edges l) <= b) -> load x <= sum axes (fun l => Rabs (c l)) * b.
  Proof.
    intros Hx Hb.
    apply Rle_trans with (sum tests (fun i => sum axes (fun l => Rabs (c l) * Rabs (dot axes (w i) (edges l))))).
    - apply sum_le. intros i _. rewrite dot_comm. unfold dot at 1.
      erewrite (sum_ext _ (fun j => x j * _)) by (intros j Hj; now rewrite (Hx j Hj)). rewrite sum_assoc.
      eapply Rle_trans; [apply abs_sum |]. apply sum_le. intros l _. rewrite Rabs_mult, dot_comm. apply Rle_refl.
    - rewrite sum_swap, <- sum_times_r. apply sum_le. intros l Hl. rewrite sum_times_l.
      apply Rmult_le_compat_l; [apply Rabs_pos | now apply Hb].
  Qed.

  (** No point of the body has a load above [b]. *)
  Definition bears width (b : R) : Prop :=
    forall l, In l axes -> sum tests (fun i => radius * Rabs (w i l) + width (w i)) <= b.

  (** Let x have the coordinates c along the edges. Adding x to each edge, with the sign of its coordinate, multiplies
      the volume by 1 + ‖c‖₁. *)
  Lemma add_segment width scale b x : 0 < scale -> 0 < b -> bears width b -> spans_volume width (scale * b) ->
    spans_volume (fun u => width u + Rabs (dot axes u x)) (scale * (b + load x)).
  Proof.
    intros Hscale Hb Hbears (edges & Hvolume & Hedges).
    destruct (det_spans d edges x) as [c Hc]; [change R0 with 0; nra |].
    cbn [rows columns cell square] in Hc. pose (sign l := If 0 <= c l then 1 else -1).
    exists (fun l j => edges l j + sign l * x j). split.
    - rewrite (det_ext d _ (fun l j => sum axes (fun k => ((If l = k then 1 else 0) + sign l * c k) * edges k j))).
      2: { intros l j Hl Hj. erewrite sum_ext by (intros; rewrite Rmult_plus_distr_r, Rmult_assoc; reflexivity).
           now rewrite sum_plus, sum_unit_l, sum_times_l, <- Hc by auto using below_distinct. }
      rewrite (det_times d (fun l k => (If l = k then 1 else 0) + sign l * c k)), det_rank_one.
      rewrite (sum_ext _ _ (fun l => Rabs (c l))) by (intros l _; unfold sign; case_If; split_Rabs; lra).
      assert (Hload : load x <= sum axes (fun l => Rabs (c l)) * b).
      { apply (load_of_combination x c edges b Hc). intros l Hl. eapply Rle_trans; [| apply (Hbears l Hl)].
        apply sum_le. auto. }
      assert (0 <= sum axes (fun l => Rabs (c l))) by (apply sum_nonneg; auto using Rabs_pos). nra.
    - intros l u Hl. specialize (Hedges l u Hl).
      replace (dot axes u _) with (dot axes u (edges l) + sign l * dot axes u x)
        by (unfold dot; rewrite <- sum_times_l, <- sum_plus; apply sum_ext; intros; ring).
      eapply Rle_trans; [apply Rabs_triang |].
      enough (Rabs (sign l * dot axes u x) <= Rabs (dot axes u x)) by lra. unfold sign. case_If; split_Rabs; lra.
  Qed.

  Theorem add_segments {U} width scale b (range : list U) (x : U -> Z -> R) : 0 < scale -> 0 < b -> bears width b ->
    spans_volume width (scale * b) ->
    spans_volume (fun u => width u + sum range (fun j => Rabs (dot axes u (x j))))
      (scale * (b + sum range (fun j => load (x j)))).
  Proof.
    intros Hscale Hb Hbears Hspans. induction range as [| j range IH].
    { apply (spans_volume_mono _ _ _ _ Hspans); intros; cbn; lra. }
    apply (add_segment _ _ _ (x j)) in IH; [| easy | |].
    - apply (spans_volume_mono _ _ _ _ IH); intros; rewrite sum_cons; lra.
    - pose proof (sum_nonneg range (fun j => load (x j)) (fun j _ => load_nonneg (x j))). lra.
    - intros l Hl. erewrite sum_ext by (intros; symmetry; apply Rplus_assoc). rewrite sum_plus, sum_swap.
      now apply Rplus_le_compat_r, Hbears.
  Qed.
End Volumes.
