"""Write frozen dataclasses as JSON, and read them back with every value checked."""

import json
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import pydantic_core
from pydantic import ConfigDict, TypeAdapter, ValidationError

from fieldcard.errors import InputError

MAX_BYTES = 150_000_000  # room for a card's largest pictures and fonts

Content = dict[str, Any]  # a file as it was saved, before it is checked
_Saved = TypeVar("_Saved")
_CONFIG = ConfigDict(val_json_bytes="base64", allow_inf_nan=False, extra="forbid")


def to_json(value: object, indent: int | None = 1) -> bytes:
    text = pydantic_core.to_json(value, indent=indent, bytes_mode="base64", inf_nan_mode="null", fallback=str)
    return text + b"\n"


def to_saved_json(saved: object) -> bytes:
    """Write a dataclass after passing it through its own type, so that 2 and 2.0 are written alike."""
    return to_json(make_adapter(cast(Any, type(saved))).validate_json(to_json([saved]))[0])


def read_content(path: Path, newest_format: int, held: bytes | None = None) -> Content:
    """Read one of the product's own files, unless its bytes are `held` already."""
    try:
        if held is None and path.stat().st_size > MAX_BYTES:
            raise describe_damage(path, f"it is over {MAX_BYTES // 10**6} MB, so fieldcard did not write it")
        content: Content = json.loads(path.read_bytes() if held is None else held)
        if (found := content["format"]) > newest_format:
            cause = f"{path} has format {found}, from a newer fieldcard."
            raise InputError.of("newer format", cause, "Upgrade fieldcard.")
    except OSError as error:
        raise InputError.of("no saved file", f"{error.strerror}.", "Build the card first.", path) from None
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise describe_damage(path, error) from None
    return content


def parse_content(content: Content, kind: type[_Saved], path: Path) -> _Saved:
    try:
        return cast(_Saved, make_adapter(cast(Any, kind)).validate_json(json.dumps([content]))[0])
    except ValidationError as error:
        first = error.errors()[0]
        raise describe_damage(path, f"{'.'.join(map(str, first['loc'][1:5]))}: {first['msg']}") from None


def describe_damage(path: Path, detail: object) -> InputError:
    cause = f"{path} is damaged, or is another kind of file ({detail})."
    return InputError.of("damaged file", cause, "Build it again.")


@cache
def make_adapter(kind: Any) -> TypeAdapter[Any]:
    """Read a list of the dataclass, since pydantic takes no configuration for a bare one."""
    return TypeAdapter(list[kind], config=_CONFIG)
