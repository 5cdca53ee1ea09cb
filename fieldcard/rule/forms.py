"""The named forms. Each makes one function of the estimate, its link, a sum of one kind of curve."""

from typing import Literal, NamedTuple

import numpy as np

from fieldcard.rule.animals import Floats

Link = Literal["identity", "log", "sqrt"]


class FormParts(NamedTuple):
    link: Link
    curve: Literal["line", "log", "polynomial", "spline"]


# Among the forms with one link, the simplest comes first.
FORMS = {
    "linear": FormParts("identity", "line"),
    "polynomial": FormParts("identity", "polynomial"),
    "spline": FormParts("identity", "spline"),
    "exponential": FormParts("log", "line"),
    "power": FormParts("log", "log"),
    "root-log": FormParts("sqrt", "log"),
}


def find_link(form: str) -> Link:
    return FORMS[form].link if form in FORMS else "identity"


def apply_link(link: Link, y: Floats) -> Floats:
    return y if link == "identity" else np.log(y) if link == "log" else np.sqrt(y)


def undo_link(link: Link, total: Floats) -> Floats:
    return total if link == "identity" else np.exp(total) if link == "log" else total * total
