"""Seeing what a feed does, and stepping in."""

import re

from playwright.sync_api import expect

from pipeline_studio.destinations.webhook import WebhookDestination
from pipeline_studio.sync.fetch.source import fetch
from tests.browser.actions import follow, output, press, sync
from tests.support.clock import days_later
from tests.support.receiver import Listener
from tests.support.source_servers import Boards, Reply
from tests.support.studio import chain, jobs, keep, liquid

PIPELINE = chain(keep("team", "not_equals", "legal"), liquid('{"name": "{{ data.title }}", "pay": {{ data.pay }}}'))


def card(page):
    return page.get_by_role("region", name="Destination")


def test_progress_cancel_pause_and_resume(page, studio, gatekeeper, screenshot):
    gatekeeper.seconds = 0.5
    studio.set_up(jobs(20_000), destination=gatekeeper.settings(), every_minutes=None)
    page.goto("/feeds/2")
    press(page, "Sync now")
    expect(card(page)).to_contain_text(
        re.compile(r"Delivering: [\d,]+ of 20,000 jobs[\d,]+ jobs/s, .* left[\d,]+ written")
    )
    screenshot("progress")
    press(card(page), "Cancel")
    expect(card(page)).to_contain_text("Cancelled. The next sync goes on")
    unsent = 20_000 - len(gatekeeper.documents)
    unconfirmed = unsent + WebhookDestination.limits.batch_documents  # if Cancel came before a batch's answer
    expect(card(page)).to_contain_text(re.compile(f"Waiting({unsent:,}|{unconfirmed:,})"))

    press(page, "Pause")
    expect(page.get_by_role("button", name="Sync now")).to_be_disabled()
    gatekeeper.seconds = 0
    press(page, "Resume")
    press(page, "Sync now")
    expect(card(page)).to_contain_text("Written20,000Waiting0")
    expect(page.get_by_role("img", name="Jobs written").locator("> div")).to_have_count(2)


def test_a_failed_job_opens_in_the_editor(page, studio, screenshot):
    studio.set_up(
        jobs(20) + [each | {"pay": f"up to {each['id']}"} for each in jobs(12, start=20)], PIPELINE, every_minutes=None
    )
    page.goto("/feeds/2")
    sync(page, status="Some jobs failed")
    follow(page, "Outbound feeds")
    expect(page.get_by_role("region", name="Needs attention")).to_contain_text("12 jobs failed in one sync")
    screenshot("attention")
    follow(page, "site")
    press(page.get_by_role("region", name="Destination"), "See the failed jobs")
    expect(page.get_by_role("dialog")).to_contain_text("12 jobs at “n2”")
    screenshot("failures")
    press(page, "Show 7 more")
    page.get_by_role("listitem").filter(has_text="Job 31").get_by_role("link").click()
    expect(page.get_by_title("Find a job")).to_have_text("Job 31")
    expect(output(page)).to_contain_text("up to j31")


def test_a_board_gone_for_a_week_offers_its_removal(page, studio):
    with Boards() as boards:
        addresses = [boards.publish("lever", name, [1, 2]) for name in ("oakum", "skerry")]
        studio.set_up(source={"type": "job_boards", "boards": addresses}, every_minutes=None)
        studio.sync()
        boards.faults[boards.PATHS["lever"].format("oakum")] = [Reply(status=404)] * 9
        with days_later(-8):
            fetch(2, on_failure=print)
        page.goto("/feeds/2")
        assert sync(page, "Remove its jobs")["removed"] == 2
        expect(card(page)).not_to_contain_text("has been gone")


def test_the_alert_webhook_is_tried_and_saved(page, screenshot):
    with Listener().running() as listener:
        page.goto("/settings")
        alerts = page.get_by_role("region", name="Alerts")
        alerts.get_by_label("Alert webhook").fill(f"{listener.url}/hook")
        press(alerts, "Save alerts")
        expect(alerts.get_by_label("Alert webhook")).not_to_have_value(f"{listener.url}/hook")
        press(alerts, "Send a test alert")
        expect(alerts).to_contain_text("accepted a test alert")
        assert listener.heard() == [("test", "test")]
        screenshot("settings")


def test_a_lost_field_is_shown_and_can_be_accepted(page, studio, screenshot):
    studio.set_up(jobs(20, description="Weld"), every_minutes=None)
    studio.sync()
    studio.write_jobs(jobs(20))
    page.goto("/feeds/2")
    sync(page, status="Held")
    card = page.get_by_role("region", name="Destination")
    expect(card).to_contain_text("description fell from 100% to 0% in jobs")
    expect(card.get_by_role("button", name="Accept the change")).to_be_visible()
    screenshot("lost-field")
    card.get_by_role("button", name="Accept the change").dblclick()
    expect(card).to_contain_text("Succeeded")
    assert studio.delivered()["j0"] == jobs(1)[0]


def test_a_page_shows_its_own_feed_and_keeps_its_place_in_the_address(page, studio):
    studio.set_up(
        jobs(45, pay="lots") + jobs(35, start=45), PIPELINE, destination={"type": "builtin"}, every_minutes=None
    )
    studio.sync()
    studio.sync()
    page.goto("/feeds/2")
    expect(card(page)).to_contain_text("Written35Waiting0Filtered0Failed45")
    latest = page.get_by_role("region", name="Push log").locator("tbody tr").first
    expect(latest.locator(".number")).to_have_text(["80", "0", "35", "0", "45", "0"])
    expect(latest).to_contain_text("Some jobs still fail")
    press(page, "Search fields")
    page.reload()
    expect(page.get_by_label("name is searchable", exact=True)).to_be_visible()
    press(page.get_by_role("dialog"), "Cancel")

    page.goto("/feeds/2?failures=2")
    expect(page.get_by_role("dialog")).to_contain_text("45 jobs at “n2”")
    press(page, "Close")
    follow(page, "Outbound feeds")
    follow(page, "Demo")
    expect(page.get_by_role("button", name="Search fields")).to_be_visible()
    expect(card(page)).to_contain_text("Failed0")
    page.go_back()
    follow(page, "site")
    expect(card(page)).to_contain_text("Failed45")
    page.goto("/feeds/1?failures=2")
    expect(page.get_by_role("dialog")).to_contain_text("not in the push log")


def test_a_notice_goes_once_it_is_no_longer_true(page, studio):
    studio.jobs_file.write_text("<html>")
    studio.set_up(every_minutes=None)
    studio.sync()
    page.goto("/feeds/2")
    expect(card(page).get_by_role("status")).to_contain_text("jobs")
    studio.write_jobs(jobs(1), "other.ndjson")
    studio.set_up(source={"path": "other.ndjson"}, every_minutes=None)
    expect(card(page).get_by_role("status")).to_contain_text("The settings have changed")
    sync(page)
    expect(card(page).get_by_role("status")).to_be_hidden()
