"""What a caller can ask of a build."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from fieldcard.errors import InputError, did_you_mean
from fieldcard.exports.registry import EXPORT_FILES
from fieldcard.render.paper import KINDS, PAPERS

if TYPE_CHECKING:
    import pandas as pd

Stage = Literal["build", "fit", "verify", "render", "export"]
Progress = Callable[[list[Any], str], Iterable[Any]]  # goes through jobs, and can show how far it is
ONLY = (*KINDS, "report")
CHOICES = {
    "only": ONLY,
    "to": tuple(EXPORT_FILES),
    "paper": tuple(PAPERS),
    "units": ("metric", "imperial"),
    "impose": ("a4", "letter"),
    "report_lang": ("en", "es", "fr", "pt"),
}


@dataclass(frozen=True)
class Options:
    out: Path = Path("output")
    data: "Path | pd.DataFrame | None" = None
    lang: tuple[str, ...] = ()
    report_lang: str | None = None
    only: tuple[str, ...] = ()
    to: tuple[str, ...] = ()  # the exports; with any, no PDF is asked for
    paper: tuple[str, ...] = ()
    units: str | None = None
    impose: str | None = None
    bleed: bool = False
    png: bool = False
    draft: bool = False
    force: bool = False
    check: bool = False
    workers: int = 1

    def wants(self, kind: str) -> bool:
        return not (self.only or self.to) or kind in self.only

    def __post_init__(self) -> None:
        for name, known in CHOICES.items():
            given = getattr(self, name)
            for value in given if isinstance(given, tuple) else filter(None, [given]):
                if value not in known:
                    raise InputError(
                        f'{name}: "{value}" is not one of {", ".join(known)}.{did_you_mean(value, known)}'
                    )
        kinds = ["sheet" if kind == "report" else kind for kind in self.only or ONLY]
        for paper in self.paper if kinds != ["card"] else ():
            if not any(paper in KINDS[kind] for kind in kinds):
                raise InputError(
                    f"--paper {paper} suits none of these PDFs. Use {', '.join(KINDS[kinds[0]])}."
                )
        if self.impose and self.bleed:
            raise InputError("--impose is for an office printer, and --bleed for a print shop. Choose one.")
