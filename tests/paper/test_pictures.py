"""Read bands and doses back from pictures.pdf, and hold them against `predict`."""

import numpy as np
import pytest

from fieldcard import api
from fieldcard.errors import InputError

from .random_cards import card
from .reader.pictures import read_sides

BREEDS = ["Boran", "Zebu"]
BOXES = '[[adjust]]\ncolumn = "Breed"\ngroups = [["Boran"], ["Zebu"]]\nvalues = [0, -45]\n'
DRUGS = {
    "Drenchol": 'route = "By mouth"\npercent = 2.5\nmg_per_kg = 22\nsyringe_step = 2\nsafe_range = [18, 32]',
    "Tabletin": 'route = "By mouth"\nmg_per_tablet = 150\nmg_per_kg = 5\ntablet_step = 0.25\n'
    'safe_range = [4, 8]\nwithdrawal = { meat = "never" }',
    "Fictazine": 'route = "Under the skin"\npercent = 20\nmg_per_kg = 20\nsyringe_step = 0.5\n'
    "max_mg = 2400\nsafe_range = [16, 32]\nwithdrawal = { meat = 28, milk = 0 }",
}


def write_card(folder, formula, more="", drugs=DRUGS):
    doses = "".join(f'[[dose]]\ndrug = "{name}"\napproved_by = "Nobody"\n{DRUGS[name]}\n' for name in drugs)
    (folder / "card.toml").write_text(card(formula, [(70, 150)], units=["cm"], more=more + doses))
    return folder


@pytest.mark.parametrize(
    ("formula", "boxes", "paper", "drugs"),
    [("330 - 1.5 * a", BOXES, "a4", [*DRUGS]), ("a^2 / 100", "", "a6", ["Fictazine"])],
    ids=["falling", "pocket"],
)
def test_every_tenth_gets_the_band_and_the_doses_of_predict(tmp_path, formula, boxes, paper, drugs):
    built = api.build(
        write_card(tmp_path, formula, boxes, drugs), out=tmp_path / "o", only="pictures", paper=paper
    )
    sides = read_sides(built.folder / "en/pictures.pdf", drugs, BREEDS if boxes else [])
    ranges = {each for side in sides for each in side.ranges}
    amounts = {key: amount for side in sides for key, amount in side.amounts.items()}
    girths = np.arange(699, 1502) / 10
    for column, breed in enumerate(BREEDS if boxes else [""]):
        expected = api.predict(built.folder, {"a": girths, "Breed": breed})
        found = [
            [band for at, low, high, band in ranges if at == column and low <= x <= high] for x in girths
        ]
        assert found == [[] if np.isnan(band) else [band] for band in expected.band]
        for drug, doses in expected.doses.items():
            drawn = [amounts.get((drug, *bands), np.nan) for bands in found]
            assert drawn == pytest.approx(doses, nan_ok=True)
    assert np.isnan(expected.doses["Fictazine"][1:-1]).any()
    assert set().union(*(side.needles for side in sides)) == {"Fictazine"}
    for side in sides:
        assert all(words in side.text for words in ("Test card", built.rule.rule().code))
        assert ("approved by: Nobody" in side.text) == (paper == "a4")
        assert side.text.count("Breed") == 2 * bool(boxes)  # over the columns, and in the small print
        if any(drug == "Fictazine" for drug, _ in side.amounts):
            assert all(words in side.text for words in ("200 mg/mL", "Under the skin", "Meat: 28 days"))


def test_a_card_without_doses_says_why_it_has_no_pictures(tmp_path):
    with pytest.raises(InputError, match=r"Pictures need a card with a \[\[dose]]"):
        api.build(write_card(tmp_path, "2 * a", drugs=()), out=tmp_path / "o", only="pictures")
