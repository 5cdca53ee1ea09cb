"""What a pack should hold. The command line's help reads this, so it imports nothing slow."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from fieldcard.card_files import NamedFile
from fieldcard.errors import InputError, did_you_mean
from fieldcard.exports.registry import EXPORT_FILES, PROGRAMME_EXPORT_FILES
from fieldcard.render.paper import KINDS, PAPERS

if TYPE_CHECKING:
    from collections.abc import Iterable

    import pandas as pd

    from fieldcard.workflows.pack.items import PrintSettings

PROGRAMME_PDFS = ("pack", "training")
# The PDFs that are no kind of card, each with the kind whose papers it takes.
PAPERS_LIKE = {"report": "sheet", "approval": "sheet", "training": "sheet", "pack": "card"}
ONLY = (*KINDS, *PAPERS_LIKE)
CHOICES = {
    "only": ONLY,
    "to": tuple(EXPORT_FILES | PROGRAMME_EXPORT_FILES),
    "paper": tuple(PAPERS),
    "units": ("metric", "imperial"),
    "impose": ("a4", "letter"),
    "report_lang": ("en", "es", "fr", "pt"),
}


@dataclass(frozen=True)
class Options:
    data: "Path | NamedFile | pd.DataFrame | None" = None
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
    workers: int = 1
    is_release: bool = False  # these doses are being released, so they are no draft

    @classmethod
    def of(cls, **given: Any) -> Self:
        """Take the API's keywords, where a path may be text, and one value may stand for a list."""
        for key, value in given.items():
            if key in ("out", "data") and isinstance(value, str | PathLike):
                given[key] = Path(value)
            elif key == "data" and hasattr(value, "read") and not hasattr(value, "columns"):
                given[key] = NamedFile.of_stream(value)
            elif key in ("lang", "only", "paper", "to"):
                given[key] = (value,) if isinstance(value, str) else tuple(value)
        return cls(**given)

    def wants(self, kind: str) -> bool:
        return not (self.only or self.to) or kind in self.only

    def choose_settings(self, asked: "PrintSettings", earlier: "Iterable[PrintSettings]") -> "PrintSettings":
        """A release keeps the paper and the finish with which each PDF was last printed."""
        same = (each for each in earlier if (each.kind, each.lang) == (asked.kind, asked.lang))
        is_kept = self.is_release and not (self.paper or self.impose or self.bleed)
        return replace(next(same, asked), draft=asked.draft) if is_kept else asked

    def refuse_programme_kinds(self) -> None:
        """Refuse to make for a single card a PDF or an export that only a programme has."""
        kinds = {*PROGRAMME_PDFS, *PROGRAMME_EXPORT_FILES} - {*EXPORT_FILES}
        if kind := next((kind for kind in (*self.only, *self.to) if kind in kinds), None):
            cause = f'"{kind}" is for a programme, and this is a single card.'
            raise InputError.of("needs a programme", cause, "Start a programme that holds it.")

    def __post_init__(self) -> None:
        for name, known in CHOICES.items():
            given = getattr(self, name)
            for value in given if isinstance(given, tuple) else filter(None, [given]):
                if value not in known:
                    cause = f'"{value}" is not one of {", ".join(known)}.{did_you_mean(value, known)}'
                    raise InputError.of("unknown choice", cause, at=name)
        kinds = [PAPERS_LIKE.get(kind, kind) for kind in self.only or ONLY]
        for paper in self.paper if self.only != ("card",) else ():
            if not any(paper in KINDS[kind] for kind in kinds):
                cause = f"The paper {paper} suits none of these PDFs."
                raise InputError.of("unsuited paper", cause, f"Use {', '.join(KINDS[kinds[0]])}.")
        if self.impose and self.bleed:
            cause = "Imposed sheets are for an office printer, and bleed is for a print shop."
            raise InputError.of("imposed with bleed", cause, "Choose one.")
