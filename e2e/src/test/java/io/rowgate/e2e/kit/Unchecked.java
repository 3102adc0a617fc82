package io.rowgate.e2e.kit;

import java.util.concurrent.Callable;

/** Spares tests and their lambdas from declaring exceptions that can only fail them. */
public final class Unchecked {
  /** Work without a result. */
  public interface Action {
    void run() throws Exception;
  }

  private Unchecked() {}

  public static <T> T get(Callable<T> work) {
    try {
      return work.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  public static void run(Action work) {
    get(
        () -> {
          work.run();
          return true;
        });
  }
}
