import threading

import pytest

from pipeline_studio.services.sources.source_preview import preview_source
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
    assert (studio.sync()["written"], arrived) == (6, [3, 3, 3, 6, 6, 6])


def test_the_preview_names_a_failing_board_after_a_large_one(boards):
    addresses = [boards.publish("ashby", "large", range(300)), f"{boards.url}/v1/boards/typo/jobs"]
    preview = preview_source(None, {"source": {"type": "job_boards", "boards": addresses}})
    assert preview.message == "Read the first 200 jobs."
    assert preview.warnings == ["greenhouse:typo: 127.0.0.1 answered 404 Not Found. Check the address"]
