"""The names of countries, states and cities. Each table is loaded when it is first needed."""

import gzip
from pathlib import Path
from typing import Any

import msgspec
from anyascii import anyascii

TABLES = Path(__file__).parent / "tables"


def read_table(name: str, kind: Any = Any) -> Any:
    return msgspec.json.decode(gzip.decompress((TABLES / f"{name}.json.gz").read_bytes()), type=kind)


def by_key[Place](rows: list[tuple[Place, list[str]]]) -> dict[str, list[Place]]:
    places: dict[str, list[Place]] = {}
    for place, keys in rows:
        for key in keys:
            places.setdefault(key, []).append(place)
    return places


def folded(name: str) -> str:
    """A name without case, accents and punctuation: `U.S.` is `us`, and `Île-de-France` is `ile de france`."""
    plain = name if name.isascii() else anyascii(name)
    return " ".join(plain.lower().replace(".", "").replace("-", " ").replace("&", "and").split())
