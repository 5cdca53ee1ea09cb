"""Estimate the width of text before it is laid out, so that no word has to be broken."""

import unicodedata

from markupsafe import Markup

# In ems, a little over those of Noto Sans.
_WIDTHS = dict.fromkeys("fijlrtI1.,:;()/ \xa0", 0.35) | dict.fromkeys("mwMW%½¼¾", 0.9) | {"1": 0.58}


def measure_longest_word(*texts: Markup) -> float:
    """Return the width in ems of the widest part of these texts that cannot be wrapped."""
    plain = (Markup(text.replace("\xa0", "\0")).striptags() for text in texts)
    words = (word.replace("\0", "\xa0") for text in plain for word in text.split())
    return max((sum(map(_measure_letter, word)) for word in words), default=0)


def _measure_letter(letter: str) -> float:
    if unicodedata.category(letter) in ("Mn", "Cf"):
        return 0
    if unicodedata.east_asian_width(letter) in "WF":
        return 1
    return _WIDTHS.get(letter, 0.72 if letter.isupper() or "\u1200" <= letter <= "\u139f" else 0.59)
