"""Bring a rule.json that an earlier release saved up to today's format."""

from base64 import urlsafe_b64decode
from dataclasses import asdict
from pathlib import Path

from fieldcard.fingerprint import fingerprint
from fieldcard.rule.equation import Equation
from fieldcard.rule.expression.build import Term, build_form
from fieldcard.rule.json_files import Content
from fieldcard.rule.rule import make_code


def migrate_format_1(card: Content) -> Content:
    """Turn terms and a link into an expression. The card's version code and fingerprint are kept."""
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


def migrate_format_2(card: Content) -> Content:
    """Turn the pictures into the card's files. It stays format 2, since its doses had other limits."""
    card = dict(card)
    drawing, pictures = card.pop("drawing", None), card.pop("pictures", ())
    files = {f"picture-{n}{Path(each['name']).suffix}": each["content"] for n, each in enumerate(pictures, 1)}
    names = {fingerprint(urlsafe_b64decode(content)): name for name, content in files.items()}
    wordings = (rule.get("wording") or {} for rule in card["rules"].values())
    levels = {
        column["column"]: {level: names[mark] for level, mark in column.get("pictures", ())}
        for wording in wordings
        for column in wording.get("columns", ())
    }
    look = {"drawing": drawing["name"] if drawing else "", "pictures": levels}
    return {"look": look, "files": files | ({drawing["name"]: drawing["content"]} if drawing else {})} | card
