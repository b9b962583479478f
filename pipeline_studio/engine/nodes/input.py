from collections.abc import Callable
from typing import Literal

from pydantic import Field

from pipeline_studio.common.documents import Document
from pipeline_studio.engine.nodes.base import Filtered, NodeType
from pipeline_studio.jobs.filters import JobFilters


class Input(NodeType):
    """Where each job enters the pipeline."""

    label = "Input"
    icon = "log-in"
    palette_order = 0
    handles = ()
    passes_job_on, makes_fields = True, False

    source: Literal["jobs_feed", "webhook", "manual"] = Field(
        "jobs_feed",
        title="Test jobs",
        description="Where the test panel starts: stored jobs, or with manual a pasted one. "
        "In a sync the feed's own sources decide.",
    )
    filters: JobFilters = Field(JobFilters(), title="Filters", description="Applied on top of the feed's filters.")

    def compile(self) -> Callable[[Document], Document | Filtered]:
        if not self.filters.is_set():
            return lambda job: job
        return lambda job: Filtered(reason) if (reason := self.filters.rejection(job)) else job

    def summary(self) -> str:
        return "Filtered jobs" if self.filters.is_set() else "Every job"
