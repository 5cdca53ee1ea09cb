"""Lay a finished card out several times on office paper."""

from io import BytesIO
from itertools import cycle
from math import prod

from fieldcard.errors import InputError
from fieldcard.render.paper import PAPERS

POINTS = 72 / 25.4  # in a mm
MARK = 4 * POINTS  # within the card's own margin, since A6 cards fill an A4 sheet to its edges


def impose(pdf: bytes, paper: str) -> bytes:
    """Lay out a grid of copies at exact size, for duplex printing that flips on the long edge.

    The cards lie on their sides if more then fit. Every copy is the same and the grid is centred, so each
    back lands behind a front.
    """
    from pypdf import PdfReader, PdfWriter, Transformation
    from pypdf.generic import ContentStream, NameObject, TextStringObject

    reader, writer = PdfReader(BytesIO(pdf)), PdfWriter()
    width, height = float(reader.pages[0].mediabox.width), float(reader.pages[0].mediabox.height)
    sheet_width, sheet_height = PAPERS[paper].width * POINTS, PAPERS[paper].height * POINTS

    def count(width: float, height: float) -> tuple[int, int]:
        return int(sheet_width / width + 1e-3), int(sheet_height / height + 1e-3)

    placings = [Transformation()] * 2  # of a front and of a back
    if prod(count(height, width)) > prod(count(width, height)):
        width, height = height, width
        # The flip swaps left and right, so a front's top points left and a back's top points right.
        placings = [
            Transformation().rotate(90).translate(width, 0),
            Transformation().rotate(-90).translate(0, height),
        ]
    across, down = count(width, height)
    if not across * down:
        raise InputError.of("card too large", f"The card is too large to be laid out on {paper} paper.")
    xs = [(sheet_width - across * width) / 2 + i * width for i in range(across + 1)]
    ys = [(sheet_height - down * height) / 2 + i * height for i in range(down + 1)]
    lines = [(x, y - MARK, x, y + MARK) for x in xs for y in ys]
    lines += [(x - MARK, y, x + MARK, y) for x in xs for y in ys]
    # A printer cannot reach the sheet's edge, so there the marks run on between the cards.
    lines += [(x, y, x, y + 3 * MARK * way) for x in xs[1:-1] for y, way in ((ys[0], 1), (ys[-1], -1))]
    lines += [(x, y, x + 3 * MARK * way, y) for y in ys[1:-1] for x, way in ((xs[0], 1), (xs[-1], -1))]
    marks = "0.5 w " + " ".join(f"{a:.3f} {b:.3f} m {c:.3f} {d:.3f} l" for a, b, c, d in lines) + " S"
    for side, placing in zip(reader.pages, cycle(placings)):
        sheet = writer.add_blank_page(sheet_width, sheet_height)
        content = ContentStream(None, writer)
        content.set_data(marks.encode())
        sheet.replace_contents(content)
        for x in xs[:-1]:
            for y in ys[:-1]:
                sheet.merge_transformed_page(side, placing.translate(x, y))
        sheet.compress_content_streams()
    if len(reader.pages) % 2:
        writer.add_blank_page()
    writer.add_metadata(reader.metadata or {})
    writer.root_object[NameObject("/Lang")] = TextStringObject(reader.root_object["/Lang"])
    preferences = writer.create_viewer_preferences()
    for key, value in (("/PrintScaling", "/None"), ("/Duplex", "/DuplexFlipLongEdge")):
        preferences[NameObject(key)] = NameObject(value)
    writer.write(output := BytesIO())
    return output.getvalue()
