"""Each made-up herd misses its tolerance for one known reason, and the advice must name that one."""

import re
import tomllib

import numpy as np
import pandas as pd
import pytest

from fieldcard.aids.steps import STEPS
from fieldcard.cli.cures import word_problems
from fieldcard.spec import load_spec
from fieldcard.spec.load import make_spec
from fieldcard.verify.failure_messages import explain_rule_failure
from fieldcard.workflows.pack import stages
from fieldcard.workflows.pack.advice import advise
from fieldcard.workflows.pack.options import Options
from tests.herd import GIRTH_SPEC, run, text

POWER = '[model]\nform = "power"\n'


@pytest.fixture(autouse=True)
def only_steps(monkeypatch):
    """The other aids have no say here, and verifying them is slow."""
    monkeypatch.setattr("fieldcard.verify.aids_and_doses.AID_KINDS", {STEPS.id: STEPS})


def make_herd(cause, seed=0, rows=None):
    """Every herd also has columns that say nothing, and two that give the answer away."""
    random, rows = np.random.RandomState(seed), rows or (30 if cause == "few" else 300)
    girth, length = random.randint(55, 101, rows), random.randint(55, 81, rows)
    buck = random.rand(rows) < 0.5
    scatter = {"few": 0.052, "noise": 0.1, "wild": 0.05, "range": np.where(girth < 68, 0.16, 0.035)}.get(
        cause, 0.03
    )
    effect = {"length": length / 68, "sex": np.where(buck, 1.12, 0.88)}.get(cause, 1)
    weight = effect * girth**2.6 / 2500 * np.exp(random.normal(0, scatter, rows))
    if cause == "form":
        weight *= np.exp(((girth - 78) / 38) ** 2)
    if cause == "wild":
        weight[::12] *= 2.2
    columns = {
        "Girth": girth,
        "Length": length,
        "Sex": np.where(buck, "buck", "doe"),
        "Weight": weight.round(2),
    }
    useless = {"Horn": random.randint(5, 30, rows), "Colour": random.choice(["red", "black", "white"], rows)}
    return pd.DataFrame(columns | useless | {"Price": (weight * 31).round(), "X7": (weight * 2.2).round(1)})


def write_herd(folder, herd, extra=POWER):
    (folder / "card.toml").write_text(GIRTH_SPEC + extra)
    herd.to_csv(folder / "goats.csv", index=False)
    return load_spec(folder / "card.toml")


def build(folder, herd, extra=POWER):
    spec = write_herd(folder, herd, extra)
    return stages.with_advice(spec, Options(), stages.fit_and_verify(spec, Options()))


def find_advice(folder, cause, seed=0):
    fitted = build(folder, make_herd(cause, seed))
    assert not fitted.verification.passed
    return " ".join(word_problems(fitted.evidence.advice))


def list_cures(advice):
    cures = {"few": "chance of passing", "form": "another form", "range": "range = ", "wild": "are wild"}
    named = re.findall(r'the column "(\w+)"', advice)
    return [*named, *(name for name, words in cures.items() if words in advice)]


def apply_changes(settings, changes):
    for (*path, last), value in changes:
        table = settings
        for key in path:
            table = (
                table[key] if isinstance(key, int) else table.setdefault(key, [] if key == "adjust" else {})
            )
        if value is None:
            table.pop(last, None)
        elif isinstance(table, list):
            table.insert(last, value)
        else:
            table[last] = value
    return settings


@pytest.mark.parametrize(
    ("cause", "kind", "extra", "units"),
    [
        ("noise", "wider tolerance", "", "metric"),
        ("noise", "wider tolerance", "[verify]\nwithin = 2", "imperial"),
        ("range", "narrower range", "", "metric"),
        ("range", "narrower range", "", "imperial"),
        ("length", "another column", "", "imperial"),
        ("sex", "another column", "", "metric"),
        ("form", "another column", "", "metric"),
    ],
)
def test_the_changes_that_a_cure_holds_make_the_card_pass(cause, kind, extra, units):
    settings, options = (
        tomllib.loads(GIRTH_SPEC + POWER + extra),
        Options.of(data=make_herd(cause), units=units),
    )
    spec = make_spec(settings)
    fitted = stages.with_advice(spec, options, stages.fit_and_verify(spec, options))
    problems = [
        *explain_rule_failure(spec, fitted.verification.systems[units], units),
        *fitted.evidence.advice,
    ]
    assert not [problem for problem in problems if "`" in problem]
    [cure] = [problem for problem in problems if problem.kind == kind]
    cured = make_spec(apply_changes(settings, cure.values["changes"]))
    assert stages.fit_and_verify(cured, options).verification.passed
    assert "within" not in extra or cured.tolerance_in("metric") == 2


@pytest.mark.parametrize(
    ("cause", "column", "table"), [("length", "Length", "measure"), ("sex", "Sex", "adjust")]
)
def test_a_missing_column_is_named(tmp_path, cause, column, table):
    advice = find_advice(tmp_path, cause)
    assert list_cures(advice) == [column]
    assert f'[[{table}]] with `column = "{column}"`' in advice


def test_villages_that_differ_are_named(tmp_path):
    herd = make_herd("sex").rename(columns={"Sex": "Village"})
    advice = " ".join(build(tmp_path, herd).evidence.advice)
    assert list_cures(advice) == ["Village"] and "a card for each" in advice


def test_a_noisy_end_is_cut_off_and_that_cures_it(tmp_path):
    herd = make_herd("range")
    advice = run("build", write_herd(tmp_path, herd).path, "-o", tmp_path / "out", "--only", "card").output
    low = re.search(r"range = \[(\d+), 100\]", advice)[1]
    assert 60 <= int(low) <= 72
    assert list_cures(advice) == ["range"]
    assert "More animals alone are unlikely to help." in text(tmp_path / "out" / tmp_path.name / "report.pdf")


def test_plain_scatter_leaves_only_a_wider_tolerance(tmp_path):
    advice = find_advice(tmp_path, "noise")
    assert list_cures(advice) == []
    assert "That leaves a wider tolerance" in advice
    assert 9 <= float(re.search(r"scatter by about ([\d.]+)%", advice)[1]) <= 11


def test_a_few_weights_in_pounds_are_named_and_no_tolerance_is_offered_for_them(tmp_path):
    herd = make_herd("length")[["Girth", "Weight"]]
    herd["Weight"] = (herd.Girth**2.6 / 2500 * np.random.RandomState(0).normal(1, 0.04, len(herd))).round(1)
    herd.loc[::14, "Weight"] *= 2.2  # too few to fail on accuracy, but all on the unsafe side
    write_herd(tmp_path, herd, POWER + 'loss = "antibiotic"\n[verify]\ntolerance = 20\nholdout = 0\n')
    result = run("build", tmp_path, "-o", tmp_path / "out", "--only", "card")
    assert result.exit_code == 1 and "are wild or get no estimate" in result.stderr
    assert "would hold" not in result.stderr and "by chance" not in result.stderr


@pytest.mark.parametrize("cause", ["form", "wild"])
def test_a_wrong_form_and_wild_rows_are_named(tmp_path, cause):
    assert list_cures(find_advice(tmp_path, cause))[0] == cause


def test_a_good_rule_that_failed_by_chance_needs_more_animals(tmp_path):
    advice = find_advice(tmp_path, "few", seed=7)
    assert list_cures(advice) == ["few"]
    count = int(re.search(r"about (\d+) in all", advice)[1])
    assert count > 40
    assert build(tmp_path, make_herd("few", seed=7, rows=count)).verification.passed


def test_the_test_rows_have_no_say(tmp_path):
    herd = make_herd("length")
    fitted, spec = build(tmp_path, herd), load_spec(tmp_path / "card.toml")
    holdout = fitted.evidence.holdout
    herd.loc[holdout.test.rows - 2, ["Length", "Horn"]] = [60, 9]
    holdout.test.actual[:] = 1
    write_herd(tmp_path, herd)
    assert advise(spec, fitted.verification.systems["metric"], holdout, None) == fitted.evidence.advice
