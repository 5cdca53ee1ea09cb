"""Weigh tapes, cut from the finished PDF and glued together."""

import pytest

from .random_cards import card
from .reader.counting import Misprint


@pytest.mark.parametrize(
    ("formula", "span", "unit", "paper", "pages"),
    [
        ("3.16 * a - 218", (90, 134), "cm", "a4", 1),
        ("a^2.8 / 4400", (60, 290), "cm", "letter", 2),
        ("a^2 / 3 + 40", (0, 50), "in", "a3", 1),
        ("900 - (a - 250)^2 / 100", (80, 400), "mm", "a4", 1),
    ],
)
def test_the_joined_tape_is_true(proof_of, formula, span, unit, paper, pages):
    assert len(proof_of(card(formula, [span], units=[unit])).tape(paper)) == pages


def test_the_reader_catches_a_tape_that_is_1_mm_a_metre_short(proof_of, monkeypatch):
    from fieldcard.render.drawing.svg import Svg

    draw = Svg.scale

    def shrunk(svg, ticks, at, *rest):
        draw(svg, ticks, lambda mm: at(mm * 0.999) if svg.height > 10 else at(mm), *rest)

    monkeypatch.setattr(Svg, "scale", shrunk)
    with pytest.raises(Misprint, match=r"the tape is .* mm out"):
        proof_of(card("3.16 * a - 218", [(90, 134)], units=["cm"])).tape("a4")
