"""The core works on values: a spec from settings, a pack in memory, and a card that prints alone."""

import json
import pickle
import shutil
import tomllib
from io import BytesIO, StringIO
from pathlib import Path

import pandas as pd
import pytest

from fieldcard import api
from fieldcard.bundled import CARDS
from fieldcard.errors import InputError, VerificationError
from fieldcard.spec import Spec
from tests.herd import DOSE, DRUGS, SPEC, goats, run, snapshot, text, write_card

LOOK = """
[card]
drawing = "goat.svg"
logo = "art/logo.svg"
organisation = "Example Animal Aid"
accent = "#803030"
cautions = ["Goats that cough"]
"""
FILES = {
    "goat.svg": (CARDS / "goats/goat.svg").read_bytes(),
    "art/logo.svg": (CARDS / "pigs/pig.svg").read_bytes(),
    "art/mark.svg": (CARDS / "sheep/sheep.svg").read_bytes(),
    "templates/parts/credits.html": b'<p>Own <img src="art/mark.svg" alt="A mark" style="height:4mm"></p>',
    "sw.po": b'msgid "Goats that cough"\nmsgstr "Mbuzi wanaokohoa"\n',
}
ASKED = {"only": "card", "lang": ["en", "sw"], "draft": True}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    card = write_card(tmp_path_factory.mktemp("values"), DOSE + LOOK)
    for name, content in FILES.items():
        (card / name).parent.mkdir(parents=True, exist_ok=True)
        (card / name).write_bytes(content)
    return api.build(card, out=card.parent / "out", **ASKED).folder


def without_manifest(folder):
    return {name: content for name, content in snapshot(folder).items() if not name.startswith(".")}


def test_a_pack_in_memory_has_the_very_files_of_a_build_and_writes_nothing(built, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    spec = api.make_spec(tomllib.loads(SPEC + DOSE + LOOK), FILES)
    assert api.make_pack(spec, BytesIO(goats().encode()), **ASKED).files == without_manifest(built)
    from_frame = api.make_pack(spec, pd.read_csv(StringIO(goats())), to="phone")
    assert (
        from_frame.rule.rule().code == api.read_rule(built).rule().code and "phone.html" in from_frame.files
    )
    assert not list(tmp_path.iterdir())


def test_a_spec_in_memory_reads_no_file_from_the_disk(tmp_path, monkeypatch):
    monkeypatch.chdir(write_card(tmp_path))
    shutil.copy(CARDS / "goats/goat.svg", "goat.svg")
    with pytest.raises(InputError, match="not among the files"):
        api.make_pack(api.make_spec(tomllib.loads(SPEC)))
    with pytest.raises(InputError) as caught:
        api.make_spec(tomllib.loads(SPEC) | {"card": {"drawing": "goat.svg"}})
    assert [problem.setting for problem in caught.value.problems] == [("card", "drawing")]


def copy_with_doses(settings):
    good = api.make_spec(tomllib.loads(SPEC + DRUGS))
    return good.model_copy(update={"dose": (good.dose[0].model_copy(update=settings["dose"][0]),)})


@pytest.mark.parametrize(
    "make", [api.make_spec, Spec.model_validate, lambda given: Spec(**given), copy_with_doses]
)
def test_no_way_of_making_a_spec_passes_a_tenfold_dose(make):
    settings = tomllib.loads(SPEC + DRUGS)
    settings["dose"][0] = {**settings["dose"][0], "percent": None, "mg_per_ml": 10, "withdrawal": None}
    with pytest.raises(InputError) as caught:
        make(settings)
    (problem,) = pickle.loads(pickle.dumps(caught.value)).problems
    assert problem.setting == ("dose", 0, "mg_per_ml") and "means 100 mg/mL" in problem.cause


def test_a_pack_that_fails_its_gates_raises():
    spec = api.make_spec(tomllib.loads(SPEC) | {"verify": {"tolerance": 2}}, {"goats.csv": goats().encode()})
    with pytest.raises(VerificationError, match=r"accuracy|Accuracy"):
        api.make_pack(spec)


def test_a_saved_card_prints_alone_just_as_it_did_with_its_spec(built, tmp_path):
    handed = shutil.copytree(built, tmp_path / "handed", ignore=shutil.ignore_patterns("en", "sw", ".*"))
    printed = api.render(handed / "rule.json", out=tmp_path / "out", **ASKED).folder
    assert without_manifest(printed) == without_manifest(built)
    assert "Mbuzi wanaokohoa" in text(printed / "sw/card.pdf") and "Own" in text(printed / "en/card.pdf")
    assert run("render", handed, "-o", tmp_path, "--only", "nomogram").exit_code == 0
    assert (handed / "en/nomogram.pdf").is_file() and api.predict(
        handed, {"Girth": 80, "Length": 70, "Sex": "doe"}
    ).verified


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda card: card["rules"]["metric"]["doses"]["drugs"][0]["amounts"].reverse(), "is not verified"),
        (
            lambda card: card["files"].update({"goat.svg": card["files"]["art/logo.svg"]}),
            "does not hold the pictures",
        ),
        (lambda card: card["files"].pop("templates/parts/credits.html"), "does not hold the pictures"),
    ],
)
def test_a_saved_card_that_was_edited_is_not_printed(built, tmp_path, change, message):
    handed = shutil.copytree(built, tmp_path / "handed")
    change(card := json.loads((handed / "rule.json").read_bytes()))
    (handed / "rule.json").write_text(json.dumps(card))
    shown = run("render", handed, "-o", tmp_path / "out")
    assert shown.exit_code and message in shown.output and not (tmp_path / "out").exists()


def test_a_saved_card_never_replaces_another_and_an_old_one_says_what_it_needs(built, tmp_path):
    shutil.copytree(
        Path(__file__).parent / "formats/2", tmp_path / "goats", ignore=shutil.ignore_patterns("*.toml")
    )
    assert "would replace" in run("render", built, "-o", tmp_path).output
    assert (
        "cannot be held to today's limits" in run("render", tmp_path / "goats", "-o", tmp_path / "a").output
    )
    first = Path(__file__).parent / "formats/1-donkeys"
    assert "Print it from its spec" in run("render", first, "-o", tmp_path / "a").output
