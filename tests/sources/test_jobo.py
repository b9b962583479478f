import pytest

from pipeline_studio.common.errors import UserError
from pipeline_studio.services.sources.source_preview import preview_source
from pipeline_studio.services.sources.source_setup import approve_spending, list_sources, save_source
from pipeline_studio.services.specs import SourceSpec
from tests.support.source_servers import JOBO_KEY, Reply, busy


def backfilled(studio, jobo, ids="abcde"):
    jobo.post(*ids)
    jobo.wait(hours=1)
    studio.set_up(source=jobo.settings(backfill_limit=100, batch_size=2))
    assert studio.sync().pick("status", "written") == ("succeeded", len(ids))
    jobo.requests.clear()


def approve():
    (view,) = list_sources()
    approve_spending(view.row.id, view.question)


def test_saving_and_testing_spend_nothing(jobo):
    jobo.post("a")
    form = SourceSpec(name="Jobo", **jobo.settings(backfill_limit=100))
    assert "accepts the key" in preview_source(None, form).message
    save_source(None, form)
    assert jobo.feed_requests() == []


def test_the_first_scan_waits_with_its_price(studio, jobo):
    jobo.post(*(f"r{number}" for number in range(1200)))
    jobo.post("x", workplace_type="Hybrid")
    filters = {"work_models": ["remote"], "locations": [{"country": "Germany"}]}
    studio.set_up(source=jobo.settings(**filters, more_filters={"exclude_sources": ["ashby"]}, backfill_limit=0))
    for _ in range(2):
        report = studio.sync("--allow-removals")
        assert report.pick("status", "written") == ("held", 0)
        assert "about 1,200 jobs, for up to 3,600 credits ($3.60)" in report["message"]
        assert "backfill_limit" in report["message"]
    assert jobo.feed_requests() == [
        filters | {"exclude_sources": ["ashby"], "description_format": "html", "batch_size": 1}
    ]
    with pytest.raises(UserError, match="estimate has changed"):
        approve_spending(1, "about 3 jobs")
    approve()
    assert (studio.sync().pick("status", "written"), len(jobo.billed)) == (("succeeded", 1200), 1200)


def test_a_scan_is_allowed_from_the_command_line_only_after_its_quote(studio, jobo):
    jobo.post("a", "b")
    studio.set_up(source=jobo.settings(backfill_limit=0))
    assert studio.sync("--allow-scan")["status"] == "held"
    assert studio.sync("--allow-scan")["status"] == "succeeded"


def test_a_job_keeps_its_fields_and_gains_the_shape(studio, jobo):
    jobo.post("z", company=None, description=None, locations=[], qualifications=None)
    jobo.post("a")
    studio.set_up(source=jobo.settings(backfill_limit=2))
    studio.sync()
    job, bare = studio.delivered()["a"], studio.delivered()["z"]
    assert (job["normalized_title"], job["description"], job["tags"]) == ("engineer", "<p>Build</p>", ["sql"])
    assert job["company"]["url"] == job["company"]["website"] == "https://larkfield.example"
    assert job["location"] == {"city": "Leipzig", "state": "Saxony", "country": "DE"}
    assert (job["locations"][0]["latitude"], job["is_remote"], job["published_at"]) == (51.34, True, job["created_at"])
    assert (bare["company"]["name"], bare["location"]["city"], bare["tags"]) == (None, None, [])


def test_later_reads_take_changes_and_expiries(studio, jobo):
    backfilled(studio, jobo, "abcdefgh")
    jobo.post("a", title="Changed")
    jobo.post("new")
    jobo.expire("b", "c", "d", "e")
    jobo.post("e")
    jobo.wait(hours=1)
    assert studio.sync().pick("status", "read", "removed") == ("succeeded", 3, 3)
    assert jobo.feed_requests()[0]["updated_after"] == "2026-06-01T00:45:00Z"
    assert (set(studio.delivered()), studio.delivered()["a"]["title"]) == ({*"aefgh", "new"}, "Changed")


def test_a_broken_scan_goes_on_from_its_cursor_and_misses_no_edit(studio, jobo):
    jobo.post(*"abcde")
    jobo.wait(hours=1)
    studio.set_up(source=jobo.settings(backfill_limit=100, batch_size=2))
    jobo.faults[jobo.FEED] = [None, busy(429), None, *[busy()] * 3]
    assert studio.sync().pick("status", "written") == ("failed", 2)
    jobo.post("a", title="Changed")
    jobo.wait(hours=5)
    assert studio.sync().pick("status", "read", "removed") == ("succeeded", 3, 0)
    assert studio.sync().pick("read", "written") == (1, 1)


def test_a_lost_cursor_starts_the_scan_again(studio, jobo):
    backfilled(studio, jobo)
    jobo.post(*"vwxyz")
    jobo.faults[jobo.FEED] = [None, busy(seconds=3600)]
    assert studio.sync()["written"] == 2
    jobo.forget_cursors()
    assert studio.sync().pick("status", "written") == ("succeeded", 3)


def test_a_gap_of_over_a_week_offers_a_rescan(studio, jobo):
    backfilled(studio, jobo)
    jobo.expire("a")
    jobo.wait(days=8)
    report = studio.sync()
    assert report.pick("status", "removed") == ("held", 0)
    assert "A full rescan would read about 4 jobs, for up to 12 credits" in report["message"]
    approve()
    jobo.faults[jobo.FEED] = [None, busy(seconds=3600)]
    assert studio.sync().pick("status", "removed") == ("failed", 0)
    assert studio.sync().pick("status", "removed") == ("succeeded", 1)
    assert set(studio.delivered()) == set("bcde")


def test_new_filters_are_priced_again_but_a_new_batch_size_is_not(studio, jobo):
    backfilled(studio, jobo)
    studio.set_up(source=jobo.settings(batch_size=5))
    assert studio.sync()["status"] == "succeeded"
    studio.set_up(source=jobo.settings(work_models=["remote"], backfill_limit=4))
    assert studio.sync().pick("status", "removed") == ("held", 0)
    studio.set_up(source=jobo.settings(work_models=["remote"], backfill_limit=5))
    assert studio.sync().pick("status", "read") == ("succeeded", 5)


def test_an_empty_wallet_stops_the_scan_but_not_the_expiries(studio, jobo):
    backfilled(studio, jobo)
    jobo.credits = 5
    jobo.expire("a")
    report = studio.sync()
    assert (report.pick("status", "removed"), len(jobo.feed_requests())) == (("failed", 1), 1)
    assert "needs 6 credits for a page, and the wallet has 5. Top it up at https://jobo.example" in report["message"]


def test_a_page_whose_billing_is_unconfirmed_is_not_asked_for_again_unasked(studio, jobo):
    backfilled(studio, jobo)
    jobo.faults[jobo.FEED] = [Reply(status=503, headers={"X-Billing-Status": "unconfirmed"})]
    assert ([studio.sync()["status"] for _ in range(2)], len(jobo.feed_requests())) == (["held", "held"], 1)
    approve()
    assert studio.sync()["status"] == "succeeded"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"api_key": JOBO_KEY + "x"}, r"401 Unauthorized \(… is unknown\). Check the API key"),
        ({"api_key": "jbe_test_1"}, "test key cannot read the feed"),
        ({"work_models": ["Remote"]}, "must be “remote”"),
        ({"more_filters": {"cursor": "x"}}, "“cursor” cannot be set here"),
    ],
)
def test_refusals_say_what_to_do(jobo, settings, words):
    with pytest.raises(UserError, match=words):
        preview_source(None, SourceSpec(**jobo.settings(**settings)))
