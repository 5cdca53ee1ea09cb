import subprocess
import sys
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import beta

from fieldcard.verify.counting import Errors
from fieldcard.verify.intervals import clearly_fails, find_claim, find_share_interval, is_close
from fieldcard.verify.record import Score


def interval(count, rows):
    return find_share_interval(Score(rows, count, 0, 0))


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


@pytest.mark.parametrize(("count", "rows"), [(0.4, 1), (13.6, 15), (493, 541), (912_345, 10**6), (3, 10**6)])
def test_limits_match_scipys_for_parts_of_animals_and_for_a_million(count, rows):
    expected = beta.ppf(0.025, count, rows - count + 1), beta.ppf(0.975, count + 1, rows - count)
    assert interval(count, rows) == pytest.approx(100 * np.array(expected), abs=1e-5)


@pytest.mark.parametrize(("within", "rows"), [(15, 15), (24, 25), (55, 60), (493, 541)])
def test_the_claim_is_at_most_five_points_above_the_lower_bound(within, rows):
    bound = 100 * beta.ppf(0.05, within, rows - within + 1)
    assert find_claim(Score(rows, within, 0, 0)) == int(min(100 * within / rows, bound + 5))


def test_an_animal_counts_once_however_often_it_is_weighed():
    errors, animals = np.array([0.0] * 50 + [20, -20, 0, -20, 0]), np.array([7] * 50 + [1, 2, 3, 4, 4])
    assert Errors.of(errors, animals, animals).within(10) == Score(5, 2, 2, 1)


def test_herds_count_for_less_only_as_far_as_their_animals_miss_alike():
    random, farm = np.random.RandomState(0), np.repeat(np.arange(10), 40)
    scatter, offset = random.normal(0, 5, 400), random.normal(0, 5, 10)[farm]
    unlike, alike = (Errors.of(errors, None, farm).within(10) for errors in (scatter, scatter + offset))
    assert 10 <= alike.independent < (unlike.independent or 400) / 3
    assert np.ptp(find_share_interval(alike)) > 2 * np.ptp(interval(alike.within, 400))


def test_many_looks_need_stronger_evidence():
    score = Score(20, 12, 0, 8)
    assert 0.025 / 30 < chance(range(8, 21), 20, 15) < 0.025
    assert clearly_fails(score, None, 90, margin=5)
    assert not clearly_fails(score, None, 90, margin=5, looks=30)


def test_printing_a_saved_card_needs_no_scipy():
    code = "import sys, fieldcard.render.job, fieldcard.verify.verdict; sys.exit('scipy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
