import json

import pytest

from pipeline_studio.common.errors import TryAgain, UserError
from pipeline_studio.sources.formats.records import parse_job
from pipeline_studio.sources.url import UrlSource
from tests.support.source_servers import Reply
from tests.support.studio import jobs

JOBS = jobs(5)


def serve(site, wrap):
    """Two jobs a page. `wrap` gets a page's jobs, its number and whether another follows."""

    def answer(request):
        query = request.query
        start = int(query.get("offset") or query.get("cursor") or 2 * int(query.get("page", 1)) - 2)
        reply = wrap(JOBS[start : start + 2], start // 2 + 1, start + 2 < len(JOBS))
        return reply if isinstance(reply, Reply) else Reply(reply, headers={"ETag": '"1"'})

    site.answer = answer


def read(site, query="", **settings):
    source = UrlSource(url=f"{site.url}/jobs?key=hush{query}", **settings)
    return [parse_job(raw)["id"] for part in source.parts() for _, raw in part.records]


def atom(some, page, more):
    link = f'<link rel="next" href="?page={page + 1}"/>' if more else ""
    entries = "".join(f"<entry><id>{each['id']}</id></entry>" for each in some)
    return f"<feed>{link}{entries}</feed>".encode()


STYLES = {
    "next": lambda some, page, more: {"results": some, "next": f"/jobs?page={page + 1}" if more else None},
    "links": lambda some, page, more: {"jobs": some, "_links": {"next": {"href": f"?page={page + 1}"}} if more else {}},
    "header": lambda some, page, more: Reply(
        some, headers={"Link": f'</jobs?page={page + 1}>; rel="next"'} if more else {}
    ),
    "total": lambda some, page, more: {"meta": {"total": 5}, "jobs": some},
    "offset": lambda some, page, more: {"offset": 2 * page - 2, "totalFound": 5, "content": some},
    "cursor": lambda some, page, more: {"jobs": some, "next_cursor": str(2 * page) if more else None},
    "has_more": lambda some, page, more: {"jobs": some, "has_more": more},
    "atom": atom,
}


@pytest.mark.parametrize("style", STYLES)
def test_every_page_is_read_with_the_first_ones_key(site, style):
    serve(site, STYLES[style])
    assert read(site) == [each["id"] for each in JOBS]
    assert [each.query["key"] for each in site.requests] == ["hush"] * 3


def test_a_page_number_in_the_address_is_counted_up_to_an_empty_page(site):
    serve(site, lambda some, page, more: some)
    assert (len(read(site, "&page=1")), len(read(site, "&page=1", follow_pages=False)), len(read(site))) == (5, 2, 2)
    serve(site, lambda some, page, more: JOBS)  # the server ignores it
    assert len(read(site, "&page=1")) == 5


@pytest.mark.parametrize(
    ("wrap", "words"),
    [
        (lambda some, page, more: {"jobs": JOBS[:2], "total": 5}, "only 2 of 5 jobs were read, and page 2 repeats"),
        (lambda some, page, more: {"jobs": some, "total": 9}, "only 5 of 9 jobs were read, and page 4 is empty"),
        (lambda some, page, more: {"jobs": some, "next": "?page=2"}, "page 2 links back"),
        (lambda some, page, more: {"jobs": some, "next": "https://other.example/2"}, "on another server"),
        (lambda some, page, more: {"jobs": some, "total": 6 - page}, "the list changed"),
        (lambda some, page, more: {"jobs": some, "total": 5} if page == 1 else Reply(status=404), "page 2: 127.0.0.1"),
    ],
)
def test_an_incomplete_read_says_so(site, wrap, words):
    serve(site, wrap)
    with pytest.raises((UserError, TryAgain), match=words):
        read(site)


def test_an_incomplete_read_removes_nothing_and_pages_are_never_taken_for_unchanged(studio, site):
    serve(site, STYLES["total"])
    studio.set_up(source={"type": "url", "url": f"{site.url}/jobs"})
    assert studio.sync()["written"] == 5
    site.faults["/jobs"] = [None, Reply(json.dumps({"error": "busy"}).encode())]
    assert studio.sync().pick("status", "removed") == ("failed", 0)
    assert not any(each.headers["If-None-Match"] for each in site.requests)
