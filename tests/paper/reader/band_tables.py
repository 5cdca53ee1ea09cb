"""Find a band on the front of a dosing card, from nothing but where its numbers stand."""

import re
from itertools import groupby

RANGE = re.compile(r"([\d.]+)(?:–([\d.]+))?")


def list_lines(runs):
    ordered = sorted(runs, key=lambda run: run.y)
    lines = []
    for run in ordered:
        if not lines or run.y - lines[-1][0].y > 1:
            lines.append([])
        lines[-1].append(run)
    return [sorted(line, key=lambda run: run.x) for line in lines]


def read_grids(pages, rtl=False):
    """Return each grid as {head: [(number, band), ...]} from top to bottom. A cross has no band."""
    grids = []
    for page in pages:
        heads = []
        for line in list_lines(run for run in page.runs if run.drawn):
            stub, *cells = line[::-1] if rtl else line
            if stub.text in ("A", "B") and cells:
                heads = cells
                if not grids or float(heads[0].text) in grids[-1]:
                    grids.append({})
                grids[-1] |= {float(head.text): [] for head in heads}
            elif heads:
                band = int(stub.text) if stub.bold else None
                for cell in cells if stub.bold else line:
                    (head,) = (head for head in heads if abs(head.x - cell.x) < 0.5)
                    assert cell.points >= 8
                    grids[-1][float(head.text)].append((float(cell.text), band))
                heads = heads if stub.bold else []
    return grids


def find_in_grid(grid, across, down):
    """Take the number itself, or else the nearest smaller one."""
    return max((cell for cell in grid.get(across, []) if cell[0] <= down), default=(0, None))[1]


def read_lists(pages):
    """Return each table as its columns from left to right, each a list of (first, last, band)."""
    rows = []
    for page in pages:
        for line in list_lines(page.runs):
            ranges = [run for run in line if run.bold and not run.drawn and RANGE.fullmatch(run.text)]
            marks = [run for run in line if run.drawn]
            rows.append(
                (ranges, int(marks[0].text)) if ranges and marks and marks[0].x > ranges[0].x else None
            )
    tables = []
    for is_table, own in groupby(rows, bool):
        if is_table:
            columns = {}
            for ranges, band in own:
                for run in ranges:
                    first, last = RANGE.fullmatch(run.text).groups()
                    at = next((x for x in columns if abs(x - run.x) < 2), run.x)
                    columns.setdefault(at, []).append((float(first), float(last or first), band))
            tables.append([columns[x] for x in sorted(columns)])
    return tables
