import base64
import hmac
import json

import pytest
from pydantic import ValidationError

from tests.destinations.targets import configured
from tests.support.destination_stand_ins import WEBHOOK_SECRET, Reply
from tests.support.studio import jobs


def test_changes_are_signed_as_the_standard_says(studio, receiver):
    studio.set_up(jobs(2, city="Zürich"), destination=receiver.settings())
    studio.sync()
    studio.write_jobs(jobs(1, city="Zürich"))
    studio.sync()
    assert [json.loads(request.body) for request in receiver.requests] == [
        [{"op": "upsert", "id": job["id"], "document": job} for job in jobs(2, city="Zürich")],
        [{"op": "delete", "id": "j1", "document": None}],
    ]
    for _, _, headers, body in receiver.requests:
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        digest = hmac.digest(base64.b64decode(WEBHOOK_SECRET.removeprefix("whsec_")), signed, "sha256")
        assert headers["webhook-signature"] == f"v1,{base64.b64encode(digest).decode()}"


def test_a_retry_keeps_its_id_and_a_resync_gets_a_new_one(studio, receiver):
    faults = [Reply(502), Reply(429)]
    receiver.fault = lambda request: faults and faults.pop()
    studio.set_up(jobs(2), destination=receiver.settings())
    studio.sync()
    studio.sync("--full")
    first, second, third, resync = (request.headers["webhook-id"] for request in receiver.requests)
    assert first == second == third != resync


@pytest.mark.parametrize(("status", "said"), [(307, "redirects"), (410, "permanently gone"), (404, "Check the URL")])
def test_answers_that_stop_at_once(studio, receiver, status, said):
    receiver.fault = lambda request: Reply(status, headers={"location": f"{receiver.url}/elsewhere"})
    studio.set_up(jobs(5), destination=receiver.settings())
    report = studio.sync()
    assert report.pick("status", "written", "failed") == ("failed", 0, 0)
    assert (said in report["message"], len(receiver.requests)) == (True, 1)


def test_a_400_for_a_wrong_signature_fails_no_job(studio, receiver):
    receiver.fault = lambda request: Reply(400, {"error": f"not signed with {WEBHOOK_SECRET}"})
    studio.set_up(jobs(3), destination=receiver.settings())
    report = studio.sync()
    assert report.pick("status", "failed") == ("failed", 0)
    assert "the same secret" in report["message"]
    assert WEBHOOK_SECRET not in report["message"]


def test_refused_deletions_are_sent_again(studio, receiver):
    studio.set_up(jobs(3), destination=receiver.settings())
    studio.sync()
    studio.write_jobs(jobs(2))
    receiver.fault = lambda request: Reply(422)
    assert "refused deletions" in studio.sync()["message"]
    receiver.recover()
    assert (studio.sync()["removed"], set(receiver.documents)) == (1, {"j0", "j1"})


def test_a_query_tells_receivers_apart_without_being_shown(receiver):
    one, two = (configured(receiver.settings() | {"url": f"{receiver.url}?token={each}"}) for each in ("one", "two"))
    assert one.address() != two.address()
    assert "token" not in one.address()


@pytest.mark.parametrize("secret", ["", "whsec_", "whsec_c2hvcnQ=", "a pass phrase that is long, but not base64"])
def test_a_secret_that_cannot_sign_is_refused(receiver, secret):
    with pytest.raises(ValidationError, match="openssl rand"):
        configured(receiver.settings() | {"secret": secret})
