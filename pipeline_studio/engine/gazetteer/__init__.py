"""The names of countries, states and cities. Each table is loaded when it is first needed."""

from anyascii import anyascii


def folded(name: str) -> str:
    """A name without case, accents and punctuation: `U.S.` is `us`, and `Île-de-France` is `ile de france`."""
    plain = name if name.isascii() else anyascii(name)
    return " ".join(plain.lower().replace(".", "").replace("-", " ").replace("&", "and").split())
