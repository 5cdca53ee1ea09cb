import csv
import io
import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from fieldcard.errors import InputError
from fieldcard.rule.card import read_rule
from fieldcard.workflows.predict.prediction import predict
from tests.herd import run, write_card

GOAT = ("Girth=80", "Length=66", "Sex=buck")


@pytest.fixture(scope="module")
def rule(tmp_path_factory):
    folder = tmp_path_factory.mktemp("predict")
    card = write_card(folder, '[card]\nunits = ["metric", "imperial"]')
    for stage in ("fit", "verify"):
        assert run(stage, card, "-o", folder / "out").exit_code == 0
    return folder / "out" / "goats" / "rule.json"


@pytest.fixture
def on_file(rule, tmp_path):
    def on_file(content, *options):
        (tmp_path / "herd.csv").write_text(content, encoding="utf-8")
        return run("predict", rule, tmp_path / "herd.csv", *options)

    return on_file


def rows(result):
    assert result.exit_code == 0
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_a_file_in_other_units_is_told_the_unit_of_its_answers(on_file):
    assert "in the card's unit, kg" in on_file("Girth (in),Length (in),Sex\n30,26,doe\n").stderr
    assert not on_file("Girth (cm),Length,Sex\n76,66,doe\n").stderr


def test_one_animal(rule):
    result = run("predict", rule, *GOAT, "Weight=50", "--range")
    (row,) = rows(result)
    assert " ".join(row) == "Girth Length Sex Weight estimate exact status difference low high"
    assert float(row["exact"]) == pytest.approx(80 + 33 - 65 + 4, rel=0.03)  # how the herd was made
    assert float(row["difference"]) == pytest.approx(50 - float(row["estimate"]))
    assert float(row["low"]) < float(row["estimate"]) < float(row["high"])
    assert result.stderr == f"Likely range, for 9 in 10: {row['low']} to {row['high']} kg\n"


def test_a_card_past_its_review_date_says_so(tmp_path):
    card = write_card(tmp_path, "[card]\nreview_by = 2020-03-01")
    assert run("fit", card, "-o", tmp_path / "out").exit_code == 0
    result = run("predict", tmp_path / "out" / "goats" / "rule.json", *GOAT)
    assert "due for review by 2020-03-01" in result.stderr and rows(result)[0]["status"] == "ok"


def test_a_title_in_other_units_is_not_passed_over(on_file):
    result = on_file("Measurements in inches\nGirth,Length,Sex\n80,66,doe\n")
    assert result.exit_code == 2 and '"Girth (in)"' in result.stderr


def test_a_bad_row_never_stops_the_rest(on_file):
    found = rows(on_file("Girth,Length,Sex\n8o,66,doe\n200,66,\n,,\n80,66,ram\n80,66,doe,1\n80,66,DOE\n"))
    assert [row["status"] for row in found] == [
        "Girth is not a number",
        "Girth is outside the range 60 to 90 cm; Sex is missing",
        "Girth is missing; Length is missing; Sex is missing",
        "Sex has a level that is not on the card",
        "the row has more cells than there are headers",
        "ok",
    ]
    assert [bool(row["estimate"] + row["exact"]) for row in found] == [False] * 5 + [True]


def test_a_first_row_of_words_is_not_taken_for_units(on_file):
    found = rows(on_file("Girth,Length,Sex,Weight\nbig,long,doe,heavy\n80,66,doe,50\n"))
    assert [row["status"] == "ok" for row in found] == [False, True]


def test_repeated_text_is_never_a_formula(on_file):
    notes = ["=1+1", "@SUM(A1)", "+A1", "-2+3", "\t=1", "-2.5", "a, b"]
    content = "Girth,Length,Sex,=note\n" + "".join(f'80,66,doe,"{note}"\n' for note in notes)
    repeated = [row["'=note"] for row in rows(on_file(content))]
    assert repeated[-2:] == notes[-2:]
    assert all(text.startswith("'") for text in repeated[:-2])


def test_a_formula_after_a_semicolon_is_made_safe_for_one_row_and_for_many(on_file):
    for count in (1, 2):
        found = rows(on_file("Girth,Length,Sex,note\n" + '80,66,doe,"a;=1;+A1,""b"""\n' * count))
        assert [row["note"] for row in found] == ["a;'=1;'+A1,\"b\""] * count


def test_json_and_csv_hold_the_same_rows_across_chunks(on_file, monkeypatch):
    monkeypatch.setattr("fieldcard.workflows.predict.output._CHUNK", 2)
    content = "Girth,Length,Sex\n" + "".join(f"{70 + n}.123,66,doe\n" for n in range(5))
    found = json.loads(on_file(content, "--json").stdout)["rows"]
    assert [row["exact"] for row in found] == [float(row["exact"]) for row in rows(on_file(content))]
    assert [row["Girth"] for row in found] == [f"{70 + n}.123" for n in range(5)]
    assert json.loads(on_file("Girth,Length,Sex\n", "--json").stdout)["rows"] == []


def test_ranking_and_a_column_named_like_an_answer(on_file):
    content = "status,Girth,Length,Sex,Weight\na,80,66,doe,60\nb,80,66,doe,\nc,80,66,doe,30\n"
    assert [row["status (input)"] for row in rows(on_file(content, "--rank"))] == ["c", "a", "b"]


def test_units(rule, on_file):
    (metric,) = rows(run("predict", rule, *GOAT))
    (in_mm,) = rows(on_file("girth (mm);Length;Sex\n800;66,0;Buck\n"))
    (imperial,) = rows(run("predict", rule, "Girth=31.5", "Length=26", "Sex=buck", "--units", "imperial"))
    assert in_mm["estimate"] == metric["estimate"]
    assert float(imperial["estimate"]) == pytest.approx(2.2046 * float(metric["estimate"]), rel=0.02)


def test_an_unverified_rule_is_used_with_a_warning(rule, tmp_path):
    result = run("predict", shutil.copy(rule, tmp_path), *GOAT, "--json", "--range")
    answer = json.loads(result.stdout)
    assert "unverified" in result.stderr
    assert (answer["verified"], answer["rows"][0]["status"], answer["rows"][0]["low"]) == (False, "ok", None)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["Grith=80", *GOAT[1:]], 'Did you mean "Grith"'),
        (["80", "66"], "NAME=VALUE"),
        ([*GOAT, "Girth=81"], "twice"),
        ([*GOAT, "--rank"], 'no column "Weight"'),
        (["absent.csv"], "No such file"),
    ],
)
def test_bad_usage(rule, arguments, said):
    result = run("predict", rule, *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert said in result.stderr


def test_from_python(rule):
    frame = pd.DataFrame({"Girth": [80, np.nan], "Length": [66, 66], "Sex": ["buck", None]})
    found = predict(read_rule(rule), frame)
    assert found.status == ["ok", "Girth is missing; Sex is missing"]
    assert predict(rule, frame.iloc[0]).status == ["ok"]
    assert len(predict(rule, frame.reindex([0, 1, 2])).estimate) == 3
    assert found.estimate[0] == predict(rule, {"Girth": [80, 81], "Length": 66, "Sex": "buck"}).estimate[0]
    with pytest.raises(InputError, match="one value for each animal"):
        predict(rule, {"Girth": [80, 81], "Length": [66], "Sex": "buck"})


def test_one_animal_needs_no_heavy_library(rule):
    code = "import sys, fieldcard.cli as c; c.cli(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code, "predict", rule, *GOAT], capture_output=True, check=True
    )
    assert not {b"pandas", b"rich", b"scipy"} & set(done.stdout.split())
