"""Limit what is read. Each limit is well above real use, and is checked before the work it would cost."""

from fieldcard.errors import InputError

MOST_UNPACKED_BYTES = 400_000_000  # of a workbook, which is a zip file
MOST_ROWS = 1_000_000
MOST_COLUMNS = 1_000
MOST_CELLS = 30_000_000
MOST_LEVELS = 200
TOP_ROWS = 100  # the header is among these


def check_shape(name: str, rows: int, columns: int) -> None:
    """Stop on a table that is too large. The rows above the data do not count."""
    cure = "Delete the columns that are not needed."
    if rows - TOP_ROWS > MOST_ROWS:
        limit, cure = f"{MOST_ROWS:,} rows", "Use a sample of the rows, or split the file."
    elif columns > MOST_COLUMNS or (rows - TOP_ROWS) * columns > MOST_CELLS:
        limit = f"{MOST_COLUMNS:,} columns" if columns > MOST_COLUMNS else f"{MOST_CELLS:,} cells"
    else:
        return
    raise InputError.of("large data", f"{name} has more than {limit}, which is the limit.", cure)
