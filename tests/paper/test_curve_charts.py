"""Charts of labelled curves, read from the finished PDF and held against the formula itself."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest

from fieldcard.aids.registry import AID_KINDS

from .random_cards import card
from .reader.curve_charts import CurveChart, dots

HILLS = ("20 + 10 * sin(a) * cos(b) + a", lambda a, b: 20 + 10 * np.sin(a) * np.cos(b) + a, [(0, 5), (0, 4)])
RIDGE = ("a^2 * (5 + sin(b)) + b", lambda a, b: a**2 * (5 + np.sin(b)) + b, [(2, 30), (0, 6)])
LOAN = (
    "a * (b / 1200) / (1 - (1 + b / 1200)^(-12 * c))",
    lambda a, b, c: a * (b / 1200) / (1 - (1 + b / 1200) ** (-12 * c)),
    [(30000, 1000000), (1, 8), (10, 40)],
)
TWO_PAIRS = (
    "sqrt(a * b + a) + (c + d) / (1 + c * d / 20) + 3",
    lambda a, b, c, d: np.sqrt(a * b + a) + (c + d) / (1 + c * d / 20) + 3,
    [(2, 9), (1, 6), (1, 4), (2, 8)],
)


def measure_misalignment(grid, formula, result):
    """How far, in mm, any point of a curve is from where the formula puts it."""

    def find_excess(value, points):
        known = {grid.letters["curves"]: value}
        for place, scale, at in (("side", grid.side, points.imag), ("bottom", grid.bottom, points.real)):
            rates = np.diff(scale.values) / np.diff(scale.places)
            is_even = rates.max() < 1.01 * rates.min()
            to, back = (np.asarray, np.asarray) if is_even else (np.log, np.exp)
            known[grid.letters[place]] = back(np.polyval(np.polyfit(scale.places, to(scale.values), 1), at))
        return formula(known["A"], known["B"]) - known[result]

    worst = 0
    for value, line in grid.curves:
        here, across, up = (find_excess(value, line + move) for move in (0, 0.01, 0.01j))
        worst = max(worst, (0.01 * np.abs(here) / np.hypot(across - here, up - here)).max())
    return worst


def prove(proof_of, text, formula, ranges, paper):
    proof = proof_of(card(text, ranges))
    pages = proof.pages("nomogram", paper)
    name = "nomogram" if paper != "a6" else "pocket nomogram"
    chart = CurveChart(BytesIO(proof.pdf), pages)
    chart.check_legible()
    assert len(chart.grids) == len(ranges) - 1

    values = [x[:150] for x in proof.values]
    known, _ = chart.follow(dict(zip("ABCD", values, strict=False)))
    result = list(known)[-1]
    true, verified = formula(*values), proof.aid(name).base(values, 0)
    errors = 100 * np.abs(known[result] / true - 1)
    assert np.percentile(errors, 95) <= 10 / 3
    assert errors.max() <= 10
    # What was verified is no finer than what this reader gets from the paper.
    assert np.abs(verified / true - 1).mean() > 0.85 * errors.mean() / 100
    assert np.isclose(known[result], verified, rtol=1e-6).mean() > 0.7
    if len(ranges) == 2:
        assert measure_misalignment(chart.grids[0], formula, result) < 0.1
        moved = [(value, line + 0.3 + 0.3j) for value, line in chart.grids[0].curves]
        assert measure_misalignment(replace(chart.grids[0], curves=moved), formula, result) > 0.1

    typical = np.reshape(proof.equation.typical, (-1, 1))
    dashes = np.concatenate([dots(line) for line in chart.dashes])
    for turn in chart.follow(dict(zip("ABCD", typical, strict=False)))[1]:
        assert min(abs(complex(x, -y) - turn[0]) for x, y in chart.page.rings) < 0.8
        assert np.abs(dashes - turn[0]).min() < 0.8
    if paper != "a6":
        answer = proof.example(pages)[1]
        assert float(answer) == pytest.approx(formula(*typical)[0], rel=0.03)
        # Its last digit is one that an eye could judge.
        assert 10.0 ** answer.normalize().as_tuple().exponent >= min(float(answer), np.ptp(true)) / 1000
    return chart


@pytest.mark.parametrize(
    ("case", "paper", "curves"),
    [
        pytest.param(HILLS, "a6", None, id="closed curves"),
        pytest.param(RIDGE, "a4", "A", id="curves of a measure"),
        pytest.param(LOAN, "letter", "C", id="a chain of two"),
        pytest.param(TWO_PAIRS, "a4", "X", id="a chain of three"),
    ],
)
def test_a_chart_of_curves_reads_as_its_formula(proof_of, monkeypatch, case, paper, curves):
    unprinted = ("table", "nomogram" if paper == "a6" else "pocket nomogram")  # which would double the time
    printed = {name: kind for name, kind in AID_KINDS.items() if name not in unprinted}
    monkeypatch.setattr("fieldcard.verify.aids_and_doses.AID_KINDS", printed)
    chart = prove(proof_of, *case, paper)
    assert curves in (None, chart.grids[0].letters["curves"])
