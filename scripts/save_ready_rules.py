"""Save the named ready cards' rules in both systems of units, so that either prints without the data."""

import sys

from fieldcard.bundled import CARDS, SPEC_NAME
from fieldcard.rule.json_files import to_saved_json
from fieldcard.spec import load_spec
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.stages import can_verify, fit_and_verify

for name in sys.argv[1:]:
    spec = load_spec(CARDS / name / SPEC_NAME)
    if not can_verify(spec, Options()):
        sys.exit(f"{name} needs its data.")
    saved, verification, *_ = fit_and_verify(spec.with_systems("metric", "imperial"), Options())
    assert verification
    (CARDS / name / "rule.json").write_bytes(to_saved_json(saved))
    (CARDS / name / "verification.json").write_bytes(to_saved_json(verification))
