"""Time fieldcard beside release 0.2.0, R's rms, PyNomo and bare WeasyPrint, and print a Markdown table.

It needs $FIELDCARD_DATA. For the peers: `apt-get install r-cran-rms texlive-latex-base
texlive-fonts-recommended`. PyNomo and release 0.2.0 are put in benchmarks/.peers.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import tomlkit
from bare_printing import time_printing
from timing import ROOT, Command, Timing, in_turn, run, run_fieldcard_from, time_watch

from fieldcard.bundled import CARDS
from fieldcard.spec.programme.schema import MOST_PRODUCTS, MOST_SPECIES
from fieldcard.spec.schema import MOST_DRUGS

HERE = ROOT / "benchmarks"
PEERS = HERE / ".peers"
DATA = Path(os.environ["FIELDCARD_DATA"]).resolve()
FIELDCARD = run_fieldcard_from(ROOT)
EARLIER = "6d85d07"  # release 0.2.0
THREE_LANGUAGES = ("--lang", "en", "--lang", "sw", "--lang", "fr")


def find_earlier_release() -> Command:
    if not (folder := PEERS / EARLIER).exists():
        archive = subprocess.run(["git", "archive", EARLIER], cwd=ROOT, check=True, stdout=subprocess.PIPE)
        folder.mkdir(parents=True)
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return run_fieldcard_from(folder)


def find_pynomo() -> Command | None:
    python = PEERS / "bin/python"
    if not shutil.which("latex"):
        return None
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", PEERS], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "pynomo", "pyx", "scipy", "six"], check=True)
    return [python, HERE / "peers/pynomo_charts.py"]


def find_rms() -> Command | None:
    script = HERE / "peers/fit_and_chart.R"
    return ["Rscript", script, DATA / "donkeys.csv", "rms.pdf"] if shutil.which("Rscript") else None


def write_card(
    folder: Path, name: str, data: Path, columns: tuple[str, ...], form: str, tolerance: int
) -> str:
    target, *measures = columns
    lines = [f'title = "{name}"', f'data.file = "{data}"', f'target = {{ column = "{target}", unit = "kg" }}']
    lines += [f'model.form = "{form}"', f"verify.tolerance = {tolerance}"]
    lines += [f'[[measure]]\ncolumn = "{measure}"\nunit = "cm"' for measure in measures]
    (folder / name).mkdir()
    (folder / name / "card.toml").write_text("\n".join(lines))
    return name


def write_herd(path: Path, rows: int, seed: int, places: int = 0) -> Path:
    random = np.random.RandomState(seed)
    girth = random.uniform(90, 134, rows).round(places)
    length = (0.5 * girth + random.uniform(25, 44, rows)).round(places)
    weight = girth**2.1 * length**0.7 / 3600 * random.lognormal(0, 0.06, rows)
    table = np.column_stack([girth, length, weight])
    line = f"%.{places}f,%.{places}f,3,5-10,%.{places or 1}f"
    np.savetxt(path, table, line, header="Girth,Length,BCS,Age,Weight", comments="")
    return path


def write_largest_programme(folder: Path) -> Path:
    """Write a programme with the most species, products and drugs for each species that are allowed."""
    names = [f"Examplazole {chr(65 + number)}" for number in range(MOST_PRODUCTS)]
    products = [{"name": name, "percent": 5, "route": "By mouth", "syringe_step": 0.1} for name in names]
    label = {"mg_per_kg": 7.5, "safe_range": [5, 15], "withdrawal": {"meat": 14, "milk": 4}}
    ready, species = cycle(("goats", "sheep", "zebu", "calves", "pigs", "horses")), []
    for number, card in enumerate(islice(ready, MOST_SPECIES)):
        spec = shutil.copytree(CARDS / card, folder / f"{card}-{number}") / "card.toml"
        spec.write_text(spec.read_text("utf-8").replace(' weight"', f' weight {number}"', 1), "utf-8")
        given = islice(cycle(names), 2 * number, 2 * number + MOST_DRUGS)
        species.append({"card": spec.parent.name, "dose": [{"product": name, **label} for name in given]})
    settings = {"title": "Largest", "approved_by": "Nobody", "product": products, "species": species}
    (folder / "programme.toml").write_text(tomlkit.dumps(settings), encoding="utf-8")
    return folder


def show(job: str, timings: list[Timing], rival: str = "", target: str = "") -> None:
    """Print the row of a job, given fieldcard's timing and then that of any rival."""
    own, *theirs = timings
    used = f"{own.processor_seconds:.2f} s" if own.processor_seconds else ""
    cells = [job, f"{own.seconds:.2f} s", used, f"{own.megabytes:.0f} MB" if own.megabytes else ""]
    for each in theirs:
        ratios = own.seconds / each.seconds, own.processor_seconds / each.processor_seconds
        cells += [f"{rival}: {each.seconds:.2f} s", "{:.2f} ({:.2f})".format(*ratios)]
    cells += [] if theirs else [rival and f"{rival} is not installed", ""]
    print(f"| {' | '.join(cells)} | {target} |", flush=True)


def time_packs(folder: Path, runs: int) -> None:
    programs = {"now": FIELDCARD, "earlier": find_earlier_release()}
    for job, arguments, target in (
        ("donkey pack, eight languages", ("donkeys", "--lang", "all"), "0.75"),
        ("donkey pack, English", ("donkeys",), "0.85"),
        ("dosing pack, three drugs", ("donkeys-dosing",), ""),
    ):
        build = ("build", *arguments, "--force", "-o")
        commands = [[*program, *build, f"{out}-{len(arguments)}"] for out, program in programs.items()]
        show(job, in_turn(commands, folder, runs), "0.2.0", target)


def time_peers(folder: Path, runs: int) -> None:
    columns, only = ("Weight", "Girth", "Length"), ("--only", "nomogram", "--force")
    herds = [write_herd(folder / f"{n}.csv", 150 + 10 * n, n) for n in range(20)]
    twenty = [write_card(folder, f"c{n}", herd, columns, "linear", 20) for n, herd in enumerate(herds)]
    for stage in ("fit", "verify"):
        run([*FIELDCARD, stage, *twenty], folder)
    for job, ours, name, peer, target in (
        ("fit, verify and print a nomogram", ("build", "donkeys", "-o", "one"), "rms", find_rms(), "0.65"),
        ("20 nomograms from saved rules", ("render", *twenty), "PyNomo", find_pynomo(), "0.55"),
    ):
        show(job, in_turn([[*FIELDCARD, *ours, *only], *filter(None, [peer])], folder, runs), name, target)


def time_bare(folder: Path, runs: int) -> None:
    show("printing alone, English pack", time_printing("donkeys", "en", runs), "WeasyPrint", "1.4")
    show("printing alone, eight languages", time_printing("donkeys", "all", 1), "WeasyPrint", "1.4")


def time_programme(folder: Path, runs: int) -> None:
    spec = shutil.copytree(CARDS / "example-programme", folder / "usual") / "programme.toml"
    build, text = [*FIELDCARD, "build", spec, *THREE_LANGUAGES], spec.read_text(encoding="utf-8")
    show("programme, 5 species in 3 languages", in_turn([[*build, "--force"]], folder, runs), target="10 s")
    doses = cycle((8, 7.5))

    def change_dose() -> None:
        spec.write_text(text.replace("mg_per_kg = 7.5", f"mg_per_kg = {next(doses)}", 1), encoding="utf-8")

    show("the same, after one dose changes", in_turn([build], folder, runs, change_dose), target="4 s")


def time_limits(folder: Path, runs: int) -> None:
    """This is slow, so its one run is both timed and weighed."""
    job = f"programme, {MOST_SPECIES} species, {MOST_PRODUCTS} products, {MOST_DRUGS} drugs each"
    show(job, [run([*FIELDCARD, "build", write_largest_programme(folder / "largest")], folder, weigh=True)])


def time_commands(folder: Path, runs: int) -> None:
    head, *rows = (DATA / "children_nigeria.csv").read_text().splitlines()
    (folder / "many.csv").write_text("\n".join([head, *rows * 10]))
    many = write_card(folder, "many", folder / "many.csv", ("weight", "height"), "auto", 40)
    rule, million = "output/donkeys/rule.json", write_herd(folder / "million.csv", 10**6, 0, places=6)
    jobs: dict[str, Command] = {
        "`build`, with nothing changed": ["build", "donkeys"],
        "`build`, `auto`, 183,300 rows": ["build", many, "--force"],
        "`predict`, one animal": ["predict", rule, "Girth=116", "Length=96", "BCS=3", "Age=5-10"],
        "`predict`, a million rows that all differ": ["predict", rule, million],
    }
    run([*FIELDCARD, "build", "donkeys"], folder)
    for job, arguments in jobs.items():
        show(job, in_turn([[*FIELDCARD, *arguments]], folder, min(runs, 2)))
    spec = shutil.copytree(CARDS / "donkeys", folder / "watched") / "card.toml"
    watch = [*FIELDCARD, "build", spec, "-o", folder / "watching", "--watch"]
    show("`--watch`, after a caution changes", [Timing(time_watch(watch, spec, "ill donkeys", runs), 0)])


def time_browser(folder: Path, runs: int) -> None:
    print(flush=True)
    subprocess.run(["env", f"PYTHONPATH={ROOT}", sys.executable, HERE / "browser.py"], check=True)


JOBS = {
    "packs": time_packs,
    "peers": time_peers,
    "bare": time_bare,
    "programme": time_programme,
    "limits": time_limits,
    "commands": time_commands,
    "browser": time_browser,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"Any of {', '.join(JOBS)}. By default, all.")
    parser.add_argument("--runs", type=int, default=3, help="The timed runs of each job.")
    chosen = parser.parse_args()
    if {*chosen.jobs} - {*JOBS} or chosen.runs < 1:
        parser.error(f"Choose jobs from {', '.join(JOBS)}, and at least one run.")
    os.environ["FIELDCARD_DATA"] = str(DATA)
    print(f"| job | time | CPU | memory | beside | ratio (of CPU) | target |\n{'|---' * 7}|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        for name, job in JOBS.items():
            if name in (chosen.jobs or JOBS):
                job(Path(folder), chosen.runs)


if __name__ == "__main__":
    main()
