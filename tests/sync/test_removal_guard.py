import pytest

from tests.support.studio import chain, jobs, keep, liquid


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [(1, 0, "held"), (500, 0, "held"), (21, 10, "held"), (22, 11, "succeeded"), (11, 1, "succeeded")],
)
def test_the_threshold(studio, before, after, status):
    studio.set_up(jobs(before))
    studio.sync()
    studio.write_jobs(jobs(after))
    assert studio.sync()["status"] == status
    assert len(studio.delivered()) == (before if status == "held" else after)


def test_writes_go_ahead_and_do_not_water_the_hold_down(studio):
    studio.set_up(jobs(20))
    studio.sync()
    studio.write_jobs(jobs(100, start=20))
    assert studio.sync().pick("status", "written", "removed") == ("held", 100, 0)
    assert studio.sync()["status"] == "held"
    assert studio.sync("--allow-removals").pick("status", "removed") == ("succeeded", 20)


def test_removals_are_worked_out_afresh(studio):
    studio.set_up(jobs(20))
    studio.sync()
    studio.write_jobs([])
    assert "would remove 20 documents" in studio.sync()["message"]
    studio.write_jobs(jobs(18))
    assert studio.sync().pick("status", "written", "removed") == ("succeeded", 0, 2)


def test_consent_covers_only_what_was_shown(studio):
    studio.set_up(jobs(50))
    studio.sync()
    studio.write_jobs(jobs(20))
    studio.sync()
    studio.write_jobs([])
    assert studio.sync("--allow-removals").pick("status", "removed") == ("held", 30)
    assert len(studio.delivered()) == 20


@pytest.mark.parametrize(("step", "status"), [(keep("id", "is_empty"), "held"), (liquid("{"), "partial")])
def test_a_bad_pipeline_cannot_empty_the_destination(studio, step, status):
    studio.set_up(jobs(20))
    studio.sync()
    studio.set_up(pipeline=chain(step))
    assert studio.sync("--full")["status"] == status
    assert len(studio.delivered()) == 20


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.unlink(),
        lambda file: file.write_bytes(file.read_bytes()[:-40]),
        lambda file: file.write_text(""),
    ],
)
def test_a_failed_read_removes_nothing(studio, damage):
    studio.set_up(jobs(20))
    studio.sync()
    damage(studio.jobs_file)
    report = studio.sync("--allow-removals")
    assert report.pick("status", "removed") == ("failed", 0)
    assert "Source “jobs”" in report["message"]
