"""What every kind of PDF is built from, and what its module returns."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from markupsafe import Markup

from fieldcard.aids.aid import Aid, Unsuitable
from fieldcard.aids.registry import make_aid
from fieldcard.aids.sample_animals import fingerprint_readings
from fieldcard.aids.steps import STEPS
from fieldcard.aids.steps.steps import Steps
from fieldcard.errors import VerificationError
from fieldcard.language.words import Words
from fieldcard.render.assets import Assets
from fieldcard.render.document import Layout, TemplateData
from fieldcard.render.paper import Paper
from fieldcard.render.parts.names import Names
from fieldcard.rule import Rule
from fieldcard.rule.wording import Wording
from fieldcard.verify.gates.same_band import apply_same_band_gate
from fieldcard.verify.record import SystemResult

_Aid = TypeVar("_Aid", bound=Aid)


class Page(NamedTuple):
    """One kind of PDF adds this to the data that every template gets, with the layouts to try."""

    paper: Paper
    layouts: tuple[Layout, ...]
    data: TemplateData


@dataclass(frozen=True)
class PageInputs:
    """This is all that a page may print. Its words come from the rule, so the version code covers them."""

    rule: Rule
    result: SystemResult
    words: Words
    assets: Assets
    paper: Paper
    main_aid: str

    @property
    def wording(self) -> Wording:
        assert self.rule.wording
        return self.rule.wording

    def write_not_for_use(self) -> Markup:
        """Write the warning that a draft or an example has on every side. Any other card has none."""
        if self.assets.is_draft:
            return self.words.say("not_released")
        return self.words.say("not_for_use") if self.wording.not_for_use else Markup()

    @cached_property
    def names(self) -> Names:
        return Names.of(self.rule, self.words)

    @cached_property
    def steps(self) -> Steps:
        return self.make_aid(STEPS.id, Steps)

    def make_aid(self, kind: str, expected: type[_Aid]) -> _Aid:
        """Remake an aid that passed and still reads as it did then. Pages get their aids only here."""
        if self.result.allows(kind):
            verified = self.result.aids[kind]
            with suppress(Unsuitable):
                aid = make_aid(kind, verified.design, self.rule)
                # An older verification may not have had this gate.
                gate = apply_same_band_gate(kind, verified.design, self.rule)
                is_same = fingerprint_readings(aid, self.rule) == verified.readings
                if isinstance(aid, expected) and is_same and (not gate or gate.passed):
                    return aid
        cause = f"The {kind} is not the one that was verified."
        raise VerificationError.of("aid not verified", cause, "Verify the card again.")
