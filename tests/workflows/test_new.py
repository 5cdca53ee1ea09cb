import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from fieldcard.cli import cli
from fieldcard.dataset.load import load_dataset
from fieldcard.spec import load_spec
from tests.herd import goats, run

HERD = pd.read_csv(io.StringIO(goats(200)))


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def new(frame, *options):
    frame.to_csv("herd.csv", index=False)
    return run("new", "herd.csv", *options)


def written():
    return load_spec(Path("card.toml"))


def columns(parts):
    return {part.column for part in parts}


def test_an_untidy_file_goes_from_new_to_a_rule():
    untidy = HERD.rename(columns={"Girth": "Heart girth(cm)", "Length": "length_cm", "Weight": "Weight (kg)"})
    result = new(
        untidy.assign(
            Tag=np.arange(200) // 2 + 500,
            Visit=pd.date_range("2024-01-01", periods=200),
            Again=HERD["Weight"] + np.resize([0.5, -0.5], 200),
            BMI=HERD["Weight"] / HERD["Length"] ** 2,
        )
    )
    spec = written()
    assert (spec.target.name, spec.target.unit, spec.data.file) == ("Weight", "kg", "herd.csv")
    assert {(m.name, m.unit) for m in spec.measure} == {("Heart girth", "cm"), ("length", "cm")}
    assert (columns(spec.adjust), spec.data.together) == ({"Sex"}, "Tag")
    assert '"Again" gives the answer away' in result.stdout
    assert result.stdout.endswith("Next: fieldcard build card.toml\n")
    assert Path("card.toml").read_text().startswith("#:schema ./card.schema.json\n")
    assert "measure" in json.loads(Path("card.schema.json").read_text())["properties"]
    assert run("fit", "card.toml").exit_code == 0


def test_options_are_obeyed():
    options = (
        "--target length --measure girth --adjust sex --loss antibiotic --unit Girth=inches -o a/b --json"
    )
    answer = json.loads(new(HERD, *options.split()).stdout)
    spec = load_spec(Path(answer["spec"]))
    assert (spec.target.column, spec.model.loss, len(load_dataset(spec))) == ("Length", "antibiotic", 200)
    assert [(m.column, m.unit, m.optional) for m in spec.measure] == [("Girth", "in", False)]


def test_it_asks_at_a_terminal(monkeypatch):
    monkeypatch.setattr("fieldcard.cli.new._at_terminal", lambda: True)
    HERD.to_csv("herd.csv", index=False)
    CliRunner().invoke(cli, ["new", "herd.csv"], input="\nkg\ncm\n\nanaesthetic\n", catch_exceptions=False)
    spec = written()
    assert [part.unit for part in (spec.target, *spec.measure)] == ["kg", "cm", ""]
    assert spec.model.loss == "anaesthetic"


def test_it_never_overwrites():
    Path("card.toml").write_text("mine")
    assert new(HERD).exit_code == 2
    assert Path("card.toml").read_text() == "mine"


def test_a_column_worked_out_from_the_target_is_warned_of():
    result = new(
        HERD.assign(Score=HERD["Weight"] / HERD["Girth"] ** 2), "--measure", "Girth", "--measure", "Score"
    )
    assert "gives the answer away" in result.stderr


NOISE = np.random.RandomState(2).normal(1, 0.05, 200)


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("Bei", HERD["Weight"] * NOISE**5),
        ("Prix (FCFA)", HERD["Weight"] * NOISE**5),
        ("x", (HERD["Weight"] * 450 * NOISE).round(-1)),
        ("x", 5000 + HERD["Weight"] * 20),
        ("x", np.ceil(HERD["Weight"] / 10)),
        ("x", pd.cut(HERD["Weight"], 3, labels=["light", "middling", "heavy"])),
    ],
)
def test_what_follows_from_the_weight_is_passed_over(header, values):
    result = new(HERD.rename(columns={"Girth": "PT"}).assign(**{header: values}))
    assert f'"{header}" gives the answer away' in result.stdout
    assert columns((*written().measure, *written().adjust)) == {"PT", "Length", "Sex"}


@pytest.mark.parametrize(
    ("mark", "status", "refused", "signature"),
    [
        ("/", "_validation_status", "Not Approved", "_uuid"),
        ("-", "ReviewState", "rejected", "meta-instanceID"),
    ],
)
def test_a_form_export_offers_only_the_animal(mark, status, refused, signature):
    names = {"Girth": "heart_girth_cm", "Length": "length_cm", "Weight": "weight_kg"}
    extras = {
        status: np.resize([refused, *["approved"] * 9], 200),
        signature: np.arange(200),
        f"gps{mark}Altitude": NOISE * 1500,
        "enumerator": np.resize(["Ann", "Ben"], 200),
    }
    result = new(
        HERD.rename(columns={old: f"body{mark}{name}" for old, name in names.items()}).assign(**extras)
    )
    spec = written()
    assert ({m.name for m in spec.measure}, columns(spec.adjust)) == ({"heart girth", "length"}, {"Sex"})
    assert "20 left out: the record was rejected in review" in result.stderr
    assert len(load_dataset(spec)) == 180


@pytest.mark.parametrize(("farms", "together"), [(2, None), (8, "Finca")])
def test_farms_stay_together_if_there_are_enough(farms, together):
    new(HERD.assign(Finca=np.arange(200) % farms))
    assert written().data.together == together


def test_a_bare_number_that_names_animals_is_not_a_measure():
    again = pd.concat([HERD[:25].assign(Mbuzi=np.arange(25) * 7 + 300)] * 4)
    new(again.assign(Weight=again["Weight"] * NOISE[:100] ** 0.1))
    assert (written().data.together, columns(written().measure)) == ("Mbuzi", {"Girth", "Length"})


def test_a_stated_encoding_is_written_down():
    HERD.replace("doe", "dişi").to_csv("herd.csv", index=False, encoding="cp1254")
    assert '"dişi"' in run("new", "herd.csv").stderr
    assert run("new", "herd.csv", "--encoding", "cp1254").exit_code == 0
    assert "dişi" in load_dataset(written()).animals.levels["Sex"].names


@pytest.mark.parametrize(
    ("frame", "options", "said"),
    [
        (HERD.rename(columns={"Weight": "y"}), "", "with --target"),
        (HERD, "--target Wieght", 'Did you mean "Weight"'),
        (HERD, "--measure Sex", "does not hold numbers"),
        (HERD, "--measure Weight", "already the target"),
        (HERD, "--unit cm", "COLUMN=UNIT"),
        (HERD[["Sex", "Weight"]], "", "Name one with --measure"),
        (HERD[:0], "", "with the animals under it"),
    ],
)
def test_what_it_cannot_know_is_refused(frame, options, said):
    result = new(frame, *options.split())
    assert (result.exit_code, said in result.stderr) == (2, True)
    assert not Path("card.toml").exists()


@pytest.mark.parametrize(
    ("file", "options", "measures"),
    [
        ("donkeys.csv", [], {"Girth", "Length", "Height"}),
        ("children_nigeria.csv", [], {"height"}),
        ("birch_wang1996.csv", ["--target", "TOTAL_ABOVE"], {"DBH (cm)", "HEIGHT (m)"}),
        ("cubagem.csv", ["--target", "vicc"], {"dap", "ht"}),
        ("TenMileRace.csv", ["--target", "net"], {"age"}),
    ],
)
def test_real_files(data_dir, file, options, measures):
    assert run("new", data_dir / file, *options).exit_code == 0
    assert columns(written().measure) == measures


CELLS = (
    st.sampled_from(["", "NA", "a", "1,234", "0"]) | st.floats(-99, 99).map(str) | st.integers(0, 9).map(str)
)


@pytest.mark.filterwarnings("error")
@given(
    header=st.text(max_size=6),
    rows=st.lists(st.tuples(CELLS, CELLS, CELLS), max_size=20),
    sound=st.integers(0, 30),
)
def test_any_table_gives_a_spec_or_a_clear_error(tmp_path_factory, header, rows, sound):
    folder = tmp_path_factory.mktemp("any")
    rows = [*HERD[["Weight", "Girth", "Length"]][:sound].to_numpy().tolist(), *rows]
    result = new(pd.DataFrame(rows, columns=["Weight", "Girth", header]), "--target", "Weight", "-o", folder)
    assert result.exit_code == (0 if (folder / "card.toml").exists() else 2)
