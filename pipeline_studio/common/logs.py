"""The log: one line an event, on stderr."""

import logging
import os
import time

from pipeline_studio.common.errors import UserError

_VARIABLE = "PIPELINE_STUDIO_LOG_LEVEL"
_LEVELS = ("debug", "info", "warning", "error")


class _OneLine(logging.Formatter):
    converter = staticmethod(time.gmtime)

    def formatMessage(self, record: logging.LogRecord) -> str:
        # Messages quote names and jobs, whose text must not forge a line or drive the terminal.
        return "".join(each if each.isprintable() else " " for each in super().formatMessage(record))


def set_up(default_level: str = "info") -> None:
    """Call once in each process. Libraries log only warnings, as their lower levels show addresses and headers."""
    level = os.environ.get(_VARIABLE, "").lower() or default_level
    if level not in _LEVELS:
        raise UserError(f"{_VARIABLE} must be one of {', '.join(_LEVELS)}")
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine("%(asctime)s %(levelname)s %(name)s: %(message)s", "%Y-%m-%dT%H:%M:%SZ"))
    logging.basicConfig(handlers=[handler], level=logging.ERROR if level == "error" else logging.WARNING)
    logging.getLogger("pipeline_studio").setLevel(level.upper())
    for chatty in ("elastic_transport", "urllib3"):  # they warn of each request that they retry
        logging.getLogger(chatty).setLevel(logging.ERROR)
