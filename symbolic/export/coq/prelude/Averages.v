(** Averages over the ways of a round, and their limits. *)

From Coq Require Import ZArith Reals List Lra Lia Psatz ClassicalEpsilon.
From Diceproof Require Import Numbers Games.
Import ListNotations.
Local Open Scope R_scope.

(** * Upper limits *)

Definition limsup_le (u : nat -> R) (bound : R) : Prop :=
  forall gap, 0 < gap -> exists first, forall n, (first <= n)%nat -> u n <= bound + gap.

Lemma limsup_always u bound : (forall n, u n <= bound) -> limsup_le u bound.
Proof. intros below gap ?. exists O. intros n _. specialize (below n). lra. Qed.

Lemma limsup_weaken u v a b : limsup_le u a -> (forall n, v n - b <= u n - a) -> limsup_le v b.
Proof.
  intros known below gap positive. destruct (known gap positive) as [first near].
  exists first. intros n later. specialize (near n later). specialize (below n). lra.
Qed.

Lemma limsup_combine c u v a b :
  0 < c -> limsup_le u a -> limsup_le v b -> limsup_le (fun n => c * u n + v n) (c * a + b).
Proof.
  intros ? left right gap ?. destruct (right (gap / 2)) as [j near_b]; [lra |].
  destruct (left (gap / 2 / c)) as [i near_a]; [apply Rdiv_lt_0_compat; lra |].
  exists (i + j)%nat. intros n ?.
  specialize (near_a n ltac:(lia)). specialize (near_b n ltac:(lia)).
  assert (c * (gap / 2 / c) = gap / 2) by (field; lra). nra.
Qed.

Lemma limsup_later u bound : limsup_le (fun n => u (S n)) bound <-> limsup_le u bound.
Proof.
  split; intros known gap positive; destruct (known gap positive) as [first near].
  - exists (S first). intros [| n] ?; [lia | apply near; lia].
  - exists first. intros. apply near. lia.
Qed.

Lemma limit_by_limsup u a : Un_cv u a <-> limsup_le u a /\ limsup_le (fun n => - u n) (- a).
Proof.
  split.
  - intro converges.
    split; intros gap positive; destruct (converges gap positive) as [first near];
      exists first; intros n later; apply near, Rabs_def2 in later; lra.
  - intros [above below] gap ?.
    destruct (above (gap / 2)) as [i up]; [lra |]. destruct (below (gap / 2)) as [j down]; [lra |].
    exists (i + j)%nat. intros n ?. specialize (up n ltac:(lia)). specialize (down n ltac:(lia)).
    apply Rabs_def1; lra.
Qed.

Lemma limit_below u a bound : Un_cv u a -> limsup_le u bound -> a <= bound.
Proof.
  intros [_ below]%limit_by_limsup above. apply le_epsilon. intros gap positive.
  destruct (limsup_combine 1 _ _ _ _ Rlt_0_1 above below gap positive) as [n near].
  specialize (near n (le_n n)). lra.
Qed.

Lemma limit_constant c : Un_cv (fun _ => c) c.
Proof. apply limit_by_limsup. split; apply limsup_always; intro; lra. Qed.

Lemma limit_scaled c u a : Un_cv u a -> Un_cv (fun n => c * u n) (c * a).
Proof. apply CV_mult, limit_constant. Qed.

Lemma limit_later u a : Un_cv (fun n => u (S n)) a <-> Un_cv u a.
Proof. now rewrite !limit_by_limsup, (limsup_later u), (limsup_later (fun n => - u n)). Qed.

Lemma limit_of_increasing u bound :
  (forall n, u n <= u (S n)) -> (forall n, u n <= bound) -> exists a, Un_cv u a.
Proof.
  intros grows below. destruct (growing_cv u grows) as [a ?]; [| now exists a].
  exists bound. now intros _ [n ->].
Qed.

(** * Averages *)

Section Averages.
Context {State : Type}.
Implicit Types (l : list (way State)) (f g : way State -> R).

Definition possible l := forall w, In w l -> 0 < chance w.

Lemma average_cons w l f : average (w :: l) f = chance w * f w + average l f.
Proof. reflexivity. Qed.

Lemma average_app l m f : average (l ++ m) f = average l f + average m f.
Proof. induction l as [| w l IH]; [cbn; ring |]. cbn [app]. rewrite !average_cons, IH. ring. Qed.

Lemma average_linear a b f g h l : (forall w, In w l -> h w = a * f w + b * g w) ->
  average l h = a * average l f + b * average l g.
Proof.
  induction l as [| w l IH]; intro same; [cbn; ring |].
  rewrite !average_cons, IH, same; auto with datatypes. ring.
Qed.

Lemma average_ext l f g : (forall w, In w l -> f w = g w) -> average l f = average l g.
Proof.
  intro same. rewrite (average_linear 1 0 g g f); [ring |]. intros. rewrite same; trivial. ring.
Qed.

Lemma average_plus l f g : average l (fun w => f w + g w) = average l f + average l g.
Proof. rewrite (average_linear 1 1 f g); intros; ring. Qed.

Lemma average_scale l c f : average l (fun w => c * f w) = c * average l f.
Proof. rewrite (average_linear c 0 f f); intros; ring. Qed.

Lemma average_constant l c : average l (fun _ => c) = c * average l (fun _ => 1).
Proof. rewrite <- average_scale. apply average_ext. intros. ring. Qed.

Lemma average_le l f g :
  possible l -> (forall w, In w l -> f w <= g w) -> average l f <= average l g.
Proof.
  unfold possible. induction l as [| w l IH]; intros positive below; [cbn; lra |].
  rewrite !average_cons. apply Rplus_le_compat; [| auto with datatypes].
  apply Rmult_le_compat_l; auto with datatypes real.
Qed.

Lemma average_nonnegative l f : possible l -> (forall w, In w l -> 0 <= f w) -> 0 <= average l f.
Proof.
  intros. rewrite <- (Rmult_0_l (average l (fun _ => 1))), <- average_constant.
  now apply average_le.
Qed.

Lemma average_member l f w :
  possible l -> (forall w, In w l -> 0 <= f w) -> In w l -> chance w * f w <= average l f.
Proof.
  unfold possible. intros positive signs (before & later & ->)%in_split.
  rewrite average_app, average_cons.
  enough (0 <= average before f /\ 0 <= average later f) by lra.
  split; apply average_nonnegative; unfold possible; auto with datatypes.
Qed.

Lemma average_limsup l (u : nat -> way State -> R) g : possible l ->
  (forall w, In w l -> limsup_le (fun n => u n w) (g w)) ->
  limsup_le (fun n => average l (u n)) (average l g).
Proof.
  unfold possible. induction l as [| w l IH]; intros; [apply limsup_always; cbn; intros; lra |].
  apply limsup_combine; auto with datatypes.
Qed.

(** * The ways of a round *)

(** What a way is worth, by where it leads and what it earns. *)
Definition worth {A} (go : State -> R -> A) (pay : R -> A) (w : way State) : A :=
  match next w with Some y => go y (reward w) | None => pay (reward w) end.

Lemma in_through w step c l : In w (through step c l) ->
  0 < c /\ exists v, In v l /\ chance w = c * chance v /\ reward w = reward v /\ next w = next v.
Proof.
  unfold through. destruct Rlt_dec; [| easy]. intros (v & <- & ?)%in_map_iff. cbn. eauto 6.
Qed.

Lemma ways_possible (t : round State) : forall p, possible (ways t p).
Proof.
  assert (step : forall i c l, possible l -> possible (through i c l)).
  { intros i c l known w (? & v & ?%known & -> & _)%in_through. nra. }
  induction t as [| ? ? heads ? tails | ? ? each | | | |]; intro p; cbn.
  - now destruct excluded_middle_informative.
  - intros w [inside | inside]%in_app_or; revert w inside; now apply step.
  - intros w (face & _ & inside)%in_flat_map. revert w inside. now apply step.
  - destruct p; now apply step.
  - intros w [<- | []]. exact Rlt_0_1.
  - intros w [<- | []]. exact Rlt_0_1.
  - easy.
Qed.

Lemma average_through step c l go pay : 0 <= c ->
  average (through step c l) (worth go pay) = c * average l (worth go pay).
Proof.
  intro. unfold through. destruct Rlt_dec; [| replace c with 0 by lra; cbn; ring].
  induction l as [| w l IH]; [cbn; ring |]. cbn [map]. rewrite !average_cons, IH.
  unfold worth. cbn. ring.
Qed.

Lemma in_faces face size : In face (faces size) <-> (1 <= face <= size)%Z.
Proof.
  unfold faces. rewrite in_map_iff. setoid_rewrite in_seq.
  split; [intros (i & ? & ?) | exists (Z.to_nat (face - 1))]; lia.
Qed.

Lemma average_faces (later : Z -> list (way State)) size go pay : (1 <= size)%Z ->
  average (flat_map (fun face => through face (/ IZR size) (later face)) (faces size))
    (worth go pay)
  = Sum 1 size (fun face => average (later face) (worth go pay)) / IZR size.
Proof.
  intros large%IZR_le. assert (0 < / IZR size) by (apply Rinv_0_lt_compat; lra).
  unfold Sum, faces, Rdiv. rewrite Z.add_simpl_r.
  induction (Z.to_nat size) as [| n IH]; [cbn; ring |].
  rewrite seq_S, map_app, flat_map_app, average_app, IH. cbn [map flat_map fold Nat.add].
  rewrite app_nil_r, average_through by lra. ring.
Qed.

End Averages.

#[export] Hint Resolve ways_possible : core.
