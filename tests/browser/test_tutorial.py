"""docs/first-pipeline.md, step by step. Its pictures are this test's screenshots."""

import csv
import json
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

import httpx
from playwright.sync_api import expect

from pipeline_studio.services.admin.sample_jobs import sample_jobs
from pipeline_studio.store.tables import now
from tests.browser.actions import choose, follow, node, output, press, question, start_from, sync
from tests.support.servers import MEILI_KEY, wait_until
from tests.support.source_servers import Website

BOARD = "/v1/boards/skerryline/jobs"


def write_spreadsheet(file, jobs):
    with file.open("w", encoding="utf-8-sig", newline="") as stream:
        sheet = csv.writer(stream, delimiter=";")
        sheet.writerow(["Ref", "Job Title", "Employer", "Where", "Posted", "Salary", "Link", "About the job"])
        for job in jobs:
            pay = (
                job["compensation"]
                and job["compensation"]["min"]
                and "{min} {currency} {period}".format(**job["compensation"])
            )
            place, day = job["extra"]["location_text"], "/".join(reversed(job["published_at"][:10].split("-")))
            row = [job["title"], job["company"]["name"], place, day, pay or "N/A", job["apply_url"], job["description"]]
            sheet.writerow([job["id"], *row])


def greenhouse_board(jobs):
    posts = [
        {"id": number, "internal_job_id": number, "title": job["title"], "company_name": "Skerryline"}
        | {"absolute_url": job["apply_url"], "content": job["description"], "updated_at": job["published_at"]}
        | {"location": {"name": job["extra"]["location_text"]}}
        for number, job in enumerate(jobs, 1)
    ]
    return json.dumps({"jobs": posts}).encode()


def aggregators_copy(jobs):
    feed = Element("source")
    for number, job in enumerate(jobs):
        element = SubElement(feed, "job")
        fields = {"referencenumber": f"copy-{number}", "title": job["title"], "company": "SKERRYLINE Ltd"}
        fields |= {
            "url": f"https://aggregator.example/{number}",
            "description": f"{job['description']}<p>Apply now</p>",
        }
        for name, text in fields.items():
            SubElement(element, name).text = text
    return tostring(feed)


def start_source(page, name, kind):
    press(page, "Add source")
    page.get_by_label("Name", exact=True).fill(name)
    choose(page, "Type", kind)
    expect(page.get_by_role("listbox")).to_be_hidden()


def save_source(page, name, count):
    press(page, "Save source")
    expect(page.get_by_role("row").filter(has_text=name).locator(".number")).to_have_text(str(count))


def start_feed(page, name):
    page.get_by_label("Name", exact=True).fill(name)
    order = page.get_by_role("list", name="Order of Sources").get_by_role("listitem")
    expect(order).to_have_text(["1. Our jobs", "2. Skerryline", "3. Aggregator"])


def test_from_three_sources_to_a_public_board(page, tmp_path, meilisearch, index, screenshot):
    different = {(job["company"]["name"], job["title"]): job for job in sample_jobs(now())}.values()
    on_board = [job for job in different if job["company"]["name"] == "Skerryline"][:6]
    write_spreadsheet(file := tmp_path / "jobs.csv", [job for job in different if job not in on_board][6:46])
    with Website() as site:
        site.files |= {BOARD: greenhouse_board(on_board), "/jobs.xml": aggregators_copy(on_board)}
        page.goto("/sources")
        start_source(page, "Our jobs", "File")
        page.get_by_label("File", exact=True).set_input_files(file)
        expect(page.get_by_role("region", name="Preview").get_by_role("article")).to_have_count(3)
        screenshot("tutorial-source")
        save_source(page, "Our jobs", 40)
        start_source(page, "Skerryline", "Job boards")
        page.get_by_label("Boards", exact=True).fill(site.url + BOARD)
        save_source(page, "Skerryline", 6)
        start_source(page, "Aggregator", "URL")
        page.get_by_label("URL", exact=True).fill(f"{site.url}/jobs.xml")
        save_source(page, "Aggregator", 6)
        screenshot("tutorial-sources")

        start_from(page, "Clean job board")
        node(page, "skills").click()
        expect(output(page)).to_contain_text("Output of skills")
        assert node(page, "input").bounding_box()["x"] > 20
        screenshot("tutorial-editor")
        press(page, "Publish")
        press(page.get_by_role("dialog"), "Publish")
        follow(page, "Create a feed from this pipeline")
        start_feed(page, "Site")
        screenshot("tutorial-new-feed")
        press(page, "Create feed")
        assert sync(page)["written"] == 46
        page.get_by_role("switch", name="Public").click()
        press(page, "Save settings")
        press(question(page), "Make public")
        expect(page.get_by_role("button", name="Copy the snippet")).to_be_visible()
        expect(page.get_by_role("button", name="Sync now")).to_be_enabled()
        page.reload()
        expect(page.get_by_role("region", name="Destination")).to_contain_text("Merged6")
        screenshot("tutorial-feed")

        follow(page, "Outbound feeds")
        follow(page, "New feed")
        for source in ("Our jobs", "Skerryline"):
            page.get_by_role("checkbox", name=source).check()
            page.get_by_role("button", name=f"Move {source} up").dblclick()
        start_feed(page, "App")
        choose(page, "Pipeline", "Clean job board")
        choose(page, "Destination", "Meilisearch")
        page.get_by_label("URL", exact=True).fill(meilisearch.url)
        page.get_by_label("API key").fill(MEILI_KEY)
        page.get_by_label("Index", exact=True).fill(index)
        press(page, "Create feed")
        assert sync(page)["written"] == 46

        page.get_by_label("Find a job").fill("skerryline")
        press(page, "Show jobs")
        expect(page.get_by_role("row").filter(has_text="Duplicate").filter(has_text="Aggregator")).to_have_count(6)
        screenshot("tutorial-jobs")
        page.get_by_role("row").filter(has_text="Written").get_by_role("button").first.click()
        press(page, "Edit Title")
        page.get_by_role("dialog").get_by_label("Title", exact=True).fill("Senior Ferry Captain")
        page.keyboard.press("Enter")
        wait_until(lambda: meilisearch.search(index, "captain"))
        screenshot("tutorial-job")

        def public_titles():
            feed = fromstring(httpx.get(f"{page.url.split('/feeds')[0]}/public/site/jobs.rss").content)
            return [each.text for each in feed.iterfind("channel/item/title")]

        wait_until(lambda: "Senior Ferry Captain" in str(public_titles()))
        assert len(public_titles()) == 46
        assert meilisearch.search(index, "captain")[0]["seniority"] == "senior"
        page.goto("/feeds/2/search")
        expect(page.get_by_role("status")).to_contain_text("46 jobs")
        screenshot("tutorial-search")
