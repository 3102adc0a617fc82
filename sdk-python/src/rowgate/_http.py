"""A lean HTTP/1.1 exchange. `http.client` spends more time on headers than a node on a read."""

from __future__ import annotations

import contextlib
import re
import socket
import ssl
from collections.abc import Iterator

_RECEIVE_BYTES = 65536
_MAX_HEAD_BYTES = 65536
_STATUS_LINE = re.compile(rb"HTTP/1\.[01] (\d{3})")
_CONTENT_LENGTH = re.compile(rb"\r\ncontent-length:[ \t]*(\d+)")
_CHUNK_SIZE = re.compile(rb"[0-9a-fA-F]+")


class Response:
    """A status and headers that are parsed only when asked for."""

    __slots__ = ("_head", "body", "lowered", "status")

    def __init__(self, head: bytes) -> None:
        status_line = _STATUS_LINE.match(head)
        if status_line is None:
            raise ConnectionError(f"not an HTTP reply: {head[:40]!r}")
        self._head = head
        self.lowered = head.lower()
        self.status = int(status_line[1])
        self.body = b""

    def header(self, lower_name: bytes) -> str | None:
        start = self.lowered.find(b"\r\n%b:" % lower_name)
        if start < 0:
            return None
        value = self._head[start + len(lower_name) + 3 :].partition(b"\r\n")[0]
        return value.strip().decode("latin-1")


class Connection:
    """One socket, used by one thread at a time. Every failure is an `OSError`."""

    def __init__(
        self,
        address: tuple[str, int],
        tls: ssl.SSLContext | None,
        connect_timeout: float,
        read_timeout: float,
    ) -> None:
        plain = socket.create_connection(address, connect_timeout)
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        plain.settimeout(read_timeout)
        self._socket = tls.wrap_socket(plain, server_hostname=address[0]) if tls else plain
        self._read_timeout = read_timeout
        self._unread = b""
        self.reusable = True

    def exchange(self, request: bytes) -> Response:
        response = self.begin(request)
        length = _CONTENT_LENGTH.search(response.lowered)
        if length and int(length[1]) == len(self._unread):
            response.body, self._unread = self._unread, b""
        else:
            response.body = b"".join(self.body(response))
        if b"\r\nconnection: close" in response.lowered or response.lowered[7] == ord("0"):
            self.reusable = False
        return response

    def begin(self, request: bytes) -> Response:
        """Sends a request and reads its reply up to the body."""
        try:
            self._socket.sendall(request)
        except (BrokenPipeError, ConnectionResetError):
            # A node refuses an oversized body before its end; that reply can still be read.
            self.reusable = False
        return Response(self._until(b"\r\n\r\n"))

    def body(self, response: Response) -> Iterator[bytes]:
        """The body in pieces, each as soon as it has arrived."""
        if response.header(b"transfer-encoding"):
            while size := self._chunk_size():
                yield from self._pieces(size)
                self._until(b"\r\n")
            while self._until(b"\r\n"):
                pass
        elif length := _CONTENT_LENGTH.search(response.lowered):
            yield from self._pieces(int(length[1]))
        else:
            self.reusable = False
            yield self._unread
            yield from iter(lambda: self._socket.recv(_RECEIVE_BYTES), b"")

    def is_open(self) -> bool:
        """False if the other side has closed this idle connection."""
        self._socket.settimeout(0)
        try:
            self._socket.recv(1)
        except (BlockingIOError, ssl.SSLWantReadError):
            self._socket.settimeout(self._read_timeout)
            return True
        except OSError:
            pass
        return False

    def set_read_timeout(self, seconds: float) -> None:
        self._socket.settimeout(seconds)

    def interrupt(self) -> None:
        """Wakes a thread that is reading."""
        with contextlib.suppress(OSError):
            socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def close(self) -> None:
        self._socket.close()

    def _receive(self) -> bytes:
        data = self._socket.recv(_RECEIVE_BYTES)
        if not data:
            raise ConnectionError("connection closed before the end of the reply")
        return data

    def _until(self, mark: bytes) -> bytes:
        data = self._unread or self._receive()
        while mark not in data:
            if len(data) > _MAX_HEAD_BYTES:
                raise ConnectionError("reply head too long")
            data += self._receive()
        before, _, self._unread = data.partition(mark)
        return before

    def _chunk_size(self) -> int:
        size = _CHUNK_SIZE.match(self._until(b"\r\n"))
        if size is None:
            raise ConnectionError("malformed chunk in the reply")
        return int(size[0], 16)

    def _pieces(self, length: int) -> Iterator[bytes]:
        while length:
            data = self._unread or self._receive()
            piece, self._unread = data[:length], data[length:]
            length -= len(piece)
            yield piece
