"""Settings of the whole installation, each a JSON value under a name."""

from typing import Any

from sqlmodel import Session

from pipeline_studio.common.documents import decode, encode
from pipeline_studio.store.tables import Setting


def read_setting(session: Session, name: str) -> Any:
    """None if it was never written."""
    setting = session.get(Setting, name)
    return decode(setting.value) if setting else None


def write_setting(session: Session, name: str, value: Any) -> None:
    session.merge(Setting(name=name, value=encode(value).decode()))
