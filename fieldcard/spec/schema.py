"""A whole spec."""

import shlex
from pathlib import Path
from typing import Self

from pydantic import Field, PrivateAttr

from fieldcard.bundled import is_bundled
from fieldcard.rule.units import known_unit
from fieldcard.spec.columns import AdjustSpec, ColumnSpec, DataSpec, MeasureSpec, TargetSpec
from fieldcard.spec.look import CardSpec
from fieldcard.spec.method import CompareSpec, DoseSpec, ModelSpec, VerifySpec
from fieldcard.spec.section import Section, Text


class Spec(Section):
    title: Text = Field(min_length=1)
    name: str = Field("", description="The output folder. By default, the name of the spec's own folder.")
    data: DataSpec | None = None  # only a formula can do without
    target: TargetSpec
    measure: tuple[MeasureSpec, ...] = Field(min_length=1)
    adjust: tuple[AdjustSpec, ...] = ()
    model: ModelSpec = Field(default_factory=ModelSpec)
    compare: tuple[CompareSpec, ...] = ()
    verify: VerifySpec = Field(default_factory=VerifySpec)
    dose: DoseSpec | None = None
    card: CardSpec = Field(default_factory=CardSpec)
    _path: Path = PrivateAttr(Path("card.toml"))

    def at(self, path: Path) -> Self:
        """This spec, as read from the given file."""
        placed = self.model_copy(update={"name": self.name or path.resolve().parent.name})
        placed._path = path
        return placed

    @property
    def path(self) -> Path:
        return self._path

    @property
    def folder(self) -> Path:
        return self._path.resolve().parent

    @property
    def argument(self) -> str:
        """What to type as CARD in a command."""
        return self.folder.name if is_bundled(self._path) else shlex.quote(str(self._path))

    @property
    def own_system(self) -> str:
        """The system of the first known unit. In it, every unit stays as the spec wrote it."""
        units = (known_unit(part.unit) for part in (self.target, *self.measure))
        return next((unit.system for unit in units if unit), "metric")

    def column(self, column: str) -> ColumnSpec:
        return next(part for part in (self.target, *self.measure, *self.adjust) if part.column == column)

    def where(self, *keys: str | int) -> str:
        """The place of a setting, to start a message: "card.toml, line 14" for ("measure", 0, "column")."""
        return str(self._path)
