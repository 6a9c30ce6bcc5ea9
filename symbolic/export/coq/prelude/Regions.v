(** The kernel's rules [drift_mean] and [value_bounds], with their obligations as it states them. *)

From Coq Require Import ZArith Reals List Lra.
From Diceproof Require Import Numbers Games Averages Drift Rounds Bellman.
Local Open Scope R_scope.

(** What is claimed of one state. [played] is its round, with a test in place of each pick. *)
Record claim {State : Type} := { invariant : Prop; earns : R; weight : R; played : round State }.
Arguments claim : clear implicits.

Section Regions.
Context {State : Type} (g : game State) (typed : State -> Prop).
Variable claims : State -> option (claim State).

Definition claimed {A} (otherwise : A) (part : claim State -> A) (x : State) : A :=
  match claims x with Some c => part c | None => otherwise end.

Definition region (x : State) : Prop := typed x /\ claimed False invariant x.

Local Notation V := (claimed 0 earns).
Local Notation W := (claimed 0 weight).
Local Notation gain := (gain (aim g)).

Definition step (t : round State) (F : State -> R) (count : R -> R) : R :=
  mean_over false (fun y r => claimed 0 (fun _ => count r + F y) y) count t.

Definition well_formed (x : State) : Prop :=
  lawful typed (rules g x) /\ decides (claimed Stuck played x) (rules g x).

Definition attainment (x : State) : Prop :=
  let t := claimed Stuck played x in
  well_formed x
  /\ always (fun y _ => claimed False invariant y) (fun _ => True) (rules g x)
  /\ V x = step t V (fun r => r)
  /\ 0 <= W x /\ 1 + size_of (V x) + step t W size_of <= W x.

Definition upper_bound (U B : State -> R) (floor : R) (x : State) : Prop :=
  (floor <= gain (U x) /\ step (rules g x) (fun y => gain (U y)) gain <= gain (U x))
  /\ 0 <= B x /\ step (rules g x) B (help (aim g)) <= B x.

Hypothesis attained : forall x, region x -> attainment x.

Lemma region_kept : keeps g region.
Proof.
  intros x p ([law _] & holds & _)%attained. split; [eapply always_mass; eassumption |].
  intros w y member leads. pose proof (always_ways _ _ _ _ law holds p w member) as there.
  unfold worth in there. now rewrite leads in there.
Qed.

Lemma ahead_yields x p count F : region x -> ahead (ways (rules g x) p) count F
  = yields (fun y r => claimed 0 (fun _ => count r + F y) y) count (rules g x) p.
Proof.
  intros [_ later]%(region_kept x p). apply average_ext. intros w member. unfold worth.
  destruct (next w) as [y |] eqn:leads; trivial. destruct (later w y member leads) as [_ there].
  unfold claimed in *. now destruct (claims y).
Qed.

Lemma attains_as_played x p : region x ->
  (forall go pay, yields go pay (rules g x) p = mean_over false go pay (claimed Stuck played x)) ->
  attains g V W x p.
Proof.
  intros here follows. destruct (attained x here) as (_ & _ & ? & ? & ?).
  unfold attains, budgets.
  rewrite (ahead_eq _ Rabs size_of W W), <- size_of_Rabs by auto using size_of_Rabs.
  now rewrite !ahead_yields, !follows.
Qed.

Lemma region_attained x : region x -> exists p, attains g V W x p.
Proof.
  intro here. destruct (attained x here) as [[law decided] _].
  destruct (decided_by_plan typed _ _ decided) as [p ?]. eauto using attains_as_played.
Qed.

Theorem region_with_choices U B floor :
  (forall x, region x -> upper_bound U B floor x) -> encloses g region V (fun x => gain (U x)).
Proof.
  intro bounded. split; [exact region_kept |]. split; [exists W; exact region_attained |].
  exists (fun _ => 0), B, floor. intros x p here.
  destruct (attained x here) as [[law _] _], (bounded x here) as ([? cap] & ? & ceiling).
  unfold caps. rewrite !ahead_yields, Rplus_0_l by trivial.
  repeat split; try lra; (eapply Rle_trans; [apply (yields_at_most typed), law | trivial]).
Qed.

Theorem region_by_chance :
  (forall x, region x -> chance_only (rules g x) /\ claimed Stuck played x = rules g x) ->
  encloses g region V (fun x => gain (V x)).
Proof.
  intro alone. split; [exact region_kept |]. split; [exists W; exact region_attained |].
  exists (fun x => Rabs (V x)), W, 0. intros x p here.
  destruct (attained x here) as [[law _] _], (alone x here) as [? same].
  destruct (attains_as_played x p here) as (solves & ? & ?).
  { intros. rewrite same. now apply (yields_by_chance typed). }
  unfold caps. rewrite ahead_gain, <- solves. repeat split; trivial using Rabs_pos; try lra.
  - unfold Rabs. destruct Rcase_abs, (aim g); cbn; lra.
  - enough (ahead (ways (rules g x) p) (help (aim g)) W <= ahead (ways (rules g x) p) Rabs W)
      by lra.
    apply ahead_le; [trivial | apply help_bounds | intros; lra].
Qed.

End Regions.

Theorem value_bounds {State} (g : game State) I V U d :
  encloses g I V (fun x => gain (aim g) (U x)) -> I (start g) ->
  let v := the d (is_value g) in
  match aim g with
  | Maximise => V (start g) <= v /\ v <= U (start g)
  | Minimise => U (start g) <= v /\ v <= V (start g)
  end.
Proof.
  intros known here. pose proof (enclosure _ _ _ _ d known here). destruct (aim g); cbn in *; lra.
Qed.
