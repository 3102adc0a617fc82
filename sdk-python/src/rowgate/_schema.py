"""What the client needs from the schema: each table's keys, and its DECIMAL and blob columns."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from time import monotonic
from typing import Any
from urllib.parse import quote

from ._errors import RowgateError
from ._router import Router
from ._values import decode, restore

# A change of a column's type does not show in a reply, so a table in use is read again.
_MAX_AGE_SECONDS = 1.0


class Table:
    def __init__(self, columns: Iterable[Mapping[str, Any]] = ()) -> None:
        self.names: set[str] = set()
        self.keys: list[str] = []
        self.special: dict[str, str] = {}
        for column in columns:
            self.names.add(column["name"])
            if column["unique"]:
                self.keys.append(column["name"])
            if column["type"] in ("decimal", "blob"):
                self.special[column["name"]] = column["type"]

    def restore_rows(self, reply: dict[str, Any], exact: Mapping[str, Any]) -> None:
        """Takes the special columns from the same reply, decoded exactly."""
        for index, name in enumerate(reply["columns"]):
            if name in self.special:
                for row, exact_row in zip(reply["rows"], exact["rows"]):
                    row[index] = restore(self.special[name], exact_row[index])

    def restore_fields(self, row: dict[str, Any], exact: Mapping[str, Any]) -> None:
        for name in self.special.keys() & row.keys():
            row[name] = restore(self.special[name], exact[name])


_UNKNOWN = Table()


class Schemas:
    """Any thread replaces a table's entry whole."""

    def __init__(self, router: Router) -> None:
        self._router = router
        self._entries: dict[str, tuple[float, dict[str | None, Table]]] = {}

    def table(self, name: str, datasource: str | None) -> Table:
        """Called before a request, so that a failure to read the schema hides no write."""
        entry = self._entries.get(name)
        if entry is None:
            return self._load(name).get(datasource, _UNKNOWN)
        expires, tables = entry
        if monotonic() >= expires:
            tables = self._reload(name, tables)
        return tables.get(datasource, _UNKNOWN)

    def table_with(self, name: str, datasource: str, columns: Collection[str]) -> Table:
        """Called after a reply: reads the table again if the reply has a new column."""
        tables = self._entries.get(name, (0.0, {}))[1]
        table = tables.get(datasource, _UNKNOWN)
        if table.names.issuperset(columns):
            return table
        return self._reload(name, tables).get(datasource, _UNKNOWN)

    def expire(self) -> None:
        self._entries = {name: (0.0, entry[1]) for name, entry in self._entries.copy().items()}

    def _reload(self, name: str, old: dict[str | None, Table]) -> dict[str | None, Table]:
        # Other threads keep the old entry meanwhile.
        self._entries[name] = (monotonic() + _MAX_AGE_SECONDS, old)
        try:
            return self._load(name)
        except RowgateError:
            return old

    def _load(self, name: str) -> dict[str | None, Table]:
        schema = decode(self._router.send("/api/v1/schema?table=" + quote(name, safe=""), None))
        tables: dict[str | None, Table] = {
            datasource["name"]: Table(table["columns"])
            for datasource in schema["datasources"]
            for table in datasource["tables"]
            if table["name"] == name
        }
        if len(tables) == 1:
            tables[None] = next(iter(tables.values()))
        if tables:
            self._entries[name] = (monotonic() + _MAX_AGE_SECONDS, tables)
        else:
            self._entries.pop(name, None)
        return tables
