import numpy as np
import pytest

from fieldcard.errors import InputError
from tests.fit.herds import fitted, herd, spec_of

HERD = herd(60)
FIRST_IS_ZERO = np.arange(60) > 0


def pens(*groups, **more):
    return [{"column": "pen", "groups": [list(group) for group in groups], **more}]


@pytest.mark.parametrize(
    ("measures", "adjust", "model", "changes", "message"),
    [
        (
            ["girth"],
            [],
            {"form": "power"},
            {"girth": HERD["girth"] * FIRST_IS_ZERO},
            'row 2, column "girth".*log',
        ),
        (
            ["girth"],
            [],
            {"form": "exponential"},
            {"weight": HERD["weight"] * FIRST_IS_ZERO},
            "row 2.*log of zero",
        ),
        (["girth"], [], {}, {"weight": HERD["weight"] - 150}, "percentage.*own unit"),
        (["girth"], [], {}, {"weight": np.full(60, 5)}, '"weight" is constant'),
        ([{"column": "c", "range": (0, 9)}], [], {}, {"c": np.full(60, 5)}, '"c" is constant'),
        (["girth"], ["c"], {}, {"c": ["a"] * 60}, '"c" is constant'),
        (["girth", "c"], [], {}, {"c": HERD["girth"] / 2.54}, '"c" duplicates "girth"'),
        (["girth", "c"], [], {}, {"c": HERD["weight"]}, '"c" duplicates the target'),
        (["girth"], ["pen", "c"], {}, {"c": np.char.add(HERD["pen"], "!")}, '"c" duplicates "pen"'),
        (["girth", "length", "c"], [], {"form": "linear"}, {"c": HERD["girth"] + HERD["length"]}, "repeats"),
        (
            ["c"],
            [],
            {"form": "polynomial", "degree": 3},
            {"c": np.arange(60) % 3},
            "too few different values",
        ),
        (["girth"], [], {}, herd(4), "only 4 rows"),
        (["girth"], [], {"form": "spline", "degree": 3}, herd(8), "at least 10 rows"),
        (["girth"], [], {"form": "polynomial", "degree": 15}, {}, "degree 15"),
        (["girth"], [], {"form": "spline", "knots": [500]}, {}, "knot at 500 is not inside"),
        (["girth"], pens("a", "b"), {}, {}, '"pen" is "c" in some rows, which is in no group'),
        (["girth"], pens("a", "bc", "d"), {}, {}, r"no row has .* \[d\]"),
        (["girth"], [{"column": "pen", "baseline": "z"}], {}, {}, 'baseline "z"'),
    ],
)
def test_a_clear_error(measures, adjust, model, changes, message):
    with pytest.raises(InputError, match=message):
        fitted(spec_of("weight", measures, adjust, **model), HERD | changes)


def test_auto_passes_over_logs_where_there_is_a_zero():
    x = np.linspace(0, 10, 50)
    assert fitted(spec_of("y", ["x"]), {"x": x, "y": 3 * x + np.abs(np.sin(9 * x))}).link == "identity"
