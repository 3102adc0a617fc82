package io.rowgate.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.apache.commons.codec.digest.MurmurHash3;

/** The consistent-hash ring that nodes and clients share. Positions are unsigned 32-bit numbers. */
final class Ring {
  static final int POINTS_PER_NODE = 100;

  record Point(long position, String nodeId) {
    static Point of(String nodeId, int index) {
      return new Point(hash(index, nodeId), nodeId);
    }
  }

  private final long[] positions;
  private final String[] owners;

  Ring(List<Point> unsorted) {
    // Byte order, unlike that of Java's strings, is the same in every client's language.
    Comparator<Point> order =
        Comparator.comparingLong(Point::position)
            .thenComparing(point -> point.nodeId.getBytes(UTF_8), Arrays::compareUnsigned);
    List<Point> points = unsorted.stream().sorted(order).toList();
    positions = points.stream().mapToLong(Point::position).toArray();
    owners = points.stream().map(Point::nodeId).toArray(String[]::new);
  }

  static Ring of(Collection<String> nodeIds) {
    List<Point> points = new ArrayList<>();
    for (String nodeId : nodeIds) {
      for (int index = 0; index < POINTS_PER_NODE; index++) {
        points.add(Point.of(nodeId, index));
      }
    }
    return new Ring(points);
  }

  /** The node of the first point at or above the position, wrapping round. */
  String owner(long position) {
    int found = Arrays.binarySearch(positions, position);
    int first = found < 0 ? -found - 1 : found;
    while (first > 0 && positions[first - 1] == position) {
      first--;
    }
    return owners[first % owners.length];
  }

  /** Hashes each text after its length, and then the number. */
  static long hash(int number, String... texts) {
    byte[][] encoded = new byte[texts.length][];
    int length = Integer.BYTES;
    for (int i = 0; i < texts.length; i++) {
      encoded[i] = texts[i].getBytes(UTF_8);
      length += Integer.BYTES + encoded[i].length;
    }
    ByteBuffer data = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
    for (byte[] text : encoded) {
      data.putInt(text.length).put(text);
    }
    return Integer.toUnsignedLong(MurmurHash3.hash32x86(data.putInt(number).array()));
  }
}
