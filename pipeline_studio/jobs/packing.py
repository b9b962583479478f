"""How a job's JSON is kept in the store. Workers do the packing, which halves what the one writer has to move."""

import lz4.block
from xxhash import xxh3_128_digest

Packed = tuple[bytes, int, bytes]  # the body, and the size and hash of the JSON


def pack(json: bytes) -> Packed:
    return lz4.block.compress(json), len(json), xxh3_128_digest(json)


def unpack(body: bytes) -> bytes:
    json: bytes = lz4.block.decompress(body)
    return json
