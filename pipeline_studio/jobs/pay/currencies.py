"""Currencies, and the ways in which they are written."""

import re

# For each: about how many units are paid locally for work that earns one dollar in the US, and its countries.
# The first only tells an hour's pay from a month's or a year's. It never converts a figure.
_CURRENCIES = {
    "USD": (1, "US PR EC SV PA GU VI"),
    "EUR": (1, "AT BE BG CY DE EE ES FI FR GR HR IE IT LT LU LV MC ME MT NL PT SI SK GP MQ RE GF YT"),
    "GBP": (0.8, "GB"), "CHF": (1.2, "CH LI"), "CAD": (1.1, "CA"), "AUD": (1.3, "AU"), "NZD": (1.3, "NZ"),
    "SGD": (1.5, "SG"), "HKD": (8, "HK"), "TWD": (18, "TW"), "SEK": (9, "SE"), "NOK": (9, "NO"), "DKK": (7, "DK"),
    "ISK": (150, "IS"), "PLN": (3.5, "PL"), "CZK": (16, "CZ"), "HUF": (220, "HU"), "RON": (3, "RO"), "BGN": (1.3, ""),
    "RSD": (50, "RS"), "UAH": (16, "UA"), "RUB": (45, "RU"), "TRY": (20, "TR"), "ILS": (4.5, "IL"),
    "AED": (4.5, "AE"), "SAR": (4, "SA"), "QAR": (4, "QA"), "EGP": (10, "EG"), "MAD": (4, "MA"), "ZAR": (9, "ZA"),
    "NGN": (170, "NG"), "KES": (35, "KE"), "INR": (13, "IN"), "PKR": (45, "PK"), "JPY": (100, "JP"),
    "CNY": (5, "CN"), "KRW": (1000, "KR"), "PHP": (17, "PH"), "MYR": (2, "MY"), "THB": (15, "TH"),
    "IDR": (3500, "ID"), "VND": (6000, "VN"), "BRL": (2.5, "BR"), "MXN": (10, "MX"), "COP": (1600, "CO"),
    "CLP": (500, "CL"), "ARS": (500, "AR"), "UYU": (20, "UY"), "PEN": (1.5, "PE"),
}  # fmt: skip
_OF_COUNTRY = {country: code for code, (_, countries) in _CURRENCIES.items() for country in countries.split()}
_DOLLARS = "USD CAD AUD NZD SGD HKD TWD MXN COP CLP ARS UYU"
_CROWNS = "SEK NOK DKK ISK"
# A sign that several currencies share means the job's own, or else the first.
_SIGNS = {
    "$": _DOLLARS, "dollar": _DOLLARS, "dollars": _DOLLARS, "pesos": "MXN COP CLP ARS UYU PHP",
    "us$": "USD", "$us": "USD", "u$s": "USD", "us dollars": "USD", "ca$": "CAD", "c$": "CAD", "can$": "CAD",
    "cdn": "CAD", "a$": "AUD", "au$": "AUD", "nz$": "NZD", "s$": "SGD", "sg$": "SGD", "hk$": "HKD", "nt$": "TWD",
    "mx$": "MXN", "r$": "BRL", "reais": "BRL", "€": "EUR", "euro": "EUR", "euros": "EUR", "euroa": "EUR",
    "eurot": "EUR", "ευρώ": "EUR", "sfr": "CHF", "tl": "TRY", "forint": "HUF", "korun": "CZK", "£": "GBP",
    "pounds sterling": "GBP", "kr": _CROWNS, "kronor": "SEK", "kroner": "NOK DKK", "zł": "PLN", "zl": "PLN",
    "złotych": "PLN", "kč": "CZK", "lei": "RON", "лв": "BGN", "грн": "UAH", "₴": "UAH", "₽": "RUB", "руб": "RUB",
    "₺": "TRY", "₪": "ILS", "nis": "ILS", "שח": "ILS", 'ש"ח': "ILS", "ש״ח": "ILS", "₹": "INR", "rs": "INR PKR",
    "¥": "JPY CNY", "円": "JPY", "rmb": "CNY", "₩": "KRW", "₱": "PHP", "₦": "NGN", "฿": "THB", "₫": "VND",
}  # fmt: skip
_WRITTEN_SO = {"Fr": "CHF", "Ft": "HUF", "R": "ZAR"}  # only with this case, and only in the currency's own country
_ALSO_WORDS = {"TRY", "MAD", "COP", "PEN", "RON", "RUB", "PHP", "SAR", "ARS"}  # these count only in capitals


def currency_pattern() -> str:
    """For both `re` and RE2. It has no word boundaries."""
    spellings = [*_SIGNS, *(code.lower() for code in _CURRENCIES.keys() - _ALSO_WORDS)]
    any_case = "|".join(re.escape(each).replace("\\ ", " ") for each in sorted(spellings, key=lambda x: (-len(x), x)))
    return f"(?:(?i:{any_case})|{'|'.join(sorted([*_ALSO_WORDS, *_WRITTEN_SO]))})"


def currency_of(sign: str | None, country: str | None = None) -> str | None:
    """The ISO code for a code, sign or name. The country's code settles `$` or `kr`."""
    sign = (sign or "").strip()
    if code := _WRITTEN_SO.get(sign):
        return code if code == _OF_COUNTRY.get(country or "") else None
    if codes := _SIGNS.get(sign.lower()):
        own = _OF_COUNTRY.get(country or "")
        if own and own in codes:
            return own
        return None if codes is _CROWNS else codes[:3]
    is_code = len(sign) == 3 and sign.isascii() and sign.isalpha() and sign.isupper()
    return sign.upper() if is_code or sign.upper() in _CURRENCIES else None


def is_shared(sign: str) -> bool:
    return " " in _SIGNS.get(sign.lower(), "")


def currency_in(country: str | None) -> str | None:
    return _OF_COUNTRY.get(country or "")


def wage_level(currency: str | None) -> float | None:
    return _CURRENCIES[currency][0] if currency in _CURRENCIES else None
