"""A stated limit on a pair of measures holds wherever the card goes."""

import pandas as pd
import pytest

from fieldcard import api
from fieldcard.aids.sample_animals import make_example
from fieldcard.bundled import CARDS
from fieldcard.dataset.load import load_dataset
from fieldcard.dataset.pair_limits import add_stated_limits
from fieldcard.errors import InputError
from fieldcard.fit.published import build_formula_rule
from fieldcard.rule import PairLimit
from fieldcard.spec import load_spec
from fieldcard.spec.load import parse_spec
from tests.herd import run
from tests.workflows.test_swapped_measures import goats

GOATS = (CARDS / "goats/card.toml").read_text(encoding="utf-8")


def limited(text, system="metric", name="goats"):
    spec = parse_spec(text, CARDS / name / "card.toml")
    return add_stated_limits(build_formula_rule(spec, system), spec)


@pytest.mark.parametrize("system", ["metric", "imperial"])
@pytest.mark.parametrize("name", ["cattle", "sheep", "goats", "horses"])
def test_a_ready_card_limits_girth_against_length(name, system):
    rule = limited((CARDS / name / "card.toml").read_text(encoding="utf-8"), system, name)
    girth, length = rule.ranges
    assert rule.pair_limits == (PairLimit(girth, "÷", length, 0.95, 1.5),)


def test_swapped_measures_get_no_estimate(tmp_path):
    assert run("fit", CARDS / "goats", "-o", tmp_path).exit_code == 0
    lines = [
        run("predict", tmp_path / "goats", f"Girth={girth}", f"Length={length}").output
        for girth, length in ((65, 80), (80, 65), (76, 80), (90, 60))
    ]
    assert ["Girth ÷ Length is outside 0.95 to 1.5" in line for line in lines] == [True, False, False, False]
    assert "65,80,,," in lines[0] and "80,65,38.38" in lines[1]


def test_a_ratio_of_unlike_units_is_converted():
    text = GOATS.replace('"cm"\nrange = [40, 90]', '"m"\nrange = [0.4, 0.9]').replace("0.95, 1.5", "95, 150")
    (limit,) = limited(text.replace("10838", "108.38"), "imperial").pair_limits
    assert (limit.low, limit.high) == (11.4, 18)  # inches of girth to a foot of length


def test_the_example_keeps_within_a_limit_that_is_far_from_the_middle():
    rule = limited(GOATS.replace("0.95, 1.5", "2.2, 2.6"))
    example = make_example(rule).measures
    assert 2.2 <= example["Girth"][0] / example["Length"][0] <= 2.6


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"Girth", "Length"', '"Girth", "Lenght"', 'Did you mean "Length"'),
        ('"Girth", "Length"', '"Girth", "Girth"', "two different"),
        ('"Girth", "Length"', '"Girth"', "two columns"),
        ("0.95, 1.5", "1.5, 0.95", "lowest first"),
        ("0.95, 1.5", "95, 150", "next to nothing"),
    ],
)
def test_a_mistake_in_a_limit_is_named(old, new, message):
    with pytest.raises(InputError, match=message):
        limited(GOATS.replace(old, new))


@pytest.mark.usefixtures("blank_pdfs")
def test_a_card_made_from_it_keeps_the_limit_and_leaves_out_swapped_rows(tmp_path):
    swapped = pd.DataFrame({"Girth": [65], "Length": [80], "Weight (kg)": [38]})
    herd = pd.concat([goats().query("Girth > Length"), swapped]).rename(columns={"Girth": "HG"})
    herd.to_csv(tmp_path / "herd.csv", index=False)
    assert run("new", tmp_path / "herd.csv", "--like", "goats", "-o", tmp_path / "like").exit_code == 0
    outcome = api.recalibrate(
        "goats", herd, tmp_path / "ours", "Ours.", tmp_path / "out", column={"Girth": "HG"}
    )
    assert not outcome.error
    for folder in ("like", "ours"):
        spec = load_spec(tmp_path / folder / "card.toml")
        assert [(each.reason, each.count) for each in load_dataset(spec).left_out] == [
            ("HG ÷ Length is outside 0.95 to 1.5", 1)
        ]
    with pytest.raises(InputError, match="may be swapped"):
        load_dataset(spec, herd.rename(columns={"HG": "Length", "Length": "HG"}))
