"""Reading a node's results on the sample, and improving the node from them."""

import csv
import io

from playwright.sync_api import expect

from tests.browser.actions import inspector, node, output, palette, press, start_from, write_code
from tests.browser.test_ai_pages import enter_key
from tests.support.openrouter import prompt


def test_rules_are_tuned_from_their_counts_and_read_in_a_table(page, screenshot):
    start_from(page, "Clean job board")
    node(page, "pay").click()
    expect(output(page)).to_contain_text("Read from: “")
    screenshot("pay")

    node(page, "seniority").click()
    expect(inspector(page)).to_contain_text("sampled jobs get a label")
    page.get_by_role("group", name="Titles that no rule caught").get_by_role("button").first.click()
    rule = page.get_by_role("group", name="rule 1")
    rule.get_by_label("Label").fill("=mine")
    rule.get_by_label("Words").fill("nurse, welder")
    expect(page.get_by_role("list", name="Jobs for each label")).to_contain_text("=mine")
    expect(rule.locator(".rule-count")).to_contain_text("jobs")

    press(page, "Run on 100 jobs")
    table = page.get_by_role("region", name="Output of seniority for each job")
    expect(table.locator("tbody tr")).to_have_count(100)
    expect(table.locator("thead .sort").nth(1)).to_have_text("seniority")
    press(table, "seniority")
    expect(table.locator("tbody td").first).to_have_text("=mine")
    table.get_by_title("Values of seniority").click()
    screenshot("table")
    page.get_by_role("dialog").get_by_role("button", name="junior").click()
    expect(table.locator("tbody tr").first).to_contain_text("Junior", ignore_case=True)

    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").dblclick()
    rows = list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    assert (len(rows), "'=mine" in {row["seniority"] for row in rows}) == (100, True)

    table.locator("tbody th button").first.click()
    expect(output(page)).to_contain_text('seniority: "junior"')


def test_a_prompt_is_made_lean_and_compared_with_another_model(page, openrouter, screenshot):
    def answer(request):
        differs = request["model"] == "vendor/plain" and "Senior" in prompt(request)
        return {"skills": ["sql", "Go"] if differs else ["SQL"]}

    openrouter.script = answer
    enter_key(page)
    start_from(page, "Blank")
    palette(page, "AI").click()
    expect(inspector(page)).to_contain_text("it sends whole jobs")
    page.get_by_role("button", name="Send only these fields").scroll_into_view_if_needed()
    screenshot("lean")
    press(page, "Send only these fields")
    expect(page.get_by_label("Fields to send")).to_have_value("title\ndescription")
    page.get_by_label("Temperature").fill("")
    page.get_by_label("Only when").click()
    page.get_by_role("combobox", name="Field", exact=True).fill("is_remote")
    page.get_by_role("combobox", name="Value", exact=True).fill("false")
    page.keyboard.press("Tab")

    press(page, "Run on 100 jobs")
    expect(page.get_by_text("No answer is saved for")).not_to_contain_text("100 jobs")
    expect(page.get_by_role("region", name="for each job")).to_contain_text("No call is needed, as")
    screenshot("only-when")
    press(page, "Compare")
    dialog = page.get_by_role("dialog", name="Compare")
    dialog.get_by_role("combobox", name="Model").fill("vendor/plain")
    page.keyboard.press("Tab")
    write_code(dialog.page, "User prompt", "Skills? {{input}}")
    expect(dialog).to_contain_text("Cost: about $")
    assert openrouter.requests == []
    dialog.get_by_role("button", name="paid calls").dblclick()
    expect(dialog.get_by_role("region", name="Answers that differ")).to_contain_text("sql, Go")
    expect(dialog.get_by_role("list", name="Agreement")).to_contain_text("of items shared")
    screenshot("compare")
    calls = len(openrouter.requests)
    assert calls == len({(each["model"], prompt(each)) for each in openrouter.requests}) < 200
    assert not any("temperature" in each for each in openrouter.requests)

    press(dialog, "Use the new settings")
    expect(inspector(page).get_by_role("combobox", name="Model")).to_have_value("vendor/plain")
    expect(page.get_by_role("region", name="for each job")).to_contain_text("sql, Go")
    expect(page.get_by_text("No answer is saved for")).to_have_count(0)
    assert len(openrouter.requests) == calls
