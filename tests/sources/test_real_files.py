import re
import subprocess
import sys

import pytest

from pipeline_studio.services.pipelines.starters import starters
from tests.support.studio import DATA, chain, needs_data

KNOWN_FORMATS = [
    "xml/cookorico-indeed.xml",
    "xml/paretti-indeed.xml.gz",
    "rss/weworkremotely-sales-marketing.rss",
    "greenhouse/stripe.json.gz",
    "lever/matchgroup.json.gz",
    "ashby/alan.json",
]


@needs_data
def test_every_file_has_the_count_that_its_readme_gives(studio):
    listed = re.findall(r"^\| `(\w+/\S+)` \|[^|]+\| (\d+) \|", (DATA / "README.md").read_text("utf-8"), re.MULTILINE)
    assert {DATA / "jobs" / name for name, _ in listed} == set(DATA.glob("jobs/*/*"))
    for name, count in listed:
        result = studio.run(chain(), file=DATA / "jobs" / name)
        assert (name, result.exit_code, len(result.documents)) == (name, 0, int(count))


@needs_data
@pytest.mark.parametrize("name", KNOWN_FORMATS)
@pytest.mark.parametrize(
    ("starter", "fields"),
    [
        ("filter-and-map", ["title", "url", "posted", "description"]),
        ("liquid-remap", ["jobTitle", "applyUrl", "postedOn", "summary", "place"]),
        ("seo-slug", ["title", "seo_title", "slug", "meta_description"]),
    ],
)
def test_the_starters_fill_their_fields(studio, starter, fields, name):
    result = studio.run({"name": "p", **starters()[starter].graph.as_data()}, file=DATA / "jobs" / name)
    assert result.exit_code == 0
    for field in fields:
        assert sum(bool(each[field]) for each in result.documents) > 0.9 * len(result.documents), field
    assert not any("https" in each.get("slug", "") for each in result.documents)


def test_a_spreadsheets_false_is_not_remote(studio):
    records = [{"location": {"city": "Lyon"}, "is_remote": each} for each in (True, "TRUE", "False", False, None)]
    result = studio.run({"name": "p", **starters()["liquid-remap"].graph.as_data()}, records)
    assert [each["place"] for each in result.documents] == ["Remote", "Remote", "Lyon", "Lyon", "Lyon"]


def test_run_imports_no_library_that_its_file_does_not_need(studio):
    studio.jobs_file.write_text("id,title\n1,Cook\n")
    command = ["-X", "importtime", "-m", "pipeline_studio", "run", studio.write_project(pipelines=[chain()])]
    result = subprocess.run([sys.executable, *command, studio.jobs_file], capture_output=True, text=True, check=True)
    assert "Cook" in result.stdout
    assert re.findall(r"\| +(httpx|lxml|openpyxl|sqlalchemy)$", result.stderr, re.MULTILINE) == []
