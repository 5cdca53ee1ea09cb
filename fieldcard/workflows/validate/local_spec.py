"""Write the card folder of a rule that is scaled to local animals."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from fieldcard.bundled import SPEC_NAME
from fieldcard.dataset.cases.cases import CaseColumn
from fieldcard.dataset.reading.data_file import list_naming_levels
from fieldcard.rule.json_files import to_saved_json
from fieldcard.rule.units import is_temperature, same_unit
from fieldcard.spec.toml_writing import toml_value
from fieldcard.workflows.validate.local_animals import LocalAnimals

Settings = dict[str, Any]
PARENT = "parent-rule.json"
ROWS = "animals.csv"  # holds the rows that came as a DataFrame
_COMMENTS = {
    "title": "Another population's rule, scaled to local animals. After a change, run `fieldcard build`.",
    "keep": "Rows outside these limits are left out, and counted.",
    "data_unit": "The unit in the file. It is converted to the card's.",
    "was": "What the earlier rule calls this column.",
    "recalibrate": "One factor is fitted to the local animals. The earlier rule's other numbers stay.",
    "verify": "At least `share` percent of animals must be within `tolerance` percent. The card prints both.",
    "card": 'Each caution on the earlier card must be here, as in: cautions = ["Pregnant animals"]',
    "population": "Printed on every page, beside the earlier rule's population.",
    "credit": "Add whoever weighed the local animals.",
}


def write_local_files(herd: LocalAnimals, folder: Path, population: str) -> dict[str, bytes]:
    """Return the content of each file, by its name in the folder."""
    parent, loss, request = herd.parent, herd.parent.rule.loss, herd.request
    files = {PARENT: to_saved_json(parent.saved)} | parent.files()
    if isinstance(herd.source, Path):
        data, beside = herd.source.resolve(), folder.resolve().parent
        near = Path("..") / data.relative_to(beside) if data.is_relative_to(beside) else data
    else:
        near = Path(ROWS)
        frame = herd.source.reset_index(list_naming_levels(herd.source), col_level=-1)
        files[ROWS] = frame.to_csv(index=False, decimal=request.decimal or ".").encode()
        request = replace(request, sheet=None, encoding=None, decimal=request.decimal or ".")
    target, measures, adjustments = (
        [_column_settings(herd, column) for column in herd.cases.having(role)]
        for role in ("target", "measure", "adjust")
    )
    settings = {
        "title": parent.saved.title,
        "data": {
            "file": near.as_posix(),
            "keep": {name: keep.model_dump(exclude_defaults=True) for name, keep in herd.keeps.items()},
            "sheet": request.sheet,
            "encoding": request.encoding,
            "decimal": request.decimal,
        },
        "target": target[0] | {"was": ""},
        "measure": measures,
        "adjust": adjustments,
        "model": {
            "recalibrate": PARENT,
            "loss": {"over": loss.over, "under": loss.under} if loss.name == "custom" else loss.name,
        },
        "verify": {"tolerance": herd.tolerance, "share": herd.share},
        "card": {"population": population} | parent.look(),
    }
    return {SPEC_NAME: _spec_text(settings, _COMMENTS).encode()} | files


def _column_settings(herd: LocalAnimals, column: CaseColumn) -> Settings:
    """Describe the column so that a build reads it just as it was read here."""
    settings, header, unit = herd.parent.table(column.name), column.cells.header, column.expected.unit
    differs = not same_unit(column.file_unit, column.unit)
    stated = differs or column.expected.file_unit or not same_unit(column.cells.stated_unit or unit, unit)
    if column.expected.role != "adjust" and is_temperature(unit):
        settings["temperature"] = "difference" if unit.startswith("Δ") else "reading"
        if not (differs or unit.startswith("Δ")):
            del settings["temperature"]  # the earlier card may never have said
    return settings | {
        "column": header,
        "label": settings["label"] if settings.get("label", header) != header else "",
        "unit": (column.unit if differs else unit).removeprefix("Δ"),
        "data_unit": column.file_unit.removeprefix("Δ") if stated and (unit or differs) else "",
        "pictures": herd.parent.pictures(column.name),
        "was": column.name if column.name != header else "",
    }


def _spec_text(settings: Settings, comments: Mapping[str, str]) -> str:
    """A card.toml. A comment goes above the first setting or table that has its key."""
    unused = dict(comments)

    def lines(table: Settings) -> Iterator[str]:
        for key, value in table.items():
            if value in (None, "", {}, [], ()):
                continue
            nested = table is settings and not isinstance(value, str)
            yield from [""] * nested
            yield from (f"# {line}" for line in unused.pop(key, "").splitlines())
            if not nested:
                yield f"{key} = {toml_value(value)}"
            for index, part in enumerate(value if isinstance(value, list) else [value]) if nested else ():
                yield "\n" * bool(index) + (f"[[{key}]]" if isinstance(value, list) else f"[{key}]")
                yield from lines(part)

    return "\n".join(lines(settings)) + "\n"
