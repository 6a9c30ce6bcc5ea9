"""The section on large sizes: the limit law and the expansions."""

from dataclasses import replace

import sympy

from symbolic.api.expand import Expanded, Expansion
from symbolic.api.reporting import expanding
from symbolic.api.reporting.blocks import chain_blocks
from symbolic.api.reporting.limit_figure import limit_figure
from symbolic.api.reporting.study import Study
from symbolic.render import document as doc
from symbolic.render.markup import passage

_TITLES = {
    "mean_bounds": "Bounds on the mean",
    "mean_limit": "The limit of the mean",
    "variance_rate": "The rate of the variance",
    "variance_limit": "The limit of the variance",
    "cdf_rate": "The rate of the distribution function",
    "cdf_limit": "The limit law",
}
_PLAN = """The chance that a round is the last is linear in its number. So the chance to reach a
round lies close under a bell curve. Summing that bounds the mean, and each limit follows from a
rate."""


def asymptotics(study: Study, draws: bool = True) -> doc.Section | None:
    found = study.expanded
    if found is None:
        return None
    body = _theorems(study, found)
    if "limit_cdf" in found and "cdf_limit" not in found.theorems:
        body += _limit_law(study, found)
    if "limit_cdf" in found and draws:
        body += limit_figure(study, found.expansions.facts["limit_law"])
    for name, left in (("mean", r"\mathrm{E}"), ("variance", r"\operatorname{Var}")):
        if isinstance(series := found.get(name), Expansion):
            stated = _expansion(study, name, f"{left}({study.payoff})", series)
            proof = expanding.argument(found.expansions, name, study.proofs.notation.lettered)
            body += [*study.proofs.notation.owed(), replace(stated, proof=passage(proof))]
    body += [doc.Paragraph(study.prose(note)) for note in found.notes]
    return doc.Section("asymptotics", "Asymptotics", body)


def _theorems(study: Study, found: Expanded) -> list[doc.Block]:
    proved = {name: found.theorems[name] for name in _TITLES if name in found.theorems}
    for name, theorem in proved.items():
        study.proofs.announce(theorem, _TITLES[name], name)
    blocks = [block for theorem in proved.values() for block in study.proofs.theorem(theorem)]
    return [*passage(_PLAN), *blocks] if blocks else []


def _limit_law(study: Study, found: Expanded) -> list[doc.Block]:
    show, is_centred = study.proofs.notation.lettered, "centre" in found
    law, scale = (
        found[n]
        for n in (("centred_cdf", "centred_scale") if is_centred else ("limit_cdf", "scale"))
    )
    centre = f"{show(found.centre)} + " if is_centred else ""
    x = next(map(show, law.exact.free_symbols), "x")
    left = rf"\mathrm{{P}}\left({study.payoff} \le {centre}{x} \cdot {show(scale.exact)}\right)"
    grows = ("As ", _size(study), " grows", *_provided(study, found.conditions))
    lead = doc.paragraph(*grows, ", we have the ", *study.prose(law.note), ":")
    claim: list[doc.Block] = [lead, doc.Equations([doc.Row(left, r"\to", show(law.exact) + ".")])]
    proof = chain_blocks(found["limit_cdf"].chains, study.prose, show)
    stated = doc.Statement("limit-law", "The limit law", law.status, claim, proof=proof)
    return [*study.proofs.notation.owed(), stated]


def _expansion(study: Study, name: str, left: str, series: Expansion) -> doc.Statement:
    show, reach = study.proofs.notation.lettered, ("As ", _size(study), " grows")
    terms = " + ".join(map(show, series.terms)).replace("+ -", "-") or "0"
    if series.start is not None:
        reach = ("For every ", doc.Math(rf"{_size(study).latex} \ge {series.start}"), "")
        small = r"\varepsilon"
        rows = [
            doc.Row(left, "=", f"{terms} + {small},"),
            doc.Row(rf"\text{{where }} |{small}|", r"\le", show(series.error) + "."),
        ]
    else:
        rest = "" if series.error == 0 else rf" + O\left({show(series.error.expr)}\right)"
        rows = [doc.Row(left, "=", f"{terms}{rest}.")]
    body: list[doc.Block] = [
        doc.Paragraph((*reach, *_provided(study, series.conditions), ",")),
        doc.Equations(rows),
    ]
    return doc.Statement(f"{name}-expansion", f"The expansion of the {name}", series.status, body)


def _size(study: Study) -> doc.Math:
    return doc.Math(study.letters.latex(study.symbols[0]))


def _provided(study: Study, conditions: tuple[sympy.Basic, ...]) -> tuple[doc.Span, ...]:
    given = study.proofs.notation.lettered_conditions(conditions)
    return (" with ", doc.Math(given)) if given else ()
