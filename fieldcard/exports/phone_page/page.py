"""Put the cards, their words, their pictures and the script into one HTML file."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple, Self

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from fieldcard.bundled import TEMPLATES
from fieldcard.errors import InputError
from fieldcard.exports.card_text import CardText, to_plain
from fieldcard.exports.formulas import CUT_IN_JAVASCRIPT
from fieldcard.exports.phone_page.card_data import describe_card, write_functions
from fieldcard.exports.phone_page.card_words import describe_form, list_script_words
from fieldcard.exports.phone_page.pictures import PICTURE_BYTES, embed_pictures
from fieldcard.language.locales import name_language
from fieldcard.language.words import Words
from fieldcard.render.document import TemplateData
from fieldcard.render.templating import load_shipped_environment

USUAL_BYTES, MOST_BYTES = 150_000, 300_000  # for each card; pictures are made smaller to keep to the first
_SCRIPTS = ("numbers", "answers", "storage", "files", "form", "list", "editor", "page")


class PageText(NamedTuple):
    """This is all that the page says, in one language."""

    title: Markup
    words: Words
    cards: Mapping[str, CardText]  # by species; a card that is in no programme has no name

    @classmethod
    def of_card(cls, text: CardText) -> Self:
        return cls(text.said.title, text.words, {"": text})

    @property
    def first(self) -> CardText:
        return next(iter(self.cards.values()))


def write_page(texts: Sequence[PageText], build: str = "") -> bytes:
    """Write the page. One for a web host has a `build`, which tells it from its other versions."""
    cards, template = texts[0].cards, load_shipped_environment().get_template("phone/page.jinja")
    for most_bytes in PICTURE_BYTES:
        embedded = {name: embed_pictures(text.inputs, most_bytes) for name, text in cards.items()}
        # Each picture is held once, and every card and language shows it by its number.
        pictures = [*dict.fromkeys(["", *(each for own in embedded.values() for each in own.values())])]
        numbers = {name: {at: pictures.index(own[at]) for at in own} for name, own in embedded.items()}
        page = template.render(
            build=build,
            look=texts[0].first.inputs.assets.look,
            languages=[_describe_language(text, numbers) for text in texts],
            script=_write_script(texts, pictures, is_site=bool(build)),
            style=Markup(read_source("page.css")),
        )
        content = "\n".join(filter(None, map(str.strip, page.split("\n")))).encode()
        if len(content) < USUAL_BYTES * len(cards):
            break
    if len(content) >= MOST_BYTES * len(cards):
        cause = f"The phone page would be over {MOST_BYTES * len(cards) // 1000} kB."
        raise InputError.of("phone page too large", cause, "Choose fewer languages.")
    return content


@cache
def read_source(name: str) -> str:
    """Read one of the page's source files, without its comments."""
    source = (TEMPLATES / "phone" / name).read_text(encoding="utf-8")
    return re.sub(r"(?m)(^| )(// .*|/\* .* \*/)$", "", source)


def _write_script(texts: Sequence[PageText], pictures: list[str], *, is_site: bool) -> Markup:
    tags = [text.words.language.tag for text in texts]
    page = {"languages": tags, "pictures": pictures, "workbook": tomllib.loads(read_source("workbook.toml"))}
    cards = []
    for name, text in texts[0].cards.items():
        data = describe_card([each.cards[name] for each in texts], name)
        cards.append(f"Object.assign({_to_json(data)}, {write_functions(text.inputs.rule)})")
    scripts = [read_source(f"{name}.js") for name in (*_SCRIPTS, *["site"] * is_site)]
    written = f"const PAGE = {_to_json(page)};", f"const CARDS = [{', '.join(cards)}];"
    return Markup("\n".join([*written, CUT_IN_JAVASCRIPT, *scripts]))


def _describe_language(text: PageText, pictures: Mapping[str, Mapping[str, int]]) -> TemplateData:
    language = text.words.language
    own = {
        "title": to_plain(text.title),
        "language": language.tag,
        "direction": "rtl" if language.rtl else "ltr",
    }
    return own | {
        "name": name_language(language.code, own=True),
        "say": text.words.say,
        "cards": [describe_form(card, pictures[name]) for name, card in text.cards.items()],
        "data": _to_json(own | list_script_words(text.words, [*text.cards.values()])),
    }


def _to_json(value: object) -> Markup:
    # Escapes would make each Amharic, Arabic or Hindi letter six bytes.
    return htmlsafe_json_dumps(value, ensure_ascii=False, separators=",:")
