"""A formula that would print wrong numbers, or none, is stopped with its cause."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fieldcard import api
from fieldcard.bundled import CARDS, READY_CARDS
from fieldcard.dataset.load import load_dataset
from fieldcard.errors import InputError
from fieldcard.fit.published import build_formula_rule, check_formula
from fieldcard.spec.load import load_spec, parse_spec
from fieldcard.spec.toml_writing import write_toml
from fieldcard.verify.compare_formulas import check_comparisons
from tests.herd import DOSE, edit, run, text

ZEBU = "4.55 * Girth - 409"


def write_spec(formula, measures, unit="kg", **model):
    parts = [{"column": name, "unit": own, "range": ends} for name, (own, *ends) in measures.items()]
    settings = {"title": "Weight", "target": {"column": "Weight", "unit": unit}, "measure": parts}
    return write_toml(settings | {"model": {"formula": formula, **model}}, {})


def spec_of(*arguments, more="", **model):
    return parse_spec(write_spec(*arguments, **model) + more, Path("card.toml"))


def test_a_copy_of_the_zebu_card_cannot_be_stretched_to_calves(tmp_path):
    assert run("new", "--like", "zebu", "-o", tmp_path / "mine").exit_code == 0
    edit(tmp_path / "mine/card.toml", "[128, 175]", "[95, 175]")
    result = run("build", tmp_path / "mine", "-o", tmp_path / "out")
    assert result.exit_code == 2 and not list(tmp_path.rglob("*.pdf"))
    assert all(words in result.output for words in ("does not cover", "`calves`", "[data]", "citation"))


@pytest.mark.parametrize(
    ("formula", "unit", "citation", "within", "beyond"),
    [
        (ZEBU, "kg", "Kashoma", {"Girth": ("cm", 128, 175)}, {"Girth": ("cm", 128, 176)}),
        ("25.48 * HG - 901.7", "lb", "after kashoma", {"HG": ("in", 50, 69)}, {"HG": ("in", 37, 69)}),
        (
            "L * G * G / 300",
            "lb",
            "Schaeffer",
            {"L": ("in", 16, 35), "G": ("in", 18, 41)},
            {"L": ("in", 16, 78), "G": ("in", 18, 94)},
        ),
    ],
)
def test_a_ready_formula_is_known_however_it_is_written(formula, unit, citation, within, beyond):
    check_formula(spec_of(formula, within, unit, citation=citation))
    check_formula(spec_of(formula, beyond, unit, citation="Our own judgement"))
    with pytest.raises(InputError, match="does not cover"):
        check_formula(spec_of(formula, beyond, unit, citation=citation))


@pytest.mark.parametrize("name", READY_CARDS)
def test_the_ready_cards_pass_these_checks(name):
    spec = load_spec(CARDS / name / "card.toml")
    check_formula(spec.model_copy(update={"data": None}) if spec.model.formula else spec)


def test_weighed_animals_stretch_a_range_only_as_far_as_they_go():
    spec = spec_of(ZEBU, {"Girth": ("cm", 110, 175)}, citation="Kashoma", more='[data]\nfile = "a.csv"')
    girth = np.arange(110, 170)
    herd = pd.DataFrame({"Girth": girth, "Weight": 4.55 * girth - 409})
    check_formula(spec, load_dataset(spec, herd))
    with pytest.raises(InputError, match="does not cover"):
        check_formula(spec, load_dataset(spec, herd[herd.Girth > 130]))


@pytest.mark.parametrize(
    ("formula", "own", "unit"),
    [
        ("Girth^2 * Length / 300", "cm", "kg"),
        ("Girth^2 * Length / 300", "cm", "lb"),
        ("Girth^2 * Length / 10838", "in", "kg"),
    ],
)
def test_a_weight_formula_in_the_wrong_unit_is_stopped(formula, own, unit):
    measures = {"Girth": (own, 40, 90), "Length": (own, 35, 80)}
    with pytest.raises(InputError, match="an animal of that girth weighs roughly"):
        check_formula(spec_of(formula, measures, unit))
    check_formula(spec_of(formula, measures, unit, unusual_weight=True))


def test_the_girth_of_a_limb_is_not_held_to_a_body_s_weight():
    check_formula(spec_of("Arm girth - 3", {"Arm girth": ("cm", 12, 20)}))


def test_a_bare_log_is_stopped_but_a_measure_may_be_a_log():
    girth = {"Girth": ("cm", 60, 95)}
    with pytest.raises(InputError, match="Write log10 or ln"):
        check_formula(spec_of("160 * LOG[Girth] - 265", girth))
    with pytest.raises(InputError, match="Write log10 or ln"):
        check_comparisons(spec_of("Girth", girth, more='[[compare]]\nformula = "log(Girth)"\ncitation = "A"'))
    check_formula(spec_of("2 * Length of log (m)", {"Length of log (m)": ("m", 1, 5)}))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("G^2 / 170 * min(Age, 4) / 4", '"Age" has no effect on it from 4 to 12'),
        ("G + Age - Age", '"Age" has no effect'),
        ("max(G, Age)", '"Age" has no effect'),
        ("G * (sin(Age)^2 + cos(Age)^2)", '"Age" has no effect'),
        ("+".join("G" * 250), "too long"),
        ("*".join("G" * 250), "too long"),
        (f"min({', '.join('G' * 160)})", "too long"),
        ("(" * 200 + "G" + ")" * 200, "nested"),
        ("^".join("G" * 250), "nested"),
    ],
    ids=lambda value: value[:20],
)
def test_a_flat_or_endless_formula_is_refused(formula, message):
    with pytest.raises(InputError, match=message):
        build_formula_rule(spec_of(formula, {"G": ("cm", 60, 95), "Age": ("years", 4, 12)}))


def test_a_formula_too_long_to_key_gets_its_chart_and_table(tmp_path):
    spec = tmp_path / "card.toml"
    formula = "+".join(f"ln(x+{n})" for n in range(20))
    spec.write_text('name = "long"\n' + write_spec(formula, {"x": ("years", 2, 30)}), encoding="utf-8")
    result = run("build", spec, "-o", tmp_path)
    assert result.exit_code == 0 and "too long for calculator steps" in result.output
    assert {path.stem for path in tmp_path.rglob("*.pdf")} == {"nomogram", "table"}
    expected = np.log(10 + np.arange(20)).sum()
    assert f"10 {expected:.1f}" in text(tmp_path / "long/en/table.pdf")
    assert api.predict(tmp_path / "long", {"x": 10}).estimate[0] == pytest.approx(expected, rel=1e-5)
    assert run("build", spec, "-o", tmp_path, "--only", "card").exit_code == 1
    for more, code, message in (
        (DOSE, 2, "remove the doses"),
        ("[verify]\ntolerance = 0.001", 1, "nothing was"),
    ):
        spec.write_text(write_spec(formula, {"x": ("years", 2, 30)}) + more, encoding="utf-8")
        result = run("build", spec, "-o", tmp_path / "other")
        assert result.exit_code == code and message in result.output
