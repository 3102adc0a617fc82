import json
import unittest
from pathlib import Path

from rowgate._ring import Ring, key_hash, murmur3, point_hash

VECTORS = Path(__file__).parents[2] / "verticles/src/test/resources/ring.json"
CASES = json.loads(VECTORS.read_text(encoding="utf-8"))


class RingTest(unittest.TestCase):
    def test_hashes(self):
        for case in CASES["murmur3"]:
            self.assertEqual(murmur3(case["text"].encode()), case["hash"])
        for case in CASES["points"]:
            self.assertEqual(point_hash(case["node_id"], case["index"]), case["hash"])

    def test_owners(self):
        ring = Ring(CASES["nodes"], 100)
        for case in CASES["keys"]:
            key = (case["datasource"], case["table"], case["column"], str(case["value"]))
            self.assertEqual(key_hash(key, case["attempt"]), case["hash"])
            self.assertEqual(ring.owner(case["hash"]), case["owner"])

    def test_the_smaller_node_wins_a_tie(self):
        ring = Ring(["node-8", "node-21"], 1600)
        self.assertEqual(ring.owner(CASES["tie"]["hash"]), CASES["tie"]["winner"])
