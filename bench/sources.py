"""Field mapping, and reading many boards."""

import csv
import os

from bench import corpus
from bench.measuring import command, report
from tests.support.source_servers import Boards
from tests.support.studio import chain

_HEADER = ("Kennung", "Stelle", "Firma", "Standort", "Datum", "Gehalt", "Link", "Beschreibung", "Schicht")
_BOARDS, _JOBS_PER_BOARD = 4_490, 10


def spreadsheet(path, jobs):
    """With German columns, so that nothing is known beforehand."""
    with path.open("w", newline="") as file:
        writer = csv.writer(file, delimiter=";")
        writer.writerow(_HEADER)
        for number, job in enumerate(jobs):
            place = ", ".join(filter(None, job["location"].values()))
            day, pay = ".".join(job["published_at"].split("-")[::-1]), f"{30 + number % 70}.000 € pro Jahr"
            link = f"https://jobs.example/{number}"
            writer.writerow(
                (job["id"], job["title"], job["company"]["name"], place, day, pay, link, job["description"], "Nacht")
            )


def mapping(studio, count):
    spreadsheet(file := studio.folder / "stellen.csv", corpus.postings(count))
    project = studio.write_project(pipelines=[chain()])
    for fields in ("raw", "auto"):
        report(f"run: CSV, --fields {fields}", count, *command("run", project, file, "--fields", fields))
    studio.set_up(source={"path": file.name, "fields": "auto"})
    report("First sync of the mapped CSV", count, *command("sync", "site"))
    os.utime(file)
    report("Sync, saved again with no change", count, *command("sync", "site"))


def boards(studio, count):
    """The number of jobs is fixed. The stand-in's own time is included."""
    jobs = _BOARDS * _JOBS_PER_BOARD
    with Boards() as server:
        addresses = [server.publish("ashby", f"board{number}", range(_JOBS_PER_BOARD)) for number in range(_BOARDS)]
        with_company = [{"url": each, "company": {"name": f"Company {at}"}} for at, each in enumerate(addresses)]
        for what, entries in (("boards", addresses), ("boards with a company", with_company)):
            source = {"type": "job_boards", "boards": entries}
            feed = {"name": what, "source": what, "destination": {"type": "file", "path": what}}
            studio.apply(sources=[source | {"name": what}], feeds=[feed])
            report(f"{_BOARDS:,} {what}: first sync", jobs, *command("sync", what))
            report(f"{_BOARDS:,} {what}: all 304", jobs, *command("sync", what))
