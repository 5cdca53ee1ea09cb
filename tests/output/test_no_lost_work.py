"""A build replaces its own earlier cards, and nothing else."""

import json
import shutil

import pytest

from fieldcard import api
from fieldcard.errors import InputError
from fieldcard.output.card_build import CardBuild
from tests.herd import SPEC, edit, run, snapshot, text, write_card

pytestmark = pytest.mark.usefixtures("one_verdict_for_each_herd")


@pytest.fixture
def card(tmp_path):
    return write_card(tmp_path / "project")


def names(out):
    return sorted(path.name for path in out.iterdir() if path.is_dir())


def test_each_spec_and_system_of_units_keeps_its_own_cards(card, tmp_path):
    out = tmp_path / "project/out"
    (card / "sheep.toml").write_text(SPEC.replace("Goat", "Sheep"))
    assert run("build", card, card / "sheep.toml", "-o", out, "--only", "nomogram").exit_code == 0
    first = snapshot(out)
    api.fit(card / "sheep.toml", out=out, units="imperial")
    api.fit(card, out=out, units="imperial")
    assert first.items() <= snapshot(out).items()
    assert "Goat" in text(out / "goats/en/nomogram.pdf") and "Sheep" in text(
        out / "goats-sheep/en/nomogram.pdf"
    )

    moved = (tmp_path / "project").rename(tmp_path / "moved")
    edit(moved / "goats/sheep.toml", "Sheep", "Ewe")
    assert api.fit(moved / "goats/sheep.toml", out=moved / "out").folder.name == "goats-sheep"
    assert names(moved / "out") == ["goats", "goats-imperial", "goats-sheep", "goats-sheep-imperial"]
    assert str(tmp_path) not in (moved / "out/goats/.manifest.json").read_text()


def test_the_first_build_takes_the_plain_name_whatever_its_units(card, tmp_path):
    assert api.fit(card, out=tmp_path / "out", units="imperial").folder.name == "goats"
    assert api.fit(card, out=tmp_path / "out").folder.name == "goats-metric"


def test_an_edited_or_renamed_spec_replaces_its_own_cards(card, tmp_path):
    api.fit(card, out=tmp_path / "out")
    edited = SPEC.replace("Goat", "Kid").replace("anaesthetic", "relative") + '[card]\nunits = ["imperial"]'
    (card / "card.toml").write_text(edited)
    api.fit(card, out=tmp_path / "out")
    api.fit((card / "card.toml").rename(card / "kids.toml"), out=tmp_path / "out")
    assert names(tmp_path / "out") == ["goats"] and api.read_rule(tmp_path / "out/goats").system == "imperial"


def test_another_folder_of_the_same_name_is_stopped(card, tmp_path):
    before = snapshot(api.fit(card, out=tmp_path / "out").folder)
    with pytest.raises(InputError, match="which another spec made"):
        api.fit(write_card(tmp_path / "other", seed=2), out=tmp_path / "out")
    assert snapshot(tmp_path / "out/goats") == before


def test_a_folder_that_names_no_maker_belongs_to_the_spec_most_like_it(card, tmp_path):
    (card / "sheep.toml").write_text(SPEC.replace("Goat", "Sheep"))
    api.fit(card / "sheep.toml", out=tmp_path / "made")
    out = shutil.copytree(tmp_path / "made", tmp_path / "out")
    manifest = json.loads((out / "goats/.manifest.json").read_text())
    del manifest["maker"]
    (out / "goats/.manifest.json").write_text(json.dumps(manifest))
    assert api.fit(card, out=out).folder.name == "goats-card"
    assert api.fit(card / "sheep.toml", out=out).folder.name == "goats"


def test_render_finds_the_other_system_in_the_saved_rule(tmp_path):
    card, out = write_card(tmp_path, '[card]\nunits = ["metric", "imperial"]'), tmp_path / "out"
    api.build(card, out=out, only="nomogram")
    assert "lb" in text(
        api.render(card, out=out, only="nomogram", units="imperial").folder / "en/nomogram.pdf"
    )
    assert "lb" not in text(out / "goats/en/nomogram.pdf")


@pytest.mark.parametrize("parent", ["../out/goats/rule.json", "../out/goats", "link.json"])
def test_a_build_never_replaces_the_rule_that_it_starts_from(card, parent):
    out = card.parent / "out"
    before = snapshot(api.fit(card, out=out).folder)
    (card / "link.json").symlink_to(out / "goats/rule.json")
    local = SPEC.replace('form = "linear"', f'recalibrate = "{parent}"')
    (card / "local.toml").write_text(local)
    assert api.fit(card / "local.toml", out=out).folder.name == "goats-local"
    (card / "card.toml").write_text(local)
    with pytest.raises(InputError, match="one of this card's inputs"):
        api.fit(card, out=out)
    assert snapshot(out / "goats") == before


@pytest.mark.parametrize("loss", ["anaesthetic", "relative"])
def test_two_builds_at_once_both_keep_their_pdfs_under_one_rule(card, tmp_path, monkeypatch, loss):
    options, finish = {"out": tmp_path / "out", "only": "nomogram", "draft": True}, CardBuild.finish

    def finish_after_another(build):
        monkeypatch.undo()
        edit(card / "card.toml", "anaesthetic", loss)
        api.build(card, lang="sw", **options)
        finish(build)

    monkeypatch.setattr(CardBuild, "finish", finish_after_another)
    folder = api.build(card, lang="fr", **options).folder
    code = api.read_rule(folder).rule().code
    assert code in text(folder / "fr/nomogram.pdf") and code in text(folder / "sw/nomogram.pdf")
