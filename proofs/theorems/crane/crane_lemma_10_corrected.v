(** CRANE, Lemma 10, repaired: what a change of η in each entry of a POMDP's tables does to the law of an episode. *)

From Pomcheck Require Import Statements NearTables.

Theorem crane_lemma_10_corrected_proved : crane_lemma_10_corrected_statement.
Proof.
  intros M N c x (HM & (HN & Hstates & (Hinterface & _) & _) & _). pose proof (proj1 HN) as Htables. split; intros _.
  - apply distance_of_near_entries; [exact HM | .. | apply Rle_refl]; unfold N'; now case_If.
  - now apply distance_le_entry_distance.
Qed.
