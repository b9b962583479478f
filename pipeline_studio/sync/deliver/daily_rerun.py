"""A template that reads the clock gives another result tomorrow, so its jobs run again at each day's first sync."""

from dataclasses import replace

from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import Version
from pipeline_studio.sync.plan import Plan
from pipeline_studio.sync.transform import transformer


def reruns(plan: Plan) -> list[Plan]:
    """A job runs with the version that built it: a later one may need AI calls that nobody agreed to pay for."""
    version_ids = plan.ledger.versions() if plan.version else []
    with reading() as session:
        versions = [session.get(Version, each) for each in version_ids]
    plans = (replace(plan.with_feed(caught_up={}), version=each, is_rerun=True) for each in versions if each)
    return [each for each in plans if transformer(each.recipe).reads_clock]
