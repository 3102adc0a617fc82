package io.rowgate.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowgate.config.Secret;
import java.io.DataInput;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.apache.commons.codec.digest.DigestUtils;
import org.jgroups.Address;
import org.jgroups.conf.ClassConfigurator;
import org.jgroups.protocols.TCP;
import org.slf4j.LoggerFactory;

/**
 * JGroups' TCP with every frame under AES-GCM. JGroups' own SYM_ENCRYPT will not do: it leaves
 * headers and empty messages unprotected, and a frame is parsed before it gets there.
 */
final class SealedTcp extends TCP {
  /** Long enough that random ones never repeat. */
  private static final int NONCE_BYTES = 16;

  private static final int TAG_BITS = 128;

  private final SecretKeySpec key;
  private final SecureRandom random = new SecureRandom();
  private volatile long nextWarning = System.nanoTime();

  SealedTcp(Secret secret) {
    key = new SecretKeySpec(DigestUtils.sha256(secret.value().getBytes(UTF_8)), "AES");
    setId(ClassConfigurator.getProtocolId(TCP.class));
  }

  @Override
  public void send(Address to, byte[] data, int offset, int length) throws Exception {
    byte[] nonce = new byte[NONCE_BYTES];
    random.nextBytes(nonce);
    byte[] frame = Arrays.copyOf(nonce, NONCE_BYTES + length + TAG_BITS / Byte.SIZE);
    cipher(Cipher.ENCRYPT_MODE, frame, 0).doFinal(data, offset, length, frame, NONCE_BYTES);
    super.send(to, frame, 0, frame.length);
  }

  @Override
  public void receive(Address from, DataInput in, int length) throws IOException {
    byte[] frame = new byte[length];
    in.readFully(frame);
    receive(from, frame, 0, length);
  }

  @Override
  public void receive(Address from, byte[] frame, int offset, int length) {
    byte[] data;
    try {
      Cipher cipher = cipher(Cipher.DECRYPT_MODE, frame, offset);
      data = cipher.doFinal(frame, offset + NONCE_BYTES, length - NONCE_BYTES);
    } catch (GeneralSecurityException | RuntimeException forged) {
      if (System.nanoTime() - nextWarning >= 0) {
        nextWarning = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
        LoggerFactory.getLogger(Group.class)
            .warn("Ignoring {}, which does not have this cluster's secret", from);
      }
      return;
    }
    super.receive(from, data, 0, data.length);
  }

  private Cipher cipher(int mode, byte[] frame, int offset) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, key, new GCMParameterSpec(TAG_BITS, frame, offset, NONCE_BYTES));
    return cipher;
  }
}
