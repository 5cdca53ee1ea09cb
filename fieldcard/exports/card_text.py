"""The words of an export, in one language. They come from the code that prints the paper card."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from markupsafe import Markup

from fieldcard.language.words import Words
from fieldcard.render.doses.dose_text import DoseText, describe_doses
from fieldcard.render.doses.drug_words import DrugText
from fieldcard.render.parts.notes import RuleText, describe_rule, write_likely_range, write_pair_limit
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.render.parts.score_words import GUIDE_NOTE
from fieldcard.rule import Adjustment, Measure
from fieldcard.rule.drug import Drug
from fieldcard.rule.levels import level_key

_LEFT_TO_RIGHT = re.compile(r'<span class="ltr[^>]*>(.*?)</span>')
_LEFT, _RIGHT = "\N{LEFT-TO-RIGHT MARK}", "\N{RIGHT-TO-LEFT MARK}"


def to_plain(text: Markup) -> str:
    """Drop the markup. Figures in right-to-left text keep their order through invisible marks.

    These two marks are ignored when a record is read back, which Unicode's embeddings are not.
    """

    def mark(span: re.Match[str]) -> str:
        return _RIGHT + _LEFT + re.sub("[٠-٩٫٬]+", rf"{_LEFT}\g<0>{_LEFT}", span[1]) + _LEFT + _RIGHT

    # Markup would escape "<2" again. `striptags` makes every space plain, and "300 000" must not wrap.
    marked = re.sub(r"(?<=\d)\xa0(?=\d)", "&nbsp;", _LEFT_TO_RIGHT.sub(mark, str(text)))
    return Markup(marked).striptags()


class LevelChoice(NamedTuple):
    level: str  # as `predict` reads it
    name: Markup
    effect: float


@dataclass(frozen=True)
class CardText:
    """This gives a card's words in one language, as HTML. `to_plain` turns them into plain text."""

    inputs: PageInputs

    @property
    def words(self) -> Words:
        return self.inputs.words

    @cached_property
    def said(self) -> RuleText:
        return describe_rule(self.inputs)

    @cached_property
    def doses(self) -> DoseText | None:
        return describe_doses(self.inputs)

    @property
    def drugs(self) -> tuple[Drug, ...]:
        return chart.drugs if (chart := self.inputs.rule.doses) else ()

    def write_how(self, column: str) -> Markup:
        return self.words.text(self.inputs.wording.of(column).how, "How to measure or judge something.")

    def list_guide(self, column: str) -> list[Markup]:
        name, guide = self.inputs.names.level, self.inputs.wording.of(column).guide
        return [name(column, level) + ": " + self.words.text(text, GUIDE_NOTE) for level, text in guide]

    def list_choices(self, adjustment: Adjustment) -> list[LevelChoice]:
        """List every level, even those that share a tick box, so that a record says what was seen."""
        names, rule, column, choices = self.inputs.names, self.inputs.rule, adjustment.column, {}
        effects = rule.printed.effects[rule.adjustments.index(adjustment)]
        for group, effect in zip(adjustment.groups, effects, strict=True):
            for level in group.levels or [group.sample]:
                name = names.level(column, level) if group.levels else names.group(adjustment, group)
                choices[level_key(level)] = LevelChoice(level, name, effect)
        return list(choices.values())

    def write_range(self, measure: Measure) -> Markup:
        """Say what to type, for when a measure is not a number within its range."""
        return self._ask_for_number(measure.low, measure.high, measure.unit)

    def write_weight_range(self) -> Markup:
        target, chart = self.inputs.rule.target, self.inputs.rule.doses
        assert chart
        wanted = self._ask_for_number(chart.edges[0], chart.spans[-1][1], target.unit)
        return self.inputs.names.column(target.column) + ": " + wanted

    def _ask_for_number(self, low: float, high: float, unit: str) -> Markup:
        return self.words.say("form_span", span=self.words.with_unit(self.words.span(low, high), unit))

    def list_pair_limits(self) -> list[Markup]:
        only, limits = self.words.say("use_only"), self.inputs.rule.pair_limits
        return [only + " " + write_pair_limit(limit, self.inputs.names) for limit in limits]

    def list_amounts(self, drug: DrugText) -> list[Markup]:
        """Write what to give in each band, as a person reads it."""
        return [
            amount + " · " + self.words.say("dose_maximum") if is_held else amount
            for amount, is_held in zip(drug.amounts, drug.at_maximum, strict=True)
        ]

    def list_before_amount(self, drug: DrugText) -> list[Markup]:
        """List what decides whether to give the drug, and how to make it ready."""
        return list(filter(None, (drug.strength, drug.exclusions, drug.mixing)))

    def list_after_amount(self, drug: DrugText) -> list[Markup]:
        """List how to give the drug, how the chart compares with its label, and how long to wait."""
        assert self.doses
        periods = [food + ": " + days for food, days in zip(self.doses.foods, drug.withdrawal, strict=True)]
        wait = [self.words.say("withdrawal"), *periods] if periods else []
        return list(filter(None, (drug.route, drug.site_limit, drug.note, drug.label, drug.given, *wait)))

    def list_limits(self) -> list[Markup]:
        """List what must be read before the card is used."""
        said, say, join = self.said, self.words.say, Markup("; ").join
        lines = [said.not_for_use, said.purpose, *said.population]
        lines += [say("do_not_use") + " " + join(said.cautions)] if said.cautions else []
        return list(filter(None, [*lines, say("use_only") + " " + join(said.ranges), said.scale_note]))

    def list_notes(self) -> list[Markup]:
        """List the accuracy and the small print. Call this last: its notice covers the texts before it."""
        said, likely = self.said, write_likely_range(self.inputs.result, self.words)
        lines = [said.accuracy, *likely, *(self.doses.notes() if self.doses else ())]
        lines += [*said.organisation, *said.credits, *said.dates, said.version]
        return [*lines, *self.words.notice()]
