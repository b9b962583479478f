"""Accessibility checks with axe."""

import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

_SCRIPT = Axe().axe_script
_IS_SETTLED = """document.getAnimations().every(
    (each) => each.playState !== "running" || each.effect.getTiming().iterations === Infinity)"""  # as a spinner's is
_RUN = """async (options) => (await axe.run({ resultTypes: ["violations"], ...options })).violations
    .filter((each) => ["serious", "critical"].includes(each.impact))
    .map((each) => [each.id, each.nodes[0].html.slice(0, 160)])"""


def serious_findings(page):
    """In both colour schemes. The dark one changes only colours, so the other rules run once."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(_SCRIPT)
    findings = []
    for scheme, options in (("dark", {"runOnly": ["color-contrast", "link-in-text-block"]}), ("light", {})):
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("html")).to_have_class(re.compile(scheme))
        page.wait_for_function(_IS_SETTLED)
        findings += [(scheme, *each) for each in page.evaluate(_RUN, options)]
    return findings
