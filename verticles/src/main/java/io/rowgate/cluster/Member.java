package io.rowgate.cluster;

import io.rowgate.codecs.Text;
import io.rowgate.config.Endpoint;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/**
 * What a node tells its peers about itself.
 *
 * @param serving whether it takes HTTP requests now
 * @param staleness how long its cache can miss a write that it is not told of, in ms; 0 if it has
 *     no cache
 * @param digests the identity of each datasource's database, by the datasource's name
 */
record Member(
    String id, Endpoint http, boolean serving, int staleness, Map<String, String> digests) {

  Member withServing(boolean now) {
    return new Member(id, http, now, staleness, digests);
  }

  boolean sharesDatabasesWith(Member other) {
    return digests.equals(other.digests);
  }

  /** A line for each datasource that keeps this node from working with the other. */
  List<String> differencesFrom(Member other) {
    TreeSet<String> names = new TreeSet<>(digests.keySet());
    names.addAll(other.digests.keySet());
    names.removeIf(name -> digests.getOrDefault(name, "").equals(other.digests.get(name)));
    return names.stream().map(name -> difference(name, other)).toList();
  }

  private String difference(String name, Member other) {
    String here = Text.quote(id);
    String there = Text.quote(other.id);
    String how;
    if (!digests.containsKey(name)) {
      how = "is on node " + there + " but not on " + here;
    } else if (!other.digests.containsKey(name)) {
      how = "is on node " + here + " but not on " + there;
    } else {
      how = "is a different database on node " + here + " than on " + there;
    }
    return "datasource "
        + Text.quote(name)
        + " "
        + how
        + " (datasource_digest differs); a cluster's nodes must share their databases";
  }
}
