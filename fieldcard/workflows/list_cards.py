"""Describe the bundled cards from their plain TOML and JSON, so that the list starts quickly."""

import json
import tomllib
from typing import NamedTuple

from fieldcard.bundled import CARDS, READY_CARDS, SPEC_NAME, list_bundled_cards


class Accuracy(NamedTuple):
    """This is the claim that a card prints, in its first system of units."""

    in_100: int
    within_percent: float


class ListedCard(NamedTuple):
    name: str
    title: str
    ready: bool
    not_for_use: bool
    population: str
    has_data: bool  # its spec names data, on which a build checks it
    needs_download: bool
    accuracy: Accuracy | None  # None unless a check was saved with it


def list_cards() -> list[ListedCard]:
    return [_describe_card(name) for name in dict.fromkeys([*READY_CARDS, *list_bundled_cards()])]


def _describe_card(name: str) -> ListedCard:
    spec = tomllib.loads((CARDS / name / SPEC_NAME).read_text(encoding="utf-8"))
    card, accuracy = spec["card"], None
    if (saved := CARDS / name / "verification.json").is_file():
        result = json.loads(saved.read_bytes())["systems"][card.get("units", ["metric"])[0]]
        accuracy = Accuracy(result["aids"]["steps"]["accuracy"], result["tolerance"])
    return ListedCard(
        name=name,
        title=spec["title"],
        ready=name in READY_CARDS,
        not_for_use=card.get("not_for_use", False),
        population=card["population"],
        has_data="data" in spec,
        needs_download="data" in spec and not (accuracy or (CARDS / name / spec["data"]["file"]).is_file()),
        accuracy=accuracy,
    )
