import json
import re
import shutil
from datetime import date

import pytest

from fieldcard import api
from fieldcard.errors import InputError
from tests.herd import DOSE, edit, pages, run, snapshot, write_card

pytestmark = pytest.mark.usefixtures("one_verdict_for_each_herd")
TODAY = date.today().isoformat()
PROGRAMME = """
title = "Kit"
approved_by = "Example Board"
[[product]]
name = "Examplazole 10%"
percent = 10
route = "By mouth"
syringe_step = 0.1
[[species]]
card = "goats"
dose = [{ product = "Examplazole 10%", mg_per_kg = 7.5, safe_range = [4, 15] }]
[[species]]
card = "sheep"
dose = [{ product = "Examplazole 10%", mg_per_kg = 5, safe_range = [3, 10] }]
"""


def sides(card, out):
    return pages(api.build(card, out=out, only="card").folder / "en/card.pdf")


def test_changed_doses_are_a_draft_until_they_are_released(tmp_path):
    card, out = write_card(tmp_path, DOSE), tmp_path / "out"
    with pytest.raises(InputError, match="Nothing has been released"):
        api.diff(card)
    assert "DRAFT" not in " ".join(sides(card, out))
    first = api.release(card, out=out, only="card")
    kept = snapshot(card / "releases")
    assert first.folder == card / "releases" / TODAY and f"{TODAY}/en/card.pdf" in kept
    assert not api.release(card, out=out, only="card").is_new and not api.diff(card).recall

    edit(card / "card.toml", "Goat weight", "Weight of goats")
    assert "DRAFT" not in " ".join(sides(card, out))

    edit(card / "card.toml", "mg_per_kg = 2", "mg_per_kg = 3")
    assert all("DRAFT" in side and "approved" not in side for side in sides(card, out))
    assert "is a draft" in run("predict", out / "goats", "Girth=70", "Length=60", "Sex=doe").output
    said = run("diff", card).output
    assert re.search(r"Fictazine at \d+ to <\d+ kg +[\d.]+ mL .* [\d.]+ mL", said)
    assert f"Recall these versions:\n  {first.versions['']}, released {TODAY}" in said

    second = api.release(card, out=out, only="card")
    assert second.folder.name == f"{TODAY}-2" and [each.code for each in second.recall] == [
        first.versions[""]
    ]
    for printed in (pages(second.folder / "en/card.pdf"), sides(card, out)):
        assert "DRAFT" not in " ".join(printed) and "approved by" in " ".join(printed)
    assert kept.items() <= snapshot(card / "releases").items()

    with pytest.raises(InputError, match="is in a release"):
        api.fit(card, out=first.folder)
    edit(second.folder / "rule.json", '"mg_per_kg": 3', '"mg_per_kg": 4')
    with pytest.raises(InputError, match="has lost a file or been edited"):
        api.fit(card, out=out)


def test_one_changed_species_makes_the_whole_programme_a_draft(tmp_path):
    (path := tmp_path / "kit/programme.toml").parent.mkdir()
    path.write_text(PROGRAMME)
    options = {"out": tmp_path / "out", "only": "card"}
    first = api.release(path.parent, **options)
    edit(path, "mg_per_kg = 5", "mg_per_kg = 6")
    folder = api.build(path, **options).folder
    assert all("DRAFT" in side for name in first.versions for side in pages(folder / name / "en/card.pdf"))
    (recall,) = json.loads(run("diff", path, "--json").output)["recall"]
    assert recall == {"species": "sheep", "code": first.versions["sheep"], "release": TODAY}


@pytest.fixture
def released(tmp_path):
    """A programme's file, and its release, which holds no PDF."""
    (path := tmp_path / "kit/programme.toml").parent.mkdir()
    path.write_text(PROGRAMME)
    release = path.parent / "releases/2024-01-01"
    shutil.copytree(api.verify(path, out=tmp_path / "out").folder, release)
    (release / "released-programme.toml").write_text(PROGRAMME)
    return path, release


def test_a_release_that_is_renamed_or_loses_a_species_stops_the_build(released, tmp_path):
    path, release = released
    edit(path, "mg_per_kg = 5", "mg_per_kg = 6")
    for folder, name in ((release, "2024-01-01 signed"), (release.parent, "old releases")):
        moved = folder.rename(folder.with_name(name))
        with pytest.raises(InputError, match=f"{name}.* is a release that was renamed"):
            api.verify(path, out=tmp_path / "out")
        moved.rename(folder)
    shutil.rmtree(release / "sheep")  # its version would otherwise be left out of the recall
    with pytest.raises(InputError, match="has lost a file"):
        api.diff(path)


def test_a_renamed_species_is_neither_a_draft_nor_recalled(released, tmp_path):
    path, _ = released
    edit(path, 'card = "sheep"', 'card = "sheep"\nname = "ewes"')
    assert not api.read_rule(api.verify(path, out=tmp_path / "out").folder / "ewes").look.is_draft
    assert not (found := api.diff(path)).recall and not found.replace
    edit(path, "mg_per_kg = 5", "mg_per_kg = 6")
    assert [each.species for each in api.diff(path).recall] == ["sheep"]


def test_a_bundled_card_is_not_released():
    assert "new --like goats" in run("release", "goats").output
