"""One PDF to print."""

from dataclasses import dataclass
from typing import TypeVar

from fieldcard.aids.aid import Aid, Unsuitable
from fieldcard.aids.registry import make_aid
from fieldcard.aids.sample_animals import fingerprint_readings
from fieldcard.errors import VerificationError
from fieldcard.language.language import Language
from fieldcard.render.paper import WALL
from fieldcard.rule import Rule
from fieldcard.spec import Spec
from fieldcard.verify.record import SystemResult

_Aid = TypeVar("_Aid", bound=Aid)


@dataclass(frozen=True)
class Job:
    spec: Spec
    rule: Rule
    result: SystemResult
    language: Language
    kind: str
    paper: str
    draft: bool = False
    bleed: bool = False

    @property
    def main_aid(self) -> str:
        """The aid without which this PDF is not printed."""
        if self.kind == "nomogram":
            return "nomogram" if self.paper in WALL else "pocket nomogram"
        return "steps" if self.kind in ("card", "sheet") else self.kind

    def passed(self, name: str) -> bool:
        return self.result.passed and name in self.result.aids and self.result.aids[name].passed

    def aid(self, name: str, kind: type[_Aid]) -> _Aid:
        """The only way in which an aid reaches a page: it passed, and it still reads as it did then."""
        try:
            aid = make_aid(name, self.result.aids[name].design, self.rule) if self.passed(name) else None
        except Unsuitable:
            aid = None
        if (
            not isinstance(aid, kind)
            or fingerprint_readings(aid, self.rule) != self.result.aids[name].readings
        ):
            raise VerificationError(
                f"The {name} is not the one that was verified. Run `fieldcard verify` again."
            )
        return aid
