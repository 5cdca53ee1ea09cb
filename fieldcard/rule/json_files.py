"""Write frozen dataclasses as JSON, and read them back with every value checked.

This uses pydantic's core alone. The rest of pydantic would double the time of a `predict` for one animal.
"""

import json
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar, cast, get_args, get_origin, get_type_hints

import pydantic_core
from pydantic_core import SchemaValidator, core_schema

from fieldcard.errors import InputError

MAX_BYTES = 150_000_000  # room for a card's largest pictures and fonts

Content = dict[str, Any]  # a file as it was saved, before it is checked
_Saved = TypeVar("_Saved")
_CONFIG = core_schema.CoreConfig(val_json_bytes="base64", allow_inf_nan=False)


def to_json(value: object, indent: int | None = 1) -> bytes:
    text = pydantic_core.to_json(value, indent=indent, bytes_mode="base64", inf_nan_mode="null", fallback=str)
    return text + b"\n"


def to_saved_json(saved: object) -> bytes:
    """Write a dataclass after passing it through its own type, so that 2 and 2.0 are written alike."""
    return to_json(_validator(cast(Any, type(saved))).validate_json(to_json(saved)))


def read_content(path: Path, newest_format: int, held: bytes | None = None) -> Content:
    """Read one of the product's own files, unless its bytes are `held` already."""
    try:
        if held is None and path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB, so fieldcard did not write it.")
        content: Content = json.loads(path.read_bytes() if held is None else held)
        if (found := content["format"]) > newest_format:
            raise InputError(f"{path} has format {found}, from a newer fieldcard. Upgrade fieldcard.")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. `fieldcard build` writes this file.") from None
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise describe_damage(path, error) from None
    return content


def parse_content(content: Content, kind: type[_Saved], path: Path) -> _Saved:
    try:
        return cast(_Saved, _validator(cast(Any, kind)).validate_json(json.dumps(content)))
    except pydantic_core.ValidationError as error:
        first = error.errors()[0]
        raise describe_damage(path, f"{'.'.join(map(str, first['loc'][:4]))}: {first['msg']}") from None


def describe_damage(path: Path, cause: object) -> InputError:
    return InputError(f"{path} is damaged, or is another kind of file ({cause}). Build it again.")


@cache
def _validator(kind: Any) -> SchemaValidator:
    classes: dict[type, Any] = {}
    return SchemaValidator(core_schema.definitions_schema(_describe(kind, classes), list(classes.values())))


def _describe(kind: Any, classes: dict[type, Any]) -> Any:
    """Return the schema for a type, and add those of the dataclasses in it to `classes`."""
    origin, arguments = get_origin(kind), get_args(kind)
    if isinstance(kind, type) and is_dataclass(kind):
        if kind not in classes:
            classes[kind], hints, parts = None, get_type_hints(kind), {}
            for each in fields(kind):
                schema = _describe(hints[each.name], classes)
                required = each.default is each.default_factory is MISSING
                parts[each.name] = core_schema.typed_dict_field(schema, required=required)
            values = core_schema.typed_dict_schema(parts, extra_behavior="forbid", config=_CONFIG)
            classes[kind] = core_schema.no_info_after_validator_function(
                lambda given: kind(**given), values, ref=kind.__name__
            )
        return core_schema.definition_reference_schema(kind.__name__)
    if origin is Literal:
        return core_schema.literal_schema(list(arguments))
    inner = [_describe(each, classes) for each in arguments if each is not ...]
    if origin is tuple:
        return core_schema.tuple_schema(inner, variadic_item_index=0 if ... in arguments else None)
    if origin is dict:
        return core_schema.dict_schema(*inner)
    rivals: list[Any] = list(filter(is_dataclass, arguments))
    if len(rivals) > 1:
        # Trying each class in turn would double the work at every level of an expression.
        tagged = {each.__name__: inner[arguments.index(each)] for each in rivals}
        inner = [schema for schema in inner if schema not in tagged.values()]
        inner.append(core_schema.tagged_union_schema(tagged, lambda given: _name_class(rivals, given)))
    return core_schema.union_schema(inner) if origin else {"type": kind.__name__.replace("NoneType", "none")}


def _name_class(classes: list[Any], given: object) -> str | None:
    """Name the first of these dataclasses that has a field for every key of a saved value."""
    keys = given.keys() if isinstance(given, dict) else {""}
    return next((each.__name__ for each in classes if keys <= {field.name for field in fields(each)}), None)
