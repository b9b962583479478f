"""Publishing protects the index."""

from playwright.sync_api import expect

from tests.browser.actions import choose, expect_edges, inspector, node, palette, press, start_from, write_code
from tests.support.studio import chain, jobs


def test_a_version_that_fails_on_every_job_is_refused(page):
    start_from(page, "Custom document")
    node(page, "remap").click()
    write_code(page, "Template", '{"a": "{{ data.titel }}" "b": 1}')
    press(page, "Publish")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("No sample job reaches Output: 100 of 100 fail")
    expect(dialog).to_contain_text("Did you mean data.title?")
    expect(dialog.get_by_role("button", name="Publish")).to_have_count(0)


def test_a_filter_is_built_from_real_values_and_a_rerun_says_what_came_of_it(page, studio, screenshot):
    places = [["US", "CA"], ["NL"], ["US"], ["DE", "NL"]]
    records = [job | {"locations": [{"country": each} for each in at]} for job, at in zip(jobs(4), places, strict=True)]
    studio.set_up(records, chain(), every_minutes=None)
    studio.sync()
    page.goto("/pipelines/2")
    palette(page, "Filter").click()
    page.get_by_role("combobox", name="Field").fill("country")
    expect(page.get_by_role("option").first).to_contain_text("locations[*].country")
    page.get_by_role("option").first.click()
    choose(page, "Operator", "in")
    value = page.get_by_role("combobox", name="Value")
    value.fill("Canada")
    expect(inspector(page)).to_contain_text("in none of the 4 sampled jobs")
    value.fill("CA, n")
    page.get_by_role("option", name="NL 2 jobs").click()
    expect(value).to_have_value("CA, NL")

    press(page, "Publish")
    expect(page.get_by_role("dialog").locator("[data-kind=removed] dd")).to_have_text("1")
    screenshot("publish")
    press(page, "Publish and rerun")
    expect(page.get_by_role("dialog")).to_contain_text("Done: 0 written, 1 removed")
    screenshot("published")
    assert sorted(studio.delivered()) == ["j0", "j1", "j3"]


def test_nine_nodes_stay_readable(page, screenshot):
    start_from(page, "Blank")
    for label in ("Filter", "Liquid", "JSON Merge", "Pay", "Tagger", "Field Mapper", "Filter"):
        palette(page, label).click()
        page.wait_for_function("document.getAnimations().length === 0")
    line = "json_merge>pay pay>tagger tagger>field_mapper field_mapper>filter_2 filter_2>output"
    expect_edges(page, f"input>filter filter>liquid filter>json_merge.base liquid>json_merge.patch {line}")
    expect(page.locator(".node-card[data-far=false]")).to_have_count(9)
    screenshot("nine-nodes")
