(** The twin of a real number is a fraction, or a range between two fractions. Arithmetic and comparisons. *)

From Coq Require Import QArith Qreals Qround.
From Pomcheck Require Export Twins.
Open Scope R_scope.

(** A range may hold the number itself, which is never computed. It then fixes the number, as a recursion needs. *)
Definition held : Type := option (unit -> R).
Definition holds (itself : held) (x : R) : Prop := match itself with Some y => x = y tt | None => True end.

Definition held_after (operation : R -> R -> R) (x y : held) : held :=
  match x, y with Some x, Some y => Some (fun _ => operation (x tt) (y tt)) | _, _ => None end.

Lemma holds_after operation x y u v : holds x u -> holds y v -> holds (held_after operation x y) (operation u v).
Proof. destruct x, y; cbn; congruence. Qed.

Definition held_image (f : R -> R) (x : held) : held := option_map (fun x _ => f (x tt)) x.

Lemma holds_image f x u : holds x u -> holds (held_image f x) (f u).
Proof. destruct x; cbn; congruence. Qed.

Inductive number : Type := Exactly (q : Q) | Within (low high : Q) (itself : held) | Anything.

#[export] Instance real_twin : Twin R := {|
  twin := number;
  refines x n :=
    match n with
    | Exactly q => x = Q2R q
    | Within low high itself => holds itself x /\ Q2R low <= x <= Q2R high
    | Anything => True
    end;
  unknown := Anything;
  unknown_refines _ := I |}.

#[export] Instance fraction_flat : Flat Q := {}.

Definition with_range A `{Twin A} (n : number) (next : Q -> Q -> held -> twin A) : twin A :=
  match n with
  | Exactly q => next q q (Some (fun _ => Q2R q))
  | Within low high itself => next low high itself
  | Anything => unknown
  end.

Lemma with_range_sound {A} `{Twin A} (x : R) (y : A) n next : refines x n ->
  (forall low high itself, holds itself x -> Q2R low <= x <= Q2R high -> refines y (next low high itself)) ->
  refines y (with_range A n next).
Proof. destruct n; cbn; intros Hx Hnext; [apply Hnext; cbn; lra | now apply Hnext | apply unknown_refines]. Qed.

Lemma Q2R_whole n : Q2R (inject_Z n) = IZR n. Proof. unfold Q2R. cbn. field. Qed.
Lemma Q2R_zero : Q2R 0 = 0. Proof. apply (Q2R_whole 0). Qed.
Lemma Q2R_one : Q2R 1 = 1. Proof. apply (Q2R_whole 1). Qed.

Lemma Q2R_inverse q : Q2R (/ q) = / Q2R q.
Proof.
  destruct (Qeq_dec q 0) as [E | E]; [| now apply Q2R_inv].
  rewrite (Qeq_eqR (/ q) 0), (Qeq_eqR q 0), Q2R_zero, Rinv_0; now rewrite ?E.
Qed.

Lemma at_most_spec p q : BoolSpec (Q2R p <= Q2R q) (Q2R q < Q2R p) (Qle_bool p q).
Proof.
  destruct (Qle_bool p q) eqn:E; constructor; [now apply Qle_Rle, Qle_bool_iff |].
  apply Qlt_Rlt, Qnot_le_lt. rewrite <- Qle_bool_iff. congruence.
Qed.

Definition larger (p q : Q) : Q := if Qle_bool p q then q else p.
Definition smaller (p q : Q) : Q := if Qle_bool p q then p else q.

Lemma Q2R_larger p q : Q2R (larger p q) = Rmax (Q2R p) (Q2R q).
Proof. unfold larger, Rmax. destruct (at_most_spec p q), Rle_dec; lra. Qed.
Lemma Q2R_smaller p q : Q2R (smaller p q) = Rmin (Q2R p) (Q2R q).
Proof. unfold smaller, Rmin. destruct (at_most_spec p q), Rle_dec; lra. Qed.

(** Sums and products in lowest terms. A common factor is sought among the operands, of which one is often short. *)
Definition common_factor (m n : Z) : Z := if (Z.abs m <=? Z.abs n)%Z then Z.gcd m (n mod m) else Z.gcd (m mod n) n.

Definition cancelled (factor : Z) (q : Q) : Q :=
  if (factor =? 1)%Z then q else
  match Z.div_eucl (Qnum q) factor, Z.div_eucl (Zpos (Qden q)) factor with
  | (above, 0%Z), (Zpos below, 0%Z) => above # below
  | _, _ => q
  end.

Lemma Q2R_cancelled factor q : Q2R (cancelled factor q) = Q2R q.
Proof.
  unfold cancelled. destruct (factor =? 1)%Z; [easy |].
  pose proof (Z.div_eucl_eq (Qnum q) factor) as Habove. pose proof (Z.div_eucl_eq (Zpos (Qden q)) factor) as Hbelow.
  destruct (Z.eq_dec factor 0) as [-> | Hfactor]; [now destruct q as [[] ?] |].
  destruct (Z.div_eucl (Qnum q) factor) as [above []], (Z.div_eucl (Zpos (Qden q)) factor) as [[] []]; try easy.
  apply Qeq_eqR. unfold Qeq. cbn [Qnum Qden]. rewrite (Habove Hfactor), (Hbelow Hfactor). ring.
Qed.

Definition added (p q : Q) : Q :=
  let shared := common_factor (Zpos (Qden p)) (Zpos (Qden q)) in
  let whole := cancelled shared (p + q) in cancelled (common_factor (Qnum whole) shared) whole.

Definition multiplied (p q : Q) : Q :=
  cancelled (common_factor (Qnum p) (Zpos (Qden q)) * common_factor (Qnum q) (Zpos (Qden p))) (p * q).

Lemma Q2R_added p q : Q2R (added p q) = Q2R p + Q2R q.
Proof. unfold added. now rewrite !Q2R_cancelled, Q2R_plus. Qed.
Lemma Q2R_multiplied p q : Q2R (multiplied p q) = Q2R p * Q2R q.
Proof. unfold multiplied. now rewrite Q2R_cancelled, Q2R_mult. Qed.

#[export] Hint Rewrite Q2R_added Q2R_multiplied Q2R_plus Q2R_minus Q2R_opp Q2R_mult Q2R_inverse
  Q2R_larger Q2R_smaller Q2R_zero Q2R_one : fractions.

(** * Rounding *)

Definition size_of (q : Q) : Z := Z.log2 (Z.abs (Qnum q)) - Z.log2 (Zpos (Qden q)).

(** A multiple of 2 to this [power], just below [q]. *)
Definition rounded_down (power : Z) (q : Q) : Q :=
  let scale := Z.to_pos (Z.shiftl 1 (- power)) in Z.shiftl (Qnum q) (Z.max 0 (- power)) / Zpos (Qden q) # scale.

Lemma rounded_down_le power q : Q2R (rounded_down power q) <= Q2R q.
Proof.
  apply Qle_Rle. unfold rounded_down, Qle. cbn [Qnum Qden].
  replace (Zpos (Z.to_pos (Z.shiftl 1 (- power)))) with (2 ^ Z.max 0 (- power))%Z.
  - rewrite Z.shiftl_mul_pow2, Z.mul_comm by lia. now apply Z.mul_div_le.
  - rewrite Z.shiftl_1_l. destruct (Z.le_gt_cases 0 (- power)).
    + rewrite Z.max_r, Z2Pos.id; [easy | now apply Z.pow_pos_nonneg | easy].
    + now rewrite Z.max_l, (Z.pow_neg_r 2 (- power)) by lia.
Qed.

(** It keeps the ends of a range short, and widens it by a millionth. *)
Definition widened (n : number) : number :=
  match n with
  | Within low high x =>
    let width := (high - low)%Q in let power := (size_of width - 20)%Z in
    if (Qnum width =? 0)%Z then n else Within (rounded_down power low) (- rounded_down power (- high)) x
  | _ => n
  end.

Lemma widened_sound (x : R) n : refines x n -> refines x (widened n).
Proof.
  destruct n as [| low high y |]; try easy. unfold widened. destruct (_ =? 0)%Z; [easy |].
  generalize (size_of (high - low) - 20)%Z. intros power [Hy Hx]. split; [easy |].
  pose proof (rounded_down_le power low). pose proof (rounded_down_le power (- high)).
  autorewrite with fractions in *. lra.
Qed.

(** * Arithmetic *)

Lemma Q2R_refines : refines Q2R (fun q => when_known R q Exactly).
Proof. intros q [q' |] Hq; cbn in *; now subst. Qed.

Lemma IZR_refines : refines IZR (fun n => when_known R n (fun n => Exactly (inject_Z n))).
Proof. intros n [n' |] Hn; cbn in *; subst; now rewrite ?Q2R_whole. Qed.

(** An operation, from what it does to fractions and to the ends of ranges. *)
Definition binary (operation : R -> R -> R) (exact : Q -> Q -> Q) (low high : Q -> Q -> Q -> Q -> Q) m n : number :=
  match m, n with
  | Exactly p, Exactly q => Exactly (exact p q)
  | _, _ => with_range R m (fun a b x => with_range R n (fun c d y =>
      Within (low a b c d) (high a b c d) (held_after operation x y)))
  end.

Lemma binary_sound operation exact low high :
  (forall p q, operation (Q2R p) (Q2R q) = Q2R (exact p q)) ->
  (forall a b c d x y, Q2R a <= x <= Q2R b -> Q2R c <= y <= Q2R d ->
    Q2R (low a b c d) <= operation x y <= Q2R (high a b c d)) ->
  refines operation (binary operation exact low high).
Proof.
  intros Hexact Hrange x m Hx y n Hy.
  destruct m, n; try (cbn in *; now subst); unfold binary;
    (apply (with_range_sound x); [easy | intros]); (apply (with_range_sound y); [easy | intros]);
    (split; [now apply holds_after | now apply Hrange]).
Qed.

Definition plus_twin : number -> number -> number :=
  binary Rplus added (fun a _ c _ => added a c) (fun _ b _ d => added b d).

Lemma Rplus_refines : refines Rplus plus_twin.
Proof. apply binary_sound; intros; autorewrite with fractions; lra. Qed.

Lemma Rmax_refines : refines Rmax (binary Rmax larger (fun a _ c _ => larger a c) (fun _ b _ d => larger b d)).
Proof. apply binary_sound; intros; autorewrite with fractions; unfold Rmax; repeat destruct Rle_dec; lra. Qed.

Definition at_corners (pick : Q -> Q -> Q) (a b c d : Q) : Q := pick (pick (a * c) (a * d))%Q (pick (b * c) (b * d))%Q.

Lemma product_within a b y x : a <= x <= b -> Rmin (y * a) (y * b) <= y * x <= Rmax (y * a) (y * b).
Proof. intros. unfold Rmin, Rmax. destruct Rle_dec, (Rle_dec 0 y); nra. Qed.

Definition is_zero (n : number) : bool := match n with Exactly (0 # _) => true | _ => false end.

Lemma is_zero_sound (x : R) n : refines x n -> is_zero n = true -> x = 0.
Proof. destruct n as [[[] d] | |]; try easy. cbn. unfold Q2R. cbn. lra. Qed.

(** Zero times anything is zero. *)
Definition times_twin (m n : number) : number :=
  if (is_zero m || is_zero n)%bool then Exactly 0
  else widened (binary Rmult multiplied (at_corners smaller) (at_corners larger) m n).

Lemma Rmult_refines : refines Rmult times_twin.
Proof.
  intros x m Hx y n Hy. unfold times_twin. destruct (is_zero m || is_zero n)%bool eqn:E.
  { cbn. rewrite Q2R_zero. apply Rmult_eq_0_compat. apply Bool.orb_prop in E as []; eauto using is_zero_sound. }
  apply widened_sound, binary_sound; try easy; clear; [intros; now autorewrite with fractions |].
  intros a b c d x y Hx Hy. unfold at_corners. autorewrite with fractions.
  pose proof (product_within _ _ (Q2R a) y Hy). pose proof (product_within _ _ (Q2R b) y Hy).
  pose proof (product_within _ _ y x Hx) as Hxy. rewrite !(Rmult_comm y) in Hxy.
  unfold Rmin at 1, Rmax at 1. unfold Rmin, Rmax in Hxy. repeat destruct Rle_dec; lra.
Qed.

Definition opposite_twin (n : number) : number :=
  match n with
  | Exactly q => Exactly (- q)
  | Within low high x => Within (- high) (- low) (held_image Ropp x)
  | Anything => Anything
  end.

Lemma Ropp_refines : refines Ropp opposite_twin.
Proof. intros x [] Hx; cbn in *; autorewrite with fractions; intuition (lra || now apply holds_image). Qed.

Definition reciprocal_twin (n : number) : number :=
  match n with
  | Exactly q => Exactly (/ q)
  | Within low high x => if Qle_bool (low * high) 0 then Anything else Within (/ high) (/ low) (held_image Rinv x)
  | Anything => Anything
  end.

Lemma reciprocal_sound : refines Rinv reciprocal_twin.
Proof.
  assert (falls : forall a b, a <= b -> 0 < a * b -> / b <= / a).
  { intros a b Hab Hsign. apply (Rmult_le_reg_r (a * b)); [easy |]. field_simplify; [lra | nra | nra]. }
  intros x [q | low high y |] Hx; cbn in *; [subst; now rewrite Q2R_inverse | | easy].
  destruct Hx as [Hy Hx], (at_most_spec (low * high) 0) as [| Hsign]; [easy |]. rewrite Q2R_zero, Q2R_mult in Hsign.
  split; [now apply holds_image |]. rewrite !Q2R_inverse.
  destruct (Rtotal_order (Q2R low) 0) as [Hlow | [Hlow | Hlow]]; [assert (Q2R high < 0) by nra | nra |];
    split; apply falls; nra.
Qed.

Lemma Rinv_refines : refines Rinv (fun n => widened (reciprocal_twin n)).
Proof. intros x n Hx. now apply widened_sound, reciprocal_sound. Qed.

Lemma Rmin_equation : Rmin = fun x y => - Rmax (- x) (- y).
Proof. pointwise. now rewrite <- Ropp_Rmin, Ropp_involutive. Qed.

Lemma Rabs_equation : Rabs = fun x => Rmax 0 (Rmax x (- x)).
Proof. pointwise. unfold Rabs, Rmax. destruct Rcase_abs; repeat destruct Rle_dec; lra. Qed.

Lemma pow_refines : refines pow (fun base n => when_known R n (fun n =>
  match base with Exactly q => Exactly (q ^ Z.of_nat n) | _ => Nat.iter n (times_twin base) (Exactly 1) end)).
Proof.
  intros x base Hx n n' Hn. known n' Hn.
  assert (refines (x ^ n) (Nat.iter n (times_twin base) (Exactly 1))).
  { induction n; [symmetry; apply Q2R_one | now apply Rmult_refines]. }
  destruct base as [q | |]; try easy. cbn in Hx |- *. now rewrite Hx, pow_powerRZ, RMicromega.Q2RpowerRZ by lia.
Qed.

Lemma powerRZ_equation : powerRZ = fun x n => If (0 <= n)%Z then x ^ Z.abs_nat n else / x ^ Z.abs_nat n.
Proof. extensionality x. extensionality n. destruct n; (rewrite If_true by lia) || (rewrite If_false by lia); easy. Qed.

Definition floor_twin (n : number) : option Z :=
  with_range Z n (fun low high _ => if (Qfloor low =? Qfloor high)%Z then Some (Qfloor low) else None).

Lemma floor_refines : refines Numbers.floor floor_twin.
Proof.
  intros x n Hx. apply (with_range_sound x); [easy |]. intros low high _ _ Hrange.
  destruct (Z.eqb_spec (Qfloor low) (Qfloor high)) as [E |]; [cbn | easy].
  pose proof (Qle_Rle _ _ (Qfloor_le low)) as Hlow. pose proof (Qlt_Rlt _ _ (Qlt_floor high)) as Hhigh.
  rewrite Q2R_whole, ?plus_IZR, <- ?E in *. pose proof (floor_spec x).
  apply Z.le_antisymm; apply Z.lt_succ_r, lt_IZR; rewrite succ_IZR; lra.
Qed.

(** The nearest number from [low] to [high]. Its twin is that range, whatever is known of [x]. *)
Definition clamped (low high x : R) : R := Rmax low (Rmin high x).

Lemma clamped_id low high x : low <= x <= high -> clamped low high x = x.
Proof. intros. unfold clamped. rewrite Rmin_right, Rmax_right; lra. Qed.

Lemma clamped_refines : refines clamped (fun m n _ =>
  with_range R m (fun a b _ => with_range R n (fun _ d _ =>
    if Qle_bool (larger b d) a then Exactly a else Within a (larger b d) None))).
Proof.
  intros low m Hlow high n Hhigh x _ _. apply (with_range_sound low); [easy |]. intros a b _ _ Hab.
  apply (with_range_sound high); [easy |]. intros c d _ _ Hcd.
  assert (Q2R a <= clamped low high x <= Q2R (larger b d)).
  { rewrite Q2R_larger. unfold clamped, Rmax, Rmin. repeat destruct Rle_dec; lra. }
  destruct (at_most_spec (larger b d) a); cbn; [lra | easy].
Qed.

(** * Comparisons *)

Definition at_most_twin (m n : number) : truth :=
  with_range Prop m (fun a b _ => with_range Prop n (fun c d _ =>
    if Qle_bool b c then Some true else if Qle_bool a d then None else Some false)).

Lemma Rle_refines : refines Rle at_most_twin.
Proof.
  intros x m Hx y n Hy. apply (with_range_sound x); [easy |]. intros a b _ _ Hab.
  apply (with_range_sound y); [easy |]. intros c d _ _ Hcd.
  destruct (at_most_spec b c), (at_most_spec a d); cbn; lra.
Qed.

Lemma Rlt_refines : refines Rlt (fun m n => not_twin (at_most_twin n m)).
Proof. intros x m Hx y n Hy. apply (refines_iff _ (~ y <= x)); [lra | now apply not_refines, Rle_refines]. Qed.

Lemma Rge_refines : refines Rge (fun m n => at_most_twin n m).
Proof. intros x m Hx y n Hy. apply (refines_iff _ (y <= x)); [lra | now apply Rle_refines]. Qed.

#[export, refine] Instance real_equality : Equality R :=
  Build_Equality R _ (fun m n => both_twin (at_most_twin m n) (fun _ => at_most_twin n m)) _.
Proof.
  intros x m Hx y n Hy. apply (refines_iff _ (x <= y /\ y <= x)); [lra |]. apply both_sound; now apply Rle_refines.
Defined.
