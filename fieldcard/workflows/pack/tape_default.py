"""Decide whether a card gets a weigh tape without asking for one."""

import re

from fieldcard.dataset.reading.header_words import split_words
from fieldcard.rule import Rule

_ROUND_OR_ALONG = re.compile(
    r"girth|circ[uo]n?m?f|perimet|length|chest|thora|umfang|omvang|обхват|длина|محيط|طول|घेर|लंबाई|ዙሪያ|ርዝመት"
    r"|\b(a?round|along|tape|circ|len|muac|hg|cg|bl|pt|tour|longueur|largo|longitud|comprimento|kifua|mzingo)\b"
)
_STRAIGHT_THROUGH = re.compile(
    r"height|width|depth|thick|diam|\b(dbh|dap|hauteur|largeur|altura|alzada|ancho)\b"
)
_PLANT = re.compile(r"\b(tree|trunk|stem|timber|wood|biomass|plant|fruit|arbre|arbol|arvore|mti)s?\b")


def goes_on_an_animal(rule: Rule) -> bool:
    """Tell from the card's words whether its measure goes round or along an animal that is being weighed."""
    if not (rule.wording and rule.target.is_weight):
        return False
    measure = rule.wording.of(rule.measures[0].column)
    name = split_words(measure.label)
    if _STRAIGHT_THROUGH.search(name):
        return False
    if rule.doses:  # only animals are dosed, whatever the measure is called
        return True
    about = " ".join(map(split_words, (rule.wording.title, rule.target.column, name)))
    return bool(_ROUND_OR_ALONG.search(f"{name} {measure.how.casefold()}")) and not _PLANT.search(about)
