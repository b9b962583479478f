"""Finds the job fields in a sample of records: by their names where the values agree, else by the values alone."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from pipeline_studio.common.documents import Document
from pipeline_studio.common.paths import joined
from pipeline_studio.common.values import as_number
from pipeline_studio.jobs.dates import is_date
from pipeline_studio.jobs.employment import employment_type
from pipeline_studio.jobs.pay import currency_of, period_of
from pipeline_studio.jobs.workplace import stated_workplace
from pipeline_studio.sources.mapping.field_map import id_text
from pipeline_studio.sources.mapping.names import looks_like_job, rank, words_of
from pipeline_studio.sources.mapping.values import (
    WEB_ADDRESS,
    flag_of,
    is_blank,
    link_of,
    markup_of,
    places_of,
    text_of,
    texts_of,
)

_MAX_DEPTH = 4
_MAX_COLUMNS = 1000
_AGREEING = 0.6  # the share of a column's values that must fit a field
_LONG_TEXT = 150
_NOT_A_PAGE = re.compile(r"//api\.|/api/|\.(?:png|jpe?g|gif|svg|webp)(?:\?|$)", re.IGNORECASE)
_ROW_NUMBER = {"nr", "no", "num", "number", "nummer", "numero"}


@dataclass
class Column:
    path: str
    words: tuple[str, ...]  # of its name and its parents'
    values: dict[int, Any] = field(default_factory=dict)  # by record, without the empty ones

    def share(self, fits: Callable[[Any], object]) -> float:
        return sum(bool(fits(each)) for each in self.values.values()) / len(self.values) if self.values else 0

    def mean_length(self) -> float:
        return sum(len(markup_of(each)) for each in self.values.values()) / (len(self.values) or 1)

    def variety(self) -> float:
        return len(set(map(id_text, self.values.values()))) / (len(self.values) or 1)


def _is_name(value: Any) -> bool:
    text = text_of(value)
    return 0 < len(text) <= 300 and not WEB_ADDRESS.match(text) and any(map(str.isalpha, text))


def _is_page(value: Any) -> bool:
    return bool(link := link_of(value, "https://base")) and not _NOT_A_PAGE.search(link)


def _is_date(value: Any) -> bool:
    return is_date(text_of(value))


def _is_country(value: Any) -> bool:
    from pipeline_studio.jobs.gazetteer.countries import country_code

    return _is_name(value) and bool(country_code(text_of(value)))


_FITS: dict[str, Callable[[Any], object]] = {
    "title": _is_name,
    "company.name": _is_name,
    "company.logo": link_of,
    "company.url": link_of,
    "apply_url": _is_page,
    "description": lambda value: " " in markup_of(value) or _is_name(value),
    "published_at": _is_date,
    "expires_at": _is_date,
    "location.city": _is_name,
    "location.state": lambda value: _is_name(value) and text_of(value).lower() not in ("published", "open", "active"),
    "location.country": _is_name,
    "location": lambda value: any(_is_name(list(each.values())) for each in places_of(value)),
    "more_locations": places_of,
    "is_remote": lambda value: flag_of(value) is not None or stated_workplace(text_of(value)),
    "is_hybrid": lambda value: flag_of(value) is not None,
    "workplace": lambda value: stated_workplace(text_of(value)),
    "employment_type": lambda value: employment_type(", ".join(texts_of(value)), ""),
    "compensation.min": lambda value: True,
    "compensation.max": lambda value: True,
    "compensation.currency": lambda value: currency_of(text_of(value), "US"),
    "compensation.period": lambda value: period_of(text_of(value)),
    "compensation": lambda value: not isinstance(value, bool),
    "tags": lambda value: any(map(_is_name, texts_of(value))),
    "source": lambda value: _is_name(value) and len(text_of(value)) < 40,
}
_MAX_PATHS = {"apply_url": 3, "published_at": 2, "description": 2, "company.name": 2, "employment_type": 3, "tags": 3}

# Where no whole name is known: a part of a name that points to the field, and one that rules it out.
_OTHERS = "compan|employer|organi[sz]|entreprise|empresa|firm|bedrijf|contact|recruiter|author|user|manager"
_HINTS = {
    field: (re.compile(wanted), re.compile(unwanted))
    for field, (wanted, unwanted) in {
        "title": ("tit[lr]e|titel|titulo|bezeichnung", f"{_OTHERS}|seo|meta|shar|page|search|option|categ"),
        "company.name": (
            "(?:company|employer|organi[sz]ation|entreprise|empresa|firm|bedrijf|advertiser).*(?:name|nom|naam)"
            "|(?:name|nom|naam).*(?:company|entreprise|empresa|firm|bedrijf)",
            "contact|parent|short|ceo|size|industr|type",
        ),
        "apply_url": ("", f"{_OTHERS}|logo|image|photo|search|query|feed|video|api|self|site$|categ"),
        "description": ("", f"{_OTHERS}|about|benefit|legal|url|link|keyword|tags|skill"),
        "published_at": (
            "publi|post|listed|releas|veroe?ffentl|geplaatst|online|creat|dateopen|opendate",
            f"{_OTHERS}|end|until|expir|clos|scrap|crawl|extract|unpub|poste$",
        ),
        "expires_at": ("expir|deadline|closing|postingend|frist|caduc", f"{_OTHERS}|contra"),
        "location": (
            "location|standort|lieu|ubicacion|localiza|locatie",
            f"{_OTHERS}|relocation|type|question|search|id$|code|lat|lon|hq|head",
        ),
        "location.country": ("country|pays|pais", f"{_OTHERS}|search|hq|head"),
    }.items()
}


def guess_fields(records: list[Document]) -> dict[str, list[str]]:
    """The paths of each job field that was found, best first."""
    columns = columns_of(records)
    found: dict[str, list[Column]] = {}
    for name in _FITS:
        found[name] = _by_name(name, _unused(columns, found))[: _MAX_PATHS.get(name, 1)]
    for name in _HINTS:
        if not any(each.values for each in found[name]):
            found[name] += _by_hint(name, _unused(columns, found), found)
    found["id"] = _id_column(columns, found, len(records))
    return {name: [each.path for each in chosen] for name, chosen in found.items() if chosen}


def columns_of(records: list[Document]) -> list[Column]:
    columns: dict[str, Column] = {}
    for number, record in enumerate(records):
        for path, words, value in _flattened(record, "", (), _MAX_DEPTH):
            if path in columns or len(columns) < _MAX_COLUMNS:
                column = columns.get(path) or columns.setdefault(path, Column(path, words))
                if not is_blank(value):
                    column.values[number] = value
    return list(columns.values())


def _flattened(
    value: Document, prefix: str, parents: tuple[str, ...], depth: int
) -> Iterator[tuple[str, tuple[str, ...], Any]]:
    has_own_title = not prefix and any(
        rank("title", words_of(key)) is not None and isinstance(each, str) for key, each in value.items()
    )
    for key, child in value.items():
        path, words = joined(prefix, key) if prefix or "." in key or "[" in key else key, parents + words_of(key)
        yield path, words, child
        if isinstance(child, dict) and depth > 1:
            is_wrapper = (
                not (parents or has_own_title) and looks_like_job(child) and rank("company.name", words) is None
            )
            yield from _flattened(child, joined(prefix, key), () if is_wrapper else words, depth - 1)


def _unused(columns: list[Column], found: dict[str, list[Column]]) -> list[Column]:
    used = {each.path for chosen in found.values() for each in chosen}
    return [each for each in columns if each.path not in used]


def _by_name(name: str, columns: list[Column]) -> list[Column]:
    ranked = [(found, each) for each in columns if (found := rank(name, each.words)) is not None]
    needed = 0.1 if name in ("employment_type", "workplace") else _AGREEING  # many of their words mean nothing here
    fitting = [(found, each) for found, each in ranked if not each.values or each.share(_FITS[name]) >= needed]
    if name in ("description", "compensation"):
        return [
            each for _, each in sorted(fitting, key=lambda pair: (not pair[1].values, pair[0], -pair[1].mean_length()))
        ]
    return [each for _, each in sorted(fitting, key=lambda pair: (not pair[1].values, pair[0], len(pair[1].words)))]


def _by_hint(name: str, columns: list[Column], found: dict[str, list[Column]]) -> list[Column]:
    wanted, unwanted = _HINTS[name]
    if name == "location" and found["location.city"]:
        return []
    fits = _is_country if name == "location.country" else _FITS[name]
    candidates = [
        each
        for each in columns
        if wanted.search(whole := "".join(each.words)) and not unwanted.search(whole) and each.share(fits) >= _AGREEING
    ]
    if name == "apply_url":  # a job's own link differs from job to job
        candidates = [
            each
            for each in candidates
            if each.variety() > 0.8 and each.share(lambda value: WEB_ADDRESS.match(text_of(value)))
        ]
    if name == "description":
        candidates = sorted(
            (each for each in candidates if each.mean_length() > _LONG_TEXT and each.variety() > 0.5),
            key=lambda each: -each.mean_length(),
        )
    return candidates[:1]


def _id_column(columns: list[Column], found: dict[str, list[Column]], count: int) -> list[Column]:
    """One that nearly every record has, and that repeats only with the same title."""
    titles = found["title"][0].values if found["title"] else {}
    has_links = any(each.values for each in found["apply_url"])
    ranked = [(place, each) for each in columns if (place := rank("id", each.words)) is not None]
    for _, column in sorted(ranked, key=lambda pair: (pair[0], len(pair[1].words))):
        ids = {number: id_text(value) for number, value in column.values.items()}
        first_titles: dict[str, str] = {}
        clashes = sum(
            first_titles.setdefault(each, text_of(titles.get(at))) != text_of(titles.get(at))
            for at, each in ids.items()
        )
        # Rows are numbered anew in each export, so a link is the better id.
        is_row_number = "".join(column.words) in _ROW_NUMBER and [as_number(each) for each in ids.values()] == list(
            range(1, len(ids) + 1)
        )
        is_called_id = column.words == ("id",) and column.variety() > 0.5
        if (
            all(ids.values())
            and len(ids) >= 0.8 * (len(titles) or count)
            and (is_called_id or not clashes)
            and not (is_row_number and has_links)
        ):
            return [column]
    return []
