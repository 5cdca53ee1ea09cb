"""The sentence that sends a reader to the calculator steps where an aid's band is in doubt."""

from markupsafe import Markup

from fieldcard.aids.aid import Aid
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.rule import PERCENT
from fieldcard.verify.gates.same_band import find_band_margin


def write_band_margin(inputs: PageInputs, *aids: Aid | None, sentence: str = "near_band_edge") -> Markup:
    """Say how near a band's edge these aids can be trusted. A card without doses says nothing."""
    if not inputs.rule.doses:
        return Markup()
    margin = max(find_band_margin(aid, inputs.rule) for aid in aids if aid)
    return inputs.words.say(sentence, margin=inputs.words.error(margin, PERCENT))
