"""The tables that describe the data: [data], [target], [[measure]] and [[adjust]]."""

from typing import Literal

from pydantic import Field

from fieldcard.spec.section import Level, Positive, Section, System, Text


class Keep(Section):
    min: float | None = None
    max: float | None = None
    levels: tuple[Level, ...] | None = Field(None, description="Keep only rows with one of these values.")


class DataSpec(Section):
    file: str = Field(description="Beside the spec, or an absolute path; else in $FIELDCARD_DATA.")
    keep: dict[str, Keep] = Field({}, description="Which rows to use, by column, in the file's own units.")
    sheet: str | None = Field(None, description="The sheet of a workbook.")
    encoding: str | None = Field(None, description='Such as "cp1251", if the text comes out wrong.')
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark, if it is ambiguous.")
    together: str | None = Field(
        None, description="Rows that share this column stay on one side of the split."
    )
    url: str | None = Field(None, description="Where `fieldcard download` gets the file.")
    sha256: str | None = Field(None, description="The checksum that a download must have.")


class ColumnSpec(Section):
    column: str = Field(description="The header in the data file.")
    label: Text = Field("", description="The name on the card. By default, the column.")
    unit: Text = Field("", description="The unit on the card: any text.")

    @property
    def name(self) -> str:
        return self.label or self.column


class TargetSpec(ColumnSpec):
    data_unit: str = Field("", description="The unit in the file, if it differs from the card's.")


class MeasureSpec(TargetSpec):
    optional: bool = Field(False, description="The fit may leave it out.")
    how: Text = Field("", description="How to take the measurement.")
    mark: tuple[float, float] | None = Field(
        None, description="Where its letter goes on the drawing: percent from the left, and from the top."
    )
    range: tuple[float, float] | None = Field(None, description="The valid range. By default, the data's.")
    read_to: Positive | dict[System, Positive] | None = Field(
        None, description="How finely it is read in the field, in the card's unit; or one figure per system."
    )
    was: str = Field("", description="Its column in the rule being recalibrated, if that differs.")


class AdjustSpec(ColumnSpec):
    optional: bool = Field(False, description="The fit may leave it out.")
    groups: tuple[tuple[Level, ...], ...] | None = Field(
        None, description="The levels that share each tick box. By default, the fit merges levels itself."
    )
    baseline: Level | None = Field(None, description="A level of the group that changes nothing.")
    names: dict[str, Text] = Field({}, description="What to print for a level, in place of the data's text.")
    how: Text = Field("", description="How to judge it; printed on the sheet.")
    guide: dict[str, Text] = Field({}, description="What each level looks like; printed on the sheet.")
    values: tuple[float, ...] | None = Field(None, description="With a formula: what each group adds.")
    was: str = Field("", description="Its column in the rule being recalibrated, if that differs.")
