"""A card's doses in `validate`, `diff` and `new`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fieldcard import api
from fieldcard.spec import load_spec
from fieldcard.spec.dose import DoseSpec, list_dose_settings
from fieldcard.spec.load import parse_spec
from fieldcard.spec.toml_writing import write_toml
from tests.herd import KIT, edit, run

GOATS = """title = "Goat doses"
[target]
column = "Weight"
unit = "kg"
[[measure]]
column = "Girth"
unit = "cm"
range = [55, 100]
[model]
formula = "Girth^3 / 12500"
[card]
scale_from = 3
[[dose]]
drug = "Narrowol 1.5%"
percent = 1.5
per_weight = "8 mL per 10 kg"
syringe_step = 0.5
safe_range = ["70%", "140%"]
route = "By mouth"
approved_by = "Example Animal Aid"
"""


def build(folder, spec=GOATS):
    folder.mkdir()
    (folder / "card.toml").write_text(spec)
    return api.build(folder, out=folder / "out", only="card").folder


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build(tmp_path_factory.mktemp("doses") / "goats")


def weigh(ratio):
    random = np.random.RandomState(2)
    girth = random.randint(55, 101, 150)
    weight = np.round(girth**3 / 12500 * ratio * random.normal(1, 0.04, 150), 1)
    return pd.DataFrame({"Girth (cm)": girth, "Weight (kg)": weight})


def test_validate_judges_the_doses_as_they_are_printed(built):
    assert api.validate(built, weigh(1), tolerance=35).passed
    herd = weigh(0.74)
    found = api.validate(built, herd, tolerance=35)
    given = (
        api.predict(built, {"Girth": herd["Girth (cm)"]}).doses["Narrowol 1.5%"] * 15 / herd["Weight (kg)"]
    )
    (gate,) = (gate for gate in found.gates if not gate.passed)
    assert gate.name == "Narrowol 1.5% accuracy" and gate.figure.startswith(f"{sum(given <= 16.8)} of 150")
    assert found.verdict[0].startswith("This card does not fit") and "Narrowol" in " ".join(found.verdict)
    assert "holds here" not in " ".join(found.verdict)


@pytest.mark.usefixtures("blank_pdfs")
def test_a_card_made_from_another_keeps_its_doses_and_verifies_them_again(built, tmp_path):
    weigh(0.74).to_csv(tmp_path / "herd.csv", index=False)
    local = api.recalibrate(
        built, tmp_path / "herd.csv", tmp_path / "local", "Made up.", tmp_path / "out", tolerance=15
    )
    assert (
        run("new", tmp_path / "herd.csv", "--like", built.parents[1], "-o", tmp_path / "like").exit_code == 0
    )
    like = api.build(tmp_path / "like", out=tmp_path / "out", only="card")
    for outcome in (local, like):
        chart, (result,) = outcome.rule.rule().doses, outcome.verification.systems["metric"].doses
        assert (chart.scale_from, chart.drugs[0].mg_per_kg, result.basis) == (3, 12, "weighed")
        assert result.passed and (result.low, result.high) == pytest.approx((8.4, 16.8))


def test_every_kind_of_drug_can_be_written_back_as_settings():
    for dose in parse_spec(GOATS + KIT, Path("card.toml")).drugs.values():
        text = GOATS.partition("[[dose]]")[0] + write_toml({"dose": [list_dose_settings(dose.to_drug())]}, {})
        (again,) = parse_spec(text, Path("card.toml")).drugs.values()
        assert isinstance(again, DoseSpec) and again.to_drug() == dose.to_drug()


@pytest.mark.usefixtures("blank_pdfs")
def test_diff_gives_the_old_and_new_doses_when_a_strength_changes(built, tmp_path):
    (card,) = api.diff(built, build(tmp_path / "goats", GOATS.replace("1.5", "6"))).cards
    changes = {change.what: (change.old, change.new) for change in card.changes}
    assert card.replace and changes["Narrowol 1.5%: label dose"] == ("12 mg/kg", "48 mg/kg")
    assert changes["Narrowol 1.5%: strength"] == ("15 mg/mL (1.5%)", "60 mg/mL (6%)")
    chart = api.read_rule(built).rule().doses
    (start, end), ml = chart.edges[-2:], chart.drugs[0].amounts[-1]
    expected = tuple(f"{ml:g} mL ({mg * ml / end:.3g}–{mg * ml / start:.3g} mg/kg)" for mg in (15, 60))
    assert changes[f"Narrowol 1.5% at {start:g} to <{end:g} kg"] == expected


@pytest.mark.parametrize("name", ["donkeys", "cattle"])
def test_a_copy_of_a_checked_card_takes_doses_without_its_data(name, tmp_path, monkeypatch):
    monkeypatch.delenv("FIELDCARD_DATA", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert run("new", "--like", name, "-o", tmp_path / "mine").exit_code == 0
    dose = GOATS[GOATS.index("[[dose]]") :].replace('"70%", "140%"', '"50%", "160%"')
    edit(tmp_path / "mine/card.toml", "# [[dose]]", dose)
    assert load_spec(tmp_path / "mine/card.toml").data
    outcome = api.build(tmp_path / "mine", out=tmp_path / "out", only="card")
    (result,) = outcome.verification.systems["metric"].doses
    assert result.basis == "saved check" and result.accuracy >= 90
