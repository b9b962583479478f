"""The `pipeline-studio` command. Each subcommand imports only what it needs, so that it starts quickly."""

import json
import signal
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import click

from pipeline_studio.common.errors import StopSync, TryAgain, UserError
from pipeline_studio.common.limits import DEFAULT_AI_BUDGET
from pipeline_studio.common.tuning import tune_for_streaming

SOME_FAILED, BAD_INPUT = 1, 2
_COUNTS = (
    "read",
    "duplicates",
    "unchanged",
    "filtered",
    "written",
    "removed",
    "failed",
    "still_failed",
    "merged",
    "ai_calls",
    "ai_cached",
    "ai_cost",
)
_HOLD_ADVICE = {
    "removals": "To allow the removals, sync again with --allow-removals.",
    "switch": "To allow the switch, sync again with --allow-removals.",
    "lost_fields": "To accept the change, sync again with --accept-lost-fields.",
}
_FAILURES_SHOWN = 10
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_NEW_FILE = click.Path(dir_okay=False, path_type=Path)


def _print(text: str, err: bool = True) -> None:
    # Messages quote jobs, whose text must not drive the terminal.
    click.echo("".join(each if each.isprintable() or each == "\n" else " " for each in text), err=err)


def _ai_summary(calls: int, reused: int, cost: float, set_aside: float) -> str:
    unknown = f". ${set_aside:,.4f} is set aside for calls whose cost is unknown" if set_aside else ""
    billed = f" for ${cost:,.4f}" if cost or not set_aside else ""
    return f"AI: {calls:,} calls{billed}, and {reused:,} saved answers reused{unknown}"


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (UserError, StopSync, TryAgain) as error:
            _print(f"Error: {error}")
            context.exit(BAD_INPUT if isinstance(error, UserError) else SOME_FAILED)


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pipeline-studio")
@click.pass_context
def main(context: click.Context) -> None:
    """Visual pipelines for job postings, and the sync that keeps a search index in step. With no command: serve."""
    if context.invoked_subcommand is None:
        context.invoke(serve)
    elif context.invoked_subcommand in ("run", "sync"):
        tune_for_streaming()


@main.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=3000, show_default=True, type=click.IntRange(1, 65535))
@click.option("--no-browser", is_flag=True, help="Do not open the dashboard in a browser.")
def serve(host: str, port: int, no_browser: bool) -> None:
    """Start the dashboard, the API and the scheduler."""
    from pipeline_studio.web.server.launcher import launch

    launch(host, port, open_browser=not no_browser and sys.stdout.isatty())


@main.command()
@click.argument("pipeline_file", type=_FILE)
@click.argument("jobs_file", type=_FILE)
@click.option("--pipeline", "name", help="Which pipeline to run, if the file holds several.")
@click.option(
    "--budget",
    default=DEFAULT_AI_BUDGET,
    show_default=True,
    type=click.FloatRange(0, 10**6),
    help="The most to spend on AI calls, in US dollars.",
)
@click.option("--fields", help="Map the records to the job shape: auto, raw, or corrections such as title=Position.")
@click.option("--jobs-path", help="Where the list of jobs is in JSON or XML, such as data.openings.")
@click.option("--date-order", type=click.Choice(["day-first", "month-first"]), help="For dates such as 03/04/2026.")
def run(pipeline_file: Path, jobs_file: Path, name: str | None, budget: float, **mapping: str | None) -> None:
    """Run a file of jobs through a pipeline, and print the documents, one a line."""
    from pipeline_studio.services.project.run_file import calls_model, load_pipeline, run_file
    from pipeline_studio.services.project.run_input import RunInput

    pipeline, hints = load_pipeline(pipeline_file, name)
    for hint in hints:
        _print(f"Hint: {hint}")
    jobs = RunInput(jobs_file, pipeline, mapping)
    written = filtered = failed = unreadable = 0
    if calls_model(pipeline):
        from pipeline_studio.services.project.run_ai import run_file_async

        outputs = run_file_async(pipeline, jobs, budget, lambda spent: _print(_ai_summary(*spent)))
    else:
        outputs = run_file(pipeline, jobs)
    held: Counter[str] = Counter()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with closing(outputs):  # at Ctrl-C too, so that calls in flight end and are saved
        for output in outputs:
            sys.stdout.buffer.write(output.text)
            for message in output.messages():
                _print(f"{jobs_file.name}: {message}")
            written, filtered = written + output.written, filtered + output.filtered
            failed, unreadable = failed + len(output.failures), unreadable + len(output.unreadable)
            held.update(output.held)
    sys.stdout.flush()
    for warning in jobs.warnings():
        _print(f"Warning: {warning}")
    _print(
        f"{written:,} written, {filtered:,} filtered, {failed:,} failed"
        + "".join(f", {count:,} not run: {reason}" for reason, count in held.items())
        + ("; the file has errors" if unreadable else "")
    )
    sys.exit(BAD_INPUT if unreadable else SOME_FAILED if failed or held else 0)


@main.command()
@click.argument("file", type=_FILE)
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
def apply(file: Path, dry_run: bool) -> None:
    """Create or update the sources, pipelines and feeds in a file. Pipelines are published."""
    from pipeline_studio.services.project import applying

    lines = []
    for each in applying.apply(file, dry_run):
        is_planned = dry_run and each.outcome != "unchanged"
        live = f", version {each.version} {'would be' if is_planned else 'is'} live" if each.version else ""
        lines.append(f"{each.kind} {each.name}: {'would be ' if is_planned else ''}{each.outcome}{live}")
        lines += [f"  {detail}" for detail in each.details]
    _print("\n".join(lines) or "The file names nothing to apply.", err=False)


@main.command()
@click.argument("file", type=_NEW_FILE, required=False)
def export(file: Path | None) -> None:
    """Write every source, published pipeline and feed as YAML, to FILE or stdout. Secrets become ${PLACEHOLDERS}."""
    from pipeline_studio.services.project import exporting

    text, unpublished = exporting.export(file.resolve().parent if file else None)
    try:
        with click.open_file(file or "-", "wb", atomic=bool(file)) as output:
            output.write(text.encode())
    except OSError as error:
        raise UserError(f"{file or 'The output'} cannot be written: {error.strerror}") from None
    for name in unpublished:
        _print(f"Left out “{name}”, which has never been published.")


@main.command()
@click.argument("file", type=_NEW_FILE)
def backup(file: Path) -> None:
    """Copy the database, secret key, uploads and built-in indexes to one file. Syncs can go on meanwhile."""
    from pipeline_studio.services.admin.backups import back_up

    back_up(file)
    _print(
        f"Wrote {file} ({file.stat().st_size / 10**6:,.1f} MB). It holds your secrets and their key: keep it private."
    )


@main.command()
@click.argument("file", type=_FILE)
def restore(file: Path) -> None:
    """Put a backup in place of the data, which is kept aside. Stop the server first."""
    from pipeline_studio.services.admin import restoring

    made_at, access, former_data = restoring.restore(file)
    _print(f"Restored the backup of {made_at:%Y-%m-%d %H:%M} UTC. {access}")
    if former_data:
        _print(f"What it replaced is in {former_data}. Delete that when you no longer need it.")
    _print("Each feed's next sync writes every job again. Rebuild an index to drop jobs that came and went since then.")


@main.command()
@click.argument("feed")
@click.option("--full", is_flag=True, help="Run and write every job again.")
@click.option(
    "--fresh-answers", is_flag=True, help="A full resync that pays for new AI answers in place of saved ones."
)
@click.option("--rerun", is_flag=True, help="Run every job again, and send only the documents that change.")
@click.option("--retry-failed", is_flag=True, help="Run the failed jobs again.")
@click.option("--rebuild", is_flag=True, help="Fill a fresh index, then switch to it.")
@click.option("--allow-removals", is_flag=True, help="Make the removals that a held sync asked about.")
@click.option("--accept-lost-fields", is_flag=True, help="Run the jobs that a held sync found to have lost a field.")
@click.option("--allow-scan", is_flag=True, help="Pay for the Jobo scan that a held sync quoted.")
@click.option("--allow-ai-calls", is_flag=True, help="Pay for the AI calls that a held sync asked about.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
def sync(feed: str, as_json: bool, rebuild: bool, allow_removals: bool, allow_scan: bool, **extra: bool) -> None:
    """Sync one feed now."""
    from pipeline_studio.common import logs
    from pipeline_studio.common.errors import AlreadySyncing
    from pipeline_studio.services.feeds.feed_status import failures_of
    from pipeline_studio.services.feeds.syncing import ExtraWork, sync_now
    from pipeline_studio.services.types import Run

    logs.set_up(default_level="warning")  # the summary says the rest
    if allow_scan:
        from pipeline_studio.services.sources.source_setup import approve_spending_for

        approve_spending_for(feed)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with _progress_bar() as watcher:
            result = sync_now(feed, ExtraWork(**extra), rebuild, allow_removals, watcher)
    except AlreadySyncing as error:
        result = Run(feed_id=0, status="failed", message=f"{error}.")
    for failure in failures_of(result.id, _FAILURES_SHOWN) if result.failed else ():
        _print(f"{failure.key} failed at “{failure.node}”: {failure.reason}")
    counts = {name: getattr(result, name) for name in _COUNTS}
    counts |= {"ai_set_aside": result.ai_set_aside} if result.ai_set_aside else {}
    if as_json:
        click.echo(json.dumps({"status": result.status, "message": result.message, **counts}))
    else:
        shown = (
            f"{count:,} {name.replace('_', ' ')}"
            for name, count in counts.items()
            if name[:3] != "ai_" and (count or name in ("read", "written"))
        )
        click.echo(f"{result.status}: {', '.join(shown)}. {result.message}".strip())
        if result.ai_calls or result.ai_cached:
            click.echo(_ai_summary(*result.spent))
        for kind in filter(_HOLD_ADVICE.__contains__, result.holds):
            _print(_HOLD_ADVICE[kind])
    sys.exit(0 if result.status == "succeeded" else SOME_FAILED)


@main.command("takeover")
@click.argument("feed")
@click.option("--remove-leftovers", is_flag=True, help="Then ask whether to remove the documents that are left over.")
def take_over(feed: str, remove_leftovers: bool) -> None:
    """Show what a feed does to the documents that its index already has."""
    from pipeline_studio.services.feeds import feed_status, takeover

    feed_id = feed_status.id_of(feed)
    seen = takeover.preview(feed_id)
    counts = f"{seen.own:,} its own, {seen.replaced:,} to replace, {seen.added:,} to add, {seen.leftovers:,} left over"
    _print(
        "\n".join(
            [f"Primary key “{seen.primary_key}”: {counts}", *(f"  {each}" for each in seen.examples), *seen.notes]
        ),
        err=False,
    )
    if remove_leftovers and seen.leftovers:
        if seen.obstacle:
            raise UserError(seen.obstacle)
        click.confirm(f"Remove the {seen.leftovers:,} left over?", abort=True)
        _print(f"Removed {takeover.remove_leftovers(feed_id, seen.consent):,}.", err=False)


@main.command()
@click.password_option("--password", prompt="New password", help="Better left out: it is then asked for.")
def reset_password(password: str) -> None:
    """Set the dashboard's password, and log everyone out."""
    from pipeline_studio.services.admin import access

    access.reset_password(password)
    _print("The password is set, and every session has ended. API tokens go on working.")


@main.group()
def token() -> None:
    """Create, list and revoke API tokens."""


@token.command("create")
@click.argument("name")
def create_token(name: str) -> None:
    """Print a new token. It is never shown again."""
    from pipeline_studio.services.admin import access

    click.echo(access.create_token(name))


@token.command("list")
def list_tokens() -> None:
    """Print each token's name and last use."""
    from pipeline_studio.services.admin import access

    for each in access.list_tokens():
        click.echo(f"{each.name}\t{f'last used {each.used_at:%Y-%m-%d %H:%M} UTC' if each.used_at else 'never used'}")


@token.command("revoke")
@click.argument("name")
def revoke_token(name: str) -> None:
    """Refuse this token from now on."""
    from pipeline_studio.services.admin import access

    access.revoke_token(name)


@contextmanager
def _progress_bar() -> Iterator[Any]:
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # its thread would keep workers from being forked
    with tqdm(unit=" jobs", leave=False) as bar:

        def show(run: Any) -> None:
            if bar.desc != run.stage:
                bar.desc = run.stage
                bar.reset(total=run.to_run or None)
            bar.update((run.done if run.to_run else run.read) - bar.n)

        yield show
