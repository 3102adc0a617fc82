package io.rowgate.e2e.faults;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/** What the clients of one seed did and saw. They all add to it; it is judged when they end. */
final class Ledger {
  /** An account, its note, and a gauge. */
  record Family(OwnedRow account, OwnedRow note, OwnedRow gauge) {}

  private final Tables tables;
  private final Tally tally;
  private final List<History> histories = new CopyOnWriteArrayList<>();
  private final Queue<Read> reads = new ConcurrentLinkedQueue<>();
  private final AtomicLong families = new AtomicLong();
  private final Findings findings = new Findings();

  Ledger(Tables tables) {
    this.tables = tables;
    tally = new Tally(tables.tally());
    histories.add(tally);
  }

  Family newFamily() {
    long number = families.incrementAndGet();
    var family =
        new Family(
            new OwnedRow(tables.account(), number),
            new OwnedRow(tables.note(), number),
            new OwnedRow(tables.gauge(), number));
    histories.addAll(List.of(family.account, family.note, family.gauge));
    return family;
  }

  History anyRow(Random random) {
    return histories.get(random.nextInt(histories.size()));
  }

  List<History> histories() {
    return new ArrayList<>(histories);
  }

  Tally tally() {
    return tally;
  }

  Queue<Read> reads() {
    return reads;
  }

  Findings findings() {
    return findings;
  }
}
