"""Write the card folder of a rule that is scaled to local animals."""

from pathlib import Path
from typing import Any

from fieldcard.bundled import SPEC_NAME
from fieldcard.dataset.cases.cases import CaseColumn
from fieldcard.dataset.reading.data_file import list_naming_levels
from fieldcard.rule.digits import significant
from fieldcard.rule.json_files import to_saved_json
from fieldcard.rule.units import convert, is_temperature, same_unit
from fieldcard.spec import Spec
from fieldcard.spec.dose import list_dose_settings
from fieldcard.spec.toml_writing import write_toml
from fieldcard.workflows.validate.local_animals import LocalAnimals

PARENT = "parent-rule.json"
ROWS = "animals.csv"  # holds the rows that came as a DataFrame
_COMMENTS = {
    "title": "Another population's rule, scaled to local animals. After a change, run `fieldcard build`.",
    "keep": "Rows outside these limits are left out, and counted.",
    "data_unit": "The unit in the file. It is converted to the card's.",
    "spellings": "The level that each of these words in the file stands for.",
    "was": "What the earlier rule calls this column.",
    "recalibrate": "One number is fitted to the local animals. The earlier rule's other numbers stay.",
    "verify": "At least `share` percent of animals must be within the tolerance. The card prints both.",
    "dose": "The earlier card's drugs. Their amounts are worked out again, so have the new chart approved.",
    "card": 'Each caution on the earlier card must be here, as in: cautions = ["Pregnant animals"]',
    "population": "Printed on every page, beside the earlier rule's population.",
    "credit": "Add whoever weighed the local animals.",
}


def write_local_files(herd: LocalAnimals, folder: Path, population: str) -> dict[str, bytes]:
    """Return the content of each file, by its name in the folder."""
    parent, loss, request, spec = herd.parent, herd.parent.rule.loss, herd.request, herd.parent.to_spec()
    files = {PARENT: to_saved_json(parent.saved)} | parent.pictures
    card = {"population": population} | spec.card.model_dump(exclude_defaults=True)
    if isinstance(herd.source, Path):
        path, beside = herd.source.resolve(), folder.resolve().parent
        near = Path("..") / path.relative_to(beside) if path.is_relative_to(beside) else path
        data = {"file": near.as_posix()} | {k: getattr(request, k) for k in ("sheet", "encoding", "decimal")}
    else:
        data = {"file": ROWS, "decimal": request.decimal or "."}
        frame = herd.source.reset_index(list_naming_levels(herd.source), col_level=-1)
        files[ROWS] = frame.to_csv(index=False, decimal=data["decimal"]).encode()
    keeps = {name: keep.model_dump(exclude_defaults=True) for name, keep in herd.keeps.items()}
    scoring = {"over": loss.over, "under": loss.under} if loss.name == "custom" else loss.name
    settings: dict[str, Any] = {
        "title": spec.title,
        "data": data | {"keep": keeps},
        "target": _describe_column(spec, herd.cases.columns[0]) | {"was": ""},
        "measure": [_describe_column(spec, column) for column in herd.cases.having("measure")],
        "limit": _describe_stated_limits(herd),
        "adjust": [_describe_column(spec, column) for column in herd.cases.having("adjust")],
        "model": {"recalibrate": PARENT, "loss": scoring},
        "verify": {herd.rule.error_unit.setting: herd.tolerance, "share": herd.share},
        "card": card,
    }
    if chart := parent.doses:
        unit = settings["target"]["unit"]
        card["scale_from"] = chart.scale_from and significant(
            convert(chart.scale_from, parent.rule.target.unit, unit), 3
        )
        settings["dose"] = list(map(list_dose_settings, chart.drugs))
    return {SPEC_NAME: write_toml(settings, _COMMENTS).encode()} | files


def _describe_stated_limits(herd: LocalAnimals) -> list[dict[str, object]]:
    """A published formula's limits were stated, so they carry over. A fit's came from other animals."""
    rule, headers = herd.rule, {column.name: column.cells.header for column in herd.cases.columns}
    stated = rule.pair_limits if rule.origin and rule.origin.formula and not rule.origin.is_rescaled else ()
    return [
        {"ratio": [headers[each.first], headers[each.second]], "range": [each.low, each.high]}
        for each in stated
    ]


def _describe_column(parent: Spec, column: CaseColumn) -> dict[str, object]:
    """Describe the column so that a build reads it just as it was read here."""
    part, header, unit = parent.column(column.name), column.cells.header, column.expected.unit
    differs = not same_unit(column.file_unit, column.unit)
    stated = differs or column.expected.file_unit or not same_unit(column.cells.stated_unit or unit, unit)
    # Unless the column was converted, the earlier card may never have said that it is a reading.
    is_reading = (differs and is_temperature(unit)) or (
        column.expected.words and column.expected.words.is_reading
    )
    kind = "difference" if unit.startswith("Δ") else "reading" if is_reading else ""
    return part.model_dump(exclude_defaults=True) | {
        "column": header,
        "label": part.label if part.label != header else "",
        "unit": (column.unit if differs else unit).removeprefix("Δ"),
        "data_unit": column.file_unit.removeprefix("Δ") if stated and (unit or differs) else "",
        "temperature": "" if column.expected.role == "adjust" else kind,
        "was": column.name if column.name != header else "",
        "spellings": dict(column.expected.renamed),
    }
