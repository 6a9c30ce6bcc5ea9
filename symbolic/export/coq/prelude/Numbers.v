(** Whole numbers among the reals, and sums and products over a range of integers. *)

From Coq Require Import ZArith Reals Lra Lia ClassicalDescription.
From Coq Require ClassicalEpsilon.
Local Open Scope R_scope.

(** * Definitions that theorems use *)

(** [fold op unit f low count] joins [f low], [f (low + 1)], ..., [count] terms in all. *)
Fixpoint fold (op : R -> R -> R) (unit : R) (f : Z -> R) (low : Z) (count : nat) : R :=
  match count with
  | O => unit
  | S before => op (fold op unit f low before) (f (low + Z.of_nat before)%Z)
  end.

(** Both ends are included, and the range is empty if they cross. *)
Definition Sum (low high : Z) (f : Z -> R) : R := fold Rplus 0 f low (Z.to_nat (high + 1 - low)).

Definition Product (low high : Z) (f : Z -> R) : R :=
  fold Rmult 1 f low (Z.to_nat (high + 1 - low)).

Definition factorial (k : Z) : R := INR (fact (Z.to_nat k)).

Definition If (test : Prop) (yes no : R) : R :=
  if excluded_middle_informative test then yes else no.

(** [f n] converges to [limit] as the integer [n] grows. *)
Definition tends_to (f : Z -> R) (limit : R) : Prop := Un_cv (fun n => f (Z.of_nat n)) limit.

(** The Riemann integral of [f] from [a] to [b] tends to [v] as [b] grows. *)
Definition is_integral_from (f : R -> R) (a v : R) : Prop :=
  forall gap, 0 < gap -> exists far, forall b, far <= b ->
    exists integrable : Riemann_integrable f a b, Rabs (RiemannInt integrable - v) < gap.

(** The upper incomplete gamma function. Gamma.v shows that the integral exists if [1 <= n]. *)
Definition upper_gamma (n : Z) (x : R) : R :=
  ClassicalEpsilon.epsilon (inhabits 0) (is_integral_from (fun t => powerRZ t (n - 1) * exp (- t)) x).

(** * Whole numbers

    The replayed proofs treat every number as a real, and an integer as a real that is [whole].
    [Int_part], the floor, then recovers it. *)

Definition whole (x : R) : Prop := exists z, x = IZR z.

Lemma Int_part_bounds x : IZR (Int_part x) <= x < IZR (Int_part x) + 1.
Proof. pose proof (base_Int_part x). lra. Qed.

Lemma Int_part_unique x z : IZR z <= x < IZR z + 1 -> Int_part x = z.
Proof.
  intro. pose proof (Int_part_bounds x).
  assert (Int_part x < z + 1 /\ z < Int_part x + 1)%Z; [| lia].
  split; apply lt_IZR; rewrite plus_IZR; lra.
Qed.

Lemma Int_part_IZR z : Int_part (IZR z) = z.
Proof. apply Int_part_unique. lra. Qed.

Lemma If_true (test : Prop) yes no : test -> If test yes no = yes.
Proof. unfold If. destruct excluded_middle_informative; tauto. Qed.

Lemma If_false (test : Prop) yes no : ~ test -> If test yes no = no.
Proof. unfold If. destruct excluded_middle_informative; tauto. Qed.

Lemma If_iff (p q : Prop) a b c d : (p <-> q) -> a = c -> b = d -> If p a b = If q c d.
Proof. unfold If. do 2 destruct excluded_middle_informative; tauto. Qed.

Lemma powerRZ_natural x k : (0 <= k)%Z -> powerRZ x k = x ^ Z.to_nat k.
Proof. intro. rewrite pow_powerRZ, Z2Nat.id; trivial. Qed.

Lemma IZR_power a k : (0 <= k)%Z -> IZR (a ^ k) = powerRZ (IZR a) k.
Proof. intro. rewrite powerRZ_natural, pow_IZR, Z2Nat.id; trivial. Qed.

Lemma whole_IZR z : whole (IZR z).
Proof. now exists z. Qed.

Lemma whole_plus {a b} : whole a -> whole b -> whole (a + b).
Proof. intros [i ->] [j ->]. rewrite <- plus_IZR. apply whole_IZR. Qed.

Lemma whole_minus {a b} : whole a -> whole b -> whole (a - b).
Proof. intros [i ->] [j ->]. rewrite <- minus_IZR. apply whole_IZR. Qed.

Lemma whole_times {a b} : whole a -> whole b -> whole (a * b).
Proof. intros [i ->] [j ->]. rewrite <- mult_IZR. apply whole_IZR. Qed.

Lemma whole_opposite {a} : whole a -> whole (- a).
Proof. intros [i ->]. rewrite <- opp_IZR. apply whole_IZR. Qed.

Lemma whole_power {a} (k : N) : whole a -> whole (powerRZ a (Int_part (IZR (Z.of_N k)))).
Proof. intros [i ->]. rewrite Int_part_IZR, <- IZR_power by lia. apply whole_IZR. Qed.

Lemma whole_If {test a b} : whole a -> whole b -> whole (If test a b).
Proof. unfold If. now destruct excluded_middle_informative. Qed.

(** * Sums and products *)

Lemma fold_range_step op unit f low high : (low <= high + 1)%Z ->
  fold op unit f low (Z.to_nat (high + 1 + 1 - low))
  = op (fold op unit f low (Z.to_nat (high + 1 - low))) (f (high + 1)%Z).
Proof.
  intro. replace (Z.to_nat (high + 1 + 1 - low)) with (S (Z.to_nat (high + 1 - low))) by lia.
  cbn. do 2 f_equal. lia.
Qed.

Lemma fold_ext op unit f g low count :
  (forall k, (low <= k < low + Z.of_nat count)%Z -> f k = g k) ->
  fold op unit f low count = fold op unit g low count.
Proof.
  induction count as [| count IH]; intro same; cbn; trivial.
  rewrite IH, same; trivial; [lia | intros; apply same; lia].
Qed.

Lemma Sum_empty low high f : (high < low)%Z -> Sum low high f = 0.
Proof. intro. unfold Sum. now replace (Z.to_nat _) with O by lia. Qed.

Lemma Product_empty low high f : (high < low)%Z -> Product low high f = 1.
Proof. intro. unfold Product. now replace (Z.to_nat _) with O by lia. Qed.

Lemma Sum_step low high f :
  (low <= high + 1)%Z -> Sum low (high + 1) f = Sum low high f + f (high + 1)%Z.
Proof. apply fold_range_step. Qed.

Lemma Product_step low high f :
  (low <= high + 1)%Z -> Product low (high + 1) f = Product low high f * f (high + 1)%Z.
Proof. apply fold_range_step. Qed.

Lemma Sum_ext low high f g :
  (forall k, (low <= k <= high)%Z -> f k = g k) -> Sum low high f = Sum low high g.
Proof. intro same. apply fold_ext. intros. apply same. lia. Qed.

Lemma Product_ext low high f g :
  (forall k, (low <= k <= high)%Z -> f k = g k) -> Product low high f = Product low high g.
Proof. intro same. apply fold_ext. intros. apply same. lia. Qed.

Lemma Sum_le low high f g :
  (forall k, (low <= k <= high)%Z -> f k <= g k) -> Sum low high f <= Sum low high g.
Proof.
  unfold Sum. intro below. remember (Z.to_nat _) as count.
  assert (short : (count <= Z.to_nat (high + 1 - low))%nat) by lia. clear Heqcount.
  induction count; cbn; [lra |]. apply Rplus_le_compat; [apply IHcount | apply below]; lia.
Qed.

Lemma Sum_ones n : (0 <= n)%Z -> Sum 1 n (fun _ => 1) = IZR n.
Proof.
  revert n. apply natlike_ind; [reflexivity |]. intros n ? known.
  unfold Z.succ. now rewrite Sum_step, known, plus_IZR by lia.
Qed.

Lemma Sum_first low high f : (low <= high)%Z -> Sum low high f = f low + Sum (low + 1) high f.
Proof.
  revert high. apply Z.le_ind; [now intros ? ? -> | |].
  - replace low with (low - 1 + 1)%Z at 2 by lia.
    rewrite Sum_step, !Sum_empty, Z.sub_add by lia. ring.
  - intros high ? known. unfold Z.succ. rewrite !Sum_step, known by lia. ring.
Qed.
