"""Names for addresses and files, from text in any script."""

import re

from anyascii import anyascii

_NOT_SLUG = re.compile(r"[^a-z0-9]+")


def slugify(text: str) -> str:
    latin = text if text.isascii() else anyascii(text)
    slug = _NOT_SLUG.sub("-", latin.lower().replace("'", "")).strip("-")
    # A few letters, such as the Hebrew alef, have no Latin spelling.
    return slug or "-".join(f"{ord(letter):x}" for letter in text if letter.isalpha())
