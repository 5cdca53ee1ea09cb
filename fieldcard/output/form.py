"""Write a recording form, and never over one that somebody has filled in."""

from pathlib import Path

from fieldcard.bundled import find_spec
from fieldcard.errors import InputError
from fieldcard.language.codes import normalise_code
from fieldcard.output.folders import find_folders
from fieldcard.output.marked_pdf import write_marked_pdf
from fieldcard.render.paper import WALL
from fieldcard.rule.card import FILE_NAME, read_rule
from fieldcard.spec import load_spec
from fieldcard.workflows.form import make_form
from fieldcard.workflows.pack.fingerprints import fingerprint_fit_settings
from fieldcard.workflows.saved_rules import names_saved_rule


def form(card: str | Path, out: str | Path = "output", paper: str = "a4", lang: str | None = None) -> Path:
    """Write OUT/<card>-form.pdf, or -form-sw.pdf. `card` may also be a rule.json, or the folder of one."""
    card, out, code = Path(card), Path(out), normalise_code(lang or "en")
    if paper not in WALL:
        raise InputError.of("unsuited paper", f"A form is printed on {' or '.join(WALL)}, and not {paper}.")
    if names_saved_rule(card):
        name = (card.resolve() if card.is_dir() else card.resolve().parent).name or "card"
        pdf = make_form(read_rule(card), None, paper, lang)
    else:
        spec = load_spec(find_spec(card))
        # Only a fitted rule knows which optional columns are used, and which levels have boxes.
        saved = (read_rule(f) for f in (*find_folders(spec, out), spec.folder) if (f / FILE_NAME).is_file())
        rule = next((each.rule() for each in saved if each.spec == fingerprint_fit_settings(spec)), None)
        name, pdf = spec.output_name, make_form(spec, rule, paper, lang)
    path = out / (f"{name}-form.pdf" if code == "en" else f"{name}-form-{code}.pdf")
    write_marked_pdf(path, pdf, "form", "a blank form")
    return path
