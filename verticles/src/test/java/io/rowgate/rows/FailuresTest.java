package io.rowgate.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.rowgate.codecs.ErrorCode;
import io.rowgate.metrics.Metrics;
import io.rowgate.metrics.RequestMetrics;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

final class FailuresTest {
  @Test
  void refusalsDoNotKeepAnInternalErrorOutOfTheLog() {
    Failures failures =
        new Failures(new RequestMetrics(new Metrics(new SimpleMeterRegistry(), "test"), 16));
    var log = new ByteArrayOutputStream();
    PrintStream original = System.err;
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      for (int i = 0; i < 100; i++) {
        failures.record(ErrorCode.DB_UNAVAILABLE.because("An outage"), "refused");
      }
      failures.record(new IllegalStateException("the cause"), "broken");
    } finally {
      System.setErr(original);
    }
    assertThat(log.toString(UTF_8)).contains("broken: 500 internal", "the cause");
  }
}
