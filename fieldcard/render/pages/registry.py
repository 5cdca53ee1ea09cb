"""Every kind of PDF that is printed for the field. The help text reads this, so it imports nothing slow.

A PDF is built by `build_page` in the module of its name, and laid out by the template of its name.
"""

from typing import Literal, NamedTuple


class PdfKind(NamedTuple):
    aid: str  # the id of the aid without which it is not printed
    papers: tuple[Literal["pocket", "wall"], ...]  # the first size of the first is its default
    slowness: int = 0  # the slowest are started first, so that the workers finish together
    pocket_aid: str = ""  # takes the place of `aid` on pocket paper


PDF_KINDS = {
    "card": PdfKind("steps", ("pocket",), slowness=1),
    "sheet": PdfKind("steps", ("wall",), slowness=2),
    "nomogram": PdfKind("nomogram", ("wall", "pocket"), pocket_aid="pocket nomogram"),
    "table": PdfKind("table", ("wall", "pocket"), slowness=4),
    "tape": PdfKind("tape", ("wall",)),
    "tape-roll": PdfKind("tape", ("wall",)),
    "pictures": PdfKind("pictures", ("wall", "pocket"), slowness=1),
}
SLOWNESS = {"report": 3} | {name: kind.slowness for name, kind in PDF_KINDS.items()}
