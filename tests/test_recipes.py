"""Follow the recipes of docs/architecture.md on a copy of the package."""

import json
import math
import os
import shutil
import subprocess
import sys

import pytest

from fieldcard.bundled import CARDS, PACKAGE, TEMPLATES
from tests.herd import pages, text, write_card

TOY_AID = """
from dataclasses import dataclass
from functools import partial

from fieldcard.aids.kind import AidKind
from fieldcard.rule import Rule


@dataclass(frozen=True)
class Beads:
    step: float
    rule: Rule

    def read(self, animals):
        return (self.rule.estimate(animals) / self.step).round() * self.step


BEADS = AidKind("beads", [{"coarse": partial(Beads, 50)}, {"fine": partial(Beads, 0.125)}])
KINDS = (BEADS,)
"""
TOY_PAGE = """
from fieldcard.aids.beads import BEADS, Beads
from fieldcard.render.document import Layout
from fieldcard.render.parts.page_inputs import Page


def build_page(inputs):
    return Page(inputs.paper, (Layout("roomy", 1),), {"step": inputs.make_aid(BEADS.id, Beads).step})
"""
TOY_TEMPLATE = (
    '{% extends "base.html" %}{% block content %}A bead is {{ n(step) }}. {{ accuracy }}{% endblock %}'
)


TANH_SPEC = """
title = "Level"
target = { column = "y" }
measure = [{ column = "a", range = [10, 30] }, { column = "b", range = [1, 9] }]
model = { formula = "100 * tanh(a / 25) + b", citation = "A handbook" }
"""


@pytest.fixture
def package(tmp_path):
    package = shutil.copytree(PACKAGE, tmp_path / "fieldcard")
    shutil.copytree(TEMPLATES, package / "templates", dirs_exist_ok=True)
    shutil.copytree(CARDS, package / "data", dirs_exist_ok=True)
    return package


def insert(path, after, line):
    assert after in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(after, after + line), "utf-8")


def run_copy(package, *arguments):
    command = [sys.executable, "-m", "fieldcard", *arguments]
    environment = os.environ | {"PYTHONPATH": str(package.parent)}
    return subprocess.check_output(command, cwd=package.parent, env=environment, text=True)


def test_a_new_function_is_keyed_and_charted(package, tmp_path):
    insert(package / "rule/expression/operations.py", "FUNCTIONS = {", '"tanh": Operation(np.tanh, "tanh"),')
    (tmp_path / "level").mkdir()
    (tmp_path / "level/card.toml").write_text(TANH_SPEC)
    run_copy(package, "build", "level", "--only", "card", "--only", "nomogram")
    (row,) = json.loads(run_copy(package, "predict", "output/level", "a=20", "b=3", "--json"))["rows"]
    assert row["estimate"] == pytest.approx(100 * math.tanh(0.8) + 3, rel=1e-6)
    assert "tanh" in text(tmp_path / "output/level/en/card.pdf")
    assert (tmp_path / "output/level/en/nomogram.pdf").is_file()


def test_a_new_aid_is_verified_and_printed(package, tmp_path):
    (package / "aids/beads").mkdir()
    (package / "aids/beads/__init__.py").write_text(TOY_AID)
    (package / "render/pages/beads.py").write_text(TOY_PAGE)
    (package / "templates/beads.html").write_text(TOY_TEMPLATE)
    insert(package / "aids/registry.py", '_FOLDERS = ("steps", ', '"beads", ')
    insert(package / "render/pages/registry.py", "PDF_KINDS = {", '"beads": PdfKind("beads", ("pocket",)),')
    run_copy(package, "build", write_card(tmp_path), "--only", "beads")
    (saved,) = tmp_path.glob("output/*/verification.json")
    beads = json.loads(saved.read_bytes())["systems"]["metric"]["aids"]["beads"]
    assert beads["passed"] and beads["design"] == "fine"
    (page,) = pages(saved.parent / "en/beads.pdf")
    assert f"A bead is 0.125. About {beads['accuracy']} in 100" in page
