(** CRANE, Appendix G.2, with constants: a POMDP that is rounded to a grid stays in the bracket of its centre. *)

From Pomcheck Require Import Statements NearTables ParameterVectors Sums.

Lemma midpoint_is_near x n : (1 <= n)%Z -> 0 <= x <= 1 -> Rabs (x - midpoint x n) <= / (2 * IZR n).
Proof.
  intros Hn%IZR_le Hx. unfold midpoint. set (k := Rmin _ _).
  assert (Hk : k <= x * IZR n <= k + 1).
  { pose proof (floor_spec (x * IZR n)). unfold k, Rmin. destruct Rle_dec; nra. }
  replace (x - _) with ((2 * (x * IZR n - k) - 1) * / (2 * IZR n)) by (field; lra).
  assert (0 < / (2 * IZR n)) by (apply Rinv_0_lt_compat; lra). apply Rabs_le. nra.
Qed.

Lemma rounded_is_near M n : is_general_pomdp M -> (1 <= n)%Z -> entry_distance M (rounded M n) <= / (2 * IZR n).
Proof.
  intros HM Hn. assert (Heta : 0 <= / (2 * IZR n)) by (apply IZR_le in Hn; left; apply Rinv_0_lt_compat; lra).
  pose (grid := Vector (indices (entries M)) (fun i => midpoint (entry (entries M) i) n)).
  assert (Hplace : forall (p : vector Z) i place, is_law p -> In i (indices p) -> table_entry M place = entry p i ->
    Rabs (entry p i - entry_for (table_places M) grid place (table_entry M place)) <= / (2 * IZR n)).
  { intros p i place Hp Hi E. unfold entry_for. case_If as Hlisted; [| now rewrite E, Rminus_diag_eq, Rabs_R0].
    cbn [grid entry]. unfold entries. rewrite (proj2 (listed_at_position _ _ _ Hlisted)), E.
    apply midpoint_is_near; auto using law_nonneg, law_le_1. }
  apply Rmax_lub; [| apply Rmax_lub].
  - apply maximum_le_nonneg; [easy |]. intros s Hs.
    apply (Hplace (initial M) s (In_initial s)); auto using initial_is_law.
  - apply maximum_le_nonneg; [easy |]. intros h Hh. apply maximum_le_nonneg; [easy |]. intros a Ha.
    apply maximum_le_nonneg; [easy |]. intros s Hs. apply maximum_le_nonneg; [easy |]. intros o Ho.
    apply (Hplace (row (emission_after M h a) s) o (In_emission h (listed_action M h a) s o)); [| easy |].
    + apply emission_after_is_kernel; [easy | ranges | now apply in_actions | easy].
    + unfold listed_action. case_If as Hignores; [symmetry; now apply (Hignores a) | easy].
  - apply maximum_le_nonneg; [easy |]. intros h Hh. apply maximum_le_nonneg; [easy |]. intros a Ha.
    apply maximum_le_nonneg; [easy |]. intros s Hs. apply maximum_le_nonneg; [easy |]. intros t Ht.
    apply (Hplace (row (transition M h a) s) t (In_transition h a s t)); [| easy ..].
    apply transition_is_kernel; [easy | ranges | now apply in_actions | easy].
Qed.

(** Small errors compound to at most twice their sum. *)
Lemma compounding x y h : 0 <= x -> 0 <= y -> (0 <= h)%Z -> IZR h * (x + y) <= 1 / 2 ->
  powerRZ ((1 + x) * (1 + y)) h - 1 <= 2 * (IZR h * (x + y)).
Proof.
  intros Hx Hy Hh Hsmall. set (g := (1 + x) * (1 + y)). assert (Hg : 0 < g) by (unfold g; nra).
  assert (Hbound : powerRZ g h * (1 - IZR h * (x + y)) <= 1).
  { clear Hsmall. revert h Hh. refine (induction_up _ 0 _ _); [cbn; lra |]. intros h Hh%IZR_le IH.
    rewrite powerRZ_add, plus_IZR, (powerRZ_1 _ : powerRZ _ 1 = _), Rmult_assoc by lra.
    eapply Rle_trans; [| exact IH]. apply Rmult_le_compat_l; [now apply powerRZ_le |].
    assert (Hz : 0 <= IZR h * (x + y)) by nra. assert (1 <= g) by (unfold g; nra).
    assert (g * (1 - (x + y)) <= 1); [| nra]. assert (0 <= x * y) by nra. unfold g. nra. }
  assert (0 <= IZR h * (x + y)) by (apply IZR_le in Hh; nra). set (z := IZR h * (x + y)) in *.
  apply Rmult_le_reg_r with (1 - z); nra.
Qed.

Theorem crane_bracket_tabular_explicit_proved : crane_bracket_tabular_explicit_statement.
Proof.
  intros M epsilon (HM & Hlow & Hhigh) _. pose proof (pomdp_sizes M HM) as (HS%IZR_le & _ & HO%IZR_le & HH).
  set (n := cells M epsilon). set (eta := / (2 * IZR n)). set (episodes := powerRZ (IZR (observations M)) (horizon M)).
  pose (size := IZR (horizon M) * (IZR (states M) + IZR (observations M))).
  assert (Hsize : 0 < size) by (apply IZR_le in HH; unfold size; nra).
  assert (Hepisodes : 1 <= episodes).
  { unfold episodes. rewrite <- (Z2Nat.id (horizon M)), <- pow_powerRZ by lia. now apply pow_R1_Rle. }
  assert (Hcells : 2 * size * episodes <= IZR n * epsilon).
  { replace (2 * size * episodes) with (2 * size * episodes / epsilon * epsilon) by (field; lra).
    apply Rmult_le_compat_r; [lra |]. unfold n, cells, ceil. fold episodes. rewrite opp_IZR.
    match goal with |- context [floor ?x] => pose proof (floor_spec x) end. unfold size. lra. }
  assert (Hn : 0 < IZR n) by nra. assert (Heta : 0 < eta) by (apply Rinv_0_lt_compat; lra).
  assert (Hsum : 2 * (size * eta) * (2 * episodes) <= epsilon).
  { apply Rmult_le_reg_l with (IZR n); [easy |]. eapply Rle_trans; [| exact Hcells]. right. unfold eta. field. lra. }
  eapply Rle_trans.
  { apply (distance_of_near_entries M (rounded M n) HM) with (eta := eta); try easy.
    apply rounded_is_near; [easy | apply lt_IZR in Hn; lia]. }
  assert (Hsmall : size * eta <= 1 / 2) by (assert (0 < size * eta) by nra; nra).
  eapply Rle_trans; [apply compounding; [nra | nra | lia | unfold size in Hsmall; lra] |].
  apply Rmult_le_reg_r with (2 * episodes); [lra |]. unfold Rdiv. rewrite (Rmult_assoc epsilon), Rinv_l by lra.
  unfold size in Hsum. lra.
Qed.
