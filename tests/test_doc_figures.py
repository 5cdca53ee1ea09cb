"""Compare the figures in the docs with the saved verifications, and with the public data.

Each test works a figure out and looks for it in the page, so that a sentence can be reworded freely.
"""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from fieldcard import api
from fieldcard.dataset.load import load_dataset
from fieldcard.dataset.split import split_dataset
from fieldcard.rule import percent_error
from fieldcard.spec.load import load_spec
from fieldcard.workflows.pack.rounding_choice import fit_for_paper
from tests.fit.herds import spec_of
from tests.herd import run

ROOT = Path(__file__).parent.parent
CARDS = ROOT / "data"
VERIFYING = "docs/verifying.md"
DONKEY_CARDS = ("donkeys", "donkeys-antibiotic", "donkeys-tape")


def read_page(page):
    return (ROOT / page).read_text(encoding="utf-8")


def assert_stated(page, *figures):
    """Each must stand whole, so that "91 in 100" is not found in "191 in 100", nor "5%" in "2.5%"."""
    text = " ".join(read_page(page).split())
    patterns = {each: rf"(?<![\d.,]){re.escape(str(each))}(?![.,]?\d)" for each in figures}
    assert not [each for each, pattern in patterns.items() if not re.search(pattern, text)]


def read_table(heading):
    """Return the cells of the table under this heading of docs/verifying.md."""
    section = read_page(VERIFYING).split(f"\n## {heading}\n")[1].split("\n## ")[0]
    rows = [line.strip("|").split("|") for line in section.splitlines() if line.startswith("|")]
    return [[cell.strip(" `") for cell in row] for row in rows[2:]]


def read_systems(folder):
    return json.loads((folder / "verification.json").read_text(encoding="utf-8"))["systems"]


def write_count(score):
    return f"{score['within']} of {score['rows']}"


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    """Each result by card and units. The penguins' is not saved, but their data is bundled."""
    out = tmp_path_factory.mktemp("output")
    api.fit(CARDS / "penguins", out=out)
    api.verify(CARDS / "penguins", out=out, only="card")
    folders = [*(CARDS / card for card in DONKEY_CARDS), out / "penguins"]
    return {(f.name, units): result for f in folders for units, result in read_systems(f).items()}


def test_the_table_of_measured_cards(measured):
    expected = []
    for names, result in measured.items():
        steps = result["aids"]["steps"]
        tested = [write_count(steps["score"]), str(steps["score"]["over"])]
        claimed = [write_count(steps["cross_validated"]), f"{steps['accuracy']} in 100"]
        expected.append([*names, f"{result['tolerance']:g}%", *tested, *claimed])
    assert read_table("Measured") == expected


def test_the_misses_under_that_table(measured):
    steps = {names: result["aids"]["steps"] for names, result in measured.items()}
    assert [names for names, aid in steps.items() if aid["holds_at"] <= 10] == [("donkeys", "metric")]
    left_out = [aid for result in measured.values() for aid in result["aids"].values() if not aid["passed"]]
    assert_stated(VERIFYING, *(write_count(aid["score"]) for aid in left_out))
    gates = [gate for aid in steps.values() for gate in aid["gates"] if gate["name"] == "rounding"]
    assert_stated(VERIFYING, f"{max(float(gate['figure'].split('%')[0]) for gate in gates)}%")


def test_the_cost_of_careless_reading():
    chart = read_systems(CARDS / "donkeys")["metric"]["aids"]["nomogram"]
    shares = [100 * chart["score"]["within"] / chart["score"]["rows"], *chart["stresses"].values()]
    paragraph = next(each for each in read_page(VERIFYING).split("\n\n") if "ruler slips" in each)
    assert re.findall(r"\d+\.\d(?=%)", paragraph) == [f"{share:.1f}" for share in shares]


def test_the_tolerances_of_the_other_examples():
    stated = dict(re.findall(r"`([a-z-]+)`\s(\d+)%", read_page(VERIFYING)))
    specs = {path.parent.name: load_spec(path) for path in CARDS.glob("*/card.toml")}
    assert stated == {
        name: f"{spec.tolerance_in(spec.own_system):g}"
        for name, spec in specs.items()
        if not spec.model.formula and not spec.verify.holdout
    }


def test_the_headlines_of_the_readme():
    steps = read_systems(CARDS / "donkeys")["metric"]["aids"]["steps"]
    most_too_high = max(float(row[4].rstrip("%")) for row in read_table("Calibration"))
    claims = f"{steps['accuracy']} in 100", f"{most_too_high:g} cards in 100"
    assert_stated("README.md", write_count(steps["score"]), *claims)


def test_the_figures_of_the_donkeys_stand_in_one_page():
    steps = read_systems(CARDS / "donkeys")["metric"]["aids"]["steps"]
    pages = {page.name: " ".join(read_page(page).split()) for page in ROOT.glob("docs/*.md")}
    for score in (steps["score"], steps["cross_validated"]):
        assert [name for name, text in pages.items() if write_count(score) in text] == ["verifying.md"]


def test_the_moroccan_donkeys(data_dir):
    command = ["validate", CARDS / "donkeys/rule.json", data_dir / "donkeys_morocco.csv", "--not-recorded"]
    command += ["BCS", "--column", "Weight=Bodywt", "--column", "Girth=Heartgirth"]
    said = run(*command).output
    within, judged, over = map(
        int, re.search(r"(\d+) of (\d+) are within.*too high for (\d+)", said).groups()
    )
    assert_stated("docs/validating.md", f"{within} of {judged}", over)
    blocks = re.findall(r"```text\n(.*?)```", read_page("docs/validating.md"), re.DOTALL)
    quoted = [line for block in blocks if f"of {judged}" in block for line in block.splitlines()]
    assert not [line for line in quoted if line.strip() not in said]
    assert round(judged / over) == 4
    assert_stated("README.md", "one in four")


def test_the_saved_check_of_the_cattle():
    result = read_systems(CARDS / "cattle")["metric"]
    steps = result["aids"]["steps"]
    figures = f"{steps['score']['rows']:,}", f"{steps['accuracy']} in 100", f"{result['tolerance']:g}%"
    girths = "{:g} to {:g}".format(*result["checked"]["heart girth"])
    assert_stated("docs/ready-cards.md", *figures, girths)


def test_the_weighings_of_the_cattle(data_dir):
    cows = load_dataset(load_spec(CARDS / "cattle/card.toml"), data_dir / "hereford_cows.csv")
    girth, length = cows.animals.measures.values()
    sizes = np.abs(percent_error(cows.actual, girth**2 * length / 10838))
    counts = len(sizes), np.sum(sizes <= 10), np.sum(sizes <= 20)
    assert_stated("docs/ready-cards.md", *(f"{count:,}" for count in counts))


def test_the_children(data_dir):
    lengths = [{"column": column, "unit": "cm"} for column in ("length", "muac")]
    spec = spec_of({"column": "weight", "unit": "kg"}, lengths)
    children = load_dataset(spec, data_dir / "children_nhanes.csv")
    train, test = split_dataset(children, 20, 42)
    _, rule, search = fit_for_paper(spec, train)
    within = np.abs(percent_error(test.actual, rule.estimate(test.animals))) <= 10
    degrees = " and ".join(re.findall(r"degree (\d)", search.tried[0].model))
    power = next(each for each in search.tried if each.model.startswith("power"))
    figures = f"{len(children):,}", f"{100 * within.mean():.1f}%", power.outcome
    assert_stated("docs/fitting.md", f"{rule.form} of degrees {degrees}", *figures)
