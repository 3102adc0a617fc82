package io.rowgate.e2e.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowgate.e2e.kit.Http;
import io.rowgate.e2e.kit.Json;
import io.rowgate.e2e.kit.Reply;
import java.net.ConnectException;
import java.net.URI;
import java.util.concurrent.CompletableFuture;

/** Sends a row request once, and follows a redirect. It never repeats one. */
final class Client {
  private static final int REDIRECT = 307;

  /**
   * @param reply null if there was none
   * @param sent false if the node took no connection
   */
  record Answer(int port, Reply reply, boolean sent) {
    int status() {
      return reply == null ? 0 : reply.status();
    }

    /** Whether a fault can explain it. Nothing was written, unless there was no reply. */
    boolean isPassingFailure() {
      return reply == null || status() == 503 || status() == REDIRECT;
    }

    @Override
    public String toString() {
      return (reply != null ? reply : sent ? "no reply" : "no connection") + " from port " + port;
    }
  }

  private Client() {}

  /** The result never fails. */
  static CompletableFuture<Answer> send(Http node, String operation, Object body) {
    byte[] json = Json.tree(body).toString().getBytes(UTF_8);
    return post(node, operation, json)
        .thenCompose(
            answer ->
                answer.status() == REDIRECT
                    ? post(owner(answer.reply), operation, json)
                    : CompletableFuture.completedFuture(answer));
  }

  private static Http owner(Reply redirect) {
    return new Http(URI.create(redirect.header("Location")).getPort());
  }

  private static CompletableFuture<Answer> post(Http node, String operation, byte[] json) {
    return node.sendAsync("POST", "/api/v1/" + operation, json)
        .handle(
            (reply, failure) ->
                new Answer(
                    node.port(),
                    reply,
                    failure == null || !(failure.getCause() instanceof ConnectException)));
  }
}
