"""The top-level subdivisions of ISO 3166-2, from pycountry: states, provinces and regions."""

import gettext
from functools import cache
from typing import NamedTuple

import pycountry
from anyascii import anyascii

from pipeline_studio.engine.gazetteer import folded

# Where addresses give a state by its code. Elsewhere a state's name, such as Central, proves nothing alone.
_ADDRESSED_BY_STATE = {"AU", "BR", "CA", "IN", "US"}


class State(NamedTuple):
    country: str
    code: str
    name: str

    @property
    def is_telling(self) -> bool:
        return self.country in _ADDRESSED_BY_STATE or self.country == "GB"


def states_called(text: str) -> list[State]:
    """By name, or by a code in capitals."""
    return _states().get(text.replace(".", "")) or _states().get(folded(text), [])


@cache
def _states() -> dict[str, list[State]]:
    in_english = gettext.translation("iso3166-2", pycountry.LOCALES_DIR, ["en"]).gettext
    states: dict[str, list[State]] = {}
    for each in pycountry.subdivisions:
        if each.parent_code is None and each.type != "Outlying area":  # those have country codes of their own
            local, english = (name.partition(" [")[0] for name in (each.name, in_english(each.name)))
            country, _, code = each.code.partition("-")
            state = State(country, code, anyascii(english) if country == "IN" else english)  # ISO has Karnātaka
            for key in {folded(local), folded(english), *([code] if country in _ADDRESSED_BY_STATE else [])}:
                states.setdefault(key, []).append(state)
    return states
