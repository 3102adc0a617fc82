package io.rowgate.e2e.bench;

import io.rowgate.e2e.bench.Case.Side;
import io.rowgate.e2e.bench.Result.Runs;
import io.rowgate.e2e.bench.Service.Running;
import io.rowgate.e2e.bench.Workload.Trial;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Measures cases one after another. Only the services of the current case are kept alive. */
final class Runner {
  private static final double JIT_AT_REST = 0.05;
  private static final double JIT_WORTH_A_NOTE = 0.10;
  private static final double GENERATOR_AT_LIMIT = 0.90;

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
    try (var rowgate = new Contender(subject.rowgate(), first);
        var other = options.noPeer ? null : new Contender(peer, second)) {
      var profiler = new Profiler(options.profile, subject.name(), rowgate.target.pid());
      // The sides take turns, so that a drifting machine treats them alike.
      for (int run = 0; run < options.runs; run++) {
        rowgate.trial.reset();
        profiler.during(rowgate::measure);
        if (other != null) {
          other.trial.reset();
          other.measure();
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

  private void keepOnly(List<Placement> wanted) {
    for (Placement placement : List.copyOf(alive.keySet())) {
      if (!wanted.contains(placement)) {
        alive.remove(placement).close();
      }
    }
  }

  /** One side of a case: started, prepared and warm. */
  private final class Contender implements AutoCloseable {
    private final Side side;
    private final Running target;
    private final Trial trial;
    private final List<Sample> samples = new ArrayList<>();

    Contender(Side side, Placement placement) {
      this.side = side;
      Cores.BOTH.enter();
      target = alive.computeIfAbsent(placement, p -> p.service().start(p.site()));
      trial = side.workload().prepare(target);
      side.service().cores().client().enter();
      try {
        warmUp();
      } catch (RuntimeException e) {
        trial.close();
        throw e;
      }
    }

    private void warmUp() {
      var jvms = new ArrayList<>(target.family());
      jvms.add(ProcessHandle.current());
      long start = System.nanoTime();
      boolean cold = true;
      for (int rounds = 1; cold && System.nanoTime() - start < options.warmUp * 1e9; rounds++) {
        trial.reset();
        long jit = Usage.jitCpu(jvms);
        long round = System.nanoTime();
        trial.warmUp();
        cold =
            rounds < side.service().leastWarmUp()
                || Usage.jitCpu(jvms) - jit > JIT_AT_REST * (System.nanoTime() - round);
      }
      System.err.printf("  %s: warm-up %.0f s%n", side.label(), (System.nanoTime() - start) / 1e9);
    }

    void measure() {
      var processes = new ArrayList<>(target.family());
      processes.addAll(target.site().server(side.service().engine()));
      var watch = Rowgate.watch(target);
      long jit = Usage.jitCpu(processes);
      long client = Usage.clientCpu();
      long cpu = Usage.cpu(processes);
      long start = System.nanoTime();
      Sample sample = trial.run(options.seconds);
      double elapsed = (double) (System.nanoTime() - start);
      sample = sample.costing(Usage.cpu(processes) - cpu);
      double clientShare = (Usage.clientCpu() - client) / elapsed;
      double jitShare = (Usage.jitCpu(processes) - jit) / elapsed;
      if (sample.operations() > 0) {
        if (clientShare > GENERATOR_AT_LIMIT) {
          sample = sample.noting("client at %.0f%% of a core".formatted(100 * clientShare));
        }
        if (jitShare > JIT_WORTH_A_NOTE) {
          sample = sample.noting("JIT took %.0f%% of a core".formatted(100 * jitShare));
        }
        sample = watch.apply(sample);
      }
      samples.add(sample);
      System.err.printf(
          "  %s: %s (client %.0f%%) %s%n",
          side.label(),
          Report.number(sample.figure()),
          100 * clientShare,
          String.join("; ", sample.notes()));
    }

    Runs runs() {
      return new Runs(samples);
    }

    @Override
    public void close() {
      trial.close();
    }
  }
}
