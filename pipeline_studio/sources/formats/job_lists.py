"""Telling the list of jobs in a JSON reply from its other lists."""

from collections.abc import Collection
from typing import Any, Literal

from pipeline_studio.common.documents import Document
from pipeline_studio.sources.mapping.names import looks_like_job, plain_name

NO_ITEM = object()
_USUAL_NAMES = {"jobs", "postings", "offers", "vacancies", "positions", "results", "data", "items", "records", "hits"}
_OTHER_NAMES = {"content", "result", "jobpostings", "joblist", "openings", "listings", "docs", "edges", "nodes", "rows"}
_MAX_DEPTH = 6


def is_one_job(keys: Collection[str]) -> bool:
    """Then a list inside it, such as its similar jobs, is one of its fields."""
    return looks_like_job(dict.fromkeys(keys), other_fields=3)


def kind_of_list(
    path: tuple[str, ...], beside: Collection[str], first: Any, is_lenient: bool
) -> Literal["jobs", "groups"] | None:
    """By its name, the names before it, and its first item."""
    name = plain_name(path[-1]) if path else "jobs"
    if name != "jobs" and is_one_job(beside):
        return None
    if is_lenient and not looks_like_job(first) and jobs_inside(first):
        return "groups"
    is_usual = name == "jobs" or (name in _USUAL_NAMES and not {"id", "title"} & set(beside))
    if is_usual and (len(path) <= 1 or first is NO_ITEM):
        return "jobs"
    if name in _USUAL_NAMES or name in _OTHER_NAMES:
        is_empty_reply = first is NO_ITEM and ("id" not in beside or "title" not in beside)
        return "jobs" if is_empty_reply or looks_like_job(first, other_fields=0) or _has_id_and_name(first) else None
    is_job = looks_like_job(first) or (looks_like_job(first, other_fields=0) and "id" in first)
    return "jobs" if is_lenient and is_job and "@type" not in first else None


def _has_id_and_name(item: Any) -> bool:
    return isinstance(item, dict) and item.keys() >= {"id", "name"}


def jobs_inside(value: Any, depth: int = _MAX_DEPTH) -> list[Document]:
    """In a value that is already parsed: jobs by department, by id, or among other things as in JSON-LD."""
    if not depth or not isinstance(value, dict | list) or (isinstance(value, dict) and is_one_job(value)):
        return []
    children = list(value.values()) if isinstance(value, dict) else value
    jobs = [each for each in children if looks_like_job(each) and "JobPosting" in str(each.get("@type", "JobPosting"))]
    if jobs and (isinstance(value, list) or len(jobs) == len(children) > 1):
        return jobs
    return [job for child in children for job in jobs_inside(child, depth - 1)]


def flattened(value: Any) -> list[Any]:
    """What a jobs_path leads to: a list, a list of lists, or jobs by id."""
    items = list(value.values()) if isinstance(value, dict) else value or []
    return [each for item in items if item is not None for each in (item if isinstance(item, list) else [item])]
