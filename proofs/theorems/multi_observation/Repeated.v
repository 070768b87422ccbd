(** The kernel that emits k independent observations. *)

From Pomcheck Require Export Statements Digits PseudoInverse.

Lemma product_ext {I} (range : list I) f g : (forall i, In i range -> f i = g i) -> product range f = product range g.
Proof. unfold product. induction range; intros H; cbn; [easy |]. rewrite H, IHrange; auto with datatypes. Qed.

Lemma repeated_digits K O k : (1 <= O)%Z -> columns K = below O -> (0 <= k)%Z ->
  repeated K k = Matrix (rows K) (below (O ^ k)) (fun s => chance_of_digits O (cell K s) k).
Proof.
  intros HO Hcolumns Hk. unfold repeated, width, vector_length. cbn [indices].
  rewrite Hcolumns, count_below, power_of_whole, floor_IZR by lia. f_equal. extensionality s. extensionality w.
  apply product_ext. intros i Hi%in_below.
  now rewrite power_of_whole, floor_quotient by (try apply Z.pow_pos_nonneg; lia).
Qed.
