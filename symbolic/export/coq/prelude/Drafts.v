(** Rounds over the rationals, which Coq can compute with, and the real rounds that they stand
    for. *)

From Coq Require Import ZArith QArith Qreals Reals List Lra Lia.
From Diceproof Require Import Numbers Games Averages Rounds.
Local Open Scope R_scope.

Inductive draft {Key : Type} : Type :=
| coin (chance : Q) (heads tails : draft)
| throw (size : Q) (rest : Z -> draft)
| pick (who : player) (first second : draft)
| go (next : Key) (reward : Q)
| pay (payoff : Q)
| stuck.
Arguments draft : clear implicits.

Fixpoint as_round {State} (q : draft State) : round State :=
  match q with
  | coin c heads tails => Coin (Q2R c) (as_round heads) (as_round tails)
  | throw size rest => Throw (Q2R size) (fun face => as_round (rest (Int_part face)))
  | pick who first second => Pick who (as_round first) (as_round second)
  | go x r => Go x (Q2R r)
  | pay r => Pay (Q2R r)
  | stuck => Stuck
  end.

Definition exact_game {State} aim (start : State) (drafts : State -> draft State) : game State :=
  {| aim := aim; start := start; rules := fun x => as_round (drafts x) |}.

Lemma Q2R_integer z : Q2R (z # 1) = IZR z.
Proof. unfold Q2R. cbn. field. Qed.

Lemma Q2R_reduced q : Q2R (Qred q) = Q2R q.
Proof. apply Qeq_eqR, Qred_correct. Qed.

Lemma compare_as_reals a b : CompareSpec (Q2R a = Q2R b) (Q2R a < Q2R b) (Q2R b < Q2R a) (a ?= b)%Q.
Proof. destruct (Qcompare_spec a b); constructor; auto using Qeq_eqR, Qlt_Rlt. Qed.

(** * Arithmetic that keeps denominators small

    The table's values share most factors of their denominators, so a few divisions find them. Coq's
    own [Qred] takes as many steps as the numbers have bits. *)

Fixpoint euclid (fuel : nat) (a b : Z) : Z :=
  match fuel, b with S fuel, Zpos _ => euclid fuel b (a mod b) | _, _ => a end.

(** [a] and [b] with a common factor taken out. *)
Definition cancelled (a b : positive) : positive * positive :=
  if (a =? b)%positive then (1, 1)%positive else
  let factor := euclid (2 * Pos.size_nat b + 2) (Zpos a) (Zpos b) in
  let a' := Z.to_pos (Zpos a / factor) in
  let b' := Z.to_pos (Zpos b / factor) in
  if (a' * b =? b' * a)%positive then (a', b') else (a, b).

Lemma cancelled_ratio a b : (fst (cancelled a b) * b = snd (cancelled a b) * a)%positive.
Proof.
  unfold cancelled. destruct (Pos.eqb_spec a b); [cbn; congruence |].
  match goal with |- context [(?x =? ?y)%positive] => destruct (Pos.eqb_spec x y) end;
    cbn [fst snd]; lia.
Qed.

Definition sum (a b : Q) : Q :=
  let '(p, q) := cancelled (Qden a) (Qden b) in (Zpos q * Qnum a + Zpos p * Qnum b) # (q * Qden a).

(** The product, for a small [c]. *)
Definition scaled (c a : Q) : Q :=
  match Qnum c with
  | Zpos top => let '(bottom, top) :=
    cancelled (Qden a) top in (Zpos top * Qnum a) # (Qden c * bottom)
  | _ => c * a
  end.

Lemma sum_real a b : Q2R (sum a b) = Q2R a + Q2R b.
Proof.
  rewrite <- Q2R_plus. apply Qeq_eqR. unfold sum.
  generalize (f_equal Zpos (cancelled_ratio (Qden a) (Qden b))). destruct cancelled as [p q].
  unfold Qeq. cbn [Qnum Qden Qplus fst snd]. rewrite !Pos2Z.inj_mul. intro same.
  apply (f_equal (Z.mul (Qnum b * Zpos (Qden a)))) in same. lia.
Qed.

Lemma scaled_real c a : Q2R (scaled c a) = Q2R c * Q2R a.
Proof.
  rewrite <- Q2R_mult. apply Qeq_eqR. unfold scaled. destruct c as [[| top |] below]; try easy.
  cbn [Qnum Qden]. generalize (f_equal Zpos (cancelled_ratio (Qden a) top)).
  destruct cancelled as [p q].
  unfold Qeq. cbn [Qnum Qden Qmult fst snd]. rewrite !Pos2Z.inj_mul. intro same.
  apply (f_equal (Z.mul (Qnum a * Zpos below))) in same. lia.
Qed.

Section Shadows.
Context {Key State : Type} (state : Key -> State).

Inductive shadows : draft Key -> round State -> Prop :=
| shadows_yes (P : Prop) q a b : P -> shadows q a -> shadows q (Test P a b)
| shadows_no (P : Prop) q a b : ~ P -> shadows q b -> shadows q (Test P a b)
| shadows_coin c x p q a b :
    Q2R c = x -> shadows p a -> shadows q b -> shadows (coin c p q) (Coin x a b)
| shadows_throw n x f g :
    Q2R n = x -> (forall k, shadows (f k) (g (IZR k))) -> shadows (throw n f) (Throw x g)
| shadows_pick who p q a b : shadows p a -> shadows q b -> shadows (pick who p q) (Pick who a b)
| shadows_go k y r x : state k = y -> Q2R r = x -> shadows (go k r) (Go y x)
| shadows_pay r x : Q2R r = x -> shadows (pay r) (Pay x)
| shadows_stuck : shadows stuck Stuck.

(** * Rating a round

    Each leaf has a score and a second score that breaks ties. There is no rating if a leaf that
    can be reached has none, or if the round can fail. *)

Variables (duel : bool) (at_go : Key -> Q -> option (Q * Q)) (at_pay : Q -> Q * Q).

Definition both (a b : option (Q * Q)) (f : Q * Q -> Q * Q -> Q * Q) : option (Q * Q) :=
  match a, b with Some a, Some b => Some (f a b) | _, _ => None end.

Definition mix (c d : Q) (a b : Q * Q) : Q * Q :=
  (sum (scaled c (fst a)) (scaled d (fst b)), sum (scaled c (snd a)) (scaled d (snd b))).

Fixpoint total (f : Z -> option (Q * Q)) (count : nat) : option (Q * Q) :=
  match count with
  | O => Some (0, 0)%Q
  | S before => both (total f before) (f (1 + Z.of_nat before)%Z) (mix 1 1)
  end.

Definition preferred (low : bool) (a b : Q * Q) : Q * Q :=
  match (fst a ?= fst b)%Q with
  | Lt => if low then a else b
  | Gt => if low then b else a
  | Eq => match (snd a ?= snd b)%Q with Lt => b | _ => a end
  end.

Fixpoint rate (q : draft Key) : option (Q * Q) :=
  match q with
  | coin c heads tails =>
      match (0 ?= c)%Q, (c ?= 1)%Q with
      | Lt, Lt => both (rate heads) (rate tails) (mix c (1 - c))
      | Eq, _ => rate tails
      | _, Eq => rate heads
      | _, _ => None
      end
  | throw size rest =>
      match Qred size with
      | Zpos n # 1 =>
          both (total (fun face => rate (rest face)) (Pos.to_nat n)) (Some (0, 0)%Q) (mix (1 # n) 0)
      | _ => None
      end
  | pick who first second => both (rate first) (rate second) (preferred (lowers duel who))
  | go k r => at_go k r
  | pay r => Some (at_pay r)
  | stuck => None
  end.

Variables (known : State -> Prop) (go_score go_tie : State -> R -> R) (pay_score pay_tie : R -> R).

Hypothesis go_rated : forall k r s, at_go k r = Some s ->
  known (state k) /\ go_score (state k) (Q2R r) = Q2R (fst s)
    /\ go_tie (state k) (Q2R r) = Q2R (snd s).
Hypothesis pay_rated : forall r,
  pay_score (Q2R r) = Q2R (fst (at_pay r)) /\ pay_tie (Q2R r) = Q2R (snd (at_pay r)).

Local Notation score := (mean_over false go_score pay_score).
Local Notation tie := (mean_over false go_tie pay_tie).

(** The round as [rate] plays it. *)
Fixpoint greedy (t : round State) : round State :=
  match t with
  | Test P a b => Test P (greedy a) (greedy b)
  | Coin c a b => Coin c (greedy a) (greedy b)
  | Throw n f => Throw n (fun face => greedy (f face))
  | Pick who a b =>
      let a := greedy a in
      let b := greedy b in
      Test ((if lowers duel who then score a < score b else score b < score a)
            \/ score a = score b /\ tie b <= tie a) a b
  | _ => t
  end.

Lemma greedy_decides t : decides (greedy t) t.
Proof. induction t; cbn; now constructor. Qed.

Lemma greedy_is_best t : score (greedy t) = mean_over duel go_score pay_score t.
Proof.
  induction t as [| | | who a first b second | | |]; cbn [greedy mean_over]; try congruence.
  - f_equal. now apply Sum_ext.
  - rewrite <- first, <- second. destruct lowers; unfold smaller, larger; decide_tests; lra.
Qed.

Definition safe (t : round State) : Prop :=
  lawful (fun _ => True) t /\ always (fun y _ => known y) (fun _ => True) t.

Definition rated (t : round State) (s : Q * Q) : Prop :=
  safe t /\ score (greedy t) = Q2R (fst s) /\ tie (greedy t) = Q2R (snd s).

Lemma both_inverse a b f s : both a b f = Some s -> exists x y, a = Some x /\ b = Some y
  /\ s = f x y.
Proof. destruct a, b; try easy. intros [= <-]. eauto. Qed.

Lemma mix_real c d a b : Q2R (fst (mix c d a b)) = Q2R c * Q2R (fst a) + Q2R d * Q2R (fst b)
  /\ Q2R (snd (mix c d a b)) = Q2R c * Q2R (snd a) + Q2R d * Q2R (snd b).
Proof. cbn [mix fst snd]. now rewrite !sum_real, !scaled_real. Qed.

Lemma total_rated f (t : Z -> round State) : (forall k s, f k = Some s -> rated (t k) s) ->
  forall count s, total f count = Some s ->
  (forall k, (1 <= k <= Z.of_nat count)%Z -> safe (t k))
  /\ fold Rplus 0 (fun k => score (greedy (t k))) 1 count = Q2R (fst s)
  /\ fold Rplus 0 (fun k => tie (greedy (t k))) 1 count = Q2R (snd s).
Proof.
  intro each. induction count as [| count IH]; cbn [total fold]; intro s.
  - intros [= <-]. cbn [fst snd]. rewrite Q2R_integer. split; [lia | easy].
  - intros (a & b & (before & -> & ->)%IH & (last & -> & ->)%each & ->)%both_inverse.
    destruct (mix_real 1 1 a b) as [-> ->]. rewrite Q2R_integer. split; [| lra].
    intros k ?. destruct (Z.eq_dec k (1 + Z.of_nat count)) as [-> |]; [trivial | apply before; lia].
Qed.

Lemma rate_sound q t : shadows q t -> forall s, rate q = Some s -> rated t s.
Proof.
  induction 1 as [P ? ? ? ? _ IH | P ? ? ? ? _ IH | c ? ? ? ? ? <- _ heads _ tails
    | size ? ? g <- _ each
                 | ? ? ? ? ? _ first _ second | ? ? ? ? <- <- | ? ? <- |];
    intro s; cbn [rate]; unfold rated, safe; cbn [greedy mean_over lawful always].
  - intros [[] ?]%IH. rewrite !If_true; tauto.
  - intros [[] ?]%IH. rewrite !If_false; tauto.
  - pose proof (Q2R_integer 0). pose proof (Q2R_integer 1).
    destruct (compare_as_reals 0 c); [| destruct (compare_as_reals c 1) ..]; try easy;
      try (exfalso; lra).
    + intros ([] & <- & <-)%tails. replace (Q2R c) with 0 by lra.
      repeat split; trivial; intros; lra.
    + intros ([] & <- & <-)%heads. replace (Q2R c) with 1 by lra.
      repeat split; trivial; intros; lra.
    + intros (x & y & ([] & -> & ->)%heads & ([] & -> & ->)%tails & ->)%both_inverse.
      destruct (mix_real c (1 - c) x y) as [-> ->]. rewrite Q2R_minus, Q2R_integer.
      repeat split; trivial; lra.
  - rewrite <- Q2R_reduced. destruct (Qred size) as [[| n |] [| |]]; try easy.
    rewrite Q2R_integer. intros (x & y & summed & _ & ->)%both_inverse.
    apply (total_rated _ (fun k => g (IZR k)) each) in summed as (faces & scores & ties).
    unfold Sum. rewrite !Int_part_IZR, Z.add_simpl_r, Z2Nat.inj_pos, scores, ties.
    destruct (mix_real (1 # n) 0 x y) as [-> ->]. rewrite Q2R_integer.
    change (Q2R (1 # n)) with (1 * / IZR (Z.pos n)). unfold Rdiv.
    split; [| split; ring]. split; [split; [apply whole_IZR | split; [apply IZR_le; lia |]] |].
    + intros _ [k ->] [?%le_IZR ?%le_IZR]. apply faces. lia.
    + intros _ [k ->] ?%le_IZR ?%le_IZR. apply faces. lia.
  - intros (x & y & ([] & -> & ->)%first & ([] & -> & ->)%second & ->)%both_inverse.
    split; [tauto |]. unfold preferred.
    destruct (compare_as_reals (fst x) (fst y)); [destruct (compare_as_reals (snd x) (snd y)) | ..];
      destruct lowers; decide_tests; lra.
  - intros ?%go_rated. tauto.
  - intros [= <-]. auto.
  - easy.
Qed.

End Shadows.

Lemma shadows_itself {State} (q : draft State) : shadows (fun x => x) q (as_round q).
Proof. induction q; cbn; constructor; trivial. intro. now rewrite Int_part_IZR. Qed.
