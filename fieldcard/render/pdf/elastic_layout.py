"""Share each page's spare height among its elastic parts: the drawing or chart first, then the gaps."""

from collections.abc import Mapping

from weasyprint.formatting_structure.boxes import BlockBox, BlockLevelBox, TableCellBox

from fieldcard.render.pdf.layout_boxes import MM, LayoutBox, Parents, walk

SAFETY = 0.3  # mm, so that rounding never tips a full page over


def share_spare_height(
    pages: list[LayoutBox], limits: Mapping[str, tuple[float, float]], held_back: float
) -> dict[str, float]:
    """Return the height in mm for each part, from pages laid out with every part at its least."""
    heights: dict[str, float] = {}
    for page in pages:
        root = page.children[0]
        spare = page.content_box_y() + page.height - _content_bottom(root.children[0])
        slack = spare / MM - SAFETY - held_back
        parts: dict[str, Parents] = {}
        for box, parents in walk(root):
            if isinstance(box, BlockLevelBox) and (name := box.element.get("data-room")) in limits:
                parts.setdefault(name, parents)
        gaps = [name for name in parts if name.startswith("gap")]
        # Parts that stand side by side in one row grow into the same spare height.
        rows: dict[int, list[tuple[str, float]]] = {}
        for name, parents in parts.items():
            if name not in (*gaps, "rest"):
                cell = next((i for i, box in enumerate(parents) if isinstance(box, TableCellBox)), None)
                free = _free_height(parents[cell - 1], parents[cell]) if cell else 0
                rows.setdefault(id(parents[cell - 1] if cell else name), []).append((name, free))
        reserved = min(0.4 * max(slack, 0), sum(limits[name][1] - limits[name][0] for name in gaps))
        slack -= reserved
        for row in rows.values():
            growth = max(0, min(slack, *(limits[name][1] - limits[name][0] - free for name, free in row)))
            heights |= {name: min(limits[name][1], limits[name][0] + free + growth) for name, free in row}
            slack -= growth
        slack = max(0, slack + reserved)
        for name in gaps:
            heights[name] = min(limits[name][1], limits[name][0] + slack / len(gaps))
        if "rest" in parts:
            heights["rest"] = slack - sum(heights[name] - limits[name][0] for name in gaps)
    return heights


def _free_height(row: LayoutBox, cell: LayoutBox) -> float:
    """Return how much shorter than its row a cell's content is, in mm."""
    # The margin of a last child can hang out of its parent, and the cell must hold that too.
    bottom, box = _content_bottom(cell), cell
    while box.children and isinstance(box := box.children[-1], BlockBox) and box.is_in_normal_flow():
        bottom = max(bottom, _content_bottom(box))
    return max(0.0, float(row.height - (bottom - cell.content_box_y())) / MM - SAFETY)


def _content_bottom(box: LayoutBox) -> float:
    bottoms = (each.position_y + each.margin_height() for each in box.children if each.is_in_normal_flow())
    return float(max(bottoms, default=box.position_y))
