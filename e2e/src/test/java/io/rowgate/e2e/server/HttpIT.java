package io.rowgate.e2e.server;

import static io.rowgate.e2e.kit.RawRequests.get;
import static io.rowgate.e2e.kit.RawRequests.head;
import static io.rowgate.e2e.kit.RawRequests.last;
import static io.rowgate.e2e.kit.RawRequests.post;
import static io.rowgate.e2e.server.Fixtures.byId;
import static io.rowgate.e2e.server.Fixtures.in;
import static io.rowgate.e2e.server.Fixtures.select;
import static io.rowgate.e2e.server.Fixtures.set;
import static io.rowgate.e2e.server.Fixtures.withTable;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Gateway;
import io.rowgate.e2e.kit.Http;
import io.rowgate.e2e.kit.Json;
import io.rowgate.e2e.kit.Reply;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What does not depend on the engine: routing, the safe defaults, and HTTP itself. */
final class HttpIT {
  private static final String SELECT = "/api/v1/select";
  private static final String BODY = Json.of(select(1)).toString();
  private static final int MIB = 1024 * 1024;

  private static Gateway gateway;
  private static Http http;

  @BeforeAll
  static void start() {
    String twin = "CREATE TABLE twin(id INT PRIMARY KEY); INSERT INTO twin VALUES(%d)";
    try (var main = withTable(Engine.SQLITE.newDatabase()).sql(twin.formatted(1));
        var archive = Engine.SQLITE.newDatabase().sql(twin.formatted(2))) {
      archive.sql("CREATE TABLE old(id INT PRIMARY KEY); CREATE TABLE secret(id INT PRIMARY KEY)");
      gateway =
          Gateway.on(main)
              .datasource(archive.datasource("archive").put("read_only", true))
              .cached()
              .set("/datasources/0/default", true)
              .set("/datasources/1/tables", List.of("twin", "old"))
              .set("/server/cors_origins", List.of("https://app.example"))
              .set("/server/allowed_hosts", List.of("rows.example"))
              .arguments("-instances", "3")
              .start();
    }
    http = gateway.http();
  }

  @AfterAll
  static void stop() {
    gateway.close();
  }

  @Test
  void aTableRoutesItselfUnlessItIsAmbiguous() {
    http.api("select", byId("old", 1)).expect("200 {datasource:'archive'}");
    http.api("select", select(1)).expect("200 {datasource:'main'}");
    http.api("select", in("main", byId("twin", 1))).expect("[[1]]");
    http.api("select", in("archive", byId("twin", 1))).expect("[]");
    http.api("select", byId("twin", 1)).expect("409 ambiguous_table main").expect("409 * archive");
    http.api("select", in("archive", select(1))).expect("400 unknown_table");
    http.api("select", in("nowhere", select(1))).expect("400 unknown_datasource nowhere");
    assertThat(gateway.log()).contains("twin");
  }

  @Test
  void onlyListedTablesAreExposed() {
    http.api("select", byId("secret", 1)).expect("400 unknown_table");
    assertThat(http.get("/api/v1/schema").body()).contains("old").doesNotContain("secret");
  }

  @Test
  void aReadOnlyDatasourceRefusesEveryWrite() {
    http.api("insert", "{table:'old',values:{id:1}}").expect("403 read_only");
    http.api("upsert", "{table:'old',values:{id:1}}").expect("403 read_only");
    http.api("update", "{table:'old',set:{id:2},where:{column:'id',value:1}}")
        .expect("403 read_only");
    http.api("delete", byId("old", 1)).expect("403 read_only");
    http.api("batch", "{operations:[{op:'insert',table:'old',values:{id:1}}]}")
        .expect("403 read_only");
  }

  @Test
  void aBatchStaysInOneDatasource() {
    String insert = "{op:'insert',table:'%s',values:{id:50}}";
    http.api(
            "batch",
            "{operations:[%s,%s]}".formatted(insert.formatted("t"), insert.formatted("old")))
        .expect("400 {index:1}");
    http.api("select", select(50)).expect("[]");
  }

  @ParameterizedTest
  @CsvSource({
    "Origin, https://app.example, 200",
    "Origin, http://127.0.0.1:PORT, 200",
    "Origin, http://127.0.0.1:1, 403 forbidden_origin",
    "Origin, https://app.example.other.example, 403 forbidden_origin",
    "Origin, http://app.example, 403 forbidden_origin",
    "Origin, null, 403 forbidden_origin",
    "Host, localhost:PORT, 200",
    "Host, [::1]:PORT, 200",
    "Host, ROWS.example:443, 200",
    "Host, other.example, 403 forbidden_host",
    "Host, localhost.other.example, 403 forbidden_host",
    "Host, 127.0.0.1.other.example:PORT, 403 forbidden_host",
    "Content-Type, application/x-www-form-urlencoded, 200",
    "Content-Type, multipart/form-data, 200",
    "Content-Type, text/plain, 200"
  })
  void headersDecideWhoIsServed(String header, String value, String expected) {
    Http client = http.header(header, value.replace("PORT", "" + gateway.port()));
    http.api("select", select(1)).expect("[[1,10]]");
    client.api("select", select(1)).expect(expected);
    client.api("update", set(3, 31)).expect(expected);
    client.get("/api/v1/schema").expect(expected);
  }

  @Test
  void aListedOriginMayReadReplies() {
    Http page = http.header("Origin", "https://app.example");
    Reply preflight =
        page.header("Access-Control-Request-Method", "POST")
            .header("Access-Control-Request-Headers", "content-type")
            .send("OPTIONS", SELECT, "");
    assertThat(preflight.status()).isBetween(200, 204);
    assertThat(preflight.header("Access-Control-Allow-Headers"))
        .containsIgnoringCase("content-type");
    assertThat(
            List.of(
                preflight,
                page.post(SELECT, BODY),
                page.post(SELECT, BODY),
                page.post(SELECT, "{")))
        .extracting(reply -> reply.header("Access-Control-Allow-Origin"))
        .containsOnly("https://app.example");
  }

  @Test
  void unknownPathsAndMethodsAreErrorsOfTheCatalogue() {
    http.get("/api/v1/nothing").expect("404 not_found");
    assertThat(http.get(SELECT).expect("405 method_not_allowed").header("Allow")).contains("POST");
    http.post("/api/v1/schema", "{}").expect("405 method_not_allowed");
    http.get("/api/v1/cache/disable").expect("405 method_not_allowed");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{",
        "[]",
        "null",
        "table=t",
        "BODY}",
        "BODY BODY",
        "{\"table\":\"t\",}",
        "{\"table\":\"\\x\"}"
      })
  void brokenJsonIsRefusedEvenWhenItsRowIsCached(String body) {
    http.post(SELECT, BODY).expect(200);
    http.post(SELECT, body.replace("BODY", BODY)).expect("400");
  }

  @Test
  void repeatedFieldsAreRefused() {
    http.post(SELECT, BODY.replace("\"value\":1", "\"value\":1,\"value\":2")).expect("400 * value");
    http.post("/api/v1/insert", "{\"table\":\"t\",\"values\":{\"id\":60,\"id\":61}}")
        .expect("400 * id");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\uFEFFBODY", " \r\n\tBODY\r\n"})
  void aBodyMayBeAsEditorsSaveIt(String body) {
    http.post(SELECT, body.replace("BODY", BODY.replace(",", " ,\r\n"))).expect("[[1,10]]");
  }

  @Test
  void deepNestingIsRefused() {
    http.post(SELECT, BODY.replace(":1}", ":" + "[".repeat(200_000))).expect("400");
  }

  @Test
  void bodiesAndRequestLinesHaveLimits() throws IOException {
    http.post(SELECT, BODY + " ".repeat(MIB - BODY.length())).expect("[[1,10]]");
    assertThat(exchange(head("select", MIB + 1))).contains(" 413 ", "body_too_large");
    String chunk = Integer.toHexString(MIB + 1) + "\r\n" + " ".repeat(MIB + 1);
    assertThat(exchange(head("select", "Transfer-Encoding: chunked") + chunk)).contains(" 413 ");

    String path = "/health?" + "x".repeat(4095 - "GET /health? HTTP/1.1".length());
    http.get(path).expect(200);
    http.get(path + "x").expect("414 uri_too_long");
  }

  @Test
  void listsHaveLimits() {
    String many = "{table:'t',column:'id',values:[%s]}";
    String insert = "{op:'insert',table:'t',values:{id:1%04d}}";
    http.api("batch", "{operations:[" + list(1001, insert) + "]}").expect("400 limit_exceeded");
    http.api("batch", "{operations:[" + list(1000, insert) + "]}").expect(200);
    http.api("select-many", many.formatted(list(1001, "1%04d"))).expect("400 limit_exceeded");
    http.api("select-many", many.formatted(list(1000, "1%04d"))).expect("200 {row_count:1000}");
    http.api("query", "{table:'t',limit:1000}").expect("200 {row_count:1000}");
  }

  @Test
  void pipelinedRequestsAreAnsweredInOrderOnOneConnection() throws IOException {
    String requests =
        Stream.of(
                "update " + set(2, 21),
                "select " + select(2),
                "select " + select(2),
                "select {}",
                "update " + set(2, 22),
                "select " + select(2))
            .map(text -> text.split(" ", 2))
            .map(parts -> post(parts[0], Json.of(parts[1]).toString()))
            .collect(Collectors.joining());
    try (Socket socket = http.socket()) {
      socket.getOutputStream().write((requests + last(get("/health"))).getBytes(UTF_8));
      String replies = new String(socket.getInputStream().readAllBytes(), UTF_8);
      assertThat(replies)
          .containsSubsequence(
              "affected_rows",
              "[[2,21]]",
              "[[2,21]]",
              " 400 ",
              "affected_rows",
              "[[2,22]]",
              " 200 ");
      assertThat(
              Pattern.compile("(?i)x-request-id: (.*)")
                  .matcher(replies)
                  .results()
                  .map(id -> id.group(1)))
          .hasSize(7)
          .doesNotHaveDuplicates();
    }
  }

  @Test
  void aClientThatExpectsContinueIsToldToGoOn() throws IOException {
    try (Socket socket = http.socket()) {
      socket
          .getOutputStream()
          .write(head("select", "Expect: 100-continue\r\nContent-Length: 2").getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8))
          .isEqualTo("HTTP/1.1 100");
    }
  }

  private static String list(int size, String format) {
    return IntStream.range(0, size).mapToObj(format::formatted).collect(Collectors.joining(","));
  }

  /** Sends an unfinished request, and reads to the end of the error's JSON. */
  private static String exchange(String request) throws IOException {
    try (Socket socket = http.socket()) {
      socket.getOutputStream().write(request.getBytes(UTF_8));
      var reply = new StringBuilder();
      for (int next; (next = socket.getInputStream().read()) >= 0 && next != '}'; ) {
        reply.append((char) next);
      }
      return reply.toString();
    }
  }
}
