package io.rowgate.e2e.faults;

import io.rowgate.e2e.faults.Findings.Kind;
import io.rowgate.e2e.kit.Gateway;
import io.rowgate.e2e.kit.Level;
import io.rowgate.e2e.kit.Scratch;
import io.rowgate.e2e.kit.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs seeds one after another on the same processes, and then checks what those still hold. */
final class Campaign implements AutoCloseable {
  private final Rig.Shape shape;
  private final Path jar;
  private final boolean sparesLastNode;
  private final Findings findings;
  private Rig rig;
  private Level start;

  Campaign(Rig.Shape shape, Path jar, boolean sparesLastNode, Findings findings) {
    this.jar = jar;
    this.shape = shape;
    this.sparesLastNode = sparesLastNode;
    this.findings = findings;
  }

  void run(Scenario scenario) {
    if (rig == null) {
      rig = new Rig(shape, jar, sparesLastNode);
    }
    long began = Clock.now();
    Findings found = Trial.run(scenario, rig);
    boolean passed = found.problems().isEmpty();
    found.count(passed ? "seeds passed" : "seeds failed", 1);
    findings.addAll(found);
    System.out.printf(
        "%s %s (%.1f s)%n", passed ? "ok    " : "FAILED", scenario, (Clock.now() - began) / 1e6);
    if (!passed) {
      found.problems().forEach(problem -> System.out.println("  " + problem));
      keepLogs(scenario);
      // Whatever state it is in must not be held against the next seed.
      discardRig();
    } else if (start == null) {
      start = Level.of(rig.nodes().get(shape.nodes() - 1));
      System.out.println("After the first seed: " + start);
    }
  }

  /** Promise 5: each node is back to where one stood after the first seed. */
  void checkLevels() {
    if (rig == null) {
      return;
    }
    for (Gateway node : rig.nodes()) {
      Level[] last = new Level[1];
      if (!Clock.eventually(
          () -> {
            last[0] = Level.of(node);
            return last[0].isBackTo(start);
          })) {
        findings.add(Kind.LEAK, "A node went from " + start + " to " + last[0]);
      }
      System.out.println("Node at port " + node.port() + ": " + last[0]);
    }
  }

  @Override
  public void close() {
    try {
      checkLevels();
    } finally {
      discardRig();
    }
  }

  private void keepLogs(Scenario scenario) {
    Path folder = Scratch.evidence("seed-" + scenario.seed());
    for (Gateway node : rig.nodes()) {
      Unchecked.run(() -> Files.writeString(folder.resolve(node.port() + ".log"), node.log()));
    }
    System.out.println("  The nodes' logs are in " + folder);
  }

  private void discardRig() {
    if (rig != null) {
      rig.close();
    }
    rig = null;
    start = null;
  }
}
