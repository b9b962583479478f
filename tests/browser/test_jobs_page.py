"""The Jobs page, as its owner uses it. The feed is the second, after the demo's."""

from playwright.sync_api import expect

from tests.browser.actions import press, question
from tests.support.servers import wait_until
from tests.support.studio import jobs


def posting(key, title, company="Café Acme", city="Lyon"):
    return {
        "id": key,
        "title": title,
        "company": {"name": company},
        "locations": [{"city": city, "state": None, "country": "FR"}],
        "description": f"<p>We are looking for a {title} to join our team.</p>",
        "published_at": "2026-03-01T09:00:00Z",
    }


def go_live(studio, board, aggregator):
    sources = {"board": board, "aggregator": aggregator}
    for name, records in sources.items():
        studio.write_jobs(records, f"{name}.ndjson")
    feed = {"name": "site", "source": list(sources), "duplicates": "merge", "every_minutes": None}
    studio.apply(
        sources=[{"name": name, "type": "file", "path": f"{name}.ndjson"} for name in sources],
        feeds=[feed | {"destination": {"type": "file", "path": "out"}}],
    )
    studio.sync()


def rows(page):
    return page.locator(".job-table tbody tr")


def test_finding_a_job(page, studio, screenshot):
    go_live(studio, [posting("a", "Pâtissier"), *jobs(60)], [posting("a", "Porter", "Borel")])
    page.goto("/feeds/2")
    page.get_by_label("Find a job").fill("cafe patissier")
    press(page, "Show jobs")
    expect(rows(page)).to_have_count(1)
    page.reload()
    expect(page.get_by_label("Search jobs")).to_have_value("cafe patissier")

    page.get_by_label("Search jobs").fill("a")  # an id that two jobs have
    press(page, "Porter")
    expect(page.get_by_role("dialog")).to_contain_text("an earlier source of this feed has a job with this id")
    expect(page.get_by_role("button", name="Hide")).to_have_count(0)  # it would hide the other
    page.go_back()
    rows(page).get_by_text("Café Acme").click()
    expect(page.get_by_role("dialog")).to_contain_text("It is at the destination")
    page.get_by_role("tab", name="Document").click()
    expect(page.get_by_role("dialog").locator("pre")).to_contain_text('"title": "Pâtissier"')
    press(page, "Close")

    page.get_by_label("Search jobs").fill("")
    expect(rows(page)).to_have_count(50)
    press(page, "Title")
    press(page, "Next")
    expect(rows(page)).to_have_count(12)
    expect(rows(page).last).to_contain_text("Porter")
    screenshot("jobs")

    page.get_by_label("Select Job 9").check()
    page.get_by_label("Select Job 8").check()
    page.get_by_role("button", name="Hide", exact=True).dblclick()
    wait_until(lambda: len(studio.delivered()) == 59)
    page.get_by_label("State").select_option("hidden")
    expect(rows(page)).to_have_count(2)
    studio.write_jobs([posting("a", "Pâtissier"), *jobs(61)], "board.ndjson")
    wait_until(lambda: studio.sync()["read"])  # it is refused while the sync that hid them still runs
    expect(page.locator(".page-header")).to_contain_text("63 jobs")  # by itself
    page.get_by_label("Select all on this page").check()
    screenshot("jobs-selected")
    press(page, "Unhide")
    wait_until(lambda: len(studio.delivered()) == 62)


def test_the_owner_has_the_last_word(page, studio, screenshot, tmp_path):
    def delivered(key, field):
        return studio.delivered().get(key, {}).get(field)

    board = [posting("a", "Cook"), posting("b", "Porter", "Borel")]
    go_live(
        studio,
        board,
        [posting("x", "Cook (m/f/d)", "CAFE ACME GmbH", "Nice") | {"description": board[0]["description"]}],
    )
    page.goto("/feeds/2/jobs")
    dialog = page.get_by_role("dialog").first
    press(page, "Cook (m/f/d)")
    expect(dialog).to_contain_text("Duplicate of “Cook” from board")
    screenshot("job-duplicate")
    press(dialog, "Not a duplicate")
    wait_until(lambda: "x" in studio.delivered())
    press(dialog, "Close")

    press(page, "Cook")
    press(dialog, "Edit Title")
    dialog.get_by_label("Title", exact=True).fill("Head cook")
    page.keyboard.press("Enter")
    expect(dialog).to_contain_text("The source has: Cook")
    press(dialog, "Feature until…")
    press(page, "Feature")
    wait_until(lambda: (delivered("a", "title"), delivered("a", "featured")) == ("Head cook", True))
    screenshot("job-edited")
    press(dialog, "Undo Title")
    expect(dialog.get_by_role("heading")).to_have_text("Cook")
    page.get_by_role("tab", name="Company").click()
    dialog.get_by_label("Website").fill("https://acme.example")
    press(dialog, "Save company")
    wait_until(lambda: "url" in delivered("x", "company"))
    screenshot("job-company")
    press(dialog, "Block company")
    expect(question(page)).to_contain_text("2 jobs")
    press(question(page), "Block")
    wait_until(lambda: list(studio.delivered()) == ["b"])
    press(dialog, "Close")

    press(page, "Companies")
    (file := tmp_path / "companies.csv").write_text(
        "company,logo,blocked\nBorel,https://b.example/l.png,\nCafe Acme,,no\n"
    )
    dialog.locator("input[type=file]").set_input_files(file)
    wait_until(lambda: len(studio.delivered()) == 3 and "logo" in delivered("b", "company"))
    expect(dialog.get_by_role("listitem")).to_have_count(2)
    screenshot("companies")
    press(dialog, "Close")

    press(page, "Add a job")
    dialog.get_by_label("Title").fill("Baker")
    dialog.get_by_label("Company").fill("Borel")
    screenshot("add-job")
    dialog.get_by_role("button", name="Add job").dblclick()
    expect(dialog).to_contain_text("It is at the destination")
    assert [each["title"] for each in studio.delivered().values()].count("Baker") == 1
    press(dialog, "Hide in all feeds")
    expect(dialog).to_contain_text("You hid it in all feeds")
    assert len(studio.delivered()) == 3
    page.set_viewport_size({"width": 390, "height": 800})
    screenshot("job-phone")
    assert dialog.bounding_box()["width"] < 390
    press(dialog, "Close")
    expect(rows(page)).to_have_count(4)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
