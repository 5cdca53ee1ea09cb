"""Read bands and doses back from pictures.pdf, and hold them against `predict`."""

from types import SimpleNamespace

import numpy as np
import pytest

from fieldcard import api
from fieldcard.errors import InputError
from fieldcard.render.job import Job
from fieldcard.rule.drug import Drug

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
    assert {drug for side in sides for drug, tools in side.tools.items() if "needle" in tools} == {
        "Fictazine"
    }
    assert any(not side.routes for side in sides) == (paper == "a6")  # its ranges stand apart
    for side in sides:
        assert all(words in side.text for words in ("Test card", built.rule.rule().code))
        if side.ranges:
            assert ("approved by: Nobody" in side.text) == (paper == "a4")
            assert side.text.count("Breed") == 2 * bool(boxes)  # over the columns, and in the small print
        if any(drug == "Fictazine" for drug, _ in side.amounts):
            assert all(words in side.text for words in ("200 mg/mL", "Under the skin", "Meat: 28 days"))


def test_a_card_without_doses_says_why_it_has_no_pictures(tmp_path):
    with pytest.raises(InputError, match=r"Pictures need a card with a \[\[dose]]"):
        api.build(write_card(tmp_path, "2 * a", drugs=()), out=tmp_path / "o", only="pictures")


# Each has its settings, the route and the tool that must be drawn, and words that must be on its sides.
KIT = {
    "Drenchol": (
        'route = "oral"\npercent = 10\nmg_per_kg = 7.5\nsyringe_step = 0.5\n'
        'not_for = ["pregnant", "Sick calves"]',
        ("mouth", "nozzle"),
        ["By mouth", "100 mg/mL", "Label: 7.5 mg/kg", "pregnant animals; Sick calves"],
    ),
    "Pourectin": (
        'route = "pour-on"\nmg_per_ml = 5\nmg_per_kg = 0.5\nsyringe_step = 1\nnot_for = ["milking"]',
        ("on_skin", "spout"),
        ["On the skin", "5 mg/mL", "milking animals"],
    ),
    "Tabletin": (
        'route = "By mouth"\nmg_per_tablet = 600\nmg_per_kg = 10\ntablet_step = 0.25\nfrom_kg = 130',
        ("mouth", "tablet"),
        ["600 mg per tablet"],
    ),
    "Longamycin": (
        'route = "IM"\nmg_per_ml = 100\nmg_per_kg = 20\nsyringe_step = 0.5\nmax_ml_per_site = 10',
        ("muscle", "needle"),
        ["Into a muscle", "At most 10 mL in one place."],
    ),
    "Unitcillin": (
        'route = "SC"\nunits_per_ml = 300000\nunits_per_kg = 12000\nsyringe_step = 0.5\nto_kg = 170\n'
        'course = { doses = 3, every = "24 hours" }',
        ("under_skin", "needle"),
        ["Under the skin", "300 000 units/mL", "Label: 12 000 units/kg", "3 doses, one every 24 hours"],
    ),
    "Sachetazene": (
        'route = "IM"\npowder = { mg = 700, water_ml = 8, makes_ml = 10 }\n'
        "mg_per_kg = 3.5\nsyringe_step = 0.5",
        ("muscle", "needle"),
        ["70 mg/mL", "8 mL of sterile water"],
    ),
    "Duofake": (
        'route = "IV"\nstrength = "200 + 40 mg/mL"\nper_weight = "1 mL per 16 kg"\nsyringe_step = 0.5\n'
        'note = "Give slowly."',
        ("vein", "needle"),
        ["Into a vein", "200 + 40 mg/mL", "Label: 1 mL per 16 kg", "Give slowly."],
    ),
}


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    shared = 'approved_by = "Nobody"\nsafe_range = ["70%", "160%"]\nwithdrawal = { meat = 21 }'
    doses = "".join(f'[[dose]]\ndrug = "{name}"\n{shared}\n{KIT[name][0]}\n' for name in KIT)
    spec = card("2 * a", [(60, 100)], units=["cm"], more=doses + "[card]\nscale_from = 80\n")
    (folder / "card.toml").write_text(spec)
    built = api.build(folder, out=folder / "o", only="pictures")
    return built.rule.rule(), read_sides(built.folder / "en/pictures.pdf", KIT, [])


def test_every_side_draws_and_words_the_label_of_each_of_its_drugs(kit):
    rule, sides = kit
    assert {drug for side in sides for drug in side.routes} == set(KIT)
    for side in sides:
        assert all(words in side.text for words in ("Test card", rule.code))
        assert side.text.count("Meat: 21 days") == len(side.routes)
        assert side.text.count("This chart:") == len(side.routes)
        for drug, route in side.routes.items():
            _, (expected, tool), phrases = KIT[drug]
            assert (route, side.tools[drug] - {tool}) == (expected, set())
            assert [s for s in phrases if s.replace(" ", "") not in side.text.replace(" ", "")] == []


def test_a_scale_reaches_every_band_and_each_has_its_amount_or_none(kit):
    rule, sides = kit
    assert {band: span for side in sides for band, span in side.weights.items()} == dict(
        enumerate(rule.doses.spans, 1)
    )
    assert min(band for side in sides for *_, band in side.ranges) > 1
    assert {key: amount for side in sides for key, amount in side.amounts.items()} == {
        (drug.name, band): amount
        for drug in rule.doses.drugs
        for band, amount in enumerate(drug.amounts, 1)
        if amount
    }
    late, early = (drug for drug in rule.doses.drugs if drug.from_kg or drug.to_kg)
    assert late.amounts[0] is None and len(early.amounts) < len(rule.doses.spans)


def test_a_large_injection_has_a_syringe_and_a_target_for_each_place(kit):
    _, sides = kit
    counts = set()
    for side in sides:
        for key in (key for key in side.amounts if key[0] == "Longamycin"):
            syringes, amount = side.syringes[key], side.amounts[key]
            assert max(syringes) <= 10 and len(syringes) == side.places[key] == np.ceil(amount / 10)
            assert f"{amount:g} mL, in {len(syringes)} places" in side.text
            counts.add(len(syringes))
    assert counts >= {2, 3, 4}


@pytest.mark.parametrize("route", ["Into the udder", "IM or SC", "Into a muscle, in the thigh"])
def test_a_route_that_cannot_be_drawn_says_why_the_card_has_no_pictures(tmp_path, route):
    spec = write_card(tmp_path, "a^2 / 100", drugs=["Fictazine"]) / "card.toml"
    spec.write_text(spec.read_text().replace("Under the skin", route))
    with pytest.raises(InputError, match=f'cannot show where Fictazine goes: its route is "{route}"'):
        api.build(tmp_path, out=tmp_path / "o", only="pictures")


def test_a_saved_pass_does_not_print_a_route_that_cannot_be_drawn():
    rule = SimpleNamespace(
        doses=SimpleNamespace(drugs=[Drug("Old", "In the udder", 1, 1, "mL", 1, "", (1,))])
    )
    job = Job(
        None, rule, SimpleNamespace(allows=lambda aid: True, is_too_long_to_key=False), None, "pictures", "a4"
    )
    assert job.passed("steps") and not job.passed("pictures")
    assert "cannot show where Old goes" in str(job.explain_unsuited())
