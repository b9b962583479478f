"""Who may come in: the owner's password, the link that sets it, login sessions and API tokens."""

import hashlib
import logging
import os
import secrets
import threading
from contextlib import suppress
from datetime import timedelta
from typing import Literal

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlmodel import Session, col, delete, or_, select, update

from pipeline_studio.common.errors import NotFound, UserError
from pipeline_studio.common.settings import parse_settings
from pipeline_studio.services.consent import UNASKED, Consent
from pipeline_studio.services.specs import Renaming
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.settings import read_setting, write_setting
from pipeline_studio.store.tables import Credential, now

PASSWORD_VARIABLE = "PIPELINE_STUDIO_PASSWORD"
MIN_PASSWORD_LENGTH, MAX_PASSWORD_LENGTH = 10, 200
SESSION_LIFETIME = timedelta(days=30)

Kind = Literal["session", "token", "set-up"]

_SETTING = "password"
_LIFETIMES: dict[Kind, timedelta] = {"session": SESSION_LIFETIME, "set-up": timedelta(days=1)}
_USE_NOTED_EVERY = timedelta(minutes=1)
_hasher = PasswordHasher()
_hashing = threading.Lock()  # each hash takes 64 MB

log = logging.getLogger(__name__)


class WrongPassword(UserError):
    pass


def password_from_environment() -> str:
    if password := os.environ.get(PASSWORD_VARIABLE, ""):
        _require_length(password, PASSWORD_VARIABLE)
    return password


def prepare_login() -> str | None:
    """Call as the server starts. While there is no password, returns the code of a link that sets one."""
    password, stored = password_from_environment(), _stored_hash()
    if password and not _matches(stored, password):
        _replace_password(password)
    if password or stored:
        return None
    with writing() as session:
        return _issue(session, "set-up")


def has_password() -> bool:
    return _stored_hash() is not None


def set_first_password(code: str, password: str) -> str:
    """Returns a session."""
    hashed = _hash(password)
    with writing() as session:
        if not _find(session, "set-up", code):
            raise UserError("This link has been used, or has expired")
        _store(session, hashed)
        return _issue(session, "session")


def log_in(password: str) -> str:
    """Returns a session."""
    stored = _stored_hash()
    if _matches(stored, password):
        with writing() as session:
            if read_setting(session, _SETTING) == stored:  # else it was changed during the check
                return _issue(session, "session")
    raise WrongPassword("That is not the password")


def log_out(secret: str) -> None:
    with writing() as session:
        session.exec(delete(Credential).where(col(Credential.digest) == _digest(secret)))


def change_password(current: str, new: str) -> str:
    """Ends every session, and returns a new one."""
    if not _matches(_stored_hash(), current):
        raise WrongPassword("That is not the current password")
    reset_password(new)
    return log_in(new)


def reset_password(password: str) -> None:
    """Ends every session. API tokens go on working."""
    if os.environ.get(PASSWORD_VARIABLE):
        raise UserError(f"The password comes from {PASSWORD_VARIABLE}. Change it there, then restart the server")
    _replace_password(password)


def end_sessions(session: Session) -> None:
    session.exec(delete(Credential).where(col(Credential.kind) != "token"))


def is_valid(kind: Kind, secret: str) -> bool:
    with reading() as session:
        found = _find(session, kind, secret)
    if found and kind == "token" and (not found.used_at or now() - found.used_at > _USE_NOTED_EVERY):
        with writing() as session:
            session.exec(update(Credential).where(col(Credential.id) == found.id).values(used_at=now()))
    return found is not None


def list_tokens() -> list[Credential]:
    with reading() as session:
        return _tokens(session)


def create_token(name: str) -> str:
    """Returns the token, which is never shown again."""
    name = parse_settings(Renaming, {"name": name}, "Token", by_label=True).name
    with writing() as session:
        if any(each.name == name for each in _tokens(session)):
            raise UserError(f"There is already a token named “{name}”. Revoke it, or choose another name")
        token = _issue(session, "token", name)
    log.info("The API token “%s” was created", name)
    return token


def token_name(token_id: int) -> str:
    for token in list_tokens():
        if token.id == token_id:
            return token.name
    raise NotFound("This token has been revoked already")


def revoke_token(name: str, consent: Consent = UNASKED) -> None:
    consent.confirm_deletion(name, "Programs that use this token are refused from now on.", "Revoke")
    with writing() as session:
        named = delete(Credential).where(col(Credential.kind) == "token", col(Credential.name) == name)
        if not session.exec(named).rowcount:
            raise UserError(f"There is no token named “{name}”")
    log.info("The API token “%s” was revoked", name)


def _tokens(session: Session) -> list[Credential]:
    return list(session.exec(select(Credential).where(Credential.kind == "token").order_by(col(Credential.id))))


def _issue(session: Session, kind: Kind, name: str = "") -> str:
    session.exec(delete(Credential).where(col(Credential.expires_at) <= now()))
    secret, life = f"pls_{secrets.token_urlsafe(32)}", _LIFETIMES.get(kind)
    session.add(Credential(kind=kind, name=name, digest=_digest(secret), expires_at=now() + life if life else None))
    return secret


def _find(session: Session, kind: Kind, secret: str) -> Credential | None:
    is_alive = or_(col(Credential.expires_at).is_(None), col(Credential.expires_at) > now())
    query = select(Credential).where(Credential.digest == _digest(secret), Credential.kind == kind, is_alive)
    return session.exec(query).first()


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _stored_hash() -> str | None:
    with reading() as session:
        stored: str | None = read_setting(session, _SETTING)
    return stored


def _matches(stored: str | None, password: str) -> bool:
    with _hashing, suppress(VerificationError):
        return stored is not None and _hasher.verify(stored, password)
    return False


def _require_length(password: str, owner: str) -> None:
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH:
        raise UserError(f"{owner} must have from {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH} characters")


def _hash(password: str) -> str:
    _require_length(password, "The password")
    with _hashing:
        return _hasher.hash(password)


def _replace_password(password: str) -> None:
    hashed = _hash(password)
    with writing() as session:
        _store(session, hashed)


def _store(session: Session, hashed: str) -> None:
    write_setting(session, _SETTING, hashed)
    end_sessions(session)
    log.info("The password was set, which ends every session")
