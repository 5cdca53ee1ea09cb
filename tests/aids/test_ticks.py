from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldcard.aids.ticks import Graduation, list_multiples, list_round_steps
from fieldcard.rule.digits import plain, significant
from tests.paper.reader.counting import count_ticks


def labels(ticks):
    return [tick.value for tick in ticks if tick.labelled]


def test_round_steps_and_multiples():
    assert list(list_round_steps(30, 0.2)) == [20, 10, 5, 2, 1, 0.5, 0.2]
    assert list_multiples(0.1, -0.1, 0.4) == [0, 0.1, 0.2, 0.3]


def test_an_even_scale_is_marked_like_a_ruler():
    ticks = Graduation(lambda x: x, 0, 30, 6).ticks()
    assert [tick.value for tick in ticks] == list(range(31))
    assert labels(ticks) == [0, 10, 20, 30]
    assert [tick.rank for tick in ticks[:11]] == [0, 2, 2, 2, 2, 1, 2, 2, 2, 2, 0]


def test_halves_are_shorter_than_wholes():
    ticks = Graduation(lambda x: 1.8 * x, 0, 10, 6).ticks()
    assert [tick.rank for tick in ticks[:5]] == [0, 2, 1, 2, 1]


def test_no_tick_is_finer_than_the_instrument():
    assert [t.value for t in Graduation(lambda x: 20 * x, 2001, 2010, 4, 1).ticks()] == list(
        range(2001, 2011)
    )


def test_a_log_scale_labels_every_decade_and_leaves_no_wide_gap():
    ticks = Graduation(lambda x: 38 * np.log10(x), 0.01, 5000, 5.5).ticks()
    assert {0.01, 0.1, 1, 10, 100, 1000} <= set(labels(ticks))
    assert np.diff([tick.at for tick in ticks]).max() < 2.6


@given(
    low=st.floats(0.01, 1000),
    ratio=st.floats(1.01, 3000),
    power=st.sampled_from([-1, 0, 0.5, 1, 2]),
    length=st.sampled_from([56, 104, 190]),
)
def test_any_scale_can_be_counted_from_its_labels(low, ratio, power, length):
    low, high = significant(low, 4), significant(low * ratio, 4)
    spread = (lambda x: x**power) if power else np.log
    ticks = Graduation(lambda x: length * spread(x) / (spread(high) - spread(low)), low, high, 3.7).ticks()
    places = np.array([tick.at for tick in ticks])
    assert (ticks[0].value, ticks[-1].value) == (low, high)
    assert np.diff(places).min() >= 0.8
    assert np.diff([tick.at for tick in ticks if tick.labelled]).min() >= 3.7
    counted = count_ticks(places, [Decimal(plain(t.value)) if t.labelled else None for t in ticks])
    assert counted == pytest.approx([tick.value for tick in ticks])
