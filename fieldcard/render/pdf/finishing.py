"""The last changes to WeasyPrint's PDF before it is written."""

from io import BytesIO
from typing import Any

import pydyf
from fontTools.ttLib import TTFont

_FONT_DATE = 2_082_844_800  # 1970, in seconds since 1904


def finish_pdf(document: Any, pdf: Any) -> None:
    for page in pdf.objects:
        if isinstance(page, dict) and "BleedBox" in page:
            page["BleedBox"] = page["MediaBox"]  # WeasyPrint stops the bleed at 10 pt
    # A printer that shrinks the page to fit would make a tape wrong.
    pdf.catalog["ViewerPreferences"] = pydyf.Dictionary({"PrintScaling": "/None", "DisplayDocTitle": "true"})
    _undate_fonts(pdf)


def _undate_fonts(pdf: Any) -> None:
    """Remove the time that fontTools stamps on each font that WeasyPrint has it change."""
    for stream in pdf.objects:
        if isinstance(stream, pydyf.Stream) and (
            "Length1" in stream.extra or stream.extra.get("Subtype") == "/OpenType"
        ):
            font = TTFont(BytesIO(stream.stream[0]), fontNumber=0, recalcBBoxes=False, recalcTimestamp=False)
            font["head"].created = font["head"].modified = _FONT_DATE
            font.save(undated := BytesIO())
            stream.stream = [undated.getvalue()]
            if "Length1" in stream.extra:
                stream.extra["Length1"] = len(stream.stream[0])
