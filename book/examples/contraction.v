From Pomcheck Require Import Statements Laws.

Theorem contraction_proved : contraction_statement.
Proof.
  intros S O K p q (_ & _ & [(_ & Hrows & _) Hlaws] & [[_ Hp] _] & _) _.
  apply kernel_brings_closer; [exact Hlaws | congruence].
Qed.
