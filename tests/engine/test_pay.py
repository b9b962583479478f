import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_studio.engine.nodes.pay import Pay
from pipeline_studio.jobs.pay import currency_of, period_of, read_pay
from pipeline_studio.jobs.pay.descriptions import find_pay
from tests.engine.running import document, failure


def brief(pay):
    return pay and " ".join(str(pay[name]) for name in ("min", "max", "currency", "period"))


@pytest.mark.parametrize(
    ("text", "country", "expected"),
    [
        ("£35,000 - £40,000 per annum", None, "35000 40000 GBP yearly"),
        ("$25/hr", "CA", "25 25 CAD hourly"),
        ("$25 an hour", None, "25 25 USD hourly"),
        ("60.000 € pro Jahr", None, "60000 60000 EUR yearly"),
        ("$120K AUD", "US", "120000 120000 AUD yearly"),
        ("41.000,50 EUR", None, "41000.5 41000.5 EUR yearly"),
        ("CHF 90'000.- bis 110'000.-", None, "90000 110000 CHF yearly"),
        ("35/40k€", None, "35000 40000 EUR yearly"),
        ("Up to £500 per day", None, "None 500 GBP daily"),
        ("From €2.500 p/m", None, "2500 None EUR monthly"),
        ("£30k+", None, "30000 None GBP yearly"),
        ("£30k + bonus paid monthly", None, "30000 30000 GBP yearly"),
        ("Annuel de 24000.0 Euros à 26000.0 Euros sur 12.0 mois", None, "24000 26000 EUR yearly"),
        ("35 000 kr/månad", "SE", "35000 35000 SEK monthly"),
        ("12-18 LPA", None, "1200000 1800000 INR yearly"),
        ("$2,000 bi-weekly", None, "2000 2000 USD None"),
        ("50000-60000", None, "50000 60000 None None"),
        ("Competitive", None, None),
        ("Grade 7", None, None),
        ("Competitive + 401k", None, None),
        ("$0.00", None, None),
    ],
)
def test_a_pay_field(text, country, expected):
    assert brief(read_pay(text, country)) == expected


def test_separate_columns_fill_in_what_the_text_lacks():
    assert brief(read_pay("$30-40", None, "NZD", "HOUR")) == "30 40 NZD hourly"
    periods = ["per-hour-wage", "1 YEAR", "Monat", "p.a.", "2 WEEK", "bi-month-salary", None]
    assert list(map(period_of, periods)) == ["hourly", "yearly", "monthly", "yearly", None, None, None]
    assert [currency_of(each, "DE") for each in ("usd", "€", "$", "kr", "n/a")] == ["USD", "EUR", "USD", None, None]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<p>The salary range is <b>$90,000</b>&nbsp;&ndash; <b>$110,000</b>.</p>", "90000 110000 USD yearly"),
        ("**Pay:** \\$22\\.50 \\- \\$27 per hour", "22.5 27 USD hourly"),
        (
            "<h3>Compensation</h3><ul><li>NY: $150k-$180k</li><li>Other: $130k-$160k</li></ul>",
            "130000 180000 USD yearly",
        ),
        ("OTE of $200,000, with a base salary of $100,000.", "100000 100000 USD yearly"),
        ("$70,000 base + $30,000 variable", "70000 70000 USD yearly"),
        ("The salary, not including bonus or equity, is $95,000.", "95000 95000 USD yearly"),
        ("The pay for our Revenue Manager is between $80,000 and $90,000.", "80000 90000 USD yearly"),
        ("The Canadian salary range is $100,000 - $120,000.", "100000 120000 CAD yearly"),
        ("Base pay starts at $85,000. Sign-on bonus: $10,000.", "85000 None USD yearly"),
        ("Ein Bruttojahresgehalt von 55.000 bis 65.000 Euro", "55000 65000 EUR yearly"),
        ("Stundenlohn ab 14,50 €", "14.5 None EUR hourly"),
        ("Rémunération : 2 100 € brut par mois + tickets restaurant de 9 €", "2100 2100 EUR monthly"),
        ("Salario: 24.000€ - 28.000€ brutos anuales", "24000 28000 EUR yearly"),
        ("Een salaris tussen € 3.200 en € 4.500 bruto per maand", "3200 4500 EUR monthly"),
        ("RAL 30.000 - 35.000 €", "30000 35000 EUR yearly"),
        ("Wynagrodzenie 15 000 - 20 000 zł netto", "15000 20000 PLN monthly"),
        ("We raised $50M and pay a competitive salary, with a 401k.", None),
        ("A competitive salary and a $1,500 learning budget each year.", None),
        ("You have closed deals of $50k-$100k, and managed a budget of $20,000 a month.", None),
        ("Life insurance of 2 times your salary, up to $200k.", None),
        ("<h3>Pay and benefits</h3><ul><li>$100/month for your phone</li><li>£500 to set up your desk</li></ul>", None),
        ("Salaire : 11€88 brut de l'heure", "11.88 11.88 EUR hourly"),
        ("Day rate: £450 - £550", "450 550 GBP daily"),
        ("Pay: $50 per visit", None),
        ("Competitive pay with up to $10,000 in travel", None),
        ("Our customers pay $50,000 - $100,000 a year", None),
        ("Manage a book of business of $500k-$900k", None),
        ("Relocation support of $20,000 - $30,000.", None),
        ("Salary: CA$30 - 450,000 a year", None),
        ("Salary review in 2027 for all 5,000 employees.", None),
    ],
)
def test_pay_in_a_description(text, expected):
    found = find_pay(text, "US")
    assert brief(found and found.pay) == expected


@pytest.mark.parametrize(
    ("country", "text", "expected"),
    [
        ("CZ", "Mzda 45 000 - 55 000 Kč měsíčně", "45000 55000 CZK monthly"),  # its m is not "million"
        ("DE", "Gehaltsspanne: 70-85 TEUR p.a.", "70000 85000 EUR yearly"),
        ("CH", "Mo-Fr 08:00, Stundenlohn: Fr. 32.50", "32.5 32.5 CHF hourly"),
        ("FR", "TJM : 500 à 600 € HT", "500 600 EUR daily"),
        ("IT", "Si offre RAL di 26K e ticket da 7 euro", "26000 26000 EUR yearly"),
        ("NO", "Årslønn fra 600 000 til 720 000 kroner", "600000 720000 NOK yearly"),
        ("FI", "Tehtävän kuukausipalkka on 4 100 euroa", "4100 4100 EUR monthly"),
        ("HU", "Órabér: 2 500 Ft", "2500 2500 HUF hourly"),
        ("RO", "Pachet salarial între 6000 și 8000 RON net", "6000 8000 RON monthly"),
        ("GR", "Μισθός 1.200€ μικτά το μήνα", "1200 1200 EUR monthly"),
        ("US", "Employees can expect to be paid between $48 and $60 per hour.", "48 60 USD hourly"),
        ("US", "Pay: competitive, in a 2,000 Ft warehouse", None),
        ("SE", "Friskvårdsbidrag på 5 000 kr per år", None),
    ],
)
def test_pay_in_other_countries(country, text, expected):
    found = find_pay(text, country)
    assert brief(found and found.pay) == expected


_PIECES = ["$", "€", "k", "1", "000", "99", ",", ".", " ", "-", " to ", "salary", "/", "h", "<p>", "M", "+", "\n", "("]


@given(st.lists(st.sampled_from(_PIECES), max_size=30).map("".join))
def test_any_text_gives_an_ordered_range_or_nothing(text):
    found = find_pay(text)
    for pay in filter(None, [found and found.pay, read_pay(text)]):
        assert pay["min"] or pay["max"]
        assert (pay["min"] or 0) <= (pay["max"] or pay["min"])


def with_pay(low, high, currency="USD", period="yearly"):
    pay = {"min": low, "max": high, "currency": currency, "period": period}
    return {"id": 1, "description": "We are nice. The rate is $40 an hour. Apply now.", "compensation": pay}


@pytest.mark.parametrize(
    ("job", "expected", "yearly", "words"),
    [
        (with_pay(None, None), "40 40 USD hourly", 83_200, "Read from: “The rate is $40 an hour”"),
        (with_pay(3000, 4000, "EUR", "monthly"), "3000 4000 EUR monthly", 48_000, "The source gave"),
        (with_pay(90_000, 99_000, period=None), "90000 99000 USD yearly", 99_000, "The source gave"),
        (with_pay(30, 450_000, "CAD"), "40 40 USD hourly", 83_200, "not plausible"),
        (with_pay(30, 450_000) | {"description": None}, "None None None None", None, "No pay was found"),
    ],
)
def test_the_node_keeps_plausible_pay_and_adds_yearly_figures(job, expected, yearly, words):
    result = document(("pay", {}), job)
    assert (brief(result["compensation"]), result["compensation"]["yearly_max"]) == (expected, yearly)
    assert result | {"compensation": job["compensation"]} == job
    assert words in Pay().explain(job)


def test_the_node_needs_an_object():
    assert "needs a JSON object" in failure(("pay", {}), [1])
