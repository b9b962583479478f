"""The config panels and the test panel work from the jobs that really arrive."""

import pytest
from playwright.sync_api import expect

from tests.browser.actions import choose, inspector, node, output, palette, press, publish, start_from, write_code
from tests.support.studio import chain, jobs, keep, liquid


def field(page, path):
    return page.locator(f'.node-input [data-path="{path}"]')


def drag_field(page, node_id, path, target):
    """Until the node's own input arrives, the pane shows the last node's, with the fields in other places."""
    expect(page.locator(".node-input")).to_contain_text(f"Input of {node_id}")
    field(page, path).drag_to(target)


def test_pickers_and_completion_offer_what_arrives(page):
    start_from(page, "Chosen jobs and fields")
    node(page, "keep").click()
    page.get_by_role("combobox", name="Field").fill("currency")
    option = page.get_by_role("option", name="compensation.currency")
    expect(option).to_contain_text("% filled")
    option.click()
    expect(page.get_by_role("combobox", name="Field")).to_have_value("compensation.currency")
    while page.get_by_role("button", name="Undo").is_enabled():  # edits within a second are one step
        press(page, "Undo")
    expect(node(page, "keep")).not_to_contain_text("currency")

    node(page, "fields").click()
    with page.expect_request_finished(
        lambda request: "survey" in request.url and '"node":"liquid"' in request.post_data
    ):
        palette(page, "Liquid").click()
    write_code(page, "Template", '{"a": "{{ ')
    page.keyboard.type("data.po")
    expect(page.get_by_role("option").first).to_contain_text("data.posted100% · 1")  # the mapper's name, not the job's
    page.get_by_role("option").first.click()
    page.keyboard.type(" | slugi")
    page.get_by_role("option", name="slugify").click()
    page.keyboard.type(' }}"}')
    expect(output(page)).to_contain_text('a: "1')


def test_fields_are_dragged_into_conditions_mappings_and_templates(page):
    start_from(page, "Chosen jobs and fields")
    node(page, "keep").click()
    drag_field(page, "keep", "id", page.get_by_role("combobox", name="Field"))
    expect(node(page, "keep")).to_contain_text("id is not empty")

    node(page, "fields").click()
    expect(output(page)).to_contain_text("Output of fields")
    drag_field(page, "fields", "id", inspector(page).get_by_text("Mappings", exact=True))
    expect(output(page)).to_contain_text('id: "sample-001"')

    palette(page, "Liquid").click()
    write_code(page, "Template", '{"tags":\n\n}')
    drag_field(page, "liquid", "tags", inspector(page).locator(".cm-line").nth(1))
    expect(inspector(page)).to_contain_text("{{ data.tags }}")


def test_the_mapper_proposes_from_an_example(page):
    start_from(page, "Blank")
    palette(page, "Field Mapper").click()
    press(page, "Propose from an example")
    write_code(
        page, "Example document", '{"jobTitle": "Welder", "employer": "X", "postedAt": 1767225600, "colour": "red"}'
    )
    press(page, "Propose")
    expect(page.get_by_text("No field fits colour")).to_be_visible()
    origins = page.get_by_role("combobox", name="From", exact=True)
    assert [each.input_value() for each in origins.all()] == ["title", "company.name", "published_at", ""]
    expect(output(page)).to_contain_text("postedAt: 1")


@pytest.mark.parametrize(
    ("second_line", "severity", "underlined", "advice"),
    [
        ('"b": "{{ data.title | slugfy }}"', "error", "slugfy", "Did you mean “slugify”?"),
        ('"b": "{{ data.compny.name }}"', "warning", "data.compny.name", "Did you mean data.company.name?"),
        ('"b": "{{ title }}"', "warning", "title", "Did you mean data.title?"),
    ],
)
def test_mistakes_are_underlined_where_they_are(page, second_line, severity, underlined, advice):
    start_from(page, "Custom document")
    node(page, "remap").click()
    write_code(page, "Template", '{"a": 1,\n' + second_line + "}")
    expect(inspector(page)).to_contain_text(advice)
    assert "".join(page.locator(f".cm-lintRange-{severity}").all_inner_texts()) == underlined


def test_searching_stepping_and_the_three_views(page):
    page.goto("/pipelines/1")
    node(page, "merge").click()
    press(page, "Next job")
    expect(output(page)).to_contain_text("sample-002")
    page.get_by_title("Find a job").click()
    page.get_by_label("Title or id").fill("מהנדסת")
    press(page.get_by_role("dialog"), "מהנדסת תוכנה")
    expect(output(page).locator("bdi", has_text="המודעה").first).to_have_css("direction", "rtl")
    expect(page.locator(".tree p")).to_have_count(0)  # a job's HTML stays text

    page.get_by_role("radio", name="Raw").click()
    expect(output(page)).to_contain_text('"id": "sample-175"')
    page.get_by_role("radio", name="Diff").click()
    expect(output(page).locator(".diff strong")).to_have_text(["slug", "summary"])


def test_the_size_is_shown_against_the_destination_limit(page, studio):
    algolia = {"type": "algolia", "app_id": "APP", "api_key": "key", "index": "jobs", "url": "http://127.0.0.1:1"}
    studio.set_up(jobs(1), chain(), destination=algolia, every_minutes=None)
    page.goto("/pipelines/2")
    choose(page, "Test with", "Paste a job")
    write_code(page, "Job to test with", '{"text": "' + "x" * 12_000 + '"}')
    expect(output(page)).to_contain_text("12 kB is over Algolia's 10 kB")


def test_a_hundred_jobs_a_pin_and_what_publishing_would_do(page, studio):
    records = [job | {"n": number % 10} for number, job in enumerate(jobs(100))]
    studio.set_up(records, chain(keep("n", "lt", 9), liquid('{"v": 12}')), every_minutes=None)
    studio.sync()
    page.goto("/pipelines/2")
    node(page, "n1").click()
    choose(page, "Operator", "not equals")
    page.get_by_label("Value").fill("8")
    node(page, "n2").click()
    write_code(page, "Template", '{"v": {{ 12 | divided_by: data.n }} }')

    press(page, "Run on 100 jobs")
    expect(page.locator('.edge-counts[data-source="n1"] span')).to_have_text(["90 passed", "10 filtered"])
    expect(page.locator('.edge-counts[data-source="n2"] span')).to_have_text(["80 passed", "10 failed"])
    expect(page.locator(".survey summary")).to_contain_text("10 at n2: line 1: divided_by")
    press(page.locator(".survey details"), "Job 30")
    expect(output(page)).to_contain_text("The job fails here")
    expect(page.locator(".cm-lintRange-error").first).to_be_visible()
    press(page, "Pin this job")
    expect(page.get_by_text("Pinned.")).to_be_visible()

    press(page, "Publish")
    dialog = page.get_by_role("dialog")
    expect(dialog.locator("[data-kind] dd")).to_have_text(["60", "10", "10", "10", "10"])
    expect(dialog.get_by_role("region", name="Pinned jobs")).to_contain_text("Job 30 fails at n2")
    expect(dialog.locator(".diff").first).to_contain_text("- v 12")
    press(dialog, "Publish")
    expect(page.get_by_role("alertdialog")).to_contain_text("10 of 100 sample jobs newly fail")
    press(page, "Publish anyway")
    press(page, "Keep editing")
    assert studio.sync("--full").pick("written", "removed", "failed") == (60 + 10 + 10, 10, 10)

    press(page, "History")
    expect(page.locator('.version [data-sign="+"]', has_text="divided_by")).to_be_visible()
    press(page, "Restore version 1")
    expect(output(page)).to_contain_text("v: 12")
    publish(page, version=3)


def test_a_lookup_table_is_filled_in_from_the_stored_jobs(page):
    start_from(page, "Chosen jobs and fields")
    node(page, "fields").click()
    page.get_by_role("group", name="mapping 4").get_by_label("Lookup table").click()
    table = page.get_by_role("dialog")
    expect(table.get_by_role("status")).to_contain_text("values in all 206 stored jobs.")
    expect(table.get_by_role("row", name="JP").get_by_role("cell").first).to_have_text("1")
    for row in table.get_by_role("row").all()[1:]:
        row.get_by_role("textbox").fill("Somewhere")
    press(table, "Done")
    expect(output(page)).to_contain_text('country: "Somewhere"')
