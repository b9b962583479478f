"""Runs a feed's pending jobs, here or on a cluster, and has their documents written."""

import os

from pipeline_studio.destinations.base import Connection, Destination
from pipeline_studio.store import fill_rates
from pipeline_studio.store.database import reading
from pipeline_studio.sync.deliver.batch import Batch
from pipeline_studio.sync.deliver.pages import CLUSTER_VARIABLE, Unfinished, run_pages
from pipeline_studio.sync.fetch import mapping_holds
from pipeline_studio.sync.plan import Plan
from pipeline_studio.sync.report import Report


def deliver(plan: Plan, destination: Destination, connection: Connection, report: Report, stage: str) -> Unfinished:
    report.pulled.clear()
    with reading() as session:
        losses = fill_rates.with_losses(session, plan.ledger.source_ids)
    has_lost_fields = fill_rates.jobs_of(losses)
    holds = mapping_holds.find(plan.feed, plan.ledger.source_ids)
    is_unmapped = mapping_holds.waiting_jobs(holds)
    pages = plan.ledger.pending(~has_lost_fields & ~is_unmapped)
    report.run.to_run += sum(len(page.job_ids) for page in pages)
    report.enter(stage)
    batch = Batch(plan, connection, destination.limits, report)
    if pages and (address := os.environ.get(CLUSTER_VARIABLE)):
        from pipeline_studio.sync.deliver.cluster import run_on_cluster  # it imports the AI client, which is slow

        unfinished = run_on_cluster(address, plan, destination, pages, batch.add, report)
    else:
        unfinished = run_pages(plan, pages, batch.add, report, prepare=connection.preparer())
    batch.send()
    unfinished.for_lost_fields = plan.ledger.count_pending(has_lost_fields) if losses else 0
    unfinished.for_mapping = plan.ledger.count_pending(is_unmapped & ~has_lost_fields) if holds else 0
    unfinished.mapping_holds = [each.message for each in holds]
    return unfinished
