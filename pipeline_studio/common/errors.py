"""The errors that cross layers. An error's type decides what happens next."""

from typing import Any


class UserError(Exception):
    """Something that the user can fix. The message names the cause and the place."""


class NotFound(UserError):
    pass


class Conflict(UserError):
    """What the caller saw is no longer current."""


class AlreadySyncing(Conflict):
    pass


class SettingError(ValueError):
    """Raised by a config model for an error at a known place in a setting's text."""

    def __init__(self, message: str, line: int, token: str | None) -> None:
        super().__init__(message)
        self.line, self.token = line, token


class TryAgain(Exception):
    """A temporary error: the work stays waiting and is retried later."""


class JobError(Exception):
    """This job cannot be processed; the others go on."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line  # in a template


class BadRecord(JobError):
    """A record that gives no job. Some of its fields may still say which job it is."""

    def __init__(self, message: str, fields: dict[str, Any]) -> None:
        super().__init__(message)
        self.fields = fields


def job_error(error: Exception) -> JobError:
    """Whatever goes wrong in the work on one job fails that job alone."""
    return error if isinstance(error, JobError) else JobError(f"unexpected {type(error).__name__}: {error!s:.200}")


class StopSync(Exception):
    """Nothing will work until the user acts. The message says how."""
