"""Rules made without a fit, for the tests of charts, tables and tapes."""

from pathlib import Path

import numpy as np

from fieldcard.fit.published import build_formula_rule
from fieldcard.rule import Animals
from fieldcard.spec.load import parse_spec
from tests.paper.random_cards import card, random_card


def rule_of(formula, ranges, **options):
    return build_formula_rule(parse_spec(card(formula, ranges, **options), Path("card.toml")))


def random_rule(seed):
    return build_formula_rule(parse_spec(random_card(seed), Path("card.toml")))


def animals(*columns):
    return Animals({name: np.array(x, dtype=float) for name, x in zip("abcd", columns, strict=False)}, {})
