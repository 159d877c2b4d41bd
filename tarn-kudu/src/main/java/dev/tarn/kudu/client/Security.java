package dev.tarn.kudu.client;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.table.Names;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedAction;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.security.auth.Subject;
import javax.security.auth.kerberos.KerberosTicket;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.Configuration;
import javax.security.auth.login.LoginContext;
import javax.security.auth.login.LoginException;
import org.apache.kudu.client.AsyncKuduClient.EncryptionPolicy;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.shaded.com.google.protobuf.ByteString;

/**
 * Hands the warehouse's Kerberos and TLS settings to the client. Without a keytab, the client finds
 * the user's ticket cache itself.
 */
final class Security {
  private static final String PRINCIPAL = "kudu.principal";
  private static final String KEYTAB = "kudu.keytab";
  private static final String ENCRYPTION = "kudu.encryption";
  private static final String CERTIFICATES = "kudu.trusted-certificates";

  private final Settings settings;
  private final Subject subject = new Subject();
  private volatile Instant renewAt = Instant.MAX;

  Security(Settings settings) {
    this.settings = settings;
    if (settings.get(PRINCIPAL).isPresent() != settings.get(KEYTAB).isPresent()) {
      throw new TarnException(
          ErrorCode.INVALID_SETTING,
          "The settings %s and %s go together: give both",
          PRINCIPAL,
          KEYTAB);
    }
  }

  KuduClient build(KuduClient.KuduClientBuilder builder) {
    builder
        .requireAuthentication(settings.flag("kudu.require-authentication", false))
        .encryptionPolicy(encryption());
    settings.get("kudu.sasl-protocol-name").ifPresent(builder::saslProtocolName);
    List<ByteString> certificates =
        settings.get(CERTIFICATES).map(this::certificates).orElse(List.of());
    if (settings.get(KEYTAB).isPresent()) {
      logIn();
    }
    KuduClient client = Subject.doAs(subject, (PrivilegedAction<KuduClient>) builder::build);
    try {
      if (!certificates.isEmpty()) {
        client.trustedCertificates(certificates);
      }
    } catch (CertificateException e) {
      throw settings.invalid(CERTIFICATES, "a file of X.509 certificates");
    }
    settings.get("kudu.jwt").ifPresent(client::jwt);
    return client;
  }

  /** The client renews no ticket that it was handed. */
  void renew() {
    if (Instant.now().isAfter(renewAt)) {
      logIn();
    }
  }

  private EncryptionPolicy encryption() {
    return switch (Names.fold(settings.get(ENCRYPTION).orElse("optional")).replace('_', '-')) {
      case "optional" -> EncryptionPolicy.OPTIONAL;
      case "required-remote" -> EncryptionPolicy.REQUIRED_REMOTE;
      case "required" -> EncryptionPolicy.REQUIRED;
      default -> throw settings.invalid(ENCRYPTION, "optional, required-remote or required");
    };
  }

  private List<ByteString> certificates(String file) {
    List<ByteString> encoded = new ArrayList<>();
    try (InputStream in = Files.newInputStream(Path.of(file))) {
      for (Certificate one : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        encoded.add(ByteString.copyFrom(one.getEncoded()));
      }
    } catch (IOException | CertificateException e) {
      encoded.clear();
    }
    if (encoded.isEmpty()) {
      throw settings.invalid(CERTIFICATES, "a readable file of X.509 certificates, as PEM or DER");
    }
    return encoded;
  }

  @SuppressWarnings("JavaUtilDate") // Kerberos tickets have no other times.
  private synchronized void logIn() {
    String principal = settings.get(PRINCIPAL).orElseThrow();
    String keytab = settings.get(KEYTAB).orElseThrow();
    if (!Files.isReadable(Path.of(keytab))) {
      throw settings.invalid(KEYTAB, "a keytab file that this user can read");
    }
    Subject fresh = new Subject();
    try {
      new LoginContext("kudu", fresh, null, new KeytabLogin(principal, keytab)).login();
    } catch (LoginException e) {
      throw new TarnException(
          ErrorCode.AUTHENTICATION_FAILED,
          e,
          "Kerberos refused %s with the keytab %s (%s): check both, and krb5.conf",
          principal,
          keytab,
          e.getMessage());
    }
    subject.getPrincipals().addAll(fresh.getPrincipals());
    subject.getPrivateCredentials().addAll(fresh.getPrivateCredentials());
    subject.getPrivateCredentials().retainAll(fresh.getPrivateCredentials());
    Instant now = Instant.now();
    for (KerberosTicket ticket : fresh.getPrivateCredentials(KerberosTicket.class)) {
      renewAt = now.plus(Duration.between(now, ticket.getEndTime().toInstant()).dividedBy(2));
    }
  }

  private static final class KeytabLogin extends Configuration {
    private final Map<String, String> options;

    KeytabLogin(String principal, String keytab) {
      this.options =
          Map.of(
              "principal", principal, "keyTab", keytab, "useKeyTab", "true", "doNotPrompt", "true");
    }

    @Override
    public AppConfigurationEntry[] getAppConfigurationEntry(String name) {
      return new AppConfigurationEntry[] {
        new AppConfigurationEntry(
            "com.sun.security.auth.module.Krb5LoginModule",
            AppConfigurationEntry.LoginModuleControlFlag.REQUIRED,
            options)
      };
    }
  }
}
