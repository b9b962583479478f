"""The official client against a real OpenSearch."""

import json
import ssl
import subprocess

import pytest
from pydantic import ValidationError

from pipeline_studio.common.errors import StopSync
from tests.destinations.targets import configured, only
from tests.support.destination_stand_ins import Proxy, Reply, StandIn
from tests.support.install import installed
from tests.support.studio import jobs


def test_a_mapping_conflict_names_the_field_and_can_be_retried(studio, opensearch, index):
    records = [{"id": 1, "location": {"city": "Lyon"}}, {"id": 2, "location": "Remote"}]
    studio.set_up(records, destination=opensearch.settings(index))
    report = studio.sync()
    assert report.pick("status", "written", "failed") == ("partial", 1, 1)
    assert "[location]" in report.errors
    assert "rebuild the index" in report.errors
    assert studio.sync("--retry-failed").pick("written", "failed") == (0, 1)


def test_the_identity_replaces_an_id_inside_the_document(studio, opensearch, index):
    studio.set_up([{"id": "a/b", "_id": "other", "inner": {"_id": 1}}], destination=opensearch.settings(index))
    studio.sync()
    assert opensearch.documents(index) == {"a/b": {"id": "a/b", "inner": {"_id": 1}}}


@only("elasticsearch")
def test_only_throttled_items_are_sent_again(studio, target):
    def reject_the_last(request):
        if target.is_write(request):
            target.front.recover()
            taken = b"".join(request.body.splitlines(keepends=True)[:-2])
            answer = json.loads(target.front.answer(request._replace(body=taken)).body)
            answer["items"].append({"index": {"status": 429, "error": {"type": "es_rejected_execution_exception"}}})
            return Reply(200, answer | {"errors": True})
        return None

    target.front.fault = reject_the_last
    studio.set_up(jobs(5), destination=target.settings)
    assert studio.sync()["written"] == len(target.documents()) == 5
    assert [each.body.count(b"\n") for each in target.front.requests if target.is_write(each)] == [10, 2]


@pytest.mark.parametrize(
    ("settings", "said"),
    [({"index.default_pipeline": "gone"}, "[gone]"), ({"index.blocks.read_only_allow_delete": True}, "blocks writes")],
)
def test_a_fault_of_the_index_fails_no_job(studio, opensearch, index, settings, said):
    opensearch.do("PUT", f"/{index}", {"settings": settings})
    studio.set_up(jobs(30), destination=opensearch.settings(index))
    report = studio.sync()
    assert report.pick("status", "failed") == ("failed", 0)
    assert said in report["message"]


def test_opensearch_without_its_option_is_explained(opensearch, index):
    opensearch.do("PUT", f"/{index}")
    with pytest.raises(StopSync, match="turn the OpenSearch option on"):
        configured(opensearch.settings(index) | {"opensearch": False}).check()


def test_what_elasticsearch_itself_is_sent(stack):
    server = stack.enter_context(StandIn().running())
    server.fault = lambda request: Reply(200, {"docs": [{"found": False}]}, {"x-elastic-product": "Elasticsearch"})
    settings = {"type": "elasticsearch", "url": f"{server.url}/es/", "index": "jobs", "username": "a", "password": "b"}
    configured(settings).connect().close()
    (request,) = server.requests
    assert request.path.startswith("/es/jobs/_mget")
    assert request.headers["accept"] == "application/vnd.elasticsearch+json; compatible-with=8"
    assert request.headers["authorization"] == "Basic YTpi"


def test_a_server_with_its_own_authority(opensearch, index, stack, tmp_path):
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out pem -subj /CN=t -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([installed("postgresql") / "bin/openssl", *request.split()], cwd=tmp_path, check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "pem", tmp_path / "key")
    settings = opensearch.settings(index) | {"url": stack.enter_context(Proxy(opensearch.url).running(tls)).url}
    with pytest.raises(StopSync, match="Enter its CA certificate"):
        configured(settings).check()
    pem = (tmp_path / "pem").read_text()
    for given in (pem, pem.splitlines()):
        assert "does not exist yet" in configured(settings | {"ca_certificate": given}).check()


@pytest.mark.parametrize(
    ("settings", "mend"),
    [
        ({"username": "a"}, "a user name and a password"),
        ({"username": "a", "password": "b", "api_key": "c"}, "either"),
        ({"ca_certificate": "/etc/http_ca.crt"}, "whole text"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, mend):
    with pytest.raises(ValidationError, match=mend):
        configured({"type": "elasticsearch", "url": "https://127.0.0.1:9200", "index": "jobs"} | settings)


def test_a_bad_document_in_either_half_of_a_later_batch_fails_alone(studio, opensearch, index):
    records = jobs(4_000, place={"city": "Lyon"})
    records[2_001]["place"] = records[3_999]["place"] = "Remote"
    studio.set_up(records, destination=opensearch.settings(index))
    assert studio.sync().pick("written", "failed") == (3_998, 2)
    assert len(opensearch.documents(index)) == 3_998


def hits(opensearch, index, query):
    opensearch.do("POST", f"/{index}/_refresh")
    return sorted(hit["_id"] for hit in opensearch.do("POST", f"/{index}/_search", {"query": query})["hits"]["hits"])


@pytest.mark.parametrize("exists", [False, True])
def test_the_job_shape_is_indexed_whatever_its_extra_fields_hold(studio, opensearch, index, exists):
    if exists:
        opensearch.do("PUT", f"/{index}")
    extras = [
        {"metadata": [{"value": {"min": 1}}, {"value": "text"}], "location": "Lyon", "team": "Ops"},
        {"location": {"name": "Lyon"}} | {f"field{number}": number for number in range(1_100)},
    ]
    records = [{"id": "2026-01-01", "extra": extras[0]}, {"id": "b", "extra": extras[1]}]
    studio.set_up(records, destination=opensearch.settings(index))
    assert studio.sync().pick("written", "failed") == (2, 0)
    assert list(opensearch.documents(index).values()) == records
    studio.set_up(destination=opensearch.settings(index) | {"filterable": ["extra.team"]})
    for _ in range(2):
        assert studio.sync("--rebuild")["status"] == "succeeded"
        assert hits(opensearch, index, {"term": {"extra.team.keyword": "Ops"}}) == ["2026-01-01"]


@pytest.mark.parametrize("was_guessed_whole", [False, True])
def test_decimals_survive_a_whole_number_that_came_first(studio, opensearch, index, was_guessed_whole):
    if was_guessed_whole:
        opensearch.do("PUT", f"/{index}/_doc/0?refresh", {"pay": {"min": 90000}})
    records = [{"id": at, "pay": {"min": pay}} for at, pay in enumerate([90000, 22.75, 22.25])]
    studio.set_up(records, destination=opensearch.settings(index))
    studio.sync()
    if was_guessed_whole:
        studio.sync("--rebuild")
    assert hits(opensearch, index, {"range": {"pay.min": {"gte": 22.5, "lt": 23}}}) == ["1"]


@only("elasticsearch")
def test_a_key_that_may_not_manage_the_index_still_gets_the_default_mapping(studio, target):
    forbidden = Reply(403, {"error": {"type": "security_exception"}})
    target.front.fault = lambda request: (request.method == "GET" or "_mapping" in request.path) and forbidden
    for pay in (1, 1.5):
        studio.set_up(jobs(1, pay=pay), destination=target.settings)
        assert studio.sync().pick("status", "written") == ("succeeded", 1)
    assert hits(target.server, target.index, {"range": {"pay": {"gt": 1.25}}}) == ["j0"]
