"""Whether a job is remote, hybrid or on site, from a field that says so or from its place and title."""

import re
from functools import lru_cache

from pipeline_studio.jobs.titles import title_remarks

_HOME = (
    r"(?:remote(?:ly)?(?:[ -](?:work(?:ing)?|first|friendly))?|remot[oa]|t[ée]l[ée]travail|teletraba(?:j|lh)o"
    r"|zdaln(?:a|ie)|thuiswerk(?:en)?|work from home|wfh|home[ -]?(?:based|office)|telecommut(?:e|ing))"
)
REMOTE = rf"(?:(?:fully|full|100 ?%) )?{_HOME}|anywhere(?: in the world)?|worldwide"
_DAYS = r"(?:[1-4](?:-[1-4])? ?x?|one|two|three|four) ?(?:days?|jours?|tagen?|tage?|d[ií]as?|dagen)"
_HYBRID = (
    rf"(?:partly|partial(?:ly)?|some|occasional(?:ly)?|teilweise|deels"
    rf"|[1-9]\d ?%|{_DAYS}(?: de| of| a week| per week)?)"
    rf"[ -]{_HOME}|{_HOME} (?:partiel|parcial|occasionnel|ponctuel|m[öo]glich|mogelijk|{_DAYS})"
    r"|hybride?|h[ií]brid[oa]|semipresencial"
)
_ONSITE = (
    rf"(?:not?|non|pas de|sans|keine?|ohne|nicht|sin|sem|n[ãa]o|geen|niet)[ -](?:en |fully )?{_HOME}"
    rf"|{_HOME}:? (?:is )?(?:(?:not|non|nicht|no|niet) (?:an? )?\w+|unavailable|impossible|no$)"
    r"|on[ _-]?site|in[ _-](?:office|person)|vor ort|presencial|pr[ée]sentiel|sur site|op locatie"
)
NOT_REMOTE = rf"{_HYBRID}|{_ONSITE}"
WORKPLACE_WORDS = rf"{NOT_REMOTE}|{REMOTE}"
_MENTION = re.compile(rf"\b(?:(?P<hybrid>{_HYBRID})|(?P<onsite>{_ONSITE})|(?P<remote>{REMOTE}))\b", re.IGNORECASE)
_REMARK = re.compile(rf"(?:[A-Z]{{2,5}}[ -])?(?i:{WORKPLACE_WORDS})(?: in .+| only|[ -][A-Z]{{2,5}})?")
_BETWEEN_CHOICES = re.compile(r"[;|/,]| (?i:or|oder|ou|o) ")
_HEAD_OFFICE = re.compile(r"(?i:home office)(?=[^;|/]{1,60}, [A-Z]{2}\b)")  # as Americans use the words
_FIELD_VALUES = {"fully": "remote", "full": "remote", "office": "onsite", "none": "onsite", "partial": "hybrid"}
_MAX_LENGTH = 2000


def stated_workplace(words: str) -> str | None:
    """For the value of a field that is about the workplace."""
    return _FIELD_VALUES.get(words.lower()) or workplace_in(words.replace("_", " ")[:_MAX_LENGTH])


def inferred_workplace(location_text: str, title: str) -> str | None:
    """Only a remark of its own counts in a title, as a Remote Sensing Analyst is not remote."""
    return workplace_in(location_text[:_MAX_LENGTH]) or _workplace_in_title(title)


@lru_cache(maxsize=4096)
def _workplace_in_title(title: str) -> str | None:
    return workplace_in(", ".join(filter(_REMARK.fullmatch, title_remarks(title))))


@lru_cache(maxsize=4096)
def workplace_in(text: str) -> str | None:
    """One remote choice among several makes a job remote. Within one choice, "hybrid" qualifies "remote"."""
    choices: set[str | None] = set()
    for choice in _BETWEEN_CHOICES.split(_HEAD_OFFICE.sub("", text)):
        said = {match.lastgroup for match in _MENTION.finditer(choice)}
        choices |= {"hybrid"} if "hybrid" in said else said
    return next((each for each in ("remote", "hybrid", "onsite") if each in choices), None)
