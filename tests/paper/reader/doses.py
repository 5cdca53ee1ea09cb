"""Read a dose chart from its printed text, by where each word stands."""

import re
from typing import NamedTuple

from .counting import require

WEIGHTS = re.compile(r"([\d.]+)(?:–([\d.]+))?")
AMOUNT = re.compile(r"(0\.\d*[1-9]|[1-9]\d*(?:\.\d*[1-9])?) mL|(\d*)([¼½¾]?) tablets?|No dose")
QUARTERS = {"": 0, "¼": 0.25, "½": 0.5, "¾": 0.75}


class Row(NamedTuple):
    band: int
    first: float
    last: float
    amount: float | None


def _column(page, head):
    return [run for run in page.runs if not run.drawn and run.y > head.y and abs(run.x - head.x) < 1]


def read_rows(pages, name):
    """Each band in the columns under a drug's name, or under the last line of it."""
    rows = []
    for page in pages:
        for head in (run for run in page.runs if run.text == name and run.bold):
            end = next(r.y for r in page.runs if r.y > head.y and re.match("Between two|After the", r.text))
            for cell in (
                run
                for run in _column(page, head)
                if run.y < end and re.search("\\d (mL|tab)|[¼½¾]|No dose", run.text)
            ):
                require(
                    found := AMOUNT.fullmatch(cell.text), f'"{cell.text}" is not how an amount is written'
                )
                # "Maximum dose" under an amount lifts it a little above its row.
                left = [run for run in page.runs if -1 < run.y - cell.y < 2.2 and run.right < cell.left]
                mark = max((run for run in left if run.drawn), key=lambda run: run.x)
                weights = WEIGHTS.fullmatch(min((r for r in left if r.x > mark.x), key=lambda r: r.x).text)
                amount = float(found[1]) if found[1] else int(found[2] or 0) + QUARTERS[found[3] or ""]
                rows.append(
                    Row(int(mark.text), float(weights[1]), float(weights[2] or weights[1]), amount or None)
                )
    return sorted(rows)


def read_withdrawal(page, name, food):
    head = next(run for run in page.runs if run.text == name and run.bold)
    row = next(run for run in page.runs if run.text == food and run.y > head.y)
    return " ".join(run.text for run in _column(page, head) if abs(run.y - row.y) < 2.2)
