"""Finds the job fields in a sample of records: by their names where the values agree, else by the values alone."""

import re

from pipeline_studio.common.documents import Document
from pipeline_studio.common.values import as_number
from pipeline_studio.sources.mapping.field_map import id_text
from pipeline_studio.sources.mapping.hints import AGREEING, FITS, HINTS, Hint
from pipeline_studio.sources.mapping.names import RANKS, rank
from pipeline_studio.sources.mapping.samples import Column, columns_of
from pipeline_studio.sources.mapping.values import (
    text_of,
)

_ROW_NUMBER = {"nr", "no", "num", "number", "nummer", "numero"}


_MAX_PATHS = {"apply_url": 3, "published_at": 2, "description": 2, "company.name": 2, "employment_type": 3, "tags": 3}


def guess_fields(records: list[Document]) -> dict[str, list[str]]:
    """The paths of each job field that was found, best first."""
    columns = columns_of(records)
    found: dict[str, list[Column]] = {}
    for name in FITS:
        found[name] = _by_name(name, _unused(columns, found))[: _MAX_PATHS.get(name, 1)]
    for name, hint in HINTS:
        if not any(_settles(each, field, hint) for field in (name, *hint.unless) for each in found[field]):
            found[name] = _by_hint(name, hint, _unused(columns, found)) + found[name]
    found["id"] = _id_column(columns, found, len(records))
    return {name: [each.path for each in chosen] for name, chosen in found.items() if chosen}


def _settles(column: Column, field: str, hint: Hint) -> bool:
    is_outranked = hint.outranks and (rank(field, column.words) or 0) >= RANKS[field][hint.outranks]
    return bool(column.values) and not is_outranked


def _unused(columns: list[Column], found: dict[str, list[Column]]) -> list[Column]:
    used = {each.path for chosen in found.values() for each in chosen}
    return [each for each in columns if each.path not in used]


def _by_name(name: str, columns: list[Column]) -> list[Column]:
    ranked = [(found, each) for each in columns if (found := rank(name, each.words)) is not None]
    needed = 0.1 if name in ("employment_type", "workplace") else AGREEING  # many of their words mean nothing here
    fitting = [(found, each) for found, each in ranked if not each.values or each.share(FITS[name]) >= needed]
    if name in ("description", "compensation"):
        return [
            each for _, each in sorted(fitting, key=lambda pair: (not pair[1].values, pair[0], -pair[1].mean_length()))
        ]
    return [each for _, each in sorted(fitting, key=lambda pair: (not pair[1].values, pair[0], len(pair[1].words)))]


def _by_hint(name: str, hint: Hint, columns: list[Column]) -> list[Column]:
    candidates = [
        each
        for each in columns
        if re.search(hint.wanted, words := " ".join(each.words))
        and not re.search(hint.unwanted, words)
        and each.share(hint.fits or FITS[name]) >= hint.share
        and each.variety() >= hint.variety
    ]
    return [max(candidates, key=Column.mean_length)] if candidates and name == "description" else candidates[:1]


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
