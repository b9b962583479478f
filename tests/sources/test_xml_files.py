import pytest

from tests.sources.test_job_shape import SHAPE
from tests.sources.test_json_files import read

INDEED = """<?xml version="1.0" encoding="utf-8"?>
<source><publisher>Example</publisher>
<job>
  <title><![CDATA[Café &amp; Bar Planner]]></title><date>Tue, 01 Dec 2026 09:00:00 GMT</date>
  <referencenumber><![CDATA[0041]]></referencenumber><url>https://larkfield.example/j?a=1&amp;copy=2</url>
  <company>Larkfield</company><city>Tulsa</city><state>OK</state><country>US</country><postalcode>04103</postalcode>
  <description><![CDATA[<p>Plan R&amp;D</p>]]></description><salary>$58,000 - $64,000.50 per year</salary>
  <jobtype>fulltime</jobtype><category>Ops, Logistics</category><remotetype>Hybrid remote</remotetype><email/>
</job>
</source>"""


def only_job(studio, content):
    (job,) = read(studio, content).documents
    assert " ".join(job) == SHAPE
    return job


@pytest.mark.parametrize(
    "content", [INDEED, "\ufeff\n\n" + INDEED, INDEED.replace("utf-8", "windows-1252").encode("cp1252")], ids=range(3)
)
def test_indeed(studio, content):
    place = {"city": "Tulsa", "state": "Oklahoma", "country": "US"}
    assert only_job(studio, content) == {
        "id": "0041",
        "title": "Café & Bar Planner",
        "description": "<p>Plan R&amp;D</p>",
        "company": {"name": "Larkfield", "url": None, "logo": None},
        "location": place,
        "apply_url": "https://larkfield.example/j?a=1&copy=2",
        "published_at": "2026-12-01T09:00:00Z",
        "tags": ["ops", "logistics"],
        "source": "xml",
        "is_remote": False,
        "workplace": "hybrid",
        "regions": [],
        "locations": [place],
        "employment_type": "full-time",
        "compensation": {"min": 58000, "max": 64000.5, "currency": "USD", "period": "yearly"},
        "expires_at": None,
        "extra": {
            "postalcode": "04103",
            "salary": "$58,000 - $64,000.50 per year",
            "remotetype": "Hybrid remote",
            "location_text": "Tulsa, OK, US",
            "employment_type_text": "fulltime",
        },
    }


def test_a_look_alike(studio):
    job = only_job(
        studio,
        """<feed><jobs><Job id="7"><Job_Title>Cook</Job_Title><publishdate>02/03/2026</publishdate>
        <description>Fry <b>eggs</b> &amp; ham</description><expirationdate>soon</expirationdate>
        <locations><location><city>Lyon</city><country>FR</country></location><location>Leeds</location></locations>
        <categories><category>Food</category><category>Nights</category></categories></Job></jobs></feed>""",
    )
    assert (job["id"], job["title"], job["published_at"]) == ("7", "Cook", "2026-03-02T00:00:00Z")
    assert (job["description"], job["tags"]) == ("Fry <b>eggs</b> &amp; ham", ["food", "nights"])
    assert [(each["city"], each["country"]) for each in job["locations"]] == [("Lyon", "FR"), ("Leeds", "GB")]
    assert (job["expires_at"], job["extra"]["expirationdate"]) == (None, "soon")


@pytest.mark.parametrize(
    ("host", "company", "title"), [("weworkremotely.com", "Oakum", "Rigger"), ("jobs.example", None, "Oakum: Rigger")]
)
def test_rss(studio, host, company, title):
    job = only_job(
        studio,
        f"""<rss xmlns:content="c"><channel><title>Jobs</title><item><title>Oakum: Rigger</title>
        <guid isPermaLink="false">r1</guid><link>https://{host}/1</link><category>Sea</category><category>Rope</category>
        <description>Short</description><content:encoded>&lt;p&gt;Whole&lt;/p&gt;</content:encoded>
        <pubDate>Tue, 01 Dec 2026 09:00:00 -0500</pubDate></item></channel></rss>""",
    )
    assert (job["id"], job["company"]["name"], job["title"], job["tags"]) == ("r1", company, title, ["sea", "rope"])
    assert (job["description"], job["published_at"]) == ("<p>Whole</p>", "2026-12-01T14:00:00Z")


def test_atom(studio):
    job = only_job(
        studio,
        """<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>urn:1</id><title type="text">Rigger</title>
        <link rel="self" href="https://a.example"/><link href="https://b.example"/><category term="Sea"/>
        <updated>2026-12-01T09:00:00Z</updated><content type="html">&lt;p&gt;Hi&lt;/p&gt;</content></entry></feed>""",
    )
    assert (job["id"], job["title"], job["apply_url"]) == ("urn:1", "Rigger", "https://b.example")
    assert (job["tags"], job["description"], job["published_at"]) == (["sea"], "<p>Hi</p>", "2026-12-01T09:00:00Z")


def test_a_feed_with_no_jobs(studio):
    result = read(studio, "<source><publisher>Example</publisher></source>")
    assert (result.exit_code, result.documents) == (0, [])


def test_a_date_that_could_be_either_way_round_fails_its_job(studio):
    result = read(studio, "<source>\n<job><date>02/03/2026</date></job></source>")
    assert result.exit_code == 1
    assert 'line 2: "02/03/2026" could be day/month or month/day' in result.stderr


def test_an_outside_dtd_is_not_fetched(studio, site):
    job = only_job(studio, f'<!DOCTYPE rss SYSTEM "{site.url}/dtd"><rss><item><title>Caf&eacute;</title></item></rss>')
    assert (job["title"], site.requests) == ("Café", [])


DAMAGE = {
    "line 9: the file ends in the middle": (INDEED.removesuffix("\n</source>"), 1),
    "line 11: not valid XML at column 14": ("\n" + INDEED.replace("</source>", "<job><title>< 5</title>"), 1),
    "line 1: the DOCTYPE declares entities": ('<!DOCTYPE s [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><s>&b;</s>', 0),
    "line 2: the DOCTYPE declares": ('\n<!DOCTYPE s [<!ENTITY a SYSTEM "project.json">]><s><job>&a;</job></s>', 0),
    "nested deeper": ("<source><job>" + "<a>" * 5000, 0),
    "the record is larger": ("<source><job><title>" + "x" * 11_000_000, 0),
    "this is a web page": ("<!doctype html><html><body>Sign in</body></html>", 0),
    "no <job>, <item> or <entry> was found under <error>": ("<Error><Code>Denied</Code></Error>", 0),
    "encoding is not supported": ('<?xml version="1.0" encoding="klingon"?><source/>', 0),
}


@pytest.mark.parametrize("words", DAMAGE)
def test_damage_is_named(studio, words):
    content, survivors = DAMAGE[words]
    result = read(studio, content)
    assert (result.exit_code, len(result.documents)) == (2, survivors)
    assert words in result.stderr
