package io.rowgate.metrics;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;

/**
 * Rowgate's meters, under the configured prefix. The code that is measured only adds to a {@link
 * LongAdder}; Micrometer reads it when someone asks. Tags are given as name, value, name, value.
 */
public final class Metrics {
  private record Reading(String name, Tags tags, DoubleSupplier value) {}

  private final MeterRegistry registry;
  private final String prefix;
  private final List<Reading> readings = new CopyOnWriteArrayList<>();

  public Metrics(MeterRegistry registry, String prefix) {
    this.registry = registry;
    this.prefix = prefix + "_";
  }

  /** A new counter; its name ends in {@code _total}. */
  public LongAdder counter(String name, String... tags) {
    LongAdder count = new LongAdder();
    counter(name, count::sum, tags);
    return count;
  }

  public void counter(String name, DoubleSupplier value, String... tags) {
    FunctionCounter.builder(prefix + name, keep(name, value, tags), DoubleSupplier::getAsDouble)
        .tags(tags)
        .register(registry);
  }

  public void gauge(String name, DoubleSupplier value, String... tags) {
    Gauge.builder(prefix + name, keep(name, value, tags), DoubleSupplier::getAsDouble)
        .tags(tags)
        .register(registry);
  }

  /** The present values of the meters that have this name and all of these tags. */
  public DoubleStream read(String name, String... tags) {
    List<?> wanted = Tags.of(tags).stream().toList();
    return readings.stream()
        .filter(r -> r.name.equals(name) && r.tags.stream().toList().containsAll(wanted))
        .mapToDouble(reading -> reading.value.getAsDouble());
  }

  /** Micrometer holds a meter's source only weakly. */
  private DoubleSupplier keep(String name, DoubleSupplier value, String... tags) {
    readings.add(new Reading(name, Tags.of(tags), value));
    return value;
  }
}
