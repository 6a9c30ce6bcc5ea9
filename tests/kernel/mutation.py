"""Ways to damage the JSON of a certificate."""

import json
import re
from fractions import Fraction

NUMBER = re.compile(r'"(-?\d+(?:/\d+)?)"')
SWAPS = {"<": "<=", "<=": "<", "=": "<=", "+": "-", "-": "+", "*": "+", "and": "or", "or": "and"}
SWAPS |= {"integer": "real", "real": "integer", "false": "true", "value": "variance"}
JUNK = [
    *(None, True, 0, 3, -1, 0.5, "", "0", "-7/3", "real", "fun", [], [[]], ["pi"], ["true"], {}),
    *({"term": 0}, {"step": 0}, {"text": "{0}"}, {"term": 0, "step": 0}),
    {"term": ["bound", 0, "integer"]},
    {"term": ["fun", "real", ["false"]]},
]


def places(value):
    """Each (list or object, key) that holds a part of this JSON value."""
    if isinstance(value, list | dict):
        for key in list(value if isinstance(value, dict) else range(len(value))):
            yield value, key
            yield from places(value[key])


def mutant(text, chance):
    """The certificate with one small change that keeps it close to a real one."""
    change = chance.choice([_number_throughout, _number_once, _source, _word, _index, _omission])
    changed = change(text, chance)
    return changed if changed != text else mutant(text, chance)


def _nearby(number, chance):
    value = Fraction(number)
    return f'"{chance.choice([value + 1, value - 1, -value, value + Fraction(1, 10**40)])}"'


def _number_throughout(text, chance):
    found = chance.choice(list(NUMBER.finditer(text)))
    return text.replace(found[0], _nearby(found[1], chance))


def _replace_one(pattern, replacement, text, chance):
    found = chance.choice(list(re.finditer(pattern, text)))
    return text[: found.start()] + replacement(found) + text[found.end() :]


def _number_once(text, chance):
    return _replace_one(NUMBER, lambda found: _nearby(found[1], chance), text, chance)


def _source(text, chance):
    """Change a number or a comparison in the game."""
    other = {"<": "<=", ">": ">=", "==": "!=", "+=": "-=", "-=": "+=", "@game": "@game(goal='min')"}
    document = json.loads(text)
    document["games"][0] = _replace_one(
        r"\d+|[<>]|[=+-]=|@game",
        lambda found: other.get(found[0]) or str(int(found[0]) + 1),
        document["games"][0],
        chance,
    )
    return json.dumps(document)


def _word(text, chance):
    words = "|".join(map(re.escape, SWAPS))
    return _replace_one(f'"({words})"(?!:)', lambda found: f'"{SWAPS[found[1]]}"', text, chance)


def _index(text, chance):
    """Refer to an earlier term or step in place of the right one."""
    return _replace_one(
        r"(?<=[,:])\d+(?=[,}\]])",
        lambda found: str(max(0, int(found[0]) - chance.randint(1, 3))),
        text,
        chance,
    )


def _omission(text, chance):
    """Leave out a premise, a row of a table or some other argument."""
    document = json.loads(text)
    lists = [place for place in places(chance.choice(document["steps"])) if type(place[0]) is list]
    holder, key = chance.choice(lists)
    del holder[key]
    return json.dumps(document)
