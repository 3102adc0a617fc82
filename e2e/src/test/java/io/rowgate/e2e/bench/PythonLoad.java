package io.rowgate.e2e.bench;

import io.rowgate.e2e.bench.Service.Running;
import io.rowgate.e2e.kit.Scratch;
import java.util.Map;

/** One Python thread; the words are those of {@code e2e/peers/python/load.py}. */
record PythonLoad(String client, String operation) implements Workload {
  @Override
  public Trial prepare(Running target) {
    Requests.select(Table.USERS).cached().prepare(target);
    var sdk = Map.of("PYTHONPATH", Scratch.project().resolve("sdk-python/src").toString());
    return seconds ->
        Sample.reportedBy(
            Cores.CLIENT.start(
                sdk,
                "python3",
                "-B",
                Peers.file("python/load.py"),
                client,
                operation,
                target.port(),
                seconds,
                Table.FIRST_KEY,
                Table.USERS.rows()));
  }
}
