"""The employment type, in a fixed vocabulary."""

import re
from functools import lru_cache

from pipeline_studio.jobs.gazetteer import folded
from pipeline_studio.jobs.titles import title_remarks

# The first that fits wins: a full-time internship is an internship, and a fixed-term contract is temporary.
_WORDS = {
    "internship": "intern|internship|co op|stage|stagiaire|praktikum|praktikant|practicas|estagio|tirocinio|staz",
    "apprenticeship": "apprentice|apprenticeship|apprenti|apprentissage|alternance|contrat pro|ausbildung",
    "volunteer": "volunteer|voluntary|benevole|ehrenamt",
    "freelance": "freelance|freelancer|self employed|freiberuflich|autonomo",
    "temporary": "temporary|temp|fixed ?term|seasonal|casual|interim|cdd|saisonnier|befristet|temporal|tijdelijk",
    "contract": "contractor|(?<!employment )contract|b2b",
    "full-time": "full ?time|ft|vollzeit|temps (?:plein|complet)|tiempo completo|jornada completa"
    "|tempo (?:pieno|integral)|voltijd|heltid|pelny etat",
    "part-time": "part ?time|pt|teilzeit|minijob|werkstudent|working student"
    "|temps partiel|mi temps|tiempo parcial|media jornada"
    "|tempo (?:parziale|parcial)|deeltijd|deltid|niepelny etat",
}
_PATTERNS = {kind: re.compile(rf"\b(?:{words})\b") for kind, words in _WORDS.items()}
_ANY_TYPE = re.compile("|".join(_WORDS.values()))
_AMBIGUOUS_IN_TITLES = {"b2b", "pt", "ft", "temporal", "casual"}
_MAX_LENGTH = 200


def employment_type(stated: str | None, title: str) -> str | None:
    return _stated_type(stated[:_MAX_LENGTH]) if stated else _type_in_title(title)


@lru_cache(maxsize=1024)
def _stated_type(text: str) -> str | None:
    words = folded(text.replace("_", " "))
    if re.search(r"\b(?:permanent|indefinite|cdi)\b", words):  # its contract is not contract work
        words = words.replace("contract", "")
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.search(words)), None)


def _type_in_title(title: str) -> str | None:
    """Only a remark of its own counts: a Contract Manager is not a contractor."""
    for remark in map(folded, title_remarks(title)):
        if remark.endswith((" intern", " internship")):
            return "internship"
        if _ANY_TYPE.fullmatch(remark) and remark not in _AMBIGUOUS_IN_TITLES:
            return _stated_type(remark)
    return None
