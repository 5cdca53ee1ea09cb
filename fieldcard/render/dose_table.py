"""The dose table, as data for the templates."""

from typing import Any

from markupsafe import Markup

from fieldcard.aids.doses import Doses
from fieldcard.errors import VerificationError
from fieldcard.language.words import Words
from fieldcard.render.grid import in_columns
from fieldcard.render.job import Job
from fieldcard.render.names import heading
from fieldcard.rule.digits import significant


def dose_table(job: Job, words: Words, across: int) -> dict[str, Any] | None:
    result = job.result.dose
    if not result:
        return None
    doses = result.printed or Doses.of(job.rule, job.spec, result.band_width).table
    if doses.fingerprint != result.table:
        raise VerificationError(
            "The dose table is not the one that was verified. Run `fieldcard verify` again."
        )
    drug = doses

    def amount(mg: float, per: str = "") -> Markup:
        # Small amounts in mcg need no string of zeros; three decimals would need a trailing one.
        small = mg < 0.1 or (mg >= 1 and round(mg, 2) != round(mg, 3) == mg)
        return words.with_unit(words.number(1000 * mg if small else mg), ("mcg" if small else "mg") + per)

    def band(low: float, high: float) -> Markup:
        last = high - doses.resolution
        return words.span(low, last) if last > low + doses.resolution / 2 else words.number(low)

    edges = doses.edges
    pairs = [
        (band(low, high), words.with_unit(words.number(volume), "mL"))
        for low, high, volume in zip(edges, edges[1:], doses.volumes, strict=False)
    ]
    lines = [words.say("dose_most", amount=amount(drug.max_mg))] if drug.max_mg else []
    covered = words.with_unit(band(edges[0], edges[-1]), job.rule.target.unit)
    lines += [words.say("dose_read"), Markup("<b>{} {}.</b>").format(words.say("use_only"), covered)]
    if result.accuracy is not None:
        reach = words.with_unit(words.span(significant(result.low, 3), significant(result.high, 3)), "mg/kg")
        lines.append(words.say("dose_accuracy", count=result.accuracy, range=reach))
    return {
        "heading": words.say("dose", drug=words.proper(drug.drug)),
        "order": [amount(drug.mg_per_kg, "/kg"), words.text(drug.route, "How a drug is given.")],
        "strength": words.say("dose_strength", concentration=amount(drug.mg_per_ml, "/mL")),
        "given": heading(job.spec, words, job.rule.target.column, job.rule.target.unit),
        "found": words.unit("mL"),
        "rows": in_columns(pairs, across),
        "notes": lines,
        "approved": words.say("dose_approved", names=words.proper(drug.approved_by)),
    }
