"""Tests against real nodes with TLS and credentials, which `TlsIT` starts."""

import base64
import hmac
import json
import os
import time
import unittest

import rowgate


def sign(seconds):
    def encode(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    claims = {"iss": "https://issuer.example", "aud": "rowgate", "role": "user"}
    parts = [{"alg": "HS256"}, {**claims, "exp": time.time() + seconds}]
    content = b".".join(encode(json.dumps(part).encode()) for part in parts)
    signature = hmac.digest(os.environ["JWT_SECRET"].encode(), content, "sha256")
    return (content + b"." + encode(signature)).decode()


class TlsTest(unittest.TestCase):
    def client(self, **options):
        options = {"tls": os.environ["CA"], "connect_timeout": 10, "read_timeout": 20, **options}
        db = rowgate.ClusterClient(os.environ["SEEDS"], **options)
        self.addCleanup(db.close)
        return db

    def test_a_key_reaches_the_owner_of_each_row(self):
        db = self.client(api_key=os.environ["KEY"])
        for key in range(200, 220):
            db.insert("t", {"id": key, "v": "a"})
            self.assertEqual(db.get("t", id=key), {"id": key, "v": "a"})

    def test_a_wrong_key_is_refused(self):
        with self.assertRaises(rowgate.Unauthorized):
            self.client(api_key="wrong").get("t", id=1)

    def test_an_untrusted_certificate_is_refused(self):
        seeds = ["https://" + seed for seed in os.environ["SEEDS"].split(",")]
        db = rowgate.ClusterClient(seeds, api_key=os.environ["KEY"], retries=0, connect_timeout=10)
        self.addCleanup(db.close)
        with self.assertRaisesRegex(rowgate.Unreachable, "certificate verify failed"):
            db.get("t", id=1)

    def test_a_stream_outlives_its_token_and_misses_nothing(self):
        writer = self.client(api_key=os.environ["KEY"])
        tokens = []

        def token():
            tokens.append(sign(60 if tokens else 2))
            return tokens[-1]

        stream = self.client(token=token).changes("t")
        self.addCleanup(stream.close)
        self.assertEqual(next(stream)["event_type"], "ready")
        changes = (event for event in stream if event["event_type"] != "ready")
        key, deadline = 1000, time.monotonic() + 30
        while len(tokens) < 2:
            self.assertLess(time.monotonic(), deadline, "the stream never asked for a new token")
            key += 1
            writer.insert("t", {"id": key})
            event = next(event for event in changes if event["key"]["id"] > 1000)
            self.assertEqual((event["event_type"], event["key"]), ("insert", {"id": key}))
