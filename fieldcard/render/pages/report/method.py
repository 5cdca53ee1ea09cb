"""How the rule was made: from which rows, against which rivals, and with what rounding."""

from fieldcard.dataset.filters.row_filter import write_row_list
from fieldcard.language.words import Words
from fieldcard.render.document import TemplateData
from fieldcard.render.pages.report.accuracy import write_count
from fieldcard.render.pages.report.subgroups import name_box
from fieldcard.render.parts.names import Names
from fieldcard.rule import Rule
from fieldcard.rule.digits import significant
from fieldcard.rule.expression.text import write_expression
from fieldcard.rule.search_record import SearchRecord
from fieldcard.verify.folds import Holdout

MOST_TRIED = 10


def describe_rows(holdout: Holdout) -> TemplateData:
    dataset, left_out = holdout.dataset, holdout.dataset.left_out
    return {
        "read": write_count(len(dataset) + sum(each.count for each in left_out)),
        "left_out": [(write_count(o.count), o.reason, write_row_list(o.rows, o.count)) for o in left_out],
        "used": write_count(len(dataset)),
        "train": write_count(len(holdout.train)),
        "test": write_count(len(holdout.test)) if holdout.test else "",
        "folds": len(holdout.folds),
    }


def describe_search(search: SearchRecord, words: Words) -> TemplateData:
    def loss(value: float | None) -> str:
        return "–" if value is None else words.digits(significant(value, 4))

    return {
        "tried": [(t.model, loss(t.loss), t.outcome) for t in search.tried[:MOST_TRIED]],
        "choice": search.choice,
        "untold": len(search.tried[MOST_TRIED:]),
        "roundings": [
            (r.numbers, r.keystrokes, loss(r.loss), words.digits(r.excess, 2, signed=True) + "%", r.chosen)
            for r in search.roundings
        ],
    }


def describe_numbers(rule: Rule, names: Names, words: Words) -> TemplateData:
    """Write the expression and each tick box's effect twice: as fitted, to five figures, and as printed."""
    exact, printed = rule.exact.change_numbers(lambda number: significant(number, 5)), rule.printed
    labels = {column: names.column(column).unescape() for column in names.columns}
    numbers = []
    for adjustment, *rows in zip(rule.adjustments, exact.effects, printed.effects, strict=True):
        for group, fitted, rounded in zip(adjustment.groups, *rows, strict=True):
            name = f"{labels[adjustment.column]} {name_box(names, adjustment, group, words).unescape()}"
            numbers.append((name, exact.write_effect(fitted), printed.write_effect(rounded)))
    formulas = [write_expression(equation.expression, labels) for equation in (exact, printed)]
    return {"formulas": formulas, "numbers": numbers}
