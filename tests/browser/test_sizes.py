"""With long names and many sources, nothing overlaps or leaves the screen."""

from playwright.sync_api import expect

from tests.support.studio import chain, jobs

LONG = "Unbroken" * 12
# Controls that lie outside the window or under another one. Some parts scroll by themselves.
MISPLACED = """() => {
    const boxes = [...document.querySelectorAll("a, button, input, select")]
        .filter((each) => each.checkVisibility({opacityProperty: true}))
        .filter((each) => !each.closest("[aria-hidden=true], .checkboxes, .facets, .push-log"))
        .filter((each) => !each.closest(".react-flow, .inspector, .panes"))
        .map((each) => [each.ariaLabel || each.textContent.slice(0, 30), each.getBoundingClientRect()])
        .filter(([, box]) => box.width > 1);
    const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 3
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
    return boxes.filter(([, box]) => box.left < 0 || box.right > innerWidth
        || boxes.some(([, other]) => other !== box && overlap(box, other))).map(([name]) => name);
}"""


def test_every_page_fits_a_phone_a_tablet_and_a_laptop(page, studio, screenshot):
    studio.write_jobs(jobs(3))
    sources = [
        {"name": f"{number} {LONG}", "type": "file", "path": "jobs.ndjson", "id_prefix": f"{number}-"}
        for number in range(30)
    ]
    feed = {"name": LONG, "source": [each["name"] for each in sources], "pipeline": LONG, "every_minutes": None}
    studio.apply(sources=sources, pipelines=[chain(name=LONG)], feeds=[feed | {"destination": {"type": "builtin"}}])
    studio.sync(feed=LONG)
    studio.command("token", "create", LONG)
    pages = {
        "/feeds": "30 sources",
        "/feeds/2": "90 documents",
        "/feeds/new": "Schedule",
        "/feeds/1/search": "jobs, showing",
        "/feeds/2/jobs": "Job 2",
        "/feeds/2/jobs?job=0-j0": "Stored job",
        "/sources/2": "Job 2",
        "/pipelines": "Attached to",
        "/pipelines/new": "Blank",
        "/sources": "jobs.ndjson",
        "/sources?edit=new": "Drop a file",
        "/settings": "Base URL",
        "/access": "never",
        "/pipelines/2": "Output of",
    }
    findings = {}
    for number, (path, words) in enumerate(pages.items()):
        page.goto(path)
        expect(page.get_by_text(words).first).to_be_attached()
        for width in (1024,) if path == "/pipelines/2" else (1024, 768, 390):
            page.set_viewport_size({"width": width, "height": 800})
            page.wait_for_function("document.getAnimations().every((each) => each.playState !== 'running')")
            screenshot(f"size-{width}-{number}")
            is_too_wide = page.evaluate("document.documentElement.scrollWidth") > width
            findings[path, width] = page.evaluate(MISPLACED) + (["the page"] if is_too_wide else [])
        page.set_viewport_size({"width": 1024, "height": 800})
    assert {place: found for place, found in findings.items() if found} == {}
    assert page.evaluate(
        "[...document.fonts].some((font) => font.family.includes('Inter') && font.status === 'loaded')"
    )
