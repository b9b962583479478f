"""Rebuild index, through the commands."""

import pytest

from pipeline_studio.services.feeds import rebuilds
from pipeline_studio.store import ledger
from tests.destinations.targets import THEIRS, only
from tests.support.studio import chain, jobs, keep, liquid

engines = only("algolia", "elasticsearch", "meilisearch")
AS_OBJECT = chain(liquid('{"n": {{ data.n }}, "location": {"city": "Lyon"} }'))
AS_TEXT = chain(liquid('{"n": {{ 6 | divided_by: data.n }}, "location": "Lyon"}'))


def numbered(*numbers):
    return [job | {"n": number} for job, number in zip(jobs(len(numbers)), numbers, strict=True)]


def shapes(target):
    return sorted(str(each.get("location")) for each in target.documents() if each != THEIRS)


@pytest.fixture
def live(studio, target):
    studio.set_up(numbered(1, 2, 3), AS_OBJECT, destination=target.settings)
    studio.sync()
    studio.set_up(pipeline=AS_TEXT, destination=target.settings)


@engines
@pytest.mark.usefixtures("live")
def test_an_object_becomes_a_string_and_the_ledger_is_adopted(studio, target):
    assert studio.sync("--rebuild").pick("status", "written", "failed") == ("succeeded", 3, 0)
    assert shapes(target) == ["Lyon"] * 3
    studio.write_jobs(numbered(1, 2))
    assert studio.sync().pick("written", "removed", "unchanged") == (0, 1, 2)
    assert shapes(target) == ["Lyon"] * 2


@engines
def test_it_says_what_would_be_lost_and_consent_covers_only_that(studio, target):
    target.add_theirs()
    studio.set_up(numbered(1, 0, 3), AS_OBJECT, destination=target.settings)
    studio.sync()
    studio.set_up(pipeline=AS_TEXT, destination=target.settings)
    report = studio.sync("--rebuild")
    assert report["status"] == "held"
    assert (
        "1 document of this feed that failed or were left out (Job 1) and 1 document that it did not write"
        in report["message"]
    )
    assert (shapes(target), THEIRS in target.documents()) == (["{'city': 'Lyon'}"] * 3, True)

    studio.write_jobs(numbered(1, 0))
    assert "2 documents of this feed" in studio.sync("--allow-removals")["message"]
    # The live index has since lost the third document by an ordinary removal, so the consent fits again.
    assert studio.sync()["status"] == "succeeded"
    assert [each["location"] for each in target.documents()] == ["Lyon"]


@engines
@pytest.mark.usefixtures("live")
def test_an_empty_rebuild_changes_nothing(studio, target):
    studio.set_up(pipeline=chain(keep("n", "gt", 9)), destination=target.settings)
    report = studio.sync("--rebuild")
    assert (report["status"], "the live index is as it was" in report["message"]) == ("failed", True)
    assert studio.sync().pick("status", "unchanged", "removed") == ("succeeded", 3, 0)
    assert len(shapes(target)) == 3


@engines
@pytest.mark.usefixtures("live")
def test_a_stop_between_the_switch_and_the_ledger(studio, target, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(ledger, "adopt_rebuild", interrupt)
        assert studio.sync("--rebuild")["status"] == "cancelled"
    assert studio.sync().pick("status", "written") == ("succeeded", 0)
    assert shapes(target) == ["Lyon"] * 3


@engines
@pytest.mark.usefixtures("live")
def test_a_cancelled_rebuild_leaves_the_live_index(studio, target):
    target.add_theirs()
    assert studio.sync("--rebuild")["status"] == "held"
    rebuilds.cancel_rebuild(1)
    assert studio.sync().pick("status", "message") == ("succeeded", "The fresh index was dropped.")
    assert (len(target.documents()), "Lyon" in shapes(target)) == (4, False)


def test_a_table_takes_no_pipeline_and_no_rebuild(studio):
    table = {"type": "postgresql", "url": "postgresql://127.0.0.1:1/jobs", "table": "jobs"}
    studio.set_up(jobs(1), destination=table)
    assert "Use Full resync" in studio.command("sync", "site", "--rebuild").stderr
    result = studio.apply(
        pipelines=[AS_TEXT], feeds=[{"name": "site", "source": "jobs", "pipeline": "pipeline", "destination": table}]
    )
    assert (result.exit_code, "cannot have a pipeline" in result.stderr) == (2, True)
