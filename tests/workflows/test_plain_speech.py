"""What a build and a check say, and what they print without being asked."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fieldcard import api
from fieldcard.bundled import CARDS
from fieldcard.language.language import Language
from fieldcard.language.words import Words
from fieldcard.render.doses.drug_words import write_full_strength
from fieldcard.rule.wording import ColumnWording
from fieldcard.spec import load_spec
from fieldcard.workflows.pack.tape_default import goes_on_an_animal
from tests.herd import run, text

SPEC = """title = "Calf weight"
[target]
column = "Weight"
unit = "kg"
[[measure]]
column = "Height"
unit = "cm"
range = [60, 100]
[model]
formula = "Height - 30"
[verify]
tolerance = 20
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("card.toml").write_text(SPEC)


def test_every_verdict_names_its_tolerance_and_the_share_within_ten_percent():
    height = np.linspace(61, 99, 60).round(1)
    weight = (height - 30) * np.resize([1.02, 0.97, 1.14, 0.95, 0.86, 1.05], 60)  # 40 are within 10%
    pd.DataFrame({"Height": height, "Weight": weight.round(2)}).to_csv("herd.csv", index=False)
    Path("card.toml").write_text(spec := SPEC + '[data]\nfile = "herd.csv"\n')
    build = ("build", "--only", "report", "--workers", "1")
    said = run(*build).stdout
    assert (
        "Passed at a tolerance of 20%: 60 of 60 rows (100.0%) are within it, and 40 (66.7%) within 10%"
        in said
    )
    assert "weak spot" not in said and "weak spot" in run(*build, "--verbose").stdout
    report = " ".join(text(next(Path("output").glob("*/report.pdf"))).split())
    assert "Passed at a tolerance of 20%" in report and "40 (66.7%) were within 10%" in report
    verdict = api.validate(next(Path("output").glob("*/rule.json")), "herd.csv").verdict
    assert "at a tolerance of 20%" in verdict[0] and "40 of 60 are within 10% (66.7%)." in verdict
    Path("card.toml").write_text(spec.replace("= 20", "= 12"))
    said = run(*build).stdout
    assert "Failed at a tolerance of 12%" in said and "FAIL" in said


def test_a_report_with_no_data_is_refused():
    refused = run("build", "--only", "report")
    assert refused.exit_code == 2 and "has no report" in refused.stderr and not Path("output").exists()
    with pytest.raises(api.InputError, match="has no report"):
        api.make_pack(load_spec(Path("card.toml")), only="report")


def test_a_tape_for_a_height_must_be_asked_for():
    planned = json.loads(run("build", "--check", "--json").stdout)["cards"][0]
    assert (
        not [path for path in planned["stale"] if "tape" in Path(path).name]
        and "--only tape" in planned["notes"][0]
    )
    assert "en/tape.pdf" in api.make_pack(load_spec(Path("card.toml")), only="tape").files


@pytest.mark.parametrize(
    ("title", "label", "how", "expected"),
    [
        ("Goat weight", "Heart girth", "", True),
        ("Uzito wa mbuzi", "Mzingo wa kifua", "", True),
        ("Fish weight", "Fork length", "", True),
        ("Goat weight", "A", "Pull it round the ribs.", True),
        ("Goat weight", "Height at withers", "Hold the stick along the leg.", False),
        ("Tree mass", "Girth", "", False),
        ("Harvest", "Rainfall", "", False),
    ],
)
def test_which_measures_go_on_an_animal(title, label, how, expected):
    rule = api.read_rule(CARDS / "donkeys-tape").rule()
    wording = replace(rule.wording, title=title, columns=(ColumnWording("Girth", label, how),))
    assert goes_on_an_animal(replace(rule, wording=wording)) == expected


def test_a_copy_has_one_system_of_units_unless_asked():
    assert api.new(like="goats", out="a").settings["card"]["units"] == ["metric"]
    assert run("new", "--like", "goats", "--units", "imperial", "--units", "metric", "-o", "b").exit_code == 0
    assert load_spec(Path("b/card.toml")).card.units == ("imperial", "metric")


@pytest.mark.parametrize(
    ("change", "written"),
    [
        ({"strength": 10}, "10 mg/mL (1%)"),
        ({"strength": 0.5}, "0.5 mg/mL (0.05%)"),
        ({"strength": 113.6}, "113.6 mg/mL (11.36%)"),
        ({"strength": 100, "percent": 10}, "10% (100 mg/mL)"),
        ({"strength": 100, "name": "Examplazole 10%"}, "100 mg/mL"),
        ({"strength": 300, "in_units": True}, "300 units/mL"),
    ],
)
def test_a_liquids_strength_is_given_in_both_forms(change, written):
    drug = replace(api.read_rule(CARDS / "donkeys-dosing").rule().doses.drugs[0], percent=None)
    assert write_full_strength(Words(Language()), replace(drug, **change)).striptags() == written
