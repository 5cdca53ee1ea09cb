"""Gather a card's look from its spec, with every file that it needs to print alone."""

import posixpath
import re
from contextlib import suppress
from urllib.parse import unquote

from fieldcard.errors import InputError
from fieldcard.language.codes import normalise_code
from fieldcard.render.assets import measure_shape
from fieldcard.render.font_faces import read_faces
from fieldcard.rule.card import Look
from fieldcard.rule.json_files import MAX_BYTES
from fieldcard.rule.levels import level_key
from fieldcard.spec import Spec

_TEXT = (".svg", ".html", ".css")
_LINK = re.compile(
    rb"""["'(]([^"'()<>\n:]{1,200}\.(?:svg|png|jpe?g|gif|webp|css|[ot]tf|woff2?))["')#]""", re.I
)


def gather_look(spec: Spec) -> tuple[Look, dict[str, bytes]]:
    card, source = spec.card, spec.source
    files = {
        name: source.files.read(name)
        for name in (*spec.named_files.values(), *source.files.list("templates"))
    }
    for keys, name in spec.named_files.items():
        if keys[1] == "fonts":
            read_faces({name: files[name]}, spec.where(*keys))
        elif keys[1] != "logo":  # a logo needs no size of its own
            measure_shape(name, files[name], spec.where(*keys))
    for key, codes in (("written_in", [card.written_in]), ("languages", card.languages)):
        for code in (code for code in codes if (key, code.lower()) != ("languages", "all")):
            normalise_code(code, spec.where("card", key))
    texts = [name for name in files if name.lower().endswith(_TEXT)]
    for name in texts:
        files[name] = files[name].replace(b"\r\n", b"\n")  # so that line endings change no version code
        home = "" if name.endswith(".html") else posixpath.dirname(name)
        for link in _LINK.findall(files[name]):
            with suppress(InputError):  # printing refuses it, if a page really uses it
                if (linked := posixpath.normpath(posixpath.join(home, unquote(link)))) not in files:
                    files[linked] = source.files.read(linked)
                    texts += [linked] * linked.lower().endswith(_TEXT)
    files |= {name: source.translations.read(name) for name in source.translations.list("", ".po")}
    if sum(map(len, files.values())) > (most := MAX_BYTES * 2 // 3):  # rule.json holds them in base 64
        cause = f"the card's pictures, fonts and templates come to over {most // 10**6} MB."
        raise InputError.of("large file", cause, "Use smaller files.", spec.where("card"))
    pictures = {
        part.column: {level_key(k): name for k, name in part.pictures.items()} for part in spec.adjust
    }
    same = {
        key: getattr(card, key)
        for key in ("fonts", "accent", "organisation", "contact", "digits", "languages")
    }
    return Look(card.drawing or "", card.logo or "", pictures, **same), files
