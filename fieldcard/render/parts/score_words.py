"""Words for the ends of a row of bare scores, such as "Thin" and "Fat"."""

import re

from markupsafe import Markup

from fieldcard.language.words import Words
from fieldcard.render.parts.names import find_span
from fieldcard.rule import Adjustment
from fieldcard.rule.levels import level_number
from fieldcard.rule.wording import ColumnWording

GUIDE_NOTE = "What one score of a trait looks like. Its first word or two, before a full stop, head its box."
_FIRST_WORDS = re.compile(r"[^.,:;።।،]{1,16}(?=[.,:;።।،]|$)")
_BODY_CONDITION = re.compile(r"\bbcs\b|body.?condition|condition.?score", re.IGNORECASE)


def write_score_word(words: Words, stated: ColumnWording, adjustment: Adjustment, box: int) -> Markup:
    """Return a word for the lowest and the highest box, from the guide's first words if they are short."""
    spans = [span for group in adjustment.groups if (span := find_span((group,)))]
    if stated.names or len(spans) < len(adjustment.groups) or spans[box] not in (min(spans), max(spans)):
        return Markup()
    is_lowest = spans[box] == min(spans)
    scores = sorted(
        (number, text) for level, text in stated.guide if (number := level_number(level)) is not None
    )
    # The score nearest the middle is named, since the others in the box are at least that far from it.
    inside = [text for number, text in scores if spans[box][0] <= number <= spans[box][1]]
    if inside and (found := _FIRST_WORDS.match(words.text(inside[-is_lowest], GUIDE_NOTE).striptags())):
        return Markup.escape(found[0])
    if _BODY_CONDITION.search(f"{stated.column} {stated.label}".replace("_", " ")):
        return words.say("thinnest" if is_lowest else "fattest")
    return Markup()
