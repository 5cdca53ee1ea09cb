"""The report's figures of accuracy: for the verdict, each aid and each published formula."""

from collections.abc import Iterable

from markupsafe import Markup

from fieldcard.language.report_words import ReportWords
from fieldcard.language.words import Words
from fieldcard.render.document import TemplateData
from fieldcard.render.doses.drug_words import write_full_strength, write_numbers
from fieldcard.render.drawing.plots import Bars
from fieldcard.rule import PERCENT, Rule
from fieldcard.rule.digits import magnitude, significant
from fieldcard.rule.drug import Drug
from fieldcard.verify.gates.accuracy import count_dangerous
from fieldcard.verify.record import UNKNOWN, YARDSTICK, Comparison, DoseResult, Interval, Score, SystemResult


def _write_percent(share: float | None, words: Words, places: int = 1) -> Markup:
    """Write a share, without ever rounding it up to 100%."""
    if share is None:
        return Markup("–")
    return words.number(share if share >= 100 else min(share, 100 - 10**-places), places, after="%")


def describe_score(score: Score, interval: Interval, danger: str | None, words: Words) -> TemplateData:
    """Write the counts, shares and interval that every row of the report's tables has."""
    low, high = interval
    return {
        "rows": write_count(score.rows),
        "within": write_count(score.within),
        "over": write_count(score.over),
        "under": write_count(score.under),
        "dangerous": write_count(count_dangerous(score, danger)),
        "share": _write_percent(score.share, words),
        "dangerous_share": _write_percent(100 * count_dangerous(score, danger) / score.rows, words),
        "interval": f"{words.digits(low, 1)}–{words.digits(high, 1)}%",
    }


def write_count(number: int) -> str:
    return f"{number:,}".replace(",", "\N{NO-BREAK SPACE}") if number > 9999 else str(number)


def describe_verdict(rule: Rule, result: SystemResult, words: ReportWords) -> TemplateData:
    steps, danger = result.steps, rule.loss.danger
    score, folded = steps.score, steps.cross_validated
    assert score and result.firmness
    second = folded if result.method == "test rows" else None
    failed = list(dict.fromkeys(gate.name for gate in result.gates if not gate.passed))
    return describe_score(score, steps.interval, danger, words) | {
        "passed": result.passed,
        "yardstick": (near := result.yardstick if result.tolerance != YARDSTICK else None)
        and describe_score(near, UNKNOWN, None, words) | {"limit": words.error(YARDSTICK, PERCENT)},
        "dose_failed": steps.passed and not result.passed,
        "failed": failed,
        "failed_names": ", ".join(map(words.phrase, failed)),
        "close": result.firmness.close,
        "accurate": result.firmness.spare_misses >= 0,
        "to_fail": result.firmness.spare_misses + 1,
        "holds_at": steps.holds_at and words.error(steps.holds_at, result.error_unit),
        "supported": (cut := steps.supported)
        and {"column": cut.column, "span": words.with_unit(words.span(cut.low, cut.high), cut.unit)},
        "independent": (folded or score).independent,
        "by_animal": (by_animal := (folded or score).rows < result.rows),
        "counted": words.text("animals") if by_animal else words.text("records"),
        "printed": steps.accuracy,
        "second": second and describe_score(second, steps.cross_validated_interval, danger, words),
        "second_fails": second and result.firmness.folds_fail,
    }


def describe_aids(rule: Rule, result: SystemResult, bars: Bars, words: Words) -> TemplateData:
    stresses = list(dict.fromkeys(name for aid in result.aids.values() for name in sorted(aid.stresses)))
    rows = [
        describe_score(aid.score, aid.interval, rule.loss.danger, words)
        | {
            "name": name,
            "passed": aid.passed and result.passed,
            "printed": aid.accuracy,
            "bar": bars.bar(aid.score.share, aid.interval),
            "stressed": [_write_percent(aid.stresses.get(each), words) for each in stresses],
        }
        for name, aid in result.aids.items()
        if aid.score
    ]
    # When the rule itself fails, its aids fail with it, and there is nothing to add.
    left_out = [(name, aid.reason) for name, aid in result.aids.items() if result.passed and not aid.passed]
    return {"rows": rows, "stresses": stresses, "left_out": left_out}


def describe_comparison(rule: Rule, result: SystemResult, words: Words) -> TemplateData:
    def write_bias(bias: float) -> Markup:
        if not result.error_unit.absolute:
            return words.number(bias, 1, signed=True, after="%")
        return words.error(round(bias, 2 - magnitude(result.tolerance)), result.error_unit, signed=True)

    def row(found: Comparison) -> TemplateData:
        return describe_score(found.score, found.interval, rule.loss.danger, words) | {
            "clinical": [_write_percent(score.share, words) for _, score in found.of_actual],
            "bias": "–" if found.bias is None else write_bias(found.bias),
            "citation": found.citation,
        }

    own, *formulas = result.comparisons
    return {
        "limits": [_write_percent(limit, words, 0) for limit, _ in own.of_actual],
        "tested": result.tested and row(result.tested),
        "all": row(own),
        "formulas": list(map(row, formulas)),
    }


def describe_doses_given(drugs: Iterable[Drug], result: SystemResult, words: Words) -> list[TemplateData]:
    """Describe what the judged animals would really get of each drug, in the unit of its label."""
    stated = {drug.name: drug for drug in drugs}
    return [_describe_dose(stated[each.drug], each, words) for each in result.doses if each.score]


def _describe_dose(drug: Drug, dose: DoseResult, words: Words) -> TemplateData:
    assert dose.score
    unit = drug.dose_unit

    def write(digits: int, *doses: float) -> Markup:
        return write_numbers(words, (significant(each * unit.kg, digits) for each in doses))

    counted_in = Markup("{}/kg").format(words.text("units") if drug.in_units else "mg")
    if drug.mixture:
        weight = words.with_unit(words.number(unit.weight), unit.weight_unit)
        amount = "mL" if unit.amount == "mL" else words.text("tablets")
        counted_in = words.say("dose_per", amount=amount, weight=weight)
    return describe_score(dose.score, dose.interval, None, words) | {
        "name": drug.name,
        "strength": write_full_strength(words, drug),
        "unit": counted_in,
        "stated": write(4, drug.mg_per_kg),
        "range": write(4, dose.low, dose.high),
        "gated": bool(drug.safe_range),
        "given": [write(3, each) for each in dose.given],
    }
