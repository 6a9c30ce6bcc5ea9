(** The incomplete gamma integral at a whole order is a finite sum, by integration by parts. *)

From Coq Require Import ZArith Reals Lra Lia Psatz ClassicalEpsilon FunctionalExtensionality.
From Diceproof Require Import Numbers.
Local Open Scope R_scope.

Lemma integral_from_unique f a v w : is_integral_from f a v -> is_integral_from f a w -> v = w.
Proof.
  intros to_v to_w. apply cond_eq. intros gap ?.
  destruct (to_v (gap / 2)) as [b near_v], (to_w (gap / 2)) as [c near_w]; try lra.
  destruct (near_v _ (Rmax_l b c)) as [i ?%Rabs_def2], (near_w _ (Rmax_r b c)) as [j ?%Rabs_def2].
  pose proof (RiemannInt_P5 i j). apply Rabs_def1; lra.
Qed.

Lemma fundamental_theorem f F a b : a <= b -> continuity f ->
  (forall x, derivable_pt_lim F x (f x)) ->
  exists integrable : Riemann_integrable f a b, RiemannInt integrable = F b - F a.
Proof.
  intros ordered continuous derivative.
  pose (inside x (_ : a <= x <= b) := continuous x).
  exists (continuity_implies_RiemannInt ordered inside).
  rewrite (RiemannInt_P20 ordered (FTC_P1 ordered inside)).
  destruct (antiderivative_Ucte f _ F a b (RiemannInt_P29 ordered inside)) as [c same].
  - split; trivial. intros x _. now exists (exist _ (f x) (derivative x)).
  - rewrite !same by lra. ring.
Qed.

(** The integral of [t ^ m * exp (- t)] from [x] on, as integration by parts gives it. *)
Fixpoint by_parts (m : nat) (x : R) : R :=
  x ^ m * exp (- x) + match m with O => 0 | S less => INR m * by_parts less x end.

Lemma integrand_derivative m x :
  derivable_pt_lim (fun t => t ^ m * exp (- t)) x
    (INR m * x ^ pred m * exp (- x) + x ^ m * (exp (- x) * - (1))).
Proof.
  apply (derivable_pt_lim_mult (fun t => t ^ m) (fun t => exp (- t))).
  - apply derivable_pt_lim_pow.
  - apply (derivable_pt_lim_comp (- id)%F exp); [| apply derivable_pt_lim_exp].
    apply derivable_pt_lim_opp, derivable_pt_lim_id.
Qed.

Lemma by_parts_derivative m x : derivable_pt_lim (by_parts m) x (- (x ^ m * exp (- x))).
Proof.
  assert (equal : forall f a b, derivable_pt_lim f x a -> a = b -> derivable_pt_lim f x b)
    by now intros f a b ? <-.
  induction m as [| m IH]; eapply equal.
  - exact (derivable_pt_lim_plus _ _ _ _ _ (integrand_derivative 0 x) (derivable_pt_lim_const 0 x)).
  - cbn. ring.
  - exact (derivable_pt_lim_plus _ _ _ _ _ (integrand_derivative (S m) x)
             (derivable_pt_lim_scal _ (INR (S m)) _ _ IH)).
  - cbn [pred]. ring.
Qed.

Lemma integrand_bounded m : exists c, forall t, 0 <= t -> 0 <= t ^ m * exp (- t) <= c.
Proof.
  assert (decay : forall t, 0 <= t -> 0 < exp (- t) /\ (1 + t) * exp (- t) <= 1).
  { intros t ?. pose proof (exp_pos (- t)). pose proof (exp_ineq1_le t).
    assert (exp t * exp (- t) = 1) by now rewrite <- exp_plus, Rplus_opp_r, exp_0. nra. }
  induction m as [| m [c IH]].
  - exists 1. intros t positive. destruct (decay t positive). cbn. nra.
  - exists (2 ^ S m * c). intros t ?. pose (h := t / 2).
    replace (t ^ S m * exp (- t)) with (2 ^ S m * ((h ^ m * exp (- h)) * (h * exp (- h)))).
    + assert (half : 0 <= h) by (unfold h; lra). destruct (decay h half). specialize (IH h half).
      assert (0 < 2 ^ S m) by (apply pow_lt; lra). assert (0 <= h * exp (- h) <= 1) by nra.
      split; [apply Rmult_le_pos | apply Rmult_le_compat_l]; nra.
    + replace (- t) with (- h + - h) by (unfold h; field).
      replace t with (2 * h) by (unfold h; field). rewrite exp_plus, Rpow_mult_distr. cbn. ring.
Qed.

Lemma by_parts_small m : exists c, forall t, 0 <= t -> 0 <= t * by_parts m t <= c.
Proof.
  induction m as [| m [c IH]].
  - destruct (integrand_bounded 1) as [c bound]. exists c. intros t ?%bound. cbn in *. lra.
  - destruct (integrand_bounded (S (S m))) as [d bound]. exists (d + INR (S m) * c).
    intros t positive. specialize (bound t positive). specialize (IH t positive).
    pose proof (pos_INR (S m)). cbn [by_parts pow] in *. nra.
Qed.

Lemma by_parts_integral m x : is_integral_from (fun t => t ^ m * exp (- t)) x (by_parts m x).
Proof.
  intros gap ?. destruct (by_parts_small m) as [c small].
  exists (Rabs x + Rabs (c / gap) + 1). intros b ?.
  pose proof (Rle_abs x). pose proof (Rle_abs (c / gap)).
  pose proof (Rabs_pos x). pose proof (Rabs_pos (c / gap)).
  destruct (fundamental_theorem (fun t => t ^ m * exp (- t)) (- by_parts m)%F x b) as [i area].
  - lra.
  - intro t. apply derivable_continuous_pt. eexists. apply integrand_derivative.
  - intro t. rewrite <- (Ropp_involutive (_ * _)). apply derivable_pt_lim_opp, by_parts_derivative.
  - exists i. rewrite area. unfold opp_fct. specialize (small b ltac:(lra)).
    assert (c / gap * gap = c) by (field; lra). assert (c < b * gap) by nra.
    apply Rabs_def1; nra.
Qed.

Lemma by_parts_sum m x :
  by_parts m x = INR (fact m) * exp (- x) * Sum 0 (Z.of_nat m) (fun k => powerRZ x k / factorial k).
Proof.
  induction m as [| m IH]; [unfold Sum, factorial; simpl; field |].
  rewrite Nat2Z.inj_succ, <- Z.add_1_r, Sum_step, Z.add_1_r, <- Nat2Z.inj_succ by lia.
  unfold factorial at 2. cbn [by_parts]. rewrite IH, <- pow_powerRZ, Nat2Z.id, fact_simpl, mult_INR.
  field. split; [apply INR_fact_neq_0 | now apply not_0_INR].
Qed.

Theorem upper_gamma_integral n x : (1 <= n)%Z ->
  is_integral_from (fun t => powerRZ t (n - 1) * exp (- t)) x
    (factorial (n - 1) * exp (- x) * Sum 0 (n - 1) (fun k => powerRZ x k / factorial k)).
Proof.
  intro. destruct (Z_of_nat_complete (n - 1)) as [m ->]; [lia |].
  unfold factorial at 1. rewrite Nat2Z.id, <- by_parts_sum.
  replace (fun t => powerRZ t (Z.of_nat m) * exp (- t)) with (fun t => t ^ m * exp (- t)).
  - apply by_parts_integral.
  - apply functional_extensionality. intro. now rewrite pow_powerRZ.
Qed.

Corollary upper_gamma_finite n x : (1 <= n)%Z ->
  upper_gamma n x
  = factorial (n - 1) * exp (- x) * Sum 0 (n - 1) (fun k => powerRZ x k / factorial k).
Proof.
  intros integral%(upper_gamma_integral n x). apply integral_from_unique with (2 := integral).
  unfold upper_gamma. apply epsilon_spec. eauto.
Qed.
