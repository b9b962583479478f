"""The demo that a newcomer finds at the first start."""

from contextlib import suppress
from pathlib import Path

from pipeline_studio.common.documents import encode
from pipeline_studio.common.errors import UserError
from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.engine.nodes.output import Output
from pipeline_studio.services.admin.sample_jobs import sample_copies, sample_jobs
from pipeline_studio.services.consent import UNASKED, Answer, Consent, Question
from pipeline_studio.services.feeds import syncing
from pipeline_studio.services.feeds.feed_specs import put_feed
from pipeline_studio.services.pipelines import drafts
from pipeline_studio.services.pipelines.starters import starters
from pipeline_studio.services.sources import uploads
from pipeline_studio.services.sources.source_setup import delete_source, put_source
from pipeline_studio.services.specs import DestinationSpec, FeedSpec, PipelineSpec, SourceSpec
from pipeline_studio.store import catalog
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.settings import read_setting, write_setting
from pipeline_studio.store.tables import Feed, Pipeline, SourceRow, now
from pipeline_studio.sync.feed_sync import sync_feed

_SETTING = "demo"  # the ids of its parts; its presence keeps a deleted demo deleted
_FEED_NAME, _FILE_NAME = "Demo", "invented-sample-jobs.ndjson"


def create_demo_once() -> None:
    with writing() as session:
        if read_setting(session, _SETTING) is not None:
            return
        ids = {}
        if not any(catalog.every(session, table) for table in (SourceRow, Pipeline, Feed)):  # type: ignore[type-var]
            upload, file = uploads.new_upload(_FILE_NAME)
            jobs = list(sample_jobs(now()))
            file.write_bytes(b"".join(encode(job) + b"\n" for job in [*jobs, *sample_copies(jobs)]))
            source = put_source(session, SourceSpec(name="Sample jobs", type="file", upload=upload), None)
            graph = starters()["clean-job-board"].graph
            search_fields = Output.model_validate(graph.output and graph.output.config).config
            version = drafts.put_pipeline(session, PipelineSpec(name="Demo pipeline", **graph.as_data()))
            spec = FeedSpec(
                name=_FEED_NAME,
                source=[source.name],
                pipeline="Demo pipeline",
                every_minutes=None,
                destination=DestinationSpec.model_validate({"type": "builtin", "index": "demo"} | search_fields),
                duplicates="merge",
            )
            ids = {"source": source.id, "pipeline": version.pipeline_id, "feed": put_feed(session, spec, None).id}
        write_setting(session, _SETTING, ids)
    if ids:
        sync_feed(ids["feed"])


def demo_feed() -> Feed | None:
    """None once the user has deleted it, or made it their own."""
    with reading() as session:
        ids = read_setting(session, _SETTING)
        feed = session.get(Feed, ids["feed"]) if ids else None
        if not feed or feed.name != _FEED_NAME or not DESTINATION_TYPES[feed.destination_type].is_built_in:
            return None
        files = [Path(source.settings.get("path", "")).name for source in catalog.sources_of(session, feed.id)]
    return feed if files == [_FILE_NAME] else None


def delete_demo(consent: Consent = UNASKED) -> None:
    if not demo_feed():
        raise UserError("The demo's feed has been changed or deleted, so nothing was deleted")
    text = "Its feed, index and sample jobs are deleted. So is its pipeline, unless you edited it or use it elsewhere."
    answers = [Answer(label="Delete", is_destructive=True)]
    consent.require(Question(topic="delete", title="Delete the demo?", text=text, answers=answers))
    with reading() as session:
        ids = read_setting(session, _SETTING)
    syncing.delete_feed(ids["feed"])
    with suppress(UserError):  # it is gone, or in use
        if drafts.get_pipeline(ids["pipeline"]).revision == 1:
            drafts.delete_pipeline(ids["pipeline"])
    with suppress(UserError):
        delete_source(ids["source"])
