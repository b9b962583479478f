"""HTTP servers on loopback: Algolia, a webhook receiver, and a proxy for real servers. Each can misbehave."""

import json
import threading
from contextlib import contextmanager
from copy import deepcopy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import httpx
from standardwebhooks import Webhook, WebhookVerificationError

ALGOLIA_KEY = "test-algolia-key-0123456789"
WEBHOOK_SECRET = "whsec_AAECAwQFBgcICQoLDA0ODxAREhMUFRYX"


class Request(NamedTuple):
    method: str
    path: str
    headers: dict
    body: bytes


class Reply(NamedTuple):
    status: int
    body: object = b""  # bytes, or anything to send as JSON
    headers: dict = {}


HANG_UP = Reply(0)


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, self.rfile.read(int(headers.get("content-length", 0))))
        stand_in = self.server.stand_in
        stand_in.requests.append(request)
        reply = stand_in.fault(request) or stand_in.answer(request)
        if reply is HANG_UP:
            return
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in ({"content-type": "application/json", "content-length": len(body)} | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

    def log_message(self, *_):
        pass


class StandIn:
    """Set `fault` to a function of the request: the Reply that it returns, if any, replaces the real one."""

    def __init__(self):
        self.requests = []
        self.recover()

    def recover(self):
        self.fault = lambda request: None

    @contextmanager
    def running(self, tls=None):
        with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
            if tls:
                server.socket = tls.wrap_socket(server.socket, server_side=True)
            server.stand_in = self
            self.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            try:
                yield self
            finally:
                server.shutdown()


class Proxy(StandIn):
    def __init__(self, upstream):
        super().__init__()
        self._upstream, self._transport = (
            upstream,
            httpx.HTTPTransport(limits=httpx.Limits(max_keepalive_connections=0)),
        )

    def answer(self, request):
        headers = {name: value for name, value in request.headers.items() if name != "content-length"}
        sent = httpx.Request(request.method, self._upstream + request.path, headers=headers, content=request.body)
        reply = self._transport.handle_request(sent)
        return Reply(reply.status_code, reply.read(), {"content-type": reply.headers.get("content-type", "")})


class NewerMeilisearch(Proxy):
    """A real 1.5.1, with what later releases add: pattern rules among the filterable attributes, and embedders."""

    def __init__(self, upstream):
        super().__init__(upstream)
        self.filterable = None  # if set, it stands for the index's own
        self.embedding_error = lambda documents: None  # a message fails the task
        self._task_errors = []

    def answer(self, request):
        match request.method, *urlsplit(request.path).path.split("/")[1:]:
            case "GET", "indexes", _, "documents":
                return Reply(405, {"message": "Use the fetch route", "code": "bad_request"})
            case "GET", "indexes", _, "settings" if self.filterable:
                return Reply(200, json.loads(super().answer(request).body) | {"filterableAttributes": self.filterable})
            case "PATCH", "indexes", _, "settings" if self.filterable:
                changes = json.loads(request.body)
                self.filterable = changes.pop("filterableAttributes", self.filterable)
                request = request._replace(body=json.dumps(changes).encode())
            case "POST", "indexes", _, "documents" if message := self.embedding_error(request.body):
                error = {"code": "vector_embedding_error", "type": "invalid_request"}
                self._task_errors.append(error | {"message": f"While embedding documents for embedder `e`: {message}"})
                return Reply(202, {"taskUid": -len(self._task_errors)})
            case "GET", "tasks", number if int(number) < 0:
                return Reply(200, {"status": "failed", "error": self._task_errors[-int(number) - 1]})
        return super().answer(request)


class Receiver(StandIn):
    """Verifies each batch and applies it whole, or not at all if a document has the field `unwanted`."""

    def __init__(self):
        super().__init__()
        self.documents = {}

    def settings(self):
        return {"type": "webhook", "url": f"{self.url}/hooks/jobs", "secret": WEBHOOK_SECRET}

    def answer(self, request):
        try:
            changes = Webhook(WEBHOOK_SECRET).verify(request.body, request.headers)
        except WebhookVerificationError:
            return Reply(401)
        if any("unwanted" in (change["document"] or {}) for change in changes):
            return Reply(422, {"error": "unwanted is not a field"})
        for change in changes:
            if change["op"] == "delete":
                self.documents.pop(change["id"], None)
            else:
                self.documents[change["id"]] = change["document"]
        return Reply(200)


def _without_replicas(settings):
    return {name: deepcopy(value) for name, value in settings.items() if name != "replicas"}


class Algolia(StandIn):
    """A batch is checked as a whole. Tasks take effect in order, and only once they have been polled twice."""

    NO_INDEX = Reply(404, {"message": "Index does not exist", "status": 404})
    NEVER_PUBLISHED = 10**9

    def __init__(self):
        super().__init__()
        self.indexes, self.record_limit = {}, 10_000
        self.states_its_limit, self.is_stalled = True, False
        self._tasks, self._polled, self._published = [], set(), 0

    def settings(self, index):
        return {"type": "algolia", "app_id": "TESTAPP", "api_key": ALGOLIA_KEY, "index": index, "url": self.url}

    def index(self, name):
        return self.indexes.setdefault(name, {"records": {}, "settings": {}, "synonyms": [], "rules": []})

    def records(self, name):
        return self.indexes.get(name, {}).get("records", {})

    def answer(self, request):
        credentials = [request.headers.get(f"x-algolia-{name}") for name in ("application-id", "api-key")]
        if credentials != ["TESTAPP", ALGOLIA_KEY]:
            return Reply(403, {"message": "Invalid Application-ID or API key", "status": 403})
        body = json.loads(request.body or "{}")
        match request.method, *map(unquote, urlsplit(request.path).path.split("/")[1:]):
            case "POST", "1", "indexes", "*", "objects":
                return self._objects(body["requests"])
            case "POST", "1", "indexes", name, "batch":
                return self._batch(name, body["requests"])
            case "POST", "1", "indexes", name, "query":
                return self._query(name, body) if name in self.indexes else self.NO_INDEX
            case "GET", "1", "indexes":
                return Reply(200, {"items": [{"name": name} for name in self.indexes], "nbPages": 1})
            case "POST", "1", "indexes", name, "operation" if body["operation"] == "copy" and name not in self.indexes:
                return Reply(200, {"taskID": self.NEVER_PUBLISHED, "updatedAt": "2026-01-01T00:00:00Z"})
            case "POST", "1", "indexes", name, "operation":
                return self._enqueue(lambda: self._operate(name, **body), updatedAt="2026-01-01T00:00:00Z")
            case "POST", "1", "indexes", name, "browse":
                return self._browse(name, **body) if name in self.indexes else self.NO_INDEX
            case "GET", "1", "indexes", name, "settings":
                return Reply(200, self.indexes[name]["settings"]) if name in self.indexes else self.NO_INDEX
            case "PUT", "1", "indexes", name, "settings":
                return self._enqueue(lambda: self._set(name, body), updatedAt="2026-01-01T00:00:00Z")
            case "DELETE", "1", "indexes", name if self._is_replica(name):
                return Reply(400, {"message": "Cannot delete a replica index", "status": 400})
            case "DELETE", "1", "indexes", name:
                return self._enqueue(lambda: self.indexes.pop(name, None), deletedAt="2026-01-01T00:00:00Z")
            case "GET", "1", "indexes", _, "task", number:
                return self._poll(int(number))
        return Reply(404, {"message": "Path not supported", "status": 404})

    def _query(self, name, query):
        fields = query.get("responseFields") or self.indexes[name]["settings"].get("responseFields", ["*"])
        counted = {"nbHits": len(self.records(name))} if {"*", "nbHits"} & set(fields) else {}
        return Reply(200, {"hits": []} | counted)

    def _browse(self, name, cursor="0", **query):
        start, records = int(cursor), list(self.records(name).values())
        end = start + min(query.get("hitsPerPage", 1_000), 1_000)
        hits = [
            {field: each[field] for field in query.get("attributesToRetrieve", each)} for each in records[start:end]
        ]
        return Reply(200, {"hits": hits} | ({"cursor": str(end)} if end < len(records) else {}))

    def _set(self, name, changes):
        settings = self.index(name)["settings"]
        settings |= changes
        for replica in changes.get("replicas", ()):
            if replica not in self.indexes:  # it starts with its primary's settings
                self.index(replica)["settings"] = _without_replicas(settings)

    def _is_replica(self, name):
        return any(name in each["settings"].get("replicas", ()) for each in self.indexes.values())

    def _objects(self, wanted):
        if any(each["indexName"] not in self.indexes for each in wanted):
            return self.NO_INDEX
        return Reply(200, {"results": [self.records(each["indexName"]).get(each["objectID"]) for each in wanted]})

    def _batch(self, name, changes):
        for position, change in enumerate(changes):
            size = len(json.dumps(change["body"], separators=(",", ":"), ensure_ascii=False).encode())
            if size > self.record_limit:
                detailed = f"objectID={change['body']['objectID']} is too big size={size}/{self.record_limit} bytes"
                message = f"Record at the position {position} {detailed if self.states_its_limit else 'is too big'}."
                return Reply(400, {"message": message, "position": position, "status": 400})

        def apply():
            records = self.index(name)["records"]
            for change in changes:
                records.pop(change["body"]["objectID"], None)
                if {"updateObject": True, "deleteObject": False}[change["action"]]:
                    records[change["body"]["objectID"]] = change["body"]

        return self._enqueue(apply, objectIDs=[change["body"]["objectID"] for change in changes])

    def _operate(self, source, operation, destination, scope=("records", "settings", "synonyms", "rules")):
        if operation == "copy":
            self.index(destination).update(
                {part: deepcopy(value) for part, value in self.indexes.get(source, {}).items() if part in scope}
            )
            self.index(destination)["settings"] = _without_replicas(self.index(destination)["settings"])
        elif source in self.indexes:
            assert "replicas" not in self.indexes[source]["settings"]
            replicas = self.index(destination)["settings"].get("replicas")
            self.indexes[destination] = self.indexes.pop(source)
            self.indexes[destination]["settings"] |= {"replicas": replicas} if replicas else {}

    def _enqueue(self, task, **fields):
        self._tasks.append(task)
        return Reply(200, {"taskID": len(self._tasks), **fields})

    def _poll(self, number):
        if number == self.NEVER_PUBLISHED:
            return Reply(200, {"status": "notPublished"})
        while number in self._polled and self._published < number and not self.is_stalled:
            self._tasks[self._published]()
            self._published += 1
        self._polled.add(number)
        return Reply(200, {"status": "published" if self._published >= number else "notPublished"})
