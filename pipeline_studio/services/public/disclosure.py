"""Tells the owner what an index shows the public."""

from collections.abc import Iterator

from pipeline_studio.common.documents import decode
from pipeline_studio.common.paths import flattened
from pipeline_studio.destinations.builtin import PLACEHOLDER, BuiltinDestination, FeedFields
from pipeline_studio.destinations.builtin.postings import split_private
from pipeline_studio.services.consent import Answer, Consent, Question
from pipeline_studio.services.feeds.search_fields import sample_documents
from pipeline_studio.services.views import Summary
from pipeline_studio.store import catalog
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import Feed
from pipeline_studio.sync.plan import Plan, configured_destination

_MAX_LISTED = 200
_INDEX_SAMPLE = 1_000


def public_settings(feed: Feed | None) -> BuiltinDestination | None:
    if not (feed and feed.destination.get("public")):
        return None
    settings = configured_destination(feed)
    return settings if isinstance(settings, BuiltinDestination) and settings.public else None


def public_fields(plan: Plan, settings: BuiltinDestination) -> list[str]:
    """Those in samples of what the index has and of what it will get, and those that the settings name."""
    documents = [*sample_documents(plan), *map(decode, settings.sample(_INDEX_SAMPLE))]
    shown = (split_private(each, settings.private())[0] for each in documents)
    return sorted({path for each in shown for path in _paths(each)} | _named_fields(settings))


def _paths(value: object, path: str = "") -> Iterator[str]:
    """Also those that an index cannot name, since they are published too."""
    for item in flattened(value):
        if isinstance(item, dict):
            for key, child in item.items():
                yield from _paths(child, f"{path}.{key}" if path else key)
        else:
            yield path


def ask_about_publishing(before: Feed | None, plan: Plan, consent: Consent) -> None:
    """Asks when an index turns public, or shows more than it did."""
    old, new = public_settings(before), public_settings(plan.feed)
    if not new or not consent.is_open("public"):
        return
    if old and set(old.private()) <= set(new.private()) and _named_fields(new) <= _named_fields(old):
        return
    fields = public_fields(plan, new)
    summary = Summary(notes=["The list comes from a sample of the jobs. A field that is added later is public too."])
    if fields:
        more = f", and {len(fields) - _MAX_LISTED:,} more" if len(fields) > _MAX_LISTED else ""
        summary.examples.append(f"Public: {', '.join(fields[:_MAX_LISTED])}{more}")
    else:
        summary = Summary(warnings=["The feed has no documents yet, so its fields cannot be listed."])
    summary.examples.append(f"Private: {', '.join(new.private()) or 'none'}. Change this under More settings")
    text = "Anyone who knows its address can search and download its jobs, with no login."
    answers = [Answer(label="Make public")]
    consent.require(
        Question(topic="public", title="Make this index public?", text=text, summary=summary, answers=answers)
    )


def _named_fields(settings: BuiltinDestination) -> set[str]:
    mapped = {
        getattr(settings.feed_fields, name) for name in FeedFields.model_fields if settings.feed_fields.is_mapped(name)
    }
    return mapped | set(PLACEHOLDER.findall(settings.page_url or ""))


def public_settings_of(feed_id: int) -> BuiltinDestination | None:
    with reading() as session:
        return public_settings(catalog.by_id(session, Feed, feed_id))
