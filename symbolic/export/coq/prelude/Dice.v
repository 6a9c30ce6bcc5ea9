(** Rolls, pools, flips and choices, for games over Python's values. *)

From Coq Require Import ZArith QArith List.
From Diceproof Require Import Games Drafts Values.
Import ListNotations.
Local Open Scope Z_scope.

(** * Dice *)

Definition fair (faces : list object) := Many ADie (map (fun face => duo face 1) faces).
Definition uniform options := fair (distinct (items options)).

Definition d (v : object) : object :=
  match v with
  | Int faces => fair (items (range 1 (faces + 1)))
  | Many (ADict | ACounter | ADie) weights => Many ADie weights
  | _ => fair (items v)
  end.

(** Each multiset of [count] faces, weighted by the multinomial theorem. *)
Fixpoint throws (faces : list object) (count : Z) : list (list object * object) :=
  match faces with
  | [] => if count =? 0 then [([], Int 1)] else []
  | face :: others =>
      flat_map (fun times : Z =>
          let ways := multiply (comb count times) (power (item_of face) times) in
          map (fun '(shown, weight) =>
            (repeat (key_of face) (Z.to_nat times) ++ shown, multiply ways weight))
            (throws others (count - times)))
        (match others with [] => [count] | _ => steps 0 (count + 1) 1 end)
  end.

(** * Rounds *)

Section Rounds.
Context {State : Type}.
Implicit Type rest : object -> draft State.

Definition with_number (v : object) (f : Q -> draft State) :=
  match as_number v with Some q => f q | None => stuck end.

(** A face with its weight among those that are left, or else one of the later faces. *)
Definition weighted (faces : list object) rest : draft State :=
  snd (fold_right (fun face '(later, otherwise) =>
         let left := add (item_of face) later in
         (left, if truth (item_of face)
                then with_number (divide (item_of face) left) (fun c =>
                  coin c (rest (key_of face)) otherwise)
                else otherwise))
       (Int 0, stuck) faces).

Definition roll (die : object) rest : draft State :=
  let faces := members (d die) in
  if forallb (fun face => alike (item_of face) 1) faces
  then throw (size faces # 1) (fun place => rest (key_of (nth (Z.to_nat (place - 1)) faces Error)))
  else weighted faces rest.

Definition pool (count die : object) rest : draft State :=
  match count with
  | Int count =>
      roll (Many ADie (map (fun '(shown, weight) =>
        duo (to_tuple (sorted (Many AList shown))) weight)
                         (throws (members (d die)) count))) rest
  | _ => stuck
  end.

Definition flip (chance : object) rest := with_number chance (fun c => coin c (rest 1) (rest 0)).

Fixpoint one_of (who : player) (options : list object) rest : draft State :=
  match options with
  | [] => stuck
  | [only] => rest only
  | first :: others => pick who (rest first) (one_of who others rest)
  end.

Definition choose_by (opponent options : object) rest :=
  one_of (if truth opponent then Opponent else Player) (items options) rest.

Definition choose := choose_by 0.
Definition earn (reward : object) (next : State) := with_number reward (go next).
Definition finish (payoff : object) := with_number payoff pay.

End Rounds.
