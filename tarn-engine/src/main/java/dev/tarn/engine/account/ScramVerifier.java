package dev.tarn.engine.account;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * What SCRAM-SHA-256 (RFC 5802, RFC 7677) keeps of a password: enough to check it, not to log in.
 */
public final class ScramVerifier {
  static final int ITERATIONS = 4096;
  static final int SALT_BYTES = 16;

  private static final int KEY_BYTES = 32;
  private static final String HMAC = "HmacSHA256";
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final Pattern STORED =
      Pattern.compile(
          "SCRAM-SHA-256\\$([1-9]\\d{0,5}):([A-Za-z0-9+/]{2,200}=*)"
              + "\\$([A-Za-z0-9+/]{43}=):([A-Za-z0-9+/]{43}=)");
  private static final Pattern SPACES = Pattern.compile("[\\p{Zs}\\x{200B}]");
  private static final Pattern INVISIBLE =
      Pattern.compile(
          "[\\xAD\\x{34F}\\x{1806}\\x{180B}-\\x{180D}\\x{200C}\\x{200D}\\x{2060}"
              + "\\x{FE00}-\\x{FE0F}\\x{FEFF}]");
  // Emoji and most else beyond the basic plane were unassigned in the Unicode of SASLprep.
  private static final Pattern PROHIBITED =
      Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}\\x{FFFC}\\x{FFFD}\\x{1E000}-\\x{1FFFF}]");

  private final int iterations;
  private final byte[] salt;
  private final byte[] storedKey;
  private final byte[] serverKey;

  private ScramVerifier(int iterations, byte[] salt, byte[] storedKey, byte[] serverKey) {
    this.iterations = iterations;
    this.salt = salt;
    this.storedKey = storedKey;
    this.serverKey = serverKey;
  }

  /**
   * Takes a password, or a verifier that the client made itself, as psql's {@code \password} does.
   */
  public static ScramVerifier of(String password) {
    ScramVerifier verifier =
        parse(password).orElseGet(() -> derive(password, randomBytes(SALT_BYTES), ITERATIONS));
    if (verifier.matches("")) {
      throw new TarnException(ErrorCode.INVALID_VALUE, "A password cannot be empty");
    }
    return verifier;
  }

  /** One that no password matches, and that looks like any other to whoever tries. */
  static ScramVerifier unmatchable(byte[] salt) {
    return new ScramVerifier(ITERATIONS, salt, randomBytes(KEY_BYTES), randomBytes(KEY_BYTES));
  }

  /** Reads PostgreSQL's stored form. */
  static Optional<ScramVerifier> parse(String text) {
    Matcher parts = STORED.matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    Base64.Decoder base64 = Base64.getDecoder();
    try {
      return Optional.of(
          new ScramVerifier(
              Integer.parseInt(parts.group(1)),
              base64.decode(parts.group(2)),
              base64.decode(parts.group(3)),
              base64.decode(parts.group(4))));
    } catch (IllegalArgumentException badPadding) {
      return Optional.empty();
    }
  }

  String stored() {
    Base64.Encoder base64 = Base64.getEncoder();
    return "SCRAM-SHA-256$"
        + (iterations + ":" + salt())
        + ("$" + base64.encodeToString(storedKey))
        + (":" + base64.encodeToString(serverKey));
  }

  public int iterations() {
    return iterations;
  }

  /** In Base64. */
  public String salt() {
    return Base64.getEncoder().encodeToString(salt);
  }

  /** Whether a client's proof over an exchange's messages shows that it knows the password. */
  public boolean acceptsProof(byte[] messages, byte[] proof) {
    if (proof.length != KEY_BYTES) {
      return false;
    }
    byte[] clientKey = hmac(storedKey, messages);
    for (int i = 0; i < KEY_BYTES; i++) {
      clientKey[i] ^= proof[i];
    }
    return MessageDigest.isEqual(sha256(clientKey), storedKey);
  }

  /** Shows the client that the server knows the verifier. */
  public byte[] serverSignature(byte[] messages) {
    return hmac(serverKey, messages);
  }

  boolean matches(String password) {
    return MessageDigest.isEqual(derive(password, salt, iterations).storedKey, storedKey);
  }

  private static ScramVerifier derive(String password, byte[] salt, int iterations) {
    try {
      byte[] salted =
          SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
              .generateSecret(
                  new PBEKeySpec(prepared(password).toCharArray(), salt, iterations, KEY_BYTES * 8))
              .getEncoded();
      return new ScramVerifier(
          iterations,
          salt,
          sha256(hmac(salted, "Client Key".getBytes(UTF_8))),
          hmac(salted, "Server Key".getBytes(UTF_8)));
    } catch (GeneralSecurityException missing) {
      throw new IllegalStateException(missing);
    }
  }

  /** SASLprep (RFC 4013). As in PostgreSQL, a password that it prohibits is used as it is. */
  private static String prepared(String password) {
    String mapped = INVISIBLE.matcher(SPACES.matcher(password).replaceAll(" ")).replaceAll("");
    String normal = Normalizer.normalize(mapped, Normalizer.Form.NFKC);
    return normal.isEmpty() || PROHIBITED.matcher(normal).find() ? password : normal;
  }

  static byte[] randomBytes(int count) {
    byte[] bytes = new byte[count];
    RANDOM.nextBytes(bytes);
    return bytes;
  }

  static byte[] hmac(byte[] key, byte[] message) {
    try {
      Mac mac = Mac.getInstance(HMAC);
      mac.init(new SecretKeySpec(key, HMAC));
      return mac.doFinal(message);
    } catch (GeneralSecurityException missing) {
      throw new IllegalStateException(missing);
    }
  }

  private static byte[] sha256(byte[] bytes) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(bytes);
    } catch (GeneralSecurityException missing) {
      throw new IllegalStateException(missing);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ScramVerifier verifier && stored().equals(verifier.stored());
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(salt);
  }

  @Override
  public String toString() {
    return "SCRAM-SHA-256";
  }
}
