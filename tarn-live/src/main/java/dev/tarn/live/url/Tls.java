package dev.tarn.live.url;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/**
 * What a URL's {@code sslmode} and {@code sslrootcert} ask for. Each driver has its own words for
 * these, and a log is often read over a second connection that would not follow the driver's.
 *
 * @param authority a PEM file with the certificates to trust, in place of Java's own
 */
public record Tls(Mode mode, Optional<Path> authority) {
  /** Protects nothing: the store holds only public certificates. */
  public static final String STORE_PASSWORD = "certificates";

  private static final Pattern MODE = Pattern.compile("(?i)ssl[-_]?mode");
  private static final Pattern AUTHORITY = Pattern.compile("(?i)sslrootcert|ssl[-_]ca|tlsCAFile");

  /** How much a connection must prove. */
  public enum Mode {
    /** The URL does not say. */
    DEFAULT,
    DISABLE,
    REQUIRE,
    VERIFY_CA,
    VERIFY_FULL
  }

  public static Tls of(SourceUrl url) {
    Optional<Path> authority = setting(url, AUTHORITY).map(Path::of);
    return new Tls(
        setting(url, MODE)
            .map(Tls::mode)
            .orElse(authority.isPresent() ? Mode.VERIFY_FULL : Mode.DEFAULT),
        authority);
  }

  /** The URL's settings that are the driver's own. */
  public static Map<String, String> otherSettings(SourceUrl url) {
    Map<String, String> others = new LinkedHashMap<>(url.settings());
    others.keySet().removeIf(MODE.asMatchPredicate().or(AUTHORITY.asMatchPredicate()));
    return others;
  }

  public boolean isOn() {
    return mode != Mode.DEFAULT && mode != Mode.DISABLE;
  }

  /**
   * The certificates as a temporary key store, for drivers that read no PEM. The caller removes it.
   */
  public Optional<Path> writeStore() {
    return authority.map(
        file -> {
          KeyStore store = read(file);
          try {
            Path copy = Files.createTempFile("tarn-trust-", ".p12");
            try (OutputStream out = Files.newOutputStream(copy)) {
              store.store(out, STORE_PASSWORD.toCharArray());
            }
            return copy;
          } catch (IOException | GeneralSecurityException e) {
            throw unusable(file, e);
          }
        });
  }

  public static void removeStore(Path store) {
    try {
      Files.deleteIfExists(store);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Optional<SSLContext> context() {
    return authority.map(
        file -> {
          try {
            TrustManagerFactory trust =
                TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(read(file));
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
          } catch (GeneralSecurityException e) {
            throw unusable(file, e);
          }
        });
  }

  private static KeyStore read(Path file) {
    try (InputStream pem = Files.newInputStream(file)) {
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      for (Certificate certificate :
          CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
        store.setCertificateEntry("authority-" + store.size(), certificate);
      }
      return store;
    } catch (IOException | GeneralSecurityException e) {
      throw unusable(file, e);
    }
  }

  private static Optional<String> setting(SourceUrl url, Pattern name) {
    return url.settings().entrySet().stream()
        .filter(setting -> name.matcher(setting.getKey()).matches())
        .map(Map.Entry::getValue)
        .findFirst();
  }

  private static Mode mode(String text) {
    return switch (Names.fold(text).replace('_', '-')) {
      case "prefer", "preferred", "allow" -> Mode.DEFAULT;
      case "disable", "disabled" -> Mode.DISABLE;
      case "require", "required", "trust" -> Mode.REQUIRE;
      case "verify-ca" -> Mode.VERIFY_CA;
      case "verify-full", "verify-identity" -> Mode.VERIFY_FULL;
      default ->
          throw new TarnException(
              ErrorCode.INVALID_INPUT,
              "sslmode cannot be '%s': give disable, require, verify-ca or verify-full",
              text);
    };
  }

  private static TarnException unusable(Path file, Exception cause) {
    return new TarnException(
        ErrorCode.INVALID_INPUT,
        cause,
        "Cannot read certificates from %s (%s): sslrootcert takes a PEM file",
        file,
        cause);
  }
}
