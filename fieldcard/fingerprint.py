"""Short hashes that tell whether something has changed."""

import json
from hashlib import sha256

from pydantic_core import to_json


def fingerprint(value: object) -> str:
    """Hash a value by its content, so that saving and reading it back, or writing 2 as 2.0, changes nothing.

    Empty fields are left out, so that one added to a saved format outdates no file and no version code.
    """
    if not isinstance(value, bytes):
        text = to_json(value, bytes_mode="base64", inf_nan_mode="null")
        content = json.loads(text, parse_int=float, object_hook=_filled)
        value = json.dumps(content, sort_keys=True).encode()
    return sha256(value).hexdigest()[:24]


def _filled(fields: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value or type(value) is float}
