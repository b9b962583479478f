"""From a job to its summary. It runs in workers too, so it touches no database."""

from collections.abc import Iterable
from typing import Any

import msgspec

from pipeline_studio.common.documents import Document, decode, title_of, without_nul
from pipeline_studio.jobs.gazetteer import folded
from pipeline_studio.jobs.packing import unpack
from pipeline_studio.store.overlay import small_hash
from pipeline_studio.store.overlay.edits import company_key, company_name
from pipeline_studio.sync.overlay.signatures import employer_key, job_link, place_names, place_texts, read_title

_PLACES_LISTED = 20
_MAX_TEXT = 200


class Summary(msgspec.Struct, gc=False):  # it travels from a worker in half a named tuple's time
    link_hash: int | None
    role_hash: int | None
    published_at: str
    company_key: str
    words: str
    company: str
    place: str


class _Extra(msgspec.Struct, gc=False):
    location_text: Any = None


class _Fields(msgspec.Struct, gc=False):
    """What a summary is made of. Skipping the rest saves most of the time of parsing."""

    title: str
    company: Any = None
    location: Any = None
    locations: Any = None
    apply_url: Any = None
    published_at: Any = None
    extra: _Extra | None = None


_decode_fields = msgspec.json.Decoder(_Fields).decode


def summarize_stored(source_id: int, jobs: Iterable[tuple[str, bytes]]) -> list[Summary]:
    """Of each job's part and packed body."""
    return [summarize(source_id, part, _fields(unpack(body))) for part, body in jobs]


def _fields(json: bytes) -> Document:
    try:
        fields = _decode_fields(json)
    except msgspec.ValidationError:  # a record of another shape
        whole: Document = decode(json)
        return whole
    return msgspec.structs.asdict(fields) | {"extra": fields.extra and {"location_text": fields.extra.location_text}}


def summarize(source_id: int, part: str, fields: Document) -> Summary:
    title, company, published = (
        title_of(fields),
        company_name(fields.get("company"))[:_MAX_TEXT],
        fields.get("published_at"),
    )
    places = place_texts(fields)
    place = "; ".join(places[:_PLACES_LISTED])[: 2 * _MAX_TEXT]
    link, role = job_link(fields.get("apply_url"), title), read_title(title, place_names(fields, places), company).role
    # Without a name, only the jobs of one board or file are known to have the same employer.
    employer = employer_key(company) or f"{source_id} {part}"
    return Summary(
        small_hash(link) if link else None,
        small_hash(f"{employer}|{role}") if role else None,
        without_nul(published[:20]) if isinstance(published, str) else "",
        company_key(company),
        without_nul(folded(f"{title} | {company} | {place}")),
        without_nul(company),
        without_nul(place),
    )
