(** Paths of states, written as the digits of a number, and their chances. *)

From Pomcheck Require Export Statements Pasts Digits.

Lemma product_between_ext a b f g : (forall j, (a <= j <= b)%Z -> f j = g j) ->
  product (between a b) f = product (between a b) g.
Proof.
  intros H. assert (E : forall j, In j (between a b) -> f j = g j) by now intros j Hj%in_between; auto. clear H.
  unfold product. induction (between a b) as [| j rest IH]; cbn; [easy |]. rewrite E, IH; auto with datatypes.
Qed.

Lemma product_last a b f : (a <= b)%Z -> product (between a b) f = product (between a (b - 1)) f * f b.
Proof.
  intros H. rewrite (between_last a b H). unfold product. induction (between a (b - 1)) as [| j rest IH]; cbn; [lra |].
  rewrite IH. lra.
Qed.

Lemma along_first M i x o : along M i x (first_seen o) = emits M i 0 (state M x 1) o.
Proof.
  unfold along. change (between 1 (steps _ - 1)) with (@nil Z). change (between 1 (steps _)) with [1%Z].
  cbn [product fold_right]. now rewrite Z.add_simpl_r, !Rmult_1_r.
Qed.

Lemma along_extend M i x z a o : along M i x (extend z a o)
  = along M i x z * moves M (i + steps z - 1) a (state M x (steps z)) (state M x (steps z + 1))
    * emits M (i + steps z) 0 (state M x (steps z + 1)) o.
Proof.
  pose proof (steps_positive z). unfold along. cbn [steps].
  rewrite (product_last 1 (steps z + 1)) by lia.
  rewrite (product_last 1 (steps z + 1 - 1) (fun j => cell (transition _ _ _) _ _)) by lia.
  rewrite Z.add_assoc, !Z.add_simpl_r, action_at_last, observation_at_last by (cbn [steps]; lia).
  erewrite (product_between_ext 1 (steps z)) by (intros j Hj; rewrite observation_at_extend by lia; reflexivity).
  erewrite (product_between_ext 1 (steps z - 1)) by (intros j Hj; rewrite action_at_extend by lia; reflexivity).
  cbn [cell emission emission_after transition last_seen]. ring.
Qed.

Section Paths.
  Variable M : model.
  Hypothesis HM : is_general_pomdp M.

  Let Hstates : (1 <= states M)%Z := proj1 (pomdp_sizes M HM).

  Lemma paths_exist n : (0 <= n)%Z -> (0 < states M ^ n)%Z.
  Proof. apply Z.pow_pos_nonneg. lia. Qed.

  Lemma state_is_digit x j : (1 <= j)%Z -> state M x j = (x / states M ^ (j - 1) mod states M)%Z.
  Proof. intros Hj. unfold state. now rewrite power_of_whole, floor_quotient by (try apply paths_exist; lia). Qed.

  Lemma state_in_range x j : In (state M x j) (below (states M)).
  Proof. apply in_below, Z.mod_pos_bound. lia. Qed.

  Lemma earlier_state later n x j : (1 <= j <= n)%Z -> state M (later * states M ^ n + x) j = state M x j.
  Proof.
    intros Hj. pose proof (paths_exist (j - 1)). rewrite !state_is_digit by lia.
    replace n with (n - j + 1 + (j - 1))%Z by ring.
    rewrite !Z.pow_add_r, Z.pow_1_r, !Z.mul_assoc, Z.div_add_l, Z.add_comm, Z.mod_add; lia.
  Qed.

  Lemma next_state t n x : (0 <= n)%Z -> In t (below (states M)) -> In x (below (states M ^ n)) ->
    state M (t * states M ^ n + x) (n + 1) = t.
  Proof.
    intros Hn Ht%in_below Hx%in_below. rewrite state_is_digit, Z.add_simpl_r by lia.
    rewrite (proj1 (lowest_digit _ _ _ Hx)). now apply Z.mod_small.
  Qed.

  Lemma along_earlier i later x z : along M i (later * states M ^ steps z + x) z = along M i x z.
  Proof. unfold along. f_equal; apply product_between_ext; intros j Hj; now rewrite !earlier_state by lia. Qed.

  Hypothesis Hplain : is_plain M.

  (** To sum over the paths of states is to go forward through the window. *)
  Lemma sum_over_paths past z : fits M past -> fits M z -> (steps past + steps z - 1 <= horizon M)%Z -> forall g,
    sum (below (states M ^ steps z)) (fun x =>
      arrival M past (state M x 1) * along M (steps past) x z * g (state M x (steps z)))
    = sum (below (states M)) (fun s => forward M (with_test past z) s * g s).
  Proof.
    intros Hpast. pose proof (steps_positive past). induction z as [o | z IH a o]; cbn [steps fits]; intros Hz Hlast g.
    - rewrite Z.pow_1_r. apply sum_ext. intros s Hs.
      rewrite along_first, state_is_digit, Z.div_1_r, Z.mod_small, forward_arrival by ranges.
      rewrite (plain_emits M _ (last_taken _)); auto using fits_last_seen, fits_last_taken, fits_with_test.
      + now destruct past.
      + rewrite steps_with_test. cbn [steps]. lia.
    - destruct Hz as (Hz & Ha & Ho). pose proof (steps_positive z). pose proof (paths_exist (steps z)).
      rewrite Z.pow_add_r, Z.pow_1_r, Z.mul_comm, sum_by_digit, with_test_extend by lia. apply sum_ext. intros t Ht.
      cbn [forward steps]. rewrite steps_with_test, <- IH, Z.sub_add, <- !sum_times_r by (auto; lia).
      apply sum_ext. intros x Hx. rewrite along_extend, along_earlier, next_state, !earlier_state by (auto; lia).
      rewrite (plain_emits M _ a) by (auto; lia). ring.
  Qed.
End Paths.
