from playwright.sync_api import expect

from tests.browser.actions import node, output, press, start_from, write_code
from tests.browser.axe import serious_findings
from tests.support.studio import chain, jobs, liquid


def troubled_feed(page, studio):
    studio.set_up(jobs(30), chain(liquid('{"pay": {{ data.pay }}}')), every_minutes=None)
    studio.sync()
    studio.write_jobs(jobs(2, pay="lots"))
    studio.sync()
    page.goto("/feeds")
    expect(page.get_by_text("Needs attention")).to_be_visible()
    yield "needs attention"
    page.goto("/feeds/2")
    expect(page.get_by_role("button", name="Remove 28")).to_be_visible()
    press(page, "Save settings")
    expect(page.get_by_text("Saved.")).to_be_visible()
    yield "a held feed"
    press(page.get_by_role("region", name="Destination"), "See the failed jobs")
    expect(page.get_by_role("dialog")).to_be_visible()
    yield "failed jobs"
    page.goto("/feeds/2/jobs?job=j1")
    expect(page.get_by_role("dialog")).to_contain_text("Stored job")
    yield "a job"


def tour(page, studio):
    """Stops on every page, and in the editor's main states."""
    pages = {
        "/": "A demo is ready",
        "/feeds/new": "Schedule",
        "/feeds/1": "Schedule",
        "/feeds/1/search": "200 jobs",
        "/feeds/1/jobs": "Sample jobs",
        "/feeds/1/jobs?dialog=add": "Description",
        "/sources/1": "Reads",
    }
    pages |= {
        "/pipelines": "Demo pipeline",
        "/pipelines/new": "Blank",
        "/settings": "Base URL",
        "/access": "PIPELINE_STUDIO_PASSWORD",
        "/sources": "Sample jobs",
    }
    for path, words in pages.items():
        page.goto(path)
        expect(page.get_by_text(words).first).to_be_visible()
        yield path
    press(page, "Add source")
    expect(page.locator(".dropzone")).to_be_visible()
    yield "source form"
    yield from troubled_feed(page, studio)
    start_from(page, "Requirements list")
    for node_id in ("input", "keep", "prepare", "requirements", "merge", "output"):
        node(page, node_id).click()
        expect(output(page)).to_contain_text(f"Output of {node_id}")
        yield node_id
    press(page, "Run on 100 jobs")
    expect(page.locator(".edge-counts").first).to_be_visible()
    yield "survey"
    page.goto("/pipelines/1")
    node(page, "seo").click()
    write_code(page, "Template", '{"slug": "{{ data.title | slugify }}"}')
    for button, words in (("Publish", "Newly failing"), ("History", "Restore"), ("Shortcuts", "Rename")):
        press(page, button)
        expect(page.get_by_role("dialog")).to_contain_text(words)
        yield button
        page.keyboard.press("Escape")


def test_no_serious_finding_and_no_sideways_scroll_at_1280(page, studio):
    page.set_viewport_size({"width": 1280, "height": 720})
    findings = []
    for place in tour(page, studio):
        findings += [(place, *each) for each in serious_findings(page)]
        assert page.evaluate("document.documentElement.scrollWidth") <= 1280, place
    assert findings == []
