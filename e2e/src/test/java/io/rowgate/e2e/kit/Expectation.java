package io.rowgate.e2e.kit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.stream.IntStream;

/**
 * Checks a JSON reply against one line of text, and against the rules that hold for all replies.
 *
 * <pre>
 * [[1,'a']]              200 with these rows
 * 201                    this status
 * 201 {inserted_id:1}    this status, and at least these members
 * 400 wrong_type score   this status and code (* for any), and these words in the message
 * </pre>
 */
public final class Expectation {
  private Expectation() {}

  public static void check(Reply reply, String expected) {
    String[] parts =
        (expected.startsWith("[") ? "200 {rows:" + expected + "}" : expected).split(" ", 2);
    JsonNode body = reply.expect(Integer.parseInt(parts[0])).json();
    checkShape(reply, body);
    if (parts.length == 1) {
      return;
    }
    if (parts[1].startsWith("{")) {
      if (!contains(body, Json.of(parts[1]))) {
        throw new AssertionError("Expected " + expected + " but got " + reply);
      }
      return;
    }
    String[] error = parts[1].split(" ", 2);
    if (!error[0].equals("*")) {
      assertThat(reply.code()).as("%s", reply).isEqualTo(error[0]);
    }
    if (error.length > 1) {
      assertThat(body.path("message").asText()).containsIgnoringCase(error[1]);
    }
  }

  private static void checkShape(Reply reply, JsonNode body) {
    assertThat(reply.header("X-Request-Id")).as("X-Request-Id").isNotEmpty();
    assertThat(reply.header("Content-Type")).startsWith("application/json");
    if (reply.status() >= 400) {
      assertThat(body.path("status_code").intValue()).isEqualTo(reply.status());
      assertThat(reply.code()).matches("[a-z_]+");
      assertThat(body.path("message").asText()).isNotBlank();
    }
    if (reply.status() == 503) {
      assertThat(reply.header("Retry-After")).as("Retry-After").matches("\\d+");
    }
    if (body.has("row_count")) {
      assertThat(body.get("row_count").intValue()).isEqualTo(body.get("rows").size());
    }
  }

  /** Objects may have further members, except within rows. */
  private static boolean contains(JsonNode actual, JsonNode expected) {
    if (expected.isObject()) {
      return expected
          .propertyStream()
          .allMatch(
              member ->
                  member.getKey().equals("rows")
                      ? Json.same(actual.path("rows"), member.getValue())
                      : contains(actual.path(member.getKey()), member.getValue()));
    }
    if (expected.isArray()) {
      return actual.isArray()
          && actual.size() == expected.size()
          && IntStream.range(0, actual.size())
              .allMatch(i -> contains(actual.get(i), expected.get(i)));
    }
    return Json.same(actual, expected);
  }
}
