"""Check a kit of made-up products against their labels, from the finished PDFs alone."""

from math import ceil

import pytest

from fieldcard import api
from fieldcard.bundled import TEMPLATES
from fieldcard.errors import InputError

from .random_kits import find_faults, print_kit
from .reader.doses import read_chart, read_dose
from .reader.page import open_pages

# Each has its settings, what one mL or tablet holds, and then what the page must say.
KIT = {
    "Examplazole": (
        'route = "PO"\npercent = 10\nmg_per_kg = 7.5\nsyringe_step = 0.1\nfrom_kg = 30\nto_kg = 70\n'
        'note = "Shake well."\nwithdrawal = { meat = 14, milk = "60 hours" }',
        100,
        ("10% (100 mg/mL)", "By mouth", "7.5 mg/kg", (), "Shake well.", "14 days", "3 days"),
    ),
    "Mockendazole bolus": (
        'route = "oral"\nmg_per_tablet = 200\ntablet_step = 0.25\nmg_per_kg = 10\n'
        'not_for = ["pregnant", "kids"]',
        200,
        (
            "200 mg per tablet",
            "By mouth",
            "10 mg/kg",
            ("pregnant animals", "kids"),
            "",
            *["See the label"] * 2,
        ),
    ),
    "Placebocillin": (
        'route = "IM"\nunits_per_ml = 300000\nunits_per_kg = 20000\nsyringe_step = 0.1\nmax_ml_per_site = 2\n'
        'course = { doses = 3, every = "24 hours" }\nwithdrawal = { meat = 10, milk = 4 }',
        300_000,
        (
            *("300 000 units/mL", "Into a muscle, 3 doses, one every 24 hours", "20 000 units/kg", ()),
            *("At most 2 mL in one place.", "10 days", "4 days"),
        ),
    ),
    "Inventazene": (
        'route = "IM, in the rump"\npowder = { mg = 1050, water_ml = 12.5, makes_ml = 15 }\nmg_per_kg = 3.5\n'
        "syringe_step = 0.1\nwithdrawal = { meat = 21, milk = 1 }",
        70,
        (
            *("70 mg/mL once mixed", "IM, in the rump", "3.5 mg/kg", ()),
            *(
                "Take one sachet, which holds 1050 mg of the drug. Mix it with 12.5 mL of sterile water. "
                "This makes 15 mL.",
                "21 days",
                "1 day",
            ),
        ),
    ),
    "Duomycin": (
        'route = "SC"\nstrength = "200 + 250 mg/mL"\nper_weight = "1 mL per 25 kg"\nsyringe_step = 0.1\n'
        'withdrawal = { meat = 23, milk = "never" }',
        1,
        (
            "200 + 250 mg/mL",
            "Under the skin",
            "1 mL per 25 kg",
            ("milking animals",),
            "",
            "23 days",
            "Never use",
        ),
    ),
}


def write_kit(folder, names):
    (folder / "card.toml").write_text(
        'title = "Goat weight"\ntarget = { column = "Weight", unit = "kg" }\n'
        '[[measure]]\ncolumn = "Girth"\nunit = "cm"\nrange = [60, 90]\n'
        '[model]\nformula = "Girth^2 / 100"\n[card]\nnot_for_use = true\nscale_from = 20\n'
        + "".join(
            f'[[dose]]\ndrug = "{name}"\napproved_by = "Nobody"\nsafe_side = "high"\n{KIT[name][0]}\n'
            for name in names
        ),
        encoding="utf-8",
    )
    return folder


def print_kind(folder, kind):
    built = api.build(folder, out=folder / "out", only=kind)
    return open_pages(built.folder / f"en/{kind}.pdf"), built.rule.rule().code


@pytest.mark.parametrize(("kind", "names"), [("card", [*KIT]), ("tape-roll", ["Placebocillin", "Duomycin"])])
def test_every_side_says_what_the_labels_say(tmp_path, kind, names):
    pages, code = print_kind(write_kit(tmp_path, names), kind)
    chart = read_chart(pages)
    assert [*chart] == names
    assert "20 kg or more may be weighed on a scale" in pages[0].text and "in 100" not in pages[-1].text
    assert all(code in page.text and "Goat weight" in page.text for page in pages)
    for name, drug in chart.items():
        _, content, said = KIT[name]
        assert (*drug[1:4], drug.exclusions, drug.instructions, *drug.withdrawal.values()) == said
        assert [row.band for row in drug.rows] == [*range(1, len(drug.rows) + 1)] and drug.rows[0].first == 20
        (stated, *_), (low, high, _) = read_dose(drug.label), read_dose(drug.given)
        for row in (row for row in drug.rows if row.amount):
            assert stated <= low <= row.amount * content / row.last
            assert row.amount * content / row.first <= high * (1 + 1e-9) <= 1.51 * stated
            assert row.sites == (ceil(row.amount / 2) if name == "Placebocillin" else 1)
    if limited := chart.get("Examplazole"):
        assert [bool(row.amount) for row in limited.rows] == [30 <= r.first < 70 for r in limited.rows]


@pytest.mark.parametrize("marked", [True, False])
def test_no_template_can_part_a_dose_from_its_exclusions(tmp_path, marked):
    html = (TEMPLATES / "parts/doses.html").read_text(encoding="utf-8")
    html = html.replace("in drug.instructions", "in []").replace("data-drug", "data-drug" if marked else "id")
    (tmp_path / "templates/parts").mkdir(parents=True)
    (tmp_path / "templates/parts/doses.html").write_text(html, encoding="utf-8")
    with pytest.raises(InputError, match='Duomycin stands without "Not for: milking animals"'):
        print_kind(write_kit(tmp_path, ["Duomycin"]), "sheet")


def test_a_random_kit_keeps_to_every_limit_and_the_check_sees_a_wrong_amount(tmp_path):
    kit, species, chart = print_kit(tmp_path, 4, "imperial")
    assert [*find_faults(kit, species, chart)] == []
    rows = chart["Examplazole"].rows
    rows[-1] = rows[-1]._replace(amount=2 * rows[-2].amount)
    assert any(fault.startswith("Examplazole: it gives") for fault in find_faults(kit, species, chart))
