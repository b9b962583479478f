import json

import pytest

from pipeline_studio.common.errors import UserError
from pipeline_studio.common.paths import parse_path, read_path
from pipeline_studio.sources.formats.records import parse_job
from pipeline_studio.sources.mapping.reader import JobReader
from pipeline_studio.sources.mapping.settings import MappingSettings
from pipeline_studio.sources.url import UrlSource
from tests.sources.test_job_shape import SHAPE
from tests.support.source_servers import Reply
from tests.support.studio import DATA, chain, needs_data

COOK = {"id": "a", "title": "Cook", "url": "https://jobs.example/a"}
TWO = [COOK, COOK | {"id": "b", "title": "Baker"}]


@pytest.fixture
def read(tmp_path):
    def reading(content, fields="auto", **settings):
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        (tmp_path / "jobs").write_bytes(content.encode() if isinstance(content, str) else content)
        reading.reader = JobReader(MappingSettings(fields=fields, **settings))
        return [parse_job(raw) for _, raw in reading.reader.read_file(tmp_path / "jobs")]

    return reading


def column(jobs, path):
    return [read_path(job, parse_path(path)) for job in jobs]


@pytest.mark.parametrize(
    "header",
    [
        "Job ID;Job Title;Employer;Apply Link;Date Posted;Location;Details;Shift",
        "KENNUNG;Stellentitel;Firma;Bewerbungslink;Veröffentlicht am;Arbeitsort;Beschreibung;Shift",
        "Référence;Intitulé du poste;Entreprise;Lien;Date de publication;Lieu de travail;Description;Shift",
        "Referencia;Puesto;Empresa;Enlace;Fecha de publicación;Ubicación;Descripción;Shift",
        "Código;Título da vaga;Empresa;Link;Data de publicação;Local;Descrição;Shift",
        "vacatureNummer;functieTitel;werkgever;url;publicatieDatum;standplaats;omschrijving;Shift",
    ],
)
def test_columns_are_known_by_name(read, header):
    (job,) = read(f"{header}\n007;R&D Cook;Oakum;https://jobs.example/7;2026-04-15;Plano, TX;Fry eggs;Night\n")
    assert " ".join(job) == SHAPE
    paths = "id title company.name apply_url published_at location.country description extra.Shift"
    assert [column([job], path)[0] for path in paths.split()] == [
        *("007", "R&D Cook", "Oakum", "https://jobs.example/7", "2026-04-15T00:00:00Z", "US", "Fry eggs", "Night")
    ]


def test_values_settle_what_names_do_not(read):
    rows = [
        {"title": "Cook", "date": "Yesterday", "x1": f"https://jobs.example/{n}", "x2": f"{n} eggs " * 40} for n in "12"
    ]
    jobs = read(rows)
    assert (column(jobs, "apply_url"), column(jobs, "description")) == (
        column(rows, "x1"),
        [each["x2"].strip() for each in rows],
    )
    assert (jobs[0]["published_at"], jobs[0]["extra"]["date"]) == (None, "Yesterday")
    tracked = read([rows[1] | {"x1": rows[1]["x1"] + "?utm_source=mail"}])
    assert jobs[0]["id"] != jobs[1]["id"] == tracked[0]["id"]


def test_a_row_number_is_no_id_where_there_is_a_link(read):
    assert column(read("Nr,Titel,Link\n1,Koch,https://jobs.example/k\n"), "id") != ["1"]


def test_a_map_corrects_auto_and_raw_converts_nothing(read):
    table = "id,title,Ref. no.,Role shown,company\n1,Internal,R7,Cook,Agency\n"
    (job,) = read(table, {"id": "ref. no.", "title": "Role shown", "company": None})
    assert (job["id"], job["title"], job["company"]["name"], job["extra"]["title"]) == ("R7", "Cook", None, "Internal")
    read(table, "title=Missing")
    assert "title is mapped to “Missing”, which no record has" in read.reader.questions["title"]
    assert read("<jobs><job><id>1</id></job></jobs>", "raw") == [{"id": "1"}]
    (job,) = read(
        [{"id": 1, "internal_job_id": 1, "absolute_url": "u", "title": "Cook", "brand": "Tar"}], "company=brand"
    )
    assert (job["title"], job["company"]["name"], job["source"]) == ("Cook", "Tar", "greenhouse")


@pytest.mark.parametrize(
    "content",
    [
        *({"title": "Board", "id": 1, name: TWO} for name in ("content", "result", "jobPostings", "items", "stellen")),
        {"facets": [{"id": 1, "name": "Kitchen"}], "data": {"search": {"openings": TWO}}},
        {"hits": {"total": {"value": 2}, "hits": [{"_source": each} for each in TWO]}},
        {"departments": [{"id": 1, "name": "Kitchen", "jobs": []}, {"id": 2, "name": "Oven", "jobs": TWO}]},
        {"jobs": {each["id"]: each for each in TWO}},
        {"@graph": [{"@type": "WebSite", "name": "Board"}, *(each | {"@type": "JobPosting"} for each in TWO)]},
        [{"legal": "Link back to us"}, *TWO],
        "id,title,url\na,Cook,u\nb,Baker,u\n\nMade by Exporter\n",
        "id,title,url\na,Cook,u\nb,Baker,u\n2 rows,,\n",
        "id,title,note,note\na,Cook,1,2\nb,Baker,1,2\n",
        "id,title,,,,\na,Cook,1,2,3,4\nb,Baker,1,2,3,4\n",
        "<export><stelle><id>a</id><titel>Cook</titel></stelle><stelle><id>b</id><titel>Baker</titel></stelle></export>",
    ],
    ids=range(16),
)
def test_the_jobs_are_found_in_any_wrapper(read, content):
    jobs = read(content)
    assert (column(jobs, "id"), column(jobs, "title")) == (["a", "b"], ["Cook", "Baker"])


def test_jobs_path_names_the_list(read):
    reply = {"jobs": [COOK], "data": {"open": TWO}, "teams": [{"list": TWO[1:]}]}
    assert [len(read(reply, jobs_path=path)) for path in (None, "data.open", "teams[*].list")] == [1, 2, 1]
    with pytest.raises(UserError, match="no list at the jobs_path"):
        read(reply, jobs_path="data.closed")
    assert len(read(COOK | {"description": "Fry", "company": "Oakum", "similar": TWO})) == 1


def dated(*days):
    return "id,title,posted\n" + "".join(f"{number},Cook,{day}\n" for number, day in enumerate(days))


def test_the_whole_column_settles_day_and_month(read):
    assert read(dated(*["03/04/2026"] * 300, "15/04/2026"))[0]["published_at"] == "2026-04-03T00:00:00Z"
    assert read(dated("3/4/26 9:30 PM", "4/15/26"))[0]["published_at"] == "2026-03-04T21:30:00Z"
    assert read(dated("03/04/2026"), date_order="month-first")[0]["published_at"] == "2026-03-04T00:00:00Z"
    for days in (["03/04/2026", "05/04/2026"], ["03/04/2026", "15/04/2026", "04/15/2026"]):
        assert read(dated(*days))[0]["published_at"] is None
        assert ["date_order" in each for each in read.reader.questions.values()] == [True]


@pytest.mark.parametrize(
    ("cells", "amounts"),
    [
        (["68.000", "41.000,50", "41 000", "N/A", "#N/A"], [68_000, 41_000.5, 41_000, None, None]),
        (["68,000", "41,000.50", "22.125"], [68_000, 41_000.5, 22.125]),
        (["68.000", "0"], [68_000, None]),
    ],
)
def test_the_whole_column_settles_the_decimal_mark(read, cells, amounts):
    rows = "".join(f"{number};Koch;{cell};Braten, Backen, Spülen\n" for number, cell in enumerate(cells))
    assert column(read("Nr;Titel;Gehalt (brutto, EUR);Beschreibung\n" + rows), "compensation.min") == amounts


@pytest.mark.parametrize(
    ("fields", "pay"),
    [
        ({"salary": "£35,000 - £40,000 per annum"}, [35_000, 40_000, "GBP", "yearly"]),
        ({"salary": "$25/hr", "country": "Canada"}, [25, 25, "CAD", "hourly"]),
        ({"min_amount": 35.0, "max_amount": "55", "currency": "USD", "interval": "hourly"}, [35, 55, "USD", "hourly"]),
        ({"salary_min": "$50k", "salary_max": "$60k", "country": "US"}, [50_000, 60_000, "USD", "yearly"]),
        ({"baseSalary": {"currency": "USD", "unitText": "HOUR", "value": 25}}, [25, 25, "USD", "hourly"]),
        ({"salary_min": "3.1E+04", "salary_max": "£36,000", "currency": "GBP"}, [31_000, 36_000, "GBP", "yearly"]),
        ({"Monatsgehalt (EUR)": "４.100"}, [4_100, 4_100, "EUR", "monthly"]),
        ({"salary": "Competitive", "salary_min": 0}, [None] * 4),
        (
            {
                "internal_job_id": 1,
                "absolute_url": "u",
                "metadata": [
                    {
                        "name": "Pay",
                        "value_type": "currency_range",
                        "value": {"unit": "USD", "min_value": "172800.0", "max_value": "297000.0"},
                    }
                ],
            },
            [172_800, 297_000, "USD", "yearly"],
        ),
    ],
)
def test_pay_in_its_usual_forms(read, fields, pay):
    assert list(read([COOK | fields])[0]["compensation"].values()) == pay


@pytest.mark.parametrize(
    ("content", "fields"),
    [
        ("id,title,city\n1,Cook,Lyon\n2,Baker,Oslo\n1,Cook,Leeds\n", "auto"),
        (
            "<jobs>"
            + "".join(
                f"<job><id>{n}</id><city>{city}</city></job>" for n, city in ((1, "Lyon"), (2, "Oslo"), (1, "Leeds"))
            )
            + "</jobs>",
            None,
        ),
    ],
)
def test_a_repeated_id_adds_its_place(read, content, fields):
    assert column(read(content, fields), "locations[*].city") == [["Oslo"], ["Lyon", "Leeds"]]


def test_objects_in_the_cells_of_a_dataframe(read):
    (job,) = read("""id,title,entreprise,tags\n1,Cook,"{'nom': 'Oakum', 'grand': False}","['Sea', 'Rope']"\n""")
    assert (job["company"]["name"], job["tags"]) == ("Oakum", ["sea", "rope"])


def test_schema_org_and_wp_job_manager(read):
    posting = {"@type": "JobPosting", "identifier": {"name": "Oakum", "value": "R7"}, "title": "Cook"}
    posting |= {"hiringOrganization": {"name": "Oakum"}, "jobLocationType": "TELECOMMUTE", "validThrough": "2026-02-05"}
    (job,) = read([posting | {"@context": "https://schema.org"}])
    assert job["apply_url"] is None
    assert (job["id"], job["is_remote"], job["expires_at"]) == ("R7", True, "2026-02-05T23:59:59Z")
    listing = {"id": 4, "date_gmt": "2026-01-05T09:00:00", "job-types": [2], "title": {"rendered": "Cook &#038; Baker"}}
    (job,) = read([listing | {"content": {"rendered": "<p>Fry</p>"}, "meta": {"_company_name": "Oakum"}}])
    assert (job["title"], job["description"], job["company"]["name"]) == ("Cook & Baker", "<p>Fry</p>", "Oakum")


def test_xml_as_partners_write_it(read):
    title = "Food & Drink&nbsp;Lead &raquo;\x0b<![CDATA[ &copy=1]]>"
    assert (
        read(f"<rss><item><title>{title}</title></item></rss>", None)[0]["title"] == "Food & Drink\xa0Lead »  &copy=1"
    )
    declared = b'<?xml version="1.0" encoding="ISO-8859-1"?><rss><item><title>B\xe4cker \x96 Nacht</title></item></rss>'
    assert read(declared, None)[0]["title"] == "Bäcker – Nacht"
    (job,) = read(
        """<feed xml:base="https://jobs.example/"><entry xml:base="open/"><link href="cook"/>
        <title type="xhtml"><div>Cook</div></title><content type="xhtml"><x:div><x:p>Fry</x:p></x:div></content>
        </entry></feed>""",
        None,
    )
    assert (job["title"], job["apply_url"], job["description"]) == (
        "Cook",
        "https://jobs.example/open/cook",
        "<p>Fry</p>",
    )


def test_a_servers_charset_is_used(site):
    site.faults["/jobs"] = [
        Reply("id;title\n1;Повар\n".encode("cp1251"), headers={"Content-Type": "text/csv; charset=windows-1251"})
    ]
    parts = UrlSource(url=f"{site.url}/jobs").parts()
    assert [parse_job(raw)["title"] for part in parts for _, raw in part.records] == ["Повар"]


def test_the_choice_does_not_flip_between_reads(studio):
    studio.set_up(
        [{"name": "Cook", "link": "https://jobs.example/1", "posted": "15/04/2026"}], source={"fields": "auto"}
    )
    studio.sync()
    (key,) = studio.delivered()
    studio.write_jobs(
        [{"id": 1, "title": "Mr", "name": "Cook", "link": "https://jobs.example/1", "posted": "03/04/2026"}]
    )
    assert studio.sync()["status"] == "succeeded"
    assert {key: (job["title"], job["published_at"][:10]) for key, job in studio.delivered().items()} == {
        key: ("Cook", "2026-04-03")
    }


def test_turning_the_mapping_on_keeps_identities(studio):
    records, source = [{"Ref": 7, "title": "Cook", "company": "Oakum"}], {"id_fields": ["ref", "company"]}
    for fields in (None, "auto"):
        studio.set_up(records, source=source | {"fields": fields})
        assert (studio.sync()["written"], list(studio.delivered())) == (1, ["7:Oakum"])


def test_a_broken_row_fails_alone_and_removes_nothing(studio):
    studio.set_up(source={"fields": "auto"})
    for rows, result in (("2,Baker\n", ("succeeded", 3, 0)), ("2,Baker, nights\n", ("partial", 0, 0))):
        studio.jobs_file.write_text(f"id,title\n1,Cook\n{rows}3,Welder\n")
        assert studio.sync().pick("status", "written", "removed") == result


def test_run_takes_fields_and_warns(studio):
    studio.jobs_file.write_text("Stelle,Datum\nKoch,03/04/2026\n")
    project = studio.write_project(pipelines=[chain(("field_mapper", {"mappings": [{"from": "title", "to": "t"}]}))])
    assert "No job has the field “title”" in studio.command("run", project, studio.jobs_file).stderr
    mapped = studio.command("run", project, studio.jobs_file, "--fields", "auto")
    assert (json.loads(mapped.stdout), "03/04/2026 could be day/month" in mapped.stderr) == ({"t": "Koch"}, True)
    assert "Did you mean “title”" in studio.command("run", project, studio.jobs_file, "--fields", "titel=x").stderr


@needs_data
def test_jobspys_export(read):
    jobs = read((DATA / "jobs/csv/jobspy-export.csv").read_bytes())
    for path in ("id", "title", "company.name", "apply_url", "published_at", "location.country"):
        assert sum(map(bool, column(jobs, path))) > 0.85 * len(jobs), path
