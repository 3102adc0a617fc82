package io.rowgate.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code auth.jwt} section. Exactly one of its sources of keys is set.
 *
 * @param algorithm that of the secret or the public key
 * @param defaultRole for tokens that have no roles claim
 */
public record JwtConfig(
    @Nullable Secret secret,
    @Nullable String publicKey,
    @Nullable String jwksFile,
    @Nullable String jwksUrl,
    int jwksRefreshMs,
    String algorithm,
    String issuer,
    String audience,
    String rolesClaim,
    @Nullable String defaultRole) {

  /** RFC 7518 asks for this much: whoever holds one token can guess at the secret offline. */
  private static final int SHORTEST_SECRET = 32;

  static JwtConfig read(Section section) {
    Secret secret = section.secret("secret");
    boolean shared = section.has("secret") || section.has("secret_env");
    JwtConfig config =
        new JwtConfig(
            secret,
            section.has("public_key") ? section.requiredFile("public_key") : null,
            section.has("jwks_file") ? section.requiredFile("jwks_file") : null,
            section.optionalString("jwks_url"),
            section.integer("jwks_refresh_ms", 300_000, 100, 86_400_000),
            section.string("algorithm", shared ? "HS256" : "RS256"),
            section.requiredString("issuer"),
            section.requiredString("audience"),
            section.string("roles_claim", "role"),
            section.optionalString("default_role"));
    long others = Stream.of("public_key", "jwks_file", "jwks_url").filter(section::has).count();
    if (others != (shared ? 0 : 1)) {
      section.problem("secret", "give exactly one of secret, public_key, jwks_url and jwks_file");
    }
    if (secret != null && secret.value().getBytes(UTF_8).length < SHORTEST_SECRET) {
      section.problem("secret", "must be at least " + SHORTEST_SECRET + " bytes long");
    }
    if (!config.algorithm.matches(shared ? "HS(256|384|512)" : "[RPE]S(256|384|512)|EdDSA")) {
      section.problem(
          "algorithm",
          shared
              ? "must be HS256, HS384 or HS512 for a secret"
              : "must be EdDSA, or RS, PS or ES with 256, 384 or 512, for a public key");
    }
    if (config.jwksUrl != null && !isProtected(config.jwksUrl)) {
      section.problem("jwks_url", "must be an https URL, or an http URL of a loopback address");
    }
    return config;
  }

  private static boolean isProtected(String url) {
    try {
      URI uri = new URI(url);
      return uri.getHost() != null
          && ("https".equals(uri.getScheme())
              || ("http".equals(uri.getScheme()) && ServerConfig.isLoopback(uri.getHost())));
    } catch (URISyntaxException e) {
      return false;
    }
  }
}
