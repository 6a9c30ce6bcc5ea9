"""An average over many independent trials has the mean of one trial, so only one is played.

The outermost statements are read in order, and each value is given its role. A result that is
linear in totals and has degree 0 keeps its mean when the number of trials is 1.
"""

import ast

from symbolic.rewriting.kinds import changed_by
from symbolic.rewriting.libraries import SHUFFLE
from symbolic.rewriting.liveness import Liveness, overwrites, uses
from symbolic.rewriting.simulation import Simulation, value_of
from symbolic.rewriting.trees import (
    Block,
    Node,
    assign,
    assigned,
    base_of,
    blocks,
    callee,
    cloned,
    code,
    exits,
    expression,
    header,
    placed,
    reads,
    refused,
    rewrite,
    same,
    spelled,
    statements,
    walk,
)
from symbolic.rewriting.trial_loops import (
    adds_one,
    gathering,
    is_zeros,
    range_of,
    runs_once,
    with_counted_loops,
)
from symbolic.rewriting.trial_roles import COUNT, FIXED, MEAN, OTHER, RATIO, TOTAL, Role, Roles

_CONDITIONING = (
    "To condition on an event, write a game that repeats one trial until the event happens, "
    "and returns that trial's result."
)


def play_one_trial(simulation: Simulation, least: int) -> bool:
    """Says whether it did. Fewer than `least` repetitions are taken for a part of the game."""
    game = simulation.game
    if (
        not game.body
        or sum(isinstance(node, ast.Return) for node in walk(game.body)) != 1
        or not isinstance(game.body[-1], ast.Return)
    ):
        return False
    body = with_counted_loops(cloned(game.body))
    for count in _counts(body):
        trials = _Trials(simulation, count)
        size = value_of(trials.spelt_out(count))
        is_open = size is None and all(
            each in game.parameters and each not in game.defaults
            for each in reads(trials.spelt_out(count))
            if "#" in each
        )
        if (is_open or (type(size) is int and size >= least)) and (
            found := trials.run(cloned(body))
        ):
            game.body = found
            many = "the" if size is None else f"the {size:,}"
            simulation.notes.append(
                f"one of {many} trials of line {count.lineno} is played, which has the same mean"
            )
            return True
    return False


def _counts(body: Block) -> list[Node]:
    outermost = (part for node in body for part in ([node] if blocks(node) else walk(node)))
    loops = (part for part in outermost if isinstance(part, ast.For | ast.comprehension))
    return list(filter(None, (range_of(loop.iter) for loop in loops)))


class _Trials(Roles):
    def spelt_out(self, node: Node) -> Node:
        game = self.simulation.game
        known = dict(game.defaults)
        for each in game.body:
            if isinstance(each, ast.Assign) and isinstance(each.targets[0], ast.Name):
                word = each.targets[0].id
                if sum(word in assigned(header(other)) for other in statements(game.body)) == 1:
                    known[word] = cloned(each.value, known)
        return cloned(node, known)

    def run(self, body: Block) -> Block | None:
        out: Block = []
        for node in body[:-1]:
            self.before = []
            new = self.statement(node)
            out += [*self.before, *new]
        self.before, end = [], body[-1]
        several = isinstance(end.value, ast.Tuple)
        results = [
            self.read(_unrounded(each)) for each in (end.value.elts if several else [end.value])
        ]
        labels = getattr(end.value, "labels", None) or [
            spelled(each) for each in (end.value.elts if several else [end.value])
        ]
        kept = [place for place, (_, role) in enumerate(results) if role == MEAN]
        if not kept and any(role == RATIO for _, role in results):
            return [
                placed(
                    ast.Return(
                        refused(
                            end,
                            "the result is one total over the trials divided by another",
                            _CONDITIONING,
                        )
                    ),
                    end,
                )
            ]
        if not kept:
            return None
        if left := [
            label
            for label, (_, role) in zip(labels, results, strict=True)
            if role.kind != "fixed" and role != MEAN
        ]:
            listed, verb = ", ".join(f"`{each}`" for each in left), "are" if left[1:] else "is"
            self.simulation.notes.append(f"{listed} {verb} left out, being no such average")
        end.value = placed(ast.Tuple([results[place][0] for place in kept], ast.Load()), end)
        end.value.labels, end.value.is_printed = [labels[place] for place in kept], True
        return [*out, *self.before, end]

    def statement(self, node: Node) -> Block:
        match node:
            case ast.For(_, source, _, []) if not exits(node, ast.Break) and (
                found := self.loop(node, source)
            ):
                return found
            case ast.Assign(targets, value) if all(isinstance(each, ast.Name) for each in targets):
                new, role = self.read(_unrounded(value))
                role = (
                    OTHER
                    if role == FIXED
                    and _unrounded(value) is not value
                    and reads(value) & self.varying
                    else role
                )
                for word in assigned(targets):
                    self.roles[word], self.starts[word] = role, value
                    self.steps.pop(word, None)
                if role not in (FIXED, OTHER):
                    node.value = new
                return [node]
            case ast.AugAssign(ast.Name(word) as target, op, value) if (
                self.roles.get(word, FIXED) != FIXED
            ):
                return self.statement(
                    assign(
                        target, placed(ast.BinOp(expression("X", node, X=word), op, value), node)
                    )
                )
        is_fixed = self.read_plain(node) == FIXED
        changed = {getattr(base_of(each), "id", "") for each in map(changed_by, walk(node)) if each}
        for word in assigned(node) | changed:
            self.roles[word] = FIXED if is_fixed else OTHER
            self.starts.pop(word, None)
        return [node]

    def loop(self, node: Node, source: Node) -> Block | None:
        over, role = (source, FIXED) if self.is_trial(source) else self.read(source)
        if role.kind not in ("list", "array") and not self.is_trial(source):
            return None
        is_range, body = self.is_trial(source), node.body
        index = getattr(node.target, "id", "") if is_range else ""
        gathered: dict[str, dict[Node, str]] = {}
        for each in statements(body):
            if found := gathering(each, index):
                gathered.setdefault(found[0], {})[each] = found[1]
        for word, steps in list(gathered.items()):
            mentions = sum(getattr(part, "id", "") == word for part in walk(body))
            own = sum(
                2 if isinstance(each, ast.Assign) and way == "total" else 1
                for each, way in steps.items()
            )
            if mentions != own or len(set(steps.values())) > 1 or word not in self.starts:
                del gathered[word]

        def used(statement: Node) -> set[str]:
            found = gathering(statement, index)
            skipped = (
                {found[0], *[index] * (found[1] == "slot")}
                if found and found[0] in gathered
                else set()
            )
            return uses(statement) - skipped

        changes = [
            (each, getattr(base_of(changed_by(each)), "id", ""))
            for each in walk(body)
            if changed_by(each)
        ]
        written = assigned(body) | {word for each, word in changes if callee(each) != SHUFFLE}
        shuffled = {word for each, word in changes if callee(each) == SHUFFLE}
        carried = Liveness(body, used).at_start - (set() if is_range else assigned(node.target))
        fresh = Liveness(
            body,
            lambda s: set() if _is_shuffle(s) else used(s),
            lambda s: overwrites(s) | (reads(s) if _is_shuffle(s) else set()),
        ).at_start
        if (
            carried & (written | {index})
            or fresh & shuffled
            or any(self.roles.get(each, FIXED) != FIXED for each in carried)
        ):
            return None
        roles = {word: self.gathered(node, word, steps) for word, steps in gathered.items()}
        self.roles |= dict.fromkeys(written | shuffled | assigned(node.target), OTHER) | roles

        def single(each: Node) -> Node:
            found = gathering(each, index)
            if not found or roles.get(found[0], OTHER).kind not in ("list", "array"):
                return each
            value = each.value if found[1] == "slot" else each.value.args[0]
            return assign(trial[found[0]], value)

        trial = {
            word: self.simulation.fresh(word)
            for word, role in roles.items()
            if role.kind in ("list", "array")
        }
        self.renamed |= trial
        body = rewrite(body, single)
        opening = [] if is_range else [assign(node.target, over)]
        if exits(node, ast.Continue):
            body = code("for _ in range(1): B", node, _=self.simulation.fresh("_"), B=body)
        return [*opening, *body]

    def gathered(self, loop: Node, word: str, steps: dict[Node, str]) -> Role:
        way, start = next(iter(steps.values())), self.starts[word]
        if way == "total" and value_of(start) == 0 and self.roles[word] == FIXED:
            if all(adds_one(each) for each in steps):
                self.steps[word] = (loop, set(steps))
                return COUNT if runs_once(loop, set(steps)) else TOTAL
            return TOTAL
        if way == "table" and is_zeros(start):
            return Role("totals")
        is_empty = (
            ast.unparse(start) in ("[]", "builtins.list()")
            if way == "list"
            else way == "slot"
            and any(same(part, self.count) for part in walk(start) if isinstance(part, ast.expr))
        )
        if is_empty and runs_once(loop, set(steps)):
            return Role("array" if callee(start).startswith("numpy.") else "list")
        return Role("some") if is_empty else OTHER


def _is_shuffle(statement: Node) -> bool:
    return isinstance(statement, ast.Expr) and callee(statement.value) == SHUFFLE


def _unrounded(node: Node) -> Node:
    """A result that is rounded to some decimal places is only formatted."""
    return node.args[0] if callee(node) == "builtins.round" and len(node.args) == 2 else node
