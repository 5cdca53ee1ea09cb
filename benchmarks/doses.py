"""Print seeded cards with eight made-up products, in both systems of units, and check every dose in the PDFs.

Usage: python benchmarks/doses.py [COUNT [FIRST_SEED]]. It exits with 1 if any chart has a fault.
"""

import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

from fieldcard.errors import FieldcardError, PageError

kits = import_module("tests.paper.random_kits")


def try_card(seed: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    for units in ("metric", "imperial"):
        with tempfile.TemporaryDirectory() as scratch:
            try:
                kit, species, chart = kits.print_kit(Path(scratch), seed, units)
            except FieldcardError as error:
                print(seed, units, error, flush=True)
                counts["refused for layout" if isinstance(error, PageError) else "refused by a check"] += 1
                continue
        for fault in kits.find_faults(kit, species, chart):
            print(seed, units, species, fault, flush=True)
            counts["faults"] += 1
        counts["charts read"] += 1
        counts["amounts read"] += sum(bool(row.amount) for drug in chart.values() for row in drug.rows)
    return counts


if __name__ == "__main__":
    count, first = map(int, [*sys.argv[1:3], *("200", "0")[len(sys.argv) - 1 :]])
    with ProcessPoolExecutor() as pool:
        totals = sum(pool.map(try_card, range(first, first + count)), Counter[str]())
    for result in ("charts read", "amounts read", "faults", "refused by a check", "refused for layout"):
        print(f"{totals[result]:6}  {result}")
    raise SystemExit(bool(totals["faults"]))
