import json
import threading

import pytest

from pipeline_studio.services.feeds.feed_status import get_feed
from pipeline_studio.services.jobs import editing
from tests.support.cluster import cluster
from tests.support.openrouter import COST, KEY, OpenRouter, ai
from tests.support.preloaded import forked_sync
from tests.support.servers import free_port, wait_until
from tests.support.studio import branches, chain, jobs, liquid

on_postgresql = pytest.mark.parametrize("new_database", ["postgresql"], indirect=True)
BUDGET = 20 * COST
PIPELINE = chain(liquid('{"name": "{{ data.title }}"}'))


@pytest.fixture
def workers(database, tmp_path, monkeypatch, preloader):
    with cluster(tmp_path, preloader=preloader) as (address, processes):
        monkeypatch.setenv("PIPELINE_STUDIO_CLUSTER", address)
        yield processes


@on_postgresql
def test_a_worker_is_killed_and_the_destination_ends_exact(studio, workers, gatekeeper):
    expected = {f"j{n}": {"name": f"Job {n}"} for n in range(6_000)}
    studio.set_up(jobs(6_000), PIPELINE, destination=gatekeeper.settings())
    gatekeeper.hold()
    with forked_sync() as process:
        wait_until(lambda: len(gatekeeper.documents) == 1_000)  # a batch from each worker
        workers[0].kill()
        gatekeeper.release()
        report = json.loads(process.communicate()[0])
    assert (report["status"], report["written"], gatekeeper.documents) == ("succeeded", 6_000, expected)

    assert get_feed(1).standing()[1] == 1_000  # the chunk that ran twice
    studio.write_jobs(jobs(5_999))
    assert studio.sync().pick("written", "removed") == (1_000, 1)
    assert (studio.sync()["written"], len(gatekeeper.documents)) == (0, 5_999)


@on_postgresql
def test_a_sync_whose_last_worker_is_lost_ends_and_is_retried(studio, workers, gatekeeper, monkeypatch):
    def kill_all():
        wait_until(lambda: gatekeeper.is_holding_one)
        for worker in workers:
            worker.kill()

    monkeypatch.setattr("pipeline_studio.sync.deliver.cluster._SECONDS_WITHOUT_WORKERS", 1, raising=False)
    studio.set_up(jobs(6_000), PIPELINE, destination=gatekeeper.settings())
    gatekeeper.hold()
    threading.Thread(target=kill_all).start()
    report = studio.sync()
    assert (report["status"], "lost all its workers" in report["message"]) == ("failed", True)
    assert get_feed(1).feed.failures_in_a_row == 1


@on_postgresql
def test_workers_share_answers_and_the_budget_and_leave_files_to_the_coordinator(studio, workers, monkeypatch):
    with OpenRouter().running() as openrouter:
        monkeypatch.setenv("OPENROUTER_BASE_URL", openrouter.url)
        monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
        records = jobs(40, text="x" * 200_000)  # several chunks
        pipeline = branches([liquid("{}")], [liquid('{"t": "{{ data.title }}"}'), ai(maxTokens=1000)])
        studio.set_up(records, pipeline, ai_budget=BUDGET)
        first = studio.sync()
        assert first["status"] == "held"
        assert 0 < first["written"] < 40
        assert first["ai_cost"] <= BUDGET

        studio.set_up(records, pipeline)
        assert studio.sync("--full").pick("status", "written", "ai_cached") == ("succeeded", 40, first["ai_calls"])
        assert (len(openrouter.requests), len(studio.delivered())) == (40, 40)


@on_postgresql
def test_workers_see_the_edited_and_merged_job(studio, workers):
    copies = [each | {"title": "Cook", "description": "Cook", "locations": [each["id"]]} for each in jobs(2)]
    studio.set_up(copies, duplicates="merge")
    assert studio.sync().pick("written", "merged") == (1, 1)
    editing.edit_job(1, "j0", {"title": "Chef"})
    studio.sync()
    assert studio.delivered() == {"j0": copies[0] | {"title": "Chef", "locations": ["j0", "j1"]}}


def test_a_cluster_that_cannot_be_used_says_why(studio, database, monkeypatch, request):
    monkeypatch.setenv("PIPELINE_STUDIO_CLUSTER", f"tcp://127.0.0.1:{free_port()}")
    monkeypatch.setattr("pipeline_studio.sync.deliver.cluster._CONNECT_SECONDS", 0.5)
    studio.set_up(jobs(1))
    assert ("to PostgreSQL" if "sqlite" in request.node.name else "cannot be reached") in studio.sync()["message"]
