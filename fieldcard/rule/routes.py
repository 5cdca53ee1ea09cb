"""Tell which of the five usual routes a drug's label names, in any usual spelling or shipped language."""

import re
import unicodedata
from functools import cache
from typing import Literal, NamedTuple

RouteKind = Literal["mouth", "muscle", "under_skin", "vein", "on_skin"]
INJECTIONS: tuple[RouteKind, ...] = ("muscle", "under_skin", "vein")

# Accents, dots and hyphens are removed from these, and from the text, before the two are matched.
_SPELLINGS: dict[RouteKind, str] = {
    "mouth": (
        "(in|into|in the|into the) mouth|mouth|oral(ly|e|mente)?|(oral )?drench|po|per os|"
        "(por|pela) (la )?boca|par la bouche|(kwa )?mdomo(ni)?|በአፍ|(عن طريق |بال)(ال)?فم|मुँह से|मुंह से"
    ),
    "muscle": (
        "in(to)? (a |the )?muscles?|i ?m|intra ?muscul(ar(ly)?|aire)|en el músculo|dans le muscle|no músculo|"
        "kwenye m[si]+uli|በጡንቻ|في العضل|मांसपेशी में"
    ),
    "under_skin": (
        "under (the )?skin|s ?[cq]|sub ?(q|cut)|sub ?cutane(ous(ly)?|a|o)|sous ?cutanée?|bajo la piel|"
        "sous la peau|sob a pele|chini ya ngozi|ከቆዳ ሥር|تحت الجلد|त्वचा के नीचे"
    ),
    "vein": (
        "in(to)? (a |the )?vein|i ?v|(intra|endo) ?ve(nous(ly)?|nos[ao]|ineuse)|en la vena|dans la veine|"
        "na veia|kwenye mshipa( wa damu)?|በደም ሥር|في الوريد|नस में"
    ),
    "on_skin": (
        "on(to)? (the )?skin|pour ?on|topical(ly)?|tópic[ao]|topique|sobre (la piel|a pele)|sur la peau|"
        "juu ya ngozi|በቆዳ ላይ|على الجلد|त्वचा के ऊपर"
    ),
}
_BEFORE = r"(?:(?:give|given|inject|injected|injection|by|for|an?|par|por|voie|via) )*"
_AFTER = r"(?: (?:injection|route|use|only|administration))*"
_MANNER = re.compile(r"\b(?:deep(?:ly)?|slow(?:ly)?)\b")
_CLAUSE_END = re.compile(
    r"\s*(?:[,;:(،፣]|\s[-–—]\s|\s(?=(?:in|of|on|at|along|behind|over|with) (?:the|a) ))\s*"
)
# Pictures show an injection in the neck, and a pour-on along the back. Any other site rules them out.
_DRAWN_SITES = re.compile(
    r"(?:(?:in|into|of|on|at|along|the|side|neck|jugular|vein|back|line|backline)\b ?)*"
)

_FORMS: dict[str, tuple[RouteKind, ...]] = {
    "(pour|spot) ?on|topical": ("on_skin",),
    "drench|oral": ("mouth",),
    "inject(ion|able)": INJECTIONS,
}

_ONLY = r"\b(?:{0})(?: \w+){{0,2}} use only|\bonly for (?:{0})(?: \w+){{0,2}} use|\b(?:usage|uso) (?:{1})\b"
# Each pattern of a note has the routes that it still allows. "Do not inject into a vein" matches none.
_BANS: dict[str, tuple[RouteKind, ...]] = {
    r"\b(?:(?:do not|don.t|never) inject|not (?:for injection|to be injected))(?=\s*(?:[.,;!]|$))": (
        "mouth",
        "on_skin",
    ),
    _ONLY.format("external|topical", "externe|externo|tópico"): ("on_skin",),
    _ONLY.format("oral", "oral"): ("mouth",),
}


class Route(NamedTuple):
    kinds: tuple[RouteKind, ...]  # every route that it allows; none if it is in other words
    is_plain: bool = False  # it names one route and no more, so the product's own words can stand for it
    is_drawn: bool = False  # it names one route, at the place on the animal that pictures show

    @property
    def is_injected(self) -> bool:
        return bool(self.kinds) and all(kind in INJECTIONS for kind in self.kinds)

    @property
    def may_be_injected(self) -> bool:
        """A route in other words is held to the limits of an injection."""
        return not self.kinds or any(kind in INJECTIONS for kind in self.kinds)

    @property
    def needs_site_limit(self) -> bool:
        """A muscle, or the space under the skin, takes only so much at one place."""
        return not self.kinds or bool({"muscle", "under_skin"} & set(self.kinds))


@cache
def read_route(text: str) -> Route:
    """Read "IM", "Into a muscle, in the neck" or "IM or SC". Any doubt means that no route is known."""
    if whole := _find_kinds(text):
        return Route(whole, len(whole) == 1 and not _MANNER.search(text.casefold()), len(whole) == 1)
    first, *rest = _CLAUSE_END.split(text.casefold(), maxsplit=1)
    kinds, detail = _find_kinds(first), _fold(_MANNER.sub("", "".join(rest)))
    # "Under the skin, or IM in calves" allows more than its first words say.
    if any(re.search(rf"\b(?:{_fold(each)})\b", detail) for k, each in _SPELLINGS.items() if k not in kinds):
        return Route(())
    is_on_back = bool(re.search("back", detail))
    at_site = _DRAWN_SITES.fullmatch(detail.strip(")")) and (
        not detail or is_on_back == (kinds == ("on_skin",))
    )
    return Route(kinds, is_drawn=len(kinds) == 1 and bool(at_site or kinds == ("mouth",)))


def find_other_route(name: str, route: str) -> str | None:
    """Return a word of a drug's name, such as "pour-on", that none of the route's kinds agrees with."""
    kinds = _list_likely_kinds(route)
    named = {
        m[0]: each
        for form, each in _FORMS.items()
        if (m := re.search(rf"\b({form})\b", _fold(name.casefold())))
    }
    return (
        next(iter(named))
        if kinds and named and not any(kinds & set(each) for each in named.values())
        else None
    )


def find_ban_on_route(note: str, route: str) -> str | None:
    """Return words of a note, such as "do not inject" or "external use only", that forbid the route."""
    kinds, note = _list_likely_kinds(route), " ".join(note.casefold().split())
    bans = (re.search(words, note) for words, left in _BANS.items() if kinds and kinds.isdisjoint(left))
    return next((found[0] for found in bans if found), None)


def _list_likely_kinds(route: str) -> set[RouteKind]:
    """Return a route's kinds. An unknown route that starts like "Inject in the neck" is any injection."""
    return set(read_route(route).kinds or (INJECTIONS if re.match("(?i) *in[jy]e", route) else ()))


def _find_kinds(text: str) -> tuple[RouteKind, ...]:
    """Return the routes of a text that lists routes and nothing else."""
    found: list[RouteKind] = []
    for part in re.split(r",|\(|/(?=\w\w)| o[ru]? ", _fold(_MANNER.sub("", text.casefold()))):
        if not (part := part.replace("/", "").strip(" )")):
            continue
        kinds = [
            k for k, each in _SPELLINGS.items() if re.fullmatch(f"{_BEFORE}(?:{_fold(each)}){_AFTER}", part)
        ]
        if not kinds:
            return ()
        found += kinds
    return tuple(dict.fromkeys(found))


@cache
def _fold(text: str) -> str:
    bare = re.sub(r"[\u0300-\u036f.]", "", unicodedata.normalize("NFKD", text))
    return " ".join(bare.replace("-", " ").split())
