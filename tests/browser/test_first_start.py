import json

import httpx
import pytest
from playwright.sync_api import expect

from tests.browser.actions import follow, press, sync, upload_source
from tests.support.servers import Dashboard, wait_until
from tests.support.studio import jobs


def test_a_newcomer_searches_the_demo(page):
    page.goto("/")
    follow(page, "Search the demo jobs")
    expect(page.get_by_role("status")).to_contain_text("200 jobs")
    page.get_by_label("Search").fill("エンジニア")
    expect(page.locator("article")).to_have_count(1)
    page.get_by_text("Document", exact=True).click()
    expect(page.locator("article pre")).to_contain_text('"slug"')

    with page.expect_download() as download:
        press(page, "Download NDJSON")
    documents = [json.loads(line) for line in download.value.path().read_bytes().splitlines()]
    assert len({each["slug"] for each in documents}) == 200


def test_the_demo_has_facets_and_orders(page):
    page.goto("/feeds/1/search")
    remote = page.get_by_role("group", name="Remote").locator("label", has_text="Yes")
    count = remote.locator(".muted").inner_text()
    remote.click()
    expect(page.get_by_role("status")).to_contain_text(f"{count} jobs")
    page.get_by_label("Sort by").select_option(label="Title, descending")
    titles = page.locator("article h2")
    wait_until(lambda: (shown := [each.casefold() for each in titles.all_inner_texts()]) == sorted(shown, reverse=True))
    press(page, "Clear filters")
    expect(page.get_by_role("status")).to_contain_text("200 jobs")


def test_an_attached_pipeline_cannot_be_deleted(page):
    page.goto("/pipelines")
    press(page, "Delete Demo pipeline")
    expect(page.get_by_text("is attached to “Demo”")).to_be_visible()


def test_a_deleted_demo_stays_deleted(browser, tmp_path, preloader):
    server = Dashboard(tmp_path, preloader=preloader)
    with server.running(), server.new_page(browser) as page:
        page.goto("/")
        press(page, "Delete the demo")
        press(page, "Delete")
        expect(page.get_by_text("No feeds yet")).to_be_visible()
    with server.running(), server.new_page(browser) as page:
        for path, words in {
            "/": "No feeds yet",
            "/pipelines": "No pipelines yet",
            "/sources": "No sources yet",
        }.items():
            page.goto(path)
            expect(page.get_by_text(words)).to_be_visible()


def test_a_damaged_upload_is_refused_with_its_line(page, studio):
    studio.jobs_file.write_text('{"id": 1}\n{"id": 2}\n{"id"')
    page.goto("/sources")
    upload_source(page, "Broken", studio.jobs_file)
    expect(page.get_by_role("alert")).to_contain_text("line 3: not valid JSON")


def test_held_removals_are_shown_and_then_allowed(page, studio):
    studio.set_up([*jobs(30), {"title": "Nameless"}], every_minutes=None)
    page.goto("/feeds/2")
    assert sync(page, status="Some jobs failed")["written"] == 30
    press(page.get_by_role("region", name="Push log"), "See the failed jobs")
    expect(page.get_by_role("dialog")).to_contain_text("Nameless")
    press(page, "Close")

    studio.write_jobs(jobs(1))
    sync(page, status="Held")
    expect(page.get_by_role("region", name="Destination")).to_contain_text("Job 1 (j1)")
    assert sync(page, "Remove 29 from the destination")["removed"] == 29


def test_foreign_hosts_and_origins_are_refused(dashboard):
    upgrade = {
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
    }
    requests = {"/": {}, "/api/v1/pipelines/1": {}, "/ping": {}, "/_event/?EIO=4&transport=websocket": upgrade}

    def statuses(headers):
        found = []
        for path, more in requests.items():
            with dashboard.http.stream("GET", path, headers=headers | more) as reply:
                found.append(reply.status_code)
        return found

    assert statuses({"Origin": dashboard.url}) == [200, 200, 200, 101]
    for foreign in (
        {"Host": "evil.example"},
        {"Origin": "http://evil.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ):
        assert statuses(foreign) == [403] * 4
    with pytest.raises(httpx.ConnectError):  # another loopback address, which a bind to every interface would answer
        httpx.get(f"http://127.0.0.2:{dashboard.port}/ping")
