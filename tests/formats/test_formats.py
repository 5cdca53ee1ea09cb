"""Files saved by each release must open whole in every later one. Never edit the numbered folders."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from fieldcard import api
from fieldcard.bundled import CARDS
from fieldcard.errors import VerificationError
from fieldcard.language.load import load_language
from fieldcard.rule.json_files import to_json
from fieldcard.spec import load_spec
from fieldcard.verify.verification import read_verification
from fieldcard.workflows.diff.changes import compare_rules
from fieldcard.workflows.pack.fingerprints import fingerprint_fit_settings, fingerprint_gate_settings
from fieldcard.workflows.pack.printable import describe_languages
from tests.herd import edit, goats, text

FIRST = Path(__file__).parent / "1"


def holds(now, saved):
    if isinstance(saved, dict):
        return all(holds(now[key], value) for key, value in saved.items())
    return len(now) == len(saved) and all(map(holds, now, saved)) if isinstance(saved, list) else now == saved


def test_the_rule_and_its_verification_open_whole():
    saved = api.read_rule(FIRST)
    rule, verification = (
        json.loads((FIRST / f"{name}.json").read_bytes()) for name in ("rule", "verification")
    )
    for system, old in rule["rules"].items():
        for key in ("printed", "exact"):
            equation, opened = old.pop(key), getattr(saved.rule(system), key)
            girth, length = (term["slope"]["value"] for term in equation["terms"])
            buck = girth * 80 + length * 70 + equation["constant"] + equation["effects"][0][1]
            assert opened({"Girth": 80, "Length": 70}, [1]) == pytest.approx(buck, rel=1e-12)
    assert holds(json.loads(to_json(saved)), rule | {"format": 2})
    for result in verification["systems"].values():
        result["doses"] = [result.pop("dose")]
    assert holds(json.loads(to_json(read_verification(FIRST, saved))), verification)
    assert saved.rule().code == "RQN-MMQ"
    found = api.predict(FIRST, {"Girth": 80, "Length": 70, "Sex": "buck"})
    assert found.verified and found.estimate[0] == round(80 * 0.97 + 70 * 0.54 - 66 + 4, 6)


def test_the_spec_opens_and_still_matches_its_rule():
    spec, saved = load_spec(FIRST / "card.toml"), api.read_rule(FIRST)
    assert (spec.dose.mg_per_ml, spec.verify.tolerance_in("imperial")) == (20, 12)
    assert fingerprint_fit_settings(spec) == saved.spec
    assert fingerprint_gate_settings(spec) == read_verification(FIRST, saved).spec


def test_the_translation_opens():
    french = load_language("fr", describe_languages(load_spec(FIRST / "card.toml")))
    assert french.messages["Goat weight"] == ("Poids de la chèvre",) and not french.unusable


@pytest.fixture
def first_card(tmp_path):
    """The card of format 1 with its output folder, and without its data."""
    return shutil.copytree(FIRST, tmp_path / "goats")


def test_diff_judges_the_two_formats_by_content(first_card, tmp_path):
    (first_card / "goats.csv").write_text(goats())
    rebuilt = api.build(first_card, out=tmp_path / "out", only="nomogram").folder
    found = api.diff(FIRST, rebuilt)
    card = found.cards[0]
    assert (card.old_code, card.largest.change) == ("RQN-MMQ", 0) and card.new_code != card.old_code
    assert {change.what for change in card.changes if change.outdates} <= {"Dose chart"}
    assert "nothing has changed" not in card.verdict and "landmarks or cautions" in found.notes[0]


def test_a_card_of_format_1_with_no_doses_is_kept_when_only_its_code_changes(tmp_path):
    new = api.build("donkeys", out=tmp_path, only="nomogram").folder
    assert not api.diff(FIRST.parent / "1-donkeys", new).replace


@pytest.mark.parametrize(
    ("link", "term", "outdated"),
    [
        ("sqrt", {"type": "log", "coefficient": 1.0}, True),  # ln
        ("log", {"type": "linear", "slope": {"value": 0.02}}, True),  # eˣ
        ("log", {"type": "log", "coefficient": 0.5}, False),  # xʸ
    ],
)
def test_a_card_of_format_1_is_replaced_if_it_has_a_key_that_was_misread(tmp_path, link, term, outdated):
    saved = json.loads((FIRST / "rule.json").read_bytes())
    for rule in saved["rules"].values():
        rule["printed"] |= {"link": link, "constant": 0.0, "terms": [term, term]}
    (tmp_path / "rule.json").write_text(json.dumps(saved))
    old = api.read_rule(tmp_path).rule()
    new = replace(old, wording=api.read_rule(FIRST.parent / "2").rule().wording)
    assert [c.outdates for c in compare_rules(old, new) if c.old != c.new] == [True] * outdated
    assert all(change.old == change.new for change in compare_rules(new, new))


def test_a_card_of_format_1_prints_without_its_data(tmp_path):
    folder = shutil.copytree(FIRST.parent / "1-donkeys", tmp_path / "donkeys")
    for name in ("card.toml", "donkey.svg", *(f"condition-{score}.svg" for score in range(1, 6))):
        shutil.copy(CARDS / "donkeys" / name, folder)
    edit(folder / "card.toml", 'file = "donkeys.csv"', 'file = "elsewhere.csv"')
    built = api.build(folder, out=tmp_path / "out")
    printed = text(built.folder / "en/card.pdf")
    assert all(
        each in printed for each in ("kept low", "About 91 in 100", "Pregnant", built.rule.rule().code)
    )
    assert (built.rule.format, api.diff(folder, built.folder).replace) == (3, False)


def test_a_card_of_format_2_opens_whole_and_prints_without_its_data(tmp_path):
    folder = shutil.copytree(FIRST.parent / "2", tmp_path / "goats")
    saved = api.read_rule(folder)
    rule, checked = (json.loads((folder / f"{name}.json").read_bytes()) for name in ("rule", "verification"))
    drawing = rule.pop("drawing")
    assert rule.pop("pictures") == [] and saved.look.drawing == drawing["name"]
    assert holds(json.loads(to_json(saved)), rule | {"files": {drawing["name"]: drawing["content"]}})
    for system, result in checked["systems"].items():
        assert holds(json.loads(to_json(saved.rule(system).doses)), result.pop("dose_chart"))
    assert holds(json.loads(to_json(read_verification(folder, saved))), checked)
    found = api.predict(folder, {"Girth": 84, "Length": 62, "Sex": "buck"})
    assert found.verified and found.estimate[0] == pytest.approx(4 * 1.012 + 13.8 + 2 * 0.528 + 30 + 4)
    french = load_language("fr", describe_languages(load_spec(folder / "card.toml")))
    assert french.messages["Goat weight"] == ("Poids de la chèvre",)
    assert (saved.rule().code, found.doses["Fictazine"][0]) == ("QFN-K5E", 4.2)
    built = api.build(folder, out=tmp_path / "out", only="card")
    # The metric chart has a band that is too wide, and the imperial one is within every limit.
    assert built.rule.rule().code != "QFN-K5E" and built.rule.rule().code in text(
        built.folder / "en/card.pdf"
    )
    assert built.rule.rule("imperial").code == saved.rule("imperial").code


def test_printing_alone_never_gives_a_card_of_format_1_other_doses(first_card, tmp_path):
    shutil.copytree(FIRST, tmp_path / "a/goats", ignore=shutil.ignore_patterns("*.toml", "*.po"))
    with pytest.raises(VerificationError, match=r"RQN-MMQ .* Build it again for a new chart"):
        api.render(first_card, out=tmp_path / "a", only="card")
    built = api.build(first_card, out=tmp_path / "a", only="card")
    assert built.rule.rule().code != "RQN-MMQ" and " mL" in text(built.folder / "en/card.pdf")


def test_a_kit_of_format_3_opens_whole_and_prints_alone(tmp_path):
    folder = FIRST.parent / "3"
    saved = api.read_rule(folder)
    for name, opened in (("rule", saved), ("verification", read_verification(folder, saved))):
        assert holds(json.loads(to_json(opened)), json.loads((folder / f"{name}.json").read_bytes()))
    assert len(load_spec(folder / "card.toml").drugs) == 8
    printed = text(api.render(folder / "rule.json", out=tmp_path, only="card").folder / "en/card.pdf")
    assert "FZ9-D4A" in printed and "25–31 8.5 mL 14.1 mL" in printed
