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
