"""The report's figures of accuracy: for the verdict, each aid, each subgroup and each published formula."""

from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from fieldcard.language.words import Words
from fieldcard.render.drawing.plots import Bars
from fieldcard.render.pages.report.subgroups import Breakdown
from fieldcard.rule import Rule
from fieldcard.spec import Spec
from fieldcard.verify.gates.accuracy import dangerous
from fieldcard.verify.record import Comparison, Interval, Score, Subgroup, SystemResult

Context = dict[str, Any]
TOO_FEW = 10  # rows, below which a subgroup's share says next to nothing
MOST_NAMED = 3  # weak spots in the verdict


def percent(share: float, words: Words, places: int = 1) -> Markup:
    """Only all is 100%."""
    return words.number(share if share >= 100 else min(share, 100 - 10**-places), places, after="%")


def figures(score: Score, interval: Interval, danger: str | None, words: Words) -> Context:
    low, high = interval
    return {
        "rows": count(score.rows),
        "within": count(score.within),
        "over": count(score.over),
        "under": count(score.under),
        "dangerous": count(dangerous(score, danger)),
        "share": percent(score.share, words),
        "dangerous_share": percent(100 * dangerous(score, danger) / score.rows, words),
        "interval": f"{words.digits(low, 1)}–{words.digits(high, 1)}%",
    }


def count(number: int) -> str:
    return f"{number:,}".replace(",", "\N{NO-BREAK SPACE}") if number > 9999 else str(number)


def verdict(rule: Rule, result: SystemResult, words: Words) -> Context:
    steps, danger = result.steps, rule.loss.danger
    score, folded = steps.score, steps.cross_validated
    assert score and result.firmness
    second = folded if result.method == "test rows" else None
    checks = (*steps.gates, *(result.dose.gates if result.dose else ()))
    return figures(score, steps.interval, danger, words) | {
        "passed": result.passed,
        "dose_failed": steps.passed and not result.passed,
        "failed": list(dict.fromkeys(gate.name for gate in checks if not gate.passed)),
        "close": result.firmness.close,
        "accurate": result.firmness.spare_misses >= 0,
        "to_fail": result.firmness.spare_misses + 1,
        "holds_at": steps.holds_at,
        "supported": (cut := steps.supported)
        and {"column": cut.column, "span": words.with_unit(words.span(cut.low, cut.high), cut.unit)},
        "independent": (folded or score).independent,
        "counted": "animals" if (folded or score).rows < result.rows else "records",
        "printed": steps.accuracy,
        "second": second and figures(second, steps.cross_validated_interval, danger, words),
        "second_fails": second and result.firmness.folds_fail,
    }


def aid_rows(rule: Rule, result: SystemResult, bars: Bars, words: Words) -> Context:
    stresses = list(dict.fromkeys(name for aid in result.aids.values() for name in sorted(aid.stresses)))
    rows = [
        figures(aid.score, aid.interval, rule.loss.danger, words)
        | {
            "name": name,
            "passed": aid.passed and result.passed,
            "printed": aid.accuracy,
            "bar": bars.bar(aid.score.share, aid.interval),
            "stressed": [percent(aid.stresses[s], words) if s in aid.stresses else "–" for s in stresses],
        }
        for name, aid in result.aids.items()
        if aid.score
    ]
    # When the rule itself fails, its aids fail with it, and there is nothing to add.
    left_out = [(name, aid.reason) for name, aid in result.aids.items() if result.passed and not aid.passed]
    return {"rows": rows, "stresses": stresses, "left_out": left_out}


def subgroup_rows(
    found: Sequence[Breakdown], rule: Rule, result: SystemResult, bars: Bars, words: Words
) -> Context:
    danger = rule.loss.danger

    def mark(subgroup: Subgroup) -> str:
        score = subgroup.score
        if subgroup.weak:
            return "weak"
        return "few" if score.rows < TOO_FEW else "low" if subgroup.short else ""

    tables: list[tuple[Markup, list[Context]]] = [
        (
            title,
            [
                figures(score, each.interval, danger, words)
                | {
                    "of": title,
                    "name": name,
                    "mark": mark(each),
                    "bar": bars.bar(score.share, each.interval),
                    "by": score.share,
                }
                for name, each in subgroups
                for score in [each.score]
            ],
        )
        for title, subgroups in found
    ]
    worst_first = sorted((row for _, rows in tables for row in rows), key=lambda row: row["by"])
    weak, low = ([row for row in worst_first if row["mark"] == kind] for kind in ("weak", "low"))
    return {
        "tables": tables,
        "weak": weak[:MOST_NAMED],
        "more_weak": len(weak[MOST_NAMED:]),
        "low": low[:1],
        "low_count": len(low),
    }


def comparison(rule: Rule, result: SystemResult, words: Words) -> Context:
    def row(found: Comparison) -> Context:
        return figures(found.score, found.interval, rule.loss.danger, words) | {
            "clinical": [percent(score.share, words) for _, score in found.of_actual],
            "bias": "–" if found.bias is None else words.number(found.bias, 1, signed=True, after="%"),
            "citation": found.citation,
        }

    own, *formulas = result.comparisons
    return {
        "limits": [percent(limit, words, 0) for limit, _ in own.of_actual],
        "tested": result.tested and row(result.tested),
        "all": row(own),
        "formulas": list(map(row, formulas)),
    }


def dose_chain(spec: Spec, result: SystemResult, words: Words) -> Context | None:
    if not (spec.dose and result.dose and result.dose.score):
        return None
    drug, dose = spec.dose, result.dose
    return figures(result.dose.score, dose.interval, None, words) | {
        "drug": drug.model_dump(),
        "range": words.span(dose.low, dose.high),
        "gated": bool(drug.safe_range),
    }
