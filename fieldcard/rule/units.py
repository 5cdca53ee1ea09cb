"""The units that can be converted. Any other text is a unit too, and is left as it is."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple, TypeVar

from fieldcard.errors import InputError
from fieldcard.rule.animals import Floats

SYSTEMS = ("metric", "imperial")
_Amount = TypeVar("_Amount", float, Floats)


class Unit(NamedTuple):
    symbol: str
    quantity: str
    system: str  # empty if a card keeps the unit in both systems
    size: float  # in the quantity's SI unit
    counterpart: str = ""  # in the other system; or, for a unit of several sizes, the one that it may mean
    read_to: float = 1  # how finely a field instrument in this unit is read
    zero: float = 0

    @property
    def is_difference(self) -> bool:
        return self.symbol.startswith("Δ")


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
    Unit("Δ°C", "temperature", "metric", 1, "Δ°F", 0.5): "",
    Unit("Δ°F", "temperature", "imperial", 5 / 9, "Δ°C", 1): "",
}
_DAY = 86400
_YEAR = 365.25 * _DAY
_UNITS_OF_BOTH_SYSTEMS = {
    Unit("km", "length", "", 1000): "kilometre kilometer км",
    Unit("dm", "length", "", 0.1): "decimetre decimeter",
    Unit("µm", "length", "", 1e-6): "um micron micrometre micrometer",
    Unit("yd", "length", "", 0.9144): "yard",
    Unit("miles", "length", "", 1609.344): "mile mi",
    Unit("t", "mass", "", 1000): "tonne metricton metrictonne tonelada т",
    Unit("mg", "mass", "", 1e-6): "milligram milligramme мг",
    Unit("µg", "mass", "", 1e-9): "ug mcg microgram",
    Unit("L", "volume", "", 0.001): "litre liter litro ltr dm3 л",
    Unit("dL", "volume", "", 1e-4): "decilitre deciliter",
    Unit("mL", "volume", "", 1e-6): "millilitre milliliter cc cm3 мл",
    Unit("cm²", "area", "", 1e-4): "sqcm",
    Unit("m²", "area", "", 1): "sqm",
    Unit("ft²", "area", "", 0.09290304): "sqft",
    Unit("ha", "area", "", 1e4): "hectare",
    Unit("acres", "area", "", 4046.8564224): "acre",
    Unit("years", "time", "", _YEAR): "year yr y an année año ano anni jahre jahren jaar miaka лет год года",
    Unit("months", "time", "", _YEAR / 12): "month mo mth mnth",
    Unit("weeks", "time", "", 7 * _DAY): "week wk semaine semana settimane wochen weken",
    Unit("days", "time", "", _DAY): "day d jour día dia giorni tage tagen dagen siku дни дней",
    Unit("hours", "time", "", 3600): "hour hr h heure hora",
    Unit("minutes", "time", "", 60): "minute min minuto",
    Unit("seconds", "time", "", 1): "second sec s seconde segundo",
    Unit("ms", "time", "", 0.001): "millisecond msec",
    Unit("%", "share", "", 1): "percent pct percentage",
    Unit("beats/min", "pulse", "", 1): "bpm beats/minute",
    Unit("dollars", "dollars", "", 1): "dollar $ usd us$",
    Unit("euros", "euros", "", 1): "euro € eur",
    # Each of these has several sizes, or is not written in decimals. It is told apart, and never converted.
    Unit("tons", "mass", "", 0): "ton",
    Unit("stone", "mass", "", 0): "st",
    Unit("cwt", "mass", "", 0): "hundredweight",
    Unit("quintals", "mass", "", 0): "quintal",
    Unit("hands", "length", "", 0): "hh",
    Unit("gallons", "volume", "", 0): "gallon gal",
    Unit("arrobas", "mass", "", 0): "arroba",
    Unit("jin", "mass", "", 0): "斤 catty catties",
    Unit("maunds", "mass", "", 0): "maund",
    Unit("livres", "mass", "", 0, "lb"): "livre",
    Unit("Pfund", "mass", "", 0, "lb"): "pfd",
    Unit("pond", "mass", "", 0, "lb"): "ponden pund",
}
_OTHER_SPELLINGS = {
    "mm": "milímetro millimètre millimetri мм مم 毫米",
    "cm": "centímetro centimetro centimètre centimetri zentimeter sentimita см سم 厘米",
    "m": "metro mètre mtr м 米",
    "in": "\" '' ” pulgada pouce polegada pollici zoll inchi дюйм дюймы дюймах дюймов بوصة 英寸",
    "ft": "pieds piedi футы футах 英尺",
    "g": "gm gr grm gramo grama gramm grammi gramu граммы граммах г гр 克",
    "kg": "kilogramme kilogramo kilogramm quilo quilograma kilogramu chili кг "
    "килограммы килограммах كغ كجم كغم 公斤 千克 किग्रा",
    "lb": "libra libbra libbre lbm pds pauni ratili funty funtach фунт фунты фунтах фунтов رطل 磅 पाउंड",
    "oz": "onza unze unzen",
    "°C": "c oc degc degreec degreesc degreescelsius centigrade °с",
    "°F": "f of degf degreef degreesf degreesfahrenheit",
    "months": "mois meses mesi monate monaten maanden miezi мес месяцах",
}
_BY_NAME = {
    name + plural: unit
    for unit, names in _UNITS.items()
    for name in (unit.symbol.casefold(), *names.split())
    for plural in ("", "s")
    if name + plural != "ms"
}


def _spelling(name: str) -> str:
    return re.sub(r"[\s._^]", "", unicodedata.normalize("NFKC", re.sub("[º˚]", "°", name)).casefold())


_BY_SPELLING = {
    _spelling(name) + plural: unit
    for plural in ("s", "")
    for unit, names in (_UNITS | _UNITS_OF_BOTH_SYSTEMS).items()
    for name in (unit.symbol, *names.split(), *_OTHER_SPELLINGS.get(unit.symbol, "").split())
    if len(name) > 1 or not plural
}


def known_unit(name: str) -> Unit | None:
    """Return the unit if it is metric or imperial, so that a card in the other system converts it."""
    return _BY_NAME.get(name.strip().removesuffix(".").casefold())


@lru_cache(maxsize=1024)
def find_unit(name: str) -> Unit | None:
    """Return any unit that can be told from others, however a header spells it."""
    return _BY_SPELLING.get("t" if name.strip() == "Mg" else _spelling(name))


def list_spellings(name: str) -> list[str]:
    """List the ways in which a unit may be typed, in lower case."""
    unit = find_unit(name.replace("Δ", ""))
    return [name.lower(), *(spelling for spelling, each in _BY_SPELLING.items() if each == unit)]


def split_into_units(name: str) -> list[Unit | str]:
    """Split a unit such as "litres per day" into its parts. A part that is not known stays as text."""
    if unit := find_unit(name.replace(" per ", "/")):
        return [unit]
    return [find_unit(part) or _spelling(part).removesuffix("s") for part in re.split("/| per ", name)]


def same_unit(first: str, second: str) -> bool:
    return split_into_units(first) == split_into_units(second)


def comparable(first: str, second: str) -> bool:
    """Tell whether one unit can be converted to the other."""
    old, new = find_unit(first), find_unit(second)
    if not (old and new and old.size and new.size):
        return same_unit(first, second)
    return (old.quantity, old.is_difference) == (new.quantity, new.is_difference)


def is_temperature(name: str) -> bool:
    unit = find_unit(name)
    return bool(unit and unit.quantity == "temperature")


def as_difference(name: str) -> str:
    """Return the unit of a difference between two readings, which converts with no offset."""
    unit = find_unit(name)
    return f"Δ{unit.symbol}" if unit and is_temperature(name) and not unit.is_difference else name


def choose_unit(system: str, name: str) -> str:
    """Return the unit that a card in this system uses in place of the named one."""
    unit = known_unit(name)
    return unit.counterpart if unit and unit.system != system else name


def convert(amount: _Amount, source: str, target: str) -> _Amount:
    if same_unit(source, target):
        return amount
    old, new = find_unit(source), find_unit(target)
    if not (old and new and comparable(source, target)):
        units = [unit for unit in (*_UNITS, *_UNITS_OF_BOTH_SYSTEMS) if unit.size]
        alike = [unit for unit in units if new and unit.quantity == new.quantity]
        symbols = ", ".join(unit.symbol for unit in alike or _UNITS if not unit.is_difference)
        cause = f'"{source}" cannot be converted to "{target}".'
        raise InputError.of("unconvertible unit", cause, f"The known units are: {symbols}.")
    return (amount - old.zero) * (old.size / new.size) + new.zero
