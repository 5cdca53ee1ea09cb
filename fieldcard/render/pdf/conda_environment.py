"""Print with a conda environment's own libraries and fonts, whether or not it has been activated."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from html import escape
from pathlib import Path

from platformdirs import user_cache_path

from fieldcard.fingerprint import fingerprint

# Noto Sans has no minus sign, and borrows that of Noto Sans Devanagari, which conda-forge lacks. The one
# in Noto Sans Mono is as bold; the others are thin enough to be missed.
_FONTS_CONF = """<fontconfig>
<dir>{fonts}</dir>
<cachedir>{cache}</cachedir>
<alias binding="same">
<family>Noto Sans Devanagari</family>
<accept><family>Noto Sans Mono</family><family>Noto Serif Devanagari</family></accept>
</alias>
<include ignore_missing="yes">{rules}</include>
</fontconfig>
"""


def is_conda() -> bool:
    return Path(sys.prefix, "conda-meta").is_dir()


def has_own_fonts() -> bool:
    return is_conda() and any(Path(sys.prefix, "fonts").glob("NotoSans-*"))


def use_own_fonts() -> None:
    """Leave out the system's fonts, which would win where names match, so every system prints alike."""
    if "FONTCONFIG_FILE" in os.environ or not has_own_fonts():
        return
    cache = user_cache_path("fieldcard") / "fonts"
    paths = {"fonts": Path(sys.prefix, "fonts"), "cache": cache, "rules": _find_root() / "etc/fonts/conf.d"}
    text = _FONTS_CONF.format_map({name: escape(str(path)) for name, path in paths.items()})
    config = cache / f"{fingerprint(text)}.conf"
    with suppress(OSError):  # with no cache, Fontconfig's usual settings apply
        if not config.is_file():
            cache.mkdir(parents=True, exist_ok=True)
            # Several workers may get here at once, and none may read half a file.
            (draft := cache / f"{os.getpid()}.tmp").write_text(text, encoding="utf-8")
            draft.replace(config)
    if config.is_file():
        os.environ["FONTCONFIG_FILE"] = str(config)


@contextmanager
def use_own_libraries() -> Iterator[None]:
    """Set what WeasyPrint and ctypes read while they look for Pango. On Linux, conda's Python needs none."""
    root = _find_root()
    wanted: dict[str, str] = {}
    if is_conda() and sys.platform == "win32" and any(root.glob("bin/pango-1*.dll")):
        # These DLLs are found only along PATH, where another program's "libpango" would be tried first.
        wanted = dict.fromkeys(["PATH", "WEASYPRINT_DLL_DIRECTORIES"], str(root / "bin"))
    elif is_conda() and sys.platform == "darwin" and any(root.glob("lib/libpango-1*.dylib")):
        wanted = {"DYLD_FALLBACK_LIBRARY_PATH": str(root / "lib")}
    before = {name: os.environ[name] for name in wanted if name in os.environ}
    os.environ.update(wanted)
    try:
        yield
    finally:
        for name in wanted:
            del os.environ[name]
        os.environ.update(before)


def _find_root() -> Path:
    return Path(sys.prefix, "Library" if sys.platform == "win32" else "")
