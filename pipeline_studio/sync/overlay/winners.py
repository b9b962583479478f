"""Chooses the job that stands for each group of duplicates, and gives it their places. It touches no database."""

import asyncio
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from pipeline_studio.common.documents import Document, decode, encode, encode_sorted
from pipeline_studio.common.errors import JobError
from pipeline_studio.engine.ai.questions import Exchange, JobAiContext, JobWaits
from pipeline_studio.jobs.expiry import end_of
from pipeline_studio.jobs.packing import unpack
from pipeline_studio.store.overlay import OverlayRow, job_json
from pipeline_studio.store.overlay.edits import JobRef
from pipeline_studio.sync.overlay.grouping import Member, find_groups
from pipeline_studio.sync.overlay.signatures import places_of
from pipeline_studio.sync.transform import Recipe, transformer

_MAX_TRIED = 50  # of one group, to find a job that is not filtered out


class Rules(NamedTuple):
    recipe: Recipe
    merges: bool
    with_first_seen: bool
    distinct: list[tuple[JobRef, JobRef]]


def overlay_rows(rules: Rules, given: Iterable[Member]) -> list[OverlayRow]:
    """For jobs that include all those that any of them may be a duplicate of."""
    members = sorted(given, key=lambda each: (each.position, each.job_id))
    first_of_key = {each.key: each for each in reversed(members)}
    rows = {
        each.job_id: OverlayRow(each.key, each.source_id, "edited", None, encode(each.patch))
        for each in members
        if each.patch
    }
    for group in find_groups(members, rules.distinct) if rules.merges else ():
        # A job whose id belongs to a different job in an earlier source cannot be delivered, so it merges with none.
        job_ids = {each.job_id for each in group}
        usable = [each for each in group if first_of_key[each.key].job_id in job_ids]
        if len(usable) > 1:
            rows.update(_merge(rules, usable))
    return list(rows.values())


def _merge(rules: Rules, group: list[Member]) -> Iterator[tuple[int, OverlayRow]]:
    group.sort(key=lambda each: (each.position, each.job_id))
    places: dict[bytes, Any] = {}
    regions: dict[str, None] = {}
    current, ends = [], []
    own_places: dict[int, tuple[list[Any], list[str]]] = {}  # by job, with its regions
    for member in group:
        job = member.job()
        own_places[member.job_id] = places_of(job), _regions(job)
        end = _end(job, rules.recipe.max_age_days)
        if end is None or end > time.time():
            current.append(member)
            ends.append(end)
            places.update((encode_sorted(place), place) for place in own_places[member.job_id][0])
            regions.update(dict.fromkeys(own_places[member.job_id][1]))

    # Whichever copy was featured, it is the job that should stand out.
    featured = {"featured": True} if any(each.patch.get("featured") is True for each in group) else {}

    def patch_of(member: Member) -> bytes | None:
        patch = member.patch | featured
        if not any(path.startswith("location") for path in patch):  # places that the owner has edited gain none
            patch |= _gains(*own_places[member.job_id], list(places.values()), list(regions))
        return encode(patch) if patch else None

    ranked = sorted(current or group, key=lambda each: (each.position, not each.is_live))
    tried = ranked[:_MAX_TRIED] if len(current) > 1 else []
    winner = next((each for each in tried if _is_delivered(rules, each, patch_of(each))), ranked[0])
    for member in group:
        yield member.job_id, OverlayRow(member.key, member.source_id, "duplicate", winner.key)
    review_at = min(filter(None, ends), default=None)
    yield winner.job_id, OverlayRow(winner.key, winner.source_id, "winner", None, patch_of(winner), review_at)


def _end(job: Document, max_age_days: int | None) -> int | None:
    with suppress(JobError):  # the job fails when it is run
        return end_of(job, max_age_days)
    return None


def _regions(job: Document) -> list[str]:
    regions = job.get("regions")
    return [each for each in regions if isinstance(each, str)] if isinstance(regions, list) else []


def _gains(own: list[Any], own_regions: list[str], places: list[Any], regions: list[str]) -> Document:
    """The winner's own places stay first."""
    gains: Document = {}
    if new_places := [each for each in places if not any(_covers(each, mine) for mine in own)]:
        gains["locations"] = own + new_places
        if not own:
            gains["location"] = new_places[0]
    if new_regions := [each for each in regions if each not in own_regions]:
        gains["regions"] = own_regions + new_regions
    return gains


def _covers(place: object, known: object) -> bool:
    """Whether the place says nothing more than one that is known, as “France” does after “Lyon, France”."""
    if isinstance(place, dict) and isinstance(known, dict):
        return all(value is None or value == known.get(name) for name, value in place.items())
    return place == known


class _NoAnswers:
    async def answer(self, exchange: Exchange) -> Any:
        raise JobWaits


def _is_delivered(rules: Rules, member: Member, patch: bytes | None) -> bool:
    """As far as can be told without an AI call: choosing a winner never costs one."""
    job = decode(job_json(unpack(member.body), patch, member.first_seen_at if rules.with_first_seen else None))
    compiled = transformer(rules.recipe)
    try:
        outcome = (
            asyncio.run(compiled.run_async(job, JobAiContext(_NoAnswers()))) if compiled.waits else compiled.run(job)
        )
    except JobWaits:
        return True
    return outcome.status == "success" or (outcome.status == "failed" and member.is_live)
