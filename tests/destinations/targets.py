"""Each destination as the contract tests see it: how to look inside, and how to make it misbehave."""

import errno
import json
import os
import sqlite3
from contextlib import closing

import psycopg
import pytest

from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.destinations.base import Delivery
from pipeline_studio.destinations.shared import waiting
from tests.support.destination_stand_ins import HANG_UP, NewerMeilisearch, Proxy, Reply

THEIRS = {"title": "Not from a feed"}
WRONG_SECRET = "d3Jvbmcgc2VjcmV0LCBidXQgbG9uZyBlbm91Z2gh"


def configured(settings):
    settings = dict(settings)
    return DESTINATION_TYPES[settings.pop("type")].model_validate(settings)


def _without(field, documents):
    return [{name: value for name, value in each.items() if name != field} for each in documents]


class Local:
    def bad_fields(self):
        pytest.skip("it stores every JSON object, whatever its size")

    def throttle(self):
        pytest.skip("there is no service to throttle it")

    def wrong_credentials(self):
        pytest.skip("it has no credentials")

    def sizes_of_writes(self):
        pytest.skip("it sends no HTTP requests")


class Builtin(Local):
    def __init__(self, fixture):
        self.settings = {"type": "builtin", "index": "site"}

    def documents(self):
        with closing(configured(self.settings).connect()) as index:
            return [json.loads(body) for body in index.bodies()]

    def add_theirs(self):
        with closing(configured(self.settings).connect()) as index:
            index.write([Delivery("theirs", json.dumps(THEIRS).encode())])

    def empty(self):
        configured(self.settings).erase()

    def fail_after_accepting(self):
        self._do("CREATE TRIGGER full AFTER INSERT ON document WHEN new.id = 3 BEGIN SELECT RAISE(ABORT, 'full'); END")
        return "full"

    def recover(self):
        self._do("DROP TRIGGER full")

    def _do(self, statement, *values):
        destination = configured(self.settings)
        destination.connect().close()
        with closing(sqlite3.connect(destination._file())) as database, database:
            database.execute(statement, values)


class File(Local):
    def __init__(self, fixture):
        self._studio, self._monkeypatch, self._fsync = fixture("studio"), fixture("monkeypatch"), os.fsync
        self.settings = {"type": "file", "path": str(self._studio.out)}

    def documents(self):
        return list(self._studio.delivered().values())

    def add_theirs(self):
        self._studio.out.mkdir(exist_ok=True)
        (self._studio.out / "by-hand.ndjson").write_text(json.dumps({"op": "upsert", "id": "x", "document": THEIRS}))

    def empty(self):
        pytest.skip("consumers may delete the files that they have applied")

    def fail_after_accepting(self):
        def full(descriptor):
            raise OSError(errno.ENOSPC, "No space left on device")

        self._monkeypatch.setattr(os, "fsync", full)
        return "No space left"

    def recover(self):
        self._monkeypatch.setattr(os, "fsync", self._fsync)


class OverHttp:
    """`front` is the stand-in, or the proxy before the real server."""

    def throttle(self):
        busy = Reply(429, {"message": "Too many requests"})
        self.front.fault = lambda request: self.is_write(request) and busy

    def recover(self):
        self.front.recover()

    def wrong_credentials(self):
        return self.settings | {"api_key": WRONG_SECRET}

    def sizes_of_writes(self):
        return [len(request.body) for request in self.front.requests if self.is_write(request)]


class Meilisearch(OverHttp):
    def __init__(self, fixture):
        self.server, self.index = fixture("meilisearch"), fixture("index")
        self.front = fixture("stack").enter_context(NewerMeilisearch(self.server.url).running())
        self.settings = self.server.settings(self.index) | {"url": self.front.url}
        self._has_other_key = False

    def is_write(self, request):
        return request.method == "POST" and "/documents" in request.path and not request.path.endswith("/fetch")

    def documents(self):
        return _without("job_key", self.server.documents(self.index))

    def add_theirs(self, ids=("x",)):
        documents = [THEIRS | {"job_key": each} for each in ids]
        self.server.do("POST", f"/indexes/{self.index}/documents?primaryKey=job_key", documents)

    def empty(self):
        self.server.do("DELETE", f"/indexes/{self.index}")

    def bad_fields(self):
        self.server.do("PATCH", f"/indexes/{self.index}/settings", {"filterableAttributes": ["_geo"]})
        return {"_geo": {"lat": "north", "lng": 1}}, "latitude"

    def fail_after_accepting(self):
        def take_the_name(request):
            if self.is_write(request):
                self.server.do("POST", f"/indexes/{self.index}/documents?primaryKey=other", [{"other": 1}])
                self.server.do("DELETE", f"/indexes/{self.index}/documents/1")

        self.front.fault, self._has_other_key = take_the_name, True
        return "already has a primary key"

    def recover(self):
        super().recover()
        if self._has_other_key:
            self.empty()


class Elasticsearch(OverHttp):
    def __init__(self, fixture):
        self.server, self.index = fixture("opensearch"), fixture("index")
        self.front = fixture("stack").enter_context(Proxy(self.server.url).running())
        self.settings = self.server.settings(self.index) | {"url": self.front.url, "api_key": "cmlnaHQ6a2V5"}

    def is_write(self, request):
        return request.path.endswith("/_bulk")

    def documents(self):
        return list(self.server.documents(self.index).values())

    def add_theirs(self, ids=("x",)):
        lines = "".join(f"{json.dumps({'index': {'_id': each}})}\n{json.dumps(THEIRS)}\n" for each in ids)
        self.server.http.post(
            f"/{self.index}/_bulk?refresh", content=lines, headers={"content-type": "application/x-ndjson"}
        ).raise_for_status()

    def empty(self):
        self.server.do("DELETE", f"/{self.index}")

    def bad_fields(self):
        self.server.do("PUT", f"/{self.index}", {"mappings": {"properties": {"salary": {"type": "integer"}}}})
        return {"salary": "plenty"}, "failed to parse field [salary]"

    def wrong_credentials(self):
        """This OpenSearch has no security plugin, so the proxy asks for the key."""
        refusal = Reply(401, {"error": {"type": "security_exception", "reason": "unable to authenticate"}})
        self.front.fault = lambda request: request.headers["authorization"] != "ApiKey cmlnaHQ6a2V5" and refusal
        return super().wrong_credentials()

    def fail_after_accepting(self):
        self.server.do("PUT", f"/{self.index}", {"settings": {"index.blocks.write": True}})
        return "blocks writes"

    def recover(self):
        super().recover()
        self.server.http.put(f"/{self.index}/_settings", json={"index.blocks.write": False})


class Algolia(OverHttp):
    def __init__(self, fixture):
        self.front, self.index, self._monkeypatch = fixture("algolia"), fixture("index"), fixture("monkeypatch")
        self.settings, self._task_seconds = self.front.settings(self.index), waiting._TASK_SECONDS

    def is_write(self, request):
        return "/batch" in request.path

    def documents(self):
        return _without("objectID", self.front.records(self.index).values())

    def add_theirs(self, ids=("x",)):
        self.front.index(self.index)["records"] |= {each: THEIRS | {"objectID": each} for each in ids}

    def empty(self):
        del self.front.indexes[self.index]

    def bad_fields(self):
        return {"description": "x" * 14_000}, "too big"

    def fail_after_accepting(self):
        """A task has no failed state: it just is never published."""
        self.front.is_stalled = True
        self._monkeypatch.setattr(waiting, "_TASK_SECONDS", 0)
        return "did not apply it"

    def recover(self):
        super().recover()
        self.front.is_stalled = False
        self._monkeypatch.setattr(waiting, "_TASK_SECONDS", self._task_seconds)


class Webhook(OverHttp):
    def __init__(self, fixture):
        self.front = fixture("receiver")
        self.settings = self.front.settings()

    def is_write(self, request):
        return True

    def documents(self):
        return list(self.front.documents.values())

    def add_theirs(self):
        self.front.documents["x"] = THEIRS

    def empty(self):
        pytest.skip("a receiver cannot be asked what it holds")

    def bad_fields(self):
        return {"unwanted": 1}, "unwanted is not a field"

    def wrong_credentials(self):
        return self.settings | {"secret": f"whsec_{WRONG_SECRET}"}

    def fail_after_accepting(self):
        """A 2xx is final, so the last moment to fail is after reading the batch."""
        self.front.fault = lambda request: HANG_UP
        return "closed the connection"


class Postgresql:
    sizes_of_writes = Local.sizes_of_writes

    def __init__(self, fixture):
        self.server, self.table, self._stack = fixture("postgresql"), fixture("index"), fixture("stack")
        self.settings = self.server.settings(self.table) | {"url": f"{self.server.url}?options=-clock_timeout%3D20"}

    def documents(self):
        if not self.server.do("SELECT 1 FROM pg_tables WHERE tablename = %s", self.table):
            return []
        return [row["document"] for row in self.server.do(f"SELECT document FROM {self.table}")]

    def add_theirs(self):
        self.alter(f"INSERT INTO {self.table} (job_key, document) VALUES ('x', '{json.dumps(THEIRS)}')")

    def empty(self):
        self.server.do(f"DROP TABLE {self.table}")

    def bad_fields(self):
        self.alter(f"ALTER TABLE {self.table} ADD CONSTRAINT paid CHECK (compensation_min > 0)")
        return {"compensation": {"min": -1}}, 'violates check constraint "paid"'

    def throttle(self):
        self.alter("SELECT")
        locker = self._stack.enter_context(closing(psycopg.connect(self.server.url)))
        locker.execute(f"LOCK {self.table} IN SHARE MODE")
        self.recover = locker.rollback

    def wrong_credentials(self):
        return self.settings | {"url": self.server.url_for("studio", WRONG_SECRET)}

    def fail_after_accepting(self):
        self.alter(f"""
            CREATE FUNCTION {self.table}_full() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
            CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON {self.table} INITIALLY DEFERRED
            FOR EACH ROW EXECUTE FUNCTION {self.table}_full()""")
        self.recover = lambda: self.server.do(f"DROP TRIGGER at_commit ON {self.table}")
        return "disk_full"

    def alter(self, statement):
        configured(self.settings).connect().close()
        self.server.do(statement)


TARGETS = {
    kind.__name__.lower(): kind for kind in (Algolia, Builtin, Elasticsearch, File, Meilisearch, Postgresql, Webhook)
}


def only(*names):
    """Narrows the `target` fixture."""
    return pytest.mark.parametrize("target", names, indirect=True)
