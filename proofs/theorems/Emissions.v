(** The emission kernels and the futures of the standard library. *)

From Pomcheck Require Export Bayes Unfolding Futures.
Import MatrixNotations.

Lemma onward_unfold M h u : onward M h u = onward_step M (recursive (onward_step M)) (h, u).
Proof.
  apply (recursive_unfold _ (fun _ => True) (fun x => steps (snd x))); [| easy]. intros [k tau] f g _ H.
  unfold onward_step.
  case_If; [easy |]. pose proof (steps_positive tau). rewrite H; [easy | easy |]. cbn [snd]. rewrite steps_suffix; lia.
Qed.

Lemma onward_entry M h u s : entry (onward M h u) s = onward_chance M h u s.
Proof.
  remember (steps u) as n eqn:E. assert (Hn : (1 <= n)%Z) by (subst; apply steps_positive). revert n Hn h u s E.
  refine (induction_up _ 1 _ _); [intros h u s E | intros n Hn IH h u s E]; rewrite onward_unfold; unfold onward_step.
  - rewrite If_true by easy. destruct u as [| u a o]; [easy |]. pose proof (steps_positive u). cbn [steps] in E. lia.
  - rewrite If_false, onward_chance_first by lia. apply sum_ext. intros t _.
    rewrite <- IH by (rewrite steps_suffix; lia).
    reflexivity.
Qed.

Section Pomdp.
  Variable M : model.
  Hypothesis HM : is_general_pomdp M.

  Lemma shown_ignores_the_action h : shown_exists M h -> ignores_the_action M h.
  Proof.
    intros [_ H]. destruct (Z.eq_dec h 1) as [-> | Hh]; [now destruct HM as (_ & _ & _ & ? & _) | apply H; tauto].
  Qed.

  Lemma future_entry h u s : fits M u -> In s (below (states M)) -> entry (future M h u) s = future_chance M h u s.
  Proof.
    intros Hu Hs. cbn [entry future hadamard column].
    now rewrite onward_entry, shown_cell by auto using fits_observation_at.
  Qed.

  Lemma emission_matrix_futures h m : (1 <= m)%Z ->
    emission_matrix M h m === transpose (future_chances M (histories M m) h).
  Proof.
    intros Hm. apply same_matrix_intro; [easy | easy |]. intros s u Hs Hu%in_histories; [| easy].
    now apply future_entry.
  Qed.
End Pomdp.
