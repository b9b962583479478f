"""Who gets in, on a real server."""

import itertools
import os
import pty
import re
import socket
import subprocess
import sys

import httpx
import pytest
import simple_websocket
from fastapi.routing import iter_route_contexts
from starlette.routing import Mount

from pipeline_studio.web.api import make_api
from pipeline_studio.web.server.page_builds import built_pages
from pipeline_studio.web.server.routes import make_routes
from tests.support.servers import PASSWORD, Dashboard, free_port, wait_until

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
SOCKET = "/_event/?EIO=4&transport=websocket"


def paths_of(app, prefix=""):
    for route in iter_route_contexts(app.routes):
        inner = route.app if isinstance(route.original_route, Mount) else None
        if hasattr(inner, "routes"):
            yield from paths_of(inner, prefix + route.path)
        else:
            yield re.sub(r"{.*?}", "1", prefix + route.path)


def every_path():
    """Our routes, Reflex's, and each file of the built pages."""
    from reflex.constants import Endpoint

    pages = built_pages() / ".web/build/client"
    files = [f"/{file.relative_to(pages)}" for file in pages.rglob("*") if file.suffix != ".gz"]
    return {*paths_of(make_routes()), *(f"/{each.value}" for each in Endpoint), *files, "/", "/feeds/1", SOCKET}


def open_socket(server, path=SOCKET, **headers):
    return simple_websocket.Client.connect(server.url.replace("http", "ws") + path, headers=headers)


def cookie_of(client):
    return "; ".join(f"{name}={value}" for name, value in client.cookies.items())


def test_a_browser_keeps_only_the_files_that_never_change(server):
    page = server.http.get("/")
    script = server.http.get(re.search(r'"(/assets/[^"]+\.js)"', page.text)[1])
    assert "immutable" in script.headers["cache-control"]
    for reply in (page, *map(server.http.get, ("/logo.svg", "/api/v1/feeds", "/assets/missing.js"))):
        assert reply.headers["cache-control"] == "private, no-cache", reply.url


def test_a_stranger_gets_only_the_login_the_health_webhooks_and_public_indexes(server, studio):
    paths = every_path()
    assert {"/api/v1/tokens", "/api/v1/pipelines/1/draft", "/api/v1/feeds/1/sync", "/_upload", "/index.html"} <= paths
    with httpx.Client(base_url=server.url) as stranger:
        replies = {(method, path): stranger.request(method, path) for path in paths for method in METHODS}
    assert {route for route, reply in replies.items() if reply.status_code != 401} == {
        *((method, path) for method in ("GET", "POST") for path in ("/login", "/set-up")),
        *((method, "/health") for method in ("GET", "HEAD")),
        *((method, "/public/1") for method in ("GET", "HEAD", "OPTIONS")),
    }
    assert "Nothing is published" in replies["GET", "/public/1"].text
    assert "No webhook source" in replies["POST", "/api/webhooks/1"].text

    token = {"Authorization": f"Bearer {studio.command('token', 'create', 'ci').stdout.strip()}"}
    for path, headers in itertools.product([*paths_of(make_routes()), SOCKET], [{}, token]):
        with pytest.raises(simple_websocket.ConnectionError):
            open_socket(server, path, **headers)
    with httpx.Client(base_url=server.url, headers=token) as program:
        opened = {path for path in paths if program.get(path).status_code != 401}
    assert {path for path in opened if not path.startswith("/api/v1/")} == {
        "/login",
        "/set-up",
        "/health",
        "/metrics",
        "/public/1",
    }
    documented = {re.sub("{.*?}", "1", f"/api/v1{path}") for path in make_api().openapi()["paths"]}
    with httpx.Client(base_url=server.url, headers=token) as program:
        private = [path for path in paths_of(make_api(), "/api/v1") if path not in documented]
        admitted = {
            path
            for path in private
            for method in METHODS
            if program.request(method, path).status_code not in (401, 405)
        }
    assert "/api/v1/password" in private
    assert [path for path in admitted if "docs" not in path and "openapi" not in path] == []
    assert "last used" in studio.command("token", "list").stdout
    studio.command("token", "revoke", "ci")
    assert httpx.get(f"{server.url}/api/v1/feeds", headers=token).status_code == 401


def test_an_open_route_is_no_way_to_another(server):
    for path in ("/public/%2e%2e/index.html", "/public/%2e%2e/api/v1/feeds", "/public/"):
        assert "Nothing is published" in httpx.get(server.url + path).text
    for path in ("/api/webhooks/../pipelines/1/publish", "/api/webhooks/%2e%2e/tokens", "/login/../index.html"):
        with socket.create_connection(("127.0.0.1", server.port)) as connection:  # httpx would tidy the path
            connection.sendall(f"POST {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            assert connection.recv(12) == b"HTTP/1.1 401"


def test_behind_a_proxy_each_visitor_of_a_public_index_has_a_limit(server, studio, index):
    studio.set_up([], destination={"type": "builtin", "index": index, "public": True, "requests_per_minute": 1})
    url = f"{server.url}/public/{index}/search"
    visitors = ["192.0.2.1", "192.0.2.2", "192.0.2.9, 192.0.2.1", "2001:db8::1", "2001:db8::2"]
    with httpx.Client(headers={"Origin": "https://board.example"}) as client:
        found = [client.get(url, headers={"X-Forwarded-For": each}) for each in visitors]
        preflight = client.options(url, headers={"Access-Control-Request-Method": "GET"})
    assert [each.status_code for each in (*found, preflight)] == [200, 200, 429, 200, 429, 204]
    assert {each.headers["access-control-allow-origin"] for each in (*found, preflight)} == {"*"}


@pytest.mark.parametrize("ending", ["logout", "change", "reset"])
def test_an_ended_session_loses_its_socket(tmp_path, studio, preloader, ending):
    assert studio.command("reset-password", "--password", PASSWORD).exit_code == 0
    server = Dashboard(tmp_path, preloader=preloader, PIPELINE_STUDIO_PASSWORD="")
    with server.running():
        cookie = cookie_of(server.http)
        connection = open_socket(server, Cookie=cookie)
        connection.send("40/_event,")
        assert connection.connected
        if ending == "logout":
            server.http.delete("/api/v1/session")
        elif ending == "change":
            assert server.http.put("/api/v1/password", json={"current": PASSWORD, "new": "a newer password"}).is_success
        else:
            command = [sys.executable, "-m", "pipeline_studio", "reset-password"]
            subprocess.run(command, input=b"a newer password\n" * 2, check=True, start_new_session=True)
        wait_until(lambda: not connection.connected, 10)
        assert connection.close_reason == 1008
        assert httpx.get(f"{server.url}/api/v1/session", headers={"Cookie": cookie}).status_code == 401
        assert server.http.get("/api/v1/session").is_success == (ending == "change")
        assert server.http.post("/login", data={"password": PASSWORD}).is_redirect == (ending == "logout")
    assert "Traceback" not in server.log.read_text()


def test_guesses_are_throttled_by_address(server):
    def attempt(password, address):
        return httpx.post(f"{server.url}/login", data={"password": password}, headers={"X-Forwarded-For": address})

    assert [attempt("a guess", "192.0.2.1").status_code for _ in range(11)] == [400] * 10 + [429]
    assert attempt(PASSWORD, "192.0.2.1").status_code == 429
    assert attempt(PASSWORD, "192.0.2.2").status_code == 303
    assert "WARNING pipeline_studio.web.server.throttle: A wrong password came from 192.0.2.1" in server.log.read_text()


def test_the_login_leads_only_to_this_server(server):
    def target(wanted):
        return server.http.post("/login", params={"next": wanted}, data={"password": PASSWORD}).headers["location"]

    assert target("/feeds/new?pipeline=1") == "/feeds/new?pipeline=1"
    assert {target(each) for each in ("//a.example", "/\\a.example", "/\t/a.example", "https://a.example")} == {"/"}


def test_a_new_password_in_the_environment_ends_sessions(tmp_path, preloader):
    cookies = []
    for password in (PASSWORD, PASSWORD, "a newer password"):
        server = Dashboard(tmp_path, password=password, preloader=preloader)
        with server.running():
            cookies.append(cookie_of(server.http))
            reply = httpx.get(f"{server.url}/api/v1/session", headers={"Cookie": cookies[0]})
            assert reply.is_success == (password == PASSWORD)
            refusal = server.http.put("/api/v1/password", json={"current": password, "new": "yet another one"})
            assert "comes from PIPELINE_STUDIO_PASSWORD" in refusal.json()["error"]
    stored = b"".join(file.read_bytes() for file in (tmp_path / "home").glob("studio.sqlite*"))
    assert b"$argon2id$" in stored
    assert not [each for each in (b"a newer password", cookies[-1].partition("=")[2].encode()) if each in stored]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PASSWORD", "short"),
        ("PUBLIC_URL", "https://a.example/studio"),
        ("PUBLIC_URL", "a.example"),
        ("LOG_LEVEL", "loud"),
    ],
)
def test_a_bad_variable_stops_the_start(studio, monkeypatch, name, value):
    monkeypatch.setenv(f"PIPELINE_STUDIO_{name}", value)
    command = [sys.executable, "-m", "pipeline_studio", "serve", "--port", str(free_port())]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stderr.startswith(f"Error: PIPELINE_STUDIO_{name} must")) == (2, True)


def test_a_folder_that_was_open_becomes_private(studio):
    home = studio.folder / "home"
    home.mkdir()
    home.chmod(0o1777)
    assert "shared between users" in studio.command("export").stderr
    home.chmod(0o755)
    studio.command("export")
    assert home.stat().st_mode & 0o7777 == 0o700


def test_the_first_start_opens_the_link_on_a_terminal(tmp_path):
    browser, opened, port = tmp_path / "browser", tmp_path / "opened", free_port()
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    browser.chmod(0o700)
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "pipeline_studio", "serve", "--port", str(port)]
    with subprocess.Popen(command, stdout=theirs, env=os.environ | {"BROWSER": str(browser)}) as process:
        try:
            link = wait_until(lambda: opened.exists() and opened.read_text().strip(), 500)
            assert "Choose a password" in httpx.get(link, timeout=30).text
            assert link in os.read(ours, 10_000).decode()
        finally:
            process.terminate()
            os.close(ours)
            os.close(theirs)
