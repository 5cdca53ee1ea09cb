"""Write a recording form, and never over one that somebody has filled in."""

from pathlib import Path

from fieldcard.bundled import find_spec
from fieldcard.card_files import MOST_BYTES
from fieldcard.errors import InputError
from fieldcard.fingerprint import fingerprint
from fieldcard.language.codes import normalise_code
from fieldcard.output.atomic_write import write_atomically
from fieldcard.output.folders import find_folders
from fieldcard.render.paper import WALL
from fieldcard.rule.card import FILE_NAME, read_rule
from fieldcard.spec import load_spec
from fieldcard.workflows.form import make_form
from fieldcard.workflows.pack.fingerprints import fingerprint_fit_settings
from fieldcard.workflows.saved_rules import names_saved_rule

_MARK = b"%fieldcard form "  # a last line, with the fingerprint of all that is before it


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
    found = path.read_bytes() if path.is_file() and path.stat().st_size < 3 * MOST_BYTES else b""
    if path.is_symlink() or (path.exists() and found != _add_mark(found.rpartition(_MARK)[0])):
        cause = f"{path} is there already, and is not a blank form."
        raise InputError.of("file in the way", cause, "Move it, or choose another folder.")
    out.mkdir(parents=True, exist_ok=True)
    write_atomically(path, _add_mark(pdf))
    return path


def _add_mark(pdf: bytes) -> bytes:
    return pdf + _MARK + fingerprint(pdf).encode() + b"\n"
