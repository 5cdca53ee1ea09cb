import numpy as np
import pytest

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.scale import Scale, TickSpacing, measure_width

AT = np.linspace(0, 100, 4001)


def labelled(scale):
    return {round(tick.at, 2): tick.value for tick in scale.ticks if tick.labelled}


def test_it_is_read_to_the_nearest_half_division():
    scale = Scale.between(0, 100, lambda x: x, TickSpacing(6))
    assert scale.value_at(np.array([40.2, 40.3, 40.8, 120])).tolist() == [40, 40.5, 41, 100]


def test_a_falling_scale_finds_its_values():
    scale = Scale.between(0, 100, lambda x: 100 - x, TickSpacing(6))
    assert scale.place(np.array([0, 30.4])).tolist() == [100, 69.5]


def test_a_turn_is_labelled_at_its_peak():
    scale = Scale.of_curve(AT, 500.37 - (AT - 40) ** 2 / 10, TickSpacing(4))
    assert labelled(scale)[40] == 500
    assert scale.value_at(AT) == pytest.approx(500.37 - (AT - 40) ** 2 / 10, abs=6)


@pytest.mark.parametrize("turn", np.arange(0.5, 12, 0.5))
@pytest.mark.parametrize("finest", [0, 1])
def test_a_turn_near_an_end_crowds_no_label(turn, finest):
    places = [
        tick.at
        for tick in Scale.of_curve(AT, (AT - turn) ** 2 / 100, TickSpacing(4, finest), finest).ticks
        if tick.labelled
    ]
    assert np.diff(places).min() >= 4
    assert places[0] < 6.5


def test_a_wiggle_too_short_to_label_is_passed_over():
    scale = Scale.of_curve(AT, np.interp(AT, [0, 50, 51, 100], [0, 50, 49.5, 100]), TickSpacing(4))
    assert np.diff([tick.value for tick in scale.ticks]).min() > 0
    assert np.diff([tick.at for tick in scale.ticks]).min() >= 0.8


def test_a_level_stretch_keeps_its_end():
    ends = labelled(Scale.of_curve(AT, 80 - np.maximum(AT - 30, 0), TickSpacing(4)))
    assert (ends[0], ends[100]) == (80, 10)


@pytest.mark.parametrize("values", [np.ones_like(AT), np.where(AT > 50, np.inf, AT)])
def test_a_constant_or_endless_curve_is_unsuitable(values):
    with pytest.raises(Unsuitable):
        Scale.of_curve(AT, values, TickSpacing(4))


def test_room_is_kept_for_the_nought_that_tells_decimals_from_thousands():
    assert measure_width("1.234") == measure_width("1.2345") > measure_width("0.234")
