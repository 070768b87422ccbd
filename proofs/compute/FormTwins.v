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

Lemma refitted_id M pi : is_policy M pi -> refitted M pi = pi.
Proof. destruct pi. intros [[HA HH] _]. cbn in HA, HH. now subst. Qed.

Definition policy_maximum_of_form (M : model) (F : form) (otherwise : R) : R :=
  If is_linear_in_weights M (terms_of F) then best_of M (terms_of F) else otherwise.

Lemma policy_maximum_by_form M f F : (forall pi, f (refitted M pi) = at_policy F (refitted M pi)) ->
  policy_maximum M f = policy_maximum_of_form M F (policy_maximum M f).
Proof.
  intros Hagrees. unfold policy_maximum_of_form.
  destruct (classic (is_linear_in_weights M (terms_of F))) as [HF |]; [rewrite If_true by easy | now rewrite If_false].
  assert (Hf : every_policy M (fun pi => f pi = polynomial_at pi (terms_of F))).
  { intros pi Hpi. rewrite <- form_is_polynomial, <- (refitted_id M pi Hpi). apply Hagrees. }
  destruct (best_of_attained M _ HF) as (best & Hbest & E). apply maximum_if_attained.
  - intros pi Hpi. rewrite (Hf pi Hpi). now apply le_best_of.
  - exists best. rewrite (Hf best Hbest). split; [easy | lra].
Qed.

(** The same for the absolute value of a form. *)
Definition policy_maximum_of_size (M : model) (F : form) (otherwise : R) : R :=
  let '(p, q) := (terms_of F, opposite_terms (terms_of F)) in
  If is_linear_in_weights M p /\ is_linear_in_weights M q then Rmax (best_of M p) (best_of M q) else otherwise.

Lemma policy_maximum_by_size M f F : (forall pi, f (refitted M pi) = Rabs (at_policy F (refitted M pi))) ->
  policy_maximum M f = policy_maximum_of_size M F (policy_maximum M f).
Proof.
  intros Hagrees. unfold policy_maximum_of_size. set (p := terms_of F). set (q := opposite_terms p).
  destruct (classic (is_linear_in_weights M p /\ is_linear_in_weights M q)) as [[Hp Hq] |];
    [rewrite If_true by easy | now rewrite If_false].
  assert (Hf : every_policy M (fun pi => f pi = Rmax (polynomial_at pi p) (polynomial_at pi q))).
  { intros pi Hpi. specialize (Hagrees pi). rewrite (refitted_id M pi Hpi) in Hagrees. unfold q, p.
    rewrite Hagrees, opposite_terms_at, form_is_polynomial. unfold Rabs, Rmax. destruct Rcase_abs, Rle_dec; lra. }
  apply maximum_if_attained.
  - intros pi Hpi. rewrite (Hf pi Hpi). apply Rmax_lub; apply Rmax_Rle; [left | right]; now apply le_best_of.
  - apply Rmax_case;
      [destruct (best_of_attained M p Hp) as (pi & Hpi & <-) | destruct (best_of_attained M q Hq) as (pi & Hpi & <-)];
      exists pi; rewrite (Hf pi Hpi); auto using Rmax_l, Rmax_r.
Qed.

Definition policy_maximum_of_form_derived := derivation_of policy_maximum_of_form.
