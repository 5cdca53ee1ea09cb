import csv
import io
import json
import re
import shlex
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pdfplumber
import pytest
from click.testing import CliRunner

from fieldcard.api import make_spec, plan, predict, recalibrate, validate
from fieldcard.bundled import CARDS
from fieldcard.cli import cli
from fieldcard.dataset.load import load_dataset
from fieldcard.errors import InputError
from fieldcard.render.pages.form import header
from fieldcard.rule.card import read_rule
from fieldcard.rule.expression.build import take_out_factor
from fieldcard.workflows.validate.local_animals import LocalAnimals
from fieldcard.workflows.validate.local_spec import make_local_card
from fieldcard.workflows.validate.parent_card import ParentCard
from fieldcard.workflows.validate.request import Request

KENYA = CARDS / "donkeys" / "rule.json"
HEADERS = ("Weight", "Girth", "Length", "BCS", "Age")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


def herd(count=60, scale=1.0, noise=0.02, headers=HEADERS, inches=False, extra=()):
    """Adults in good condition, who weigh `scale` times what the Kenyan card says."""
    random = np.random.RandomState(5)
    girth = random.randint(105, 130, count)
    length = girth - 20 + random.randint(-4, 5, count)
    weight = (scale * (2 * girth + length - 177) * (1 + random.normal(0, noise, count))).round(1)
    per = 2.54 if inches else 1
    rows = [(w, round(g / per, 2), n, 3, 8) for w, g, n in zip(weight, girth, length, strict=True)]
    with Path("herd.csv").open("w", newline="") as file:
        csv.writer(file).writerows([headers, *rows, *extra])
    return Path("herd.csv")


def text_of(path):
    with pdfplumber.open(path) as pdf:
        return " ".join(" ".join(page.extract_text() for page in pdf.pages).split())


def test_the_kenyan_rule_fails_in_morocco(data_dir):
    morocco = data_dir / "donkeys_morocco.csv"
    asked = run("validate", KENYA, morocco)
    options = shlex.split(asked.output.splitlines()[-1])
    assert asked.exit_code == 2
    assert options == ["--column", "Weight=Bodywt", "--column", "Girth=Heartgirth", "--not-recorded", "BCS"]
    shown = run("validate", KENYA, morocco, *options, "--json")
    found = json.loads(shown.output)
    assert (shown.exit_code, found["passed"]) == (1, False)

    age, weight, girth, length = np.loadtxt(morocco, delimiter=",", skiprows=1, usecols=(1, 2, 3, 5)).T
    estimate = 2 * girth + length - 177 + np.select([age < 2, age <= 5], [-6, -3])
    error = (100 * (weight - estimate) / estimate).round(9)
    assert (round(100 * np.mean(abs(error) <= 10)), round(100 * np.mean(error < -10))) == (72, 25)
    in_range = (girth >= 90) & (girth <= 134) & (length >= 68) & (length <= 112)
    assert in_range.sum() == 378
    error = error[in_range & (girth - length >= 1) & (girth - length <= 40)]
    expected = {
        "rows": len(error),
        "within": sum(abs(error) <= 10),
        "over": sum(error < -10),
        "under": sum(error > 10),
    }
    assert expected.items() <= found["score"].items()
    assert sum(each["count"] for each in found["outside"]) == 385 - len(error)
    assert found["bias"]["percent"] == pytest.approx(error.mean(), abs=0.001)


def test_animals_like_the_kenyan_ones_pass_and_strays_are_counted():
    data = herd(
        headers=("weight (kg)", "GIRTH", "Length", "Body condition", "age"), extra=[(170, 120, 100, 5, 8)]
    )
    shown = run("validate", KENYA.parent, data)
    assert shown.exit_code == 0
    assert "This card fits these animals" in shown.output
    assert '1 with no estimate: BCS has no box for "5" (row 62).' in shown.output


def test_units_come_from_a_header_or_an_option():
    expected = validate(KENYA, herd()).score
    headers = ("Weight (lb)", "Girth (in)", *HEADERS[2:])
    assert validate(KENYA, herd(scale=2.20462, inches=True, headers=headers)).score == expected
    assert validate(KENYA, herd(inches=True), unit={"girth": "inches"}).score == expected
    with pytest.raises(InputError, match=r"no estimate for any.*its unit"):
        validate(KENYA, herd(inches=True))


def test_the_tolerance_is_the_verified_one_unless_stated():
    data = herd(headers=("Weight (kg)", "Girth (cm)", "Length (cm)", "BCS", "Age"))
    imperial = validate(KENYA, data, units="imperial")
    assert (imperial.tolerance, imperial.bias.unit, imperial.passed) == (11, "lb", True)
    assert not validate(KENYA, data, tolerance=1).passed
    Path("rule.json").write_bytes(KENYA.read_bytes())
    assert validate("rule.json", data, units="imperial").tolerance == 10


def test_a_card_that_overestimates_every_small_animal_does_not_fit():
    small = [
        (round(0.8 * (3 * g - 197 + n), 1), g, g - 20 + n, 3, 8) for g in range(94, 99) for n in range(4)
    ]
    found = validate(KENYA, herd(500, extra=small))
    assert [gate.name for gate in found.gates if not gate.passed] == ["weak spot"]


@pytest.mark.usefixtures("blank_pdfs")
def test_a_data_frame_stands_in_for_the_file():
    frame = pd.read_csv(herd(scale=0.9))
    assert validate(KENYA, frame).score == validate(KENYA, "herd.csv").score
    assert not recalibrate(KENYA, frame, "local", "Made for others.").error
    assert pd.read_csv("local/animals.csv").equals(frame)


def test_a_few_animals_prove_nothing():
    found = validate(KENYA, herd(12))
    assert (found.score.within, found.passed) == (12, False)
    assert found.verdict[0].startswith("Too few")


def test_each_animal_counts_once():
    head, *rows = herd(12).read_text().splitlines()
    Path("herd.csv").write_text("\n".join([head, *rows * 5]))
    found = validate(KENYA, "herd.csv")
    assert (found.score.rows, found.passed) == (12, False)
    with pytest.raises(InputError, match="12 usable animals"):
        recalibrate(KENYA, "herd.csv", "local", "Made for others.")


def test_a_card_that_misses_out_many_animals_does_not_fit():
    small = [(3 * girth - 190 + girth % 7, girth, girth - 15 - girth % 5, 3, 8) for girth in range(72, 90)]
    found = validate(KENYA, herd(40, extra=small))
    assert [gate.name for gate in found.gates if not gate.passed] == ["coverage"]


@pytest.mark.parametrize(
    ("extra", "option"),
    [((999, 120, 100, 3, 8), r"--keep .*"), (("150,000", 115, 95, 3, 8), '--decimal ","')],
)
def test_the_readers_advice_can_be_pasted(extra, option):
    data = herd(extra=[extra])
    data.write_text(re.sub(r"\.\d", "", data.read_text()))
    refused = run("validate", KENYA, data)
    assert refused.exit_code == 2
    assert "[data]" not in refused.output
    assert run("validate", KENYA, data, *shlex.split(re.search(option, refused.output)[0])).exit_code == 0


@pytest.mark.parametrize(
    ("headers", "options", "message"),
    [
        (HEADERS, "--column Grith=Girth", 'Did you mean "Girth"'),
        (HEADERS, "--column Girth=Chest", 'no column "Chest"'),
        (HEADERS, "--column Girth=Length", "cannot be both"),
        (HEADERS, "--column Girth", "NAME=HEADER"),
        (HEADERS, "--not-recorded Girth", "It can be: BCS, Age"),
        (HEADERS, "--unit Girth=kg", "cannot be converted"),
        (HEADERS, "--keep Girth>3", "--keep: it cannot be read"),
        (HEADERS, "--keep 'Girth = { least = 3 }'", "least"),
        (HEADERS, "--tolerance 0", "tolerance"),
        (HEADERS, "--tolerance nan", "tolerance"),
        (HEADERS, "--recalibrate local", "--population"),
        (("Weight", "Umbgirth", *HEADERS[2:]), "", "check any guess"),
        (("Weight (stone)", *HEADERS[1:]), "", "cannot be converted"),
        ((*HEADERS[:4], "Age (months)"), "", "in months, not years"),
        (("Weight (kilot)", *HEADERS[1:]), "", "--unit Weight=kg"),
    ],
)
def test_mistakes_are_named(headers, options, message):
    shown = run("validate", KENYA, herd(headers=headers), *shlex.split(options))
    assert shown.exit_code == 2
    assert message in shown.output


def test_thirty_animals_give_a_local_card_that_names_both_populations():
    data = herd(
        30, scale=0.85, noise=0.09, headers=("Kg", "Chest", *HEADERS[2:]), extra=[(150, 120, 100, 5, 8)]
    )
    command = ["validate", KENYA, data, "--column", "Weight=Kg", "--column", "Girth=Chest"]
    command += ["--recalibrate", "hills", "--population", "Made for hill donkeys."]
    failed = run(*command)
    assert failed.exit_code == 1
    assert not Path("hills").exists()
    assert "Failed" in text_of("output/hills/report.pdf")

    command += re.search(r"--tolerance \d+", failed.output)[0].split()
    assert run(*command).exit_code == 0
    rule = read_rule(Path("output/hills")).rule()
    assert take_out_factor(rule.printed.expression)[1] == pytest.approx(0.85, abs=0.06)
    sheet = text_of("output/hills/en/sheet.pdf")
    for expected in (
        "hill",
        "Kenya",
        f"within {command[-1]}%",
        "Pregnant",
        "behind",
        read_rule(KENYA).rule().code,
    ):
        assert expected in sheet
    assert 'was = "Girth"' in (spec := Path("hills/card.toml").read_text())
    again = run(*command)
    assert (again.exit_code, Path("hills/card.toml").read_text()) == (2, spec)
    with pytest.raises(InputError, match="holds another card"):
        recalibrate(KENYA, herd(), "elsewhere/hills", "Others.")


@pytest.mark.parametrize(
    ("animals", "message"),
    [({"count": 29}, "29 usable animals"), ({"scale": 2.2}, "(?s)in lb.*in kg")],
)
def test_recalibration_refuses_too_few_animals_and_unstated_pounds(animals, message):
    with pytest.raises(InputError, match=message):
        recalibrate(KENYA, herd(**animals), "local", "Made for others.")
    assert [path.name for path in Path().iterdir()] == ["herd.csv"]


def test_a_typed_up_form_needs_no_options():
    path = json.loads(run("form", "donkeys", "--json").output)["written"]
    text = text_of(path)
    with pdfplumber.open(path) as pdf:
        words = pdf.pages[1].extract_words(keep_blank_chars=True)
    headers = [word["text"].strip() for word in words if word["top"] == pytest.approx(words[0]["top"], abs=1)]
    assert headers == ["No.", "Name or tag", "Girth (cm)", "Length (cm)", "BCS", "Age (years)", "Weight (kg)"]
    assert all(f" {number} " in text for number in range(1, 31))
    assert all(
        expected in text for expected in ("behind the front legs", "1.5 · 2 · 2.5 · 3 · 3.5 · 4", "scale")
    )
    rows = [f"{n},donkey {n},{100 + n},{80 + n},3,{5 + n},{103 + 3 * n}" for n in range(1, 31)]
    Path("typed.csv").write_text("\n".join([",".join(headers), *rows]))
    assert run("validate", KENYA, "typed.csv").exit_code == 0


@pytest.mark.parametrize(
    ("column", "unit", "expected"),
    [
        ("girth_cm", "cm", "girth_cm"),
        ("Heart girth (cm)", "in", "Heart girth (in)"),
        ("Fat (%)", "%", "Fat (%)"),
        ("Price", "", "Price"),
    ],
)
def test_a_heading_states_the_cards_unit_once(column, unit, expected):
    assert header(column, unit) == expected


def test_only_an_untouched_form_is_replaced():
    Path("ours").mkdir()
    Path("ours/rule.json").write_text(KENYA.read_text().replace("Donkey weight", "Our donkeys"))
    assert [run("form", card, "--paper", "letter").exit_code for card in ("ours", "ours/rule.json")] == [0, 0]
    path = Path("output/ours-form.pdf")
    assert "Our donkeys" in text_of(path)
    for content in (path.read_bytes() + b"% filled in\n", b"%PDF someone else's", b""):
        path.write_bytes(content)
        assert (run("form", "ours").exit_code, path.read_bytes()) == (2, content)


@pytest.mark.usefixtures("blank_pdfs")
def test_a_named_index_reaches_the_local_card():
    frame = pd.read_csv(herd(40, scale=0.9, noise=0.02)).rename_axis("Tag").set_index("BCS", append=True)
    outcome = recalibrate(KENYA, frame, "hills", "Made for hill donkeys.")
    assert not outcome.error and list(pd.read_csv("hills/animals.csv"))[:2] == ["Tag", "BCS"]


def test_a_stream_and_a_card_in_memory_give_what_their_files_give():
    def stream():
        return io.BytesIO(herd().read_bytes())

    parent = ParentCard.read(KENYA)
    assert validate(parent, stream()) == validate(KENYA, herd())
    assert plan(parent, stream()) == plan(KENYA, herd())
    assert list(predict(KENYA, stream()).estimate) == list(predict(KENYA, herd()).estimate)
    files = make_local_card(LocalAnimals(parent, stream(), Request()), "Made for others.")
    assert files["animals.csv"] == herd().read_bytes()
    spec = make_spec(tomllib.loads(files["card.toml"].decode()), files)
    assert len(load_dataset(spec)) == 60
    assert [path.name for path in Path().iterdir()] == ["herd.csv"]


def test_a_problem_holds_its_cell_or_the_options_that_cure_it():
    with pytest.raises(InputError) as caught:
        validate(KENYA, herd(extra=[(150, "1l6", 96, 3, 8)]))
    assert [(each.place.row, each.place.column) for each in caught.value.problems] == [(62, "Girth")]
    with pytest.raises(InputError) as caught:
        validate(KENYA, herd(headers=("BW", "HG", *HEADERS[2:])))  # a synonym is offered, and never used
    options = caught.value.problems[0].values["options"]
    assert options["column"] == {"Weight": "BW", "Girth": "HG"}
    assert validate(KENYA, "herd.csv", **options).score.rows == 60


@pytest.mark.parametrize("data", [{"Weight": [100]}, [{"Weight": 100}]])
def test_data_of_another_type_are_refused(data):
    with pytest.raises(InputError, match="stream or a DataFrame"):
        validate(KENYA, data)
