"""The ready cards, and the list that shows them."""

import json
import subprocess
import sys

import pytest

from fieldcard.bundled import CARDS, READY_CARDS, find_spec, list_bundled_cards
from fieldcard.language.load import load_language
from fieldcard.spec import load_spec
from fieldcard.workflows.pack.printable import describe_languages
from tests.herd import run, write_card

INCH, POUND = 2.54, 0.45359237


@pytest.mark.parametrize(
    ("name", "measures", "published"),
    [
        ("cattle", {"Girth": 70 * INCH, "Length": 60 * INCH}, 70**2 * 60 / 300 * POUND),
        ("zebu", {"Girth": 150}, 4.55 * 150 - 409),
        ("calves", {"Girth": 100}, 73.11 - 195.8 + 189.9 + 21.6),
        ("sheep", {"Girth": 35 * INCH, "Length": 30 * INCH}, 35**2 * 30 / 300 * POUND),
        ("goats", {"Girth": 30 * INCH, "Length": 25 * INCH}, 30**2 * 25 / 300 * POUND),
        ("pigs", {"Girth": 50 * INCH, "Length": 40 * INCH}, 50**2 * 40 / 400 * POUND),
        ("horses", {"Girth": 180, "Length": 160}, 180**2 * 160 / 11900),
    ],
)
def test_a_ready_card_gives_its_published_weight(tmp_path, name, measures, published):
    if not (saved := CARDS / name / "rule.json").exists():
        assert run("fit", CARDS / name, "-o", tmp_path).exit_code == 0
        saved = tmp_path / name / "rule.json"
    result = run("predict", saved, *(f"{column}={value:g}" for column, value in measures.items()))
    header, row = (line.split(",") for line in result.stdout.splitlines())
    (estimate,) = (cell for title, cell in zip(header, row, strict=True) if "estimate" in title.lower())
    assert float(estimate) == pytest.approx(published, rel=0.002)


@pytest.mark.parametrize("code", ["am", "ar", "es", "fr", "hi", "pt", "sw"])
def test_the_ready_cards_text_is_translated(code):
    specs = [load_spec(CARDS / name / "card.toml") for name in READY_CARDS]
    texts = {text for spec in specs for text in (spec.title, spec.card.population, *spec.card.cautions)}
    texts |= {text for spec in specs for part in spec.measure for text in (part.name, part.how)}
    assert texts - load_language(code, describe_languages(specs[0])).messages.keys() == set()


def test_the_list_has_every_card_with_the_ready_ones_first():
    cards = {card["name"]: card for card in json.loads(run("list", "--json").stdout)["cards"]}
    assert sorted(cards) == list_bundled_cards() and tuple(cards)[: len(READY_CARDS)] == READY_CARDS
    assert cards["cattle"]["accuracy"] == {"in_100": 96, "within_percent": 28}
    lines = {line.split()[0]: line for line in run("list").stdout.splitlines() if line}
    assert "96 in 100 within 28%" in lines["cattle"] and "Hereford" in lines["cattle"]
    assert "not checked" in lines["goats"] and "Not for use" in lines["donkeys-dosing"]


def test_the_list_imports_nothing_slow():
    script = "import sys, fieldcard.cli.list; sys.exit(bool({'numpy', 'pydantic'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_local_folder_wins_over_a_bundled_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert find_spec("goats") == CARDS / "goats/card.toml"
    write_card(tmp_path)
    assert find_spec("goats").resolve() == tmp_path / "goats/card.toml"
