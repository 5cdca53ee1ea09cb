import tomllib

TEXT = """\
title = "Valley animal health"
organisation = "Example Animal Aid"
approved_by = "Example Vet Office"

[[product]]
name = "Examplazole 10%"
percent = 10
route = "By mouth"
syringe_step = 0.5
pack = 1000

[[species]]
card = "goats"
head = 400
usual_kg = 28

[[species.dose]]
product = "Examplazole 10%"
mg_per_kg = 7.5
safe_range = [6, 15]
safe_side = "high"
withdrawal = { meat = 14, milk = "never" }

[[species]]
card = "donkeys"

[[species.dose]]
product = "Examplazole 10%"
mg_per_kg = 8
safe_range = [5, 10]
"""


def settings():
    return tomllib.loads(TEXT)


def write_programme(folder, text=TEXT):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "programme.toml").write_text(text, encoding="utf-8")
    return folder


def find_line(start, text=TEXT):
    return next(number for number, line in enumerate(text.splitlines(), 1) if line.startswith(start))
