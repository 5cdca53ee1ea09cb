import json
import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldcard.bundled import CARDS
from fieldcard.errors import InputError
from fieldcard.spec import Spec, load_spec
from fieldcard.spec.load import parse_spec
from fieldcard.spec.toml_writing import toml_value
from tests.herd import DOSE, SPEC

PATH = Path("card.toml")
FORMULA = 'title = "T"\n[target]\ncolumn = "y"\n[[measure]]\ncolumn = "x"\n[model]\nformula = "2 * x"\n'


def refusal(text):
    with pytest.raises(InputError) as caught:
        parse_spec(text, PATH)
    return str(caught.value)


def measures(count, extra=""):
    return "".join(f'[[measure]]\ncolumn = "m{n}"\n{extra}\n' for n in range(count))


def test_every_mistake_is_reported_once_with_its_line():
    text = (
        SPEC.replace("title", "titel")
        .replace('"anaesthetic"', '"anesthetic"')
        .replace('e = "doe"', 'e = "do"')
    )
    assert refusal(text).splitlines() == [
        'card.toml, line 1: a spec has no setting "titel". Did you mean "title"?',
        'card.toml, line 21: the baseline "do" is in none of the groups. Did you mean "doe"?',
        'card.toml, line 25: loss must be "relative", "anaesthetic", "antibiotic" or "least-squares", '
        'not "anesthetic". Did you mean "anaesthetic"?',
    ]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (SPEC + "tolerance = 5", "It belongs under [verify]"),
        (SPEC + "[verify]\ntolerance = true", "must be a number"),
        (SPEC + "[verify]\nseed = true", "must be a whole number"),
        (SPEC + "[verify]\ntolerance = nan", "line 27: tolerance"),
        (SPEC + "[verify]\ntolerance = { metric = 0 }", "must be above 0"),
        (SPEC + "degree = 2", "degree needs form"),
        (SPEC + "knots = [1]", "knots needs form"),
        (SPEC.replace("linear", "spline") + "degree = 4", "1, 2 or 3"),
        (SPEC.replace("linear", "spline") + "knots = [2, 1]", "rising order"),
        (SPEC + measures(3), "5 measures"),
        (SPEC + measures(9, "optional = true"), "9 optional measures"),
        (SPEC.replace("Length", "girth"), 'line 15: "girth" is already a measure'),
        (SPEC.replace("Length", "Weight"), "already the target"),
        (SPEC.replace('["buck"]', '["buck", "Doe"]'), "in two groups"),
        (SPEC.replace("[target]", "keep = { A = { min = 2, max = 1 } }\n[target]"), "above max"),
        (SPEC.replace("[target]", 'url = "https://example.invalid"\n[target]'), "needs a sha256"),
        (SPEC.replace('[data]\nfile = "goats.csv"', ""), "no data to fit"),
        (SPEC.replace('unit = "kg"', 'unit = "kg"\ndata_unit = "cm"'), "cannot be converted"),
        (SPEC.replace("baseline", "values = [0]\nbaseline"), "1 numbers for 2 groups"),
        (SPEC.replace("baseline", "values = [0, 1]\nbaseline"), "values needs a formula"),
        (FORMULA, "needs range"),
        (FORMULA.replace("[[measure]]", "[measure]"), "a line [[measure]]"),
        (SPEC.replace('"kg"', '"cm"') + DOSE, "needs a weight"),
        (SPEC + DOSE.replace("0.1", "0.125"), "at most 2 decimals"),
        (SPEC + DOSE + "safe_range = [3, 4]", "around the dose of 2 mg/kg"),
        (SPEC.replace('"kg"', "“kg”"), "line 8: Invalid value. Use straight quotes"),
        (SPEC.replace('"kg"', "kg"), "Put text in quotes"),
        (SPEC.replace("goats.csv", r"C:\Users\goats.csv"), "write / in place of"),
        (SPEC + "[verify]\nshare = 92,5", "with a point"),
        ("a = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_mistake_names_its_cure(text, said):
    assert said in refusal(text)


@pytest.mark.parametrize("name", ["..", "../up", "/abs", "a/b", "a\\b", ".hidden", "C:", "a\0b", "x" * 300])
def test_a_name_cannot_lead_outside_the_output_folder(name):
    assert "line 1: name must be a plain folder name" in refusal(f"name = {json.dumps(name)}\n{SPEC}")


def test_lines_are_found_past_strings_and_arrays_that_look_like_settings():
    text = SPEC.replace('"Goat weight"', '"""Goat\n[[measure]]\ncolumn = 1"""').replace(', ["b', ', # ]\n["b')
    spec = parse_spec(text + "[adjust.guide]\n'a.b' = 'c'", PATH)
    assert spec.where("measure", 1, "column") == "card.toml, line 17"
    assert spec.where("adjust", 0, "baseline") == "card.toml, line 24"
    assert spec.where("adjust", 0, "guide", "a.b") == "card.toml, line 30"
    assert spec.where("measure", 0, "range") == "card.toml, line 12"
    assert spec.where("dose") == "card.toml"


def test_a_spec_saved_on_windows_is_the_same(tmp_path):
    path = tmp_path / "card.toml"
    path.write_bytes(SPEC.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_spec(path) == parse_spec(SPEC, path)


@pytest.mark.parametrize(
    ("content", "said"), [(b"#" * 100_001, "too large"), (b"\xe9", "not UTF-8")], ids=len
)
def test_a_file_that_is_no_spec_is_refused(tmp_path, content, said):
    (tmp_path / "card.toml").write_bytes(content)
    with pytest.raises(InputError, match=said):
        load_spec(tmp_path / "card.toml")


def test_a_data_file_in_place_of_a_spec_points_to_new():
    with pytest.raises(InputError, match="is data, not a spec"):
        load_spec(Path("herd.xlsx"))


def test_the_reference_has_every_setting():
    schema = Spec.model_json_schema()
    keys = {key for table in (schema, *schema["$defs"].values()) for key in table["properties"]}
    page = (CARDS.parent / "docs" / "spec.md").read_text(encoding="utf-8")
    assert keys <= set(re.findall(r"`\[*(\w+)\]*`", page))


WORDS = st.sampled_from(["min", "max", "over", "metric", "column", "spline", "kg", ""]) | st.text(max_size=5)
VALUES = st.recursive(
    WORDS | st.booleans() | st.integers() | st.floats(-1e20, 1e20).map(lambda x: round(x, 6)),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)
SCHEMA = Spec.model_json_schema()
SETTINGS = [
    (name, key)
    for name in ("data", "target", "measure", "adjust", "model", "verify", "dose", "card")
    for key in SCHEMA["$defs"][f"{name.title()}Spec"]["properties"]
]


@given(st.lists(st.tuples(st.sampled_from(SETTINGS), VALUES, st.integers(0, 9)), min_size=1, max_size=4))
def test_any_settings_give_a_spec_or_a_clear_error(changes):
    settings = tomllib.loads(SPEC + DOSE)
    for (name, key), value, _ in changes:
        table = settings.setdefault(name, {})
        (table[0] if isinstance(table, list) else table)[key] = value
    settings |= {name: value for (name, _), value, roll in changes if roll == 9}
    check("\n".join(f"{name} = {toml_value(value)}" for name, value in settings.items()))


@given(st.integers(0, len(SPEC)), st.integers(0, 20), st.text("[]{}=\"'#.,\n\r\\ a1", max_size=4))
def test_any_typing_slip_gives_a_spec_or_a_clear_error(at, cut, typed):
    check(SPEC[:at] + typed + SPEC[at + cut :])


def check(text):
    try:
        assert parse_spec(text, PATH).where("title").startswith("card.toml, line ")
    except InputError as error:
        assert str(error).startswith("card.toml")
