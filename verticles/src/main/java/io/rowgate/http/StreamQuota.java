package io.rowgate.http;

import io.rowgate.auth.Identity;
import io.rowgate.codecs.ErrorCode;
import io.rowgate.config.ClientLimits;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Counts the open streams, in all and for each caller. All event loops share it. */
final class StreamQuota {
  private record Holder(Identity.Kind kind, String name) {}

  private final ClientLimits limits;
  private final Map<Holder, Integer> held = new HashMap<>();
  private int total;

  StreamQuota(ClientLimits limits) {
    this.limits = limits;
  }

  /**
   * @return what gives the place back, to be run once; null if the gateway has none left
   * @throws RowgateException if the caller has all that it may have
   */
  synchronized @Nullable Runnable take(Identity identity, String address) {
    Identity.Kind kind = identity.kind();
    Holder holder = new Holder(kind, kind == Identity.Kind.ANONYMOUS ? address : identity.name());
    int most = kind == Identity.Kind.TOKEN ? limits.streamsPerUser() : limits.streamsPerClient();
    if (held.getOrDefault(holder, 0) >= most) {
      throw ErrorCode.TOO_MANY_STREAMS.because(
          "This caller has " + most + " open streams, the limit of server.max_streams_per_caller");
    }
    if (total >= limits.streams()) {
      return null;
    }
    total++;
    held.merge(holder, 1, Integer::sum);
    return () -> giveBack(holder);
  }

  private synchronized void giveBack(Holder holder) {
    total--;
    held.computeIfPresent(holder, (same, count) -> count == 1 ? null : count - 1);
  }
}
