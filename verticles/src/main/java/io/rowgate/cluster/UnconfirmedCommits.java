package io.rowgate.cluster;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jgroups.Address;

/**
 * The commits whose acknowledgement waits for peers, under the lock of {@link Coherence}. Each has
 * requests waiting for it, whose number is bounded. Times are in nanoseconds.
 */
final class UnconfirmedCommits {
  record Commit(
      PeerMessage.Drop drop,
      Set<Address> waitingFor,
      long sentAt,
      long deadline,
      Runnable acknowledge) {}

  private final Map<Long, Commit> byNumber = new HashMap<>();

  void add(Commit commit) {
    byNumber.put(commit.drop.commit(), commit);
  }

  /** Gives the commit if this peer was the last that it waited for. */
  List<Commit> confirm(long number, Address peer) {
    Commit commit = byNumber.get(number);
    if (commit == null || !commit.waitingFor.remove(peer) || !commit.waitingFor.isEmpty()) {
      return List.of();
    }
    byNumber.remove(number);
    return List.of(commit);
  }

  /** Takes those that are overdue, or that wait for none of these peers. */
  List<Commit> takeSettled(Set<Address> peers, long now) {
    List<Commit> settled = new ArrayList<>();
    for (Commit commit : byNumber.values()) {
      commit.waitingFor.retainAll(peers);
      if (commit.waitingFor.isEmpty() || now - commit.deadline >= 0) {
        settled.add(commit);
      }
    }
    settled.forEach(commit -> byNumber.remove(commit.drop.commit()));
    return settled;
  }

  void repeatSentBy(long time, BiConsumer<Address, PeerMessage> sender) {
    for (Commit commit : byNumber.values()) {
      if (time - commit.sentAt >= 0) {
        commit.waitingFor.forEach(peer -> sender.accept(peer, commit.drop));
      }
    }
  }
}
