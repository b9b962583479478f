"""Whether a job is remote, where only its place or title says so."""

import re
from functools import lru_cache

from pipeline_studio.jobs.titles import title_remarks

REMOTE = (
    r"(?:(?:fully|full|100 ?%) )?(?:remote(?:ly)?(?:[ -](?:first|friendly))?|remot[oa]|t[ée]l[ée]travail|zdaln(?:a|ie))"
    r"|anywhere|worldwide|work from home|wfh|home[ -]?(?:based|office)|telecommute"
)
NOT_REMOTE = (
    r"(?:not?|non|partly|partially)[ -]remote|hybride?(?:[ -]remote)?|h[ií]brido|on[ -]?site|in[ -](?:office|person)"
)
_SAID = re.compile(rf"\b(?:{NOT_REMOTE}|(?P<remote>{REMOTE}))\b", re.IGNORECASE)
_REMARK = re.compile(rf"(?:[A-Z]{{2,5}}[ -])?(?i:{NOT_REMOTE}|{REMOTE})(?: in .+| only|[ -][A-Z]{{2,5}})?")
_LONGEST = 2000


def inferred_remote(location_text: str, title: str) -> bool | None:
    said = _says_remote(location_text[:_LONGEST])
    if said is None:  # a Remote Sensing Analyst is not remote
        return _says_remote(", ".join(filter(_REMARK.fullmatch, title_remarks(title))))
    return said


@lru_cache(maxsize=4096)
def _says_remote(text: str) -> bool | None:
    """One remote choice among several makes a job remote."""
    mentions = [bool(match["remote"]) for match in _SAID.finditer(text)]
    return any(mentions) if mentions else None
