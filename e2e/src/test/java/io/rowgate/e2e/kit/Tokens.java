package io.rowgate.e2e.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.security.PrivateKey;
import java.security.Signature;
import java.util.Base64;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** An issuer of JWTs, with the JDK alone, so that it shares no fault with the gateway's library. */
public final class Tokens {
  public static final String SECRET = "a-signing-secret-of-more-than-32-bytes";

  private Tokens() {}

  /** An {@code auth.jwt} section that accepts these tokens, given where the keys are. */
  public static Map<String, Object> section(String source, Object value) {
    return Map.of("issuer", "https://issuer.example", "audience", "rowgate", source, value);
  }

  /** Valid for an hour, unless the claims, as {@link Json#of} reads them, say otherwise. */
  public static String of(String claims) {
    return withSecret(SECRET, "{alg:'HS256',typ:'JWT'}", claims);
  }

  /** The member {@code exp} of a token that ends in so many seconds, give or take a fraction. */
  public static String expiryIn(long seconds) {
    return "exp:" + (System.currentTimeMillis() / 1000 + seconds);
  }

  public static String withSecret(String secret, String header, String claims) {
    String content = unsigned(header, claims);
    return Unchecked.get(
        () -> {
          Mac mac = Mac.getInstance("HmacSHA256");
          mac.init(new SecretKeySpec(secret.getBytes(UTF_8), mac.getAlgorithm()));
          return content + "." + encode(mac.doFinal(content.getBytes(UTF_8)));
        });
  }

  /** Signs with RS256 or ES256, as fits the key. */
  public static String withKey(PrivateKey key, String keyId, String claims) {
    boolean rsa = key.getAlgorithm().equals("RSA");
    String content =
        unsigned("{alg:'%s',kid:'%s'}".formatted(rsa ? "RS256" : "ES256", keyId), claims);
    return Unchecked.get(
        () -> {
          var signature =
              Signature.getInstance(rsa ? "SHA256withRSA" : "SHA256withECDSAinP1363Format");
          signature.initSign(key);
          signature.update(content.getBytes(UTF_8));
          return content + "." + encode(signature.sign());
        });
  }

  /** The first two parts of a token. A claim that is null is left out. */
  public static String unsigned(String header, String claims) {
    var payload =
        (ObjectNode) Json.of("{iss:'https://issuer.example',aud:'rowgate'," + expiryIn(3600) + "}");
    payload.setAll((ObjectNode) Json.of(claims));
    payload.removeNulls();
    return encode(Json.of(header).toString().getBytes(UTF_8))
        + "."
        + encode(payload.toString().getBytes(UTF_8));
  }

  public static String encode(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }
}
