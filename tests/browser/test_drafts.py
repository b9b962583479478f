"""No edit is lost."""

from playwright.sync_api import expect

from tests.browser.actions import choose, follow, node, output, press, saved, start_from, write_code


def test_the_last_keystroke_and_a_deletion_survive_leaving(page):
    start_from(page, "SEO slug")
    node(page, "merge").click()
    page.keyboard.press("Delete")
    node(page, "seo").click()
    write_code(page, "Template", '{"last": "key"}')
    with page.expect_response("**/draft"):
        follow(page, "Pipelines")
    follow(page, "SEO slug")
    node(page, "seo").click()
    expect(output(page)).to_contain_text('"last": "key"')
    expect(node(page, "merge")).to_have_count(0)
    expect(page.locator(".react-flow__edge")).to_have_count(1)

    press(page, "Publish")
    expect(page.get_by_role("dialog")).to_contain_text("its result goes nowhere")


def test_a_stale_tab_cannot_overwrite_newer_work(page):
    start_from(page, "Liquid remap")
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
    start_from(page, "Filter + Field Mapper")
    choose(page, "Test with", "Paste a job")
    write_code(page, "Job to test with", '{"title": 12345678901234567890123}')
    node(page, "keep").click()
    choose(page, "Operator", "equals")
    page.get_by_label("Value").fill("12345678901234567890123")
    expect(output(page)).to_contain_text('"title": 12345678901234567890123')
    saved(page)
    page.reload()
    node(page, "keep").click()
    expect(page.get_by_label("Value")).to_have_value("12345678901234567890123")
