import re

import pytest

from .proofs import Proof


@pytest.fixture
def proof_of(tmp_path):
    """A proof of the card whose spec is this text."""

    def make(text, **options):
        (tmp_path / "card.toml").write_text(text, encoding="utf-8")
        names = re.findall(r'\[\[measure]]\n.*\nlabel = "(.*)"', text)
        return Proof(tmp_path / "card.toml", tmp_path / "out", names, **options)

    return make
