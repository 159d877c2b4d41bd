package dev.tarn.server.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.core.error.TarnException;
import dev.tarn.engine.account.ScramVerifier;
import dev.tarn.server.postgres.protocol.Link;
import dev.tarn.server.postgres.protocol.Message;
import dev.tarn.server.postgres.protocol.SqlState;
import java.io.ByteArrayOutputStream;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLSession;

/**
 * The server's side of SCRAM-SHA-256 (RFC 5802), bound to the TLS certificate if the client can.
 */
final class ScramExchange {
  private static final String PLAIN = "SCRAM-SHA-256";
  private static final String BOUND = "SCRAM-SHA-256-PLUS";
  private static final String BINDING = "p=tls-server-end-point";
  private static final int OFFER = 10;
  private static final int CHALLENGE = 11;
  private static final int OUTCOME = 12;
  private static final Pattern FIRST =
      Pattern.compile("((n|y|" + BINDING + "),,)(n=[^,]*,r=([^,]+)(?:,.*)?)");
  private static final Pattern FINAL = Pattern.compile("(c=([^,]+),r=([^,]+)(?:,.*)?),p=([^,]+)");
  private static final Pattern STRONGER_HASH = Pattern.compile("SHA(384|512)with.*");
  private static final SecureRandom RANDOM = new SecureRandom();

  private final Link link;
  private final ScramVerifier verifier;
  private final Optional<byte[]> certificateHash;

  ScramExchange(Link link, ScramVerifier verifier) {
    this.link = link;
    this.verifier = verifier;
    this.certificateHash = link.tls().map(ScramExchange::certificateHash);
  }

  /** Checks the client's proof, and returns what to {@link #confirm} it with if it is right. */
  Optional<String> verify() {
    Message opening =
        ask(OFFER, (certificateHash.isPresent() ? BOUND + "\0" : "") + PLAIN + "\0\0");
    String mechanism = opening.string();
    Matcher first = parse(FIRST, opening.bytes(opening.int32()));
    boolean bound = first.group(2).equals(BINDING);
    // "y" says that the client could bind and saw no offer, so someone took the offer out.
    boolean consistent =
        mechanism.equals(bound ? BOUND : PLAIN)
            && (certificateHash.isPresent() ? !first.group(2).equals("y") : !bound);
    if (!consistent) {
      throw malformed();
    }

    byte[] random = new byte[18];
    RANDOM.nextBytes(random);
    String nonce = first.group(4) + base64(random);
    String challenge = "r=" + nonce + ",s=" + verifier.salt() + ",i=" + verifier.iterations();
    Matcher last = parse(FINAL, ask(CHALLENGE, challenge).rest());

    ByteArrayOutputStream channel = new ByteArrayOutputStream();
    channel.writeBytes(first.group(1).getBytes(UTF_8));
    certificateHash.filter(hash -> bound).ifPresent(channel::writeBytes);
    byte[] messages = String.join(",", first.group(3), challenge, last.group(1)).getBytes(UTF_8);
    if (!last.group(2).equals(base64(channel.toByteArray()))
        || !last.group(3).equals(nonce)
        || !verifier.acceptsProof(messages, proof(last.group(4)))) {
      return Optional.empty();
    }
    return Optional.of(base64(verifier.serverSignature(messages)));
  }

  void confirm(String signature) {
    tell(OUTCOME, "v=" + signature);
  }

  private Message ask(int step, String text) {
    tell(step, text);
    link.replies().send();
    Message answer = link.take(Duration.ZERO, true);
    if (answer.type() != 'p') {
      throw malformed();
    }
    return answer;
  }

  private void tell(int step, String text) {
    link.replies().begin('R').writeInt(step).writeCharSequence(text, UTF_8);
    link.replies().end();
  }

  private static Matcher parse(Pattern form, byte[] message) {
    Matcher parts = form.matcher(new String(message, UTF_8));
    if (!parts.matches()) {
      throw malformed();
    }
    return parts;
  }

  private static byte[] proof(String text) {
    try {
      return Base64.getDecoder().decode(text);
    } catch (IllegalArgumentException e) {
      throw malformed();
    }
  }

  /** By the hash that signed the certificate, and at least SHA-256 (RFC 5929). */
  private static byte[] certificateHash(SSLSession session) {
    X509Certificate certificate = (X509Certificate) session.getLocalCertificates()[0];
    Matcher stronger = STRONGER_HASH.matcher(certificate.getSigAlgName());
    try {
      return MessageDigest.getInstance("SHA-" + (stronger.matches() ? stronger.group(1) : "256"))
          .digest(certificate.getEncoded());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String base64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }

  private static TarnException malformed() {
    return SqlState.PROTOCOL_VIOLATION.failure("The client's SCRAM-SHA-256 exchange is malformed");
  }
}
