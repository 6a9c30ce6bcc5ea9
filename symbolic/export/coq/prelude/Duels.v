(** Games for two that end whatever both sides do. *)

From Coq Require Import ZArith Reals List Lra ClassicalEpsilon.
From Diceproof Require Import Numbers Games Averages Drift Rounds Bellman.
Import ListNotations.
Local Open Scope R_scope.

Definition agree (who : player) (p q : plan) : Prop := forall path, p who path = q who path.

Section BestPlan.
Context {State : Type} (go : State -> R -> R) (pay : R -> R).

Local Notation mean := (mean_over true go pay).

(** The plan that takes, at every pick, the option that is best for the picker. *)
Fixpoint best_plan (t : round State) : plan :=
  match t with
  | Test P a b => if excluded_middle_informative P then best_plan a else best_plan b
  | Coin _ a b => branching true (fun step => if (step =? 1)%Z then best_plan a else best_plan b)
  | Throw _ rest => branching true (fun face => best_plan (rest (IZR face)))
  | Pick who a b =>
      branching (if Rle_dec (mean a) (mean b) then lowers true who else negb (lowers true who))
        (fun step => if (step =? 1)%Z then best_plan a else best_plan b)
  | _ => fun _ _ => true
  end.

Definition secures (who : player) (found promised : R) : Prop :=
  match who with Player => promised <= found | Opponent => found <= promised end.

Lemma best_plan_secures typed who t :
  lawful typed t -> forall p, agree who p (best_plan t) -> secures who (yields go pay t p) (mean t).
Proof.
  induction t as [P a first b second | c a first b second | ? ? each | picker a first b second |
    | |];
    cbn [lawful mean_over best_plan]; intros law p follows.
  - rewrite yields_test. decide_tests; destruct (excluded_middle_informative P); intuition.
  - rewrite yields_coin by tauto.
    assert (heads := fun H => first H (beyond p 1) (fun path => follows (1%Z :: path))).
    assert (tails := fun H => second H (beyond p 0) (fun path => follows (0%Z :: path))).
    destruct who; apply mix_le; intuition.
  - destruct law as ([n ->] & ? & law). rewrite yields_throw, !Int_part_IZR by trivial.
    destruct who; apply faces_le; trivial; intros k ?;
      exact (each _ (law _ (whole_IZR k) ltac:(trivial)) _ (fun path => follows (k :: path))).
  - rewrite yields_pick. pose proof (follows []) as chosen. cbn [branching] in chosen.
    specialize (first (proj1 law) (beyond p 1) (fun path => follows (1%Z :: path))).
    specialize (second (proj2 law) (beyond p 0) (fun path => follows (0%Z :: path))).
    pose proof (larger_spec (mean a) (mean b)). pose proof (smaller_spec (mean a) (mean b)).
    clear follows. destruct Rle_dec, who, picker; cbn [lowers negb secures] in *;
      try rewrite chosen; try destruct (p Player []); try destruct (p Opponent []); lra.
  - rewrite yields_go. destruct who; cbn; lra.
  - rewrite yields_pay. destruct who; cbn; lra.
  - destruct who; cbn; lra.
Qed.

End BestPlan.

Section Duel.
Context {State : Type} (g : game State) (I : State -> Prop) (V W : State -> R).

Local Notation gain := (gain (aim g)).
Local Notation go := (fun y r => gain r + gain (V y)).

Hypothesis kept : keeps g I.
Hypothesis rows : forall x, I x ->
  lawful (fun _ => True) (rules g x) /\ mean_over true go gain (rules g x) = gain (V x)
  /\ forall p, budgets g V W x p.
Hypothesis here : I (start g).

Definition best : strategy State := fun _ x => best_plan go gain (rules g x).

Lemma side_secures who s : (forall history x, agree who (s history x) (best history x)) ->
  exists m, has_mean g s m /\ secures who (gain m) (gain (V (start g))).
Proof.
  intro follows.
  pose (against := match who, aim g with
                   | Player, Maximise | Opponent, Minimise => Minimise
                   | _, _ => Maximise
                   end).
  pose (allowed := fun s : strategy State => forall history x,
    agree who (s history x) (best history x)).
  destruct (budget_bounds g (fun s x => I x /\ allowed s))
    with (aim := against) (V := V) (W := W) (s := s)
    as (m & has & bound); auto.
  - apply keeps_closed; trivial. intros t path known history. apply (known (path :: history)).
  - intros t x [(law & solves & ?)%rows known]. split; trivial.
    pose proof (best_plan_secures go gain _ who _ law _ (known [] x)) as secure.
    rewrite solves in secure. unfold yields in secure.
    fold (ahead (ways (rules g x) (t [] x)) gain (fun y => gain (V y))) in secure.
    rewrite ahead_gain in secure. subst against. destruct who, (aim g); cbn in *; lra.
  - exists m. split; trivial. subst against. destruct who, (aim g); cbn in *; lra.
Qed.

Lemma duel_minimax : is_minimax g (V (start g)).
Proof.
  split; exists best; intro other.
  - destruct (side_secures Player (versus best other)) as (m & ? & ?); [easy |].
    exists m. split; trivial. unfold no_better. destruct (aim g); cbn in *; lra.
  - destruct (side_secures Opponent (versus other best)) as (m & ? & ?); [easy |].
    exists m. split; trivial. unfold no_better. destruct (aim g); cbn in *; lra.
Qed.

End Duel.

Lemma the_minimax {State} (g : game State) d v : is_minimax g v -> the d (is_minimax g) = v.
Proof.
  assert (weakly : forall a b, is_minimax g a -> is_minimax g b -> no_better g a b).
  { intros a b [[mine low] _] [_ [theirs high]].
    destruct (low theirs) as (m & has & ?), (high mine) as (m' & other & ?).
    assert (m = m') by (eapply UL_sequence; [apply has | apply other]).
    unfold no_better in *. destruct (aim g); lra. }
  intro holds. apply the_unique; trivial. intros w other.
  pose proof (weakly _ _ holds other). pose proof (weakly _ _ other holds).
  unfold no_better in *. destruct (aim g); lra.
Qed.
