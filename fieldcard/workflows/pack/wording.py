"""Gather a card's words and pictures from its spec, to be saved with its rule."""

from pathlib import Path

from fieldcard.errors import InputError, did_you_mean
from fieldcard.fingerprint import fingerprint
from fieldcard.render.assets import Assets
from fieldcard.rule import Adjustment, Rule
from fieldcard.rule.card import Drawing
from fieldcard.rule.levels import level_key
from fieldcard.rule.wording import ColumnWording, Texts, Wording
from fieldcard.spec import Spec


def read_drawing(spec: Spec) -> Drawing | None:
    if not spec.card.drawing:
        return None
    Assets.of(spec)  # refuses a file that is outside the card's folder, or is no picture
    path = spec.folder / spec.card.drawing
    return Drawing(path.name, _content(path))


def read_pictures(spec: Spec) -> dict[str, Drawing]:
    """Return the levels' pictures, by their names in the spec."""
    names = [name for adjust in spec.adjust for name in adjust.pictures.values()]
    if names:
        Assets.of(spec)
    return {name: Drawing(Path(name).name, _content(spec.folder / name)) for name in names}


def gather_wording(spec: Spec, rule: Rule, drawing: Drawing | None, pictures: dict[str, Drawing]) -> Wording:
    """Columns that the fit left out are not on the card, so their words are not gathered."""
    card = spec.card
    measures = {part.column: part for part in spec.measure}
    adjustments = {part.column: part for part in spec.adjust}
    columns = [
        ColumnWording(spec.target.column, spec.target.name, is_reading=spec.target.temperature == "reading")
    ]
    for measure in (measures[each.column] for each in rule.measures):
        mark, is_reading = measure.mark if drawing else None, measure.temperature == "reading"
        columns.append(ColumnWording(measure.column, measure.name, measure.how, mark, is_reading=is_reading))
    for boxes in rule.adjustments:
        adjust = adjustments[boxes.column]
        names = tuple((level_key(level), name) for level, name in adjust.names.items())
        guide, shown = tuple(adjust.guide.items()), _fingerprint_pictures(spec, boxes, pictures)
        columns.append(ColumnWording(adjust.column, adjust.name, adjust.how, None, names, guide, shown))
    inherits = rule.origin and "cautions" not in card.model_fields_set
    own = spec.folder / "templates"
    templates = {
        p.relative_to(own).as_posix(): fingerprint(_content(p)) for p in own.rglob("*") if p.is_file()
    }
    return Wording(
        title=spec.title,
        columns=tuple(columns),
        purpose=card.purpose,
        population=card.population,
        cautions=rule.origin.cautions if rule.origin and inherits else card.cautions,
        drawing=fingerprint(drawing.content) if drawing else "",
        credit=card.credit,
        uses=card.uses,
        written_in=card.written_in,
        issued=card.issued,
        review_by=card.review_by,
        templates=fingerprint(templates) if templates else "",
        not_for_use=card.not_for_use,
    )


def _fingerprint_pictures(spec: Spec, boxes: Adjustment, pictures: dict[str, Drawing]) -> Texts:
    """Refuse a level that has no tick box and is not in the guide, since its picture would never be seen."""
    index, adjust = next((i, part) for i, part in enumerate(spec.adjust) if part.column == boxes.column)
    known = [*(level for group in boxes.groups for level in group.levels), *adjust.guide]
    for level in adjust.pictures:
        if level_key(level) not in map(level_key, known) and boxes.groups_of([level])[0] < 0:
            cure = did_you_mean(level, known) or " Correct it, or describe that level under [adjust.guide]."
            raise InputError(
                f'{spec.where("adjust", index, "pictures", level)}: there is a picture for "{level}", '
                f'but "{adjust.column}" has no such level on the card.{cure}'
            )
    return tuple(
        (level_key(level), fingerprint(pictures[name].content)) for level, name in adjust.pictures.items()
    )


def _content(path: Path) -> bytes:
    """A text file is the same whichever line endings it was saved with."""
    content = path.read_bytes()
    return content.replace(b"\r\n", b"\n") if path.suffix.lower() in (".svg", ".html", ".css") else content
