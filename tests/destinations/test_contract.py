"""What every destination promises. A case that cannot apply to one is skipped in targets.py, with the reason."""

import logging

import pytest

from pipeline_studio.common import retrying
from pipeline_studio.common.errors import StopSync
from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.destinations.base import Limits
from pipeline_studio.destinations.shared import waiting
from pipeline_studio.destinations.shared.isolation import TRIALS
from tests.destinations.targets import THEIRS, WRONG_SECRET, configured, only
from tests.support.destination_stand_ins import Reply
from tests.support.studio import chain, jobs, keep, liquid

AWKWARD_IDS = [
    *("req/42[b]", "req/42(b)", "https://jobs.example/7?a=1#b", "é", "求人", "007", "7", "A", "a", "a b", "a,b"),
    *("..", "_all", "*", "%s", "x'); --", 'q"\\', "line\nbreak", "x" * 600, "x" * 601, "é" * 300),
]
with_a_pipeline = only(*(name for name, kind in DESTINATION_TYPES.items() if not kind.pipeline_refusal))
over_http = only("algolia", "elasticsearch", "meilisearch", "webhook")


def held(target):
    return sorted(target.documents(), key=lambda document: document.get("title", ""))


def in_order(records):
    return sorted(records, key=lambda record: record["title"])


def test_a_document_is_replaced_whole(studio, target):
    first = {"id": "a", "internal_job_id": 9, "salary": 90000, "team": "Ops", "company": {"name": "Ö’s", "url": "u"}}
    studio.set_up([first], destination=target.settings)
    studio.sync()
    assert held(target) == [first]
    second = {"id": "a", "salary": None, "company": {"name": "Ö’s"}}
    studio.write_jobs([second])
    assert studio.sync().pick("status", "written") == ("succeeded", 1)
    assert held(target) == [second]
    assert studio.sync()["written"] == 0


def test_only_our_documents_are_removed(studio, target):
    studio.set_up(jobs(3), destination=target.settings)
    studio.sync()
    target.add_theirs()
    studio.write_jobs(jobs(2))
    assert studio.sync().pick("status", "removed") == ("succeeded", 1)
    assert held(target) == [*jobs(2), THEIRS]
    studio.write_jobs([])
    assert studio.sync().pick("status", "removed") == ("held", 0)
    assert held(target) == [*jobs(2), THEIRS]
    assert studio.sync("--allow-removals")["removed"] == 2
    assert held(target) == [THEIRS]


def test_awkward_ids(studio, target):
    awkward = [{"id": each, "title": f"Odd {at}"} for at, each in enumerate(AWKWARD_IDS)]
    studio.set_up(awkward + jobs(80), destination=target.settings)
    assert studio.sync()["written"] == len(held(target)) == len(awkward) + 80
    assert studio.sync()["written"] == 0
    assert studio.sync("--full")["written"] == len(held(target)) == len(awkward) + 80
    studio.write_jobs(jobs(80))
    assert studio.sync()["removed"] == len(awkward)
    assert held(target) == in_order(jobs(80))


ODD_FIELDS = {
    "nul": {"text": "a\0b", "key\0": 1},
    "replacement character": {"text": "a\ufffdb"},
    "huge integer": {"number": 2**70 + 1},
    "beyond floats": {"number": 10**400},
    "empty key": {"": 1, "inner": {"": 2}},
}
# What a destination makes of them, where it does not keep them: other fields, or the reason why it refuses the job.
ODD_RESULTS = {
    ("elasticsearch", "beyond floats"): "failed to parse",
    ("elasticsearch", "empty key"): "empty string",
    ("meilisearch", "huge integer"): {"number": pytest.approx(2**70, rel=1e-15)},
    ("meilisearch", "beyond floats"): "number out of range",
    ("postgresql", "nul"): {"text": "a\ufffdb", "key\ufffd": 1},
}


@pytest.mark.parametrize("oddity", ODD_FIELDS)
def test_odd_values_have_the_documented_result(studio, target, oddity):
    result = ODD_RESULTS.get((target.settings["type"], oddity), ODD_FIELDS[oddity])
    studio.set_up(jobs(1) + jobs(1, start=1, **ODD_FIELDS[oddity]), destination=target.settings)
    report = studio.sync()
    if isinstance(result, str):
        assert (report.pick("status", "failed"), held(target)) == (("partial", 1), jobs(1))
        assert result in report.errors
    else:
        assert (report["message"], report.errors, held(target)) == ("", "", jobs(1) + jobs(1, start=1, **result))


def test_one_bad_document_among_a_thousand(studio, target):
    fields, reason = target.bad_fields()
    records = jobs(1000)
    records[617] |= fields
    studio.set_up(records, destination=target.settings)
    report = studio.sync()
    assert report.pick("status", "written", "failed") == ("partial", 999, 1)
    assert report.errors.startswith("j617 failed at “destination”")
    assert reason in report.errors
    assert held(target) == in_order(records[:617] + records[618:])
    assert studio.sync("--retry-failed").pick("status", "written", "failed") == ("partial", 0, 1)


def test_a_refused_change_leaves_the_earlier_document(studio, target):
    fields, _ = target.bad_fields()
    studio.set_up(jobs(2), destination=target.settings)
    studio.sync()
    studio.write_jobs(jobs(1) + jobs(1, start=1, **fields))
    assert studio.sync().pick("status", "failed") == ("partial", 1)
    assert held(target) == jobs(2)


@over_http
def test_a_request_that_is_too_large_is_split(studio, target):
    target.front.fault = lambda request: (
        len(request.body) > 5_000 and Reply(413, b"<h1>Too large</h1>", {"content-type": "text/html"})
    )
    studio.set_up(jobs(200) + jobs(1, start=200, description="x" * 6_000), destination=target.settings)
    report = studio.sync()
    assert report.pick("written", "failed") == (200, 1)
    assert report.errors.startswith("j200 failed")
    assert held(target) == in_order(jobs(200))


@only("meilisearch", "postgresql", "webhook")  # the others say which documents are bad in one answer
def test_refusing_everything_stops_the_sync(studio, target):
    fields, reason = target.bad_fields()
    studio.set_up(jobs(1000, **fields), destination=target.settings)
    report = studio.sync()
    assert report.pick("status", "written", "failed") == ("failed", 0, 0)
    assert f"refused each of {TRIALS} documents" in report["message"]
    assert reason in report["message"]
    studio.write_jobs(jobs(1000))
    assert studio.sync()["written"] == 1000


@only("postgresql", "webhook")
def test_many_documents_that_are_still_bad_are_listed_again(studio, target):
    fields, _ = target.bad_fields()
    studio.set_up(jobs(150, **fields) + jobs(850, start=150), destination=target.settings)
    assert studio.sync().pick("status", "failed") == ("partial", 150)
    assert studio.sync("--retry-failed").pick("status", "failed") == ("partial", 150)


@over_http
def test_refusing_every_request_takes_few_of_them(studio, target):
    refusal = Reply(400, {"message": "No", "code": "malformed_payload", "error": {"reason": "No"}})
    target.front.fault = lambda request: target.is_write(request) and refusal
    studio.set_up(jobs(1000), destination=target.settings)
    assert studio.sync().pick("status", "failed") == ("failed", 0)
    assert len(target.sizes_of_writes()) <= TRIALS + 1


def test_brief_throttling_is_waited_out(studio, target, monkeypatch):
    target.throttle()
    pauses = []
    monkeypatch.setattr(
        retrying, "pause", lambda seconds: (pauses.append(seconds), len(pauses) == 2 and target.recover())
    )
    studio.set_up(jobs(5), destination=target.settings)
    assert studio.sync().pick("status", "written") == ("succeeded", 5)
    assert (len(pauses), held(target)) == (2, jobs(5))


def test_lasting_throttling_leaves_jobs_waiting(studio, target, pauses):
    target.throttle()
    studio.set_up(jobs(5), destination=target.settings)
    report = studio.sync()
    assert report.pick("status", "written", "failed") == ("failed", 0, 0)
    assert "Jobs stay waiting" in report["message"]
    assert len(pauses) == waiting.with_retries.attempts - 1
    target.recover()
    assert studio.sync()["written"] == len(held(target)) == 5


@over_http
def test_a_passing_server_error_is_waited_out(studio, target):
    faults = [Reply(503, b"<h1>Unavailable</h1>", {"content-type": "text/html"})]
    target.front.fault = lambda request: target.is_write(request) and faults and faults.pop()
    studio.set_up(jobs(5), destination=target.settings)
    assert studio.sync().pick("status", "written") == ("succeeded", 5)
    assert (faults, held(target)) == ([], jobs(5))


@over_http
def test_retry_after_is_honoured(studio, target, pauses):
    faults = [Reply(429, {}, {"retry-after": wait}) for wait in ("3600", "17")]
    target.front.fault = lambda request: target.is_write(request) and faults.pop()
    studio.set_up(jobs(5), destination=target.settings)
    assert "Jobs stay waiting" in studio.sync()["message"]
    assert (pauses, faults) == ([17], [])


def test_bad_credentials_stop_the_sync_and_are_never_shown(studio, target, caplog):
    caplog.set_level(logging.DEBUG)
    wrong = target.wrong_credentials()
    studio.set_up(jobs(5), destination=wrong)
    report = studio.sync()
    assert report.pick("status", "written", "failed") == ("failed", 0, 0)
    assert "refused" in report["message"]
    assert "stay waiting" not in report["message"]
    with pytest.raises(StopSync, match="refused") as error:
        configured(wrong).check()
    shown = [report["message"], report.errors, str(error.value), caplog.text, studio.command("export").stdout]
    assert WRONG_SECRET not in "".join(shown)
    assert configured(wrong).address() == configured(target.settings).address()
    studio.set_up(destination=target.settings)
    assert studio.sync()["written"] == len(held(target)) == 5


def test_a_write_that_is_accepted_and_then_fails_is_sent_again(studio, target):
    studio.set_up(jobs(5), destination=target.settings)
    reason = target.fail_after_accepting()
    report = studio.sync()
    assert report.pick("status", "written", "failed") == ("failed", 0, 0)
    assert reason in report["message"]
    assert held(target) == []
    target.recover()
    assert studio.sync().pick("status", "written") == ("succeeded", 5)
    assert held(target) == jobs(5)


@pytest.mark.parametrize(
    ("limits", "batches"), [(Limits(4, 10**6), 3), (Limits(100, 7_000), 4)], ids=["count", "bytes"]
)
def test_batches_are_bounded(studio, target, monkeypatch, limits, batches):
    monkeypatch.setattr(type(configured(target.settings)), "limits", limits)
    studio.set_up(jobs(12, description="x " * 1_000), destination=target.settings)
    assert studio.sync()["written"] == len(held(target)) == 12
    sizes = target.sizes_of_writes()
    assert len(sizes) >= batches
    assert max(sizes) <= min(limits.batch_bytes, limits.batch_documents * 2_200)


def test_a_deleted_index_is_refilled(studio, target):
    studio.set_up(jobs(5), destination=target.settings)
    studio.sync()
    target.empty()
    assert studio.sync()["written"] == len(held(target)) == 5


def test_removing_what_is_not_there_is_fine(target, stack):
    connection = configured(target.settings).connect()
    stack.callback(connection.close)
    connection.remove(["never written"])
    assert held(target) == []


@with_a_pipeline
def test_a_resync_in_which_every_job_fails_empties_nothing(studio, target):
    studio.set_up(jobs(50), destination=target.settings)
    studio.sync()
    studio.set_up(pipeline=chain(liquid('{"title": {{ data.title }}}')), destination=target.settings)
    assert studio.sync("--full").pick("failed", "removed") == (50, 0)
    assert held(target) == in_order(jobs(50))


@with_a_pipeline
def test_a_job_keeps_its_identity_through_a_pipeline(studio, target):
    pipeline = chain(keep("remote", "equals", True), liquid('{"title": "{{ data.title }}"}'))
    studio.set_up(pipeline=pipeline, records=[], destination=target.settings)
    for title, remote, expected in [("A", True, "AZ"), ("B", True, "BZ"), ("B", False, "Z"), ("B", True, "BZ")]:
        studio.write_jobs([{"id": "a", "title": title, "remote": remote}, {"id": "z", "title": "Z", "remote": True}])
        assert studio.sync()["status"] == "succeeded"
        assert held(target) == [{"title": each} for each in expected]


def test_a_check_says_what_is_there_and_changes_nothing(studio, target):
    destination = configured(target.settings)
    before, after = {"file": ("does not exist yet", "can be written"), "webhook": ("accepted",) * 2}.get(
        target.settings["type"], ("does not exist yet", "holds 3 documents")
    )
    assert before in destination.check()
    assert before in destination.check()
    studio.set_up(jobs(3), destination=target.settings)
    studio.sync()
    assert held(target) == jobs(3)
    assert after in destination.check()
    assert held(target) == jobs(3)


@only("algolia", "elasticsearch", "meilisearch")
def test_a_check_notices_a_key_that_may_only_read(target):
    target.add_theirs()
    refusal = Reply(403, {"message": "Not allowed", "error": {"type": "security_exception"}})
    target.front.fault = lambda request: target.is_write(request) and refusal
    with pytest.raises(StopSync, match="refused"):
        configured(target.settings).check()


@only("algolia", "elasticsearch", "meilisearch")
@pytest.mark.parametrize("reply", [Reply(200, b"<h1>Hi</h1>", {"content-type": "text/html"}), Reply(200, {"a": 1})])
def test_the_url_of_something_else_is_named(target, reply):
    target.front.fault = lambda request: reply
    with pytest.raises(StopSync, match=r"Check the (proxy )?URL"):
        configured(target.settings).check()


@over_http
def test_an_unreachable_service_leaves_jobs_waiting(studio, target, stack):
    stack.close()
    studio.set_up(jobs(3), destination=target.settings)
    report = studio.sync()
    assert report.pick("status", "failed") == ("failed", 0)
    assert "cannot be reached" in report["message"]
    assert "Jobs stay waiting" in report["message"]
