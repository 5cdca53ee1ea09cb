"""xlsform.xlsx: a form for KoboToolbox and ODK, whose records `validate` reads as they are."""

from collections.abc import Sequence

from fieldcard.exports.card_text import CardText, to_plain
from fieldcard.exports.xlsform_file import keep_as_text, write_form
from fieldcard.exports.xlsform_rows import FormRows


def write_export(texts: Sequence[CardText]) -> bytes:
    code, forms = texts[0].inputs.rule.code, [FormRows(text, texts) for text in texts]
    title = keep_as_text(to_plain(texts[0].said.title))
    return write_form(
        {"form_title": title, "form_id": f"fieldcard-{code}", "version": code},
        [text.words.language.code for text in texts],
        [list(form.list_questions()) for form in forms],
        [list(form.list_choices()) for form in forms],
    )
