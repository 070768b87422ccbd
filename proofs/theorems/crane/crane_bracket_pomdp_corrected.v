(** CRANE, Appendix G.2, repaired: POMDPs whose tables share a centre fit in one bracket. *)

From Pomcheck Require Import Statements NearTables Futures Sums.

(** The policy that takes the actions of [tau], whatever it sees. *)
Definition replaying (M : model) (tau : history) : policy :=
  Policy (actions M) (horizon M) (fun rho a => If a = action_at tau (steps rho) then 1 else 0).

Lemma replaying_is_policy M tau : is_general_pomdp M -> fits M tau -> is_policy M (replaying M tau).
Proof.
  intros HM Hfits. split; [easy |]. intros rho. split; [intros a _; cbn; case_If; lra |].
  unfold total. cbn -[sum below].
  rewrite (sum_single _ _ (action_at tau (steps rho))); [now apply If_true | apply below_distinct | |].
  - now apply in_actions, fits_last_taken, fits_prefix.
  - intros a _. apply If_false.
Qed.

Lemma replaying_weight M tau : weight (replaying M tau) tau = 1.
Proof.
  induction tau as [o | tau IH a o]; [easy |]. cbn [weight]. rewrite (weight_ext _ (replaying M tau)), IH.
  - cbn [replaying chance_to_take]. rewrite action_at_last, If_true by easy. ring.
  - intros rho c Hless. cbn [replaying chance_to_take]. now rewrite action_at_extend.
Qed.

Lemma likelihood_gap_le_distance M N tau : is_general_pomdp M -> In tau (histories M (horizon M)) ->
  likelihood_gap M N tau <= distance M N.
Proof.
  intros HM Htau. assert (HH : (1 <= horizon M)%Z) by apply HM.
  assert (Hpi : is_policy M (replaying M tau)) by now apply replaying_is_policy, (in_histories M _ tau HH).
  eapply Rle_trans; [| apply le_policy_maximum, Hpi; now apply weighted_sum_is_bounded].
  eapply Rle_trans; [| apply term_le_sum, Htau]; cbv beta.
  - rewrite replaying_weight, Rmult_1_l. apply Rle_refl.
  - intros rho [Hfits _]%in_histories; [| easy]. apply Rmult_le_pos; [now apply (weight_nonneg M) | apply Rabs_pos].
Qed.

Lemma total_weight M pi : (1 <= observations M)%Z -> is_policy M pi -> forall h, (1 <= h)%Z ->
  sum (histories M h) (weight pi) = powerRZ (IZR (observations M)) h.
Proof.
  intros HO Hpi. refine (induction_up _ 1 _ _).
  - rewrite sum_histories_first. cbn [weight]. rewrite sum_below_constant by lia. reflexivity.
  - intros h Hh IH. rewrite sum_histories_next, powerRZ_add, <- IH, <- sum_times_r by (try apply not_0_IZR; lia).
    apply sum_ext. intros tau _. cbn [weight]. erewrite sum_ext by (intros; apply sum_below_constant; lia).
    rewrite !sum_times_l, (sum_chances_to_take M) by easy. simpl. ring.
Qed.

Section Class.
  Variables (M : model) (n : Z) (F : Z -> model).
  Hypothesis Hmembers : forall i, In i (below (n + 1)) ->
    is_general_pomdp (member M n F i) /\ states (member M n F i) = states M /\ have_one_interface M (member M n F i).
  Let gap := IZR (horizon M) * (IZR (states M) + IZR (observations M)) * (2 * radius M n F).

  Lemma radius_nonneg : 0 <= radius M n F.
  Proof. apply Rmult_le_pos; [| lra]. apply maximum_nonneg. intros [i j] _. apply entry_distance_nonneg. Qed.

  (** Lemma 10, repaired, bounds the difference between two members on each episode. *)
  Lemma members_differ i j tau : (0 <= j < i)%Z -> (i <= n)%Z -> In tau (histories M (horizon M)) ->
    likelihood_gap (member M n F i) (member M n F j) tau <= gap.
  Proof.
    intros Hj Hi Htau. destruct (Hmembers i ltac:(ranges)) as (Hfirst & ES & EA & EO & EH & Esilent).
    destruct (Hmembers j ltac:(ranges)) as (Hsecond & ES' & EA' & EO' & EH' & Esilent').
    eapply Rle_trans; [apply likelihood_gap_le_distance; [easy | now rewrite <- EH, <- (same_histories M)] |].
    eapply Rle_trans; [apply distance_le_entry_distance; auto; [apply Hsecond | | repeat split]; congruence |].
    unfold gap. rewrite EH, EO, <- ES. apply Rmult_le_compat_l.
    - pose proof (pomdp_sizes _ Hfirst). rewrite <- plus_IZR, <- mult_IZR. apply IZR_le. nia.
    - unfold radius. field_simplify. eapply Rle_trans; [| apply (le_maximum _ _ (i, j)), in_pairs; ranges].
      apply Rle_refl.
  Qed.

  Lemma span_le_gap tau : (0 <= n)%Z -> 0 <= gap -> In tau (histories M (horizon M)) ->
    span (Vector (below (n + 1)) (fun i => likelihood (member M n F i) tau)) <= gap.
  Proof.
    intros Hn Hgap Htau. assert (Hsome : is_inhabited (below (n + 1))) by (apply (inhabited_by _ 0%Z); ranges).
    unfold span, largest, smallest. cbn [indices entry]. set (f i := likelihood (member M n F i) tau).
    destruct (maximum_attained _ f Hsome) as (i & Hi & ->), (minimum_attained _ f Hsome) as (j & Hj & ->).
    destruct (Z.lt_total i j) as [Hless | [-> | Hless]]; [| lra |]; (eapply Rle_trans; [apply Rle_abs |]).
    - rewrite Rabs_minus_sym. apply members_differ; [ranges | ranges | easy].
    - apply members_differ; [ranges | ranges | easy].
  Qed.
End Class.

Theorem crane_bracket_pomdp_corrected_proved : crane_bracket_pomdp_corrected_statement.
Proof.
  intros M n F (HM & Hn & HF & _) _. pose proof (pomdp_sizes M HM) as Hsizes.
  set (gap := IZR (horizon M) * (IZR (states M) + IZR (observations M)) * (2 * radius M n F)).
  assert (Hgap : 0 <= gap).
  { apply Rmult_le_pos; [rewrite <- plus_IZR, <- mult_IZR; apply IZR_le; nia | pose proof (radius_nonneg M n F); lra]. }
  assert (Hpower : 0 < powerRZ (IZR (observations M)) (horizon M)) by (apply powerRZ_lt, IZR_lt; lia).
  apply policy_maximum_le; [lia |]. intros pi Hpi.
  apply Rle_trans with (sum (histories M (horizon M)) (fun tau => weight pi tau * gap)).
  - apply sum_le. intros tau Htau. apply Rmult_le_compat_l.
    + apply (weight_nonneg M pi Hpi), (in_histories M (horizon M)); [lia | easy].
    + apply span_le_gap; try easy; [| lia]. intros i Hi. unfold member. case_If; [easy |].
      destruct (HF i ltac:(ranges)) as (Hpomdp & Hstates & (Hinterface & _) & _). easy.
  - rewrite sum_times_r, total_weight by easy.
    apply Rle_trans with (2 * (powerRZ (IZR (observations M)) (horizon M) * gap)).
    + nra.
    + right. unfold gap. cbv delta [epsilon] beta. ring.
Qed.
