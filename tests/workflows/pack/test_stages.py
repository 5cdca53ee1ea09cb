import json
import socket
from dataclasses import replace

import pytest

from fieldcard import api
from fieldcard.bundled import CARDS, find_spec, list_bundled_cards
from fieldcard.spec import load_spec
from fieldcard.verify.record import AidResult
from fieldcard.verify.verification import read_verification
from fieldcard.workflows.pack import stages as study
from fieldcard.workflows.pack.options import Options
from tests.herd import edit, pages, run, snapshot, text, write_card


@pytest.fixture
def card(tmp_path):
    return write_card(tmp_path)


def test_three_stages_give_what_one_build_gives(card, tmp_path, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", None)
    for stage in ("fit", "verify", "render"):
        assert run(stage, card, "-o", tmp_path / "steps").exit_code == 0
    result = run("build", card, "-o", tmp_path / "whole", "--verbose")
    assert "accuracy" in result.stdout and "at least 90%" in result.stdout
    files = snapshot(tmp_path / "whole/goats")
    assert files == snapshot(tmp_path / "steps/goats")
    pdfs = {f"en/{kind}.pdf" for kind in ("card", "sheet", "nomogram", "table")}
    assert set(files) == {".manifest.json", "rule.json", "verification.json", "report.pdf", *pdfs}


def test_an_unverified_rule_is_not_printed(card, tmp_path):
    run("fit", card, "-o", tmp_path / "out")
    result = run("render", card, "-o", tmp_path / "out")
    assert result.exit_code == 1 and "not verified" in result.stderr
    assert not list(tmp_path.rglob("*.pdf"))


@pytest.mark.parametrize(
    ("file", "old", "new", "status"),
    [
        ("out/goats/rule.json", "66.0", "56.0", 1),
        ("out/goats/rule.json", '"high": 90', '"high": 190', 1),
        ("out/goats/verification.json", '"tolerance": 10', '"tolerance": 5', 1),
        ("goats/card.toml", "[model]", "[verify]\ntolerance = 5\n[model]", 1),
        ("goats/card.toml", "anaesthetic", "antibiotic", 2),
    ],
)
@pytest.mark.usefixtures("blank_pdfs")
def test_an_edit_after_verification_is_not_printed(card, tmp_path, file, old, new, status):
    for stage in ("fit", "verify"):
        run(stage, card, "-o", tmp_path / "out")
    edit(tmp_path / file, old, new)
    assert run("render", card, "-o", tmp_path / "out").exit_code == status
    assert not list(tmp_path.rglob("card.pdf"))


def test_a_failed_verification_cannot_be_edited_into_a_pass(tmp_path):
    card = write_card(tmp_path, noise=0.1)
    assert run("build", card, "-o", tmp_path / "out").exit_code == 1
    assert run("render", card, "-o", tmp_path / "out").exit_code == 1
    edit(tmp_path / "out/goats/verification.json", "false", "true")
    assert run("render", card, "-o", tmp_path / "out").exit_code == 1
    assert not list(tmp_path.rglob("card.pdf"))


def test_verify_refuses_other_data_than_the_fit_saw(card, tmp_path):
    run("fit", card, "-o", tmp_path / "out")
    write_card(tmp_path, seed=2)
    result = run("verify", card, "-o", tmp_path / "out")
    assert result.exit_code == 2 and "data have changed" in result.stderr


def test_new_wording_needs_no_new_fit(card, tmp_path):
    api.build(card, out=tmp_path / "out", only="nomogram")
    edit(card / "card.toml", 'column = "Girth"', 'column = "Girth"\nlabel = "Chest"')
    (card / "goats.csv").unlink()
    assert "Chest" in text(api.render(card, out=tmp_path / "out", only="nomogram").folder / "en/nomogram.pdf")


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ("[verify]\ntolerance = 2\n[model]", 1),
        ("[modle]", 2),
        (f'[card]\npurpose = "{"long words " * 180}"\ncautions = {["word " * 390] * 6}\n[model]', 2),
    ],
    ids=["gate", "spec", "page"],
)
def test_a_failed_build_leaves_the_earlier_cards_whole(card, tmp_path, change, status):
    build = ("build", card, "-o", tmp_path / "out", "--only", "nomogram", "--paper", "a6")
    run(*build)
    before = snapshot(tmp_path / "out/goats")
    edit(card / "card.toml", "[model]", change)
    assert run(*build).exit_code == status
    after = snapshot(tmp_path / "out/goats")
    assert all(after[name] == data for name, data in before.items() if name != ".manifest.json")
    assert ("failed/report.pdf" in after) == (status == 1)
    edit(card / "card.toml", change, "[model]")
    run(*build)
    assert snapshot(tmp_path / "out/goats") == before


def test_one_bad_card_does_not_stop_another(card, tmp_path):
    result = run("build", "penguns", card, "-o", tmp_path / "out", "--only", "nomogram", "--json")
    bad, good = json.loads(result.stdout)["cards"]
    assert result.exit_code == 2 and 'Did you mean "penguins"' in bad["error"]
    assert good["verification"]["passed"] and (tmp_path / "out/goats/en/nomogram.pdf").exists()


def test_imperial_is_fitted_and_verified_afresh(card, tmp_path):
    outcome = api.build(card, out=tmp_path / "out", units="imperial", only="card")
    rule, metric = outcome.rule.rule(), api.fit(card, out=tmp_path / "metric").rule.rule()
    assert [*outcome.rule.rules] == ["imperial"]
    assert (rule.target.unit, rule.measures[0].unit, rule.measures[0].step) == ("lb", "in", 0.5)
    assert outcome.verification.systems["imperial"].passed and rule.code != metric.code
    printed = text(outcome.folder / "en/card.pdf")
    assert "lb" in printed and "kg" not in printed and "cm" not in printed and rule.code in printed


@pytest.mark.parametrize(("units", "shown"), [("metric", "177"), ("imperial", "lb")])
def test_without_data_a_saved_rule_gives_the_same_files(data_dir, tmp_path, monkeypatch, units, shown):
    fitted = api.build("donkeys", out=tmp_path / "fitted", only="card", units=units).folder
    monkeypatch.delenv("FIELDCARD_DATA")
    outcome = api.build("donkeys", out=tmp_path / "saved", only="card", units=units)
    assert [*outcome.rule.rules] == [units] and shown in text(outcome.folder / "en/card.pdf")
    for name in ("rule.json", "verification.json", "en/card.pdf"):
        assert (outcome.folder / name).read_bytes() == (fitted / name).read_bytes()


def test_a_copy_without_data_is_printed_in_the_units_that_its_spec_states(tmp_path, monkeypatch):
    monkeypatch.delenv("FIELDCARD_DATA", raising=False)
    assert run("new", "--like", "donkeys-tape", "--units", "imperial", "-o", tmp_path / "own").exit_code == 0
    printed = text(api.build(tmp_path / "own", out=tmp_path / "out", only="card").folder / "en/card.pdf")
    assert " lb" in printed and " kg" not in printed


@pytest.mark.parametrize("name", list_bundled_cards())
def test_every_bundled_card_passes_with_every_aid(data_dir, tmp_path, name):
    outcome = api.build(name, out=tmp_path, only="card")
    results, spec = outcome.verification.systems, load_spec(find_spec(name))
    if spec.card.units:  # a livestock card, which the docs also offer in pounds
        results |= study.fit_and_verify(spec, Options(units="imperial")).verification.systems
    failed = [(key, kind) for key in results for kind, aid in results[key].aids.items() if not aid.passed]
    # That chart has 96 of its 108 test donkeys within the tolerance, and needs 98.
    assert failed == [("metric", "pocket nomogram")] * (name == "donkeys-tape")
    assert len(pages(outcome.folder / "en/card.pdf")) == 2
    if (CARDS / name / "rule.json").exists():
        saved = api.read_rule(CARDS / name)
        assert read_verification(CARDS / name, saved).systems == results


def test_second_scales_that_fail_are_left_out_and_the_rest_is_printed(tmp_path, monkeypatch):
    card, real = write_card(tmp_path, "[card]\nboth_units = true"), study.verify_rule

    def verify_with_no_room(*arguments, **options):
        rule, result, evidence = real(*arguments, **options)
        failed = {"second scales": AidResult(False, reason="there is no room")}
        return rule, replace(result, aids=result.aids | failed), evidence

    monkeypatch.setattr(study, "verify_rule", verify_with_no_room)
    outcome = api.build(card, out=tmp_path / "out", only="nomogram")
    assert any("second scales are left out" in note for note in outcome.notes)
    assert "lb" not in text(outcome.folder / "en/nomogram.pdf")


def test_a_bundled_formula_needs_no_data(tmp_path, monkeypatch):
    monkeypatch.delenv("FIELDCARD_DATA", raising=False)
    monkeypatch.chdir(tmp_path)
    assert run("fit", "horses").exit_code == 0
    assert api.read_rule(tmp_path / "output/horses").rule().origin.formula
