"""Print a recording form for a saved card, or for a spec that may not have been fitted yet."""

from dataclasses import replace

from fieldcard.card_files import CardFiles
from fieldcard.dataset.filters.rare_levels import build_stated_boxes
from fieldcard.language.language import Language, LanguageSettings
from fieldcard.language.load import load_language
from fieldcard.render.assets import Assets
from fieldcard.render.pages.form import FormColumns, build_form
from fieldcard.render.pdf.system_libraries import load_weasyprint
from fieldcard.rule import Adjustment, Rule
from fieldcard.rule.card import Card
from fieldcard.rule.units import choose_unit
from fieldcard.rule.wording import ColumnWording, Wording
from fieldcard.spec import Spec
from fieldcard.workflows.pack.look import gather_look
from fieldcard.workflows.pack.printable import describe_languages
from fieldcard.workflows.validate.parent_card import ParentCard


def make_form(
    card: Spec | Card, rule: Rule | None = None, paper: str = "a4", lang: str | None = None
) -> bytes:
    """Return the form as a PDF. Given a spec's fitted `rule`, it leaves out the columns that are not used."""
    if isinstance(card, Spec):
        columns, settings = _describe_columns(card, rule), describe_languages(card)
        assets = Assets.of(*gather_look(card), card.source.files)
    else:
        parent = ParentCard.of(card, None)
        columns = FormColumns.of(parent.rule, parent.wording, card.title)
        look, files = parent.worded.look, parent.worded.files
        settings = LanguageSettings.of(CardFiles(files), columns.wording.written_in, look.digits, card.title)
        assets = Assets.of(look, files)
    # Unless a language is named, English sentences go round the card's own text, whatever its language.
    wording = columns.wording if lang else replace(columns.wording, written_in="en")
    language = load_language(lang, settings) if lang else Language()
    document = build_form(columns._replace(wording=wording), assets, paper, language)
    document.html(document.layouts[0])
    document.words.refuse_gaps("form")
    load_weasyprint()
    from fieldcard.render.pdf.printing import print_document

    return print_document(document).pdf


def _describe_columns(spec: Spec, rule: Rule | None) -> FormColumns:
    """Describe the rule's columns in the spec's words as they are now, or with no rule, all the spec's."""
    words = [ColumnWording(spec.target.column, spec.target.name)]
    words += [ColumnWording(part.column, part.name, part.how, part.mark) for part in spec.measure]
    boxes = tuple(build_stated_boxes(part) or Adjustment(part.column, (), 0) for part in spec.adjust)
    for part in spec.adjust:
        names, guide = tuple(part.named.items()), tuple(part.guide.items())
        words.append(ColumnWording(part.column, part.name, part.how, None, names, guide))
    wording = Wording(spec.title, tuple(words), cautions=spec.card.cautions, written_in=spec.card.written_in)
    if rule:
        return FormColumns.of(rule, wording)
    units = {part.column: part.unit for part in (spec.target, *spec.measure)}
    if (system := spec.systems[0]) != spec.own_system:
        units = {column: choose_unit(system, unit) for column, unit in units.items()}
    return FormColumns(wording, units | {part.column: part.unit for part in spec.adjust}, boxes, "")
