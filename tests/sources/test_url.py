import gzip
import time
from email.utils import formatdate

import pytest

from pipeline_studio.common.errors import UserError
from pipeline_studio.services.forms import source_form
from pipeline_studio.services.sources.source_preview import preview_source
from pipeline_studio.services.sources.source_setup import get_source, save_source
from pipeline_studio.services.specs import SourceSpec
from pipeline_studio.sync.fetch.source import fetch
from tests.sources.test_tables import workbook
from tests.support.source_servers import Reply, Website, busy

SECRET = {"X-Token": "open-sesame"}


def table(count):
    return ("id,title\n" + "".join(f"{number},Job {number}\n" for number in range(count))).encode()


def set_up(studio, site, content=None, **settings):
    site.files["/jobs"] = content or table(3)
    studio.set_up(source={"type": "url", "url": f"{site.url}/jobs?key=hush", **settings})


@pytest.mark.parametrize(
    "content",
    [gzip.compress(table(1)), workbook(A=[["id", "title"], ["0", "Job 0"]]), b'[{"id": "0", "title": "Job 0"}]'],
    ids=["gzip", "xlsx", "json"],
)
def test_any_format_is_downloaded(studio, site, content):
    set_up(studio, site, content)
    studio.sync()
    assert studio.delivered() == {"0": {"id": "0", "title": "Job 0"}}


def test_an_unchanged_file_is_not_downloaded_again(studio, site):
    set_up(studio, site)
    assert studio.sync().pick("read", "written") == (3, 3)
    assert studio.sync().pick("status", "read", "unchanged", "removed") == ("succeeded", 3, 3, 0)
    site.files["/jobs"] = table(2)
    assert studio.sync().pick("read", "removed") == (2, 1)
    set_up(studio, site, table(2), id_prefix="x")
    studio.sync("--allow-removals")
    assert set(studio.delivered()) == {"x0", "x1"}


def test_a_file_with_unusable_records_is_read_each_time(studio, site):
    set_up(studio, site, table(2) + b",No id\n")
    assert [studio.sync()["failed"] for _ in range(2)] == [1, 1]


def test_a_cut_off_download_removes_nothing_and_is_not_taken_for_current(studio, site):
    whole = table(1000).replace(b"Job ", b"x" * 3000)
    set_up(studio, site, whole)
    studio.sync()
    changed = whole.replace(b"\n1,x", b"\n1,Cook")
    site.faults["/jobs"] = [Reply(changed, cut_at=changed.index(b"900,"))]
    report = studio.sync()
    assert report.pick("status", "written", "removed") == ("failed", 1, 0)
    assert "cut short" in report["message"]
    assert studio.sync().pick("status", "written") == ("succeeded", 1)
    assert studio.delivered()["1"]["title"].startswith("x")


def test_passing_faults_are_retried(studio, site):
    set_up(studio, site)
    site.faults["/jobs"] = [busy(429), busy(), None, busy(429, seconds=3600), Reply(status=404)]
    assert studio.sync()["written"] == 3
    throttled, missing = fetch(1, print), fetch(1, print)
    assert (throttled.is_worth_retrying, throttled.stored, missing.is_worth_retrying, missing.stored) == (
        True,
        3,
        False,
        3,
    )
    assert missing.errors == ["127.0.0.1 answered 404 Not Found. Check the address"]


def test_secrets_follow_a_redirect_only_on_their_own_server(studio, site):
    site.required_headers = SECRET
    set_up(studio, site, headers=SECRET)
    site.files["/moved"] = table(3)
    with Website() as other:
        other.files["/jobs"] = table(4)
        site.faults["/jobs"] = [Reply(status=302, headers={"Location": to}) for to in ("/moved", f"{other.url}/jobs")]
        assert [studio.sync()["read"] for _ in range(2)] == [3, 4]
        assert [each.headers["X-Token"] for each in other.requests] == [None]


def test_secrets_are_never_shown(studio, site):
    site.required_headers = {"X-Token": "another"}
    set_up(studio, site, headers=SECRET)
    report = studio.sync()
    assert "401 Unauthorized" in report["message"]
    assert "hush" not in report["message"]
    misnamed = studio.apply(
        sources=[{"name": "x", "type": "url", "url": site.url, "headers": {"A: open-sesame": None}}]
    )
    assert "a header's name" in misnamed.stderr
    shown = [report["message"], report.errors, misnamed.stderr, studio.command("export").stdout, str(source_form(1))]
    assert "open-sesame" not in "".join(shown)


def test_a_saved_secret_is_kept_but_not_sent_to_a_new_server(studio, site):
    site.required_headers = SECRET
    set_up(studio, site, headers=SECRET)
    spec = get_source(1).spec()
    save_source(1, spec)
    assert preview_source(1, spec).message == "Read 3 jobs."
    with Website() as other, pytest.raises(UserError, match="enter its secrets again"):
        preview_source(1, SourceSpec(type="url", settings=spec.settings | {"url": other.url}))
    assert other.requests == []


def test_a_pause_that_is_asked_for_is_kept_in_either_spelling(studio, site, pauses):
    set_up(studio, site)
    site.faults["/jobs"] = [busy(429, seconds=20), busy(seconds=formatdate(time.time() + 50, usegmt=True))]
    assert studio.sync()["written"] == 3
    assert pauses == [20, pytest.approx(50, abs=10)]
