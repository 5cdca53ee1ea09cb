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
import tomlkit
from playwright.sync_api import Page, sync_playwright

from fieldcard import api
from fieldcard.bundled import READY_CARDS
from fieldcard.spec.programme.schema import MOST_SPECIES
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
IS_IDLE = "() => document.body.dataset.saved !== 'saving' && !document.querySelector('[data-state=updating]')"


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


def write_programme(folder: Path, species: int, drugs: int) -> None:
    """Write a programme in which every species gets every drug. Past the ready cards, they are goats."""
    cards = [*READY_CARDS, *(f"herd-{number}" for number in range(species))][:species]
    folder.mkdir()
    for card in set(cards) - set(READY_CARDS):
        api.new(None, like="goats", out=folder / card)
        spec = folder / card / "card.toml"
        spec.write_text(spec.read_text("utf-8").replace('"Goat weight"', f'"{card}"'), "utf-8")
    doses = {f"Examplazole {chr(65 + number)}": 7.5 + number for number in range(drugs)}
    products = [{"name": name, "mg_per_ml": 25, "syringe_step": 0.5, "route": "By mouth"} for name in doses]
    given = [{"product": name, "mg_per_kg": dose} for name, dose in doses.items()]
    settings = {"title": "Animal health", "approved_by": "Example Animal Aid", "product": products}
    text = tomlkit.dumps(settings | {"species": [{"card": card, "dose": given} for card in cards]})
    (folder / "programme.toml").write_text(text, "utf-8")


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
        page.wait_for_function(IS_IDLE, polling=10, timeout=120_000)
        if page.evaluate("!!document.querySelector('[data-state=stale]')"):
            raise SystemExit(page.inner_text(".result"))
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:])


def main() -> None:
    sizes = {
        "a ready card, 3 products": (write_card, 0, 3),
        "300 weighed animals, 3 products": (write_card, 300, 3),
        f"300 weighed animals, {MOST_DRUGS} products": (write_card, 300, MOST_DRUGS),
        "a programme of 3 species, 3 products": (write_programme, 3, 3),
        f"a programme of {MOST_SPECIES} species, {MOST_DRUGS} products": (
            write_programme,
            MOST_SPECIES,
            MOST_DRUGS,
        ),
    }
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, folder = browser.new_page(viewport={"width": 1366, "height": 768}), Path(scratch)
        for number, (write, *size) in enumerate(sizes.values()):
            write(folder / f"card-{number}", *size)
        first = statistics.median(time_first_screen(page, folder) for _ in range(RUNS))
        print(f"From the command to the first screen: {first:.2f} s\n")
        print("| card | dose chart | printed preview |\n|---|---|---|")
        with serve(folder) as address:
            page.goto(address)
            for number, name in enumerate(sizes):
                card = f"{address.split('?')[0]}p/card-{number}"
                is_card = sizes[name][0] is write_card
                step, dose = ("products", "dose") if is_card else ("species/0-0", "species.0.dose")
                chart = time_edits(page, f"{card}/{step}", f"{dose}.0.mg_per_kg", lambda run: f"8.{run}")
                preview = time_edits(
                    page, f"{card}/look", "card." * is_card + "organisation", lambda run: f"Office {run}"
                )
                print(f"| {name} | {chart:.2f} s | {preview:.2f} s |", flush=True)


if __name__ == "__main__":
    main()
