import pytest

from tests.support.studio import chain

SHAPE = (
    "id title description company location apply_url published_at tags source is_remote workplace regions "
    "locations employment_type compensation expires_at extra"
)


def converted(studio, record):
    (job,) = studio.run(chain(), [record]).documents
    assert " ".join(job) == SHAPE
    return job


@pytest.mark.parametrize(
    "content", ["&lt;p&gt;R&amp;amp;D&lt;/p&gt;", "&amp;lt;p&amp;gt;R&amp;amp;amp;D&amp;lt;/p&amp;gt;"]
)
def test_greenhouse(studio, content):
    post = {"id": 41, "internal_job_id": None, "absolute_url": "u", "title": "T ", "content": content, "language": "en"}
    post |= {"location": {"name": "Remote, US"}, "first_published": "2026-01-01T20:00:00-05:00"}
    post |= {
        "departments": [{"name": "Ops"}],
        "pay_input_ranges": [{"min_cents": 5000000, "max_cents": 6000050, "currency_type": "USD"}],
    }
    job = converted(studio, post)
    assert (job["id"], job["title"], job["description"]) == ("41", "T", "<p>R&amp;D</p>")
    assert (job["published_at"], job["tags"], job["is_remote"]) == ("2026-01-02T01:00:00Z", ["ops"], True)
    assert job["compensation"] == {"min": 50000, "max": 60000.5, "currency": "USD", "period": "yearly"}
    assert job["extra"]["language"] == "en"


def test_lever(studio):
    posting = {
        "id": "a",
        "text": "T",
        "hostedUrl": "u",
        "createdAt": 1767225600000,
        "workplaceType": "onsite",
        "country": "FR",
    }
    posting |= {
        "description": "<p>1</p>",
        "lists": [{"text": "A & B", "content": "<li>2</li>"}],
        "additional": "<p>3</p>",
    }
    posting |= {"categories": {"location": "Lyon", "allLocations": ["Lyon", "Leeds"], "team": "Ops"}}
    job = converted(studio, posting | {"salaryRange": {"min": 20, "interval": "per-hour-wage"}})
    assert job["description"] == "<p>1</p><h3>A &amp; B</h3><ul><li>2</li></ul><p>3</p>"
    assert [(each["city"], each["country"]) for each in job["locations"]] == [("Lyon", "FR"), ("Leeds", "GB")]
    assert (job["published_at"], job["is_remote"], job["compensation"]["period"]) == (
        "2026-01-01T00:00:00Z",
        False,
        "hourly",
    )


def test_ashby(studio):
    parts = [
        {"compensationType": "EquityPercentage", "minValue": 1},
        {"compensationType": "Salary", "minValue": 9, "interval": "1 YEAR"},
    ]
    posting = {
        "jobUrl": "https://jobs.example/board/abc",
        "isListed": True,
        "isRemote": True,
        "workplaceType": "Hybrid",
    }
    posting |= {"location": "Leeds Office", "secondaryLocations": [{"address": {"addressCountry": "Spain"}}]}
    job = converted(studio, posting | {"compensation": {"compensationTiers": [{"components": parts}]}})
    assert (job["id"], job["is_remote"], job["location"]["city"], job["locations"][1]["country"]) == (
        "abc",
        False,
        "Leeds",
        "ES",
    )
    assert (job["compensation"]["min"], job["compensation"]["period"]) == (9, "yearly")
    assert studio.run(chain(), [posting | {"isListed": False}]).documents == []
