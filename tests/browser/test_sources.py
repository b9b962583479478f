import httpx
from playwright.sync_api import expect

from tests.browser.actions import choose, follow, press
from tests.support.source_servers import JOBO_KEY, Boards, Jobo, Website


def add_source(page, name, kind):
    page.goto("/sources")
    press(page, "Add source")
    page.get_by_label("Name", exact=True).fill(name)
    choose(page, "Type", kind)
    expect(page.get_by_role("listbox")).to_be_hidden()


def preview(page):
    return page.get_by_role("region", name="Preview")


def test_a_spreadsheet_is_mapped_corrected_and_shown_on_its_page(page, tmp_path):
    file = tmp_path / "stellen.csv"
    rows = [
        f"K{number};{title};Werg & Teer;Vermittler;Kassel;0{number}/04/2026;{pay};https://werg.example/{number};Nachts"
        for number, (title, pay) in enumerate([("Koch", "38.000 € pro Jahr"), ("Bäcker", "N/A"), ("Seiler", "")], 1)
    ]
    header = "Kennung;Stelle;Kunde;Firma;Ort;Datum;Gehalt;Link;Beschreibung"
    file.write_bytes("\n".join([header, *rows, "K4;Zu;viele" + ";Zellen" * 9, ""]).encode("cp1252"))
    add_source(page, "Stellen", "File")
    page.get_by_label("File", exact=True).set_input_files(file)
    cards = preview(page).get_by_role("article")
    expect(cards).to_contain_text(["KochVermittlerKassel, DE€38,000 per year", "Bäcker", "Seiler"])
    expect(preview(page).get_by_role("listitem").filter(has_text="Pay").last).to_contain_text("33%")
    expect(preview(page)).to_contain_text("Which comes first in 01/04/2026?")
    preview(page).get_by_label("Date order").select_option("day-first")
    preview(page).get_by_label("Company", exact=True).select_option("=Kunde")
    expect(cards.first).to_contain_text("Werg & TeerKassel, DE€38,000 per year2026-04-01")
    press(page, "Save source")
    expect(page.get_by_text("3 jobs stored")).to_be_visible()

    follow(page, "1 record could not be used")
    expect(page.get_by_role("region", name="Failed")).to_contain_text("Line 5the row has 12 cells")
    page.get_by_role("radio", name="Fields").click()
    expect(page.get_by_role("row", name="compensation.min")).to_contain_text("33%38000")
    page.get_by_role("radio", name="Reads").click()
    expect(page.get_by_role("region", name="Reads").locator("td.number")).to_have_text(["4", "1", "3"])
    page.get_by_role("radio", name="Jobs").click()
    page.get_by_label("Find a job").fill("bäcker")
    expect(page.get_by_role("region", name="Jobs").locator("tbody tr")).to_have_text(
        ["BäckerK2Werg & TeerKassel, DE2026-04-02"]
    )
    follow(page, "Bäcker")
    expect(page.get_by_role("dialog")).to_contain_text('"Firma": "Vermittler"')


def test_a_raw_export_is_previewed_and_its_id_picked(page, tmp_path):
    file = tmp_path / "export.csv"
    rows = ["Ref no;title;place.city", "007;Cook;Lyon", "007;Cook;Leeds", "008;Welder, nights;Lyon"]
    file.write_text("\n".join(["Open jobs", *rows]))
    add_source(page, "Export", "File")
    page.get_by_label("File", exact=True).set_input_files(file)
    page.get_by_role("switch", name="Map the fields").click()
    expect(preview(page)).to_contain_text("Welder, nights")
    expect(preview(page)).to_contain_text("3 jobs have no id")
    preview(page).get_by_role("checkbox", name="Ref no").click()
    expect(preview(page)).to_contain_text("1 job would replace an earlier one")
    preview(page).get_by_role("checkbox", name="place.city").click()
    expect(preview(page).get_by_role("status")).to_have_text("Read 3 jobs.")
    press(page, "Save source")
    expect(page.get_by_text("3 jobs stored")).to_be_visible()
    press(page, "Edit Export")
    expect(page.get_by_label("Id fields")).to_have_value("Ref no\nplace.city")


def test_a_held_feed_offers_the_mapping(page, studio):
    studio.set_up([{"id": 1, "title": "Cook", "where": "Plano, TX"}], filters={"locations": ["US"]}, every_minutes=None)
    assert studio.sync()["status"] == "held"
    page.goto("/feeds")
    follow(page, "site")
    press(page, "Map the fields of jobs")
    expect(preview(page).get_by_role("article")).to_contain_text("Plano, Texas, US")
    press(page, "Save source")
    expect(page.get_by_text("1 job stored")).to_be_visible()
    assert studio.sync().pick("status", "written") == ("succeeded", 1)


def test_a_url_with_a_secret_header(page):
    with Website() as site:
        site.files["/jobs.xml"] = b"<source><job><referencenumber>1</referencenumber><title>Cook</title></job></source>"
        site.required_headers = {"X-Token": "open-sesame"}
        add_source(page, "Partner", "URL")
        page.get_by_label("URL", exact=True).fill(f"{site.url}/jobs.xml")
        press(page, "Test connection")
        expect(page.get_by_role("alert")).to_contain_text("401 Unauthorized")
        press(page, "Add header")
        page.get_by_label("Header name").fill("X-Token")
        page.get_by_label("Secret value").fill("open-sesame")
        press(page, "Save source")
        expect(page.get_by_text("1 job stored")).to_be_visible()
        press(page, "Edit Partner")
        expect(page.get_by_label("Secret value")).to_have_value("•" * 8)
        press(page, "Test connection")
        expect(preview(page)).to_contain_text("Cook")


def test_job_boards_of_which_one_is_mistyped(page):
    with Boards() as boards:
        add_source(page, "Boards", "Job boards")
        addresses = [boards.publish("lever", "skerryline", [1, 2]), f"{boards.url}/v1/boards/typo/jobs"]
        page.get_by_label("Boards", exact=True).fill("\n".join(addresses))
        press(page, "Test connection")
        expect(preview(page)).to_contain_text("Welder 2")
        expect(preview(page)).to_contain_text("greenhouse:typo: 127.0.0.1 answered 404")
        press(page, "Save source")
        row = page.get_by_role("row").filter(has_text="skerryline, typo")
        expect(row).to_contain_text("404 Not Found")
        expect(row.locator(".number")).to_have_text("2")


def test_jobo_spends_only_when_asked(page):
    with Jobo() as jobo:
        jobo.post(*"abcd")
        jobo.post("x", workplace_type="Hybrid")
        add_source(page, "Remote jobs", "Jobo")
        page.get_by_label("API key").fill(JOBO_KEY)
        page.get_by_text("More settings").click()
        page.get_by_label("Base URL").fill(jobo.url)
        page.get_by_role("checkbox", name="Remote").click()
        expect(page.get_by_label("Base URL")).to_have_value(jobo.url)
        press(page, "Test connection")
        expect(preview(page)).to_contain_text("Jobo accepts the key")
        press(page, "Save source")
        expect(page.get_by_role("button", name="Get the estimate")).to_be_enabled()
        assert jobo.feed_requests() == []
        press(page, "Get the estimate")
        expect(page.get_by_text("about 4 jobs, for up to 12 credits ($0.01)")).to_be_visible()
        assert jobo.billed == {"a"}
        press(page, "Approve and read")
        expect(page.get_by_text("4 jobs stored")).to_be_visible()


def test_a_posted_job_reaches_the_destination_unasked(page):
    add_source(page, "Our ATS/EU", "Webhook")
    press(page, "Test connection")
    expect(preview(page)).to_contain_text("settings are valid")
    press(page, "Save source")
    url, secret = (page.get_by_role("group", name=name).locator("pre").inner_text() for name in ("URL", "Secret"))
    press(page, "Done")
    press(page, "How to post to Our ATS/EU")
    expect(page.get_by_role("group", name="One job")).to_contain_text(
        f'curl {url} \\ -H "Authorization: Bearer $SECRET"'
    )
    press(page, "Done")
    follow(page, "Outbound feeds")
    follow(page, "New feed")
    page.get_by_label("Name", exact=True).fill("Site")
    choose(page, "Schedule", "Only on request")
    press(page, "Create feed")
    expect(page.get_by_text("Nothing has been pushed yet")).to_be_visible()

    reply = httpx.post(url, json={"id": 1, "title": "Cook"}, headers={"Authorization": f"Bearer {secret}"})
    assert reply.json() == {"stored": 1, "deleted": 0}
    expect(page.get_by_role("region", name="Push log")).to_contain_text("Succeeded")
    download = page.request.get(page.url.replace("/feeds/", "/api/v1/feeds/") + "/documents")
    assert download.json()["title"] == "Cook"


def test_a_board_is_given_its_company(page):
    with Boards() as boards:
        add_source(page, "Boards", "Job boards")
        first, second = boards.publish("lever", "skerryline", [1]), boards.publish("ashby", "oakum", [1])
        page.get_by_label("Boards", exact=True).fill(first)
        page.get_by_text("Company of each board").click()
        page.get_by_label("Company name").fill("Skerryline Ferries")
        page.get_by_label("Boards", exact=True).fill(f"{second}\n{first}")
        press(page, "Test connection")
        for company in ("oakum", "Skerryline Ferries"):
            expect(preview(page).get_by_role("row", name="company.name")).to_contain_text(company)
        press(page, "Save source")
        press(page, "Edit Boards")
        page.get_by_text("Company of each board").click()
        expect(page.get_by_role("group", name=first).get_by_label("Company name")).to_have_value("Skerryline Ferries")
