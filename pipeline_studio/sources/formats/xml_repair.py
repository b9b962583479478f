"""Repairs the slips that partners' XML is full of: HTML's entities, a bare & and control characters."""

import re
from collections.abc import Iterator
from html.entities import html5

_CDATA_START, _CDATA_END = b"<![CDATA[", b"]]>"
_AMPERSAND = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos);)(#[0-9]{1,7};|#x[0-9a-fA-F]{1,6};|\w{1,32};)?")
_CONTROLS = bytes(set(range(32)) - set(b"\0\t\n\r"))
_SPACES = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))


def repaired(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """No tag is added, so a cut-off file is still invalid."""
    held, is_in_cdata = b"", False
    for block in blocks:
        block = held + block.translate(_SPACES)
        end = max(block.rfind(b">"), block.rfind(b" ")) + 1 or len(block)  # never inside an entity or a CDATA mark
        pieces, held = block[:end].split(_CDATA_START), block[end:]
        for at, piece in enumerate(pieces):
            cdata_end = piece.find(_CDATA_END) if at or is_in_cdata else 0
            is_in_cdata = cdata_end < 0
            if not is_in_cdata and b"&" in (markup := piece[cdata_end:]):
                pieces[at] = piece[:cdata_end] + _AMPERSAND.sub(_escaped, markup)
        yield _CDATA_START.join(pieces)
    if held:
        yield held


def _escaped(match: re.Match[bytes]) -> bytes:
    name = (match[1] or b"").decode()
    if name.startswith("#"):
        code = int(name[2:-1], 16) if name[1] == "x" else int(name[1:-1])
        is_allowed = code in (9, 10, 13) or 32 <= code < 0xD800 or 0xE000 <= code < 0xFFFE or 0xFFFF < code < 0x110000
        return match[0] if is_allowed else b" "
    return b"".join(b"&#%d;" % ord(each) for each in html5[name]) if name in html5 else b"&amp;" + name.encode()
