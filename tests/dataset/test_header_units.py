import pytest

from fieldcard.dataset.table import split_unit


@pytest.mark.parametrize(
    ("header", "parts"),
    [
        ("body_mass_lb", ("body_mass", "lb")),
        ("girth_cm", ("girth", "cm")),
        ("Heart girth(cm)", ("Heart girth", "cm")),
        ("body_mass", ("body_mass", "")),
    ],
)
def test_a_header_gives_its_unit(header, parts):
    assert split_unit(header) == parts
