"""Short hashes that tell whether something has changed."""

import json
from hashlib import sha256

import msgspec


def fingerprint(value: object) -> str:
    """Of the content alone: the same after a trip through a file, and for 2 as for 2.0."""
    if not isinstance(value, bytes):
        value = json.dumps(json.loads(msgspec.json.encode(value), parse_int=float), sort_keys=True).encode()
    return sha256(value).hexdigest()[:24]
