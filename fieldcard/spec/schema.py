"""The schema of a whole spec, and the checks that span its tables."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from pydantic import Field, PrivateAttr

from fieldcard.errors import InputError, Place, SettingPath
from fieldcard.rule.digits import significant
from fieldcard.rule.loss import NAMED_LOSSES, Loss
from fieldcard.rule.units import as_difference, choose_unit, convert, known_unit
from fieldcard.spec.card import CardSpec
from fieldcard.spec.columns import AdjustSpec, ColumnSpec, DataSpec, LimitSpec, MeasureSpec, TargetSpec
from fieldcard.spec.dose import NEEDS_WEIGHT, DoseSpec
from fieldcard.spec.method import CompareSpec, ModelSpec, VerifySpec
from fieldcard.spec.section import Mistake, Section, Text, find_mistakes
from fieldcard.spec.source import SpecSource

MOST_MEASURES = 4
MOST_OPTIONAL_MEASURES = 8
MOST_ADJUSTMENTS = 8
MOST_DRUGS = 12
_PREDICTED = ("estimate", "exact", "status", "difference", "low", "high", "band")
_PICTURES, _FONTS = (".svg", ".png", ".jpg", ".jpeg"), (".ttf", ".otf", ".woff", ".woff2")
FOLDER_NAME = re.compile(r'(?![. -])[^/\\:*?"<>|\x00-\x1f]{1,80}(?<![. ])')


class Spec(Section):
    title: Text = Field(min_length=1)
    name: str = Field("", description="The output folder. By default, the name of the spec's own folder.")
    data: DataSpec | None = None  # only a formula can do without
    target: TargetSpec
    measure: tuple[MeasureSpec, ...] = Field(min_length=1)
    limit: tuple[LimitSpec, ...] = ()
    adjust: tuple[AdjustSpec, ...] = ()
    model: ModelSpec = Field(default_factory=ModelSpec)
    compare: tuple[CompareSpec, ...] = ()
    verify: VerifySpec = Field(default_factory=VerifySpec)
    dose: tuple[DoseSpec, ...] | DoseSpec = ()  # a single [dose] is one drug
    card: CardSpec = Field(default_factory=CardSpec)
    _source: SpecSource = PrivateAttr(SpecSource())

    def model_post_init(self, source: SpecSource | None, /) -> None:
        """Run every check, so that no Spec can exist unchecked, however it was made."""
        self._source = source or self._source
        if mistakes := list(find_mistakes(self)):
            raise self._source.refuse(mistakes)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        copy = super().model_copy(update=update, deep=deep)
        copy.model_post_init(None)
        return copy

    @property
    def source(self) -> SpecSource:
        return self._source

    @property
    def path(self) -> Path:
        return self._source.path

    @property
    def folder(self) -> Path:
        """The folder of a spec that was read from a file."""
        return self.path.resolve().parent

    @property
    def output_name(self) -> str:
        return self.name or self.folder.name.lstrip(".") or "card"

    @property
    def named_files(self) -> dict[SettingPath, str]:
        """Each picture and font, by the path to the setting that names it."""
        named: dict[SettingPath, str] = {("card", k): getattr(self.card, k) for k in ("drawing", "logo")}
        named |= {("card", "fonts", index): name for index, name in enumerate(self.card.fonts)}
        for index, adjust in enumerate(self.adjust):
            named |= {("adjust", index, "pictures", level): name for level, name in adjust.pictures.items()}
        return {keys: name for keys, name in named.items() if name}

    @property
    def systems(self) -> list[str]:
        """List the systems of units that a build fits. The first is printed."""
        return [*self.card.units] or [self.own_system]

    def with_systems(self, *systems: str) -> "Spec":
        """Return a copy whose card lists these systems of units, each once."""
        card = self.card.model_copy(update={"units": tuple(dict.fromkeys(systems))})
        return self.model_copy(update={"card": card})

    @property
    def own_system(self) -> str:
        """This is the system of the spec's first known unit. A card in this system converts no unit."""
        units = (known_unit(part.unit) for part in (self.target, *self.measure))
        return next((unit.system for unit in units if unit), "metric")

    @property
    def drugs(self) -> dict[SettingPath, DoseSpec]:
        """Each drug, by the path to its table."""
        if isinstance(self.dose, DoseSpec):
            return {("dose",): self.dose}
        return {("dose", index): drug for index, drug in enumerate(self.dose)}

    @property
    def loss(self) -> Loss:
        stated = self.model.loss
        loss = NAMED_LOSSES[stated] if isinstance(stated, str) else Loss("custom", stated.over, stated.under)
        return replace(loss, absolute=bool(self.verify.within))

    def tolerance_in(self, system: str) -> float:
        """Return the figure that this system's gates apply, and that its card prints."""
        if not (within := self.verify.within):
            return self.verify.tolerance_in(system)
        stated = {*within.items()} if isinstance(within, dict) else {(self.own_system, within)}
        source, amount = min(stated, key=lambda pair: pair[0] != system)
        old, new = (as_difference(choose_unit(each, self.target.unit)) for each in (source, system))
        return float(amount) if old == new else significant(convert(amount, old, new), 3)

    def column(self, column: str) -> ColumnSpec:
        return next(part for part in (self.target, *self.measure, *self.adjust) if part.column == column)

    def where(self, *keys: str | int) -> Place:
        """Name a setting's place, to start a message: "card.toml, line 14" for ("measure", 0, "column")."""
        return self._source.where(keys)

    def mistakes(self) -> Iterator[Mistake]:
        if self.name and not FOLDER_NAME.fullmatch(self.name):
            plain = "a plain folder name, with no slash and no dot first"
            yield ("name",), f'name must be {plain}, such as "goats".'
        yield from self._column_mistakes()
        yield from self._formula_mistakes()
        yield from self._dose_mistakes()
        yield from self._file_mistakes()

    def _file_mistakes(self) -> Iterator[Mistake]:
        for keys, name in self.named_files.items():
            endings = _FONTS if keys[1] == "fonts" else _PICTURES
            try:
                self._source.files.read(name, self.where(*keys))
            except InputError as error:
                yield keys, f"{error.problems[0].cause} {error.problems[0].cure}".rstrip()
            if not name.lower().endswith(endings):
                yield keys, f'"{name}" must be a file that ends in {", ".join(endings)}.'

    def _dose_mistakes(self) -> Iterator[Mistake]:
        unit = known_unit(self.target.unit)
        is_settled = self.target.unit or not self.data  # or else the data's header may give it
        if self.dose and is_settled and not (unit and unit.quantity == "mass"):
            yield ("dose",), NEEDS_WEIGHT
        if self.card.scale_from and not self.dose:
            cure = "Add a [[dose]], or remove it."
            yield ("card", "scale_from"), f"scale_from adds bands to a dose chart. {cure}"
        if self.data and "scatter" in self.verify.model_fields_set:
            cure = "Here the data show it, so remove it."
            yield ("verify", "scatter"), f"scatter is for a formula with no data. {cure}"
        if self.dose and self.verify.within:
            cause = "a dose is in proportion to the weight, so its card needs a tolerance in percent."
            yield ("verify", "within"), f"{cause} Use tolerance in place of within, or remove the doses."
        if len(self.drugs) > MOST_DRUGS:
            yield ("dose",), f"there are {len(self.drugs)} drugs, and the limit is {MOST_DRUGS}. Remove some."
        taken = set(_PREDICTED)  # `predict` heads a column with each drug's name
        for keys, drug in self.drugs.items():
            if (name := "".join(drug.drug.casefold().split())) in taken:
                yield (*keys, "drug"), f'the name "{drug.drug}" is taken. Add its strength or its use to it.'
            taken.add(name)

    def _column_mistakes(self) -> Iterator[Mistake]:
        seen = {self.target.column.casefold().strip(): "the target"}
        for table, role in {"measure": "a measure", "adjust": "an adjustment"}.items():
            for index, part in enumerate(getattr(self, table)):
                if taken := seen.get(key := part.column.casefold().strip()):
                    yield (table, index, "column"), f'"{part.column}" is already {taken}. Use a column once.'
                seen.setdefault(key, role)
        for index, limit in enumerate(self.limit):
            yield from ((("limit", index, "ratio"), each) for each in limit.find_mistakes_among(self.measure))
        optional = sum(measure.optional for measure in self.measure)
        for table, count, most, what, cure in (
            ("measure", len(self.measure) - optional, MOST_MEASURES, "measures", ", or mark them optional"),
            ("measure", optional, MOST_OPTIONAL_MEASURES, "optional measures", ""),
            ("adjust", len(self.adjust), MOST_ADJUSTMENTS, "adjustments", ""),
        ):
            if count > most:
                yield (table,), f"there are {count} {what}, and the limit is {most}. Remove some{cure}."

    def _formula_mistakes(self) -> Iterator[Mistake]:
        formula = self.model.formula is not None
        if not self.data and not formula:
            yield ("data",), 'there are no data to fit. Add a [data] table with file = "your-file.csv".'
        for count, index in enumerate(i for i, each in enumerate(self.compare) if each.rescale):
            if count or formula or self.model.recalibrate:
                cause = "rescale sets one formula against a new fit."
                yield ("compare", index, "rescale"), f"{cause} Remove it here."
        for index, measure in enumerate(self.measure):
            if formula and not self.data and not measure.range:
                yield ("measure", index), f'without data, "{measure.column}" needs range = [lowest, highest].'
        for index, adjust in enumerate(self.adjust):
            if adjust.values is not None and not formula:
                yield ("adjust", index, "values"), "values needs a formula; a fit finds its own. Remove it."
            if adjust.values is None and formula:
                yield ("adjust", index), f'with a formula, "{adjust.column}" needs groups and their values.'
