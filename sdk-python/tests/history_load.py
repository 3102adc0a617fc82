"""Loads a cluster's `accounts` table until SIGTERM, and checks each row's history.

Every write adds one to its row's version and carries an id of its own. A read must give at least
the highest version acknowledged before it began. With `feed`, the change stream must hold each
acknowledged write once, and no refused one.

    history_load.py SEEDS feed|counts
"""

import random
import signal
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import rowgate

ROWS = range(12)
WRITERS, READERS = 3, 2
END = len(ROWS)


class Load:
    def __init__(self, seeds):
        self.db = rowgate.ClusterClient(seeds)
        self.stopping = threading.Event()
        self.lock = threading.Lock()
        self.write_ids = count(1)
        self.reads = count()
        self.newest = dict.fromkeys(ROWS, 0)
        self.acknowledged = {}
        self.unknown = {}

    def names(self, row):
        """Every way to name a row; each has its own owner."""
        keys = [("id", row), ("handle", f"user{row}"), ("handle", f"USER{row}")]
        return [
            {"where": {"column": column, "value": value}, "datasource": datasource}
            for column, value in keys
            for datasource in (None, "main")
        ]

    def write(self, row, name):
        write_id = next(self.write_ids)
        try:
            reply = self.db.update(
                "accounts", {"write_id": write_id}, increment={"version": 1}, returning=True, **name
            )
        except rowgate.OutcomeUnknown:
            self.unknown[write_id] = row
        except (rowgate.Unreachable, rowgate.Overloaded):
            pass
        else:
            version = reply["rows"][0][reply["columns"].index("version")]
            with self.lock:
                self.acknowledged[write_id] = (row, version)
                self.newest[row] = max(self.newest[row], version)

    def read(self, row, name):
        floor = self.newest[row]
        try:
            ((version,),) = self.db.select("accounts", columns=["version"], **name)["rows"]
        except (rowgate.Unreachable, rowgate.Overloaded):
            return
        next(self.reads)
        assert version >= floor, f"stale read by {name}: version {version} after {floor}"

    def client(self, seed, writes):
        choose = random.Random(seed).choice
        try:
            while not self.stopping.wait(0.005):
                row = choose(ROWS)
                self.read(row, choose(self.names(row)))
                if writes:
                    self.write(row, choose(self.names(row)))
                self.read(row, choose(self.names(row)))
        finally:
            self.stopping.set()

    def follow(self, stream):
        """The writes that the feed shows, up to the insert that marks the end."""
        seen = []
        for event in stream:
            assert event["event_type"] != "reset", event
            if event.get("key") == {"id": END}:
                return seen
            if event["event_type"] == "update":
                row = event["new_value"]
                seen.append((row["write_id"], row["id"], row["version"]))
        raise AssertionError("the feed did not reach the end")

    def check_counts(self, final):
        assert len(set(self.acknowledged.values())) == len(self.acknowledged), "a version twice"
        certain = Counter(row for row, _ in self.acknowledged.values())
        possible = Counter(self.unknown.values())
        for row in ROWS:
            assert max(certain[row], self.newest[row]) <= final[row], f"row {row} lost a write"
            assert final[row] <= certain[row] + possible[row], f"row {row} has a write twice"

    def check_feed(self, seen, final):
        applied = {write_id: (row, version) for write_id, row, version in seen}
        assert len(applied) == len(seen), "a write was applied or delivered twice"
        assert self.acknowledged.items() <= applied.items(), "an acknowledged write is missing"
        assert applied.keys() <= self.acknowledged.keys() | self.unknown, "a refused write applied"
        for row in ROWS:
            versions = [version for _, changed, version in seen if changed == row]
            assert versions == list(range(1, final[row] + 1)), f"row {row} has a gap"

    def insert(self, row):
        self.db.insert("accounts", {"id": row, "handle": f"user{row}", "version": 0, "write_id": 0})

    def run(self, with_feed):
        for row in ROWS:
            self.insert(row)
        stream = self.db.changes("accounts", idle_timeout=4) if with_feed else None
        with ThreadPoolExecutor(WRITERS + READERS + 1) as pool:
            feed = stream and pool.submit(self.follow, stream)
            try:
                clients = range(WRITERS + READERS)
                list(pool.map(self.client, clients, [number < WRITERS for number in clients]))
                final = {row["id"]: row["version"] for row in self.db.scan("accounts")}
                self.check_counts(final)
                if feed:
                    self.insert(END)
                    self.check_feed(feed.result(60), final)
            finally:
                if stream:
                    stream.close()
        print(
            f"The history is right: {next(self.reads)} reads, {len(self.acknowledged)} writes"
            f" acknowledged, {len(self.unknown)} of unknown outcome."
        )


if __name__ == "__main__":
    load = Load(sys.argv[1])
    signal.signal(signal.SIGTERM, lambda *_: load.stopping.set())
    load.run(with_feed=sys.argv[2] == "feed")
