"""Time fieldcard, beside R's rms and PyNomo where they are installed. Prints Markdown tables.

    make benchmark

It needs $FIELDCARD_DATA. For the peers: `apt-get install r-cran-rms texlive-latex-base
texlive-fonts-recommended`. PyNomo is installed into benchmarks/.peers.

Name parts to run only those: peers, releases, watch, commands, python. If $FIELDCARD_EARLIER is the
`fieldcard` program of another release, the part `releases` times it too.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from timing import FIELDCARD, FRESH, Command, in_turn, time_watch

from fieldcard import api
from fieldcard.aids.table.lookup_table import LookupTable
from fieldcard.bundled import CARDS
from fieldcard.exports.registry import EXPORT_FILES
from fieldcard.render.job import build_document
from fieldcard.render.pdf.printing import print_document
from fieldcard.workflows.pack.items import PrintSettings
from fieldcard.workflows.pack.printable import PrintableCard

HERE = Path(__file__).resolve().parent
DATA = Path(os.environ["FIELDCARD_DATA"]).resolve()
EARLIER = os.environ.get("FIELDCARD_EARLIER")
RULE = "donkeys/rule.json"
FORMS = ("linear", "polynomial", "spline", "exponential", "power", "root-log", "auto")
PENDULUM = """title = "Compound pendulum"
target = { column = "Length", unit = "m" }
measure = [{ column = "a", unit = "m", range = [0.25, 2] }, { column = "b", unit = "m", range = [0.25, 2] }]
model.formula = "(a^2 + b^2) / (a + b)"
"""


def pynomo() -> Command | None:
    python = HERE / ".peers/bin/python"
    if not shutil.which("latex"):
        return None
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", HERE / ".peers"], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "pynomo", "pyx", "scipy", "six"], check=True)
    return [python, HERE / "peers/pynomo_charts.py"]


def rms() -> Command | None:
    script = HERE / "peers/fit_and_chart.R"
    return ["Rscript", script, DATA / "donkeys.csv", "rms.pdf"] if shutil.which("Rscript") else None


def card(folder: Path, name: str, data: Path, columns: tuple[str, ...], form: str, tolerance: int) -> str:
    target, *measures = columns
    lines = [f'title = "{name}"', f'data.file = "{data}"', f'target = {{ column = "{target}", unit = "kg" }}']
    lines += [f'model.form = "{form}"', f"verify.tolerance = {tolerance}"]
    lines += [f'[[measure]]\ncolumn = "{measure}"\nunit = "cm"' for measure in measures]
    (folder / name).mkdir()
    (folder / name / "card.toml").write_text("\n".join(lines))
    return name


def herd(path: Path, rows: int, seed: int, places: int = 0) -> Path:
    random = np.random.RandomState(seed)
    girth = random.uniform(90, 134, rows).round(places)
    length = (0.5 * girth + random.uniform(25, 44, rows)).round(places)
    weight = girth**2.1 * length**0.7 / 3600 * random.lognormal(0, 0.06, rows)
    table = np.column_stack([girth, length, weight])
    line = f"%.{places}f,%.{places}f,3,5-10,%.{places or 1}f"
    np.savetxt(path, table, line, header="Girth,Length,BCS,Age,Weight", comments="")
    return path


def against_peers(folder: Path) -> None:
    columns = ("Weight", "Girth", "Length")
    twenty = [
        card(folder, f"c{n}", herd(folder / f"{n}.csv", 150 + 10 * n, n), columns, "linear", 20)
        for n in range(20)
    ]
    for stage in ("fit", "verify"):
        subprocess.run([FIELDCARD, stage, *twenty], cwd=folder, check=True, capture_output=True)
    only = ("--only", "nomogram", "--force")
    print("| job | fieldcard | peer | ratio |\n|---|---|---|---|")
    for job, ours, name, peer in (
        (
            "cold: fit, verify and print the donkey nomogram",
            ("build", "donkeys", "-o", "one", *only),
            "rms",
            rms(),
        ),
        ("20 nomograms from saved rules", ("render", *twenty, *only), "PyNomo", pynomo()),
    ):
        own, *theirs = in_turn([[FIELDCARD, *ours], *filter(None, [peer])], folder, 5)
        rival = (
            f"{name}: {theirs[0].seconds:.2f} s | {own.seconds / theirs[0].seconds:.2f}"
            if theirs
            else "absent |"
        )
        print(f"| {job} | {own.seconds:.2f} s | {rival} |", flush=True)


def against_releases(folder: Path) -> None:
    """Each release builds its own rule, in its own folder."""
    programs = {"now": FIELDCARD} | ({"earlier": EARLIER} if EARLIER else {})
    different = herd(folder / "different.csv", 10**6, 0, places=6)
    jobs: dict[str, Callable[[str], Command]] = {
        "the English donkey pack, with its report": lambda out: ["build", "donkeys", "-o", out, "--force"],
        "the donkey pack in eight languages": lambda out: [
            *("build", "donkeys", "--lang", "all", "-o", f"{out}-all", "--force")
        ],
        "`predict`, 1 million rows that all differ": lambda out: ["predict", f"{out}/{RULE}", different],
        "the same, with `--json`": lambda out: ["predict", f"{out}/{RULE}", different, "--json"],
    }
    print("\n| job | time | memory | earlier release | ratio |\n|---|---|---|---|---|")
    for job, arguments in jobs.items():
        own, *theirs = in_turn([[program, *arguments(out)] for out, program in programs.items()], folder, 3)
        rivals = [f"{t.seconds:.2f} s, {t.megabytes:.0f} MB | {own.seconds / t.seconds:.2f}" for t in theirs]
        print(
            f"| {job} | {own.seconds:.2f} s | {own.megabytes:.0f} MB | {''.join(rivals) or '|'} |", flush=True
        )


def watch(folder: Path) -> None:
    spec = shutil.copytree(CARDS / "donkeys", folder / "watched") / "card.toml"
    out = folder / "watching"
    card, whole = time_watch(["-o", out], spec, "ill donkeys", out / "watched/en/card.pdf", 5)
    print("\n| `--watch`, from saving a caution | time |\n|---|---|")
    print(f"| to the new card | {card:.2f} s |\n| to the whole English pack | {whole:.2f} s |", flush=True)


def alone(folder: Path) -> None:
    children = DATA / "children_nigeria.csv"
    head, *rows = children.read_text().splitlines()
    (folder / "many.csv").write_text("\n".join([head, *rows * 10]))
    sizes = [("children", children), ("many", folder / "many.csv")]
    small, large = (card(folder, name, data, ("weight", "height"), "auto", 40) for name, data in sizes)
    (folder / "pendulum.toml").write_text(PENDULUM)
    rule, local = f"output/{RULE}", herd(folder / "local.csv", 10**4, 1)
    formula = ["--formula", "Height = Distance * tan(Angle * pi / 180) + 1.6", "--range=Distance=10..40"]
    formula += ["--range=Angle=10..60", "--unit=Distance=m", "--unit=Angle=°", "--unit=Height=m"]
    jobs: dict[str, Command] = {
        "the English donkey pack, with nothing changed": ["build", "donkeys"],
        "a dosing pack, with tape and pictures": ["build", "donkeys-dosing", "--force"],
        "a ready card": ["build", "goats", "--force"],
        "the curved nomogram of a pendulum": ["build", "pendulum.toml", "--only=nomogram", "--force"],
        "`--help`": ["--help"],
        "`list`": ["list"],
        "`new --like`": ["new", "--like", "cattle", "-o", FRESH],
        "`new --formula`": ["new", *formula, "-o", FRESH],
        "`plan`, for a ready card": ["plan", "goats"],
        "`plan`, for a fitted card": ["plan", "donkeys"],
        "`form`": ["form", "donkeys", "-o", FRESH],
        **{f"`export --to {to}`": ["export", "donkeys", "--to", to, "-o", "exports"] for to in EXPORT_FILES},
        "`predict`, one animal": ["predict", rule, "Girth=116", "Length=96", "BCS=3", "Age=5-10"],
        "`predict`, 1 million rows of whole numbers": ["predict", rule, herd(folder / "whole.csv", 10**6, 0)],
        "`validate`, 10,000 rows": ["validate", rule, local, "--tolerance", "30"],
        "`diff`": ["diff", rule, CARDS / "donkeys-antibiotic"],
        "`build`, `auto`, 18,330 rows": ["build", small, "--force"],
        "`build`, `auto`, 183,300 rows": ["build", large, "--force"],
    }
    subprocess.run([FIELDCARD, "build", "donkeys"], cwd=folder, check=True, capture_output=True)
    print("\n| job | time | memory |\n|---|---|---|")
    for job, arguments in jobs.items():
        (timing,) = in_turn([[FIELDCARD, *arguments]], folder, 3)
        print(f"| {job} | {timing.seconds:.2f} s | {timing.megabytes:.0f} MB |", flush=True)


def warm(call: Callable[[], object], runs: int = 3) -> str:
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return f"{statistics.median(times):.2f} s"


def from_python(folder: Path) -> None:
    api.build("donkeys", out=folder / "api")  # loads the libraries
    print("\n| form, two measures | `api.build`, 500 rows | 50,000 rows |\n|---|---|---|")
    herds = [herd(folder / f"herd{rows}.csv", rows, 7) for rows in (500, 50_000)]
    for form in FORMS:
        cards = [
            card(folder, f"{form}{n}", data, ("Weight", "Girth", "Length"), form, 20)
            for n, data in enumerate(herds)
        ]
        times = [warm(partial(api.build, folder / name, out=folder / "api", force=True), 1) for name in cards]
        print(f"| {form} | {' | '.join(times)} |", flush=True)
    print("\n| PDF, warm | time |\n|---|---|")
    for name, kinds in (("donkeys", ("card", "sheet", "nomogram", "table")), ("donkeys-tape", ("tape",))):
        outcome = api.build(name, out=folder / "api", only="card")
        assert outcome.rule and outcome.verification
        card = PrintableCard(outcome.rule, outcome.verification)
        for kind in kinds:
            job = card.make_job(PrintSettings(kind, "en", "metric", "a6" if kind == "card" else "a4"))
            size = (
                " × ".join(map(str, job.gather_inputs().make_aid(kind, LookupTable).cells.shape)) + " "
                if kind == "table"
                else ""
            )
            print(f"| {size}{kind} | {warm(lambda job=job: print_document(build_document(job)))} |")  # type: ignore[misc]


def main() -> None:
    os.environ["FIELDCARD_DATA"] = str(DATA)
    with tempfile.TemporaryDirectory() as name:
        os.environ["XDG_CACHE_HOME"] = name
        parts = {
            "peers": against_peers,
            "releases": against_releases,
            "watch": watch,
            "commands": alone,
            "python": from_python,
        }
        for part in sys.argv[1:] or parts:
            parts[part](Path(name))


if __name__ == "__main__":
    main()
