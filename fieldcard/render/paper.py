"""Paper sizes, and which of them each kind of PDF can take."""

from typing import NamedTuple

from fieldcard.render.pages.registry import PDF_KINDS


class Paper(NamedTuple):
    width: float  # mm
    height: float
    margin: float
    type_size: float  # pt, of body text

    @property
    def text_width(self) -> float:
        return self.width - 2 * self.margin

    @property
    def text_height(self) -> float:
        return self.height - self.margin - self.foot

    @property
    def zoom(self) -> float:
        """Things are drawn this many times as large as on a pocket card."""
        return self.type_size / 9

    @property
    def foot(self) -> float:
        """The bottom margin is deeper than the others, since it holds the version line."""
        return self.margin + 3.3

    def turned(self) -> "Paper":
        return self._replace(width=self.height, height=self.width)


PAPERS = {
    "a6": Paper(105, 148, 5.2, 9),
    "4x6": Paper(101.6, 152.4, 5.2, 9),
    "a5": Paper(148, 210, 8, 9),
    "a4": Paper(210, 297, 10, 10.5),
    "letter": Paper(215.9, 279.4, 10, 10.5),
    "a3": Paper(297, 420, 14, 14.5),
}
POCKET = ("a6", "4x6", "a5")
WALL = ("a4", "letter", "a3")
_SIZES = {"pocket": POCKET, "wall": WALL}
# The papers that suit each kind of PDF, with its default first.
KINDS = {name: tuple(p for size in kind.papers for p in _SIZES[size]) for name, kind in PDF_KINDS.items()}


def choose_paper(kind: str, asked: tuple[str, ...], *, alone: bool = False) -> str:
    """Return the last size asked for that suits this kind of PDF. A card printed alone takes any size."""
    suits = PAPERS if alone and kind == "card" else KINDS[kind]
    return next((name for name in reversed(asked) if name in suits), KINDS[kind][0])
