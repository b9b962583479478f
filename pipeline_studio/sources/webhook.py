import hmac
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import Field, SecretStr, field_validator

from pipeline_studio.common.documents import Document, encode, is_deeper, kind_of, title_of
from pipeline_studio.common.errors import BadRecord, JobError, UserError
from pipeline_studio.common.limits import MAX_NESTING
from pipeline_studio.common.settings import Key
from pipeline_studio.sources.base import Intake, Source
from pipeline_studio.sources.convert import mapped_job
from pipeline_studio.sources.formats.records import Unreadable, parse_job, parse_json
from pipeline_studio.sources.mapping.reading import Reading
from pipeline_studio.sources.mapping.settings import FieldSettings, MappingSettings

if TYPE_CHECKING:
    from pipeline_studio.sources.mapping.field_map import Mapper

PART = "webhook"
MAX_BODY_BYTES = 20_000_000
_MAX_CHANGES = 10_000
_MIN_SECRET_LENGTH = 16
_LISTS = ("jobs", "delete")


class Changes(NamedTuple):
    jobs: dict[str, Document]  # by identity
    deleted: list[str]
    failed: list[Document]  # the id, title and error of each job that cannot be converted
    reading: Reading  # what the mapping chose, and what it could not settle


class WebhookSource(Source, FieldSettings):
    """An address that your own system posts jobs and deletions to."""

    label = "Webhook"
    is_posted_to = is_told_of_deletions = True

    secret: Key = Field(
        title="Secret",
        description="The sender's bearer token, of 16 characters or more. Left empty, the dashboard makes one.",
    )

    @field_validator("secret")
    @classmethod
    def _is_long_enough(cls, secret: SecretStr) -> SecretStr:
        if len(secret) < _MIN_SECRET_LENGTH:
            raise ValueError(f"use at least {_MIN_SECRET_LENGTH} characters")
        return secret

    @field_validator("fields")
    @classmethod
    def _leaves_the_id_alone(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and "id" in fields:
            raise ValueError("a deletion names its job by id_fields, so set those instead of mapping id")
        return fields

    def conversion_settings(self) -> object:
        return [self.fields, self.date_order]

    def origin(self) -> str:
        return "jobs are posted to it"

    def check(self) -> str:
        return "The settings are valid. Save the source to get its address and an example request."

    def read_into(self, intake: Intake) -> None:
        """Its jobs are stored as they arrive. Only those from the source's time as another type go."""
        intake.keep_only(PART)

    def admits(self, token: str) -> bool:
        return hmac.compare_digest(token.encode(), self.secret.get_secret_value().encode())

    def changes(self, body: bytes, mapping: Document | None = None) -> Changes:
        """What a request asks for. A job that cannot be converted fails alone; any other fault refuses all."""
        records, deletions = _lists(parse_json(body))
        if len(records) + len(deletions) > _MAX_CHANGES:
            raise UserError(f"A request can hold at most {_MAX_CHANGES:,} jobs and deletions. Split it")
        reading = Reading(MappingSettings(fields=self.fields, date_order=self.date_order), self.id_fields, mapping)
        changes, place, mapper = Changes({}, [], [], reading), "", None
        usable = (each for each in records if isinstance(each, dict) and not is_deeper(each, MAX_NESTING))
        if self.fields and (objects := list(usable)):
            from pipeline_studio.sources.mapping.whole_file import mapper_for  # slow to import

            mapper = mapper_for(reading, objects)
        try:
            for number, record in enumerate(records, 1):
                place = f"Job #{number}"
                self._add_job(record, changes, mapper)
            for number, deletion in enumerate(deletions, 1):
                place = f"Deletion #{number}"
                changes.deleted.append(self._deleted_identity(deletion))
        except (JobError, Unreadable) as error:
            raise UserError(f"{place}: {error}. Nothing was stored") from None
        for identity in changes.jobs.keys() & changes.deleted:
            raise UserError(f"The request both sends and deletes “{identity}”. Nothing was stored")
        if changes.failed and not (changes.jobs or changes.deleted):
            raise UserError("Job “{id}”: {error}. Nothing was stored".format_map(changes.failed[0]))
        return changes

    def _add_job(self, record: Any, changes: Changes, mapper: Mapper | None) -> None:
        try:
            job = unmapped = parse_job(encode(record))
            if mapper:
                job = mapped_job(record, mapper, (), False)
        except BadRecord as error:
            if not (identity := self.identity_if_known(record if mapper else error.fields)):
                raise
            changes.failed.append({"id": identity, "title": title_of(error.fields), "error": str(error)})
            return
        if job is None or unmapped is None:  # its publisher unlisted it
            changes.deleted.append(self.identity(record))
        else:
            changes.jobs[self.identity(unmapped)] = job  # so the mapping changes no id

    def _deleted_identity(self, deletion: Any) -> str:
        if isinstance(deletion, dict):
            return self.identity(deletion)
        if len(self.id_fields) > 1:
            raise JobError(f"write it as an object with {' and '.join(self.id_fields)}")
        return self.identity({self.id_fields[0]: deletion})


def _lists(body: Any) -> tuple[list[Any], list[Any]]:
    """The jobs and the deletions in one job, a list of jobs, or {"jobs": [...], "delete": [...]}."""
    if isinstance(body, list):
        return body, []
    if not isinstance(body, dict):
        raise UserError(f"The body is {kind_of(body)}. Send a job, a list of jobs, or an object with jobs and delete")
    if not any(name in body for name in _LISTS):
        return [body], []
    if not all(name in _LISTS and isinstance(value, list) for name, value in body.items()):
        raise UserError('A batch has only "jobs" and "delete", and both are lists. Nothing was stored')
    return body.get("jobs", []), body.get("delete", [])
