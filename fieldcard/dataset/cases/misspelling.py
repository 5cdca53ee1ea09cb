"""Find levels that are another level, mistyped."""

import re
import unicodedata
from collections.abc import Collection, Mapping

from fieldcard.dataset.reading.header_words import drop_accents
from fieldcard.dataset.reading.size_limits import MOST_LEVELS
from fieldcard.rule.levels import level_key, level_span

_FEW_LEVELS = 8  # among more, a single letter is as likely to be a code of its own
_LABELS = re.compile(r"\d+|[+<>]|-$|(?<=\s)(?:[^\W\d]{1,2}|[ivx]+)$|^[^\W\d](?=\s)")  # "Pen 2", "Type II"
# Each is one letter from another, and both are words that animals are recorded under.
_WORDS = frozenset(
    {"male", "mare", "mule", "bull", "cull", "full", "boar", "boer", "thin", "twin", "calf", "half", "gilt"}
    | {"colt", "cold", "foal", "fowl", "goat", "coat", "mild", "wild", "milk", "east", "west", "lamb", "lame"}
)


def find_misspellings(counts: Mapping[str, int], suspects: Collection[str]) -> dict[str, str]:
    """For each suspect that seems to be a slip, give the level that was meant. `counts` are of rows."""
    words = sorted((name for name in counts if not level_span(name)), key=lambda name: -counts[name])
    if len(words) > MOST_LEVELS:
        return {}
    found = {}
    for odd in (name for name in words if name in suspects):
        for usual in words:
            rare = counts[odd] <= min(max(3, counts[usual] / 10), counts[usual] / 4)
            commoner = usual not in suspects or words.index(usual) < words.index(odd)
            abbreviates = len(counts) <= _FEW_LEVELS and usual in suspects and _is_initial(odd, usual)
            if abbreviates or (commoner and _is_slip(odd, usual, rare=rare)):
                found[odd] = usual
                break
    return found


def _is_initial(short: str, long: str) -> bool:
    """Tell whether the short level is the first letter of the long level, as "Y" is beside "yes"."""
    return bool(re.fullmatch("[a-zA-Z]{2,}", long)) and short in (long[0].lower(), long[0].upper())


def _is_slip(odd: str, usual: str, *, rare: bool) -> bool:
    """Tell whether the odd level is the usual level mistyped. A rare level may differ by more."""
    if abs(len(odd) - len(usual)) > 3 or _LABELS.findall(level_key(odd)) != _LABELS.findall(level_key(usual)):
        return False
    short, long = sorted((_letters(odd), _letters(usual)), key=len)
    if short == long:
        return len(short) > 1
    if len(short) < 3 or {short, long} <= _WORDS or (odd.isupper() and usual.isupper() and len(long) < 4):
        return False
    if long in (f"{short}s", f"{short}es", f"{short[:-1]}ies", f"{short[:-1]}ves"):
        return True
    first, second = short, long
    for _ in range(2):  # take off the start that they share, and then the end
        shared = next((i for i, char in enumerate(first) if char != second[i : i + 1]), len(first))
        first, second = first[shared:][::-1], second[shared:][::-1]
    at_end = short[:-1] == long[: len(short) - 1]
    if at_end and {first, second} == {"a", "o"}:  # the two sexes, as in novillo and novilla
        return False
    if len(first) == 2 and first == second[::-1]:
        return rare or len(long) >= 4
    if len(second) == 1 and not first:
        return rare or (len(long) >= 6 and not long.endswith(short) and long != f"{short}e")
    return rare and len(second) == 1 and (len(long) >= 4 or drop_accents(short) == drop_accents(long))


def _letters(level: str) -> str:
    return "".join(char for char in level_key(level) if unicodedata.category(char)[0] in "LMN")
