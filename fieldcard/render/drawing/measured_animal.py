"""Take from a ready drawing the tape or the arrow of a measure that its card does not use."""

import re
from base64 import b64encode

from fieldcard.render.drawing.artwork import ANY_ANIMAL, find_landmarks
from fieldcard.rule.wording import Wording

# A ready drawing ends with two paths for the tape round the chest, and then those of any arrow.
_MEASURES = re.compile(
    r'(?P<tape><path d="M(?P<x>[\d.]+)[^>]*stroke-width="13"[^>]*>\s*<path [^>]*>)(?P<arrow>.*)(?=</g>)',
    re.DOTALL,
)
_NEAR_TAPE = 7  # percent of the drawing's width, within which a measure's letter names the tape


def trim_drawing(wording: Wording, measures: list[str]) -> str:
    """Return the drawing as a data: address, or nothing if it should be shown as it is."""
    animal, marks = find_landmarks(wording.drawing), [wording.of(column).mark for column in measures]
    if animal is ANY_ANIMAL or not all(marks):
        return ""
    text = animal.file.read_text(encoding="utf-8")
    found, box = _MEASURES.search(text), re.search(r'viewBox="(\S+) \S+ (\S+)', text)
    assert found and box
    tape = 100 * (float(found["x"]) - float(box[1])) / float(box[2])
    used = {"tape" if abs(mark[0] - tape) < _NEAR_TAPE else "arrow" for mark in marks if mark}
    unused = "".join(found[part] for part in ("tape", "arrow") if part not in used).strip()
    trimmed = b64encode(text.replace(unused, "").encode()).decode()
    return f"data:image/svg+xml;base64,{trimmed}" if unused else ""
