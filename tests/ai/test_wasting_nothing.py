"""A model that is of no use, a price that nobody knows, and an interruption cost next to nothing."""

import os
import signal
import subprocess
import sys

import pytest
from starlette.responses import Response

from pipeline_studio.services.admin import ai_settings, alert_settings
from pipeline_studio.services.feeds import syncing
from pipeline_studio.services.preview import estimates
from pipeline_studio.services.preview.prices import price_text, summary_of
from pipeline_studio.services.sources import webhooks
from pipeline_studio.store import answers
from pipeline_studio.sync.feed_sync import sync_feed_if_due
from pipeline_studio.sync.schedule import scheduler
from tests.engine.running import refusal
from tests.support.clock import days_later, scheduling
from tests.support.openrouter import COST, ai, completion, prompt, until
from tests.support.receiver import Listener
from tests.support.servers import wait_until
from tests.support.studio import branches, chain, jobs

SECRET = "0123456789abcdef"
USELESS = {
    "prose": ("It is a fine job.", "not JSON"),
    "cut off": (completion('{"tag": "a', "length"), "Max tokens"),
    "cut by a proxy": (Response('{"choices": [{"mess'), "cut off"),
    "slow": (None, "Raise the node's timeout"),
}


def scheduled_sync():
    with days_later(1):
        return sync_feed_if_due(1)


@pytest.mark.parametrize("concurrency", [32, 256])
@pytest.mark.parametrize("kind", USELESS)
def test_a_useless_model_costs_at_most_30_calls_and_waits_for_the_user(
    studio, openrouter, monkeypatch, kind, concurrency
):
    monkeypatch.setenv("PIPELINE_STUDIO_AI_CONCURRENCY", str(concurrency))
    reply, advice = USELESS[kind]
    openrouter.script, openrouter.seconds = lambda request: reply, 5 if kind == "slow" else 0
    studio.set_up(jobs(concurrency + 44), chain(ai(timeout=0.3) if kind == "slow" else ai()))
    with Listener().running() as listener:
        alert_settings.save_alert_settings({"url": listener.url})
        report = studio.sync()
        assert (report["status"], advice in report["message"]) == ("failed", True)
        assert advice in scheduled_sync().message
        assert ("trouble", "stopped") in listener.heard()
    assert len(openrouter.requests) <= 30

    openrouter.play()
    openrouter.seconds = 0
    studio.set_up(pipeline=chain(ai())) if kind == "slow" else syncing.request_sync(1)
    with days_later(2):
        assert sync_feed_if_due(1).written >= concurrency + 14


def test_two_nodes_on_one_useless_model_share_those_calls(studio, openrouter):
    openrouter.script = lambda request: "Prose."
    result = studio.run(branches([ai(user="a{{input}}")], [ai(user="b{{input}}")]), jobs(100))
    assert (result.exit_code, "no usable answer" in result.stderr, len(openrouter.requests) <= 30) == (1, True, True)


def test_jobs_that_trickle_in_do_not_go_on_paying_and_closed_ones_still_go(studio, openrouter):
    def post(body):
        webhooks.receive(*webhooks.admit("jobs", SECRET), body.encode())
        sync_feed_if_due(1)

    studio.set_up(pipeline=chain(ai()), source={"type": "webhook", "secret": SECRET})
    post('{"id": "live"}')
    openrouter.script = lambda request: "Prose."
    for start in range(0, 50, 10):
        post(str(jobs(10, start)).replace("'", '"'))
    post('{"delete": ["live"]}')
    assert (len(openrouter.requests) <= 31, studio.delivered()) == (True, {})


def test_a_model_that_goes_bad_is_stopped_too(studio, openrouter):
    openrouter.script = lambda request: "Prose." if len(openrouter.requests) > 50 else None
    studio.set_up(jobs(1000), chain(ai()))
    assert studio.sync().pick("status", "written") == ("failed", 50)
    assert len(openrouter.requests) <= 50 + 30 + 2 * 32


@pytest.mark.parametrize("is_bad", [lambda number: number < 20, lambda number: number % 2], ids=["first", "half"])
def test_many_bad_jobs_are_not_a_bad_model(studio, openrouter, is_bad):
    openrouter.script = lambda request: "Prose." if "bad" in prompt(request) else None
    records = [job | {"kind": "bad" if is_bad(at) else "good"} for at, job in enumerate(jobs(200))]
    studio.set_up(records, chain(ai()))
    assert (studio.sync()["status"], len(openrouter.requests)) == ("partial", 200)


def test_calls_start_few_and_widen_at_the_first_valid_answer(studio, openrouter):
    async def holding_the_later_calls(request):
        if len(openrouter.requests) > 8:
            await until(lambda: openrouter.most_in_flight > 16)

    openrouter.script, openrouter.seconds = holding_the_later_calls, 0.5
    studio.run(chain(ai()), jobs(40))
    arrivals = [each["arrived"] - openrouter.requests[0]["arrived"] for each in openrouter.requests]
    assert (sum(each < 0.5 for each in arrivals) <= 8, openrouter.most_in_flight > 16) == (True, True)


@pytest.mark.parametrize(("has_catalogue", "calls"), [(True, 0), (False, 1)])
def test_an_unknown_price_holds_the_sync_until_it_is_given(studio, openrouter, has_catalogue, calls):
    openrouter.states_prices, openrouter.has_catalogue = False, has_catalogue
    studio.set_up(jobs(20), chain(ai()))
    report = studio.sync()
    assert (report["status"], "gives no price for vendor/plain" in report["message"]) == ("held", True)
    assert (scheduled_sync().status, len(openrouter.requests)) == ("held", calls)
    assert price_text(estimates.estimate_waiting(1)).startswith("price unknown")
    assert summary_of(estimates.estimate_feed(1)).figures["Cost"] == "unknown"

    ai_settings.save_ai_settings({"input_price": 2, "output_price": 10})
    assert studio.sync().pick("status", "ai_cost") == ("succeeded", pytest.approx((20 - calls) * 0.003))


def test_a_local_model_is_priced_at_zero_in_the_environment(studio, openrouter, monkeypatch):
    openrouter.states_prices = False
    assert "2 not run: the AI service gives no price" in studio.run(chain(ai()), jobs(2)).stderr
    monkeypatch.setenv("PIPELINE_STUDIO_AI_INPUT_PRICE", "0")
    assert "give both" in studio.run(chain(ai())).stderr
    monkeypatch.setenv("PIPELINE_STUDIO_AI_OUTPUT_PRICE", "0")
    studio.set_up(pipeline=chain(ai()), ai_budget=0)
    assert studio.sync().pick("status", "written", "ai_cost") == ("succeeded", 2, 0)


def test_run_keeps_to_its_budget(studio, openrouter):
    studio.write_jobs(jobs(50))
    words = "run", studio.write_project(pipelines=[chain(ai(maxTokens=400))]), studio.jobs_file
    result = studio.command(*words, "--budget", 20.5 * COST)
    assert (result.exit_code, len(result.stdout.splitlines()), len(openrouter.requests)) == (1, 20, 20)
    assert "30 not run: the AI budget of $0.0041 is reached" in result.stderr
    assert (studio.command(*words).exit_code, len(openrouter.requests)) == (0, 50)


def test_runs_default_budget_is_ten_dollars(studio, openrouter, monkeypatch):
    monkeypatch.setenv("PIPELINE_STUDIO_AI_CONCURRENCY", "1")
    openrouter.script = lambda request: completion({"tag": "a"}, cost=1)
    assert (len(studio.run(chain(ai()), jobs(30)).documents), len(openrouter.requests)) == (10, 10)


def test_a_quote_is_a_ceiling_and_one_that_fits_is_not_held(studio, openrouter):
    longest = 2000 * 0.5e-6
    openrouter.script = lambda request: completion({"tag": "a"}, cost=longest)
    studio.set_up(jobs(30))
    studio.sync()
    studio.set_up(pipeline=chain(ai(maxTokens=2000)))
    quote = estimates.estimate_feed(1)
    for budget, is_enough in ((quote.dollars * 1.1, False), (quote.worst_case * 1.001, True)):
        studio.set_up(pipeline=chain(ai(maxTokens=2000)), ai_budget=budget)
        assert bool(summary_of(estimates.estimate_feed(1)).warnings) != is_enough
    report = studio.sync()
    assert (report["status"], quote.dollars < report["ai_cost"] <= quote.ceiling < 1) == ("succeeded", True)


def test_retry_failed_is_quoted_for_the_failed_jobs_only(studio, openrouter):
    openrouter.script = lambda request: "Prose." if '0"' in prompt(request) else None
    studio.set_up(jobs(30), chain(ai()))
    studio.sync()
    quotes = (estimates.estimate_waiting(1, with_failed) for with_failed in (False, True))
    assert [(each.jobs, each.calls) for each in quotes] == [(0, 0), (3, 3)]


@pytest.mark.parametrize("command", ["sync", "run"])
def test_ctrl_c_lets_the_calls_in_flight_end(studio, openrouter, command):
    openrouter.seconds = 1
    studio.set_up(jobs(100), chain(ai()))
    words = ["sync", "site"] if command == "sync" else ["run", studio.folder / "project.json", studio.jobs_file]
    line = [sys.executable, "-m", "pipeline_studio", *words]
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job, and its children, ignore it
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, start_new_session=True) as process:
        wait_until(lambda: len(openrouter.requests) > 20)
        # A terminal signals the worker processes too.
        os.killpg(process.pid, signal.SIGINT)
        assert b"Waiting for the AI calls in flight" in process.stderr.read()
    assert (process.returncode, len(openrouter.requests) < 100) == (1, True)
    openrouter.seconds = 0
    studio.sync()
    assert len(openrouter.requests) == 100


def test_so_does_stopping_the_server(studio, openrouter, monkeypatch):
    monkeypatch.setattr(scheduler, "_SECONDS_TO_STOP", 0.2)
    openrouter.seconds = 2
    studio.set_up(jobs(5), chain(ai()))
    with scheduling():
        wait_until(lambda: len(openrouter.requests) == 5)
    assert studio.sync().pick("written", "ai_calls") == (5, 0)


NESTED = {"type": "object", "properties": {"tag": {"type": "object", "properties": {"a": {"type": "string"}}}}}
EXTRA = {"tag": {"a": "x", "b": "y"}, "id": "made up", "title": "Made up"}


@pytest.mark.parametrize(
    ("allowed", "kept"),
    [
        ({}, {}),
        ({"additionalProperties": False}, {}),
        ({"additionalProperties": True}, {"id": "made up", "title": "Made up"}),
        ({"patternProperties": {"^ti": {}}}, {"title": "Made up"}),
    ],
)
def test_fields_that_the_schema_does_not_name_are_dropped(studio, openrouter, allowed, kept):
    openrouter.play(EXTRA)
    (job,) = jobs(1)
    assert studio.run(branches([], [ai(NESTED | allowed)]), [job]).documents == [job | {"tag": {"a": "x"}} | kept]


def test_they_are_dropped_from_an_answer_saved_with_them(studio, openrouter, monkeypatch):
    save = answers.save
    monkeypatch.setattr(answers, "save", lambda *given: save(*given[:-1], given[-1]._replace(value=EXTRA)))
    studio.run(chain(ai(NESTED)), jobs(1))
    assert (studio.run(chain(ai(NESTED))).documents, len(openrouter.requests)) == ([{"tag": {"a": "x"}}], 1)


def test_an_enum_with_no_choices_is_refused():
    schema = {"type": "object", "properties": {"level": {"type": "string", "enum": []}}}
    assert "“level” has no choices" in refusal(chain(ai(schema)))


def test_raising_max_tokens_or_the_timeout_pays_only_for_answers_that_were_cut_off(studio, openrouter):
    cut_off = completion('{"tag": "a', "length")
    openrouter.script = lambda request: cut_off if "j1" in prompt(request) and request["max_tokens"] < 500 else None
    studio.set_up(jobs(5), chain(ai(maxTokens=300)))
    studio.sync()
    studio.set_up(pipeline=chain(ai(maxTokens=900, timeout=120)))
    assert estimates.estimate_feed(1).calls == 1
    assert studio.sync("--full").pick("written", "ai_calls") == (5, 1)
