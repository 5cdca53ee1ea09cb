"""Quote the arguments of the commands that messages suggest, for sh, PowerShell and cmd.exe alike."""

import re
import shlex
import sys
from pathlib import PurePath

_PLAIN = re.compile(r"[\w./][\w./=:+-]*")
# What one of the shells acts on between double quotes. PowerShell takes curly quotes for straight ones, and
# cmd.exe leaves a % alone only where no variable's name follows, as in "Fat (%)" and "Fat %=UNIT".
_LIVE_IN_DOUBLE = re.compile(r'["“”„$`!\\\x00-\x1f\x7f-\x9f]|%(?![ )\]]|(=\w*)?\Z)')
# The same for single quotes. A backtick would close those that a message puts around a command.
_LIVE_IN_SINGLE = re.compile(r"[‘’‚‛`\x00-\x1f\x7f-\x9f]")


def quote_argument(argument: str | PurePath) -> str:
    """Write one argument. A character that cannot be quoted safely becomes "?", so it can run nothing."""
    text = argument
    if not isinstance(text, str):
        text = re.sub(r"^-", "./-", text.as_posix())  # or it would be read as an option
    if _PLAIN.fullmatch(text):
        return text
    # cmd.exe has no single quotes, and nothing tells it from PowerShell.
    if _LIVE_IN_DOUBLE.search(text) and sys.platform != "win32" and not _LIVE_IN_SINGLE.search(text):
        return shlex.quote(text)
    return f'"{_LIVE_IN_DOUBLE.sub("?", text)}"'


def quote_toml(value: str) -> str:
    """Write a TOML value as one argument, with its strings in single quotes where that changes nothing."""
    literal = value.replace('"', "'")
    return quote_argument(value if "'" in value or _LIVE_IN_DOUBLE.search(literal) else literal)


def write_option(flag: str, name: str, value: str = "") -> str:
    return f"{flag} {quote_argument(f'{name}={value}' if value else name)}"
