"""Open a rule.json of format 2, which held a drawing and the levels' pictures where format 3 holds any file."""

from base64 import urlsafe_b64decode
from pathlib import Path

from fieldcard.fingerprint import fingerprint
from fieldcard.rule.json_files import Content


def migrate_card(card: Content) -> Content:
    """The format's number stays, since its dose charts were made under other limits."""
    card = dict(card)
    drawing, pictures = card.pop("drawing", None), card.pop("pictures", ())
    files = {f"picture-{n}{Path(each['name']).suffix}": each["content"] for n, each in enumerate(pictures, 1)}
    names = {fingerprint(urlsafe_b64decode(content)): name for name, content in files.items()}
    wordings = (rule.get("wording") or {} for rule in card["rules"].values())
    levels = {
        column["column"]: {level: names[mark] for level, mark in column.get("pictures", ())}
        for wording in wordings
        for column in wording.get("columns", ())
    }
    look = {"drawing": drawing["name"] if drawing else "", "pictures": levels}
    return {"look": look, "files": files | ({drawing["name"]: drawing["content"]} if drawing else {})} | card
