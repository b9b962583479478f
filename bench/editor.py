"""From a keystroke to the updated preview with 200,000 jobs in the feed, and dragging in a graph of 50 nodes."""

import json
import os
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from pipeline_studio.services.admin.sample_jobs import sample_jobs
from pipeline_studio.store.tables import now
from tests.browser.actions import node, output, press, write_code
from tests.support.install import system_chromium
from tests.support.servers import Dashboard
from tests.support.studio import Studio, chain, liquid

JOBS = 200_000
KEYSTROKES = 100
PAUSES_MS = (120, 200, 200, 350, 550)  # the longest lets a run over the sample begin

WATCH_PREVIEW = """() => {
  window.delays = [];
  const typed = [], pane = document.querySelector('.node-output');
  addEventListener('keydown', (event) => typed.push(event.timeStamp), true);
  let shown = 0;
  new MutationObserver(() => {
    const count = /"(z*)"/.exec(pane.textContent)?.[1].length ?? 0;
    for (; shown < count; shown++) {
      const at = typed[shown];
      requestAnimationFrame(() => delays.push(performance.now() - at));
    }
  }).observe(pane, {subtree: true, childList: true, characterData: true});
}"""
WATCH_FRAMES = """() => {
  window.frameTimes = [];
  let last = performance.now();
  const tick = (now) => { frameTimes.push(now - last); last = now; requestAnimationFrame(tick); };
  requestAnimationFrame(tick);
}"""


def report(what, milliseconds):
    cuts = statistics.quantiles(milliseconds, n=20)
    print(f"{what}: median {cuts[9]:.0f} ms, 95th percentile {cuts[18]:.0f} ms ({len(milliseconds)} measured)")


def typing(page):
    page.goto("/pipelines/1")
    node(page, "n1").click()
    write_code(page, "Template", '{"typed": "",\n"text": "{{ data.description | plain_text | truncate_words: 50 }}"}')
    expect(output(page)).to_contain_text('typed: ""')
    page.keyboard.press("ControlOrMeta+Home")
    for _ in '{"typed": "':
        page.keyboard.press("ArrowRight")
    page.evaluate(WATCH_PREVIEW)
    for number in range(KEYSTROKES):
        page.keyboard.press("z")
        page.wait_for_timeout(PAUSES_MS[number % len(PAUSES_MS)])
    report("Keystroke to preview", page.evaluate("delays"))
    started = time.perf_counter()
    press(page, "Publish")
    expect(page.get_by_role("dialog")).to_contain_text("Newly failing", timeout=60_000)
    print(f"Publish preview: {time.perf_counter() - started:.1f} s")


def dragging(page):
    page.goto("/pipelines/2")
    expect(output(page)).to_contain_text("Output of out")
    page.wait_for_timeout(3000)
    box = node(page, "n25").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.evaluate(WATCH_FRAMES)
    page.mouse.move(x + 250, y + 100, steps=200)
    report("Frames while dragging", page.evaluate("frameTimes"))
    page.mouse.up()
    assert node(page, "n25").bounding_box()["x"] > box["x"] + 200


def main():
    samples = [job | {"description": job["description"] * 18} for job in sample_jobs(now())]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PIPELINE_STUDIO_HOME"] = f"{folder}/home"
        studio, dashboard = Studio(Path(folder)), Dashboard(Path(folder))
        with studio.jobs_file.open("w") as file:
            file.writelines(json.dumps(samples[n % len(samples)] | {"id": n}) + "\n" for n in range(JOBS))
        studio.set_up(pipeline=chain(liquid("{}")), every_minutes=None)
        studio.apply(pipelines=[chain(*[liquid("{{ data }}")] * 48, name="large")])
        assert studio.sync()["written"] == JOBS
        with dashboard.running(), sync_playwright() as playwright:
            page = dashboard.new_page(playwright.chromium.launch(executable_path=system_chromium()))
            typing(page)
            dragging(page)


if __name__ == "__main__":
    main()
