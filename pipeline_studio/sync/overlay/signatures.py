"""A job's link, title and places, reduced to what every copy of it has in common."""

import re
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from msgspec import Struct

from pipeline_studio.common.documents import Document
from pipeline_studio.common.text.html_text import unescape
from pipeline_studio.jobs.gazetteer import folded
from pipeline_studio.jobs.workplace import NOT_REMOTE, REMOTE
from pipeline_studio.store.overlay.edits import company_key

_MAX_TITLE, _MAX_LINK, _MAX_PLACES = 300, 2_000, 50

_LINK = re.compile(r"(?i)\s*https?://(?:www\.)?([^/?#\s]+)([^?#\s]*)(?:\?([^#\s]*))?(?:#(\S*))?")
_TRACKING = re.compile(
    r"(?i)(?:utm_\w+|\w*clid|mc_[ce]id|_ga|_gl|gh_src|lever-(?:source|origin|via)[^=]*|src|source|sourcetype"
    r"|referr?er|referral|from|via|campaign|medium|trk\w*|tracking\w*|refid|iis|iisn|rx_\w+|lang|locale|embed)(?:=|$)"
    r"|ref(?:=\D*)?$"  # with digits, it may be the job's reference
)
_APPLY_STEP = re.compile(r"(?:/(?:apply|application))?/*$")
_ID = re.compile(r"\d\w*\d|\d$")
_LISTINGS = {"jobs", "karriere", "vacancies", "openings", "positions", "search", "join-us"}

_GENDER_LETTER = r"(?:[mfwdhxnv]|div(?:ers)?|nb)"
_GENDERS = re.compile(
    rf"(?i)\b{_GENDER_LETTER}(?: ?[/|,] ?{_GENDER_LETTER})+\b"
    r"|\b(?:all|any) genders?\b|\((?:gn|mwd|mfd)\*?\)|[*:/_]-?in\b"
)
_REMARKS = re.compile(r"[,;:|/()\[\]–—@·•]| (?:-+|(?i:in|at) )|- ")
_WORKPLACE = re.compile(rf"(?i)\b(?:{NOT_REMOTE}|{REMOTE}|based|only|or|and|(?<=\w )(?:office|area))\b|&")
_FILLER = re.compile(
    r"(?i)(?:new|urgent(?:ly hiring)?|(?:now |we'?re )?hiring(?: now)?|apply now|immediate start|job|full.?time)!*"
)
_PAY_OR_REFERENCE = re.compile(
    r"(?i)(?:up to |from )?[$€£] ?\d[\d,.]*k?(?: ?(?:-|–|to) ?[$€£]?\d[\d,.]*k?)?\+?(?: ?(?:/|per |an? )(?:h|y|mo)\w*)?"
    r"|(?:\b(?:ref|req|job id)\b[.:]* ?#?|#)[a-z]{0,3}-?\d{3,}\b"
)
_GROUP_WORDS = re.compile(r"(?i)\([^()]*\)|(?<=\s)(?:group|holdings?|international|technologies|labs)\b")
# Most titles have neither, and these say so several times sooner.
_MAY_HAVE_GENDERS = re.compile(r"[/|*:_]|[gG](?:ender|ENDER)|\([gGmM]|, ?[a-zA-Z]\b")
_MAY_HAVE_PAY_OR_REFERENCE = re.compile(r"[$€£#]|[rR][eE][fFqQ]\b|[iI][dD]\b")
_STATE_CODE = re.compile(r"(?![IVX]+$)[A-Z]{2,3}")  # II is a level
_SYMBOLS = re.compile("[\U0001f000-\U0001faff\u2600-\u27bf\u2b00-\u2bff\ufe0f]")  # flags and other emoji
_WORD = re.compile(r"[a-z0-9]+[+#]*")
_ABBREVIATIONS = {"sr": "senior", "snr": "senior", "jr": "junior", "jnr": "junior", "mgr": "manager"}
_COUNTRY_CODES = {"US", "USA", "UK", "UAE"}  # most others are also a trade: IT, HR, QA, ML


class Title(Struct, gc=False):
    role: str  # its words in order of the alphabet, without places and gender tags
    orders: tuple[tuple[str, ...], ...]  # those words as they stand, and with “Cook, Pastry” as “Pastry Cook”
    # What a copy may add or drop, but not replace: pay, a reference, or a place besides the job's own.
    details: frozenset[str]

    def has_order_of(self, other: Title) -> bool:
        """“Assistant Manager” is not “Manager Assistant”."""
        return self.orders[0] in other.orders or other.orders[0] in self.orders


def words_of(text: str) -> list[str]:
    return _WORD.findall(folded(text))


def job_link(url: object, title: str) -> str | None:
    """Without tracking parameters. None if it does not lead to one job, as a careers page does not."""
    if not isinstance(url, str) or not (match := _LINK.match(url[:_MAX_LINK])):
        return None
    host, path, query, fragment = match.groups("")
    path = _APPLY_STEP.sub("", unquote(path), 1) if "%" in path or path.endswith(("/", "y", "n")) else path
    kept = "&".join(sorted(each for each in query.split("&") if each and not _TRACKING.match(each))) if query else ""
    fragment = fragment if fragment and _ID.search(fragment) else ""
    if not (fragment or (kept and _ID.search(kept))):
        slug = path.rpartition("/")[2]
        page = slug.partition(".")[0].lower()
        if (
            page in _LISTINGS
            or page.endswith(("career", "careers"))
            or not (_ID.search(path) or _is_slug_of(slug, title))
        ):
            return None
    return f"{host.lower()}{path}?{kept}#{fragment}"


def _is_slug_of(slug: str, title: str) -> bool:
    words = set(words_of(title))
    return 2 * len(words.intersection(words_of(slug.replace("_", " ")))) > len(words)


def places_of(job: Document) -> list[Any]:
    listed = job.get("locations")
    places = listed if isinstance(listed, list) and listed else [job.get("location")]
    return [each for each in places if (any(each.values()) if isinstance(each, dict) else each)]


def place_texts(job: Document) -> list[str]:
    return list(map(place_text, places_of(job)[:_MAX_PLACES]))


def place_text(place: object) -> str:
    parts = [place.get("city"), place.get("state"), place.get("country")] if isinstance(place, dict) else [place]
    return ", ".join([each for each in parts if each and isinstance(each, str)])


def place_names(job: Document, texts: list[str]) -> str:
    """Where the job is, in its publisher's words and in ours, which are its `place_texts`."""
    extra = job.get("extra")
    written = extra.get("location_text") if isinstance(extra, dict) else None
    return ";".join([*texts, written[:1_000] if isinstance(written, str) else ""])


def read_title(title: str, places: str, company: str) -> Title:
    """`places` is the job's `place_names`."""
    title, details = title[:_MAX_TITLE], set[str]()
    if "&" in title:
        title = unescape(title)
    if _MAY_HAVE_PAY_OR_REFERENCE.search(title):
        details.update(words_of(" ".join(_PAY_OR_REFERENCE.findall(title))))
        title = _PAY_OR_REFERENCE.sub(",", title)
    parts = list(map(_read_part, _parts(title)))
    head, *remarks = [each for each in parts if not each.is_filler] or parts
    own, employer = _own_places(places), company_key(company)
    words, added = head.words, list[str]()
    if remarks and (words in own or head.names(employer) or head.is_place):  # “Berlin: Cook”
        words, remarks = (), [head, *remarks]
    for length in (3, 2, 1):  # “Cook Berlin”
        if len(words) > length and words[-length:] in own:
            words = words[:-length]
    if len(words) > 1 and words[0] == "remote":
        words = words[1:]
    follows_place = False
    for remark in remarks:
        named = remark.besides_workplace
        is_code = follows_place and bool(_STATE_CODE.fullmatch(remark.text))  # “Austin, TX”
        follows_place = bool(named) and (named in own or is_code or remark.is_place)
        if follows_place and named not in own:
            details.update(named)
        elif named and not follows_place and not remark.names(employer):
            added += remark.words if words else ()
            words = words or remark.words
    in_order = (*words, *added) or tuple(words_of(title))
    return Title(" ".join(sorted(in_order)), (in_order, (*added, *words)), frozenset(details))


class _Part(Struct, gc=False):
    """What stands between two commas, dashes or brackets of a title."""

    text: str
    words: tuple[str, ...]
    besides_workplace: tuple[str, ...]
    is_filler: bool = False
    company_key: str | None = None  # empty if it is only a legal suffix

    @property
    def is_place(self) -> bool:
        return not self.text.isdigit() and _names_places(self.text)

    def names(self, employer: str) -> bool:
        """As both remarks of “Cook at Acme, Inc.” do."""
        return bool(employer) and self.company_key in (employer, "")


@lru_cache(maxsize=16_384)
def _read_part(text: str) -> _Part:
    if text.isascii() and text.isdigit():
        return _Part(text, (text,), (text,))
    key = "" if company_key(f"x {text}") == "x" else company_key(text)
    return _Part(text, _title_words(text), _title_words(_without_workplace(text)), bool(_FILLER.fullmatch(text)), key)


@lru_cache(maxsize=16_384)
def employer_key(company: str) -> str:
    """Looser than `company_key`, as the title and the text must agree too: “Acme Group (UK) Ltd” is “Acme”."""
    return company_key(_GROUP_WORDS.sub(" ", company)) or company_key(company)


def _parts(text: str) -> list[str]:
    if not text.isascii():
        text = " ".join(_SYMBOLS.sub(" ", text).split())
    if _MAY_HAVE_GENDERS.search(text):
        text = _GENDERS.sub(" ", text)
    return [each for part in _REMARKS.split(text) if (each := part.strip())] or [""]


@lru_cache(maxsize=16_384)
def _own_places(places: str) -> frozenset[tuple[str, ...]]:
    return frozenset(_title_words(_without_workplace(part)) for part in _parts(places))


def _title_words(text: str) -> tuple[str, ...]:
    return tuple(_ABBREVIATIONS.get(word, word) for word in words_of(text) if word != "and")


def _without_workplace(remark: str) -> str:
    return _WORKPLACE.sub(",", remark)


@lru_cache(maxsize=16_384)
def _names_places(remark: str) -> bool:
    if not any(map(str.isalpha, remark)):
        return False
    # Imported here, as a title with no remark needs no gazetteer.
    from pipeline_studio.jobs.gazetteer import cities, countries, states
    from pipeline_studio.jobs.places.names import is_region

    def is_known(name: str) -> bool:
        if name in _COUNTRY_CODES or name in cities.SHORT_NAMES or is_region(name):
            return True
        if len(name) <= 3:
            return False
        is_large = any(city.population >= cities.LARGE for city in cities.cities_called(name))
        return bool(is_large or countries.by_english_name(name) or states.states_called(name))

    return all(is_known(name) for name in (each.strip(" -") for each in _without_workplace(remark).split(",")) if name)
