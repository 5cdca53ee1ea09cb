"""What printing needs from the operating system, and how to get it."""

import io
import os
import shutil
import sys
from contextlib import redirect_stdout
from functools import cache
from importlib import import_module
from pathlib import Path
from warnings import catch_warnings, simplefilter

from fieldcard.errors import InputError
from fieldcard.render.pdf.conda_environment import has_own_fonts, is_conda, use_own_fonts, use_own_libraries
from fieldcard.shell_quoting import quote_argument

_USE_CONDA = "from fieldcard's source folder, run: conda env create -f environment.yml"
_EAST_ASIAN = ("Han", "Hiragana", "Katakana", "Hangul", "Bopomofo")
_NO_SCRIPT = ("Common", "Inherited", "Unknown")


def load_weasyprint() -> None:
    if not _import_weasyprint():
        raise InputError.of("no font", "No fonts are installed.", advise_font("A"))


@cache
def _import_weasyprint() -> bool:
    """Import WeasyPrint, and tell whether it found any font. With none, it only warns, and Pango crashes."""
    use_own_fonts()
    try:
        # Without Pango, the import prints a banner before it fails.
        with use_own_libraries(), redirect_stdout(io.StringIO()), catch_warnings(record=True) as warnings:
            simplefilter("always")
            import_module("weasyprint")
    except OSError:
        raise InputError.of("no pango", "Printing needs the Pango library.", _advise_pango()) from None
    return not any("FontConfig" in str(each.message) for each in warnings)


def advise_font(character: str) -> str:
    from fontTools.unicodedata import script, script_name

    name = script_name(script(character))
    is_east_asian = name in _EAST_ASIAN or "\u3000" <= character <= "\u303f" or "！" <= character <= "･"
    if is_east_asian:
        name = "CJK"
    elif name in _NO_SCRIPT:
        name = "Math"
    family = "Noto Sans" if name in ("Latin", "Greek", "Cyrillic") else f"Noto Sans {name}"
    own = "Name a font file in `fonts` under [card]"
    if has_own_fonts() and not is_east_asian:
        return f"{own}."
    if is_conda():
        command = _write_conda_command("font-ttf-noto" + " font-ttf-noto-cjk" * is_east_asian)
    elif sys.platform == "darwin":
        command = f"brew install --cask font-{family.lower().replace(' ', '-')}"
    elif _is_debian():
        command = f"sudo apt-get install fonts-noto-{'cjk' if is_east_asian else 'core'}"
    else:
        return f"{own}, or install the font {family}, from https://notofonts.github.io"
    return f"{own}, or install the Noto fonts with: {command}"


def _advise_pango() -> str:
    if is_conda():
        return f"Install it with: {_write_conda_command('pango harfbuzz font-ttf-noto')}"
    if sys.platform == "darwin":
        return (
            "Install it with: brew install pango\n"
            'If it is still not found, run: export DYLD_FALLBACK_LIBRARY_PATH="$(brew --prefix)/lib"'
        )
    if sys.platform == "win32":
        return f"Install Miniforge. Then, in its prompt and {_USE_CONDA}"
    if _is_debian():
        return "Install it with: sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"
    return f"Install your system's pango package. Or, with Miniforge and {_USE_CONDA}"


def _is_debian() -> bool:
    return sys.platform == "linux" and bool(shutil.which("apt-get"))


def _write_conda_command(packages: str) -> str:
    only_micromamba = "CONDA_EXE" not in os.environ and "micromamba" in os.environ.get("MAMBA_EXE", "")
    program = "micromamba" if only_micromamba else "conda"
    return f"{program} install -p {quote_argument(Path(sys.prefix))} -c conda-forge {packages}"
