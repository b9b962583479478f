import os

import pytest

from pipeline_studio.common.file_lock import LockBusy, file_lock
from pipeline_studio.sync import executors
from pipeline_studio.sync.executors import Chunk, map_chunks

pytestmark = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)


def process_of(_):
    return os.getpid()


def test_a_lock_has_one_holder_at_a_time(tmp_path):
    with file_lock(tmp_path / "lock"), pytest.raises(LockBusy), file_lock(tmp_path / "lock", wait_seconds=0.1):
        pass
    with file_lock(tmp_path / "lock", wait_seconds=0):
        pass


def test_a_sync_works_alone_until_another_is_done_with_the_workers(tmp_path, monkeypatch):
    monkeypatch.setattr(executors, "_WORKERS", 2)
    monkeypatch.setattr(executors, "_pool_lock", tmp_path / "workers")
    results = map_chunks(process_of, (Chunk(number, [0] * 1_000) for number in range(6)))
    with file_lock(tmp_path / "workers"):
        assert [next(results) for _ in range(3)] == [(number, os.getpid()) for number in range(3)]
    assert [(number, pid == os.getpid()) for number, pid in results] == [(3, False), (4, False), (5, False)]


def test_the_workers_queue_is_refilled_for_each_result_that_is_taken(monkeypatch):
    monkeypatch.setattr(executors, "_WORKERS", 2)
    given, taken = [], []

    def chunks():
        for number in range(30):
            given.append(number)
            yield Chunk(number, [0] * 1_000)

    for _ in map_chunks(process_of, chunks()):
        taken.append(len(given))
    while_chunks_last = [count for count in taken if count < 30]
    assert len(set(while_chunks_last)) == len(while_chunks_last)
