(** The kernel's rules [finite_game] and [finite_with_tail]: a table, checked against the rules. *)

From Coq Require Import ZArith QArith Qabs Qreals Reals List Bool Lra Lia FMapPositive.
From Coq Require Import ClassicalEpsilon.
From Diceproof Require Import Numbers Games Averages Drift Rounds Bellman Ranks Drafts Duels.
Import ListNotations.
Local Open Scope R_scope.

(** What a table says of one state: its value; a bound on the mean sum of the rewards that help
    the player; and a rank that best play can lower. Rank 0 marks a state that formulas cover. *)
Record entry := Entry { entry_value : Q; entry_ceiling : Q; entry_rank : N }.

Definition exact_gain (aim : goal) (r : Q) : Q :=
  match aim with Maximise => r | Minimise => - r end%Q.

Definition positive_part (r : Q) : Q := match r ?= 0 with Lt => 0 | _ => r end%Q.

Lemma gain_real aim r : Q2R (exact_gain aim r) = gain aim (Q2R r).
Proof. destruct aim; [trivial | apply Q2R_opp]. Qed.

Lemma help_real aim r : Q2R (positive_part (exact_gain aim r)) = help aim (Q2R r).
Proof.
  unfold positive_part, help. rewrite <- gain_real. pose proof (Q2R_integer 0).
  destruct (compare_as_reals (exact_gain aim r) 0); decide_tests; lra.
Qed.

Lemma size_real r : Q2R (Qabs r) = Rabs (Q2R r).
Proof.
  pose proof (Q2R_integer 0). apply Qabs_case; intros ?%Qle_Rle; rewrite ?Q2R_opp;
    unfold Rabs; destruct Rcase_abs; lra.
Qed.

Lemma at_most_real a b : Qle_bool a b = true <-> Q2R a <= Q2R b.
Proof. rewrite Qle_bool_iff. split; [apply Qle_Rle | apply Rle_Qle]. Qed.

Lemma equal_real a b : Qeq_bool a b = true <-> Q2R a = Q2R b.
Proof. rewrite Qeq_bool_iff. split; [apply Qeq_eqR | apply eqR_Qeq]. Qed.

(** How to compute with a game: keys for its states, and a draft of each round. *)
Record computable {State : Type} (g : game State) (Key : Type) := {
  state_of : Key -> State;
  drafts : Key -> draft Key;
  first_key : Key;
  same_key : forall a b : Key, {a = b} + {a <> b};
  hash : Key -> list Z;
  keys_differ : forall a b, state_of a = state_of b -> a = b;
  starts : state_of first_key = start g;
  shadowed : forall k, shadows state_of (drafts k) (rules g (state_of k));
}.
Arguments state_of {State g Key}. Arguments drafts {State g Key}. Arguments first_key {State g Key}.
Arguments same_key {State g Key}. Arguments hash {State g Key}.

Definition exactly {State} aim (first : State) rounds same digest :
  computable (exact_game aim first rounds) State :=
  Build_computable _ (exact_game aim first rounds) State (fun x => x) rounds first same digest
    (fun _ _ equal => equal) eq_refl (fun k => shadows_itself (rounds k)).

Definition is_exit {Key State} (state : Key -> State) (I : State -> Prop) V (exit : Key * Q) :
  Prop :=
  I (state (fst exit)) /\ V (state (fst exit)) = Q2R (snd exit).

Section Table.
Context {State Key : Type} (g : game State) (c : computable g Key) (rows : list (Key * entry)).

(** * Looking a key up *)

Definition slot (k : Key) : positive :=
  Z.to_pos (1 + fold_left (fun sum z => Z.land (z + 37 * sum) 1048575) (hash c k) 0)%Z.

Definition bucket (index : PositiveMap.t (list (Key * entry))) (place : positive) :=
  match PositiveMap.find place index with Some found => found | None => [] end.

Definition indexed :=
  fold_right (fun row index => let place := slot (fst row) in
                               PositiveMap.add place (row :: bucket index place) index)
    (PositiveMap.empty _).

Definition look index (k : Key) : option entry :=
  option_map snd (find (fun row => if same_key c (fst row) k then true
    else false) (bucket index (slot k))).

Lemma look_finds_row k e : look (indexed rows) k = Some e -> In (k, e) rows.
Proof.
  unfold look. destruct find as [[key found] |] eqn:hit; [intros [= <-] | easy].
  apply find_some in hit as [member same]. cbn in same.
  destruct same_key as [-> |]; [clear same | easy].
  revert member. generalize (slot k). induction rows as [| row others IH]; intro place;
    unfold bucket; cbn.
  - now rewrite PositiveMap.gempty.
  - destruct (Pos.eq_dec place (slot (fst row))) as [-> |].
    + rewrite PositiveMap.gss. intros [|]; eauto.
    + rewrite PositiveMap.gso by trivial. right. eapply IH. eassumption.
Qed.

(** * The check *)

Section Check.
Variable lookup : Key -> option entry.

Local Notation gain := (exact_gain (aim g)).

Definition rate_value (duel : bool) (k : Key) (e : entry) :=
  rate duel
    (fun y r => option_map (fun there =>
       (gain r + gain (entry_value there), if (entry_rank there <? entry_rank e)%N then 1
         else 0))%Q (lookup y))
    (fun r => (gain r, 1%Q)) (drafts c k).

Definition rate_ceiling (count : Q -> Q) (k : Key) :=
  rate false (fun y r => option_map (fun there => (count r + entry_ceiling there, 0))%Q (lookup y))
    (fun r => (count r, 0%Q)) (drafts c k).

Definition solitary_row (excluded : Key -> bool) (k : Key) (e : entry) : bool :=
  match entry_rank e with
  | 0%N => true
  | _ =>
      match rate_value false k e, rate_ceiling (fun r => positive_part (gain r)) k with
      | Some (best, moving), Some (helps, _) =>
          negb (excluded k) && Qeq_bool best (gain (entry_value e)) && negb (Qle_bool moving 0)
          && Qle_bool helps (entry_ceiling e)
      | _, _ => false
      end
  end.

(** In a duel, the ceiling bounds the mean sum of 1 + |value| + |reward| whatever both do. *)
Definition duel_row (k : Key) (e : entry) : bool :=
  match rate_value true k e, rate_ceiling Qabs k with
  | Some (best, _), Some (spent, _) =>
      Qeq_bool best (gain (entry_value e))
        && Qle_bool (1 + Qabs (entry_value e) + spent) (entry_ceiling e)
  | _, _ => false
  end.

End Check.

Definition checks (row_holds : (Key -> option entry) -> Key -> entry -> bool) (v : Q) : bool :=
  let lookup := look (indexed rows) in
  match lookup (first_key c) with Some e => Qeq_bool (entry_value e) v | None => false end
  && forallb (fun row => Qle_bool 0 (entry_ceiling (snd row))
    && row_holds lookup (fst row) (snd row)) rows.

(** * The table as functions of the state *)

Local Notation lookup := (look (indexed rows)).

Definition entry_at (x : State) : entry :=
  match lookup (epsilon (inhabits (first_key c)) (fun k => state_of c k = x)) with
  | Some e => e
  | None => Entry 0 0 0
  end.

Definition table x := Q2R (entry_value (entry_at x)).
Definition ceiling x := Q2R (entry_ceiling (entry_at x)).
Definition rank x := N.to_nat (entry_rank (entry_at x)).

Definition listed : list State :=
  map (state_of c) (filter (fun k => if lookup k then true else false) (map fst rows)).

Lemma entry_found k e : lookup k = Some e -> entry_at (state_of c k) = e
  /\ In (state_of c k) listed.
Proof.
  intro found. split.
  - unfold entry_at. replace (epsilon _ _) with k; [now rewrite found |].
    apply (keys_differ g Key c). symmetry. apply epsilon_spec. eauto.
  - apply in_map, filter_In. rewrite found. split; trivial.
    exact (in_map fst _ _ (look_finds_row _ _ found)).
Qed.

Lemma checked row_holds v : checks row_holds v = true ->
  (In (start g) listed /\ table (start g) = Q2R v)
  /\ forall x, In x listed -> 0 <= ceiling x /\ exists k e,
       x = state_of c k /\ lookup k = Some e /\ row_holds lookup k e = true.
Proof.
  intros [first all]%andb_prop. split.
  - rewrite <- (starts g Key c). destruct (lookup (first_key c)) eqn:found; [| easy].
    unfold table. destruct (entry_found _ _ found) as [-> ?]. now apply equal_real in first.
  - intros x (k & <- & [_ present]%filter_In)%in_map_iff.
    destruct (lookup k) as [e |] eqn:found; [| easy].
    rewrite forallb_forall in all.
    destruct (andb_prop _ _ (all _ (look_finds_row _ _ found))) as [signed%at_most_real ?].
    unfold ceiling. destruct (entry_found _ _ found) as [-> _]. rewrite Q2R_integer in signed.
    eauto 6.
Qed.

Local Notation gain := (gain (aim g)).
Local Notation score := (fun y r => gain r + gain (table y)).
Local Notation round_of k := (rules g (state_of c k)).

Lemma value_rated duel k e s : lookup k = Some e -> rate_value lookup duel k e = Some s ->
  rated duel (fun y => In y listed) score (fun y _ => lower rank (state_of c k) y) gain (fun _ =>
    1) (round_of k) s.
Proof.
  intros [here _]%entry_found. apply (rate_sound (state_of c)); [| | apply shadowed].
  - intros y r pair. destruct (lookup y) as [there |] eqn:found; [intros [= <-] | easy].
    unfold table, lower, rank. destruct (entry_found _ _ found) as [-> ?]. rewrite here.
    cbn [fst snd].
    rewrite Q2R_plus, !gain_real. repeat split; trivial.
    destruct (N.ltb_spec (entry_rank there) (entry_rank e)),
      (Nat.ltb_spec (N.to_nat (entry_rank there)) (N.to_nat (entry_rank e)));
      rewrite Q2R_integer; trivial; lia.
  - intro. cbn [fst snd]. now rewrite gain_real, Q2R_integer.
Qed.

Lemma ceiling_rated count real k s : (forall r, Q2R (count r) = real (Q2R r)) ->
  rate_ceiling lookup count k = Some s ->
  forall p, ahead (ways (round_of k) p) real ceiling <= Q2R (fst s).
Proof.
  intros counts rating p.
  apply (rate_sound (state_of c) _ _ _ (fun _ => True) (fun y r => real r + ceiling y) (fun _ _ =>
    0) real (fun _ => 0))
    with (t := round_of k) in rating as ([law _] & <- & _); [| | | apply shadowed].
  - rewrite greedy_is_best. exact (yields_at_most _ _ _ _ law p).
  - intros y r pair. destruct (lookup y) eqn:found; [intros [= <-] | easy]. unfold ceiling.
    destruct (entry_found _ _ found) as [-> _]. cbn [fst snd].
    now rewrite Q2R_plus, counts, Q2R_integer.
  - intro. cbn [fst snd]. now rewrite counts, Q2R_integer.
Qed.

Lemma safe_stays x p : safe (fun y => In y listed) (rules g x) -> stays_listed g listed x p.
Proof.
  intros [law holds]. split; [eapply always_mass; eassumption |]. intros w y member leads.
  pose proof (always_ways _ _ _ _ law holds p w member) as there. unfold worth in there.
  now rewrite leads in there.
Qed.

Lemma row_solved excluded k e : lookup k = Some e -> entry_rank e <> 0%N ->
  solitary_row lookup excluded k e = true ->
  excluded k = false /\ solved g listed table ceiling rank (state_of c k).
Proof.
  intros found ranked. unfold solitary_row. destruct (entry_rank e) eqn:height; [easy |].
  destruct rate_value as [[best moving] |] eqn:rating; [| easy].
  destruct rate_ceiling as [[helps ?] |] eqn:helping; [| easy].
  rewrite !andb_true_iff, !negb_true_iff, <- (not_true_iff_false (Qle_bool _ _)), !at_most_real,
    equal_real.
  rewrite gain_real, Q2R_integer. intros [[[? solves] moves] bounded]. split; trivial.
  apply (value_rated _ _ _ _ found) in rating as (sound & scores & ties). cbn [fst snd] in *.
  destruct (entry_found _ _ found) as [here _]. rewrite <- here in solves, bounded.
  fold (table (state_of c k)) in solves. split; [unfold rank; rewrite here; lia |]. split.
  - intro plan. split; [now apply safe_stays |]. split.
    + rewrite <- solves, <- scores, greedy_is_best.
      exact (yields_at_most _ _ _ _ (proj1 sound) plan).
    + eapply Rle_trans; [exact (ceiling_rated _ _ _ _ (help_real (aim g)) helping plan) | trivial].
  - edestruct (decided_by_plan (fun _ : State => True)) as [plan follows];
      [apply (greedy_decides false score (fun y _ => lower rank (state_of c k) y) gain (fun _ =>
        1) (round_of k)) |].
    specialize (follows (proj1 sound)). exists plan. rewrite <- follows in scores, ties. split.
    + pose proof (ahead_gain (aim g) (ways (round_of k) plan) table) as same.
      unfold ahead at 1 in same. unfold yields in scores.
      destruct (aim g); cbn [Drift.gain] in *; lra.
    + unfold progress, yields in *. lra.
Qed.

(** * The rules *)

Definition exits : list (Key * Q) :=
  map (fun row => (fst row, entry_value (snd row)))
    (filter (fun row => (entry_rank (snd row) =? 0)%N) rows).

Theorem finite_with_tail I V inside v d : encloses g I V (fun x => gain (V x)) ->
  (forall k, I (state_of c k) -> inside k = true) ->
  Forall (is_exit (state_of c) I V) exits ->
  checks (fun lookup => solitary_row lookup inside) v = true -> the d (is_value g) = Q2R v.
Proof.
  intros tail told covered [[first <-] all]%checked.
  apply (ranked_value g listed table ceiling rank I V); trivial.
  intros x (signed & k & e & -> & found & row)%all. split; trivial.
  destruct (N.eq_dec (entry_rank e) 0) as [exit | inner]; [left | right].
  - unfold table. destruct (entry_found _ _ found) as [-> _]. rewrite Forall_forall in covered.
    apply (covered (k, entry_value e)), in_map_iff. exists (k, e). rewrite filter_In, N.eqb_eq.
    auto using look_finds_row.
  - destruct (row_solved _ _ _ found inner row). split; trivial. intros ?%told. congruence.
Qed.

Theorem finite_game v d : exits = [] ->
  checks (fun lookup => solitary_row lookup (fun _ => false)) v = true ->
    the d (is_value g) = Q2R v.
Proof.
  intro none. apply (finite_with_tail (fun _ => False) (fun _ => 0)); [| easy | now rewrite none].
  split; [easy |]. split; [now exists (fun _ => 0) | now exists (fun _ => 0), (fun _ => 0), 0].
Qed.

Theorem finite_duel v d : checks duel_row v = true -> the d (is_minimax g) = Q2R v.
Proof.
  intros [[first <-] all]%checked. apply the_minimax.
  enough (each : forall x, In x listed -> safe (fun y => In y listed) (rules g x)
            /\ mean_over true score gain (rules g x) = gain (table x) /\ forall p,
              budgets g table ceiling x p).
  { apply (duel_minimax g (fun x => In x listed) table ceiling); trivial.
    - intros x p [? _]%each. now apply safe_stays.
    - now intros x [[] ?]%each. }
  intros x (signed & k & e & -> & found & row)%all. revert row. unfold duel_row.
  destruct rate_value as [[best ?] |] eqn:rating; [| easy].
  destruct rate_ceiling as [[spent ?] |] eqn:spending; [| easy].
  rewrite andb_true_iff, at_most_real, equal_real, gain_real, !Q2R_plus, size_real, Q2R_integer.
  destruct (entry_found _ _ found) as [here _]. rewrite <- here. intros [solves bounded].
  apply (value_rated _ _ _ _ found) in rating as (sound & scores & _).
  rewrite greedy_is_best in scores.
  split; trivial. split; [now rewrite scores |]. intro p. split; trivial.
  pose proof (ceiling_rated _ _ _ _ size_real spending p). unfold table, ceiling in *.
  cbn [fst] in *. lra.
Qed.

End Table.
