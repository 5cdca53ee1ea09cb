"""What a programme's own pages are built from."""

from markupsafe import Markup

from fieldcard.language.words import Words
from fieldcard.rule.programme import Programme

TITLE_NOTE = "The name of the programme. It may stay as it is."


def write_title(words: Words, programme: Programme) -> Markup:
    """A programme's title is a name, so it is printed as it was typed unless it has a translation."""
    is_translated = programme.title in words.language.messages
    return words.text(programme.title, TITLE_NOTE) if is_translated else words.proper(programme.title)
