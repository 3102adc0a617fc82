package io.rowgate.mysql.binlog;

import io.rowgate.codecs.Row;
import io.rowgate.feed.source.Cascade.Children;
import io.rowgate.mysql.binlog.protocol.BinlogOffset;
import io.rowgate.plan.EncodedCell;
import io.rowgate.plan.KeyClasses;
import io.rowgate.schema.Column;
import io.rowgate.schema.SideEffects.ForeignKey;
import io.rowgate.schema.Table;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * For one foreign key, how many children each parent has at most. Counting too many is safe: it
 * only proves less. Where the key compares loosely, children are counted both by their class and by
 * their exact spelling. For one thread at a time.
 */
final class ChildTally {
  final ForeignKey key;
  final Table child;
  final KeyClasses classes;
  private final boolean exact;
  private final CountMap counts = new CountMap();

  /** The children that may belong to any parent. */
  private long unclassed;

  private @Nullable BinlogOffset completeFrom;

  ChildTally(ForeignKey key, Table child, KeyClasses classes) {
    this.key = key;
    this.child = child;
    this.classes = classes;
    exact = classes.isExact();
  }

  int size() {
    return counts.size();
  }

  /** Whether it has every child that there was at this boundary. */
  boolean isCompleteAt(BinlogOffset boundary) {
    return completeFrom != null && !boundary.isBefore(completeFrom);
  }

  /** Adds the children that a read of the table found, which ended before this boundary. */
  void complete(ChildTally read, BinlogOffset boundary) {
    counts.addAll(read.counts);
    unclassed += read.unclassed;
    completeFrom = boundary;
  }

  /**
   * @param holders the row's columns that hold the key's values
   * @return false if more were taken away than it had, so that it must have missed some
   */
  boolean add(Row row, List<Column> holders, int children) {
    if (exact && holders.size() == 1 && row.value(holders.get(0).index()) instanceof Long whole) {
      return count(whole, children);
    }
    String keyClass = classes.of(row, holders);
    if (keyClass == null) {
      unclassed += children;
      return unclassed >= 0;
    }
    return keyClass.equals(KeyClasses.NO_PARENT)
        || (count(hash(keyClass), children) && (exact || count(spelling(row, holders), children)));
  }

  Children judge(Row parent, List<Column> holders) {
    String keyClass = classes.of(parent, holders);
    if (keyClass == null || unclassed > 0) {
      return Children.UNKNOWN;
    }
    int alike = spelledAs(parent, holders);
    int all = exact ? alike : counts.get(hash(keyClass));
    return all == 0 ? Children.NONE : all == alike ? Children.SPELLED_ALIKE : Children.UNKNOWN;
  }

  /** How many children hold exactly the parent's values. */
  int spelledAs(Row parent, List<Column> holders) {
    if (!exact) {
      return counts.get(spelling(parent, holders));
    }
    return counts.get(
        holders.size() == 1 && parent.value(holders.get(0).index()) instanceof Long whole
            ? whole
            : hash(Objects.requireNonNull(classes.of(parent, holders))));
  }

  private boolean count(long id, int more) {
    return counts.add(id, more) >= 0;
  }

  private static long spelling(Row row, List<Column> holders) {
    StringBuilder text = new StringBuilder();
    holders.forEach(column -> text.append('\0').append(EncodedCell.of(row, column.index()).text()));
    return hash(text.toString());
  }

  /** 62 bits of a digest, so that long keys take no more room than integers. */
  private static long hash(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).getLeastSignificantBits();
  }
}
