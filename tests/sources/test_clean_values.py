import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_studio.jobs.filters import JobFilters
from pipeline_studio.jobs.gazetteer import read_table
from pipeline_studio.jobs.gazetteer.countries import by_code
from pipeline_studio.sources.convert import to_job_shape
from tests.support.studio import chain
from tools import place_tables


def post(where="", offices=(), **fields):
    record = {"id": 1, "internal_job_id": 1, "absolute_url": "u", "title": "Cook", "location": {"name": where}}
    return record | {"offices": [{"name": name} for name in offices], **fields}


def xml_job(**elements):
    return to_job_shape({"<job>": {"id": "1", "title": "Cook", **elements}})


def places(job):
    return "; ".join("/".join(part or "" for part in place.values()) for place in job["locations"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("United States | U.S.A. | US", "//US"),
        ("München, Deutschland", "München//DE"),
        ("東京", "東京//JP"),
        ("Remote UK", "//GB"),
        ("Reading, Berkshire; Leeds, West Yorkshire, UK", "Reading/Berkshire/GB; Leeds/West Yorkshire/GB"),
        ("Kent; Kent, WA; Hampshire", "Kent//; Kent/Washington/US; /Hampshire/GB"),
        ("Dublin, County Dublin; Austin, Travis County", "Dublin//IE; Austin//US"),
        ("Orange County, CA; Northern Virginia", "Orange County//; /Virginia/US"),
        ("12 Main Street, St. Louis, MO; Hauptstraße 5, 34117 Kassel", "St. Louis/Missouri/US; Kassel//DE"),
        ("Hybrid work in New York, NY 10001 (Chelsea area)", "New York/New York/US"),
        ("Bayern; Deutschlandweit; Todo Brasil", "/Bavaria/DE; //BR"),
        ("Trinidad and Tobago", "//TT"),
        ("Portland, OR or Perth, WA", "Portland/Oregon/US; Perth/Western Australia/AU"),
        ("Berlin, DE; Wilmington, DE", "Berlin//DE; Wilmington/Delaware/US"),
        ("London / London, ON", "London//GB; London/Ontario/CA"),
        ("Atlanta, Georgia & Tbilisi, Georgia", "Atlanta/Georgia/US; Tbilisi//GE"),
        ("Porto Alegre, RS", "Porto Alegre/Rio Grande do Sul/BR"),
        ("Berlin, Hamburg, Germany", "Berlin//DE; Hamburg//DE"),
        ("Amsterdam, NH, Netherlands", "Amsterdam//NL"),
        ("Denver, New York, Lisbon", "Denver//US; New York//US; Lisbon//PT"),
        ("NYC, ATL", "New York//US; Atlanta//US"),
        ("US-TX-Austin", "Austin/Texas/US"),
        ("Winston-Salem NC 27101", "Winston-Salem/North Carolina/US"),
        ("Smallville, Kansas, USA", "Smallville/Kansas/US"),
        ("Leeds (Dock Street)", "Leeds//GB"),
        ("Remote US (except NY, CA)", "//US"),
        *((text, "") for text in ("N/A", "TBD", "2 Locations", "Remote - EMEA", "Remote (ET)", "CA", "Georgia")),
        *((town, f"{town}//") for town in ("Cambridge", "Granada", "Victoria", "Smallville")),
        ("Ontario, CA", "Ontario//"),
        ("Milano, MI", "Milano//"),
        ("Smallville, IN", "Smallville//"),
        ("Peru, IL; Mexico, MO", "Peru/Illinois/US; Mexico/Missouri/US"),
        ("Lebanon, NH, USA", "Lebanon/New Hampshire/US"),
        ("Israel, IL | Canada, CA", "//IL; //CA"),
        ("Genève, GE; Bern, BE", "Genève/Genève/CH; Bern/Berne/CH"),
        ("Remote - Europe, not UK", ""),
        ("Not remote - Leeds", "Leeds//GB"),
        ("Remote-Friendly (Travel-Required) | Tulsa, OK", "Tulsa/Oklahoma/US"),
        ("California - San Diego", "San Diego/California/US"),
        ("USA.VA.Reston", "Reston/Virginia/US"),
        ("New York City; New York; NYC", "New York//US"),
        ("Bangalore; Bengaluru", "Bengaluru//IN"),
        ("Zurich; ZÜRICH", "Zürich//CH"),
        ("Brighton & Hove, UK", "Brighton//GB"),
        ("Lyon - pas de télétravail", "Lyon//FR"),
        ("Leeds (Hybrid - 2 days remote)", "Leeds//GB"),
    ],
)
def test_free_text(text, expected):
    job = to_job_shape(post(text))
    assert (places(job), job["extra"]["location_text"]) == (expected, text)


@pytest.mark.parametrize(
    ("text", "office", "expected"),
    [
        ("Cambridge", "UK Offices", "Cambridge//GB"),
        ("N/A", "Spain", "//ES"),
        ("", "Spain", "//ES"),
        ("Remote - APAC", "Spain", ""),
        ("Cambridge", "Spain", "Cambridge//"),
        ("Toronto, London", "Canada", "Toronto//CA; London//GB"),
        ("Denver; CA-Remote", "US", "Denver//US"),
    ],
)
def test_an_office_settles_only_what_is_open(text, office, expected):
    assert places(to_job_shape(post(text, [office]))) == expected


@pytest.mark.parametrize(
    ("city", "state", "country", "expected"),
    [
        ("Regina", "SK", "CA", "Regina/Saskatchewan/CA"),
        ("Paris", "TX", "usa", "Paris/Texas/US"),
        ("Tulsa", "OK", "", "Tulsa/Oklahoma/US"),
        ("Batumi", "", "Georgia", "Batumi//GE"),
        ("Remote", "N/A", "Polska", "//PL"),
        ("France", "", "FRANCE", "//FR"),
        ("Lyon; Smallville", "", "FRA", "Lyon//FR; Smallville//FR"),
        ("", "", "European Union", ""),
    ],
)
def test_address_fields(city, state, country, expected):
    assert places(xml_job(city=city, state=state, country=country)) == expected


@pytest.mark.parametrize(
    ("stated", "title", "expected"),
    [
        *((text, "Cook", "full-time") for text in ("FullTime", "FULL_TIME", "Vollzeit", "fulltime, parttime")),
        ("Permanent contract, part time", "Cook", "part-time"),
        ("Fixed-term contract", "Cook", "temporary"),
        ("Full-time Intern", "Cook", "internship"),
        ("Permanent", "Cook", None),
        ("", "Cook (Part-time)", "part-time"),
        ("", "Kitchen Intern, Summer", "internship"),
        *(("", title, None) for title in ("Contract Manager", "Internal Auditor", "Sales, B2B", "Sales - Early Stage")),
    ],
)
def test_employment_types(stated, title, expected):
    job = xml_job(jobtype=stated, title=title)
    assert (job["employment_type"], job["extra"]["employment_type_text"]) == (expected, stated or None)


@pytest.mark.parametrize(
    ("where", "title", "expected"),
    [
        ("Leeds or Remote", "Cook", True),
        ("Anywhere in Spain", "Cook", True),
        ("Leeds", "Editor (Remote, UK)", True),
        ("Hybrid remote in Leeds", "Cook", False),
        ("Leeds (not remote)", "Cook", False),
        ("Leeds", "Remote Sensing Analyst", None),
    ],
)
def test_remote_is_inferred(where, title, expected):
    assert to_job_shape(post(where, title=title))["is_remote"] is expected


@pytest.mark.parametrize(
    ("where", "flag", "expected"), [("Remote", False, True), ("Hybrid", True, False), ("Leeds", True, True)]
)
def test_words_outrank_ashbys_loose_flag(where, flag, expected):
    job = to_job_shape({"jobUrl": "u", "isListed": True, "location": where, "isRemote": flag})
    assert job["is_remote"] is expected


@pytest.mark.parametrize(
    ("where", "workplace", "regions"),
    [
        *((text, "hybrid", []) for text in ("Leeds (Hybrid - 2 days remote)", "Lyon (télétravail partiel)")),
        *((text, "onsite", []) for text in ("Austin (remote not available)", "pas de télétravail", "no remoto")),
        ("Bonn (kein Homeoffice)", "onsite", []),
        ("Home Office - Bentonville, AR", None, []),
        ("Hybrid or Remote", "remote", []),
        ("Remote - Europe, not UK", "remote", ["Europe"]),
        ("Remote (LATAM); US or EU", "remote", ["Latin America", "EU"]),
        ("Anywhere in the World", "remote", ["Worldwide"]),
        ("Anywhere in Spain", "remote", []),
        ("Madrid, Spain, EMEA", None, []),
    ],
)
def test_workplace_and_regions(where, workplace, regions):
    job = to_job_shape(post(where))
    assert (job["workplace"], job["regions"]) == (workplace, regions)
    assert job["is_remote"] is (workplace and workplace == "remote")


def test_a_remote_job_is_not_in_the_city_of_its_office():
    address = {"postalAddress": {"addressLocality": "Buenos Aires", "addressCountry": "Argentina"}}
    located = [
        {"jobUrl": "u", "isListed": True, "location": each, "address": address} for each in ("Remote", "EMEA", "HQ")
    ]
    assert [places(to_job_shape(each)) for each in located] == ["//AR", "", "Buenos Aires//AR"]


def test_entities_are_decoded_in_every_text():
    job = to_job_shape(post("Coeur d&#039;Alene, ID", title="R&amp;amp;D", company_name="Oakum &amp; Tar"))
    assert (job["title"], job["company"]["name"], places(job)) == ("R&D", "Oakum & Tar", "Coeur d'Alene/Idaho/US")


def test_the_filters_read_a_raw_jobs_text_and_numbers():
    filters = JobFilters(locations=["United States"], is_remote=True)
    assert filters.rejection({"location": "Plano, TX", "is_remote": 1}) is None
    assert filters.rejection({"location": "Leeds", "is_remote": 1}) == "it is not in United States"


def test_an_employers_own_fields_outrank_inference():
    custom = [{"name": "Employment Type", "value": ["Part-time"]}, {"name": "Workplace Type", "value": "Hybrid"}]
    job = to_job_shape(post("Remote", metadata=custom))
    assert (job["employment_type"], job["is_remote"]) == ("part-time", False)


@pytest.mark.parametrize("wrapper", ["<job>", "<item>"])
@pytest.mark.parametrize("name", ["expirationdate", "validThrough", "job:closing_date"])
def test_expiry(wrapper, name):
    assert to_job_shape({wrapper: {name: "2027-03-01T12:00:00+01:00"}})["expires_at"] == "2027-03-01T11:00:00Z"


WORDS = ["US", "CA", "Georgia", "Paris", "Remote", "or", "N/A", "é", "東", "7", *",;-/(). "]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=10).map("".join), min_size=4, max_size=4))
def test_any_text_gives_a_code_or_null(texts):
    for job in (to_job_shape(post(texts[0], texts[1:2])), xml_job(city=texts[1], state=texts[2], country=texts[3])):
        assert all(any(each.values()) and each["country"] == by_code(each["country"]) for each in job["locations"])


def test_a_huge_location_is_read_only_in_part():
    assert places(to_job_shape(post("Lyon, " + "US-" * 1_000_000))) == "Lyon//FR"


@pytest.mark.parametrize(
    ("wanted", "kept"),
    [
        *((text, ["San Jose, CA", "Dover, Delaware"]) for text in ("United States", "usa", "US")),
        *((text, ["Köln", "Remote - Europe, not UK"]) for text in ("Germany", "Deutschland", "DE")),
        ("Lyon, France", ["Lyon or Toronto"]),
        ("Lyon, Canada", []),
        ("Canada", ["Lyon or Toronto"]),
        ("California", ["San Jose, CA"]),
        ("Dover, DE", ["Dover, Delaware"]),
        ("Wales", []),
        ("Europe", ["Lyon or Toronto", "Leeds", "Köln", "Remote - Europe, not UK"]),
        ("EU", ["Lyon or Toronto", "Köln", "Remote - Europe, not UK"]),
        ("UK", ["Leeds"]),
        ("APAC", []),
        ("Cologne", ["Köln"]),
    ],
)
def test_the_locations_filter_takes_what_people_type(studio, wanted, kept):
    pipeline = chain()
    pipeline["nodes"][0]["config"] = {"filters": {"locations": [wanted]}}
    texts = ["San Jose, CA", "Dover, Delaware", "Lyon or Toronto", "Leeds", "Köln", "Remote - Europe, not UK"]
    assert [job["extra"]["location_text"] for job in studio.run(pipeline, map(post, texts)).documents] == kept


def test_a_record_that_passes_as_it_is_loads_none_of_this(studio):
    studio.write_jobs([{"id": 1, "location": "Lyon, France"}])
    command = ["-X", "importtime", "-m", "pipeline_studio", "run", studio.write_project(pipelines=[chain()])]
    result = subprocess.run([sys.executable, *command, studio.jobs_file], capture_output=True, text=True, check=True)
    assert "Lyon, France" in result.stdout
    assert [name for name in ("gazetteer", "cleaning", "nh3", "pyromark") if name in result.stderr] == []


def test_the_place_tables_are_what_their_script_writes():
    assert [name for name, table in place_tables.tables().items() if read_table(name) != table] == []
