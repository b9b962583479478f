"""A URL's query values and password are secrets wherever they go."""

import base64
import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_studio.common.errors import UserError
from pipeline_studio.services.forms import feed_form, source_form
from pipeline_studio.services.sources import source_setup
from pipeline_studio.services.specs import SourceSpec
from pipeline_studio.store.database import engine
from pipeline_studio.store.secrets import unsealed, with_sealed_urls
from tests.engine.running import refusal
from tests.support.destination_stand_ins import WEBHOOK_SECRET
from tests.support.source_servers import Reply, Website
from tests.support.studio import chain, jobs

DOTS = "•" * 8
SECRETS = ("open-sesame", "hunter2-pw", "receiver-code")


@pytest.fixture
def site():
    with Website() as server:
        server.files["/jobs"] = server.files["/more"] = json.dumps(jobs(2)).encode()
        yield server


def assert_no_secret(studio, *texts):
    engine().dispose()
    stored = (studio.folder / "home/studio.sqlite").read_bytes().decode("latin-1")
    for text in (stored, studio.command("export").stdout, *map(str, texts)):
        assert [secret for secret in SECRETS if secret in text] == []


def apply_export(studio):
    (file := studio.folder / "exported.yaml").write_text(studio.command("export").stdout, "utf-8")
    return studio.command("apply", file)


def test_they_are_sent_but_never_stored_or_shown(studio, site, gatekeeper):
    url = site.url.replace("//", "//me:hunter2-pw@") + "/jobs?api_key=open-sesame&format=json"
    destination = gatekeeper.settings() | {"url": f"{gatekeeper.url}/hook?code=receiver-code"}
    studio.set_up(source={"type": "url", "url": url}, destination=destination)
    assert studio.sync()["written"] == 2
    assert site.requests[0].query == {"api_key": "open-sesame", "format": "json"}
    assert site.requests[0].headers["Authorization"] == f"Basic {base64.b64encode(b'me:hunter2-pw').decode()}"
    site.faults["/jobs"] = [Reply(b"The key open-sesame, sadly, has expired")]
    report = studio.sync()
    assert "The key …" in report["message"]
    assert_no_secret(studio, report, source_form(1), feed_form(1), source_setup.get_source(1).source.origin())
    assert (
        "/jobs?api_key=${SOURCE_JOBS_URL_API_KEY}&format=${SOURCE_JOBS_URL_FORMAT}" in studio.command("export").stdout
    )
    assert apply_export(studio).stdout == "source jobs: unchanged\nfeed site: unchanged\n"


def test_a_form_keeps_the_values_that_are_left_alone(studio, site):
    studio.set_up(source={"type": "url", "url": f"{site.url}/jobs?api_key=open-sesame&page=1"})
    form = source_form(1).values
    assert form["source"]["url"] == f"{site.url}/jobs?api_key={DOTS}&page={DOTS}"

    def save(url):
        source_setup.save_source(1, SourceSpec(name="jobs", type="url", url=url))

    save(f"{site.url}/more?page=2&api_key={DOTS}")
    studio.sync()
    assert (site.requests[0].path, site.requests[0].query) == ("/more", {"api_key": "open-sesame", "page": "2"})
    with pytest.raises(UserError, match="another server"):
        save(f"https://elsewhere.example/jobs?api_key={DOTS}")
    with pytest.raises(UserError, match="no value is saved"):
        save(f"{site.url}/jobs?key={DOTS}")


@pytest.mark.parametrize(
    ("url", "exported"),
    [
        ("${SERVER}/jobs?a=${KEY}&b=hunter2-pw", "${SERVER}/jobs?a=${KEY}&b=${SOURCE_JOBS_URL_B}"),
        ("${START}&b=hunter2-pw", "${START}&b=${SOURCE_JOBS_URL_B}"),
        ("${START}", "${START}"),
    ],
)
def test_a_files_own_placeholders_come_back_but_not_the_text_beside_them(studio, site, monkeypatch, url, exported):
    for name, value in {"SERVER": site.url, "KEY": "open-sesame", "START": f"{site.url}/jobs?a=open-sesame"}.items():
        monkeypatch.setenv(name, value)
    studio.set_up(source={"type": "url", "url": url})
    assert f"url: {exported}\n" in studio.command("export").stdout
    assert apply_export(studio).stdout.startswith("source jobs: unchanged")
    assert_no_secret(studio)


@given(st.text("ab=&?@:/%#$", max_size=20))
def test_any_url_comes_back_as_it_was(rest):
    settings = {"url": f"https://{rest}"}
    assert unsealed(with_sealed_urls(settings)) == settings


def with_preset(pipeline):
    pipeline["nodes"][-1]["config"] = {"destination": "webhook", "config": {"url": "https://a.example?c=receiver-code"}}
    return pipeline


def test_boards_and_pipelines_hold_none(studio):
    board = "https://boards.greenhouse.io/embed/job_board?token=open-sesame&for=oakum"
    studio.set_up(source={"type": "job_boards", "boards": [board]})
    assert "job_board?for=oakum\n" in studio.command("export").stdout
    assert "query values and password are secrets" in refusal(with_preset(chain()))


def test_an_upgrade_seals_those_that_were_stored(studio, site, gatekeeper):
    with zipfile.ZipFile(Path(__file__).parent / "releases/0.1.1.zip") as archive:
        archive.extractall(studio.folder / "home")
    url = f"{site.url}/jobs?a=open-sesame&b=hunter2-pw"
    graph = {name: part for name, part in with_preset(chain()).items() if name != "name"}
    with closing(sqlite3.connect(studio.folder / "home/studio.sqlite")) as old, old:
        source = {"url": url}, {"url": url.replace("open-sesame", "${KEY}")}
        old.execute("UPDATE source SET type = 'url', settings = ?, placeholders = ?", list(map(json.dumps, source)))
        destination = {"url": f"{gatekeeper.url}?code=receiver-code", "secret": WEBHOOK_SECRET}
        old.execute("UPDATE feed SET destination_type = 'webhook', destination = ?", [json.dumps(destination)])
        old.execute("UPDATE version SET graph = ?", [json.dumps(graph)])
        old.execute("UPDATE pipeline SET draft = ?", [json.dumps(graph)])
    assert (studio.sync("--allow-removals")["status"], len(gatekeeper.documents)) == ("succeeded", 2)
    assert site.requests[0].query == {"a": "open-sesame", "b": "hunter2-pw"}
    assert "a=${KEY}&b=${SOURCE_JOBS_URL_B}" in studio.command("export").stdout
    assert_no_secret(studio)
