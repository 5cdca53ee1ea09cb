"""Open a rule.json of format 1, which held terms and a link where format 2 holds an expression."""

from dataclasses import asdict

from fieldcard.fingerprint import fingerprint
from fieldcard.rule.equation import Equation
from fieldcard.rule.expression.build import Term, build_form
from fieldcard.rule.json_files import Content
from fieldcard.rule.rule import make_code


def migrate_card(card: Content) -> Content:
    """Keep the code that its cards bear, and the fingerprint that its verification vouches for."""
    return card | {
        "format": 2,
        "rules": {system: _migrate_rule(rule) for system, rule in card["rules"].items()},
        "format_1_fingerprint": fingerprint((card["rules"], card["spec"], card["data"])),
    }


def _migrate_rule(rule: Content) -> Content:
    ranges = [[measure[key] for key in ("column", "unit", "low", "high")] for measure in rule["measures"]]
    code = make_code((rule["target"]["unit"], rule["loss"], ranges, rule["adjustments"], rule["printed"]))
    columns = [column for column, *_ in ranges]
    equations = {key: _migrate_equation(rule[key], columns) for key in ("printed", "exact")}
    return rule | equations | {"format_1_code": code}


def _migrate_equation(equation: Content, columns: list[str]) -> Content:
    terms = [_migrate_term(term, column) for term, column in zip(equation["terms"], columns, strict=True)]
    factor, divides = equation["factor"]["value"], equation["factor"].get("divides", False)
    expression = build_form(equation["link"], equation["constant"], terms, factor, divides)
    return asdict(Equation(expression, equation["effects"], equation["adjust"]))


def _migrate_term(term: Content, column: str) -> Term:
    if term["type"] == "linear":
        return Term(column, (term["slope"]["value"],), divides=term["slope"].get("divides", False))
    if term["type"] == "log":
        return Term(column, (term["coefficient"],), logged=True)
    return Term(column, **{key: value for key, value in term.items() if key != "type"})
