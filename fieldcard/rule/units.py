"""The units that can be converted. Any other text is a unit too, and is left as it is."""

from typing import NamedTuple, TypeVar

from fieldcard.errors import InputError
from fieldcard.rule.animals import Floats

SYSTEMS = ("metric", "imperial")
_Amount = TypeVar("_Amount", float, Floats)


class Unit(NamedTuple):
    symbol: str
    quantity: str
    system: str
    size: float  # in the quantity's SI unit
    counterpart: str  # in the other system
    read_to: float  # how finely a field instrument in this unit is read
    zero: float = 0


_UNITS = {
    Unit("mm", "length", "metric", 0.001, "in", 1): "millimetre millimeter",
    Unit("cm", "length", "metric", 0.01, "in", 1): "centimetre centimeter",
    Unit("m", "length", "metric", 1, "ft", 0.1): "metre meter",
    Unit("in", "length", "imperial", 0.0254, "cm", 0.5): "inch inches",
    Unit("ft", "length", "imperial", 0.3048, "m", 0.5): "foot feet",
    Unit("g", "mass", "metric", 0.001, "lb", 1): "gram gramme",
    Unit("kg", "mass", "metric", 1, "lb", 0.1): "kilogram kilo",
    Unit("oz", "mass", "imperial", 0.028349523125, "g", 0.1): "ounce",
    Unit("lb", "mass", "imperial", 0.45359237, "kg", 0.5): "pound",
    Unit("m³", "volume", "metric", 1, "ft³", 0.001): "m3",
    Unit("ft³", "volume", "imperial", 0.028316846592, "m³", 0.1): "ft3",
    Unit("°C", "temperature", "metric", 1, "°F", 0.5): "celsius",
    Unit("°F", "temperature", "imperial", 5 / 9, "°C", 1, zero=32): "fahrenheit",
}
_BY_NAME = {
    name + plural: unit
    for unit, names in _UNITS.items()
    for name in (unit.symbol.casefold(), *names.split())
    for plural in ("", "s")
    if name + plural != "ms"
}


def known_unit(name: str) -> Unit | None:
    return _BY_NAME.get(name.strip().casefold())


def comparable(first: str, second: str) -> bool:
    """Whether one unit can be converted to the other."""
    old, new = known_unit(first), known_unit(second)
    return first == second or bool(old and new and old.quantity == new.quantity)


def unit_in(system: str, name: str) -> str:
    """The unit that a card in this system uses in place of the named one."""
    unit = known_unit(name)
    return unit.counterpart if unit and unit.system != system else name


def convert(amount: _Amount, source: str, target: str) -> _Amount:
    old, new = known_unit(source), known_unit(target)
    if source == target or (old and old == new):
        return amount
    if not old or not new or old.quantity != new.quantity:
        symbols = ", ".join(unit.symbol for unit in _UNITS)
        raise InputError(f'"{source}" cannot be converted to "{target}". The known units are: {symbols}.')
    return (amount - old.zero) * (old.size / new.size) + new.zero
