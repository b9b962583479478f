"""The top-level subdivisions of ISO 3166-2: states, provinces and regions."""

from functools import cache
from typing import NamedTuple

from pipeline_studio.jobs.gazetteer import by_key, folded, read_table

# Where addresses give a state by its code. Elsewhere a state's name, such as Central, proves nothing alone.
ADDRESSED_BY_STATE = {"AU", "BR", "CA", "IN", "US"}


class State(NamedTuple):
    country: str
    code: str
    name: str

    @property
    def is_distinctive(self) -> bool:
        return self.country in ADDRESSED_BY_STATE or self.country == "GB"


def states_called(text: str) -> list[State]:
    """By name, or by a code in capitals."""
    return _states().get(text.replace(".", "")) or _states().get(folded(text), [])


def state_coded(country: str, code: str) -> State | None:
    return _by_code().get((country, code))


@cache
def _by_code() -> dict[tuple[str, str], State]:
    return {(each.country, each.code): each for states in _states().values() for each in states}


@cache
def _states() -> dict[str, list[State]]:
    return by_key(read_table("states", list[tuple[State, list[str]]]))
