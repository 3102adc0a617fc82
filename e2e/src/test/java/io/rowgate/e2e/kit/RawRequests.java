package io.rowgate.e2e.kit;

/** The text of HTTP requests, for a {@linkplain Http#socket plain connection}. Bodies are ASCII. */
public final class RawRequests {
  private RawRequests() {}

  public static String get(String path) {
    return "GET " + path + " HTTP/1.1\r\nHost: localhost\r\n\r\n";
  }

  public static String post(String operation, String body) {
    return head(operation, body.length()) + body;
  }

  /** A row request up to its body. */
  public static String head(String operation, int length) {
    return head(operation, "Content-Length: " + length);
  }

  public static String head(String operation, String headers) {
    return "POST /api/v1/" + operation + " HTTP/1.1\r\nHost: localhost\r\n" + headers + "\r\n\r\n";
  }

  /** The same request, after which the server closes the connection. */
  public static String last(String request) {
    return request.replaceFirst("\r\n", "\r\nConnection: close\r\n");
  }
}
