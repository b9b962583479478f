"""Stand-ins for the servers that sources read, over real HTTP on loopback."""

import hashlib
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.message import Message
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

JOBO_KEY = "jbe_live_" + "k" * 65


@dataclass
class Request:
    path: str
    query: dict
    headers: Message
    body: dict


@dataclass
class Reply:
    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut_at: int | None = None  # the connection drops after this many bytes of the body


class StandIn:
    """`faults[path]` lists the replies to give before any real one. None in it lets a request through."""

    def __init__(self):
        self.requests, self.faults = [], {}
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url, length = urlsplit(self.path), int(self.headers.get("Content-Length", 0))
                body = json.loads(self.rfile.read(length) or "{}")
                stand_in._serve(self, Request(url.path, dict(parse_qsl(url.query)), self.headers, body))

            do_POST = do_GET

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _serve(self, handler, request):
        self.requests.append(request)
        faults = self.faults.get(request.path)
        reply = (faults and faults.pop(0)) or self.answer(request)
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        handler.send_response_only(reply.status)
        for name, value in {"Content-Length": len(body), **reply.headers}.items():
            handler.send_header(name, value)
        with suppress(ConnectionError):  # the client gave up waiting
            handler.end_headers()
            handler.wfile.write(body[: reply.cut_at])


def busy(status=503, seconds=0):
    return Reply(b"busy", status, {"Retry-After": seconds})


class Website(StandIn):
    """Serves `files` by path, to those who send `required_headers`."""

    def __init__(self):
        super().__init__()
        self.files, self.required_headers = {}, {}

    def answer(self, request):
        if any(request.headers[name] != value for name, value in self.required_headers.items()):
            return Reply(f"refused: {request.headers}".encode(), 401)
        if request.path not in self.files:
            return Reply(b"<html>Not found</html>", 404)
        etag = f'"{hashlib.sha256(self.files[request.path]).hexdigest()}"'
        if request.headers["If-None-Match"] == etag:
            return Reply(status=304)
        return Reply(self.files[request.path], headers={"ETag": etag})


class Boards(StandIn):
    """The seven providers. Each leaves out what its query did not ask for."""

    PATHS = {"greenhouse": "/v1/boards/{}/jobs", "lever": "/v0/postings/{}", "ashby": "/posting-api/job-board/{}"}
    MORE_PATHS = {
        "workable": "/api/v1/widget/accounts/{}",
        "personio": "/{}/xml",
        "teamtailor": "/{}/jobs.json",
        "recruitee": "/{}/api/offers/",
    }

    def __init__(self):
        super().__init__()
        self._boards = {}

    def publish(self, provider, name, ids):
        """Returns the board's address."""
        path = (self.PATHS | self.MORE_PATHS)[provider].format(name)
        self._boards[path] = getattr(self, f"_{provider}"), list(ids)
        return self.url + path

    def answer(self, request):
        if request.path not in self._boards:
            return Reply({"error": "Not found"}, 404)
        board, ids = self._boards[request.path]
        body = board(ids, request.query)
        etag = f'"{hashlib.sha256(repr(body).encode()).hexdigest()}"'
        return Reply(status=304) if request.headers["If-None-Match"] == etag else Reply(body, headers={"ETag": etag})

    def _workable(self, ids, query):
        """A job has a row for each of its places."""
        job = {"url": "https://apply.workable.example/j", "published_on": "2026-12-01", "employment_type": "Full-time"}
        job |= {"description": "<p>Splice</p>"} if query.get("details") == "true" else {}
        rows = [
            {"shortcode": f"S{each}", "title": f"Splicer {each}", "telecommuting": city == "Lyon", "city": city}
            | {"locations": [{"city": city, "countryCode": code, "hidden": False}, {"city": "Oslo", "hidden": True}]}
            for city, code in (("Lyon", "FR"), ("Leeds", "GB"))
            for each in ids
        ]
        return {"name": "Oakum & Tar", "description": "Ropes", "jobs": [row | job for row in rows]}

    def _personio(self, ids, query):
        """Even ids were written in English only."""
        text = "<jobDescription><name>Tasks</name><value><![CDATA[<p>Cook</p>]]></value></jobDescription>"
        positions = (
            f"<position><id>{each}</id><subcompany/><office>Kassel</office><name>Koch {each}</name>"
            "<additionalOffices><office>Bonn</office><office>Wien</office></additionalOffices>"
            f"<jobDescriptions>{text if (each % 2 == 0) == (query.get('language') == 'en') else ''}</jobDescriptions>"
            "<employmentType>permanent</employmentType><schedule>part-time</schedule>"
            "<salaryInformation><min>18.50</min><currencyCode>EUR</currencyCode><type>hourly</type></salaryInformation>"
            "<createdAt>2026-12-01T09:00:00+0200</createdAt></position>"
            for each in ids
        )
        return f'<?xml version="1.0"?><workzag-jobs>{"".join(positions)}</workzag-jobs>'.encode()

    def _teamtailor(self, ids, query):
        page = int(query.get("page", 1))
        posting = {"@type": "JobPosting", "hiringOrganization": {"name": "Skerryline"}}
        posting["jobLocation"] = [{"address": {"addressLocality": "Malmö", "addressCountry": "SE"}}]
        posting["baseSalary"] = {"currency": "SEK", "value": {"unitText": "MONTH", "minValue": "31000"}}
        item = {"url": "https://skerryline.example/j", "content_html": "<p>Steer</p>", "_jobposting": posting}
        items = [{"id": f"u{each}", "title": f"Pilot {each}"} | item for each in ids[100 * page - 100 : 100 * page]]
        more = {"next_url": f"jobs.json?page={page + 1}"} if len(ids) > 100 * page else {}
        return {"version": "https://jsonfeed.org/version/1.1", "title": "Skerryline", "items": items} | more

    def _recruitee(self, ids, query):
        offer = {"company_name": "Larkfield", "description": "<p>Load</p>", "requirements": "<p>Lift</p>"}
        offer |= {"city": "Utrecht", "country": "Nederland", "country_code": "NL", "hybrid": True, "on_site": True}
        offer |= {"remote": False, "salary": {"min": "3500", "max": None, "currency": "EUR", "period": "month"}}
        offer |= {"published_at": "2026-11-02 08:30:00 UTC", "careers_apply_url": "https://larkfield.example/apply"}
        offer["employment_type_code"] = "fulltime_permanent"
        return {"offers": [{"id": each, "title": f"Loader {each}"} | offer for each in ids]}

    def _greenhouse(self, ids, query):
        post = {"internal_job_id": 9, "absolute_url": "https://larkfield.example/j", "company_name": "Larkfield"}
        post |= {"location": {"name": "Remote"}, "updated_at": "2026-12-01T04:00:00-05:00"}
        if query.get("content") == "true":
            post |= {"content": "&lt;p&gt;Plan freight&lt;/p&gt;", "departments": [{"name": "Ops"}]}
        if query.get("pay_transparency") == "true":
            post["pay_input_ranges"] = [{"min_cents": 5_000_000, "max_cents": 6_000_000, "currency_type": "USD"}]
        return {"jobs": [{"id": each, "title": f"Planner {each}"} | post for each in ids], "meta": {"total": len(ids)}}

    def _lever(self, ids, query):
        posting = {"hostedUrl": "https://skerryline.example/j", "categories": {"location": "Leeds"}}
        posting |= {"description": "<p>Weld</p>", "lists": [{"text": "Needs", "content": "<li>TIG</li>"}]}
        posting |= {"workplaceType": "onsite", "salaryRange": {"min": 20, "interval": "per-hour-wage"}}
        postings = [{"id": str(each), "text": f"Welder {each}"} | posting for each in ids]
        return postings if query.get("mode") == "json" else b"<html></html>"

    def _ashby(self, ids, query):
        posting = {"jobUrl": "https://oakum.example/j", "isListed": True, "isRemote": True, "workplaceType": "Hybrid"}
        posting["descriptionHtml"] = "<p>Caulk</p>"
        if query.get("includeCompensation") == "true":
            salary = {"compensationType": "Salary", "minValue": 70_000, "interval": "1 YEAR"}
            posting["compensation"] = {"compensationTiers": [{"components": [salary]}]}
        return {"apiVersion": "1", "jobs": [{"id": str(each), "title": f"Rigger {each}"} | posting for each in ids]}


class Jobo(StandIn):
    """The feed and the expired list, with a clock of their own and a wallet."""

    FEED = "/api/jobs/feed"

    def __init__(self):
        super().__init__()
        self.now, self.credits = datetime(2026, 6, 1, tzinfo=UTC), 100_000
        self.billed, self._jobs, self._expired, self._cursors = set(), {}, {}, {}

    def settings(self, **more):
        return {"type": "jobo", "api_key": JOBO_KEY, "base_url": self.url, **more}

    def feed_requests(self):
        return [each.body for each in self.requests if each.path == self.FEED]

    def wait(self, **time):
        self.now += timedelta(**time)

    def post(self, *ids, **fields):
        for job_id in ids:
            self._jobs[job_id] = {
                "id": job_id,
                "title": f"Engineer {job_id}",
                "normalized_title": "engineer",
                "company": {"name": "Larkfield", "website": "https://larkfield.example", "logo_url": None},
                "listing_url": f"https://larkfield.example/j/{job_id}",
                "locations": [{"city": "Leipzig", "region": "Saxony", "country": "Germany", "latitude": 51.34}],
                "workplace_type": "Remote",
                "source": "greenhouse",
                "created_at": "2026-05-01T09:14:00Z",
                "updated_at": self.now.isoformat(),
                "date_posted": None,
                "qualifications": {"must_have": {"skills": [{"name": "SQL", "type": "hard"}]}},
            } | fields

    def expire(self, *ids):
        for job_id in ids:
            del self._jobs[job_id]
            self._expired[job_id] = self.now

    def answer(self, request):
        if request.headers["X-Api-Key"] != JOBO_KEY:
            return Reply({"code": "unauthorized", "detail": f"{request.headers['X-Api-Key']} is unknown"}, 401)
        reply = self._feed(request.body) if request.path == self.FEED else self._expired_ids(request.query)
        reply.headers["Date"] = format_datetime(self.now, usegmt=True)
        return reply

    def forget_cursors(self):
        self._cursors.clear()

    def _feed(self, body):
        if "cursor" in body and body["cursor"] not in self._cursors:
            return Reply({"code": "invalid_cursor"}, 400)
        scan, after = self._cursors.get(body.get("cursor"), (body, ""))
        size = min(body.get("batch_size", 1000), scan.get("batch_size", 1000))
        if self.credits < 3 * size:
            headers = {"X-Credits-Required": 3 * size, "X-Credits-Balance": self.credits}
            return Reply({"code": "insufficient_credits", "top_up_url": "https://jobo.example/top-up"}, 402, headers)
        found = [job for job_id, job in sorted(self._jobs.items()) if job_id > after and _matches(job, scan)]
        text = "<p>Build</p>" if scan.get("description_format") == "html" else "**Build**"
        page = {"jobs": [{"description": text} | job for job in found[:size]], "has_more": len(found) > size}
        unbilled = {job["id"] for job in page["jobs"]} - self.billed
        self.credits, self.billed = self.credits - 3 * len(unbilled), self.billed | unbilled
        if page["has_more"]:
            page["next_cursor"] = f"cursor-{len(self.requests)}"
            self._cursors[page["next_cursor"]] = scan, page["jobs"][-1]["id"]
        return Reply(page | ({} if "cursor" in body else {"estimated_total": len(found)}))

    def _expired_ids(self, query):
        since = datetime.fromisoformat(query.get("expired_since") or (self.now - timedelta(days=1)).isoformat())
        if self.now - since > timedelta(days=7):
            return Reply({"code": "invalid_request", "detail": "expired_since is too old"}, 400)
        ids = [job_id for job_id, moment in self._expired.items() if moment >= since]
        start = int(query.get("cursor", 0))
        end = start + min(int(query["batch_size"]), 2)  # short pages, so that paging is exercised
        return Reply({"job_ids": ids[start:end], "next_cursor": str(end), "has_more": end < len(ids)})


def _matches(job, scan):
    is_new = datetime.fromisoformat(job["updated_at"]) >= datetime.fromisoformat(
        scan.get("updated_after", "2000-01-01T00Z")
    )
    return is_new and job["workplace_type"].lower() in scan.get("work_models", ["remote", "hybrid", "onsite"])
