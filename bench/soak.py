"""Breaks syncs into a real Meilisearch again and again, and compares the index with a naive model.

It needs root, to mount the small disk that it fills: `python -m bench.soak [KILLS]`.
"""

import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import psutil

from pipeline_studio.services.feeds.feed_status import get_feed
from pipeline_studio.services.feeds.syncing import request_sync
from tests.support.servers import Dashboard, Meilisearch, wait_until
from tests.support.studio import Studio, chain, keep, liquid

JOBS = 12_000
FAULTS_BETWEEN_COMPARISONS = 4
chance = random.Random(1)


def _syncing():
    command = [sys.executable, "-m", "pipeline_studio", "sync", "site", "--json", "--allow-removals"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def pipeline(least_pay):
    return chain(
        keep("pay", "gte", least_pay),
        liquid('{"name": "{{ data.title | upcase }}", "pay": {{ data.pay }}}'),
        name=f"from {least_pay}",
    )


@contextmanager
def small_disk(folder):
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=300m,mode=700", "tmpfs", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


class Soak:
    def __init__(self, folder, exits):
        self.studio, self.server, self.home = Studio(folder), Meilisearch(folder), folder / "home"
        self.meilisearch = exits.enter_context(ExitStack())
        self.process = self.meilisearch.enter_context(self.server.running())
        self.jobs, self.least_pay, self.last_run = {}, 0, 0
        self.faults, self.stages = Counter(), Counter()

    def edit(self):
        for number in chance.sample(range(JOBS), JOBS // 2):
            self.jobs[f"job/{number}"] = {"title": f"Job {chance.randrange(3)}", "pay": chance.randrange(10)}
        for key in chance.sample(sorted(self.jobs), JOBS // 10):
            del self.jobs[key]
        self.least_pay = chance.choice([self.least_pay] * 6 + [0, 2])
        records = [{"id": key, **job, "text": "words " * 200} for key, job in self.jobs.items()]
        self.studio.set_up(
            records, pipeline(self.least_pay), destination=self.server.settings("jobs"), every_minutes=None
        )

    def wait_for_a_moment(self, is_over):
        """A random one, in a random stage. Returns the stage that the sync is then in."""
        wanted = chance.choice(["Reading", "Delivering", "Delivering", "Removing"])
        wait_until(lambda: is_over() or self.stage().startswith(wanted), 300)
        time.sleep(chance.random() * (0.7 if wanted == "Delivering" else 0.2))
        return self.stage()

    def stage(self):
        runs = get_feed(1).runs
        return runs[0].stage.split()[0] if runs and runs[0].status == "running" and runs[0].id > self.last_run else ""

    def break_once(self, fault):
        self.edit()
        self.last_run = max((run.id for run in get_feed(1).runs), default=0)
        if stage := fault():
            self.faults[fault.__name__] += 1
            self.stages[stage] += 1

    def during_a_sync(self, happen):
        with _syncing() as sync:
            if stage := self.wait_for_a_moment(lambda: sync.poll() is not None):
                happen(sync)
        return stage

    def kill_sync(self):
        return self.during_a_sync(lambda sync: sync.kill())

    def kill_worker(self):
        with _syncing() as sync, suppress(psutil.NoSuchProcess):
            while sync.poll() is None:
                if (workers := psutil.Process(sync.pid).children()) and chance.random() < 0.3:
                    chance.choice(workers).kill()
                    return self.stage()
                time.sleep(0.005)
        return ""

    def kill_meilisearch(self):
        def restart(sync):
            self.process.kill()
            self.meilisearch.close()
            self.process = self.meilisearch.enter_context(self.server.running())

        return self.during_a_sync(restart)

    def restart_dashboard(self):
        with Dashboard(self.studio.folder).running() as dashboard:
            request_sync(1)
            stage = self.wait_for_a_moment(lambda: get_feed(1).runs[0].id > self.last_run and not self.stage())
            syncs = psutil.Process(dashboard.pid).children()
            if chance.random() < 0.5:
                dashboard.kill()
        psutil.wait_procs(syncs)
        return stage

    def fill_disk(self):
        def fill(sync):
            with suppress(OSError), (self.home / "filler").open("wb") as filler:
                os.posix_fallocate(filler.fileno(), 0, psutil.disk_usage(str(self.home)).free)
            self.faults["of which the sync ran out of space"] += (
                "is full" in json.loads(sync.communicate()[0])["message"]
            )

        with closing(sqlite3.connect(self.home / "studio.sqlite")) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # or the sync would have room enough in its log
        try:
            return self.during_a_sync(fill)
        finally:
            (self.home / "filler").unlink(missing_ok=True)

    def compare(self):
        if (report := self.studio.sync())["status"] == "held":
            report = self.studio.sync("--allow-removals")
        assert report["status"] == "succeeded", report
        documents = self.server.documents("jobs")
        found = {each["job_key"].partition("--")[0]: (each["name"], each["pay"]) for each in documents}
        expected = {
            key.replace("/", "-"): (job["title"].upper(), job["pay"])
            for key, job in self.jobs.items()
            if job["pay"] >= self.least_pay
        }
        wrong = {key for key in found.keys() | expected.keys() if found.get(key) != expected.get(key)}
        assert not wrong and len(documents) == len(expected), sorted(wrong)[:10]
        return len(expected)


def main(kills):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as exits:
        os.environ["PIPELINE_STUDIO_HOME"] = f"{folder}/home"
        exits.enter_context(small_disk(Path(folder) / "home"))
        soak, compared = Soak(Path(folder), exits), []
        faults = (
            [soak.kill_sync] * 8
            + [soak.kill_worker] * 4
            + [soak.kill_meilisearch, soak.restart_dashboard, soak.fill_disk] * 2
        )
        while soak.faults["kill_sync"] + soak.faults["kill_worker"] < kills:
            for fault in chance.choices(faults, k=FAULTS_BETWEEN_COMPARISONS):
                soak.break_once(fault)
            compared.append(soak.compare())
            print(
                f"{len(compared)} comparisons of {sum(compared):,} documents, all exact.",
                dict(soak.faults),
                dict(soak.stages),
                flush=True,
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 110)
