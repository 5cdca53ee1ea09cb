import json
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from fieldcard.cli import cli
from fieldcard.language.po import read_po, write_po
from fieldcard.output.translation import _open_or_fit
from fieldcard.spec import load_spec
from fieldcard.workflows.translate import list_printed_text

GOATS = """
title = "Goat weight"
name = "goats"
[target]
column = "Weight"
unit = "kg"
[[measure]]
column = "Girth"
unit = "cm"
range = [50, 90]
how = "Pull the tape to 2.5 cm behind the legs."
[model]
formula = "1.125 * Girth - 40"
[card]
cautions = ["Kids under 3 months"]
"""


class Folder:
    """A user's folder, with a card that needs no data."""

    def __init__(self, path):
        self.path = path
        self.write_spec()

    def write_spec(self, *, card="", change=("", "")):
        (self.path / "card.toml").write_text(GOATS.replace(*change) + card, encoding="utf-8")

    @property
    def spec(self):
        return load_spec(self.path / "card.toml")

    def run(self, *arguments):
        return CliRunner().invoke(cli, arguments, catch_exceptions=False)

    def translate(self, code, *arguments, card="card.toml"):
        result = self.run("translate", card, "--lang", code, "--json", *arguments)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    def build(self, code, *arguments):
        return self.run("build", "card.toml", "--lang", code, "--only", "card", "--workers", "1", *arguments)

    def write_po(self, code, body, header=""):
        (self.path / f"{code}.po").write_text(f'msgid ""\nmsgstr "{header}"\n\n{body}\n', encoding="utf-8")

    def entries(self, code):
        return read_po(self.path / f"{code}.po").entries

    def fill(self, code, texts=None, rest=None):
        """Edit entries as a translator would: those in `texts`, and every empty one with `rest`."""
        catalogue = read_po(self.path / f"{code}.po")
        entries = dict(catalogue.entries)
        for source, entry in entries.items():
            if source in (texts or {}):
                entries[source] = replace(entry, forms=(texts[source],))
            elif rest and not entry.translated:
                entries[source] = replace(entry, forms=(rest(entry.plural or source),) * len(entry.forms))
            if rest:  # and check the suggestions
                entries[source] = replace(entries[source], flags=entry.flags - {"fuzzy"})
        catalogue.path.write_text(write_po(replace(catalogue, entries=entries)), encoding="utf-8")


_FITTED, _LISTED = {}, {}


def fit_once(spec, options):
    """Most tests here share one card."""
    if spec.data and not spec.source.is_bundled:
        return _open_or_fit(spec, options)
    if (key := (spec.source.text, options.units)) not in _FITTED:
        _FITTED[key] = _open_or_fit(spec, options)
    return _FITTED[key]


def list_text_once(fitted, code, spec, **extras):
    """Listing a card's text takes every layout of every page."""
    if (key := (spec.source.text, fitted.saved.system, code, str(extras))) not in _LISTED:
        _LISTED[key] = list_printed_text(fitted, code, spec, **extras)
    return _LISTED[key]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr("fieldcard.output.translation._open_or_fit", fit_once)
    monkeypatch.setattr("fieldcard.output.translation.list_printed_text", list_text_once)
    monkeypatch.chdir(tmp_path)
    return Folder(Path(tmp_path))
