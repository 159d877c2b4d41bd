package dev.tarn.server.security;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** The server's certificate and key, which all its ports share. */
public final class Tls {
  private static final String CERTIFICATE = "server.tls.certificate";
  private static final String KEY = "server.tls.key";
  private static final int DER_SEQUENCE = 0x30;
  private static final int DER_OCTETS = 0x04;
  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN ([A-Z ]+)-----([A-Za-z0-9+/=\\s]*+)-----END");

  private Tls() {}

  /**
   * Reads the PEM files that the settings name, relative to the warehouse. Empty if they name none.
   */
  public static Optional<SSLContext> load(Settings settings, Path warehouse) {
    Optional<Path> certificate = settings.get(CERTIFICATE).map(warehouse::resolve);
    Optional<Path> key = settings.get(KEY).map(warehouse::resolve);
    if (certificate.isEmpty() && key.isEmpty()) {
      return Optional.empty();
    }
    if (certificate.isEmpty()) {
      throw new TarnException(ErrorCode.INVALID_SETTING, "%s needs %s too", KEY, CERTIFICATE);
    }
    // One file may hold both.
    return Optional.of(context(certificate.get(), key.orElse(certificate.get())));
  }

  private static SSLContext context(Path certificateFile, Path keyFile) {
    try {
      Certificate[] chain = chain(certificateFile);
      PrivateKey key = key(keyFile, chain[0].getPublicKey());
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      store.setKeyEntry("tarn", key, new char[0], chain);
      KeyManagerFactory keys =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(store, new char[0]);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), null, null);
      return context;
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw new TarnException(
          ErrorCode.INVALID_SETTING,
          e,
          "Cannot use the certificate %s with the key %s (%s): give PEM files that belong together",
          certificateFile,
          keyFile,
          e);
    }
  }

  private static Certificate[] chain(Path file) throws IOException, GeneralSecurityException {
    List<Certificate> chain = new ArrayList<>();
    for (Block block : blocks(file)) {
      if (block.label.equals("CERTIFICATE")) {
        chain.add(
            CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(block.bytes())));
      }
    }
    if (chain.isEmpty()) {
      throw new GeneralSecurityException("no BEGIN CERTIFICATE");
    }
    return chain.toArray(Certificate[]::new);
  }

  private static PrivateKey key(Path file, PublicKey publicKey)
      throws IOException, GeneralSecurityException {
    Block block =
        blocks(file).stream()
            .filter(found -> found.label.matches("(RSA |EC )?PRIVATE KEY"))
            .findFirst()
            .orElseThrow(() -> new GeneralSecurityException("no private key without a passphrase"));
    byte[] encoded =
        block.label.equals("PRIVATE KEY") ? block.bytes() : asPkcs8(block.bytes(), publicKey);
    PrivateKey key =
        KeyFactory.getInstance(publicKey.getAlgorithm())
            .generatePrivate(new PKCS8EncodedKeySpec(encoded));

    // Otherwise the only sign of a wrong key would be that no client can connect.
    Signature signature =
        Signature.getInstance(
            Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA")
                .getOrDefault(key.getAlgorithm(), key.getAlgorithm()));
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(publicKey);
    if (!signature.verify(signed)) {
      throw new GeneralSecurityException("the key is not the certificate's");
    }
    return key;
  }

  /** Java reads only PKCS #8, which is OpenSSL's older forms with their algorithm in front. */
  private static byte[] asPkcs8(byte[] key, PublicKey publicKey) {
    byte[] info = publicKey.getEncoded();
    int algorithm = 2 + (info[1] < 0 ? info[1] & 0x7f : 0);
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    body.writeBytes(new byte[] {2, 1, 0});
    body.write(info, algorithm, 2 + info[algorithm + 1]);
    body.writeBytes(der(DER_OCTETS, key));
    return der(DER_SEQUENCE, body.toByteArray());
  }

  private static byte[] der(int tag, byte[] content) {
    ByteArrayOutputStream value = new ByteArrayOutputStream();
    value.write(tag);
    if (content.length > 0xff) {
      value.write(0x82);
      value.write(content.length >> 8);
    } else if (content.length > 0x7f) {
      value.write(0x81);
    }
    value.write(content.length);
    value.writeBytes(content);
    return value.toByteArray();
  }

  private static List<Block> blocks(Path file) throws IOException {
    return BLOCK
        .matcher(Files.readString(file, StandardCharsets.ISO_8859_1))
        .results()
        .map(found -> new Block(found.group(1), found.group(2)))
        .toList();
  }

  private record Block(String label, String base64) {
    byte[] bytes() {
      return Base64.getMimeDecoder().decode(base64);
    }
  }
}
