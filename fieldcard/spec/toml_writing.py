"""Values as they are typed in a spec."""

from collections.abc import Mapping


def toml_value(value: object) -> str:
    """Write a value on one line. tomlkit is loaded here, since a plain build has no use for it."""
    import tomlkit

    if isinstance(value, Mapping):
        pairs = (f"{tomlkit.key(key).as_string()} = {toml_value(item)}" for key, item in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(toml_value, value))}]"
    return tomlkit.item(int(value) if isinstance(value, float) and value.is_integer() else value).as_string()
