(** The projected operators of a PSR carry joint chances forward, and read only the span of the predictive states. *)

From Pomcheck Require Export CoreTests.
From Pomcheck Require Import Sums.
Import MatrixNotations.

(** M(o, a, h) x. *)
Definition applied (f : model) (h o a : Z) (x : Z -> R) (u : Z) : R :=
  sum (below (test_count f h)) (fun v => cell (operator f h o a) u v * x v).

(** The product of the operators along [tau], applied to q₀. *)
Definition product_along (f : model) : history -> Z -> R :=
  operator_product f (entry (start f)) (fun h o a => cell (operator f h o a)).

Lemma product_along_extend f tau a o :
  product_along f (extend tau a o) = applied f (steps tau) (last_seen tau) a (product_along f tau).
Proof. reflexivity. Qed.

Lemma product_along_seeing f past o : product_along f (seeing past o) = product_along f past.
Proof. now destruct past. Qed.

Lemma applied_ext f h o a x y : (forall v, In v (below (test_count f h)) -> x v = y v) ->
  applied f h o a x = applied f h o a y.
Proof. intros H. extensionality u. apply sum_ext. intros v Hv. now rewrite H. Qed.

Lemma applied_minus f h o a x y u : applied f h o a (fun v => x v - y v) u = applied f h o a x u - applied f h o a y u.
Proof. unfold applied. rewrite <- sum_minus. apply sum_ext. intros. lra. Qed.

(** K K⁺ is symmetric, so it acts on rows as it does on columns. *)
Lemma projection_of_row {I J} (K : matrix I J) (w : vector I) i : In i (rows K) ->
  entry (row_times w (K ** pinv K)) i = entry (times_column K (times_column (pinv K) w)) i.
Proof.
  intros Hi. rewrite times_column_assoc. apply sum_ext. intros k Hk.
  rewrite (same_matrix_cell k i (times_pinv_symmetric K)) by easy. apply Rmult_comm.
Qed.

Lemma projection_keeps_row {I J} (K : matrix I J) (w : I -> R) i : in_column_space K w -> In i (rows K) ->
  w i = sum (columns K) (fun j => sum (rows K) (fun k => w k * cell K k j) * cell (pinv K) j i).
Proof.
  intros Hw Hi. rewrite sum_assoc. symmetry. etransitivity; [exact (projection_of_row K (Vector (rows K) w) i Hi) |].
  exact (pinv_on_column_space K (Vector (rows K) w) Hw i Hi).
Qed.

Lemma least_weights_in_span {I J} (K : matrix I J) (x : vector J) : in_column_space K (entry (row_times x (pinv K))).
Proof.
  exists (entry (times_column (pinv K) (row_times x (pinv K)))). intros i Hi. rewrite sum_product_comm.
  etransitivity; [| apply (projection_of_row K), Hi]. rewrite row_times_assoc, matrix_times_assoc by easy.
  apply sum_ext. intros j Hj. f_equal. symmetry. now apply (same_matrix_cell j i (pinv_outer K)).
Qed.

Lemma silent_emission M s o : is_general_pomdp M -> is_silent M = true -> In s (below (states M)) ->
  (0 < o < observations M)%Z -> emits M 1 0 s o = 0.
Proof.
  intros HM Hsilent Hs Ho. pose proof (pomdp_sizes M HM). pose proof (action_0 M HM) as Hzero.
  pose proof (sum_emits M HM 1 0 s ltac:(lia) Hzero Hs) as Htotal. unfold below in Htotal.
  rewrite sum_first in Htotal by lia. assert (emits M 1 0 s 0 = 1) by now apply HM.
  apply (terms_vanish (between (0 + 1) (observations M - 1)) (emits M 1 0 s)); [| lra | ranges].
  intros seen Hseen. apply emits_nonneg; auto; unfold is_observation; ranges.
Qed.

Section Psr.
  Variable f : model.
  Hypothesis Hf : is_psr f.

  Lemma start_is_joint o u : entry (start f) u = joint_state f (first_seen o) u.
  Proof. cbn [start entry]. now destruct (psr_source f Hf) as [-> | [own ->]]. Qed.

  Lemma operator_row h o a u :
    cell (operator f h o a) u = entry (test_weights f h (join (first_seen o) a (test f (h + 1) u))).
  Proof. cbn [operator cell]. now destruct (psr_source f Hf) as [-> | [own ->]]. Qed.

  Theorem operator_on_joint tau o a next u : fits f tau -> (steps tau < horizon f)%Z -> is_observation f o ->
    is_action f a -> In u (below (test_count f (steps tau + 1))) ->
    applied f (steps tau) o a (joint_state f tau) u = joint_state f (extend (seeing tau o) a next) u.
  Proof.
    intros Htau Hsteps Ho Ha Hu. pose proof (steps_positive tau). apply (test_fits f Hf) in Hu as [Hu Hlength]; [| lia].
    unfold applied. rewrite operator_row, <- test_weights_predict; rewrite ?fits_join, ?steps_join; try easy.
    - unfold joint_state. cbn [steps with_test]. now rewrite with_test_join, steps_seeing.
    - cbn [steps]. lia.
  Qed.

  (** The products of the operators are the joint chances of the history and the core tests. *)
  Theorem product_is_joint tau u :
    fits f tau -> (steps tau <= horizon f)%Z -> In u (below (test_count f (steps tau))) ->
    product_along f tau u = joint_state f tau u.
  Proof.
    revert u. induction tau as [o | tau IH a o]; intros u Htau Hsteps Hu; [apply start_is_joint |].
    destruct Htau as (Htau & Ha & _). cbn [steps] in *.
    rewrite product_along_extend, (applied_ext _ _ _ _ _ (joint_state f tau)) by (intros; apply IH; auto; lia).
    rewrite (operator_on_joint tau _ a o), seeing_last; auto using fits_last_seen; lia.
  Qed.

  Section Step.
    Variable h : Z.
    Hypothesis Hh : (1 <= h <= horizon f)%Z.
    Let K := core_matrix f (h - 1).

    Lemma core_matrix_rows : rows K = below (test_count f h).
    Proof. cbn. now rewrite Z.sub_add. Qed.

    (** M = M K K⁺. *)
    Theorem operator_is_projected o a u v : In v (below (test_count f h)) ->
      cell (operator f h o a) u v
      = sum (columns K) (fun i => applied f h o a (fun w => cell K w i) u * cell (pinv K) i v).
    Proof.
      unfold applied. rewrite operator_row, <- core_matrix_rows. apply projection_keeps_row.
      apply (row_space_trans _ (transpose (joint_with_tests f h))).
      - cbn [columns transpose]. now rewrite core_matrix_rows.
      - pose proof (core_matrix_spans f Hf (h - 1) ltac:(lia)) as Hspan. now rewrite Z.sub_add in Hspan.
      - apply least_weights_in_span.
    Qed.

    (** A column of K is the joint state of a possible past, over its chance. *)
    Lemma core_matrix_column i : In i (columns K) -> exists past,
      fits f past /\ steps past = h /\ 0 < chance_of_past f past
      /\ forall u, cell K u i = / chance_of_past f past * joint_state f past u.
    Proof.
      intros Hi. destruct (matrix_histories_are_core f Hf (h - 1)) as [Hpasts _]; [lia |].
      destruct (possible_past f (h - 1) _ i ltac:(lia) Hpasts Hi) as (Hpast & Hsteps & Hpositive).
      eexists. repeat split; eauto; [lia |]. intros u. unfold joint_state. rewrite Hsteps. apply Rmult_comm.
    Qed.

    (** The entries of M K are chances. *)
    Lemma operator_on_core_matrix o a u i : (h < horizon f)%Z -> is_observation f o -> is_action f a ->
      In u (below (test_count f (h + 1))) -> In i (columns K) -> 0 <= applied f h o a (fun w => cell K w i) u <= 1.
    Proof.
      intros Hlast Ho Ha Hu (past & Hpast & Hsteps & Hpositive & E)%core_matrix_column.
      apply (test_fits f Hf) in Hu as [Hu Hlength]; [| lia]. pose proof (psr_is_consistent f Hf) as Hconsistent.
      set (rho := join (first_seen o) a (test f (h + 1) u)).
      assert (Hrho : fits f rho) by now apply fits_join.
      assert (Hroom : (steps past + steps rho - 1 <= horizon f)%Z)
        by (unfold rho; rewrite steps_join; cbn [steps]; lia).
      replace (applied _ _ _ _ _ _) with (/ chance_of_past f past * likelihood f (with_test past rho)).
      - pose proof (joint_chance_nonneg f Hconsistent past rho Hpast Hrho Hroom).
        pose proof (joint_chance_le f Hconsistent past rho Hpast Hrho Hroom).
        pose proof (Rinv_0_lt_compat _ Hpositive). pose proof (Rinv_l (chance_of_past f past)). nra.
      - rewrite test_weights_predict, Hsteps, <- sum_times_l by easy. apply sum_ext. intros v _.
        rewrite operator_row, E. fold rho. lra.
    Qed.
  End Step.

  (** A silent step shows nothing but observation 0. *)
  Lemma silent_operator o a u v : is_silent f = true -> (1 < horizon f)%Z -> (0 < o < observations f)%Z ->
    is_action f a -> In u (below (test_count f 2)) -> cell (operator f 1 o a) u v = 0.
  Proof.
    intros Hsilent Hhorizon Ho Ha [Hu Hlength]%(test_fits f Hf); [| lia].
    pose proof (psr_is_consistent f Hf) as Hconsistent.
    assert (Hnever : likelihood f (first_seen o) = 0).
    { destruct Hf as [[Hpomdp | (_ & _ & _ & (Hshown & _) & _)] _]; [| congruence].
      rewrite likelihood_forward by easy. apply sum_zero. intros s Hs. now apply Rmult_eq_0_compat_l, silent_emission. }
    rewrite operator_row. cbn [test_weights row_times entry rows pinv columns joint_with_tests].
    rewrite (sum_pasts_first f) by lia. cbn [with_test]. apply Rmult_eq_0_compat_r.
    set (past := extend (first_seen o) a 0).
    assert (Hpast : fits f past) by (repeat split; try apply Ha; lia).
    apply Rle_antisym; [rewrite <- Hnever; apply (joint_chance_le f Hconsistent past) |
      apply (joint_chance_nonneg f Hconsistent past)]; auto; cbn [steps past Z.add Pos.add] in *; lia.
  Qed.
End Psr.
