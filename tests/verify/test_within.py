"""A tolerance in the target's own unit. Each expected figure is counted here, from plain differences."""

import numpy as np
import pandas as pd
import pytest

from fieldcard import api
from fieldcard.errors import InputError, VerificationError
from fieldcard.spec import load_spec
from tests.herd import text

FITTED = """
title = "Night temperature"
data.file = "nights.csv"
target = {{ column = "Low", unit = "{unit}"{more} }}
measure = [{{ column = "Dusk" }}]
[model]
form = "linear"
{model}
[verify]
{verify}
"""
DOSE = '[dose]\ndrug = "A"\nmg_per_kg = 1\nmg_per_ml = 10\nroute = "IM"\napproved_by = "A vet"'
WIND_CHILL = """
title = "Wind chill"
target = { column = "Chill", unit = "°C" }
measure = [{ column = "T", unit = "°C", range = [-45, 10] }, { column = "V", range = [5, 80] }]
model.formula = "13.12 + 0.6215 * T - 11.37 * V^0.16 + 0.3965 * T * V^0.16"
"""


def make_nights(seed=1, shift=0.0, rows=200):
    random = np.random.RandomState(seed)
    dusk = np.linspace(0, 30, rows).round()
    return pd.DataFrame({"Dusk": dusk, "Low": (0.8 * dusk - 9 + shift + random.normal(0, 1, rows)).round(1)})


def write_card(folder, verify, model="", unit="°C", nights=None):
    folder.mkdir(exist_ok=True)
    (make_nights() if nights is None else nights).to_csv(folder / "nights.csv", index=False)
    more = ', temperature = "reading"' if unit == "°C" else ""
    spec = FITTED.format(unit=unit, more=more, model=model, verify=verify)
    (folder / "card.toml").write_text(spec, encoding="utf-8")
    return folder


def verify(card, out):
    api.fit(card, out=out, workers=1)
    return api.verify(card, out=out, workers=1)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("within")
    card = write_card(root / "nights", 'within = 2\n[card]\nuses = ["range"]\nunits = ["metric", "imperial"]')
    return api.build(card, out=root / "out", only=["card", "report"], workers=1)


def test_a_fit_is_least_squares_and_is_judged_on_plain_differences(built):
    nights, order = make_nights(), np.random.RandomState(42).permutation(200)
    train, test = nights.iloc[order[:160]], nights.iloc[order[160:]]
    found = api.predict(built.folder, test)
    assert found.exact == pytest.approx(np.polyval(np.polyfit(train.Dusk, train.Low, 1), test.Dusk), abs=1e-5)
    errors, result = (test.Low - found.estimate).round(6), built.verification.systems["metric"]
    score = result.steps.score
    assert (score.within, score.over) == (sum(errors.abs() <= 2), sum(errors < -2))
    assert result.likely == pytest.approx((-1.5, 1.5), abs=0.3)
    assert found.likely_range[0] == pytest.approx(found.estimate + result.likely[0], abs=0.006)


def test_the_pages_give_errors_in_the_unit_and_it_converts_as_a_difference(built):
    pdfs = (next(built.folder.rglob(f"{name}.pdf")) for name in ("card", "report"))
    card, report = (" ".join(text(pdf).split()) for pdf in pdfs)
    assert "within 2 °C of the estimate" in card and "within 2 °C of the estimate" in report
    assert "%" not in card and "% of the estimate" not in report
    assert built.verification.systems["imperial"].tolerance == built.rule.rule("imperial").tolerance == 3.6


@pytest.mark.parametrize(
    ("within", "metric", "imperial"),
    [("10", 10, 22), ("{ imperial = 5 }", 2.27, 5), ("{ metric = 2, imperial = 5 }", 2, 5)],
)
def test_each_system_gets_its_own_figure_or_a_converted_one(tmp_path, within, metric, imperial):
    spec = load_spec(write_card(tmp_path, f"within = {within}", unit="kg") / "card.toml")
    assert (spec.tolerance_in("metric"), spec.tolerance_in("imperial")) == (metric, imperial)


def test_a_one_sided_loss_weights_plain_differences_and_a_weight_of_zero_is_kept(tmp_path):
    nights = make_nights(shift=8).assign(Low=lambda rows: rows.Low.clip(lower=0))
    card = write_card(tmp_path / "gain", "within = 3\nholdout = 0", 'loss = "anaesthetic"', "kg", nights)
    errors = nights.Low - api.predict(api.fit(card, out=tmp_path / "out", workers=1).folder, nights).exact
    assert np.mean(np.where(errors < 0, 3, 1) * errors) == pytest.approx(0, abs=1e-5)


def test_a_failure_advises_a_round_figure_that_holds_and_changes_the_code(built, tmp_path):
    with pytest.raises(VerificationError, match=r"in place of 0\.5 °C") as failure:
        verify(write_card(tmp_path / "nights", "within = 0.5"), tmp_path / "out")
    advised = failure.value.problems[1].values["changes"][0][1]
    again = verify(write_card(tmp_path / "nights", f"within = {advised}"), tmp_path / "out")
    assert again.rule.rule().code != built.rule.rule().code
    changes = {change.what: change for change in api.diff(built.folder, again.folder).cards[0].changes}
    assert (changes["Tolerance"].old, changes["Tolerance"].new) == ("2 °C", f"{advised} °C")


def test_validating_takes_the_cards_own_and_recalibrating_shifts_the_rule(built, tmp_path):
    warmer = make_nights(seed=2, shift=3)
    errors = (warmer.Low - api.predict(built.folder, warmer).estimate).round(6)
    for options, limit in (({}, 2), ({"within": 5.5}, 5.5)):
        found = api.validate(built.folder, warmer, **options)
        assert (found.score.within, found.passed) == (sum(errors.abs() <= limit), limit > 2)
        assert f"within {limit} °C" in found.verdict[1]
    local = api.recalibrate(built.folder, warmer, tmp_path / "warm", "A warm valley.", tmp_path / "out")
    old, new = (api.predict(each.folder, {"Dusk": [0, 11, 30]}).estimate for each in (built, local))
    assert new - old == pytest.approx(3, abs=0.3) and np.ptp(new - old) < 1e-6


def test_a_formula_that_crosses_zero_states_its_reading_error_in_the_unit(tmp_path):
    (tmp_path / "card.toml").write_text(WIND_CHILL, encoding="utf-8")
    assert any(note.kind == "reaches zero" for note in verify(tmp_path, tmp_path / "out").notes)
    (tmp_path / "card.toml").write_text(f"{WIND_CHILL}verify.within = 2", encoding="utf-8")
    aids = verify(tmp_path, tmp_path / "out").verification.systems["metric"].aids
    assert aids["table"].passed and 0 < aids["table"].reading_error <= 2.1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("within = 2\ntolerance = 10", "Remove one"),
        ("tolerance = 10", "tolerance in the target's own unit"),
        (f"within = 2\n{DOSE}", "Use tolerance in place of within"),
    ],
)
def test_mistakes_name_their_cure(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        api.fit(write_card(tmp_path, settings, unit="kg"), out=tmp_path / "out", workers=1)
