"""Run the commands, specs and code that the docs show."""

import re
import shlex
import shutil
import textwrap
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fieldcard import api
from fieldcard.cli import COMMANDS
from fieldcard.language.po import read_po, write_po
from fieldcard.output import translation
from fieldcard.spec.load import make_spec
from scripts.tutorial_pictures import follow_tutorial, make_up_herd
from tests.herd import SPEC, pages, process, run, write_card

pytestmark = pytest.mark.usefixtures("one_verdict_for_each_herd")
ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"
VALIDATING = ROOT / "docs/validating.md"
# The tutorial's commands and TOML build on each other, so it has a test of its own.
GUIDES = [page for page in PAGES if page != TUTORIAL]


def for_each(chosen):
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.name)


def blocks(page, *languages):
    found = re.findall(
        r"^( *)```(\w+)\n(.*?)^\1```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )
    return [textwrap.dedent(body) for _, language, body in found if language in languages]


def commands(page):
    lines = [line for block in blocks(page, "sh") for line in block.replace("\\\n", " ").splitlines()]
    words = [shlex.split(line, comments=True) for line in lines]
    return [each[1:] for each in words if each and each[0].endswith("fieldcard") and each[1] != "download"]


@pytest.fixture
def desk(tmp_path, monkeypatch, data_dir):
    """The files that the docs take their reader to have."""
    monkeypatch.chdir(tmp_path)
    random = np.random.RandomState(0)
    girth, length = random.randint(95, 130, 200), random.randint(80, 105, 200)
    herd = {"Girth (cm)": girth, "Length (cm)": length, "BCS": random.choice([2.5, 3, 3.5], 200)}
    weight = (2 * girth + length - 177) * random.normal(1, 0.04, 200)
    pd.DataFrame(herd | {"Age": random.randint(1, 20, 200), "Weight (kg)": weight.round()}).to_excel(
        "herd.xlsx", index=False
    )
    Path("donkeys_morocco.csv").symlink_to(data_dir / "donkeys_morocco.csv")
    for folder in ("output", "old"):
        shutil.copytree(
            ROOT / "data/donkeys", Path(folder, "donkeys"), ignore=shutil.ignore_patterns("*.toml", "*.svg")
        )
    write_card(tmp_path)
    return tmp_path


def play_the_translator(path):
    catalogue = read_po(path)
    entries = {
        s: replace(e, forms=(e.plural or s,) * len(e.forms))
        for s, e in catalogue.entries.items()
        if not e.translated
    }
    if entries:
        path.write_text(write_po(replace(catalogue, entries=catalogue.entries | entries)), encoding="utf-8")


@pytest.fixture
def sentences_listed_once(monkeypatch):
    """`translate` makes every page of a card to list its sentences, which stay the same within a page."""
    listed, list_printed_text = {}, translation.list_printed_text

    def recall(fitted, code, spec, **kinds):
        if (key := repr((spec.path, code, fitted.saved.system, kinds))) not in listed:
            listed[key] = list_printed_text(fitted, code, spec, **kinds)
        return listed[key]

    monkeypatch.setattr(translation, "list_printed_text", recall)


def run_commands(desk, page):
    said = ""
    for arguments in commands(page):
        arguments = arguments[: arguments.index(">")] if ">" in arguments else arguments
        # Printing every page of every language is tested elsewhere.
        translated = arguments[0] == "build" and "--lang" in arguments and "--only" not in arguments
        result = run(*arguments, *["--only", "card"] * translated)
        misfit = arguments[0] == "validate" and "--recalibrate" not in arguments
        assert result.exit_code == misfit, (arguments, result.output)
        for path in desk.glob("*.po"):
            play_the_translator(path)
        said += result.output
    return said


@for_each([page for page in GUIDES if commands(page) and page != VALIDATING])
def test_the_commands_work_in_order(desk, sentences_listed_once, page):
    assert run_commands(desk, page)


@pytest.mark.usefixtures("blank_pdfs")
def test_the_moroccan_figures_in_validating_are_measured(desk):
    said, page = run_commands(desk, VALIDATING), " ".join(VALIDATING.read_text(encoding="utf-8").split())
    (quoted,) = blocks(VALIDATING, "text")
    assert quoted in said
    factor = re.search(r"\) × ([\d.]+) = Weight", said)[1]
    assert f"the factor is {factor}." in page

    # `validate` never goes past the card's limits, so this applies the bare rule.
    donkeys, rule = pd.read_csv("donkeys_morocco.csv"), api.read_rule(Path("old/donkeys")).rule()
    levels = {"BCS": ["3"] * len(donkeys), "Age": list(map(str, donkeys.Age))}
    groups = [each.groups_of(levels[each.column]) for each in rule.adjustments]
    estimate = rule.printed({"Girth": donkeys.Heartgirth.values, "Length": donkeys.Length.values}, groups)
    error = 100 * (donkeys.Bodywt - estimate) / estimate
    assert f"{sum(abs(error) <= 10)} of all {len(donkeys)} Moroccan" in page
    assert f"too high for {sum(error < -10)}." in page


def test_the_tutorial_gives_what_it_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    quotes = follow_tutorial()
    assert len(quotes) == len(blocks(TUTORIAL, "text")) > 0
    for quoted, said in quotes:
        for line in quoted.splitlines():
            assert " ".join(line.split()) in " ".join(said.split())
    for code, mark in (("en", "Not for use"), ("sw", "Usitumie.")):
        sides = pages(Path("output/my-goats", code, "card.pdf"))
        assert all(mark in side for side in sides) and "24–30 9.5 mL 0.7 mL 3.2 mL" in sides[-1]
    assert pages(Path("output/my-goats/en/card-imposed.pdf"))[0].count("Find the band") == 4
    assert len(list(Path("my-goats/releases").glob("*/en/card.pdf"))) == 1


def test_the_tutorial_has_its_own_made_up_herd():
    assert (ROOT / "docs/tutorial/goats.csv").read_text(encoding="utf-8") == make_up_herd()


def test_the_python_runs(desk, capsys):
    for page in PAGES:
        for code in blocks(page, "python"):
            exec(code, {})
            assert capsys.readouterr().out


def test_the_template_example_prints(desk):
    (example,) = blocks(ROOT / "docs/printing.md", "jinja")
    Path("goats/templates").mkdir()
    Path("goats/templates/card.html").write_text(example)
    assert run("build", "goats", "--only", "card").exit_code == 0


@for_each(GUIDES)
def test_each_spec_or_part_of_one_is_valid(page):
    for block in blocks(page, "toml"):
        part = tomllib.loads(block)
        if "species" in part:
            assert api.make_programme(part).specs
            continue
        part = {"data": {"file": "goats.csv"} | part} if "keep" in part else part
        settings = tomllib.loads(SPEC) | part
        if "formula" in settings.get("model", {}) and "adjust" not in part:
            del settings["adjust"]
        files = dict.fromkeys(re.findall(r'"([^"]+\.(?:svg|png|ttf))"', block), b"")
        assert make_spec(settings, files).title


@for_each(PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_documented_and_speaks_json(name):
    assert f"`{name}" in (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    assert "--json" in run(name, "--help").output


def test_the_shell_completes_cards_and_choices():
    assert "_FIELDCARD_COMPLETE" in run("completion", "bash").output
    for words, offered in (("build donkeys-t", "donkeys-tape"), ("build --paper le", "letter")):
        asked = {"COMP_WORDS": f"fieldcard {words}", "COMP_CWORD": str(len(words.split()))}
        assert offered in process(env=asked | {"_FIELDCARD_COMPLETE": "bash_complete"}).stdout
