package io.rowgate.codecs;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.MessageCodec;

/** Passes immutable records over the event bus as they are, within one process. */
public final class LocalCodec<T> implements MessageCodec<T, T> {
  private final String name;

  private LocalCodec(Class<T> type) {
    name = type.getName();
  }

  /** Makes {@code type}, or each record of a sealed {@code type}, sendable with no options. */
  public static <T> void register(EventBus bus, Class<T> type) {
    if (type.isSealed()) {
      for (Class<?> permitted : type.getPermittedSubclasses()) {
        register(bus, permitted);
      }
      return;
    }
    // Rowgate may be deployed again in the same Vert.x, which refuses a second registration.
    bus.unregisterDefaultCodec(type);
    bus.registerDefaultCodec(type, new LocalCodec<>(type));
  }

  @Override
  public T transform(T message) {
    return message;
  }

  @Override
  public void encodeToWire(Buffer buffer, T message) {
    throw localOnly();
  }

  @Override
  public T decodeFromWire(int position, Buffer buffer) {
    throw localOnly();
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public byte systemCodecID() {
    return -1;
  }

  private UnsupportedOperationException localOnly() {
    return new UnsupportedOperationException(name + " cannot leave the process; send a JsonObject");
  }
}
