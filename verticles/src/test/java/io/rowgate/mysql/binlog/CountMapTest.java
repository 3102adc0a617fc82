package io.rowgate.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CountMapTest {
  private static final int PARENTS = 400_000;

  @Test
  void consecutiveParentsLeaveCheaplyAndGiveTheirMemoryBack() {
    long began = processorNanos();
    CountMap read = new CountMap();
    IntStream.range(0, PARENTS).forEach(id -> read.add(id, 2));
    CountMap counts = new CountMap();
    counts.add(PARENTS - 1, 1);
    counts.addAll(read);

    assertThat(IntStream.range(0, PARENTS - 100).allMatch(id -> counts.add(id, -2) == 0)).isTrue();

    assertThat(counts.size()).isEqualTo(100);
    assertThat(counts.capacity()).isLessThanOrEqualTo(201);
    assertThat(IntStream.of(0, PARENTS - 100, PARENTS - 1).map(counts::get))
        .containsExactly(0, 2, 3);
    // Removals that each walk past the rest take over a minute. Other load does not stretch this.
    assertThat(Duration.ofNanos(processorNanos() - began)).isLessThan(Duration.ofSeconds(10));
  }

  private static long processorNanos() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
  }
}
