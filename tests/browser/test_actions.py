"""An action happens once, to the thing named, when the user meant it. Slow work freezes nothing."""

import socket

from playwright.sync_api import expect

from tests.browser.actions import choose, follow, inspector, node, press, question, start_from
from tests.support.servers import PASSWORD
from tests.support.studio import chain

SECRET = "a secret of sixteen characters"


def names(page, path):
    return [each.get("name") or each["settings"]["name"] for each in page.request.get(f"/api/v1{path}").json()["items"]]


def double_click(scope, name):
    scope.get_by_role("button", name=name, exact=True).dblclick(delay=40)


def test_a_double_click_deletes_one_thing(page, studio):
    hooks = [{"name": name, "type": "webhook", "secret": SECRET} for name in "abc"]
    studio.apply(pipelines=[chain(name=name) for name in "abc"], sources=hooks)
    for name in "abc":
        studio.command("token", "create", name)
    for path, verb in (("/pipelines", "Delete"), ("/sources", "Delete"), ("/access", "Revoke")):
        page.goto(path)
        double_click(page, f"{verb} a")
        expect(question(page)).to_contain_text(f"{verb} “a”?")
        double_click(question(page), verb)
        expect(page.get_by_role("button", name=f"{verb} a", exact=True)).to_be_hidden()
        expect(question(page)).to_be_hidden()
    assert names(page, "/pipelines") == ["Demo pipeline", "b", "c"]
    assert names(page, "/sources") == ["Sample jobs", "b", "c"]
    assert len(studio.command("token", "list").stdout.splitlines()) == 2


def test_a_double_click_creates_one_thing(page, studio):
    page.goto("/pipelines")
    double_click(page, "Duplicate Demo pipeline")
    expect(page.get_by_role("link", name="Demo pipeline copy")).to_be_visible()
    follow(page, "New pipeline")
    page.get_by_role("button", name="Blank").dblclick(delay=40)
    expect(node(page, "input")).to_be_visible()
    assert names(page, "/pipelines") == ["Demo pipeline", "Demo pipeline copy", "My pipeline"]

    page.goto("/sources?edit=new")
    for text in ("id,title\n1,Cook\n", "id,title\n1,Cook\n2,Baker\n"):  # a corrected file of the same name
        (file := studio.folder / "jobs.csv").write_text(text)
        page.get_by_label("File", exact=True).set_input_files(file)
        expect(page.get_by_role("dialog")).to_contain_text(f"Read {len(text.split()) - 1} job")
    double_click(page, "Save source")
    expect(page.get_by_text("2 jobs stored")).to_be_visible()
    follow(page, "Outbound feeds")
    follow(page, "New feed")
    page.get_by_label("Name", exact=True).fill("Site")
    double_click(page, "Create feed")
    expect(page.get_by_role("heading", name="Site")).to_be_visible()
    assert (names(page, "/sources"), names(page, "/feeds")) == (["Sample jobs", "jobs"], ["Demo", "Site"])


def test_a_click_after_logging_out_is_refused_and_forgotten(page, studio):
    studio.command("token", "create", "ci")
    for path, button, verb in (("/feeds/1", "Delete feed", "Delete"), ("/access", "Revoke ci", "Revoke")):
        page.goto(path)
        press(page, button)
        expect(question(page)).to_be_visible()
        page.request.delete("/api/v1/session")
        with page.expect_response(lambda reply: reply.request.method == "DELETE") as refusal:
            press(question(page), verb)
        assert refusal.value.status == 401
        expect(page.locator(".session-ended")).to_be_visible()
        page.request.post("/login", form={"password": PASSWORD}, max_redirects=0)
        expect(page.locator(".session-ended")).to_be_hidden()
    assert (names(page, "/feeds"), studio.command("token", "list").stdout.split()[0]) == (["Demo"], "ci")


def test_keys_act_on_what_the_user_is_working_in(page):
    start_from(page, "Chosen jobs and fields")
    node(page, "fields").click()
    for button in ("Add mapping", "Remove mapping 1"):
        press(inspector(page), button)
        page.keyboard.press("Backspace")
        expect(node(page, "fields")).to_be_visible()

    node(page, "keep").click()
    field = page.get_by_role("combobox", name="Field")
    field.press("End")
    field.press_sequentially("_x")
    field.press("Escape")
    choose(page, "Operator", "is empty")
    expect(page.get_by_role("combobox", name="Operator")).to_be_focused()
    page.keyboard.press("ControlOrMeta+z")
    expect(page.get_by_role("combobox", name="Operator")).to_have_text("is not empty")
    expect(field).to_have_value("title_x")


def test_a_server_that_never_answers_freezes_nothing(page, studio):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        destination = {"type": "meilisearch", "url": url, "api_key": "key", "index": "jobs"}
        feed = {"name": "Hung", "source": "Sample jobs", "destination": destination, "every_minutes": None}
        studio.apply(sources=[{"name": "silent", "type": "url", "url": url}], feeds=[feed])
        page.goto("/feeds/2")
        press(page, "Rebuild index")
        press(page.get_by_role("listitem").filter(has_text="Reading the index…"), "Cancel")
        expect(page.get_by_role("button", name="Rebuild index")).to_be_enabled()
        press(page, "Leftovers")
        follow(page, "Outbound feeds")
        follow(page, "Demo")
        expect(page.get_by_role("heading", level=1)).to_have_text("Demo")

        follow(page, "Sources")
        press(page, "Read silent now")
        expect(page.get_by_text("Reading silent…")).to_be_visible()
        press(page, "Delete silent")
        press(question(page), "Delete")
        expect(page.get_by_role("button", name="Delete silent")).to_be_hidden()
