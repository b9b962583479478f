from playwright.sync_api import expect

from tests.browser.actions import choose, drag, expect_edges, follow, inspector, node, palette, press, saved, start_from


def middle_of_edge(page, source):
    edge = page.locator(f".react-flow__edge[data-id^='[\"{source}\"']")
    box, canvas = edge.bounding_box(), page.locator(".react-flow__pane").bounding_box()
    return {"x": box["x"] + box["width"] / 2 - canvas["x"], "y": box["y"] + box["height"] / 2 - canvas["y"]}


def test_splice_heal_undo_and_redo(page):
    start_from(page, "Blank")
    pane = page.locator(".react-flow__pane")
    palette(page, "Liquid").drag_to(pane, target_position=middle_of_edge(page, "input"), force=True)
    expect_edges(page, "input>liquid liquid>output")
    node(page, "input").click()
    palette(page, "Filter").click()
    expect_edges(page, "input>filter filter>liquid liquid>output")
    expect(node(page, "filter")).to_contain_text("title is not empty")

    node(page, "liquid").click()
    page.keyboard.press("Delete")
    expect_edges(page, "input>filter filter>output")
    page.keyboard.press("ControlOrMeta+z")
    expect_edges(page, "input>filter filter>liquid liquid>output")
    press(page, "Redo")
    expect_edges(page, "input>filter filter>output")


def test_a_loose_node_is_spliced_in_by_dragging_or_wired_by_keyboard(page):
    start_from(page, "Custom document")
    node(page, "remap").click()
    page.keyboard.press("ControlOrMeta+d")
    expect(node(page, "remap_2")).to_contain_text("nothing is connected")
    drag(page, node(page, "remap_2").locator("strong"), page.locator(".react-flow__edge[data-id^='[\"input\"']"))
    expect_edges(page, "input>remap_2 remap_2>remap remap>output")

    node(page, "output").focus()
    page.keyboard.press("Enter")
    choose(page, "Takes its input from", "remap_2")
    expect_edges(page, "input>remap_2 remap_2>remap remap_2>output")


def test_a_loop_is_refused_with_its_reason_during_the_drag(page):
    start_from(page, "Chosen jobs and fields")
    node(page, "fields").locator(".source").hover()
    page.mouse.down()
    box = node(page, "keep").locator(".target").bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 5, steps=10)
    expect(page.get_by_role("alert")).to_contain_text("That would make a loop")
    page.mouse.up()
    expect_edges(page, "input>keep keep>fields fields>output")


def test_copy_between_pipelines_rename_and_tidy(page):
    start_from(page, "Chosen jobs and fields")
    node(page, "keep").click()
    node(page, "fields").click(modifiers=["ControlOrMeta"])
    expect(inspector(page)).to_contain_text("2 nodes selected")
    page.keyboard.press("ControlOrMeta+c")
    start_from(page, "Blank")
    for _ in range(5):
        page.keyboard.press("ControlOrMeta+v")
    expect_edges(page, "input>output keep>fields " + " ".join(f"keep_{n}>fields_{n}" for n in range(2, 6)))
    page.keyboard.press("Escape")
    expect(inspector(page)).to_contain_text("Past 10 nodes")

    node(page, "keep").click()
    page.keyboard.press("F2")
    page.keyboard.type("titled\n")
    expect(node(page, "titled")).to_contain_text("Filter")
    page.keyboard.press("l")
    expect(node(page, "titled")).to_have_css("transform", "matrix(1, 0, 0, 1, 0, 120)")
    expect(page.locator(".react-flow__minimap-node")).to_have_count(12)
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Duplicate")


def test_moving_a_node_is_not_a_change(page):
    page.goto("/pipelines/1")
    with page.expect_response("**/draft"):
        drag(page, node(page, "seo").locator("strong"), page.locator(".react-flow__minimap"))
    saved(page)
    expect(page.get_by_role("button", name="Publish")).to_be_disabled()


def test_duplicate_export_and_import_from_the_list(page, tmp_path):
    page.goto("/pipelines")
    press(page, "Duplicate Demo pipeline")
    with page.expect_download() as download:
        press(page, "Export Demo pipeline copy")
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("Imported as a draft")).to_be_visible()

    (broken := tmp_path / "broken.yaml").write_text(file.read_text().replace("type: liquid", "type: likwid"))
    page.locator("input[type=file]").set_input_files(broken)
    expect(page.get_by_text("there is no node type “likwid”")).to_be_visible()
    follow(page, "Demo pipeline copy 2")
    cleaning = "input>pay pay>seniority seniority>category category>skills"
    expect_edges(page, f"{cleaning} skills>seo skills>merge.base seo>merge.patch merge>output")
