"""What each job field's values look like, and which parts of a name point to it where no whole name is known."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from pipeline_studio.jobs.dates import is_date
from pipeline_studio.jobs.employment import employment_type
from pipeline_studio.jobs.gazetteer.countries import country_code
from pipeline_studio.jobs.pay import currency_of, period_of
from pipeline_studio.jobs.places.free_text import places_in
from pipeline_studio.jobs.workplace import stated_workplace, workplace_in
from pipeline_studio.sources.mapping.values import (
    WEB_ADDRESS,
    flag_of,
    link_of,
    markup_of,
    places_of,
    text_of,
    texts_of,
)

AGREEING = 0.6  # the share of a column's values that must fit a field
_LONG_TEXT, _SHORT_TEXT = 150, 60
_NOT_A_PAGE = re.compile(r"//api\.|/api/|\.(?:png|jpe?g|gif|svg|webp)(?:\?|$)", re.IGNORECASE)
_DEEP_LINK = re.compile(r"https?://[^/?\s]+[/?]\S", re.IGNORECASE)  # a home page is no job's
_WORD = re.compile(r"[^\W\d_]{3}(?![\w-]*\d)|[^\x00-\x7f]")
_ROLE = re.compile(
    r"engineer|ingeni|engenheir|manager|develop|d[ée]velopp|desarroll|desenvolv|entwickl|anal[iy]st|assist|design"
    r"|te[ck]h?ni[ck]|consult|s?pe[cz]ialist|direct[eo]|co.?rdina|operat|operad|auxiliar|medewerk|mitarbeit|nurse"
    r"|\b[mwfh]/[mwfhv]\b",
    re.IGNORECASE,
)


def _is_name(value: Any) -> bool:
    text = text_of(value)
    return 0 < len(text) <= 300 and not WEB_ADDRESS.match(text) and any(map(str.isalpha, text))


def _is_page(value: Any) -> bool:
    return bool(link := link_of(value, "https://base")) and not _NOT_A_PAGE.search(link)


def _is_date(value: Any) -> bool:
    return is_date(text_of(value))


def _is_country(value: Any) -> bool:
    return _is_name(value) and bool(country_code(text_of(value)))


def _short(value: Any) -> str:
    """Empty for a long text, and for a code such as PT, which could mean anything."""
    return text if 2 < len(text := text_of(value)) <= _SHORT_TEXT else ""


def _is_one_line(value: Any) -> bool:
    """Of words, unlike the reference R-1042."""
    return isinstance(value, str) and len(value) <= _LONG_TEXT and _is_name(value) and bool(_WORD.search(value))


def _is_whole_link(value: Any) -> bool:
    return _is_page(value) and bool(_DEEP_LINK.match(text_of(value)))


def _is_address(value: Any) -> bool:
    return any(each.city and each.country for each in places_in(_short(value)))


def _has_figure(value: Any) -> bool:
    return bool(re.search(r"\d", text_of(value)[:_LONG_TEXT]))


FITS: dict[str, Callable[[Any], object]] = {
    "title": _is_name,
    "company.name": _is_name,
    "company.logo": link_of,
    "company.url": link_of,
    "apply_url": _is_page,
    "description": lambda value: " " in markup_of(value) or _is_name(value),
    "published_at": _is_date,
    "expires_at": _is_date,
    "location.city": _is_name,
    "location.state": lambda value: _is_name(value) and text_of(value).lower() not in ("published", "open", "active"),
    "location.country": _is_name,
    "location": lambda value: any(_is_name(list(each.values())) for each in places_of(value)),
    "more_locations": places_of,
    "is_remote": lambda value: flag_of(value) is not None or stated_workplace(text_of(value)),
    "is_hybrid": lambda value: flag_of(value) is not None,
    "workplace": lambda value: stated_workplace(text_of(value)),
    "employment_type": lambda value: employment_type(", ".join(texts_of(value)), ""),
    "compensation.min": lambda value: True,
    "compensation.max": lambda value: True,
    "compensation.currency": lambda value: currency_of(text_of(value), "US"),
    "compensation.period": lambda value: period_of(text_of(value)),
    "compensation": lambda value: not isinstance(value, bool),
    "tags": lambda value: any(map(_is_name, texts_of(value))),
    "source": lambda value: _is_name(value) and len(text_of(value)) < 40,
}


class Hint(NamedTuple):
    """The patterns are for a name's words in lower case, with spaces between them."""

    wanted: str
    unwanted: str
    fits: Callable[[Any], object] | None = None  # by default, as for a known name
    share: float = AGREEING
    variety: float = 0  # the least share of distinct values
    unless: tuple[str, ...] = ()  # the fields that make it needless
    outranks: str = ""  # a known name that it comes before, with all those after it


_COMPANY = (
    "compan|employe[ru]|organi[sz]|entreprise|societe|empres|emple?[ae]dor|empregador|contratante|ra[zi]\\w+ social"
    "|(?<!con)firm|unternehm|arbeitgeber|bedrijf|werkgever|opdrachtgever|advertiser|career page|institu|azienda"
)
_PEOPLE = r"contact|recruiter|author|\buser\b(?! area)|manager|poster|ansprech"
_SEARCH = "search|similar|related|query|keyword|such|recherche|bus[cq]"
_OTHERS = f"{_COMPANY}|{_PEOPLE}|{_SEARCH}"
_NO_NAME = (
    r"descri|beschr|omschr|url|link|logo|\b(?:id|nr|no|ref)\b|code|type|tipo|art$|level|niveau|nivel|date|status|categ|location|addres"
    "|size|industr|sect[oe]|branch|about|rating|review|count|number"
)
_NO_TITLE = f"{_OTHERS}|{_NO_NAME}|seo|meta|shar|page|option|salar|famil|experi|skill|requi"
_NO_COMPANY = (
    f"{_PEOPLE}|{_SEARCH}|{_NO_NAME}|parent|short|ceo|profil|info|revenue|owner|slug|taille|porte|tama|site|mail|city"
    "|state|head|hq|logan|benefit|unit"
)
_NO_PLACE = rf"{_OTHERS}|relocation|type|question|\bid$|code|\blat|\b(?:lon|lng)\b|longi|hq|head|birth|zone"
_NO_PUBLISHING = rf"{_OTHERS}|\bend|\blast pub|until|expir|clos|scrap|crawl|extra|collec|colet|unpub|poste$"
_NO_LINK = "logo|image|photo|feed|video|api|self|site$|context|categ|similar|related"
_PAY = r"sal[ae]i?r|gehalt|sueldo|remuner|lohn|loon|wage|\bpay\b|vergue?t|compensation|\bctc\b|stipend"
_NO_PAY = r"currenc|period|type|predict|\bid\b|code|visib|show|hide|frequen|bonus|unit|grade|interval|disclos|\bis\b"
_LOW, _HIGH = (
    r"\bmin|min$|\b(?:from|von|ab|low|lower|desde|vanaf)\b",
    r"\bmax|max$|\b(?:to|bis|high|upper|hasta|ate|tot)\b",
)
_ANY = ""

# In order: a column that one hint takes is no longer there for the next.
HINTS = (
    ("title", Hint("tit[lr]e|titel|titul|bezeichnung", _NO_TITLE, _is_one_line)),
    ("company.name", Hint(f"(?=.*(?:{_COMPANY}))(?=.*(?:name|nom|naam))", _NO_COMPANY, _is_one_line)),
    ("company.name", Hint(_COMPANY, _NO_COMPANY, _is_one_line)),
    (
        "title",
        Hint(
            "position|role|poste|puesto|vacan|vaga|cargo|stelle|functie|vacature|metier|beruf|profes|profis|oc+upa"
            r"|designation|empleo|emploi|emprego|offre|oferta|tae?tigkeit|opening|opportunit|\bjob$",
            _NO_TITLE,
            _is_one_line,
        ),
    ),
    ("title", Hint(_ANY, _NO_TITLE, lambda value: _is_one_line(value) and _ROLE.search(value), variety=0.3)),
    # A job's own link differs from job to job.
    ("apply_url", Hint("appl[yi]|bewerb|postul|candida|sollicit", _NO_LINK, _is_whole_link, variety=0.8)),
    ("apply_url", Hint(_ANY, f"{_OTHERS}|{_NO_LINK}", _is_whole_link, variety=0.8)),
    (
        "apply_url",
        Hint("advertiser", _NO_LINK, lambda value: _is_whole_link(value) and "/job" in text_of(value), variety=0.8),
    ),
    (
        "description",
        Hint(
            _ANY,
            f"{_OTHERS}|about(?! (?:the )?(?:job|role|position))|benefit|legal|url|link|tags|skill",
            lambda value: len(text := markup_of(value)) > _LONG_TEXT and " " in text,
            share=0.5,
            variety=0.5,
        ),
    ),
    ("description", Hint("descri|beschr|omschr", f"{_OTHERS}|url|link|salar|pay|type|loca|categ", variety=0.5)),
    (
        "expires_at",
        Hint(
            r"expir|deadline|clos[ei]|clotur|(?:post\w*|publi\w*|appl\w*) end|frist|caduc|limite|vigen|venc|cierre"
            r"|encerr|prazo|sluit|\b(?:until|bis|ate|tot|hasta|jusqu)\b",
            f"{_OTHERS}|contra|vertrag|befrist",
        ),
    ),
    (
        "published_at",
        Hint(
            r"publi|post|\blisted|releas|veroe?ffentl|geplaatst|plaatsing|online|en ligne|parution|diffus"
            r"|eingestellt|erschein|\bopen(?:ed)?\b|advertised|divulg",
            f"{_NO_PUBLISHING}|updat|modif",
            outranks="date",
        ),
    ),
    ("published_at", Hint(r"crea[tc]|criac|erstell|\badded|\balta\b|cadastr", _NO_PUBLISHING)),
    (
        "location",
        Hint(
            r"location|\bloc\b|(?:stand|arbeits|dienst|einsatz|\b)orte?\b|lieu|ubicac|locali|locatie|plaats|lugar"
            r"|\b(?:city|cities|town|ville|cidade|ciudad|stadt|municip\w*)\b",
            _NO_PLACE,
            unless=("location.city",),
        ),
    ),
    ("location", Hint(_ANY, _NO_PLACE, _is_address, unless=("location.city",))),
    ("location.country", Hint(r"countr|pays|\bpais|\bland\b", f"{_OTHERS}|hq|head", _is_country)),
    ("compensation.min", Hint(f"(?=.*(?:{_PAY}))(?=.*(?:{_LOW}))", _NO_PAY, _has_figure)),
    ("compensation.max", Hint(f"(?=.*(?:{_PAY}))(?=.*(?:{_HIGH}))", _NO_PAY, _has_figure)),
    ("compensation", Hint(_PAY, _NO_PAY, _has_figure, 0.2, unless=("compensation.min", "compensation.max"))),
    (
        "employment_type",
        Hint(
            _ANY, f"{_OTHERS}|tit|level|senior|exper|categ|tag|educ", lambda value: employment_type(_short(value), "")
        ),
    ),
    ("workplace", Hint(_ANY, f"{_OTHERS}|tit|categ|tag|source", lambda value: workplace_in(_short(value)))),
)
