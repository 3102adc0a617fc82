package io.rowgate.e2e.binlog;

import io.rowgate.e2e.kit.Engine;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests that share one {@link Scene} on each shared server, each with tables of its own. */
@ParameterizedClass
@MethodSource(Engine.SERVERS)
abstract class OnScene {
  static Scene scene;

  @Parameter Engine engine;

  @BeforeParameterizedClassInvocation
  static void open(Engine engine) {
    scene = new Scene(engine.newDatabase());
  }

  @AfterParameterizedClassInvocation
  static void close() {
    scene.close();
  }

  /** Also when a test has failed, the next gets a new session and no leftover event. */
  @AfterEach
  void settle() {
    scene.db.close();
    scene.run();
  }

  /** Runs a test with a global setting, which new sessions take up, and then puts it back. */
  static void withGlobal(String variable, String value, Runnable test) {
    scene.db.sql("SET GLOBAL " + variable + " = " + value).close();
    try {
      test.run();
    } finally {
      scene.db.sql("SET GLOBAL " + variable + " = DEFAULT");
    }
  }
}
