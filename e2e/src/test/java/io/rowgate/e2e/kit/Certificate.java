package io.rowgate.e2e.kit;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** This JVM's self-signed certificate for the loopback address, as PEM files. */
public final class Certificate {
  private static final String PASSWORD = "test-only";
  private static final Path FOLDER = Scratch.folder("tls");
  private static final KeyStore STORE = Unchecked.get(Certificate::make);

  private Certificate() {}

  public static Path cert() {
    return FOLDER.resolve("cert.pem");
  }

  public static Path key() {
    return FOLDER.resolve("key.pem");
  }

  /** A context that trusts this certificate alone. */
  public static SSLContext trust() {
    return Unchecked.get(
        () -> {
          var managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
          managers.init(STORE);
          SSLContext context = SSLContext.getInstance("TLS");
          context.init(null, managers.getTrustManagers(), null);
          return context;
        });
  }

  public static String pem(String label, byte[] der) {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    return "-----BEGIN %s-----\n%s\n-----END %s-----\n".formatted(label, body, label);
  }

  private static KeyStore make() throws Exception {
    Path file = FOLDER.resolve("store.p12");
    var command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/keytool"));
    String options = "-genkeypair -keyalg EC -alias gateway -dname CN=localhost -validity 2";
    command.addAll(List.of(options.split(" ")));
    command.addAll(List.of("-ext", "san=ip:127.0.0.1,dns:localhost", "-storepass", PASSWORD));
    command.addAll(List.of("-keystore", file.toString()));
    Child.run(command.toArray(String[]::new));
    KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    Files.writeString(cert(), pem("CERTIFICATE", store.getCertificate("gateway").getEncoded()));
    Files.writeString(
        key(), pem("PRIVATE KEY", store.getKey("gateway", PASSWORD.toCharArray()).getEncoded()));
    return store;
  }
}
