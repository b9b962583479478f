from playwright.sync_api import expect

from tests.browser.actions import choose, node, press, question, sync, write_code
from tests.browser.axe import serious_findings
from tests.support.destination_stand_ins import Reply, StandIn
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
    expect(question(page)).to_contain_text("did not write are dropped: there are 1")
    press(page, "Rebuild")
    expect(page.get_by_role("region", name="Destination")).to_contain_text("(Job 1)")
    assert len(meilisearch.documents(index)) == 4
    sync(page, "Switch to the fresh index", status="Some jobs still fail")
    assert sorted(each["ref"] for each in meilisearch.documents(index)) == ["j0", "j2"]


def fill_in_a_feed(page, settings):
    page.goto("/feeds/new")
    page.get_by_label("Name", exact=True).fill("Board")
    choose(page, "Destination", "Meilisearch")
    for label, name in (("URL", "url"), ("API key", "api_key"), ("Index", "index")):
        page.get_by_label(label, exact=True).fill(settings[name])


def test_a_live_index_is_taken_over_and_given_facets(page, meilisearch, index):
    theirs = [{"ref": "sample-001", "title": "Old copy"}, {"ref": "gone", "title": "Filled long ago"}]
    meilisearch.do("POST", f"/indexes/{index}/documents?primaryKey=ref", theirs)
    meilisearch.do("PATCH", f"/indexes/{index}/settings", {"filterableAttributes": ["tags"]})
    fill_in_a_feed(page, meilisearch.settings(index))
    press(page, "Create feed")
    dialog = question(page)
    expect(dialog).to_contain_text("Its primary key, “ref”")
    expect(dialog.locator("dd")).to_have_text(["1", "205", "1"])
    expect(dialog).to_contain_text("Duplicates count as replaced or added")
    assert serious_findings(page) == []
    press(page, "Take over")
    sync(page)
    assert len(meilisearch.documents(index)) == 201

    press(page, "Leftovers")
    expect(dialog).to_contain_text("Filled long ago (gone)")
    assert serious_findings(page) == []
    press(page, "Remove 1 from the index")
    expect(page.get_by_text("Removed 1 document.")).to_be_visible()
    assert len(meilisearch.documents(index)) == 200

    page.reload()
    press(page, "Search fields")
    expect(page.get_by_label("tags is filterable")).to_be_checked()
    for label in ("location.country is filterable", "title is searchable", "description is searchable"):
        page.get_by_label(label, exact=True).click()
        expect(page.get_by_label(label, exact=True)).to_be_checked()
    assert serious_findings(page) == []
    press(page, "Save and apply")
    expect(page.get_by_text("applied to the index")).to_be_visible()
    settings = meilisearch.http.get(f"/indexes/{index}/settings").json()
    assert settings["filterableAttributes"] == ["location.country", "tags"]
    assert settings["searchableAttributes"] == ["title", "description"]


def test_leftovers_are_removed_on_taking_over_only_on_request(page, meilisearch, index):
    meilisearch.do("POST", f"/indexes/{index}/documents?primaryKey=ref", [{"ref": "gone"}])
    fill_in_a_feed(page, meilisearch.settings(index) | {"api_key": "wrong"})
    press(page, "Create feed")
    expect(question(page)).to_contain_text("refused the API key")
    press(question(page), "Cancel")
    expect(question(page)).to_be_hidden()
    page.get_by_label("API key").fill(meilisearch.settings(index)["api_key"])
    press(page, "Create feed")
    press(page, "Take over and remove 1")
    expect(page.get_by_text("Removed 1 document.")).to_be_visible()
    assert "gone" not in [each["ref"] for each in meilisearch.documents(index)]


def test_publishing_warns_that_a_facet_is_dropped(page):
    page.goto("/pipelines/1")
    node(page, "seo").click()
    write_code(page, "Template", '{"employment_type": null, "is_remote": "{{ data.is_remote }}"}')
    press(page, "Publish")
    warning = page.get_by_role("dialog").get_by_role("alert")
    expect(warning).to_contain_text("“employment_type” is filterable, but this draft drops it.")
    assert serious_findings(page) == []


def test_an_index_is_searched_made_public_and_used_on_another_site(page, studio, screenshot):
    paid = {"min": 58000, "max": 64000, "currency": "USD", "period": "yearly"}
    records = [
        job | {"company": {"name": f"Firm {at}"}, "pay": at * 1000, "is_remote": at % 2 == 0, "extra": {"note": 1}}
        for at, job in enumerate(jobs(25, published_at="2026-03-01T09:00:00Z", description="<p>Some text</p>"))
    ]
    records[0] |= {"title": "C++ <b>lead</b>", "compensation": paid, "apply_url": "https://jobs.example/0"}
    destination = {"type": "builtin", "filterable": ["company.name", "is_remote", "pay"]}
    studio.set_up(records, destination=destination, every_minutes=None)
    studio.sync()
    page.goto("/feeds/2/search")
    page.get_by_role("link", name="Show all 25").click()
    expect(page.get_by_role("group", name="Company").get_by_role("checkbox")).to_have_count(25)
    page.get_by_role("combobox", name="Pay").select_option(label="20,000 or more")
    expect(page.get_by_role("article")).to_have_count(5)
    page.get_by_role("link", name="Clear filters").click()
    page.get_by_role("textbox", name="Search").fill("c++")
    expect(page.get_by_role("article")).to_have_count(1)
    expect(page.get_by_role("article").get_by_role("listitem")).to_have_text(
        ["Firm 0", "Remote", "$58,000 - $64,000 per year", "2026-03-01"]
    )
    expect(page.get_by_role("link", name="C++ <b>lead</b>")).to_have_attribute("href", "https://jobs.example/0")
    assert serious_findings(page) == []

    page.goto("/feeds/2")
    card = page.get_by_role("region", name="Public search and feeds")
    expect(card).to_contain_text("This index is private")
    page.get_by_role("switch", name="Public").click()
    press(page, "Save settings")
    expect(question(page)).to_contain_text("company.name, compensation.currency")
    expect(question(page)).not_to_contain_text("extra.note")
    screenshot("public-question")
    press(page, "Make public")
    card.get_by_role("button", name="Copy the snippet").click()
    snippet = page.evaluate("navigator.clipboard.readText()")
    assert serious_findings(page) == []
    screenshot("public-card")

    with StandIn().running() as site:
        site.fault = lambda request: Reply(200, f"<h1>Jobs</h1>{snippet}".encode(), {"content-type": "text/html"})
        page.goto(site.url)
        expect(page.get_by_role("listitem")).to_have_count(10)
        page.get_by_role("button", name="Show more").dblclick()
        expect(page.get_by_role("listitem").nth(19)).to_be_visible()
        page.get_by_role("combobox", name="Company").select_option("Firm 9")
        expect(page.get_by_role("status")).to_have_text("1 job")
        page.get_by_role("combobox", name="Company").select_option("")
        screenshot("public-box")
        page.get_by_role("searchbox").fill("C++")
        expect(page.get_by_role("link")).to_have_text("C++ <b>lead</b>")
