"""Time the printing of a pack's PDFs, beside bare WeasyPrint printing the final HTML of each once."""

import gc
import time
from collections.abc import Callable
from functools import cache, partial
from unittest.mock import patch

from timing import Timing, take_median
from weasyprint import CSS, HTML
from weasyprint.text.fonts import FontConfiguration

from fieldcard.bundled import find_spec
from fieldcard.render.document import Document
from fieldcard.render.pdf.fetcher import BASE_URL, Fetcher
from fieldcard.render.pdf.printing import print_document
from fieldcard.render.pdf.style_choice import choose_styles
from fieldcard.spec import load_spec
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.plan import plan_pack
from fieldcard.workflows.pack.print_tasks import PrintTask
from fieldcard.workflows.pack.stages import fit_and_verify

FONTS = FontConfiguration()


@cache
def parse_style(text: str) -> CSS:
    return CSS(string=text)


def find_final_html(document: Document) -> str:
    with patch.object(Document, "html", autospec=True, side_effect=Document.html) as html:
        print_document(document)
    return Document.html(*html.call_args.args)


def print_bare(document: Document, html: str) -> None:
    """WeasyPrint gets the same loaded fonts and parsed styles that fieldcard gives it."""
    source = HTML(string=html, base_url=BASE_URL, url_fetcher=Fetcher(document.assets.files))
    styles = [*map(parse_style, choose_styles(source.etree_element))]
    source.write_pdf(font_config=FONTS, stylesheets=styles, pdf_tags=True)


def time_call(call: Callable[[], object]) -> tuple[float, float]:
    """Each call pays for its own garbage."""
    started, used = time.perf_counter(), time.process_time()
    call()
    gc.collect()
    return time.perf_counter() - started, time.process_time() - used


def time_printing(card: str, lang: str, runs: int) -> list[Timing]:
    """Return fieldcard's time and then WeasyPrint's, in one process whose libraries are loaded."""
    spec, options = load_spec(find_spec(card)), Options(lang=(lang,))
    tasks = plan_pack(fit_and_verify(spec, options), spec, options, []).tasks.values()
    documents = [task.make() for task in tasks if isinstance(task, PrintTask)]
    pairs = [(partial(print_document, d), partial(print_bare, d, find_final_html(d))) for d in documents]
    for _, bare in pairs:
        bare()
    gc.set_threshold(100_000)  # as the command does
    gc.collect()
    gc.freeze()
    totals: list[list[Timing]] = [[], []]
    for _ in range(runs):
        times = [[time_call(call) for call in pair] for pair in pairs]
        for total, own in zip(totals, zip(*times, strict=True), strict=True):
            total.append(Timing(*map(sum, zip(*own, strict=True))))
    return [take_median(total) for total in totals]
