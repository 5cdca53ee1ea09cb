import numpy as np
import pytest

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.tape.weigh_tape import Tape
from tests.aids.made_up import animals, rule_of


@pytest.mark.parametrize(("unit", "mm"), [("cm", 10), ("in", 25.4), ("mm", 1)])
def test_each_mark_is_at_its_true_distance(unit, mm):
    tape = Tape.of(rule_of("a^2 / 100", [(60, 134)], units=[unit]), fine=False)
    values, places = np.array([tick[:2] for tick in tape.scale.ticks]).T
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
