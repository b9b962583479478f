"""No edit is lost."""

from playwright.sync_api import expect

from tests.browser.actions import choose, follow, node, output, press, saved, start_from, write_code
from tests.support.servers import Dashboard


def test_the_last_keystroke_and_a_deletion_survive_leaving(page):
    start_from(page, "Page titles and slugs")
    node(page, "merge").click()
    page.keyboard.press("Delete")
    node(page, "seo").click()
    write_code(page, "Template", '{"last": "key"}')
    with page.expect_response("**/draft"):
        follow(page, "Pipelines")
    follow(page, "Page titles and slugs")
    node(page, "seo").click()
    expect(output(page)).to_contain_text('last: "key"')
    expect(node(page, "merge")).to_have_count(0)
    expect(page.locator(".react-flow__edge")).to_have_count(2)

    press(page, "Publish")
    expect(page.get_by_role("dialog")).to_contain_text("its result goes nowhere")


def test_a_stale_tab_cannot_overwrite_newer_work(page):
    start_from(page, "Custom document")
    stale = page.context.new_page()
    stale.goto(page.url)
    node(stale, "remap").click()
    node(page, "remap").click()
    write_code(page, "Template", '{"from": "first"}')
    saved(page)

    write_code(stale, "Template", '{"from": "stale"}')
    expect(stale.get_by_role("alert")).to_contain_text("changed in another tab")
    expect(output(stale)).to_contain_text("stale")
    press(stale, "Load the newer draft")
    expect(output(stale)).to_contain_text("first")


def test_integers_keep_every_digit(page):
    start_from(page, "Chosen jobs and fields")
    choose(page, "Test with", "Paste a job")
    write_code(page, "Job to test with", '{"title": 12345678901234567890123}')
    node(page, "keep").click()
    choose(page, "Operator", "equals")
    page.get_by_label("Value").fill("12345678901234567890123")
    expect(output(page)).to_contain_text("title: 12345678901234567890123")
    saved(page)
    page.reload()
    node(page, "keep").click()
    expect(page.get_by_label("Value")).to_have_value("12345678901234567890123")


def test_edits_outlast_a_server_restart_and_a_closed_tab(browser, tmp_path, preloader):
    server = Dashboard(tmp_path, preloader=preloader)
    with browser.new_context(base_url=server.url) as context:
        staying, closing = context.new_page(), context.new_page()
        with server.running():
            server.log_in(context)
            for page in (staying, closing):
                start_from(page, "Custom document")
                node(page, "remap").click()
        for page in (staying, closing):
            write_code(page, "Template", '{"typed": "offline"}')
            expect(page.get_by_role("alert")).to_contain_text("Your edits are kept")
        address = closing.url
        closing.goto("about:blank")

        with server.running():
            saved(staying)
            expect(output(staying)).to_contain_text("offline")
            closing.goto(address)
            expect(output(closing)).to_contain_text("offline")
            saved(closing)
            assert "offline" in context.request.get(address.replace("/pipelines", "/api/v1/pipelines")).text()


def test_a_pipeline_that_was_deleted_elsewhere_is_kept_as_a_copy(page):
    start_from(page, "Custom document")
    page.request.delete(page.url.replace("/pipelines", "/api/v1/pipelines"))
    node(page, "remap").click()
    write_code(page, "Template", '{"kept": "copy"}')
    press(page, "Keep mine as a new pipeline")
    page.wait_for_url("**/pipelines/3")
    expect(output(page)).to_contain_text('kept: "copy"')
