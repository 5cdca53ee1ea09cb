"""A slip in a file of weighed animals is noticed by every command that checks a card on it."""

import numpy as np
import pandas as pd
import pytest

from fieldcard import api
from fieldcard.errors import InputError
from fieldcard.workflows.swapped_measures import find_swapped_pair


def goats(seed=0, count=60):
    random = np.random.RandomState(seed)
    girth = random.uniform(55, 85, count)
    length = 0.88 * girth * random.lognormal(0, 0.06, count)
    weight = girth**2 * length / 10838 * random.lognormal(0, 0.04, count)
    return pd.DataFrame({"Girth": girth, "Length": length, "Weight (kg)": weight}).round(1)


def test_the_weights_alone_show_a_swap():
    def find(herd, *order):
        sizes = dict(zip("GL", herd[list(order)].to_numpy().T, strict=True))
        weights = herd["Weight (kg)"].to_numpy()
        return find_swapped_pair(weights, sizes, dict.fromkeys(sizes), lambda s: s["G"] ** 2 * s["L"])

    herds = [goats(seed, 150) for seed in range(20)]
    assert {find(herd, "Girth", "Length") for herd in herds} == {None}
    assert {find(herd, "Length", "Girth") for herd in herds} == {("G", "L")}
    for count in (3, 10):
        assert {find(pd.concat([herd[:count]] * 20), "Girth", "Length") for herd in herds} == {None}


@pytest.mark.parametrize(
    ("herd", "message", "insisted"),
    [
        (
            goats().rename(columns={"Girth": "Length", "Length": "Girth"}),
            "may be swapped",
            {"column": {"Girth": "Girth", "Length": "Length"}},
        ),
        (goats() * [1, 1, 2.2], "in lb, correct its header", {"unit": {"Weight": "kg"}}),
    ],
)
def test_a_slip_stops_a_plan_and_a_rescaling(tmp_path, herd, message, insisted):
    with pytest.raises(InputError, match=message):
        api.plan("goats", herd)
    with pytest.raises(InputError, match=message):
        api.recalibrate("goats", herd, tmp_path / "ours", "Made for ours.", tmp_path)
    assert message in " ".join(api.validate("goats", herd).verdict)
    assert message not in " ".join(api.validate("goats", herd, **insisted).verdict)


def test_a_bundled_card_is_checked_by_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    herd = goats()
    errors = herd["Weight (kg)"] / (herd.Girth**2 * herd.Length / 10838) - 1
    assert api.validate("goats", herd, tolerance=5).score.within == (errors.abs() <= 0.05).sum()
    assert api.predict("donkeys", {"Girth": 116, "Length": 96, "BCS": 3, "Age": 7}).verified
    with pytest.raises(InputError, match="goats has no saved rule"):
        api.predict("goats", herd)
