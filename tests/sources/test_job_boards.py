import threading

import pytest

from pipeline_studio.services.sources.source_preview import preview_source
from pipeline_studio.services.specs import SourceSpec
from pipeline_studio.sources.job_boards import downloads
from pipeline_studio.sources.job_boards.boards import parse_board
from tests.support.source_servers import Reply, busy

GREENHOUSE = "https://boards-api.greenhouse.io/v1/boards/oakum/jobs?content=true&pay_transparency=true"


def set_up(studio, *addresses):
    studio.set_up(source={"type": "job_boards", "boards": list(addresses)})


@pytest.mark.parametrize(
    ("address", "key", "api"),
    [
        ("https://boards.greenhouse.io/oakum/jobs/41?gh_src=x", "greenhouse:oakum", GREENHOUSE),
        (" job-boards.greenhouse.io/oakum/ ", "greenhouse:oakum", GREENHOUSE),
        ("https://boards.greenhouse.io/embed/job_board?for=oakum", "greenhouse:oakum", GREENHOUSE),
        (GREENHOUSE, "greenhouse:oakum", GREENHOUSE),
        *(
            (address, "workable:oakum", "https://apply.workable.com/api/v1/widget/accounts/oakum?details=true")
            for address in ("apply.workable.com/oakum/j/1", "oakum.workable.com", "www.workable.com/api/accounts/oakum")
        ),
        ("oakum.jobs.personio.com/job/7", "personio:oakum", "https://oakum.jobs.personio.com/xml"),
        ("oakum.na.teamtailor.com/jobs/7-cook", "teamtailor:oakum", "https://oakum.na.teamtailor.com/jobs.json"),
        ("jobs.oakum.example/jobs.rss", "teamtailor:jobs.oakum.example", "https://jobs.oakum.example/jobs.json"),
        ("oakum.recruitee.com/o/cook", "recruitee:oakum", "https://oakum.recruitee.com/api/offers/"),
        ("jobs.lever.co/Oakum/abc", "lever:Oakum", "https://api.lever.co/v0/postings/Oakum?mode=json"),
        ("jobs.eu.lever.co/oakum", "lever-eu:oakum", "https://api.eu.lever.co/v0/postings/oakum?mode=json"),
        ("api.eu.lever.co/v0/postings/oakum", "lever-eu:oakum", "https://api.eu.lever.co/v0/postings/oakum?mode=json"),
        (
            "https://jobs.ashbyhq.com/Oakum%20Tar",
            "ashby:Oakum Tar",
            "https://api.ashbyhq.com/posting-api/job-board/Oakum%20Tar?includeCompensation=true",
        ),
    ],
)
def test_an_address_leads_to_its_api(address, key, api):
    board = parse_board(address)
    assert (board.key, board.url) == (key, api)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (
            {"boards": ["jobs.lever.co/a", "careers.example/jobs"]},
            "boards #2, url: “careers.example/jobs” is not a board",
        ),
        ({"boards": ["apply.workable.com/j/AB12"]}, "is not a board"),
        ({"boards": ["jobs.lever.co/a", "proxy.example/v0/postings/a"]}, "lever:a is listed on two servers"),
        ({"boards": ["jobs.lever.co/a"], "id_fields": ["title"]}, "brings its own ids"),
    ],
)
def test_settings_that_cannot_work_are_refused(studio, settings, words):
    assert words in studio.apply(sources=[{"name": "x", "type": "job_boards", **settings}]).stderr


def test_three_providers_with_one_id(studio, boards):
    addresses = [boards.publish(provider, "oakum", [1]) for provider in boards.PATHS]
    set_up(studio, *addresses, addresses[0])
    assert studio.sync().pick("status", "written", "duplicates") == ("succeeded", 3, 0)
    assert {
        key: (job["company"]["name"], job["description"], job["is_remote"], job["compensation"]["min"])
        for key, job in studio.delivered().items()
    } == {
        "greenhouse:oakum:1": ("Larkfield", "<p>Plan freight</p>", True, 50_000),
        "lever:oakum:1": ("oakum", "<p>Weld</p><h3>Needs</h3><ul><li>TIG</li></ul>", False, 20),
        "ashby:oakum:1": ("oakum", "<p>Caulk</p>", False, 70_000),
    }


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (Reply(status=404), "404 Not Found"),
        (busy(429), "429 Too Many Requests"),
        (Reply({"error": "maintenance"}), "no list of jobs"),
        (Reply(b"<html>"), "not valid JSON"),
        (Reply({"jobs": []}, cut_at=5), "cut short"),
    ],
)
def test_a_failing_board_keeps_its_jobs_while_the_rest_sync(studio, boards, fault, words):
    set_up(studio, boards.publish("ashby", "bad", [1, 2]), boards.publish("ashby", "good", [1, 2]))
    studio.sync()
    boards.faults["/posting-api/job-board/bad"] = [fault] * 3
    boards.publish("ashby", "good", [2, 3])
    report = studio.sync()
    assert report.pick("status", "written", "removed") == ("failed", 1, 1)
    assert "ashby:bad: " in report["message"]
    assert words in report["message"]
    assert set(studio.delivered()) == {"ashby:bad:1", "ashby:bad:2", "ashby:good:2", "ashby:good:3"}


def test_a_board_taken_off_the_list_takes_its_jobs_along(studio, boards):
    first, second = (boards.publish("greenhouse", name, [1]) for name in "ab")
    set_up(studio, first, second)
    studio.sync()
    set_up(studio, first)
    studio.sync()
    assert set(studio.delivered()) == {"greenhouse:a:1"}


def test_a_provider_gets_three_requests_at_once(studio, boards, monkeypatch):
    answer, three, arrived = boards.answer, threading.Barrier(3), []

    def answer_in_threes(request):
        three.wait(30)
        arrived.append(len(boards.requests))
        return answer(request)

    monkeypatch.setattr(boards, "answer", answer_in_threes)
    set_up(studio, *(boards.publish("greenhouse", name, [1]) for name in "abcdef"))
    assert (studio.sync()["written"], arrived[0]) == (6, 3)


def test_the_preview_names_a_failing_board_after_a_large_one(boards):
    addresses = [boards.publish("ashby", "large", range(300)), f"{boards.url}/v1/boards/typo/jobs"]
    preview = preview_source(None, SourceSpec(type="job_boards", boards=addresses))
    assert preview.message == "Read the first 200 jobs."
    assert preview.warnings == ["greenhouse:typo: 127.0.0.1 answered 404 Not Found. Check the address"]


def test_the_four_mapped_providers(studio, boards):
    counts = {"workable": 2, "personio": 2, "teamtailor": 101, "recruitee": 1}
    set_up(studio, *(boards.publish(provider, "oakum", range(count)) for provider, count in counts.items()))
    assert studio.sync().pick("status", "written", "duplicates") == ("succeeded", 106, 0)
    jobs = {job["title"]: job for job in studio.delivered().values()}

    def facts(title):
        job = jobs[title]
        cities = " ".join(each["city"] for each in job["locations"])
        return (
            job["source"],
            job["description"],
            cities,
            job["workplace"],
            job["employment_type"],
            job["compensation"]["min"],
        )

    assert facts("Splicer 0") == ("workable", "<p>Splice</p>", "Lyon Leeds", "remote", "full-time", None)
    assert (
        facts("Koch 0")
        == facts("Koch 1")
        == ("personio", "<h3>Tasks</h3><p>Cook</p>", "Kassel Bonn Wien", None, "part-time", 18.5)
    )
    assert facts("Pilot 100") == ("teamtailor", "<p>Steer</p>", "Malmö", None, None, 31_000)
    assert facts("Loader 0") == ("recruitee", "<p>Load</p><p>Lift</p>", "Utrecht", "hybrid", "full-time", 3500)
    assert (jobs["Splicer 1"]["company"]["name"], jobs["Koch 1"]["apply_url"]) == (
        "Oakum & Tar",
        f"{boards.url}/oakum/job/1",
    )


@pytest.mark.parametrize(
    ("provider", "fault", "words"),
    [
        ("personio", Reply(status=307, headers={"Location": "/elsewhere"}), "turned the XML feed on"),
        ("personio", Reply(b"<jobs/>"), "no list of jobs"),
        ("recruitee", Reply(status=401), "X-Careers-Sites-Token"),
        ("teamtailor", Reply({"items": [{"id": "u0"}], "next_url": "jobs.json?page=1"}), "repeats an earlier page"),
    ],
)
def test_a_mapped_providers_faults(studio, boards, provider, fault, words):
    address = boards.publish(provider, "oakum", [1])
    set_up(studio, address)
    boards.faults[address.removeprefix(boards.url)] = [fault] * 2
    assert words in studio.sync()["message"]
    assert "/elsewhere" not in [each.path for each in boards.requests]


def test_an_unchanged_board_is_not_parsed_and_keeps_its_jobs(studio, boards, monkeypatch):
    set_up(studio, boards.publish("ashby", "same", [1, 2]), boards.publish("ashby", "other", [1, 2]))
    studio.sync()
    boards.publish("ashby", "other", [2])
    assert studio.sync().pick("status", "read", "removed") == ("succeeded", 3, 1)
    monkeypatch.delattr("pipeline_studio.sources.http.json_body")
    assert studio.sync().pick("status", "read", "unchanged", "removed") == ("succeeded", 3, 3, 0)


def test_a_provider_that_refuses_everything_is_left_alone_and_reported_once(studio, boards):
    addresses = [boards.publish("greenhouse", f"b{number}", [1]) for number in range(60)]
    boards.faults = {each.removeprefix(boards.url): [busy(429)] * 3 for each in addresses}
    set_up(studio, *addresses, boards.publish("ashby", "good", [1]))
    report = studio.sync()
    assert report.pick("status", "written") == ("failed", 1)
    assert len(boards.requests) <= 7 * 3 + 1
    assert len(report["message"]) < 500
    assert "more: not tried, as greenhouse keeps failing" in report["message"]


def test_a_silent_board_keeps_no_other_waiting(studio, boards, monkeypatch):
    answer, others_asked, over = boards.answer, threading.Event(), threading.Event()

    def answer_after_the_others(request):
        if "slow" in request.path:
            assert others_asked.wait(30)
        elif "last" in request.path:
            others_asked.set()
        return answer(request)

    monkeypatch.setattr(downloads, "OVERDUE_SECONDS", 0.05)
    monkeypatch.setattr(boards, "answer", answer_after_the_others)
    set_up(studio, *(boards.publish("ashby", name, [1]) for name in ("slow1", "slow2", "slow3", "last")))
    assert studio.sync().pick("status", "written") == ("succeeded", 4)

    monkeypatch.setattr(
        boards, "answer", lambda request: ("slow1" in request.path and over.wait(600), answer(request))[1]
    )
    for seconds in (2, 600):  # once it is known to be silent, it is not waited for
        monkeypatch.setattr(downloads, "SILENT_SECONDS", seconds)
        boards.requests.clear()
        report = studio.sync()
        assert (report["removed"], len(boards.requests)) == (0, 4)
        assert "ashby:slow1: 127.0.0.1 did not answer in time" in report["message"]
    over.set()


def test_broken_boards_do_not_starve_those_after_them(studio, boards):
    addresses = [boards.publish("greenhouse", f"b{number}", [1]) for number in range(12)]
    boards.faults = {each.removeprefix(boards.url): [busy(500)] * 99 for each in addresses[:8]}
    set_up(studio, *addresses)
    for _ in range(3):
        studio.sync()
    assert len(studio.delivered()) == 4
