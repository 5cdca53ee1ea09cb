"""What every table of a spec has in common."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

System = Literal["metric", "imperial"]
Positive = Annotated[float, Field(gt=0)]
Text = Annotated[str, Field(max_length=2000)]
Level = str | float


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)
