(** The factors ω and ψ of the transitions of a step, which come from a barycentric spanner. *)

From Pomcheck Require Export Statements Forms Restart.
From Pomcheck Require Import Digits Sums.
Import MatrixNotations.

(** The mean of ψ under the law [b tau] of the state. *)
Definition feature spanner (P : model) (b : history -> vector Z) (tau : history) (a : Z) : vector Z :=
  row_times (b tau) (psi spanner P (steps tau) a).

Lemma rank_at_nonneg spanner P h : 0 <= IZR (rank_at spanner P h).
Proof. apply IZR_le. unfold rank_at, height, vector_length, count_of. case_If; lia. Qed.

Lemma rank_at_le_largest spanner P h : (1 <= horizon P)%Z -> (h < horizon P)%Z ->
  IZR (rank_at spanner P h) <= largest_rank spanner P.
Proof.
  intros HH Hh. replace (rank_at spanner P h) with (rank_at spanner P (Z.max 0 h)).
  - apply (le_maximum _ (fun h => IZR (rank_at spanner P h))). ranges.
  - destruct (Z.max_spec 0 h) as [[_ ->] | [Hle ->]]; [reflexivity |]. unfold rank_at. now rewrite !If_true by lia.
Qed.

Section Factors.
  Variables (spanner : matrix Z Z -> matrix Z Z) (P : model) (h : Z).
  Hypotheses (Hspanner : is_spanner_rule spanner) (HP : is_general_pomdp P) (Hh : (1 <= h < horizon P)%Z).

  Notation T := (transition_rows P h).
  Notation w := (omega spanner P h).

  Lemma transition_rows_is_kernel : has_laws_as_rows T.
  Proof.
    intros i Hi%in_below. pose proof (pomdp_sizes P HP). unfold row. cbn [columns cell transition_rows].
    rewrite floor_quotient by lia. apply (transition_is_kernel P HP h (i / states P) Hh).
    - split; [apply Z.div_pos | apply Z.div_lt_upper_bound]; lia.
    - apply in_below, Z.mod_pos_bound. lia.
  Qed.

  Lemma transition_among_rows a s : is_action P a -> In s (below (states P)) ->
    exists i, In i (rows T) /\ cell T i = moves P h a s.
  Proof.
    intros [Ha Ha'] Hs%in_below. exists (a * states P + s)%Z. split; [apply in_below; nia |].
    cbn [cell transition_rows]. rewrite floor_quotient by lia. now destruct (lowest_digit a _ s Hs) as [-> ->].
  Qed.

  Lemma transition_rows_nonzero : is_nonzero T.
  Proof.
    intros Hzero. pose proof (pomdp_sizes P HP). assert (H0 : In 0%Z (rows T)) by (apply in_below; nia).
    destruct (law_has_an_outcome _ (transition_rows_is_kernel 0%Z H0)) as (t & Ht & Hpositive).
    specialize (Hzero 0%Z H0 t Ht). cbn [entry row] in Hpositive. lra.
  Qed.

  Lemma omega_is_spanner : is_spanner T w.
  Proof. apply Hspanner; [apply below_distinct | apply below_distinct | exact transition_rows_nonzero]. Qed.

  Lemma rank_at_is_rank : rank_at spanner P h = rank T.
  Proof.
    unfold rank_at, height, vector_length. rewrite If_false by lia. cbn [indices].
    rewrite (proj1 omega_is_spanner). apply count_below, rank_nonneg.
  Qed.

  Lemma omega_rows : rows w = below (rank_at spanner P h).
  Proof. rewrite rank_at_is_rank. apply omega_is_spanner. Qed.

  Lemma omega_columns : columns w = below (states P).
  Proof. apply omega_is_spanner. Qed.

  Lemma omega_is_kernel : has_laws_as_rows w.
  Proof.
    intros k Hk. destruct omega_is_spanner as (_ & Hcolumns & Hrows & _). destruct (Hrows k Hk) as (i & Hi & E).
    apply (law_ext (row T i)); [easy | | now apply transition_rows_is_kernel].
    intros t Ht. symmetry. apply E. cbn [indices row]. now rewrite Hcolumns.
  Qed.

  Lemma omega_spans : spans_rows w T.
  Proof.
    intros i Hi. destruct omega_is_spanner as (_ & Hcolumns & _ & Hspan). destruct (Hspan i Hi) as (c & _ & E).
    exists c. rewrite Hcolumns. exact E.
  Qed.

  Lemma psi_times_omega a : is_action P a -> psi spanner P h a ** w === transition P h a.
  Proof.
    intros Ha. apply pinv_on_rows; [now rewrite omega_columns |]. intros s Hs. cbn [cell transition].
    destruct (transition_among_rows a s Ha Hs) as (i & Hi & <-). now apply omega_spans.
  Qed.

  (** A feature times ω is the law of the next state. *)
  Lemma feature_times_omega x a : is_action P a ->
    same_vector (row_times (row_times x (psi spanner P h a)) w) (row_times x (transition P h a)).
  Proof. intros Ha. rewrite row_times_assoc by reflexivity. now rewrite (psi_times_omega a Ha). Qed.

  Lemma feature_is_linear x a (G : Z -> R) : is_action P a ->
    dot (below (rank_at spanner P h)) (entry (row_times x (psi spanner P h a))) (fun i => expectation (row w i) G)
    = expectation (row_times x (transition P h a)) G.
  Proof.
    intros Ha. destruct (feature_times_omega x a Ha) as [Hindices E]. rewrite <- omega_rows.
    etransitivity; [symmetry; now apply (expectation_row_times (row_times x (psi spanner P h a)) w) |].
    unfold expectation. rewrite <- Hindices. apply sum_ext. intros t Ht. now rewrite (E t Ht).
  Qed.

  (** The normalisation W ≤ d. *)
  Lemma omega_is_bounded (G : Z -> R) b : (forall s, In s (below (states P)) -> - b <= G s <= b) ->
    let y i := expectation (row w i) G in dot (below (rank_at spanner P h)) y y <= b ^ 2 * IZR (rank_at spanner P h).
  Proof.
    intros HG y. rewrite Rmult_comm, <- sum_below_constant by apply le_IZR, rank_at_nonneg. apply sum_le.
    rewrite <- omega_rows. rewrite <- omega_columns in HG. intros i Hi%omega_is_kernel.
    assert (- b <= y i <= b); [| nra].
    split; [apply expectation_at_least | apply expectation_at_most]; try exact Hi; intros s Hs _; apply (HG s Hs).
  Qed.
End Factors.
