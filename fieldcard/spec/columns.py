"""The tables that describe the data: [data], [target], [[measure]], [[limit]] and [[adjust]]."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from fieldcard.errors import InputError, did_you_mean
from fieldcard.rule.levels import level_key
from fieldcard.rule.units import as_difference, convert, find_unit, is_temperature, same_unit
from fieldcard.spec.section import Level, Mistake, Name, Number, Positive, Section, System, Text

MOST_FILES = 50
FILE_COLUMN = "File"  # says which file or sheet a row is from, if there are several
# The settings that only change how a column is worded on paper.
WORDING = {"label", "how", "mark", "names", "guide", "pictures"}
_DIFFERENCE = re.compile(
    r"[Δ∆]|(?<![a-z])(rise|diff|difference|differential|delta|dt|change|drop|fall|increase|decrease|gain|"
    r"excess|range|swing|spread|gradient|depression|anomaly|deviation|écart|diferencia)s?(?![a-z])",
    re.IGNORECASE,
)
_COMPARISON = re.compile(
    r"\b(minus|subtract\w*|than|relative|compared|moins|menos)\b"
    r"|\b(above|below|over|under|from) (the |its )?(normal|usual|ambient|base\w*|average|air|out|room|\d)",
    re.IGNORECASE,
)
_SURROUNDINGS = re.compile(r"\b(air|ambient|outdoors?|outside|room|water|soil|weather)\b", re.IGNORECASE)
_LARGEST_USUAL_DIFFERENCE = 15  # °C


class Keep(Section):
    min: Number | None = None
    max: Number | None = None
    levels: tuple[Level, ...] | None = Field(None, description="Keep only rows with one of these values.")
    without: tuple[Level, ...] = Field((), description="Leave out rows with one of these values.")

    def mistakes(self) -> Iterator[Mistake]:
        if self.min is not None and self.max is not None and self.min > self.max:
            yield ("min",), f"min ({self.min:g}) is above max ({self.max:g}), so no row is kept. Swap them."
        if self.levels == ():
            yield ("levels",), "levels is empty, so no row is kept. List the values to keep."


class SheetSpec(Section):
    file: Name
    sheet: str | None = None


class DataSpec(Section):
    file: Name | Annotated[tuple[Name | SheetSpec, ...], Field(min_length=1, max_length=MOST_FILES)] = Field(
        description="One or several. Each is beside the spec, or an absolute path; else in $FIELDCARD_DATA."
    )
    keep: dict[str, Keep] = Field({}, description="Which rows to use, by column, in the file's own units.")
    sheet: str | None = Field(None, description="The sheet of a workbook.")
    encoding: str | None = Field(None, description='Such as "cp1251", if the text comes out wrong.')
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark, if it is ambiguous.")
    together: str | None = Field(
        None, description="Rows that share this column stay on one side of the split."
    )
    url: str | None = Field(None, description="Where `fieldcard download` gets the file.")
    sha256: str | None = Field(None, description="The checksum that a download must have.")

    @property
    def sources(self) -> list[SheetSpec]:
        """This lists each file with its sheet, which is the [data] table's unless the file names its own."""
        listed = [self.file] if isinstance(self.file, str) else self.file
        named = (SheetSpec(file=each) if isinstance(each, str) else each for each in listed)
        return [SheetSpec(file=each.file, sheet=each.sheet or self.sheet) for each in named]

    def mistakes(self) -> Iterator[Mistake]:
        if self.url and self.sources[1:]:
            yield ("url",), "a url gets one file, but there are several. Remove it."
        if self.url and not self.sha256:
            cure = "Add the file's SHA-256."
            yield ("url",), f"a url needs a sha256, so that the download can be checked. {cure}"
        if self.sha256 is not None and not re.fullmatch("[0-9a-fA-F]{64}", self.sha256):
            yield ("sha256",), "sha256 must be 64 hexadecimal digits. Copy it again."


class ColumnSpec(Section):
    column: Name = Field(description="The header in the data file.")
    label: Text = Field("", description="The name on the card. By default, the column.")
    unit: Text = Field("", description="The unit on the card: any text.")
    data_unit: str = Field("", description="The unit in the file, if it differs from the card's.")

    @property
    def name(self) -> str:
        return self.label or self.column


class TargetSpec(ColumnSpec):
    temperature: Literal["reading", "difference"] | None = Field(
        None, description="Whether °C or °F is a thermometer's reading, or a difference such as a rise."
    )

    @model_validator(mode="after")
    def _mark_difference(self) -> Self:
        """A difference gets a unit of its own, so that no later conversion can add the offset."""
        if self.is_difference(self.unit):
            self.__dict__.update(unit=as_difference(self.unit), data_unit=as_difference(self.data_unit))
        return self

    def is_difference(self, unit: str) -> bool:
        known = find_unit(unit)
        return self.temperature == "difference" or bool(known and known.is_difference)

    def is_unclear(self, unit: str) -> bool:
        """Tell whether the column is a temperature that could be either a reading or a difference."""
        return is_temperature(unit) and not self.temperature and not self.is_difference(unit)

    @property
    def temperature_question(self) -> str:
        return (
            f'"{self.column}" must be converted, and a reading of 10 °C is 50 °F, while a rise of 10 °C is '
            '18 °F. Say which it is, under its column: temperature = "reading" or temperature = "difference".'
        )

    def mistakes(self) -> Iterator[Mistake]:
        if self.temperature and not is_temperature(self.unit):
            yield ("temperature",), 'temperature needs unit = "°C" or "°F". Set the unit, or remove it.'
        if self.is_unclear(self.unit) and self.data_unit and not same_unit(self.data_unit, self.unit):
            yield ("data_unit",), self.temperature_question
        try:
            convert(1.0, self.data_unit or self.unit, self.unit)
        except InputError as error:
            no_unit = "data_unit needs a unit to convert to. Add one."
            yield ("data_unit",), str(error) if self.unit else no_unit


class MeasureSpec(TargetSpec):
    optional: bool = Field(False, description="The fit may leave it out.")
    how: Text = Field("", description="How to take the measurement.")
    mark: tuple[Number, Number] | None = Field(
        None, description="Where its letter goes on the drawing: percent from the left, and from the top."
    )
    range: tuple[Number, Number] | None = Field(None, description="The valid range. By default, the data's.")
    read_to: Positive | dict[System, Positive] | None = Field(
        None, description="How finely it is read in the field, in the card's unit; or one figure per system."
    )
    direction: Literal["rises", "falls", "any"] | None = Field(
        None, description="How the estimate must run as it grows. By default, a weight rises with a length."
    )
    was: str = Field("", description="Its column in the rule being recalibrated, if that differs.")

    @property
    def _words(self) -> str:
        return re.sub("(?<=[a-z])(?=[A-Z])|_", " ", f"{self.column} {self.label}")

    def is_difference(self, unit: str) -> bool:
        return bool(_DIFFERENCE.search(self._words) and not self.temperature) or super().is_difference(unit)

    def is_unclear(self, unit: str, span: tuple[float, float] | None = None) -> bool:
        """Tell whether a temperature's words or range suggest a difference. `span` is the data's range."""
        if not super().is_unclear(unit):
            return False
        name = self._words
        if _DIFFERENCE.search(self.how) or _COMPARISON.search(f"{name} {self.how}"):
            return True
        if _SURROUNDINGS.search(name):
            return False
        is_named = "temp" in name.casefold()
        if not (span := self.range or span):
            return not is_named
        # A body's temperature is far from zero. Any other must be named, and go beyond a usual difference.
        low, high = (convert(end, as_difference(unit), "Δ°C") for end in span)
        return (max(-low, high) if is_named else low) <= _LARGEST_USUAL_DIFFERENCE

    def mistakes(self) -> Iterator[Mistake]:
        yield from super().mistakes()
        if self.range and self.range[0] >= self.range[1]:
            yield ("range",), "range must be [lowest, highest], with the lowest first."
        if self.mark and not all(0 <= percent <= 100 for percent in self.mark):
            yield ("mark",), "mark is in percent of the drawing, so both numbers must be from 0 to 100."


class LimitSpec(Section):
    ratio: tuple[Name, Name] = Field(description="The columns of two measures: the first ÷ the second.")
    range: tuple[Positive, Positive] = Field(description="The card gives no estimate outside this.")

    def mistakes(self) -> Iterator[Mistake]:
        if self.range[0] >= self.range[1]:
            yield ("range",), "range must be [lowest, highest], with the lowest first."

    def find_mistakes_among(self, measures: Sequence[MeasureSpec]) -> Iterator[str]:
        units = {measure.column: measure.unit for measure in measures}
        for name in self.ratio:
            if name not in units:
                cure = did_you_mean(name, units) or f" The choices are: {', '.join(units)}."
                yield f'"{name}" is not the column of a [[measure]].{cure}'
            elif is_temperature(units[name]):
                yield f'"{name}" is a temperature, whose ratio differs between °C and °F. Remove this limit.'
        if self.ratio[0] == self.ratio[1]:
            yield "ratio needs two different measures. Change one."


class AdjustSpec(ColumnSpec):
    optional: bool = Field(False, description="The fit may leave it out.")
    groups: tuple[tuple[Level, ...], ...] | None = Field(
        None, description="The levels that share each tick box. By default, the fit merges levels itself."
    )
    baseline: Level | None = Field(None, description="A level of the group that changes nothing.")
    spellings: dict[str, Text] = Field(
        {}, description="The level that each of these words in the file means."
    )
    names: dict[str, Text] = Field({}, description="What to print for a level, in place of the data's text.")
    how: Text = Field("", description="How to judge it; printed on the sheet.")
    guide: dict[str, Text] = Field({}, description="What each level looks like; printed on the sheet.")
    pictures: dict[str, Name] = Field({}, description="A small SVG, PNG or JPEG of each level.")
    values: tuple[Number, ...] | None = Field(None, description="With a formula: what each group adds.")
    was: str = Field("", description="Its column in the rule being recalibrated, if that differs.")

    @property
    def named(self) -> dict[str, str]:
        """This holds `names` by level key, so that any spelling of a level finds its name."""
        return {level_key(level): name for level, name in self.names.items()}

    @property
    def listed(self) -> list[str | float]:
        return [level for group in self.groups or () for level in group]

    def mistakes(self) -> Iterator[Mistake]:
        if self.data_unit and not same_unit(self.data_unit, self.unit):
            yield ("data_unit",), "an adjustment is never converted. Set unit to the one in the file."
        spelt: dict[str, str] = {}
        for level in self.pictures:
            if (first := spelt.setdefault(level_key(level), level)) != level:
                yield ("pictures", level), f'"{first}" and "{level}" are the same level. Keep one picture.'
        if self.groups is None:
            if self.values is not None:
                yield ("values",), "values needs groups, to say which levels each value is for."
            return
        if len(self.groups) < 2 or not all(self.groups):
            yield ("groups",), 'groups needs two or more groups, none empty, as in [["a", "b"], ["c"]].'
        group_of: dict[str, int] = {}
        for index, group in enumerate(self.groups):
            for key in map(level_key, group):
                if group_of.setdefault(key, index) != index:
                    yield ("groups",), f'the level "{key}" is in two groups. Take it out of one.'
        if self.baseline is not None and (key := level_key(self.baseline)) not in group_of:
            cure = did_you_mean(key, group_of) or " Choose a level that groups lists."
            yield ("baseline",), f'the baseline "{key}" is in none of the groups.{cure}'
        if self.values is not None and len(self.values) != len(self.groups):
            counts = f"values has {len(self.values)} numbers for {len(self.groups)} groups"
            yield ("values",), f"{counts}. Give one for each group, in the same order."
