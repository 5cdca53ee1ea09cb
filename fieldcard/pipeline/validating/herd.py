"""A user's weighed animals, read as a rule needs them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from fieldcard.dataset.load import dataset_from
from fieldcard.dataset.model import Dataset
from fieldcard.dataset.read import read_table
from fieldcard.dataset.table import Table
from fieldcard.pipeline.validating.mapping import Mapped, mapping
from fieldcard.pipeline.validating.parent import Parent
from fieldcard.pipeline.validating.request import NO_SPEC, Request
from fieldcard.spec import Spec
from fieldcard.spec.load import parse_spec
from fieldcard.spec.writing import toml_value

Settings = dict[str, Any]


@dataclass(frozen=True)
class Herd:
    parent: Parent
    table: Table
    columns: Mapping[str, Mapped]  # by the rule's names
    settings: Settings  # of a spec that reads the file in the rule's units

    @classmethod
    def read(cls, rule: Path, data: Path, request: Request) -> Self:
        parent = Parent.read(rule, request.units)
        reading = {"sheet": request.sheet, "encoding": request.encoding, "decimal": request.decimal}
        wanted = [request.column.get(name, name) for name in parent.units]
        table = read_table(data, wanted, **reading)
        columns = mapping(parent, table, request)

        def local(name: str) -> Settings:
            (header, unit), stated = columns[name], parent.table(name)
            return stated | {
                "column": header,
                "label": stated["label"] if stated["label"] != header else "",
                "data_unit": unit if unit != stated["unit"] else "",
                "was": name if name != header else "",
            }

        verified = parent.result
        settings = {
            "title": parent.saved.title,
            "data": {"file": str(data), "keep": request.keeps(), **reading},
            "target": local(parent.rule.target.column) | {"was": ""},
            "measure": [local(measure.column) for measure in parent.rule.measures],
            "adjust": [
                local(a.column) | {"data_unit": ""} for a in parent.rule.adjustments if a.column in columns
            ],
            "verify": {
                "tolerance": verified.tolerance
                if verified and request.tolerance is None
                else request.tolerance,
                "share": verified.share if verified and request.share is None else request.share,
            },
        }
        return cls(parent, table, columns, settings)

    @property
    def headers(self) -> dict[str, str]:
        return {name: mapped.header for name, mapped in self.columns.items()}

    def load(self) -> tuple[Spec, Dataset]:
        spec = parse_spec(spec_text(self.settings, {}), NO_SPEC)
        return spec, dataset_from(spec, self.table)


def spec_text(settings: Settings, comments: Mapping[str, str]) -> str:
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
