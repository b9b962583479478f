"""Which jobs are the same, and what a sync does with them. The jobs are invented."""

import random
from datetime import date

import pytest

from pipeline_studio.common.documents import encode
from pipeline_studio.jobs.packing import pack
from pipeline_studio.services.jobs import editing, hiding, lookup, overview
from pipeline_studio.sync.feed_sync import sync_feed_if_due
from pipeline_studio.sync.overlay import grouping, summarizing, winners
from tests.support.clock import days_later
from tests.support.openrouter import KEY, OpenRouter, ai
from tests.support.studio import chain, keep

only_sqlite = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)


@pytest.fixture
def model(monkeypatch):
    with OpenRouter().running() as server:
        monkeypatch.setenv("OPENROUTER_BASE_URL", server.url)
        monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
        yield


def prose(seed, words):
    pick = random.Random(seed)
    return " ".join("".join(pick.choices("abcdefghij", k=6)) for _ in range(words))


ABOUT, DUTIES, OTHER_DUTIES = prose(1, 200), prose(2, 150), prose(3, 150)
TEXT = f"{ABOUT} {DUTIES}"


def job(key, city="Lyon", **fields):
    return {
        "id": key,
        "title": "Senior Cook",
        "company": {"name": "Café Acme"},
        "description": f"<p>{ABOUT}</p><ul><li>{DUTIES}</li></ul>",
        "locations": [{"city": city, "state": None, "country": "FR"}],
        "apply_url": f"https://acme.example/jobs/{key}-4711",
    } | fields


def groups(*sources):
    members = []
    for source_id, jobs in enumerate(sources):
        for each in jobs:
            made = summarizing.summarize(source_id, "", each)
            known = (pack(encode(each))[0], None, {}, False, made.link_hash, made.role_hash)
            members.append(grouping.Member(len(members), source_id, each["id"], source_id, *known))
    return sorted(sorted(each.key for each in group) for group in grouping.find_groups(members, []))


SAME = [
    {"company": {"name": "CAFE ACME GmbH & Co. KG"}},
    {"company": "The Café Acme, Inc."},
    {"title": "SR. COOK (m/f/d)"},
    {"title": "Senior Cook H/F - Lyon 🇫🇷"},
    {"title": "Berlin: Cook, Senior (100% Remote) at Café Acme"},
    {"title": "Urgent: Senior Cook (Full-time) - €40,000-€45,000 per year (Ref. 48213)"},
    {"company": {"name": "Café Acme Group (France) S.A."}},
    {"description": f"Posted on Example Jobs three days ago. {TEXT} Tell them where you saw it."},
    {"description": TEXT[:400] + "… Read on at Example Jobs"},
    {"description": f"&lt;p&gt;{TEXT}&lt;/p&gt;"},
    {"title": "Chef", "description": None, "apply_url": "http://www.acme.example/jobs/a-4711/apply?utm_source=x&ref=y"},
]
DIFFERENT = [
    {"title": "Cook"},
    {"title": "Senior Cook II"},
    {"title": "Senior Cook (German speaking)"},
    {"title": "Senior Cook - Pastry"},
    {"title": "Senior Cook, IT"},
    {"title": "Senior Cook (Lyon) II"},
    {"title": "Senior Cook, Office"},
    {"title": "Porter", "description": prose(4, 300), "apply_url": "https://acme.example/jobs/a-4711"},
    {"company": {"name": "Café Borel"}},
    {"description": f"{ABOUT} {OTHER_DUTIES}"},
    {"description": None},
    {"description": "Apply now", "apply_url": "https://acme.example/jobs/a-4711?job=12"},
]


@only_sqlite
def test_what_makes_two_jobs_the_same():
    assert [each for each in SAME if not groups([job("a")], [job("b", **each)])] == []
    assert [each for each in DIFFERENT if groups([job("a")], [job("b", **each)])] == []


@only_sqlite
def test_different_jobs_are_not_linked_by_what_they_share():
    for link in ("https://acme.example/careers", "https://acme.example/", "https://ats.example/1234/jobs?lang=en"):
        assert groups([job("a", apply_url=link)], [job("b", title="Porter", apply_url=link)]) == []
    listing = {"apply_url": "https://acme.example/page/123"}
    assert groups([job("a", **listing), job("b", title="Porter", **listing)], [job("c", title="Maid", **listing)]) == []
    assert groups([job("a", title="Developer, C++")], [job("b", title="Developer, C#")]) == []
    assert groups([job("a", title="Buyer, Japan")], [job("b", title="Buyer, Brazil")]) == []
    for titles in (("Assistant Manager", "Manager Assistant"), ("Cook - $40k", "Cook - $90k")):
        assert groups([job("a", title=titles[0])], [job("b", title=titles[1])]) == []
    for demands in (("German", "Spanish"), ("2+ years", "10+ years"), ("a junior", "a senior")):
        a, b = (f"{ABOUT} We need {each}. {DUTIES}" for each in demands)
        assert groups([job("a", description=a)], [job("b", description=b)]) == []
    assert groups([job("a", **listing), job("b", description=prose(4, 300), **listing)]) == []
    other = job("b", description=f"{ABOUT} {OTHER_DUTIES}")
    assert groups([job("excerpt", description=ABOUT)], [job("a"), other]) in ([["a", "excerpt"]], [["b", "excerpt"]])


@only_sqlite
@pytest.mark.parametrize("words", [120, 240, 400])
def test_another_start_or_end_makes_another_job_but_a_cut_and_a_footer_do_not(words):
    shared, own, other = prose(5, words * 3 // 4), prose(6, words // 4), prose(7, words // 4)
    for form in ("{shared} {own}", "{own} {shared}"):
        a, b = (form.format(shared=shared, own=each) for each in (own, other))
        assert groups([job("a", description=a)], [job("b", description=b)]) == []
    cut = job("b", description=f"{shared}… {prose(8, words // 8)}")
    assert groups([job("a", description=f"{shared} {own}")], [cut]) == [["a", "b"]]


@only_sqlite
def test_indentation_does_not_count_as_shared_text():
    a, b = (f"<div>{' ' * 300}{prose(5, 16)}{' ' * 300}{prose(seed, 9)}</div>" for seed in (6, 7))
    assert groups([job("a", description=a)], [job("b", description=b)]) == []


@only_sqlite
def test_short_jobs_that_share_only_a_link_stay_apart():
    link = {"apply_url": "https://acme.example/careers/2027"}
    cook = job("a", description=prose(5, 30), **link)
    assert groups([cook], [job("b", title="Porter", description=prose(6, 30), **link)]) == []
    assert groups([cook], [job("b", title="Chef", description=prose(5, 20), **link)]) == [["a", "b"]]


@only_sqlite
def test_many_jobs_of_one_title_are_not_compared_in_pairs(monkeypatch):
    compared, similarity = [], grouping.similarity
    monkeypatch.setattr(grouping, "similarity", lambda *texts: compared.append(1) or similarity(*texts))
    many = [job(f"j{number}", description=f"{ABOUT} {prose(number + 10, 100)}") for number in range(300)]
    copies = [job(f"copy{number}", description=many[number]["description"][:-200]) for number in (3, 150, 299)]
    assert groups(many, copies) == [["copy150", "j150"], ["copy299", "j299"], ["copy3", "j3"]]
    assert len(compared) < 12 * len(many)


def set_up(studio, board, aggregator, pipeline=None, **feed):
    write(studio, board, aggregator)
    sources = [{"name": name, "type": "file", "path": f"{name}.ndjson"} for name in ("board", "aggregator")]
    feed = {"name": "site", "source": ["board", "aggregator"], "duplicates": "merge", "every_minutes": None} | feed
    feed |= {"destination": {"type": "file", "path": "out"}, "pipeline": pipeline and pipeline["name"]}
    assert studio.apply(sources=sources, pipelines=[pipeline] if pipeline else [], feeds=[feed]).exit_code == 0


def write(studio, board, aggregator):
    studio.write_jobs(board, "board.ndjson")
    studio.write_jobs(aggregator, "aggregator.ndjson")


def cities(studio):
    return {key: [place["city"] for place in each["locations"]] for key, each in studio.delivered().items()}


def test_the_winner_gains_places_and_the_next_takes_over(studio):
    set_up(studio, [job("b", "Nice")], [job("x", "Metz")], filters={"locations": ["Metz"]})
    assert studio.sync().pick("status", "written", "merged", "unchanged") == ("succeeded", 1, 1, 0)
    write(studio, [job("a"), job("b", "Nice")], [job("x", "Metz")])
    studio.sync()
    assert cities(studio) == {"b": ["Nice", "Lyon", "Metz"]}
    assert lookup.find(1, "a")[0].reason == "Duplicate of b"
    assert lookup.find(1, "b")[0].place == "Nice, FR; Lyon, FR; Metz, FR"
    editing.edit_job(1, "b", {"title": "Chef", "description": "New", "company.name": "Borel"})
    assert (sync_feed_if_due(1).written, list(studio.delivered())) == (1, ["b"])
    write(studio, [], [job("x", "Metz")])
    assert studio.sync("--allow-removals").pick("written", "removed", "merged") == (1, 1, 0)
    assert cities(studio) == {"x": ["Metz"]}


@only_sqlite
def test_a_winner_that_expires_or_is_filtered_gives_way(studio):
    board = [job("a", pay=None), job("b", "Nice", pay=1, expires_at="2099-01-01")]
    set_up(studio, board, [job("x", "Metz", pay=1)], chain(keep("pay", "gt", 0)))
    studio.sync()
    assert cities(studio) == {"b": ["Nice", "Lyon", "Metz"]}
    with days_later(365 * 80):
        assert studio.sync()["status"] == "succeeded"
    assert cities(studio) == {"x": ["Metz", "Lyon"]}


def test_one_id_in_two_sources(studio):
    set_up(studio, [job("a"), job("b", title="Maid")], [job("a", "Nice"), job("b", title="Porter", apply_url=None)])
    assert studio.sync().pick("written", "merged", "failed") == (2, 1, 1)
    assert [(each.title, each.state) for each in lookup.find(1, "b")] == [("Maid", "written"), ("Porter", "failed")]
    assert [each.title for each in lookup.find(1, "", only="failed")] == ["Porter"]


def test_turning_merging_on_and_separating_a_pair(studio):
    board, aggregator = [job("a")], [job(f"x{number}") for number in range(30)]
    set_up(studio, board, aggregator, duplicates="keep")
    studio.sync()
    assert overview.duplicates(1).duplicates == 30
    set_up(studio, board, aggregator)
    assert studio.sync().pick("status", "written", "removed") == ("succeeded", 0, 30)
    editing.separate(1, "x7")
    assert sync_feed_if_due(1).written == 1
    studio.sync("--full")
    assert set(studio.delivered()) == {"a", "x7"}


@only_sqlite
def test_a_job_is_featured_hidden_and_back_with_its_duplicates(studio):
    set_up(studio, [job("a")], [job("x", "Nice")])
    studio.sync()
    editing.feature(1, ["x"], date(2099, 1, 1))
    sync_feed_if_due(1)
    assert studio.delivered()["a"]["featured"]
    hiding.hide(1, "a")
    studio.sync()
    assert studio.delivered() == {}
    hiding.unhide(1, "a")
    sync_feed_if_due(1)
    assert cities(studio) == {"a": ["Lyon", "Nice"]}


@only_sqlite
def test_a_duplicate_costs_no_ai_call_and_stays_while_its_winner_waits(studio, model):
    pipeline = chain(ai())
    set_up(studio, [], [job("x"), job("y")], pipeline)
    assert studio.sync().pick("ai_calls", "merged") == (1, 1)
    set_up(studio, [job("a")], [job("x"), job("y")], pipeline, ai_budget=0)
    assert (studio.sync()["status"], list(studio.delivered())) == ("held", ["x"])
    set_up(studio, [job("a")], [job("x"), job("y")], pipeline)
    assert (studio.sync()["ai_calls"], list(studio.delivered())) == (1, ["a"])


def test_a_change_in_a_crowd_loads_only_the_likely_copies(studio, monkeypatch):
    careers = {"apply_url": "https://acme.example/page/123"}
    many = [job(f"j{at}", description=f"{ABOUT} {prose(at + 10, 300)}", **careers) for at in range(210)]
    copies = [job(f"copy{at}", description=many[at]["description"][:-500], **careers) for at in (3, 150, 209)]
    set_up(studio, many, copies[:2])
    assert studio.sync().pick("written", "merged") == (210, 2)
    loaded, find_groups = [], winners.find_groups
    monkeypatch.setattr(winners, "find_groups", lambda *given: loaded.extend(given[0]) or find_groups(*given))
    many[150]["description"] = prose(1_000, 500)
    write(studio, many, copies)
    assert studio.sync().pick("written", "merged") == (2, 2)
    assert sorted(each.key for each in loaded) == ["copy150", "copy209", "j150", "j209"]
