"""What a sync does with new, changed, failing and vanished jobs."""

import json
import os

import pytest

from tests.support.clock import days_later
from tests.support.preloaded import forked_sync
from tests.support.studio import branches, chain, jobs, keep, liquid

TITLE = chain(liquid('{"name": "{{ data.title }}"}'))
PER_SIZE = liquid('{"share": {{ 12 | divided_by: data.size_ }} }')


def test_only_what_changed_is_run_and_sent(studio):
    a, b, c, d = jobs(4)
    studio.set_up([a, b, c, d], TITLE)
    assert studio.sync() == {
        **dict.fromkeys(
            ("duplicates", "unchanged", "filtered", "removed", "failed", "ai_calls", "ai_cached", "ai_cost"), 0
        ),
        "merged": 0,
        "still_failed": 0,
        "status": "succeeded",
        "message": "",
        "read": 4,
        "written": 4,
    }
    assert studio.sync().pick("written", "unchanged") == (0, 4)

    studio.write_jobs([dict(reversed(a.items())), b | {"unused": 1}, c | {"title": "New"}, *jobs(1, start=9)])
    assert studio.sync().pick("written", "unchanged", "removed") == (2, 2, 1)
    assert studio.delivered() == {
        "j0": {"name": "Job 0"},
        "j1": {"name": "Job 1"},
        "j2": {"name": "New"},
        "j9": {"name": "Job 9"},
    }


def test_a_new_version_reaches_old_jobs_on_full_resync(studio):
    a, b = jobs(2)
    studio.set_up([a, b], TITLE)
    studio.sync()
    studio.set_up([a, b | {"title": "New"}], chain(liquid('{"v2": "{{ data.title }}"}')))
    assert studio.sync()["written"] == 1
    assert studio.delivered() == {"j0": {"name": "Job 0"}, "j1": {"v2": "New"}}
    assert studio.sync("--full")["written"] == 2
    assert studio.delivered() == {"j0": {"v2": "Job 0"}, "j1": {"v2": "New"}}


def test_attaching_filtering_and_moving_run_every_job(studio):
    records = [*jobs(3, is_remote=True), *jobs(1, start=3)]
    studio.set_up(records)
    studio.sync()
    studio.set_up(pipeline=TITLE)
    assert studio.sync()["written"] == 4
    studio.set_up(pipeline=TITLE, filters={"is_remote": True})
    assert studio.sync().pick("filtered", "removed") == (1, 1)

    studio.set_up(records[:1], destination={"type": "file", "path": "elsewhere"})
    assert studio.sync().pick("status", "written", "removed") == ("succeeded", 1, 0)
    assert studio.delivered(studio.folder / "elsewhere") == {"j0": records[0]}
    assert len(studio.delivered()) == 3


def test_a_job_leaves_and_returns_with_its_filter(studio):
    a, b = jobs(2, remote=True)
    studio.set_up([a, b], chain(keep("remote", "equals", True)))
    studio.sync()
    studio.write_jobs([a | {"remote": False}, b])
    assert studio.sync().pick("filtered", "removed") == (1, 1)
    assert studio.sync().pick("filtered", "removed", "unchanged") == (0, 0, 2)
    studio.write_jobs([a, b])
    assert studio.sync()["written"] == 1
    assert studio.delivered() == {"j0": a, "j1": b}


def test_a_failed_job_keeps_its_document_and_waits_for_a_reason_to_retry(studio):
    a, b = jobs(2, size_=2)
    studio.set_up([a, b], chain(PER_SIZE))
    studio.sync()
    studio.write_jobs([a | {"size_": 0}, b])
    report = studio.sync()
    assert report.pick("status", "failed") == ("partial", 1)
    assert "j0 failed at “n1”: line 1: divided_by" in report.errors
    assert studio.delivered()["j0"] == {"share": 6}

    studio.set_up(pipeline=TITLE)
    assert studio.sync().pick("status", "written") == ("succeeded", 0)
    assert studio.sync("--retry-failed").pick("written", "unchanged") == (1, 1)


def test_a_base_without_its_patch_never_replaces_a_document(studio):
    a, b = jobs(2, size_=0)
    studio.set_up([a | {"size_": 2}], branches([], [PER_SIZE], optionalPatch=True))
    studio.sync()
    studio.write_jobs([a, b])
    assert studio.sync().pick("written", "failed") == (1, 2)
    assert studio.delivered() == {"j0": a | {"size_": 2, "share": 6}, "j1": b}
    assert studio.sync("--retry-failed").pick("written", "failed") == (0, 2)


def test_the_last_of_a_repeated_id_wins_at_every_sync(studio):
    records = [{"id": 1, "v": "first"}, *jobs(2500), {"id": "1", "v": "second"}, {"id": 1.0, "v": "last"}]
    studio.set_up(records)
    for written in (2501, 0):
        report = studio.sync()
        assert report.pick("read", "duplicates", "written") == (2503, 2, written)
        assert "repeated an id" in report["message"]
        assert studio.delivered()["1"]["v"] == "last"


def test_identity(studio):
    records = [{"Site": "a:b", "REF": "c"}, {"site": "a", "ref": "b:c"}, {"title": "No id"}]
    studio.set_up(records, source={"id_fields": ["site", "ref"], "id_prefix": "x-"})
    report = studio.sync()
    assert report.pick("status", "written", "failed") == ("partial", 2, 1)
    assert "line 3" in report.errors
    assert "Set the source's id_fields" in report.errors
    assert set(studio.delivered()) == {"x-a\\:b:c", "x-a:b\\:c"}


def test_two_sources_with_one_id(studio):
    studio.write_jobs(jobs(2, of="first"), "first.ndjson")
    studio.write_jobs(jobs(2, start=1, of="second"), "second.ndjson")
    sources = [{"name": name, "type": "file", "path": f"{name}.ndjson"} for name in ("first", "second")]
    studio.apply(
        sources=sources,
        feeds=[{"name": "site", "source": ["first", "second"], "destination": {"type": "file", "path": "out"}}],
    )
    report = studio.sync()
    assert report.pick("written", "failed", "unchanged") == (3, 1, 0)
    assert "Give “second” an id_prefix" in report.errors
    assert studio.delivered()["j1"]["of"] == "first"

    studio.write_jobs(jobs(1, of="first"), "first.ndjson")
    assert studio.sync().pick("status", "written", "removed") == ("succeeded", 1, 0)
    assert studio.delivered()["j1"]["of"] == "second"


def test_feeds_share_a_source(studio):
    studio.set_up(jobs(3))
    studio.set_up(name="other", destination={"type": "file", "path": "other"})
    studio.sync()
    studio.sync(feed="other")
    studio.write_jobs(jobs(3, start=1))
    assert studio.sync().pick("written", "removed") == studio.sync(feed="other").pick("written", "removed") == (1, 1)


def test_an_untouched_file_is_not_read_but_any_write_is_noticed(studio):
    studio.set_up(jobs(3, pay=1))
    with days_later(1):
        studio.sync()
        with pytest.MonkeyPatch.context() as patch:
            patch.delattr("pipeline_studio.sources.mapping.reader.JobReader.read_file")
            assert studio.sync().pick("status", "read", "unchanged") == ("succeeded", 3, 3)
        before = studio.jobs_file.stat()
        studio.write_jobs(jobs(3, pay=2))
        os.utime(studio.jobs_file, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert studio.sync().pick("read", "written") == (3, 3)


@pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
def test_the_last_of_an_id_wins_across_the_chunks_of_workers(studio):
    last = {"id": "twice", "title": "Last"}
    studio.set_up([last])
    studio.sync()
    studio.write_jobs([*jobs(20_000), last | {"title": "First"}, *jobs(2_500, start=20_000), last])
    with forked_sync() as process:
        assert json.loads(process.communicate()[0])["duplicates"] == 1
    assert studio.delivered()["twice"] == last
