"""The product as a user drives it: files and commands."""

import itertools
import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from pipeline_studio.cli import main

DATA = Path(os.environ.get("PIPELINE_STUDIO_TEST_DATA") or Path(__file__).parents[3] / "shared" / "data")
needs_data = pytest.mark.needs_data


def chain(*steps, name="pipeline"):
    """Input, then the given (type, config) nodes n1, n2..., then Output."""
    middle = [{"id": f"n{at}", "type": kind, "config": config} for at, (kind, config) in enumerate(steps, 1)]
    nodes = [{"id": "in", "type": "input"}, *middle, {"id": "out", "type": "output"}]
    return {
        "name": name,
        "nodes": nodes,
        "edges": [{"source": a["id"], "target": b["id"]} for a, b in itertools.pairwise(nodes)],
    }


def branches(base, patch, **merge):
    """Two lines of nodes (b1.. and p1..) from Input into a JSON Merge."""
    nodes, edges = [{"id": "in", "type": "input"}], [{"source": "merge", "target": "out"}]
    for handle, steps in (("base", base), ("patch", patch)):
        last = "in"
        for at, (kind, config) in enumerate(steps, 1):
            nodes.append({"id": f"{handle[0]}{at}", "type": kind, "config": config})
            edges.append({"source": last, "target": nodes[-1]["id"]})
            last = nodes[-1]["id"]
        edges.append({"source": last, "target": "merge", "targetHandle": handle})
    nodes += [{"id": "merge", "type": "json_merge", "config": merge}, {"id": "out", "type": "output"}]
    return {"name": "pipeline", "nodes": nodes, "edges": edges}


def liquid(template):
    return "liquid", {"template": template}


def keep(field, operator, value=None):
    return "filter", {"conditions": [{"field": field, "operator": operator, "value": value}]}


def jobs(count, start=0, **fields):
    return [{"id": f"j{number}", "title": f"Job {number}", **fields} for number in range(start, start + count)]


class Studio:
    """One folder with a source file `jobs.ndjson` and a feed `site`."""

    def __init__(self, folder):
        self.folder, self.jobs_file, self.out = folder, folder / "jobs.ndjson", folder / "out"

    def command(self, *words):
        return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)

    def write_jobs(self, records, name="jobs.ndjson"):
        (self.folder / name).write_text("".join(json.dumps(each) + "\n" for each in records) or "[]")

    def write_project(self, **sections):
        file = self.folder / "project.json"
        file.write_text(json.dumps({"format": 1, **sections}, indent=1))
        return file

    def apply(self, **sections):
        return self.command("apply", self.write_project(**sections))

    def set_up(self, records=None, pipeline=None, source=None, **feed):
        if records is not None:
            self.write_jobs(records)
        source = source or {}
        source = source if "type" in source else {"type": "file", "path": "jobs.ndjson", **source}
        feed = {"name": "site", "source": "jobs", "destination": {"type": "file", "path": "out"}, **feed}
        result = self.apply(
            sources=[{"name": "jobs", **source}],
            pipelines=[pipeline] if pipeline else [],
            feeds=[feed | ({"pipeline": pipeline["name"]} if pipeline else {})],
        )
        assert result.exit_code == 0, result.stderr

    def sync(self, *options, feed="site"):
        result = self.command("sync", feed, "--json", *options)
        report = Report(json.loads(result.stdout))
        assert result.exit_code == (report["status"] != "succeeded")
        report.errors = result.stderr
        return report

    def run(self, pipeline, records=None, file=None):
        if records is not None:
            self.write_jobs(records)
        result = self.command("run", self.write_project(pipelines=[pipeline]), file or self.jobs_file)
        result.documents = [json.loads(line) for line in result.stdout_bytes.splitlines()]
        return result

    def delivered(self, folder=None):
        """What a consumer of the change files ends up with."""
        documents = {}
        for file in sorted((folder or self.out).glob("*.ndjson")):
            for change in map(json.loads, file.read_bytes().splitlines()):
                if change["op"] == "delete":
                    documents.pop(change["id"], None)
                else:
                    documents[change["id"]] = change["document"]
        return documents


class Report(dict):
    def pick(self, *names):
        return tuple(self[name] for name in names)
