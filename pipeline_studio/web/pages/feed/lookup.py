"""The way from a feed's page to its jobs."""

from typing import Any

from pipeline_studio.services.jobs.lookup import editor_link
from pipeline_studio.web.pages.shared.components import tsx

__all__ = ["editor_link", "job_lookup"]


def job_lookup() -> Any:
    return tsx("jobs/JobsCard", "JobsCard")
