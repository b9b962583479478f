"""Nothing typed into a form is lost."""

from playwright.sync_api import expect

from tests.browser.actions import choose, follow, press
from tests.support.servers import Dashboard
from tests.support.studio import chain

FORMS = {
    "/feeds/new": ("Name", "Create feed"),
    "/feeds/1": ("Name", "Save settings"),
    "/sources?edit=1": ("Name", "Save source"),
    "/settings": ("Alert webhook", "Save alerts"),
}
TYPED = "http://typed.example"


def test_every_form_outlasts_a_stray_click_and_a_restart(browser, tmp_path, preloader):
    server = Dashboard(tmp_path, preloader=preloader)
    with browser.new_context(base_url=server.url) as context:
        pages = {path: context.new_page() for path in FORMS}
        with server.running():
            server.log_in(context)
            for path, (label, _) in FORMS.items():
                pages[path].goto(path)
                pages[path].get_by_label(label, exact=True).fill(TYPED + path)
                pages[path].mouse.click(600, 4)
        for path, (_, button) in FORMS.items():
            press(pages[path], button)
            expect(pages[path].locator("form").get_by_role("alert")).to_contain_text("cannot be reached")
        with server.running():
            for path, (label, button) in FORMS.items():
                page = pages[path]
                page.bring_to_front()
                expect(page.get_by_label(label, exact=True)).to_have_value(TYPED + path)
                with page.expect_response(lambda reply: reply.request.method in ("POST", "PUT")) as saved:
                    press(page, button)
                assert saved.value.ok, path


def test_typing_survives_leaving_the_page_and_switching_types(page):
    page.goto("/feeds/1")
    choose(page, "Destination", "Meilisearch")
    page.get_by_label("URL", exact=True).fill(TYPED)
    choose(page, "Destination", "Folder of files")
    choose(page, "Destination", "Meilisearch")
    follow(page, "Pipelines")
    expect(page.get_by_role("heading", level=1)).to_have_text("Pipelines")
    page.go_back()
    expect(page.get_by_label("URL", exact=True)).to_have_value(TYPED)


def test_a_stale_form_gets_a_conflict_and_keeps_both_changes(page, studio):
    studio.apply(pipelines=[chain(name="newer")])
    page.goto("/feeds/1")
    expect(page.get_by_role("combobox", name="Schedule")).to_have_text("Only on request")
    page.get_by_label("Name", exact=True).fill("Renamed")
    page.request.put("/api/v1/feeds/1/pipeline", data={"pipeline": "newer"})
    press(page, "Save settings")
    expect(page.get_by_role("alert")).to_contain_text("changed in another tab")
    press(page, "Load the newer settings, keeping my changes")
    expect(page.get_by_role("combobox", name="Pipeline")).to_have_text("newer")
    press(page, "Save settings")
    expect(page.locator(".page-header")).to_contain_text("RenamedSample jobs → newer")


def test_thousands_of_boards_are_saved(page):
    boards = [f"http://127.0.0.1:9/v1/boards/company-{number}/jobs" for number in range(4_490)]
    page.route("**/read", lambda route: route.fulfill(json={"message": "Not read."}))
    page.goto("/sources?edit=new")
    page.get_by_label("Name", exact=True).fill("Many")
    choose(page, "Type", "Job boards")
    page.get_by_label("Boards", exact=True).evaluate(
        """(box, text) => {
            Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, "value").set.call(box, text);
            box.dispatchEvent(new Event("input", {bubbles: true}));
        }""",
        "\n".join(boards),
    )
    with page.expect_response("**/api/v1/sources") as saved:
        press(page, "Save source")
    assert saved.value.json()["settings"]["boards"] == boards
