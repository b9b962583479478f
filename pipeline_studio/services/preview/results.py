"""One node's output on the sample as a table: a row for each job, and a column for each field."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pipeline_studio.common.documents import title_of
from pipeline_studio.common.paths import joined
from pipeline_studio.common.text.slugs import slugify
from pipeline_studio.common.text.spreadsheet import without_formula
from pipeline_studio.common.values import as_text, is_empty
from pipeline_studio.engine.graph import Graph
from pipeline_studio.engine.runner import NodeReport, Status
from pipeline_studio.engine.validation import configured
from pipeline_studio.services.preview.one_job import DraftTest
from pipeline_studio.services.preview.survey import sample_trials
from pipeline_studio.services.preview.trial import Trial, input_of
from pipeline_studio.services.views import View

_MAX_COLUMNS, _MAX_DEPTH, _MAX_VALUES = 60, 3, 30
_MAX_CELL_LENGTH = 160
_NOT_REACHED = NodeReport("skipped", reason="the job did not get this far")


class ResultColumn(View):
    path: str
    is_changed: bool  # by this node
    percent: int  # of the jobs that have an output, how many have it filled
    distinct: int
    empty: int  # jobs
    values: list[tuple[str, int]]  # the most common, with their numbers of jobs


class ResultCell(View):
    items: list[str]  # one, unless the value is a list
    number: float | None  # for sorting


class ResultRow(View):
    job: int
    title: str
    status: Status
    reason: str
    cells: list[ResultCell]


class ResultsTable(View):
    node: str
    columns: list[ResultColumn]
    rows: list[ResultRow]
    more_columns: int  # these are only in the CSV file


class CsvFile(View):
    name: str
    text: str


@dataclass(frozen=True)
class _Result:
    job: int
    title: str
    report: NodeReport
    fields: dict[str, Any]
    changed: set[str]


def results_table(test: DraftTest) -> ResultsTable:
    node, results, paths = _results(test)
    shown, outputs = paths[:_MAX_COLUMNS], sum(each.report.status == "success" for each in results)
    rows = [
        ResultRow(
            job=each.job,
            title=each.title,
            status=each.report.status,
            reason=each.report.reason,
            cells=[_cell(each.fields.get(path)) for path in shown],
        )
        for each in results
    ]
    columns = []
    for at, path in enumerate(shown):
        counts = Counter(item for row in rows for item in dict.fromkeys(row.cells[at].items))
        filled = sum(bool(row.cells[at].items) for row in rows)
        columns.append(
            ResultColumn(
                path=path,
                is_changed=any(path in each.changed for each in results),
                percent=round(100 * filled / outputs),
                empty=outputs - filled,
                distinct=len({item for each in results for item in items_of(each.fields.get(path))}),
                values=counts.most_common(_MAX_VALUES),
            )
        )
    return ResultsTable(node=node, columns=columns, rows=rows, more_columns=len(paths) - len(shown))


def results_csv(test: DraftTest) -> CsvFile:
    node, results, paths = _results(test)
    lines: list[list[Any]] = [["Job", "Result", "Reason", *paths]]
    lines += [[each.title, each.report.status, each.report.reason, *map(each.fields.get, paths)] for each in results]
    text = io.StringIO()
    csv.writer(text).writerows(map(_spreadsheet_cell, line) for line in lines)
    return CsvFile(name=f"{slugify(node)}-results.csv", text=f"\N{BYTE ORDER MARK}{text.getvalue()}")  # for Excel


def _spreadsheet_cell(value: Any) -> str:
    text = ", ".join(items_of(value))
    return text if isinstance(value, int | float) else without_formula(text)


def _results(test: DraftTest) -> tuple[str, list[_Result], list[str]]:
    """For the node on screen, or else Output. The fields that it changed come first."""
    node = test.node or (test.graph.output.id if test.graph.output else "")
    results = [
        _result(test.graph, node, job, trial)
        for job, trial in sample_trials(test.model_copy(update={"budget": None})).items()
    ]
    paths = dict.fromkeys(path for each in results for path in each.fields)
    # Where one job has null and another an object, the object's fields are the columns.
    parents = {path.rpartition(".")[0] for path in paths}
    filled = {path for each in results for path, value in each.fields.items() if not is_empty(value)}
    changed = {path for each in results for path in each.changed}
    kept = [path for path in paths if path in filled or path not in parents]
    return node, results, sorted(kept, key=lambda path: path not in changed)


def _result(graph: Graph, node: str, job: int, trial: Trial) -> _Result:
    report, title = trial.trace.get(node, _NOT_REACHED), title_of(trial.job) or "Job with no title"
    if report.status != "success":
        return _Result(job, title, report, {}, set())
    is_output = graph.output is not None and node == graph.output.id  # it is compared with the job itself
    arrived = trial.job if is_output else input_of(graph, node, trial)[0]
    before, fields = dict(fields_in(arrived)), dict(fields_in(report.output))
    if not fields:
        report = report._replace(reason=next(configured(n) for n in graph.nodes if n.id == node).explain(arrived))
    changed = {path for path, value in fields.items() if path not in before or before[path] != value}
    return _Result(job, title, report, fields, changed)


def fields_in(value: Any, path: str = "", depth: int = _MAX_DEPTH) -> Iterator[tuple[str, Any]]:
    """Objects are opened, and lists are not."""
    if isinstance(value, dict) and depth:
        for key, child in value.items():
            yield from fields_in(child, joined(path, key), depth - 1)
    else:
        yield path or "value", value


def items_of(value: Any) -> list[str]:
    return [as_text(each) for each in (value if isinstance(value, list) else [value]) if not is_empty(each)]


def shortened(text: str) -> str:
    return text if len(text) <= _MAX_CELL_LENGTH else f"{text[:_MAX_CELL_LENGTH]}…"


def _cell(value: Any) -> ResultCell:
    is_number = type(value) in (int, float) and abs(value) < 1e300
    return ResultCell(items=list(map(shortened, items_of(value)[:_MAX_VALUES])), number=value if is_number else None)
