(** The twins of models, and their recursions over a history as folds. *)

From Pomcheck Require Export ArrayTwins Translation.

(** * Histories *)

Definition history_fold {A} (first : Z -> A) (next : history -> A -> Z -> Z -> A) : history -> A :=
  fix fold tau := match tau with first_seen o => first o | extend before a o => next before (fold before) a o end.

Definition history_case {A} (tau : history) (first : Z -> A) (next : history -> Z -> Z -> A) : A :=
  match tau with first_seen o => first o | extend before a o => next before a o end.

Lemma history_fold_refines A `{Twin A} : refines (@history_fold A) (fun first next tau => when_known A tau
  (history_fold (fun o => first (Some o)) (fun before x a o => next (Some before) x (Some a) (Some o)))).
Proof. intros f f' Hf g g' Hg tau tau' Htau. known tau' Htau. induction tau; [now apply Hf | now apply Hg]. Qed.

Lemma history_case_refines A `{Twin A} : refines (@history_case A) (fun tau first next => when_known A tau (fun tau =>
  history_case tau (fun o => first (Some o)) (fun before a o => next (Some before) (Some a) (Some o)))).
Proof. intros tau tau' Htau f f' Hf g g' Hg. known tau' Htau. destruct tau; [now apply Hf | now apply Hg]. Qed.

Lemma as_history_fold {A} (f : history -> A) first next : (forall o, f (first_seen o) = first o) ->
  (forall before a o, f (extend before a o) = next before (f before) a o) -> f = history_fold first next.
Proof.
  intros Hfirst Hnext. extensionality tau. induction tau as [| before IH a o]; [apply Hfirst | now rewrite Hnext, IH].
Qed.

Lemma takes_actions_below_equation :
  takes_actions_below = fun n => history_fold (fun _ => True) (fun _ earlier a _ => earlier /\ (0 <= a < n)%Z).
Proof. extensionality n. now apply as_history_fold. Qed.

Lemma weight_equation :
  weight = fun pi => history_fold (fun _ => 1) (fun before earlier a _ => earlier * chance_to_take pi before a).
Proof. extensionality pi. now apply as_history_fold. Qed.

Lemma fits_equation : fits = fun M =>
  history_fold (is_observation M) (fun _ earlier a o => earlier /\ is_action M a /\ is_observation M o).
Proof. reflexivity. Qed.

(** A function with its values below [n] kept. *)
Definition kept_below (n : Z) (f : Z -> R) : Z -> R := entry (Vector (below n) f).

Lemma forward_equation : forward = fun M =>
  history_fold (fun o => kept_below (states M) (fun s => starts_in M s * emits M 1 0 s o))
    (fun before earlier a o => kept_below (states M) (fun s =>
       sum (below (states M)) (fun r => earlier r * moves M (steps before) a r s) * emits M (steps before + 1) a s o)).
Proof. extensionality M. now apply as_history_fold. Qed.

(** * Records *)

Definition source_parts (own : source) : Z * (history -> R) * (Z -> R) * (Z -> Z -> Z -> Z -> Z -> R) :=
  match own with
  | From_tables => (0%Z, fun _ => 0, fun _ => 0, fun _ _ _ _ _ => 0)
  | From_likelihood chances => (1%Z, chances, fun _ => 0, fun _ _ _ _ _ => 0)
  | From_operators chances first operators => (2%Z, chances, first, operators)
  end.

#[export] Instance source_twin : Twin source := twin_by source_parts.

Lemma source_parts_refines : refines source_parts (fun own => own).
Proof. now intros own own' Hown. Qed.

Lemma From_tables_refines :
  refines From_tables (Some 0%Z, fun _ => Anything, fun _ => Anything, fun _ _ _ _ _ => Anything).
Proof. now repeat split. Qed.

Lemma From_operators_refines : refines From_operators (fun own first operators => (Some 2%Z, own, first, operators)).
Proof. intros own own' Hown x x' Hx y y' Hy. now repeat split. Qed.

#[export, refine] Instance source_equality : Equality source := Build_Equality source _ (fun own other =>
  match fst (fst (fst own)), fst (fst (fst other)) with Some 0%Z, Some 0%Z => Some true | _, _ => None end) _.
Proof.
  intros own [[[[[] |] ?] ?] ?] [[[Hown _] _] _] other [[[[[] |] ?] ?] ?] [[[Hother _] _] _]; try exact I.
  destruct own, other; now cbn in *.
Defined.

Definition source_case {A} (own : source) (tables : unit -> A) by_likelihood by_operators : A :=
  match own with
  | From_tables => tables tt
  | From_likelihood p => by_likelihood p
  | From_operators p x y => by_operators p x y
  end.

Lemma source_case_equation A : @source_case A = fun own tables by_likelihood by_operators =>
  let '(kind, p, x, y) := source_parts own in
  if (kind =? 0)%Z then tables tt else if (kind =? 1)%Z then by_likelihood p else by_operators p x y.
Proof. extensionality own. now destruct own. Qed.

Definition choices_case {A} (own : choices) next : A := let (a, b, c, d, e, f) := own in next a b c d e f.
Definition model_case {A} (M : model) next : A :=
  let (a, b, c, d, e, f, g, h, i, j, k, l, m, n) := M in next a b c d e f g h i j k l m n.

#[export] Instance choices_twin : Twin choices :=
  twin_by (fun own => choices_case own (fun a b c d e f => (a, b, c, d, e, f))).
#[export] Instance model_twin : Twin model :=
  twin_by (fun M => model_case M (fun a b c d e f g h i j k l m n => (a, b, c, d, e, f, g, h, i, j, k, l, m, n))).

Lemma Choices_refines : refines Choices (fun a b c d e f => (a, b, c, d, e, f)).
Proof. do 18 intro. do 5 (split; [| assumption]). assumption. Qed.

Lemma Model_refines : refines Model (fun a b c d e f g h i j k l m n => (a, b, c, d, e, f, g, h, i, j, k, l, m, n)).
Proof. do 42 intro. do 13 (split; [| assumption]). assumption. Qed.

(** Passes the last part of a tuple as one more argument. *)
Definition with_last {A B C} (f : A -> B -> C) (x : A * B) : C := f (fst x) (snd x).

Lemma with_last_sound {A B C} `{Twin A, Twin B, Twin C} (f : A -> B -> C) f' :
  refines f f' -> refines (with_last f) (with_last f').
Proof. intros Hf x x' [Hfirst Hlast]. now apply Hf. Qed.

Definition of_five {A B C D E F} (f : A -> B -> C -> D -> E -> F) := with_last (with_last (with_last (with_last f))).

Lemma choices_case_refines A `{Twin A} : refines (@choices_case A) (fun own next => with_last (of_five next) own).
Proof. intros [] own' Hown next next' Hnext. do 5 apply with_last_sound in Hnext. exact (Hnext _ _ Hown). Qed.

Lemma model_case_refines A `{Twin A} :
  refines (@model_case A) (fun M next => with_last (of_five (of_five (of_five next))) M).
Proof. intros [] M' HM next next' Hnext. do 13 apply with_last_sound in Hnext. exact (Hnext _ _ HM). Qed.

(** Nearly every statement about a model has this hypothesis, so its twin is derived once and for all. *)
Definition is_general_pomdp_derived := derivation_of is_general_pomdp.

(** * The shortest window *)

Definition least_up_to (most : Z) (P : Z -> Prop) : Z :=
  first_with (between 1 most) (fun n => P n /\ every (between 1 (n - 1)) (fun m => ~ P m)) (fun n => n)
    (fun _ => left_open (least P)).

Lemma least_up_to_spec most (P : Z -> Prop) : (forall n, P n -> (1 <= n)%Z) -> least P = least_up_to most P.
Proof.
  intros Hlow. unfold least_up_to. apply first_with_spec; [| easy]. intros n _ [Hn Hfirst].
  destruct (least_spec P 1 n Hlow Hn) as [Hleast Hle]. specialize (Hle n Hn). specialize (Hlow _ Hleast).
  apply NNPP. intros Hne. apply (Hfirst (least P)); [apply in_between; lia | easy].
Qed.

Lemma decodable_length_equation : decodable_length = fun M => least_up_to (horizon M) (window_decodes M).
Proof. extensionality M. apply least_up_to_spec. now intros n []. Qed.

Lemma predictive_length_equation : predictive_length = fun M => least_up_to (horizon M) (window_predicts M).
Proof. extensionality M. apply least_up_to_spec. now intros n []. Qed.

(** * PSRs *)

Lemma action_sequences_at_equation : action_sequences_at = fun f h =>
  count_of (fold_right (fun own others => If In own others then others else own :: others) []
    (map actions_of (tests_of f h))).
Proof.
  extensionality f. extensionality h. unfold action_sequences_at. f_equal.
  induction (map actions_of (tests_of f h)) as [| own rest IH]; cbn; [easy |]. rewrite <- IH.
  destruct in_dec; [rewrite If_true | rewrite If_false]; now rewrite ?nodup_In.
Qed.

(** One pseudo-inverse serves all rows. *)
Lemma operator_equation : operator = fun f h o a =>
  let undo := pinv (joint_with_tests f h) in
  let with_tests := Matrix (below (test_count f (h + 1))) (pasts f (h - 1))
    (fun u past => likelihood f (with_test past (join (first_seen o) a (test f (h + 1) u)))) in
  Matrix (below (test_count f (h + 1))) (below (test_count f h)) (fun u v =>
    match source_of f with
    | From_operators _ _ given => given h o a u v
    | _ => sum (rows undo) (fun past => cell with_tests u past * cell undo past v)
    end).
Proof. reflexivity. Qed.

Lemma operator_product_equation : operator_product = fun f first operators =>
  history_fold (fun _ => first) (fun before earlier a _ => kept_below (test_count f (steps before + 1)) (fun u =>
    sum (below (test_count f (steps before))) (fun v =>
      operators (steps before) (last_seen before) a u v * earlier v))).
Proof. extensionality f. extensionality first. extensionality operators. now apply as_history_fold. Qed.

Lemma observation_weights_equation : observation_weights = fun f operators later =>
  repeatedly later (fun weights h o v => sum (below (test_count f (h + 1))) (fun u =>
    sum (below (observations f)) (fun next => weights (h + 1)%Z next u) * operators h o 0%Z u v))
    (fun _ => new_last_weights f).
Proof.
  extensionality f. extensionality operators. extensionality later.
  induction later as [| fewer IH]; [easy |]. cbn -[sum]. now rewrite IH.
Qed.

Definition table_place_case {A} (place : table_place) in_initial in_emission in_transition : A :=
  match place with
  | In_initial s => in_initial s
  | In_emission h a s o => in_emission h a s o
  | In_transition h a s t => in_transition h a s t
  end.

Definition parameter_place_case {A} (place : parameter_place) in_start in_operator : A :=
  match place with In_start u => in_start u | In_operator h o a u v => in_operator h o a u v end.

Lemma table_place_case_refines A `{Twin A} :
  refines (@table_place_case A) (fun place f g k => when_known A place (fun place =>
  table_place_case place (fun s => f (Some s)) (fun h a s o => g (Some h) (Some a) (Some s) (Some o))
    (fun h a s t => k (Some h) (Some a) (Some s) (Some t)))).
Proof.
  intros place place' Hplace f f' Hf g g' Hg k k' Hk. known place' Hplace.
  destruct place; [now apply Hf | now apply Hg | now apply Hk].
Qed.

Lemma parameter_place_case_refines A `{Twin A} :
  refines (@parameter_place_case A) (fun place f g => when_known A place (fun place =>
  parameter_place_case place (fun u => f (Some u)) (fun h o a u v => g (Some h) (Some o) (Some a) (Some u) (Some v)))).
Proof.
  intros place place' Hplace f f' Hf g g' Hg. known place' Hplace. destruct place; [now apply Hf | now apply Hg].
Qed.

(** [definition], with [part] computed once. *)
Ltac sharing part definition :=
  lazymatch eval pattern part in definition with ?rest _ => exact (let shared := part in rest shared) end.

Lemma with_entries_equation : with_entries = fun M v =>
  ltac:(let own := eval cbv beta delta [with_entries] in (with_entries M v) in sharing (table_places M) own).
Proof. reflexivity. Qed.

Lemma with_parameters_equation : with_parameters = fun f x =>
  ltac:(let own := eval cbv beta delta [with_parameters] in (with_parameters f x) in sharing (parameter_places f) own).
Proof. reflexivity. Qed.
