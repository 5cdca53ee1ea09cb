"""Read and write gettext PO files.

Babel's reader will not do: it passes over an unclosed quote and a repeated entry, and drops the header
fields that record a review.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from fieldcard.errors import InputError

MOST_BYTES = 2_000_000
_LINE = re.compile(r'(msgid|msgid_plural|msgstr|msgstr\[\d\])?\s*"((?:[^"\\]|\\["\\ntr])*+)"')
_ESCAPED = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "\r": "\\r"}
_UNESCAPED = {escaped: char for char, escaped in _ESCAPED.items()}


@dataclass(frozen=True)
class PoEntry:
    source: str
    forms: tuple[str, ...] = ()  # the translation, or one for each plural form
    plural: str | None = None
    note: str = ""  # for the translator
    comments: tuple[str, ...] = ()  # by the translator; whole lines, with their "#"
    flags: frozenset[str] = frozenset()
    obsolete: bool = False
    place: str = field(default="", compare=False)  # file and line, to start a message

    @property
    def translated(self) -> bool:
        return any(form.strip() for form in self.forms)

    @property
    def fuzzy(self) -> bool:
        return "fuzzy" in self.flags


@dataclass(frozen=True)
class Catalogue:
    path: Path
    header: Mapping[str, str] = field(default_factory=dict)
    entries: Mapping[str, PoEntry] = field(default_factory=dict)  # by source text
    comments: tuple[str, ...] = ()

    @property
    def translations(self) -> dict[str, PoEntry]:
        return {source: e for source, e in self.entries.items() if e.translated and not e.obsolete}


def read_po(path: Path) -> Catalogue:
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is over the limit of {MOST_BYTES // 10**6} MB. Delete its unused entries.")
    try:
        return _catalogue(path, path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: the text is not UTF-8. Save the file as UTF-8.") from None


def as_saved(catalogue: Catalogue) -> Catalogue:
    """With each entry's place as it will be in the written file."""
    return _catalogue(catalogue.path, write_po(catalogue))


def write_po(catalogue: Catalogue) -> str:
    fields = [_quoted(f"{key}: {value}\n") for key, value in catalogue.header.items()]
    blocks = [[*catalogue.comments, 'msgid ""', 'msgstr ""', *fields]]
    for entry in sorted(catalogue.entries.values(), key=lambda entry: entry.obsolete):
        strings = {"msgid": entry.source}
        if entry.plural is None:
            strings["msgstr"] = "".join(entry.forms)
        else:
            strings["msgid_plural"] = entry.plural
            strings |= {f"msgstr[{index}]": form for index, form in enumerate(entry.forms)}
        # An editor's record of the previous source text, which gettext wants just before the entry.
        previous = [line for line in entry.comments if line.startswith(("#|", "#~|"))]
        blocks.append(
            [
                *(line for line in entry.comments if line not in previous),
                *(f"#. {line}" for line in entry.note.splitlines()),
                *([f"#, {', '.join(sorted(entry.flags))}"] if entry.flags else []),
                *(f"#{'~' * entry.obsolete}{line.lstrip('#~')}" for line in previous),
                *(f"{'#~ ' * entry.obsolete}{key} {_quoted(text)}" for key, text in strings.items()),
            ]
        )
    return "\n\n".join(map("\n".join, blocks)) + "\n"


def keep_as_comments(entry: PoEntry) -> tuple[str, ...]:
    """Comments that keep a translation which is being replaced."""
    return tuple(f"# Earlier: {_quoted(form)}" for form in entry.forms if form.strip())


def _quoted(text: str) -> str:
    return f'"{text.translate(str.maketrans(_ESCAPED))}"'


def _catalogue(path: Path, text: str) -> Catalogue:
    entries: dict[str, PoEntry] = {}
    for entry in _entries(path, text):
        earlier = entries.get(entry.source)
        if earlier and not (earlier.obsolete or entry.obsolete):
            raise InputError(
                f'{entry.place}: "{entry.source}" is already at {earlier.place}. Delete one of the two.'
            )
        if earlier:  # the obsolete one lives on as a comment
            entry, old = (entry, earlier) if earlier.obsolete else (earlier, entry)
            entry = replace(entry, comments=(*entry.comments, *keep_as_comments(old)))
        entries[entry.source] = entry
    head = entries.pop("", PoEntry(""))
    fields = (line.partition(":") for line in "".join(head.forms).split("\n") if line.strip())
    return Catalogue(path, {key.strip(): value.strip() for key, _, value in fields}, entries, head.comments)


def _entries(path: Path, text: str) -> Iterator[PoEntry]:
    comments: list[str] = []
    strings: dict[str, list[str]] = {}
    place, obsolete = "", False
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        body = line.removeprefix("#~").lstrip()
        comment = body.startswith("#") or line.startswith("#~|")
        match = _LINE.fullmatch(body)
        if strings and (comment or (match and match[1] == "msgid")):
            yield _entry(strings, comments, place, obsolete)
            comments, strings = [], {}
        if comment:
            comments.append(line)
        elif body:
            if not match or match[1] in strings or not (strings or match[1] == "msgid"):
                raise InputError(
                    f"{path}, line {number}: this line is out of place, or its quotes are wrong. Write "
                    'msgid "the source" and then msgstr "the translation", with \\" for an inner quote.'
                )
            if match[1] == "msgid":
                place, obsolete = f"{path}, line {number}", line.startswith("#~")
            part = re.sub(r"\\.", lambda escape: _UNESCAPED[escape[0]], match[2])
            strings.setdefault(match[1] or next(reversed(strings)), []).append(part)
    if strings:
        yield _entry(strings, comments, place, obsolete)


def _entry(strings: Mapping[str, list[str]], comments: list[str], place: str, obsolete: bool) -> PoEntry:
    texts = {key: "".join(parts) for key, parts in strings.items()}
    source, plural = texts.pop("msgid"), texts.pop("msgid_plural", None)
    if not texts or any((key == "msgstr") != (plural is None) for key in texts):
        needed = "msgstr" if plural is None else "msgstr[0], msgstr[1] and so on"
        raise InputError(f'{place}: "{source}" must be followed by {needed}. Correct the entry.')
    keys = ["msgstr"] if plural is None else [f"msgstr[{i}]" for i in range(int(max(texts)[-2]) + 1)]
    flags = (flag.strip() for line in comments if line.startswith("#,") for flag in line[2:].split(","))
    return PoEntry(
        source,
        tuple(texts.get(key, "") for key in keys),
        plural,
        "\n".join(line[2:].strip() for line in comments if line.startswith("#.")),
        tuple(line for line in comments if not line.startswith(("#.", "#,"))),
        frozenset(filter(None, flags)),
        obsolete,
        place,
    )
