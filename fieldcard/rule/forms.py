"""In each named form, a function of the estimate (the link) is a sum of one curve for each measure."""

from typing import Literal, NamedTuple

import numpy as np

from fieldcard.rule.animals import Floats

Link = Literal["identity", "log", "sqrt"]


class FormParts(NamedTuple):
    link: Link
    curve: Literal["line", "log", "polynomial", "spline", "log-polynomial"]

    @property
    def logs_measures(self) -> bool:
        return self.curve in ("log", "log-polynomial")


# Among the forms with one link, the simplest comes first.
FORMS = {
    "linear": FormParts("identity", "line"),
    "polynomial": FormParts("identity", "polynomial"),
    "spline": FormParts("identity", "spline"),
    "exponential": FormParts("log", "line"),
    "power": FormParts("log", "log"),
    "log-polynomial": FormParts("log", "log-polynomial"),
    "root-log": FormParts("sqrt", "log"),
}


def apply_link(link: Link, y: Floats) -> Floats:
    return y if link == "identity" else np.log(y) if link == "log" else np.sqrt(y)
