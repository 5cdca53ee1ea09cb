"""Read a spec file."""

import tomllib
from pathlib import Path

from fieldcard.spec.schema import Spec


def load_spec(path: Path) -> Spec:
    return Spec.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig"))).at(path)
