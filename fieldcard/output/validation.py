"""Check a card or a programme on weighed animals, and write the verdict as a PDF if that is asked for."""

from pathlib import Path
from typing import Any

from fieldcard.bundled import find_programme
from fieldcard.dataset.reading.data_file import GivenData
from fieldcard.output.marked_pdf import write_marked_pdf
from fieldcard.rule.programme import FILE_NAME, read_programme
from fieldcard.spec.programme.load import load_programme
from fieldcard.workflows.validate.local_animals import LocalAnimals
from fieldcard.workflows.validate.parent_card import ParentCard
from fieldcard.workflows.validate.programme import ProgrammeValidation, find_field_cards, try_programme
from fieldcard.workflows.validate.request import Request, refuse_option
from fieldcard.workflows.validate.validate import Validation, try_card
from fieldcard.workflows.validate.verdict_pdf import print_verdict


def validate(
    rule: str | Path | ParentCard, data: GivenData, pdf: str | Path | None = None, **options: Any
) -> Validation | ProgrammeValidation:
    """Put a card, or each of a programme's, through the gates on other animals. A misfit is no error."""
    request = Request(**options)
    if pdf is not None and Path(pdf).suffix.lower() != ".pdf":
        raise refuse_option("pdf", "it must name a file that ends in .pdf, such as verdict.pdf.")
    if not isinstance(rule, ParentCard) and (opened := open_programme(Path(rule), request.units)):
        programme, trials = try_programme(*opened, data, request)
    else:
        programme, trials = None, {"": try_card(LocalAnimals(rule, data, request))}
    if pdf is not None:
        write_marked_pdf(Path(pdf), print_verdict(trials, programme), "verdict", "an unsigned verdict")
    return programme or trials[""].found


def names_programme(path: Path) -> bool:
    return bool(find_programme(path)) or (path / FILE_NAME).is_file()


def open_programme(path: Path, units: str | None) -> tuple[str, dict[str, ParentCard]] | None:
    """Return the title and cards of a programme, given its spec, its output folder or one of its releases."""
    if not names_programme(path):
        return None
    if source := find_programme(path):
        return (spec := load_programme(source)).title, find_field_cards(spec, units)
    saved = read_programme(path)
    return saved.title, {each.name: ParentCard.read(path / each.name, units) for each in saved.species}
