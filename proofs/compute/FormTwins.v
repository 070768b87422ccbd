(** The twins of functions of a policy, and of their maxima. *)

From Pomcheck Require Export Planning PolicyTwins.

#[export] Instance form_twin : Twin form := twin_by terms_of.

Lemma terms_of_refines : refines terms_of (fun f => f).
Proof. now intros f f' Hf. Qed.

(** The twin of each is that of its terms. *)
Ltac as_terms terms :=
  let Hterms := fresh in lazymatch goal with |- refines _ ?own => assert (Hterms : refines terms own) by derived end;
  repeat lazymatch goal with |- @refines (_ -> _) _ _ _ => intros ? ? ? end; now apply Hterms.

Definition constant_terms_twin := twin_of constant_terms.
Lemma constant_form_refines : refines constant_form constant_terms_twin. Proof. as_terms constant_terms. Qed.
Definition weight_terms_twin := twin_of weight_terms.
Lemma weight_form_refines : refines weight_form weight_terms_twin. Proof. as_terms weight_terms. Qed.
Definition chance_terms_twin := twin_of chance_terms.
Lemma chance_form_refines : refines chance_form chance_terms_twin. Proof. as_terms chance_terms. Qed.
Definition opposite_terms_twin := twin_of opposite_terms.
Lemma opposite_form_refines : refines opposite_form opposite_terms_twin. Proof. as_terms opposite_terms. Qed.
Definition times_terms_twin := twin_of product_terms.
Lemma times_form_refines : refines times_form times_terms_twin. Proof. as_terms product_terms. Qed.
Definition terms_if_twin := twin_of terms_if.
Lemma form_if_refines : refines form_if terms_if_twin. Proof. as_terms terms_if. Qed.
Definition plus_terms_twin := twin_of (@app (R * monomial)).
Lemma plus_form_refines : refines plus_form plus_terms_twin. Proof. as_terms (@app (R * monomial)). Qed.
Definition sum_terms_twin (I : Set) `{Twin I} := twin_of (@sum_terms I).
Lemma sum_form_refines (I : Set) `{Twin I} : refines (@sum_form I) (sum_terms_twin I).
Proof. as_terms (@sum_terms I). Qed.

(** * Maxima *)

Lemma form_maximum_equation : form_maximum = fun M f =>
  If is_linear_in_weights M (terms_of f) then best_of M (terms_of f) else left_open (form_maximum M f).
Proof.
  extensionality M. extensionality f.
  destruct (classic (is_linear_in_weights M (terms_of f))) as [Hf |]; [rewrite If_true by easy | now rewrite If_false].
  destruct (best_of_attained M _ Hf) as (best & Hbest & E).
  apply maximum_if_attained; [intros pi Hpi | exists best]; rewrite form_is_polynomial; [now apply le_best_of |].
  split; [easy | lra].
Qed.

Lemma form_size_equation : form_size = fun M f =>
  let '(p, q) := (terms_of f, opposite_terms (terms_of f)) in
  If is_linear_in_weights M p /\ is_linear_in_weights M q then Rmax (best_of M p) (best_of M q)
    else left_open (form_size M f).
Proof.
  extensionality M. extensionality f. set (p := terms_of f). set (q := opposite_terms p).
  destruct (classic (is_linear_in_weights M p /\ is_linear_in_weights M q)) as [[Hp Hq] |];
    [rewrite If_true by easy | now rewrite If_false].
  assert (Habs : forall pi, Rabs (at_policy f pi) = Rmax (polynomial_at pi p) (polynomial_at pi q)).
  { intros. unfold q, p. rewrite opposite_terms_at, form_is_polynomial. unfold Rabs, Rmax.
    destruct Rcase_abs, Rle_dec; lra. }
  apply maximum_if_attained.
  - intros pi Hpi. rewrite Habs. apply Rmax_lub; apply Rmax_Rle; [left | right]; now apply le_best_of.
  - apply Rmax_case;
    [destruct (best_of_attained M p Hp) as (pi & Hpi & <-) | destruct (best_of_attained M q Hq) as (pi & Hpi & <-)];
      exists pi; rewrite Habs; auto using Rmax_l, Rmax_r.
Qed.

Definition form_maximum_derived := derivation_of form_maximum.
