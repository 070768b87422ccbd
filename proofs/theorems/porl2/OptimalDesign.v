(** A design on the transition rows of a step, in the coordinates of a spanner. *)

From Pomcheck Require Export Factors.
From Pomcheck Require Import Designs Sums.
Import MatrixNotations.

Section Design.
  Variables (spanner : matrix Z Z -> matrix Z Z) (design : matrix Z Z -> R -> vector Z) (M : model) (h : Z).
  Hypotheses (Hspanner : is_spanner_rule spanner) (Hdesign : is_design_rule design).
  Hypotheses (HM : is_general_pomdp M) (Hh : (1 <= h < horizon M)%Z).

  Notation T := (transition_rows M h).
  Notation X := (Psi spanner M h).
  Notation weights := (w spanner design M h).
  Notation moment := (second_moment weights (cell X)).

  Lemma Psi_times_omega i s : In i (rows T) -> In s (columns T) ->
    dot (columns X) (cell X i) (fun k => cell (omega spanner M h) k s) = cell T i s.
  Proof.
    intros Hi Hs. pose proof (omega_columns spanner M h Hspanner HM Hh) as Hcolumns.
    apply (same_matrix_cell i s (pinv_on_rows _ T (eq_sym Hcolumns) (omega_spans spanner M h Hspanner HM Hh)) Hi).
    cbn [columns matrix_times]. now rewrite Hcolumns.
  Qed.

  Lemma w_is_design : is_design X (1 / 100) weights.
  Proof.
    apply Hdesign; [apply below_distinct | | | lra].
    - change (NoDup (rows (omega spanner M h))). rewrite omega_rows by assumption. apply below_distinct.
    - intros Hzero. apply (transition_rows_nonzero M h HM Hh). intros i Hi s Hs.
      rewrite <- Psi_times_omega by assumption. apply sum_zero. intros k Hk. rewrite (Hzero i Hi k Hk). lra.
  Qed.

  Lemma Lambda_is_moment : Lambda spanner M h weights = Matrix (columns X) (columns X) moment.
  Proof.
    unfold Lambda, matrix_times at 1. f_equal. extensionality j. extensionality k. unfold second_moment, expectation.
    rewrite (proj1 w_is_design). apply sum_ext. intros i _. cbn [cell transpose]. ring.
  Qed.

  Lemma ell_is_largest :
    ell spanner design M h = maximum (rows X) (fun i => dual_form (columns X) moment (cell X i)).
  Proof. unfold ell, leverage. now rewrite Lambda_is_moment. Qed.

  Let Hsemidefinite := second_moment_is_semidefinite (columns X) weights (cell X) (proj1 (proj2 w_is_design)).
  Let Hbounds i (Hi : In i (rows X)) :=
    dual_form_bounds (columns X) moment (cell X i) Hsemidefinite (design_spans _ _ _ w_is_design i Hi).

  Lemma ell_range : 0 <= ell spanner design M h <= 101 / 100 * IZR (rank_at spanner M h).
  Proof.
    rewrite ell_is_largest. split; [apply maximum_nonneg; intros i Hi; now apply Hbounds |].
    pose proof (rank_at_nonneg spanner M h). apply maximum_le_nonneg; [lra |]. intros i Hi.
    eapply Rle_trans; [apply (proj2 (proj2 (proj2 w_is_design)) i Hi) |].
    assert (IZR (rank X) <= IZR (rank_at spanner M h)); [| lra].
    apply IZR_le. rewrite rank_at_is_rank by assumption. apply rank_times_l.
  Qed.

  (** The square of an entry is at most the leverage times the mean square of its column. *)
  Lemma design_covers_entries i s : In i (rows T) -> In s (columns T) ->
    cell T i s ^ 2 <= ell spanner design M h * expectation weights (fun t => cell T t s ^ 2).
  Proof.
    intros Hi Hs. rewrite <- Psi_times_omega by assumption. eapply Rle_trans; [apply (Hbounds i Hi) |].
    apply Rmult_le_compat; [now apply Hbounds | apply Hsemidefinite | |].
    - rewrite ell_is_largest. now apply (le_maximum _ (fun i => dual_form (columns X) moment (cell X i))).
    - right. rewrite second_moment_form. apply expectation_ext. rewrite (proj1 w_is_design). intros t Ht _.
      now rewrite Psi_times_omega.
  Qed.
End Design.
