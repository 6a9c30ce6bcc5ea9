(** The mean payoff of a strategy, bounded by what one round does to a function of the state. *)

From Coq Require Import ZArith Reals List Lra Lia Psatz.
From Diceproof Require Import Numbers Games Averages.
Import ListNotations.
Local Open Scope R_scope.

Definition gain (aim : goal) (r : R) : R := match aim with Maximise => r | Minimise => - r end.

(** The part of a reward that helps the player. *)
Definition help (aim : goal) (r : R) : R := If (gain aim r < 0) 0 (gain aim r).

Lemma help_bounds aim r : 0 <= help aim r <= Rabs r /\ gain aim r <= help aim r.
Proof.
  pose proof (Rle_abs r). pose proof (Rle_abs (- r)). rewrite Rabs_Ropp in *.
  unfold help, If. destruct ClassicalDescription.excluded_middle_informative, aim; cbn in *; lra.
Qed.

Section Drift.
Context {State : Type} (rules : State -> round State).
Implicit Types (s : strategy State) (x y : State).

Local Notation within := (within rules).
Local Notation moves s x := (ways (rules x) (s [] x)).
Local Notation ended n := (within n (fun _ => 1)).
Local Notation paid n := (within n (fun r => r)).

(** * Linearity and order *)

Lemma within_linear a b n : forall f g h s x, (forall r, h r = a * f r + b * g r) ->
  within n h s x = a * within n f s x + b * within n g s x.
Proof.
  induction n; intros f g h s x same; cbn; [ring |].
  apply average_linear. intros w _. destruct next; auto.
Qed.

Lemma within_le n : forall f g s x, (forall r, f r <= g r) -> within n f s x <= within n g s x.
Proof.
  induction n; intros f g s x below; cbn; [lra |].
  apply average_le; trivial. intros w _. destruct next; auto.
Qed.

Lemma within_ext n f g s x : (forall r, f r = g r) -> within n f s x = within n g s x.
Proof. intro same. apply Rle_antisym; apply within_le; intro; rewrite same; lra. Qed.

Lemma within_nonnegative n f s x : (forall r, 0 <= f r) -> 0 <= within n f s x.
Proof.
  intro. apply Rle_trans with (within n (fun _ => 0) s x); [| now apply within_le].
  rewrite (within_linear 0 0 n f f); intros; lra.
Qed.

Lemma within_grows n : forall f s x, (forall r, 0 <= f r) -> within n f s x <= within (S n) f s x.
Proof.
  induction n; intros; [now apply (within_nonnegative 1) |].
  apply average_le; trivial. intros w _. destruct next; [now apply IHn | lra].
Qed.

Lemma within_converges f s x bound : (forall n, within n (fun r => Rabs (f r)) s x <= bound) ->
  exists m, Un_cv (fun n => within n f s x) m.
Proof.
  intro below. set (size := fun r => Rabs (f r)) in *. set (slack := fun r => size r - f r).
  assert (range : forall r, 0 <= size r /\ 0 <= slack r <= 2 * size r).
  { intro. unfold slack, size, Rabs. destruct Rcase_abs; lra. }
  destruct (limit_of_increasing (fun n => within n size s x) bound) as [a first]; trivial.
  { intro. apply within_grows, range. }
  destruct (limit_of_increasing (fun n => within n slack s x) (2 * bound)) as [b second].
  { intro. apply within_grows, range. }
  { intro n. specialize (below n). apply Rle_trans with (within n (fun r => 2 * size r) s x).
    - apply within_le, range.
    - rewrite (within_linear 2 0 n size size); intros; lra. }
  exists (a - b). eapply Un_cv_ext; [| exact (CV_minus _ _ _ _ first second)].
  intro n. cbn. rewrite (within_linear 1 (-1) n size slack f); unfold slack; intros; ring.
Qed.

Lemma paid_after r n s x : within n (fun rest => r + rest) s x = r * ended n s x + paid n s x.
Proof. rewrite (within_linear r 1 n (fun _ => 1) (fun r => r)); intros; ring. Qed.

(** * What is still to come, and what has been collected *)

Definition onward (F : strategy State -> State -> R) s (w : way State) : R :=
  match next w with Some y => F (after s (taken w)) y | None => 0 end.

(** The mean of [h] at the state after [n] rounds, counting 0 if the game has ended. *)
Fixpoint pending (h : State -> R) (n : nat) s x : R :=
  match n with O => h x | S n => average (moves s x) (onward (pending h n) s) end.

(** The mean sum of [count] over the rewards of the first [n] rounds. *)
Fixpoint gathered (count : R -> R) (n : nat) s x : R :=
  match n with
  | O => 0
  | S n => average (moves s x) (fun w => count (reward w) + onward (gathered count n) s w)
  end.

(** The mean of the reward of a round, as [count] counts it, plus [F] of the next state. *)
Definition ahead (l : list (way State)) (count : R -> R) (F : State -> R) : R :=
  average l (worth (fun y r => count r + F y) count).

Lemma gathered_grows count n : (forall r, 0 <= count r) ->
  forall s x, 0 <= gathered count n s x <= gathered count (S n) s x.
Proof.
  intro signs. induction n as [| n IH]; intros s x.
  - split; [cbn; lra |]. apply average_nonnegative; trivial. intros w _.
    specialize (signs (reward w)). unfold onward. destruct next; lra.
  - remember (S n) as m in IH. rewrite <- Heqm at 3. cbn [gathered].
    split; [apply average_nonnegative | apply average_le]; trivial; intros w _;
      specialize (signs (reward w)); unfold onward; destruct next as [y |];
      try specialize (IH (after s (taken w)) y); lra.
Qed.

(** Play from within [inside] meets no error, and stays there. *)
Definition closed (inside : strategy State -> State -> Prop) : Prop :=
  forall s x, inside s x -> average (moves s x) (fun _ => 1) = 1
    /\ forall w y, In w (moves s x) -> next w = Some y -> inside (after s (taken w)) y.

Section Inside.
Variable inside : strategy State -> State -> Prop.
Hypothesis stays : closed inside.

Lemma moves_le s x f g : inside s x ->
  (forall w, match next w with Some y => inside (after s (taken w)) y | None => True end ->
     f w <= g w) ->
  average (moves s x) f <= average (moves s x) g.
Proof.
  intros [_ later]%stays below. apply average_le; trivial. intros w member. apply below.
  destruct next eqn:?; eauto.
Qed.

Lemma moves_constant s x c : inside s x -> average (moves s x) (fun _ => c) = c.
Proof. intros [mass _]%stays. rewrite average_constant, mass. ring. Qed.

(** Compare two averages way by way, given the claim [IH] for the next state. *)
Local Ltac by_ways s IH :=
  cbn [Games.within pending gathered]; apply moves_le; trivial;
  let w := fresh "w" in let y := fresh "y" in let there := fresh in
  intros w there; unfold onward, worth; destruct (next w) as [y |];
  [try pose proof (IH _ _ there) |].

Lemma ended_at_most_one n : forall s x, inside s x -> 0 <= ended n s x <= 1.
Proof.
  induction n as [| n IH]; intros s x here; [cbn; lra |].
  split; [apply within_nonnegative; intro; lra |].
  eapply Rle_trans; [| right; exact (moves_constant s x 1 here)]. by_ways s IH; lra.
Qed.

Lemma pending_shift h c n : forall s x, inside s x ->
  pending (fun y => c + h y) n s x = c * (1 - ended n s x) + pending h n s x.
Proof.
  induction n as [| n IH]; intros s x here; cbn; [ring |].
  rewrite Rmult_minus_distr_l, Rmult_1_r, <- average_scale.
  enough (forall a b e, a + b = c + e -> a = c - b + e) as arrange; [apply arrange | intros; lra].
  eapply eq_trans; [| apply (f_equal (fun z => z + _)), (moves_constant s x c here)].
  rewrite <- !average_plus. apply Rle_antisym; by_ways s IH; lra.
Qed.

Lemma pending_le g h n : (forall s x, inside s x -> g x <= h x) ->
  forall s x, inside s x -> pending g n s x <= pending h n s x.
Proof. intro. induction n as [| n IH]; intros s x here; [cbn; eauto |]. by_ways s IH; lra. Qed.

Lemma pending_nonnegative h n : (forall s x, inside s x -> 0 <= h x) ->
  forall s x, inside s x -> 0 <= pending h n s x.
Proof.
  intro. induction n as [| n IH]; intros s x here; [cbn; eauto |].
  rewrite <- (moves_constant s x 0 here). by_ways s IH; lra.
Qed.

(** * Foster's criterion: [W] pays for [h] at every state, and for [count] of every reward *)

Section Budget.
Variables (count : R -> R) (h W : State -> R).
Hypothesis counts : forall r, 0 <= count r.
Hypothesis budget : forall s x, inside s x ->
  0 <= h x /\ 0 <= W x /\ h x + ahead (moves s x) count W <= W x.

Lemma gathered_bounded n : forall s x, inside s x -> gathered count n s x <= W x.
Proof.
  induction n as [| n IH]; intros s x here; pose proof (budget s x here); [cbn; lra |].
  apply Rle_trans with (ahead (moves s x) count W); [| lra]. by_ways s IH; lra.
Qed.

Lemma pending_falls n :
  forall s x, inside s x -> pending h n s x + pending W (S n) s x <= pending W n s x.
Proof.
  induction n as [| n IH]; intros s x here.
  - pose proof (budget s x here). change (pending h 0 s x) with (h x).
    change (pending W 0 s x) with (W x).
    enough (pending W 1 s x <= ahead (moves s x) count W) by lra.
    by_ways s here; pose proof (counts (reward w)); lra.
  - remember (S n) as m. cbn [pending]. rewrite Heqm at 1 3. cbn [pending].
    rewrite <- average_plus. by_ways s IH; lra.
Qed.

Lemma pending_vanishes s x : inside s x -> Un_cv (fun n => pending h n s x) 0.
Proof.
  intro here. pose proof (fun n => pending_falls n s x here) as falls.
  assert (signs : forall n, 0 <= pending h n s x /\ 0 <= pending W n s x).
  { intro. split; apply pending_nonnegative; trivial; apply budget. }
  destruct (limit_of_increasing (fun n => - pending W n s x) 0) as [a converges];
    try (intro n; specialize (falls n); specialize (signs n); lra).
  pose proof (CV_minus _ _ _ _ (proj2 (limit_later _ _) converges) converges) as steps.
  apply limit_by_limsup in steps as [steps _]. apply limit_by_limsup. split.
  - apply (limsup_weaken _ _ _ _ steps). intro n. specialize (falls n). lra.
  - apply limsup_always. intro n. specialize (signs n). lra.
Qed.

End Budget.

Lemma size_below_gathered n :
  forall s x, inside s x -> within n (fun r => Rabs r) s x <= gathered Rabs n s x.
Proof.
  induction n as [| n IH]; intros s x here; [cbn; lra |]. by_ways s IH; [| lra].
  eapply Rle_trans; [apply within_le; intro; apply Rabs_triang |].
  rewrite (within_linear (Rabs (reward w)) 1 n (fun _ => 1) (fun r => Rabs r)) by (intro; ring).
  pose proof (ended_at_most_one n _ _ H). pose proof (Rabs_pos (reward w)). nra.
Qed.

Lemma gain_below_gathered aim n :
  forall s x, inside s x -> gain aim (paid n s x) <= gathered (help aim) n s x.
Proof.
  induction n as [| n IH]; intros s x here; [destruct aim; cbn; lra |].
  replace (gain aim (paid _ s x)) with (gain aim 1 * paid (S n) s x) by (destruct aim; cbn; ring).
  cbn. rewrite <- average_scale. by_ways s IH; pose proof (help_bounds aim (reward w)).
  - rewrite paid_after. pose proof (ended_at_most_one n _ _ H). destruct aim; cbn [gain] in *; nra.
  - destruct aim; cbn [gain] in *; lra.
Qed.

(** A game that surely ends does so after every way of its first round. *)
Lemma ending_closed : closed (fun s x => inside s x /\ Un_cv (fun n => ended n s x) 1).
Proof.
  intros s x [here converges]. destruct (stays s x here) as [mass later]. split; trivial.
  intros w y member leads. pose proof (later w y member leads) as there. split; trivial.
  apply limit_by_limsup. split; [apply limsup_always; intro; now apply ended_at_most_one |].
  apply limit_later, limit_by_limsup in converges as [_ converges].
  pose proof (ways_possible _ _ w member) as positive. intros gap ?.
  destruct (converges (chance w * gap)) as [first near]; [nra |].
  exists first. intros n large. specialize (near n large).
  set (unended := onward (fun s y => 1 - ended n s y) s).
  assert (total : average (moves s x) unended = 1 * 1 + -1 * ended (S n) s x).
  { rewrite <- mass at 2. cbn [Games.within]. apply average_linear. intros v _.
    unfold unended, onward.
    destruct (next v); ring. }
  assert (part : chance w * unended w <= average (moves s x) unended).
  { apply average_member; trivial. intros v other. unfold unended, onward.
    destruct (next v) eqn:goes; [| lra].
    pose proof (ended_at_most_one n _ _ (later _ _ other goes)).
    lra. }
  unfold unended at 1, onward in part. rewrite leads in part. nra.
Qed.

(** * A cap [U] that no round improves on bounds the mean payoff *)

Section Cap.
Variables (aim : goal) (U h : State -> R).
Hypothesis ending : forall s x, inside s x -> Un_cv (fun n => ended n s x) 1.
Hypothesis capped : forall s x, inside s x ->
  0 <= U x + h x /\ ahead (moves s x) (gain aim) U <= U x.

Local Notation helped := (gathered (help aim)).

Lemma cap_after k : forall s x, inside s x ->
  limsup_le (fun n => gain aim (paid n s x) - helped n s x) (U x + pending h k s x - helped k s x).
Proof.
  induction k as [| k IH]; intros s x here; destruct (capped s x here) as [floor step].
  { apply limsup_always. intro n. pose proof (gain_below_gathered aim n s x here). cbn. lra. }
  apply limsup_later.
  apply limsup_weaken with
    (u := fun n => average (moves s x) (fun w =>
       gain aim 1 * match next w with
                    | Some y => within n (fun rest => reward w + rest) (after s (taken w)) y
                    | None => reward w
                    end
       + -1 * (help aim (reward w) + onward (helped n) s w)))
    (a := average (moves s x) (fun w =>
       worth (fun y r => gain aim r + U y) (gain aim) w + onward (pending h k) s w
       + -1 * (help aim (reward w) + onward (helped k) s w))).
  - apply average_limsup; trivial. intros w member. unfold onward, worth.
    destruct (next w) as [y |] eqn:leads; [| apply limsup_always; destruct aim; cbn; intro; lra].
    pose proof (proj2 (stays s x here) w y member leads) as there.
    pose proof (limit_scaled (gain aim (reward w)) _ _ (ending _ _ there)) as finishes.
    apply limit_by_limsup in finishes as [finishes _].
    apply (limsup_weaken _ _ _ _ (limsup_combine 1 _ _ _ _ Rlt_0_1 finishes (IH _ _ there))).
    intro. rewrite paid_after. destruct aim; cbn [gain]; lra.
  - intro n. rewrite !average_plus, !average_scale. unfold ahead in step.
    cbn [Games.within gathered pending]. destruct aim; cbn [gain] in *; lra.
Qed.

Theorem cap_bounds_payoff s x bound : inside s x -> Un_cv (fun n => pending h n s x) 0 ->
  (forall n, helped n s x <= bound) -> limsup_le (fun n => gain aim (paid n s x)) (U x).
Proof.
  intros here vanishes below gap ?.
  assert (grows : forall n, helped n s x <= helped (S n) s x).
  { intro. apply gathered_grows. intro. apply help_bounds. }
  destruct (limit_of_increasing _ _ grows below) as [total converges].
  destruct (CV_minus _ _ _ _ vanishes converges (gap / 2)) as [k near]; [lra |].
  specialize (near k (le_n k)). apply Rabs_def2 in near.
  destruct (cap_after k s x here (gap / 2)) as [first small]; [lra |].
  exists first. intros n large. specialize (small n large).
  pose proof (growing_ineq _ _ grows converges n). lra.
Qed.

End Cap.
End Inside.
End Drift.
