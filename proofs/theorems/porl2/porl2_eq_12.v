(** Equation 12. The chances that μ gives the actions of a window are quotients, whose product telescopes. *)

From Pomcheck Require Import Bayes Paths Sums.

Local Notation mu := mu__porl2_eq_12.

Lemma conditional_share (weights : vector Z) a : every (indices weights) (fun c => 0 <= entry weights c) ->
  In a (indices weights) -> total weights * entry (conditional__porl2_eq_12 weights) a = entry weights a.
Proof.
  intros Hnonneg Ha. unfold conditional__porl2_eq_12. case_If as E; [| rewrite normalize_entry; now field].
  rewrite E, (terms_vanish _ _ Hnonneg E a Ha). lra.
Qed.

Lemma conditional_scale c (weights : vector Z) a : c <> 0 ->
  entry (conditional__porl2_eq_12 (vector_scale c weights)) a = entry (conditional__porl2_eq_12 weights) a.
Proof.
  intros Hc. assert (E : total (vector_scale c weights) = c * total weights) by apply sum_times_l.
  unfold conditional__porl2_eq_12. destruct (Req_dec (total weights) 0) as [Hzero | Hnonzero].
  - now rewrite !If_true by (rewrite ?E, Hzero; lra).
  - rewrite !If_false, !normalize_entry, E by (rewrite ?E; auto with real). cbn [entry vector_scale]. now field.
Qed.

Lemma weight_after_zero pi tau c z : weight_with pi tau c = 0 -> weight pi (join tau c z) = 0.
Proof. intros E. induction z as [| z IH]; cbn [join weight]; [exact E | rewrite IH; lra]. Qed.

Section MomentMatching.
  Variables (M : model) (pi : policy) (i : Z).
  Hypotheses (HM : is_general_pomdp M) (Hplain : is_plain M) (Hpi : is_policy M pi) (Hi : (1 <= i <= horizon M)%Z).

  Let HO : (1 <= observations M)%Z.
  Proof. apply HM. Qed.

  Let before_window past : In past (pasts M (i - 1)) -> fits M past /\ steps past = i.
  Proof. intros H%past_fits; [intuition |]; lia. Qed.

  (** The chance of the state [s] at step [i], times the weight that π then gives the actions of [z]. *)
  Let reaching (z : history) (s : Z) : R :=
    sum (pasts M (i - 1)) (fun past => weight pi (with_test past z) * arrival M past s).

  Lemma reaching_nonneg z s : fits M z -> In s (below (states M)) -> 0 <= reaching z s.
  Proof.
    intros Hz Hs. apply sum_nonneg. intros past [Hpast Hsteps]%before_window.
    apply Rmult_le_pos; [now apply (weight_nonneg M), fits_with_test |].
    destruct past as [o | tau c o]; [now apply (initial_is_law M HM) |]. cbn [fits steps] in *.
    pose proof (steps_positive tau). apply sum_nonneg. intros t Ht.
    apply Rmult_le_pos; [apply forward_nonneg | apply moves_nonneg]; tauto || lia.
  Qed.

  Lemma sum_reaching z o s : sum (below (actions M)) (fun a => reaching (extend z a o) s) = reaching z s.
  Proof.
    unfold reaching. rewrite sum_swap. apply sum_ext. intros past _. rewrite sum_times_r. f_equal.
    rewrite <- (Rmult_1_r (weight _ _)), <- (sum_chances_to_take M pi Hpi (with_test past z)), <- sum_times_l.
    apply sum_ext. intros a _. now rewrite with_test_extend.
  Qed.

  Lemma entering_is_reaching z a o s : entry (entering M pi i z a) s = reaching (extend z a o) s.
  Proof.
    unfold entering, reaching. case_If as Hfirst; [now rewrite Hfirst, sum_pasts_first |].
    rewrite sum_pasts by (auto; lia). apply sum_ext. intros tau [Hfits Hsteps]%in_histories; [| lia].
    cbn [entry mean_of_vectors]. unfold expectation. rewrite (act_indices M pi Hpi), <- sum_times_l. apply sum_ext.
    intros c _. cbn [entry row_times rows transition arrival with_test join weight]. rewrite <- !sum_times_l.
    apply sum_ext. intros t Ht. rewrite (forward_belief M HM tau t), Hsteps by (auto; lia).
    cbn [entry cell run act vector_scale transition]. pose proof (weight_after_zero pi tau c z) as Hzero.
    unfold chance, weight_with in *. destruct (Req_dec (weight pi tau * chance_to_take pi tau c) 0) as [E | E].
    - rewrite (Hzero E). lra.
    - field. apply Rmult_neq_0_reg in E. tauto.
  Qed.

  Lemma state_law_is_reaching o s : In s (below (states M)) ->
    entry (state_law M pi i) s = reaching (first_seen o) s.
  Proof.
    intros Hs. cbn [entry state_law occupancy mean_of_vectors]. unfold expectation. cbn [indices entry run].
    rewrite <- (Z.sub_add 1 i), sum_seeing by (auto; lia). apply sum_ext. intros past [Hpast Hsteps]%before_window.
    rewrite <- (Rmult_1_r (_ * arrival M past s)), <- (sum_emits M HM i (last_taken past) s), <- sum_times_l
      by auto using fits_last_taken.
    apply sum_ext. intros seen Hseen%in_observations. unfold chance.
    transitivity (weight pi (seeing past seen) * forward M (seeing past seen) s).
    - rewrite forward_belief by (rewrite ?steps_seeing; auto using fits_seeing; lia). ring.
    - rewrite forward_arrival, <- Hsteps, Rmult_assoc. now destruct past.
  Qed.

  Lemma mu_is_a_quotient x z a o : fits M z -> is_action M a -> is_observation M o -> along M i x z <> 0 ->
    reaching z (state M x 1) * entry (mu M pi i x z) a = reaching (extend z a o) (state M x 1).
  Proof.
    intros Hz Ha Ho Halong. unfold mu, joint__porl2_eq_12. rewrite conditional_scale by exact Halong.
    rewrite <- (sum_reaching z o), <- entering_is_reaching.
    rewrite <- (sum_ext _ _ _ (fun c _ => entering_is_reaching z c o _)).
    apply (conditional_share (Vector (below (actions M)) (fun c => entry (entering M pi i z c) (state M x 1))));
      [| now apply in_actions].
    intros c Hc%in_actions. cbn [entry]. rewrite (entering_is_reaching z c o).
    apply reaching_nonneg; [easy | now apply state_in_range].
  Qed.

  (** μ reads only the states that have been passed. *)
  Lemma mu_on_a_shorter_path x z :
    mu__porl2_eq_12_2 M pi i (modulo (IZR x) (powerRZ (IZR (states M)) (steps z))) z = mu M pi i x z.
  Proof.
    pose proof (steps_positive z). pose proof (paths_exist M HM (steps z)).
    rewrite power_of_whole, modulo_of_wholes by lia. change (mu__porl2_eq_12_2 M pi i (IZR ?y)) with (mu M pi i y).
    rewrite (Z.div_mod x (states M ^ steps z)) at 2 by lia. unfold mu, joint__porl2_eq_12.
    now rewrite Z.mul_comm, along_earlier, earlier_state by (auto; lia).
  Qed.

  Lemma mu_telescopes x z : fits M z -> along M i x z <> 0 ->
    entry (state_law M pi i) (state M x 1) * product (between 1 (steps z - 1)) (fun j =>
      entry (mu__porl2_eq_12_2 M pi i (modulo (IZR x) (powerRZ (IZR (states M)) j)) (prefix z j)) (action_at z j))
    = reaching z (state M x 1).
  Proof.
    induction z as [o | z IH a o]; intros Hz Halong.
    { rewrite between_empty, (state_law_is_reaching o) by (now apply state_in_range || (cbn; lia)). apply Rmult_1_r. }
    destruct Hz as (Hz & Ha & Ho). pose proof (steps_positive z).
    assert (Hbefore : along M i x z <> 0) by (intros E; rewrite along_extend, E in Halong; lra).
    rewrite <- mu_is_a_quotient, <- IH by assumption. cbn [steps].
    rewrite Z.add_simpl_r, product_last, prefix_extend, prefix_whole, action_at_last, mu_on_a_shorter_path by lia.
    rewrite Rmult_assoc. do 2 f_equal. apply product_between_ext. intros j Hj.
    now rewrite prefix_extend, action_at_extend by lia.
  Qed.

  Lemma moments_match z a : fits M z -> (i + steps z - 1 <= horizon M)%Z -> is_action M a ->
    d_mu M (steps z) pi i z a = d_pi M pi i z a.
  Proof.
    intros Hz Hlast Ha. pose proof (steps_positive z).
    transitivity (sum (below (states M ^ steps z)) (fun x => reaching (extend z a 0) (state M x 1) * along M i x z)).
    { unfold d_mu. rewrite power_of_whole, floor_IZR by lia. apply sum_ext. intros x _.
      case_If as Halong; [rewrite Halong; lra |].
      rewrite <- mu_is_a_quotient, <- mu_telescopes by (auto; red; lia). ring. }
    transitivity (sum (pasts M (i - 1)) (fun past =>
      likelihood M (with_test past z) * weight_with pi (with_test past z) a)).
    - unfold reaching. rewrite (sum_ext _ _ _ (fun x _ => eq_sym (sum_times_r _ (along M i x z) _))), sum_swap.
      apply sum_ext. intros past [Hpast Hsteps]%before_window.
      rewrite likelihood_forward, <- sum_times_r, <- sum_over_paths by (auto; lia). apply sum_ext. intros x _.
      rewrite with_test_extend, Hsteps. unfold weight_with. cbn [weight]. ring.
    - unfold d_pi. case_If as Hfirst; [now rewrite Hfirst, sum_pasts_first | now rewrite sum_pasts by (auto; lia)].
  Qed.
End MomentMatching.

Theorem porl2_eq_12_proved : porl2_eq_12_statement.
Proof.
  intros M L pi ([HM [Hplain _]] & HL%in_between & Hpi) i Hi%in_between _ z [Hz <-]%in_histories; [| lia].
  intros a Ha%in_actions _. apply moments_match; auto; lia.
Qed.
