package io.rowgate.http.connection;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.rowgate.codecs.JsonOut;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.PromiseInternal;
import org.jspecify.annotations.Nullable;

/**
 * Writes the chunks of an HTTP/1.1 response past Netty's encoder, each as one buffer. The encoder
 * makes three of each, which costs a sixth of a small event's delivery. It is for the connection's
 * event loop, while the response is open and Vert.x holds nothing of it that is unsent.
 */
public final class ChunkWriter {
  private static final int CRLF = '\r' << Byte.SIZE | '\n';

  private final ContextInternal context;
  private final ChannelHandlerContext encoder;

  private ChunkWriter(ContextInternal context, ChannelHandlerContext encoder) {
    this.context = context;
    this.encoder = encoder;
  }

  /** Null for a version of HTTP that has no chunks, and for a connection that has closed. */
  public static @Nullable ChunkWriter of(HttpServerRequest request, Context context) {
    ChannelHandlerContext encoder =
        request.version() == HttpVersion.HTTP_1_1
            ? ClientConnection.channelOf(request.connection())
                .pipeline()
                .context(HttpResponseEncoder.class)
            : null;
    return encoder == null ? null : new ChunkWriter((ContextInternal) context, encoder);
  }

  /**
   * Completes when the bytes have left the process.
   *
   * @param data not empty, since such a chunk would end the response
   */
  public Future<Void> write(JsonOut data) {
    String size = Integer.toHexString(data.size());
    ByteBuf chunk = encoder.alloc().directBuffer(size.length() + data.size() + 2 * Short.BYTES);
    chunk.writeCharSequence(size, US_ASCII);
    chunk.writeShort(CRLF).writeBytes(data.array(), 0, data.size()).writeShort(CRLF);
    PromiseInternal<Void> sent = context.promise();
    encoder.writeAndFlush(chunk).addListener(sent);
    return sent.future();
  }
}
