import json

from pipeline_studio.services.preview import samples
from pipeline_studio.services.sources import webhooks
from tests.support.studio import jobs

SECRET = "a-secret-of-some-length"


def numbers(sample):
    return {int(job["id"][1:]) for job in sample.values()}


def test_a_sample_is_spread_over_all_sources_and_outlasts_other_jobs_changes(studio):
    studio.write_jobs(jobs(1000))
    sources = [
        {"name": "file", "type": "file", "path": studio.jobs_file.name},
        {"name": "posted", "type": "webhook", "secret": SECRET},
    ]
    feed = {"name": "site", "source": ["file", "posted"], "destination": {"type": "builtin"}}
    assert studio.apply(sources=sources, feeds=[feed]).exit_code == 0
    webhooks.receive(*webhooks.admit("posted", SECRET), json.dumps(jobs(1000, start=1000)).encode())
    studio.sync()
    drawn = numbers(samples.sample("feed-1", 200))
    assert len(drawn) == 200
    assert all(30 <= sum(number // 500 == quarter for number in drawn) <= 70 for quarter in range(4))

    studio.write_jobs([job for job in jobs(1000) if int(job["id"][1:]) in drawn])
    studio.sync()
    assert numbers(samples.sample("feed-1", 200)) == drawn


def test_a_sample_leaves_out_what_the_feed_filters(studio):
    studio.set_up(jobs(100, is_remote=True) + jobs(100, start=100), filters={"is_remote": True})
    studio.sync()
    assert len(numbers(samples.sample("feed-1", 40)) & set(range(100))) == 40
    assert numbers(samples.sample("feed-1", 150)) == set(range(100))
