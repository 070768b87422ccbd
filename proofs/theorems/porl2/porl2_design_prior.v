(** PORL², Appendix D.2: the prior that a design or a spanner gives covers every transition row. *)

From Pomcheck Require Import OptimalDesign Sums.

Theorem porl2_design_prior_proved : porl2_design_prior_statement.
Proof.
  intros spanner design M (Hspanner & Hdesign & HM). pose proof (pomdp_sizes M HM) as Hsizes.
  assert (Hrows : is_inhabited (below (actions M * states M))) by (apply (inhabited_by _ 0%Z), in_below; nia).
  split; intros next Hnext%in_between _ s Hs _; unfold prior__porl2_design_prior; set (h := (next - 1)%Z).
  all: assert (Hh : (1 <= h < horizon M)%Z) by lia; set (T := transition_rows M h).
  all: change (entry (largest_chance M h) s) with (maximum (rows T) (fun i => cell T i s)).
  - (** The largest entry m has m² ≤ ℓ E[T²] ≤ ℓ m E[T]. *)
    destruct (w_is_design spanner design M h Hspanner Hdesign HM Hh) as (Hindices & Hlaw & _).
    destruct (ell_range spanner design M h Hspanner Hdesign HM Hh) as [Hell _].
    set (weights := w spanner design M h) in *. change (indices weights = rows T) in Hindices.
    replace (entry (row_times weights T) s) with (expectation weights (fun i => cell T i s))
      by (unfold expectation; now rewrite Hindices).
    assert (Hentries : forall i, In i (indices weights) -> 0 <= cell T i s <= maximum (rows T) (fun i => cell T i s)).
    { rewrite Hindices. intros i Hi. split; [| now apply (le_maximum _ (fun i => cell T i s))].
      apply kernel_nonneg; auto. now apply transition_rows_is_kernel. }
    destruct (maximum_attained (rows T) (fun i => cell T i s) Hrows) as (i & Hi & E). rewrite E in *.
    pose proof (design_covers_entries spanner design M h Hspanner Hdesign HM Hh i s Hi Hs) as Hcovers.
    fold T weights in Hcovers. set (mean := expectation weights (fun t => cell T t s)).
    assert (Hmean : 0 <= mean) by (apply expectation_at_least; [exact Hlaw | intros t Ht _; now apply Hentries]).
    assert (Hsquare : expectation weights (fun t => cell T t s ^ 2) <= cell T i s * mean).
    { unfold mean. rewrite <- expectation_times_l. apply expectation_le; [exact Hlaw |]. intros t Ht%Hentries _. nra. }
    pose proof (Rmult_le_compat_l _ _ _ Hell Hsquare). pose proof (Rmult_le_pos _ _ Hell Hmean). nra.
  - (** Each row is a combination of the spanner's rows, with coefficients of at most 1. *)
    apply maximum_le; [exact Hrows |]. intros i Hi.
    destruct (omega_is_spanner spanner M h Hspanner HM Hh) as (_ & Hcolumns & _ & Hspan).
    destruct (Hspan i Hi) as (c & Hc & E). eapply Rle_trans; [right; apply (E s Hs) |].
    cbn [entry spanner_mean row_times uniform]. rewrite <- sum_times_l. apply sum_le. intros k Hk. specialize (Hc k Hk).
    assert (0 <= cell (omega spanner M h) k s).
    { apply kernel_nonneg; [now apply omega_is_kernel | exact Hk | now rewrite Hcolumns]. }
    rewrite omega_rows in Hk by assumption. assert (0 < IZR (rank_at spanner M h)) by (apply IZR_lt; ranges).
    apply Rle_trans with (cell (omega spanner M h) k s); [nra | right; field; lra].
Qed.
