package io.rowgate.e2e.kit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.InputStream;
import java.net.Socket;

/** A connection that needs no thread, and reads only when it is told to. */
public final class RawClient implements AutoCloseable {
  private final Socket socket;
  private final InputStream in;

  public RawClient(Gateway node) {
    socket = node.http().socket();
    in = new BufferedInputStream(Unchecked.get(socket::getInputStream), 512);
  }

  public RawClient get(String path) {
    return send(RawRequests.get(path));
  }

  /** Sends a row request, as {@link Json#of} reads it, in ASCII. */
  public RawClient post(String operation, String body) {
    return send(RawRequests.post(operation, Json.of(body).toString()));
  }

  public boolean hasReply() {
    return Unchecked.get(in::available) > 0;
  }

  /** Reads up to and with this ASCII text. */
  public String until(String end) {
    StringBuilder read = new StringBuilder();
    while (read.indexOf(end, read.length() - end.length()) < 0) {
      int next = Unchecked.get(in::read);
      if (next < 0) {
        throw new IllegalStateException(new EOFException("No '" + end + "' in " + read));
      }
      read.append((char) next);
    }
    return read.toString();
  }

  /** Reads a whole reply. Fails on a 503 that does not say when to try again. */
  public int status() {
    String head = until("\r\n\r\n");
    long length = Long.parseLong(head.replaceFirst("(?is).*content-length: (\\d+).*", "$1"));
    Unchecked.run(() -> in.skipNBytes(length));
    int status = Integer.parseInt(head.split(" ", 3)[1]);
    if (status == 503) {
      assertThat(head).containsPattern("(?im)^retry-after: [1-9]");
    }
    return status;
  }

  @Override
  public void close() {
    Unchecked.run(socket::close);
  }

  public RawClient send(String request) {
    Unchecked.run(() -> socket.getOutputStream().write(request.getBytes(UTF_8)));
    return this;
  }
}
