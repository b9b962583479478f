from playwright.sync_api import expect

from tests.browser.actions import choose, press, sync
from tests.support.studio import chain, jobs, liquid


def test_postgresql_disables_the_pipeline_dropdown_with_the_reason(page):
    page.goto("/feeds/1")
    choose(page, "Destination", "PostgreSQL")
    expect(page.get_by_role("combobox", name="Pipeline")).to_be_disabled()
    expect(page.get_by_role("combobox", name="Pipeline")).to_contain_text("None")
    expect(page.get_by_text("no pipeline can be attached")).to_be_visible()


def test_the_connection_is_tested_and_the_index_rebuilt(page, studio, meilisearch, index):
    meilisearch.do("POST", f"/indexes/{index}/documents?primaryKey=ref", [{"ref": "theirs"}])
    studio.set_up(jobs(3), destination=meilisearch.settings(index), every_minutes=None)
    studio.sync()
    failing_once = liquid('{% if data.id != "j1" %}{"new": true}{% endif %}')
    studio.set_up(pipeline=chain(liquid('{"new": true}')), destination=meilisearch.settings(index), every_minutes=None)
    studio.sync()
    studio.set_up(pipeline=chain(failing_once), destination=meilisearch.settings(index), every_minutes=None)
    page.goto("/feeds/2")
    press(page, "Test connection")
    expect(page.get_by_text("Its primary key, “ref”")).to_be_visible()
    page.get_by_label("API key").fill("wrong")
    press(page, "Test connection")
    expect(page.get_by_role("alert")).to_contain_text("refused the API key")

    press(page, "Rebuild index")
    expect(page.get_by_role("dialog")).to_contain_text("did not write are dropped: there are 1")
    press(page, "Rebuild")
    expect(page.get_by_role("region", name="Destination")).to_contain_text("(Job 1)")
    assert len(meilisearch.documents(index)) == 4
    sync(page, "Switch to the fresh index")
    assert sorted(each["ref"] for each in meilisearch.documents(index)) == ["j0", "j2"]
