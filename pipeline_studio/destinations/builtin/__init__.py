import re
from contextlib import closing
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from pipeline_studio.common.home import home_folder
from pipeline_studio.common.paths import parse_path
from pipeline_studio.common.settings import Settings, advanced, checked_url, matching, widget
from pipeline_studio.destinations.base import Destination, Limits, holding
from pipeline_studio.destinations.builtin import words
from pipeline_studio.destinations.builtin.index import BuiltinIndex
from pipeline_studio.destinations.builtin.postings import WORD_BLOCK_BITS, Layout
from pipeline_studio.destinations.shared.search_fields import HIDDEN, FieldList, FieldName

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_DEFAULT_FACETS = ["company.name", "location.country", "employment_type", "is_remote"]


def _checked_pattern(pattern: str) -> str:
    pattern = checked_url(pattern)
    if not re.fullmatch(r"https?://[^{}/?#\s]+[/?#][^{}\s]*(\{[^{}]+\}[^{}\s]*)+", pattern):
        raise ValueError("put a field in braces after the host name, as in https://example.com/jobs/{slug}")
    for path in PLACEHOLDER.findall(pattern):
        parse_path(path)
    return pattern


class FeedFields(Settings):
    """Where the documents have what the feeds and job cards show."""

    title: FieldName = Field("title", title="Title")
    description: FieldName = Field("description", title="Description")
    company: FieldName = Field("company.name", title="Company")
    city: FieldName = Field("location.city", title="City")
    state: FieldName = Field("location.state", title="State")
    country: FieldName = Field("location.country", title="Country")
    is_remote: FieldName = Field("is_remote", title="Remote")
    employment_type: FieldName = Field("employment_type", title="Employment type")
    pay_min: FieldName = Field("compensation.min", title="Min pay")
    pay_max: FieldName = Field("compensation.max", title="Max pay")
    pay_currency: FieldName = Field("compensation.currency", title="Currency")
    pay_period: FieldName = Field("compensation.period", title="Pay period")
    tags: FieldName = Field("tags", title="Tags")
    apply_url: FieldName = Field("apply_url", title="Apply URL")
    published_at: FieldName = Field("published_at", title="Published")
    expires_at: FieldName = Field("expires_at", title="Expires")

    def is_mapped(self, name: str) -> bool:
        return bool(getattr(self, name) != getattr(_JOB_SHAPE, name))


_JOB_SHAPE = FeedFields.model_construct()


class BuiltinDestination(Destination):
    """A search index inside Pipeline Studio. It needs no set-up, and can serve your site's search and feeds."""

    label = "Built-in index"
    is_built_in = True
    limits = Limits(batch_documents=1 << WORD_BLOCK_BITS, batch_bytes=64_000_000)

    public: bool = Field(
        False, title="Public", description="Let anyone search it and read its RSS, XML, JSON and CSV feeds."
    )
    index: Annotated[str, matching(r"[a-z0-9_-]{0,100}", "can use lower-case letters, digits, - and _")] = Field(
        "", title="Index", description="Leave it empty to name it after the feed.", json_schema_extra=advanced()
    )
    page_url: Annotated[str, AfterValidator(_checked_pattern)] | None = Field(
        None,
        title="Job page URL",
        description="A job's page on your site, with fields in braces. Without it, feeds link to the apply URL.",
        json_schema_extra=advanced(widget("text", placeholder="https://example.com/jobs/{slug}")),
    )
    public_extra: bool = Field(
        False,
        title="Publish extra",
        description="Also publish the extra field, which holds everything else that the source gave.",
        json_schema_extra=advanced(),
    )
    private_fields: FieldList = Field(
        [],
        title="Private fields",
        description="Other fields that the public must not see or search.",
        json_schema_extra=advanced(widget("lines")),
    )
    feed_fields: FeedFields = Field(
        _JOB_SHAPE,
        title="Feed fields",
        description="For documents that do not have the job shape: where feeds and job cards find each value.",
        json_schema_extra=advanced(),
    )
    requests_per_minute: int = Field(
        600,
        ge=1,
        title="Requests a minute",
        description="The rate limit for each visitor's IP address.",
        json_schema_extra=advanced(),
    )
    searchable: FieldList | None = Field(
        None, description="The first ranks highest. With none, every field is searched.", json_schema_extra=HIDDEN
    )
    filterable: FieldList | None = Field(
        None,
        description="The facets. By default company, country, employment type and remote.",
        json_schema_extra=HIDDEN,
    )
    sortable: FieldList | None = Field(
        None, description="The sort orders. By default the publication date.", json_schema_extra=HIDDEN
    )

    def private(self) -> list[str]:
        return self.private_fields if self.public_extra else ["extra", *self.private_fields]

    def address(self) -> str:
        return f"builtin:{self.index}"

    def connect(self) -> BuiltinIndex:
        layout = Layout(
            searchable=self.searchable or [],
            filterable=_DEFAULT_FACETS if self.filterable is None else self.filterable,
            sortable=[self.feed_fields.published_at] if self.sortable is None else self.sortable,
            private=self.private(),
            date_field=self.feed_fields.published_at,
            words_version=f"{words.VERSION}/{WORD_BLOCK_BITS}",
        )
        return BuiltinIndex(self._file(), layout)

    def check(self) -> str:
        if not self.index or not self._file().exists():
            return holding("The index", None)
        with closing(self.connect()) as index:
            return holding("The index", index.count())

    def sample(self, size: int) -> list[bytes]:
        """Some documents from all over the index. A missing one is not created."""
        if not self._file().exists():
            return []
        with closing(self.connect()) as index:
            return index.sample(size)

    @classmethod
    def on_disk(cls) -> list[BuiltinDestination]:
        return [cls.model_construct(index=file.stem) for file in home_folder("indexes").glob("*.sqlite")]

    def erase(self) -> None:
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self._file()}{suffix}").unlink(missing_ok=True)

    def _file(self) -> Path:
        return home_folder("indexes") / f"{self.index}.sqlite"
