(** What the replay of a kernel proof needs for its algebra, and to state its result plainly. *)

From Coq Require Import ZArith QArith Qround Qreals Qcanon Reals List Bool Lra Lia Psatz.
From Coq Require Import Classical FunctionalExtensionality.
From Diceproof Require Import Numbers Games Rounds Bellman Drafts Finite.
Local Open Scope R_scope.

(** * The kernel's binders, over a real variable *)

Definition sum_over (f : R -> R) low high :=
  Sum (Int_part low) (Int_part high) (fun k => f (IZR k)).

Definition product_over (f : R -> R) low high :=
  Product (Int_part low) (Int_part high) (fun k => f (IZR k)).

Definition has_limit (f : R -> R) limit := tends_to (fun n => f (IZR n)) limit.

(** When it compares two terms, Coq should unfold the replay's own definitions before these. *)
Strategy 100 [If Sum Product Int_part whole IZR powerRZ factorial upper_gamma tends_to the Rle].
Strategy 100 [Rminus Rdiv sqrt exp PI].
Strategy 50 [sum_over product_over has_limit].

(** * The rule [combine]: signs that can be read off *)

Inductive sign := Zero | Positive | Nonnegative | Unknown.

Definition signed (s : sign) (x : R) : Prop :=
  match s with Zero => x = 0 | Positive => 0 < x | Nonnegative => 0 <= x | Unknown => True end.

Definition sign_of_sum (s t : sign) : sign :=
  match s, t with
  | Unknown, _ | _, Unknown => Unknown
  | Positive, _ | _, Positive => Positive
  | Zero, Zero => Zero
  | _, _ => Nonnegative
  end.

Definition sign_of_product (s t : sign) : sign :=
  match s, t with
  | Zero, _ | _, Zero => Zero
  | Unknown, _ | _, Unknown => Unknown
  | Positive, Positive => Positive
  | _, _ => Nonnegative
  end.

Lemma unsigned x : signed Unknown x.
Proof. easy. Qed.

Lemma signed_zero : signed Zero 0.
Proof. easy. Qed.

Lemma signed_integer p : signed Positive (IZR (Zpos p)).
Proof. now apply IZR_lt. Qed.

Lemma signed_plus {s t a b} : signed s a -> signed t b -> signed (sign_of_sum s t) (a + b).
Proof. destruct s, t; cbn; trivial; lra. Qed.

Lemma signed_times {s t a b} : signed s a -> signed t b -> signed (sign_of_product s t) (a * b).
Proof. destruct s, t; cbn; trivial; intros; subst; nra. Qed.

Lemma signed_over {s t a b} : signed s a -> signed t b ->
  signed (sign_of_product s match t with Positive => Positive | _ => Unknown end) (a / b).
Proof. intros. apply signed_times; trivial. destruct t; cbn; auto using Rinv_0_lt_compat. Qed.

Lemma signed_power {s a} n : signed s a ->
  signed match s with Zero => Nonnegative | _ => s end (a ^ n).
Proof. destruct s; cbn; auto using pow_lt, pow_le with real. Qed.

Lemma signed_even_power a half : signed Nonnegative (a ^ (2 * half)).
Proof. cbn [signed]. rewrite pow_mult. apply pow_le. nra. Qed.

Lemma weakly {s x} : signed s x -> signed match s with Unknown => s | _ => Nonnegative end x.
Proof. destruct s; cbn; lra. Qed.

(** A comparison says that a gap has a sign. *)
Lemma gap_equal {a b} : a = b <-> signed Zero (b - a).
Proof. cbn. lra. Qed.

Lemma gap_less {a b} : a < b <-> signed Positive (b - a).
Proof. cbn. lra. Qed.

Lemma gap_at_most {a b} : a <= b <-> signed Nonnegative (b - a).
Proof. cbn. lra. Qed.

Lemma gap_not_less {a b} : ~ b < a <-> signed Nonnegative (b - a).
Proof. cbn. lra. Qed.

Lemma gap_not_at_most {a b} : ~ b <= a <-> signed Positive (b - a).
Proof. cbn. lra. Qed.

Lemma gap_false : False <-> signed Positive (0 - 0).
Proof. cbn. lra. Qed.

Lemma from_zero {s x} : signed s (x - 0) -> signed s x.
Proof. now rewrite Rminus_0_r. Qed.

Lemma by_witness {s gap} witness : signed s witness -> gap = witness -> signed s gap.
Proof. now intros ? ->. Qed.

(** * Identities *)

Ltac literal_powers :=
  rewrite !Int_part_IZR; cbv beta iota zeta delta [powerRZ Pos.to_nat Pos.iter_op Init.Nat.add].

Ltac nonzero := repeat split; first [assumption | lra].

Ltac polynomial_identity := first [ring | field; nonzero].

(** Where [field] would ask for other guards than the kernel's, name the divisors first. *)
Ltac clear_divisors :=
  repeat match goal with
         | _ : ?d <> 0 |- context [_ / ?d] => tryif is_var d then fail else set d in *
         end;
  field_simplify_eq; [| nonzero ..];
  match goal with named := _ : R |- _ => subst named end.

Ltac rational_identity := first [field; nonzero | clear_divisors; rational_identity].

(** * Side conditions of the rules about games *)

Ltac whole_number :=
  lazymatch goal with
  | |- whole (IZR _) => apply whole_IZR
  | |- whole (_ + _) => apply whole_plus; whole_number
  | |- whole (_ - _) => apply whole_minus; whole_number
  | |- whole (_ * _) => apply whole_times; whole_number
  | |- whole (- _) => apply whole_opposite; whole_number
  | |- whole (If _ _ _) => apply whole_If; whole_number
  | |- whole (powerRZ _ (Int_part (IZR ?k))) => apply (whole_power (Z.to_N k)); whole_number
  | |- _ => assumption
  end.

Ltac guarded :=
  hnf;
  lazymatch goal with
  | |- True => exact I
  | |- exists _, ?x = _ => change (whole x); whole_number
  | |- _ /\ _ => split; guarded
  | |- forall _, _ => intro; guarded
  | |- ?a < ?b \/ _ => change (a <= b); first [assumption | tauto | lra]
  end.

Ltac decided :=
  lazymatch goal with
  | |- decides ?played ?t =>
      let played := eval hnf in played in
      let t := eval hnf in t in
      change (decides played t); repeat (constructor || intro)
  end.

Ltac by_chance_alone := hnf; repeat (split || intro).

Ltac pinned := intros ? ? [] same; hnf in same; cbn in same |- *; intuition congruence.

(** * A draft that was written from the same terms as a round stands for it *)

Definition tells (b : bool) (P : Prop) : Prop := if b then P else ~ P.

Lemma tells_iff b P : (b = true <-> P) -> tells b P.
Proof. destruct b; cbn; intuition easy. Qed.

Lemma tells_true {b P} : tells b P -> P -> b = true.
Proof. now destruct b. Qed.

Lemma tells_equal a b x y : Q2R a = x -> Q2R b = y -> tells (Qeq_bool a b) (x = y).
Proof. intros <- <-. apply tells_iff, equal_real. Qed.

Lemma tells_at_most a b x y : Q2R a = x -> Q2R b = y -> tells (Qle_bool a b) (x <= y).
Proof. intros <- <-. apply tells_iff, at_most_real. Qed.

Lemma tells_less a b x y : Q2R a = x -> Q2R b = y -> tells (negb (Qle_bool b a)) (x < y).
Proof. intros p q. generalize (tells_at_most _ _ _ _ q p). destruct Qle_bool; cbn; lra. Qed.

Lemma tells_and a b P Q : tells a P -> tells b Q -> tells (a && b) (P /\ Q).
Proof. destruct a, b; cbn; tauto. Qed.

Lemma tells_or a b P Q : tells a P -> tells b Q -> tells (a || b) (P \/ Q).
Proof. destruct a, b; cbn; tauto. Qed.

Lemma tells_implies a b (P Q : Prop) : tells a P -> tells b Q -> tells (implb a b) (P -> Q).
Proof. destruct a, b; cbn; tauto. Qed.

Lemma tells_not a P : tells a P -> tells (negb a) (~ P).
Proof. now destruct a. Qed.

Lemma exact_if (b : bool) P p q x y :
  tells b P -> Q2R p = x -> Q2R q = y -> Q2R (if b then p else q) = If P x y.
Proof. destruct b; intros; [rewrite If_true | rewrite If_false]; trivial. Qed.

Lemma exact_inverse q : Q2R (/ q) = / Q2R q.
Proof.
  destruct (Qeq_dec q 0) as [zero |]; [| now apply Q2R_inv].
  rewrite (Qeq_eqR (/ q) 0), (Qeq_eqR q 0), Q2R_integer, Rinv_0; now rewrite ?zero.
Qed.

Lemma exact_floor q x : Q2R q = x -> Qfloor q = Int_part x.
Proof.
  intros <-. symmetry. apply Int_part_unique. rewrite <- plus_IZR, <- !Q2R_integer.
  split; [apply Qle_Rle, Qfloor_le | apply Qlt_Rlt, Qlt_floor].
Qed.

Lemma exact_power q k : Q2R (q ^ k) = powerRZ (Q2R q) k.
Proof.
  assert (natural : forall p, Q2R (q ^ Zpos p) = powerRZ (Q2R q) (Zpos p))
    by (intro; apply RMicromega.Q2RpowerRZ; lia).
  destruct k as [| p | p]; [apply Q2R_integer | apply natural |].
  change (Q2R (/ q ^ Zpos p) = / powerRZ (Q2R q) (Zpos p)). now rewrite exact_inverse, natural.
Qed.

Lemma shadows_test {Key State} (state : Key -> State) (b : bool) P p q s t :
  tells b P -> shadows state p s -> shadows state q t ->
    shadows state (if b then p else q) (Test P s t).
Proof. destruct b; intros; [apply shadows_yes | apply shadows_no]; trivial. Qed.

Lemma canonical_real (a b : Qc) : Q2R a = Q2R b -> a = b.
Proof. intro. now apply Qc_is_canon, eqR_Qeq. Qed.

Ltac exact_number :=
  lazymatch goal with
  | |- Q2R (_ # 1) = _ => rewrite Q2R_integer; first [reflexivity | f_equal; exact_number]
  | |- Q2R (_ + _) = _ => rewrite Q2R_plus; apply f_equal2; exact_number
  | |- Q2R (_ - _) = _ => rewrite Q2R_minus; apply f_equal2; exact_number
  | |- Q2R (_ * _) = _ => rewrite Q2R_mult; apply f_equal2; exact_number
  | |- Q2R (- _) = _ => rewrite Q2R_opp; apply f_equal; exact_number
  | |- Q2R (_ / _) = _ =>
      unfold Qdiv at 1; rewrite Q2R_mult, exact_inverse; apply (f_equal2 Rdiv); exact_number
  | |- Q2R (_ ^ _) = _ => rewrite exact_power; apply f_equal2; exact_number
  | |- Q2R (if _ then _ else _) = _ => apply exact_if; exact_number
  | |- Q2R (this (Q2Qc _)) = _ => etransitivity; [apply Q2R_reduced | exact_number]
  | |- Qfloor _ = _ => apply exact_floor; exact_number
  | |- tells true _ => exact I
  | |- tells false _ => exact (fun no => no)
  | |- tells (_ && _) _ => apply tells_and; exact_number
  | |- tells (_ || _) _ => apply tells_or; exact_number
  | |- tells (implb _ _) _ => apply tells_implies; exact_number
  | |- tells _ (_ = _) => apply tells_equal; exact_number
  | |- tells _ (_ <= _) => apply tells_at_most; exact_number
  | |- tells _ (_ < _) => apply tells_less; exact_number
  | |- tells _ (~ _) => apply tells_not; exact_number
  | |- _ => reflexivity
  end.

(** [unfolded] exposes the state that a key stands for. *)
Ltac shadow unfolded :=
  lazymatch goal with
  | |- shadows _ (if _ then _ else _) _ => apply shadows_test; [exact_number | shadow unfolded ..]
  | |- shadows _ (go _ _) _ => apply shadows_go; [unfolded; f_equal |]; exact_number
  | |- shadows _ (throw _ _) _ => apply shadows_throw; [exact_number | intro; shadow unfolded]
  | |- shadows _ (coin _ _ _) _ => apply shadows_coin; [exact_number | shadow unfolded ..]
  | |- shadows _ (pick _ _ _) _ => apply shadows_pick; shadow unfolded
  | |- shadows _ (pay _) _ => apply shadows_pay; exact_number
  | |- _ => apply shadows_stuck
  end.

Lemma exit_covered {Key State} {state : Key -> State} {I : State -> Prop} {V k worth others} x v :
  state k = x -> Q2R worth = v -> I x -> V x = v ->
  Forall (is_exit state I V) others -> Forall (is_exit state I V) ((k, worth) :: others).
Proof. intros <- <- ? ?. now constructor. Qed.

(** * From the replay's reals to Coq's integers and powers *)

Lemma plain_floor x z : x = IZR z -> Int_part x = z.
Proof. intros ->. apply Int_part_IZR. Qed.

Lemma plain_power x y k : x = y -> (0 <= k)%Z -> powerRZ x (Int_part (IZR k)) = y ^ Z.to_nat k.
Proof. intros ->. rewrite Int_part_IZR. apply powerRZ_natural. Qed.

Lemma plain_integer_power x a k : x = IZR a -> (0 <= k)%Z ->
  powerRZ x (Int_part (IZR k)) = IZR (a ^ k).
Proof. intros -> ?. now rewrite Int_part_IZR, IZR_power. Qed.

Lemma plain_equal x y a b : x = IZR a -> y = IZR b -> (x = y <-> a = b).
Proof. intros -> ->. split; [apply eq_IZR | congruence]. Qed.

Lemma plain_at_most x y a b : x = IZR a -> y = IZR b -> (x <= y <-> (a <= b)%Z).
Proof. intros -> ->. split; [apply le_IZR | apply IZR_le]. Qed.

Lemma plain_less x y a b : x = IZR a -> y = IZR b -> (x < y <-> (a < b)%Z).
Proof. intros -> ->. split; [apply lt_IZR | apply IZR_lt]. Qed.

Lemma plain_integers (P : R -> Prop) (Q : Z -> Prop) :
  (forall z, P (IZR z) <-> Q z) -> ((forall x, whole x -> P x) <-> forall z, Q z).
Proof.
  intro same. split; [intros all z | intros all _ [z ->]]; apply same; auto using whole_IZR.
Qed.

Lemma plain_reals (P Q : R -> Prop) : (forall x, P x <-> Q x) ->
  ((forall x, P x) <-> forall x, Q x).
Proof. firstorder. Qed.

Lemma plain_implies (P Q P' Q' : Prop) : (P <-> P') -> (Q <-> Q') -> ((P -> Q) <-> (P' -> Q')).
Proof. tauto. Qed.

Lemma plain_iff (P Q P' Q' : Prop) : (P <-> P') -> (Q <-> Q') -> ((P <-> Q) <-> (P' <-> Q')).
Proof. tauto. Qed.

Lemma plain_whole x y : whole x -> x = y -> x = IZR (Int_part y).
Proof. intros [z ->] <-. now rewrite Int_part_IZR. Qed.

Lemma plain_same (P Q : Prop) : P = Q -> (P <-> Q).
Proof. now intros ->. Qed.

Lemma plain_apply {A B} (f g : A -> B) a b : f = g -> a = b -> f a = g b.
Proof. congruence. Qed.

(** Prove that a statement as replayed, on the left, says what its plain form on the right does. *)
Ltac plain :=
  lazymatch goal with
  | |- ?a = ?a => reflexivity
  | |- ?a <-> ?a => reflexivity
  | |- _ <-> forall _ : Z, _ => apply plain_integers; intro; plain
  | |- _ <-> forall _ : R, _ => apply plain_reals; intro; plain
  | |- _ <-> (_ -> _) => apply plain_implies; plain
  | |- _ <-> ~ _ => apply not_iff_compat; plain
  | |- _ <-> _ /\ _ => apply Morphisms_Prop.and_iff_morphism; plain
  | |- _ <-> _ \/ _ => apply Morphisms_Prop.or_iff_morphism; plain
  | |- _ <-> (_ <-> _) => apply plain_iff; plain
  | |- _ <-> _ = _ :> Z => apply plain_equal; plain
  | |- _ <-> (_ <= _)%Z => apply plain_at_most; plain
  | |- _ <-> (_ < _)%Z => apply plain_less; plain
  | |- _ <-> _ => apply plain_same; plain
  | |- IZR (Int_part _) = IZR (Int_part _) => do 2 apply f_equal; plain
  | |- Int_part _ = _ => apply plain_floor; plain
  | |- If _ _ _ = IZR (Int_part _) => apply plain_whole; [whole_number | plain]
  | |- _ = IZR (_ + _) => rewrite plus_IZR; plain
  | |- _ = IZR (_ - _) => rewrite minus_IZR; plain
  | |- _ = IZR (_ * _) => rewrite mult_IZR; plain
  | |- _ = IZR (- _) => rewrite opp_IZR; plain
  | |- _ = IZR (_ ^ _) => apply plain_integer_power; [plain | easy]
  | |- powerRZ _ (Int_part (IZR ?k)) = _ ^ _ => apply (plain_power _ _ k); [plain | easy]
  | |- If _ _ _ = _ => apply If_iff; plain
  | |- (fun _ => _) = _ => apply functional_extensionality; intro; plain
  | |- _ => apply plain_apply; plain
  end.

Lemma restated {P Q : Prop} : P -> (P <-> Q) -> Q.
Proof. tauto. Qed.

Ltac restate replayed :=
  apply (restated replayed);
  cbv beta delta [sum_over product_over has_limit mean value minimax variance pmf cdf]; plain.

(** An equation for a quantity, whatever stands in for a missing one, shows that it exists. *)
Ltac spell_out replayed :=
  let stand_in := fresh "stand_in" in
  intros; apply the_determined; intro stand_in;
  repeat match goal with H : _ |- _ => tryif constr_eq H stand_in then fail else revert H end;
  restate (replayed stand_in).
