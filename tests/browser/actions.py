"""What a person does on the pages."""

import json

from playwright.sync_api import expect

from tests.support.servers import wait_until


def press(scope, name):
    """A button, or a link that looks like one."""
    scope.get_by_role("button", name=name, exact=True).or_(scope.get_by_role("link", name=name, exact=True)).click()


def question(page):
    return page.get_by_role("alertdialog")


def follow(scope, name):
    scope.get_by_role("link", name=name, exact=True).first.click()


def choose(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()


def node(page, node_id):
    return page.locator(f'.react-flow__node[data-id="{node_id}"]')


def palette(page, label):
    return page.get_by_role("group", name="Add a node").get_by_role("button", name=label, exact=True)


def edges(page):
    """As `source>target`, with a merge's handle after a dot."""
    found = (json.loads(edge.get_attribute("data-id")) for edge in page.locator(".react-flow__edge").all())
    return {f"{source}>{target}{f'.{handle}' if handle else ''}" for source, target, handle in found}


def expect_edges(page, wanted):
    expect(page.locator(".react-flow__edge")).to_have_count(len(wanted.split()))
    wait_until(lambda: edges(page) == set(wanted.split()), 20)


def inspector(page):
    return page.get_by_role("complementary", name="Node settings")


def drag(page, start, end):
    start.hover()
    box = end.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=15)
    page.mouse.up()


def connect(page, source, target, handle=None):
    inlet = f'.target[data-handleid="{handle}"]' if handle else ".target"
    drag(page, node(page, source).locator(".source"), node(page, target).locator(inlet))


def write_code(page, label, text):
    page.get_by_role("textbox", name=label, exact=True).click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(text)


def output(page):
    return page.locator(".node-output")


def start_from(page, template):
    page.goto("/pipelines/new")
    page.locator(".template", has=page.get_by_text(template, exact=True)).click()
    expect(output(page)).to_contain_text("Output of")


def saved(page):
    expect(page.locator(".save-state")).to_have_text("Saved")


def publish(page, version):
    press(page, "Publish")
    press(page.get_by_role("dialog"), "Publish")
    expect(page.get_by_role("dialog")).to_contain_text(f"Version {version} is live")
    press(page, "Keep editing")


def upload_source(page, name, file):
    press(page, "Add source")
    page.get_by_label("Name", exact=True).fill(name)
    with page.expect_file_chooser() as chooser:
        page.locator(".dropzone").click()
    chooser.value.set_files(file)
    expect(page.locator(".dropzone")).to_have_attribute("data-filled", "true")
    press(page, "Save source")


def sync(page, button="Sync now", status="Succeeded"):
    """Press the button, wait for its run to end, and return that run's counts."""
    runs = page.get_by_role("region", name="Push log").locator("tbody tr:not(.remark)")
    expect(page.get_by_role("button", name="Sync now")).to_be_enabled()
    before = runs.count()
    press(page, button)
    expect(runs).to_have_count(before + 1)
    expect(runs.first).to_contain_text(status)
    counts = (int(cell.replace(",", "")) for cell in runs.first.locator(".number").all_inner_texts())
    return dict(zip(("jobs", "written", "unchanged", "filtered", "failed", "removed"), counts, strict=True))
