"""Names for addresses and files, from text in any script."""

from anyascii import anyascii

# For `bytes.translate`: letters in lower case, digits as they are, and a space for all else.
WORD_BYTES = bytes(ord(chr(code).lower()) if code < 128 and chr(code).isalnum() else ord(" ") for code in range(256))


def slugify(text: str) -> str:
    latin = text if text.isascii() else anyascii(text)
    slug = b"-".join(latin.encode().translate(WORD_BYTES, delete=b"'").split()).decode()
    # A few letters, such as the Hebrew alef, have no Latin spelling.
    return slug or "-".join(f"{ord(letter):x}" for letter in text if letter.isalpha())
