"""The mapper: which paths hold each job field, and the job that a record gives."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

import msgspec
import xxhash

from pipeline_studio.common.documents import Document
from pipeline_studio.common.paths import Path, parse_path, read_path
from pipeline_studio.jobs.dates import in_order, is_ambiguous, is_date
from pipeline_studio.jobs.shape import job, place
from pipeline_studio.sources.mapping.names import plain_name
from pipeline_studio.sources.mapping.pay_fields import read_pay_fields
from pipeline_studio.sources.mapping.settings import DateOrder
from pipeline_studio.sources.mapping.values import (
    flag_of,
    is_blank,
    link_of,
    markup_of,
    places_of,
    tags_of,
    text_of,
    texts_of,
)
from pipeline_studio.sources.producers.described import NO_PRODUCER, PRODUCERS, Producer

PAY_PARTS = ("min", "max", "currency", "period")
_PAY_FIELDS = ("compensation.min", "compensation.max", "compensation")
_TRACKING = re.compile(r"[?&](?:utm_\w+|gclid|fbclid|refId|trackingId|trk)=[^&#]*")


class FieldMap(msgspec.Struct, omit_defaults=True):
    producer: str = ""
    guessed: dict[str, list[str]] = {}  # tried after the producer's paths
    chosen: dict[str, str | None] = {}  # by the user, in place of both
    is_auto: bool = False  # else only the producer's paths are used, as for XML with no `fields`
    is_raw: bool = False
    id_fields: list[str] = []  # they stay under `extra`, where the job's identity is read
    date_order: DateOrder | None = None
    decimal_mark: str | None = None
    company: str = ""  # where the file names it once
    source: str = ""
    base_url: str = ""

    @property
    def known(self) -> Producer:
        return PRODUCERS.get(self.producer, NO_PRODUCER)

    def paths(self) -> dict[str, list[str]]:
        paths = {field: names.split() for field, names in self.known.paths.items()}
        for field, guesses in self.guessed.items():
            paths[field] = paths.get(field, []) + guesses
        if self.chosen.get("location"):  # the guessed parts would outrank it
            paths = {field: each for field, each in paths.items() if not field.startswith("location.")}
        if self.chosen.get("compensation"):
            paths |= {"compensation.min": [], "compensation.max": []}
        taken = {plain_name(path) for path in self.chosen.values() if path}
        paths = {
            field: [each for each in names if field in ("id", "apply_url") or plain_name(each) not in taken]
            for field, names in paths.items()
        }
        return paths | {field: [path] if path else [] for field, path in self.chosen.items()}


class Mapper:
    def __init__(self, field_map: FieldMap) -> None:
        self.field_map, self._paths = field_map, field_map.paths()
        self._bound = lru_cache(maxsize=256)(self._bind)

    def _bind(self, keys: tuple[str, ...]) -> dict[str, list[Path]]:
        """The paths that a record with these keys can have, each starting with the record's own spelling."""
        spellings: dict[str, list[str]] = {}
        for key in sorted(keys, key=lambda key: ":" in key):  # title before media:title
            spellings.setdefault(plain_name(key), []).append(key)

        def bound(text: str) -> list[Path]:
            if text in keys and not self.field_map.producer:
                return [(text,)]
            path: Path = (text,) if plain_name(text) in spellings else _parsed(text)  # a column may be “Ref. no.”
            found = sorted(spellings.get(plain_name(str(path[0])), []), key=lambda key: key != path[0])
            return [(key, *path[1:]) for key in found]

        return {
            field: list(dict.fromkeys(each for text in texts for each in bound(text)))
            for field, texts in self._paths.items()
        }

    def view(self, record: Document) -> RecordView:
        return RecordView(record, self._bound(tuple(record)))

    def convert(self, record: Document, places: Sequence[Document] = (), is_remote: bool = False) -> Document:
        """`places` and `is_remote` are those of all the rows with this record's id."""
        settings, known, view = self.field_map, self.field_map.known, self.view(record)
        is_day_first = not settings.is_auto and view.peek("day_first_date")
        date = partial(self._date, settings.date_order or ("day-first" if is_day_first else None))
        values = {
            "title": view.take("title"),
            "description": view.take("description", markup_of) + view.take("more_description", markup_of),
            "company_name": view.take("company.name").partition("\n")[0] or settings.company,  # a rating may follow
            "company_url": view.take("company.url"),
            "company_logo": view.take("company.logo"),
            "apply_url": view.take("apply_url", lambda value: link_of(value, settings.base_url)),
            "locations": places or view.places(),
            "published_at": view.take("published_at", date),
            "expires_at": view.take("expires_at", date),
            "tags": view.take_all("tags", tags_of),
            "source": view.take("source") or settings.source or known.source or None,
            "employment_type": ", ".join(dict.fromkeys(view.take_all("employment_type", texts_of))),
            "is_remote": is_remote or view.flag("is_remote"),
            "workplace": view.workplace(),
        }
        values["id"] = view.take("id", id_text) or (_built_id(values) if settings.is_auto else None)
        shaped = job(**(known.adjust(values) if known.adjust else values), extra=view.rest(settings.id_fields))
        parts = {name: view.peek(f"compensation.{name}") for name in PAY_PARTS}
        if (whole := view.peek("compensation")) or parts["min"] or parts["max"]:
            column = next(str(path[-1]) for field in _PAY_FIELDS for path, _ in view.values(field))
            country = shaped["location"]["country"]
            shaped["compensation"] = read_pay_fields(whole, parts, country, settings.decimal_mark, column)
        return shaped

    def _date(self, order: DateOrder | None, value: Any) -> str:
        text = in_order(text_of(value), order == "day-first") if order else text_of(value)
        # Without `fields` an ambiguous date fails its job. With it, the user is asked once.
        return text if is_date(text) and not (self.field_map.is_auto and is_ambiguous(text)) else ""


class RecordView:
    """One record, by job field. What is never taken goes under `extra`."""

    def __init__(self, record: Document, paths: dict[str, list[Path]]) -> None:
        self._record, self.paths = record, paths
        self._taken: set[object] = set()

    def values(self, field: str) -> Iterator[tuple[Path, Any]]:
        for path in self.paths.get(field, ()):
            value = self._record[str(path[0])] if len(path) == 1 else read_path(self._record, path, any_case=True)
            if not is_blank(value):
                yield path, value

    def peek(self, field: str) -> Any:
        for _, value in self.values(field) if self.paths.get(field) else ():
            return value
        return None

    def take(self, field: str, read: Callable[[Any], str] = text_of) -> str:
        for path, value in self.values(field):
            if text := read(value):
                is_all_of_it = not isinstance(value, dict | list) or read is markup_of or "text" in value
                if len(path) == 1 and is_all_of_it:
                    self._taken.add(path[0])
                return text
        return ""

    def take_all(self, field: str, read: Callable[[Any], list[str]]) -> list[str]:
        found = list(self.values(field))
        self._taken.update(path[0] for path, _ in found if len(path) == 1)
        return [text for _, value in found for text in read(value)]

    def flag(self, field: str) -> bool | None:
        return flag_of(self.peek(field))

    def workplace(self) -> str:
        if self.flag("is_remote") is None:  # such a column often holds words
            return text_of([self.peek("workplace"), self.peek("is_remote"), self._flagged_workplace()])
        return text_of(self.peek("workplace")) or ("" if self.flag("is_remote") else self._flagged_workplace())

    def _flagged_workplace(self) -> str:
        return next((kind for kind in ("hybrid", "onsite") if self.flag(f"is_{kind}")), "")

    def places(self) -> list[Document]:
        city, state, country = (self.take(f"location.{part}") for part in ("city", "state", "country"))
        listed = next(filter(None, (places_of(value) for _, value in self.values("location"))), [])
        if city and len(listed) < 2 and not any(each["country"] for each in listed):
            listed = [place(city, state, country)]
        elif len(listed) < 2:
            own = listed[0] if listed else place()
            state = "" if state == own["text"] else state
            listed = [own | {part: each for part, each in place(city, state, country).items() if not own[part]}]
        return listed + places_of(self.peek("more_locations"))

    def rest(self, id_fields: list[str]) -> Document:
        kept = {plain_name(name) for name in id_fields}
        rest = {
            key: value
            for key, value in self._record.items()
            if value != "" and (key not in self._taken or plain_name(key) in kept)
        }
        return rest.pop("extra") | rest if isinstance(rest.get("extra"), dict) else rest


def id_text(value: Any) -> str:
    """An Atom entry's id may be its link. The name in a schema.org identifier is the company's."""
    if isinstance(value, dict) and ("value" in value or "@type" in value):
        return text_of(value.get("value"))
    return text_of(value) or link_of(value)


def _built_id(values: Document) -> str | None:
    if link := values["apply_url"]:
        return xxhash.xxh3_64_hexdigest(_TRACKING.sub("", link).replace("?", "&").encode())
    parts = [values["title"], values["company_name"], *(str(list(each.values())) for each in values["locations"])]
    return xxhash.xxh3_64_hexdigest("\n".join(parts).encode()) if values["title"] else None


def _parsed(text: str) -> Path:
    try:
        return parse_path(text)
    except ValueError:
        return (text,)
