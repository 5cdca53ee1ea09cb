import numpy as np
import pytest

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.sample_animals import sample_animals
from fieldcard.aids.tape.weigh_tape import Tape
from tests.aids.made_up import animals, rule_of
from tests.paper.random_cards import adjustment


@pytest.mark.parametrize(("unit", "mm"), [("cm", 10), ("in", 25.4), ("mm", 1)])
def test_each_mark_is_at_its_true_distance(unit, mm):
    tape = Tape.of(rule_of("a^2 / 100", [(60, 134)], units=[unit]), fine=False)
    values, places = np.array([tick[:2] for tick in tape.lanes[0].scale.ticks]).T
    assert places == pytest.approx(mm * np.sqrt(100 * values), abs=0.005)


def test_it_reads_only_within_the_valid_range():
    tape = Tape.of(rule_of("3 * a - 200", [(90, 134)], units=["cm"]), fine=True)
    np.testing.assert_array_equal(tape.read(animals([100, 89, 135])), [100, np.nan, np.nan])


@pytest.mark.parametrize(
    ("formula", "ranges", "unit", "reason"),
    [
        ("a", [(1, 9)], "years", "a length"),
        ("a + b", [(50, 90), (50, 90)], "cm", "one measure"),
        ("a", [(10, 30)], "mm", "must span"),
        ("a", [(1, 9)], "m", "end within"),
    ],
)
def test_what_cannot_be_a_tape(formula, ranges, unit, reason):
    with pytest.raises(Unsuitable, match=reason):
        Tape.of(rule_of(formula, ranges, units=[unit] * 2), fine=False)


@pytest.mark.parametrize(
    ("formula", "adjust", "effects", "lanes", "starts", "summed"),
    [
        ("a^2 / 80", "add", [(0, 9), (0, 0, 5)], 4, [0], ()),
        ("3 * a - 150", "add", [(-9, 0, 9, 24), (-12, -6, 0)], 4, [0, 20, 40], ()),
        ("600 - 3 * a", "add", [(-9, 0, 9, 24), (-12, -6, 0)], 4, [40, 20, 0], ()),
        ("0.01 * 2^(a / 10)", "multiply", [(0.7, 1, 1.5), (1, 2)], 3, [0, 100], ()),
        # On a curve, an effect is no one distance. Nor can two start lines be 1 mm apart.
        ("a^2 / 80", "add", [(-4, 0, 2), (-9, 0, 9, 24)], 4, [0], (0,)),
        ("3 * a - 150", "add", [(0, 0.3, 20), (0, 0.3, 5)], 3, [0], (1,)),
        ("a^2 / 80", "add", [(0, 1, 2, 3, 4, 5)], 1, [0], (0,)),
    ],
)
def test_it_takes_in_every_adjustment_that_it_can(formula, adjust, effects, lanes, starts, summed):
    rows = [adjustment(f"t{i}", dict(zip("uvwxyz", row, strict=False))) for i, row in enumerate(effects)]
    rule = rule_of(formula, [(90, 134)], units=["cm"], more=f'adjust = "{adjust}"\n' + "".join(rows))
    tape, herd = Tape.of(rule, fine=False), sample_animals(rule)
    assert (len(tape.lanes), tape.plan.summed) == (lanes, summed)
    assert tape.starts == pytest.approx(starts, abs=0.5)
    assert tape.read(herd) == pytest.approx(rule.estimate(herd), rel=0.01)
    assert tape.locate(herd) == pytest.approx(rule.estimate(herd), rel=0.01)


def test_a_curved_lane_is_labelled_in_runs_of_one_round_step():
    (lane,) = Tape.of(rule_of("a^2.6 / 2200", [(45, 100)], units=["cm"]), fine=False).lanes
    steps = np.diff([tick.value for tick in lane.scale.ticks if tick.labelled][1:-1])
    assert set(steps) == {1, 2, 5}
    assert (np.diff(steps) >= 0).all()
