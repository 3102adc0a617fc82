package io.rowgate.codecs;

import org.jspecify.annotations.Nullable;

/** A failure that a client is told about. It has no stack trace: refusals must stay cheap. */
public final class RowgateException extends RuntimeException {
  private final ErrorCode code;
  private final String message;
  private final int index;

  RowgateException(ErrorCode code, String message, @Nullable Throwable cause, int index) {
    super(message, cause, false, false);
    this.code = code;
    this.message = message;
    this.index = index;
  }

  /** The failure itself if it is one of ours, otherwise an internal error that hides it. */
  public static RowgateException from(Throwable failure) {
    return failure instanceof RowgateException known
        ? known
        : ErrorCode.INTERNAL.because("Internal error; the server's log has the cause", failure);
  }

  public ErrorCode code() {
    return code;
  }

  @Override
  public String getMessage() {
    return message;
  }

  /** The position of the failing operation in a batch, or -1. */
  public int index() {
    return index;
  }

  public RowgateException atIndex(int operation) {
    return new RowgateException(code, message, getCause(), operation);
  }

  public void writeTo(JsonOut out) {
    out.ascii("{\"status_code\":").integer(code.status());
    out.ascii(",\"code\":").text(code.code()).ascii(",\"message\":").text(message);
    if (index >= 0) {
      out.ascii(",\"index\":").integer(index);
    }
    out.raw('}');
  }
}
