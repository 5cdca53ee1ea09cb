"""How the rule was made: from which rows, against which rivals, and with what rounding."""

from typing import Any

from fieldcard.dataset.filters.row_filter import write_row_list
from fieldcard.language.words import Words
from fieldcard.render.pages.report.accuracy import count
from fieldcard.render.pages.report.subgroups import box_name
from fieldcard.rule import Equation, Rule
from fieldcard.rule.digits import significant
from fieldcard.rule.expression.text import write_expression
from fieldcard.rule.search import Search
from fieldcard.spec import Spec
from fieldcard.verify.folds import Trial

Context = dict[str, Any]
MOST_TRIED = 10


def rows_used(trial: Trial) -> Context:
    dataset = trial.dataset
    return {
        "read": count(len(dataset) + sum(each.count for each in dataset.left_out)),
        "left_out": [(count(o.count), o.reason, write_row_list(o.rows, o.count)) for o in dataset.left_out],
        "used": count(len(dataset)),
        "train": count(len(trial.train)),
        "test": count(len(trial.test)) if trial.test else "",
        "folds": len(trial.folds),
    }


def search_rows(search: Search, words: Words) -> Context:
    def loss(value: float | None) -> str:
        return "–" if value is None else words.digits(significant(value, 4))

    return {
        "tried": [(t.model, loss(t.loss), t.outcome) for t in search.tried[:MOST_TRIED]],
        "untold": len(search.tried[MOST_TRIED:]),
        "roundings": [
            (r.numbers, r.keystrokes, loss(r.loss), words.digits(r.excess, 2, signed=True) + "%", r.chosen)
            for r in search.roundings
        ],
    }


def write_formulas(spec: Spec, rule: Rule) -> list[str]:
    """Write the exact expression, to five figures, and then the printed one."""
    names = {part.column: part.name for part in spec.measure}
    return [write_expression(equation.expression, names) for equation in _pair(rule)]


def exact_and_printed(spec: Spec, rule: Rule, words: Words) -> list[tuple[str, str, str]]:
    """List each tick box with its exact effect and its printed one."""
    exact, printed = _pair(rule)
    return [
        (
            f"{spec.column(adjustment.column).name} {box_name(spec, words, adjustment, group).unescape()}",
            exact.write_effect(fitted),
            printed.write_effect(rounded),
        )
        for adjustment, *rows in zip(rule.adjustments, exact.effects, printed.effects, strict=True)
        for group, fitted, rounded in zip(adjustment.groups, *rows, strict=True)
    ]


def _pair(rule: Rule) -> tuple[Equation, Equation]:
    return rule.exact.change_numbers(lambda number: significant(number, 5)), rule.printed
