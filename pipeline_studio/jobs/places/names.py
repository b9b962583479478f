"""Cuts a location text into the names in it, without the words that name no place."""

import re
from collections.abc import Iterator

from pipeline_studio.jobs.gazetteer import countries, folded
from pipeline_studio.jobs.gazetteer.cities import cities_called, usual_name
from pipeline_studio.jobs.gazetteer.counties import british_county
from pipeline_studio.jobs.gazetteer.states import states_called
from pipeline_studio.jobs.places.regions import regions_called
from pipeline_studio.jobs.workplace import WORKPLACE_WORDS

_PLACEHOLDER = re.compile(
    r"\W*(?:n/?a|none|null|unknown|tb[acd]|other\b.*|not? (?:specified|applicable|available)|unspecified|any|all"
    r"|various|multiple|flexible|virtual|field|distributed|home)?\W*",
    re.IGNORECASE,
)
_FILLER = re.compile(
    rf"\b(?:(?:{WORKPLACE_WORDS}|based)(?: work)?(?: (?:in|from|within)\b(?: the\b)?)?|only|national|nationwide"
    r"|(?:bundes|deutschland|landes)weit|tod[oa](?: [oa])?|enti[èe]re|e regi[ãa]o|und umgebung|en omgeving"
    r"|travel(?:l?ing)?(?:[ -](?:required|needed|based))?|relocation(?:[ -]\w+)?"
    r"|locations?|offices?|hq|headquarters|greater|(?:bay |metro |metropolitan )?area|metro"
    r"|(?:\w+ )?time(?: ?zones?)?|utc|gmt|cet|pst|cedex|\d[\d-]*)\b",
    re.IGNORECASE,
)
_BUSINESS_REGION = re.compile(
    r"anz|mena|dach|cee|eea|benelux|nordics|scandinavia|middle east|international|america"
    r"|(?:north|south|mid)? ?(?:east|west|central|north|south)(?:ern)?(?: coast)?"
)
_BETWEEN_PLACES = re.compile(r"[;|•·\n]|(?<!\b[Nn])/")
_CONJUNCTION = re.compile(r"^(?:or|and|&) | (?i:or|and|&|\+) ")  # “Portland, OR” has none
_EXCLUSION = re.compile(
    rf"\b(?:{WORKPLACE_WORDS})\b|\b(?:excluding|excl\.|except|outside(?: of)?|(?:but )?not(?: in)?"
    r"|non(?=-(?-i:[A-Z]{2})))"
    r"(?![^\s:-])([^);]*)",
    re.IGNORECASE,
)
_STREET = re.compile(  # only with a house number, as St. Louis is a city
    r"\b\d{1,5}[a-z]?,? (?:(?:[\w.']{1,20} ){1,3}?(?:st|street|ave|avenue|rd|road|blvd|boulevard|drive|lane|way)\b\.?"
    r"(?= ?[,;]|$)|(?:rue|avenue|boulevard) [^,;\d]{1,40}(?=[,;\d]))"
    r"|\b[\w-]{0,30}(?:stra(?:ß|ss)e|str\.|straat|laan|weg|platz|allee) \d{1,4}[a-z]?\b",
    re.IGNORECASE,
)
_NEIGHBOURHOOD = re.compile(r"(?<=[A-Z\d]{2}) \([^(),]{1,60} area\)")  # “New York, NY 10001 (Chelsea area)”
_DISTRICT = re.compile(
    r"(?:county|co\.|comunidad|provincia|province|regi[oó]n|wilayah)(?: de| of)? (.+)", re.IGNORECASE
)
_SIDE = re.compile(r"(?:(?:north|south|east|west|central)(?:ern)?[ -]?){1,2} (?:of )?(.+)", re.IGNORECASE)
_DOTTED_ADDRESS = re.compile(r"\b([A-Z]{2,3})\.(?=[A-Z]\w)")  # USA.VA.Reston
_BETWEEN_NAMES = re.compile(r"[():\[\]–—>]|(?<!\S)-|-(?!\S)")
_CODE = re.compile(r"[A-Z]{2,4}")


def name_runs(text: str) -> Iterator[list[str]]:
    """Each run holds one place or several. No place spans two runs."""
    text = _NEIGHBOURHOOD.sub("", _STREET.sub("", _DOTTED_ADDRESS.sub(r"\1, ", text)))
    text = _EXCLUSION.sub(lambda match: match[0] if match[1] is None else "", text)
    for stretch in _BETWEEN_PLACES.split(text):
        run: list[str] = []
        for part in (" ".join(each.split()) for each in stretch.split(",")):
            first, *others = [part] if _is_known(part) else _CONJUNCTION.split(part)
            run += [] if run and first.endswith(" County") and not _is_known(first) else _names(first)
            for other in others:
                yield run
                run = _names(other)
        yield run


def excluded_text(text: str) -> str:
    """The “UK” of “Europe, not UK”."""
    return "; ".join(filter(None, _EXCLUSION.findall(text)))


def is_code(name: str) -> bool:
    return bool(_CODE.fullmatch(name))


def is_region(name: str) -> bool:
    """Larger than a country, or a point of the compass."""
    plain = folded(name)
    return plain in countries.world_regions() or bool(regions_called(name) or _BUSINESS_REGION.fullmatch(plain))


def is_nameless(text: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(_FILLER.sub("", text)))


def is_one_name(text: str) -> bool:
    return not any(each.search(text) for each in (_BETWEEN_PLACES, _CONJUNCTION, _FILLER)) and "," not in text


def _names(part: str) -> list[str]:
    if is_nameless(part):
        return []
    if (district := _DISTRICT.fullmatch(part)) and not _is_known(part):  # never a city's name
        return [district[1]] if _is_known(district[1]) else []
    if (side := _SIDE.fullmatch(part)) and not _is_known(part) and _is_large_area(side[1]):
        return [side[1]]
    pieces = [part] if _is_known(part) else _BETWEEN_NAMES.split(_FILLER.sub(":", part))
    names: list[str] = []
    for name in (name for piece in pieces for name in _apart_from_codes(piece.strip(" *!-")) if not is_nameless(name)):
        # After a town, in brackets or behind a dash, an unknown word is a team or a building.
        follows_a_town = names and not (is_code(names[-1]) or countries.by_english_name(names[-1]))
        is_prose = name[0].islower() and not part.islower()
        if not (follows_a_town or is_prose) or is_code(name) or _is_known(name) or countries.by_foreign_name(name):
            names.append(usual_name(name))
    return names


def _apart_from_codes(piece: str) -> list[str]:
    """“US-TX-Austin” and “Austin TX” are several names. “Winston-Salem” and “LE MANS” are one."""
    if _is_known(piece):
        return [piece]
    head, _, rest = piece.partition("-")
    if rest and (countries.by_english_name(head) or (is_code(head) and (len(head) == 2 or not rest.isupper()))):
        return [head, *_apart_from_codes(rest)]
    words = piece.split()
    if len(words) > 1 and not piece.isupper():
        if is_code(words[-1]):
            return [" ".join(words[:-1]), words[-1]]
        if is_code(words[0]):
            return [words[0], " ".join(words[1:])]
    return [piece]


def _is_large_area(name: str) -> bool:
    return bool(countries.by_english_name(name)) or any(each.is_distinctive for each in states_called(name))


def _is_known(name: str) -> bool:
    return bool(
        countries.by_english_name(name)
        or is_region(name)
        or states_called(name)
        or british_county(name)
        or cities_called(usual_name(name))
    )
