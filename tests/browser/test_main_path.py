import gzip
import json

from playwright.sync_api import expect

from tests.browser.actions import (
    choose,
    connect,
    follow,
    node,
    output,
    palette,
    press,
    publish,
    sync,
    upload_source,
    write_code,
)
from tests.support.servers import MEILI_KEY
from tests.support.studio import DATA, needs_data

POSTINGS = [
    {"id": "a/1", "title": 'Fitter, 12" pipe', "company": {"name": "Oakum & Tar"}, "tags": ["trades"]},
    {"id": 2, "title": "Data Analyst", "company": {"name": "Skerryline"}, "tags": []},
    {"id": 3, "title": "", "company": {"name": "Skerryline"}},
]


def draw_attach_and_sync(page, meilisearch, index, file, first_title):
    """From an upload to documents in Meilisearch, all with the mouse. Returns the first sync's counts."""
    page.goto("/")
    follow(page, "Sources")
    upload_source(page, "Postings", file)
    expect(page.get_by_text("jobs stored")).to_be_visible()

    follow(page, "Outbound feeds")
    follow(page, "New feed")
    page.get_by_label("Name", exact=True).fill("Site")
    choose(page, "Duplicates", "Keep")
    choose(page, "Destination", "Meilisearch")
    page.get_by_label("URL", exact=True).fill(meilisearch.url)
    page.get_by_label("API key").fill(MEILI_KEY)
    page.get_by_label("Index", exact=True).fill(index)
    press(page, "Create feed")
    expect(page.get_by_text("Nothing has been pushed yet")).to_be_visible()

    follow(page, "Pipelines")
    follow(page, "New pipeline")
    page.get_by_role("button", name="Chosen jobs and fields").click()
    expect(node(page, "fields")).to_be_visible()
    canvas = page.locator(".react-flow__pane")
    palette(page, "Liquid").drag_to(canvas, target_position={"x": 560, "y": 320})
    expect(node(page, "liquid")).to_contain_text("nothing is connected")
    connect(page, "fields", "liquid")
    connect(page, "liquid", "output")
    write_code(page, "Template", '{"headline": "{{ data.title }} at {{ data.company }}", "tags": {{ data.tags }}}')
    choose(page, "Test with", "Feed: Site")
    press(page, "Run test")
    expect(output(page)).to_contain_text(f'headline: "{first_title}"')
    expect(page.locator(".node-card").get_by_text(" ms")).to_have_count(5)
    publish(page, version=1)

    follow(page, "Pipelines")
    follow(page, "Outbound feeds")
    follow(page, "Site")
    choose(page, "Pipeline", "Chosen jobs and fields")
    press(page, "Save settings")
    expect(page.get_by_role("link", name="Open pipeline")).to_be_visible()
    return sync(page)


def reshape_and_resync(page):
    follow(page, "Open pipeline")
    node(page, "liquid").click()
    write_code(page, "Template", '{"slug": "{{ data.title | slugify }}", "employer": {"name": "{{ data.company }}"}}')
    publish(page, version=2)
    follow(page, "Pipelines")
    follow(page, "Site")
    expect(page.get_by_text("built by an older version")).to_be_visible()
    return sync(page, "Full resync")


def test_from_upload_to_meilisearch_and_a_new_shape(page, meilisearch, index, studio):
    studio.write_jobs(POSTINGS)

    first = draw_attach_and_sync(page, meilisearch, index, studio.jobs_file, 'Fitter, 12" pipe at Oakum & Tar')
    assert (first["written"], first["filtered"]) == (2, 1)
    (hit,) = meilisearch.search(index, "fitter")
    assert hit == {"headline": 'Fitter, 12" pipe at Oakum & Tar', "tags": ["trades"], "job_key": hit["job_key"]}

    assert reshape_and_resync(page)["written"] == 2
    assert meilisearch.search(index, "fitter") == [
        {"slug": "fitter-12-pipe", "employer": {"name": "Oakum & Tar"}, "job_key": hit["job_key"]}
    ]
    assert len(meilisearch.documents(index)) == 2
    expect(page.get_by_text("built by an older version")).to_be_hidden()


@needs_data
def test_a_real_greenhouse_board(page, meilisearch, index):
    board = DATA / "jobs/greenhouse/stripe.json.gz"
    title = json.loads(gzip.decompress(board.read_bytes()))["jobs"][0]["title"]

    assert draw_attach_and_sync(page, meilisearch, index, board, f"{title} at Stripe")["written"] == 547
    assert sync(page) == {"jobs": 547, "written": 0, "removed": 0, "unchanged": 547, "filtered": 0, "failed": 0}
    assert reshape_and_resync(page)["written"] == 547
    assert [each["employer"] for each in meilisearch.documents(index)] == [{"name": "Stripe"}] * 547


@needs_data
def test_a_real_board_a_week_later(page, meilisearch, index):
    earlier, later = sorted((DATA / "jobs/snapshots").iterdir())
    first = draw_attach_and_sync(page, meilisearch, index, earlier, "Account Manager, Advertising Solutions at Discord")
    assert first["written"] == 50
    choose(page, "Pipeline", "None: deliver jobs as they are")  # so that every changed field shows
    press(page, "Save settings")
    expect(page.get_by_role("link", name="Open pipeline")).to_be_hidden()
    assert sync(page)["written"] == 50

    follow(page, "Sources")
    press(page, "Edit Postings")
    page.get_by_label("Replace the file").set_input_files(later)
    expect(page.locator(".dropzone")).to_have_attribute("data-filled", "true")
    press(page, "Save source")
    expect(page.get_by_role("alertdialog")).to_contain_text("4 of its 50 jobs would be removed")
    press(page, "Save anyway")
    expect(page.get_by_text("51 jobs stored")).to_be_visible()
    follow(page, "Site")

    assert sync(page) == {"jobs": 51, "written": 5 + 10, "removed": 4, "unchanged": 36, "filtered": 0, "failed": 0}
    ids = {str(job["id"]) for job in json.loads(later.read_text())["jobs"]}
    assert {each["job_key"] for each in meilisearch.documents(index)} == ids
