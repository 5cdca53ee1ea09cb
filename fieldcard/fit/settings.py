"""The part of a spec that the fitting stage needs."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from fieldcard.spec.columns import AdjustSpec, MeasureSpec, TargetSpec
from fieldcard.spec.method import ModelSpec
from fieldcard.spec.schema import Spec


@dataclass(frozen=True)
class FitSettings:
    """The four tables that shape a rule, under their names in the spec, and where they came from."""

    model: ModelSpec
    target: TargetSpec
    measure: tuple[MeasureSpec, ...]
    adjust: tuple[AdjustSpec, ...]
    where: Callable[..., str]  # names a setting's place from its keys, as `Spec.where` does
    data_file: str  # as messages name it
    folder: Path  # `model.recalibrate` is relative to it

    @classmethod
    def from_spec(cls, spec: Spec) -> Self:
        data_file = str(spec.data.file) if spec.data else spec.where()
        return cls(spec.model, spec.target, spec.measure, spec.adjust, spec.where, data_file, spec.folder)
