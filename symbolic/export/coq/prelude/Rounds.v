(** The kernel's readings of a round, [mean_over] and [always], and what they say of its ways. *)

From Coq Require Import ZArith Reals List Lra Lia Psatz ClassicalEpsilon.
From Diceproof Require Import Numbers Games Averages.
Import ListNotations.
Local Open Scope R_scope.

Definition larger (a b : R) := If (a <= b) b a.
Definition smaller (a b : R) := If (a <= b) a b.

Lemma larger_spec a b : a <= b /\ larger a b = b \/ b < a /\ larger a b = a.
Proof. unfold larger, If. destruct ClassicalDescription.excluded_middle_informative; lra. Qed.

Lemma smaller_spec a b : a <= b /\ smaller a b = a \/ b < a /\ smaller a b = b.
Proof. unfold smaller, If. destruct ClassicalDescription.excluded_middle_informative; lra. Qed.

(** Whether this picker works against the mean. Only in a duel does the opponent. *)
Definition lowers (duel : bool) (who : player) : bool :=
  match who with Player => false | Opponent => duel end.

Ltac decide_tests :=
  unfold If in *;
  repeat match goal with
         | |- context [if ?decide ?P then _ else _] =>
             lazymatch type of P with Prop => destruct (decide P) end
         end.

Section Rounds.
Context {State : Type}.
Implicit Types (t : round State) (p : plan).

(** The mean of [go] and [pay] over the leaves, when each pick makes it as large as it can. *)
Fixpoint mean_over (duel : bool) (go : State -> R -> R) (pay : R -> R) t : R :=
  let mean := mean_over duel go pay in
  match t with
  | Test condition yes no => If condition (mean yes) (mean no)
  | Coin c heads tails => c * mean heads + (1 - c) * mean tails
  | Throw size rest => Sum (Int_part 1) (Int_part size) (fun face => mean (rest (IZR face))) / size
  | Pick who first second =>
      (if lowers duel who then smaller else larger) (mean first) (mean second)
  | Go x r => go x r
  | Pay r => pay r
  | Stuck => 0
  end.

(** No play of the round fails, and [go] or [pay] holds wherever it ends. *)
Fixpoint always (go : State -> R -> Prop) (pay : R -> Prop) t : Prop :=
  let holds := always go pay in
  match t with
  | Test condition yes no => (condition -> holds yes) /\ (~ condition -> holds no)
  | Coin c heads tails => (0 < c -> holds heads) /\ (c < 1 -> holds tails)
  | Throw size rest => forall face, whole face -> 1 <= face -> face <= size -> holds (rest face)
  | Pick _ first second => holds first /\ holds second
  | Go x r => go x r
  | Pay r => pay r
  | Stuck => False
  end.

(** Every chance and every size is guarded, and each next state is [typed]. *)
Fixpoint lawful (typed : State -> Prop) t : Prop :=
  let holds := lawful typed in
  match t with
  | Test condition yes no => (condition -> holds yes) /\ (~ condition -> holds no)
  | Coin c heads tails => 0 <= c <= 1 /\ (0 < c -> holds heads) /\ (c < 1 -> holds tails)
  | Throw size rest =>
      whole size /\ 1 <= size /\ forall face, whole face -> 1 <= face <= size -> holds (rest face)
  | Pick _ first second => holds first /\ holds second
  | Go x _ => typed x
  | Pay _ | Stuck => True
  end.

Fixpoint chance_only t : Prop :=
  match t with
  | Test _ first second | Coin _ first second => chance_only first /\ chance_only second
  | Throw _ rest => forall face, chance_only (rest face)
  | Pick _ _ _ => False
  | _ => True
  end.

(** [decides played t]: the round [played] is [t] with a test in place of each pick. *)
Inductive decides : round State -> round State -> Prop :=
| decides_test P a b a' b' : decides a' a -> decides b' b -> decides (Test P a' b') (Test P a b)
| decides_pick P who a b a' b' :
    decides a' a -> decides b' b -> decides (Test P a' b') (Pick who a b)
| decides_coin c a b a' b' : decides a' a -> decides b' b -> decides (Coin c a' b') (Coin c a b)
| decides_throw n f f' : (forall k, decides (f' k) (f k)) -> decides (Throw n f') (Throw n f)
| decides_go x r : decides (Go x r) (Go x r)
| decides_pay r : decides (Pay r) (Pay r)
| decides_stuck : decides Stuck Stuck.

(** * The average over the ways, one node at a time *)

Section Leaves.
Variables (go : State -> R -> R) (pay : R -> R).

Definition yields t p : R := average (ways t p) (worth go pay).

Lemma yields_test P a b p : yields (Test P a b) p = If P (yields a p) (yields b p).
Proof. unfold yields. cbn [ways]. now decide_tests. Qed.

Lemma yields_coin c a b p : 0 <= c <= 1 ->
  yields (Coin c a b) p = c * yields a (beyond p 1) + (1 - c) * yields b (beyond p 0).
Proof. intro. unfold yields. cbn [ways]. now rewrite average_app, !average_through by lra. Qed.

Lemma yields_throw n f p : 1 <= IZR n ->
  yields (Throw (IZR n) f) p = Sum 1 n (fun face => yields (f (IZR face)) (beyond p face)) / IZR n.
Proof. intros ?%le_IZR. unfold yields. cbn [ways]. now rewrite Int_part_IZR, average_faces. Qed.

Lemma yields_pick who a b p :
  yields (Pick who a b) p = if p who [] then yields a (beyond p 1) else yields b (beyond p 0).
Proof. unfold yields. cbn [ways]. destruct p; rewrite average_through; lra. Qed.

Lemma yields_go x r p : yields (Go x r) p = go x r.
Proof. cbn. ring. Qed.

Lemma yields_pay r p : yields (Pay r) p = pay r.
Proof. cbn. ring. Qed.

End Leaves.

Lemma mix_le c a b a' b' : 0 <= c <= 1 -> (0 < c -> a <= a') -> (c < 1 -> b <= b') ->
  c * a + (1 - c) * b <= c * a' + (1 - c) * b'.
Proof.
  intros [[? | <-] [? | sure]] first second; apply Rplus_le_compat;
    solve [apply Rmult_le_compat_l; [| apply first || apply second]; lra | rewrite ?sure; lra].
Qed.

Lemma mix_eq c a b a' b' : 0 <= c <= 1 -> (0 < c -> a = a') -> (c < 1 -> b = b') ->
  c * a + (1 - c) * b = c * a' + (1 - c) * b'.
Proof. intros. apply Rle_antisym; apply mix_le; intuition lra. Qed.

Lemma faces_le n f g : 1 <= IZR n -> (forall k, 1 <= IZR k <= IZR n -> f k <= g k) ->
  Sum 1 n f / IZR n <= Sum 1 n g / IZR n.
Proof.
  intros ? below. apply Rmult_le_compat_r; [left; apply Rinv_0_lt_compat; lra |].
  apply Sum_le. intros k []. auto using IZR_le.
Qed.

Lemma faces_eq n f g :
  (forall k, 1 <= IZR k <= IZR n -> f k = g k) -> Sum 1 n f / IZR n = Sum 1 n g / IZR n.
Proof. intro. f_equal. apply Sum_ext. intros k []. auto using IZR_le. Qed.

Variable typed : State -> Prop.

Local Hint Resolve whole_IZR : core.

Lemma yields_at_most go pay t :
  lawful typed t -> forall p, yields go pay t p <= mean_over false go pay t.
Proof.
  induction t as [| | | who a ? b | | |]; cbn [lawful mean_over]; intros law p.
  - rewrite yields_test. decide_tests; intuition.
  - rewrite yields_coin by tauto. apply mix_le; intuition.
  - destruct law as ([n ->] & ? & ?). rewrite yields_throw, !Int_part_IZR by trivial.
    apply faces_le; auto.
  - rewrite yields_pick. replace (lowers false who) with false by now destruct who.
    destruct p; (eapply Rle_trans; [intuition auto |]);
      pose proof (larger_spec (mean_over false go pay a) (mean_over false go pay b)); lra.
  - rewrite yields_go. lra.
  - rewrite yields_pay. lra.
  - cbn. lra.
Qed.

Lemma yields_by_chance go pay t :
  lawful typed t -> chance_only t -> forall p, yields go pay t p = mean_over false go pay t.
Proof.
  induction t; cbn [lawful mean_over chance_only]; intros law alone p;
    try easy; auto using yields_go, yields_pay.
  - rewrite yields_test. decide_tests; intuition.
  - rewrite yields_coin by tauto. apply mix_eq; intuition.
  - destruct law as ([n ->] & ? & ?). rewrite yields_throw, !Int_part_IZR by trivial.
    apply faces_eq; auto.
Qed.

Definition branching (first : bool) (later : Z -> plan) : plan :=
  fun who path => match path with [] => first | step :: rest => later step who rest end.

(** Some plan plays the round as the tests say. *)
Lemma decided_by_plan played t : decides played t ->
  exists p, lawful typed t -> forall go pay, yields go pay t p = mean_over false go pay played.
Proof.
  induction 1 as [P ? ? ? ? _ [p ?] _ [q ?] | P ? ? ? ? ? _ [p ?] _ [q ?]
                 | ? ? ? ? ? _ [p first] _ [q second] | ? ? ? _ each | | |];
    cbn [lawful mean_over].
  - exists (if excluded_middle_informative P then p else q). intros. rewrite yields_test.
    decide_tests; intuition.
  - exists (if excluded_middle_informative P then branching true (fun _ => p)
            else branching false (fun _ => q)).
    intros. rewrite yields_pick. decide_tests; cbn [branching]; intuition.
  - exists (branching true (fun step => if (step =? 1)%Z then p else q)). intros.
    rewrite yields_coin by tauto. apply mix_eq; [tauto | intro; apply first | intro; apply second];
      tauto.
  - destruct (choice _ each) as [plans good].
    exists (branching true (fun face => plans (IZR face))). intros ([size ->] & ? & ?) go pay.
    rewrite yields_throw, !Int_part_IZR by trivial. apply faces_eq. intros. apply good; auto.
  - exists (fun _ _ => true). auto using yields_go.
  - exists (fun _ _ => true). auto using yields_pay.
  - now exists (fun _ _ => true).
Qed.

Lemma always_mass go pay t :
  lawful typed t -> always go pay t -> forall p, average (ways t p) (fun _ => 1) = 1.
Proof.
  intros law holds p. transitivity (yields (fun _ _ => 1) (fun _ => 1) t p).
  { apply average_ext. intros w _. unfold worth. now destruct next. }
  revert law holds p. induction t; cbn [lawful always]; intros law holds p;
    try easy; auto using yields_go, yields_pay.
  - rewrite yields_test. decide_tests; intuition.
  - rewrite yields_coin by tauto. rewrite (mix_eq _ _ _ 1 1); intuition lra || intuition.
  - destruct law as ([n ->] & large & ?). rewrite yields_throw by trivial.
    rewrite (faces_eq _ _ (fun _ => 1)) by intuition.
    rewrite Sum_ones by (apply le_IZR; lra). field. lra.
  - rewrite yields_pick. destruct p; intuition.
  - apply (yields_go (fun _ _ => 1)).
  - apply (yields_pay _ (fun _ => 1)).
Qed.

Lemma always_ways go pay t : lawful typed t -> always go pay t ->
  forall p w, In w (ways t p) -> worth (fun y r => typed y /\ go y r) pay w.
Proof.
  set (claim := worth _ pay).
  assert (step : forall i c l w,
            In w (through i c l) -> (0 < c -> forall v, In v l -> claim v) -> claim w).
  { intros i c l w (? & v & ? & _ & earns & leads)%in_through later. unfold claim, worth in *.
    rewrite earns, leads. now apply later. }
  induction t as [| ? ? heads ? tails | ? ? each | | | |]; cbn [lawful always ways];
    intros law holds p w member.
  - destruct excluded_middle_informative; intuition eauto.
  - apply in_app_or in member as [member | member]; apply (step _ _ _ _ member); intro;
      [apply heads | apply tails]; apply law || apply holds; lra.
  - destruct law as ([n ->] & _ & law). rewrite Int_part_IZR in member.
    apply in_flat_map in member as (face & [?%IZR_le ?%IZR_le]%in_faces & member).
    apply (step _ _ _ _ member). intro. apply each; auto.
  - destruct p; apply (step _ _ _ _ member); intuition eauto.
  - now destruct member as [<- | []].
  - now destruct member as [<- | []].
  - easy.
Qed.

End Rounds.
