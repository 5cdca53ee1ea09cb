"""Hold a printed lookup table against its rule.json and its verified aid."""

import re

import numpy as np
import pytest

from fieldcard.aids.sample_animals import make_example

from .reader.counting import number, require
from .reader.tables import Tables
from .reader.working import work

_NUMBER = r"−?[\d.]+"


def prove_table(proof, paper, boxes=None, reader=Tables):
    """`boxes` names each adjustment's boxes, where they are not printed as their levels."""
    pages, rule = proof.pages("table", paper), proof.rule
    tables = reader(proof.pdf, proof.equation, proof.names, boxes or list(map(_name_boxes, rule.adjustments)))
    tables.check_cells()
    proof.herd = proof.herd.take(np.flatnonzero(~rule.unlikely(proof.herd))[:150])
    proof.same_as("table", [tables.read(*animal) for animal in _list_animals(rule, proof.herd)])
    require(("cell is empty" in pages[0].text) == ("blank" in tables.shape), "empty cells are not explained")
    for page in pages:
        require("Use only for:" in page.text, "a loose page has no limits")
    (example,) = _list_animals(rule, make_example(rule))
    text = tables.read_example()
    for name, value in zip(tables.names, example[0], strict=True):
        assert float(number(text.lower().split(name)[1].split()[0])) == value
    for keys, stated in re.findall(rf"({_NUMBER}(?: [+−×] {_NUMBER})+) = ({_NUMBER})", text):
        assert work(keys.split(), {}) == pytest.approx(float(number(stated)))
    answer = number(text.rpartition(proof.target)[2].split()[0])
    assert float(answer) == pytest.approx(tables.read(*example), rel=6e-4)
    return pages, tables


def _list_animals(rule, animals):
    """Each animal's measures, and its box of each adjustment."""
    boxes = np.reshape(rule.groups(animals), (-1, len(animals))).astype(int)
    return list(zip(np.transpose(rule.readings(animals)).tolist(), boxes.T.tolist(), strict=True))


def _name_boxes(adjustment):
    """A box is named by its level, or by its first and last."""
    return ["–".join(dict.fromkeys((g.levels[0], g.levels[-1]))).replace("-", "–") for g in adjustment.groups]
