"""Recognise a card's columns and levels by the names that it prints, in any language.

Translations are read only once a file is seen to use a word that the rule does not.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from fieldcard.dataset.cases.expected_columns import ExpectedColumn
from fieldcard.dataset.cases.export_names import name_box, name_choices, name_question
from fieldcard.dataset.reading.header_units import split_unit
from fieldcard.dataset.reading.numbers import is_missing
from fieldcard.dataset.reading.table import Table, cell_text, quote_all
from fieldcard.errors import InputError
from fieldcard.rule import Adjustment
from fieldcard.rule.card import Card
from fieldcard.rule.levels import level_key, level_span
from fieldcard.rule.units import find_unit, known_unit
from fieldcard.rule.wording import Wording


def _find_whole_boxes(boxes: Adjustment, texts: set[str]) -> dict[str, str]:
    """Give each text that names a whole box, such as "3–9" or "1.5 / 2", a value in that box.

    A saved list has an apostrophe before a name that a spreadsheet would take for a formula.
    """
    names = {level_key(name_box(boxes, group)): group.sample for group in boxes.groups}
    own = {level_key(level) for group in boxes.groups for level in group.levels}
    keys = {text: level_key(text.removeprefix("'")) for text in texts if level_key(text) not in own}
    return {text: names[key] for text, key in keys.items() if key in names}


def read_translations(
    folders: Iterable[Path], held: Mapping[str, bytes], written_in: str = "en"
) -> dict[str, set[str]]:
    """Gather each text's translations: fieldcard's own, those in `folders`, and a card's `held` files."""
    from fieldcard.language.codes import CODE, same_language
    from fieldcard.language.language import SHIPPED
    from fieldcard.language.po import read_po

    files = {path: None for folder in (SHIPPED, *folders) for path in folder.glob("*.po")}
    found = defaultdict[str, set[str]](set)
    for path, content in (*files.items(), *((Path(name), held[name]) for name in held)):
        units_only = path.parent == SHIPPED and not same_language(written_in, "en")
        if path.suffix == ".po" and CODE.fullmatch(path.stem):
            with suppress(InputError, OSError):  # it may have nothing to do with this card
                for source, entry in read_po(path, content).translations.items():
                    if not entry.fuzzy and (not units_only or known_unit(source)):
                        found[source].add(entry.forms[0].strip())
    return found


@dataclass(frozen=True)
class PrintedNames:
    table: Table
    card: Card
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
        renamed = _find_whole_boxes(expected.boxes, texts)
        strange = sorted(
            t for t in texts - renamed.keys() if level_key(t) not in levels and not level_span(t)
        )
        named = dict(expected.words.names) if expected.words else {}
        if all(is_missing(text, among_numbers=False) for text in strange) and not named:
            return replace(expected, renamed=renamed)
        meanings = defaultdict[str, set[str]](set)
        for key in levels | named if any(strange) else ():
            level = levels.get(key, key)
            for name in (own := named.get(key, level), *self._translations.get(own, ())):
                meanings[level_key(name)].add(level)
        for level, name in name_choices(levels.values()).items():
            meanings[level_key(name)].add(level)
        for text in strange:
            meant = sorted(meanings[level_key(text)])
            # Spellings of one level, such as M and male, share a name and a box.
            if len(meant) > 1 and not any(set(meant) <= set(g.levels) for g in expected.boxes.groups):
                cause = f'"{text}" is the name of more than one level: {quote_all(meant)}.'
                raise InputError.of("two levels", cause, "Write one of those.", self.table.place(column))
            if meant:
                renamed[text] = meant[0]
        return replace(expected, renamed=renamed)

    def _find_header(self, expected: ExpectedColumn, spare: Table) -> ExpectedColumn:
        from fieldcard.render.parts.names import tidy_header

        name, unit = split_unit(expected.label)
        has_unit = unit and (unit == expected.unit or known_unit(unit))
        labels = [expected.label, name] if has_unit else [expected.label]
        others = [*labels, *map(tidy_header, labels), name_question(expected.name, expected.unit)]
        if not (column := spare.find(expected.name, *others, translations=self._translations)):
            return expected
        file_unit = self._read_unit(column.header, expected.unit)
        return replace(expected, header=column.header, file_unit=file_unit)

    def _read_unit(self, header: str, own: str) -> str:
        """Return the unit whose translation a header gives, unless the header can be read without it."""
        if not (stated := split_unit(header)[1]) or find_unit(stated):
            return ""
        sources = (source for source, texts in self._translations.items() if stated in texts)
        meant = [source for source in sources if source == own or known_unit(source)]
        return meant[0] if len(meant) == 1 else ""

    @cached_property
    def _translations(self) -> dict[str, set[str]]:
        """Read the card's own translations, and any in the usual places of its spec."""
        folders = []
        if self.rule_path:
            path = self.rule_path.resolve()
            own = path if path.is_dir() else path.parent
            beside = [Path.cwd(), own.parent.parent]
            folders = [own, *beside, *(folder / own.name for folder in beside)]
        return read_translations(folders, self.card.files, self.wording.written_in if self.wording else "en")
