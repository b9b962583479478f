"""Runs as the push log shows them: a line each, and a bar each."""

from dataclasses import dataclass, field

from pipeline_studio.store.tables import Run, now
from pipeline_studio.web.wording import ai_text, duration_text, status_of, when

RUN_COUNTS = ("read", "written", "removed", "unchanged", "filtered", "failed")
CHARTED_COUNTS = ("written", "removed", "failed")
RUNS_CHARTED = 48


@dataclass
class RunLine:
    id: int
    started: str
    exact_start: str
    status: str
    color: str
    took: str
    counts: list[str]
    message: str
    failed: int


@dataclass
class Bar:
    label: str
    status: str
    heights: list[str]  # of the charted counts


@dataclass
class Chart:
    bars: list[Bar] = field(default_factory=list)
    tallest: str = ""


def run_line(run: Run) -> RunLine:
    end = run.finished_at or (now() if run.status == "running" else None)
    took = duration_text((end - run.started_at).total_seconds()) if end else ""
    counts = [f"{getattr(run, name):,}" for name in RUN_COUNTS]
    remark = f"{run.message} {ai_text(run.spent)}"
    return RunLine(run.id, when(run.started_at), _start(run), *status_of(run), took, counts, remark.strip(), run.failed)


def chart_of(latest_first: list[Run]) -> Chart:
    runs = [(run, [getattr(run, name) for name in CHARTED_COUNTS]) for run in reversed(latest_first[:RUNS_CHARTED])]
    tallest = max((sum(counts) for _, counts in runs), default=0)
    bars = []
    for run, counts in runs:
        told = ", ".join(f"{count:,} {name}" for name, count in zip(CHARTED_COUNTS, counts, strict=True))
        heights = [f"max(3px, {count / tallest:.1%})" if count else "0" for count in counts]
        bars.append(Bar(f"{_start(run)}. {status_of(run)[0]}: {told}", run.status, heights))
    return Chart(bars, f"{tallest:,}")


def _start(run: Run) -> str:
    return f"{run.started_at:%Y-%m-%d %H:%M:%S} UTC"
