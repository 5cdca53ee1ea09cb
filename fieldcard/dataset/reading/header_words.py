"""Tell what a column holds from its header's words, in the languages that herd records are kept in."""

import re
import unicodedata

from fieldcard.dataset.reading.header_units import split_unit

SYNONYMS = (
    "Weight|Body weight|Live weight|bodyweight|liveweight|live body weight|wt|bw|bwt|lw|lwt|lbw|poids vif"
    "|bodywt|livewt",
    "Girth|Heart girth|Chest girth|heartgirth|hg|cg|chest circumference|thoracic perimeter|kifua",
    "Length|Body length|bodylength|bl|oblique body length|diagonal body length",
    "Height|Withers height|wither height|height at withers|wh|hw",
    "Body condition|body condition score|condition score|bcs",
    "Sex|gender",
)
IN_FULL = {"wt": "weight", "wgt": "weight", "len": "length", "lgth": "length", "circ": "circumference"}


def drop_accents(text: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFD", text) if not unicodedata.combining(char))


def split_words(header: str) -> str:
    """Return lower-case words without accents, such as "body weight 2" for "BodyWeight2 (kg)"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])|[_.\-/:]", " ", split_unit(header)[0])
    return " ".join(drop_accents(spaced.casefold()).split())


def _any_word(words: str, otherwise: str = "(?!)") -> re.Pattern[str]:
    return re.compile(rf"\b({'|'.join(drop_accents(words).split())})\b|{otherwise}")


ID = _any_word(
    r"ids?|identif\w* tag eartag name row\s?names? index serial chip microchip rfid eid nr psu nom nombre "
    r"nome jina arete crotal caravana brinco boucle ohrmarke oormerk kolczyk tiernummer matricule "
    r"бирка кличка номер",
    r"^n$|\b(no|number|numero|nummer|namba)$|[#№]|编号|耳号",
)
ANIMAL = re.compile(
    "(animal|individual|subject|patient|child|cow|calf|goat|sheep|lamb|pig|horse|foal|donkey|dog|tree|tier"
    "|chick|bird|kid|piglet|dier|animale|individu|individuo|mnyama|животное)( code)?"
)
HERD = _any_word(
    "herd farm flock village household owner cluster psu litter ranch kraal boma troupeau ferme elevage "
    "exploitation granja finca rebano hato fazenda rebanho betrieb herde bedrijf allevamento stado "
    "gospodarstwo shamba kijiji ферма стадо хозяйство"
)
GROUP = _any_word(
    "nest brood clutch pen cage coop hive tank pond paddock plot site family pair batch group sire "
    "nid portee enclos nido camada corral ninho ninhada wurf",
    HERD.pattern,
)
CALENDAR = _any_word(
    "date timestamp dob yob fecha datum tarehe дата",
    r"^(year|month|annee|mois|ano|mes|jahr|monat|data|год)$"
    r"|^(year|month) (of )?(birth|born)$|^birth ?(year|month)$",
)
AGE = _any_word("age edad idade alter eta leeftijd wiek umri возраст")
TRAIT = _any_word(
    "breed species sex gender score bcs race raza raca razza rasse ras rasa espece especie sexe sexo "
    "geschlecht parity lactation порода вид пол"
)
WEIGHT = _any_word("mass bw peso poids gewicht uzito вес масса waga berat", r"wei[gth]{2,3}|wt\b")
SIZE = _any_word(
    r"muac dbh area tour longueur hauteur largeur taille largo longitud altura alzada ancho comprimento "
    r"lunghezza altezza lengte urefu kifua обхват длина высота",
    "girth|length|height|width|depth|circumf|circonf|diam|perimet|umfang|lange|hohe|breite|omvang",
)
TIME = _any_word("days? weeks? months? years? time jours? semaines? dias? semanas? meses tage")
FOLLOWS_WEIGHT = _any_word(
    r"price cost value worth revenue income payment paid amount fee prix valeur cout montant precio valor "
    r"costo coste importe preco custo prezzo valore wert prijs waarde cena bei thamani harga fiyat "
    r"цена стоимость سعر السعر 价格 usd eur kes ksh tzs ugx ngn etb fcfa xof inr "
    r"doses? dosage dosis dosi dawka dozi доза drench dewormer "
    r"carcass? carcase carcasse canal carcaca carcassa karkas туша туши dressed dressing meat viande carne "
    r"adg gain",
    r"preis\b|schlacht|[$€£]",
)
