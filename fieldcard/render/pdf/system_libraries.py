"""What printing needs from the operating system, and how to get it."""

import io
import sys
import unicodedata
import warnings
from contextlib import redirect_stdout
from importlib import import_module

from fieldcard.errors import InputError

_PANGO = {
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-x86_64-pango (in MSYS2), then set WEASYPRINT_DLL_DIRECTORIES",
}
_DEBIAN_PANGO = "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"


def load_weasyprint() -> None:
    try:
        # Without Pango, the import prints a banner before it fails; without fonts, it warns.
        with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            import_module("weasyprint")
    except OSError:
        command = _PANGO.get(sys.platform, _DEBIAN_PANGO)
        raise InputError(f"Printing needs the Pango library. Install it with: {command}") from None


def advise_font(character: str) -> str:
    name = unicodedata.name(character, "")
    east_asian = any(script in name for script in ("CJK", "HIRAGANA", "KATAKANA", "HANGUL"))
    package = "fonts-noto-cjk" if east_asian else "fonts-noto-core"
    return f"Install the Noto fonts (Debian's package {package}), or name a font in `fonts` under [card]."
