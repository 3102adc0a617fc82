package io.rowgate.mysql.binlog;

import io.rowgate.feed.Position;

/** A place in the binary log: the number in a file's name, and an offset in that file. */
record Place(long file, long offset) implements Comparable<Place> {
  /** Each file opens with four magic bytes. */
  static final long FIRST_OFFSET = 4;

  static Place of(String fileName, long offset) {
    return new Place(Long.parseLong(fileName.substring(fileName.lastIndexOf('.') + 1)), offset);
  }

  static Place of(Position position) {
    return new Place(position.segment(), position.offset());
  }

  Place startOfFile() {
    return new Place(file, FIRST_OFFSET);
  }

  boolean isBefore(Place other) {
    return compareTo(other) < 0;
  }

  @Override
  public int compareTo(Place other) {
    return file == other.file ? Long.compare(offset, other.offset) : Long.compare(file, other.file);
  }
}
