from datetime import datetime
from functools import partial
from typing import Any, Literal

from pydantic import Field

from pipeline_studio.services.feeds import feed_status, run_history
from pipeline_studio.services.views import FailedJob, FailureGroup, View
from pipeline_studio.web.api.common import Id, Page, Paging, new_router

router = new_router("Runs")
_EXAMPLES = 5


class Run(View):
    """One sync. The counts are those of `pipeline-studio sync --json`."""

    id: int
    feed_id: int
    status: Literal["running", "failed", "cancelled", "held", "partial", "succeeded"]
    message: str
    stage: str
    started_at: datetime
    finished_at: datetime | None
    version: int | None = Field(description="Of the pipeline")
    to_run: int
    done: int
    read: int
    duplicates: int
    unchanged: int
    filtered: int
    written: int
    removed: int
    failed: int
    still_failed: int = Field(description="Jobs that failed earlier and have not changed")
    merged: int
    holds: list[str] = Field(description="The kinds of approval that it waited for")
    ai_calls: int
    ai_cached: int
    ai_cost: float = Field(description="Billed, in US dollars")
    ai_set_aside: float = Field(description="For calls whose cost is unknown. The budget counts it too")


@router.get("/feeds/{feed_id}/runs", response_model=Page[Run])
def list_runs(feed_id: Id, paging: Paging) -> Any:
    """The latest first."""
    return paging.read(partial(run_history.runs_of, feed_id))


@router.get("/runs/{run_id}", response_model=Run)
def get_run(run_id: Id) -> Any:
    return run_history.get_run(run_id)


@router.get("/runs/{run_id}/failures", response_model=Page[FailedJob])
def list_failures(run_id: Id, paging: Paging) -> Any:
    """Those that the push log keeps. The feed's jobs with `state=failed` are all that fail now."""
    return paging.read(partial(feed_status.failures_of, run_history.get_run(run_id).id))


@router.get("/runs/{run_id}/failure-groups", response_model=list[FailureGroup])
def group_failures(run_id: Id) -> Any:
    """By node and cause, the most common first."""
    return feed_status.failure_groups(run_id, _EXAMPLES)
