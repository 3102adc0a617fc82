package io.rowgate.cluster;

import io.rowgate.config.Endpoint;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;

/** What nodes say to each other. Each message may be lost, repeated or late. */
sealed interface PeerMessage {
  void writeTo(DataOutput out) throws IOException;

  /** Introduces the sender and asks for a lease. The time is by the sender's clock. */
  record Hello(long sentAt, Member sender) implements PeerMessage {
    @Override
    public void writeTo(DataOutput out) throws IOException {
      out.writeByte('H');
      out.writeLong(sentAt);
      out.writeUTF(sender.id());
      out.writeUTF(sender.http().host());
      out.writeInt(sender.http().port());
      out.writeBoolean(sender.serving());
      out.writeInt(sender.staleness());
      out.writeInt(sender.digests().size());
      for (Map.Entry<String, String> digest : sender.digests().entrySet()) {
        out.writeUTF(digest.getKey());
        out.writeUTF(digest.getValue());
      }
    }
  }

  /** Answers a {@link Hello}: the sender will tell of every commit after number {@code since}. */
  record Lease(long askedAt, long since) implements PeerMessage {
    @Override
    public void writeTo(DataOutput out) throws IOException {
      out.writeByte('L');
      out.writeLong(askedAt);
      out.writeLong(since);
    }
  }

  /** The rows that one commit made stale, as {@link Coherence.Listener#drop} reads them. */
  @SuppressWarnings("ArrayRecordComponent") // Passed on whole, and never compared.
  record Drop(long commit, byte[] rows) implements PeerMessage {
    @Override
    public void writeTo(DataOutput out) throws IOException {
      out.writeByte('D');
      out.writeLong(commit);
      out.write(rows);
    }
  }

  record Dropped(long commit) implements PeerMessage {
    @Override
    public void writeTo(DataOutput out) throws IOException {
      out.writeByte('A');
      out.writeLong(commit);
    }
  }

  /** The sender will serve nothing more. */
  record Bye() implements PeerMessage {
    @Override
    public void writeTo(DataOutput out) throws IOException {
      out.writeByte('B');
    }
  }

  default byte[] encode() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      writeTo(new DataOutputStream(bytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  static PeerMessage decode(byte[] bytes, int offset, int length) throws IOException {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes, offset, length));
    return switch (in.readByte()) {
      case 'H' -> new Hello(in.readLong(), readMember(in));
      case 'L' -> new Lease(in.readLong(), in.readLong());
      case 'D' -> new Drop(in.readLong(), in.readAllBytes());
      case 'A' -> new Dropped(in.readLong());
      case 'B' -> new Bye();
      default -> throw new IOException("unknown kind of message");
    };
  }

  private static Member readMember(DataInput in) throws IOException {
    String id = in.readUTF();
    Endpoint http = new Endpoint(in.readUTF(), in.readInt());
    boolean serving = in.readBoolean();
    int staleness = in.readInt();
    Map<String, String> digests = new HashMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      digests.put(in.readUTF(), in.readUTF());
    }
    return new Member(id, http, serving, staleness, digests);
  }
}
