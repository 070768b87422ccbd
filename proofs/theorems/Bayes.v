(** Bayes' rule and the next observation, as the standard library of lemmas defines them. *)

From Pomcheck Require Export Unfolding Policies Statements.

Lemma last_observation_seen tau : last_observation tau = last_seen tau.
Proof. apply observation_at_last. lia. Qed.

(** * The kernel that a step shows *)

Lemma shown_rows M h : rows (shown M h) = below (states M).
Proof. unfold shown. now case_If. Qed.

Lemma shown_columns M h : columns (shown M h) = below (observations M).
Proof. unfold shown. now case_If. Qed.

Lemma pomdp_has_states M : is_general_pomdp M -> has_states M.
Proof. unfold has_states. now intros [-> _]. Qed.

Lemma first_shown_by_silence M : is_general_pomdp M -> first_shown M = (if is_silent M then 2 else 1)%Z.
Proof.
  intros HM. pose proof (pomdp_sizes M HM). unfold first_shown, emission_after_exists, shows, is_step, is_action.
  cbn [rows columns emission_after]. destruct (is_silent M); [apply If_false; intuition discriminate | apply If_true].
  rewrite !in_below. repeat split; auto using pomdp_has_states; lia.
Qed.

Lemma shown_cell M h s o : is_general_pomdp M -> In s (below (states M)) -> is_observation M o ->
  cell (shown M h) s o = emits M h 0 s o.
Proof.
  intros HM Hs Ho. unfold shown. case_If as Hsilent; [| easy]. destruct Hsilent as [-> Hsilent].
  assert (Hcertain : emits M 1 0 s 0 = 1).
  { apply HM; [| exact Hs]. rewrite first_shown_by_silence in Hsilent by exact HM. now destruct (is_silent M). }
  cbn [cell]. unfold indicator. case_If as E; [now rewrite E |]. symmetry.
  pose proof (pomdp_sizes M HM). pose proof (sum_emits M HM 1 0 s ltac:(lia) (action_0 M HM) Hs) as Htotal.
  unfold below in Htotal. rewrite sum_first in Htotal by lia. unfold is_observation in Ho.
  apply (terms_vanish (between (0 + 1) (observations M - 1))); [| lra | ranges].
  intros z Hz. apply emits_nonneg; auto using action_0; [lia | red; ranges].
Qed.

Lemma predict_next_seen M tau a : is_general_pomdp M -> fits M tau -> (steps tau <= horizon M)%Z ->
  0 < likelihood M tau -> predict M tau a = next_seen M tau a.
Proof. intros. symmetry. apply next_seen_by_belief; auto with real. Qed.

(** * Bayes' rule *)

(** A law, or a part of one. Bayes' rule gives no more where the observation has no chance. *)
Definition is_sublaw (x : vector Z) : Prop := every (indices x) (fun i => 0 <= entry x i) /\ total x <= 1.

Lemma law_is_sublaw x : is_law x -> is_sublaw x.
Proof. intros [H E]. split; [exact H | lra]. Qed.

Lemma sublaw_times_kernel x (K : matrix Z Z) : is_sublaw x -> has_laws_as_rows K -> indices x = rows K ->
  is_sublaw (row_times x K).
Proof.
  intros [Hx Htotal] HK E. split; [| now rewrite total_row_times]. intros j Hj. apply sum_nonneg. intros i Hi.
  apply Rmult_le_pos; [apply Hx; now rewrite E | now apply kernel_nonneg].
Qed.

Lemma sublaws_within_2 x y : is_sublaw x -> is_sublaw y -> indices x = indices y -> norm1 (vector_subtract x y) <= 2.
Proof.
  assert (H : forall z, is_sublaw z -> norm1 z <= 1).
  { intros z [Hz Htotal]. eapply Rle_trans; [apply sum_le | exact Htotal].
    intros i Hi. right. now apply Rabs_pos_eq, Hz. }
  intros Hx%H Hy%H E%norm1_subtract. lra.
Qed.

Lemma normalize_entry x i : entry (normalize x) i = entry x i / total x.
Proof. cbn [normalize vector_scale entry]. lra. Qed.

Lemma normalize_is_law x : every (indices x) (fun i => 0 <= entry x i) -> total x <> 0 -> is_law (normalize x).
Proof.
  intros Hx Htotal. apply (law_ext (Vector (indices x) (fun i => entry x i / total x))); [easy | | ].
  - intros i _. now rewrite normalize_entry.
  - now apply normalised_is_law.
Qed.

Lemma normalize_is_sublaw x : every (indices x) (fun i => 0 <= entry x i) -> is_sublaw (normalize x).
Proof.
  intros Hx. destruct (Req_dec (total x) 0) as [E |]; [| now apply law_is_sublaw, normalize_is_law].
  assert (Hzero : forall i, In i (indices x) -> entry (normalize x) i = 0).
  { intros i Hi. rewrite normalize_entry, (terms_vanish _ _ Hx E i Hi). lra. }
  split; [intros i Hi; rewrite Hzero by exact Hi | unfold total; rewrite sum_zero by exact Hzero]; lra.
Qed.
