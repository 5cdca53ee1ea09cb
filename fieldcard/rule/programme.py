"""The saved programme, programme.json: which cards it gathers, and what its order is worked out from."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from fieldcard.rule.json_files import parse_content, read_content

FORMAT = 1
FILE_NAME = "programme.json"


@dataclass(frozen=True)
class KitProduct:
    """All else about a product is in the dose charts of the species that get it, under this name."""

    name: str
    pack: float | None = None  # the mL, tablets or sachets in one


@dataclass(frozen=True)
class Species:
    name: str  # of the folder that holds its rule.json
    code: str  # its card's version code
    head: int | None = None
    usual_kg: float | None = None
    rounds: float = 1  # of treatment in a year


@dataclass(frozen=True)
class Programme:
    format: int
    title: str
    species: tuple[Species, ...]
    products: tuple[KitProduct, ...]  # those that some species gets
    wastage: float = 0  # percent
    issued: date | None = None
    review_by: date | None = None


def read_programme(folder: Path) -> Programme:
    return parse_content(read_content(folder / FILE_NAME, FORMAT), Programme, folder / FILE_NAME)
