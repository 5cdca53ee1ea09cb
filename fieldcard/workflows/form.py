"""Print a recording form for a card, or for a saved rule."""

from pathlib import Path

from fieldcard.bundled import SPEC_NAME, find_spec
from fieldcard.errors import InputError
from fieldcard.fingerprint import fingerprint
from fieldcard.language.language import Language
from fieldcard.language.load import load_language
from fieldcard.output.folders import find_folders
from fieldcard.render.assets import Assets
from fieldcard.render.pages.form import build_form
from fieldcard.render.pdf.system_libraries import load_weasyprint
from fieldcard.rule import Rule
from fieldcard.rule.card import FILE_NAME, read_rule
from fieldcard.spec import Spec, load_spec
from fieldcard.workflows.atomic_write import write_atomically
from fieldcard.workflows.pack.fingerprints import fingerprint_fit_settings
from fieldcard.workflows.pack.look import gather_look
from fieldcard.workflows.pack.printable import describe_languages
from fieldcard.workflows.validate.parent_card import ParentCard

_MARK = b"%fieldcard form "  # a last line, with the fingerprint of all that is before it
_MOST_BYTES = 100_000_000


def print_form(card: str, out: Path, paper: str, code: str | None = None) -> Path:
    """Write OUT/<card>-form.pdf, or -form-sw.pdf. `card` is a CARD, a rule.json, or the folder of one."""
    name, spec, rule = _find_subject(Path(card), out)
    if not code:  # English sentences go round the spec's own text, whatever its language
        spec = spec.model_copy(update={"card": spec.card.model_copy(update={"written_in": "en"})})
    language = load_language(code, describe_languages(spec)) if code else Language()
    path = out / (f"{name}-form.pdf" if language.code == "en" else f"{name}-form-{language.code}.pdf")
    document = build_form(spec, Assets.of(*gather_look(spec), spec.source.files), rule, paper, language)
    document.html(document.layouts[0])
    document.words.refuse_gaps("form")
    if path.is_symlink() or (path.exists() and not _is_untouched_form(path)):
        raise InputError(
            f"{path} is there already, and is not a blank form. Move it, or choose a folder with -o."
        )
    load_weasyprint()
    from fieldcard.render.pdf.printing import print_document

    pdf = print_document(document).pdf
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, _add_mark(pdf))
    return path


def _find_subject(path: Path, out: Path) -> tuple[str, Spec, Rule | None]:
    is_output = (path / FILE_NAME).is_file() and not (path / SPEC_NAME).is_file()
    if path.suffix.lower() == ".json" or is_output:
        parent = ParentCard.read(path)
        name = (path.resolve() if is_output else path.resolve().parent).name or "card"
        return name, parent.to_spec(), parent.rule
    spec = load_spec(find_spec(path))
    # Only a fitted rule knows which optional columns are used, and which levels have boxes.
    for folder in (*find_folders(spec, out), spec.folder):
        saved = read_rule(folder) if (folder / FILE_NAME).is_file() else None
        if saved and saved.spec == fingerprint_fit_settings(spec):
            return spec.output_name, spec, saved.rule()
    return spec.output_name, spec, None


def _add_mark(pdf: bytes) -> bytes:
    return pdf + _MARK + fingerprint(pdf).encode() + b"\n"


def _is_untouched_form(path: Path) -> bool:
    """A form that someone has filled in on screen is theirs."""
    content = path.read_bytes() if path.is_file() and path.stat().st_size < _MOST_BYTES else b""
    return content == _add_mark(content.rpartition(_MARK)[0])
