"""The public APIs of Greenhouse, Lever and Ashby, and how a board's address leads to them."""

import re
from typing import NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

from pipeline_studio.sources.producers import ashby, greenhouse, lever


class Provider(NamedTuple):
    name: str
    api: str
    path: str  # {} is the board's name
    query: str
    page_hosts: tuple[str, ...]
    fields: set[str]  # by which its records are recognised
    at_once: int = 3
    seconds_between: float = 0


_GREENHOUSE = Provider(
    "greenhouse",
    "https://boards-api.greenhouse.io",
    "/v1/boards/{}/jobs",
    "content=true&pay_transparency=true",
    ("boards.greenhouse.io", "job-boards.greenhouse.io", "boards.eu.greenhouse.io", "job-boards.eu.greenhouse.io"),
    greenhouse.TELLTALE_FIELDS,
)
_LEVER = Provider(
    "lever",
    "https://api.lever.co",
    "/v0/postings/{}",
    "mode=json",
    ("jobs.lever.co",),
    lever.TELLTALE_FIELDS,
    at_once=1,
    seconds_between=1,  # as its robots.txt asks
)
_LEVER_EU = _LEVER._replace(name="lever-eu", api="https://api.eu.lever.co", page_hosts=("jobs.eu.lever.co",))
_ASHBY = Provider(
    "ashby",
    "https://api.ashbyhq.com",
    "/posting-api/job-board/{}",
    "includeCompensation=true",
    ("jobs.ashbyhq.com",),
    ashby.TELLTALE_FIELDS,
)
_PROVIDERS = (_GREENHOUSE, _LEVER, _LEVER_EU, _ASHBY)
_NAME = r"(\w[\w.%+ -]*)"


class Board(NamedTuple):
    provider: Provider
    name: str
    api: str

    @property
    def key(self) -> str:
        return f"{self.provider.name}:{unquote(self.name)}"

    @property
    def url(self) -> str:
        return f"{self.api}{self.provider.path.format(self.name)}?{self.provider.query}"


def without_query(address: str) -> str:
    """It is never sent, and could hold a key. Only an embedded board's name stays."""
    start, _, query = address.strip().partition("?")
    return start + "".join(f"?{each}" for each in re.findall(r"(?:^|&)(for=[^&#]*)", query)[:1])


def parse_board(address: str) -> Board:
    """From the address of a board, of one of its jobs, or of its API on any server, such as a proxy."""
    url = urlsplit(address.strip() if "://" in address else f"https://{address.strip()}")
    if url.scheme not in ("http", "https") or not url.hostname or "@" in url.netloc or url.port == 0:
        raise ValueError("write an address that starts with https://, with no user name or password")
    server = f"{url.scheme}://{url.netloc}"
    for provider in sorted(_PROVIDERS, key=lambda each: each.api != server):
        if url.hostname in provider.page_hosts:
            first = url.path.lstrip("/").partition("/")[0]
            name = parse_qs(url.query).get("for", [""])[0] if first == "embed" else first
            if re.fullmatch(_NAME, name):
                return Board(provider, name, provider.api)
        elif match := re.fullmatch(f"(.*){provider.path.format(_NAME)}/?", url.path):
            return Board(provider, match[2], server + match[1])
    raise ValueError(
        f"“{url.netloc}{url.path}” is not a board. Write job-boards.greenhouse.io/NAME, jobs.lever.co/NAME "
        "or jobs.ashbyhq.com/NAME"
    )
