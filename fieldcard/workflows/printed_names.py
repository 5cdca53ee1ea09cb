"""Recognise a card's columns and levels by the names that it prints, in any language.

Translations are read only once a file is seen to use a word that the rule does not.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from fieldcard.dataset.cases.expected_columns import ExpectedColumn
from fieldcard.dataset.cases.export_names import name_choices, name_question
from fieldcard.dataset.reading.header_units import split_unit
from fieldcard.dataset.reading.numbers import is_missing
from fieldcard.dataset.reading.table import Table, cell_text, quote_all
from fieldcard.errors import InputError
from fieldcard.rule import Adjustment
from fieldcard.rule.digits import plain
from fieldcard.rule.levels import level_key, level_span
from fieldcard.rule.units import find_unit, known_unit
from fieldcard.rule.wording import Wording


def _find_printed_bands(boxes: Adjustment, texts: set[str]) -> dict[str, str]:
    """Give each text that is the printed name of a band, such as "3–9", a number in that band."""
    spans = [(group.low or 0, group.high or 0) for group in boxes.groups]
    names = {
        f"{plain(low)}-{plain(high - 1) if boxes.whole else '<' + plain(high)}": plain(low)
        for low, high in spans
    }
    return {text: names[key] for text in texts if (key := level_key(text)) in names}


@dataclass(frozen=True)
class PrintedNames:
    """Matches one table to the words of one saved card."""

    table: Table
    wording: Wording | None
    rule_path: Path | None

    def find_headers(
        self, expected: Sequence[ExpectedColumn], taken: Collection[str] = ()
    ) -> list[ExpectedColumn]:
        """Seek each column that is not there by its own name among the headers that are left."""
        found = {each.name: column.header for each in expected if (column := self.table.find(each.name))}
        used = {"", *taken, *found.values()}
        spare = replace(self.table, columns=tuple(c for c in self.table.columns if c.header not in used))
        return [e if e.name in found or not spare.columns else self._find_header(e, spare) for e in expected]

    def find_levels(self, expected: ExpectedColumn) -> ExpectedColumn:
        """Say which level each printed name in the column stands for. A level's own spelling comes first."""
        if not (expected.boxes and (column := self.table.find(expected.header))):
            return expected
        levels = {level_key(level): level for level in expected.levels}
        texts = {cell_text(cell) for cell in column.cells if isinstance(cell, str)}
        if texts and not levels and (bands := _find_printed_bands(expected.boxes, texts)):
            return replace(expected, renamed=bands)
        strange = sorted(t for t in texts if level_key(t) not in levels and not level_span(t))
        named = dict(expected.words.names) if expected.words else {}
        if all(is_missing(text, among_numbers=False) for text in strange) and not named:
            return expected
        meanings = defaultdict[str, set[str]](set)
        for key in levels | named if any(strange) else ():
            level = levels.get(key, key)
            for name in self._spell(named.get(key, level)):
                meanings[level_key(name)].add(level)
        for level, name in name_choices(levels.values()).items():
            meanings[level_key(name)].add(level)
        renamed = {}
        for text in strange:
            meant = sorted(meanings[level_key(text)])
            # Spellings of one level, such as M and male, share a name and a box.
            if len(meant) > 1 and not any(set(meant) <= set(g.levels) for g in expected.boxes.groups):
                raise InputError(
                    f'{self.table.name}, column "{column.header}": "{text}" is the name of more than one '
                    f"level: {quote_all(meant)}. Write one of those in its place."
                )
            if meant:
                renamed[text] = meant[0]
        return replace(expected, renamed=renamed)

    def _find_header(self, expected: ExpectedColumn, spare: Table) -> ExpectedColumn:
        from fieldcard.render.parts.names import tidy_header

        label = (expected.words and expected.words.label) or expected.name
        name, unit = split_unit(label)
        labels = [label, name] if unit and (unit == expected.unit or known_unit(unit)) else [label]
        names = {name for each in {*labels, *map(tidy_header, labels)} for name in self._spell(each)}
        names.add(name_question(expected.name, expected.unit))
        headers = sorted({column.header for name in sorted(names) if (column := spare.find(name))})
        if len(headers) > 1:
            raise InputError(
                f'{spare.name} has more than one column for "{expected.name}": {quote_all(headers)}. '
                f'Rename the right one to "{expected.name}".'
            )
        if not headers:
            return expected
        return replace(expected, header=headers[0], file_unit=self._read_unit(headers[0], expected.unit))

    def _read_unit(self, header: str, own: str) -> str:
        """Return the unit whose translation a header gives, unless the header can be read without it."""
        if not (stated := split_unit(header)[1]) or find_unit(stated):
            return ""
        meant = [
            s for s, texts in self._translations.items() if stated in texts and (s == own or known_unit(s))
        ]
        return meant[0] if len(meant) == 1 else ""

    def _spell(self, text: str) -> set[str]:
        return {text, *self._translations.get(text, ())}

    @cached_property
    def _translations(self) -> dict[str, set[str]]:
        from fieldcard.language.po import read_po

        found = defaultdict[str, set[str]](set)
        for path, units_only in self._list_po_files():
            with suppress(InputError, OSError):  # it may have nothing to do with this card
                for source, entry in read_po(path).translations.items():
                    if not entry.fuzzy and (not units_only or known_unit(source)):
                        found[source].add(entry.forms[0].strip())
        return found

    def _list_po_files(self) -> Iterator[tuple[Path, bool]]:
        """A rule does not say where its spec is, so the usual places are tried."""
        from fieldcard.language.codes import CODE, same_language
        from fieldcard.language.language import SHIPPED

        folders = [SHIPPED, Path.cwd()]
        if self.rule_path:
            path = self.rule_path.resolve()
            own = path if path.is_dir() else path.parent
            folders += [own, own.parent.parent, own.parent.parent / own.name, Path.cwd() / own.name]
        is_english = not self.wording or same_language(self.wording.written_in, "en")
        for folder in dict.fromkeys(folders):
            for each in sorted(folder.glob("*.po")):
                if CODE.fullmatch(each.stem):
                    yield each, folder == SHIPPED and not is_english
