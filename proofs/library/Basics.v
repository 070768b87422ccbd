(** Branches, ranges and extremes. *)

From Coq Require Export Lra Lia Psatz FunctionalExtensionality Classical.
From Coq Require Import ClassicalEpsilon Wf_nat FinFun.
From Pomcheck Require Export Numbers Arrays.

(** * Branches and choice *)

Lemma If_true {A} (P : Prop) (x y : A) : P -> (If P then x else y) = x.
Proof. unfold branch; destruct excluded_middle_informative; tauto. Qed.

Lemma If_false {A} (P : Prop) (x y : A) : ~ P -> (If P then x else y) = y.
Proof. unfold branch; destruct excluded_middle_informative; tauto. Qed.

(** Splits on the condition of a branch in the goal, and names the case [H]. *)
Tactic Notation "case_If" "as" ident(H) :=
  match goal with
  | |- context [branch ?P _ _] =>
      destruct (classic P) as [H | H]; [rewrite ?(If_true P _ _ H) | rewrite ?(If_false P _ _ H)]
  end.
Tactic Notation "case_If" := let H := fresh "Hcase" in case_If as H.

Lemma chosen_spec {A} (fallback : A) (P : A -> Prop) : (exists x, P x) -> P (chosen fallback P).
Proof. apply epsilon_spec. Qed.

Lemma least_spec (P : Z -> Prop) (low n : Z) :
  (forall m, P m -> (low <= m)%Z) -> P n -> P (least P) /\ forall m, P m -> (least P <= m)%Z.
Proof.
  intros Hlow. unfold least. induction n as [n IH] using (well_founded_ind (Z.lt_wf low)). intros Hn.
  destruct (classic (exists m, P m /\ (m < n)%Z)) as [(m & Hm & Hless) | Hnone].
  - apply (IH m); auto.
  - apply (chosen_spec 0%Z (fun n => P n /\ forall m, P m -> (n <= m)%Z)). exists n. split; [exact Hn |].
    intros m Hm. apply Z.nlt_ge. eauto.
Qed.

Lemma supremum_is_lub (P : R -> Prop) : (exists x, P x) -> (exists b, forall x, P x -> x <= b) -> is_lub P (supremum P).
Proof. intros Hsome Hbound. apply (chosen_spec 0 (is_lub P)). destruct (completeness P Hbound Hsome); eauto. Qed.

Lemma supremum_le (P : R -> Prop) b : (exists x, P x) -> (forall x, P x -> x <= b) -> supremum P <= b.
Proof. intros Hsome Hb. apply supremum_is_lub; eauto. Qed.

Lemma le_supremum (P : R -> Prop) b x : (forall y, P y -> y <= b) -> P x -> x <= supremum P.
Proof. intros Hb Hx. apply supremum_is_lub; eauto. Qed.

Lemma floor_spec x : IZR (floor x) <= x < IZR (floor x) + 1.
Proof. unfold floor. destruct (base_Int_part x). lra. Qed.

Lemma floor_IZR n : floor (IZR n) = n.
Proof. destruct (floor_spec (IZR n)) as [H1 H2]. rewrite <- plus_IZR in H2. apply le_IZR in H1. apply lt_IZR in H2. lia. Qed.

(** * Ranges *)

Lemma in_between a b i : In i (between a b) <-> (a <= i <= b)%Z.
Proof.
  unfold between. rewrite in_map_iff. split.
  - intros (k & <- & Hk). apply in_seq in Hk. lia.
  - intros Hi. exists (Z.to_nat (i - a)). rewrite in_seq. lia.
Qed.

Lemma in_below n i : In i (below n) <-> (0 <= i < n)%Z.
Proof. unfold below. rewrite in_between. lia. Qed.

(** Linear arithmetic on whole numbers, with membership of a range read as two inequalities. *)
Ltac ranges :=
  repeat match goal with
         | H : In _ (between _ _) |- _ => apply in_between in H
         | H : In _ (below _) |- _ => apply in_below in H
         end;
  rewrite ?in_below, ?in_between; lia.

Lemma between_empty a b : (b < a)%Z -> between a b = [].
Proof. intros H. unfold between. replace (Z.to_nat _) with O by lia. reflexivity. Qed.

Lemma between_first a b : (a <= b)%Z -> between a b = a :: between (a + 1) b.
Proof.
  intros H. unfold between. replace (Z.to_nat (b - a + 1)) with (S (Z.to_nat (b - (a + 1) + 1))) by lia.
  cbn [seq map]. rewrite <- seq_shift, map_map. f_equal; [lia | apply map_ext; lia].
Qed.

Lemma between_last a b : (a <= b)%Z -> between a b = between a (b - 1) ++ [b].
Proof.
  intros H. unfold between. replace (Z.to_nat (b - a + 1)) with (S (Z.to_nat (b - 1 - a + 1))) by lia.
  rewrite seq_S, map_app. cbn. do 2 f_equal. lia.
Qed.

Lemma between_distinct a b : NoDup (between a b).
Proof. apply Injective_map_NoDup; [intros x y; lia | apply seq_NoDup]. Qed.

Lemma below_distinct n : NoDup (below n).
Proof. apply between_distinct. Qed.

Lemma count_between a b : (a <= b + 1)%Z -> count_of (between a b) = (b - a + 1)%Z.
Proof. unfold count_of, between. rewrite map_length, seq_length. lia. Qed.

Lemma count_below n : (0 <= n)%Z -> count_of (below n) = n.
Proof. intros H. unfold below. rewrite count_between; lia. Qed.

Lemma inhabited_by {I} (range : list I) i : In i range -> is_inhabited range.
Proof. intros H E. rewrite E in H. exact H. Qed.

Lemma induction_up (P : Z -> Prop) a : P a -> (forall n, (a <= n)%Z -> P n -> P (n + 1)%Z) -> forall n, (a <= n)%Z -> P n.
Proof. intros Ha Hstep. apply Z.le_ind; [intros ? ? ->; tauto | exact Ha | exact Hstep]. Qed.

Lemma induction_down (P : Z -> Prop) b : P b -> (forall n, (n < b)%Z -> P (n + 1)%Z -> P n) -> forall n, (n <= b)%Z -> P n.
Proof. intros Hb Hstep. apply Z.left_induction; [intros ? ? ->; tauto | exact Hb | exact Hstep]. Qed.

(** * Extremes *)

Section Extremes.
  Context {I : Type}.
  Implicit Types (range : list I) (f g : I -> R).

  Lemma le_maximum range f i : In i range -> f i <= maximum range f.
  Proof.
    destruct range as [| first rest]; [easy |]. cbn. induction rest as [| j rest IH]; cbn.
    - intros [-> | []]. lra.
    - intros [H | [-> | H]]; [| apply Rmax_l |]; (eapply Rle_trans; [apply IH; auto | apply Rmax_r]).
  Qed.

  Lemma maximum_attained range f : is_inhabited range -> exists i, In i range /\ maximum range f = f i.
  Proof.
    destruct range as [| first rest]; [easy |]. intros _. cbn. induction rest as [| j rest (i & Hi & E)]; cbn; [eauto |].
    rewrite E. apply Rmax_case; [exists j | exists i]; tauto.
  Qed.

  Lemma maximum_le range f b : is_inhabited range -> (forall i, In i range -> f i <= b) -> maximum range f <= b.
  Proof. intros H Hb. destruct (maximum_attained range f H) as (i & Hi & ->). auto. Qed.

  Lemma maximum_le_nonneg range f b : 0 <= b -> (forall i, In i range -> f i <= b) -> maximum range f <= b.
  Proof. destruct range; [auto | intros _; now apply maximum_le]. Qed.

  Lemma maximum_nonneg range f : (forall i, In i range -> 0 <= f i) -> 0 <= maximum range f.
  Proof.
    destruct range as [| i rest]; [cbn; lra |]. intros H. apply Rle_trans with (f i); [apply H | apply le_maximum]; now left.
  Qed.

  Lemma maximum_mono range f g : (forall i, In i range -> f i <= g i) -> maximum range f <= maximum range g.
  Proof.
    destruct range as [| first rest]; [cbn; lra |]. intros H. apply maximum_le; [easy |].
    intros i Hi. apply Rle_trans with (g i); [auto | now apply le_maximum].
  Qed.

  Lemma maximum_ext range f g : (forall i, In i range -> f i = g i) -> maximum range f = maximum range g.
  Proof. intros H. apply Rle_antisym; apply maximum_mono; intros i Hi; rewrite (H i Hi); lra. Qed.

  Lemma minimum_le range f i : In i range -> minimum range f <= f i.
  Proof. intros H. unfold minimum. pose proof (le_maximum range (fun i => - f i) i H). cbv beta in *. lra. Qed.

  Lemma minimum_attained range f : is_inhabited range -> exists i, In i range /\ minimum range f = f i.
  Proof.
    intros H. unfold minimum. destruct (maximum_attained range (fun i => - f i) H) as (i & Hi & ->).
    exists i. split; [exact Hi | lra].
  Qed.

  Lemma le_minimum range f b : is_inhabited range -> (forall i, In i range -> b <= f i) -> b <= minimum range f.
  Proof. intros H Hb. destruct (minimum_attained range f H) as (i & Hi & ->). auto. Qed.
End Extremes.

Lemma in_pairs {I J} (range : list I) (inner : I -> list J) i j : In (i, j) (pairs range inner) <-> In i range /\ In j (inner i).
Proof.
  unfold pairs. rewrite in_flat_map. split.
  - intros (k & Hk & H). apply in_map_iff in H as (l & [= <- <-] & Hl). auto.
  - intros [Hi Hj]. exists i. auto using in_map.
Qed.
