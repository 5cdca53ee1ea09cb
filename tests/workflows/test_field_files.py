"""Files as they come from the field give the right values in every command, or a message with the cure."""

import io
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from fieldcard import api
from fieldcard.dataset.load import load_dataset
from fieldcard.errors import InputError
from fieldcard.spec import load_spec
from fieldcard.spec.load import parse_spec
from tests.herd import run

RANDOM = np.random.RandomState(3)
GIRTH = RANDOM.randint(58, 92, 80)
LENGTH = (0.86 * GIRTH + RANDOM.normal(0, 2, 80)).round()
WEIGHT = (GIRTH**2 * LENGTH / 10838 * RANDOM.normal(1, 0.04, 80)).round(1)
GOATS = pd.DataFrame({"Girth": GIRTH, "Length": LENGTH, "Weight": WEIGHT})
WITH_UNITS = GOATS.set_axis(["Girth (cm)", "Length (cm)", "Weight (kg)"], axis=1)
REJECTED = "the record was rejected in review"


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def rule(tmp_path_factory):
    out = tmp_path_factory.mktemp("goats")
    assert not api.fit("goats", out=out).error
    return out / "goats" / "rule.json"


def new(herd, *options):
    herd.to_csv("herd.csv", index=False)
    return run("new", "herd.csv", *options)


def drafted():
    return load_dataset(load_spec(Path("card.toml")))


def load(target='column = "Weight"', data='file = "herd.csv"'):
    text = f'title = "T"\n[data]\n{data}\n[target]\n{target}\n[[measure]]\ncolumn = "Girth"'
    return load_dataset(parse_spec(text, Path("card.toml").absolute()))


@pytest.mark.parametrize(
    ("header", "mark", "others"),
    [
        ("_validation_status", "Not Approved", ["Approved", "On Hold", ""]),
        ("_validation_status", "validation_status_not_approved", ["validation_status_approved"] * 3),
        ("ReviewState", "rejected", ["approved", "hasIssues", ""]),
    ],
)
def test_no_command_uses_a_rejected_record(rule, header, mark, others):
    bad = np.arange(80) % 4 == 0
    herd = GOATS.assign(Weight=np.where(bad, 3 * WEIGHT, WEIGHT), **{header: [mark, *others] * 20})
    assert f"20 left out: {REJECTED}" in new(herd, "--like", "goats").output
    for dataset in (drafted(), load()):
        assert dataset.actual.tolist() == WEIGHT[~bad].tolist()
        assert [(out.count, out.reason) for out in dataset.left_out] == [(20, REJECTED)]
    checked = api.validate(rule, herd)
    assert checked.score == api.validate(rule, GOATS[~bad]).score and checked.left_out[0].reason == REJECTED
    found = api.predict(rule, "herd.csv")
    assert found.status == [REJECTED, "ok", "ok", "ok"] * 20
    assert found.estimate == pytest.approx(np.where(bad, np.nan, GIRTH**2 * LENGTH / 10838), nan_ok=True)


def test_a_plan_and_a_rescaling_count_rejected_records(rule):
    herd = GOATS.assign(ReviewState=["rejected", "approved", "", ""] * 20)
    assert f"20 left out: {REJECTED}." in api.plan(rule, herd).summary
    with pytest.raises(InputError, match=f"(?s)has 27 usable animals.*9 left out: {REJECTED}"):
        api.recalibrate(rule, herd[:36], "ours", "Made for ours.")


def test_keep_can_ask_for_rejected_records(rule):
    herd = GOATS.assign(ReviewState=["rejected", "approved"] * 40)
    assert api.validate(rule, herd, keep='ReviewState = { levels = ["rejected"] }').score.rows == 40


@pytest.mark.parametrize("header", ["wt.t", "wt_st", "wt.g"])
def test_a_stated_unit_outranks_a_guess_from_a_name(header):
    rows = GOATS[["Girth", "Weight"]].to_csv(index=False, header=False)
    Path("herd.csv").write_text(f"Girth,{header}\ncm,kg\n{rows}")
    assert run("new", "herd.csv").exit_code == 0
    datasets = [drafted(), load(f'column = "{header}"')]
    Path("herd.csv").write_text(f"Girth,{header}\n{rows}")
    for dataset in (*datasets, load(f'column = "{header}"\nunit = "kg"\ndata_unit = "kg"')):
        assert dataset.target.unit == "kg" and dataset.actual.tolist() == WEIGHT.tolist()


def test_a_row_of_units_does_not_overrule_a_plain_unit():
    Path("herd.csv").write_text(
        "Girth,wt_lb\ncm,kg\n" + GOATS[["Girth", "Weight"]].to_csv(index=False, header=False)
    )
    with pytest.raises(InputError, match="is in kg, not lb"):
        load('column = "wt_lb"')


def test_gaps_cost_neither_the_girth_nor_the_weight():
    herd = pd.DataFrame(
        {
            "year_birth": 2030 - GIRTH // 8,
            "Horn": (GIRTH + RANDOM.normal(0, 15, 80)).round(),
            "Girth": np.where(np.arange(80) % 5 == 1, np.nan, GIRTH),
            "Weight": np.where(np.arange(80) % 4 == 0, np.nan, WEIGHT),
        }
    )
    assert '"year_birth" is a date' in new(herd).output
    dataset = drafted()
    assert dataset.measures[0].column == "Girth"
    assert dataset.actual.tolist() == herd.dropna()["Weight"].tolist()


def test_fractions_and_ounces_are_read_by_every_command(rule):
    quarters, ounces = (GIRTH / 2.54 * 4).astype(int), (WEIGHT / 0.028349523125).astype(int)
    herd = pd.DataFrame(
        {
            "Girth (in)": [f"{n // 4}{['', ' 1/4', '½', '-3/4'][n % 4]}" for n in quarters],
            "Length": [f"{n // 12} ft {n % 12} in" for n in (LENGTH / 2.54).astype(int)],
            "Weight": [f"{n // 16} lb {n % 16} oz" for n in ounces],
        }
    )
    girth, length, weight = quarters / 4 * 2.54, (LENGTH / 2.54).astype(int) * 2.54, ounces * 0.028349523125
    assert new(herd, "--like", "goats").exit_code == 0
    assert drafted().actual == pytest.approx(weight)
    found = api.predict(rule, "herd.csv")
    assert found.exact == pytest.approx(girth**2 * length / 10838)
    assert found.estimate + found.difference == pytest.approx(weight)
    assert api.validate(rule, "herd.csv").score.rows == 80


def test_joined_files_keep_the_unit_of_their_cells():
    herd = GOATS.assign(Weight=[f"{weight} kg" for weight in WEIGHT])
    herd[:40].to_csv("north.csv", index=False)
    herd[40:].assign(ReviewState=["rejected", ""] * 20).to_csv("south.csv", index=False)
    dataset = load(data='file = ["north.csv", "south.csv"]')
    assert dataset.target.unit == "kg" and dataset.actual.tolist() == [*WEIGHT[:40], *WEIGHT[41::2]]


def test_a_unit_in_the_first_cell_alone_leaves_the_rest_in_doubt(rule):
    with pytest.raises(InputError, match=r"first cell.*is in in, not cm"):
        api.predict(rule, {"Girth": ["40 in", "46"], "Length": 42})


@pytest.mark.parametrize("herd", [GOATS, WITH_UNITS])
def test_small_animals_are_outside_the_card(herd):
    piglets = (herd * [0.7, 0.8, 0.7**2 * 0.8 * 0.75]).round(1)
    said = new(piglets, "--like", "pigs").output
    assert "outside the card" in said and "without --like" in said and "--unit" not in said
    assert new(piglets).exit_code == 0


@pytest.mark.parametrize("longer", [1.35, 1.6])
def test_the_length_that_suits_the_card_is_offered(rule, longer):
    herd = GOATS.assign(Length=(longer * LENGTH).round(), **{"trunk.length": LENGTH, "Height": LENGTH + 1})
    said = new(herd, "--like", "goats").output
    assert "--match Length=trunk.length" in said and "exchange" not in said
    assert "--column Length=trunk.length" in run("validate", rule, "herd.csv").output
    assert run("new", "herd.csv", "--like", "goats", "--match", "Length=trunk.length").exit_code == 0


def test_a_height_is_not_offered_for_a_swapped_length():
    herd = GOATS.assign(Girth=LENGTH, Length=GIRTH, Height=LENGTH - 5)
    assert "exchange the two headers" in new(herd, "--like", "goats").output


def save_with_formulas(column, value=b""):
    """Write a workbook as a program would, with this text where each formula's value belongs."""
    GOATS.assign(**{column: [f"={w}+0" for w in WEIGHT]}).to_excel(content := io.BytesIO(), index=False)
    with ZipFile(content) as old, ZipFile("herd.xlsx", "w") as book:
        for part in old.namelist():
            xml = old.read(part).replace(b"<v />", b"<v></v>").replace(b"<v/>", b"<v></v>")
            book.writestr(part, xml.replace(b"<v></v>", b"<v>%b</v>" % value))


@pytest.mark.parametrize("value", [b"", b"0"])
def test_formulas_with_no_saved_value_are_not_gaps(rule, value):
    save_with_formulas("Length", value)
    for command in (
        ["new"],
        ["new", "--like", "goats"],
        ["validate", rule],
        ["predict", rule],
        ["plan", rule],
    ):
        result = run(*command, "herd.xlsx")
        assert result.exit_code == 2 and '"Length": a formula has no saved value. Open' in result.output


@pytest.mark.parametrize(("column", "value"), [("Price", b""), ("Weight", b"40")])
def test_saved_or_unused_formulas_do_no_harm(rule, column, value):
    save_with_formulas(column, value)
    assert api.predict(rule, "herd.xlsx").status == ["ok"] * 80


@pytest.mark.parametrize(
    ("group", "own", "animals"),
    [("Nest ID", "Chick ID", 120), ("Mound ID", "Ring no", 120), ("Name", "_id", 30)],
)
def test_nest_mates_are_different_animals(group, own, animals):
    random, nest = np.random.RandomState(0), np.arange(120) // 4
    girth = random.uniform(60, 90, 30)[nest] + random.normal(0, 1.5, 120)
    weight = girth**2 / 130 * random.normal(1, 0.1, 30)[nest] * random.normal(1, 0.03, 120)
    herd = {
        own: [f"C{n}" for n in range(120)],
        group: [f"N{n}" for n in nest],
        "Girth": girth,
        "Weight": weight,
    }
    pd.DataFrame(herd).round(1).to_csv("herd.csv", index=False)
    dataset = load()
    assert dataset.count_animals() == animals and dataset.herds.tolist() == nest.tolist()
    assert ("120 animals are in 30 groups" in dataset.notes[0]) == (animals == 120)
