"""The terminal's cures for problems with data files, and with `predict`, `validate` and `plan`."""

from fieldcard.errors import Problem
from fieldcard.shell_quoting import quote_argument, quote_toml, write_option

_GIVE_DATA = "\nOr give its path with --data FILE."
_OWN_CARD = "make a card from their own weights: run `fieldcard new` on the file, without --like."
_BLANKS = {"column": "HEADER", "match": "COLUMN", "unit": "UNIT"}
CURES = {
    "not downloaded": "Get it with: fieldcard download {card}" + _GIVE_DATA,
    "data not found": "Correct the name." + _GIVE_DATA,
    "decimal": 'Say which mark is decimal: --decimal "," or ".". In a spec, write decimal = "," or ".".',
    "which sheet": 'Choose with {flags}, or in a spec, under [data], with: sheet = "{options[sheet]}"',
    "encoding": "Save the file as CSV in UTF-8. Or name its encoding: for example, give {flags}, "
    'or in a spec, under [data], write: encoding = "{options[encoding]}"',
    "no saved rule": "Run `fieldcard build {path}`, and then give the rule.json that it writes in output/.",
    "unverified rule": "`fieldcard verify` checks a rule.",
    "outside the card": f"Instead, {_OWN_CARD}",
    "unit or card": f"Correct any wrong unit. If none is, the animals are outside the card, so {_OWN_CARD}",
    "none inside": "Check each column, and state any other unit with --unit NAME=UNIT. "
    "If all are right, make these animals a card of their own, with `fieldcard new`.",
    "no population": 'Add a sentence such as: --population "Made for donkeys in Morocco."',
    "too few to rescale": "Weigh {more} more; `fieldcard form` prints a form.",
    "local folder taken": "Give --recalibrate a new folder.",
    "local output taken": "Give --recalibrate another name, or choose another place with -o.",
    "other tolerance": "Use --{setting}.",
    "no scatter": "Give a pilot file, or its scatter with --scatter.",
    "guessed scatter": "State your own with --scatter, or weigh 20 animals and name their file after CARD.",
    "planned tolerance": "Add {flags} to `validate`, or set `{setting}` under [verify] in a new spec.",
}


def add_flags(problem: Problem) -> Problem:
    """Name an option by its flag, and end the cure with the flags for the problem's `options`."""
    flags = []
    for keyword, value in problem.values.get("options", {}).items():
        flag, quote = _to_flag(keyword), quote_toml if keyword == "keep" else quote_argument
        if isinstance(value, dict):
            flags += [write_option(flag, name, text or _BLANKS[keyword]) for name, text in value.items()]
        else:
            texts = value if isinstance(value, list) else [value]
            flags += [f"{flag} {quote(x) if isinstance(x, str) else format(x, '.12g')}" for x in texts]
    cure = f"{problem.cure} Add:\n  {' '.join(flags)}".lstrip() if flags else problem.cure
    place = _to_flag(problem.place) if problem.kind == "bad option" else problem.place
    return Problem(problem.kind, problem.cause, cure, place, **problem.values | {"flags": " ".join(flags)})


def _to_flag(keyword: str) -> str:
    return f"--{keyword.lstrip('-').replace('_', '-')}"
