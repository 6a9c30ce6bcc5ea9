(** The Gaussian integral, with a rate.

    The proof is the classical one: [gauss t ^ 2 + 2 * remainder t] has derivative zero, and the
    remainder falls as fast as the bell curve. *)

From Coq Require Import Reals Lra Psatz.
Local Set Warnings "-ambiguous-paths".
From Coquelicot Require Import Coquelicot.
From Diceproof Require Import Numbers.
Local Open Scope R_scope.

Definition bell (u : R) : R := exp (- (u * u) / 2).

Definition gauss (t : R) : R := RInt bell 0 t.

Ltac smooth :=
  apply (@ex_derive_continuous R_AbsRing R_NormedModule); unfold bell; auto_derive; trivial; nra.
Ltac integrable := apply (@ex_RInt_continuous R_CompleteNormedModule); intros; smooth.

Lemma exp_monotone a b : a <= b -> exp a <= exp b.
Proof. intros [less | ->]; [left; now apply exp_increasing | lra]. Qed.

Lemma RInt_between f a b low high : a <= b -> ex_RInt f a b ->
  (forall x, a < x < b -> low <= f x <= high) -> (b - a) * low <= RInt f a b <= (b - a) * high.
Proof.
  intros ordered integral bounds.
  replace ((b - a) * low) with (RInt (fun _ => low) a b) by now rewrite RInt_const.
  replace ((b - a) * high) with (RInt (fun _ => high) a b) by now rewrite RInt_const.
  split; apply RInt_le; trivial; try apply ex_RInt_const; apply bounds.
Qed.

Lemma gauss_zero : gauss 0 = 0.
Proof. apply (@RInt_point R_CompleteNormedModule). Qed.

Lemma gauss_derivative (t : R) : is_derive gauss t (bell t).
Proof.
  apply (is_derive_RInt bell gauss 0 t); [| smooth].
  apply filter_forall. intro. apply (@RInt_correct R_CompleteNormedModule). integrable.
Qed.

Lemma gauss_between a b :
  0 <= a -> a <= b -> (b - a) * bell b <= gauss b - gauss a <= (b - a) * bell a.
Proof.
  intros. replace (gauss b - gauss a) with (RInt bell a b).
  - apply RInt_between; [trivial | integrable | intros; split; apply exp_monotone; nra].
  - unfold gauss. rewrite <- (RInt_Chasles bell 0 a b) by integrable. cbn. lra.
Qed.

Lemma gauss_nonnegative t : 0 <= t -> 0 <= gauss t.
Proof.
  intro. destruct (gauss_between 0 t) as [low _]; try lra.
  rewrite gauss_zero in low. assert (0 < bell t) by apply exp_pos. nra.
Qed.

Definition slice (t x : R) : R := bell t * bell (t * x) / (1 + x * x).

Definition remainder (t : R) : R := RInt (slice t) 0 1.

Lemma slice_derivative (t x : R) : is_derive (fun u => slice u x) t (- bell t * (t * bell (t * x))).
Proof. unfold slice, bell. auto_derive; trivial. unfold Rdiv. field. nra. Qed.

Lemma remainder_derivative (t : R) : is_derive remainder t (- bell t * gauss t).
Proof.
  replace (- bell t * gauss t) with (RInt (fun x => Derive (fun u => slice u x) t) 0 1).
  - apply (is_derive_RInt_param slice).
    + apply filter_forall. intros. eexists. apply slice_derivative.
    + intros x _. apply continuity_2d_pt_ext with (fun u v => - bell u * (u * bell (u * v))).
      { intros. symmetry. apply is_derive_unique, slice_derivative. }
      assert (forall u, continuity_pt bell u) by (intro; apply continuity_pt_filterlim; smooth).
      repeat first [ apply continuity_2d_pt_id1 | apply continuity_2d_pt_id2
                   | apply (continuity_1d_2d_pt_comp bell); [trivial |]
                   | apply continuity_2d_pt_opp | apply continuity_2d_pt_mult ].
    + apply filter_forall. intro. unfold slice. integrable.
  - apply is_RInt_unique.
    apply is_RInt_ext with (fun x => scal (- bell t) (scal t (bell (t * x + 0)))).
    { intros. rewrite Rplus_0_r. symmetry. apply is_derive_unique, slice_derivative. }
    apply (@is_RInt_scal R_NormedModule), (@is_RInt_comp_lin R_NormedModule).
    replace (t * 0 + 0) with 0 by ring. replace (t * 1 + 0) with t by ring.
    apply (@RInt_correct R_CompleteNormedModule). integrable.
Qed.

Lemma remainder_at_zero : remainder 0 = PI / 4.
Proof.
  replace (PI / 4) with (atan 1 - atan 0) by (rewrite atan_1, atan_0; ring).
  apply is_RInt_unique, (is_RInt_derive atan); intros x _; [| unfold slice; smooth].
  replace (slice 0 x) with (/ (1 + x²)); [apply is_derive_atan |].
  unfold slice, bell, Rsqr. rewrite !Rmult_0_l. replace (- 0 / 2) with 0 by field.
  rewrite exp_0. field. nra.
Qed.

Lemma mean_value (f slope : R -> R) a b : a < b ->
  (forall x, a <= x <= b -> is_derive f x (slope x)) ->
  exists c, f b - f a = slope c * (b - a) /\ a < c < b.
Proof.
  intros ordered derivative. apply MVT_cor2; trivial. intros. now apply is_derive_Reals, derivative.
Qed.

Lemma gauss_squared t : 0 < t -> gauss t * gauss t + 2 * remainder t = PI / 2.
Proof.
  intro. destruct (mean_value (fun u => gauss u * gauss u + 2 * remainder u) (fun _ => 0) 0 t)
    as (c & flat & _); trivial.
  - intros x _. pose proof (gauss_derivative x) as dg. pose proof (remainder_derivative x) as dr.
    auto_derive; [repeat split; eexists; eassumption |].
    rewrite (is_derive_unique (fun u : R => gauss u) _ _ dg).
    rewrite (is_derive_unique (fun u : R => remainder u) _ _ dr). ring.
  - rewrite gauss_zero, remainder_at_zero in flat. lra.
Qed.

Lemma remainder_between t : 0 <= remainder t <= bell t.
Proof.
  enough ((1 - 0) * 0 <= remainder t <= (1 - 0) * bell t) by lra.
  apply RInt_between; [lra | unfold slice; integrable |]. intros x _.
  assert (0 < bell t) by apply exp_pos. assert (0 < bell (t * x)) by apply exp_pos.
  assert (bell (t * x) <= 1) by (rewrite <- exp_0; apply exp_monotone; nra).
  unfold slice. split; [apply Rle_div_r | apply Rle_div_l]; nra.
Qed.

Lemma gauss_ceiling t u : 0 < t < u -> gauss u <= gauss t + bell t / t.
Proof.
  intro. destruct (mean_value (fun x => gauss x + bell x / x) (fun x => - (bell x / (x * x))) t u)
    as (c & falls & inside); [lra | |].
  - intros x range. pose proof (gauss_derivative x) as dg. unfold bell in *.
    auto_derive; [repeat split; [eexists; eassumption | lra] |].
    rewrite (is_derive_unique (fun u : R => gauss u) _ _ dg). unfold Rdiv. field. lra.
  - assert (0 < bell c / (c * c)) by (apply Rdiv_lt_0_compat; [apply exp_pos | nra]).
    assert (0 < bell u / u) by (apply Rdiv_lt_0_compat; [apply exp_pos | lra]). nra.
Qed.

Lemma bell_vanishes t gap : 0 < t -> 0 < gap -> exists u, t < u /\ bell u < gap.
Proof.
  intros. exists (t + 2 + Rabs (ln gap)). pose proof (Rabs_pos (ln gap)).
  pose proof (Rabs_maj2 (ln gap)). split; [lra |].
  rewrite <- (exp_ln gap) at 2 by trivial. apply exp_increasing. nra.
Qed.

Theorem gaussian_integral t : 0 < t -> gauss t <= sqrt (PI / 2) <= gauss t + bell t / t.
Proof.
  intro. pose proof PI_RGT_0. pose proof (sqrt_pos (PI / 2)).
  assert (root : sqrt (PI / 2) * sqrt (PI / 2) = PI / 2) by (apply sqrt_sqrt; lra).
  split.
  - pose proof (gauss_squared t). pose proof (remainder_between t). nra.
  - set (ceiling := gauss t + bell t / t).
    assert (0 <= ceiling).
    { apply Rle_trans with (gauss (t + 1)); [apply gauss_nonnegative | apply gauss_ceiling]; lra. }
    apply Rnot_lt_le. intro.
    destruct (bell_vanishes t ((PI / 2 - ceiling * ceiling) / 2)) as (u & far & small); try nra.
    assert (0 <= gauss u) by (apply gauss_nonnegative; lra).
    assert (gauss u <= ceiling) by (apply gauss_ceiling; lra).
    assert (squared := gauss_squared u ltac:(lra)). pose proof (remainder_between u). nra.
Qed.

(** * As the kernel's table has them *)

Local Lemma bell_as_written u : exp (- powerRZ u (Int_part 2) / 2) = bell u.
Proof. rewrite Int_part_IZR. unfold bell. simpl. now rewrite Rmult_1_r. Qed.

Lemma gauss_increment a b : 0 <= a -> a <= b ->
  (b - a) * exp (- powerRZ b (Int_part 2) / 2) <= gauss b - gauss a
  /\ gauss b - gauss a <= (b - a) * exp (- powerRZ a (Int_part 2) / 2).
Proof. rewrite !bell_as_written. apply gauss_between. Qed.

Lemma gauss_tail t : 0 < t ->
  gauss t <= sqrt (PI / 2) /\ sqrt (PI / 2) - gauss t <= exp (- powerRZ t (Int_part 2) / 2) / t.
Proof. intro positive. rewrite bell_as_written. pose proof (gaussian_integral t positive). lra. Qed.
