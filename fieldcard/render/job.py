"""One PDF to print."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

from fieldcard.aids.pictures import PICTURES, explain_undrawn_route
from fieldcard.aids.registry import AID_KINDS
from fieldcard.aids.steps import STEPS
from fieldcard.language.language import Language
from fieldcard.language.words import Words
from fieldcard.render.assets import Assets
from fieldcard.render.document import Document
from fieldcard.render.doses.dose_text import describe_doses, list_dose_facts
from fieldcard.render.drawing.measured_animal import trim_drawing
from fieldcard.render.pages.registry import PDF_KINDS
from fieldcard.render.paper import PAPERS, POCKET
from fieldcard.render.parts.names import write_letter
from fieldcard.render.parts.notes import describe_rule
from fieldcard.render.parts.page_inputs import Page, PageInputs
from fieldcard.render.parts.steps import describe_steps
from fieldcard.rule import Rule
from fieldcard.verify.record import SystemResult


@dataclass(frozen=True)
class Job:
    """A job is one kind of PDF of a verified rule, in one language and on one size of paper."""

    assets: Assets
    rule: Rule
    result: SystemResult
    language: Language
    kind: str
    paper: str
    draft: bool = False
    bleed: bool = False
    has_data: bool = False  # the records that the rule was checked on are at hand

    @property
    def main_aid(self) -> str:
        """The id of the aid without which this PDF is not printed."""
        kind = PDF_KINDS[self.kind]
        return kind.pocket_aid if kind.pocket_aid and self.paper in POCKET else kind.aid

    def passed(self, aid: str) -> bool:
        if aid == STEPS.id and self.result.is_too_long_to_key:
            return False
        # A verification that was saved before routes were drawn can have passed any route.
        return self.result.allows(aid) and not (aid == PICTURES.id and explain_undrawn_route(self.rule))

    def explain_unsuited(self) -> str:
        """Say why this card can have no such PDF. The answer is empty if the PDF's aid was tried."""
        if self.main_aid == PICTURES.id and (cause := explain_undrawn_route(self.rule)):
            return cause
        return "" if self.main_aid in self.result.aids else AID_KINDS[self.main_aid].needs

    def gather_inputs(self) -> PageInputs:
        assert self.rule.wording
        words = Words(self.language, self.rule.wording.written_in)
        return PageInputs(self.rule, self.result, words, self.assets, PAPERS[self.paper], self.main_aid)


def load_page_module(kind: str) -> ModuleType:
    return import_module(f"fieldcard.render.pages.{kind.replace('-', '_')}")


def build_document(job: Job, build_page: Callable[[PageInputs], Page] | None = None) -> Document:
    """Join what one kind of PDF shows to what they all show. `build_page` replaces the kind's own."""
    inputs, code = job.gather_inputs(), job.rule.code
    paper, layouts, data = (build_page or load_page_module(job.kind).build_page)(inputs)
    doses = describe_doses(inputs)
    data = describe_rule(inputs)._asdict() | describe_steps(inputs) | data
    data |= {"doses": doses, "kind": job.kind, "draft": job.draft, "letter": write_letter}
    if drawing := trim_drawing(inputs.wording, list(job.rule.ranges)):
        data["look"] = job.assets.look._replace(drawing=drawing)
    name, template = f"{job.language.code}/{job.kind}.pdf", f"{job.kind}.html"
    shared = data["title"], *data["population"], code
    # Pictures draw what the other pages say.
    facts = list_dose_facts(doses, shared) if doses and job.kind != "pictures" else {}
    return Document(name, template, data, layouts, paper, inputs.words, job.assets, (code,), job.bleed, facts)
