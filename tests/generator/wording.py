"""Read a strategy as a player would, from its sentences and its table, and play it."""

import re
from collections import Counter
from fractions import Fraction
from functools import cache

from tests.generator.playing import EXACT, FAULTS, exact_code

REMARKS = ("where options tie", "a tie holds", "this is shown for", "there is never more than")
HEADING = re.compile(r"(?:the (player|opponent) ?)?(?:at (choice) \d+|choosing (.+))?")


class Unreadable(Exception):
    """The strategy speaks of something that the source does not name."""


_code = cache(exact_code)


def _evaluate(text, variables):
    try:
        return eval(
            _code(text.replace("loop index", "_")),
            {**EXACT, "Counter": Counter, **variables},
        )
    except (SyntaxError, *FAULTS):
        raise Unreadable(text) from None


def _is(value, text):
    """Whether a cell, such as `3 to 5`, `calm` or `8 or more (1 mod 2)`, covers the value."""
    if re.fullmatch(r"'.*'|-?\d+|None", text):
        return value == _evaluate(text, {})
    if isinstance(value, str) or text in ("", "any size", "unset"):
        return text in (value, "", "any size")
    if found := re.fullmatch(r"(-?\d+) or (more|less)(?: \((\d+) mod (\d+)\))?", text):
        edge, side, remainder, period = found.groups()
        if value is None or not (value >= int(edge) if side == "more" else value <= int(edge)):
            return False
        return not period or value % int(period) == int(remainder)
    if found := re.fullmatch(r"(\S+) to (\S+)", text):
        low, high = map(Fraction, found.groups())
        return isinstance(value, int | Fraction) and low <= value <= high
    if text.isalpha() and text not in ("None", "True", "False"):
        return False
    return value == _evaluate(text, {})


def _members(text):
    """The items of a set as written, among which texts are quoted."""
    return _evaluate(f"[{text[1:-1]}]", {})


def _words(sentence, variables):
    """The play that a sentence gives for these variables."""
    name = None
    for clause in sentence.split("; "):
        if found := re.fullmatch(r"(?:always|otherwise) (.+)", clause):
            return found[1]
        if clause == "every option is as good":
            return "any"
        if found := re.fullmatch(r"(.+?) (?:when|while) (.+?) (<|is in|is) (.+)", clause):
            words, name, relation, text = found.groups()
            value = _evaluate(name, variables)
            if relation == "is in":
                applies = value in _members(text)
            else:
                applies = value < Fraction(text) if relation == "<" else _is(value, text)
        elif name and (found := re.fullmatch(r"(?:at|from) (\S+(?: to \S+)?) (.+)", clause)):
            words, applies = found[2], _is(_evaluate(name, variables), found[1])
        else:
            return clause
        if applies:
            return words
    return None


def _is_titled(title, line):
    """Whether this line of the source makes the choice that a title speaks of."""
    if title.startswith("among "):
        return f"choose({title.removeprefix('among ')}" in line
    if " or " not in title:
        return re.search(rf"\b{title} = choose", line) is not None
    words = (".+" if word == "…" else f"'?{re.escape(word)}'?" for word in title.split(" or "))
    is_named = re.search(r"\w = choose\([^()]*\)$", line)
    return not is_named and re.search(rf"choose\([\[(]{', '.join(words)}[\])]", line) is not None


def _is_headed(heading, choice):
    who, kind, title = HEADING.fullmatch(heading).groups()
    if kind == "choice":
        raise Unreadable(heading)
    return who in (None, ("player", "opponent")[choice.opponent]) and (
        not title or _is_titled(title, choice.line)
    )


def _sentence(strategy, choice):
    """The rule or the row that covers a choice."""

    def covers(name, cell):
        if name == "choice":
            return _is_headed(cell, choice)
        return not cell or _is(_evaluate(name, choice.variables), cell)

    for rule in strategy.rules:
        if rule.startswith(REMARKS) or "can tie too" in rule or "too close for the" in rule:
            continue
        heading, _, rest = rule.partition(": ")
        if rest and HEADING.fullmatch(heading):
            if not _is_headed(heading, choice):
                continue
            rule = rest
        if rule.startswith("with "):
            case, _, rule = rule.removeprefix("with ").rpartition(": ")
            if not all(covers(*part.split(" = ")) for part in case.split(" and ")):
                continue
        return rule
    for *cells, sentence in strategy.rows:
        if all(map(covers, strategy.columns, cells)):
            return sentence
    return None


def _keeping(strategy, choice):
    """A freeze game's rule. Its options are numbers of dice to keep, and `shown` is the roll."""
    end, factor, best = re.fullmatch(
        r"keep the (\w+) dice, so that (?:(\S+) times )?their sum plus .* is (\w+)",
        strategy.rules[0],
    ).groups()
    dice = sorted(choice.variables["shown"], reverse=end == "highest")
    worth = {int(count): Fraction(text) for count, text in strategy.rows}
    scores = {
        k: Fraction(factor or 1) * sum(dice[:k]) + worth[len(dice) - k] for k in choice.options
    }
    return [(max if best == "highest" else min)(scores, key=scores.get)]


def options_told(strategy, choice):
    """The options that the strategy says to take, or None if it does not cover the choice."""
    if len(choice.options) == 1:
        return choice.options
    if strategy.columns[:1] == ("dice rerolled",):
        return _keeping(strategy, choice)
    sentence = _sentence(strategy, choice)
    words = sentence and _words(sentence, choice.variables)
    if words in (None, "undecided"):
        return None
    if words in ("any", "either"):
        return choice.options
    if found := re.fullmatch(r"choose the (largest|smallest) option", words):
        return [(max if found[1] == "largest" else min)(choice.options)]
    told = words.removeprefix("choose ").split(" or ")
    return [option for option in choice.options if str(option) in told]


def mistakes(strategy, oracle):
    """Play every option that the strategy names, and tell of each that is not a best one."""
    if any("stands for" in rule or "listed once for all" in rule for rule in strategy.rules):
        raise Unreadable("the states are those of a smaller game")
    is_partial = any("that the bounds decide" in rule for rule in strategy.rules)
    queue, seen = [0], {0}
    for node in queue:
        targets = oracle.targets[node]
        if choice := oracle.choices.get(node):
            told = options_told(strategy, choice)
            best = [choice.options[place] for place in oracle.may_be_best(node)]
            is_wrong = not told or any(option not in best for option in told)
            if is_wrong and (told or not is_partial):
                variables = {k: v for k, v in choice.variables.items() if not k.startswith("_")}
                yield f"it says {told} where {best} is best, with {variables}"
            targets = [targets[choice.options.index(option)] for option in told or ()]
        queue += [target for target in targets if target not in seen]
        seen.update(targets)
