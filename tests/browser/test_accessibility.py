import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.actions import node, output, press, start_from, write_code


def tour(page):
    """Stops on every page, and in the editor's main states."""
    pages = {
        "/": "A demo is ready",
        "/feeds/new": "Schedule",
        "/feeds/1": "Schedule",
        "/feeds/1/search": "200 documents",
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
    start_from(page, "Filter → Prepare → Transform → Merge")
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


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_no_serious_finding_and_no_sideways_scroll_at_1280(page, scheme):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.emulate_media(color_scheme=scheme)
    findings = []
    for place in tour(page):
        page.wait_for_function("document.getAnimations().every((each) => each.playState !== 'running')")
        assert scheme in page.locator("html").get_attribute("class")
        assert page.evaluate("document.documentElement.scrollWidth") <= 1280, place
        serious = [each for each in Axe().run(page).response["violations"] if each["impact"] in ("serious", "critical")]
        findings += [(place, each["id"], each["nodes"][0]["html"][:160]) for each in serious]
    assert findings == []
