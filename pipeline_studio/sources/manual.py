from pipeline_studio.sources.base import Intake, Source


class ManualSource(Source):
    """Jobs that you add on the Jobs page."""

    label = "Added by hand"
    has_own_ids = is_told_of_deletions = True
    is_offered = False

    def origin(self) -> str:
        return "the Jobs page"

    def check(self) -> str:
        return "Its jobs are added on the Jobs page of a feed."

    def read_into(self, intake: Intake) -> None:
        """Its jobs are stored as they are saved."""
