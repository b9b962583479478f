"""Whatever is edited, and wherever syncs break, one clean sync leaves the destination as a naive model says."""

import json
import os
import tempfile
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import pytest
import time_machine
from hypothesis import Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test
from sqlalchemy import event
from sqlmodel import Session, select

from pipeline_studio.common.errors import TryAgain, UserError
from pipeline_studio.destinations import file
from pipeline_studio.destinations.base import Limits
from pipeline_studio.services.feeds import syncing
from pipeline_studio.services.jobs import companies, editing, hiding, lookup, overview
from pipeline_studio.services.sources import webhooks
from pipeline_studio.store import database
from pipeline_studio.store.tables import Hidden
from pipeline_studio.sync import report
from pipeline_studio.sync.feed_sync import sync_feed, sync_feed_if_due
from pipeline_studio.sync.fetch.source import fetch
from tests.sources.test_bad_reads import ERROR_REPLIES
from tests.support.studio import Studio, chain, keep, liquid

_EXAMPLES = 5
SECRET = "0123456789abcdef"
START = datetime(2030, 1, 1, tzinfo=UTC)
keys = st.sampled_from("abcdef")
contents = st.fixed_dictionaries(
    {
        "pay": st.integers(0, 3),
        "is_remote": st.booleans(),
        "note": st.integers(0, 1),
        "ends": st.sampled_from([0, 0, 2, 5]),
        "role": st.sampled_from(["Cook", "Cook", "Porter", None]),  # None is a job that has no copy
        "city": st.sampled_from(["Lyon", "Nice"]),
        "employer": st.sampled_from(["Acme", "Acme", "Acme", "Borel"]),
    }
)
edits = st.dictionaries(keys, st.none() | contents, min_size=2)
COOK = {"role": "Cook", "city": "Lyon", "employer": "Acme"}
SOURCE_IDS = {"file": 1, "hook": 2}
PIPELINES = {
    None: lambda job: job,
    "plain": lambda job: {"pay": job["pay"]},
    "well paid": lambda job: {"double": job["pay"] * 2} if job["pay"] > 1 else None,
}
GRAPHS = [
    chain(liquid('{"pay": {{ data.pay }}}'), name="plain"),
    chain(keep("pay", "gt", 1), liquid('{"double": {{ data.pay | times: 2 }}}'), name="well paid"),
]


class Killed(BaseException):
    """No code of the sync catches it, so nothing more is recorded."""


def breaking(fault):
    raise fault("broken on purpose")


class Board(RuleBasedStateMachine):
    new_database = None

    def __init__(self):
        super().__init__()
        self.exits = ExitStack()
        self.studio = Studio(Path(self.exits.enter_context(tempfile.TemporaryDirectory())))
        self.patch = self.exits.enter_context(pytest.MonkeyPatch.context())
        self.patch.setenv("PIPELINE_STUDIO_HOME", str(self.studio.folder / "home"))
        self.new_database(self.patch)
        self.clock = self.exits.enter_context(time_machine.travel(START))
        self.patch.setattr(file.FileDestination, "limits", Limits(batch_documents=2))
        self.patch.setattr(report, "_SECONDS_BETWEEN_SAVES", 0)
        self.filed, self.posted, self.hidden, self.day = {}, {}, set(), 0
        self.edited, self.tiers, self.blocked = {}, {}, set()
        self.feed = {"duplicates": "keep", "source": ["file", "hook"], "pipeline": None, "filters": {}, "out": 0}
        self.studio.write_jobs([])
        sources = [
            {"name": "file", "type": "file", "path": "jobs.ndjson"},
            {"name": "hook", "type": "webhook", "secret": SECRET},
        ]
        self.studio.apply(sources=sources, pipelines=GRAPHS)
        self.edit_feed({})

    def teardown(self):
        with self.exits:
            self.a_clean_sync_matches_the_model()
            database.engine().dispose()

    def job(self, key, content, source="file"):
        end = START + timedelta(days=content["ends"], hours=-12)
        return content | {
            "id": key,
            "title": content["role"] or f"Role {key}{source}",
            "company": {"name": content["employer"]},
            "description": "The same words in every posting",
            "locations": [{"city": content["city"]}],
            "expires_at": end.isoformat() if content["ends"] else None,
        }

    @initialize(pipeline=st.sampled_from(list(PIPELINES)), duplicates=st.sampled_from(["merge", "merge", "keep"]))
    def go_live(self, pipeline, duplicates):
        self.edit_feed({"pipeline": pipeline, "duplicates": duplicates})
        self.edit_file({key: {"pay": 2, "is_remote": True, "note": 0, "ends": 0} | COOK for key in "abcd"})
        self.a_clean_sync_matches_the_model()

    @rule(changes=edits)
    def edit_file(self, changes):
        self.filed = {key: each for key, each in (self.filed | changes).items() if each}
        self.studio.write_jobs([self.job(*each) for each in self.filed.items()])

    @rule(key=keys, content=st.none() | contents)
    def post(self, key, content):
        self.posted = {key: each for key, each in (self.posted | {key: content}).items() if each}
        body = {"jobs": [self.job(key, content, "hook")]} if content else {"delete": [key]}
        webhooks.receive(*webhooks.admit("hook", SECRET), json.dumps(body).encode())

    @rule(
        change=st.one_of(
            st.fixed_dictionaries({"pipeline": st.sampled_from(list(PIPELINES))}),
            st.fixed_dictionaries({"filters": st.sampled_from([{}, {"is_remote": True}])}),
            st.fixed_dictionaries(
                {"source": st.sampled_from([["file"], ["hook"], ["file", "hook"], ["hook", "file"]])}
            ),
            st.just({"out": "another"}),
            st.fixed_dictionaries({"duplicates": st.sampled_from(["keep", "merge"])}),
        )
    )
    def edit_feed(self, change):
        self.feed |= {"out": self.feed["out"] + 1} if "out" in change else change
        feed = {name: value for name, value in self.feed.items() if name != "out"}
        feed |= {"name": "site", "destination": {"type": "file", "path": f"out{self.feed['out']}"}}
        assert self.studio.apply(feeds=[feed]).exit_code == 0

    @rule(key=keys)
    def hide_or_unhide(self, key):
        with suppress(UserError):  # the feed does not know that job
            (hiding.unhide if key in self.hidden else hiding.hide)(1, key)
        with database.reading() as session:  # its duplicates go and come with it
            self.hidden = set(session.exec(select(Hidden.key)))

    @rule(
        key=keys, pay=st.none() | st.integers(0, 3), source=st.sampled_from(list(SOURCE_IDS)), is_awaited=st.booleans()
    )
    def edit_a_job_or_undo_that(self, key, pay, source, is_awaited):
        if source not in self.feed["source"] or key not in self.stored(source):
            return
        self.a_clean_sync_matches_the_model() if is_awaited else self.another_feed_reads_the_file()
        if pay is None:
            editing.undo_edits(1, key, source_id=SOURCE_IDS[source])
        else:
            editing.edit_job(1, key, {"pay": pay}, SOURCE_IDS[source])
        self.edited[source, key] = pay
        if is_awaited and (run := sync_feed_if_due(1)).status != "held":
            assert (run.scope, self.delivered()) == ("edits", self.expected())

    @rule(name=st.sampled_from(["Acme", "Borel"]), tier=st.sampled_from([None, "gold"]), is_blocked=st.booleans())
    def edit_a_company(self, name, tier, is_blocked):
        is_blocked = is_blocked and name == "Borel"
        companies.put_company(f"{name.upper()} Ltd", {"tier": tier} if tier else {}, is_blocked)
        self.tiers[name] = tier
        self.blocked = self.blocked | {name} if is_blocked else self.blocked - {name}

    @rule()
    def look_at_the_jobs_page(self):
        listed = Counter(each.state for each in lookup.find(1, "", limit=100))
        assert listed == +Counter(overview.overview(1).totals)

    @rule()
    def let_days_pass(self):
        self.day += 2
        self.clock.shift(timedelta(days=2))

    @rule()
    def another_feed_reads_the_file(self):
        fetch(1, on_failure=print)

    @rule()
    def ask_for_a_full_resync(self):
        syncing.request_sync(1, syncing.ExtraWork(full=True))

    @rule(
        changes=edits,
        moment=st.tuples(st.just(False), st.integers(0, 5)) | st.tuples(st.just(True), st.integers(0, 25)),
        fault=st.sampled_from([Killed, KeyboardInterrupt, TryAgain]),
        is_undone=st.booleans(),
    )
    def edit_and_break_a_sync(self, changes, moment, fault, is_undone):
        before, (also_at_commits, step) = self.filed, moment
        self.edit_file(changes)
        with suppress(Killed, KeyboardInterrupt, TryAgain):
            self.sync_with(partial(breaking, fault), step, also_at_commits)
        if is_undone:
            self.edit_file(dict.fromkeys(changes) | before)

    @rule(key=keys)
    def break_after_a_confirmed_removal(self, key):
        self.a_clean_sync_matches_the_model()
        self.edit_and_break_a_sync({key: None}, (False, 1), Killed, is_undone=True)

    @rule(reply=st.sampled_from(ERROR_REPLIES))
    def get_an_error_reply(self, reply):
        self.a_clean_sync_matches_the_model()
        self.studio.jobs_file.write_text(reply)
        status = sync_feed(1, allow_removals=True).status
        assert (status == "failed", self.delivered()) == ("file" in self.feed["source"], self.expected())
        self.edit_file({})

    @rule(key=keys, changes=edits)
    def fail_a_conversion_among_other_edits(self, key, changes):
        self.a_clean_sync_matches_the_model()
        self.edit_file(changes | {key: self.filed.get(key)})
        broken = {"id": key, "jobUrl": "u", "isListed": True, "publishedAt": "01/04/2030"}
        self.studio.write_jobs([broken, *(self.job(*each) for each in self.filed.items() if each[0] != key)])
        self.a_clean_sync_matches_the_model()
        self.edit_file({})

    @rule(content=contents, field=st.sampled_from(["pay", "is_remote"]), step=st.integers(0, 12))
    def lose_a_field_and_break_a_sync(self, content, field, step):
        self.edit_feed({"duplicates": "keep"})  # else a copy may rightly take over from a job that lost a field
        self.edit_file(dict.fromkeys("abcdef", content))
        self.a_clean_sync_matches_the_model()
        self.studio.write_jobs([self.job(*each) | {field: None} for each in self.filed.items()])
        with suppress(Killed):
            self.sync_with(partial(breaking, Killed), step, also_at_commits=True)
        if step % 2:
            self.studio.jobs_file.write_text(ERROR_REPLIES[0])
        sync_feed(1, allow_removals=True)
        assert self.delivered() == self.expected()
        self.edit_file({})

    @rule(changes=edits, step=st.integers(0, 3), data=st.data())
    def edit_during_a_sync(self, changes, step, data):
        self.edit_file(changes)
        key = data.draw(keys)
        happenings = [
            lambda: self.post(key, data.draw(st.none() | contents)),
            lambda: self.hide_or_unhide(key),
            lambda: self.edit_feed({"pipeline": data.draw(st.sampled_from(list(PIPELINES)))}),
            lambda: self.edit_feed({"out": "another"}),
            lambda: (self.edit_file({key: data.draw(st.none() | contents)}), self.another_feed_reads_the_file()),
        ]
        self.sync_with(happenings[data.draw(st.integers(0, len(happenings) - 1))], step, also_at_commits=False)

    def sync_with(self, happening, step, also_at_commits):
        """It happens at that step: just before or after a write to the destination, or before a commit."""
        steps, add_file = iter(range(1000)), file._Folder._add_file

        def take_step(*_):
            if next(steps) == step:
                happening()

        def stepping(folder, lines):
            take_step()
            add_file(folder, lines)
            take_step()

        with pytest.MonkeyPatch.context() as patch, ExitStack() as exits:
            patch.setattr(file._Folder, "_add_file", stepping)
            if also_at_commits:
                event.listen(Session, "before_commit", take_step)
                exits.callback(event.remove, Session, "before_commit", take_step)
            sync_feed(1, allow_removals=True)

    @rule()
    def a_clean_sync_matches_the_model(self):
        run = sync_feed(1)
        if run.status == "held":
            syncing.accept_lost_fields(1, ["expires_at", "role"])
            run = sync_feed(1, allow_removals=True)
        assert run.status in ("succeeded", "partial"), run.message  # partial: a record failed, or an id is in both
        assert self.delivered() == self.expected()

    def delivered(self):
        documents = self.studio.delivered(self.studio.folder / f"out{self.feed['out']}")
        for document in documents.values():
            document.get("locations", []).sort(key=lambda place: place["city"])
        return documents

    def stored(self, source):
        return self.filed if source == "file" else self.posted

    def edited_job(self, source, key):
        job = self.job(key, self.stored(source)[key], source)
        if (pay := self.edited.get((source, key))) is not None:
            job["pay"] = pay
        if tier := self.tiers.get(job["employer"]):
            job["company"]["tier"] = tier
        return job

    def document(self, job):
        is_listed = (job["is_remote"] or not self.feed["filters"]) and not self.has_expired(job)
        return PIPELINES[self.feed["pipeline"]](job) if is_listed else None

    def has_expired(self, job):
        return 0 < job["ends"] <= self.day

    def expected(self):
        groups, first, documents, delivered = defaultdict(list), {}, {}, self.delivered()
        for position, source in enumerate(self.feed["source"]):
            for key in self.stored(source).keys() - self.hidden:
                job = self.edited_job(source, key)
                is_copy = job["role"] and self.feed["duplicates"] == "merge"
                group = (job["role"], job["employer"]) if is_copy else (source, key)
                if first.setdefault(key, group) == group and job["employer"] not in self.blocked:
                    groups[group].append((position, job))
        for group in groups.values():
            cities = sorted({job["city"] for _, job in group if not self.has_expired(job)})
            # Of one source's copies any may win, as that depends on which was live before.
            for _, job in sorted(group, key=lambda each: (each[0], each[1]["id"] not in delivered)):
                if document := self.document(job | {"locations": [{"city": city} for city in cities]}):
                    documents[job["id"]] = document
                    break
        return documents


@pytest.mark.parametrize(
    ("new_database", "shard"),
    [("sqlite", 0), ("sqlite", 1), ("sqlite", 2), ("sqlite", 3), ("postgresql", 4)],
    indirect=["new_database"],
)
def test_the_destination_equals_the_model(new_database, shard):
    Board.new_database = staticmethod(new_database)
    examples = int(os.environ.get("PIPELINE_STUDIO_TEST_EXAMPLES", _EXAMPLES))
    # Shrinking a failure takes minutes, so only a longer run does that.
    phases = [Phase.generate, Phase.shrink] if examples > _EXAMPLES else [Phase.generate]
    limits = settings(max_examples=examples, stateful_step_count=25, derandomize=False, phases=phases)
    run_state_machine_as_test(seed(shard)(lambda: Board()), settings=limits)
