"""The landmarks must lie on their drawings, and serve no other drawing."""

import numpy as np
import pypdfium2
import pytest
from weasyprint import HTML

from fieldcard.bundled import CARDS
from fieldcard.fingerprint import fingerprint
from fieldcard.render.drawing.artwork import ANY_ANIMAL, READY_ANIMALS, find_landmarks, place_artwork
from fieldcard.render.drawing.svg import Svg


def test_only_an_unchanged_ready_drawing_lends_its_landmarks():
    zebu = (CARDS / "zebu/zebu.svg").read_bytes()
    assert find_landmarks(fingerprint(zebu)).file.name == "zebu.svg"
    mirrored = zebu.replace(b"<g ", b'<g transform="scale(-1 1)" ')
    assert find_landmarks(fingerprint(mirrored)) is find_landmarks("") is ANY_ANIMAL


@pytest.mark.parametrize("animal", [ANY_ANIMAL, *READY_ANIMALS], ids=lambda each: each.file.parent.name)
def test_landmarks_lie_on_the_animal(animal):
    place_artwork(svg := Svg(130, 105, (), str), animal.file, (0, 0), 0.25)
    style = "@page { size: 130mm 105mm; margin: 0 } img { position: fixed; top: 0; left: 0 }"
    page = f'<style>{style}</style><img src="{svg.image()["src"]}">'
    (printed,) = pypdfium2.PdfDocument(HTML(string=page).write_pdf())
    # A pixel is one unit of the drawing, and only the paper is transparent.
    is_animal = printed.render(scale=4 * 25.4 / 72, fill_color=(0, 0, 0, 0)).to_numpy()[..., 3] > 0
    assert all(is_animal[y, x] for x, y in (animal.mouth, animal.neck, *animal.jugular, animal.belly))
    assert all(abs(np.argmax(is_animal[:, x]) - y) < 10 for x, y in animal.back)
    rows = np.flatnonzero(is_animal.any(axis=1))
    assert (rows[0], rows[-1]) == pytest.approx((animal.top, animal.ground), abs=8)
    assert animal.mouth[0] < animal.jugular[0][0] < animal.neck[0] < animal.back[0][0]
    assert animal.neck[1] < animal.jugular[1][1]
