package io.rowgate.e2e.kit;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.http.HttpHeaders;

/** An HTTP reply. */
public record Reply(int status, HttpHeaders headers, String body) {
  public JsonNode json() {
    return Json.parse(body);
  }

  /** A header's first value, or an empty string. */
  public String header(String name) {
    return headers.firstValue(name).orElse("");
  }

  /** The error code, or an empty string. */
  public String code() {
    return json().path("code").asText();
  }

  /** The rows as compact JSON, such as {@code [[1,"a"]]}; fails unless the status is 200. */
  public String rows() {
    return expect(200).json().path("rows").toString();
  }

  /** Fails unless this is the status. */
  public Reply expect(int expected) {
    if (status != expected) {
      throw new AssertionError("Expected status " + expected + " but got " + this);
    }
    return this;
  }

  /** Fails unless this meets an {@link Expectation}. */
  public Reply expect(String expected) {
    Expectation.check(this, expected);
    return this;
  }

  @Override
  public String toString() {
    return status + " " + body;
  }
}
