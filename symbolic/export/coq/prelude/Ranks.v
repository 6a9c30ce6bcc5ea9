(** A finite set of solved states, in front of a region that is solved already. *)

From Coq Require Import ZArith Reals List Lra Lia Psatz ClassicalEpsilon.
From Diceproof Require Import Numbers Games Averages Drift Rounds Bellman.
Local Open Scope R_scope.

Lemma bounded_on {A} (l : list A) (f : A -> R) : exists c, 0 <= c /\ forall x, In x l -> f x <= c.
Proof.
  induction l as [| a l (c & ? & below)]; [exists 0; now split; [lra |] |].
  exists (Rabs (f a) + c). pose proof (Rabs_pos (f a)). pose proof (Rle_abs (f a)).
  split; [lra |]. intros x [<- | ?%below]; lra.
Qed.

Lemma power_falls q i j : 0 <= q <= 1 -> (i <= j)%nat -> q ^ j <= q ^ i.
Proof.
  intros range. induction 1 as [| j]; [lra |]. pose proof (pow_le q j (proj1 range)). cbn. nra.
Qed.

Section Ranks.
Context {State : Type} (g : game State).
Variables (listed : list State) (table ceiling : State -> R) (rank : State -> nat).

Local Notation moves x p := (ways (rules g x) p).
Local Notation gain := (gain (aim g)).

Definition lower (x y : State) : R := if (rank y <? rank x)%nat then 1 else 0.

(** The chance that a round ends the game or lowers the rank. *)
Definition progress x p : R := average (moves x p) (worth (fun y _ => lower x y) (fun _ => 1)).

Definition stays_listed x p : Prop :=
  average (moves x p) (fun _ => 1) = 1 /\ forall w y, In w (moves x p) -> next w = Some y ->
    In y listed.

Definition solved (x : State) : Prop :=
  (0 < rank x)%nat
  /\ (forall p, stays_listed x p
        /\ ahead (moves x p) gain (fun y => gain (table y)) <= gain (table x)
        /\ ahead (moves x p) (help (aim g)) ceiling <= ceiling x)
  /\ exists p, table x = ahead (moves x p) (fun r => r) table /\ 0 < progress x p.

Lemma ahead_shifted x p count F G c m : stays_listed x p -> 0 <= m ->
  (forall y, In y listed -> F y <= c * G y + m) ->
  ahead (moves x p) count F
  <= ahead (moves x p) count (fun _ => 0) + c * ahead (moves x p) (fun _ => 0) G + m.
Proof.
  intros [mass later] ? below. rewrite <- (Rmult_1_r m), <- mass. unfold ahead.
  rewrite <- !average_scale, <- !average_plus. apply average_le; trivial. intros w member.
  unfold worth. destruct (next w) eqn:leads; [pose proof (below _ (later _ _ member leads)) |]; lra.
Qed.

(** With [q] below the chance of progress, [1 - q ^ rank] falls on average. *)
Lemma potential_falls q x p : (0 < rank x)%nat -> stays_listed x p -> 0 < q <= 1 ->
  q < progress x p ->
  ahead (moves x p) (fun _ => 0) (fun y => 1 - q ^ rank y) < 1 - q ^ rank x.
Proof.
  intros ? [mass _] range slow. destruct (rank x) as [| r] eqn:here; [lia |].
  assert (0 < q ^ r) by now apply pow_lt.
  apply Rle_lt_trans with (1 + - q ^ r * progress x p); [| cbn; nra].
  rewrite <- mass at 1. unfold progress. rewrite <- average_scale, <- average_plus.
  apply average_le; trivial. intros w _. unfold worth, lower. rewrite here.
  destruct (next w) as [y |].
  - assert (0 < q ^ rank y) by now apply pow_lt. destruct (Nat.ltb_spec (rank y) (S r)); [| lra].
    pose proof (power_falls q (rank y) r ltac:(lra) ltac:(lia)). lra.
  - pose proof (power_falls q 0 r ltac:(lra) ltac:(lia)) as small. cbn in small. lra.
Qed.

Variables (I : State -> Prop) (V : State -> R).
Hypothesis tail : encloses g I V (fun x => gain (V x)).
Hypothesis rows :
  forall x, In x listed -> 0 <= ceiling x /\ (I x /\ V x = table x \/ ~ I x /\ solved x).

Definition covered (x : State) : Prop := I x \/ In x listed.
Definition glued (inner outer : State -> R) (x : State) : R := If (I x) (inner x) (outer x).

Lemma covered_cases x : covered x -> I x \/ ~ I x /\ In x listed /\ solved x.
Proof. intros [| member]; [tauto |]. pose proof (rows x member). tauto. Qed.

Lemma glued_table x : In x listed -> glued V table x = table x.
Proof. intros ?%rows. unfold glued. decide_tests; tauto. Qed.

Lemma ahead_inner x p count (f : R -> R) inner outer : I x ->
  ahead (moves x p) count (fun y => f (glued inner outer y))
    = ahead (moves x p) count (fun y => f (inner y)).
Proof.
  intros [_ later]%(proj1 tail x p). apply ahead_eq; trivial. intros. f_equal. apply If_true. eauto.
Qed.

Lemma ahead_outer x p count (f : R -> R) : stays_listed x p ->
  ahead (moves x p) count (fun y => f (glued V table y))
    = ahead (moves x p) count (fun y => f (table y)).
Proof. intros [_ later]. apply ahead_eq; trivial. intros. f_equal. eauto using glued_table. Qed.

Lemma covered_kept : keeps g covered.
Proof.
  intros x p [[? ?]%(proj1 tail x p) | (_ & _ & _ & steps & _)]%covered_cases; unfold covered.
  - eauto.
  - destruct (steps p) as [[? ?] _]. eauto.
Qed.

Lemma covered_attained : exists W, forall x, covered x -> exists p, attains g (glued V table) W x p.
Proof.
  destruct tail as (_ & [W plans] & _).
  destruct (choice (fun x p => solved x ->
              table x = ahead (moves x p) (fun r => r) table /\ 0 < progress x p)) as [best good].
  { intro x. destruct (classic (solved x)) as [(_ & _ & p & ?) |];
      [eauto | now exists (fun _ _ => true)]. }
  destruct (bounded_on listed (fun x => / progress x (best x))) as (slowest & ? & slow).
  set (q := / (1 + slowest)). set (T := fun y => 1 - q ^ rank y).
  assert (q * (1 + slowest) = 1) by (unfold q; field; lra).
  assert (range : 0 < q <= 1) by (split; nra).
  assert (signs : forall y, 0 <= T y).
  { intro y. pose proof (power_falls q 0 (rank y) ltac:(lra) ltac:(lia)) as small. unfold T.
    cbn in small. lra. }
  set (cost := fun x => 1 + Rabs (table x) + ahead (moves x (best x)) Rabs (fun _ => 0)).
  set (fall := fun x => T x - ahead (moves x (best x)) (fun _ => 0) T).
  destruct (bounded_on listed (fun x => cost x / fall x)) as (c & ? & pays).
  destruct (bounded_on listed W) as (m & ? & exits).
  exists (glued W (fun y => c * T y + m)). intros x [here | (outside & member & row)]%covered_cases.
  - destruct (plans x here) as [p ?]. exists p. unfold attains, budgets.
    rewrite !(ahead_inner x p _ (fun r => r)) by trivial. unfold glued. now rewrite !If_true.
  - exists (best x). destruct (good x row) as [solves moving], row as (ranked & steps & _).
    destruct (steps (best x)) as [kept _]. unfold attains, budgets.
    rewrite (ahead_outer x _ _ (fun r => r)), glued_table by trivial. split; trivial.
    assert (0 < fall x).
    { apply Rgt_minus, potential_falls; trivial. specialize (slow x member). cbn in slow.
      pose proof (Rinv_r (progress x (best x))). nra. }
    assert (cost x <= c * fall x).
    { specialize (pays x member). cbn in pays.
      assert (cost x / fall x * fall x = cost x) by (field; lra). nra. }
    assert (ahead (moves x (best x)) Rabs (glued W (fun y => c * T y + m))
            <= ahead (moves x (best x)) Rabs (fun _ => 0) + c * ahead (moves x (best x)) (fun _ =>
              0) T + m).
    { apply ahead_shifted; trivial. intros y ?%exits. specialize (signs y). unfold glued.
      decide_tests; nra. }
    unfold glued at 1 3. rewrite !If_false by trivial. specialize (signs x). unfold cost, fall in *.
    split; nra.
Qed.

Lemma covered_capped :
  exists h B floor, forall x p, covered x -> caps g (fun y => gain (glued V table y)) h B floor x p.
Proof.
  destruct tail as (_ & _ & h & B & floor & capped).
  destruct (bounded_on listed B) as (m & ? & exits).
  destruct (bounded_on listed (fun x => floor - gain (table x))) as (drop & ? & low).
  exists (glued h (fun _ => 0)), (glued B (fun y => ceiling y + m)), (floor - drop).
  intros x p [here | (outside & member & _ & steps & _)]%covered_cases; unfold caps.
  - rewrite ahead_inner, (ahead_inner x p _ (fun r => r)) by trivial. unfold glued.
    rewrite !If_true by trivial. destruct (capped x p here). split; [lra | trivial].
  - destruct (steps p) as (kept & ? & ?). rewrite ahead_outer, glued_table by trivial.
    assert (ahead (moves x p) (help (aim g)) (glued B (fun y => ceiling y + m))
            <= ahead (moves x p) (help (aim g)) ceiling + m).
    { eapply Rle_trans; [apply (ahead_shifted x p _ _ ceiling 1 m); trivial |].
      - intros y there. specialize (exits y there). destruct (rows y there). unfold glued.
        decide_tests; lra.
      - rewrite Rmult_1_l. unfold ahead. rewrite <- average_plus.
        apply Rplus_le_compat_r, average_le; trivial.
        intros w _. unfold worth. destruct next; lra. }
    set (later := ahead _ _ (glued B _)) in *. unfold glued. rewrite !If_false by trivial.
    specialize (low x member). cbn in low. pose proof (proj1 (rows x member)). repeat split; lra.
Qed.

Theorem ranked_value d : In (start g) listed -> the d (is_value g) = table (start g).
Proof.
  intro member. rewrite <- glued_table by trivial. apply (exact_value g covered); [| now right].
  exact (conj covered_kept (conj covered_attained covered_capped)).
Qed.

End Ranks.
