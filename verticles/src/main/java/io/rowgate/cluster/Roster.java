package io.rowgate.cluster;

import io.rowgate.codecs.Text;
import java.util.List;

/**
 * One view of the group, as this node knows it.
 *
 * @param members those who have introduced themselves, this node included, the oldest first
 * @param complete whether all have
 */
record Roster(long viewId, Member self, List<Member> members, boolean complete) {

  /** The members that work on the same databases as this node, itself included. */
  List<Member> partners() {
    return members.stream().filter(self::sharesDatabasesWith).toList();
  }

  /**
   * Why this node must not serve; empty if it may. The group's databases are those of most of its
   * serving nodes, or else of the oldest.
   */
  List<String> objections() {
    Member leader = members.get(0);
    for (Member member : members) {
      if (support(member) > support(leader)) {
        leader = member;
      }
    }
    if (!self.sharesDatabasesWith(leader)) {
      return self.differencesFrom(leader);
    }
    Member holder = partners().stream().filter(m -> m.id().equals(self.id())).findFirst().get();
    return holder.http().equals(self.http())
        ? List.of()
        : List.of("node_id " + Text.quote(self.id()) + " is taken by the node at " + holder.http());
  }

  private long support(Member member) {
    return members.stream().filter(Member::serving).filter(member::sharesDatabasesWith).count();
  }
}
