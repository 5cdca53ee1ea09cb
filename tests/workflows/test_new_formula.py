"""`new --formula` starts a spec with no data."""

import pytest
from click.testing import CliRunner

from fieldcard import api
from fieldcard.cli import cli, new
from fieldcard.spec import load_spec
from tests.herd import run

BMI = ["--formula", "BMI = Weight / Height²", "--range", "Weight=30..200", "--unit", "Weight=kg"]


def test_it_asks_for_the_ranges_and_units_that_are_not_given(tmp_path, monkeypatch):
    monkeypatch.setattr(new, "_at_terminal", lambda: True)
    asked = CliRunner().invoke(
        cli, ["new", *BMI, "-o", str(tmp_path)], input="m\n2.2-1.4\n1.4 to 2.2\nkg/m²\n"
    )
    assert '"2.2-1.4" is not a range' in asked.output
    spec = load_spec(tmp_path / "card.toml")
    assert [(m.column, m.unit, m.range) for m in spec.measure] == [
        ("Weight", "kg", (30, 200)),
        ("Height", "m", (1.4, 2.2)),
    ]
    fitted = api.fit(tmp_path, out=tmp_path / "out").rule
    assert api.predict(fitted, {"Weight": 81, "Height": 1.8}).estimate[0] == pytest.approx(25)


def test_the_spec_says_what_the_formula_gives_so_that_a_wrong_unit_shows(tmp_path):
    run("new", *BMI, "--range", "Height=140..220", "--unit", "BMI=kg/m²", "-o", tmp_path)
    assert "it gives 0.00062 to 0.0102 kg/m²" in (tmp_path / "card.toml").read_text(encoding="utf-8")


@pytest.mark.parametrize("formula", ["a - 2", "a - 1", "a - 4", "1 - a"])
def test_a_percent_tolerance_on_answers_that_reach_zero_is_told_of_within(tmp_path, formula):
    run("new", "--formula", formula, "-o", tmp_path)
    spec = tmp_path / "card.toml"
    spec.write_text(spec.read_text().replace("# range = [1, 10]", "range = [1, 5]"))
    run("fit", spec, "-o", tmp_path / "out")
    said = " ".join(run("verify", spec, "-o", tmp_path / "out", "--workers", "1").output.split())
    assert "`within = 2`" in said and "another form" not in said


def test_a_formula_that_only_touches_zero_starts_with_within(tmp_path):
    run("new", "--formula", "abs(a - 2.345)", "--range", "a=1..5", "-o", tmp_path)
    assert load_spec(tmp_path / "card.toml").verify.within == 0.1


def test_a_range_that_is_not_given_is_left_to_fill_in(tmp_path):
    assert "set the range of Height" in run("new", *BMI, "-o", tmp_path).output
    assert '"Height" needs range' in run("build", tmp_path, "-o", tmp_path / "out").output


def test_names_are_found_among_functions_and_numbers(tmp_path):
    formula = ["--formula", "2e-3 * max(Heart girth, t) * sin(pi * e1) * e^(0)", "--measure", "Heart girth"]
    ranges = ["--range", "Heart girth=1..2", "--range", "t=-3..2", "--range", "e1=-0.5..0.5"]
    assert run("new", *formula, *ranges, "-o", tmp_path).exit_code == 0
    spec = load_spec(tmp_path / "card.toml")
    assert [m.column for m in spec.measure] == ["Heart girth", "t", "e1"]
    assert spec.verify.within == 0.0002  # its answers cross zero, so a percent would mean nothing


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["1 / (a - 2)", "--range", "a=1..5"], "no number where a is 2"),
        (["Heart girth * 2"], 'add --measure "Heart girth"'),
        (["atan(a)"], "The functions are abs, cos"),
        (["log(a)"], "Write log10 or ln"),
        (["sin(a)", "--range", "a=10..60"], "looks like degrees"),
        (["a * b * c * d * e"], "has 5 names"),
        (["a * 2", "--range", "A1=1..5"], '"A1" is not one of'),
        (["a * 2", "--range", "a=1,5..3"], "is not a range"),
        (["sin(a)", "--unit", "a=°"], "in degrees"),
    ],
)
def test_a_slip_writes_nothing(tmp_path, arguments, message):
    result = run("new", "--formula", *arguments, "-o", tmp_path)
    assert result.exit_code == 2 and message in result.output and not list(tmp_path.iterdir())
