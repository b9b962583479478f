"""The regions that a job can be open to, and the countries in each."""

import re

from pipeline_studio.jobs.gazetteer import folded

WORLDWIDE = "Worldwide"
_EU = "AT BE BG CY CZ DE DK EE ES FI FR GR HR HU IE IT LT LU LV MT NL PL PT RO SE SI SK"
_EUROPE = f"{_EU} AD AL AX BA BY CH FO GB GG GI IM IS JE LI MC MD ME MK NO RS RU SJ SM UA VA"
_MIDDLE_EAST = "AE AM AZ BH GE IL IQ IR JO KW LB OM PS QA SA SY TR YE"
_AFRICA = (
    "AO BF BI BJ BW CD CF CG CI CM CV DJ DZ EG EH ER ET GA GH GM GN GQ GW KE KM LR LS LY MA MG ML MR MU MW MZ NA NE "
    "NG RE RW SC SD SH SL SN SO SS ST SZ TD TG TN TZ UG YT ZA ZM ZW"
)
_COUNTRIES = {
    name: frozenset(codes.split())
    for name, codes in {
        "Europe": _EUROPE,
        "EU": _EU,
        "EMEA": f"{_EUROPE} {_MIDDLE_EAST} {_AFRICA}",
        "Latin America": "AR BO BR BZ CL CO CR CU DO EC GF GT GY HN HT MX NI PA PE PR PY SR SV UY VE",
        "North America": "CA MX US",
        "APAC": "AF AU BD BN BT CN FJ GU HK ID IN JP KH KP KR LA LK MM MN MO MV MY NC NP NZ PF PG PH PK SB SG TH TL "
        "TO TW VN VU WS",
    }.items()
}
_NAMES = {
    "worldwide|world|global|globally|anywhere|weltweit": (WORLDWIDE,),
    "europe|europa": ("Europe",),
    "eu|european union": ("EU",),
    "emea": ("EMEA",),
    "latin america|latam|latinoamerica|america latina": ("Latin America",),
    "north america|northern america|noram|namer": ("North America",),
    "americas|the americas|amer": ("North America", "Latin America"),
    "apac|apj|asia pacific": ("APAC",),
}
_BY_NAME = {name: regions for names, regions in _NAMES.items() for name in names.split("|")}
ANYWHERE = re.compile(r"\b(?:worldwide|anywhere(?! in (?!the world)))\b", re.IGNORECASE)


def regions_called(name: str) -> tuple[str, ...]:
    return _BY_NAME.get(folded(name), ())


def has_country(region: str, country: str | None) -> bool:
    return bool(country) and (region == WORLDWIDE or country in _COUNTRIES.get(region, ()))


def is_within(region: str, other: str) -> bool:
    return other == WORLDWIDE or (region in _COUNTRIES and _COUNTRIES[region] <= _COUNTRIES.get(other, frozenset()))
