"""What pictures.pdf shows of a drug above its amounts: each instruction as a picture over its words."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from markupsafe import Markup

from fieldcard.language.words import Words
from fieldcard.render.doses.drug_words import DrugText, write_course, write_route
from fieldcard.render.drawing import label_pictures, route_pictures
from fieldcard.render.drawing.artwork import Landmarks
from fieldcard.render.drawing.route_pictures import draw_route, name_tool
from fieldcard.render.drawing.svg import Svg
from fieldcard.rule.drug import MILKING, PREGNANT, Drug
from fieldcard.rule.routes import read_route


class DrugPanel(NamedTuple):
    words: Markup
    draw: Callable[[Svg], None] | None = None
    height: float = 0  # of the picture, as a share of its width
    is_warning: bool = False


def list_panels(words: Words, drug: Drug, text: DrugText, animal: Landmarks) -> list[DrugPanel]:
    """The exclusions are first, since they decide whether a dose is given at all."""
    tool, panels = name_tool(drug), []
    if drawn := [each for each in (MILKING, PREGNANT) if each in drug.exclusions]:
        draw = partial(label_pictures.draw_exclusions, exclusions=drawn, animal=animal, tool=tool)
        panels.append(DrugPanel(text.exclusions, draw, 0.35 * len(drawn), is_warning=True))
    elif text.exclusions:
        panels.append(DrugPanel(text.exclusions, is_warning=True))
    route = partial(draw_route, drug=drug, animal=animal)
    panels.append(DrugPanel(write_route(words, drug), route, route_pictures.HEIGHT / route_pictures.WIDTH))
    if drug.course:
        course = partial(label_pictures.draw_course, course=drug.course, tool=tool)
        panels.append(
            DrugPanel(
                write_course(words, drug), course, 0.23 * label_pictures.count_course_lines(drug.course)
            )
        )
    if drug.powder:
        is_injected = read_route(drug.route).is_injected
        draw = partial(label_pictures.draw_mixing, powder=drug.powder, is_injected=is_injected)
        panels.append(DrugPanel(text.mixing, draw, 0.31))
    if drug.max_ml_per_site:
        is_shared = any(drug.count_sites(amount) > 1 for amount in drug.amounts if amount)
        picture = (label_pictures.draw_places, 0.23) if is_shared else (None, 0)
        panels.append(DrugPanel(text.site_limit, *picture))
    if text.note:
        panels.append(DrugPanel(text.note, is_warning=True))
    return panels
