(** A draft that was written from the same terms as a round stands for it. *)

From Coq Require Import ZArith QArith Qround Qreals Qcanon Reals List Bool Lra Lia.
From Diceproof Require Import Numbers Games Drafts Finite.
Local Open Scope R_scope.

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

(** Unfolding a draft may already have taken a branch whose test is a constant. *)
Ltac exact_number :=
  lazymatch goal with
  | |- Q2R _ = If True _ _ => rewrite (If_true True) by exact I; cbv iota; exact_number
  | |- Q2R _ = If False _ _ => rewrite (If_false False) by tauto; cbv iota; exact_number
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
