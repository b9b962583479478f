import signal
from datetime import timedelta

import pytest
from sqlalchemy import select

from pipeline_studio.store import answers, spending
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import SPENDING, now
from pipeline_studio.sync.schedule import scheduler
from tests.support.clock import scheduling
from tests.support.openrouter import COST, ai, prompt
from tests.support.preloaded import forked_sync
from tests.support.servers import wait_until
from tests.support.studio import branches, chain, jobs, liquid

TITLE_ONLY = liquid('{"title": "{{ data.title }}"}')


def test_a_downstream_change_and_a_full_resync_make_no_call(studio, openrouter):
    studio.set_up(jobs(20), chain(ai()))
    assert studio.sync().pick("ai_calls", "ai_cached", "ai_cost") == (20, 0, pytest.approx(20 * COST))
    studio.set_up(pipeline=chain(ai(), liquid('{"renamed": "{{ data.tag }}"}')))
    assert studio.sync("--full").pick("written", "ai_calls", "ai_cached", "ai_cost") == (20, 0, 20, 0)
    assert studio.run(chain(ai())).exit_code == 0
    assert len(openrouter.requests) == 20


def test_a_change_that_does_not_reach_the_prompt_makes_no_call(studio):
    a, b = jobs(2)
    studio.set_up([a, b], branches([], [TITLE_ONLY, ai()]))
    studio.sync()
    studio.write_jobs([a | {"salary": 1}, b | {"title": "Other"}])
    assert studio.sync().pick("written", "ai_calls", "ai_cached") == (2, 1, 1)


@pytest.mark.parametrize(
    "change",
    [{"model": "vendor/retiring"}, {"user": "X {{input}}"}, {"temperature": 1}, {"maxTokens": 9}, {"schema": {}}],
)
def test_any_other_question_is_asked(studio, openrouter, change):
    studio.run(chain(ai()), [{"a": 1, "b": 2}])
    studio.run(chain(ai()), [{"b": 2, "a": 1}])
    assert len(openrouter.requests) == 1
    studio.run(chain(ai(**change)))
    assert len(openrouter.requests) == 2


def test_equal_requests_in_flight_make_one_call(studio, openrouter):
    openrouter.seconds = 0.2
    studio.set_up(jobs(50, title="Same"), chain(TITLE_ONLY, ai()))
    assert studio.sync().pick("written", "ai_calls", "ai_cached") == (50, 1, 49)


def test_fresh_answers_are_paid_for_once(studio, openrouter):
    studio.set_up(jobs(3), chain(ai()))
    studio.sync()
    openrouter.script = lambda request: {"tag": "fresh"}
    assert studio.sync("--fresh-answers")["ai_calls"] == 3
    assert studio.sync("--full")["ai_calls"] == 0
    assert studio.delivered()["j0"] == {"tag": "fresh"}


@pytest.mark.parametrize(("ending", "paid_again"), [(signal.SIGKILL, 8), (signal.SIGTERM, 0)])
def test_after_a_kill_only_calls_in_flight_are_paid_again(studio, openrouter, monkeypatch, ending, paid_again):
    monkeypatch.setenv("PIPELINE_STUDIO_AI_CONCURRENCY", "8")
    openrouter.seconds = 0.1
    studio.set_up(jobs(200), chain(ai()))
    with forked_sync() as process:
        wait_until(lambda: len(openrouter.requests) > 60)
        process.send_signal(ending)
    assert process.returncode != 0
    assert studio.sync()["status"] == "succeeded"
    assert len(studio.delivered()) == 200
    assert 200 <= len(openrouter.requests) <= 200 + paid_again


def test_only_answers_that_no_job_rests_on_are_pruned(studio, openrouter, monkeypatch):
    kept, failing, gone = jobs(3)
    openrouter.script = lambda request: "prose" if "Breaks" in prompt(request) else None
    studio.set_up([kept, failing, gone], chain(ai()))
    studio.sync()
    studio.write_jobs([kept, failing | {"title": "Breaks"}])
    studio.sync()
    assert answers.prune() == answers.prune() == 0
    monkeypatch.setattr(answers, "now", lambda: now() + timedelta(days=31))
    assert answers.prune() == 1

    studio.write_jobs([kept, failing, gone])
    assert studio.sync("--full").pick("ai_calls", "ai_cached") == (1, 2)


def test_the_scheduler_rolls_past_months_up_and_keeps_their_sums(studio, monkeypatch):
    def lines():
        with reading() as session:
            return session.connection().execute(select(SPENDING.c.calls).order_by(SPENDING.c.month)).scalars().all()

    studio.set_up([], chain(ai()), every_minutes=None)
    for count, month in ((1, "2020-01"), (3, "2020-01"), (7, "2020-02"), (15, None), (31, None)):
        with monkeypatch.context() as patch:
            if month:
                patch.setattr(spending, "this_month", lambda month=month: month)
            studio.write_jobs(jobs(count))
            studio.sync()
    before = spending.by_month_and_feed()
    monkeypatch.setattr(scheduler, "_FIRST_PRUNING", timedelta())
    with scheduling():
        wait_until(lambda: len(lines()) < 5)
    assert sorted(lines()) == [3, 4, 8, 16]
    assert [(of, pytest.approx(spent)) for of, spent in before] == spending.by_month_and_feed()
