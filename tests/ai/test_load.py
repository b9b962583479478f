"""Many jobs at once: the budget, the estimate, throttling and outages."""

import subprocess
import sys

import pytest

from pipeline_studio.services.preview.estimates import estimate_feed
from pipeline_studio.store import spending
from tests.support.openrouter import COST, ai, completion, error, prompt, until
from tests.support.studio import branches, chain, jobs, keep

SHORT = ai(maxTokens=400)  # its reservation is a little over COST


def test_at_the_budget_jobs_that_need_a_call_wait_and_the_rest_is_done(studio, openrouter):
    pipeline = branches([], [keep("ask", "equals", True), SHORT], optionalPatch=True)
    openrouter.seconds = 0.02
    studio.set_up([*jobs(100, ask=True), *jobs(5, start=100)], pipeline, ai_budget=20.5 * COST)
    report = studio.sync()
    assert report.pick("status", "ai_calls", "written", "failed") == ("held", 20, 25, 0)
    assert "80 jobs waiting" in report["message"]

    studio.write_jobs(jobs(100, ask=True))
    assert studio.sync().pick("status", "ai_calls", "removed") == ("held", 0, 5)
    studio.set_up(pipeline=pipeline, ai_budget=1)
    assert studio.sync().pick("status", "ai_calls") == ("succeeded", 80)
    assert spending.by_node(1) == {"p2": pytest.approx((100, 0, 100 * COST, 0))}


def test_a_new_month_has_a_new_budget(studio, monkeypatch):
    studio.set_up(jobs(10), chain(SHORT), ai_budget=5.5 * COST)
    assert studio.sync()["ai_calls"] == 5
    monkeypatch.setattr(spending, "this_month", lambda: "2999-01")
    assert studio.sync().pick("status", "ai_calls") == ("succeeded", 5)


def test_the_budget_holds_with_no_listed_price(studio, openrouter):
    openrouter.has_catalogue = False
    studio.set_up(jobs(100), chain(SHORT), ai_budget=20 * COST)
    assert studio.sync()["status"] == "held"
    assert 15 <= len(openrouter.requests) <= 20


def test_processes_share_one_budget(studio):
    studio.set_up(jobs(1), ai_budget=50)
    reserving = """
import asyncio
from pipeline_studio.sync.ai.accounts import Payer, StoredAccounts
from pipeline_studio.sync.ai.session import current_endpoint
accounts = StoredAccounts(Payer(feed_id=1), current_endpoint())
print(sum(asyncio.run(accounts.reserve("node", 1, 1)) or 0 for _ in range(40)))"""
    processes = [subprocess.Popen([sys.executable, "-c", reserving], stdout=subprocess.PIPE) for _ in range(3)]
    assert sum(float(process.communicate()[0]) for process in processes) == 50


def test_the_estimate_counts_what_a_sync_then_pays_for(studio, openrouter):
    records = [*jobs(30, ask=True), *jobs(20, start=30)]
    studio.set_up(records)
    studio.sync()
    pipeline = chain(keep("ask", "equals", True), ai())
    studio.run(pipeline, records[:10])
    studio.set_up(records, pipeline)

    estimate = estimate_feed(1)
    assert (estimate.jobs, estimate.calls, estimate.reused, estimate.is_from_answers) == (50, 20, 10, True)
    assert 20 * 100 * 0.5e-6 < estimate.dollars < 20 * COST  # the answers' known length, and short prompts
    assert len(openrouter.requests) == 10
    assert studio.sync()["ai_calls"] == 20
    assert (estimate_feed(1).calls, estimate_feed(1, fresh=True).calls) == (0, 30)


def test_a_large_feed_is_estimated_from_a_sample_and_a_chain_as_a_bound(studio):
    studio.set_up([*jobs(2000, ask=True), *jobs(2000, start=2000)])
    studio.sync()
    studio.set_up(pipeline=chain(keep("ask", "equals", True), ai(), ai(user="2{{input}}")))
    estimate = estimate_feed(1)
    assert (estimate.sampled, estimate.is_upper_bound, estimate.calls) == (1000, True, pytest.approx(4000, rel=0.1))


def test_concurrency_is_bounded_backs_off_and_recovers(studio, openrouter):
    in_flight_later = []

    def throttling_at_first(request):
        if len(openrouter.requests) > 200:
            openrouter.seconds = 0.6  # so that even a busy machine sends calls faster than they end
            in_flight_later.append(openrouter.in_flight)
        elif openrouter.in_flight > 5:
            return error(429)
        return None

    openrouter.script, openrouter.seconds = throttling_at_first, 0.15
    studio.set_up(jobs(450), chain(ai()))
    assert studio.sync().pick("status", "written") == ("succeeded", 450)
    assert 16 <= max(in_flight_later) <= 32
    assert len(openrouter.requests) < 450 + 90


@pytest.mark.parametrize(("status", "faults", "failed", "calls"), [(429, 5, 0, 6), (429, 9, 1, 6), (503, 5, 1, 3)])
def test_a_throttled_job_has_more_attempts_while_others_are_answered(studio, openrouter, status, faults, failed, calls):
    attempts = []

    async def refusing_the_first_job(request):
        if '"j0"' not in prompt(request):
            return None
        attempts.append(request)
        await until(lambda: len(openrouter.requests) >= 20)
        return error(status) if len(attempts) <= faults else None

    openrouter.script = refusing_the_first_job
    studio.set_up(jobs(20), chain(ai()))
    assert (studio.sync()["failed"], len(attempts)) == (failed, calls)


@pytest.mark.parametrize("command", ["sync", "run"])
def test_one_slow_call_does_not_stall_the_others(studio, openrouter, command):
    seen_while_held = []

    async def first_answered_last(request):
        if '"j0"' in prompt(request):
            await until(lambda: len(openrouter.requests) == 400, seconds=50)
            seen_while_held.append(len(openrouter.requests))
        return completion({"tag": prompt(request)[7:].partition('"')[0]})

    openrouter.script = first_answered_last
    studio.set_up(jobs(400), chain(ai()))
    if command == "sync":
        assert studio.sync()["written"] == 400
    else:
        assert [each["tag"] for each in studio.run(chain(ai())).documents] == [f"j{n}" for n in range(400)]
    assert seen_while_held == [len(openrouter.requests)] == [400]


def test_in_an_outage_jobs_wait_and_do_not_fail(studio, openrouter):
    openrouter.script = lambda request: error(503) if len(openrouter.requests) > 50 else None
    studio.set_up(jobs(1000), chain(ai()))
    report = studio.sync()
    assert report.pick("status", "written", "failed") == ("failed", 50, 0)
    assert "not answering" in report["message"]
    assert len(openrouter.requests) < 600
    openrouter.play()
    assert studio.sync().pick("status", "written") == ("succeeded", 950)


def test_scattered_faults_are_not_an_outage(studio, openrouter):
    openrouter.script = lambda request: error(500) if '0"' in prompt(request) else None
    studio.set_up(jobs(200), chain(ai()))
    assert studio.sync().pick("status", "written", "failed") == ("partial", 180, 20)
