"""Where a source's last read got to. A bookmark holds only for the settings that it was made under."""

from pipeline_studio.common.documents import Document, content_hash
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.store import catalog
from pipeline_studio.store.database import writing
from pipeline_studio.store.tables import SourceRow


def current(row: SourceRow) -> Document:
    return dict(row.bookmark["state"]) if row.bookmark.get("settings") == _fingerprint(row) else {}


def save(row: SourceRow, state: Document) -> None:
    """`row` is the source as it stood when the read began."""
    with writing() as session:
        catalog.by_id(session, SourceRow, row.id).bookmark = {"settings": _fingerprint(row), "state": state}


def mapping(row: SourceRow, is_changing: bool = False) -> Document:
    """The fields that `auto` chose. After a change of settings, such as another upload, they are checked again."""
    choice: Document = row.mapping.get("choice", {})
    is_current = not is_changing and row.mapping.get("settings") == _fingerprint(row)
    return choice if is_current or not choice else choice | {"may_be_outdated": True}


def questions(row: SourceRow) -> dict[str, str]:
    """By job field, what the last read with these settings could not settle."""
    return dict(row.mapping.get("questions", {})) if row.mapping.get("settings") == _fingerprint(row) else {}


def save_mapping(row: SourceRow, choice: Document, questions: dict[str, str]) -> None:
    stored = {"settings": _fingerprint(row), "choice": choice, "questions": questions}
    if (choice or questions or row.mapping) and stored != row.mapping:
        with writing() as session:
            catalog.by_id(session, SourceRow, row.id).mapping = stored


def _fingerprint(row: SourceRow) -> str:
    incidental = SOURCE_TYPES[row.type].incidental_settings
    return content_hash([row.type, {name: each for name, each in row.settings.items() if name not in incidental}]).hex()
