from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from pipeline_studio.services.feeds.feed_status import get_feed
from pipeline_studio.services.jobs import lookup
from tests.support.clock import days_later
from tests.support.studio import chain, jobs, keep, liquid

NOON = datetime(2030, 6, 30, 12, tzinfo=UTC)


@pytest.fixture(autouse=True)
def at_noon():
    """These tests speak of today, so midnight must not pass between collecting and running them."""
    with time_machine.travel(NOON):
        yield


def in_days(days):
    return (NOON + timedelta(days=days)).isoformat()


def test_jobs_go_as_time_passes_though_they_never_changed(studio):
    closing, ageing, lasting, over, *_ = records = jobs(8)
    closing["expires_at"], ageing["published_at"], lasting["published_at"] = in_days(2), in_days(-25), in_days(-1)
    over["expires_at"] = in_days(-1)
    studio.set_up(records, chain(liquid('{"t": "{{ data.title }}"}')), max_age_days=30)
    assert studio.sync().pick("written", "filtered") == (7, 1)
    with days_later(3):
        assert studio.sync().pick("written", "removed") == (0, 1)
    with days_later(6):
        assert studio.sync().pick("written", "removed") == (0, 1)
        assert studio.sync("--full")["written"] == 5
        assert sorted(studio.delivered()) == ["j2", "j4", "j5", "j6", "j7"]
        (found,) = lookup.find(1, "j0")
        assert (found.state, found.node) == ("filtered", "feed expiry")

        closing["expires_at"] = in_days(20)
        studio.set_up(records, chain(liquid('{"t": "{{ data.title }}"}')), max_age_days=60)
        studio.sync()
        assert len(studio.delivered()) == 7


def test_mass_expiry_is_held(studio):
    studio.set_up(jobs(20, expires_at=in_days(1)) + jobs(1, start=20))
    studio.sync()
    with days_later(2):
        assert studio.sync().pick("status", "removed") == ("held", 0)
        assert studio.sync().pick("status", "removed") == ("held", 0)
        assert studio.sync("--allow-removals").pick("status", "removed") == ("succeeded", 20)


@pytest.mark.parametrize(
    "value",
    [
        None,
        "",
        0,
        "0",
        "0000-00-00",
        "1970-01-01T00:00:00Z",
        "until filled",
        in_days(0)[:10],
        in_days(0)[:7],
        in_days(0)[:10].replace("-", ""),
        "Mon, 01 Jan 0001 00:00:00 +0000",
        "Mon, 30 Nov -0001 00:00:00 +0000",
        "9999-12-31T23:59:59-05:00",
        253402300799,
    ],
)
def test_a_job_with_no_real_end_or_on_its_last_day_stays(studio, value):
    studio.set_up(jobs(1, expires_at=value, published_at=in_days(0)), max_age_days=1)
    assert studio.sync()["written"] == 1


def test_an_ambiguous_end_fails_the_job(studio):
    studio.set_up(jobs(1, expires_at="03/04/2099"))
    report = studio.sync()
    assert report["failed"] == 1
    assert "expires_at" in report.errors


FEATURED = liquid(
    "{% assign today = 'now' | date: '%s' | plus: 0 %}{% assign until = data.until | date: '%s' | plus: 0 %}"
    '{"featured": {% if today < until %}true{% else %}false{% endif %}}'
)


def test_a_template_that_reads_the_clock_runs_again_each_day_and_sends_only_changes(studio):
    studio.set_up([*jobs(1, until=in_days(2)), *jobs(9, start=1, until=in_days(90))], chain(FEATURED))
    studio.sync()
    studio.set_up(pipeline=chain(liquid('{"later": "version"}')))  # published with no resync
    with days_later(3):
        assert studio.sync().pick("status", "written", "unchanged") == ("succeeded", 1, 9)
        assert (studio.delivered()["j0"], studio.delivered()["j1"]) == ({"featured": False}, {"featured": True})
        studio.sync()
        assert get_feed(1).runs[0].to_run == 0


def test_a_filter_on_the_clock_removes_and_adds_documents(studio):
    pipeline = chain(FEATURED, keep("featured", "equals", False))
    studio.set_up([*jobs(1, until=in_days(2)), *jobs(2, start=1, until=in_days(-90))], pipeline)
    assert studio.sync()["written"] == 2
    with days_later(3):
        assert studio.sync().pick("written", "removed") == (1, 0)
    with days_later(1):
        assert studio.sync().pick("written", "removed") == (0, 1)
