(** The γ of a kernel, from a linear program for each pattern of signs. Their solutions count only if they
    pass a test. *)

From Pomcheck Require Export Matrices ArrayTwins Sums.

(** The simplex method for the largest x₀ with Ax ≤ b and x ≥ 0, where b ≥ 0. Each line is a row of A and an entry of
    b. It gives x, and a multiplier for each line. *)
Definition simplex (n : Z) (lines : list ((Z -> R) * R)) : (Z -> R) * (Z -> R) :=
  let m := count_of lines in
  let line i := nth (Z.to_nat i) lines (fun j => If j = 0%Z then -1 else 0, 0) in
  let tableau := Matrix (between 0 m) (between 0 (n + m)) in
  let solution (T : matrix Z Z) (basic : Z -> Z) :=
    (fun j => sum (below m) (fun i => If basic i = j then cell T i (n + m)%Z else 0), fun i => cell T m (n + i)%Z) in
  repeatedly 500 (fun later T basic =>
    first_with (below (n + m)) (fun j => cell T m j < 0) (fun j =>
      let limits := flat_map (fun i => If 0 < cell T i j then [i] else []) (below m) in
      let ratio i := cell T i (n + m)%Z / cell T i j in
      let least := minimum limits ratio in
      first_with limits (fun i => ratio i = least) (fun i =>
        later (tableau (fun r c =>
          let own := cell T i c / cell T i j in If r = i then own else cell T r c - cell T r j * own))
          (fun r => If r = i then j else basic r)) (fun _ => solution T basic)) (fun _ => solution T basic))
    solution
    (tableau (fun i j =>
      If (j < n)%Z then fst (line i) j else If (j = n + m)%Z then snd (line i) else If (j = n + i)%Z then 1 else 0))
    (fun i => n + i)%Z.

Definition subsets {I} : list I -> list (list I) := fold_right (fun i others => map (cons i) others ++ others) [[]].

Lemma subset_with {I} (range : list I) (P : I -> Prop) :
  some (subsets range) (fun own => forall i, In i own <-> In i range /\ P i).
Proof.
  induction range as [| i range (own & Hown & E)]; [exists []; cbn; tauto || (split; [now left | tauto]) |].
  destruct (classic (P i)); [exists (i :: own) | exists own]; (split; [apply in_or_app; auto using in_map |]);
    intros j; cbn; rewrite E; intuition congruence.
Qed.

Section Kernel.
  Context {I J : Type}.
  Variable K : matrix I J.

  Definition sign_in (positive : list I) (i : I) : R := If In i positive then 1 else -1.

  (** The variables are γ, a threshold and a weight for each column. Each row is γ above or below the threshold. *)
  Definition separation (positive : list I) : (Z -> R) * (Z -> R) :=
    let row_line i v := If v = 0%Z then 1
      else sign_in positive i * If v = 1%Z then 1 else - nth (Z.to_nat (v - 2)) (map (cell K i) (columns K)) 0 in
    let at_most most v := (fun own : Z => If own = v then 1 else 0, most) in
    let n := (count_of (columns K) + 2)%Z in
    simplex n (map (fun i => (row_line i, 0)) (rows K) ++ at_most 1 0%Z :: map (at_most 2) (between 2 (n - 1))).

  Definition separates (gamma : R) (positive : list I) (x : Z -> R) : Prop :=
    let y j := x (position_in (columns K) j + 2)%Z - 1 in
    every (columns K) (fun j => Rabs (y j) <= 1)
    /\ every (rows K) (fun i =>
      gamma <= sign_in positive i * (sum (columns K) (fun j => cell K i j * y j) - (x 1%Z - 1))).

  Definition is_told_apart (gamma : R) (p q : I -> R) : Prop :=
    let difference := vector_subtract (Vector (rows K) p) (Vector (rows K) q) in
    gamma * norm1 difference <= norm1 (row_times difference K).

  Lemma separated gamma p q : every (subsets (rows K)) (fun positive => exists x, separates gamma positive x) ->
    is_law (Vector (rows K) p) -> is_law (Vector (rows K) q) -> is_told_apart gamma p q.
  Proof.
    intros Hall [_ Hp] [_ Hq]. destruct (subset_with (rows K) (fun i => 0 <= p i - q i)) as (positive & Hin & Hsigns).
    destruct (Hall positive Hin) as (x & Hsmall & Hrows). unfold is_told_apart, norm1, total in *. cbn -[sum] in *.
    pose (y j := x (position_in (columns K) j + 2)%Z - 1).
    apply Rle_trans with
      (sum (rows K) (fun i => (p i - q i) * sum (columns K) (fun j => cell K i j * y j) - (p i - q i) * (x 1%Z - 1))).
    - rewrite <- sum_times_l. apply sum_le. intros i Hi. specialize (Hrows i Hi). unfold sign_in, y in *.
      cbv beta in Hrows.
      unfold Rabs. destruct Rcase_abs; [rewrite If_false in Hrows | rewrite If_true in Hrows]; rewrite ?Hsigns; try nra;
        intuition lra.
    - rewrite sum_minus, sum_times_r, sum_minus, Hp, Hq, <- sum_assoc. ring_simplify. apply sum_le. intros j Hj.
      eapply Rle_trans; [apply Rle_abs |]. rewrite Rabs_mult, <- Rmult_1_r.
      apply Rmult_le_compat_l; [apply Rabs_pos | now apply Hsmall].
  Qed.

  (** The laws that the multipliers give are no further apart than [gamma] says. *)
  Definition attains (gamma : R) (positive : list I) (multipliers : Z -> R) : Prop :=
    let part sign i := If sign_in positive i = sign then 2 * multipliers (position_in (rows K) i) else 0 in
    let law sign := Vector (rows K) (fun i => part sign i / sum (rows K) (part sign)) in
    let difference := vector_subtract (law 1) (law (-1)) in
    is_law (law 1) /\ is_law (law (-1)) /\ 0 < norm1 difference
    /\ norm1 (row_times difference K) <= gamma * norm1 difference.

  Definition shows_gamma (gamma : R) (solved : list (list I * ((Z -> R) * (Z -> R)))) : Prop :=
    gamma <= 1 /\ every solved (fun own => separates gamma (fst own) (fst (snd own)))
    /\ (gamma = 1 \/ some solved (fun own => attains gamma (fst own) (snd (snd own)))).

  Lemma shown_gamma gamma solve :
    shows_gamma gamma (map (fun own => (own, solve own)) (subsets (rows K))) -> observability K = gamma.
  Proof.
    intros (Hone & Hlow & Hhigh). unfold observability. set (P := fun g : R => _).
    assert (Hgamma : P gamma).
    { split; [easy |]. intros p q. apply separated. intros own Hown. exists (fst (solve own)).
      apply (Hlow (own, solve own)). now apply (in_map (fun own => (own, solve own))). }
    assert (Hmost : forall g, P g -> g <= gamma).
    { intros g [Hg Hapart]. destruct Hhigh as [-> | (own & _ & Hp & Hq & Hdiffer & Hnear)]; [easy |].
      apply (Rmult_le_reg_r _ _ _ Hdiffer). exact (Rle_trans _ _ _ (Hapart _ _ Hp Hq) Hnear). }
    apply Rle_antisym; [apply supremum_le; eauto | now apply (le_supremum _ gamma)].
  Qed.
End Kernel.

Lemma observability_equation I J : @observability I J = fun K =>
  let solved := map (fun own => (own, separation K own)) (subsets (rows K)) in
  let gamma := minimum solved (fun own => fst (snd own) 0%Z) in
  If shows_gamma K gamma solved then gamma else left_open (observability K).
Proof.
  extensionality K. cbv zeta. set (gamma := minimum _ _). set (solved := map _ _).
  destruct (classic (shows_gamma K gamma solved)) as [H |]; [rewrite If_true by easy | now rewrite If_false].
  exact (shown_gamma K gamma _ H).
Qed.
