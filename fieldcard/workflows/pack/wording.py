"""Gather a card's words from its spec, to be saved with its rule."""

from fieldcard.errors import InputError, did_you_mean
from fieldcard.fingerprint import fingerprint
from fieldcard.rule import Adjustment, Rule
from fieldcard.rule.levels import level_key
from fieldcard.rule.wording import ColumnWording, Texts, Wording
from fieldcard.spec import Spec


def gather_wording(spec: Spec, rule: Rule, files: dict[str, bytes]) -> Wording:
    """Columns that the fit left out are not on the card, so their words are not gathered."""
    card = spec.card
    measures = {part.column: part for part in spec.measure}
    adjustments = {part.column: part for part in spec.adjust}
    target = spec.target
    columns = [ColumnWording(target.column, target.name, is_reading=target.temperature == "reading")]
    for measure in (measures[each.column] for each in rule.measures):
        mark, is_reading = measure.mark if card.drawing else None, measure.temperature == "reading"
        columns.append(ColumnWording(measure.column, measure.name, measure.how, mark, is_reading=is_reading))
    for boxes in rule.adjustments:
        adjust = adjustments[boxes.column]
        names = tuple((level_key(level), name) for level, name in adjust.names.items())
        guide, shown = tuple(adjust.guide.items()), _fingerprint_pictures(spec, boxes, files)
        columns.append(ColumnWording(adjust.column, adjust.name, adjust.how, None, names, guide, shown))
    inherits = rule.origin and "cautions" not in card.model_fields_set
    return Wording(
        title=spec.title,
        columns=tuple(columns),
        purpose=card.purpose,
        population=card.population,
        cautions=rule.origin.cautions if rule.origin and inherits else card.cautions,
        drawing=fingerprint(files[card.drawing]) if card.drawing else "",
        credit=card.credit,
        uses=card.uses,
        written_in=card.written_in,
        issued=card.issued,
        review_by=card.review_by,
        templates=fingerprint_templates(files),
        not_for_use=card.not_for_use,
    )


def _fingerprint_pictures(spec: Spec, boxes: Adjustment, files: dict[str, bytes]) -> Texts:
    """Refuse a level that has no tick box and is not in the guide, since its picture would never be seen."""
    index, adjust = next((i, part) for i, part in enumerate(spec.adjust) if part.column == boxes.column)
    known = [*boxes.levels, *adjust.guide]
    for level in adjust.pictures:
        if level_key(level) not in map(level_key, known) and boxes.groups_of([level])[0] < 0:
            cure = did_you_mean(level, known) or " Correct it, or describe that level under [adjust.guide]."
            cause = f'there is a picture for "{level}", but "{adjust.column}" has no such level on the card.'
            place = spec.where("adjust", index, "pictures", level)
            raise InputError.of("stray picture", cause, cure.strip(), place)
    return tuple((level_key(level), fingerprint(files[name])) for level, name in adjust.pictures.items())


def fingerprint_templates(files: dict[str, bytes]) -> str:
    own = {name.removeprefix("templates/"): files[name] for name in files if name.startswith("templates/")}
    return fingerprint({name: fingerprint(content) for name, content in own.items()}) if own else ""
