"""The consistent-hash ring, which must agree with the server's bit for bit."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache
from struct import unpack_from

# Datasource, table, column and value, as the request spells them.
Key = tuple[str, str, str, str]


def murmur3(data: bytes) -> int:
    return _finish(0, data, len(data))


def point_hash(node_id: str, index: int) -> int:
    return murmur3(_text(node_id) + index.to_bytes(4, "little"))


def key_hash(key: Key, attempt: int) -> int:
    state, hashed, rest = _prefix(key[0], key[1], key[2])
    data = rest + _text(key[3]) + attempt.to_bytes(4, "little")
    return _finish(state, data, hashed + len(data))


class Ring:
    def __init__(self, node_ids: Iterable[str], points_per_node: int) -> None:
        points = sorted(
            (point_hash(node_id, index), node_id)
            for node_id in node_ids
            for index in range(points_per_node)
        )
        self._hashes = [position for position, _ in points]
        # The first owner again at the end makes the look-up wrap round.
        self._owners = [node_id for _, node_id in points + points[:1]]

    def owner(self, position: int) -> str:
        return self._owners[bisect_left(self._hashes, position)]


def _text(text: str) -> bytes:
    data = text.encode("utf-8", "surrogatepass")
    return len(data).to_bytes(4, "little") + data


@lru_cache(maxsize=4096)
def _prefix(datasource: str, table: str, column: str) -> tuple[int, int, bytes]:
    """The hash state that all keys of a column share, the bytes in it, and those left over."""
    data = _text(datasource) + _text(table) + _text(column)
    hashed = len(data) & ~3
    return _mix_blocks(0, data), hashed, data[hashed:]


def _mix_blocks(state: int, data: bytes) -> int:
    for block in unpack_from(f"<{len(data) >> 2}I", data):
        block = block * 0xCC9E2D51 & 0xFFFFFFFF
        state ^= (block << 15 | block >> 17) * 0x1B873593 & 0xFFFFFFFF
        state = ((state << 13 | state >> 19) * 5 + 0xE6546B64) & 0xFFFFFFFF
    return state


def _finish(state: int, data: bytes, length: int) -> int:
    tail = int.from_bytes(data[len(data) & ~3 :], "little") * 0xCC9E2D51 & 0xFFFFFFFF
    state = _mix_blocks(state, data) ^ (tail << 15 | tail >> 17) * 0x1B873593 & 0xFFFFFFFF ^ length
    state = (state ^ state >> 16) * 0x85EBCA6B & 0xFFFFFFFF
    state = (state ^ state >> 13) * 0xC2B2AE35 & 0xFFFFFFFF
    return state ^ state >> 16
