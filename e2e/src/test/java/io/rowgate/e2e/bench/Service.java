package io.rowgate.e2e.bench;

import io.rowgate.e2e.kit.Child;
import io.rowgate.e2e.kit.Database;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Http;
import java.util.List;
import java.util.stream.Stream;

/** Something to measure. Services are values: cases that name equal ones share the processes. */
interface Service {
  String label();

  /** The engine of the database that holds its rows. */
  Engine engine();

  /** Where its processes run. */
  default Cores cores() {
    return Cores.SERVER;
  }

  /** Rounds of warm-up that it needs while no HotSpot compiler is at work. */
  default int leastWarmUp() {
    return 1;
  }

  /** Starts the processes, and returns once they listen. */
  Running start(Site site);

  default Case.Side doing(Workload workload) {
    return new Case.Side(label(), this, workload);
  }

  /** A started service. The first process is the one that listens on the port. */
  record Running(Service service, Site site, Http http, List<Child> processes)
      implements AutoCloseable {
    Running(Service service, Site site, int port, List<Child> processes) {
      this(service, site, new Http(port), processes);
    }

    int port() {
      return http.uri("/").getPort();
    }

    Database database() {
      return site.database(service.engine());
    }

    long pid() {
      return processes.get(0).pid();
    }

    /** The service's processes and their workers. */
    List<ProcessHandle> family() {
      return processes.stream()
          .flatMap(child -> ProcessHandle.of(child.pid()).stream())
          .flatMap(process -> Stream.concat(Stream.of(process), process.descendants()))
          .toList();
    }

    @Override
    public void close() {
      processes.forEach(Child::kill);
    }
  }
}
