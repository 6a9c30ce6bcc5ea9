(** What the replay of a kernel proof needs for its logic, its algebra and its side conditions. *)

From Coq Require Import ZArith Reals Lra Psatz Classical.
From Diceproof Require Import Numbers Games Rounds.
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

(** * The rule [tautology]: the steps of a tableau *)

Section Tableau.
Context {P Q : Prop}.

Lemma not_not : ~ ~ P -> P.
Proof. exact (NNPP P). Qed.

Lemma not_or_left : ~ (P \/ Q) -> ~ P.
Proof. tauto. Qed.

Lemma not_or_right : ~ (P \/ Q) -> ~ Q.
Proof. tauto. Qed.

Lemma not_implies_left : ~ (P -> Q) -> P.
Proof. exact (not_imply_elim P Q). Qed.

Lemma not_implies_right : ~ (P -> Q) -> ~ Q.
Proof. tauto. Qed.

Lemma not_and_cases : ~ (P /\ Q) -> ~ P \/ ~ Q.
Proof. exact (not_and_or P Q). Qed.

Lemma implies_cases : (P -> Q) -> ~ P \/ Q.
Proof. exact (imply_to_or P Q). Qed.

Lemma refute_cases : P \/ Q -> (P -> False) -> (Q -> False) -> False.
Proof. tauto. Qed.

End Tableau.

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
