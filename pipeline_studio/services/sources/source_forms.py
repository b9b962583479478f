"""Between a source's settings and the dashboard's form, which folds some away and lists headers as rows."""

import secrets
from dataclasses import dataclass

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import UserError
from pipeline_studio.services import adapters
from pipeline_studio.services.sources import uploads
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.sources.base import Source
from pipeline_studio.store import catalog
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import SourceRow

# The settings that few people need. The form has them in a group named `more`.
FOLDED = (
    *("employment_types", "experience_levels", "sources", "languages", "more_filters"),
    *("backfill_limit", "batch_size", "base_url", "id_fields", "id_prefix"),
)


def source_form(source_id: int) -> Document:
    """What `save_source` takes, as it stands now and with no secret in it."""
    with reading() as session:
        row = catalog.by_id(session, SourceRow, source_id)
    values = adapters.for_form(row.settings)
    if "headers" in values:
        values["headers"] = [{"name": name, "value": value} for name, value in values["headers"].items()]
    more = {name: values.pop(name) for name in FOLDED if name in values}
    return {"name": row.name, "source": {"type": row.type, **values, "more": more}}


@dataclass(frozen=True)
class FilledForm:
    """The dashboard's form, understood. It names a file only by an upload, never by a path."""

    type: str
    settings: Document
    placeholders: dict[str, str]
    upload: str
    new_secret: str
    former_path: str

    @classmethod
    def of(cls, source_id: int | None, form: Document) -> "FilledForm":
        values = dict(form["source"])
        values |= values.pop("more", {})
        kind, upload, new_secret = values.pop("type", ""), values.pop("upload", ""), ""
        values.pop("path", None)
        with reading() as session:
            old = catalog.by_id(session, SourceRow, source_id) if source_id else None
        stored = old.settings if old and old.type == kind else {}
        if kind == "file":
            if not upload and "path" not in stored:
                raise UserError("Choose a file to upload")
            values["path"] = str(uploads.path_of(upload)) if upload else stored["path"]
        if kind == "webhook" and not values.get("secret"):
            values["secret"] = new_secret = secrets.token_urlsafe(24)
        if "headers" in values:
            values["headers"] = {
                each.get("name", "").strip(): each.get("value", "") for each in values["headers"] if each
            }
        settings = adapters.from_form(values, stored)
        placeholders = adapters.still_true(old.placeholders, stored, values) if old else {}
        return cls(kind, settings, placeholders, upload, new_secret, old.settings.get("path", "") if old else "")

    def source(self) -> Source:
        return adapters.parse_adapter(SOURCE_TYPES, self.type, self.settings, "Source")
