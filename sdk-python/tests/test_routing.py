import os
import signal
import threading
import time

from mock_node import ROW, MockClusterTest, raw, reply, stay_silent

import rowgate
from rowgate import ClusterClient

FALLBACK, REJOIN, EPOCH = "X-CppPools-Fallback", "X-CppPools-Rejoin", "X-CppPools-Epoch"


def redirect(node):
    return reply(307, Location=f"https://{node.address}/elsewhere")


class RoutingTest(MockClusterTest):
    def test_goes_to_the_owner_over_one_connection(self):
        client = self.client(client_id="billing")
        client.select("t", self.where)
        client.insert("t", {"id": self.where["value"]})
        client.delete("t", [self.where])
        self.assertEqual(self.counts(), [3, 0, 0])
        self.assertEqual(len({request.peer for request in self.a.requests}), 1)
        headers = self.a.requests[0].headers
        self.assertEqual((headers[EPOCH], headers[FALLBACK]), ("1", None))
        self.assertEqual(headers["X-Client-Id"], "billing")

    def test_a_stand_in_serves_until_the_owner_is_back_with_rejoin(self):
        self.blacklist_ttl_ms = 500
        client = self.client()
        self.a.stop()
        started = time.monotonic()
        client.update("t", {"n": 1}, self.where)
        self.assertEqual(self.b.requests[0].headers[FALLBACK], "1")
        self.a.start()
        while len(self.a.requests) < 2:
            self.assertLess(time.monotonic(), started + 20)
            client.select("t", self.where)
        self.assertGreaterEqual(time.monotonic(), started + 0.5)
        self.assertEqual([request.headers[REJOIN] for request in self.a.requests], ["1", None])

    def test_with_all_nodes_blacklisted_it_tries_one_more_round(self):
        client = self.client(read_timeout=0.5)
        for node in self.nodes:
            node.script.append(stay_silent)
        self.assertEqual(client.select("t", self.where), ROW)
        self.assertEqual(self.counts(), [2, 1, 1])
        self.assertEqual(self.a.requests[1].headers[REJOIN], "1")

    def test_a_dead_cluster_is_unreachable_until_a_node_returns(self):
        client = self.client(retries=0)
        for node in self.nodes:
            node.stop()
        with self.assertRaisesRegex(rowgate.Unreachable, "127.0.0.1"):
            client.insert("t", {"id": 1})
        self.c.start()
        self.assertEqual(client.insert("t", {"id": 1}), ROW)

    def test_a_dead_seed_is_passed_over(self):
        self.c.stop()
        with ClusterClient([self.c.address, ("127.0.0.1", self.b.port)]) as client:
            client.select("t", self.where)
        self.assertEqual(self.counts(), [1, 0, 0])

    def test_a_node_that_the_cluster_cannot_reach_is_avoided(self):
        self.blacklist = ["a"]
        self.client()
        self.assertEqual(self.b.requests[0].headers[FALLBACK], "1")

    def test_another_epoch_refreshes_at_once(self):
        client = self.client()
        self.epoch, self.nodes = 2, [self.b, self.c]
        self.a.script.append(reply(200, ROW, X_CppPools_Epoch=2))
        client.select("t", self.where)
        client.select("t", self.where)
        self.assertEqual([r.headers[EPOCH] for r in self.b.requests + self.c.requests], ["2"])

    def test_a_failed_refresh_keeps_the_ring(self):
        client = self.client(refresh_interval=1e-9)
        for failure in (reply(500), reply(200, {"epoch": 9}), reply(200, [1])):
            before = self.a.topology_reads
            for node in self.nodes:
                node.on_topology = failure
            client.select("t", self.where)
            self.assertGreater(self.a.topology_reads, before)
        self.assertEqual(self.counts(), [3, 0, 0])

    def test_a_redirect_keeps_scheme_path_body_and_credentials(self):
        client = self.client(api_key="secret")
        self.a.script.append(redirect(self.c))
        client.update("t", {"n": 1}, self.where)
        (first,), (second,) = self.a.requests, self.c.requests
        self.assertEqual((second.path, second.body), (first.path, first.body))
        self.assertEqual(second.headers["Authorization"], "Bearer secret")

    def test_credentials_never_leave_the_cluster(self):
        client, outsider = self.client(api_key="secret"), self.node("outsider")
        self.a.script.append(redirect(outsider))
        client.select("t", self.where)
        self.assertFalse(outsider.sockets)
        self.assertEqual(self.a.requests[1].headers[FALLBACK], "1")

    def test_a_redirect_loop_ends_in_a_fallback(self):
        client = self.client()
        self.a.script.extend([redirect(self.b)] * 2)
        self.b.script.append(redirect(self.a))
        client.select("t", self.where)
        self.assertEqual([r.headers[FALLBACK] for r in self.a.requests], [None, None, "1"])

    def test_a_forked_child_opens_its_own_connections(self):
        client = self.client()
        self.select_in_a_forked_child(client)
        client.select("t", self.where)
        self.assertEqual(len({request.peer for request in self.a.requests}), 2)

    def test_a_child_forked_during_a_refresh_makes_its_own(self):
        asked, forked = threading.Event(), threading.Event()

        def hold(handler):
            self.c.on_topology = None
            asked.set()
            forked.wait(20)
            reply(200, self.c.topology())(handler)

        self.c.on_topology = hold
        with ClusterClient([self.c.address], read_timeout=20) as client:
            refresher = threading.Thread(target=client.select, args=("t", self.where))
            refresher.start()
            self.assertTrue(asked.wait(20))
            self.select_in_a_forked_child(client)
            forked.set()
            refresher.join()
        self.assertEqual(self.counts(), [2, 0, 0])

    def select_in_a_forked_child(self, client):
        if (child := os.fork()) == 0:
            try:
                signal.alarm(10)
                client.select("t", self.where)
                os._exit(0)
            finally:
                os._exit(1)
        self.assertEqual(os.waitpid(child, 0)[1], 0)


class RetryTest(MockClusterTest):
    def test_a_write_without_a_reply_is_not_repeated(self):
        half = b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{"
        for fault in (raw(), raw(half), stay_silent, reply(504), reply(502)):
            client = self.client(read_timeout=0.5)
            self.a.script.append(fault)
            with self.assertRaises(rowgate.OutcomeUnknown):
                client.update("t", {"n": 1}, self.where)
            self.assertEqual(self.counts(), [1, 0, 0])

    def test_an_idempotent_write_is_repeated(self):
        client = self.client()
        self.a.script.append(raw())
        self.assertEqual(client.update("t", {"n": 1}, self.where, idempotent=True), ROW)
        self.assertEqual(self.counts(), [1, 1, 0])

    def test_a_refusal_of_the_repeat_does_not_claim_that_nothing_was_written(self):
        client = self.client()
        self.a.script.append(raw())
        self.b.script.append(reply(412))
        with self.assertRaises(rowgate.OutcomeUnknown):
            client.delete("t", self.where, if_=[], idempotent=True)

    def test_a_closed_idle_connection_costs_nothing(self):
        client = self.client(retries=0)
        for call in (client.delete, client.select):
            self.a.close_connections()
            call("t", self.where)
        self.assertEqual(self.counts(), [2, 0, 0])

    def test_503_is_retried_three_times(self):
        client = self.client()
        self.a.script.extend([reply(503)] * 7)
        with self.assertRaises(rowgate.Overloaded):
            client.delete("t", self.where)
        self.assertEqual(self.counts(), [4, 0, 0])
        self.assertEqual(client.delete("t", self.where), ROW)

    def test_other_refusals_are_raised_at_once(self):
        client = self.client()
        kinds = {401: rowgate.Unauthorized, 404: rowgate.ApiError, 500: rowgate.ServerError}
        for status, kind in kinds.items():
            self.a.script.append(reply(status, X_Request_Id="R7"))
            with self.assertRaises(rowgate.RowgateError) as caught:
                client.select("t", self.where)
            error = caught.exception
            self.assertEqual((type(error), error.request_id), (kind, "R7"))
            self.assertEqual(str(error), f"{status} code_{status}: why")
        self.assertEqual(self.counts(), [3, 0, 0])

    def test_replies_that_differ_only_in_their_id_each_keep_their_own(self):
        client = self.client()
        for name in (b"X-Request-Id", b"x-request-id"):
            for request_id in ("R1", "R2"):
                head = b"HTTP/1.1 409 Conflict\r\n%b: %b\r\n" % (name, request_id.encode())
                self.a.script.append(raw(head + b"Content-Length: 2\r\n\r\n{}"))
                with self.assertRaises(rowgate.Conflict) as caught:
                    client.select("t", self.where)
                self.assertEqual(caught.exception.request_id, request_id)

    def test_a_refused_token_is_renewed_once(self):
        tokens = iter("123")
        client = self.client(token=lambda: next(tokens))
        self.a.script.extend([reply(401)] * 2)
        with self.assertRaises(rowgate.Unauthorized):
            client.select("t", self.where)
        sent = [request.headers["Authorization"] for request in self.a.requests]
        self.assertEqual(sent, ["Bearer 1", "Bearer 2"])

    def test_replies_as_proxies_frame_them(self):
        client = self.client()
        chunked = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
        chunked += b'3;x\r\n{"a\r\n4\r\n":1}\r\n0\r\nTrailer: 1\r\n\r\n'
        for framing in ([bytes([byte]) for byte in chunked], [b'HTTP/1.0 200 OK\r\n\r\n{"a":1}']):
            self.a.script.append(raw(*framing))
            self.assertEqual(client.select("t", self.where), {"a": 1})
        self.a.script.append(raw(b"HTTP/1.1 403 Forbidden\r\n\r\n<h1>No</h1>"))
        with self.assertRaisesRegex(rowgate.Forbidden, "<h1>No"):
            client.select("t", self.where)
