"""What a card says of itself is true of animals that it has not seen, in every part of its range."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from benchmarks.calibration import Scenario, build_cards
from fieldcard.aids.registry import make_aid
from fieldcard.cli.cures import word_problems
from fieldcard.dataset.load import load_dataset
from fieldcard.dataset.split import split_dataset
from fieldcard.fit.procedure import refit_rule
from fieldcard.rule import Animals
from fieldcard.spec import load_spec
from fieldcard.verify.failure_messages import explain_rule_failure
from fieldcard.verify.verdict import verify_rule
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.stages import fit_and_verify
from tests.herd import GIRTH_SPEC as SPEC

POWER = '[model]\nform = "power"\n'
DUCT = """title = "Duct"
[target]
column = "Flow"
[[measure]]
column = "Width"
range = [0.1, 0.3]
[[measure]]
column = "Speed"
range = [0.3, 4.5]
[model]
formula = "0.8 * Width^2 * Speed"
"""


def write_goats(folder, girth, noise, breed=None):
    weight = girth**2 / 150 * np.exp(np.random.RandomState(0).normal(0, noise, len(girth)))
    breed = np.zeros(len(girth), int) if breed is None else breed
    lines = [f"{w:.2f},{g},kind {b}" for w, g, b in zip(weight, girth, breed, strict=True)]
    (folder / "goats.csv").write_text("\n".join(["Weight,Girth,Breed", *lines]))


def spec_in(folder, text):
    (folder / "card.toml").write_text(text)
    return load_spec(folder / "card.toml")


def verified(folder, text):
    study = fit_and_verify(spec_in(folder, text), Options())
    return study.saved.rule(), study.verification.systems[study.saved.system]


def failed_gates(result):
    return [gate.name for gate in result.steps.gates if not gate.passed]


def girths(low, high, count):
    return np.random.RandomState(low).randint(low, high + 1, count)


@pytest.mark.parametrize(("low", "high"), [(45, 59), (101, 125)])
def test_a_thin_weak_end_fails_and_both_cures_then_pass(tmp_path, low, high):
    girth = np.concatenate([girths(60, 100, 580), girths(low, high, 20)])
    write_goats(tmp_path, girth, np.where(np.arange(600) < 580, 0.03, 0.35))
    _, result = verified(tmp_path, SPEC + POWER)
    assert failed_gates(result) == ["weak spot"]
    assert not any(aid.passed for aid in result.aids.values())
    problems = explain_rule_failure(load_spec(tmp_path / "card.toml"), result, "metric")
    tolerance, limits = re.findall("`(.*?)`", " ".join(word_problems(problems)))
    assert verified(tmp_path, f"{SPEC}{POWER}[verify]\n{tolerance}")[1].passed
    assert verified(tmp_path, f"{SPEC}{limits}\n{POWER}")[1].passed
    cut = result.steps.supported
    assert 55 <= cut.low <= 65 and 95 <= cut.high <= 108


def test_a_weak_level_fails_and_is_saved_with_its_score(tmp_path):
    breed = np.minimum(np.arange(600) % 25, 3)
    write_goats(tmp_path, girths(60, 100, 600), np.where(breed == 0, 0.25, 0.03), breed)
    _, result = verified(tmp_path, f'{SPEC}[[adjust]]\ncolumn = "Breed"\n{POWER}')
    assert failed_gates(result) == ["weak spot"]
    assert [(s.group.levels, s.score.rows) for s in result.subgroups if s.weak] == [(("kind 0",), 24)]


def test_thirty_test_rows_mean_thirty_animals(tmp_path):
    write_goats(tmp_path, girths(60, 100, 400), 0.03)
    rows = load_dataset(spec_in(tmp_path, SPEC))
    assert split_dataset(replace(rows, individuals=np.arange(400) // 4), 20, 42)[1] is None
    train, test = split_dataset(replace(rows, individuals=np.arange(400) // 2), 20, 42)
    assert len(set(test.individuals)) == 40 and not set(test.individuals) & set(train.individuals)


def test_test_rows_have_no_say_in_an_aids_design(tmp_path):
    write_goats(tmp_path, girths(60, 100, 300), 0.04)
    rule, before = verified(tmp_path, SPEC + POWER)
    rows = load_dataset(spec := load_spec(tmp_path / "card.toml"))
    spoilt = rows.actual.copy()
    spoilt[np.random.RandomState(42).permutation(300)[240:]] *= 1.2
    _, after, _ = verify_rule(spec, rule, replace(rows, actual=spoilt), partial(refit_rule, spec))
    assert before.passed and not after.passed
    assert [aid.design for aid in after.aids.values()] == [aid.design for aid in before.aids.values()]


def test_an_aid_reads_as_closely_as_it_says_between_its_rows(tmp_path):
    rule, result = verified(tmp_path, DUCT)
    width, speed = (x.ravel() for x in np.meshgrid(np.geomspace(0.1, 0.3, 301), np.geomspace(0.3, 4.5, 301)))
    for name in ("table", "nomogram", "pocket nomogram"):
        aid = result.aids[name]
        read = make_aid(name, aid.design, rule).read(Animals({"Width": width, "Speed": speed}, {}))
        errors = 100 * np.abs(read / (0.8 * width**2 * speed) - 1)
        assert aid.passed and np.percentile(errors, 95) <= 10 / 3
        assert 0.7 * aid.reading_error < errors.max() <= aid.reading_error <= 10


def test_data_that_lie_on_a_tables_rows_do_not_vouch_for_what_lies_between(tmp_path):
    write_goats(tmp_path, girths(4, 14, 200), 0.02)
    rule, result = verified(tmp_path, SPEC + POWER)
    between = Animals({"Girth": np.linspace(4, 14, 1001)}, {})
    read = make_aid("table", result.aids["table"].design, rule).read(between)
    assert result.aids["table"].passed
    assert np.percentile(np.abs(read / rule.estimate(between) - 1), 95) < 0.1 / 3


@pytest.mark.parametrize(
    ("divisor", "loss", "safe"),
    [
        (155, "anaesthetic", True),
        (150, "anaesthetic", False),
        (155, "antibiotic", False),
        (145, "antibiotic", True),
    ],
)
def test_a_formula_errs_safe_only_if_its_data_show_it(tmp_path, divisor, loss, safe):
    write_goats(tmp_path, girths(60, 100, 80), 0.03)
    _, result = verified(tmp_path, f'{SPEC}[model]\nformula = "Girth^2 / {divisor}"\nloss = "{loss}"')
    assert (result.errs_safe, result.checked) == (safe, {})


def test_a_formula_records_the_part_of_its_range_that_was_checked(tmp_path):
    write_goats(tmp_path, np.arange(70, 91).repeat(3), 0.03)
    _, result = verified(tmp_path, f'{SPEC}range = [50, 120]\n[model]\nformula = "Girth^2 / 150"')
    assert result.checked == {"Girth": (70, 90), "Weight": (32.7, 54)}


@pytest.mark.parametrize(
    "scenario", [Scenario("few", 15), Scenario("farms", 60, farms=4)], ids=lambda s: s.name
)
def test_small_herds_do_not_overclaim(scenario):
    cards = build_cards(scenario, 6)
    assert len(cards) >= 5
    assert sum(bool(card.dose) for card in cards) >= 4
    assert all(claim.stated <= claim.truth + 5 for card in cards for claim in card if claim)
