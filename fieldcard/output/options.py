"""The options of a stage that works on an output folder."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from fieldcard.workflows.pack.options import Options

Stage = Literal["build", "fit", "verify", "render", "export"]
Progress = Callable[[list[Any], str], Iterable[Any]]  # goes through jobs, and can show how far it is


@dataclass(frozen=True)
class BuildOptions(Options):
    out: Path = Path("output")
    force: bool = False
    check: bool = False
