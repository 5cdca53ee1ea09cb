"""report.pdf: the evidence, for the vet who approves the card."""

from fieldcard.language.model import Language
from fieldcard.language.words import Words
from fieldcard.render.assets import Assets
from fieldcard.render.document import Document, Layout
from fieldcard.render.paper import PAPERS
from fieldcard.rule.saved import SavedRule
from fieldcard.spec import Spec
from fieldcard.verify.record import SystemResult
from fieldcard.verify.verdict import Evidence


def report_document(
    spec: Spec, saved: SavedRule, result: SystemResult, evidence: Evidence, paper: str
) -> Document:
    words = Words(Language())
    context = {
        "kind": "report",
        "draft": False,
        "title": words.text(spec.title),
        "version": words.say("version", code=result.code),
        "gates": [str(gate) for gate in result.aids["steps"].gates],
    }
    layouts = (Layout("flowing", 12, elastic=False),)
    return Document(
        "report.pdf", "report.html", context, layouts, PAPERS[paper], words, Assets.of(spec), (result.code,)
    )
