"""A programme whose products use every unit and every kind of withdrawal period."""

import tomllib

import tomlkit

from fieldcard.spec.product import ProductSpec
from tests.exports.engines import KIT

PACKS = {"Madeupantel bolus": 50, "Supposazene": 10, "Duofiction": None}
GOATS = {"card": "goats", "head": 1234, "usual_kg": 28, "scale_from": 3}
DONKEYS = {"card": "donkeys", "head": 77, "usual_kg": 150, "rounds": 3}


def make_settings():
    products, doses = [], []
    for dose in tomllib.loads(KIT)["dose"]:
        name, own = (
            dose.pop("drug"),
            {key: dose.pop(key) for key in [*dose] if key in ProductSpec.model_fields},
        )
        pack = PACKS.get(name, 250)
        products.append({"name": name, **own} | ({"pack": pack} if pack else {}))
        doses.append({"product": name, **dose})
    doses[5] |= {"course": {"doses": 4, "every": "12 hours"}, "withdrawal": {"meat": 10, "milk": "36 hours"}}
    doses[3] |= {"withdrawal": {"meat": 0, "milk": 0}}
    drench = {"product": "Examplazole 2.5%", "mg_per_kg": 5, "safe_range": [3, 8], "syringe_step": 1}
    species = [GOATS | {"dose": doses}, DONKEYS | {"dose": [drench]}, {"card": "sheep"}]
    return {"title": "Valley", "approved_by": "Nobody", "rounds": 2, "product": products, "species": species}


def write_kit(folder):
    folder.mkdir(exist_ok=True)
    (folder / "programme.toml").write_text(tomlkit.dumps(make_settings()), encoding="utf-8")
    return folder
