"""A feed's jobs. The page is frontend/jobs/, which keeps its search, filters and open job in the address."""

from typing import Any

from pipeline_studio.web.pages.shared.components import tsx
from pipeline_studio.web.pages.shared.layout import frame


def jobs_page() -> Any:
    return frame("/feeds", tsx("jobs/JobsPage", "JobsPage"))
