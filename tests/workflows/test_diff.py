import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from click.testing import CliRunner

from fieldcard.api import diff
from fieldcard.cli import cli
from fieldcard.rule import (
    Adjustment,
    Animals,
    Group,
    Levels,
    Loss,
    Measure,
    Origin,
    Rule,
    Target,
)
from fieldcard.rule.card import Card
from fieldcard.rule.json_files import to_json
from fieldcard.verify.record import AidResult, DoseResult, SystemResult
from fieldcard.verify.verification import Verification, fingerprint_rules
from fieldcard.workflows.diff import largest_change as largest
from tests.equations import curve, linear, logged, make_equation

GIRTH, LENGTH = Measure("Girth", "cm", 90, 120, 1, 100), Measure("Length", "cm", 70, 95, 1, 80)
AGE = Adjustment("Age", (Group(("<2",)), Group(("2-5",)), Group(("5-10", ">10"))), 2)
BOTH = ("Girth", "Length")
LINE = make_equation("identity", -177, (linear(2), linear(1)), ((-6, -3, 0),), of=BOTH)


def rule(equation=LINE, measures=(GIRTH, LENGTH), adjustments=(AGE,), unit="kg", system="metric", **more):
    target = Target("Weight", unit, True)
    return Rule(system, "linear", Loss("relative"), target, measures, adjustments, equation, equation, **more)


@pytest.fixture
def save(tmp_path):
    def write(rule, tolerance=10, doses=(), passed=True):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        saved = Card(2, "Weight", "", "", "", rule.system, {rule.system: rule}, {})
        (folder / "rule.json").write_bytes(to_json(saved))
        aids = {"steps": AidResult(passed, accuracy=91)}
        result = SystemResult(passed, rule.code, tolerance, 90, "test rows", 99, None, aids, doses)
        verification = Verification(1, passed, fingerprint_rules(saved), "", {rule.system: result})
        (folder / "verification.json").write_bytes(to_json(verification.sealed()))
        return folder

    return write


def changes(found):
    return {change.what: (change.old, change.new) for change in found.cards[0].changes}


def test_one_rule_needs_no_replacing(save):
    found = diff(save(rule()), save(rule()) / "rule.json")
    assert (found.replace, changes(found), found.cards[0].largest.change) == (False, {}, 0)


def test_the_command_names_the_numbers_and_the_worst_animal(save):
    new = rule(make_equation("identity", -180, (linear(2), linear(1)), ((-8, -3, 0),), of=BOTH))
    folders = [str(save(rule())), str(save(new))]
    shown = CliRunner().invoke(cli, ["diff", *folders])
    assert shown.exit_code == 0
    assert f"with version {new.code}" in shown.output
    assert "-5 kg (-7.5%), from 67 to 62, at Girth 90 cm, Length 70 cm, Age <2" in shown.output
    assert json.loads(CliRunner().invoke(cli, ["diff", *folders, "--json"]).output)["replace"] is True
    assert changes(diff(*folders)) == {
        "Formula": ("Girth × 2 + Length − 177", "Girth × 2 + Length − 180"),
        "Age <2": ("−6", "−8"),
    }


def rival(seed):
    """Of another form, with other ranges, and bands that cut through the old levels."""
    random = np.random.RandomState(seed)
    bands = Adjustment("Age", (Group(low=0, high=3), Group(low=3, high=7), Group(low=7, high=30)), 1)
    bent = curve((random.uniform(1, 3), random.uniform(-0.1, 0.1)), 90, (105,), (random.uniform(-0.3, 0.3),))
    height = Measure("Height", "cm", 90, 100, 1, 95)
    equation, second = (
        (make_equation("identity", 20, (bent, linear(random.uniform(0, 2))), ((-9, 0, 4),), of=BOTH), LENGTH),
        (
            make_equation(
                "log", 0, (logged(2.1), logged(0.7)), ((0.9, 1, 1.1),), "multiply", 3400, True, BOTH
            ),
            LENGTH,
        ),
        (
            make_equation(
                "sqrt",
                -62,
                (logged(10), logged(random.uniform(5.5, 6))),
                ((-9, 0, 4),),
                of=("Girth", "Height"),
            ),
            height,
        ),
    )[seed % 3]
    return rule(equation, (replace(GIRTH, low=93 + seed, high=130), second), (bands,))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("most_points", [largest.MOST_POINTS, 200])
def test_the_largest_change_is_brute_forces(seed, most_points, monkeypatch):
    monkeypatch.setattr(largest, "MOST_POINTS", most_points)
    old, new = rule(), rival(seed)
    girth, length, height, age = np.array(
        list(product(range(88, 124), range(70, 96), (90, 95, 100), range(12)))
    ).T
    measures = {"Girth": girth * 1.0, "Length": length * 1.0, "Height": height * 1.0}
    animals = Animals(measures, {"Age": Levels(tuple(map(str, range(12))), age)})
    every = new.estimate(animals) - old.estimate(animals)
    assert largest.find_largest_change(old, new).change == pytest.approx(every[np.nanargmax(np.abs(every))])


def test_the_same_rule_in_other_units_changes_no_estimate_but_the_cards(save):
    pound = 0.45359237
    inches = tuple(replace(m, unit="in", low=m.low / 2.54, high=m.high / 2.54) for m in (GIRTH, LENGTH))
    terms = (linear(2 * 2.54 / pound), linear(2.54 / pound))
    imperial = make_equation("identity", -177 / pound, terms, ((-6 / pound, -3 / pound, 0),), of=BOTH)
    found = diff(save(rule()), save(rule(imperial, inches, unit="lb", system="imperial")))
    assert found.replace
    assert changes(found)["Unit"] == ("kg", "lb")
    assert found.cards[0].largest.change == pytest.approx(0, abs=1e-6)


def test_a_recalibrated_rule_is_matched_under_its_local_names(save):
    local = (replace(GIRTH, column="Chest"), LENGTH)
    new = rule(
        make_equation(
            "identity", -177, (linear(2), linear(1)), LINE.effects, factor=0.9, of=("Chest", "Length")
        ),
        local,
        origin=Origin(code=rule().code),
    )
    assert diff(save(rule()), save(new)).cards[0].largest.change == pytest.approx(-15.8)


@pytest.mark.parametrize(("high", "replaced"), [(125, False), (115, True)])
def test_only_a_narrower_range_outdates_a_card(save, high, replaced):
    found = diff(save(rule()), save(rule(measures=(replace(GIRTH, high=high), LENGTH))))
    assert found.replace == replaced
    assert changes(found) == {"Range of Girth": ("90 to 120 cm", f"90 to {high} cm")}


def test_a_level_that_loses_its_box_outdates_a_card(save):
    fewer = replace(AGE, groups=(*AGE.groups[:2], Group(("5-10",))))
    assert diff(save(rule()), save(rule(adjustments=(fewer,)))).replace


def test_rules_with_no_animal_in_common(save):
    found = diff(save(rule()), save(rule(measures=(replace(GIRTH, low=130, high=150), LENGTH))))
    assert (found.replace, found.cards[0].largest) == (True, None)
    assert diff(save(rule()), save(rule(unit="days"))).cards[0].largest is None


def test_tolerances_doses_and_failures_count(save):
    dose = DoseResult(1, 2, (), table="a table")
    wider = diff(save(rule()), save(rule(), tolerance=12))
    assert (wider.replace, changes(wider)) == (True, {"Tolerance": ("10%", "12%")})
    assert not diff(save(rule()), save(rule(), tolerance=8)).replace
    assert diff(
        save(rule(), doses=(dose,)), save(rule(), doses=(replace(dose, table="a stronger solution"),))
    ).replace
    assert diff(save(rule()), save(rule(), passed=False)).cards[0].verdict.startswith("Withdraw")
    assert not diff(save(rule()), save(rival(0), passed=False)).replace


def test_a_missing_file_is_bad_input(save, tmp_path):
    shown = CliRunner().invoke(cli, ["diff", str(save(rule())), str(tmp_path / "none.json")])
    assert shown.exit_code == 2
    assert "none.json" in shown.output
