(** PORL², Definition 1: the factors that are scaled by the second moment of a design have W ≤ (1 + u) d. *)

From Pomcheck Require Import OptimalDesign Sums.

Theorem porl2_def_1_normalised_proved : porl2_def_1_normalised_statement.
Proof.
  intros spanner design M f (Hspanner & Hdesign & HM & _ & Hf) h Hstep%in_between _.
  assert (Hh : (1 <= h < horizon M)%Z) by lia. set (X := Psi spanner M h). set (y := entry (v spanner M f h)).
  destruct (w_is_design spanner design M h Hspanner Hdesign HM Hh) as (Hindices & Hlaw & _).
  pose proof (ell_range spanner design M h Hspanner Hdesign HM Hh) as Hell. set (weights := w spanner design M h) in *.
  (** W/ℓ is a mean of squared expectations of f. *)
  replace (W _ _ _ _ _) with (ell spanner design M h * bilinear (columns X) (second_moment weights (cell X)) y y).
  2: { unfold W. change (largest_form _ _ _ _) with (ell spanner design M h). unfold weights.
       rewrite Lambda_is_moment by assumption. unfold bilinear, dot. rewrite <- sum_times_l. apply sum_ext. intros j _.
       rewrite <- Rmult_assoc, <- sum_times_l. apply Rmult_eq_compat_r, sum_ext. intros. symmetry. apply Rmult_assoc. }
  enough (bilinear (columns X) (second_moment weights (cell X)) y y <= 1) by nra.
  rewrite second_moment_form. apply expectation_at_most; [exact Hlaw |]. rewrite Hindices. intros i Hi _.
  replace (dot _ _ y) with (expectation (row (transition_rows M h) i) f).
  2: { unfold dot, y. cbn [entry v times_column]. rewrite <- sum_assoc, omega_columns by assumption. apply sum_ext.
       intros s Hs. apply Rmult_eq_compat_r. symmetry.
       exact (Psi_times_omega spanner M h Hspanner HM Hh i s Hi Hs). }
  pose proof (transition_rows_is_kernel M h HM Hh i Hi) as Hrow.
  assert (-1 <= expectation (row (transition_rows M h) i) f <= 1); [| nra].
  split; [apply expectation_at_least | apply expectation_at_most]; try exact Hrow; intros s Hs%Hf _; lra.
Qed.
