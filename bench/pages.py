"""How long each page takes to show its data while a Full resync runs."""

import os
import statistics
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import sync_playwright

from bench.measuring import command, milliseconds
from bench.pipelines import ENRICHED
from pipeline_studio.services.feeds import feed_status, syncing
from pipeline_studio.services.preview import estimates, publishing
from pipeline_studio.services.specs import PipelineSpec
from tests.support.install import system_chromium
from tests.support.openrouter import OpenRouter, ai
from tests.support.servers import Dashboard, wait_until
from tests.support.studio import chain

_ROUNDS = 5
# Each clicks a link or types, in the page, and waits there for a text to show.
_TIME_IT = """async ([selector, typed, awaited]) => {
  const element = document.querySelector(selector), started = performance.now();
  if (typed) {
    Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(element, typed);
    element.dispatchEvent(new Event("input", {bubbles: true}));
  } else element.click();
  while (!document.body.textContent.includes(awaited)) {
    if (performance.now() - started > 20000) throw new Error(`${location.pathname} never showed ${awaited}`);
    await new Promise((done) => setTimeout(done, 5));
  }
  return performance.now() - started;
}"""


def _steps():
    return {
        "Sources": ('nav a[href="/sources"]', "", "jobs.ndjson"),
        "Settings": ('nav a[href="/settings"]', "", "Base URL"),
        "Feeds": ('nav a[href="/feeds"]', "", "Only on request"),
        "A feed, with its progress": ('main a[href="/feeds/1"]', "", "Push log"),
        "Its jobs": ('[aria-label="Jobs"] form button', "", "Jobs 1 to 50"),
        "A search there (150 ms is its pause)": ('[aria-label="Search jobs"]', "zzz", "No job found"),
        "Pipelines": ('nav a[href="/pipelines"]', "", "Version 1"),
        "Editor, with a job's output": ('main a[href="/pipelines/1"]', "", "Output of"),
    }


def measure(studio, count):
    studio.set_up(pipeline=ENRICHED, every_minutes=None)
    command("sync", "site")
    draft = PipelineSpec.model_validate(chain(ai()))
    operations = {
        "An AI estimate": lambda: estimates.estimate_feed(1, draft),
        "The publish preview": lambda: publishing.preview(1),
        "A feed's totals": lambda: feed_status.get_feed(1).standing(),
    }
    dashboard, steps = Dashboard(studio.folder), _steps()
    times = {name: [] for name in steps | operations}
    with OpenRouter().running() as models, dashboard.running(), sync_playwright() as playwright:
        os.environ["OPENROUTER_BASE_URL"] = models.url
        context = playwright.chromium.launch(executable_path=system_chromium()).new_context(base_url=dashboard.url)
        dashboard.log_in(context)
        for _ in range(_ROUNDS + 1):
            page = context.new_page()  # a new tab remembers no page's data
            page.goto("/pipelines/new", wait_until="networkidle")
            syncing.request_sync(1, syncing.ExtraWork(full=True))
            wait_until(lambda: feed_status.get_feed(1).runs[0].status == "running")
            for name, step in steps.items():
                times[name].append(page.evaluate(_TIME_IT, step))
                page.wait_for_timeout(300)
            page.close()
            for name, operation in operations.items():
                with ThreadPoolExecutor(1) as thread:  # Playwright has this one's event loop
                    times[name].append(thread.submit(milliseconds, operation).result())
    for name, (_, *taken) in times.items():  # the first round loads the scripts
        print(f"{name:<44}median {statistics.median(taken):5.0f} ms, slowest {max(taken):5.0f} ms")
