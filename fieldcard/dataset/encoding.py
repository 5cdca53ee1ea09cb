"""Turn a file's bytes into text, and stop where a word that would be printed is in doubt."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from fieldcard.dataset.limits import check_shape
from fieldcard.dataset.table import Table, clipped, header_key, split_unit
from fieldcard.errors import InputError

_WESTERN = "cp1252"
_WINDOWS = [f"cp{page}" for page in range(1250, 1259)]
# The library cannot tell "pequeño" from "pequeńo". These are accents where Western languages put them.
_WESTERN_ACCENT = re.compile(
    r"(?i)[áéíóúâîôäöüß°²³µºª¿¡\xa0’–—€£]|ñ(?=[aeiouáéíóú])|ç(?=[aouãõ])|[ãõ](?=[oe])|[àù]\b"
    r"|è(?=[b-df-hj-np-tv-z]{1,2}e|s\b)|ê(?=[cmnlstv])|œ(?=u)"
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_CURE = 'give --encoding {0}, or in a spec, under [data], write: encoding = "{0}"'


@dataclass(frozen=True)
class Decoding:
    encoding: str
    rivals: tuple[str, ...] = ()  # the encodings that the library finds as likely

    def check_words(self, table: Table, headers: Collection[str]) -> None:
        """Stop if the rivals read the header or a cell of one of these columns in another way."""
        for column in filter(None, map(table.find, headers if self.rivals else ())):
            for word in map(str, (column.header, *column.cells)):
                if word.isascii() or (self.encoding == _WESTERN and _share_western(word) == 1):
                    continue
                content = word.encode(self.encoding, "replace")
                readings: dict[str, str] = {}
                for encoding in (self.encoding, *self.rivals):
                    readings.setdefault(content.decode(encoding, "replace"), encoding)
                if len(readings) > 1:
                    shown = "".join(f'\n  {name}: "{clipped(text)}"' for text, name in readings.items())
                    raise InputError(
                        f'{table.name}, column "{column.header}": the file does not say how its letters are '
                        f"encoded, and a word could be any of these:{shown}\nSave the file as CSV in UTF-8. "
                        f"Or name the right encoding: for the first, {_CURE.format(self.encoding)}"
                    )


def decode(content: bytes, name: str, encoding: str | None, wanted: Collection[str]) -> tuple[str, Decoding]:
    """Return the text, and how it was read. The wanted headers show which guesses can be right."""
    check_shape(name, max(content.count(b"\n"), content.count(b"\r")), 1)
    try:
        text, decoding = (
            (content.decode(encoding), Decoding(encoding)) if encoding else _guess(content, wanted)
        )
    except (LookupError, ValueError):
        raise InputError(
            f'{name} cannot be read as "{encoding}". Name another encoding: {_CURE.format(_WESTERN)}'
        ) from None
    if not decoding.encoding or "\0" in text or (b"\0" in content and not re.search("[,;|\t]", text)):
        raise InputError(
            f"{name} holds bytes that are not text. Save it as CSV in UTF-8, or as xlsx. "
            f"Or name its encoding: for example, {_CURE.format('utf-16')}"
        )
    return text.removeprefix("\ufeff").replace("\r\r\n", "\n").removesuffix("\x1a"), decoding


def _guess(content: bytes, wanted: Collection[str]) -> tuple[str, Decoding]:
    # Sound UTF-8 needs no guess, and the library finds "≥5" no likelier than its garble.
    if b"\0" not in content:
        with suppress(UnicodeDecodeError):
            return content.decode(), Decoding("utf-8")
    from charset_normalizer import from_bytes  # slow to import, and most files have no use for it

    guesses = list(from_bytes(content, threshold=1))
    if names := [header_key(split_unit(name)[0]) for name in wanted if not name.isascii()]:
        tops = [header_key(str(guess)[:20_000]) for guess in guesses]
        found = [sum(name in top for name in names) for top in tops]
        guesses = [guess for guess, count in zip(guesses, found, strict=True) if count == max(found)]
    if not guesses:
        return "", Decoding("")
    best = guesses[0]
    if b"\0" in content:
        return str(best), Decoding(best.encoding)
    likely = [
        guess.encoding
        for guess in guesses
        if guess.chaos <= best.chaos + 0.01 and guess.coherence >= best.coherence - 0.2
    ]
    # The library does not try every code page, so the ones that spreadsheets save in may be missing.
    western = content.decode(_WESTERN, "replace")
    if best.encoding not in _WINDOWS:
        likely += _WINDOWS
    elif best.encoding == "cp1250" and "".join(_NOT_ASCII.findall(western)).isalpha():
        likely.append(_WESTERN)
    if _share_western(western) > 0.7:
        return western, Decoding(_WESTERN, tuple(likely))
    return str(best), Decoding(best.encoding, tuple(likely[1:]))


def _share_western(text: str) -> float:
    return len(_WESTERN_ACCENT.findall(text)) / max(len(_NOT_ASCII.findall(text)), 1)
