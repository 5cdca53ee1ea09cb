"""A spec can supply a small picture for each level of an adjustment."""

import shutil
from functools import partial

import pytest

from fieldcard import api
from fieldcard.errors import InputError
from fieldcard.output.options import BuildOptions
from fieldcard.spec import load_spec
from fieldcard.workflows.validate.parent_card import ParentCard
from tests.herd import SPEC, edit, run, write_card
from tests.pages import assets_of

PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><path d="M1 1V5" stroke="#000"/></svg>'


def write_pictured_card(parent, pictures='Doe = "a doe.svg", buck = "buck.svg"'):
    spec = SPEC.replace('baseline = "doe"', f'baseline = "doe"\npictures = {{ {pictures} }}')
    folder = write_card(parent, spec=spec)
    (folder / "a doe.svg").write_text(PICTURE)
    (folder / "buck.svg").write_text(PICTURE.replace("V5", "H5"))
    (folder / "broken.png").write_text("no picture")
    return folder


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    home = tmp_path_factory.mktemp("pictured")
    folder = write_pictured_card(home)
    return folder, api.build(folder, out=home / "out", only="nomogram").folder


def test_a_changed_picture_changes_the_code_but_not_the_fit(original, tmp_path):
    folder, output = original
    shutil.copytree(output, tmp_path / "old")
    edit(folder / "a doe.svg", "V5", "V8")
    api.build(folder, out=output.parent, only="nomogram")
    found = api.diff(tmp_path / "old", output).cards[0]
    assert found.old_code != found.new_code
    assert [change.what for change in found.changes if change.outdates] == ["Picture for Sex doe"]
    assert api.read_rule(tmp_path / "old").spec == api.read_rule(output).spec
    addresses = assets_of(load_spec(folder / "card.toml")).level_pictures
    assert addresses == {"Sex": {"doe": "a%20doe.svg", "buck": "buck.svg"}}


def test_a_recalibrated_card_keeps_the_pictures(original, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "fieldcard.output.recalibration.BuildOptions", partial(BuildOptions, only=("nomogram",))
    )
    folder, output = original
    local = ("--recalibrate", tmp_path / "local", "--population", "Made for others.", "-o", tmp_path / "out")
    assert run("validate", output / "rule.json", folder / "goats.csv", *local).exit_code == 0
    old, new = (ParentCard.read(each).wording.of("Sex").pictures for each in (output, tmp_path / "out/local"))
    assert (len(new), new) == (2, old)


@pytest.mark.parametrize(
    ("pictures", "message"),
    [
        ('buk = "buck.svg"', 'line 22: there is a picture for "buk".*"buck"'),
        ('buck = "buck.svg", Buck = "a doe.svg"', "the same level"),
        ('buck = "ram.svg"', "must be a file beside the spec"),
        ('buck = "../buck.svg"', "outside the card's folder"),
        ('buck = "broken.png"', "not a picture"),
    ],
)
def test_a_mistaken_picture_is_refused(tmp_path, pictures, message):
    with pytest.raises(InputError, match=message):
        api.fit(write_pictured_card(tmp_path, pictures), out=tmp_path / "out")
