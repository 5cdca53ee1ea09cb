"""Saved ids keep their meaning, and a new aid needs only its own files and a line in each registry."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.registry import AID_KINDS, make_aid, migrate_design_id
from fieldcard.bundled import PACKAGE, TEMPLATES
from tests.aids.made_up import rule_of
from tests.herd import pages, write_card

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
from fieldcard.render.parts.page_inputs import Page, list_layouts


def build_page(inputs):
    return Page(inputs.paper, list_layouts(1, 1), {"step": inputs.make_aid(BEADS.id, Beads).step})
"""
TOY_TEMPLATE = (
    '{% extends "base.html" %}{% block content %}A bead is {{ n(step) }}. {{ accuracy }}{% endblock %}'
)


@pytest.mark.parametrize(
    ("kind", "saved", "design"),
    [
        ("pocket nomogram", "straightedge 56 × 90 mm", "straightedge-56x90"),
        ("nomogram", "rulers 216 × 146 mm, between steps", "rulers-216x146-between-steps"),
        ("table", "100 divisions", "100-divisions"),
        ("steps", "calculator", "calculator"),
    ],
)
def test_a_design_that_the_first_release_saved_is_found(kind, saved, design):
    assert migrate_design_id(saved) == migrate_design_id(design) == design
    assert design in AID_KINDS[kind].all_designs
    assert make_aid(kind, saved, rule_of("2 * a + b", [(90, 134), (68, 112)]))


@pytest.mark.parametrize(
    ("kind", "design"), [("table", "7-divisions"), ("dial", "plain"), ("doses", "bands")]
)
def test_an_aid_that_cannot_be_made_is_unsuitable(kind, design):
    with pytest.raises(Unsuitable):
        make_aid(kind, design, rule_of("2 * a", [(90, 134)]))


def test_a_new_aid_is_verified_and_printed(tmp_path):
    package = shutil.copytree(PACKAGE, tmp_path / "fieldcard")
    shutil.copytree(TEMPLATES, package / "templates", dirs_exist_ok=True)
    (package / "aids/beads").mkdir()
    (package / "aids/beads/__init__.py").write_text(TOY_AID)
    (package / "render/pages/beads.py").write_text(TOY_PAGE)
    (package / "templates/beads.html").write_text(TOY_TEMPLATE)
    for name, start, line in (
        ("aids/registry.py", '_FOLDERS = ("steps", ', '"beads", '),
        ("render/pages/registry.py", "PDF_KINDS = {", '"beads": PdfKind("beads", ("pocket",)),'),
    ):
        path = package / name
        path.write_text(path.read_text("utf-8").replace(start, start + line), "utf-8")
    command = [sys.executable, "-m", "fieldcard", "build", write_card(tmp_path), "--only", "beads"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path)}, check=True)
    (saved,) = tmp_path.glob("output/*/verification.json")
    beads = json.loads(saved.read_bytes())["systems"]["metric"]["aids"]["beads"]
    assert beads["passed"] and beads["design"] == "fine"
    (page,) = pages(saved.parent / "en/beads.pdf")
    assert f"A bead is 0.125. About {beads['accuracy']} in 100" in page
