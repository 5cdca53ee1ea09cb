"""A data file, read into a Table."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np

from fieldcard.dataset.table import Table, columns_of


def read_table(
    path: Path, *, sheet: str | None = None, encoding: str | None = None, decimal: str | None = None
) -> Table:
    lines = path.read_text(encoding=encoding or "utf-8-sig", errors="replace").splitlines()
    start = next(i for i, line in enumerate(lines) if line and not line.endswith(",") and ",," not in line)
    rows = csv.reader(lines[start:], delimiter=";" if ";" in lines[start] else ",")
    headers = next(rows)
    columns = tuple(replace(c, header=h) for c, h in zip(columns_of(rows), headers, strict=False))
    count = len(columns[0].codes)
    return Table(path.name, columns, np.arange(count) + start + 2, np.zeros(count, bool), decimal)
