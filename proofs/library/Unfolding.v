(** A recursive definition meets its equation wherever its calls go down in some measure. *)

From Pomcheck Require Export Basics Recursion.

Lemma eventually_constant {A} (sequence : nat -> A) n y : (forall m, (n <= m)%nat -> sequence m = y) -> eventually sequence = y.
Proof.
  intros H. unfold eventually. set (k := chosen _ _).
  assert (Hk : settles_at sequence k) by (apply chosen_spec; exists n; intros m Hm; now rewrite !H).
  rewrite <- (Hk (Nat.max n k)), H; auto; lia.
Qed.

Class Settling (A : Type) `{Result A} : Prop :=
  limit_constant : forall (sequence : nat -> A) n y, (forall m, (n <= m)%nat -> sequence m = y) -> limit_of sequence = y.

#[export] Instance real_settles : Settling R := eventually_constant.
#[export] Instance whole_settles : Settling Z := eventually_constant.
#[export] Instance history_settles : Settling history := eventually_constant.

#[export] Instance vector_settles I : Settling (vector I).
Proof.
  intros sequence n [range f] H. cbn. f_equal; [| extensionality i]; apply (eventually_constant _ n); intros; now rewrite H.
Qed.

#[export] Instance matrix_settles I J : Settling (matrix I J).
Proof.
  intros sequence n [r c f] H. cbn. f_equal; [| | extensionality i; extensionality j];
    apply (eventually_constant _ n); intros; now rewrite H.
Qed.

(** On the [domain], [step] reads its first argument only within the domain and at a smaller [measure]. *)
Definition goes_down {X A} (step : (X -> A) -> X -> A) (domain : X -> Prop) (measure : X -> Z) : Prop :=
  forall x f g, domain x -> (forall y, domain y -> (0 <= measure y < measure x)%Z -> f y = g y) -> step f x = step g x.

Theorem recursive_unfold {X A} `{Settling A} (step : (X -> A) -> X -> A) (domain : X -> Prop) (measure : X -> Z) :
  goes_down step domain measure -> forall x, domain x -> recursive step x = step (recursive step) x.
Proof.
  intros Hdown. set (upto := fun n => Nat.iter n step (fun _ => unfinished)).
  assert (Hsettled : forall n m x, domain x -> (Z.to_nat (measure x) < n)%nat -> (Z.to_nat (measure x) < m)%nat ->
    upto n x = upto m x).
  { induction n as [| n IH]; intros [| m] x Hx Hn Hm; try lia. apply Hdown; [exact Hx |]. intros y Hy Hless.
    apply IH; auto; lia. }
  assert (Hlimit : forall n x, domain x -> (Z.to_nat (measure x) < n)%nat -> recursive step x = upto n x).
  { intros n x Hx Hn. apply (limit_constant _ n). intros m Hm. apply Hsettled; auto; lia. }
  intros x Hx. rewrite (Hlimit (S (Z.to_nat (measure x)))) by auto. apply Hdown; [exact Hx |].
  intros y Hy Hless. symmetry. apply Hlimit; auto; lia.
Qed.

(** The steps of the side conditions that pomcheck generates are monotone. *)
Theorem recursive_exists_unfold {X} (step : (X -> Prop) -> X -> Prop) x :
  (forall P Q : X -> Prop, (forall y, P y -> Q y) -> forall y, step P y -> step Q y) ->
  recursive_exists step x -> step (recursive_exists step) x.
Proof. intros Hmono [[| depth] H]; [easy |]. revert H. apply Hmono. intros y Hy. now exists depth. Qed.
