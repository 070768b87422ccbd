(** Ranges for roots, exponentials and logarithms. *)

From Coq Require Import QArith Qround.
From Pomcheck Require Export NumberTwins.
Open Scope R_scope.

(** About how many binary digits of an irrational number are found. *)
Class Precision : Type := digits : nat.

Section Ranges.
  Context `{Precision}.

  (** A power of two that is small beside [q]. Half of the digits are lost on the way to a logarithm. *)
  Definition grain (size : Z) : Q := Qpower 2 (size - 2 * Z.of_nat digits - 8).

  (** How often an argument is halved, if it lies this far from where the tangent is taken. *)
  Definition halvings (distance : number) : nat :=
    match distance with
    | Exactly q | Within _ q _ => Z.to_nat (Z.of_nat digits + Z.max (- Z.of_nat digits) (Z.min 24 (2 * size_of q)))
    | Anything => 0
    end.

  (** * Roots. A guess is checked by squaring it. *)

  Definition root_near (q : Q) (added : Z) : Q :=
    let unit := grain (size_of q / 2) in inject_Z (Z.sqrt (Qfloor (q / (unit * unit))) + added) * unit.

  Definition root_range (n : number) : number := with_range R n (fun low high x =>
    let '(a, b) := (root_near low 0, root_near high 1) in
    if (Qle_bool (a * a) (larger 0 low) && Qle_bool 0 b && Qle_bool high (b * b))%bool
    then Within a b (held_image sqrt x) else Anything).

  Lemma root_range_sound : refines sqrt root_range.
  Proof.
    intros x n Hx. apply (with_range_sound x); [easy |]. intros low high y Hy Hrange.
    generalize (root_near low 0), (root_near high 1). intros a b.
    destruct (at_most_spec (a * a) (larger 0 low)) as [Ha |], (at_most_spec 0 b), (at_most_spec high (b * b)); try easy.
    split; [now apply holds_image |]. autorewrite with fractions in *. pose proof (sqrt_pos x).
    unfold Rmax in Ha. destruct (Rle_dec 0 x) as [Hsign |].
    - pose proof (sqrt_sqrt x Hsign). destruct Rle_dec; split; nra.
    - rewrite sqrt_neg_0 by lra. destruct Rle_dec; split; nra.
  Qed.

  Definition sqrt_twin (n : number) : number :=
    match n with
    | Exactly q => let root := Z.sqrt (Qnum q) # Pos.sqrt (Qden q) in
        if (Qle_bool 0 root && Qeq_bool (root * root) q)%bool then Exactly root else root_range n
    | _ => root_range n
    end.

  Lemma sqrt_refines : refines sqrt sqrt_twin.
  Proof.
    intros x [q | |] Hx; try now apply root_range_sound. unfold sqrt_twin.
    generalize (Z.sqrt (Qnum q) # Pos.sqrt (Qden q)). intros root.
    destruct (at_most_spec 0 root), (Qeq_bool (root * root) q) eqn:E; try now apply root_range_sound.
    apply Qeq_bool_eq, Qreals.Qeq_eqR in E. cbn in *. autorewrite with fractions in *.
    rewrite Hx, <- E. now apply sqrt_square.
  Qed.

  (** * Exponentials and logarithms. The argument is brought near 0 or 1, where a tangent is a good bound. *)

  Definition exp_by_tangents (n : number) : number := with_range R n (fun low high x =>
    if Qle_bool 1 high then Anything else Within (1 + low) (/ (1 - high)) (held_image exp x)).

  Fixpoint exp_by_halving (times : nat) (n : number) : number :=
    match times with
    | O => widened (exp_by_tangents n)
    | S fewer => let root := exp_by_halving fewer (times_twin n (Exactly (1 # 2))) in times_twin root root
    end.

  Lemma exp_by_halving_sound times : refines exp (exp_by_halving times).
  Proof.
    induction times as [| fewer IH]; intros x n Hx.
    - apply widened_sound, (with_range_sound x); [easy |]. intros low high y Hy Hrange.
      destruct (at_most_spec 1 high); [easy |]. split; [now apply holds_image |]. autorewrite with fractions in *.
      pose proof (exp_ineq1_le x). pose proof (exp_ineq1_le (- x)). split; [lra |].
      rewrite <- (Ropp_involutive x), exp_Ropp. apply Rinv_le_contravar; lra.
    - replace (exp x) with (exp (x * / 2) * exp (x * / 2)) by (rewrite <- exp_plus; f_equal; lra).
      apply Rmult_refines; apply IH, Rmult_refines; try easy; cbn; unfold Q2R; cbn; lra.
  Qed.

  Lemma exp_refines : refines exp (fun n => if is_zero n then Exactly 1 else exp_by_halving (halvings n) n).
  Proof.
    intros x n Hx. destruct (is_zero n) eqn:E; [| now apply exp_by_halving_sound].
    cbn. now rewrite (is_zero_sound x n), exp_0, Q2R_one.
  Qed.

  Definition ln_by_tangents (n : number) : number := with_range R n (fun low high x =>
    if Qle_bool low 0 then Anything
    else if (Qle_bool 1 low && Qle_bool high 1)%bool then Exactly 0
    else Within (1 - / low) (high - 1) (held_image ln x)).

  Fixpoint ln_by_roots (times : nat) (n : number) : number :=
    match times with
    | O => widened (ln_by_tangents n)
    | S fewer => times_twin (Exactly 2) (ln_by_roots fewer (sqrt_twin n))
    end.

  Lemma ln_by_roots_sound times x n : 0 < x -> refines x n -> refines (ln x) (ln_by_roots times n).
  Proof.
    assert (tangent : forall y, 0 < y -> ln y <= y - 1).
    { intros y Hy. pose proof (exp_ineq1_le (ln y)) as Hline. rewrite exp_ln in Hline; lra. }
    revert x n. induction times as [| fewer IH]; intros x n Hsign Hx.
    - apply widened_sound, (with_range_sound x); [easy |]. intros low high y Hy Hrange.
      destruct (at_most_spec low 0) as [| Hlow]; [easy |]. rewrite Q2R_zero in Hlow.
      assert (refines (ln x) (Within (1 - / low) (high - 1) (held_image ln y))).
      { split; [now apply holds_image |]. autorewrite with fractions. pose proof (tangent x Hsign).
        pose proof (tangent (/ x) (Rinv_0_lt_compat x Hsign)) as Hinverse. rewrite ln_Rinv in Hinverse by easy.
        pose proof (Rinv_le_contravar (Q2R low) x). lra. }
      destruct (at_most_spec 1 low), (at_most_spec high 1); try easy.
      cbn. autorewrite with fractions in *. replace x with 1 by lra. apply ln_1.
    - pose proof (sqrt_lt_R0 x Hsign).
      replace (ln x) with (2 * ln (sqrt x)) by (rewrite <- (sqrt_sqrt x) at 2 by lra; rewrite ln_mult; lra).
      apply Rmult_refines; [symmetry; apply (Q2R_whole 2) | now apply IH, sqrt_refines].
  Qed.

  Lemma ln_refines : refines ln (fun n => with_range R n (fun low _ _ =>
    if Qle_bool low 0 then Anything
    else ln_by_roots (Nat.min digits (halvings (plus_twin n (Exactly (-1))))) n)).
  Proof.
    intros x n Hx. apply (with_range_sound x); [easy |]. intros low high _ _ Hrange.
    destruct (at_most_spec low 0) as [| Hlow]; [easy |]. rewrite Q2R_zero in Hlow.
    apply ln_by_roots_sound; [lra | easy].
  Qed.
End Ranges.

(** The logarithm of a power of two is exact. *)
Lemma log2_equation : log2 = fun x =>
  let ratio := ln x / ln 2 in let guess := floor (ratio + 500 / 1001) in
  If x = powerRZ 2 guess then IZR guess else ratio.
Proof.
  extensionality x. cbv zeta. generalize (floor (ln x / ln 2 + 500 / 1001)). intros n.
  destruct (classic (x = powerRZ 2 n)) as [E |]; [rewrite If_true by easy | now rewrite If_false].
  unfold log2. rewrite E, powerRZ_Rpower, ln_Rpower by lra. field. pose proof ln_lt_2. lra.
Qed.
