"""Every kind of aid. To add one, list it as KINDS in its folder's __init__.py, and name the folder here."""

from importlib import import_module

from fieldcard.aids.aid import Aid, Unsuitable
from fieldcard.aids.kind import AidKind
from fieldcard.rule import Rule
from fieldcard.rule.expression.split import NoSplitError

_FOLDERS = ("steps", "nomogram", "table", "band_table", "tape", "pictures")

AID_KINDS: dict[str, AidKind] = {
    kind.id: kind for folder in _FOLDERS for kind in import_module(f"fieldcard.aids.{folder}").KINDS
}


def make_aid(kind: str, design: str, rule: Rule) -> Aid:
    """Put a rule on paper, given the saved ids of a kind of aid and of one of its designs."""
    designs = AID_KINDS[kind].all_designs if kind in AID_KINDS else {}
    if not (make := designs.get(migrate_design_id(design))):
        raise Unsuitable(f'there is no design "{design}"')
    try:
        return make(rule)
    except NoSplitError as error:
        raise Unsuitable(str(error)) from None


def migrate_design_id(saved: str) -> str:
    """Return the id of a design that release 0.1.0 saved by its description. An id is left as it is."""
    return saved.replace(" × ", "x").replace(" mm", "").replace(",", "").replace(" ", "-")
