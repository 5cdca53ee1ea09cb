import json
from pathlib import Path

import pytest

from fieldcard.bundled import CARDS
from fieldcard.errors import InputError
from fieldcard.rule import Equation
from fieldcard.rule.card import Card, read_rule
from fieldcard.rule.expression.parser import MAX_CHAIN, parse_formula
from fieldcard.rule.json_files import parse_content, to_saved_json


def test_a_saved_card_holds_its_drawing_byte_for_byte():
    card = read_rule(CARDS / "donkeys")
    again = parse_content(json.loads(to_saved_json(card)), Card, Path())
    assert again == card and again.files[again.look.drawing] == (CARDS / "donkeys/donkey.svg").read_bytes()


@pytest.mark.parametrize("number", [float("nan"), float("inf")])
def test_a_limit_that_is_no_number_is_refused(number):
    content = json.loads((CARDS / "donkeys/rule.json").read_bytes())
    content["rules"]["metric"]["measures"][0]["high"] = number
    with pytest.raises(InputError, match="is damaged"):
        parse_content(content, Card, Path())


def test_a_fault_at_the_end_of_the_longest_chain_is_refused():
    equation = Equation(parse_formula("+".join("5" * (MAX_CHAIN + 1)), ["5"]))
    with pytest.raises(InputError, match="is damaged"):
        parse_content(json.loads(to_saved_json(equation).replace(b'"5"', b"null", 1)), Equation, Path())


def test_an_unknown_field_is_refused_however_deep():
    content = json.loads((CARDS / "donkeys/rule.json").read_bytes())
    content["rules"]["metric"]["measures"][0]["offset"] = 1
    with pytest.raises(InputError, match="is damaged"):
        parse_content(content, Card, Path())


def test_the_longest_chain_of_operations_is_saved_and_read():
    equation = Equation(parse_formula("+".join("5" * (MAX_CHAIN + 1)), ["5"]))
    assert parse_content(json.loads(to_saved_json(equation)), Equation, Path()) == equation
