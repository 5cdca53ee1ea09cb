"""What every table of a spec has in common."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from fieldcard.errors import SettingPath

System = Literal["metric", "imperial"]
# Strict, or `true` would pass for 1.
Number = Annotated[float, Field(strict=True, gt=-1e15, lt=1e15)]
Positive = Annotated[float, Field(strict=True, ge=1e-9, lt=1e15)]
Whole = Annotated[int, Field(strict=True)]
Text = Annotated[str, Field(max_length=2000)]
Name = Annotated[str, Field(min_length=1, max_length=2000, pattern=r"^[^\x00]*$")]
# As text first, so that a date in quotes passes, and a number is not taken for seconds since 1970.
Day = Annotated[date, BeforeValidator(lambda value: value if isinstance(value, date) else f"{value}T00:00")]
Level = Text | Number
Mistake = tuple[SettingPath, str]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    def mistakes(self) -> Iterator[Mistake]:
        """Yield the settings of this table that are each valid, but do not fit together."""
        return iter(())


def find_mistakes(node: object, keys: SettingPath = ()) -> Iterator[Mistake]:
    """Yield the mistakes of a table, and of every table inside it."""
    parts: Iterable[tuple[str | int, object]] = ()
    if isinstance(node, Section):
        yield from (((*keys, *inner), message) for inner, message in node.mistakes())
        parts = node
    elif isinstance(node, dict | tuple):
        parts = node.items() if isinstance(node, dict) else enumerate(node)
    for key, part in parts:
        yield from find_mistakes(part, (*keys, key))
