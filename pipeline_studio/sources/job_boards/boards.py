"""The public APIs of the job board providers, and how a board's address leads to them."""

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
    fields: set[str]  # by which its converter recognises a record
    at_once: int = 3
    seconds_between: float = 0
    producer: str = ""  # for the mapper, where it has no converter
    own_hosts: str = ""  # a pattern for the host that each board has, whose group is the board's name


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
WORKABLE = Provider(
    "workable",
    "https://apply.workable.com",
    "/api/v1/widget/accounts/{}",
    "details=true",
    ("apply.workable.com",),
    set(),
    at_once=1,
    seconds_between=5,  # eight calls in 40 seconds are known to draw a 429
    producer="workable",
    own_hosts=r"(?!apply\.|www\.|jobs\.)([\w-]+)\.workable\.com",
)
# These serve a board from its own host, which may be the employer's domain.
PERSONIO = Provider(
    "personio", "", "/xml", "", (), set(), producer="xml", own_hosts=r"([\w-]+)\.jobs\.personio\.(?:de|com)"
)
TEAMTAILOR = Provider(
    "teamtailor",
    "",
    "/jobs.json",
    "",
    (),
    set(),
    producer="teamtailor",
    own_hosts=r"([\w-]+)(?:\.na)?\.teamtailor\.com",
)
RECRUITEE = Provider(
    "recruitee", "", "/api/offers/", "", (), set(), producer="recruitee", own_hosts=r"([\w-]+)\.recruitee\.com"
)
_PROVIDERS = (_GREENHOUSE, _LEVER, _LEVER_EU, _ASHBY, WORKABLE, PERSONIO, TEAMTAILOR, RECRUITEE)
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
        return f"{self.api}{self.provider.path.format(self.name)}?{self.provider.query}".removesuffix("?")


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
    path = url.path.replace("/api/accounts/", "/api/v1/widget/accounts/").replace("/jobs.rss", "/jobs.json").rstrip("/")
    for provider in _PROVIDERS:
        if provider.own_hosts and (match := re.fullmatch(provider.own_hosts, url.hostname)):
            return Board(provider, match[1], provider.api or server)
    for provider in sorted(_PROVIDERS, key=lambda each: each.api != server):
        if not provider.api:
            if path.endswith(end := provider.path.rstrip("/")):
                return Board(provider, url.hostname + path.removesuffix(end), server + path.removesuffix(end))
        elif match := re.fullmatch(f"(.*){provider.path.format(_NAME)}", path):
            return Board(provider, match[2], provider.api if url.hostname == "www.workable.com" else server + match[1])
        elif url.hostname in provider.page_hosts:
            first = path.lstrip("/").partition("/")[0]
            name = parse_qs(url.query).get("for", [""])[0] if first == "embed" else first
            if re.fullmatch(_NAME, name) and (provider, name) != (WORKABLE, "j"):  # a link to one job names no board
                return Board(provider, name, provider.api)
    raise ValueError(
        f"“{url.netloc}{url.path}” is not a board. Write job-boards.greenhouse.io/NAME, jobs.lever.co/NAME, "
        "jobs.ashbyhq.com/NAME, apply.workable.com/NAME, NAME.jobs.personio.de, NAME.teamtailor.com "
        "or NAME.recruitee.com"
    )
