"""Say when two spellings are one level, and what a level such as "<2" or "2-5" means as numbers."""

import re
import unicodedata
from functools import lru_cache
from math import inf

from fieldcard.rule.digits import plain

# Signs that have more than one spelling. An XLSForm straightens curly quotes.
_PLAIN_SIGNS = str.maketrans(
    dict.fromkeys("‐‑‒–—−", "-") | {"≤": "<=", "≥": ">=", "‘": "'", "’": "'", "“": '"', "”": '"'}
)
_NUMBER = r"\d+(?:\.\d+)?"
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}[.,]\d{3}(?!\d)")
_SPANS = (
    (re.compile(rf"(-?{_NUMBER})"), lambda a: (a, a)),
    (re.compile(rf"(-?{_NUMBER})(?:-| to )(-?{_NUMBER})"), lambda a, b: (a, b)),
    (re.compile(rf"(?:<=?|under )(-?{_NUMBER})"), lambda a: (-inf, a)),
    (re.compile(rf"(?:>=?|over )(-?{_NUMBER})"), lambda a: (a, inf)),
    (re.compile(rf"(-?{_NUMBER})\+"), lambda a: (a, inf)),
)


@lru_cache(maxsize=1024)
def level_key(level: str | float) -> str:
    """Return one key for all spellings of a level: "3" and "3,0"; "2–5" and "2 - 5"; "Male" and "male "."""
    if not isinstance(level, str):
        return plain(level)
    if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", level):  # a numeric column has thousands of these
        return level.rstrip("0").rstrip(".") if "." in level else level
    text = " ".join(unicodedata.normalize("NFKC", level).translate(_PLAIN_SIGNS).casefold().split())
    text = re.sub(r" ?([-<>=+]) ?", r"\1", text)
    if _doubtful(text):
        return text
    text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    return re.sub(r"(?<![\d.])(\d+)\.(\d*?)0*(?![\d.])", lambda m: f"{m[1]}.{m[2]}".rstrip("."), text)


@lru_cache(maxsize=1024)
def level_span(level: str) -> tuple[float, float] | None:
    """Return the numbers that a level covers, or None for a word. Sorting by this puts levels in order."""
    key = level_key(level)
    for pattern, span in () if _doubtful(key) else _SPANS:
        if match := pattern.fullmatch(key):
            low, high = span(*map(float, match.groups()))
            return low, high
    return None


def level_text(level: str | float) -> str:
    return level if isinstance(level, str) else plain(level)


def _doubtful(text: str) -> bool:
    """A band such as "1,000-2,000" may mean thousands or ones, so it stays a word and is printed as typed."""
    return bool(_THOUSANDS.search(text)) and not re.fullmatch(f"-?{_NUMBER}", text)


def level_number(level: str) -> float | None:
    span = level_span(level)
    return span[0] if span and span[0] == span[1] else None
