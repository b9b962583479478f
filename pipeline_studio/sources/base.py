"""What every source type declares, and how a job gets its identity."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol

from pydantic import Field, field_validator

from pipeline_studio.common.documents import Document, encode, kind_of
from pipeline_studio.common.errors import JobError
from pipeline_studio.common.paths import parse_path, read_path
from pipeline_studio.common.settings import FieldPath, Settings, advanced, widget
from pipeline_studio.common.values import is_empty

_MAX_ID_BYTES = 1_500  # bytes; with a title, it has to fit an entry of a PostgreSQL index
MAPPED = b"\x1emapped\x1e"  # starts a record that carries its field map
BROKEN = b"\x1ebroken\x1e"  # starts the reason why a row gives no record


class Record(NamedTuple):
    line: int
    raw: bytes  # JSON, not yet parsed: an unchanged record never is


class Part(NamedTuple):
    """A file or board. Its jobs are removed by absence only after it was read to the end."""

    name: str
    records: Iterable[Record]
    unit: str = "line"  # what a record's `line` counts
    id_prefix: str = ""  # keeps its ids apart from those of other parts
    opening: str = ""  # how the server's reply begins, with no secret in it

    def quoting(self, reason: Exception | str) -> str:
        """For a part that gave no job at all."""
        return f"{reason}. The reply begins: {self.opening}" if self.opening else str(reason)


class NeedsApproval(Exception):
    """Reading on would cost money, and the message says how much.

    The source keeps the message in its bookmark as `question`. The user's approval adds `is_approved`.
    """

    advice = "Approve it on the Sources page"


class Intake(Protocol):
    """A source's jobs in the job store, during one read."""

    @property
    def bookmark(self) -> Document:
        """What `remember` was last given; empty once the source's settings have changed."""

    @property
    def counts(self) -> tuple[int, int]:
        """The records of this read, and the duplicates among them."""

    @property
    def mapping(self) -> Document:
        """What `keep_mapping` was last given."""

    def keep_mapping(self, choice: Document, questions: dict[str, str]) -> None:
        """Store the fields that were chosen, and by job field what only the user can settle."""

    def repeat(self, counts: Sequence[int]) -> None:
        """Count an earlier read's records, which are known to be the same."""

    def keep_part(self, name: str, count: int) -> None:
        """Count the stored jobs of a part that has not changed, and keep them."""

    def job_counts(self) -> dict[str, int]:
        """Of the stored jobs, by part. Call after `remove_unseen`."""

    def remember(self, bookmark: Document) -> None: ...

    def take(self, part: Part) -> bool:
        """Store the part's jobs. Returns whether every record could be used."""

    def remove(self, identities: Sequence[str]) -> None: ...

    def remove_unseen(self) -> None:
        """Remove the jobs that this read did not meet, except those of parts that it could not read."""

    def keep_only(self, part_name: str) -> None: ...


class Source(Settings):
    """A source's settings and behaviour. The subclass's docstring is its help text."""

    label: ClassVar[str]
    is_billed: ClassVar[bool] = False  # then it is read only on request
    has_own_ids: ClassVar[bool] = False  # then `id_fields` cannot be chosen
    has_boards: ClassVar[bool] = False  # then each part is another publisher's, and has fill rates of its own
    is_told_of_deletions: ClassVar[bool] = False  # then a job never leaves by being absent
    is_posted_to: ClassVar[bool] = False  # then it has an address and a secret for its sender
    is_offered: ClassVar[bool] = True  # else Pipeline Studio makes such a source itself, and no form does
    has_threads: ClassVar[bool] = False  # then worker processes cannot be forked during a read
    has_mapping: ClassVar[bool] = False  # then a new `fields` applies to its stored jobs too
    takes_upload: ClassVar[bool] = False  # then its `path` is an uploaded file's, unless `apply` named one
    incidental_settings: ClassVar[frozenset[str]] = frozenset()  # a change of these keeps the bookmark

    id_fields: list[FieldPath] = Field(
        ["id"],
        min_length=1,
        title="Id fields",
        description="The field, or fields together, that tell one job from another. Case does not matter.",
        json_schema_extra=advanced(widget("lines")),
    )
    id_prefix: str = Field(
        "",
        title="Id prefix",
        description="Put before every id, to keep two sources' ids apart.",
        json_schema_extra=advanced(),
    )

    @field_validator("id_fields", mode="before")
    @classmethod
    def _one_is_a_list(cls, fields: Any) -> Any:
        return [fields] if isinstance(fields, str) else fields

    @field_validator("id_fields")
    @classmethod
    def _leaves_own_ids_alone(cls, fields: list[str]) -> list[str]:
        if cls.has_own_ids and fields != ["id"]:
            raise ValueError("this type of source brings its own ids. Remove the setting")
        return fields

    def parts(self, mapping: Document | None = None) -> Iterator[Part]:
        """Every job that can be read for free and with no bookmark. `mapping` is an earlier read's choice."""
        return iter(())

    def read_into(self, intake: Intake) -> None:
        for part in self.parts():
            intake.take(part)
        intake.remove_unseen()

    def check(self) -> str:
        """Prove, for free, whatever `parts` does not. Returns what was found."""
        return ""

    def origin(self) -> str:
        """Where the jobs come from, in a few words."""
        raise NotImplementedError

    def without_secrets(self, text: str) -> str:
        """For a message that quotes a server, which may have repeated them."""
        return text

    def completed(self, job: Document) -> Document:
        """The job with what the source's settings add to it."""
        return job

    def conversion_settings(self) -> object:
        """Those that decide how a record becomes a job, as JSON."""
        return None

    def job_settings(self, part_name: str) -> object:
        """What `identity` and `completed` depend on in this part, as JSON. A change has its records read again."""
        return [self.id_fields, self.id_prefix]

    def identity(self, job: Document, part_prefix: str = "") -> str:
        pieces = [self._id_piece(job, field) for field in self.id_fields]
        if len(pieces) > 1:
            pieces = [piece.replace("\\", "\\\\").replace(":", "\\:") for piece in pieces]
        if not any(pieces):
            raise JobError(
                f"it has no {' or '.join(self.id_fields)}. Set the source's id_fields to a field that every job has "
                f"(this one has: {', '.join(list(job)[:12])})"
            )
        identity = self.id_prefix + part_prefix + ":".join(pieces)
        if len(identity.encode()) > _MAX_ID_BYTES or "\0" in identity:
            raise JobError(f"its id has a NUL or more than {_MAX_ID_BYTES:,} bytes. Choose other id_fields")
        return identity

    def identity_if_known(self, fields: Document, part_prefix: str = "") -> str | None:
        """From some of a job's fields."""
        try:
            is_whole = len(self.id_fields) == 1 or fields.keys() >= set(self.id_fields)
            return self.identity(fields, part_prefix) if is_whole else None
        except JobError:
            return None

    def _id_piece(self, job: Document, field: str) -> str:
        value = job[field] if field in job else read_path(job, parse_path(field), any_case=True)
        if is_empty(value):
            return ""
        if isinstance(value, list | dict):
            raise JobError(f"its {field} is {kind_of(value)}. Set the source's id_fields to a text or number")
        if isinstance(value, float) and value.is_integer():  # as spreadsheets and dataframes write ids
            value = int(value)
        return value.strip() if isinstance(value, str) else encode(value).decode()
