"""Reword pydantic's errors for someone who does not program."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from fieldcard.errors import SettingPath, did_you_mean
from fieldcard.spec.section import Mistake, Section

_MUST_BE = {
    "float_type": "a number (with no quotes)",
    "finite_number": "an ordinary number",
    "int_type": "a whole number",
    "string_type": "text in quotes",
    "date_from_datetime_parsing": "a date, written as 2027-01-31",
    "date_from_datetime_inexact": "a date with no time, written as 2027-01-31",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "tuple_type": "a list in square brackets",
    "dict_type": "a table such as {{ name = value }}",
    "model_type": "a table of settings",
    "literal_error": "{expected}",
    "greater_than": "above {gt:g}",
    "greater_than_equal": "at least {ge:g}",
    "less_than": "below {lt:.10g}",
    "less_than_equal": "at most {le:g}",
    "too_short": "a list of at least {min_length}",
    "too_long": "a list of {max_length}",
    "string_too_short": "some text",
    "string_too_long": "at most {max_length} characters long",
}
_EXAMPLES = {
    "title": 'title = "Donkey weight"',
    "target": '[target] with column = "Weight"',
    "measure": '[[measure]] with column = "Girth"',
    "species": '[[species]] with card = "goats"',
    "accent": '"#0f5c63"',
    "groups": '[["a", "b"], ["c"]]',
    "keep": "{ Weight = { min = 40 } }",
    "range": "[90, 134]",
    "safe_range": '[6, 15] or ["90%", "160%"]',
    "powder": "{ mg = 1050, water_ml = 12.5, makes_ml = 15 }",
    "course": '{ doses = 3, every = "24 hours" }',
    "withdrawal": '{ meat = 28, milk = "60 hours" }',
}


def find_section(annotation: Any) -> type[Section] | None:
    """Return the kind of table that a setting holds, if it holds any."""
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return annotation
    return next(filter(None, map(find_section, get_args(annotation))), None)


def explain_errors(
    whole: type[Section], error: ValidationError, settings: dict[str, Any]
) -> Iterator[Mistake]:
    found: defaultdict[SettingPath, list[ErrorDetails]] = defaultdict(list)
    for detail in error.errors():
        found[_keys(detail, settings)].append(detail)
    outer = {keys[:length] for keys in found for length in range(len(keys))}
    unknown = {keys: _unknown(whole, keys) for keys in found if found[keys][0]["type"] == "extra_forbidden"}
    for keys, details in found.items():
        # One slip is reported once: not again for the table around it, nor as the key that was meant.
        if details[0]["type"] == "missing":
            if not any(slip[:-1] == keys[:-1] and f'"{keys[-1]}"' in said for slip, said in unknown.items()):
                yield keys, _missing(whole, keys)
        elif keys not in outer:
            yield keys, unknown.get(keys) or _wrong(whole, keys, details)


def _keys(detail: ErrorDetails, node: Any) -> SettingPath:
    """Return pydantic's path, without its names for the alternatives that it tried."""
    keys: SettingPath = ()
    for key in detail["loc"]:
        if key in (node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()):
            keys, node = (*keys, key), node[key]
    return (*keys, detail["loc"][-1]) if detail["type"] == "missing" else keys


def _section(whole: type[Section], keys: SettingPath) -> type[Section]:
    section = whole
    for key in keys:
        if field := section.model_fields.get(str(key)):
            section = find_section(field.annotation) or section
    return section


def _list_settings(section: type[Section]) -> list[str]:
    return [field.alias or name for name, field in section.model_fields.items()]


def _list_headings(whole: type[Section]) -> dict[SettingPath, str]:
    """Return each table's heading by its path, such as "[[species.dose]]" for ("species", "dose")."""
    headings: dict[SettingPath, str] = {}
    for name, field in whole.model_fields.items():
        if section := find_section(field.annotation):
            headings[name,] = f"[[{name}]]" if "tuple[" in str(field.annotation) else f"[{name}]"
            headings |= {(name, "dose"): f"[[{name}.dose]]"} if "dose" in section.model_fields else {}
    return headings


def _heading(whole: type[Section], keys: SettingPath) -> str:
    """Return the heading under which a setting stands."""
    headings, names = _list_headings(whole), tuple(key for key in keys[:-1] if isinstance(key, str))
    return headings.get(names[:2]) or headings.get(names[:1], "a spec")


def _unknown(whole: type[Section], keys: SettingPath) -> str:
    key, known, headings = str(keys[-1]), _list_settings(_section(whole, keys[:-1])), _list_headings(whole)
    homes = [
        f"under {text}" for path, text in headings.items() if key in _list_settings(_section(whole, path))
    ]
    if key in whole.model_fields and (key,) not in headings:
        homes.append("at the top, above the first table")
    cure = f" It belongs {' or '.join(homes)}." if homes else did_you_mean(key, known)
    cause = f'{_heading(whole, keys)} has no setting "{key}".'
    return cause + (cure or f" The choices here are: {', '.join(known)}.")


def _missing(whole: type[Section], keys: SettingPath) -> str:
    if isinstance(keys[-1], int):
        return f"{keys[-2]} must be a list of two {'columns' if keys[-2] == 'ratio' else 'numbers'}."
    if not keys[1:]:
        return f"the spec has no {keys[0]}. Add one, such as: {_EXAMPLES[str(keys[0])]}"
    if keys[-2] in ("powder", "course"):
        return f'{keys[-2]} has no "{keys[-1]}". Write it as in: {keys[-2]} = {_EXAMPLES[str(keys[-2])]}'
    return f'{_heading(whole, keys)} has no "{keys[-1]}". Add a line: {keys[-1]} = ...'


def _wrong(whole: type[Section], keys: SettingPath, details: list[ErrorDetails]) -> str:
    given = details[0]["input"]
    if heading := _list_headings(whole).get((*keys[:1], *keys[2:]) if keys[2:] else keys):
        return f"{keys[-1]} must be written as a line {heading}, with its settings below it."
    wants = [_MUST_BE.get(d["type"], "written another way").format(**d.get("ctx", {})) for d in details]
    if not isinstance(given, dict):
        wants = [want for want in wants if not want.startswith("a table")] or wants
    wanted = " or ".join(dict.fromkeys(wants)).replace("'", '"').replace("at least 1e-09", "above 0")
    name = next(key for key in reversed(keys) if isinstance(key, str))
    subject = f"each item of {name}" if isinstance(keys[-1], int) else name
    example = next((f" For example: {_EXAMPLES[str(k)]}" for k in keys[1:] if k in _EXAMPLES), "")
    hint = did_you_mean(given, re.findall('"(.*?)"', wanted)) if isinstance(given, str) else ""
    if details[0]["type"].startswith("date") and isinstance(given, str):
        given = given.removesuffix("T00:00")
    shown = json.dumps(given, ensure_ascii=False, default=str)
    return f"{subject} must be {wanted}, not {shown if len(shown) < 60 else 'this'}.{hint or example}"
