import re

from playwright.sync_api import expect

from tests.browser.actions import (
    choose,
    follow,
    inspector,
    node,
    output,
    palette,
    press,
    publish,
    question,
    start_from,
    sync,
    write_code,
)
from tests.support.openrouter import KEY, ai, prompt
from tests.support.servers import MEILI_KEY, Dashboard
from tests.support.studio import chain, jobs


def enter_key(page, key=KEY):
    page.goto("/settings")
    page.get_by_label("OpenRouter API key").fill(key)
    press(page, "Save settings")
    expect(page.get_by_text("Saved.")).to_be_visible()


def test_with_no_key_the_node_says_so_and_links_to_settings(browser, tmp_path, monkeypatch, preloader):
    monkeypatch.delenv("OPENROUTER_BASE_URL")
    server = Dashboard(tmp_path, preloader=preloader)
    with server.running(), server.new_page(browser) as page:
        start_from(page, "Skills and seniority")  # no node is opened, so the list of models is not fetched
        expect(inspector(page)).to_contain_text("No OpenRouter key is set")
        follow(page, "Enter one in Settings")
        expect(page.get_by_label("OpenRouter API key")).to_be_visible()


def test_the_key_is_tested(page):
    page.goto("/settings")
    for key, words in (("wrong", "refused the key"), (KEY, "$12.50 of its cap is left")):
        page.get_by_label("OpenRouter API key").fill(key)
        press(page, "Test the key")
        expect(page.get_by_text(words)).to_be_visible()


def test_the_editor_calls_only_on_a_click(page, openrouter):
    enter_key(page)
    start_from(page, "Blank")
    palette(page, "AI").click()
    expect(inspector(page)).to_contain_text("its answer replaces the whole job")
    model = page.get_by_role("combobox", name="Model")
    for text, words in (("vendor/gone", "retired or mistyped"), ("vendor/retiring", "retired as of 2027-03-01")):
        model.fill(text)
        expect(inspector(page)).to_contain_text(words)
    model.fill("plain")
    page.get_by_role("option", name="$0.15 in, $0.50 out").click()

    press(page, "Remove skills")
    expect(inspector(page)).to_contain_text("with no output schema")
    press(page, "Add field")
    page.get_by_role("textbox", name="Name", exact=True).fill("level")
    choose(page, "Type", "One of")
    page.get_by_label("Choices").fill("junior, senior")
    page.get_by_role("radio", name="JSON").click()
    expect(page.get_by_role("textbox", name="Output schema")).to_contain_text('"senior"')
    write_code(page, "User prompt", "Judge {{input}}")
    page.get_by_text("Rendered prompt").click()
    expect(output(page)).to_contain_text('Judge {"id":"sample-001"')
    press(page, "Run on 100 jobs")
    expect(page.get_by_text("No answer is saved for 100 jobs")).to_be_visible()
    assert openrouter.requests == []

    press(page, "Run test (paid)")
    expect(output(page)).to_contain_text('level: "junior"')
    expect(output(page)).to_contain_text("1,000 tokens in, 100 out · $0.0002 · saved")
    page.get_by_text("Raw answer").click()
    expect(output(page)).to_contain_text('{"level": "junior"}')
    press(page, "Run test")
    expect(output(page)).to_contain_text("not paid again")
    assert len(openrouter.requests) == 1

    palette(page, "Filter").click()
    expect(inspector(page)).to_contain_text("Put it before, and no filtered job is paid for")


def test_the_price_is_shown_before_attaching_publishing_and_resyncing(page, openrouter):
    def figures():
        return page.locator(".summary dd")

    enter_key(page)
    start_from(page, "Skills and seniority")
    publish(page, version=1)
    page.goto("/feeds/1")
    choose(page, "Pipeline", "Skills and seniority")
    press(page, "Save settings")
    expect(figures()).to_contain_text(["200", "200", "about $0.0", "about"])
    press(question(page), "Cancel")
    expect(page.locator(".page-header")).to_contain_text("Demo pipeline")
    press(page, "Save settings")
    press(page, "Accept and save")
    expect(page.locator(".page-header")).to_contain_text("Skills and seniority")
    assert (sync(page)["written"], len(openrouter.requests)) == (200, 200)
    expect(page.get_by_role("region", name="Destination")).to_contain_text("$0.0400 of $10.00skills: 200 AI calls")
    expect(page.get_by_role("region", name="Push log")).to_contain_text("200 AI calls for $0.0400")

    press(page, "Full resync")
    expect(figures().nth(1)).to_have_text("0")
    press(page, "Get fresh answers…")
    expect(figures().nth(1)).to_have_text("200")
    press(question(page), "Cancel")

    follow(page, "Open pipeline")
    node(page, "skills").click()
    write_code(page, "System prompt", "Another prompt.")
    press(page, "Publish")
    expect(figures().nth(1)).to_have_text("200")
    page.goto("/settings")
    expect(page.get_by_role("region", name="AI spend")).to_contain_text("Demo2000$0.0400")
    assert len(openrouter.requests) == 200


def test_secrets_reach_no_page_log_file_or_export(page, dashboard, studio, meilisearch, index, openrouter):
    secrets = {"ai": "sk-or-mistyped-secret", "destination": MEILI_KEY, "source": "Bearer source-secret"}
    source = {"type": "url", "url": f"{openrouter.url}/key", "headers": {"Authorization": secrets["source"]}}
    studio.set_up(source=source, destination=meilisearch.settings(index), every_minutes=None)
    enter_key(page, secrets["ai"])
    received = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: received.append(str(frame))))
    page.on("requestfinished", lambda request: "/api/" in request.url and received.append(request.response().text()))

    page.goto("/settings")
    expect(page.get_by_label("OpenRouter API key")).to_have_value("•" * 8)
    start_from(page, "Skills and seniority")
    press(page, "Run test (paid)")
    expect(output(page)).to_contain_text("No such key: [key]")
    page.goto("/sources")
    press(page, "Edit jobs")
    expect(page.get_by_label("Header name")).to_have_value("Authorization")
    page.goto("/feeds/2")
    press(page, "Save settings")  # with the key left as it is
    expect(page.get_by_text("Saved.")).to_be_visible()
    press(page, "Test connection")
    expect(page.locator("form").get_by_role("status")).to_be_visible()
    sync(page, status="Failed")

    stored = [file.read_bytes().decode("latin-1") for file in (studio.folder / "home").rglob("*") if file.is_file()]
    everything = "".join(
        [*received, *stored, dashboard.log.read_text(), studio.command("export").stdout, str(studio.sync())]
    )
    assert "Skills and seniority" in "".join(received)
    assert [name for name, secret in secrets.items() if secret.split()[-1] in everything] == []


def test_every_paid_button_shows_its_price_first(page, studio, openrouter, screenshot):
    enter_key(page)
    openrouter.script = lambda request: "Prose." if '0"' in prompt(request) else None
    studio.set_up(jobs(30), chain(ai()), every_minutes=None)
    page.goto("/feeds/2")
    sync(page, status="Some jobs failed")
    openrouter.play()
    page.get_by_role("button", name="Retry failed").dblclick()
    figures = page.locator(".summary dd")
    expect(figures).to_contain_text(["3", "3", "about $0.000", "$0.0"])
    screenshot("retry-quote")
    assert len(openrouter.requests) == 30
    page.get_by_role("button", name="Retry", exact=True).dblclick()
    expect(page.get_by_role("region", name="Destination")).to_contain_text("33 AI calls")

    start_from(page, "Skills and seniority")
    expect(page.locator(".test-bar")).to_contain_text(re.compile(r"about \$0\.\d+, up to \$0\.\d+"))
    press(page, "Run on 100 jobs")
    expect(page.get_by_text(re.compile(r"Cost: about \$0\.\d+, up to \$0\.\d+"))).to_be_visible()
    screenshot("paid-calls-quote")
    assert len(openrouter.requests) == 33
    press(page, "Make the paid calls")
    expect(page.get_by_text("No answer is saved")).to_be_hidden()
    assert len(openrouter.requests) == 63


def test_a_server_with_no_prices_holds_the_feed_until_they_are_entered(page, studio, openrouter, screenshot):
    openrouter.states_prices = False
    enter_key(page)
    studio.set_up(jobs(5), chain(ai()), every_minutes=None)
    page.goto("/feeds/2")
    sync(page, status="Held")
    expect(page.get_by_role("region", name="Destination")).to_contain_text("price unknown")
    screenshot("no-price")
    page.goto("/settings")
    for label in ("Input price", "Output price"):
        page.get_by_label(label).fill("0")
    press(page, "Save settings")
    expect(page.get_by_text("Saved.")).to_be_visible()
    screenshot("prices")
    page.goto("/feeds/2")
    assert sync(page)["written"] == 5
