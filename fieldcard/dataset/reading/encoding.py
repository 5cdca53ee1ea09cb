"""Turn a file's bytes into text, and stop where a word that would be printed is in doubt."""

from collections.abc import Collection
from dataclasses import dataclass

from charset_normalizer import from_bytes

from fieldcard.dataset.reading.size_limits import check_shape
from fieldcard.dataset.reading.table import Table, clip_text
from fieldcard.errors import InputError

# What spreadsheets save in.
_ENCODINGS = ["ascii", "utf_8", "utf_16", *(f"cp{page}" for page in range(1250, 1259))]
_CURE = 'give --encoding {0}, or in a spec, under [data], write: encoding = "{0}"'


@dataclass(frozen=True)
class Decoding:
    """This records how a file's bytes were read."""

    encoding: str
    rivals: tuple[str, ...] = ()  # the encodings that the library finds as likely

    def check_words(self, table: Table, headers: Collection[str]) -> None:
        """Stop if the rivals read the header or a cell of one of these columns in another way."""
        for column in filter(None, map(table.find, headers if self.rivals else ())):
            for word in map(str, (column.header, *column.cells)):
                if word.isascii():
                    continue
                content = word.encode(self.encoding, "replace")
                readings: dict[str, str] = {}
                for encoding in (self.encoding, *self.rivals):
                    readings.setdefault(content.decode(encoding, "replace"), encoding)
                if len(readings) > 1:
                    shown = "".join(f'\n  {name}: "{clip_text(text)}"' for text, name in readings.items())
                    raise InputError(
                        f'{table.name}, column "{column.header}": the file does not say how its letters are '
                        f"encoded, and a word could be any of these:{shown}\nSave the file as CSV in UTF-8. "
                        f"Or name the right encoding: for the first, {_CURE.format(self.encoding)}"
                    )


def decode(content: bytes, name: str, encoding: str | None) -> tuple[str, Decoding]:
    """Return the text, and how it was read."""
    check_shape(name, max(content.count(b"\n"), content.count(b"\r")), 1)
    best, *rivals = [encoding] if encoding else _guess_encodings(content)
    try:
        text = content.decode(best)
    except (LookupError, ValueError):
        text = "\0"
    if "\0" in text:
        raise InputError(
            f'{name} cannot be read as "{best}": it holds bytes that are not text. Save it as CSV in UTF-8, '
            f"or as xlsx. Or name its encoding: for example, {_CURE.format('cp1252')}"
        )
    text = text.removeprefix("\ufeff").replace("\r\r\n", "\n").removesuffix("\x1a")
    return text, Decoding(best, tuple(rivals))


def _guess_encodings(content: bytes) -> list[str]:
    """List the likeliest encodings. Text in a code page is hardly ever valid UTF-8, so UTF-8 has no rival."""
    guesses = list(from_bytes(content, cp_isolation=_ENCODINGS, threshold=1))
    if not guesses or any(guess.encoding == "utf_8" for guess in guesses):
        return ["utf-8"]
    most_chaos, least_coherence = guesses[0].chaos + 0.01, guesses[0].coherence - 0.2
    return [g.encoding for g in guesses if g.chaos <= most_chaos and g.coherence >= least_coherence]
