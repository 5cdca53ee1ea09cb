"""Tell an injection from the other ways to give a drug."""

import re

_INJECTED = re.compile(
    r"(give |inject |by |deep |slow |slowly |an? )*"
    r"(injection|inject|in(to)? (a|the) (neck )?(muscle|vein)|under the skin|i\.?[mv]|s\.?[cq]|"
    r"(intramuscular|intravenous|subcutaneous)(ly)?)"
)


def is_injected(route: str) -> bool:
    """Tell whether the whole of a route's text is a known name for an injection. Any doubt means no."""
    parts = re.split(r",| or |/", re.sub(r"(?<=\w) (injection|only)\b", "", route.casefold()))
    named = [re.sub(r"^(injection|injected) ", "", part.strip(" .")) for part in parts]
    return all(map(_INJECTED.fullmatch, named))
