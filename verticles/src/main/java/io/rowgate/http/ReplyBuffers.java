package io.rowgate.http;

import io.netty.buffer.AbstractByteBufAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;

/**
 * The allocator of one event loop's connections. Netty puts a body into the buffer of its head if
 * there is room, and one buffer costs it and the kernel less to send than two.
 */
final class ReplyBuffers extends AbstractByteBufAllocator {
  private ByteBufAllocator pool = ByteBufAllocator.DEFAULT;
  private int bodyBytes;

  ReplyBuffers() {
    super(true);
  }

  /** Stands in front of the channel's allocator, which all of a server's channels share. */
  void serve(Channel channel) {
    pool = channel.alloc();
    channel.config().setAllocator(this);
  }

  /** Sends a small reply in one buffer. */
  void send(HttpServerResponse response, int status, Buffer json) {
    bodyBytes = json.length();
    Responses.send(response, status, json);
    bodyBytes = 0;
  }

  @Override
  public ByteBuf buffer(int capacity) {
    int withBody = capacity + bodyBytes;
    bodyBytes = 0;
    return pool.buffer(withBody);
  }

  @Override
  public boolean isDirectBufferPooled() {
    return pool.isDirectBufferPooled();
  }

  @Override
  protected ByteBuf newHeapBuffer(int capacity, int maxCapacity) {
    return pool.heapBuffer(capacity, maxCapacity);
  }

  @Override
  protected ByteBuf newDirectBuffer(int capacity, int maxCapacity) {
    return pool.directBuffer(capacity, maxCapacity);
  }
}
