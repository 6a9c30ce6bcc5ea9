"""Ways of writing that mean something simpler, whatever the rest of the script does."""

import ast

from symbolic.rewriting.simulation import TOP, Simulation
from symbolic.rewriting.trees import (
    Node,
    assign,
    cloned,
    constant,
    expression,
    is_library,
    name,
    placed,
    reads,
    refusal,
    stem,
    walk,
)
from symbolic.rewriting.variable_idioms import replace_values

_SPEEDING = ("numba.", "cython.")
_UNDERSTOOD = {"builtins.staticmethod", "builtins.classmethod", "builtins.property", "#library"}
_UNDERSTOOD |= {"symbolic.game", "abc.abstractmethod", "functools.cache", "functools.lru_cache"}


def simplify_idioms(simulation: Simulation) -> None:
    _with_options(simulation)
    replace_values(simulation)
    simulation.rewrite(lambda node: _without_enumerations(simulation, node))
    simulation.rewrite(_plain)
    for function in simulation.functions.values():
        for full, mark in function.marks.items():
            if full not in _UNDERSTOOD and not full.startswith(_SPEEDING):
                cause = "the only decorator in the game language is @game"
                function.body.insert(0, refusal(mark, cause, "Remove this one."))


def _plain(node: Node) -> Node:
    match node:
        case ast.Call(ast.Name("tqdm.tqdm"), [items, *_]):
            return items
        case ast.Call(ast.Name("tqdm.trange" | "numba.prange"), args):
            return placed(ast.Call(name("builtins.range", node), args, []), node)
        case ast.Call(ast.Name("collections.deque"), args, []) if len(args) < 2:
            node.func = name("builtins.list", node)
        case ast.Call(ast.Attribute(items, "popleft"), [], []):
            return expression("Q.pop(0)", node, Q=items)
        case ast.Call(ast.Attribute(items, "appendleft"), [item], []):
            return expression("Q.insert(0, X)", node, Q=items, X=item)
        case ast.Call(ast.Name("random.randint"), args, [_, *_] as named):
            ends = sorted(named, key=lambda keyword: keyword.arg or "")
            if [keyword.arg for keyword in ends] == ["a", "b"][len(args) :]:
                node.args, node.keywords = [*args, *(keyword.value for keyword in ends)], []
    return node


def _with_options(simulation: Simulation) -> None:
    """An option that argparse reads is a top-level variable, which holds its default."""
    nodes, top = walk(simulation.bodies), simulation.functions[TOP]
    options, parsed = {}, set()
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(word)], ast.Call(ast.Attribute(_, "parse_args"))):
                parsed.add(word)
            case ast.Call(ast.Attribute(_, "add_argument"), flags, keywords):
                named = {keyword.arg: keyword.value for keyword in keywords}
                texts = [
                    str(getattr(flag, "value", "")) for flag in (*flags, named.get("dest")) if flag
                ]
                word = next(
                    (t for t in texts[:-1] if t.startswith("--") and "dest" not in named),
                    texts[-1] if texts else "",
                )
                action = getattr(named.get("action"), "value", None)
                unset = (
                    constant(action == "store_false", node) if action else name("sys.argv", node)
                )
                options[word.lstrip("-").replace("-", "_")] = named.get("default", unset)
    held = {word: simulation.fresh(word) for word in options if parsed}

    def option(node: Node) -> Node:
        is_option = isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in parsed
        return name(held[node.attr], node) if is_option and node.attr in held else node

    simulation.rewrite(option)
    simulation.owners |= dict.fromkeys(held.values(), TOP)
    for word, each in held.items():
        is_plain = all(map(is_library, reads(options[word])))
        top.body.insert(0 if is_plain else len(top.body), assign(each, cloned(options[word])))


def _without_enumerations(simulation: Simulation, node: Node) -> Node:
    """A member of an enumeration is its name, or its value if that is a number or text itself."""
    enumerations = {key: each for key, each in simulation.classes.items() if each.members}

    def member(key: str, word: str) -> Node:
        home = enumerations[key]
        return cloned((home.members or {})[word]) if home.is_tuple else constant(word, node)

    def members(source: Node) -> Node:
        key = getattr(source, "id", "")
        if key not in enumerations:
            return source
        return placed(
            ast.Tuple([member(key, word) for word in enumerations[key].members or ()], ast.Load()),
            source,
        )

    if not enumerations:
        return node
    match node:
        case ast.Attribute(ast.Name(key), word) if key in enumerations:
            return member(key, word) if word in (enumerations[key].members or ()) else node
        case ast.For() | ast.comprehension():
            node.iter = members(node.iter) if hasattr(node.iter, "id") else node.iter
        case ast.Call(ast.Name(full), args) if is_library(full):
            node.args = list(map(members, args))
    return node


def member_attribute(simulation: Simulation, node: Node) -> Node | None:
    """`.name` or `.value` of what may be a member, if just one reading fits."""
    homes = [each for each in simulation.classes.values() if each.members]
    pairs = [(word, value) for home in homes for word, value in (home.members or {}).items()]
    named = [home for home in homes if not home.is_tuple]
    if not homes or (named and named != homes) or len(dict(pairs)) < len(pairs):
        return None
    if stem(node.attr) == "value" and named:
        table = ast.Dict([constant(word, node) for word, _ in pairs], [cloned(v) for _, v in pairs])
        return expression("T[X]", node, T=placed(table, node), X=node.value)
    return node.value if node.attr == ("name" if named else "value") else None
