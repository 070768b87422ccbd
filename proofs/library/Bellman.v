(** Backward induction, against the means of a run. *)

From Pomcheck Require Export Visits.
From Pomcheck Require Import Matrices Sums.

(** The policy that always takes the action that [rule] gives. *)
Definition following (M : model) (rule : history -> Z) : policy :=
  Policy (actions M) (horizon M) (fun tau a => If rule tau = a then 1 else 0).

Definition next_mean (M : model) (U : history -> R) (tau : history) (a : Z) : R :=
  expectation (next_seen M tau a) (fun o => U (extend tau a o)).

Section Following.
  Variables (M : model) (rule : history -> Z).
  Hypothesis Hrule : forall tau, is_action M (rule tau).

  Lemma following_mean tau f : expectation (act (following M rule) tau) f = f (rule tau).
  Proof. apply sum_unit_l; [apply below_distinct | apply in_actions, Hrule]. Qed.

  Lemma following_is_policy : is_policy M (following M rule).
  Proof.
    split; [easy |]. intros tau. split; [intros a _; cbn; case_If; lra |].
    rewrite <- (following_mean tau (fun _ => 1)). apply sum_ext. intros. lra.
  Qed.

  Lemma following_mean_at P h f :
    mean_at P (following M rule) h f = expectation (run P (following M rule) h) (fun tau => f tau (rule tau)).
  Proof. apply expectation_ext. intros. apply following_mean. Qed.
End Following.

Section Totals.
  Variables (M : model) (U : history -> R) (gain : Z -> history -> Z -> R) (n : Z).
  Hypotheses (HM : is_consistent M) (Hn : (0 <= n < horizon M)%Z).

  Lemma total_by_steps pi : is_policy M pi ->
    expectation (run M pi 1) U
    = sum (between 1 n) (fun h => mean_at M pi h (fun tau a => U tau - next_mean M U tau a))
      + expectation (run M pi (n + 1)) U.
  Proof.
    intros Hpi. pose proof (telescope 1 (n + 1) (fun h => expectation (run M pi h) U) ltac:(lia)) as E.
    rewrite Z.add_simpl_r in E. erewrite sum_ext; [rewrite E; lra |]. intros h Hh%in_between. cbv beta.
    rewrite run_next, <- expectation_minus by (assumption || lia). apply expectation_ext. intros tau _ _.
    now rewrite expectation_minus, expectation_constant by apply Hpi.
  Qed.

  (** No policy gains more than a function that no action improves on. *)
  Theorem total_at_most pi : is_policy M pi ->
    (forall h tau a, (1 <= h <= n)%Z -> can_occur M h tau -> is_action M a ->
      gain h tau a + next_mean M U tau a <= U tau) ->
    sum (between 1 n) (fun h => mean_at M pi h (gain h)) + expectation (run M pi (n + 1)) U
    <= expectation (run M pi 1) U.
  Proof.
    intros Hpi H. rewrite (total_by_steps pi Hpi). apply Rplus_le_compat_r, sum_le. intros h Hh%in_between.
    apply mean_at_le; [assumption | assumption | lia |]. intros tau a Htau Ha. specialize (H h tau a Hh Htau Ha). lra.
  Qed.

  Theorem total_of_rule rule : (forall tau, is_action M (rule tau)) ->
    (forall h tau, (1 <= h <= n)%Z -> can_occur M h tau ->
      U tau = gain h tau (rule tau) + next_mean M U tau (rule tau)) ->
    let pi := following M rule in
    expectation (run M pi 1) U
    = sum (between 1 n) (fun h => mean_at M pi h (gain h)) + expectation (run M pi (n + 1)) U.
  Proof.
    intros Hrule H pi. pose proof (following_is_policy M rule Hrule) as Hpi. rewrite (total_by_steps pi Hpi).
    apply Rplus_eq_compat_r, sum_ext. intros h Hh%in_between. unfold pi. rewrite !following_mean_at by exact Hrule.
    apply run_equal; [assumption | assumption | lia |]. intros tau Hfits Hsteps Hpossible.
    rewrite (H h tau Hh) by easy. lra.
  Qed.
End Totals.
