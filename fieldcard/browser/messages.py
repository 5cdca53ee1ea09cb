"""Show the core's problems to people who see fields and buttons, and never a key, a flag or a line."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from fieldcard.browser.forms import FORMS
from fieldcard.browser.saving.settings_text import find_setting
from fieldcard.browser.steps import LANGUAGE_NAMES
from fieldcard.dataset.reading.table import clip_text
from fieldcard.errors import Problem, SettingPath

# The page's own cures, by kind of problem. Each is a template of the problem's values.
CURES = {
    **dict.fromkeys(("untranslated pages", "untranslated draft", "untranslated exports"), ""),
    "which column": "Choose it below. A card can do without a measurement that you did not take.",
    "no target": "Choose the use of each column below.",
    "which unit": "Type each column’s unit below.",
    "overfull page": "Shorten the text.",
    "impossible rows": "",
    "no species column": "If it holds one species, choose that species.",
    "encoding": "",
    "decimal": "",
    "which sheet": "Which holds the animals?",
}
# These kinds speak only of files, so the page has its own words for the whole of each.
_TEXTS = {
    "changed without data": "This card comes without its weighed animals, so that change cannot be checked. "
    "Undo it, or bring a spreadsheet of your own under Animals.",
    "saved rule": "The weighed animals are not here, so the rule and its verdict are as they were saved.",
}
_BUTTONS = {
    "wider tolerance": "Widen the tolerance",
    "narrower range": "Narrow the range",
    "tolerance for charts": "Widen it for the charts too",
    "another column": "Use that column",
    "sure of units": "The units are right",
    "not a number": "Leave it out",
    "impossible rows": "Leave them out",
}
_LABELS = {str(each.path[-1]): each.label for fields in FORMS.values() for each in fields}
_LABELS |= {"powder": "Sachet", "target": "The answer"}
_NAMES = "|".join(_LABELS)
# A key that is also an ordinary word is known by its place: at the start of a message, or in backticks.
_KEY = re.compile(
    rf'"?\b(?P<a>{"|".join(key for key in _LABELS if "_" in key)})\b"?|`(?P<b>{_NAMES})`'
    rf"|(?:^|(?<=each item of ))(?P<c>{_NAMES})\b|\b(?P<d>percent|issued|range)(?= is \d| = | \(| and )"
)
# What the spec says about how a value is written in a file, and how a form says it.
_FORM_WORDS = {
    r" \(with no quotes\)| in quotes": "",
    r"each item of |(?<=”) = \[lowest, highest\]": "",
    r"^.* has no (“.*?”)\..*": r"\1 is still needed.",
    r"^[Ww]ithout data, .* needs (“Range”).*": r"\1 is still needed.",
    r"(?s)^the file does not name its encoding, and a word.*": "Which of these is in the file?",
    r'^.* has no "name".*': "“Name on the label” is still needed.",
    r"(?s)(translation is not ready):.*": r"\1.",
    r"^Failed to load image at '(.*?)'.*": r"The picture \1 cannot be read. Choose another.",
    r"^.* has no strength\..*": "The strength is still needed.",
    r"^.* has no dose\..*": "The dose is still needed.",
    r"\b(new )?animals\.\w+": "the spreadsheet",
    r"make a card from their own weights, with no ready card to start from": "start again from your own "
    "spreadsheet, and choose “Something else”",
    r"a \[\[dose]]": "a product",
    r"Copy the label as .*?}": "Choose “Sachet” as its kind",
    r"the unit of \[target]": "the answer’s unit",
    r"remove that \[\[measure]], mark it optional = true": "stop using that column",
    r"Join its levels with `groups`, remove this adjustment": "Stop using that column",
    r"add them under \[data]": "bring their spreadsheet",
    r" with `keep`|,? or (set rescale = false|remove its \[data][^.]*)": "",
    r"`([\w-]+)` card": r"\1 card",
    r"\[lowest, highest\]": "two numbers, the lowest and the highest,",
    r",,": ",",
    r'\[("?[\d.]+%?"?), ("?[\d.]+%?"?)\]': r"\1 and \2",
    r'Add (“.*?”) = "\.\.\." at the top': r"Fill in \1",
    r"” = ": "” of ",
    r" If a value is real, widen its min or max\.": "",
    r"The \w+ rule failed, so no card was": "The rule failed, so no card can be",
}
_FILE_SYNTAX = re.compile(r"`|\[\[?\w+\]|\w = |\.toml\b")


class ShownProblem(NamedTuple):
    text: str
    about: str  # the product, species or cell that it is about, if any
    setting: SettingPath
    fields: list[str]  # the names of the fields beside which it can stand, with the best first
    is_blank: bool  # nothing is wrong yet, but a field is still to be filled in
    button: str  # the words of its one-click cure, if it has one
    changes: list[tuple[SettingPath, object]]
    answers: list[tuple[str, str, str]]  # to a question on how to read a file: the words, option and value
    kind: str
    language: str  # the code of the translation that is unfinished, if that is the problem


def show_problem(problem: Problem, settings: Mapping[str, Any]) -> ShownProblem:
    problem = problem.with_cure(CURES)
    path, text = problem.setting, _TEXTS.get(problem.kind) or f"{problem.cause} {problem.cure}".strip()
    if species := problem.values.get("species"):  # it is named apart from the text
        text = text.removeprefix(f"{species}: ")
    if path[:1] == ("dose",) and (
        isinstance(path[1], str) if path[1:] else len(settings.get("dose", ())) == 1
    ):
        path = ("dose", 0, *path[1:])  # a single [dose] is shown as the first of a list
    is_table = isinstance(held := find_setting(settings, path), dict) or (
        isinstance(held, list) and path[-1] == "dose"
    )
    keys = [found[found.lastgroup or 0] for found in _KEY.finditer(text)] if is_table else []
    paths = [*((*path, key) for key in keys), path, path[:-1], *((key,) for key in keys)]
    is_blank = problem.kind == "setting" and bool(
        re.search(" has no | needs range|nobody has", problem.cause)
    )
    if is_blank and path[-1:] and path[-1] in _LABELS and find_setting(settings, path) is None:
        text = f"“{_LABELS[str(path[-1])]}” is still needed."
    if code := problem.values.get("lang", ""):
        text = text.replace(f'"{code}"', LANGUAGE_NAMES.get(code, code))
    changes = list(problem.values.get("changes", ()))
    button = _BUTTONS.get(problem.kind, "Do this") if changes else ""
    names = [".".join(map(str, each)) for each in paths if each]
    about = _name_subject(problem, path, settings) or str(species or "").capitalize()
    return ShownProblem(
        reword(text),
        about,
        path,
        names,
        is_blank,
        button,
        changes,
        _list_answers(problem),
        problem.kind,
        code,
    )


def _list_answers(problem: Problem) -> list[tuple[str, str, str]]:
    values = problem.values
    if problem.kind == "decimal":
        return [("A point is the decimal mark", "decimal", "."), ("A comma is", "decimal", ",")]
    if keep := values.get("options", {}).get("keep"):
        return [(_BUTTONS.get(problem.kind, "Leave them out"), "keep", keep)]
    sheets = [(title, "sheet", title) for title in values.get("sheets", ())]
    return sheets + [(clip_text(text), "encoding", name) for text, name in values.get("readings", {}).items()]


def reword(text: str) -> str:
    """Give each key as its field's label. Drop any advice on how to type a line of a file."""
    text = _KEY.sub(lambda found: f"“{_LABELS[found[found.lastgroup or 0]]}”", text)
    for pattern, words in _FORM_WORDS.items():
        text = re.sub(pattern, words, text)
    first, *rest = re.split(r"(?<=[.?])\s+(?=[A-Z“])|\n", text)
    text = " ".join([first, *(sentence for sentence in rest if not _FILE_SYNTAX.search(sentence))])
    return text[:1].upper() + text[1:]


def _name_subject(problem: Problem, path: SettingPath, settings: Mapping[str, Any]) -> str:
    if problem.place.row is not None:
        return f"Row {problem.place.row}" + f", column “{problem.place.column}”" * bool(problem.place.column)
    if problem.place.column:
        return f"Column “{problem.place.column}”"
    tables = (find_setting(settings, path[:end]) for end in range(2, len(path) + 1, 2))
    keys = ("drug", "name", "product", "card", "label", "column")
    names = (next(filter(None, map(each.get, keys)), "") for each in tables if isinstance(each, dict))
    about = ", ".join(str(name) for name in names if name)
    return about[:1].upper() + about[1:]
