"""Choose the stylesheets that a page can use, since WeasyPrint tries each rule on a great many elements."""

import re
from functools import cache
from xml.etree.ElementTree import Element

from fieldcard.render.assets import read_styles


def choose_styles(page: Element) -> list[str]:
    """Return the shipped stylesheets, but for those whose every rule needs a class that the page lacks."""
    classes = {name for element in page.iter() for name in element.get("class", "").split()}
    return [text for text in read_styles() if any(needed <= classes for needed in _list_needed_classes(text))]


@cache
def _list_needed_classes(style: str) -> set[frozenset[str]]:
    """List the classes that each selector needs. An at-rule needs none, and nor does :not(.name)."""
    plain = re.sub(r"(?s)/\*.*?\*/|\([^()]*\)|\[.*?\]", "", style)
    selectors = ",".join(re.findall(r"([^{};]+)\{", plain)).split(",")
    return {frozenset(re.findall(r"\.([\w-]+)", selector)) for selector in selectors}
