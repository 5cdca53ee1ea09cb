"""Estimate how much room some text takes, where its place is settled before it is laid out."""

import re
from functools import lru_cache

from markupsafe import Markup

from fieldcard.render.parts.text_width import measure_longest_word

POINT = 25.4 / 72  # mm
LEADING = 1.2  # as styles/tape.css sets it
_SPACE = 0.27  # ems
_JOINED = re.compile("[\u0620-\u06ff]")  # Arabic letters join, and so take less room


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
    words = [each.replace("\0", "\xa0") for each in Markup(text.replace("\xa0", "\0")).striptags().split()]
    return [measure_longest_word(Markup.escape(w)) * (0.82 if _JOINED.search(w) else 1) for w in words]
