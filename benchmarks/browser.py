"""Time the page of `fieldcard open` in Chromium: its first screen, its dose chart and its printed preview."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Page, sync_playwright

from fieldcard import api
from fieldcard.card_files import MOST_BYTES
from fieldcard.spec.schema import MOST_DRUGS

RUNS = 5
DOSE = """
[[dose]]
drug = "Examplazole {number}"
mg_per_ml = 25
mg_per_kg = {dose}
syringe_step = 0.5
route = "By mouth"
withdrawal = {{ meat = 14, milk = 4 }}
approved_by = "Example Animal Aid"
"""
FRESH = """document.body.dataset.saved !== 'saving'
    && !document.querySelector('[data-panel]:not([data-state=fresh])')"""


def write_card(folder: Path, rows: int, drugs: int) -> None:
    """Write a goat card with made-up drugs. With any rows, it is fitted to as many made-up goats."""
    random = np.random.default_rng(1)
    girth = random.uniform(55, 90, rows)
    length = girth / random.normal(1.15, 0.03, rows)
    weight = girth**2 * length / 11500 * np.exp(random.normal(0, 0.06, rows))
    herd = pd.DataFrame({"Girth (cm)": girth, "Length (cm)": length, "Weight (kg)": weight}).round(2)
    api.new(herd if rows else None, like="goats", out=folder)
    with (folder / "card.toml").open("a", encoding="utf-8") as spec:
        spec.writelines(DOSE.format(number=chr(65 + number), dose=7.5 + number) for number in range(drugs))
    assert all(path.stat().st_size <= MOST_BYTES for path in folder.iterdir())


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "fieldcard", "open", str(folder), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def time_first_screen(page: Page, folder: Path) -> float:
    started = time.perf_counter()
    with serve(folder) as address:
        page.goto(address)
        seconds = time.perf_counter() - started
    time.sleep(2)  # for its worker to end
    return seconds


def time_edits(page: Page, address: str, field: str, write: Callable[[int], str]) -> float:
    """Return the median time from an edit until the panel beside it is up to date."""
    page.goto(address)
    times = []
    for run in range(RUNS + 1):
        started = time.perf_counter()
        if run:
            page.fill(f'[name="{field}"]', write(run))
        while not page.evaluate(FRESH):
            if page.locator("[data-state=stale]").count():
                raise SystemExit(page.inner_text(".result"))
            time.sleep(0.01)
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:])


def main() -> None:
    sizes = {
        "a ready card, 3 products": (0, 3),
        "300 weighed animals, 3 products": (300, 3),
        f"300 weighed animals, {MOST_DRUGS} products": (300, MOST_DRUGS),
        f"20,000 weighed animals, {MOST_DRUGS} products": (20_000, MOST_DRUGS),
    }
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, folder = browser.new_page(viewport={"width": 1366, "height": 768}), Path(scratch)
        for number, size in enumerate(sizes.values()):
            write_card(folder / f"card-{number}", *size)
        first = statistics.median(time_first_screen(page, folder) for _ in range(RUNS))
        print(f"From the command to the first screen: {first:.2f} s\n")
        print("| card | dose chart | printed preview |\n|---|---|---|")
        with serve(folder) as address:
            page.goto(address)
            for number, name in enumerate(sizes):
                card = f"{address.split('?')[0]}p/card-{number}"
                chart = time_edits(page, f"{card}/products", "dose.0.mg_per_kg", lambda run: f"8.{run}")
                preview = time_edits(page, f"{card}/look", "card.organisation", lambda run: f"Office {run}")
                print(f"| {name} | {chart:.2f} s | {preview:.2f} s |", flush=True)


if __name__ == "__main__":
    main()
