"""Files saved by each release must open whole in every later one. Never edit the numbered folders."""

import json
from pathlib import Path

from fieldcard import api
from fieldcard.language.load import load_language
from fieldcard.pipeline.fingerprints import fit_fingerprint, verdict_fingerprint
from fieldcard.rule.saved import to_json
from fieldcard.spec import load_spec

FIRST = Path(__file__).parent / "1"


def holds(now, saved):
    if isinstance(saved, dict):
        return all(holds(now[key], value) for key, value in saved.items())
    return len(now) == len(saved) and all(map(holds, now, saved)) if isinstance(saved, list) else now == saved


def test_the_rule_and_its_verification_open_whole():
    saved = api.read_rule(FIRST)
    for name, opened in (("rule", saved), ("verification", api.verification_for(FIRST, saved))):
        assert holds(json.loads(to_json(opened)), json.loads((FIRST / f"{name}.json").read_bytes()))
    assert saved.rule().code == "RQN-MMQ"
    found = api.predict(FIRST, {"Girth": 80, "Length": 70, "Sex": "buck"})
    assert found.verified and found.estimate[0] == round(80 * 0.97 + 70 * 0.54 - 66 + 4, 6)


def test_the_spec_opens_and_still_matches_its_rule():
    spec, saved = load_spec(FIRST / "card.toml"), api.read_rule(FIRST)
    assert (spec.dose.mg_per_ml, spec.verify.tolerance_in("imperial")) == (20, 12)
    assert fit_fingerprint(spec) == saved.spec
    assert verdict_fingerprint(spec) == api.verification_for(FIRST, saved).spec


def test_the_translation_opens():
    french = load_language("fr", load_spec(FIRST / "card.toml"))
    assert french.messages["Goat weight"] == ("Poids de la chèvre",) and not french.unusable
