"""Which versions of which files hold a word. Keyed by git blob id, so all commits share one index."""

import string
from collections.abc import Iterator
from zlib import crc32

_SHARDS = 1024
_KEPT = (string.ascii_letters + string.digits + "_").encode() + bytes(range(128, 256))
_SEPARATORS = bytes(byte if byte in _KEPT else 32 for byte in range(256))

Saved = tuple[dict[str, int], list[bytearray]]


def split(data: bytes) -> set[bytes]:
    return set(data.translate(_SEPARATORS).split())


class WordIndex:
    """Eight bytes for each word of each blob: the word's checksum, then the blob's number.

    A dictionary of lists takes several times the memory, and a tenth of a second to load.
    """

    def __init__(self, saved: Saved | None = None) -> None:
        self.numbers, shards = saved or ({}, [bytearray()] * _SHARDS)
        self._shards = [bytearray(shards.pop()) for _ in range(_SHARDS)][::-1]  # Never two copies of the whole.

    def saved(self) -> Saved:
        return self.numbers, self._shards

    def add(self, blob: str, data: bytes) -> None:
        number = self.numbers[blob] = len(self.numbers)
        shards = self._shards
        for checksum in map(crc32, split(data)):
            shards[checksum % _SHARDS] += (checksum << 32 | number).to_bytes(8)

    def holders(self, word: bytes) -> Iterator[int]:
        """Checksums can collide, so the caller must look in the file."""
        checksum = crc32(word)
        shard, wanted = self._shards[checksum % _SHARDS], checksum.to_bytes(4)
        position = shard.find(wanted)
        while position >= 0:
            if position % 8 == 0:
                yield int.from_bytes(shard[position + 4 : position + 8])
            position = shard.find(wanted, position + 1)
