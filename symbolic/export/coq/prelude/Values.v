(** Python's values and operations, for games whose state is more than a few numbers.

    All numbers are exact, and as in Python, [True] is 1 and [False] is 0. An operation on values
    of the wrong kind gives [Error]. The kernel accepts no game that reaches one. *)

From Coq Require Import ZArith QArith Qround Qabs List String Bool.
Import ListNotations.
Local Open Scope Z_scope.

Inductive kind := AList | ATuple | ASet | ADict | ACounter | ADie.

(** A set is kept in ascending order. A dict, a counter and a die hold pairs. *)
Inductive object :=
| Int (z : Z)
| Ratio (q : Q)
| Text (s : string)
| Nothing
| Many (k : kind) (members : list object)
| Error.

Coercion Int : Z >-> object.
Coercion Text : string >-> object.

Fixpoint same_object (a b : object) : {a = b} + {a <> b}.
Proof.
  decide equality; try first [apply Z.eq_dec | apply string_dec | apply (list_eq_dec same_object)];
    decide equality; first [apply Z.eq_dec | apply Pos.eq_dec].
Defined.

Fixpoint digest (v : object) : Z :=
  match v with
  | Int z => z
  | Ratio q => Qnum q + Zpos (Qden q)
  | Many _ members =>
    fold_right (fun member sum => Z.land (digest member + 13 * sum) 1048575) 1 members
  | _ => 0
  end.

(** * Numbers and truth *)

Definition number (q : Q) : object := match Qred q with z # 1 => Int z | ratio => Ratio ratio end.

Definition as_number (v : object) : option Q :=
  match v with Int z => Some (z # 1) | Ratio q => Some q | _ => None end.

Definition numeric (f : Q -> Q -> object) (a b : object) : object :=
  match as_number a, as_number b with Some a, Some b => f a b | _, _ => Error end.

Definition integral (f : Z -> Z -> Z) (a b : object) : object :=
  match a, b with Int a, Int b => f a b | _, _ => Error end.

Definition of_bool (b : bool) : object := if b then 1 else 0.

Definition truth (v : object) : bool :=
  match v with Int 0 | Text "" | Nothing | Many _ [] | Error => false | _ => true end.

(** * Order *)

Definition rank_of (v : object) : Z :=
  match v with
  | Int _ | Ratio _ => 0 | Text _ => 1 | Many ATuple _ => 2 | Many AList _ => 3 | Many ASet _ => 4
  | Many _ _ => 5 | Nothing => 6 | Error => 7
  end.

Fixpoint order (a b : object) : comparison :=
  match rank_of a ?= rank_of b, a, b with
  | Eq, Int a, Int b => a ?= b
  | Eq, Text a, Text b => String.compare a b
  | Eq, Many _ firsts, Many _ seconds =>
      (fix in_turn firsts seconds :=
         match firsts, seconds with
         | [], [] => Eq
         | [], _ => Lt
         | _, [] => Gt
         | a :: firsts, b :: seconds => match order a b with Eq => in_turn firsts seconds | c =>
           c end
         end) firsts seconds
  | Eq, _, _ => match as_number a, as_number b with Some a, Some b => (a ?= b)%Q | _, _ => Eq end
  | c, _, _ => c
  end.

Definition alike a b : bool := match order a b with Eq => true | _ => false end.
Definition among (l : list object) (v : object) : bool := existsb (alike v) l.

Fixpoint insert_by {A} (key : A -> object) (new : A) (l : list A) : list A :=
  match l with
  | [] => [new]
  | old :: later =>
      match order (key new) (key old) with Gt => old :: insert_by key new later | _ => new :: l end
  end.

Definition sort_by {A} (key : A -> object) : list A -> list A := fold_right (insert_by key) [].

Definition distinct (l : list object) : list object :=
  fold_right (fun v later => v :: filter (fun w => negb (alike v w)) later) [] l.

(** * Collections *)

Definition duo (a b : object) := Many ATuple [a; b].
Definition key_of (v : object) := match v with Many _ (k :: _) => k | _ => Error end.
Definition item_of (v : object) := match v with Many _ [_; v] => v | _ => Error end.

(** The letters of a string in UTF-8, where a byte that starts with the bits 10 continues one. *)
Fixpoint letters (s : string) : list string :=
  match s with
  | EmptyString => []
  | String byte later =>
      let found := letters later in
      match later, found with
      | String (Ascii.Ascii _ _ _ _ _ _ false true) _, rest :: others => String byte rest :: others
      | _, others => String byte "" :: others
      end
  end.

(** What a loop over the value visits. *)
Definition items (v : object) : list object :=
  match v with
  | Many (ADict | ACounter) pairs => map key_of pairs
  | Many _ members => members
  | Text s => map Text (letters s)
  | _ => [Error]
  end.

Definition members (v : object) := match v with Many _ members => members | _ => items v end.

Definition set_of (l : list object) := Many ASet (distinct (sort_by (fun v => v) l)).

(** A collection of the same kind as [model]. *)
Definition like (model : object) (l : list object) : object :=
  match model with
  | Many ASet _ => set_of l
  | Many k _ => Many k l
  | Text _ => Text
    (String.concat "" (map (fun v => match v with Text s => s | _ => "" end%string) l))
  | _ => Error
  end.

Definition size {A} (l : list A) : Z := Z.of_nat (List.length l).

Definition steps (low high step : Z) : list Z :=
  map (fun i => low + step * Z.of_nat i) (seq 0 (Z.to_nat (- ((low - high) / step)))).

Definition to_list v := Many AList (items v).
Definition to_tuple v := Many ATuple (items v).
Definition to_set v := set_of (items v).
Definition len v : object := size (items v).
Definition reversed v := Many AList (rev (items v)).
Definition flatten v := Many AList (flat_map items (items v)).

Definition range_by (low high step : object) : object :=
  match low, high, step with
  | Int low, Int high, Int step => Many AList (map Int (steps low high step))
  | _, _, _ => Error
  end.

Definition range low high := range_by low high 1.

Definition each (source : object) (test item : object -> object) : object :=
  Many AList (map item (filter (fun v => truth (test v)) (items source))).

Definition position (l : list object) (i : Z) : nat := Z.to_nat (if i <? 0 then i + size l else i).

Definition get (table key default : object) : object :=
  match find (fun p => alike (key_of p) key) (members table) with Some p => item_of p | None =>
    default end.

Definition index (v key : object) : object :=
  match v, key with
  | Many ADict _, _ => get v key Error
  | Many ACounter _, _ => get v key 0
  | _, Int i => nth (position (items v) i) (items v) Error
  | _, _ => Error
  end.

Definition slice_by (v start stop stride : object) : object :=
  let l := items v in
  let step := match stride with Int step => step | _ => 1 end in
  let '(low, high) := if 0 <? step then (0, size l) else (-1, size l - 1) in
  let clip bound default :=
    match bound with Int i => Z.max low (Z.min high (if i <? 0 then i + size l else i)) | _ =>
      default end in
  let places := if 0 <? step then steps (clip start low) (clip stop high) step
                else steps (clip start high) (clip stop low) step in
  like v (map (fun i => nth (Z.to_nat i) l Error) places).

Definition slice v start stop := slice_by v start stop Nothing.

Definition sorted v := Many AList (sort_by (fun v => v) (items v)).

Definition sorted_by (v keys backwards : object) : object :=
  let turn l := if truth backwards then rev l else l in
  let keyed := combine (match keys with Nothing => items v | _ => items keys end) (items v) in
  Many AList (map snd (turn (sort_by fst (turn keyed)))).

Definition min_by v keys := index (sorted_by v keys 0) 0.
Definition max_by v keys := index (sorted_by v keys 1) 0.
Definition min v := min_by v Nothing.
Definition max v := max_by v Nothing.

Definition count v item : object := size (filter (alike item) (items v)).

Definition index_of (v item : object) : object :=
  match find (fun p => alike item (snd p)) (combine (steps 0 (size (items v)) 1) (items v)) with
  | Some (place, _) => place
  | None => Error
  end.

Definition zip (columns : object) : object :=
  let row i := Many ATuple (map (fun column => index column i) (items columns)) in
  each (range 0 (min (each columns (fun _ => 1) len))) (fun _ => 1) row.

Definition product (factors : object) : object :=
  Many AList (map (Many ATuple)
    (fold_right (fun factor later => flat_map (fun v => map (cons v) later) (items factor)) [[]]
      (items factors))).

(** Each member, with the others. *)
Fixpoint removals (l : list object) : list (object * list object) :=
  match l with
  | [] => []
  | v :: later => (v, later) :: map (fun '(w, others) => (w, v :: others)) (removals later)
  end.

Fixpoint suffixes (l : list object) : list (object * list object) :=
  match l with [] => [] | v :: later => (v, l) :: suffixes later end.

(** The tuples of [n] members, where [draw] gives each first member and what is left to draw. *)
Definition drawn draw (v n : object) : object :=
  let fix tuples (n : nat) (l : list object) :=
    match n with
    | O => [[]]
    | S n => flat_map (fun '(first, others) => map (cons first) (tuples n others)) (draw l)
    end in
  let count := match n with Int n => Z.to_nat n | _ => List.length (items v) end in
  Many AList (map (Many ATuple) (tuples count (items v))).

Definition permutations := drawn removals.
Definition combinations := drawn (fun l => map (fun '(v, from) => (v, tl from)) (suffixes l)).
Definition combinations_with_replacement := drawn suffixes.
Definition pairwise v := zip (duo (to_list v) (slice (to_list v) 1 Nothing)).

Definition union a b := set_of (items a ++ items b).
Definition intersection a b := set_of (filter (among (items b)) (items a)).
Definition difference a b := set_of (filter (fun v => negb (among (items b) v)) (items a)).
Definition issubset a b := of_bool (forallb (among (items b)) (items a)).
Definition issuperset a b := issubset b a.
Definition isdisjoint a b := of_bool (negb (truth (intersection a b))).

Definition extend v more := like v (items v ++ items more).
Definition clear v := like v [].
Definition append v item := like v (items v ++ [item]).
Definition insert v place item :=
  extend (append (slice v Nothing place) item) (slice v place Nothing).
Definition discard v item := like v (filter (fun w => negb (alike item w)) (items v)).

Definition splice (v key : object) (new : list object) : object :=
  match (match v with Many (ADict | ACounter) _ => index_of v key | _ => key end) with
  | Int i => let place := position (members v) i in
             like v (firstn place (members v) ++ new ++ skipn (S place) (members v))
  | _ => like v (members v ++ new)
  end.

Definition delete_item v key := splice v key [].
Definition remove v item := delete_item v (index_of v item).

Definition set_item (v key item : object) : object :=
  splice v key [match v with Many (ADict | ACounter) _ => duo key item | _ => item end].

Definition pairs_of v := Many AList (members v).
Definition values_of v := Many AList (map item_of (members v)).
Definition to_dict v :=
  fold_left (fun table p => set_item table (key_of p) (item_of p)) (members v) (Many ADict []).

Definition to_counter (v : object) : object :=
  match v with
  | Many (ADict | ACounter) pairs => Many ACounter pairs
  | _ => Many ACounter (map (fun key => duo key (count v key)) (distinct (items v)))
  end.

Definition most_common v most := slice (sorted_by (pairs_of v) (values_of v) 1) Nothing most.

(** * Operators *)

Definition add (a b : object) : object :=
  match a, b with
  | Int a, Int b => a + b
  | (Many _ _ | Text _), _ => extend a b
  | _, _ => numeric (fun a b => number (a + b)) a b
  end.

Definition subtract (a b : object) : object :=
  match a, b with
  | Int a, Int b => a - b
  | Many ASet _, _ => difference a b
  | _, _ => numeric (fun a b => number (a - b)) a b
  end.

Definition multiply (a b : object) : object :=
  match a, b with
  | Int a, Int b => a * b
  | (Many _ _ | Text _) as v, Int times | Int times, (Many _ _ | Text _) as v =>
      like v (List.concat (repeat (items v) (Z.to_nat times)))
  | _, _ => numeric (fun a b => number (a * b)) a b
  end.

Definition divide := numeric (fun a b => if Qeq_bool b 0 then Error else number (a / b)).
Definition floor v := numeric (fun a _ => Qfloor a) v 0.
Definition ceil v := numeric (fun a _ => Qceiling a) v 0.
Definition int v := numeric (fun a _ => Z.quot (Qnum a) (Zpos (Qden a))) v 0.
Definition abs v := numeric (fun a _ => number (Qabs a)) v 0.
Definition negate v := subtract 0 v.
Definition floor_divide a b := floor (divide a b).
Definition modulo a b := subtract a (multiply b (floor_divide a b)).
Definition divmod a b := duo (floor_divide a b) (modulo a b).
Definition power a b := match b with Int b => numeric (fun a _ => number (a ^ b)) a 0 | _ =>
  Error end.
Definition gcd := integral Z.gcd.
Definition lcm := integral Z.lcm.
Definition isqrt v := integral (fun z _ => Z.sqrt z) v 0.
Definition shift_left := integral Z.shiftl.
Definition shift_right := integral Z.shiftr.
Definition bit_or a b := match a with Many _ _ => union a b | _ => integral Z.lor a b end.
Definition bit_and a b := match a with Many _ _ => intersection a b | _ => integral Z.land a b end.
Definition bit_xor a b := match a with Many _ _ => union (difference a b) (difference b a) | _ =>
  integral Z.lxor a b end.
Definition bit_not v := subtract (-1) v.

Definition sum_from v start := fold_left add (items v) start.
Definition sum v := sum_from v 0.
Definition prod v := fold_left multiply (items v) 1.
Definition factorial n := prod (range 1 (add n 1)).
Definition perm n k := prod (range (add (subtract n k) 1) (add n 1)).
Definition comb n k := divide (perm n k) (factorial k).
Definition cartesian_power factors times := product (multiply factors times).

Definition accumulate v :=
  each (range 0 (len v)) (fun _ => 1) (fun last => sum (slice (to_list v) Nothing (add last 1))).

(** A half goes to the even neighbour. *)
Definition round_to (v places : object) : object :=
  let scaled := add (multiply v (power 10 places)) (divide 1 2) in
  let up := floor scaled in
  divide (if alike up scaled then subtract up (modulo up 2) else up) (power 10 places).

Definition enumerate_from v start := zip (duo (range start (add start (len v))) (to_list v)).

Definition equal (a b : object) : object :=
  match a, b with
  | Many (ADict | ACounter) a, Many (ADict | ACounter) b => of_bool (alike (set_of a) (set_of b))
  | _, _ => of_bool (alike a b)
  end.

Definition not v := of_bool (negb (truth v)).
Definition to_bool v := of_bool (truth v).
Definition any v := of_bool (existsb truth (items v)).
Definition all v := of_bool (forallb truth (items v)).

Definition at_most (a b : object) : object :=
  match a, order a b with Many ASet _, _ => issubset a b | _, Gt => 0 | _, _ => 1 end.

Definition less a b := if alike a b then Int 0 else at_most a b.

Definition contains (collection item : object) : object :=
  match collection, item with
  | Text whole, Text part => if String.index 0 part whole then 1 else 0
  | _, _ => of_bool (among (items collection) item)
  end.

(** The option that a policy names. *)
Definition offered (wanted options : object) :=
  if among (items options) wanted then wanted else Error.

(** How deep helpers may loop or call each other. *)
Definition patience : nat := Z.to_nat 100000.

(** * Notation *)

Declare Scope python_scope.
Delimit Scope python_scope with python.

Module Python.
Infix "+" := add : python_scope.
Infix "-" := subtract : python_scope.
Infix "*" := multiply : python_scope.
Infix "/" := divide : python_scope.
Infix "//" := floor_divide (at level 40, left associativity) : python_scope.
Infix "mod" := modulo : python_scope.
Infix "^" := power : python_scope.
Infix "<" := less : python_scope.
Infix "<=" := at_most : python_scope.
Infix "==" := equal : python_scope.
Notation "a > b" := (less b a) (only parsing) : python_scope.
Notation "a >= b" := (at_most b a) (only parsing) : python_scope.
Notation "a != b" := (not (equal a b)) (at level 70) : python_scope.
Notation "a && b" := (let first : object := a in if truth first then b else first) : python_scope.
Notation "a || b" := (let first : object := a in if truth first then first else b) : python_scope.
Notation "[ ]" := (Many AList nil) : python_scope.
Notation "[ a , .. , z ]" := (Many AList (@cons object a .. (@cons object z nil) ..)) :
  python_scope.
End Python.
