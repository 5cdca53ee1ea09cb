"""Links: the function of the estimate that each fitted form makes a sum of terms."""

from typing import Literal

import numpy as np

from fieldcard.rule.animals import Floats

Link = Literal["identity", "log", "sqrt"]


def find_link(form: str) -> Link:
    return "log" if form in ("exponential", "power") else "sqrt" if form == "root-log" else "identity"


def apply_link(link: Link, y: Floats) -> Floats:
    return y if link == "identity" else np.log(y) if link == "log" else np.sqrt(y)


def undo_link(link: Link, total: Floats) -> Floats:
    return total if link == "identity" else np.exp(total) if link == "log" else total * total
