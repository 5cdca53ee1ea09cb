"""The plan's chances are checked against herds that are simulated, fitted and counted with NumPy alone."""

import json

import numpy as np
import pandas as pd
import pytest

from fieldcard.aids.steps import STEPS
from fieldcard.api import plan
from fieldcard.bundled import CARDS
from fieldcard.errors import InputError
from tests.herd import run

HERDS = 1000
SAVED = CARDS / "cattle" / "rule.json"


@pytest.fixture(autouse=True)
def only_steps(monkeypatch):
    """The other aids have no say here, and verifying them is slow."""
    monkeypatch.setattr("fieldcard.verify.aids_and_doses.AID_KINDS", {STEPS.id: STEPS})


def count_passes(errors, tolerance, danger=False):
    within, over = (np.abs(errors) <= tolerance).mean(axis=1), (errors < -tolerance).mean(axis=1)
    return 100 * np.mean((within >= 0.9 - 1e-9) & ((over <= 0.05 + 1e-9) | (not danger)))


def simulate(animals, scatter, numbers):
    """Return each herd's held-out errors. The rule is a plane, and a large herd has test rows."""
    random = np.random.RandomState(animals)
    errors = random.normal(0, scatter, (HERDS, animals, 1))
    x = np.concatenate([np.ones_like(errors), random.normal(size=(HERDS, animals, numbers))], axis=2)
    x, left = x[..., :numbers], []
    for fold in range(1 if animals >= 150 else 5) if numbers else ():
        held = np.arange(animals) % 5 == fold
        across = x[:, ~held].transpose(0, 2, 1)
        fitted = np.linalg.solve(across @ x[:, ~held], across @ errors[:, ~held])
        left.append(errors[:, held] - x[:, held] @ fitted)
    return (np.concatenate(left, axis=1) if numbers else errors)[..., 0]


def make_pilot(animals, scatter, scale=1, seed=0):
    random = np.random.RandomState(seed)
    girth = random.randint(55, 90, animals)
    length = np.round(girth / random.uniform(1, 1.3, animals))
    weight = scale * girth**2 * length / 10838 * random.normal(1, scatter / 100, animals)
    return pd.DataFrame({"Girth": girth, "Length": length, "Weight": weight.round(2)})


@pytest.mark.parametrize(("scatter", "certainty"), [(4, 90), (5.1, 90), (5.4, 80), (5.2, 95)])
def test_the_planned_herds_pass_as_often_as_the_plan_says(scatter, certainty):
    found = plan(SAVED, tolerance=10, scatter=scatter, certainty=certainty)
    assert found.tolerance == 10
    for job, numbers in ((found.check, 0), (found.rescale, 1), (found.fit, 5)):
        passed = count_passes(simulate(job.animals, scatter, numbers), 10)
        assert passed >= certainty
        assert passed - 5 <= job.chance <= passed + 1.5  # the plan also allows for rounding
        assert sum(job.per_band) == job.animals
    # With this scatter, 80 in 100 are within 10%.
    assert count_passes(simulate(found.check.animals, 10 / 1.2816, 0), 10) <= 100 - certainty


def test_a_much_smaller_herd_would_not_do():
    found = plan(SAVED, tolerance=10, scatter=5.3)
    assert count_passes(simulate(found.check.animals // 2 - 1, 5.3, 0), 10) < 90


def test_the_safe_side_counts():
    found = plan(CARDS / "donkeys" / "rule.json", scatter=4.9)
    assert found.check.animals > plan(SAVED, tolerance=10, scatter=4.9).check.animals
    passed = count_passes(simulate(found.check.animals, 4.9, 0), 10, danger=True)
    assert found.check.chance == pytest.approx(passed, abs=2.5)


def test_an_unchecked_card_says_what_is_assumed_and_which_tolerance_is_in_reach():
    found = json.loads(run("plan", "goats", "--json").output)
    said = " ".join(found["summary"])
    assert "assumes a scatter of 10%" in said
    assert found["wanted_tolerance"] == 10 < 16.5 < found["tolerance"]  # 90 in 100 are within 16.5%
    assert f"--tolerance {found['tolerance']}" in said
    starts, ends = np.array(found["bands"]).T
    assert (starts[0], ends[-1]) == (45, 105)
    assert list(starts[1:]) == list(ends[:-1] + 1)


def test_a_pilot_gives_the_scatter_and_shows_that_a_card_needs_rescaling():
    found = plan("goats", make_pilot(60, 4, scale=1.2))
    assert found.scatter.bias == pytest.approx(20, abs=2)
    assert found.scatter.deviation == pytest.approx(4.8, rel=0.15)
    assert (found.tolerance, found.check.chance) == (10, 0)
    assert found.rescale.chance >= 90
    assert "Plan to rescale it." in " ".join(found.summary)


def test_a_saved_card_gives_the_scatter_of_its_check():
    found = plan(SAVED, tolerance=40)
    assert 10 < found.scatter.deviation < 15
    assert found.scatter.bias < 0


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"certainty": 0.9}, "from 50 to 99"),
        ({"scatter": 0.08}, "from 1 to 50"),
        ({"within": 3}, "tolerance is 28%"),
        ({"sheet": "Herd"}, "describes a pilot"),
    ],
)
def test_slips_are_refused(options, said):
    with pytest.raises(InputError, match=said):
        plan(SAVED, **options)


@pytest.mark.parametrize(("animals", "scatter", "said"), [(6, 4, "Only 6 animals"), (20, 0, "from a scale")])
def test_a_pilot_that_says_nothing_is_refused(animals, scatter, said):
    with pytest.raises(InputError, match=said):
        plan("goats", make_pilot(animals, scatter))
