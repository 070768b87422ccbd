(** PORL², Algorithm 3: each of the two features, times μ, is a law of the next observation. *)

From Pomcheck Require Import Factors.

Theorem porl2_algorithm_3_proved : porl2_algorithm_3_statement.
Proof.
  intros spanner M L b (Hspanner & HM & _) h Hh%in_between _ tau [_ Hsteps]%in_histories _ a Ha%in_actions; [| lia].
  assert (Hstep : (1 <= h < horizon M)%Z) by lia.
  (** ψω is the transition, whatever law of the state it is applied to. *)
  assert (Hany : forall x, row_times (row_times x (psi spanner M h a)) (mu spanner M (h + 1) a) = next_law M h x a).
  { intros x. unfold mu. rewrite Z.add_simpl_r, <- row_times_assoc by now apply omega_columns.
    apply row_times_ext. intros t Ht. apply (feature_times_omega spanner M h Hspanner HM Hstep x a Ha).
    cbn [indices row_times]. now rewrite omega_columns. }
  unfold xi, phi, predict, window_predict. rewrite Hsteps, !Hany. now split; intros _ o _.
Qed.
