(** Step 3 of Theorem 9: Y𝕆 is within 1/2 of I, so its inverse has a norm of at most 2. That of Y is at most 1. *)

From Pomcheck Require Import Determinant Statements NearIdentity.
Import MatrixNotations.

Lemma one_guess (range : list Z) (x : R) : NoDup range -> sum range (fun s => Rabs (IZR (indicator (IZR s = x)))) <= 1.
Proof.
  intros Hdistinct. unfold indicator. destruct (classic (exists s, In s range /\ IZR s = x)) as [(s & Hs & <-) | Hnone].
  - rewrite (sum_single _ _ s Hdistinct Hs); [rewrite If_true, Rabs_R1 by easy; lra |]. intros t _ Hne.
    rewrite If_false by now intros E%eq_IZR. apply Rabs_R0.
  - rewrite sum_zero; [lra |]. intros s Hs. rewrite If_false by eauto. apply Rabs_R0.
Qed.

Theorem multi_observation_left_inverse_proved : multi_observation_left_inverse_statement.
Proof.
  intros S N B Q eps (HS & _ & [[(_ & Hrows & _) _] _] & _ & _ & Hentries).
  unfold multi_observation_left_inverse_claims, G. set (Obs := Obs__multi_observation_left_inverse B Q eps) in *.
  set (K := Y B ** Obs) in *. assert (Krows : rows K = below S) by easy.
  assert (Kcolumns : columns K = below S) by easy.
  assert (Hdistinct : NoDup (rows K)) by (rewrite Krows; apply below_distinct).
  assert (Hnear : forall t, In t (rows K) ->
    sum (rows K) (fun s => Rabs (cell K s t - If s = t then 1 else 0)) <= 1 / 2).
  { rewrite Krows. intros t Ht. apply Rle_trans with (sum (below S) (fun _ => 1 / (2 * IZR S))).
    - apply sum_le. intros s Hs. apply (Hentries s Hs t Ht).
    - rewrite sum_below_constant by lia. apply IZR_le in HS. apply Req_le. field. lra. }
  assert (Hregular : inverse_exists K) by (apply (near_identity_regular K (1 / 2)); auto; lra).
  split; [| split]; intros _.
  - assert (E : K = square S (cell K)) by (unfold square; now rewrite <- Hrows). rewrite E in Hregular |- *.
    now apply det_regular.
  - rewrite <- matrix_times_assoc. change (identity S) with (unit_matrix (below S)). rewrite <- Kcolumns.
    apply (inverse_times K Hregular).
  - apply maximum_le_nonneg; [lra |]. intros w Hw.
    pose proof (near_identity_keeps_norm K (1 / 2) Hdistinct Hnear (fun s => cell (inverse K ** Y B) s w)) as H.
    assert (HY : K ** (inverse K ** Y B) === Y B).
    { rewrite matrix_times_assoc, (times_inverse K Hregular). now apply (unit_times (Y B)). }
    rewrite (sum_ext _ (fun s => Rabs (sum _ _)) (fun s => Rabs (cell (Y B) s w))) in H.
    + assert (sum (rows K) (fun s => Rabs (cell (Y B) s w)) <= 1) by now apply one_guess.
      change (sum (rows K) (fun s => Rabs (cell (inverse K ** Y B) s w)) <= 2). cbv beta in H. lra.
    + intros s Hs. f_equal. now apply (same_matrix_cell s w HY).
Qed.
