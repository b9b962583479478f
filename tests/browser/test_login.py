"""The login as a person meets it."""

import json
import re

import httpx
import pytest
import trustme
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.actions import follow, node, output, press, saved, start_from, write_code
from tests.support.install import installed
from tests.support.servers import PASSWORD, Dashboard, accepts, free_port, running

first_start = pytest.mark.parametrize("dashboard", [{"password": ""}], indirect=True, ids=["first start"])


def set_up_link(server):
    return re.findall(r"\S+/set-up\S+", server.log.read_text())[-1]


def log_in(page, password=PASSWORD):
    page.get_by_label("Password").fill(password)
    press(page, "Log in")


def choose_password(page, password=PASSWORD, again=PASSWORD):
    page.get_by_label("Password", exact=True).fill(password)
    page.get_by_label("Password again").fill(again)
    press(page, "Set the password")


def findings(page):
    found = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        page.wait_for_function("() => document.getAnimations().every((each) => each.playState !== 'running')")
        found += [(each["id"], each["nodes"][0]["html"]) for each in Axe().run(page).response["violations"]]
    return found


@first_start
def test_the_link_sets_the_password_once(page, dashboard):
    page.goto("/pipelines")
    expect(page.get_by_role("heading")).to_have_text("No password is set yet")
    page.goto(set_up_link(dashboard))
    choose_password(page, again="another password")
    expect(page.get_by_role("alert")).to_contain_text("differ")
    assert findings(page) == []
    choose_password(page)
    expect(page.get_by_text("A demo is ready")).to_be_visible()

    press(page, "Log out")
    expect(page.get_by_role("heading", name="Log in")).to_be_visible()
    httpx.post(set_up_link(dashboard), data={"password": "a second owner", "again": "a second owner"})
    page.goto("/feeds/1/search")
    log_in(page, "a second owner")
    expect(page.get_by_role("alert")).to_have_text("That is not the password.")
    log_in(page)
    expect(page.get_by_role("status")).to_contain_text("200 jobs")


@first_start
def test_the_access_page(page, dashboard, browser):
    page.goto(set_up_link(dashboard))
    choose_password(page)
    follow(page, "Access")
    page.get_by_label("Name of a new token").fill("<b>CI</b>")
    press(page, "Create a token")
    headers = {"Authorization": f"Bearer {page.locator('.new-token').inner_text()}"}
    expect(page.get_by_role("row", name="<b>CI</b>")).to_contain_text("never")
    assert findings(page) == []

    dashboard.password = PASSWORD
    other = dashboard.new_page(browser)
    other.goto("/pipelines")
    expect(other.get_by_text("Demo pipeline")).to_be_visible()
    for current, words in (("a wrong guess", "not the current password"), (PASSWORD, "The password is changed")):
        page.get_by_label("Current password").fill(current)
        for label in ("New password", "New password again"):
            page.get_by_label(label, exact=True).fill("a newer password")
        press(page, "Change the password")
        expect(page.get_by_text(words)).to_be_visible()
    expect(other.get_by_role("alert")).to_contain_text("Your session has ended")
    other.close()

    assert httpx.get(f"{dashboard.url}/metrics", headers=headers).status_code == 200
    press(page, "Revoke <b>CI</b>")
    press(page, "Revoke")
    expect(page.get_by_role("row")).to_have_count(0)
    assert httpx.get(f"{dashboard.url}/metrics", headers=headers).status_code == 401


def test_edits_outlast_the_session(page):
    start_from(page, "Custom document")
    node(page, "remap").click()
    expect(output(page)).to_contain_text("Output of remap")
    page.request.delete("/api/v1/session")
    write_code(page, "Template", '{"typed": "logged out"}')
    expect(page.locator(".session-ended")).to_contain_text("Your session has ended. Your edits are kept")
    expect(page.locator(".save-state")).to_have_text("Not saved")

    with page.context.expect_page() as opened:
        follow(page, "Log in again in a new tab")
    saved_path = page.url.replace("/pipelines", "/api/v1/pipelines")
    log_in(opened.value)
    expect(opened.value.get_by_text("A demo is ready")).to_be_visible()
    opened.value.close()
    saved(page)
    expect(page.locator(".session-ended")).to_have_count(0)
    assert "logged out" in page.request.get(saved_path).text()


def test_behind_a_tls_proxy(browser, tmp_path, preloader):
    port = free_port()
    public, certificate = f"https://studio.localhost:{port}", tmp_path / "studio.pem"
    server = Dashboard(tmp_path, preloader=preloader, password="", PIPELINE_STUDIO_PUBLIC_URL=f"{public}/")
    trustme.CA().issue_cert("studio.localhost").private_key_and_cert_chain_pem.write_to_path(certificate)
    (tmp_path / "Caddyfile").write_text(
        "{\nadmin off\nauto_https off\n}\n"
        f"{public} {{\nbind 127.0.0.1\ntls {certificate} {certificate}\nreverse_proxy 127.0.0.1:{server.port}\n}}\n"
    )
    command, log = [installed("caddy") / "bin/caddy", "run"], tmp_path / "caddy.log"
    proxy = running(command, log, lambda: accepts(port), cwd=tmp_path, env={"HOME": str(tmp_path)})
    with server.running(), proxy, browser.new_page(base_url=public, ignore_https_errors=True) as page:
        addresses = []
        page.on("request", lambda request: addresses.append(request.url))
        page.on("websocket", lambda socket: addresses.append(socket.url))
        page.goto(set_up_link(server))
        choose_password(page)
        expect(page.get_by_text("A demo is ready")).to_be_visible()
        start_from(page, "Custom document")
        node(page, "remap").click()
        write_code(page, "Template", json.dumps({"through": "the proxy"}))
        saved(page)
        assert {"/".join(each.split("/")[:3]) for each in addresses} == {public, public.replace("https", "wss")}
        assert {(each["secure"], each["httpOnly"]) for each in page.context.cookies()} == {(True, True)}

        host = public.removeprefix("https://")
        assert server.http.get("/login", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 403


def test_the_api_reference_needs_no_other_server(page, dashboard):
    page.context.route(lambda url: not url.startswith(dashboard.url), lambda route: route.abort())
    hosts = set()
    page.on("request", lambda request: hosts.add(httpx.URL(request.url).host))
    page.goto("/api/v1/docs#/Feeds/list_feeds")
    press(page, "Try it out")
    press(page, "Execute")
    expect(page.locator(".live-responses-table")).to_contain_text("Demo pipeline")
    assert hosts - {""} == {"127.0.0.1"}
