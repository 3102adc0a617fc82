package io.rowgate.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowgate.sqlite.DemoDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/**
 * A short run that loads the classes of a real one. The launcher has the JVM archive them, which
 * halves the time of every later start. It takes the jar, the demo's SQL and a scratch folder.
 */
public final class Rehearsal {
  /** What a start needs for a database server, which cannot be rehearsed without one. */
  private static final String UNREHEARSED =
      "(io/rowgate|com/mysql/cj(?!/x)|com/github/shyiko|io/vertx/(jdbc|sql)client"
          + "|sun/security/(ssl|provider|x509|rsa|util|ec|jca)|com/sun/crypto|javax/(crypto|net))/.*";

  private static final List<String> REQUESTS =
      List.of(
          "select {'table':'user_scores','where':{'column':'user_id','value':1}}",
          "update {'table':'user_scores','set':{'score':1},'where':{'column':'user_id','value':1}}",
          "insert {'table':'user_scores','values':{'user_id':1}}",
          "query {'table':'user_scores'}");

  private Rehearsal() {}

  public static void main(String[] args) throws IOException, SQLException {
    String database = Path.of(args[2], "rehearsal.db").toString();
    DemoDatabase.main(new String[] {args[1], database});
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Main.main(new String[] {"run", database, "--port", String.valueOf(port)});
    try (FileSystem jar = FileSystems.newFileSystem(Path.of(args[0]))) {
      for (String request : REQUESTS) {
        send(port, request.replace('\'', '"').split(" ", 2));
      }
      loadClasses(jar.getPath("/"));
      for (String module : List.of("java.base", "jdk.crypto.ec")) {
        loadClasses(FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules", module));
      }
    } finally {
      System.exit(0);
    }
  }

  private static void send(int port, String[] operationAndBody) throws IOException {
    String request =
        "POST /api/v1/%s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s"
            .formatted(operationAndBody[0], operationAndBody[1].length(), operationAndBody[1]);
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout(10_000);
      socket.getOutputStream().write(request.getBytes(UTF_8));
      socket.getInputStream().readAllBytes();
    }
  }

  private static void loadClasses(Path root) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      files
          .map(file -> root.relativize(file).toString())
          .filter(name -> name.endsWith(".class") && name.matches(UNREHEARSED))
          .forEach(name -> load(name.replaceFirst("\\.class$", "").replace('/', '.')));
    }
  }

  private static void load(String name) {
    try {
      Class.forName(name, false, Rehearsal.class.getClassLoader());
    } catch (ClassNotFoundException | LinkageError needsAnOptionalLibrary) {
      // Then a real run does not load it either.
    }
  }
}
