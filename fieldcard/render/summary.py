"""A rule, its accuracy and its doses in a few lines of plain text, for the terminal."""

from fieldcard.language.language import Language
from fieldcard.language.words import Words
from fieldcard.render.doses.drug_words import write_amount, write_dose, write_full_strength
from fieldcard.render.parts.names import Names
from fieldcard.render.parts.notes import write_likely_range, write_trends
from fieldcard.rule import Rule
from fieldcard.rule.drug import Drug
from fieldcard.rule.expression.text import write_expression
from fieldcard.verify.record import YARDSTICK, SystemResult


def write_equation(rule: Rule, names: Names | None = None) -> list[str]:
    """Write the printed rule: its expression, and then its adjustments."""
    names = names or Names.of(rule, Words(Language()))
    columns = {m.column: names.column(m.column).striptags() for m in rule.measures}
    target = names.heading(rule.target.column).striptags()
    lines = [f"{write_expression(rule.printed.expression, columns)} = {target}"]
    for adjustment, effects in zip(rule.adjustments, rule.printed.effects, strict=True):
        labels = [names.group(adjustment, group).striptags() for group in adjustment.groups]
        values = map(rule.printed.write_effect, effects)
        is_english = names.words.language.code == "en"
        name = adjustment.column if is_english else names.column(adjustment.column).striptags()
        lines.append(f"{name}  " + ",  ".join(map("{}: {}".format, labels, values)))
    return lines


def summarise_rule(rule: Rule, result: SystemResult | None) -> list[str]:
    words = Words(Language())
    uses = write_trends(rule, Names.of(rule, words)) + (write_likely_range(result, words) if result else [])
    lines = [*write_equation(rule), *([write_verdict(result)] if result else ())]
    return [*lines, *(line.striptags() for line in uses), *_write_drugs(rule, result)]


def summarise_species(rule: Rule, result: SystemResult) -> list[str]:
    return [write_verdict(result), *_write_drugs(rule, result)]


def _write_drugs(rule: Rule, result: SystemResult | None) -> list[str]:
    return [_write_drug(drug, result, Words(Language())) for drug in (rule.doses.drugs if rule.doses else ())]


def write_verdict(result: SystemResult) -> str:
    """Say whether the rule passed, at what tolerance, and how many of the judged rows were within 10%."""
    tolerance, score = result.error_unit.write(result.tolerance), result.steps.score
    if not score:
        return f"Not checked on any data. Its charts and tables must read within {tolerance} of the formula."
    state = "Passed" if result.passed else "The estimates passed" if result.steps.passed else "Failed"
    counted = {"test rows": "test rows", "cross-validation": "cross-validated rows"}.get(
        result.method, "rows"
    )
    found = f"{score.within} of {score.rows} {counted} ({score.share:.1f}%) are within it"
    if result.yardstick and result.tolerance != YARDSTICK:
        found += f", and {result.yardstick.within} ({result.yardstick.share:.1f}%) within {YARDSTICK}%"
    close = " The verdict is close." if result.firmness and result.firmness.close else ""
    return f"{state} at a tolerance of {tolerance}: {found}.{close}"


def _write_drug(drug: Drug, result: SystemResult | None, words: Words) -> str:
    amounts = [amount for amount in drug.amounts if amount is not None]
    ends = (write_amount(words, drug, amount) for amount in dict.fromkeys((min(amounts), max(amounts))))
    strength, label = write_full_strength(words, drug), write_dose(words, drug, drug.mg_per_kg)
    line = f"{drug.name}: {strength.striptags()}, at {label.striptags()}. "
    line += f"The chart gives {' to '.join(end.striptags() for end in ends)}."
    line += f" It errs {drug.safe_side}." if drug.safe_side else ""
    found = next((dose for dose in (result.doses if result else ()) if dose.drug == drug.name), None)
    if found and found.accuracy is not None and found.basis != "assumed":
        given = write_dose(words, drug, found.low, found.high).striptags()
        line += f" About {found.accuracy} in 100 get {given}."
    return line + " No withdrawal period is stated." * (not drug.withdrawal)
