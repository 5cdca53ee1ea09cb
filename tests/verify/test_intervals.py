from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldcard.verify.intervals import clearly_fails, interval, is_close
from fieldcard.verify.record import Score


def chance(counts, rows, percent):
    p = percent / 100
    return sum(comb(rows, k) * p**k * (1 - p) ** (rows - k) for k in counts)


@given(st.integers(1, 150).flatmap(lambda rows: st.tuples(st.integers(0, rows), st.just(rows))))
def test_each_limit_leaves_one_chance_in_forty(case):
    count, rows = case
    low, high = interval(count, rows)
    assert chance(range(count, rows + 1), rows, low) == pytest.approx(0.025 if count else 1, abs=1e-5)
    assert chance(range(count + 1), rows, high) == pytest.approx(0.025 if count < rows else 1, abs=1e-5)


@pytest.mark.parametrize(
    ("score", "danger", "close", "fails"),
    [
        (Score(108, 100, 1, 7), "over", True, False),
        (Score(1000, 960, 10, 30), "over", False, False),
        (Score(1000, 950, 45, 5), "over", True, False),
        (Score(1000, 920, 80, 0), "over", False, True),
        (Score(1000, 920, 80, 0), "under", False, False),
        (Score(100, 70, 0, 30), None, False, True),
    ],
)
def test_a_verdict_is_close_only_when_chance_could_turn_it(score, danger, close, fails):
    assert (is_close(score, danger, 90), clearly_fails(score, danger, 90)) == (close, fails)
