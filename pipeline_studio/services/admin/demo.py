"""The demo that a newcomer finds at the first start."""

from contextlib import suppress

from pipeline_studio.common.documents import encode
from pipeline_studio.common.errors import UserError
from pipeline_studio.services.admin.sample_jobs import sample_jobs
from pipeline_studio.services.feeds import feed_setup
from pipeline_studio.services.pipelines import drafts
from pipeline_studio.services.pipelines.starters import starters
from pipeline_studio.services.sources import source_setup, uploads
from pipeline_studio.services.specs import AdapterSpec, FeedSpec, PipelineSpec, SourceSpec
from pipeline_studio.store import catalog
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.settings import read_setting, write_setting
from pipeline_studio.store.tables import Feed, Pipeline, SourceRow, now
from pipeline_studio.sync.feed_sync import sync_feed

_SETTING = "demo"  # the ids of its parts; its presence keeps a deleted demo deleted
_INDEX = {
    "type": "builtin",
    "index": "demo",
    "filterable": ["location.country", "employment_type", "is_remote", "company.name"],
    "sortable": ["published_at", "title"],
}


def create_demo_once() -> None:
    with writing() as session:
        if read_setting(session, _SETTING) is not None:
            return
        ids = {}
        if not any(catalog.every(session, table) for table in (SourceRow, Pipeline, Feed)):  # type: ignore[type-var]
            _, file = uploads.new_upload("invented-sample-jobs.ndjson")
            file.write_bytes(b"".join(encode(job) + b"\n" for job in sample_jobs(now())))
            source_spec = SourceSpec.model_validate({"name": "Sample jobs", "type": "file", "path": str(file)})
            source = source_setup.put_source(session, source_spec, {}, None)
            graph = starters()["seo-slug"].graph.as_data()
            version = drafts.put_pipeline(session, PipelineSpec(name="Demo pipeline", **graph))
            spec = FeedSpec(
                name="Demo",
                source=[source.name],
                pipeline="Demo pipeline",
                every_minutes=None,
                destination=AdapterSpec.model_validate(_INDEX),
            )
            ids = {
                "source": source.id,
                "pipeline": version.pipeline_id,
                "feed": feed_setup.put_feed(session, spec, {}, None).id,
            }
        write_setting(session, _SETTING, ids)
    if ids:
        sync_feed(ids["feed"])


def demo_ids() -> dict[str, int]:
    with reading() as session:
        return read_setting(session, _SETTING) or {}


def delete_demo() -> None:
    """The demo's pipeline and source stay if another feed has come to use them."""
    ids = demo_ids()
    feed_setup.delete_feed(ids["feed"])
    with suppress(UserError):
        drafts.delete_pipeline(ids["pipeline"])
    with suppress(UserError):
        source_setup.delete_source(ids["source"])
