"""How the rule was made: from which rows, against which rivals, and with what rounding."""

from typing import Any

from fieldcard.dataset.filters.row_filter import write_row_list
from fieldcard.language.words import Words
from fieldcard.render.pages.report.accuracy import count
from fieldcard.render.pages.report.subgroups import box_name
from fieldcard.rule import Adjustment, Group, Rule
from fieldcard.rule.digits import significant
from fieldcard.rule.named_numbers import Number, named_numbers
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


def exact_and_printed(spec: Spec, rule: Rule, words: Words) -> list[tuple[str, str, str]]:
    def box(adjustment: Adjustment, group: Group) -> str:
        return box_name(spec, words, adjustment, group).unescape()

    def written(number: Number | None, like: Number | None, digits: int) -> str:
        if number and like and number.value and {number.sign, like.sign} == {"×", "÷"}:
            number = like._replace(value=1 / number.value)
        return str(number._replace(value=significant(number.value, digits))) if number else "–"

    names = {part.column: part.name for part in (*spec.measure, *spec.adjust)}
    exact, printed = (named_numbers(rule, equation, names, box) for equation in (rule.exact, rule.printed))
    return [
        (name, written(exact.get(name), printed.get(name), 5), written(printed.get(name), None, 12))
        for name in printed | exact
    ]
