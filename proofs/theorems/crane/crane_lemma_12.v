(** CRANE, Lemma 12: projecting the operators of a valid system keeps their products. *)

From Pomcheck Require Import PsrNotation Sums.

Section Products.
  Variables (f : model) (X : Z -> Z -> Z -> matrix Z Z).
  Hypothesis Hf : is_psr f.

  Definition holds_joint_state (x : vector Z) (tau : history) : Prop :=
    indices x = below (test_count f (steps tau)) /\ forall u, In u (indices x) -> entry x u = joint_state f tau u.

  (** The products lie in the span of the predictive states, where the projection does nothing. *)
  Lemma projection_keeps x tau : fits f tau -> (steps tau <= horizon f)%Z -> holds_joint_state x tau ->
    holds_joint_state (times_column (P f (steps tau - 1)) x) tau.
  Proof.
    intros Htau Hsteps [Hindices Hx]. pose proof (steps_positive tau). split; [apply core_matrix_rows |]. intros u Hu.
    rewrite Hindices, <- core_matrix_rows in Hx. rewrite <- (Hx u Hu). unfold P. rewrite <- times_column_assoc.
    apply pinv_on_column_space; [| exact Hu]. eapply row_space_ext; [| exact Hx].
    apply joint_state_in_span; auto; lia.
  Qed.

  (** There the added X − X P vanishes too. *)
  Lemma operator_keeps x tau a o : fits f (extend tau a o) -> (steps tau < horizon f)%Z ->
    columns (X (steps tau) (last_seen tau) a) = below (test_count f (steps tau)) -> holds_joint_state x tau ->
    holds_joint_state (times_column (M__crane_lemma_12 f X (steps tau) (last_seen tau) a) x) (extend tau a o).
  Proof.
    intros (Htau & Ha & _) Hsteps Hcolumns Hx. destruct (projection_keeps x tau Htau ltac:(lia) Hx) as [Hrows Hkept].
    destruct Hx as [Hindices Hx]. rewrite Hindices in Hx. rewrite Hrows in Hkept. split; [reflexivity |]. intros u Hu.
    set (added := X (steps tau) (last_seen tau) a) in *. set (projection := P f (steps tau - 1)) in *.
    transitivity (applied f (steps tau) (last_seen tau) a (entry x) u + entry (times_column added x) u
      - entry (times_column (matrix_times added projection) x) u).
    - cbn [times_column entry]. rewrite Hcolumns.
      change (columns (matrix_times _ _)) with (indices (times_column projection x)).
      rewrite Hrows. unfold applied. rewrite <- sum_plus, <- sum_minus. apply sum_ext. intros v _.
      cbn [M__crane_lemma_12 matrix_subtract matrix_add cell]. fold added projection. ring.
    - rewrite <- times_column_assoc, (times_column_ext added (times_column projection x) x).
      + rewrite (applied_ext _ _ _ _ _ _ Hx), (operator_on_joint f Hf tau _ a o), seeing_last;
          auto using fits_last_seen. lra.
      + rewrite Hcolumns. intros v Hv. now rewrite (Hkept v Hv), (Hx v Hv).
  Qed.

  Lemma b_f_equation tau h : (0 <= h)%Z -> b_f f X tau h = b_f_step f X tau (b_f f X tau) h.
  Proof.
    apply (recursive_unfold _ (fun h => 0 <= h)%Z (fun h => h)). intros k F G Hk E. unfold b_f_step.
    case_If; [easy | now rewrite E by lia].
  Qed.

  Lemma b'_equation tau h : (0 <= h)%Z -> b' f X tau h = b'_step f X tau (b' f X tau) h.
  Proof.
    apply (recursive_unfold _ (fun h => 0 <= h)%Z (fun h => h)). intros k F G Hk E. unfold b'_step.
    case_If; [easy | now rewrite E by lia].
  Qed.

  Hypothesis HX : forall h o a, (1 <= h < horizon f)%Z -> is_observation f o -> is_action f a ->
    columns (X h o a) = below (test_count f h).

  Lemma both_products_are_joint tau h : fits f tau -> (steps tau <= horizon f)%Z -> (0 <= h)%Z -> (h < steps tau)%Z ->
    holds_joint_state (b' f X tau h) (prefix tau (h + 1)) /\ holds_joint_state (b_f f X tau h) (prefix tau (h + 1)).
  Proof.
    intros Htau Hsteps Hh. pattern h. revert h Hh. apply induction_up.
    - intros _. rewrite b'_equation, b_f_equation, prefix_first by lia. unfold b'_step, b_f_step.
      rewrite !If_true by easy.
      repeat split; intros u _; now apply start_is_joint.
    - intros h Hh IH Hroom. destruct IH as [Hprojected Hplain]; [lia |].
      rewrite b'_equation, b_f_equation by lia. unfold b'_step, b_f_step. rewrite !If_false by lia.
      pose proof (fits_prefix f tau (h + 1 + 1) Htau) as Hfits. rewrite prefix_next in Hfits |- * by lia.
      pose proof (steps_prefix tau (h + 1) ltac:(lia)) as Hlength.
      pose proof (fun x => operator_keeps x _ _ _ Hfits) as Hstep.
      pose proof (fun x => projection_keeps x _ (proj1 Hfits)) as Hprojection.
      rewrite Hlength, Z.add_simpl_r in *.
      assert (Hshape := HX (h + 1) _ _ ltac:(lia) (fits_last_seen f _ (proj1 Hfits)) (proj1 (proj2 Hfits))).
      split; apply Hstep; auto; try lia. apply Hprojection; auto; lia.
  Qed.
End Products.

Theorem crane_lemma_12_proved : crane_lemma_12_statement.
Proof.
  intros f X (Hf & HX & _) h Hh _ tau Htau a Ha%in_actions _. apply in_histories in Htau as [Htau Hsteps]; [| ranges].
  pose proof (psr_sizes f Hf).
  destruct (both_products_are_joint f X Hf) with (extend tau a 0) h as [[Hindices Hprojected] [Hsame Hplain]];
    cbn [steps]; try ranges.
  - intros k o c Hk Ho%in_observations Hc%in_actions. apply (HX k ltac:(ranges) o Ho c Hc).
  - split; [easy | split; [easy | unfold is_observation; lia]].
  - intros u Hu. rewrite (Hprojected u Hu), Hplain; congruence.
Qed.
