from pipeline_studio.services.sources.source_preview import preview_source
from pipeline_studio.services.sources.source_setup import list_sources
from pipeline_studio.services.specs import SourceSpec

OAKUM = {"name": "Oakum & Tar", "url": "https://oakum.example", "logo": "https://oakum.example/logo.png"}


def companies(studio):
    return {key: job["company"] for key, job in studio.delivered().items()}


def test_a_boards_company_reaches_its_unchanged_jobs_and_no_others(studio, boards):
    ashby, lever = boards.publish("ashby", "oakum", [1]), boards.publish("lever", "oakum", [1])
    studio.set_up(source={"type": "job_boards", "boards": [ashby, lever]})
    studio.sync()
    studio.set_up(source={"type": "job_boards", "boards": [{"url": ashby, "company": OAKUM}, lever]})
    assert studio.sync()["written"] == 1
    assert companies(studio) == {"ashby:oakum:1": OAKUM, "lever:oakum:1": {"name": "oakum", "url": None, "logo": None}}
    (view,) = list_sources()
    assert (view.source.origin(), view.row.settings["boards"]) == (
        "oakum, oakum",
        [{"url": ashby, "company": OAKUM}, lever],
    )


def test_a_files_company_replaces_only_what_it_gives(studio):
    records = [{"id": 1, "company": {"name": "Own", "size": 9}}, {"id": 2, "company": "Text"}]
    studio.set_up(records, source={"company": {"logo": OAKUM["logo"]}})
    studio.sync()
    assert companies(studio) == {
        "1": {"name": "Own", "size": 9, "logo": OAKUM["logo"]},
        "2": {"name": "Text", "url": None, "logo": OAKUM["logo"]},
    }
    studio.set_up(records)
    studio.sync()
    assert companies(studio)["2"] == "Text"


def test_the_preview_shows_the_company(site):
    site.files["/jobs.json"] = b'[{"id": 1}]'
    preview = preview_source(None, SourceSpec(type="url", url=f"{site.url}/jobs.json", company=OAKUM))
    assert {each.path: each.values for each in preview.fields}["company.name"] == ["Oakum & Tar"]


def test_a_logo_must_be_a_web_address(studio):
    result = studio.apply(sources=[{"name": "x", "type": "file", "path": "a", "company": {"logo": "javascript:x"}}])
    assert "company, logo: write a full address" in result.stderr
