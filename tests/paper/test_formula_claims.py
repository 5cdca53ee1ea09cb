"""A card made from a published formula claims no more than its data show."""

import re

import pytest

from fieldcard import api
from fieldcard.errors import InputError
from tests.herd import DOSE, pages

SPEC = """title = "Goats"
target = { column = "Weight", unit = "kg" }
measure = [{ column = "Girth", unit = "cm", range = [50, 120] }]
model = { formula = "Girth^2 / 100" }
"""


def print_card(folder, text):
    (folder / "card.toml").write_text(text)
    outcome = api.build(folder, out=folder / "out", only="card")
    return [" ".join(page.split()) for page in pages(outcome.folder / "en/card.pdf")]


def test_every_side_with_a_claim_names_the_part_of_the_range_that_was_checked(tmp_path):
    rows = [f"{girth**2 / 100 * error:.2f},{girth}" for girth in range(70, 91) for error in (0.97, 1, 1.03)]
    (tmp_path / "goats.csv").write_text("\n".join(["Weight,Girth", *rows]))
    _, back = print_card(tmp_path, f'{SPEC}data.file = "goats.csv"\n{DOSE}safe_range = [1, 3]')
    assert "checked only for: Girth 70–90 cm." in back
    assert "Checked on 63 records" in back and "Made from" not in back
    assert "get 1–3 mg/kg. This was checked only for: Weight 49–81 kg, Girth 70–90 cm." in back


def test_without_data_the_reading_error_is_said_to_be_the_charts(tmp_path):
    _, back = print_card(tmp_path, SPEC)
    assert re.search(r"was not checked\. The chart reads within [\d.]+% of the formula", back)


def test_a_card_whose_doses_take_the_place_of_its_chart_says_nothing_of_a_chart(tmp_path):
    _, back = print_card(tmp_path, f"{SPEC}{DOSE}safe_range = [1, 3]")
    assert "was not checked." in back and "reads within" not in back


def test_a_picture_without_a_description_is_placed_in_its_template(tmp_path):
    (tmp_path / "templates").mkdir()
    (tmp_path / "s.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    (tmp_path / "templates/card.html").write_text(
        '{% extends "fieldcard/card.html" %}\n{% block credits %}<img src="s.svg">{% endblock %}'
    )
    with pytest.raises(InputError, match=r'card\.html, line 2: the picture "s\.svg" .* Add alt='):
        print_card(tmp_path, SPEC)
