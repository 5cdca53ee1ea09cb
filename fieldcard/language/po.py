"""Read and write gettext PO files with polib.

Each line is checked first, because polib reads an unclosed "10 mL as "10 m", and lets a second msgstr win.
"""

import re
from bisect import bisect_left
from copy import copy
from functools import lru_cache
from pathlib import Path

import polib

from fieldcard.errors import InputError
from fieldcard.language.catalogue import Catalogue, PoEntry

MOST_BYTES = 2_000_000
_LINE = re.compile(r'(msgid|msgid_plural|msgstr|msgstr\[\d\])?\s*("(?:[^"\\]|\\["\\ntrvbf])*+")')
# Two keywords that may follow one another. "#" is a comment, or either end of the file.
_IN_ORDER = re.compile(r"(#|msgstr\S*) (#|msgid)|msgid (msgid_plural|msgstr)|(msgid_plural|\S+\]) \S+\]")
_SYNTAX_CURE = (
    'Write msgid "the source" and then msgstr "the translation", with \\" for an inner quote. '
    "After msgid_plural, write msgstr[0], msgstr[1] and so on."
)


class _PoText(str):
    """This text splits only at newlines, and not at U+2028, which a translation may hold."""

    def splitlines(self, keepends: bool = False) -> list[str]:
        return self.split("\n")


def read_po(path: Path, content: bytes | None = None) -> Catalogue:
    content = path.read_bytes() if content is None else content
    if len(content) > MOST_BYTES:
        cause = f"{path} is over the limit of {MOST_BYTES // 10**6} MB."
        raise InputError.of("large translation", cause, "Delete its unused entries.")
    try:
        return parse_po(path, re.sub(r"\r\n?", "\n", content.decode("utf-8-sig")))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        cause = f"{path}, line {line}: the text is not UTF-8."
        raise InputError.of("po encoding", cause, "Save the file as UTF-8.") from None


def write_po(catalogue: Catalogue) -> str:
    file = polib.POFile(wrapwidth=0)
    file.header, file.metadata = catalogue.comments, dict(catalogue.header)
    for entry in catalogue.entries.values():
        saved = copy(entry.as_read) if entry.as_read else polib.POEntry()
        saved.msgid, saved.msgid_plural, saved.obsolete = entry.source, entry.plural or "", entry.obsolete
        saved.msgstr = "".join(entry.forms)
        saved.msgstr_plural = dict(enumerate(entry.forms)) if entry.plural else {}
        saved.comment, saved.tcomment = entry.note, entry.comments
        saved.flags = sorted(entry.flags)
        file.append(saved)
    return str(file)


@lru_cache(maxsize=16)  # a build reads each language more than once
def parse_po(path: Path, text: str) -> Catalogue:
    lines, starts = _check_lines(path, text)
    # Without a header, polib would take the first entry's comments for the file's.
    header = [] if 'msgid ""\nmsgstr' in "\n".join(lines) else ['msgid ""', 'msgstr ""']
    file = polib.pofile(_PoText("\n".join([*header, *lines])), encoding="utf-8")
    entries: dict[str, PoEntry] = {}
    for read in file:
        line = starts[bisect_left(starts, (read.linenum or 0) - len(header))]
        plurals = [read.msgstr_plural.get(i, "") for i in range(max(read.msgstr_plural, default=-1) + 1)]
        entry = PoEntry(
            source=read.msgid,
            forms=tuple(plurals or [read.msgstr]),
            plural=read.msgid_plural if plurals else None,
            note=read.comment,
            comments=read.tcomment,
            flags=frozenset(filter(None, read.flags)),
            obsolete=bool(read.obsolete),
            place=f"{path}, line {line}",
            as_read=read,
        )
        earlier = entries.get(entry.source)
        if earlier and not (earlier.obsolete or entry.obsolete):
            cause = f'"{entry.source}" is already at {earlier.place}.'
            raise InputError.of("translated twice", cause, "Delete one of the two.", entry.place)
        if earlier:  # the obsolete one lives on as a comment
            new, old = (entry, earlier) if earlier.obsolete else (earlier, entry)
            entry = new.keep_earlier(old.forms)
        entries[entry.source] = entry
    return Catalogue(path, file.metadata, entries, file.header)


def _check_lines(path: Path, text: str) -> tuple[list[str], list[int]]:
    """Return the lines spaced as polib needs them, and the line number of each msgid."""
    lines, starts, keywords, end = [""], [], ["#"], 0
    for number, line in enumerate([*map(str.strip, text.split("\n")), "#"], 1):
        body = re.sub(r"^#~\s*", "", line.replace("#~|", "#|", 1) if line.startswith("#~|") else line)
        match = _LINE.fullmatch(body)
        keyword = "#" if body.startswith("#") else match and match[1]
        if keyword:
            is_sound = _IN_ORDER.fullmatch(f"{keywords[-1]} {keyword}") and keyword not in keywords[1:]
            keywords = [keyword] if keyword in ("#", "msgid") else [*keywords, keyword]
        else:
            is_sound = not body or (match and keywords[-1] != "#")
        if not is_sound:
            cause = "this line is out of place, or its quotes are wrong."
            raise InputError.of("po syntax", cause, _SYNTAX_CURE, f"{path}, line {number}")
        if match:
            starts += [number] if keyword == "msgid" else []
            line, end = f"{'#~ ' if body != line else ''}{keyword or ''} {match[2]}".lstrip(), number
        else:
            previous = body.startswith("#|") and _LINE.fullmatch(body[2:].strip())
            is_kept = previous and (previous[1] in ("msgid", "msgid_plural") or lines[-1].startswith("#|"))
            line = re.sub(r"^(#\||#[.,:]?) ?" if is_kept else r"^(#[.,:]?) ?", r"\1 ", body)
        lines.append(line)
    return lines[1 : end + 1], starts  # polib drops an entry that a last comment follows
