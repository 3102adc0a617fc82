package io.rowgate.e2e.bench;

import io.rowgate.e2e.bench.Case.Side;
import io.rowgate.e2e.bench.Result.Runs;
import io.rowgate.e2e.bench.Service.Running;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Measures cases one after another. Only the services of the current case are kept alive. */
final class Runner {
  private record Placement(Service service, Site site) {}

  private final Options options;
  private final Site ours;
  private final Site theirs;
  private final Map<Placement, Running> alive = new HashMap<>();

  Runner(Options options) {
    this.options = options;
    ours = new Site(options);
    theirs = new Site(options);
  }

  Result measure(Case subject) {
    System.err.println(subject.name());
    Side peer = subject.peer();
    boolean together =
        peer.service().equals(subject.rowgate().service()) || peer.workload().sharesDatabase();
    var first = new Placement(subject.rowgate().service(), ours);
    var second = new Placement(peer.service(), together ? ours : theirs);
    keepOnly(List.of(first, second));
    try (var rowgate = new Contender(subject.rowgate(), start(first));
        var other = options.noPeer ? null : new Contender(peer, start(second))) {
      var profiler = new Profiler(options.profile, subject.name(), alive.get(first).pid());
      // The sides take turns, so that a drifting machine treats them alike.
      for (int run = 0; run < options.runs; run++) {
        rowgate.measure(profiler::during);
        if (other != null) {
          other.measure(Runnable::run);
        }
      }
      return new Result(subject, rowgate.runs(), other == null ? Runs.NONE : other.runs(), "");
    } catch (RuntimeException | AssertionError e) {
      System.err.println("  failed: " + e);
      alive.values().forEach(running -> System.err.print(running.processes().get(0).log()));
      keepOnly(List.of());
      return new Result(subject, Runs.NONE, Runs.NONE, e.toString());
    }
  }

  private Running start(Placement placement) {
    Cores.BOTH.enter();
    return alive.computeIfAbsent(placement, p -> p.service().start(p.site()));
  }

  private void keepOnly(List<Placement> wanted) {
    for (Placement placement : List.copyOf(alive.keySet())) {
      if (!wanted.contains(placement)) {
        alive.remove(placement).close();
      }
    }
  }
}
