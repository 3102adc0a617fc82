package io.rowgate.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * The SHA-256 of a credential. Credentials are looked up and compared only in this form, so the
 * time that it takes says nothing about how much of a guess was right.
 */
record Digest(long first, long second, long third, long fourth) {
  private static final ThreadLocal<MessageDigest> SHA_256 =
      ThreadLocal.withInitial(DigestUtils::getSha256Digest);

  static Digest of(String credential) {
    ByteBuffer hash = ByteBuffer.wrap(SHA_256.get().digest(credential.getBytes(UTF_8)));
    return new Digest(hash.getLong(), hash.getLong(), hash.getLong(), hash.getLong());
  }
}
