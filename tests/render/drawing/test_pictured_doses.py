"""The choice of a syringe, and what the pictures of doses and waiting days must never suggest."""

from base64 import b64decode

import pytest

from fieldcard.aids.pictures import can_draw_route
from fieldcard.render.drawing.label_pictures import draw_course
from fieldcard.render.drawing.pictograms import draw_wait
from fieldcard.render.drawing.svg import Svg
from fieldcard.render.drawing.syringes import LIQUID, Fill, Syringe, draw_syringes
from fieldcard.rule.drug import Course, Drug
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
    assert (syringe.marks * step, [fill[:2] for fill in syringe.list_fills(amount)]) == (
        pytest.approx(barrel),
        fills,
    )


def test_a_large_syringe_keeps_the_numbers_along_its_barrel():
    draw_syringes(svg := Svg(82, 25, ("serif",), str), Syringe(0.01, 50, "syringe"), [Fill(1, 18)], 25)
    drawn = b64decode(svg.image()["src"].partition(",")[2]).decode()
    assert all(f">0.{tenths}<" in drawn for tenths in range(1, 6))


@pytest.mark.parametrize(("days", "shown"), [(14, ">14<"), (0, ">0<"), ("never", ""), (None, ">?<")])
def test_only_a_stated_number_of_days_ends_in_a_tick(days, shown):
    draw_wait(svg := Svg(46, 10, ("serif",), str), "milk", days)
    drawn = b64decode(svg.image()["src"].partition(",")[2]).decode()
    assert (shown in drawn, "#0b6b2e" in drawn) == (True, isinstance(days, int))


@pytest.mark.parametrize(("step", "most"), [(0.5, 10), (1, 15), (0.1, 15), (0.2, 1)])
def test_the_syringes_for_several_places_add_up_and_none_is_over_the_limit(step, most):
    amounts = tuple(round(marks * step, 6) for marks in range(1, 400))
    drug = Drug("Fictazine", "IM", 1, 1, "mL", step, "Nobody", amounts, max_ml_per_site=most)
    syringe = Syringe.of(drug)
    for marks, amount in enumerate(amounts, 1):
        places = []
        for fill in syringe.list_fills(amount, drug.count_sites(amount)):
            assert 0 < fill.marks <= syringe.marks
            for _ in range(fill.times):
                places += [0] * (fill.is_new_place or not places)
                places[-1] += fill.marks
        limit = round(most / step)
        assert (sum(places), len(places)) == (marks, -(-marks // limit)) and max(places) <= limit


@pytest.mark.parametrize(("doses", "hours", "number"), [(2, 48, "2"), (5, 24, "1"), (12, 36, "36")])
def test_a_course_has_a_tool_for_each_dose_and_the_time_between_them(doses, hours, number):
    draw_course(svg := Svg(40, 28, ("serif",), "{:g}".format), Course(doses, hours), "syringe")
    drawn = b64decode(svg.image()["src"].partition(",")[2]).decode()
    assert (drawn.count(LIQUID), drawn.count(f">{number}<")) == (doses, doses - 1)
    assert drawn.count("#ffe66e") == (0 if hours % 24 else doses - 1)  # the suns


def test_a_tablet_is_drawn_only_by_mouth():
    assert [can_draw_route(route, "tablet") for route in ("oral", "SC", "topical")] == [True, False, False]
