(** Two corollaries of exported theorems. docs/guides/coq.md shows how to build this file. *)

From Coq Require Import Lra Psatz.
From Mlynar Require Import Theorems.
From PushYourLuck Require Import Theorems.
Local Open Scope R_scope.

(** In Mlynář's game the mean square of the gain is less than twice the number of faces. *)
Corollary mean_square_lt (n : Z) :
  (25 <= n)%Z -> variance (mlynar (IZR n)) + mean (mlynar (IZR n)) ^ 2 < 2 * IZR n.
Proof.
  intro large. rewrite variance_eq by lia. destruct (mean_bounds n) as [low _]; [lia |].
  assert (5 <= sqrt (IZR n)).
  { rewrite <- (sqrt_square 5) by lra. apply sqrt_le_1_alt. apply IZR_le in large. lra. }
  assert (1 <= sqrt (PI / 2)).
  { rewrite <- sqrt_1. apply sqrt_le_1_alt. pose proof PI2_1. lra. }
  nra.
Qed.

(** However one plays push your luck, the mean payoff is below 17.69. *)
Corollary no_strategy_reaches s m : has_mean (push_your_luck 10 10) s m -> m < 17.69.
Proof.
  intro earns. apply value_eq_spec in earns. unfold no_better in earns. cbn in earns. lra.
Qed.
