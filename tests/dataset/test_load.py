import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fieldcard.bundled import CARDS
from fieldcard.dataset.load import load_dataset
from fieldcard.dataset.locate import find_data, locate_download
from fieldcard.dataset.unit_systems import convert_dataset
from fieldcard.errors import InputError
from fieldcard.rule import Adjustment, Group
from fieldcard.spec import Spec, load_spec
from fieldcard.spec.load import parse_spec
from tests.herd import SPEC, goats

HERD = goats(60)
FRAME = pd.read_csv(io.StringIO(HERD))


def with_levels(levels):
    return FRAME.assign(Sex=np.resize(levels, len(FRAME))).to_csv(index=False)


def reasons(dataset):
    return {out.reason: out.count for out in dataset.left_out}


def test_the_donkeys(data_dir):
    spec = load_spec(CARDS / "donkeys" / "card.toml")
    donkeys = load_dataset(spec, data_dir / "donkeys.csv")
    assert len(donkeys) == 541
    assert [(m.low, m.high, m.step) for m in donkeys.measures] == [(90, 134, 1), (68, 112, 1)]
    assert donkeys.animals.levels["Age"].names == ("<2", "2-5", "5-10", "10-15", "15-20", ">20")
    assert reasons(donkeys) == {"BCS is below 1.5": 1, "BCS is above 4": 1, "Weight is below 40": 1}


def test_every_row_left_out_is_counted_once(load):
    extra = "70,n/a,doe,40\n,,,\n70,60,,40\n70,60,kid,\n99,60,doe,70\n70,60,doe,2\nGirth,Length,Sex,Weight\n"
    keep = 'keep = { sex = { without = ["Kid"] }, Weight = { min = 5 } }'
    found = load(HERD + extra, keep, Girth="range = [50, 95]")
    assert len(found) == 60
    assert {out.reason: out.rows for out in found.left_out} == {
        "Length is missing": (62,),
        "Sex is missing": (64,),
        "sex is Kid": (65,),
        "Girth is outside 50 to 95": (66,),
        "Weight is below 5": (67,),
        "the header is repeated": (68,),
    }


@pytest.mark.parametrize(
    ("stated", "valid"), [((30, 170), (60, 90)), ((58, 92), (58, 92)), ((70, 200), (70, 90))]
)
def test_a_fitted_range_passes_the_data_only_by_a_margin(load, stated, valid):
    found = load(goats(), Girth=f"range = {list(stated)}")
    assert (found.measures[0].low, found.measures[0].high) == valid
    assert any("cut back" in note for note in found.notes) == (stated != valid)


def test_a_formula_keeps_its_range(load):
    spec = SPEC.replace('form = "linear"', 'formula = "Girth + Length"')
    found = load(HERD, spec=spec, Girth="range = [30, 170]", Sex="values = [0, 4]")
    assert (found.measures[0].low, found.measures[0].high) == (30, 170)


@pytest.mark.parametrize("odd", ["Females", "Femael", "Femal", "Femake", "Fe male", "Mael", "Male.", "Mâle"])
def test_a_mistyped_level_stops_with_its_rows(refusal, odd):
    assert f'rows 2, 3, column "Sex": it has both "{odd}"' in refusal(
        with_levels([odd] * 2 + ["Male", "Female"] * 29)
    )


@pytest.mark.parametrize(
    "pair",
    [
        "Male,Female",
        "Pen 1,Pen 2",
        "Pen A,Pen B",
        "Type II,Type III",
        "Mare,Male",
        "Cow,Sow",
        "Novilla,Novillo",
        "A+,A-",
        "AB,BA",
        "Uncastrated,Castrated",
        "Bullock,Bull",
    ],
)
def test_real_levels_may_look_alike(load, pair):
    rare, common = pair.split(",")
    assert len(load(with_levels([rare] * 2 + [common] * 58)).animals.levels["Sex"].names) == 2


def test_an_open_band_takes_no_negative_number_unless_the_column_can_be():
    def box(*levels, unit=""):
        return (
            Adjustment("x", tuple(Group((level,)) for level in levels), 0, unit=unit)
            .groups_of(["-4", "0"])
            .tolist()
        )

    assert box("<2", "2-5") == [-1, 0]
    assert box("<0", "0-5") == [0, 1]
    assert box("<2", "2-5", unit="°C") == [0, 0]


def test_no_animal_is_in_two_herds(load):
    twice = pd.concat([FRAME.assign(Tag=np.arange(60), Farm=np.arange(60) // 10)] * 2, ignore_index=True)
    twice.loc[60, "Farm"] = 5
    found = load(twice.to_csv(index=False), 'together = "Farm"')
    assert (len(set(found.individuals)), len(set(found.herds)), found.herds[0]) == (60, 5, found.herds[59])
    assert len(set(load(twice.to_csv(index=False)).herds)) == 60


def test_keep_by_level(load, refusal):
    assert len(load(HERD, 'keep = { Sex = { levels = ["doe"] } }')) == sum(FRAME["Sex"] == "doe")
    assert "no rows are left (in 60, Sex is not ewe)" in refusal(
        HERD, 'keep = { Sex = { levels = ["ewe"] } }'
    )


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["3", "3.0", "3,0", "10", "2.50", "None"], ("2.5", "3", "10")),
        (["2–5", "2 - 5", ">20", "<2", "10-15"], ("<2", "2-5", "10-15", ">20")),
        (["None", "Mild", "mild ", "Mild", "NA", "-"], ("Mild", "None")),
        (["+", "-"], ("+", "-")),
        (["pen 10", "pen 2", "R&D", "Коза"], ("pen 2", "pen 10", "R&D", "Коза")),
    ],
)
def test_levels(load, cells, names):
    assert load(with_levels(cells)).animals.levels["Sex"].names == names


def test_a_level_that_the_spec_names_is_real_and_keeps_its_spelling(load):
    found = load(with_levels(["na", "eu"]), Sex='groups = [["NA"], ["EU"]]')
    assert (len(found), found.animals.levels["Sex"].names) == (60, ("EU", "NA"))


def test_only_text_levels_are_limited(load, refusal):
    herd = pd.read_csv(io.StringIO(goats(300)))
    assert len(load(herd.assign(Sex=np.arange(300) / 7).to_csv()).animals.levels["Sex"].names) == 300
    assert "at most 200" in refusal(herd.assign(Sex=[f"g{n}" for n in range(300)]).to_csv())
    assert '"3o" is not a number' in refusal(with_levels([*range(59), "3o"]))


def test_a_largely_empty_optional_column_does_not_shrink_the_data(load, refusal):
    assert "no value in 30 of 60 rows" in refusal(with_levels(["doe", ""]), Sex="optional = true")
    assert reasons(load(with_levels(["doe", ""]))) == {"Sex is missing": 30}


def test_a_constant_column_is_refused(refusal):
    assert '"Girth" is 70 in every row' in refusal(FRAME.assign(Girth=70).to_csv())


def test_herds(load):
    found = load(FRAME.assign(Farm=np.resize(["a", "A ", "b", ""], 60)).to_csv(), 'together = "Farm"')
    assert found.herds[:8].tolist() == [0, 0, 1, 2, 0, 0, 1, 3]


@pytest.mark.parametrize(
    ("scale", "lines", "step"),
    [(10, 'data_unit = "mm"', 1), (1 / 2.54, 'data_unit = "in"', 1), (1, "read_to = 1", 1)],
)
def test_readings_are_in_the_cards_unit_and_step(load, scale, lines, step):
    noise = 0 if scale == 10 else 0.3
    found = load(FRAME.assign(Girth=(FRAME["Girth"] + noise) * scale).to_csv(), Girth=lines)
    assert found.animals.measures["Girth"].tolist() == FRAME["Girth"].tolist()
    assert found.measures[0].step == step


def test_ranges_are_rounded_outward_but_never_to_zero(load):
    girth = load(FRAME.assign(Girth=np.geomspace(0.0712345, 684.12345, 60)).to_csv()).measures[0]
    assert (girth.low, girth.high) == (0.07, 685)


def test_whole_numbers_with_one_empty_cell_stay_whole(load):
    found = load(FRAME.assign(Girth=FRAME["Girth"].mask(FRAME.index == 4)).to_csv())
    assert (len(found), found.measures[0].step) == (59, 1)


def test_the_other_system_is_read_as_a_tape_is(load):
    spec, metric = parse_spec(SPEC, Path("card.toml")), load(HERD)
    imperial = convert_dataset(metric, spec, "imperial")
    inches = imperial.animals.measures["Girth"]
    assert inches.tolist() == (np.round(FRAME["Girth"] / 2.54 * 2) / 2).tolist()
    assert (imperial.measures[0].low, imperial.measures[0].high) == (inches.min(), inches.max())
    assert imperial.actual == pytest.approx(metric.actual * 2.20462262)
    assert convert_dataset(metric, spec, "metric") is metric


def test_a_spec_built_in_memory(tmp_path):
    (tmp_path / "a.csv").write_text(HERD)
    spec = Spec(title="T", data={"file": "x"}, target={"column": "weight"}, measure=[{"column": "GIRTH"}])
    assert (
        load_dataset(spec, tmp_path / "a.csv").animals.measures["GIRTH"].tolist() == FRAME["Girth"].tolist()
    )


def test_where_data_are_looked_for(tmp_path, monkeypatch):
    monkeypatch.setenv("FIELDCARD_DATA", str(tmp_path / "shared"))
    pinned = f'url = "https://example.invalid/a"\nsha256 = "{"0" * 64}"\n[target]'
    spec = parse_spec(SPEC.replace("[target]", pinned), tmp_path / "card.toml")
    with pytest.raises(InputError, match=r"goats\.csv. is not in"):
        load_dataset(spec)
    with pytest.raises(InputError, match="No such file"):
        load_dataset(spec, tmp_path / "absent.csv")
    for place in (locate_download(spec), tmp_path / "shared" / "goats.csv", tmp_path / "goats.csv"):
        place.parent.mkdir(parents=True, exist_ok=True)
        place.touch()
        assert find_data(spec, "goats.csv") == place


def test_loading_data_does_not_import_scipy():
    code = "import sys, fieldcard.dataset.load; sys.exit('scipy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
