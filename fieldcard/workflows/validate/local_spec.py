"""Make the files of a card whose rule is scaled to local animals."""

from itertools import compress
from pathlib import Path
from typing import Any

from fieldcard.bundled import SPEC_NAME
from fieldcard.card_files import NamedFile
from fieldcard.dataset.cases.cases import CaseColumn
from fieldcard.dataset.reading.data_file import list_naming_levels
from fieldcard.dataset.split import MIN_TEST_ROWS
from fieldcard.errors import InputError, Problem
from fieldcard.fingerprint import fingerprint
from fieldcard.rule.digits import significant
from fieldcard.rule.json_files import to_saved_json
from fieldcard.rule.units import convert, is_temperature, same_unit
from fieldcard.spec.columns import Keep
from fieldcard.spec.dose import list_dose_settings
from fieldcard.spec.toml_writing import write_toml
from fieldcard.workflows.validate.local_animals import LocalAnimals, take_valid_rows

PARENT = "parent-rule.json"
ROWS = "animals.csv"  # holds the rows that came with no path
_INHERITED = ("purpose", "credit", "cautions", "uses", "not_for_use")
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


def make_local_card(herd: LocalAnimals, population: str, folder: Path = Path()) -> dict[str, bytes]:
    """Check the animals, and return each file of the new card by its name. Nothing is written.

    If the data are a file on disk, the spec gives its path from `folder`.
    """
    if not population.strip():
        raise InputError.of("no population", "A card must name the animals that it is for.")
    _leave_out_strays(herd)
    if (animals := (dataset := herd.load()).count_animals()) < MIN_TEST_ROWS:
        name, more = herd.cases.table.name, MIN_TEST_ROWS - animals
        cause = f"{name} has {animals} usable animals, and recalibrating takes at least {MIN_TEST_ROWS}."
        lack = Problem("too few to rescale", cause, f"Weigh {more} more.", more=more)
        raise InputError(lack, *dataset.notes, *dataset.list_left_out())
    if slip := herd.find_slip(dataset):
        raise InputError(*slip)
    take_valid_rows(herd.parent.rule, dataset)  # it stops if there are none
    return write_local_files(herd, folder, population)


def _leave_out_strays(herd: LocalAnimals) -> None:
    """Add to `keep` the levels that have no box on the parent's card, so the new card has none for them."""
    levels = herd.load().animals.levels
    for column in herd.cases.having("adjust"):
        boxes, names = column.expected.boxes, levels[column.name].names
        if stray := boxes and list(compress(names, boxes.groups_of(names) < 0)):
            keep = herd.keeps.get(column.cells.header, Keep())
            herd.keeps[column.cells.header] = keep.model_copy(update={"without": (*keep.without, *stray)})


def write_local_files(herd: LocalAnimals, folder: Path, population: str) -> dict[str, bytes]:
    parent, loss, request, words = herd.parent, herd.parent.rule.loss, herd.request, herd.parent.wording
    files = {PARENT: to_saved_json(parent.saved)} | parent.pictures
    card = {"population": population} | {key: getattr(words, key, None) or None for key in _INHERITED}
    card["drawing"] = next((name for name in files if name.startswith("drawing")), None)
    card["written_in"] = words.written_in if words and words.written_in != "en" else None
    data = {"file": ROWS} | {key: getattr(request, key) for key in ("sheet", "encoding", "decimal")}
    if isinstance(herd.source, Path):
        path, beside = herd.source.resolve(), folder.resolve().parent
        near = Path("..") / path.relative_to(beside) if path.is_relative_to(beside) else path
        data["file"] = near.as_posix()
    elif isinstance(herd.source, NamedFile):
        data["file"] = "animals.xlsx" if herd.cases.table.sheet else ROWS
        if (suffix := Path(herd.source.name).suffix.lower()) in (".xls", ".ods"):
            data["file"] = f"animals{suffix}"
        files[data["file"]] = herd.source.content
    else:
        data = {"file": ROWS, "decimal": request.decimal or "."}
        frame = herd.source.reset_index(list_naming_levels(herd.source), col_level=-1)
        files[ROWS] = frame.to_csv(index=False, decimal=data["decimal"]).encode()
    keeps = {name: keep.model_dump(exclude_defaults=True) for name, keep in herd.keeps.items()}
    scoring = {"over": loss.over, "under": loss.under} if loss.name == "custom" else loss.name
    settings: dict[str, Any] = {
        "title": parent.saved.title,
        "data": data | {"keep": keeps},
        "target": _describe_column(parent.pictures, herd.cases.columns[0]) | {"was": ""},
        "measure": [_describe_column(parent.pictures, column) for column in herd.cases.having("measure")],
        "limit": _describe_stated_limits(herd),
        "adjust": [_describe_column(parent.pictures, column) for column in herd.cases.having("adjust")],
        "model": {"recalibrate": PARENT, "loss": scoring},
        "verify": {herd.rule.error_unit.setting: herd.tolerance, "share": herd.share},
        "card": card,
    }
    if chart := parent.doses:
        units = parent.rule.target.unit, settings["target"]["unit"]
        card["scale_from"] = chart.scale_from and significant(convert(chart.scale_from, *units), 3)
        settings["dose"] = list(map(list_dose_settings, chart.drugs))
    return {SPEC_NAME: write_toml(settings, _COMMENTS).encode()} | files


def _describe_stated_limits(herd: LocalAnimals) -> list[dict[str, object]]:
    """Carry over a published formula's limits, which were stated. A fit's limits came from other animals."""
    rule, headers = herd.rule, {column.name: column.cells.header for column in herd.cases.columns}
    stated = rule.pair_limits if rule.origin and rule.origin.formula and not rule.origin.is_rescaled else ()
    return [{"ratio": [headers[x.first], headers[x.second]], "range": [x.low, x.high]} for x in stated]


def _describe_column(pictures: dict[str, bytes], column: CaseColumn) -> dict[str, object]:
    """Describe the column so that a build reads it just as it was read here."""
    words, header, unit = column.expected.words, column.cells.header, column.expected.unit
    assert words
    files = {fingerprint(content): name for name, content in pictures.items()}
    differs = not same_unit(column.file_unit, column.unit)
    stated = differs or column.expected.file_unit or not same_unit(column.cells.stated_unit or unit, unit)
    # Unless the column was converted, the earlier card may never have said that it is a reading.
    is_reading = (differs and is_temperature(unit)) or words.is_reading
    kind = "difference" if unit.startswith("Δ") else "reading" if is_reading else ""
    return {
        "column": header,
        "label": column.expected.label if column.expected.label != header else "",
        "unit": (column.unit if differs else unit).removeprefix("Δ"),
        "data_unit": column.file_unit.removeprefix("Δ") if stated and (unit or differs) else "",
        "temperature": "" if column.expected.role == "adjust" else kind,
        "how": words.how,
        "mark": words.mark,
        "names": dict(words.names),
        "guide": dict(words.guide),
        "pictures": {level: files[mark] for level, mark in words.pictures if mark in files},
        "was": column.name if column.name != header else "",
        "spellings": dict(column.expected.renamed),
    }
