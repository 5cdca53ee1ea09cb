"""Write the text of a programme to fill in."""

from collections.abc import Sequence

from fieldcard.spec.toml_writing import toml_value

# No blank is a valid value, so a product or a dose that is only half filled in cannot be printed.
_HEAD = """\
# A programme: one kit of drugs, for several species. The manual's page on programmes has every setting.
# To use a line that starts with a setting's name, remove its #. Fill in each figure from the product's label.
title = "Animal health"
languages = ["en"]
# approved_by = ""  # who approves the doses; it is printed with them
# organisation = ""
# contact = ""
# logo = "logo.png"  # an SVG, PNG or JPEG in this folder
# rounds = 1  # treatments in a year, for the order
# wastage = 10  # percent to add to the order

# Repeat these lines for each product. For tablets, use mg_per_tablet in place of mg_per_ml and syringe_step.
# [[product]]
# name = ""
# mg_per_ml = 0
# route = ""  # "By mouth", "Into a muscle", "Under the skin", "Into a vein" or "On the skin"
# syringe_step = 0  # the smallest mark on the syringe, in mL
# pack = 0  # the mL, tablets or sachets in one pack, for the order
"""
_SPECIES = """
[[species]]
card = {card}
# head = 0  # the animals to treat, for the order
# usual_kg = 0  # what one of them usually weighs

# Repeat these lines for each product that this species gets.
# [[species.dose]]
# product = ""  # the name of a product above
# mg_per_kg = 0
# safe_range = [0, 0]  # the lowest and highest safe dose, in mg/kg
# safe_side = ""  # "high" if too little is the danger, "low" if too much is; or leave this line out
# withdrawal = {{ meat = "?", milk = "?" }}  # each is a number of days, "60 hours" or "never"
"""


def write_programme_text(cards: Sequence[str]) -> str:
    """Each card is a ready card's name, or the path from the programme's folder to one of the user's own."""
    return _HEAD + "".join(_SPECIES.format(card=toml_value(card)) for card in cards)
