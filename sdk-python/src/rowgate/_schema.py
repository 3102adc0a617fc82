"""What the client needs from the schema: the keys that route inserts, and the types in events."""

from __future__ import annotations

from collections.abc import Iterator
from time import monotonic
from typing import Any
from urllib.parse import quote

from ._router import Router
from ._transport import Address
from ._values import decode, restore

# An outdated key costs a redirect, and nothing more.
_KEYS_MAX_AGE_SECONDS = 5.0
_LETTERS = {"decimal": "d", "blob": "b"}

_Columns = list[dict[str, Any]]


def _read(
    router: Router, table: str | None, node: Address | None = None
) -> Iterator[tuple[str, str, _Columns]]:
    """The datasource, name and columns of each table, or of each with this name."""
    query = "" if table is None else "?table=" + quote(table, safe="")
    schema = decode(router.send("/api/v1/schema" + query, None, first=node).body)
    for datasource in schema["datasources"]:
        for found in datasource["tables"]:
            if table in (None, found["name"]):
                yield datasource["name"], found["name"], found["columns"]


class InsertKeys:
    """Each table's one-column keys, in schema order. Any thread replaces an entry whole."""

    def __init__(self, router: Router) -> None:
        self._router = router
        self._entries: dict[tuple[str, str | None], tuple[float, list[str]]] = {}

    def of(self, table: str, datasource: str | None) -> list[str]:
        expires, keys = self._entries.get((table, datasource), (0.0, []))
        if monotonic() >= expires:
            for owner, _, columns in _read(self._router, table):
                if datasource in (None, owner):
                    keys = [column["name"] for column in columns if column["unique"]]
                    self._entries[table, datasource] = (monotonic() + _KEYS_MAX_AGE_SECONDS, keys)
        return keys


class EventTypes:
    """Column types as of a stream's place: read at its start, and again after a `reset`."""

    def __init__(self, router: Router) -> None:
        self._router = router
        self._letters: dict[tuple[str, str], dict[str, str]] = {}

    def load(self, table: str | None, node: Address | None) -> None:
        for datasource, name, columns in _read(self._router, table, node):
            self._letters[datasource, name] = {
                column["name"]: _LETTERS.get(column["type"], "") for column in columns
            }

    def decode(self, data: bytes, node: Address | None) -> dict[str, Any]:
        event = decode(data)
        if event["event_type"] == "reset":
            for table in event["tables"]:
                self._letters.pop((event["datasource"], table), None)
        row = event.get("new_value") or event.get("old_value")
        if not row:
            return event
        name = event["datasource"], event["table"]
        if not row.keys() <= self._letters.get(name, {}).keys():
            self.load(event["table"], node)
            # The columns of a table that has been dropped since are not asked for again.
            self._letters[name] = dict.fromkeys(row, "") | self._letters.get(name, {})
        letters = self._letters[name]
        if any(letters.values()):
            exact = decode(data, exactly=True)
            for field in ("key", "old_value", "new_value"):
                for column, value in (exact.get(field) or {}).items():
                    if letters.get(column):
                        event[field][column] = restore(letters[column], value)
        return event
