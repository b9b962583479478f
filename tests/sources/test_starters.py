"""The starters whose documents must suit another party: a page, Google and Algolia."""

import json

import pytest

from pipeline_studio.common.documents import encode
from pipeline_studio.services.pipelines.starters import starters
from pipeline_studio.sources.formats import read_file
from pipeline_studio.sources.formats.records import parse_job
from tests.support.studio import DATA, needs_data

JOB = {
    "id": "41",
    "title": "Welder",
    "description": "**Weld**",
    "company": {"name": "Oakum", "url": "https://oakum.example", "logo": None},
    "locations": [{"city": "Nowhere", "country": None}, {"city": "Leeds", "state": None, "country": "GB"}],
    "published_at": "2027-01-01T00:00:00Z",
    "expires_at": "2027-02-01T00:00:00Z",
    "employment_type": "part-time",
    "compensation": {"min": None, "max": 21.5, "currency": "GBP", "period": "hourly"},
}


def run(studio, starter, records):
    result = studio.run({"name": "p", **starters()[starter].graph.as_data()}, records)
    assert result.exit_code == 0, result.stderr
    return result.documents


def every_text(value, text):
    if isinstance(value, dict):
        return {key: every_text(each, text) for key, each in value.items()}
    return [every_text(each, text) for each in value] if isinstance(value, list) else text


@pytest.mark.parametrize("name", sorted(starters().keys() - {"blank"}))
def test_no_starter_passes_on_a_raw_description(name):
    graph = starters()[name].graph
    last = next(edge.source for edge in graph.edges if edge.target == "output")
    if last == "merge":
        last = next(edge.source for edge in graph.edges if (edge.target, edge.target_handle) == (last, "patch"))
    assert "markdown" in str(next(node.config for node in graph.nodes if node.id == last))


def test_a_job_posting(studio):
    office, remote = run(studio, "google-for-jobs", [JOB, JOB | {"is_remote": True}, JOB | {"locations": []}])
    address = {"@type": "PostalAddress", "addressLocality": "Leeds", "addressCountry": "GB"}
    amount = {"@type": "QuantitativeValue", "minValue": 21.5, "maxValue": 21.5, "unitText": "HOUR"}
    assert office == {
        "@context": "https://schema.org/",
        "@type": "JobPosting",
        "title": "Welder",
        "description": "<p><strong>Weld</strong></p>",
        "datePosted": "2027-01-01T00:00:00Z",
        "validThrough": "2027-02-01T00:00:00Z",
        "employmentType": "PART_TIME",
        "baseSalary": {"@type": "MonetaryAmount", "currency": "GBP", "value": amount},
        "jobLocation": [{"@type": "Place", "address": address}],
        "hiringOrganization": {"@type": "Organization", "sameAs": "https://oakum.example", "name": "Oakum"},
        "identifier": {"@type": "PropertyValue", "name": "Oakum", "value": "41"},
    }
    assert (remote["jobLocationType"], "jobLocation" in remote) == ("TELECOMMUTE", False)
    assert remote["applicantLocationRequirements"] == [{"@type": "Country", "name": "GB"}]


def test_a_job_posting_cannot_end_its_script_tag(studio):
    job = every_text(JOB, '<a href="https://a.example/</script><!--">&lt;/script></a></script><!--')
    job["locations"].append({"country": "GB"})
    (posting,) = run(studio, "google-for-jobs", [job])
    assert "</script" not in json.dumps(posting)
    assert "<!--" not in json.dumps(posting)


@pytest.mark.parametrize("letter", ["a", "語", "😀", '"', "\x01"])
def test_an_algolia_record_fits_whatever_the_job_holds(studio, letter):
    long = letter * 6000
    job = every_text(JOB, long) | {"tags": [long] * 40, "apply_url": "u" * 1000, "published_at": long}
    job |= {"locations": [{"city": f"{number}{long}", "country": f"{number}{long}"} for number in range(40)]}
    job["company"]["logo"] = "u" * 400
    (record,) = run(studio, "algolia-record", [job])
    assert 8_000 < len(encode(record)) < 9_000


@needs_data
@pytest.mark.parametrize("file", sorted(DATA.glob("jobs/*/*")), ids=lambda file: file.name)
def test_both_on_real_jobs(studio, file):
    jobs = [parse_job(record.raw) for record in read_file(file)]
    records = run(studio, "algolia-record", jobs)
    assert len(records) == len(jobs)
    assert all(len(encode(each)) < 9_000 and each["title"] for each in records)
    postings = run(studio, "google-for-jobs", [job | {"company": {"name": "Oakum"}} for job in jobs])
    placed = [job for job in jobs if any(each["country"] for each in job.get("locations", ()))]
    assert len(postings) == sum(bool(job["description"]) for job in placed)
    for posting in postings:
        assert posting.get("jobLocation") or posting["applicantLocationRequirements"]
        assert posting["description"]
        assert "null" not in json.dumps(posting | {"description": ""})
