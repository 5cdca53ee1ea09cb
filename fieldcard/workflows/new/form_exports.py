"""Recognise what KoboToolbox and ODK add to the answers of a form when they export it."""

import re
from collections import Counter

from fieldcard.dataset.filters.rejected_records import REVIEW
from fieldcard.dataset.reading.header_units import split_unit
from fieldcard.dataset.reading.header_words import split_words
from fieldcard.dataset.reading.table import Table

_SIGNATURE = re.compile(r"_uuid|_submission_time|_validation_status|SubmissionDate|(meta.)?instanceID")
_BOOKKEEPING = re.compile(
    r"_(?!\d).*|(meta|formhub)[/:-].*|start|end|today|key|parent_key|(?-i:Status)|edits|audit(_url)?|username|phonenumber"
    r"|(device|sim|subscriber|instance|submitter)_?(id|serial|name)|attachments\w+|form_?version|review_?state"
    r"|(start|end)_?time|submission_?date|.*[/:-](accuracy|precision)"
    r"|(step|level|dose)_\d+(_words_\d+)?|dose_weight|band",  # a card's own form works these out
    re.IGNORECASE,
)
_ABOUT_THE_RECORD = {
    "is a GPS reading": r"\b(gps|geopoint|latitude?|longitude?|altitude?|coordinates)\b|^(lat|lon|lng)$",
    "says who took the record": r"\b(enumerator|interviewer|surveyor|collector|recorder|observer|enqueteur"
    r"|encuestador|entrevistador|(submitted|recorded|measured|entered) by)\b",
    "says whether the record was approved": rf"{REVIEW.pattern}|\bapproval\b",
}


def explain_bookkeeping(table: Table, header: str) -> str:
    """Say why the column is about the record and not the animal. Return nothing if it is about the animal."""
    for reason, pattern in _ABOUT_THE_RECORD.items():
        if re.search(pattern, split_words(header)):
            return reason
    return "was added by the form" if _BOOKKEEPING.fullmatch(header) and _is_export(table) else ""


def make_labels(table: Table) -> dict[str, str]:
    """Label each header without its unit or its form's groups, such as "girth" for "body/girth_cm"."""
    names = {column.header: split_unit(column.header)[0] for column in table.columns}
    if _is_export(table):
        # ODK Central joins groups with a hyphen, and KoboToolbox with a slash.
        marks = "[/-]" if "meta-instanceID" in names else "/"
        short = {header: re.split(marks, name)[-1] for header, name in names.items()}
    else:
        groups = Counter(name.partition("/")[0] for name in names.values() if "/" in name)
        short = {h: name.split("/")[-1] for h, name in names.items() if groups[name.partition("/")[0]] > 1}
    counts = Counter(short.values())
    return names | {
        header: name.replace("_", " ").strip()
        for header, name in short.items()
        if counts[name] == 1 and len(name.strip("_ ")) > 1
    }


def _is_export(table: Table) -> bool:
    return any(_SIGNATURE.fullmatch(column.header) for column in table.columns)
