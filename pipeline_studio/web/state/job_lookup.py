"""“Where is this job?” on a feed's page."""

from asyncio import to_thread
from dataclasses import dataclass
from typing import Any

import reflex as rx

from pipeline_studio.common.documents import pretty
from pipeline_studio.services.feeds import controls, feed_status
from pipeline_studio.services.jobs import lookup
from pipeline_studio.services.jobs.lookup import Listed, Whereabouts
from pipeline_studio.web.state.base import id_in_path
from pipeline_studio.web.state.failures import editor_link
from pipeline_studio.web.state.feed import FeedState
from pipeline_studio.web.wording import when

LISTS: dict[str, Listed | None] = {"All": None, "Failed": "failed", "Filtered": "filtered", "Hidden": "hidden"}
_JOBS_SHOWN = 20
_LONGEST_JSON = 50_000
_COLORS = {"written": "green", "failed": "red", "waiting": "indigo", "hidden": "amber"}
_CANNOT_BE_SHOWN = (
    "Running the job again gives another document, as when a template reads the clock. Look it up at the destination."
)


@dataclass
class Found:
    key: str
    title: str
    state: str
    color: str
    story: str
    editor: str


def _story(job: Whereabouts) -> str:
    story = {
        "written": "It is at the destination" + (f", as version {job.version} built it" if job.version else ""),
        "filtered": f"“{job.node}” left it out: {job.reason}",
        "failed": f"It failed at “{job.node}”: {job.reason}",
        "waiting": job.reason[:1].upper() + job.reason[1:],
        "removed": f"Its document was removed {when(job.since)}, as {job.reason}",
        "hidden": f"It was hidden {when(job.since)}, and stays out until you unhide it",
    }[job.state]
    is_still_there = job.has_document and job.state != "written"
    return story.rstrip(".") + (". A document of it is still at the destination." if is_still_there else ".")


def _find(feed_id: int, text: str, only: Listed | None) -> list[Found]:
    feed = feed_status.get_feed(feed_id).feed
    return [
        Found(
            each.key,
            each.title or "Job with no title",
            each.state.title(),
            _COLORS.get(each.state, "gray"),
            _story(each),
            editor_link(feed, each.job_id),
        )
        for each in lookup.find(feed_id, text, _JOBS_SHOWN + 1, only)
    ]


class LookupState(rx.State):
    text: str = ""
    listed: str = "All"
    found: list[Found] = []
    remark: str = ""
    document_of: str = ""
    document: str = ""

    @rx.event
    def clear(self) -> None:
        self.reset()  # type: ignore[no-untyped-call]

    @rx.event
    async def search(self, text: str) -> None:
        self.text = text
        await self._search()

    @rx.event
    async def choose_list(self, listed: str | list[str]) -> None:
        self.listed = str(listed)
        await self._search()

    async def _search(self) -> None:
        only = LISTS.get(self.listed)
        is_asked = bool(self.text.strip() or only)
        found = await to_thread(_find, id_in_path(self), self.text, only) if is_asked else []
        self.found, self.document_of = found[:_JOBS_SHOWN], ""
        if len(found) > _JOBS_SHOWN:
            self.remark = f"The first {_JOBS_SHOWN} are shown. Add a word to narrow it down."
        elif is_asked and not found:
            self.remark = f"No {only} job found." if only else "No source of this feed has had such a job lately."
        else:
            self.remark = ""

    @rx.event
    async def toggle_document(self, key: str) -> None:
        self.document_of = "" if self.document_of == key else key
        if self.document_of:
            document = await to_thread(lookup.written_document, id_in_path(self), key)
            self.document = _CANNOT_BE_SHOWN if document is None else pretty(document)[:_LONGEST_JSON]

    @rx.event
    async def set_hidden(self, key: str, is_hidden: bool) -> Any:
        await to_thread(controls.hide if is_hidden else controls.unhide, id_in_path(self), key)
        await self._search()
        return FeedState.recount
