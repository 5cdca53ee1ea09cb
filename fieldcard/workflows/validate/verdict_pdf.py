"""Print what `validate` found, for a file or for the vet who approved the card. It is in English."""

from collections.abc import Mapping
from datetime import date
from functools import partial

from fieldcard.dataset.filters.row_filter import list_reasons
from fieldcard.language.language import Language
from fieldcard.language.words import Words
from fieldcard.render.assets import Assets
from fieldcard.render.document import Document, Layout, TemplateData
from fieldcard.render.drawing.plots import draw_scatter_plots
from fieldcard.render.drawing.svg import Svg
from fieldcard.render.paper import PAPERS
from fieldcard.render.pdf.system_libraries import load_weasyprint
from fieldcard.rule.card import Look
from fieldcard.workflows.validate.programme import ProgrammeValidation
from fieldcard.workflows.validate.validate import Trial

_PAGE = PAPERS["a4"]._replace(margin=14, type_size=9.5)
_PLOT = (87, 70)  # mm
_MOST_PAGES = 40  # a species usually takes one


def print_verdict(trials: Mapping[str, Trial], programme: ProgrammeValidation | None = None) -> bytes:
    """Print one card's trial, or a programme's summary and then a page for each of its trials."""
    words, first = Words(Language()), next((each.card.worded for each in trials.values()), None)
    look = first.look if first else Look()
    # A card's own templates and pictures have no part in this, but its fonts may be needed for its title.
    fonts = {name: first.files[name] for name in look.fonts} if first else {}
    assets = Assets.of(Look(fonts=look.fonts, accent=look.accent), fonts)
    cards = [_describe_trial(trial, assets, words) for trial in trials.values()]
    context: TemplateData = {
        "kind": "report",
        "draft": False,
        "title": programme.title if programme else cards[0]["title"],
        "version": f"Checked on {date.today().isoformat()}",
        "organisation": look.organisation,
        "programme": programme,
        "left_out": list_reasons("left out", programme.left_out) if programme else [],
        "cards": cards,
    }
    codes, layouts = (
        tuple(each.found.code for each in trials.values()),
        (Layout("flowing", _MOST_PAGES, elastic=False),),
    )
    load_weasyprint()
    from fieldcard.render.pdf.printing import print_document

    return print_document(
        Document("verdict.pdf", "verdict.html", context, layouts, _PAGE, words, assets, codes)
    ).pdf


def _describe_trial(trial: Trial, assets: Assets, words: Words) -> TemplateData:
    found, card, actual, estimates = trial
    new_svg, target = partial(Svg, fonts=assets.fonts, digits=words.digits), card.rule.target
    is_example = card.wording and card.wording.not_for_use
    warning = "not_released" if card.saved.look.is_draft else "not_for_use" if is_example else ""
    return {
        "title": card.saved.title,
        "found": found,
        "warning": warning and words.say(warning),
        "target": target.column
        + f" ({target.unit})" * bool(target.unit and target.unit not in target.column),
        "tolerance": found.error_unit.write(found.tolerance),
        "plots": draw_scatter_plots(new_svg, _PLOT, actual, estimates, found.tolerance, found.error_unit),
        "rows": [*list_reasons("with no estimate", found.outside), *list_reasons("left out", found.left_out)],
    }
