"""Faults that would part a dose from what a reader needs in order to give it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from weasyprint.formatting_structure.boxes import TableBox, TableCellBox, TextBox

from fieldcard.render.pdf.layout_boxes import LayoutBox, has_class, walk


def find_dose_faults(pages: list[LayoutBox], beside_doses: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """Yield each fault in words. A cell with an amount names its drug in `data-drug`."""
    if not beside_doses:
        return
    # By page number, and by strip on a tape, which is cut from its page.
    texts: defaultdict[tuple[int, int], str] = defaultdict(str)
    dosed: dict[tuple[tuple[int, int], str], None] = {}
    unbroken: Counter[int] = Counter()
    for number, page in enumerate(pages, 1):
        for box, parents in walk(page):
            if isinstance(box, TableBox) and box.element.get("data-unbroken") is not None:
                unbroken[id(box.element)] += 1
            elif isinstance(box, TextBox | TableCellBox):
                strip = next((id(each.element) for each in parents if has_class(each, "strip")), 0)
                if isinstance(box, TextBox):
                    texts[number, strip] += _squeeze(box.text) * (box.style["visibility"] == "visible")
                elif name := box.element.get("data-drug"):
                    dosed[(number, strip), name] = None
    if max(unbroken.values(), default=1) > 1:
        yield "bands that run down two columns are split between pages, which leaves a gap in the weights"
    for place, name in dosed:
        for fact in beside_doses.get(name, ()):
            if _squeeze(fact) not in texts[place]:
                yield f'on page {place[0]}, a dose of {name} stands without "{fact}"'
    # A card's own template may not mark its cells. If it shows a drug, the whole document is searched.
    shown = "".join(texts.values())
    for name, facts in () if dosed else beside_doses.items():
        lacking = [fact for fact in facts if _squeeze(fact) not in shown]
        if lacking and not {*lacking} & {*facts[:3]}:
            yield f'{name} stands without "{lacking[0]}"'


def _squeeze(text: str) -> str:
    return "".join(text.replace("\N{SOFT HYPHEN}", "").split()).casefold()
