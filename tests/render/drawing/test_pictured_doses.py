"""The choice of a syringe, and what the pictures of doses and waiting days must never suggest."""

from base64 import b64decode

import pytest

from fieldcard.render.drawing.pictograms import GREEN, draw_wait
from fieldcard.render.drawing.svg import Svg
from fieldcard.render.drawing.syringes import Syringe, draw_syringes
from fieldcard.rule.drug import Drug
from fieldcard.rule.routes import read_route


@pytest.mark.parametrize(
    "route", ["Into a muscle", "Under the skin.", "IM or SC", "Deep intramuscular injection", "Slow i.v."]
)
def test_a_plain_injection_has_a_needle(route):
    assert read_route(route).is_injected


@pytest.mark.parametrize(
    "route",
    [
        "By mouth",
        "Oral, not IM",
        "Do not inject",
        "IM or by mouth",
        "Intramammary",
        "On the skin",
        "Kwa mdomo",
        ".",
    ],
)
def test_any_other_route_has_none(route):
    assert not read_route(route).is_injected


@pytest.mark.parametrize(
    ("step", "amount", "barrel", "fills"),
    [
        (0.01, 0.65, 1, [(1, 65)]),
        (0.2, 4.2, 5, [(1, 21)]),
        (1, 20, 20, [(1, 20)]),
        (2, 130, 60, [(1, 30), (1, 30), (1, 5)]),
        (1, 300, 60, [(5, 60)]),
        (0.7, 9.1, 14, [(1, 13)]),
    ],
)
def test_the_barrel_is_the_smallest_that_holds_the_dose(step, amount, barrel, fills):
    syringe = Syringe.of(Drug("Fictazine", "By mouth", 1, 1, "mL", step, "Nobody", (step, amount)))
    assert (syringe.marks * step, syringe.list_fills(amount)) == (pytest.approx(barrel), fills)


def test_a_large_syringe_keeps_the_numbers_along_its_barrel():
    draw_syringes(svg := Svg(82, 25, ("serif",), str), Syringe(0.01, 50, has_needle=True), 0.18)
    drawn = b64decode(svg.image()["src"].partition(",")[2]).decode()
    assert all(f">0.{tenths}<" in drawn for tenths in range(1, 6))


@pytest.mark.parametrize(("days", "shown"), [(14, ">14<"), (0, ">0<"), ("never", ""), (None, ">?<")])
def test_only_a_stated_number_of_days_ends_in_a_tick(days, shown):
    draw_wait(svg := Svg(46, 10, ("serif",), str), "milk", days)
    drawn = b64decode(svg.image()["src"].partition(",")[2]).decode()
    assert (shown in drawn, GREEN in drawn) == (True, isinstance(days, int))
