import json
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldcard import api
from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.registry import AID_KINDS, make_aid
from fieldcard.dataset.load import load_dataset
from fieldcard.errors import VerificationError
from fieldcard.fit.procedure import fit_rule
from fieldcard.rule import PERCENT
from fieldcard.rule.loss import NAMED_LOSSES
from fieldcard.spec import load_spec
from fieldcard.verify.counting import Errors
from fieldcard.verify.gates import accuracy as gates
from fieldcard.verify.intervals import find_claim
from fieldcard.verify.record import Score
from fieldcard.workflows.pack.rounding_choice import fit_for_paper
from tests.herd import SPEC, edit, text, write_card


def test_error_is_relative_to_the_estimate_and_no_estimate_is_a_miss():
    actual = np.array([110, 90, 111, 89, 100.0])
    assert Errors.of(PERCENT.measure(actual, np.array([100, 100, 100, 100, np.nan]))).within(10) == Score(
        5, 2, 1, 1
    )


@given(
    st.integers(0, 10**6),
    st.integers(30, 200),
    st.sampled_from(list(NAMED_LOSSES.values())),
    st.sampled_from([80, 90, 97.5]),
)
def test_the_tolerance_that_holds_is_the_least_that_passes(seed, rows, loss, share):
    actual, estimates = np.random.RandomState(seed).normal(100, 9, rows).round(), np.full(rows, 100.0)
    errors = Errors.of(PERCENT.measure(actual, estimates))

    def passes(tolerance):
        found = errors.within(tolerance)
        return all(gate.passed for gate in gates.apply_accuracy_gates(found, loss.danger, share, ""))

    assert gates.find_tolerance_that_holds(errors, PERCENT, loss.danger, share) == next(
        filter(passes, range(1, 100))
    )


def test_the_printed_accuracy_is_the_lower_figure_rounded_down():
    assert find_claim(Score(108, 100, 1, 7), Score(541, 497, 0, 0)) == 91
    assert find_claim(Score(14, 14, 0, 0), None) == 85  # 100 × 0.05^(1/14) + 5


@pytest.fixture
def donkeys(data_dir, tmp_path):
    return api.fit("donkeys", out=tmp_path).folder


def test_the_donkey_rule_gives_the_reference_figures(donkeys, data_dir):
    result = api.verify("donkeys", out=donkeys.parent).verification.systems["metric"]
    rows = pd.read_csv(data_dir / "donkeys.csv").query("1.5 <= BCS <= 4 and Weight >= 40")
    rows = rows.iloc[np.random.RandomState(42).permutation(541)[433:]]
    estimate = (
        2 * rows.Girth + rows.Length - 177 + rows.BCS.map({1.5: -6, 2: -6, 2.5: -5, 3: 0, 3.5: 7, 4: 20})
    )
    estimate += rows.Age.map({"<2": -6, "2-5": -3}).fillna(0)
    error = 100 * (rows.Weight - estimate) / estimate
    assert result.steps.score == Score(
        108, (error.abs() <= 10).sum(), (error < -10).sum(), (error > 10).sum()
    )
    assert result.steps.score == Score(108, 100, 1, 7)
    assert all(aid.passed for aid in result.aids.values())
    assert set(result.aids["nomogram"].stresses) == {"0.5 mm slip", "1 cm tape error", "2 cm tape error"}


def test_the_books_rounding_fails_the_rounding_gate(donkeys):
    saved = json.loads((donkeys / "rule.json").read_text())
    saved["rules"]["metric"]["printed"]["expression"]["operands"][1] = 175
    saved["rules"]["metric"]["printed"] |= {
        "effects": [[-6.5, -5.1, 0, 7.4, 20], [-6.5, -3.5, 0]],
    }
    (donkeys / "rule.json").write_text(json.dumps(saved))
    with pytest.raises(VerificationError, match=r"Rounding: \+6\.0\d% training loss"):
        api.verify("donkeys", out=donkeys.parent)


def test_test_rows_take_no_part_in_the_fit(tmp_path):
    card = write_card(tmp_path, spec=SPEC.replace('form = "linear"', ""))
    before = api.fit(card, out=tmp_path / "out").rule.rule()
    rows = pd.read_csv(card / "goats.csv")
    rows.loc[np.random.RandomState(42).permutation(300)[240:], "Weight"] *= 1.08
    rows.to_csv(card / "goats.csv", index=False)
    assert api.fit(card, out=tmp_path / "out").rule.rule().exact == before.exact


@pytest.mark.parametrize(("extra", "rows"), [("", 100), ("[verify]\nholdout = 0", 300)])
@pytest.mark.usefixtures("blank_pdfs")
def test_without_enough_test_rows_the_gates_cross_validate(tmp_path, extra, rows):
    outcome = api.build(write_card(tmp_path, extra, rows=rows), out=tmp_path / "out", only="nomogram")
    result = outcome.verification.systems["metric"]
    assert (result.method, result.steps.score.rows) == ("cross-validation", rows)


def test_a_failure_names_the_tolerance_that_holds_and_the_card_then_prints_it(tmp_path):
    card, out = write_card(tmp_path, noise=0.1), tmp_path / "out"
    with pytest.raises(VerificationError, match="would hold") as failure:
        api.build(card, out=out)
    assert sorted(path.name for path in out.rglob("*.pdf")) == ["report.pdf"]
    [(path, wider)] = failure.value.problems[1].values["changes"]
    setting = f"{path[1]} = {wider}"
    edit(card / "card.toml", "[model]", f"[verify]\n{setting}\n[model]")
    assert f"within {setting.split()[-1]}%" in text(
        api.build(card, out=out, only="card").folder / "en/card.pdf"
    )


@pytest.mark.usefixtures("blank_pdfs")
def test_an_aid_too_coarse_for_precise_data_is_left_out_unless_asked_for(tmp_path):
    card = write_card(
        tmp_path, spec=SPEC.replace("anaesthetic", "relative"), noise=0.001, extra="[verify]\ntolerance = 0.5"
    )
    outcome = api.build(card, out=tmp_path / "out")
    assert not (outcome.folder / "en/nomogram.pdf").exists()
    assert any("nomogram is left out." in note and "95% of readings" in note for note in outcome.notes)
    assert "Use this chart" not in text(outcome.folder / "en/card.pdf")
    with pytest.raises(VerificationError, match="nomogram cannot be printed"):
        api.build(card, out=tmp_path / "out", only="nomogram")


def test_a_formula_without_data_says_that_it_was_not_checked(tmp_path):
    (tmp_path / "card.toml").write_text(
        'title = "Pulse"\nname = "pulse"\n[target]\ncolumn = "hr"\n'
        '[[measure]]\ncolumn = "age"\nrange = [20, 80]\n'
        '[model]\nformula = "208 - 0.7 * age"\ncitation = "A lecture"\n'
    )
    folder = api.build(tmp_path, out=tmp_path / "out").folder
    for kind in ("card", "sheet", "nomogram", "table"):
        printed = text(folder / f"en/{kind}.pdf")
        assert "was not checked" in printed and "A lecture" in printed and "in 100" not in printed


def list_costly_aids(rule, rows):
    """List the aids whose every design reads the rows over 2% worse than the exact fit, by a plain sum."""

    def find_loss(estimates):
        errors = rows.actual / estimates - 1
        return np.sum(np.where(errors < 0, 3, 1) * errors**2)

    costly = {"pocket nomogram", "nomogram", "table"}
    for name in sorted(costly):
        for design in (design for rivals in AID_KINDS[name].designs for design in rivals):
            with suppress(Unsuitable):
                read = make_aid(name, design, rule).read(rows.animals)
                if find_loss(read) <= 1.02 * find_loss(rule.estimate(rows.animals, exact=True)):
                    costly.remove(name)
                    break
    return costly


def test_coarse_rounding_gives_way_only_when_that_saves_an_aid(tmp_path):
    gave_way = []
    for seed in range(4):
        spec = load_spec(write_card(tmp_path, seed=seed, noise=0.03) / "card.toml")
        rows = load_dataset(spec)
        coarse, (used, chosen, _) = fit_rule(spec, rows)[0], fit_for_paper(spec, rows)
        gave_way.append(chosen != coarse)
        assert fit_rule(used, rows)[0] == chosen
        assert chosen == coarse or len(list_costly_aids(chosen, rows)) < len(list_costly_aids(coarse, rows))
    assert any(gave_way) and not all(gave_way)
