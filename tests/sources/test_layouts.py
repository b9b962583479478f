from pathlib import Path

import pytest
import yaml

from pipeline_studio.common.paths import parse_path, read_path
from pipeline_studio.sources.formats.records import parse_job
from pipeline_studio.sources.mapping.reader import JobReader
from pipeline_studio.sources.mapping.settings import MappingSettings

LAYOUTS = yaml.safe_load(Path(__file__).with_name("layouts.yaml").read_text())
TEXT = "Shift § starts at dawn and ends when the last crate is stowed. " * 4
PATHS = {
    "company": "company.name",
    "link": "apply_url",
    "country": "location.country",
    "city": "location.city",
    "min": "compensation.min",
    "period": "compensation.period",
    "type": "employment_type",
}


def content_of(layout):
    jobs = (layout["job"].replace("TEXT", TEXT).replace("§", number) for number in "12")
    return layout["file"].replace("JOBS", ("," if layout["file"][0] in "[{" else "").join(jobs))


def value_of(job, name):
    if name == "text":
        return "Shift 1 starts at dawn" in job["description"] if job["description"] else None
    if name in ("published", "expires"):
        return job[f"{name}_at"] and yaml.safe_load(job[f"{name}_at"][:10])
    return read_path(job, parse_path(PATHS.get(name, name)))


@pytest.mark.parametrize("name", LAYOUTS)
def test_auto_maps_the_layout(tmp_path, name):
    (file := tmp_path / "jobs").write_text(content_of(LAYOUTS[name]))
    first, _ = (parse_job(raw) for _, raw in JobReader(MappingSettings(fields="auto")).read_file(file))
    assert {field: value_of(first, field) for field in LAYOUTS[name]["right"]} == LAYOUTS[name]["right"]
