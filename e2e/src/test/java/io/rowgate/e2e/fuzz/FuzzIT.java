package io.rowgate.e2e.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

final class FuzzIT {
  private static final int RUNS = 10_000;

  static List<FuzzTarget> targets() {
    return FuzzTarget.ALL;
  }

  @ParameterizedTest
  @MethodSource("targets")
  void lastsAShortSeededRun(FuzzTarget target) {
    String log = target.start("-seed=1", "-runs=" + RUNS).awaitSuccess();
    assertThat(log).contains("Done " + RUNS + " runs");
  }
}
