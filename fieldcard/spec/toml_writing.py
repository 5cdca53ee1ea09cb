"""Write a spec, or a value as it is typed in one. tomlkit loads late, since a plain build never needs it."""

from collections.abc import Mapping


def toml_value(value: object) -> str:
    """Write a value on one line."""
    import tomlkit

    if isinstance(value, Mapping):
        pairs = (f"{tomlkit.key(key).as_string()} = {toml_value(item)}" for key, item in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(toml_value, value))}]"
    return tomlkit.item(int(value) if isinstance(value, float) and value.is_integer() else value).as_string()


def write_toml(settings: Mapping[str, object], notes: Mapping[str, str]) -> str:
    """Write the settings that are not empty, each under its note. A key such as "# how" is commented out."""
    import tomlkit

    unused = dict(notes)  # a note is written once

    def fill(values: Mapping[str, object], name: str = "") -> "tomlkit.items.Table":
        table = tomlkit.table(False)
        if name in unused:
            table.add(tomlkit.comment(unused.pop(name)))
        for key, value in values.items():
            if value in (None, "", {}, [], ()):
                continue
            if not name and isinstance(value, list):
                table[key] = tomlkit.items.AoT([fill(part, key) for part in value])
            elif not name and isinstance(value, Mapping):
                table[key] = fill(value, key)
            else:
                if key in unused:
                    table.add(tomlkit.comment(unused.pop(key)))
                if key.startswith("# "):
                    table.add(tomlkit.comment(f"{key[2:]} = {toml_value(value)}"))
                else:
                    table[key] = tomlkit.value(toml_value(value))
        return table

    return tomlkit.dumps(fill(settings))
