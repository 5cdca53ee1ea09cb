"""The terminal's cures for fits that cannot be made, or that fail their gates."""

_WITHIN = "state a tolerance in its own unit under [verify], such as `within = 2`."
CURES = {
    "no saved file": "`fieldcard build` writes this file.",
    "wider tolerance": "If that is good enough for this use, set `{toml}` under [verify], "
    "and the card will say so.",
    "narrower range": "Set {toml}. Other animals then get no estimate.",
    "another column": "{toml}",
    "too few to tell": "Weigh more: `fieldcard plan` says how many.",
    "reaches zero": f"If it really can be zero or less, {_WITHIN}",
    "negative target": f"Correct the row; or, if it is right, {_WITHIN} "
    'To keep one in percent, set loss = "least-squares" under [model].',
}
