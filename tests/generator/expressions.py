"""Random expressions and statements of each type, over the whole language. None of them raises."""

from textwrap import indent

FORMS = {
    "number": (
        *("({number} + {number})", "({number} - {number})", "({number} * {small})") * 2,
        *("(-{number})", "({number} // {divisor})", "({number} % {divisor})", "abs({number})"),
        *("min({number}, {number})", "max({number}, {number})", "int({test})", "({test} + 0)"),
        *("({number} if {test} else {number})", "({number} or {number})", "({number} and 2)"),
        *("round({number} / 2)", "int({number} / {divisor})", "math.ceil({number} / {divisor})"),
        *("math.floor({number} / {divisor})", "divmod({number}, {divisor})[{bit}]"),
        *("({number} & 3)", "({number} ^ 1)", "({number} >> 1)", "(~{number})", "({number} | 2)"),
        *("(-1) ** abs({number})", "math.gcd({number}, 6)", "math.isqrt(abs({number}))"),
        *("len({row})", "sum({row})", "{row}[{end}]", "max({row})", "min({row})", "len({text})"),
        *("{row}.count({number})", "len({set})", "sum({set})", "{table}.get({number}, {small})"),
        *("sum({table}.values())", "max({row}, key=lambda v: v % 2)", "{text}.count('a')"),
        *("Counter({row})[{number}]", "Counter({row}).most_common(1)[0][{bit}]"),
        *("next((v for v in {row} if v > {small}), {small})", "({row} + [1]).index(1)"),
        *("sum(j * v for j, v in enumerate({row}))", "sum(u < v for u, v in zip({row}, {row}))"),
        *("[2, 0, 5][{number} % 3]", "len(range({number} % 9, {small}, {divisor}))"),
    ),
    "test": (
        *("({number} {relation} {number})", "({number} {relation} {small})") * 3,
        *("({small} < {number} <= {number})", "(not {test})", "bool({number})", "(not {number})"),
        *("({test} and {test})", "({test} or {test})", "({test} == {test})", "({test} ^ {test})"),
        *("({number} in {row})", "({number} not in {set})", "({number} in {table})"),
        *("({number} in range({small}, 9, 2))", "({number} / 2 {relation} {number})"),
        *("({row} {relation} {row})", "({text} {relation} {text})", "({set} {relation} {set})"),
        *("(({number}, {number}) {relation} ({number}, 1))", "({row} == tuple({row}))"),
        *("({maybe} is None)", "({maybe} == {number})", "({maybe} != {maybe})", "bool({maybe})"),
        *("({number} == {text})", "({text} in {text})", "{text}.endswith({text})"),
        *("any(v > {small} for v in {row})", "all({row})", "({table} == {table})"),
    ),
    "row": (
        *("[{number}]", "[{number}, {number}]", "({row} + {row})[-3:]", "([{number}] * 2)"),
        *("sorted({row})", "sorted({row}, reverse=True)", "{row}[::-1]", "{row}[:2]"),
        *("[v + {small} for v in {row}]", "([v for v in {row} if v % 2] or [0])"),
        *("sorted({set} | {{1}})", "list(range({number} % 3 + 1))", "list(map(abs, {row}))"),
        *("({row} if {test} else {row})", "sorted({row}, key=lambda v: v % 2)"),
    ),
    "text": (
        *("str({number})", "('a' if {test} else 'b')", "({text} + {text})[-3:]", "{text}[:1]"),
        *("'abc'[{number} % 3]", "('a' * ({number} % 3))", "''.join(sorted({text}))"),
    ),
    "set": (
        *("set({row})", "{{{number}, {number}}}", "({set} | {set})", "({set} - {set})"),
        *("({set} & {set})", "{{v % 2 for v in {row}}}"),
    ),
    "table": ("{{{number}: {number}, 2: 1}}", "dict(enumerate({row}))", "dict(Counter({row}))"),
    "maybe": ("{table}.get({number})", "({number} if {test} else None)", "({text} or None)"),
}
LEAVES = {
    "small": ("0", "1", "2", "3", "(-1)"),
    "divisor": ("2", "3", "(-2)"),
    "bit": ("0", "1"),
    "end": ("0", "-1"),
    "relation": ("==", "==", "!=", "<", "<=", ">", ">="),
    "number": ("1", "2"),
    "test": ("({number} == {small})", "({number} > {small})"),
    "row": ("[1, 2]", "[{number}]", "[2, {number}]"),
    "text": ("'a'", "'ab'", "''", "'1'"),
    "set": ("{{1, 2}}", "{{{number}}}"),
    "table": ("{{1: 3, 2: 0}}",),
    "maybe": ("{{2: 'a', 3: 1}}.get({number})",),
}
STARTS = {
    "number": "0",
    "test": "False",
    "row": "[1]",
    "text": "''",
    "set": "set()",
    "table": "{}",
    "maybe": "None",
}
CHANGES = {
    "number": ("@ += {number}", "@ += {number}", "@ -= {number}", "@ = {number}", "@ *= {small}"),
    "test": ("@ = {test}", "@ |= {test}"),
    "row": (
        *("@.append({number})", "@.append({number})", "@ += [{number}]", "@ = list({row})"),
        *("@[{end}] = {number}", "@.sort()", "@.reverse()", "@.insert(0, {number})"),
        "@ = @[1:] + [{number}]",
    ),
    "text": ("@ += {text}", "@ = {text}"),
    "set": ("@.add({number})", "@.discard({number})", "@ = set({set})", "@ ^= {{{number}}}"),
    "table": ("@[{number}] = {number}", "@[1] = @.get(1, 0) + {number}", "@.clear()"),
    "maybe": ("@ = {maybe}", "@ = {number}", "@ = None"),
}


class Expressions:
    """`names` lists the variables of each type. Each of `rolls` may stand once for a number."""

    def __init__(self, rng, rolls=(), **names):
        self.rng, self.rolls, self.names, self.depth = rng, list(rolls), names, 0

    def __getitem__(self, kind):
        if kind == "number" and self.rolls and self.rng.random() < 0.1:
            return self.rolls.pop()
        if kind in FORMS and self.depth > 0 and self.rng.random() < 0.7:
            return self.filled(self.rng.choice(FORMS[kind]), self.depth - 1)
        if self.names.get(kind) and self.rng.random() < 0.85:
            return self.rng.choice(self.names[kind])
        return self.filled(self.rng.choice(LEAVES[kind]), 0)

    def filled(self, form, depth):
        outer, self.depth = self.depth, depth
        text = form.format_map(self)
        self.depth = outer
        return text

    def of(self, kind, depth=1):
        return self.filled(self.rng.choice(FORMS[kind]), depth)

    def reading(self, kind, name):
        """A number that depends on one variable."""
        forms = [form for form in FORMS["number"] if f"{{{kind}}}" in form]
        form = self.rng.choice(forms or ["({maybe} is None)", "({maybe} == {small})"])
        return self.filled(form.replace(f"{{{kind}}}", name, 1), 0)

    def statement(self, depth=1):
        kind = self.rng.choice([kind for kind, names in self.names.items() if names])
        name = self.rng.choice([name for name in self.names[kind] if name != "face"])
        if not depth or self.rng.random() < 0.5:
            return self.filled(self.rng.choice(CHANGES[kind]).replace("@", name), 1)
        first, second = (indent(self.statement(depth - 1), "    ") for _ in range(2))
        form = self.rng.choice(
            (
                *("if {test}:\nFIRST", "if {test}:\nFIRST\nelse:\nSECOND") * 2,
                "if {test}:\nFIRST\n    continue",
                "if {test}:\nFIRST\n    break",
                "if {test}:\n    return {number}",
                "if (face := {number} % 3) > 0:\nFIRST",
                "for _ in range({number} % 3):\nFIRST",
                "for w in list({row}):\n    if w > face:\n        break\nFIRST\nelse:\nSECOND",
                "if choose(['this', 'that']) == 'this':\nFIRST\nelse:\nSECOND",
                "total, face = face, total % 3",
            )
        )
        return self.filled(form, 1).replace("FIRST", first).replace("SECOND", second)
