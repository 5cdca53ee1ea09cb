"""Estimate how much room some text takes, where its place is settled before it is laid out."""

import re
import unicodedata
from functools import lru_cache

from markupsafe import Markup

POINT = 25.4 / 72  # mm
BOLD = 1.06  # times as wide as regular type
LEADING = 1.2  # as styles/tape.css sets it
# In ems, a little over those of Noto Sans.
_WIDTHS = dict.fromkeys("fijlrtI1.,:;()/ \xa0", 0.35) | dict.fromkeys("mwMW%½¼¾", 0.9) | {"1": 0.58}
_SPACE = 0.27  # ems
_JOINED = re.compile("[\u0620-\u06ff]")  # Arabic letters join, and so take less room


def measure_longest_word(*texts: Markup) -> float:
    """Return the width in ems of the widest part of these texts that cannot be wrapped."""
    return max((sum(map(_measure_letter, word)) for text in texts for word in _split(text)), default=0)


def measure_ems(text: Markup) -> float:
    """Return the width in ems of this text on one line."""
    return sum(width + _SPACE for width in _measure_words(text)) - _SPACE


def measure_line(text: Markup, points: float) -> float:
    """Return the width in mm of this text on one line."""
    return measure_ems(text) * points * POINT


def count_lines(text: Markup, room: float) -> int:
    """Count the lines of this text when it is wrapped to this width in ems."""
    lines, used = 1, 0.0
    for word in _measure_words(text):
        if used and used + word > room:
            lines, used = lines + 1, 0
        # A word that is longer than a line is broken.
        lines, used = lines + int(word // room), used + word % room + _SPACE
    return lines


def measure_height(text: Markup, points: float, width: float) -> float:
    """Return the height in mm of this text when it is wrapped to this width."""
    return count_lines(text, width / (points * POINT)) * points * POINT * LEADING


@lru_cache(maxsize=1024)
def _measure_words(text: Markup) -> list[float]:
    return [sum(map(_measure_letter, w)) * (0.82 if _JOINED.search(w) else 1) for w in _split(text)]


def _split(text: Markup) -> list[str]:
    """Split a text where it may wrap. `striptags` would turn a no-break space into a plain one."""
    return [word.replace("\0", "\xa0") for word in Markup(text.replace("\xa0", "\0")).striptags().split()]


def _measure_letter(letter: str) -> float:
    if unicodedata.category(letter) in ("Mn", "Cf"):
        return 0
    if unicodedata.east_asian_width(letter) in "WF":
        return 1
    return _WIDTHS.get(letter, 0.72 if letter.isupper() or "\u1200" <= letter <= "\u139f" else 0.59)
